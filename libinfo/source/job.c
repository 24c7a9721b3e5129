// SPDX-License-Identifier: BSD-2-Clause
#include "source/job.h"

#include <errno.h>
#include <string.h>

/* Above the kernel's own limit for arguments and environment together. */
#define MAX_ENVIRONMENT_SIZE ((size_t)8 << 20)

int job_open(struct job *job, pid_t pid, struct arena *arena)
{
	const struct root own_root = { .fd = -1 };
	struct strings variables = { 0 };
	char path[64], *block;
	ssize_t size;
	int error;

	snprintf(path, sizeof(path), "/proc/%d/environ", (int)pid);
	size = fs_load(&own_root, path, MAX_ENVIRONMENT_SIZE, arena, &block);
	error = size < 0 ? (int)size : 0;
	for (ssize_t at = 0; !error && at < size; at += (ssize_t)strlen(block + at) + 1)
		error = strings_add(arena, &variables, block + at);
	if (!error) {
		snprintf(path, sizeof(path), "/proc/%d/root", (int)pid);
		error = root_open(&job->root, path);
	}
	if (error)
		return error == -ENOENT ? -ESRCH : error;
	job->pid = pid;
	job->environment = (char *const *)variables.items;
	return 0;
}

const char *job_getenv(const struct job *job, const char *name)
{
	char *const *variable = job->pid ? job->environment : environ;
	size_t length = strlen(name);

	for (; variable && *variable; variable++)
		if (!strncmp(*variable, name, length) && (*variable)[length] == '=')
			return *variable + length + 1;
	return NULL;
}
