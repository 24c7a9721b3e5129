// SPDX-License-Identifier: BSD-2-Clause
/* Flips one bit of byte $CORRUPT_BYTE of the $CORRUPT_MESSAGE'th send, before the device reads it.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <stdlib.h>

static int (*real_post_send)(struct ibv_qp *, struct ibv_send_wr *, struct ibv_send_wr **);

static unsigned long setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtoul(text, NULL, 10) : 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad)
{
	static unsigned long count;

	if (++count == setting("CORRUPT_MESSAGE"))
		((char *)(uintptr_t)request->sg_list->addr)[setting("CORRUPT_BYTE")] ^= 0x10;
	return real_post_send(qp, request, bad);
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	typeof(ibv_open_device) *real = dlsym(RTLD_NEXT, "ibv_open_device");
	struct ibv_context *context = real(device);

	if (context) {
		real_post_send = context->ops.post_send;
		context->ops.post_send = post_send;
	}
	return context;
}
