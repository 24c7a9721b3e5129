// SPDX-License-Identifier: BSD-2-Clause
/* The protocol of rdma-core's ibv_*_pingpong programs, in both roles. */
#include <string.h>

#include "traffic/listener.h"
#include "traffic/session.h"

#define STOCK_MTU 1024
/* An srq client shows itself only by a second record, which may follow a delayed ACK. */
#define SECOND_RECORD_NS (100 * NS_PER_MS)

/* Each is sent with its NUL. */
static const char done_word[] = "done", end_word[] = "END";

int stock_verify_options(struct rdmainfo_pingpong *test, enum cause cause)
{
	const char *option = given(test, DURATION_NS)  ? "--duration"
			     : option(test, DEPTH) > 1 ? "--depth"
			     : option_or(test, LAST_SIZE, option(test, SIZE)) != option(test, SIZE)
				     ? "a sweep of sizes"
				     : NULL;

	if (option)
		return fail(test, cause,
			    "do without it, or run rdmainfo pingpong on both sides, with neither "
			    "--stock nor --clients",
			    "the stock protocol does not support %s", option);
	return 0;
}

static void announce(struct session *session, enum rdmainfo_notice_type type,
		     const struct address *address)
{
	const struct rdmainfo_pingpong *test = session->test;
	const struct rdmainfo_notice notice = {
		.type = type,
		.text = gid_text(&address->gid),
		.lid = address->lid,
		.qpn = address->qpn,
		.psn = address->psn,
		.send_qpn = address->send_qpn,
		.srqn = address->srqn,
	};

	if (test->observer)
		test->observer(&notice, test->observer_data);
}

void stock_announce_local(struct session *session)
{
	const struct queues *queues = &session->end.queues;

	for (uint32_t i = 0; i < queues->shape.lanes; i++)
		announce(session, RDMAINFO_NOTICE_LOCAL_ADDRESS, &queues->lanes[i].local);
}

/* In one write: the stock programs read a record with one call. */
static int send_records(struct session *session, struct channel *channel, uint32_t first_lane,
			bool marked)
{
	const struct queues *queues = &session->end.queues;
	bool srq = is_srq(queues->shape.transport);
	char text[SRQ_RECORDS * XRC_RECORD_SIZE];
	size_t length = 0;

	for (uint32_t i = first_lane; i < first_lane + (srq ? SRQ_RECORDS : 1); i++) {
		struct record record = { .xrc = is_xrc(queues->shape.transport) };

		if (i < queues->shape.lanes) {
			const struct lane *lane = &queues->lanes[i];

			record.address = lane->local;
			/* A GID would make a peer that has none use a global header. */
			if (lane->remote.qpn && !gid_is_set(&lane->remote.gid))
				record.address.gid = lane->remote.gid;
		}
		if (marked && !i)
			record.mark = srq ? MARK_SRQ : MARK_SINGLE;
		length += record_format(&record, text + length);
	}
	return channel_write(channel, text, length);
}

int stock_send_records(struct session *session, bool marked)
{
	return send_records(session, session->channels, 0, marked);
}

/* Reads the records after the first, and counts those in use. */
static int read_srq_records(struct channel *channel, struct address addresses[SRQ_RECORDS],
			    uint32_t *count)
{
	uint64_t deadline = channel_deadline(channel);
	struct record record;

	*count = 1;
	for (uint32_t i = 1; i < SRQ_RECORDS; i++) {
		if (channel_read_record(channel, &record, deadline))
			return -1;
		if (!record.address.qpn)
			continue;
		if (record.xrc || i != *count || i >= MAX_LANES ||
		    !address_is_plausible(&record.address, false))
			return fail_protocol(channel, "an address that no queue pair can have");
		addresses[i] = record.address;
		addresses[i].gid = addresses[0].gid;
		++*count;
	}
	return 0;
}

/* An InfiniBand port always has a LID. A RoCE port has none, but irdma reports 1. */
static struct reach reach_of(const struct address *address, bool expects_roce)
{
	bool roce = !address->lid || gid_is_ipv4(&address->gid) ||
		    (expects_roce && address->lid == 1 && gid_is_set(&address->gid));

	return (struct reach){ roce ? GID_ROCE_ANY : GID_INFINIBAND, address->gid };
}

static int connect_lanes(struct session *session, uint32_t first, const struct address *addresses,
			 uint32_t count)
{
	struct end *end = &session->end;
	struct reach peer = reach_of(addresses, end->site.reach.type != GID_INFINIBAND);

	if (path_from_options(end, STOCK_MTU) ||
	    reach_verify(session->test, &end->site.reach, &peer))
		return -1;
	for (uint32_t i = 0; i < count; i++)
		if (queues_connect(end, first + i, &addresses[i]))
			return -1;
	return 0;
}

static void announce_remote(struct session *session, const struct address *addresses,
			    uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		announce(session, RDMAINFO_NOTICE_REMOTE_ADDRESS, &addresses[i]);
}

static int fail_transport(struct session *session, const char *own, const char *theirs)
{
	return fail(session->test, CAUSE_MISMATCH, "give both sides the same --transport",
		    "transport mismatch: this side runs %s and the peer %s", own, theirs);
}

static int fail_lanes(struct session *session, uint32_t theirs)
{
	return fail(session->test, CAUSE_MISMATCH, "give both sides the same --num-qp",
		    "queue pair mismatch: this side has %u and the peer %u",
		    (unsigned int)option(session->test, QPS), theirs);
}

static int read_word(struct channel *channel, const char *word)
{
	char text[sizeof(done_word)];
	size_t size = strlen(word) + 1;

	if (channel_read(channel, text, size, channel_deadline(channel)))
		return -1;
	return memcmp(text, word, size) ? fail_protocol(channel, "the wrong closing word") : 0;
}

static int run_traffic(struct session *session, bool leads)
{
	struct run run = stock_run(session);

	/* Only the XRC programs keep the connection. */
	if (!is_xrc(session->end.queues.shape.transport))
		session_hang_up(session, 0);
	return result_add(session, &run, exchange(session, &run, leads));
}

int stock_client(struct session *session, const struct record *answer)
{
	const struct shape *shape = &session->end.queues.shape;
	struct address addresses[SRQ_RECORDS] = { answer->address };
	struct channel *channel = session->channels;
	uint32_t count = 1;

	if (stock_verify_options(session->test, CAUSE_UNSUPPORTED))
		return -1;
	if (answer->xrc != is_xrc(shape->transport))
		return fail_transport(session, shape->transport->name,
				      answer->xrc ? "xsrq" : "another");
	if (!address_is_plausible(addresses, answer->xrc))
		return fail_protocol(channel, "an address that no queue pair can have");
	if (is_srq(shape->transport) && read_srq_records(channel, addresses, &count)) {
		failure_advise(session->test, "rule out a transport mismatch: it must run srq too");
		return -1;
	}
	if (count != shape->lanes)
		return fail_lanes(session, count);
	announce_remote(session, addresses, count);
	if (connect_lanes(session, 0, addresses, count))
		return -1;
	if (!answer->xrc)
		return channel_write(channel, done_word, sizeof(done_word))
			       ? -1
			       : run_traffic(session, true);
	if (run_traffic(session, false) || channel_write(channel, end_word, sizeof(end_word)))
		return -1;
	return read_word(channel, end_word);
}

static int build_server(struct session *session, const struct transport *transport, uint32_t lanes)
{
	struct shape shape = shape_from_options(&session->end, transport);
	const struct lane *before = session->end.queues.lanes;
	uint32_t old_psn = before ? before->local.psn : 0;

	shape.lanes = is_xrc(transport) ? option(session->test, CLIENTS) : lanes;
	if (queues_build(&session->end, &shape))
		return -1;
	if (!is_xrc(transport) && session->end.queues.lanes->local.psn != old_psn)
		stock_announce_local(session);
	return 0;
}

int stock_prepare_server(struct session *session)
{
	enum rdmainfo_transport id;

	chosen_transport(session->test, &id);
	return build_server(session, &transports[id],
			    is_srq(&transports[id]) ? option(session->test, QPS) : 1);
}

static int next_xrc_client(struct session *session, struct record *record)
{
	struct rdmainfo_pingpong *test = session->test;
	struct channel *channel = &session->channels[session->channel_count];
	uint64_t deadline = deadline_from_now(test);
	int found;

	while ((found = listener_next(test->listener, deadline, channel, record)) > 0 &&
	       !record->xrc) {
		notify(test, RDMAINFO_NOTICE_WARNING, "ignored a connection: %s does not run xsrq",
		       channel->peer);
		channel_close(channel, true);
	}
	if (!found)
		return fail(test, CAUSE_SILENT, "start the clients together, or raise --timeout",
			    "timed out: only %zu of %u clients came, and no other within %g s",
			    session->channel_count, session->end.queues.shape.lanes,
			    timeout_seconds(test));
	session->channel_count += found > 0;
	return found < 0 ? -1 : 0;
}

/* Each client has a lane. No queue pair goes before all have finished. */
static int serve_xrc(struct session *session, struct record record)
{
	const struct queues *queues = &session->end.queues;

	for (uint32_t i = 0; i < queues->shape.lanes; i++) {
		if (i && next_xrc_client(session, &record))
			return -1;
		announce_remote(session, &record.address, 1);
		announce(session, RDMAINFO_NOTICE_LOCAL_ADDRESS, &queues->lanes[i].local);
		if (connect_lanes(session, i, &record.address, 1) ||
		    send_records(session, &session->channels[i], i, false))
			return -1;
		session->established = true;
		session->channels[i].patience_ns = option(session->test, TIMEOUT_NS);
	}
	if (run_traffic(session, true))
		return -1;
	for (size_t i = 0; i < session->channel_count; i++)
		if (read_word(&session->channels[i], end_word))
			return -1;
	for (size_t i = 0; i < session->channel_count; i++)
		if (channel_write(&session->channels[i], end_word, sizeof(end_word)))
			return -1;
	return 0;
}

/* rc, uc and ud look alike. */
static int identify_transport(struct session *session, const struct record *first,
			      const struct transport **transport)
{
	enum rdmainfo_transport own;
	bool fixed = chosen_transport(session->test, &own);
	uint64_t patience = own == RDMAINFO_TRANSPORT_SRQ ? 10 * SECOND_RECORD_NS
			    : fixed			  ? 0
							  : SECOND_RECORD_NS;
	enum rdmainfo_transport seen = own < RDMAINFO_TRANSPORT_SRQ ? own : RDMAINFO_TRANSPORT_RC;

	if (first->xrc)
		seen = RDMAINFO_TRANSPORT_XSRQ;
	else if (channel_shows(session->channels, POLLIN, patience) &&
		 !channel_shows(session->channels, POLLRDHUP, 0))
		seen = RDMAINFO_TRANSPORT_SRQ;
	*transport = &transports[seen];
	if (fixed && seen != own)
		return fail_transport(session, transports[own].name,
				      seen == RDMAINFO_TRANSPORT_RC ? "rc, uc or ud"
								    : transports[seen].name);
	return 0;
}

int stock_server(struct session *session, const struct record *first)
{
	struct address addresses[SRQ_RECORDS] = { first->address };
	struct rdmainfo_pingpong *test = session->test;
	struct reach peer = reach_of(addresses, !site_has_infiniband(test));
	struct channel *channel = session->channels;
	const struct transport *transport;
	uint32_t count = 1;

	if (identify_transport(session, first, &transport) ||
	    (is_srq(transport) && read_srq_records(channel, addresses, &count)))
		return -1;
	if (is_srq(transport) && given(test, QPS) && count != option(test, QPS))
		return fail_lanes(session, count);
	if (stock_verify_options(test, CAUSE_UNSUPPORTED) ||
	    session_settle(session, &peer, false) || build_server(session, transport, count))
		return -1;
	if (is_xrc(transport))
		return serve_xrc(session, *first);
	if (connect_lanes(session, 0, addresses, count) ||
	    send_records(session, channel, 0, false) || read_word(channel, done_word))
		return -1;
	announce_remote(session, addresses, count);
	return run_traffic(session, false);
}
