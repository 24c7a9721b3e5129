// SPDX-License-Identifier: BSD-2-Clause
/*
 * The coordinator's side of the network: who has joined, and one order at a time for all of them.
 *
 * A member keeps its connection if the limit on descriptors allows that. Each of the others calls
 * at intervals, and its connection is closed after one reply. This node's own orders go straight
 * to its executor.
 */
#pragma once

#include "mesh/mesh.h"
#include "mesh/message.h"

enum presence {
	NODE_ABSENT,
	NODE_PRESENT,
	NODE_LOST,
	NODE_LATE,	   /* it called after the deadline */
	NODE_STARTED_LAST, /* it called only once the others had been told to end */
};

struct step {
	const char *what; /* for messages: "connecting its queue pairs" */
	/* These get `data`. With no `involves`, the step is for all nodes that are present. */
	bool (*involves)(void *data, uint32_t node);
	struct json_object *(*make_order)(void *data, uint32_t node);
	void (*take_answer)(void *data, uint32_t node, struct json_object *answer);
	void *data;
	/* If not 0, all nodes start at the same time, and get this long beyond the timeout. */
	uint64_t duration_ns;
};

struct server;

/* Takes @listener. NULL after a failure. */
struct server *server_new(struct rdmainfo_mesh *mesh, int listener);
void server_free(struct server *server);

/* Waits until all nodes have joined, or until the timeout. */
int server_gather(struct server *server);

/* Returns when each node has answered or is lost. */
int server_step(struct server *server, const struct step *step);

/* Tells all members to end, and waits a little for absent ones. It may replace server_gather(). */
void server_end(struct server *server);

/* @why follows the node's name in a message, and is set for NODE_LOST. */
enum presence server_presence(const struct server *server, uint32_t node, const char **why);
