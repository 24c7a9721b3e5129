// SPDX-License-Identifier: BSD-2-Clause
#include "listing.h"

#include <inttypes.h>

void listing_print(const struct cli *cli, const struct view *view, struct rows rows,
		   parent_fn parent_of, const char *host_key)
{
	struct columns columns;

	columns_choose(cli, view, &columns);
	if (!cli->json) {
		table_print(cli, &columns, rows, parent_of);
		explain_cells(&columns, rows);
		return;
	}
	json_begin();
	json_rows(rdmainfo_kind_name(view->kind), &columns, rows);
	columns_named(RDMAINFO_HOST, host_key, &columns);
	json_member("host", json_row(rdmainfo_host(cli->ctx), &columns));
	json_end();
}

void listing_note_unreadable(const struct cli *cli, const char *consequence)
{
	uint64_t count =
		cli->json ? 0 : number_of(rdmainfo_host(cli->ctx), "unreadable_processes", 0);

	if (count)
		cli_warn("%" PRIu64 " %s could not be read, so %s", count,
			 count == 1 ? "process" : "processes", consequence);
}
