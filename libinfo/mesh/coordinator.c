// SPDX-License-Identifier: BSD-2-Clause
#include "mesh/coordinator.h"

#include <errno.h>

#include "mesh/analysis/phrases.h"
#include "mesh/network/listen.h"
#include "mesh/node/executor.h"
#include "mesh/round.h"

/* pdsh starts this many copies at a time, and clush twice as many. */
#define USUAL_FANOUT 32

static struct json_object *order_description(void *cluster, uint32_t node)
{
	return message_new("describe");
}

/* The analysis gets the ports in the order of the list, whichever node answers first. */
struct descriptions {
	struct arena arena;
	const char **texts; /* by node; as objects they would take ten times the memory */
};

static void take_description(void *data, uint32_t node, struct json_object *answer)
{
	struct descriptions *all = data;

	all->texts[node] = arena_strdup(
		&all->arena, json_object_to_json_string_ext(answer, JSON_C_TO_STRING_PLAIN) ?: "");
}

static int list_ports(struct rdmainfo_mesh *mesh, struct server *server)
{
	struct descriptions all = { 0 };
	int status = -1;

	mesh_notify(mesh, RDMAINFO_NOTICE_INFO, "the nodes list their ports");
	all.texts = arena_alloc(&all.arena, mesh->nodes.count * sizeof(*all.texts));
	if (all.texts)
		status = run_step(mesh, server,
				  &(struct step){ "listing its ports", NULL, order_description,
						  take_description, &all });
	for (uint32_t node = 0; !status && node < mesh->nodes.count; node++) {
		struct json_object *answer =
			all.texts[node] ? json_tokener_parse(all.texts[node]) : NULL;

		if (all.texts[node])
			cluster_add_ports(mesh->cluster, node, answer);
		json_object_put(answer);
	}
	if (all.arena.exhausted || mesh->cluster->index.arena.exhausted)
		status = mesh_fail_no_memory(mesh);
	arena_free(&all.arena);
	return status;
}

static int measure(struct rdmainfo_mesh *mesh, struct server *server)
{
	struct mesh_analysis *analysis = mesh->cluster->analysis;
	uint64_t soak_end = monotonic_ns() + mesh->soak_ns;
	struct mesh_round round;
	int error;

	while (!(error = mesh_next_round(analysis, &round)) && round.pair_count) {
		mesh_notify(mesh, RDMAINFO_NOTICE_INFO, "round %u: %zu pair%s, %zu port%s in doubt",
			    round.number, round.pair_count, plural(round.pair_count),
			    round.in_doubt, plural(round.in_doubt));
		if (round_run(mesh, server, &round))
			return -1;
		if (mesh->soak_ns && monotonic_ns() >= soak_end)
			mesh_end_soak(analysis);
	}
	if (error == -E2BIG)
		return mesh_fail(
			mesh, MESH_USAGE,
			"%zu ports have too many pairs to test them all; test fewer at a time",
			mesh->cluster->port_count);
	return error ? mesh_fail_no_memory(mesh) : 0;
}

static bool has_suspect_port(void *data, uint32_t number)
{
	const struct cluster *cluster = data;
	const struct cluster_node *node = &cluster->nodes[number];

	for (uint32_t i = 0; i < node->port_count; i++)
		if (cluster->ports[node->first_port + i].is_suspect)
			return true;
	return false;
}

static struct json_object *order_report(void *data, uint32_t number)
{
	const struct cluster *cluster = data;
	const struct cluster_node *node = &cluster->nodes[number];
	struct json_object *order = message_new("report");
	struct json_object *tasks = message_put(order, "ports", json_object_new_array());

	for (uint32_t i = 0; i < node->port_count; i++)
		if (cluster->ports[node->first_port + i].is_suspect)
			cluster_add_task(cluster, tasks, node->first_port + i);
	return order;
}

static void take_report(void *data, uint32_t node, struct json_object *answer)
{
	struct cluster *cluster = data;
	struct json_object *row;

	for (size_t i = 0; (row = message_item(answer, "ports", i)); i++) {
		uint32_t port = cluster_port_of(cluster, node, row);
		const char *evidence = message_text(row, "evidence");

		if (port != MESH_NONE && evidence)
			cluster->ports[port].evidence =
				arena_strdup(&cluster->index.arena, evidence);
	}
}

/* A node that is lost in this step has been measured, so its verdict stays as it is. */
static int collect_evidence(struct rdmainfo_mesh *mesh, struct server *server)
{
	struct cluster *cluster = mesh->cluster;
	const struct mesh_result *result = &cluster->result;

	if (mesh_conclude(cluster->analysis, &cluster->result))
		return mesh_fail_no_memory(mesh);
	if (!result->suspect_count)
		return 0;
	for (size_t i = 0; i < result->suspect_count; i++) {
		const struct mesh_suspect *suspect = &result->suspects[i];

		for (size_t j = 0; suspect->kind != MESH_SUSPECT_UPLINK && j < suspect->port_count;
		     j++)
			cluster->ports[suspect->ports[j]].is_suspect = true;
	}
	mesh_notify(mesh, RDMAINFO_NOTICE_INFO, "the suspects read their counters");
	return server_step(server, &(struct step){ "reading its counters", has_suspect_port,
						   order_report, take_report, cluster });
}

/* clush starts its copies in no fixed order, so a full batch may also have given up before. */
static bool suggests_fanout(size_t joined, size_t absent)
{
	return absent && (!(joined % USUAL_FANOUT) || !(absent % USUAL_FANOUT) || absent > joined);
}

static void name_absent_nodes(struct rdmainfo_mesh *mesh, const struct server *server)
{
	struct cluster *cluster = mesh->cluster;
	struct arena *arena = &cluster->index.arena;
	const char *reasons[] = {
		[NODE_ABSENT] = say(arena, "did not start, or did not reach %s, within %g s",
				    mesh->nodes.names[0], mesh_timeout_s(mesh)),
		[NODE_LATE] =
			say(arena, "started only after the deadline of %g s", mesh_timeout_s(mesh)),
		[NODE_STARTED_LAST] = "started only when other copies had ended",
	};
	size_t all = mesh->nodes.count, absent = 0;
	bool is_proven = false;
	const char *why;

	for (uint32_t node = 0; node < all; node++)
		is_proven |= server_presence(server, node, &why) == NODE_STARTED_LAST;
	for (uint32_t node = 0; node < all; node++) {
		enum presence presence = server_presence(server, node, &why);

		if (!reasons[presence])
			continue;
		absent++;
		cluster->nodes[node].was_held_back = is_proven;
		cluster_lose_node(cluster, node, reasons[presence]);
	}
	if (is_proven || suggests_fanout(all - absent, absent))
		strings_add(arena, &cluster->remarks,
			    say(arena,
				"the launcher's fan-out %s too small: only %zu of the %zu copies "
				"ran at once; give clush or pdsh -f %zu",
				is_proven ? "is" : "may be", all - absent, all, all));
}

/* Before the deadline, they are no suspects. */
static void remark_on_absent_nodes(struct cluster *cluster, const struct server *server)
{
	struct arena *arena = &cluster->index.arena;
	struct strings names = { 0 };
	const char *why;

	for (uint32_t node = 0; node < cluster->list->count; node++)
		if (server_presence(server, node, &why) == NODE_ABSENT)
			strings_add(arena, &names, cluster->list->names[node]);
	if (names.count)
		strings_add(arena, &cluster->remarks,
			    say(arena, "%s had not joined yet", fold_names(arena, &names)));
}

static int coordinate(struct rdmainfo_mesh *mesh, struct server *server)
{
	struct cluster *cluster = mesh->cluster;
	bool has_gathered = !cluster_read_topology(mesh) && !server_gather(server);
	bool has_failed = !has_gathered || list_ports(mesh, server) || measure(mesh, server) ||
			  collect_evidence(mesh, server);
	bool was_interrupted = has_failed && mesh->cause == MESH_INTERRUPTED;

	cluster->elapsed_ns = monotonic_ns() - cluster->began_ns;
	cluster->is_interrupted = has_failed;
	executor_stop(mesh->executor);
	/* Also after a failure, which the members' own errors would bury. */
	server_end(server);
	if (has_failed && !was_interrupted)
		return -1;
	if (has_gathered)
		name_absent_nodes(mesh, server);
	else
		remark_on_absent_nodes(cluster, server);
	if (mesh_conclude(cluster->analysis, &cluster->result) || cluster->index.arena.exhausted)
		return mesh_fail_no_memory(mesh);
	cluster->is_concluded = true;
	return -has_failed;
}

int coordinator_run(struct rdmainfo_mesh *mesh)
{
	struct server *server;
	int listener, status;

	if (cluster_new(mesh) || mesh_listen(mesh, &listener))
		return -1;
	if (listener < 0)
		return 0;
	server = server_new(mesh, listener);
	if (!server)
		return -1;
	status = coordinate(mesh, server);
	server_free(server);
	return status;
}
