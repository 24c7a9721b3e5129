// SPDX-License-Identifier: BSD-2-Clause
/* The model as one line of JSON. */
#include <errno.h>
#include <inttypes.h>
#include <rdmainfo/snapshot.h>

#include "model/context.h"
#include "snapshot/format.h"
#include "util/json-row.h"

/* A line ends after the row that takes it past this. */
#define WRAP_AT (PDSH_LONGEST_LINE / 4)

struct writer {
	FILE *stream;
	unsigned int unwanted_cost;
	bool wraps;
	/* All objects, selected or not. The kinds from RDMAINFO_EVENT on are never stored. */
	struct objects of_kind[RDMAINFO_EVENT];
};

static bool is_wanted(const struct writer *writer, const struct rdmainfo_field *field)
{
	return field_is_stored(field) && !(field->cost & writer->unwanted_cost);
}

static int prefetch(const struct writer *writer, const struct kind *kind, unsigned int opens)
{
	const struct objects *rows = &writer->of_kind[kind->id];

	for_each_field(field, kind)
		if (is_wanted(writer, field) &&
		    (field->cost & RDMAINFO_COST_OPENS_DEVICE) == opens &&
		    rdmainfo_prefetch(rows->items, rows->count, field->key))
			return -ENOMEM;
	return 0;
}

/* A kind comes after its parents, so its list is whole by the time that it is reached. */
static int read_all(struct writer *writer, struct rdmainfo_object *host)
{
	struct arena *arena = object_arena(host);
	int error = objects_add(arena, &writer->of_kind[RDMAINFO_HOST], host);

	object_get(host, "time");
	for (enum rdmainfo_kind id = RDMAINFO_DEVICE; !error && id < RDMAINFO_EVENT; id++) {
		const struct kind *kind = kind_get(id);

		for (enum rdmainfo_kind above = RDMAINFO_HOST; above < id; above++) {
			if (!kind_is_stored(kind) || !(kind->parents & KIND_BIT(above)))
				continue;
			for_each_object(parent, writer->of_kind[above]) {
				struct objects children = object_all_children(parent, id);

				for_each_object(child, children)
					objects_add(arena, &writer->of_kind[id], child);
			}
		}
		/* What opening a device tells saves reading files. */
		error = prefetch(writer, kind, RDMAINFO_COST_OPENS_DEVICE)
				?: prefetch(writer, kind, 0);
	}
	return error;
}

static int keep_exact(struct json_object *row, const struct value *value)
{
	struct json_object *exact = json_object_object_get(row, "exact");
	char digits[sizeof("18446744073709551615")];

	if (value->reason || value->number <= LARGEST_SAFE_NUMBER)
		return 0;
	if (!exact && json_row_put(row, "exact", exact = json_object_new_object()))
		return -ENOMEM;
	snprintf(digits, sizeof(digits), "%" PRIu64, value->number);
	return json_row_put(exact, value->field->key, json_object_new_string(digits));
}

static int fill_row(const struct writer *writer, struct json_object *row,
		    struct rdmainfo_object *object)
{
	struct json_object *reasons = json_object_new_object();
	int error = 0;

	for_each_field(field, object->kind) {
		if (error || !is_wanted(writer, field))
			continue;
		error = json_row_add(row, reasons, object, field);
		if (!error && field->type == RDMAINFO_NUMBER && !(field->traits & FIELD_DERIVED))
			error = keep_exact(row, object_value(object, field));
	}
	for_each_kind_below(kind, object->kind)
		error = error ?: json_row_explain(reasons, object, kind->name);
	return json_row_put(row, "unavailable", reasons) ?: error;
}

/* Writes the members alone, without the braces. */
static int write_members(const struct writer *writer, struct rdmainfo_object *object)
{
	struct json_object *row = json_object_new_object();
	const char *text = fill_row(writer, row, object)
				   ? NULL
				   : json_row_text(row, JSON_C_TO_STRING_NOSLASHESCAPE);
	char *members = text ? strndup(text + 1, strlen(text) - 2) : NULL;

	json_object_put(row);
	if (!members)
		return -ENOMEM;
	json_write_text(writer->stream, members, "");
	free(members);
	return 0;
}

static int write_all(const struct writer *writer, struct rdmainfo_object *host)
{
	long line_start = 0;
	int error;

	fprintf(writer->stream, SNAPSHOT_START ":%d,\"document\":\"snapshot\",",
		JSON_SCHEMA_VERSION);
	error = write_members(writer, host);
	for (enum rdmainfo_kind id = RDMAINFO_DEVICE; id < RDMAINFO_EVENT; id++) {
		const struct objects *rows = &writer->of_kind[id];

		if (!kind_is_stored(kind_get(id)))
			continue;
		fprintf(writer->stream, ",\"%s\":[", kind_get(id)->name);
		for (size_t i = 0; !error && i < rows->count; i++) {
			fputs(i ? "," : "", writer->stream);
			if (writer->wraps && ftell(writer->stream) - line_start > WRAP_AT) {
				fputc('\n', writer->stream);
				line_start = ftell(writer->stream);
			}
			fputc('{', writer->stream);
			error = write_members(writer, rows->items[i]);
			fputc('}', writer->stream);
		}
		fputc(']', writer->stream);
	}
	fputs("}\n", writer->stream);
	return error;
}

int rdmainfo_take_snapshot(struct rdmainfo_ctx *ctx, unsigned int flags, char **text)
{
	struct writer writer = { .unwanted_cost = flags & RDMAINFO_SNAPSHOT_FABRIC
							  ? 0
							  : RDMAINFO_COST_SENDS_PACKETS,
				 .wraps = flags & RDMAINFO_SNAPSHOT_WRAP };
	char *line = NULL;
	size_t size;
	bool failed;

	if (flags & ~(unsigned int)(RDMAINFO_SNAPSHOT_FABRIC | RDMAINFO_SNAPSHOT_WRAP))
		return context_fail(ctx, -EINVAL, "unknown flags for a snapshot: %#x", flags);
	writer.stream = open_memstream(&line, &size);
	if (!writer.stream)
		return -ENOMEM;
	failed = read_all(&writer, ctx->tree->host) || write_all(&writer, ctx->tree->host) ||
		 ferror(writer.stream) || ctx->tree->arena.exhausted;
	if (fclose(writer.stream) || failed || !line) {
		free(line);
		return -ENOMEM;
	}
	*text = line;
	return 0;
}
