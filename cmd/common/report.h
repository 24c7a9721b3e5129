// SPDX-License-Identifier: BSD-2-Clause
/* Objects as tables and JSON. These functions end the command when they fail. */
#pragma once

#include "common/cli.h"

struct json_object;

struct rows {
	struct rdmainfo_object *const *items;
	size_t count;
};

#define MAX_COLUMNS 256

struct columns {
	const struct rdmainfo_field *items[MAX_COLUMNS];
	size_t count;
};

struct rows rows_list(struct rdmainfo_object *parent, enum rdmainfo_kind kind);

/* The view's columns after -o, -O and -J; and the same for fixed keys. */
void columns_choose(const struct cli *cli, const struct view *view, struct columns *columns);
void columns_named(enum rdmainfo_kind kind, const char *keys, struct columns *columns);

/* All that send no packets and have none of @unwanted_cost. */
void columns_all(enum rdmainfo_kind kind, unsigned int unwanted_cost, struct columns *columns);

/* The field that the first @length bytes of @name stand for. Refuses any other name. */
const struct rdmainfo_field *column_named(enum rdmainfo_kind kind, const char *name, size_t length);

#define HEADING_SIZE 48

/* The name of the column, in capitals. */
const char *column_heading(const struct rdmainfo_field *field, char heading[HEADING_SIZE]);

/* All of a plain listing: chooses the columns, sorts, and prints a table or a JSON document. */
void report_print(const struct cli *cli, const struct view *view, struct rows rows);

/* A copy in the order of --sort. Free its `items`. */
struct rows rows_sorted(const struct cli *cli, enum rdmainfo_kind kind, struct rows rows);

/* For a tree, @parent_of gives the earlier row that a row hangs below, or NULL. */
typedef struct rdmainfo_object *(*parent_fn)(struct rdmainfo_object *row, struct rows rows);

void table_print(const struct cli *cli, const struct columns *columns, struct rows rows,
		 parent_fn parent_of /* or NULL */);

/* A value as a table shows it, scaled for people unless @raw; NULL if unavailable. Free it. */
char *cell_text(struct rdmainfo_object *object, const struct rdmainfo_field *field, bool raw);

/* Says on stderr what could not be listed, and why there are no @rows, if there are none. */
void explain_gaps(const struct cli *cli, enum rdmainfo_kind kind, struct rows rows);

/* Says on stderr why cells of a table hold "?". */
void explain_cells(const struct columns *columns, struct rows rows);

/* Whether a value is there to be read, but reading it failed. */
bool is_unreadable(struct rdmainfo_object *object, const char *key);

/* Reads the cells in as few steps as can be. */
void rows_prefetch(const struct columns *columns, struct rows rows);

/* A document of several members: begin, any number of members, end. */
void json_begin(void);
void json_rows(const char *name, const struct columns *columns, struct rows rows);
void json_member(const char *name, struct json_object *value /* taken; NULL is null */);
void json_end(void);

/* Like json_rows(), for rows that hold more than their columns. */
typedef struct json_object *(*json_row_fn)(struct rdmainfo_object *object, const void *context);
void json_stream(const char *name, struct rows rows, json_row_fn make_row, const void *context);

/* One row, with its "unavailable" object. */
struct json_object *json_row(struct rdmainfo_object *object, const struct columns *columns);

/* An array of rows; and adding to an object or an array, which takes @value. */
struct json_object *json_array_of(const struct columns *columns, struct rows rows);
void json_put(struct json_object *object, const char *key, struct json_object *value);
void json_append(struct json_object *array, struct json_object *value);

/* Prints one line of a stream, with schema_version first, and flushes it. */
void json_line(struct json_object *object /* taken */);

/* Shorthands that give NULL, false or @fallback for an unavailable value. */
const char *text_of(struct rdmainfo_object *object, const char *key);
uint64_t number_of(struct rdmainfo_object *object, const char *key, uint64_t fallback);
bool is_true(struct rdmainfo_object *object, const char *key);
