// SPDX-License-Identifier: BSD-2-Clause
/* The process whose software and settings count: the caller, or one that it named. */
#pragma once

#include <sys/types.h>

#include "source/fs.h"

struct job {
	pid_t pid;	  /* 0 for the caller */
	struct root root; /* its own root, or the sysroot: libraries, config files and /dev */
	char *const *environment; /* of `pid`; use job_getenv() */
};

/* Gives -ESRCH or -EACCES if the process cannot be read. Close it with root_close(&job->root). */
int job_open(struct job *job, pid_t pid, struct arena *arena);

const char *job_getenv(const struct job *job, const char *name);
