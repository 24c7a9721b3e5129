// SPDX-License-Identifier: BSD-2-Clause
/* Finding the snapshots in a file: one alone, or what clush, pdsh or srun brought back. */
#pragma once

#include "model/object.h"

/* What one node sent. The strings last for the call only. */
struct arrival {
	const char *prefix;   /* the name that its lines stood behind, or NULL */
	const char *hostname; /* as recorded, or NULL */
	size_t line;	      /* where it starts, or 0 for the file as a whole */
	struct tree *tree;    /* frozen, and the receiver's to free; or NULL */
	const char *problem;  /* why there is no tree */
};

typedef int (*arrival_fn)(void *context, const struct arrival *arrival);

/*
 * Calls @receive for each node in @path, where "-" is the standard input, and at least once. A file
 * that cannot be read is an arrival with a problem. Fails only with -ENOMEM or as @receive does.
 */
int gather(struct rdmainfo_ctx *ctx, const char *path, arrival_fn receive, void *context);

/* "standard input" for "-". */
const char *gather_name(const char *path);
