// SPDX-License-Identifier: BSD-2-Clause
/* The process that runs guarded calls, and the stream to it. Only guard.c needs this. */
#pragma once

#include "source/guard.h"

struct request_head {
	int (*job)(struct worker *worker, const void *request);
	size_t size;
};

struct reply_head {
	ssize_t status;
	size_t size;
};

/* Gives the worker's process id, or a negative errno. */
pid_t worker_start(const struct root *root, int *socket);

/* Gives -ETIME at @deadline_ns, unless that is 0, and -ECHILD at the end of the stream. */
int inbox_read(struct inbox *inbox, void *data, size_t size, uint64_t deadline_ns);
