// SPDX-License-Identifier: BSD-2-Clause
/* Memory regions: pinned, paged on demand, and on the device. */
#pragma once

#include "wire.h"

#define DEVICE_MEMORY_SIZE (128 << 10)

static struct region {
	struct ibv_mr mr;
	char *device_memory;
	unsigned int access;
} regions[MAX_OBJECTS];

struct device_memory {
	struct ibv_dm dm;
	size_t length;
	char bytes[];
};

static struct ibv_mr *new_region(struct ibv_pd *pd, void *address, size_t length,
				 unsigned int access)
{
	static uint32_t count;
	uint32_t key = ++count;

	require(key < MAX_OBJECTS && access & IBV_ACCESS_LOCAL_WRITE);
	regions[key] = (struct region){
		{ .context = pd->context,
		  .pd = pd,
		  .addr = address,
		  .length = length,
		  .lkey = key },
		.access = access,
	};
	if (access & IBV_ACCESS_ON_DEMAND)
		note("%s", !address && length == SIZE_MAX ? "implicit" : "on-demand");
	return &regions[key].mr;
}

#undef ibv_reg_mr

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
	return new_region(pd, addr, length, access);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
				unsigned int access)
{
	return new_region(pd, addr, length, access);
}

/* From rdma-core 64. */
struct ibv_buf;
// NOLINTNEXTLINE(readability-redundant-declaration): older headers lack it
struct ibv_mr *ibv_reg_buf_mr(struct ibv_pd *pd, struct ibv_buf *buf, void *addr, size_t length,
			      int access);

struct ibv_mr *ibv_reg_buf_mr(struct ibv_pd *pd, struct ibv_buf *buf, void *addr, size_t length,
			      int access)
{
	return new_region(pd, addr, length, access);
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
	mr->lkey = 0;
	return 0;
}

static char *bytes_of(const struct ibv_sge *piece)
{
	require(piece->lkey && piece->lkey < MAX_OBJECTS);

	const struct region *region = &regions[piece->lkey];
	uint64_t offset = piece->addr - (uintptr_t)region->mr.addr;

	require(region->mr.lkey && offset <= region->mr.length &&
		piece->length <= region->mr.length - offset);
	return region->device_memory ? region->device_memory + offset
				     : (char *)(uintptr_t)piece->addr;
}

static int advise_mr(struct ibv_pd *pd, enum ibv_advise_mr_advice advice, uint32_t flags,
		     struct ibv_sge *pieces, uint32_t count)
{
	require(bytes_of(pieces) && regions[pieces->lkey].access & IBV_ACCESS_ON_DEMAND);
	note("%s", "prefetch");
	return 0;
}

static char *device_bytes(struct ibv_dm *dm, uint64_t offset, size_t length)
{
	struct device_memory *memory = (struct device_memory *)dm;

	require(offset % 4 == 0 && offset + length <= memory->length);
	return memory->bytes + offset;
}

static int copy_to_dm(struct ibv_dm *dm, uint64_t offset, const void *host, size_t length)
{
	memcpy(device_bytes(dm, offset, length), host, length);
	return 0;
}

static int copy_from_dm(void *host, struct ibv_dm *dm, uint64_t offset, size_t length)
{
	memcpy(host, device_bytes(dm, offset, length), length);
	return 0;
}

static struct ibv_dm *alloc_dm(struct ibv_context *context, struct ibv_alloc_dm_attr *attributes)
{
	struct device_memory *memory = calloc(1, sizeof(*memory) + attributes->length);

	require(memory && attributes->length <= DEVICE_MEMORY_SIZE);
	memory->dm = (struct ibv_dm){ context, copy_to_dm, copy_from_dm };
	memory->length = attributes->length;
	return (struct ibv_dm *)memory;
}

static int free_dm(struct ibv_dm *dm)
{
	free(dm);
	return 0;
}

static struct ibv_mr *reg_dm_mr(struct ibv_pd *pd, struct ibv_dm *dm, uint64_t offset,
				size_t length, unsigned int access)
{
	struct ibv_mr *mr = new_region(pd, NULL, length, access);

	require(access & IBV_ACCESS_ZERO_BASED);
	regions[mr->lkey].device_memory = device_bytes(dm, offset, length);
	note("%s", "device-memory");
	return mr;
}
