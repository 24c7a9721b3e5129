// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/session.h"

#include <string.h>
#include <sys/param.h>

enum {
	USUAL_SIZE = 4096,
	USUAL_DATAGRAM_SIZE = 1024,
	USUAL_ITERATIONS = 1000,
	USUAL_XRC_ITERATIONS = 5, /* of the stock program */
	USUAL_WARMUP = 100,
};

struct session *session_new(struct rdmainfo_pingpong *test)
{
	struct session *session = calloc(1, sizeof(*session));

	if (session)
		session->test = session->end.test = session->far.test = test;
	return session;
}

void session_hang_up(struct session *session, int status)
{
	bool native = session->protocol == PROTOCOL_RDMAINFO;

	for (size_t i = 0; i < session->channel_count; i++) {
		if (status && native)
			channel_report_failure(&session->channels[i]);
		/* A stock program may spin for ever on an end of file, but never on a reset. */
		channel_close(&session->channels[i], status && !native);
	}
	session->channel_count = 0;
}

void session_free(struct session *session)
{
	if (!session)
		return;
	end_close(&session->end);
	end_close(&session->far);
	free(session);
}

int session_settle(struct session *session, const struct reach *peer, bool same_port)
{
	struct rdmainfo_pingpong *test = session->test;
	struct site site;

	if (site_choose(test, test->ctx, peer, same_port ? &session->end.site : NULL, &site) ||
	    end_open(&session->end, &site))
		return -1;
	if (strcmp(session->announced, site_text(&session->end.site)))
		notify(test, RDMAINFO_NOTICE_INFO, "using %s",
		       site_format(&session->end.site, session->announced));
	return 0;
}

static uint32_t first_size(const struct end *end, const struct transport *transport)
{
	uint32_t datagram = MIN(USUAL_DATAGRAM_SIZE, mtu_bytes(end->port.active_mtu));

	return option_or(end->test, SIZE, is_datagram(transport) ? datagram : USUAL_SIZE);
}

struct shape shape_from_options(const struct end *end, const struct transport *transport)
{
	const struct rdmainfo_pingpong *test = end->test;

	return (struct shape){
		.transport = transport,
		.size = option_or(test, LAST_SIZE, first_size(end, transport)),
		.lanes = is_srq(transport) ? option(test, QPS) : 1,
		.depth = option(test, DEPTH),
		.pkey_index = option(test, PKEY_INDEX),
		.check = option(test, CHECK),
	};
}

int path_from_options(struct end *end, uint32_t usual_mtu)
{
	struct rdmainfo_pingpong *test = end->test;
	uint32_t active = mtu_bytes(end->port.active_mtu);

	end->path = (struct path){
		.mtu = option_or(test, MTU, MIN(usual_mtu, active)),
		.sl = option(test, SL),
		.tclass = option(test, TCLASS),
		.hop_limit = option(test, HOP_LIMIT),
	};
	if (end->path.mtu > active)
		return fail(test, CAUSE_MTU, "lower --mtu, or raise the MTU of the link",
			    "an MTU of %u is above the active MTU of %s:%u, which is %u",
			    end->path.mtu, end->site.device, end->site.port, active);
	return 0;
}

int session_sweep(struct session *session,
		  int (*run_one)(struct session *session, const struct run *run))
{
	const struct rdmainfo_pingpong *test = session->test;
	const struct shape *shape = &session->end.queues.shape;
	struct run run = {
		.size = MIN(first_size(&session->end, shape->transport), shape->size),
		.duration_ns = option(test, DURATION_NS),
		.iterations =
			option_or(test, ITERATIONS,
				  given(test, DURATION_NS) ? MAX_ITERATIONS : USUAL_ITERATIONS),
	};

	run.warmup = option_or(test, WARMUP, MIN(USUAL_WARMUP, run.iterations));
	/* A path that carries this and then drops full packets has an MTU fault. */
	if (run_one(session,
		    &(struct run){ .size = MIN(run.size, 1), .iterations = 1, .probe = true }))
		return -1;
	while (!run_one(session, &run)) {
		if (run.size == shape->size)
			return 0;
		run.size = MIN(MAX(2 * run.size, 1), shape->size);
	}
	return -1;
}

struct run stock_run(const struct session *session)
{
	const struct shape *shape = &session->end.queues.shape;
	bool xrc = is_xrc(shape->transport);
	uint64_t count =
		option_or(session->test, ITERATIONS, xrc ? USUAL_XRC_ITERATIONS : USUAL_ITERATIONS);
	uint64_t total = xrc ? count * shape->lanes : count;
	/* The peer counts too, so the warm-up is part of the count. */
	uint64_t warmup = option_or(session->test, WARMUP, MIN(USUAL_WARMUP, total / 10));

	warmup = MIN(warmup, total - 1);
	return (struct run){
		.size = shape->size,
		.warmup = warmup,
		.iterations = total - warmup,
		.lane_quota = xrc ? count : 0,
	};
}
