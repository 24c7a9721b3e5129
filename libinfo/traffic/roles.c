// SPDX-License-Identifier: BSD-2-Clause
/* The client and the server, up to the point where they know which protocol the peer speaks. */
#include <string.h>

#include "model/object.h"
#include "traffic/listener.h"
#include "traffic/session.h"

static const struct transport *own_transport(const struct rdmainfo_pingpong *test)
{
	enum rdmainfo_transport id;

	chosen_transport(test, &id);
	return &transports[id];
}

/* Several clients of one server can only be told apart in the stock XRC protocol. */
static bool speaks_only_stock(const struct rdmainfo_pingpong *test)
{
	return option(test, STOCK) || option(test, CLIENTS) > 1;
}

static void meet(struct session *session, const struct record *record, const char *role)
{
	bool native = record->mark && !speaks_only_stock(session->test);

	session->protocol = native ? PROTOCOL_RDMAINFO : PROTOCOL_STOCK;
	memcpy(session->peer, session->channels->peer, sizeof(session->peer));
	notify(session->test, RDMAINFO_NOTICE_INFO, "the %s %s speaks the %s protocol", role,
	       session->peer, native ? "rdmainfo" : "stock");
}

static int read_answer(struct session *session, struct record *answer)
{
	struct rdmainfo_pingpong *test = session->test;

	if (!channel_read_record(session->channels, answer, deadline_from_now(test)))
		return 0;
	notify(test, RDMAINFO_NOTICE_STOCK_ERROR, "Couldn't read/write remote address");
	if (test->failure.cause == CAUSE_PEER_GONE)
		failure_advise(test, "see what it printed: a stock server ends so if it has no GID "
				     "like ours (-g), or on a transport mismatch");
	else if (test->failure.cause != CAUSE_INTERRUPTED)
		failure_advise(test, "check that a pingpong server has this TCP port, that it is "
				     "not busy, and that there is no transport mismatch");
	return -1;
}

static int run_client(struct session *session, const char *host)
{
	struct rdmainfo_pingpong *test = session->test;
	struct end *end = &session->end;
	struct record answer;

	if (option(test, CLIENTS) > 1)
		return fail(test, CAUSE_USAGE, "", "--clients is for the server");
	if ((option(test, STOCK) && stock_verify_options(test, CAUSE_USAGE)) ||
	    session_settle(session, NULL, false) || path_from_options(end, MAX_MTU))
		return -1;

	/* The first record must do for a stock server, which takes it as final. */
	struct shape shape = shape_from_options(end, own_transport(test));

	shape.shared_domain = is_xrc(shape.transport);
	if (queues_build(end, &shape))
		return -1;
	stock_announce_local(session);
	if (channel_connect(session->channels, test, host))
		return -1;
	session->channel_count = 1;
	if (stock_send_records(session, !option(test, STOCK)) || read_answer(session, &answer))
		return -1;
	meet(session, &answer, "server");
	return session->protocol == PROTOCOL_RDMAINFO ? native_client(session)
						      : stock_client(session, &answer);
}

/* It is easy to take --bind for a choice of port. */
static void note_port_of_address(struct session *session, const char *address)
{
	struct rdmainfo_pingpong *test = session->test;
	struct rdmainfo_object *own = site_port(test->ctx, &session->end.site), *other = NULL;
	struct objects gids = object_descendants(rdmainfo_host(test->ctx), RDMAINFO_GID);

	for_each_object(gid, gids) {
		if (!object_is(gid, "ip", address))
			continue;
		if (gid->parent == own)
			return;
		other = gid;
	}
	if (other)
		notify(test, RDMAINFO_NOTICE_INFO,
		       "%s is on %s, but --bind is only for TCP; -d chooses the port", address,
		       object_text(other, "device") ?: "another port");
}

/* Finds out what is wrong on this side before a client has to. */
static int prepare_server(struct session *session, const char *address)
{
	struct rdmainfo_pingpong *test = session->test;

	if ((speaks_only_stock(test) && stock_verify_options(test, CAUSE_USAGE)) ||
	    session_settle(session, NULL, false) || path_from_options(&session->end, MAX_MTU) ||
	    stock_prepare_server(session))
		return -1;
	if (address)
		note_port_of_address(session, address);
	/* An open device can hold up its removal. Only a stock server has promised its address. */
	if (!option(test, STOCK))
		end_close(&session->end);
	return 0;
}

/* Anyone can cause these, so they must not end the wait for a real client. */
static bool was_no_client(struct session *session)
{
	const struct failure *failure = &session->test->failure;
	enum cause cause = failure->cause;

	if (session->established || (cause == CAUSE_INTERRUPTED && !failure->from_peer))
		return false;
	/* A stock client waits for its answer. */
	if (session->protocol == PROTOCOL_STOCK && channel_shows(session->channels, POLLRDHUP, 0))
		return true;
	return cause == CAUSE_PROTOCOL || cause == CAUSE_SILENT || cause == CAUSE_PEER_GONE ||
	       cause == CAUSE_LIMIT || (failure->from_peer && !session->accepted);
}

static int run_server(struct session *session, const char *address)
{
	struct rdmainfo_pingpong *test = session->test;
	struct record first;

	if (!test->listener && (prepare_server(session, address) || listener_open(test, address)))
		return -1;
	while (listener_next(test->listener, UINT64_MAX, session->channels, &first) > 0) {
		session->channel_count = 1;
		session->accepted = false;
		/* So that a client who waits behind a silent one is still served in time. */
		session->channels->patience_ns /= 2;
		meet(session, &first, "client");
		/* Fresh reads fork, and before Linux 5.9 a fork can cut a device off from our
		 * pages. */
		if (!session->end.context && rdmainfo_refresh(test->ctx))
			return fail_no_memory(test);

		int status = session->protocol == PROTOCOL_RDMAINFO ? native_server(session, &first)
								    : stock_server(session, &first);

		if (!status || !was_no_client(session))
			return status;
		session_hang_up(session, status);
		failure_demote(test, "ignored a connection");
		if (!option(test, STOCK))
			end_close(&session->end);
	}
	listener_free(test->listener);
	test->listener = NULL;
	return -1;
}

static int play(struct rdmainfo_pingpong *test, const char *address,
		int (*role)(struct session *session, const char *address))
{
	if (test_begin(test))
		return test_end(test, -1);

	struct session *session = session_new(test);

	if (!session)
		return test_end(test, fail_no_memory(test));

	int status = role(session, address);

	session_hang_up(session, status);
	session_free(session);
	return test_end(test, status);
}

int rdmainfo_pingpong_connect(struct rdmainfo_pingpong *test, const char *host)
{
	return play(test, host, run_client);
}

int rdmainfo_pingpong_serve(struct rdmainfo_pingpong *test, const char *address)
{
	return play(test, address, run_server);
}
