// SPDX-License-Identifier: BSD-2-Clause
/*
 * Which ports of a cluster to measure against which, and what the measurements mean. Nothing here
 * uses the network, a clock or a file, and the same calls always give the same answers.
 *
 *	add every node and its ports
 *	while (!mesh_next_round(analysis, &round) && round.pair_count)
 *		measure the round, and record each of its paths
 *	mesh_conclude(analysis, &result)
 *
 * Nodes, ports and paths are numbered from 0 in the order in which they were added. Every text is
 * copied. Functions that return an int give a negative errno on failure, which is -ENOMEM unless
 * they say otherwise.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MESH_NONE UINT32_MAX /* in place of the number of a node or a port */

struct mesh_analysis;

struct mesh_analysis_options {
	/* The pass mark: at most one of the two. With neither, it follows from the median. */
	double min_mbps;
	double min_share; /* of the link's rate, up to 1 */
	bool all_pairs;	  /* measure every pair of each rail */
	bool soak;	  /* plan new pairings until mesh_end_soak() */
	uint64_t seed;	  /* of the pairings */
};

struct mesh_port_info {
	uint32_t node;
	const char *name; /* for texts: "mlx5_3:1" */
	/*
	 * Where the port is in its node, such as the PCI address and the port's number. Ports are
	 * put in the order of this text, and else stay in the order in which they were added.
	 */
	const char *place;
	const char *link_layer; /* ports of different link layers are never paired */
	const char *subnet;	/* equal for ports of one IP or InfiniBand subnet */
	const char *type;	/* equal for ports that should be equally fast: the model */
	double link_mbps;	/* 0 if it is unknown or means nothing, as on a software device */
	const char *leaf;	/* the name of the switch, which no other switch of the rail has */
	bool leaf_is_hint;	/* it comes from a file, not from the neighbour */
};				/* any text but `name` may be NULL, for unknown */

/* NULL when out of memory. */
struct mesh_analysis *mesh_analysis_new(const struct mesh_analysis_options *options);
void mesh_analysis_free(struct mesh_analysis *analysis);

/*
 * Both give the new number, or -EBUSY after the first round. Add nodes that never started too. A
 * node without ports is untested, unless it is lost.
 */
int mesh_add_node(struct mesh_analysis *analysis, const char *name);
int mesh_add_port(struct mesh_analysis *analysis, const struct mesh_port_info *info);

/*
 * These three take a node or a port out of all later rounds, and may be called at any time. The
 * first call for each one counts. @why follows the name in a message: "did not start within 60 s".
 */

/* The node is a suspect. Its paths of the current round do not count, recorded or not. */
int mesh_lose_node(struct mesh_analysis *analysis, uint32_t node, const char *why);
/*
 * The port cannot carry traffic: "is down". It is a suspect, unless most nodes have no working port
 * in this place, as with a second port that has no cable. Add such ports, so that places line up.
 */
int mesh_fail_port(struct mesh_analysis *analysis, uint32_t port, const char *why);
/* The port is left alone, and is no suspect: "carries a job's traffic". */
int mesh_skip_port(struct mesh_analysis *analysis, uint32_t port, const char *why);

enum mesh_path_state {
	MESH_PATH_UNMEASURED, /* nothing was recorded, or an end was taken out during the round */
	MESH_PATH_MEASURED,
	MESH_PATH_FAILED,
};

/* The data goes from one port to the other, whichever of them posts the requests. */
struct mesh_path {
	uint32_t from, to; /* ports, always of different nodes */
	uint32_t round;	   /* from 1 */
	enum mesh_path_state state;
	double mbps;
	const char *failure;
	/* Set by mesh_conclude(), for a measured path. Both are 0 if nothing can be compared. */
	double expected_mbps; /* the median of such paths, or the pass mark that was given */
	bool slow;
};

/*
 * A round is a set of pairs, and a port is in at most one. It runs in two timed halves, so no port
 * sends and receives at once. Pair i is path `first_path + 2 * i` in the first half, and the next
 * path, which is its reverse, in the second. All pairs must run each half at the same time.
 */
struct mesh_round {
	uint32_t number; /* from 1 */
	size_t first_path;
	size_t pair_count; /* 0 when the test is over */
	size_t in_doubt;   /* ports that this round tries again, for a progress line */
};

/* Ends the current round, and plans the next. -E2BIG if all pairs are too many to keep. */
int mesh_next_round(struct mesh_analysis *analysis, struct mesh_round *round);

/* Each takes a path of the current round. @why is short: "retry count exceeded". */
void mesh_record_rate(struct mesh_analysis *analysis, size_t path, double mbps);
int mesh_record_failure(struct mesh_analysis *analysis, size_t path, const char *why);

/* The time of a soak is over. A few more rounds may follow, to settle what is in doubt. */
void mesh_end_soak(struct mesh_analysis *analysis);

/* Every path so far. The array moves in mesh_next_round(). */
const struct mesh_path *mesh_paths(const struct mesh_analysis *analysis, size_t *count);

enum mesh_suspect_kind {
	MESH_SUSPECT_PORT,
	MESH_SUSPECT_NODE,
	MESH_SUSPECT_UPLINK,  /* between a leaf, or a group of nodes, and the rest of its rail */
	MESH_SUSPECT_UNKNOWN, /* one of several candidates, which the message lists */
};

enum mesh_direction {
	MESH_SENDING = 1,   /* for an uplink, out of the leaf */
	MESH_RECEIVING = 2, /* for an uplink, into the leaf */
	MESH_BOTH_WAYS = 3,
};

struct mesh_suspect {
	enum mesh_suspect_kind kind;
	bool dead; /* or missing; otherwise slow */
	bool intermittent;
	enum mesh_direction direction;
	uint32_t node;	  /* of a port or a node, else MESH_NONE */
	uint32_t port;	  /* of a port, else MESH_NONE */
	const char *leaf; /* of an uplink whose leaf is known, else NULL */
	/* The port, the node's ports, the ports below the uplink, or the candidates. */
	const uint32_t *ports;
	size_t port_count;
	/* Whole, with the names: "gpu007 mlx5_3:1 receives 188 Gb/s from each of 3 good partners"
	 */
	const char *message;
	const char *evidence; /* from the measurements; never NULL */
};

enum mesh_verdict {
	MESH_UNTESTED, /* skipped, without a partner, or not reached before an interrupt */
	MESH_UNUSED,   /* a port that is down, as it is on all nodes */
	MESH_PASSED,
	MESH_IN_DOUBT, /* a candidate, measured only through a fault, or without a pass mark */
	MESH_SLOW,
	MESH_DEAD,
};

struct mesh_port_result {
	enum mesh_verdict verdict;
	uint32_t rail;	 /* from 0; only ports of one rail are paired */
	const char *why; /* it is untested or unused, else NULL */
	/* The best that it reached, or 0. */
	double send_mbps, receive_mbps;
};

struct mesh_result {
	const struct mesh_suspect *suspects; /* the dead first, then in the order of the nodes */
	size_t suspect_count;
	const char *const *remarks; /* sentences that blame nothing */
	size_t remark_count;
	const struct mesh_port_result *ports; /* by number */
	/*
	 * By number: the worst of its ports. Passed needs one that passed, none untested, and a
	 * port on each rail that most nodes have.
	 */
	const enum mesh_verdict *nodes;
	size_t port_count, node_count;
	size_t ports_passed, ports_untested, ports_unused;
	uint32_t rail_count, round_count;
	double median_mbps; /* of the ports; 0 if nothing was measured */
};

/*
 * Judges what has been recorded. It may be called at any time, as after an interrupt, and then
 * claims less. The result is valid until the next call that changes @analysis.
 */
int mesh_conclude(struct mesh_analysis *analysis, struct mesh_result *result);
