// SPDX-License-Identifier: BSD-2-Clause
/* The tree of NUMA nodes, PCIe switches, adapters and GPUs, or the distances in it. */
#include <libsmartcols.h>
#include <string.h>

#include "common/report.h"

static bool matrix;

static const struct view distance_view = { RDMAINFO_DISTANCE,
					   .table = "gpu,device,distance,nccl_distance" };

/* Rows come in the order of the tree, so a parent is the nearest before with that name. */
static struct rdmainfo_object *parent_of(struct rdmainfo_object *row, struct rows rows)
{
	const char *name = text_of(row, "parent");
	struct rdmainfo_object *parent = NULL;

	for (size_t i = 0; name && rows.items[i] != row; i++)
		if (!strcmp(text_of(rows.items[i], "name"), name))
			parent = rows.items[i];
	return parent;
}

static void set_cell(struct libscols_line *line, size_t column, struct rdmainfo_object *row,
		     const char *key)
{
	if (scols_line_set_data(line, column, text_of(row, key) ?: "?"))
		cli_fail("out of memory");
}

/* A line for each device and a column for each GPU, since there may be many more devices. */
static void print_matrix(const struct cli *cli, struct rows rows)
{
	struct libscols_table *table = must_alloc(scols_new_table());
	struct columns columns;
	size_t devices = 1;

	while (devices < rows.count &&
	       !strcmp(text_of(rows.items[devices], "gpu"), text_of(rows.items[0], "gpu")))
		devices++;
	scols_table_enable_raw(table, cli->raw);
	scols_table_enable_noheadings(table, cli->no_headings);
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	must_alloc(scols_table_new_column(table, "DEVICE", 0, 0));
	for (size_t i = 0; i < rows.count; i += devices)
		must_alloc(scols_table_new_column(table, text_of(rows.items[i], "gpu"), 0, 0));
	for (size_t device = 0; device < devices; device++) {
		struct libscols_line *line = must_alloc(scols_table_new_line(table, NULL));

		set_cell(line, 0, rows.items[device], "device");
		for (size_t i = device; i < rows.count; i += devices)
			set_cell(line, 1 + i / devices, rows.items[i], "distance");
	}
	if (scols_print_table(table))
		cli_fail("out of memory");
	scols_unref_table(table);
	columns_named(RDMAINFO_DISTANCE, "distance", &columns);
	explain_cells(&columns, rows);
}

static void show_distances(struct cli *cli)
{
	struct rdmainfo_object *host = rdmainfo_host(cli->ctx);
	struct rows rows = rows_list(host, RDMAINFO_DISTANCE);
	const char *code, *message;

	if (cli->columns || cli->sort)
		cli_usage_error("--matrix has no columns to choose or sort by");
	if (cli->json || cli->all_columns)
		report_print(cli, &distance_view, rows);
	else if (rows.count)
		print_matrix(cli, rows);
	if (!rdmainfo_why(host, "distances", &code, &message))
		cli_warn("no distances: %s", message);
}

static int run(struct cli *cli)
{
	struct columns columns;
	struct rows rows;

	if (matrix) {
		show_distances(cli);
		return EXIT_SUCCESS;
	}
	rows = rows_list(rdmainfo_host(cli->ctx), RDMAINFO_TOPOLOGY);
	if (cli->json || cli->raw || cli->sort) {
		report_print(cli, &cli->command->view, rows);
	} else {
		columns_choose(cli, &cli->command->view, &columns);
		table_print(cli, &columns, rows, parent_of);
		explain_cells(&columns, rows);
	}
	explain_gaps(cli, RDMAINFO_DEVICE, rows);
	return EXIT_SUCCESS;
}

static const struct cli_option options[] = {
	{ "matrix", 'm', NULL, "show the distance from each GPU to each adapter", .flag = &matrix },
	{ 0 },
};

static const struct command command = {
	.name = "topology",
	.shared = CLI_LISTING,
	.options = options,
	.view = { RDMAINFO_TOPOLOGY, .table = "name,type,pci_address,link,max_link,below_max" },
	.run = run,
};

int main(int argc, char **argv)
{
	return cli_main(&command, argc, argv);
}
