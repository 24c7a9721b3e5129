// SPDX-License-Identifier: BSD-2-Clause
/* What the files that read the inputs of checks and predictions share. */
#pragma once

#include "model/object.h"

/* The rest of the line that starts with @label in the job's /proc/PID/@file, or NULL. */
const char *job_proc_line(struct rdmainfo_object *object, const char *file, const char *label);

/* The ids on a line of the job's status are the real, effective, saved and file system ones. */
enum job_id {
	JOB_REAL_ID = 0,
	JOB_FILE_ID = 3
};

bool job_id(struct rdmainfo_object *object, const char *label, enum job_id which, uint64_t *id);
bool job_has_capability(struct rdmainfo_object *object, unsigned int capability);

/* An `applies` for what a tree of files cannot tell. */
int only_if_live(struct rdmainfo_object *object, struct value *out);
