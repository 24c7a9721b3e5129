// SPDX-License-Identifier: BSD-2-Clause
/* From a tally to rows: the differences, the groups of like nodes, and the nodes that failed. */
#include <string.h>

#include "snapshot/comparison.h"
#include "snapshot/nodeset.h"

#define LONGEST_SUBJECT 100

/* One value of a difference, and who has it. */
struct side {
	enum reason reason;
	const char *text;
	struct set *nodes;
	size_t position;
};

/* A row, for all the objects that differ in the same way on the same nodes. */
struct difference {
	struct rdmainfo_object *row;
	struct strings labels;
};

struct group {
	struct members nodes;
	struct set *set;
};

struct conclusion {
	struct rdmainfo_comparison *comparison;
	const struct tally *tally;
	struct index *index;
	struct roster *roster;
	struct group **group_of; /* each node */
};

static struct rdmainfo_object *add_row(struct conclusion *job, enum rdmainfo_comparison_part part)
{
	struct tree *tree = job->comparison->tree;
	struct rdmainfo_object *row = object_add(tree->host, RDMAINFO_DIFFERENCE);

	return objects_add(&tree->arena, &job->comparison->parts[part], row) ? NULL : row;
}

static void set_nodes(struct conclusion *job, struct rdmainfo_object *row, struct set *set,
		      bool is_odd, bool with_names)
{
	if (!set->folded || with_names) {
		struct strings names = roster_names(job->roster, set);

		set->folded = nodeset_fold(&job->comparison->tree->arena, names.items, names.count);
		if (with_names)
			value_texts(object_set(row, "nodes"), &names);
		free(names.items);
	}
	value_constant(object_set(row, "nodeset"), set->folded);
	value_number(object_set(row, "node_count"), set->count);
	value_bool(object_set(row, "odd"), is_odd);
}

static void split_groups(struct conclusion *job, struct set *set)
{
	char name[32];

	if (set->has_split_groups)
		return;
	set->has_split_groups = true;
	snprintf(name, sizeof(name), "in %p", (void *)set);
	for_each_member(node, set)
		job->group_of[node] =
			index_get(job->index, job->group_of[node], name, sizeof(struct group));
}

static int commonest_first(const void *left, const void *right)
{
	const struct side *a = left, *b = right;

	if (a->nodes->count != b->nodes->count)
		return a->nodes->count > b->nodes->count ? -1 : 1;
	return a->position < b->position ? -1 : 1;
}

static void add_sides(struct conclusion *job, struct rdmainfo_object *row, const struct side *sides,
		      size_t count)
{
	for (const struct side *side = sides; side < sides + count; side++) {
		struct rdmainfo_object *below = object_add(row, RDMAINFO_DIFFERENCE);

		if (side->reason)
			value_fail(object_set(below, "value"), side->reason, "%s", side->text);
		else
			value_text(object_set(below, "value"), side->text);
		set_nodes(job, below, side->nodes, side->nodes->count < sides->nodes->count, false);
		if (side != sides)
			split_groups(job, side->nodes);
	}
}

static void add_difference(struct conclusion *job, const struct place *place, const char *key,
			   struct side *sides, size_t count)
{
	struct difference *found = index_get(job->index, place->kind, key ?: "", sizeof(*found));

	for (size_t i = 0; i < count; i++) {
		if (!sides[i].nodes)
			return;
		sides[i].position = sides[i].nodes->end;
	}
	qsort(sides, count, sizeof(*sides), commonest_first);
	/* A path through the index, a step for each set and each value, leads to the row. */
	for (size_t i = 0; found && i < count; i++) {
		char step[48];

		snprintf(step, sizeof(step), "%p %d", (void *)sides[i].nodes, sides[i].reason);
		found = index_get(job->index, found, step, sizeof(*found));
		if (found && !sides[i].reason)
			found = index_get(job->index, found, sides[i].text, sizeof(*found));
	}
	if (!found)
		return;
	strings_add(&job->index->arena, &found->labels, place->label);
	if (found->row || !(found->row = add_row(job, RDMAINFO_DIFFERENCES)))
		return;
	found->row->data = &found->labels;
	value_constant(object_set(found->row, "kind"), place->kind->name);
	if (key)
		value_constant(object_set(found->row, "field"), key);
	add_sides(job, found->row, sides, count);
}

/* Whether a value is unavailable only because of something that is reported itself. */
static bool is_a_consequence(struct conclusion *job, struct variant *variant)
{
	const struct slot *cause = variant->cause;
	size_t count = set_count(members_close(job->index, &variant->nodes));

	if (!cause || cause->first == cause->last)
		return false;
	/* If some nodes have that gap without this one, then this one is news. */
	for (struct variant *gap = cause->first; gap; gap = gap->next)
		if (gap->reason == variant->reason && gap->reason != REASON_TIMEOUT &&
		    set_count(members_close(job->index, &gap->nodes)) > count)
			return false;
	return true;
}

/* Gives whether it differs. */
static bool judge_slot(struct conclusion *job, const struct place *place, const char *key,
		       const struct slot *slot, enum reason accounted_for)
{
	struct side *sides = NULL;
	size_t count = 0;

	if (slot->first == slot->last)
		return false;
	for (struct variant *variant = slot->first; variant; variant = variant->next) {
		if ((variant->reason && variant->reason == accounted_for) ||
		    is_a_consequence(job, variant))
			continue;
		sides = arena_extend(&job->index->arena, sides, count, sizeof(*sides));
		if (!sides)
			return false;
		sides[count++] = (struct side){ variant->reason, variant->text,
						members_close(job->index, &variant->nodes) };
	}
	if (count > 1)
		add_difference(job, place, key, sides, count);
	return count > 1;
}

static void judge_presence(struct conclusion *job, struct list *list, struct place *place)
{
	struct set *present = members_close(job->index, &place->nodes);
	struct set *complete = members_close(job->index, &list->complete);
	struct place *owner = tally_owner(job->tally, place);
	struct side sides[] = {
		{ .text = "present", .nodes = present },
		{ .text = "missing", .nodes = set_without(job->index, complete, present) },
	};

	if (!owner || members_close(job->index, &owner->nodes) != present)
		add_difference(job, place, NULL, sides, ARRAY_SIZE(sides));
}

static bool differs_in(const struct place *place, const char *key)
{
	const struct slot *slot = place->slots;

	for_each_field(field, place->kind) {
		if (!strcmp(field->key, key))
			return slot->first != slot->last;
		slot++;
	}
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than host, device, port. */
static void judge_place(struct conclusion *job, const struct place *place)
{
	const struct place *owner = tally_owner(job->tally, place);
	const struct slot *slot = place->slots;
	bool differs = false;

	for_each_field(field, place->kind) {
		/* Once a port differs in its state, it is no news that a rate does not apply. */
		bool is_gated = differs && field->applies && place != job->tally->host;

		if (!owner || !differs_in(owner, field->key))
			differs |= judge_slot(job, place, field->key, slot,
					      is_gated ? REASON_NOT_APPLICABLE : AVAILABLE);
		slot++;
	}
	for (struct list *list = place->lists; list; list = list->next) {
		judge_slot(job, place, list->kind->name, &list->outcome, AVAILABLE);
		for (struct place *below = list->first; below; below = below->next) {
			judge_presence(job, list, below);
			judge_place(job, below);
		}
	}
}

static int compare_labels(const void *a, const void *b)
{
	return nodeset_compare(*(const char *const *)a, *(const char *const *)b);
}

static void set_subject(struct conclusion *job, struct rdmainfo_object *row)
{
	struct strings *labels = row->data;
	const char *folded;

	row->data = NULL;
	if (!labels->count)
		return;
	value_texts(object_set(row, "objects"), labels);
	qsort(labels->items, labels->count, sizeof(*labels->items), compare_labels);
	folded = nodeset_fold(&job->index->arena, labels->items, labels->count);
	if (folded && labels->count > 1 && strlen(folded) > LONGEST_SUBJECT)
		value_printf(object_set(row, "subject"), "%s and %zu more", labels->items[0],
			     labels->count - 1);
	else
		value_text(object_set(row, "subject"), folded);
}

static void add_groups(struct conclusion *job, size_t node_count)
{
	struct side *sides = arena_alloc(&job->index->arena, node_count * sizeof(*sides));
	size_t count = 0;

	if (job->index->arena.exhausted)
		return;
	for (size_t node = 0; node < node_count; node++)
		members_add(job->index, &job->group_of[node]->nodes, node);
	for (size_t node = 0; node < node_count; node++) {
		struct group *group = job->group_of[node];

		if (!group->set && (group->set = members_close(job->index, &group->nodes)))
			sides[count++] = (struct side){ .nodes = group->set, .position = node };
	}
	qsort(sides, count, sizeof(*sides), commonest_first);
	for (size_t i = 0; i < count; i++)
		set_nodes(job, add_row(job, RDMAINFO_GROUPS), sides[i].nodes,
			  sides[i].nodes->count < sides->nodes->count, true);
}

struct failure {
	struct rdmainfo_object *row;
	struct strings names, sources;
};

static void add_failures(struct conclusion *job, const struct nodes *failed)
{
	struct arena *arena = &job->index->arena;

	for (size_t i = 0; i < failed->count; i++) {
		const struct node *node = &failed->items[i];
		struct failure *same = index_get(job->index, failed, node->problem, sizeof(*same));

		if (!same || (!same->row && !(same->row = add_row(job, RDMAINFO_FAILURES))))
			return;
		same->row->data = same;
		strings_add(arena, &same->names, node->name);
		if (node->source &&
		    (!same->sources.count ||
		     strcmp(same->sources.items[same->sources.count - 1], node->source) != 0))
			strings_add(arena, &same->sources, node->source);
	}
	for_each_object(row, job->comparison->parts[RDMAINFO_FAILURES]) {
		const struct failure *same = row->data;

		row->data = NULL;
		value_text(object_set(row, "message"), index_name(same));
		value_texts(object_set(row, "nodes"), &same->names);
		value_text(object_set(row, "nodeset"),
			   nodeset_fold(arena, same->names.items, same->names.count));
		value_number(object_set(row, "node_count"), same->names.count);
		value_texts(object_set(row, "sources"), &same->sources);
	}
}

void comparison_conclude(struct rdmainfo_comparison *comparison, struct tally *tally,
			 struct roster *roster, bool is_pair)
{
	struct conclusion job = { comparison, tally, &tally->index, roster };
	struct group *everyone = arena_alloc(&tally->index.arena, sizeof(*everyone));

	add_failures(&job, &roster->failed);
	job.group_of = arena_alloc(&tally->index.arena, tally->node_count * sizeof(struct group *));
	if (!tally->host || !everyone || !job.group_of)
		return;
	for (size_t node = 0; node < tally->node_count; node++)
		job.group_of[node] = everyone;
	judge_place(&job, tally->host);
	for_each_object(row, comparison->parts[RDMAINFO_DIFFERENCES])
		set_subject(&job, row);
	if (!is_pair)
		add_groups(&job, tally->node_count);
}

static const struct rdmainfo_field difference_fields[] = {
	{ "kind", .help = "the array of a snapshot that the objects are in, or hosts" },
	{ "objects", .help = "each object that differs in this way", .type = RDMAINFO_STRINGS },
	{ "subject", .help = "those objects in short, for people" },
	{ "field", .help = "the key that differs; none if the objects are missing on some nodes" },
	{ "value", .help = "what these nodes have, as text; or present or missing" },
	{ "nodeset", .help = "the nodes, as clush and pdsh take them" },
	{ "nodes", .help = "the name of each", .type = RDMAINFO_STRINGS },
	{ "node_count", .help = "how many they are", .type = RDMAINFO_NUMBER },
	{ "odd", .help = "whether they are outnumbered", .type = RDMAINFO_BOOL },
	{ "message", .help = "why they could not be compared" },
	{ "sources", .help = "the files that say so", .type = RDMAINFO_STRINGS },
	{ 0 },
};

const struct kind difference_kind = {
	.id = RDMAINFO_DIFFERENCE,
	.name = "differences",
	.parents = KIND_BIT(RDMAINFO_HOST) | KIND_BIT(RDMAINFO_DIFFERENCE),
	.derived = true,
	.fields = FIELD_TABLES(difference_fields),
};
