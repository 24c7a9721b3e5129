// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/tally.h"

#include <inttypes.h>

#include "snapshot/format.h"

/* An unavailable value, higher up or earlier in the object. */
struct gap {
	const struct gap *earlier;
	const struct value *value;
	const struct slot *slot;
};

/* What can account for further gaps within one device. */
struct causes {
	const struct slot *timeout, *unopened;
};

struct walk {
	struct tally *tally;
	struct index *index;
	struct arena *scratch;
	struct causes causes;
};

static const char *text_of(struct arena *arena, const struct value *value)
{
	struct strings texts = { 0 };

	switch (value->field->type) {
	case RDMAINFO_STRING:
		return value->text;
	case RDMAINFO_BOOL:
		return value->number ? "yes" : "no";
	case RDMAINFO_REAL:
		return arena_printf(arena, "%.15g", value->real);
	case RDMAINFO_STRINGS:
		texts.items = (const char **)value->texts;
		while (texts.items[texts.count])
			texts.count++;
		return strings_join(arena, &texts, ",");
	default:
		return arena_printf(arena,
				    value->field->type == RDMAINFO_HEX ||
						    value->field->unit == RDMAINFO_UNIT_KEY
					    ? "0x%" PRIx64
					    : "%" PRIu64,
				    value->number);
	}
}

/* Messages quote paths and addresses, so unavailable values are told apart by their codes alone. */
static void count(struct walk *walk, struct slot *slot, enum reason reason, const char *text,
		  const struct slot *cause)
{
	struct variant *variant = slot->recent;

	if (!text)
		return;
	if (!variant || variant->reason != reason || (!reason && strcmp(variant->text, text) != 0))
		variant =
			index_get(walk->index, slot,
				  arena_printf(walk->scratch, "%d %s", reason, reason ? "" : text),
				  sizeof(*variant));
	if (!variant)
		return;
	if (!variant->text) {
		variant->reason = reason;
		variant->text = arena_strdup(&walk->index->arena, text) ?: "";
		variant->cause = cause;
		*(slot->last ? &slot->last->next : &slot->first) = variant;
		slot->last = variant;
	}
	if (variant->cause != cause)
		variant->cause = NULL;
	members_add(walk->index, &variant->nodes, walk->tally->node_count);
	slot->recent = variant;
}

static void count_gap(struct walk *walk, struct slot *slot, const struct value *value,
		      const struct gap **gaps)
{
	const struct slot *cause = NULL;
	struct gap *gap;

	if (value->field && value->field->cost & RDMAINFO_COST_OPENS_DEVICE)
		cause = walk->causes.unopened;
	if (value->reason == REASON_TIMEOUT) {
		cause = walk->causes.timeout;
		walk->causes.timeout = cause ?: slot;
	}
	for (const struct gap *before = *gaps; before && !cause; before = before->earlier)
		if (!strcmp(before->value->message, value->message))
			cause = before->slot;
	count(walk, slot, value->reason, value->message, cause);
	if (!cause && (gap = arena_alloc(walk->scratch, sizeof(*gap)))) {
		*gap = (struct gap){ *gaps, value, slot };
		*gaps = gap;
	}
}

static void count_field(struct walk *walk, struct slot *slot, struct rdmainfo_object *object,
			const struct rdmainfo_field *field, const struct gap **gaps)
{
	const struct value *value;

	if (field->traits & (walk->tally->ignored_traits | FIELD_DERIVED | FIELD_IDENTITY))
		return;
	value = object_value(object, field);
	if (!value->reason)
		count(walk, slot, AVAILABLE, text_of(walk->scratch, value), NULL);
	/* What was not recorded is not known to differ. */
	else if (value->reason != REASON_OFFLINE)
		count_gap(walk, slot, value, gaps);
	if (!strcmp(field->key, "verbs_status") && !object_is(object, field->key, "ok"))
		walk->causes.unopened = slot;
}

/* For people, a second path is left out: it is that of a module's core library. */
static const char *identity_of(struct walk *walk, struct rdmainfo_object *object, bool for_people)
{
	struct strings parts = { 0 };
	size_t paths = 0;

	for_each_field(field, object->kind) {
		const struct value *value;
		const char *text;

		if (!(field->traits & FIELD_IDENTITY))
			continue;
		value = object_value(object, field);
		text = value->reason ? "" : text_of(walk->scratch, value);
		if (!for_people || (text && *text && (*text != '/' || !paths++)))
			strings_add(walk->scratch, &parts, text);
	}
	return strings_join(walk->scratch, &parts, for_people ? " " : "\n");
}

/* "mlx5_0", "mlx5_0:1", "mlx5_0:1 gid 3", "component verbs provider mlx5 /usr/..." */
static const char *label_of(struct walk *walk, const struct place *above,
			    struct rdmainfo_object *object)
{
	const char *identity = identity_of(walk, object, true) ?: "", *kind = object->kind->name;
	struct arena *arena = &walk->index->arena;
	bool is_below_host = above == walk->tally->host;

	if (object->kind->id == RDMAINFO_DEVICE)
		return arena_strdup(arena, identity);
	if (object->kind->id == RDMAINFO_PORT)
		return arena_printf(arena, "%s:%s", above->label, identity);
	return arena_printf(arena, "%s%s%.*s %s", is_below_host ? "" : above->label,
			    is_below_host ? "" : " ", (int)strlen(kind) - 1, kind, identity);
}

static struct place *place_named(struct walk *walk, const void *owner, const char *name,
				 const struct kind *kind)
{
	size_t size = sizeof(struct place);

	for_each_field(field, kind)
		size += sizeof(struct slot);
	return index_get(walk->index, owner, name, size);
}

static struct place *find_place(struct walk *walk, const struct place *above, struct list *list,
				struct rdmainfo_object *object)
{
	struct place *place = place_named(walk, list, identity_of(walk, object, false), list->kind);

	if (place && place->nodes.end > walk->tally->node_count)
		place = place_named(walk, place,
				    arena_printf(walk->scratch, "twin %zu", ++place->twins),
				    list->kind);
	if (place && !place->label) {
		place->kind = list->kind;
		place->label = label_of(walk, above, object) ?: "";
		*(list->last ? &list->last->next : &list->first) = place;
		list->last = place;
	}
	return place;
}

/* Notes that the place labelled "@kind VALUE", for the value of @key, is another view of @place. */
static void claim(struct walk *walk, struct place *place, struct rdmainfo_object *object,
		  const char *key, const char *kind)
{
	const char *name = object_text(object, key);
	struct place **owner;

	if (!name)
		return;
	owner = index_get(walk->index, &walk->tally->host,
			  arena_printf(walk->scratch, "%s %s", kind, name), sizeof(struct place *));
	if (owner && !*owner)
		*owner = place;
}

struct place *tally_owner(const struct tally *tally, const struct place *place)
{
	struct place **owner = index_find(&tally->index, &tally->host, place->label);

	return owner ? *owner : NULL;
}

static void claim_other_views(struct walk *walk, struct place *place,
			      struct rdmainfo_object *object)
{
	if (object->kind->id == RDMAINFO_DEVICE)
		claim(walk, place, object, "pci_address", "pci_device");
	else if (object->kind->id == RDMAINFO_PORT)
		claim(walk, place, object, "netdev", "netdev");
	/* The bridge above an adapter is the other end of its link. */
	else if (object->kind->id == RDMAINFO_PCI && object_is(object, "type", "adapter"))
		claim(walk, tally_owner(walk->tally, place), object, "parent", "pci_device");
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than host, device, port. */
static void count_object(struct walk *walk, struct place *place, struct rdmainfo_object *object,
			 const struct gap *gaps)
{
	size_t node = walk->tally->node_count;
	struct list **list = &place->lists;
	struct slot *slot = place->slots;

	if (object->parent == object->tree->host)
		walk->causes = (struct causes){ 0 };
	members_add(walk->index, &place->nodes, node);
	place->twins = 0;
	claim_other_views(walk, place, object);
	for_each_field(field, object->kind)
		count_field(walk, slot++, object, field, &gaps);
	for_each_kind_below(kind, object->kind) {
		const struct value *why = object_children_why(object, kind->id);
		struct objects children = object_all_children(object, kind->id);

		/* Processes come and go on a healthy node. */
		if (kind->id == RDMAINFO_USER)
			continue;
		if (!*list && !(*list = arena_alloc(&walk->index->arena, sizeof(**list))))
			return;
		(*list)->kind = kind;
		if (!why->reason || why->reason == REASON_ABSENT) {
			count(walk, &(*list)->outcome, AVAILABLE, "listed", NULL);
			members_add(walk->index, &(*list)->complete, node);
		} else if (why->reason != REASON_OFFLINE && why->reason != REASON_NOT_APPLICABLE) {
			count_gap(walk, &(*list)->outcome, why, &gaps);
		}
		for_each_object(child, children) {
			struct place *below = find_place(walk, place, *list, child);

			if (below)
				count_object(walk, below, child, gaps);
		}
		list = &(*list)->next;
	}
}

void tally_add(struct tally *tally, struct tree *tree)
{
	struct walk walk = { tally, &tally->index, &tree->arena };

	tally->host = place_named(&walk, tally, "host", tree->host->kind);
	if (tally->host) {
		tally->host->kind = tree->host->kind;
		tally->host->label = "host";
		count_object(&walk, tally->host, tree->host, NULL);
	}
	tally->index.arena.exhausted |= tree->arena.exhausted;
	tally->node_count++;
}
