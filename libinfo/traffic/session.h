// SPDX-License-Identifier: BSD-2-Clause
/* A test with one peer, from the choice of a port to the results. */
#pragma once

#include "traffic/channel.h"
#include "traffic/flow.h"

enum protocol {
	PROTOCOL_UNKNOWN,
	PROTOCOL_RDMAINFO,
	PROTOCOL_STOCK,
	PROTOCOL_LOOPBACK,
};

struct session {
	struct rdmainfo_pingpong *test;
	enum protocol protocol;
	struct end end;
	struct end far; /* the other end of a loopback */
	/* More than one only for an XRC server. None while a stock peer's messages flow. */
	struct channel channels[MAX_LANES];
	size_t channel_count;
	char peer[PEER_NAME_SIZE];
	char announced[SITE_TEXT_SIZE]; /* the site that the observer last heard of */

	bool accepted;		 /* an rdmainfo client's terms */
	bool established;	 /* the peer has got as far as messages */
	bool passed;		 /* some message has made a round trip */
	uint32_t largest_passed; /* the size of the largest that has */

	struct measure measure, far_measure;
	uint8_t scratch[HISTOGRAM_BUCKETS * BUCKET_SIZE];
};

/* session.c */
struct session *session_new(struct rdmainfo_pingpong *test);
void session_free(struct session *session);

/* Closes the connections, in the way that best tells the peer of @status. */
void session_hang_up(struct session *session, int status);

/* Chooses the site for talking to @peer, which may be NULL, opens it, and says so. */
int session_settle(struct session *session, const struct reach *peer, bool same_port);

/* What this side's options ask for. They need an open end. */
struct shape shape_from_options(const struct end *end, const struct transport *transport);
int path_from_options(struct end *end, uint32_t usual_mtu);

/* Leads the probe and each size through @run_one. */
int session_sweep(struct session *session,
		  int (*run_one)(struct session *session, const struct run *run));

/* The run that a stock peer with the same options expects. */
struct run stock_run(const struct session *session);

/* exchange.c: runs the flow to its end, or gives 1 if the peer has sent a frame first. */
int exchange(struct session *session, const struct run *run, bool leads);

/* diagnose.c: records why a flow has a failed status or, without one, has stalled. */
void diagnose(struct session *session, const struct flow *flow);

/* result.c: keeps what was measured, if anything, and passes @status on. */
int result_add(struct session *session, const struct run *run, int status);

/* stock.c. The client's first records serve both protocols. */
int stock_send_records(struct session *session, bool marked);
int stock_client(struct session *session, const struct record *answer);
int stock_prepare_server(struct session *session);
int stock_server(struct session *session, const struct record *first);
void stock_announce_local(struct session *session);

/* Fails if the options ask for what the stock protocol cannot carry. */
int stock_verify_options(struct rdmainfo_pingpong *test, enum cause cause);

/* native.c */
int native_client(struct session *session);
int native_server(struct session *session, const struct record *first);
