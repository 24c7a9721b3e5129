// SPDX-License-Identifier: BSD-2-Clause
/* Reading the fields of an object, once each. */
#include <assert.h>
#include <errno.h>
#include <string.h>

#include "model/attribute.h"
#include "model/context.h"
#include "model/verbs-report.h"

static struct value *find_value(const struct rdmainfo_object *object,
				const struct rdmainfo_field *field)
{
	struct value *value = object->values;

	while (value && value->field != field)
		value = value->next;
	return value;
}

const struct value *object_peek(const struct rdmainfo_object *object,
				const struct rdmainfo_field *field)
{
	struct value *value = find_value(object, field);

	if (value && value->is_pending)
		attribute_finish(value);
	return value;
}

static struct value *value_new(struct rdmainfo_object *object, const struct rdmainfo_field *field)
{
	struct value *value = arena_alloc(object_arena(object), sizeof(*value));

	if (value) {
		value->field = field;
		value->object = object;
	}
	return value;
}

static struct value *value_keep(struct value *value)
{
	value->next = value->object->values;
	return value->object->values = value;
}

static struct value *set_unset(struct value *value)
{
	value->reason = REASON_NOT_APPLICABLE;
	value->message = "does not apply to this row";
	return value;
}

static const struct rdmainfo_field *field_of(const struct rdmainfo_object *object, const char *key)
{
	const struct rdmainfo_field *field = kind_field(object->kind, key);

	assert(field);
	return field;
}

struct value *object_set(struct rdmainfo_object *object, const char *key)
{
	const struct rdmainfo_field *field;
	struct value *value;

	if (!object)
		return NULL;
	field = field_of(object, key);
	value = (struct value *)object_peek(object, field);
	if (!value && (value = value_new(object, field)))
		value_keep(set_unset(value));
	return value;
}

/* One query through libibverbs has what takes a firmware command for each file. */
static bool comes_from_file(struct rdmainfo_object *object, const struct rdmainfo_field *field)
{
	if (!field->file || !field->verbs)
		return field->file;
	return (!(field->traits & FIELD_FIRMWARE) && verbs_is_pending(object)) ||
	       !verbs_has_port(object);
}

static int read_from_source(struct value *out)
{
	const struct rdmainfo_field *field = out->field;

	if (comes_from_file(out->object, field))
		return attribute_read(out->object, field->file, out);
	if (field->read)
		return field->read(out->object, out);
	if (field->verbs)
		return verbs_read(out->object, out);
	set_unset(out);
	return 0;
}

/* Gives the value a reason if it is not to be read. */
static int rule_out(struct value *out)
{
	const struct rdmainfo_field *field = out->field;

	if (out->object->tree->frozen && !(field->traits & FIELD_DERIVED) &&
	    (field->file || field->read || field->verbs))
		return value_fail(out, REASON_OFFLINE, "%s was not recorded", field->key);
	return field->applies ? field->applies(out->object, out) : 0;
}

static const struct value *inherited(struct rdmainfo_object *object,
				     const struct rdmainfo_field *field)
{
	const struct inheritance *from = field->data;
	struct rdmainfo_object *above = object_ancestor(object, from->kind);

	return above ? object_get(above, from->key) : NULL;
}

int read_inherited(struct rdmainfo_object *object, struct value *out)
{
	const struct value *value = inherited(object, out->field);

	if (value)
		return value_copy(out, value);
	return value_fail(out, REASON_NOT_APPLICABLE, "belongs to no single %s", out->field->key);
}

const struct value *object_value(struct rdmainfo_object *object, const struct rdmainfo_field *field)
{
	const struct value *known = object_peek(object, field);
	struct value *value;

	/* Not copied, which matters for a hundred thousand counters. */
	if (!known && field->read == read_inherited)
		known = inherited(object, field);
	if (known)
		return known;
	value = value_new(object, field);
	if (!value || rule_out(value) || (!value->reason && read_from_source(value))) {
		object_arena(object)->exhausted = true;
		return &no_memory_value;
	}
	return value_keep(value);
}

const struct value *object_get(struct rdmainfo_object *object, const char *key)
{
	return object_value(object, field_of(object, key));
}

const char *object_text(struct rdmainfo_object *object, const char *key)
{
	const struct value *value = object_get(object, key);

	return value->reason ? NULL : value->text;
}

bool object_number(struct rdmainfo_object *object, const char *key, uint64_t *number)
{
	const struct value *value = object_get(object, key);

	if (!value->reason)
		*number = value->number;
	return !value->reason;
}

bool object_true(struct rdmainfo_object *object, const char *key)
{
	const struct value *value = object_get(object, key);

	return !value->reason && value->number;
}

bool object_is(struct rdmainfo_object *object, const char *key, const char *text)
{
	const char *actual = object_text(object, key);

	return actual && !strcmp(actual, text);
}

int object_read_raw(struct rdmainfo_object *object, const struct rdmainfo_field *field,
		    uint64_t *number)
{
	struct value raw = { .field = field, .object = object };
	const struct value *value;

	if (field->verbs && !verbs_read_raw(object, field->verbs, number))
		return 0;
	if (field->type != RDMAINFO_NUMBER && field->type != RDMAINFO_HEX)
		return field->verbs ? -ENODATA : -EDOM;
	value = object_value(object, field);
	if (value->reason == REASON_NOT_APPLICABLE && !object->tree->frozen) {
		if (read_from_source(&raw))
			return -ENOMEM;
		value = &raw;
	}
	if (value->reason)
		return -ENODATA;
	*number = value->number;
	return 0;
}

/* To read these now would mean waiting for the device to open. */
static bool needs_verbs_first(struct rdmainfo_object *object, const struct rdmainfo_field *field)
{
	return (field->verbs || (field->applies && object->kind->id == RDMAINFO_PORT)) &&
	       verbs_is_pending(object);
}

static int prefetch_batch(struct rdmainfo_object *const *objects, size_t count,
			  const struct rdmainfo_field *field, bool wait)
{
	struct value *batch[ATTRIBUTE_BATCH];
	struct arena scratch = { 0 };
	size_t size = 0;
	int error;

	for (size_t i = 0; i < count; i++) {
		struct value *value;

		if (find_value(objects[i], field) || needs_verbs_first(objects[i], field) ||
		    !comes_from_file(objects[i], field))
			continue;
		value = value_new(objects[i], field);
		if (!value || rule_out(value))
			return -ENOMEM;
		if (value->reason)
			value_keep(value);
		else
			batch[size++] = value;
	}
	if (!size)
		return 0;
	error = attribute_begin(batch, size, wait ? &scratch : object_arena(objects[0]));
	for (size_t i = 0; !error && i < size; i++) {
		if (wait)
			attribute_finish(batch[i]);
		value_keep(batch[i]);
	}
	arena_free(&scratch);
	return error;
}

/* The caller goes on while the last batch is read. Waiting for the others keeps memory small. */
static int prefetch_files(struct rdmainfo_object *const *objects, size_t count,
			  const struct rdmainfo_field *field)
{
	int error = 0;

	for (; !error && count > ATTRIBUTE_BATCH;
	     objects += ATTRIBUTE_BATCH, count -= ATTRIBUTE_BATCH)
		error = prefetch_batch(objects, ATTRIBUTE_BATCH, field, true);
	return error ?: prefetch_batch(objects, count, field, false);
}

int rdmainfo_prefetch(struct rdmainfo_object *const *objects, size_t count, const char *key)
{
	const struct rdmainfo_field *field;

	if (!count)
		return 0;
	field = kind_field(objects[0]->kind, key);
	if (!field)
		return -ENOKEY;
	for (size_t i = 1; i < count; i++)
		if (objects[i]->kind != objects[0]->kind || objects[i]->tree != objects[0]->tree)
			return -EINVAL;
	if (field->cost & RDMAINFO_COST_OPENS_DEVICE)
		return verbs_prefetch(objects, count);
	return field->traits & FIELD_FIRMWARE && field->file ? prefetch_files(objects, count, field)
							     : 0;
}
