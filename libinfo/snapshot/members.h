// SPDX-License-Identifier: BSD-2-Clause
/*
 * Sets of nodes, as runs of their numbers. Equal sets are one pointer and share their earlier runs,
 * so the thousands of values that the same nodes have in common cost one set.
 */
#pragma once

#include "util/index.h"

/* The last run of a set, which stands for the whole. NULL is the empty set. */
struct set {
	struct set *earlier;
	size_t first, end; /* end is past the last */
	size_t count;	   /* with the earlier runs */
	const char *folded;
	bool has_split_groups;
};

#define for_each_member(node, members)                             \
	for (const struct set *node##_run = (members); node##_run; \
	     node##_run = node##_run->earlier)                     \
		for (size_t node = node##_run->first; (node) < node##_run->end; (node)++)

/* A set that still grows. Zeroed, it is empty. */
struct members {
	struct set *closed;
	size_t first, end;
};

/* Nodes come in rising order. Running out of memory marks the index's arena. */
void members_add(struct index *index, struct members *members, size_t node);
struct set *members_close(struct index *index, struct members *members);
struct set *set_without(struct index *index, struct set *all, struct set *some);

static inline size_t set_count(const struct set *set)
{
	return set ? set->count : 0;
}
