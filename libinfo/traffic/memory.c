// SPDX-License-Identifier: BSD-2-Clause
/* The buffer that messages lie in: pinned, paged on demand, on the device, or unprotected. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "traffic/end.h"

#ifdef HAVE_IBV_ALLOC_BUF

static int create_unprotected_domain(struct end *end)
{
	struct queues *queues = &end->queues;
	struct ibv_parent_domain_init_attr attributes = {
		.pd = queues->pd,
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOW_CC_UNPROTECTED_ALLOC,
	};

	queues->inner_pd = queues->pd;
	queues->pd = ibv_alloc_parent_domain(end->context, &attributes);
	return queues->pd ? 0 : fail_to_make(end, "unprotected memory (--allow-cc-unprotected)");
}

static void *allocate(struct end *end, size_t length)
{
	return ibv_alloc_buf(end->queues.pd, length, &end->queues.memory.unprotected);
}

static struct ibv_mr *register_pinned(struct end *end)
{
	struct memory *memory = &end->queues.memory;

	return ibv_reg_buf_mr(end->queues.pd, memory->unprotected, memory->host, memory->length,
			      IBV_ACCESS_LOCAL_WRITE);
}

static void release(struct memory *memory)
{
	ibv_free_buf(memory->unprotected);
}

#else

static int create_unprotected_domain(struct end *end)
{
	return fail(end->test, CAUSE_UNSUPPORTED, "build rdmainfo against rdma-core 64 or later",
		    "this build does not support --allow-cc-unprotected");
}

static void *allocate(struct end *end, size_t length)
{
	void *buffer = NULL;

	errno = posix_memalign(&buffer, sysconf(_SC_PAGESIZE), length);
	return buffer;
}

static struct ibv_mr *register_pinned(struct end *end)
{
	struct memory *memory = &end->queues.memory;

	return ibv_reg_mr(end->queues.pd, memory->host, memory->length, IBV_ACCESS_LOCAL_WRITE);
}

static void release(struct memory *memory)
{
	free(memory->host);
}

#endif

int memory_create_domain(struct end *end)
{
	end->queues.pd = ibv_alloc_pd(end->context);
	if (!end->queues.pd)
		return fail_to_make(end, "a protection domain");
	return option(end->test, CC_UNPROTECTED) ? create_unprotected_domain(end) : 0;
}

static int create_on_device(struct end *end)
{
	struct memory *memory = &end->queues.memory;

	if (memory->length > end->device.max_dm_size)
		return fail(end->test, CAUSE_UNSUPPORTED, "lower --size, or do without --dm",
			    "%s has %" PRIu64 " bytes of device memory, and the test needs %zu",
			    end->site.device, (uint64_t)end->device.max_dm_size, memory->length);
	memory->dm =
		ibv_alloc_dm(end->context, &(struct ibv_alloc_dm_attr){ .length = memory->length });
	if (!memory->dm)
		return fail_to_make(end, "device memory (--dm)");
	memory->base = 0;
	memory->mr = ibv_reg_dm_mr(end->queues.pd, memory->dm, 0, memory->length,
				   IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_ZERO_BASED);
	if (!memory->mr)
		return fail_to_make(end, "a region of device memory (--dm)");
	return memory_push(end, 0, memory->length);
}

static int create_on_demand(struct end *end)
{
	const unsigned int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_ON_DEMAND;
	struct memory *memory = &end->queues.memory;
	struct ibv_pd *pd = end->queues.pd;

	memory->mr = option(end->test, IMPLICIT_ODP)
			     ? ibv_reg_mr(pd, NULL, SIZE_MAX, access)
			     : ibv_reg_mr(pd, memory->host, memory->length, access);
	if (!memory->mr)
		return fail_to_make(end, "a region that is paged on demand (--odp)");
	if (!option(end->test, PREFETCH))
		return 0;

	struct ibv_sge all = { memory->base, memory->length, memory->mr->lkey };
	int error = ibv_advise_mr(pd, IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE, IBV_ADVISE_MR_FLAG_FLUSH,
				  &all, 1);

	if (error)
		notify(end->test, RDMAINFO_NOTICE_WARNING, "going on without --prefetch: %s",
		       strerror(error));
	return 0;
}

int memory_create(struct end *end, size_t length)
{
	struct memory *memory = &end->queues.memory;
	char what[64];

	memory->host = allocate(end, length);
	if (!memory->host)
		return fail(end->test, CAUSE_SYSTEM, "lower --size or --depth",
			    "cannot allocate %zu bytes: %s", length, strerror(errno));
	memset(memory->host, 0, length);
	memory->length = length;
	memory->base = (uintptr_t)memory->host;
	if (option(end->test, DEVICE_MEMORY))
		return create_on_device(end);
	if (option(end->test, ODP) || option(end->test, IMPLICIT_ODP))
		return create_on_demand(end);

	snprintf(what, sizeof(what), "a memory region of %zu bytes", length);
	memory->mr = register_pinned(end);
	if (memory->mr)
		return 0;
	end_refused(end, what, errno);
	notify(end->test, RDMAINFO_NOTICE_STOCK_ERROR, "Couldn't register MR");
	return -1;
}

void memory_destroy(struct end *end)
{
	struct memory *memory = &end->queues.memory;

	if (memory->mr)
		ibv_dereg_mr(memory->mr);
	if (memory->dm)
		ibv_free_dm(memory->dm);
	if (memory->host)
		release(memory);
}

/* mlx5 copies whole 32-bit words only. Slots are padded for it. */
static int copy(struct end *end, size_t offset, size_t length, bool to_device)
{
	struct memory *memory = &end->queues.memory;
	uint8_t *host = memory->host + offset;

	if (!memory->dm)
		return 0;
	length = (length + 3) & ~(size_t)3;

	int error = to_device ? ibv_memcpy_to_dm(memory->dm, offset, host, length)
			      : ibv_memcpy_from_dm(host, memory->dm, offset, length);

	if (error)
		return fail(end->test, CAUSE_DEVICE, "", "cannot reach the device memory of %s: %s",
			    end->site.device, strerror(error));
	return 0;
}

int memory_push(struct end *end, size_t offset, size_t length)
{
	return copy(end, offset, length, true);
}

int memory_pull(struct end *end, size_t offset, size_t length)
{
	return copy(end, offset, length, false);
}
