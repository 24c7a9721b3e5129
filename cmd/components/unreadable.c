// SPDX-License-Identifier: BSD-2-Clause
#include "unreadable.h"

#include <inttypes.h>
#include <json.h>

#include "common/report.h"

void report_unreadable(const struct cli *cli, const char *consequence)
{
	static const char key[] = "unreadable_processes";
	uint64_t count = 0;
	bool known = !rdmainfo_get_u64(rdmainfo_host(cli->ctx), key, &count);

	if (cli->json)
		json_member(key, known ? must_alloc(json_object_new_int64((int64_t)count)) : NULL);
	else if (count && consequence)
		cli_warn("%" PRIu64 " %s could not be read, so %s; root can read all", count,
			 count == 1 ? "process" : "processes", consequence);
}
