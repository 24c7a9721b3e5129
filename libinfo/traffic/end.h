// SPDX-License-Identifier: BSD-2-Clause
/* One end of a test: an open port, its memory and its queues. */
#pragma once

#include "traffic/site.h"

enum {
	GRH_SIZE = 40,	   /* in front of each received datagram */
	SIGNAL_EVERY = 32, /* sends */
	RECEIVE_BATCH = 32,
	LANE_TABLE_SIZE = 512,
};

struct end;
struct lane;

/* What the queues are made for. Two rdmainfo peers agree on it. */
struct shape {
	const struct transport *transport;
	uint32_t size; /* of the largest message */
	uint32_t lanes;
	uint32_t depth; /* messages in flight on each lane */
	uint32_t pkey_index;
	bool check;
	/* A stock XRC server sends to each client through the other clients' queue pairs too. */
	bool shared_domain;
};

struct path {
	uint32_t mtu;
	uint8_t sl, tclass, hop_limit;
};

struct transport {
	const char *name;
	enum ibv_qp_type type; /* of the queue pair that sends */
	bool reliable;
	uint32_t odp_needs;
	size_t odp_caps_at; /* in struct ibv_device_attr_ex */

	int (*create_shared)(struct end *end); /* the receive queue of all lanes, if it has one */
	int (*create_lane)(struct end *end, struct lane *lane);
	int (*connect_lane)(struct end *end, struct lane *lane, struct ibv_ah_attr *vector);
};

extern const struct transport transports[TRANSPORT_COUNT];

static inline bool is_datagram(const struct transport *transport)
{
	return transport->type == IBV_QPT_UD;
}

static inline bool is_xrc(const struct transport *transport)
{
	return transport->type == IBV_QPT_XRC_SEND;
}

static inline bool is_srq(const struct transport *transport)
{
	return transport == &transports[RDMAINFO_TRANSPORT_SRQ];
}

/* One conversation: a queue pair or, on XRC, one for each direction. */
struct lane {
	struct ibv_qp *qp;
	struct ibv_qp *target; /* XRC: the one that receives */
	struct ibv_qp_ex *qp_ex;
	struct ibv_ah *ah;
	struct ibv_send_wr request; /* ready but for the message */
	struct address local, remote;

	/* Messages since the lane was made. They wrap around. */
	uint32_t sent, completed, received;
	uint32_t owed;	/* sends that wait for room in the queue */
	uint64_t quota; /* sends left in this run */
	/* When each message in flight left: a ring of `depth`, with a place for each direction. */
	uint64_t *departures;
	uint32_t send_slot, receive_slot;
};

/* Messages lie in slots: a single one for all, unless each is checked. */
struct memory {
	uint8_t *host;
	size_t length;
	size_t stride; /* between slots; 0 if there is only one */
	uint64_t base; /* the address of the first slot for the device */
	struct ibv_mr *mr;
	struct ibv_dm *dm; /* then `host` is only a copy */
	struct ibv_buf *unprotected;
};

struct queues {
	struct shape shape; /* no transport until they are built */
	struct ibv_pd *pd, *inner_pd;
	struct ibv_comp_channel *events;
	struct ibv_cq *cq;
	struct ibv_cq_ex *cq_ex;
	struct ibv_srq *srq;
	struct ibv_xrcd *xrcd;
	struct memory memory;
	struct lane *lanes;
	uint64_t *departures;
	uint8_t lane_table[LANE_TABLE_SIZE]; /* a hash from a QP number to its lane, plus one */

	uint32_t send_depth, receive_depth, max_inline;
	uint32_t *spent; /* the slots of receives that must be posted again */
	uint32_t spent_count;
	bool armed, connected;
};

struct end {
	struct rdmainfo_pingpong *test;
	struct site site;
	struct ibv_context *context; /* NULL until it is open */
	struct ibv_device_attr_ex device;
	struct ibv_port_attr port;
	struct path path;
	struct queues queues;
};

/* adapter.c. Opening the site that is open already keeps its queues. */
int end_open(struct end *end, const struct site *site);
void end_close(struct end *end);
int end_require_features(struct end *end, const struct shape *shape);

/* Fails if the port is no longer active, or its GID has changed. */
int end_verify_port(struct end *end);

/* Takes the pending asynchronous events, and fails if one of them ends the test. */
int end_take_events(struct end *end);

/* Records that the device would not make @what, with the likely cause. */
void end_refused(struct end *end, const char *what, int error);
#define fail_to_make(end, what) (end_refused(end, what, errno), -1)

static inline uint32_t mtu_bytes(enum ibv_mtu mtu)
{
	return UINT32_C(128) << mtu;
}

/* queues.c. Building the shape that is there already, and not yet connected, keeps it. */
int queues_build(struct end *end, const struct shape *shape);
void queues_destroy(struct end *end);
int queues_connect(struct end *end, uint32_t index, const struct address *remote);
int queues_refill(struct end *end);

/* The bytes of memory that queues_build() would register. */
uint64_t queues_memory(const struct end *end, const struct shape *shape);

static inline uint32_t shape_window(const struct shape *shape)
{
	return shape->lanes * shape->depth;
}

static inline uint32_t shape_header(const struct shape *shape)
{
	return is_datagram(shape->transport) ? GRH_SIZE : 0;
}

/* With several unreliable messages in flight, only their numbers show that one was lost. */
static inline bool shape_is_numbered(const struct shape *shape)
{
	return !shape->transport->reliable && shape->depth > 1;
}

/* memory.c */
int memory_create_domain(struct end *end);
int memory_create(struct end *end, size_t length);
void memory_destroy(struct end *end);

/* Copy part of the host's buffer to or from device memory, where that is in use. */
int memory_push(struct end *end, size_t offset, size_t length);
int memory_pull(struct end *end, size_t offset, size_t length);
