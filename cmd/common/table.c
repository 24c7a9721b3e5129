// SPDX-License-Identifier: BSD-2-Clause
/* Tables and trees, by libsmartcols. */
#include <errno.h>
#include <libsmartcols.h>
#include <string.h>

#include "common/report.h"

/* libsmartcols takes some 600 bytes a row, so a long table goes out in parts. */
#define ROWS_AT_ONCE 4096

static const struct {
	const char *key, *text, *color;
} highlights[] = {
	{ "state", "ACTIVE", "green" },	   { "state", "DOWN", "red" },
	{ "state", "INIT", "brown" },	   { "state", "ARMED", "brown" },
	{ "saturated", "yes", "red" },	   { "status", "loaded", "green" },
	{ "status", "passed", "green" },   { "status", "cannot_load", "red" },
	{ "status", "failed", "red" },	   { "status", "needs_environment", "brown" },
	{ "severity", "critical", "red" }, { "severity", "warning", "brown" },
};

/* libsmartcols fails only for lack of memory, and does not always say so. */
static void must(int error)
{
	if (error || errno == ENOMEM)
		cli_fail("out of memory");
}

static void set_cell(struct libscols_cell *cell, struct rdmainfo_object *row,
		     const struct rdmainfo_field *field, const struct cli *cli)
{
	const char *key = rdmainfo_field_key(field);
	char *text = cell_text(row, field, cli->raw);

	if (!text || !*text) {
		free(text);
		must(scols_cell_set_data(cell, is_unreadable(row, key) ? "?" : "-"));
		return;
	}
	for (size_t i = 0; cli->color && i < ARRAY_SIZE(highlights); i++)
		if (!strcmp(highlights[i].key, key) && !strcmp(highlights[i].text, text))
			must(scols_cell_set_color(cell, highlights[i].color));
	must(scols_cell_refer_data(cell, text));
}

static struct libscols_table *new_table(const struct cli *cli, const struct columns *columns,
					const size_t *widths, bool tree)
{
	struct libscols_table *table = must_alloc(scols_new_table());

	scols_table_enable_raw(table, cli->raw);
	scols_table_enable_colors(table, cli->color && !cli->raw);
	scols_table_enable_noheadings(table, cli->no_headings);
	/* Cutting a value to fit the terminal would hide what was asked for. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	for (size_t i = 0; i < columns->count; i++) {
		enum rdmainfo_type type = rdmainfo_field_type(columns->items[i]);
		int flags = type == RDMAINFO_NUMBER || type == RDMAINFO_REAL ? SCOLS_FL_RIGHT : 0;
		char heading[HEADING_SIZE];

		must_alloc(scols_table_new_column(table, column_heading(columns->items[i], heading),
						  (double)widths[i],
						  tree && !i ? SCOLS_FL_TREE : flags));
	}
	return table;
}

static void measure(const struct columns *columns, struct rows rows, size_t *widths)
{
	for (size_t column = 0; column < columns->count; column++) {
		widths[column] = strlen(rdmainfo_field_column(columns->items[column]));
		for (size_t i = 0; i < rows.count; i++) {
			char *text = cell_text(rows.items[i], columns->items[column], false);

			if (text && strlen(text) > widths[column])
				widths[column] = strlen(text);
			free(text);
		}
	}
}

static struct libscols_line *line_of(struct libscols_line **lines, struct rows rows, size_t before,
				     const struct rdmainfo_object *row)
{
	while (row && before--)
		if (rows.items[before] == row)
			return lines[before];
	return NULL;
}

void table_print(const struct cli *cli, const struct columns *columns, struct rows rows,
		 parent_fn parent_of)
{
	size_t widths[MAX_COLUMNS] = { 0 }, part = parent_of ? rows.count : ROWS_AT_ONCE;
	struct libscols_line **lines = must_alloc(calloc(rows.count + 1, sizeof(void *)));

	rows_prefetch(columns, rows);
	errno = 0;
	if (rows.count > part && !cli->raw)
		measure(columns, rows, widths);
	for (size_t first = 0; first < rows.count; first += part) {
		struct libscols_table *table = new_table(cli, columns, widths, parent_of);

		if (first)
			scols_table_enable_noheadings(table, true);
		for (size_t i = first; i < rows.count && i < first + part; i++) {
			struct rdmainfo_object *above =
				parent_of ? parent_of(rows.items[i], rows) : NULL;

			lines[i] = must_alloc(
				scols_table_new_line(table, line_of(lines, rows, i, above)));
			for (size_t column = 0; column < columns->count; column++)
				set_cell(scols_line_get_cell(lines[i], column), rows.items[i],
					 columns->items[column], cli);
		}
		must(scols_print_table(table));
		scols_unref_table(table);
		cli_flush();
	}
	free(lines);
}
