// SPDX-License-Identifier: BSD-2-Clause
/* Rows: listing, sorting and printing them. */
#include "common/report.h"

#include <errno.h>
#include <string.h>

struct rows rows_list(struct rdmainfo_object *parent, enum rdmainfo_kind kind)
{
	struct rows rows;
	int error = rdmainfo_list(parent, kind, &rows.items, &rows.count);

	if (error)
		cli_fail("%s", error == -ENOMEM ? "out of memory" : strerror(-error));
	return rows;
}

void rows_prefetch(const struct columns *columns, struct rows rows)
{
	/* Those that open the device go first: what they learn saves reading files. */
	for (int opens = RDMAINFO_COST_OPENS_DEVICE; opens >= 0;
	     opens -= RDMAINFO_COST_OPENS_DEVICE) {
		for (size_t i = 0; i < columns->count; i++) {
			const struct rdmainfo_field *field = columns->items[i];

			if ((int)(rdmainfo_field_cost(field) & RDMAINFO_COST_OPENS_DEVICE) ==
				    opens &&
			    rdmainfo_prefetch(rows.items, rows.count, rdmainfo_field_key(field)) ==
				    -ENOMEM)
				cli_fail("out of memory");
		}
	}
}

struct sort_entry {
	struct rdmainfo_object *row;
	size_t position;
	bool missing;
	uint64_t number;
	double real;
	char *text;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_entries(const void *left, const void *right)
{
	const struct sort_entry *a = left, *b = right;
	int order = COMPARE(a->missing, b->missing);

	if (!order && a->text && b->text)
		order = strverscmp(a->text, b->text);
	if (!order)
		order = COMPARE(a->number, b->number) + COMPARE(a->real, b->real);
	return order ?: COMPARE(a->position, b->position);
}

static void fill_entry(struct sort_entry *entry, const struct rdmainfo_field *field)
{
	const char *key = rdmainfo_field_key(field);

	if (!rdmainfo_get_u64(entry->row, key, &entry->number) ||
	    !rdmainfo_get_double(entry->row, key, &entry->real))
		return;
	entry->text = cell_text(entry->row, field, true);
	entry->missing = !entry->text;
}

struct rows rows_sorted(const struct cli *cli, enum rdmainfo_kind kind, struct rows rows)
{
	struct rdmainfo_object **sorted = must_alloc(calloc(rows.count + 1, sizeof(void *)));
	const struct rdmainfo_field *field;
	struct sort_entry *entries;

	for (size_t i = 0; i < rows.count; i++)
		sorted[i] = rows.items[i];
	if (!cli->sort)
		return (struct rows){ sorted, rows.count };
	field = column_named(kind, cli->sort, strlen(cli->sort));
	entries = must_alloc(calloc(rows.count + 1, sizeof(*entries)));
	for (size_t i = 0; i < rows.count; i++) {
		entries[i] = (struct sort_entry){ rows.items[i], i };
		fill_entry(&entries[i], field);
	}
	qsort(entries, rows.count, sizeof(*entries), compare_entries);
	for (size_t i = 0; i < rows.count; i++) {
		sorted[i] = entries[i].row;
		free(entries[i].text);
	}
	free(entries);
	return (struct rows){ sorted, rows.count };
}

void report_print(const struct cli *cli, const struct view *view, struct rows rows)
{
	struct columns columns;

	columns_choose(cli, view, &columns);
	rows = rows_sorted(cli, view->kind, rows);
	if (cli->json) {
		json_begin();
		json_rows(rdmainfo_kind_name(view->kind), &columns, rows);
		json_end();
	} else {
		table_print(cli, &columns, rows, NULL);
		explain_cells(&columns, rows);
	}
	free((void *)rows.items);
}
