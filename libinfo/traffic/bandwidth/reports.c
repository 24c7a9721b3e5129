// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/bandwidth/reports.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

#define PROGRESS_INTERVAL_NS (200 * NS_PER_MS)
/* After a failure here, the peer only has to stop. If it is silent, TCP uses the dead link too. */
#define TIMEOUT_SHARE_AFTER_FAILURE 4

struct frame report_of(const struct bandwidth_session *session, const struct rail *rail)
{
	struct frame frame = { .type = FRAME_REPORT };

	frame_set(&frame, TAG_INDEX, rail - session->rails);
	if (!rail->failure.from_peer)
		frame_set_failure(&frame, &rail->failure);
	return frame;
}

static int send_report(struct bandwidth_session *session, struct rail *rail)
{
	struct frame frame = report_of(session, rail);
	uint64_t numbers[EVIDENCE_ITEMS];

	for (size_t i = 0; i < EVIDENCE_ITEMS; i++)
		numbers[i] = htobe64(rail->own_evidence.of[i]);
	frame_set_bytes(&frame, TAG_EVIDENCE, numbers, sizeof(numbers));
	rail->owes_report = false;
	return tcp_send_frame(&session->connection, &frame);
}

static int receive_report(struct bandwidth_session *session)
{
	struct frame frame;
	struct rail *rail;

	if (tcp_receive_frame(&session->connection, FRAME_BIT(REPORT), &frame))
		return -1;
	if (frame_get(&frame, TAG_INDEX) >= session->rail_count ||
	    !session->rails[frame_get(&frame, TAG_INDEX)].awaits_report)
		return fail_protocol(&session->connection, "a report that was not due");
	rail = &session->rails[frame_get(&frame, TAG_INDEX)];
	rail->awaits_report = false;
	rail->peer_failure = frame_get_failure(&frame, session->connection.peer);
	for (size_t i = 0; i < MIN(frame_get(&frame, TAG_EVIDENCE) / 8, EVIDENCE_ITEMS); i++) {
		memcpy(&rail->peer_evidence.of[i], frame.at[TAG_EVIDENCE].bytes + 8 * i, 8);
		rail->peer_evidence.of[i] = be64toh(rail->peer_evidence.of[i]);
	}
	if (rail->peer_failure.cause)
		flow_stop(rail->flow);
	return 0;
}

/* A flow that was stopped has no failure of its own. */
static void finish_flow(struct rail *rail)
{
	const struct failure *failure = flow_finish(rail->flow);

	rail->is_running = false;
	if (failure && failure->cause != CAUSE_INTERRUPTED)
		rail->failure = *failure;
}

static void publish_progress(const struct bandwidth_session *session)
{
	uint64_t size = 0, messages = 0, elapsed_ns = 0;
	struct test *test = session->test;

	for (size_t i = 0; i < session->rail_count; i++)
		if (session->rails[i].is_running)
			flow_add_progress(session->rails[i].flow, &size, &messages, &elapsed_ns);
	test->progress.size = size;
	test->progress.iterations = messages;
	test->progress.elapsed_ns = elapsed_ns;
	test->progress.running = size;
}

/* Each flow ends by itself, so this needs no deadline. */
static int await_flows(struct bandwidth_session *session)
{
	struct pollfd fds[2 + MAX_PORTS];

	for (;;) {
		bool any_runs = false;

		fds[1] = (struct pollfd){ session->connection.fd, POLLIN };
		for (size_t i = 0; i < session->rail_count; i++) {
			const struct rail *rail = &session->rails[i];

			fds[2 + i] =
				(struct pollfd){ rail->is_running ? flow_done_fd(rail->flow) : -1,
						 POLLIN };
			any_runs |= rail->is_running;
		}
		if (!any_runs)
			return 0;
		publish_progress(session);
		if (poll_until(session->test, fds, 2 + session->rail_count,
			       clock_ns(CLOCK_MONOTONIC) + PROGRESS_INTERVAL_NS) < 0 ||
		    (fds[1].revents && receive_report(session)))
			return -1;
		for (size_t i = 0; i < session->rail_count; i++) {
			struct rail *rail = &session->rails[i];

			if (!fds[2 + i].revents)
				continue;
			finish_flow(rail);
			if (rail->failure.cause && send_report(session, rail))
				return -1;
		}
	}
}

static int await_reports(struct bandwidth_session *session)
{
	struct tcp_connection *connection = &session->connection;

	for (size_t i = 0; i < session->rail_count; i++) {
		struct rail *rail = &session->rails[i];

		if (rail->owes_report && send_report(session, rail))
			return -1;
	}
	for (size_t i = 0; i < session->rail_count; i++) {
		const struct rail *rail = &session->rails[i];

		while (rail->awaits_report) {
			if (rail->failure.cause &&
			    !tcp_poll(connection, POLLIN,
				      connection->timeout_ns / TIMEOUT_SHARE_AFTER_FAILURE)) {
				session->test->failure = rail->failure;
				return -1;
			}
			if (receive_report(session))
				return -1;
		}
	}
	return 0;
}

static bool is_explained_by(const struct failure *own, enum cause other)
{
	/* That packets were lost is all that one side can see of the other's fault. */
	if (own->cause == CAUSE_DROPPED || own->cause == CAUSE_CM_CONNECTION)
		return other != own->cause && other != CAUSE_SILENT;
	/* A killed peer can lose its memory before its TCP connection. */
	return own->is_remote_error && other == CAUSE_PEER_GONE;
}

static void take_best_failure(struct rail *rail, const struct failure *other)
{
	if (other->cause && (!rail->failure.cause || is_explained_by(&rail->failure, other->cause)))
		rail->failure = *other;
}

int exchange_reports(struct bandwidth_session *session,
		     int (*before_reports)(struct bandwidth_session *session))
{
	bool took_part[MAX_PORTS] = { 0 };
	int status;

	for (size_t i = 0; i < session->rail_count; i++) {
		struct rail *rail = &session->rails[i];

		took_part[i] = rail->awaits_report = rail->owes_report = rail->is_running;
		rail->own_evidence = rail->peer_evidence = evidence_unknown();
	}
	status = await_flows(session);
	session->test->progress.running = false;
	if (!status && before_reports)
		status = before_reports(session);
	if (!status)
		status = await_reports(session);

	for (size_t i = 0; i < session->rail_count; i++)
		if (session->rails[i].is_running)
			flow_stop(session->rails[i].flow);
	for (size_t i = 0; i < session->rail_count; i++) {
		struct rail *rail = &session->rails[i];

		if (rail->is_running)
			finish_flow(rail);
		if (took_part[i])
			take_best_failure(rail, &rail->peer_failure);
		if (took_part[i] && status)
			take_best_failure(rail, &session->test->failure);
	}
	return status;
}
