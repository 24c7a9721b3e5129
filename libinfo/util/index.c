// SPDX-License-Identifier: BSD-2-Clause
#include "util/index.h"

#include <search.h>
#include <string.h>

/* The record follows it. */
struct key {
	_Alignas(uint64_t) const void *owner;
	const char *name;
};

static int compare_keys(const void *left, const void *right)
{
	const struct key *a = left, *b = right;

	if (a->owner != b->owner)
		return (uintptr_t)a->owner < (uintptr_t)b->owner ? -1 : 1;
	return strcmp(a->name, b->name);
}

void *index_find(const struct index *index, const void *owner, const char *name)
{
	struct key *const *found = tfind(&(struct key){ owner, name }, &index->root, compare_keys);

	return found ? *found + 1 : NULL;
}

void *index_get(struct index *index, const void *owner, const char *name, size_t size)
{
	void *record = name ? index_find(index, owner, name) : NULL;
	struct key *key;

	if (record)
		return record;
	key = name ? arena_alloc(&index->arena, sizeof(*key) + size) : NULL;
	if (key) {
		*key = (struct key){ owner, arena_strdup(&index->arena, name) };
		if (key->name && tsearch(key, &index->root, compare_keys))
			return key + 1;
	}
	index->arena.exhausted = true;
	return NULL;
}

const char *index_name(const void *record)
{
	return ((const struct key *)record - 1)->name;
}

static void leave_to_the_arena(void *key)
{
}

void index_free(struct index *index)
{
	tdestroy(index->root, leave_to_the_arena);
	index->root = NULL;
	arena_free(&index->arena);
}
