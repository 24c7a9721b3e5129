// SPDX-License-Identifier: BSD-2-Clause
/* Lists of names as ClusterShell, pdsh and Slurm write them: node[001-511,600],login1. */
#pragma once

#include "util/arena.h"

#define NODESET_MAX_NAMES 1000000
#define NODESET_MAX_LENGTH 255 /* of one name */

/* The order in which names fold best. */
int nodeset_compare(const char *a, const char *b);

/* @names are in that order. NULL when out of memory. */
char *nodeset_fold(struct arena *arena, const char *const *names, size_t count);

/* Appends to @names. -EINVAL for a malformed @list, -E2BIG once @names would pass the limit. */
int nodeset_expand(struct arena *arena, const char *list, struct strings *names);
