// SPDX-License-Identifier: BSD-2-Clause
/* threaded-user DEVICE: makes a PD, a CQ and an MR in a thread that ends, and in one that stays. */
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *make_objects(void *context)
{
	static char memory[4096];
	struct ibv_pd *pd = ibv_alloc_pd(context);

	if (!pd || !ibv_create_cq(context, 1, NULL, NULL, 0) ||
	    !ibv_reg_mr(pd, memory, sizeof(memory), 0))
		abort();
	return NULL;
}

static void *make_objects_and_stay(void *context)
{
	make_objects(context);
	puts("ready");
	fflush(stdout);
	pause();
	return NULL;
}

int main(int argc, char **argv)
{
	struct ibv_context *context = NULL;
	pthread_t thread;

	for (struct ibv_device **at = ibv_get_device_list(NULL); argc == 2 && at && *at; at++)
		if (strcmp(ibv_get_device_name(*at), argv[1]) == 0)
			context = ibv_open_device(*at);
	return !context || pthread_create(&thread, NULL, make_objects, context) ||
	       pthread_join(thread, NULL) ||
	       pthread_create(&thread, NULL, make_objects_and_stay, context) ||
	       pthread_join(thread, NULL);
}
