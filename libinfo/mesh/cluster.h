// SPDX-License-Identifier: BSD-2-Clause
/* What the coordinator knows of the nodes and their ports, beside what the analysis holds. */
#pragma once

#include "mesh/analysis/analysis.h"
#include "mesh/mesh.h"
#include "mesh/message.h"
#include "mesh/topology-conf.h"

struct cluster_port {
	const char *device;
	const char *leaf;     /* as its neighbour names itself, or NULL */
	const char *evidence; /* from its node, or NULL */
	uint32_t node;
	uint16_t number, leaf_port;
	bool is_down, is_busy;
	bool is_suspect;
};

/* Its ports have consecutive numbers, in the order in which the node listed them. */
struct cluster_node {
	uint32_t first_port, port_count;
	const char *lost;      /* why, once the analysis knows */
	bool was_held_back;    /* by the launcher, so it is not known to be bad */
	struct similar *group; /* of the nodes that were lost for the same reason */
};

struct similar {
	struct strings names;
	const char *nodeset; /* made at first use */
};

struct cluster {
	const struct node_list *list;
	struct mesh_analysis *analysis;
	struct topology_conf topology;
	struct index index; /* holds the texts, each once */
	struct cluster_node *nodes;
	struct cluster_port *ports;
	size_t port_count, port_room;
	struct strings remarks;

	uint64_t began_ns, elapsed_ns;
	bool is_interrupted, is_concluded;
	struct mesh_result result;
};

/* Sets the `cluster` of @mesh, with all nodes and no ports. */
int cluster_new(struct rdmainfo_mesh *mesh);
void cluster_free(struct cluster *cluster);

/* Fails only for a file that the user has named. */
int cluster_read_topology(struct rdmainfo_mesh *mesh);

/* These mark the arena of `index` when memory runs out. */
void cluster_add_ports(struct cluster *cluster, uint32_t node, struct json_object *description);
void cluster_lose_node(struct cluster *cluster, uint32_t node, const char *why);

/* The number of the port that a row of @node's answer is about, or MESH_NONE. */
uint32_t cluster_port_of(const struct cluster *cluster, uint32_t node, struct json_object *row);

/* Adds a task for @port to the list @tasks of an order, and gives it. */
struct json_object *cluster_add_task(const struct cluster *cluster, struct json_object *tasks,
				     uint32_t port);
