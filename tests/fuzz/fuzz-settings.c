// SPDX-License-Identifier: BSD-2-Clause
/* nccl.conf, ucx.conf and their lists of devices: any text is safe, and a repair holds. */
#include <rdmainfo/context.h>

#include "judge/stack.h"
#include "model/setting.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_list(struct arena *arena, struct device_list list)
{
	struct device_list meant = list_repair(arena, &list);

	if (list_names(&list, "mlx5_1", 1) && !list_allows(&list, "mlx5_1", 1))
		abort();
	for (size_t i = 0; i < meant.count; i++)
		if (strpbrk(meant.entries[i].text, "^=, \r") ||
		    !entry_matches(&meant, &meant.entries[i], meant.entries[i].name, ANY_PORT))
			abort();
}

/* A node with one RoCE port, so that every variable gets used. */
static void add_port(struct rdmainfo_object *host)
{
	struct rdmainfo_object *device = object_add(host, RDMAINFO_DEVICE);
	struct rdmainfo_object *port = object_add(device, RDMAINFO_PORT);
	struct rdmainfo_object *gid = object_add(port, RDMAINFO_GID);

	value_constant(object_set(device, "name"), "mlx5_1");
	value_number(object_set(port, "port"), 1);
	value_constant(object_set(port, "state"), "ACTIVE");
	value_constant(object_set(port, "link_layer"), "Ethernet");
	value_number(object_set(gid, "index"), 0);
	value_constant(object_set(gid, "gid"), "::ffff:10.0.0.1");
	value_constant(object_set(gid, "type"), "RoCE v2");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rdmainfo_object *host;
	struct rdmainfo_ctx *ctx;
	struct arena *arena;
	const char *text;

	if (rdmainfo_open(NULL, &ctx))
		abort();
	host = rdmainfo_host(ctx);
	host->tree->frozen = true;
	arena = object_arena(host);
	text = arena_strndup(arena, (const char *)data, size);
	if (!text)
		abort();
	try_list(arena, nccl_list_parse(arena, text));
	try_list(arena, ucx_list_parse(arena, text));
	add_port(host);
	object_set_children(host, RDMAINFO_SETTING);
	settings_parse_nccl(host, text, "nccl.conf");
	settings_parse_ucx(host, text, "ucx.conf");
	object_children(host, RDMAINFO_FINDING);
	object_children(host, RDMAINFO_ADVICE);
	if (object_children(host, RDMAINFO_PREDICTION).count != 2)
		abort();
	rdmainfo_close(ctx);
	return 0;
}
