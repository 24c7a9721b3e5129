// SPDX-License-Identifier: BSD-2-Clause
/* Snapshots as frozen trees, which the caller frees with tree_free(). */
#pragma once

#include "model/object.h"

#define PROBLEM_SIZE 320

/* Reads the one snapshot in @path, where "-" is the standard input. Fails by context_fail(). */
int snapshot_read(struct rdmainfo_ctx *ctx, const char *path, struct tree **tree);

/* Gives -ENOMEM, or -EBADMSG with the cause in @problem. */
int snapshot_parse(struct rdmainfo_ctx *ctx, const char *json, size_t size, struct tree **tree,
		   char problem[PROBLEM_SIZE]);
