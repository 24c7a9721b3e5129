// SPDX-License-Identifier: BSD-2-Clause
#include "mesh/cluster.h"

#include <errno.h>
#include <sys/param.h>

#include "judge/message.h"

/* Longer names from a peer are cut. A node's description on InfiniBand has this many bytes. */
#define NAME_LENGTH 64

/* The owners of the records in the index. */
static const char texts, leaves, leaf_names, reasons;

int cluster_read_topology(struct rdmainfo_mesh *mesh)
{
	const char *given = mesh->texts[RDMAINFO_MESH_TOPOLOGY];
	const char *path = given ?: mesh->default_topology;
	struct cluster *cluster = mesh->cluster;
	int error = path ? topology_conf_read(&cluster->topology, path) : 0;
	const char *why = cluster->topology.error ?: strerror(-error);

	if (error && given)
		return mesh_fail(mesh, MESH_BAD_TOPOLOGY, "cannot use %s: %s", path, why);
	if (error && error != -ENOENT)
		mesh_notify(mesh, RDMAINFO_NOTICE_WARNING, "ignored %s: %s", path, why);
	if (error)
		topology_conf_free(&cluster->topology);
	for (size_t i = 0; given && i < mesh->nodes.count; i++)
		if (topology_conf_leaf(&cluster->topology, mesh->nodes.names[i]))
			return 0;
	if (given)
		mesh_notify(mesh, RDMAINFO_NOTICE_WARNING, "%s names none of the nodes", path);
	return 0;
}

int cluster_new(struct rdmainfo_mesh *mesh)
{
	/* The same list gives the same pairs, so a run can be repeated. */
	const struct mesh_analysis_options options = { .min_mbps = mesh->min_mbps,
						       .min_share = mesh->min_share,
						       .all_pairs = mesh->all_pairs,
						       .soak = mesh->soak_ns,
						       .seed = node_list_digest(&mesh->nodes) };
	struct cluster *cluster = mesh->cluster = calloc(1, sizeof(*cluster));

	if (!cluster)
		return mesh_fail_no_memory(mesh);
	cluster->list = &mesh->nodes;
	cluster->began_ns = monotonic_ns();
	cluster->analysis = mesh_analysis_new(&options);
	cluster->nodes = calloc(mesh->nodes.count, sizeof(*cluster->nodes));
	if (!cluster->analysis || !cluster->nodes)
		return mesh_fail_no_memory(mesh);
	for (size_t i = 0; i < mesh->nodes.count; i++)
		if (mesh_add_node(cluster->analysis, mesh->nodes.names[i]) < 0)
			return mesh_fail_no_memory(mesh);
	return 0;
}

void cluster_free(struct cluster *cluster)
{
	if (!cluster)
		return;
	if (cluster->analysis)
		mesh_analysis_free(cluster->analysis);
	topology_conf_free(&cluster->topology);
	index_free(&cluster->index);
	free(cluster->nodes);
	free(cluster->ports);
	free(cluster);
}

static const char *intern(struct cluster *cluster, const char *text)
{
	char name[NAME_LENGTH + 1];
	const void *record;

	snprintf(name, sizeof(name), "%s", text);
	record = index_get(&cluster->index, &texts, name, 0);
	return record ? index_name(record) : "";
}

/* Switches often keep the description that they came with, so only the GUID tells them apart. */
static const char *name_leaf(struct cluster *cluster, const char *guid, const char *description)
{
	const char **name = index_get(&cluster->index, &leaves, guid, sizeof(*name));
	bool *is_taken;

	if (!name || *name)
		return name ? *name : NULL;
	description = intern(cluster, description);
	is_taken = index_get(&cluster->index, &leaf_names, description, sizeof(*is_taken));
	if (is_taken && !*is_taken && *description)
		*name = description;
	else
		*name = say(&cluster->index.arena, "%s%s%.32s", description,
			    *description ? " " : "", guid);
	if (is_taken)
		*is_taken = true;
	return *name;
}

static struct cluster_port *grow_ports(struct cluster *cluster)
{
	if (cluster->port_count == cluster->port_room) {
		size_t room = MAX(2 * cluster->port_room, MAX_NODE_PORTS);
		struct cluster_port *ports = reallocarray(cluster->ports, room, sizeof(*ports));

		if (!ports)
			return NULL;
		cluster->ports = ports;
		cluster->port_room = room;
	}
	return &cluster->ports[cluster->port_count];
}

static int add_port(struct cluster *cluster, uint32_t node, struct json_object *row)
{
	const char *guid = message_text(row, "leaf_guid"), *busy = message_text(row, "busy");
	const char *down = message_text(row, "down"),
		   *broken = down ?: message_text(row, "unusable");
	struct cluster_port *port = grow_ports(cluster);
	char name[NAME_LENGTH + 8];
	int number;

	if (!port)
		return -ENOMEM;
	*port = (struct cluster_port){
		.device = intern(cluster, message_text(row, "device") ?: ""),
		.leaf = guid ? name_leaf(cluster, guid, message_text(row, "leaf_name") ?: "")
			     : NULL,
		.node = node,
		.number = message_number(row, "number"),
		.leaf_port = message_number(row, "leaf_port"),
		.is_down = down,
		.is_busy = busy && !broken,
	};
	snprintf(name, sizeof(name), "%s:%u", port->device, port->number);
	number = mesh_add_port(
		cluster->analysis,
		&(struct mesh_port_info){
			.node = node,
			.name = name,
			.place = message_text(row, "place"),
			.link_layer = message_text(row, "link_layer"),
			.subnet = message_text(row, "subnet"),
			.type = message_text(row, "model"),
			.link_mbps = (double)message_number(row, "link_mbps"),
			.leaf = port->leaf
					?: topology_conf_leaf(&cluster->topology,
							      cluster->list->names[node]),
			.leaf_is_hint = !port->leaf,
		});
	if (number < 0)
		return number;
	cluster->port_count++;
	cluster->nodes[node].port_count++;
	if (broken)
		return mesh_fail_port(cluster->analysis, number, broken);
	return busy ? mesh_skip_port(cluster->analysis, number, busy) : 0;
}

void cluster_add_ports(struct cluster *cluster, uint32_t node, struct json_object *description)
{
	struct json_object *row;

	cluster->nodes[node].first_port = cluster->port_count;
	for (size_t i = 0; (row = message_item(description, "ports", i)); i++)
		if (add_port(cluster, node, row))
			cluster->index.arena.exhausted = true;
	if (!cluster->nodes[node].port_count)
		cluster_lose_node(cluster, node,
				  message_text(description, "no_ports") ?: "has no RDMA device");
}

void cluster_lose_node(struct cluster *cluster, uint32_t number, const char *why)
{
	struct cluster_node *node = &cluster->nodes[number];
	struct arena *arena = &cluster->index.arena;

	if (node->lost ||
	    !(node->group = index_get(&cluster->index, &reasons, why, sizeof(*node->group))))
		return;
	node->lost = index_name(node->group);
	strings_add(arena, &node->group->names, cluster->list->names[number]);
	if (mesh_lose_node(cluster->analysis, number, why))
		arena->exhausted = true;
}

uint32_t cluster_port_of(const struct cluster *cluster, uint32_t node, struct json_object *row)
{
	uint64_t index = message_number(row, "port");

	return index < cluster->nodes[node].port_count ? cluster->nodes[node].first_port + index
						       : MESH_NONE;
}

struct json_object *cluster_add_task(const struct cluster *cluster, struct json_object *tasks,
				     uint32_t port)
{
	struct json_object *task = message_append(tasks, json_object_new_object());

	message_put_number(task, "port",
			   port - cluster->nodes[cluster->ports[port].node].first_port);
	return task;
}
