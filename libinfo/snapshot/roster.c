// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/roster.h"

#include <string.h>

#include "snapshot/nodeset.h"

static struct node *append(struct roster *roster, struct nodes *nodes)
{
	struct node *items =
		arena_extend(&roster->index.arena, nodes->items, nodes->count, sizeof(*items));

	if (!items)
		return NULL;
	nodes->items = items;
	items[nodes->count].number = nodes->count;
	return &items[nodes->count++];
}

/* Only these endings go, since a file may be named node1.example. */
static const char *file_label(struct arena *arena, const char *path)
{
	static const char *const endings[] = { ".json", ".jsonl", ".snap", ".snapshot",
					       ".txt",	".out",	  ".log" };
	const char *name = basename(path), *dot = strrchr(name, '.');

	for (size_t i = 0; dot && dot != name && i < ARRAY_SIZE(endings); i++)
		if (!strcasecmp(dot, endings[i]))
			return arena_strndup(arena, name, (size_t)(dot - name));
	return arena_strdup(arena, *name ? name : path);
}

static const char *copy(struct arena *arena, const char *text)
{
	return text && *text ? arena_strdup(arena, text) : NULL;
}

void roster_add(struct roster *roster, const char *path, const struct arrival *arrival)
{
	struct node *node = append(roster, arrival->problem ? &roster->failed : &roster->compared);
	struct arena *arena = &roster->index.arena;

	if (!node)
		return;
	node->hostname = copy(arena, arrival->hostname);
	node->label = arrival->prefix ? copy(arena, arrival->prefix) : file_label(arena, path);
	node->source = arrival->line > 1 ? arena_printf(arena, "%s:%zu", path, arrival->line)
					 : arena_strdup(arena, path);
	node->problem = copy(arena, arrival->problem);
	roster->has_failed_prefix |= arrival->problem && arrival->prefix;
}

/* How many nodes have asked for @name in this @round of naming. */
static size_t *claims(struct roster *roster, const void *round, const char *name)
{
	return index_get(&roster->index, round, name, sizeof(size_t));
}

static const char *with_label(struct arena *arena, const struct node *node)
{
	return node->hostname ? arena_printf(arena, "%s/%s", node->hostname, node->label)
			      : node->name;
}

static const char *with_source(struct arena *arena, const struct node *node)
{
	return node->hostname ? arena_printf(arena, "%s/%s", node->hostname, node->source)
			      : node->source;
}

static const char *with_number(struct arena *arena, const struct node *node)
{
	return arena_printf(arena, "%s#%zu", node->name, node->number + 1);
}

static int compare_nodes(const void *a, const void *b)
{
	return nodeset_compare(((const struct node *)a)->name, ((const struct node *)b)->name);
}

/* Containers, and one node over time, share a host name. */
static void make_names_unique(struct roster *roster)
{
	static const char *(*const rounds[])(
		struct arena *, const struct node *) = { with_label, with_source, with_number };
	const struct nodes *nodes = &roster->compared;

	for (size_t round = 0; round < ARRAY_SIZE(rounds); round++) {
		size_t *count;

		for (size_t i = 0; i < nodes->count; i++)
			if ((count = claims(roster, &rounds[round], nodes->items[i].name)))
				++*count;
		for (struct node *node = nodes->items; node < nodes->items + nodes->count; node++)
			if ((count = claims(roster, &rounds[round], node->name)) && *count > 1)
				node->name = rounds[round](&roster->index.arena, node) ?: "";
	}
}

static void note_presence(struct roster *roster, const char *name)
{
	if (!name)
		return;
	claims(roster, roster, name);
	claims(roster, roster, arena_strndup(&roster->index.arena, name, strcspn(name, ".")));
}

static void give_names(struct roster *roster, const struct nodes *nodes)
{
	for (size_t i = 0; i < nodes->count; i++) {
		struct node *node = &nodes->items[i];

		node->name = node->hostname ?: node->label ?: "";
		note_presence(roster, node->hostname);
		note_presence(roster, node->label);
	}
}

void roster_close(struct roster *roster, const struct strings *expected)
{
	give_names(roster, &roster->compared);
	give_names(roster, &roster->failed);
	for (size_t i = 0; i < expected->count; i++) {
		const char *name = expected->items[i];
		struct node *node;

		if (index_find(&roster->index, roster, name) ||
		    !(node = append(roster, &roster->failed)))
			continue;
		node->name = name;
		node->problem = "sent nothing";
		claims(roster, roster, name);
	}
	if (roster->compared.count) {
		make_names_unique(roster);
		qsort(roster->compared.items, roster->compared.count, sizeof(struct node),
		      compare_nodes);
	}
	if (roster->failed.count)
		qsort(roster->failed.items, roster->failed.count, sizeof(struct node),
		      compare_nodes);
}

struct strings roster_names(struct roster *roster, const struct set *set)
{
	const struct nodes *nodes = &roster->compared;
	struct strings names = { calloc(set_count(set) + 1, sizeof(char *)) };
	bool *is_member = calloc(nodes->count + 1, sizeof(*is_member));

	if (names.items && is_member) {
		for_each_member(node, set)
			is_member[node] = true;
		for (size_t i = 0; i < nodes->count; i++)
			if (is_member[nodes->items[i].number])
				names.items[names.count++] = nodes->items[i].name;
	} else {
		roster->index.arena.exhausted = true;
	}
	free(is_member);
	return names;
}
