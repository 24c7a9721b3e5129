// SPDX-License-Identifier: BSD-2-Clause
/* The nodes of a comparison, and what they are called. */
#pragma once

#include "snapshot/gather.h"
#include "snapshot/members.h"

struct node {
	const char *name; /* after roster_close() */
	const char *hostname;
	const char *label;  /* its prefix, or its file's name */
	const char *source; /* its file, and the line if that is not the first */
	const char *problem;
	size_t number;
};

struct nodes {
	struct node *items;
	size_t count;
};

/* Zeroed, it is empty. Running out of memory marks the index's arena. */
struct roster {
	struct index index;
	struct nodes compared, failed;
	bool has_failed_prefix;
};

void roster_add(struct roster *roster, const char *path, const struct arrival *arrival);

/*
 * Names the nodes, and adds those of @expected that are not there as failed. Both lists are then in
 * the order of the names.
 */
void roster_close(struct roster *roster, const struct strings *expected);

/* The names of some compared nodes, in order. Free `items`. */
struct strings roster_names(struct roster *roster, const struct set *set);
