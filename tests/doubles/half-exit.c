// SPDX-License-Identifier: BSD-2-Clause
/*
 * The kernel may take a killed process's memory region away before it closes its sockets. On
 * SIGUSR1 this does the same to the region that a peer may write, and stops the process.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <signal.h>

static struct ibv_mr *writable_region;

static void begin_exit(int number)
{
	ibv_dereg_mr(writable_region);
	raise(SIGSTOP);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
				unsigned int access)
{
	typeof(ibv_reg_mr_iova2) *real = dlsym(RTLD_NEXT, "ibv_reg_mr_iova2");
	struct ibv_mr *region = real(pd, addr, length, iova, access);

	if (access & IBV_ACCESS_REMOTE_WRITE) {
		writable_region = region;
		sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = begin_exit }, NULL);
	}
	return region;
}
