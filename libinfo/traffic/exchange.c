// SPDX-License-Identifier: BSD-2-Clause
/* Drives the flows of a run, and keeps an eye on all that could make it wait for ever. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "traffic/session.h"

/* How often a polling run spends one system call on the port, the peer and a stop. */
#define LOOK_INTERVAL_NS (100 * NS_PER_MS)
#define POLLS_PER_CLOCK_READ 1024

struct exchange {
	struct session *session;
	struct flow flows[2]; /* the second answers the first in a loopback */
	size_t count;
	uint64_t next_look;
};

/* Gives 1 if a queue was armed, after which it must be polled once more. */
static int arm(struct exchange *exchange)
{
	int armed = 0;

	for (size_t i = 0; i < exchange->count; i++) {
		struct end *end = exchange->flows[i].end;

		if (end->queues.armed)
			continue;

		int error = ibv_req_notify_cq(end->queues.cq, 0);

		if (error)
			return fail(end->test, CAUSE_DEVICE, "", "%s refuses completion events: %s",
				    end->site.device, strerror(abs(error)));
		end->queues.armed = true;
		armed = 1;
	}
	return armed;
}

static int take_completion_event(struct end *end)
{
	struct ibv_cq *cq;
	void *context;

	if (ibv_get_cq_event(end->queues.events, &cq, &context))
		return fail(end->test, CAUSE_DEVICE, "see the kernel log",
			    "%s has failed or was removed: %s", end->site.device, strerror(errno));
	ibv_ack_cq_events(cq, 1);
	end->queues.armed = false;
	return 0;
}

/* Sleeps until @deadline at most. Gives 1 if an rdmainfo peer has something to say. */
static int look(struct exchange *exchange, uint64_t deadline)
{
	struct session *session = exchange->session;
	struct pollfd fds[1 + 2 * ARRAY_SIZE(exchange->flows) + MAX_LANES], *at = fds + 1;
	bool native = session->protocol == PROTOCOL_RDMAINFO;

	for (size_t i = 0; i < exchange->count; i++) {
		const struct end *end = exchange->flows[i].end;

		*at++ = (struct pollfd){ end->context->async_fd, POLLIN };
		*at++ = (struct pollfd){ end->queues.events ? end->queues.events->fd : -1, POLLIN };
	}
	/* A stock XRC peer's closing word may come early; only its death matters here. */
	for (size_t i = 0; i < session->channel_count; i++)
		*at++ = (struct pollfd){ session->channels[i].fd, native ? POLLIN : POLLRDHUP };
	if (await(session->test, fds, at - fds, deadline) < 0)
		return -1;

	at = fds + 1;
	for (size_t i = 0; i < exchange->count; i++, at += 2) {
		struct end *end = exchange->flows[i].end;

		if ((at[0].revents && end_take_events(end)) ||
		    (at[1].revents && take_completion_event(end)))
			return -1;
	}
	for (size_t i = 0; i < session->channel_count; i++)
		if (at[i].revents)
			return native ? 1
				      : fail(session->test, CAUSE_PEER_GONE,
					     "see whether it was killed, and what it printed",
					     "the peer %s is gone: it closed the connection",
					     session->channels[i].peer);
	return 0;
}

static void publish_progress(struct rdmainfo_pingpong *test, const struct flow *flow)
{
	test->progress.size = flow->run.size;
	test->progress.iterations = flow->measure->iterations;
	test->progress.elapsed_ns = flow->measure->elapsed_ns;
	test->progress.running = !flow->run.probe;
}

static int supervise(struct exchange *exchange, uint64_t now, bool sleep)
{
	struct session *session = exchange->session;
	struct flow *flow = exchange->flows;
	uint64_t give_up = flow->now + option(session->test, TIMEOUT_NS);

	/* Not the first look after this process was suspended: completions may be waiting. */
	if (now >= give_up && now < exchange->next_look + LOOK_INTERVAL_NS) {
		diagnose(session, flow);
		return -1;
	}
	if (now >= exchange->next_look) {
		publish_progress(session->test, flow);
		exchange->next_look = MIN(now + LOOK_INTERVAL_NS, MAX(give_up, now));
	}
	return look(exchange, sleep ? exchange->next_look : 0);
}

/* Gives the number of completions, or -1. */
static int step(struct exchange *exchange)
{
	int total = 0;

	for (size_t i = 0; i < exchange->count; i++) {
		struct flow *flow = &exchange->flows[i];
		int count = flow_step(flow);

		if (count < 0) {
			if (flow->status || exchange->session->test->failure.cause == CAUSE_DEVICE)
				diagnose(exchange->session, flow);
			return -1;
		}
		total += count;
	}
	return total;
}

static int drive(struct exchange *exchange)
{
	struct flow *flow = exchange->flows;
	bool events = flow->end->queues.events;
	/* Only the leader knows when an rdmainfo run is over, and it says so in a frame. */
	bool ends_by_frame = !flow->leads && !flow->stock;
	unsigned int idle = 0;
	int status = 0;

	while (!status) {
		int count = step(exchange);

		if (count < 0)
			return -1;

		bool done = flow_is_done(flow);

		if (done && !ends_by_frame)
			return 0;
		if (count) {
			if (flow->now >= exchange->next_look)
				status = supervise(exchange, flow->now, false);
		} else if (events) {
			status = arm(exchange);
			if (status >= 0)
				status = status ? 0
						: supervise(exchange, clock_ns(CLOCK_MONOTONIC),
							    true);
		} else if (++idle % POLLS_PER_CLOCK_READ == 0) {
			uint64_t now = clock_ns(CLOCK_MONOTONIC);

			if (done || now >= exchange->next_look)
				status = supervise(exchange, now, false);
		}
	}
	return status;
}

int exchange(struct session *session, const struct run *run, bool leads)
{
	struct exchange exchange = {
		.session = session,
		.count = session->protocol == PROTOCOL_LOOPBACK ? 2 : 1,
		.flows = { { .end = &session->end,
			     .run = *run,
			     .leads = leads,
			     .stock = session->protocol == PROTOCOL_STOCK,
			     .measure = &session->measure },
			   { .end = &session->far,
			     .run = *run,
			     .measure = &session->far_measure } },
		.next_look = clock_ns(CLOCK_MONOTONIC) +
			     MIN(LOOK_INTERVAL_NS, option(session->test, TIMEOUT_NS)),
	};
	int status = 0;

	session->established = true;
	for (size_t i = exchange.count; i-- && !status;)
		status = flow_start(&exchange.flows[i]);
	if (!status)
		status = drive(&exchange);
	session->test->progress.running = false;
	if (status >= 0 && exchange.flows->received) {
		session->passed = true;
		session->largest_passed = MAX(session->largest_passed, run->size);
	}
	return status;
}
