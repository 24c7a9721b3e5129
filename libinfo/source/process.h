// SPDX-License-Identifier: BSD-2-Clause
/* The processes of the running machine, from /proc. Any of them may end at any moment. */
#pragma once

#include <sys/types.h>

#include "source/fs.h"

struct pids {
	pid_t *items;
	size_t count;
};

/* In rising order. */
struct pids process_list(const struct root *root, struct arena *arena);

struct process_status {
	pid_t pid; /* of the process, if it was a thread that was asked for */
	uid_t uid;
	char command[64];
};

int process_status(const struct root *root, pid_t thread, struct process_status *status);

/* Whether its memory and its files are closed to the caller. */
bool process_is_denied(const struct root *root, pid_t pid);

/* Appends what its open descriptors lead to, as far as that starts with @prefix. */
int process_open_files(const struct root *root, pid_t pid, const char *prefix, struct arena *arena,
		       struct strings *paths);

/* A file that is mapped as code. */
struct mapping {
	const char *path;
	uint64_t start, end;
	bool deleted; /* or replaced: what is at `path` now is another file */
};

struct mappings {
	struct mapping *items;
	size_t count;
};

/* Cuts up a line of /proc/PID/maps in place. False unless it maps a file as code. */
bool mapping_parse(char *line, struct mapping *mapping);

/* Each file once, by its path within the process's own root. */
int process_mappings(const struct root *root, pid_t pid, struct arena *arena,
		     struct mappings *mappings);

/* Where a link such as "exe" or "cwd" leads, within the process's own root, or NULL. */
const char *process_link(const struct root *root, pid_t pid, const char *name, struct arena *arena);
