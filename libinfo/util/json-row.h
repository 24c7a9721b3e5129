// SPDX-License-Identifier: BSD-2-Clause
/*
 * Fields as JSON. The commands are built with this too, so that their output and a snapshot
 * cannot come to differ; it uses the public interface alone.
 */
#pragma once

#include <json.h>
#include <rdmainfo/object.h>
#include <stdio.h>

#define JSON_SCHEMA_VERSION 1

/* All give 0 or -ENOMEM. Keys are not copied. */

/* Takes @value, which may be NULL from a failed allocation. */
int json_row_put(struct json_object *row, const char *key, struct json_object *value);

/* Adds the value, or null and an entry in @reasons, which is the row's "unavailable". */
int json_row_add(struct json_object *row, struct json_object *reasons,
		 struct rdmainfo_object *object, const struct rdmainfo_field *field);

/* Adds an entry if the field or the list of children @key has a reason. */
int json_row_explain(struct json_object *reasons, struct rdmainfo_object *object, const char *key);

/* The text of @json, which owns it, or NULL. */
const char *json_row_text(struct json_object *json, int flags);

/* Writes JSON that is harmless on a terminal: json-c leaves DEL and the C1 controls raw. */
void json_write_text(FILE *stream, const char *json, const char *line_break);
