// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/members.h"

struct set *members_close(struct index *index, struct members *members)
{
	char name[64];
	struct set *set;

	if (members->first == members->end)
		return members->closed;
	snprintf(name, sizeof(name), "run %zu-%zu", members->first, members->end);
	set = index_get(index, members->closed, name, sizeof(*set));
	if (set && !set->count)
		*set = (struct set){ members->closed, members->first, members->end,
				     set_count(members->closed) + members->end - members->first };
	members->first = members->end;
	return members->closed = set;
}

void members_add(struct index *index, struct members *members, size_t node)
{
	if (node != members->end) {
		members_close(index, members);
		members->first = node;
	}
	members->end = node + 1;
}

struct set *set_without(struct index *index, struct set *all, struct set *some)
{
	struct members rest = { 0 };
	struct set **known;
	char name[64];
	bool *remains;

	if (!all || all == some)
		return NULL;
	snprintf(name, sizeof(name), "without %p", (void *)some);
	known = index_get(index, all, name, sizeof(struct set *));
	if (!known || *known)
		return known ? *known : NULL;
	remains = calloc(all->end, sizeof(*remains));
	if (!remains) {
		index->arena.exhausted = true;
		return NULL;
	}
	for_each_member(node, all)
		remains[node] = true;
	for_each_member(node, some)
		if (node < all->end)
			remains[node] = false;
	for (size_t node = 0; node < all->end; node++)
		if (remains[node])
			members_add(index, &rest, node);
	free(remains);
	return *known = members_close(index, &rest);
}
