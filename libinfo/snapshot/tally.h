// SPDX-License-Identifier: BSD-2-Clause
/* Many snapshots laid over each other: each object once, and each of its distinct values once. */
#pragma once

#include "model/object.h"
#include "snapshot/members.h"

/* One of the values that the nodes have for something. */
struct variant {
	struct variant *next;
	enum reason reason;
	const char *text; /* the value, or the first node's message for the reason */
	struct members nodes;
	const struct slot *cause; /* an earlier field that accounts for its reason, or NULL */
};

struct slot {
	struct variant *first, *last, *recent;
};

/* The objects of one kind below a place. */
struct list {
	struct list *next;
	const struct kind *kind;
	struct slot outcome;	 /* of listing them */
	struct members complete; /* the nodes on which a place that is not here is missing */
	struct place *first, *last;
};

/* An object, on all the nodes that have it. */
struct place {
	struct place *next;
	const struct kind *kind;
	const char *label;
	struct members nodes;
	size_t twins; /* on the last of those nodes, with the same identity */
	struct list *lists;
	struct slot slots[]; /* for each field of the kind */
};

/* Zeroed, it is empty. Running out of memory marks the index's arena. */
struct tally {
	struct index index;
	unsigned int ignored_traits;
	size_t node_count;
	struct place *host;
};

/* Adds the next node. Nothing of @tree is kept. */
void tally_add(struct tally *tally, struct tree *tree);

/* The device whose PCI function or bridge @place is, or the port whose netdev it is; or NULL. */
struct place *tally_owner(const struct tally *tally, const struct place *place);
