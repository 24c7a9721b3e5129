// SPDX-License-Identifier: BSD-2-Clause
/* The protocol between two rdmainfo peers, in both roles. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "traffic/partition.h"
#include "traffic/session.h"

static void set_reach(struct frame *frame, const struct reach *reach)
{
	frame_set(frame, TAG_GID_TYPE, reach->type);
	frame_set_bytes(frame, TAG_GID, &reach->gid, sizeof(reach->gid));
}

static struct reach get_reach(const struct frame *frame)
{
	struct reach reach = { .type = frame_get(frame, TAG_GID_TYPE) };

	memcpy(&reach.gid, frame->at[TAG_GID].bytes, sizeof(reach.gid));
	return reach;
}

static int send_bare(struct session *session, enum frame_type type)
{
	return channel_send(session->channels, &(struct frame){ .type = type });
}

static int receive(struct session *session, enum frame_type type, struct frame *frame)
{
	return channel_receive(session->channels, type, FRAME_NONE, frame);
}

static int send_addresses(struct session *session)
{
	const struct queues *queues = &session->end.queues;
	struct frame frame = { .type = FRAME_ADDRESS };
	struct address addresses[MAX_LANES] = { 0 };

	for (uint32_t i = 0; i < queues->shape.lanes; i++)
		addresses[i] = queues->lanes[i].local;
	frame_set_addresses(&frame, addresses, queues->shape.lanes, session->scratch);
	set_reach(&frame, &session->end.site.reach);
	return channel_send(session->channels, &frame);
}

static int connect_to_addresses(struct session *session)
{
	struct end *end = &session->end;
	const struct shape *shape = &end->queues.shape;
	struct address addresses[MAX_LANES];
	struct frame frame;

	if (receive(session, FRAME_ADDRESS, &frame))
		return -1;

	const char *problem =
		frame_get_addresses(&frame, is_xrc(shape->transport), addresses, shape->lanes);
	struct reach peer = get_reach(&frame);

	if (problem)
		return fail_protocol(session->channels, problem);
	if (reach_verify(session->test, &end->site.reach, &peer))
		return -1;
	for (uint32_t i = 0; i < shape->lanes; i++)
		if (queues_connect(end, i, &addresses[i]))
			return -1;
	return 0;
}

static int lead_run(struct session *session, const struct run *run)
{
	const struct measure *measure = &session->measure;
	struct frame frame = { .type = FRAME_RUN };

	frame_set(&frame, TAG_SIZE, run->size);
	frame_set(&frame, TAG_WARMUP, run->warmup);
	frame_set(&frame, TAG_ITERATIONS, run->iterations);
	frame_set(&frame, TAG_PROBE, run->probe);
	if (channel_send(session->channels, &frame) || receive(session, FRAME_READY, &frame))
		return -1;

	int status = exchange(session, run, true);

	/* The server has nothing to say during a run, unless it has failed. */
	if (status > 0)
		status = receive(session, FRAME_NONE, &frame);
	if (result_add(session, run, status))
		return -1;
	frame = (struct frame){ .type = FRAME_RESULT };
	frame_set(&frame, TAG_WARMUP, measure->warmup);
	frame_set(&frame, TAG_ELAPSED, measure->elapsed_ns);
	frame_set_histogram(&frame, &measure->round_trips, session->scratch);
	return channel_send(session->channels, &frame);
}

static int send_hello(struct session *session, const struct shape *shape)
{
	struct frame hello = { .type = FRAME_HELLO };
	struct end *end = &session->end;
	unsigned int pkey;

	if (end_query_pkey(end, shape->pkey_index, &pkey))
		return -1;
	frame_set(&hello, TAG_VERSION, PROTOCOL_VERSION);
	frame_set(&hello, TAG_TRANSPORT, shape->transport - transports);
	frame_set(&hello, TAG_SIZE, shape->size);
	frame_set(&hello, TAG_QPS, shape->lanes);
	frame_set(&hello, TAG_DEPTH, shape->depth);
	frame_set(&hello, TAG_CHECK, shape->check);
	frame_set(&hello, TAG_MTU, end->path.mtu);
	frame_set(&hello, TAG_SL, end->path.sl);
	frame_set(&hello, TAG_TCLASS, end->path.tclass);
	frame_set(&hello, TAG_HOP_LIMIT, end->path.hop_limit);
	frame_set(&hello, TAG_PKEY, pkey);
	set_reach(&hello, &end->site.reach);
	return channel_send(session->channels, &hello);
}

int native_client(struct session *session)
{
	struct rdmainfo_pingpong *test = session->test;
	struct end *end = &session->end;
	struct shape shape = shape_from_options(end, end->queues.shape.transport);
	struct frame frame;

	shape.pkey_index = partition_choose(end);
	if (path_from_options(end, MAX_MTU) || send_hello(session, &shape) ||
	    receive(session, FRAME_ACCEPT, &frame))
		return -1;

	struct reach peer = get_reach(&frame);
	uint32_t mtu = frame_get(&frame, TAG_MTU);

	if (frame_get(&frame, TAG_VERSION) > PROTOCOL_VERSION || mtu > end->path.mtu)
		return fail_protocol(session->channels, "terms that were not offered");
	if (given(test, MTU) && mtu < end->path.mtu)
		return fail(test, CAUSE_MTU, "lower --mtu, or leave it out",
			    "MTU mismatch: the client asks for %u, and the server allows %u",
			    end->path.mtu, mtu);
	end->path.mtu = mtu;
	shape.check |= frame_get(&frame, TAG_CHECK);
	if (is_datagram(shape.transport) && !given(test, SIZE))
		shape.size = MIN(shape.size, mtu);
	if (is_datagram(shape.transport) && shape.size > mtu)
		return fail(
			test, CAUSE_MTU, "lower --size",
			"MTU mismatch: a UD message of %u bytes does not fit the path's MTU of %u",
			shape.size, mtu);

	if (session_settle(session, &peer, true) || reach_verify(test, &end->site.reach, &peer) ||
	    queues_build(end, &shape) || send_addresses(session) || connect_to_addresses(session) ||
	    session_sweep(session, lead_run) || send_bare(session, FRAME_BYE))
		return -1;
	return receive(session, FRAME_BYE, &frame);
}

static int agree_on_transport(struct session *session, const struct frame *hello,
			      struct shape *shape)
{
	uint64_t asked = frame_get(hello, TAG_TRANSPORT);
	enum rdmainfo_transport own;

	if (asked >= TRANSPORT_COUNT)
		return fail_protocol(session->channels, "a transport that needs a later release");
	if (chosen_transport(session->test, &own) && own != asked)
		return fail(session->test, CAUSE_MISMATCH,
			    "leave --transport out on the server, or give both sides the same",
			    "transport mismatch: the server runs %s and the client %s",
			    transports[own].name, transports[asked].name);
	*shape = (struct shape){
		.transport = &transports[asked],
		.size = frame_get(hello, TAG_SIZE),
		.lanes = frame_get(hello, TAG_QPS),
		.depth = frame_get(hello, TAG_DEPTH),
		.check = frame_get(hello, TAG_CHECK) || option(session->test, CHECK),
	};
	if (shape->lanes > 1 && !is_srq(shape->transport))
		return fail_protocol(session->channels, "several queue pairs without srq");
	return 0;
}

static int accept_client(struct session *session)
{
	struct rdmainfo_pingpong *test = session->test;
	struct frame hello, accept = { .type = FRAME_ACCEPT };
	struct end *end = &session->end;
	struct shape shape;

	if (receive(session, FRAME_HELLO, &hello) || agree_on_transport(session, &hello, &shape))
		return -1;

	struct reach peer = get_reach(&hello);

	if (session_settle(session, &peer, false) || path_from_options(end, MAX_MTU) ||
	    partition_join(end, test->ctx, frame_get(&hello, TAG_PKEY), &shape.pkey_index))
		return -1;
	end->path = (struct path){
		.mtu = MIN(end->path.mtu, frame_get(&hello, TAG_MTU)),
		.sl = option_or(test, SL, frame_get(&hello, TAG_SL)),
		.tclass = option_or(test, TCLASS, frame_get(&hello, TAG_TCLASS)),
		.hop_limit = option_or(test, HOP_LIMIT, frame_get(&hello, TAG_HOP_LIMIT)),
	};
	if (is_datagram(shape.transport))
		shape.size = MIN(shape.size, end->path.mtu);
	if (queues_memory(end, &shape) > option(test, MAX_MEMORY))
		return fail(test, CAUSE_LIMIT,
			    "lower --size or --depth, or raise --max-memory on the server",
			    "the client's test needs %" PRIu64
			    " bytes on the server, whose limit is %" PRIu64,
			    queues_memory(end, &shape), option(test, MAX_MEMORY));
	if (queues_build(end, &shape))
		return -1;
	if (given(test, SIZE) || given(test, ITERATIONS) || given(test, DURATION_NS))
		notify(test, RDMAINFO_NOTICE_INFO,
		       "this client chooses the size and the count; the server's are for stock "
		       "clients");
	session->accepted = true;
	session->channels->patience_ns = option(test, TIMEOUT_NS);
	frame_set(&accept, TAG_VERSION, PROTOCOL_VERSION);
	frame_set(&accept, TAG_MTU, end->path.mtu);
	frame_set(&accept, TAG_CHECK, shape.check);
	set_reach(&accept, &end->site.reach);
	return channel_send(session->channels, &accept);
}

/* The client's figures replace the server's own, so that both print the same. */
static int adopt_result(struct session *session)
{
	struct measure *measure = &session->measure;
	struct histogram *theirs = &session->far_measure.round_trips;
	struct frame frame;

	if (receive(session, FRAME_RESULT, &frame))
		return -1;

	const char *problem = frame_get_histogram(&frame, theirs);

	if (!problem &&
	    theirs->count + frame_get(&frame, TAG_WARMUP) != measure->iterations + measure->warmup)
		problem = "a result for other messages than arrived";
	if (problem)
		return fail_protocol(session->channels, problem);
	measure->round_trips = *theirs;
	measure->iterations = theirs->count;
	measure->warmup = frame_get(&frame, TAG_WARMUP);
	measure->elapsed_ns = frame_get(&frame, TAG_ELAPSED);
	return 0;
}

static int answer_run(struct session *session, const struct frame *frame)
{
	const struct run run = {
		.size = frame_get(frame, TAG_SIZE),
		.warmup = frame_get(frame, TAG_WARMUP),
		.iterations = frame_get(frame, TAG_ITERATIONS),
		.probe = frame_get(frame, TAG_PROBE),
	};

	if (run.size > session->end.queues.shape.size)
		return fail_protocol(session->channels, "a larger size than was agreed");
	if (send_bare(session, FRAME_READY))
		return -1;
	return result_add(session, &run,
			  exchange(session, &run, false) < 0 ? -1 : adopt_result(session));
}

static int answer_mark(struct session *session, const struct record *first)
{
	const struct record answer = { .xrc = first->xrc, .mark = MARK_SINGLE };
	struct channel *channel = session->channels;
	char text[XRC_RECORD_SIZE];

	if (first->mark == MARK_SRQ &&
	    channel_read(channel, session->scratch, (SRQ_RECORDS - 1) * RECORD_SIZE,
			 channel_deadline(channel)))
		return -1;
	return channel_write(channel, text, record_format(&answer, text));
}

int native_server(struct session *session, const struct record *first)
{
	struct frame frame;

	if (answer_mark(session, first) || accept_client(session) ||
	    connect_to_addresses(session) || send_addresses(session))
		return -1;
	for (int runs = 0; runs <= MAX_RUNS; runs++) {
		if (channel_receive(session->channels, FRAME_RUN, runs ? FRAME_BYE : FRAME_NONE,
				    &frame))
			return -1;
		if (frame.type == FRAME_BYE)
			return send_bare(session, FRAME_BYE);
		if (answer_run(session, &frame))
			return -1;
	}
	return fail_protocol(session->channels, "more runs than any sweep has");
}
