// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/bandwidth/stream.h"

#include <inttypes.h>
#include <sys/param.h>

#include "traffic/bandwidth/control.h"
#include "traffic/bandwidth/placement.h"
#include "traffic/bandwidth/receiver.h"
#include "traffic/bandwidth/requester.h"
#include "traffic/no-traffic.h"
#include "traffic/post.h"
#include "traffic/wait.h"

/* How often a stream looks at its port and the clock, and tells the peer of its progress. */
#define TICK_NS (200 * NS_PER_MS)
/* Completions this far apart come from a window that also outlasts a wake-up. */
#define SPIN_NS UINT64_C(100000)

/* The clock is read at each poll, unless two readings were this close. */
#define BUSY_CLOCK_NS UINT64_C(250000)

enum {
	BUSY_POLLS = 7,
	POLL_BATCH = 32,
	MIN_SLOT_SIZE = 64 << 10,
	/* The ramp, the last messages and the peer's end may each take a timeout. */
	EXTRA_TIMEOUTS = 4,
};

struct buffer_layout buffer_layout(const struct plan *plan)
{
	struct buffer_layout layout = { .slot_size = roundup((uint64_t)plan->last_size, CACHE_LINE),
					.receives = is_send(plan->workload) ? 2 * plan->depth : 0 };
	uint64_t slots = 1;

	if (plan->check)
		slots = (uint64_t)plan->pair_count * (layout.receives ?: plan->depth);
	else
		layout.slot_size = MAX(layout.slot_size, MIN_SLOT_SIZE);
	layout.target = layout.slot_size;
	layout.spare = layout.target + slots * layout.slot_size;
	layout.length = layout.spare + CACHE_LINE;
	return layout;
}

int stream_open(struct stream *stream, struct endpoint *endpoint, bool is_passive)
{
	const struct plan *plan = &endpoint->test->plan;

	*stream = (struct stream){ .endpoint = endpoint,
				   .layout = buffer_layout(plan),
				   .is_passive = is_passive,
				   .pairs = calloc(plan->pair_count, sizeof(*stream->pairs)),
				   .pair_count = plan->pair_count };
	if (!stream->pairs)
		return fail_no_memory(endpoint->test);
	for (uint32_t i = 0; i < stream->pair_count; i++)
		stream->pairs[i].queues = &endpoint->queues.pairs[1 + i];
	return control_open(stream) ?: receiver_open(stream) ?: requester_open(stream);
}

void stream_close(struct stream *stream)
{
	control_close(stream);
	free(stream->requests);
	free(stream->pairs);
}

static int fail_stalled(struct stream *stream, const char *symptom)
{
	struct endpoint *endpoint = stream->endpoint;
	struct test *test = endpoint->test;

	if (!stream->control.is_answered) {
		record_no_traffic(endpoint, false, symptom);
		return -1;
	}
	if (stream->completions_due && stream->largest_passed == 1 && stream->size > MIN_MTU)
		return fail(
			test, CAUSE_MTU,
			HINT("lower %s, or raise the MTU of the switches and routers on the path",
			     option_name(test, MTU)),
			"probably an MTU mismatch on the path from %s: a packet of %u bytes was "
			"lost, but smaller ones passed (%s)",
			port_name(&endpoint->choice), stream->size, symptom);
	return fail(
		test, CAUSE_DROPPED,
		HINT("check that both nodes are up, and look for drops with 'rdmainfo counters'; "
		     "on a slow link, lower %s or raise %s",
		     option_name(test, SIZE), option_name(test, TIMEOUT_NS)),
		"the traffic on %s stopped (%s): RDMA packets are now dropped, or the peer hangs",
		port_name(&endpoint->choice), symptom);
}

static int fail_request(struct stream *stream, enum ibv_wc_status status)
{
	struct endpoint *endpoint = stream->endpoint;

	if (endpoint_verify_port(endpoint) ||
	    (may_be_local_drop(status) && port_soon_fails(endpoint)))
		return -1;
	if (was_not_answered(endpoint, status) || may_be_local_drop(status))
		return fail_stalled(stream, ibv_wc_status_str(status));
	failure_set(
		endpoint->test, CAUSE_DEVICE,
		"read the kernel log of both nodes; 'rdmainfo check' finds an IOMMU or ACS that "
		"is in the way",
		"a request failed on %s: %s", endpoint->choice.device, ibv_wc_status_str(status));
	endpoint->test->failure.is_remote_error = status == IBV_WC_REM_ACCESS_ERR ||
						  status == IBV_WC_REM_OP_ERR ||
						  status == IBV_WC_REM_INV_REQ_ERR;
	return -1;
}

static int handle_completion(struct stream *stream, const struct ibv_wc *completion)
{
	uint32_t index = (uint16_t)(completion->wr_id >> 32), number = completion->wr_id;

	if (completion->status != IBV_WC_SUCCESS)
		return fail_request(stream, completion->status);
	switch ((enum request_kind)(completion->wr_id >> 48)) {
	case REQUEST_DATA_RECEIVE:
		return receiver_take(stream, index, number, completion->byte_len);
	case REQUEST_CONTROL:
		stream->control.completed++;
		return stream->owes_credits ? receiver_send_credits(stream) : 0;
	default:
		stream->last_control = stream->now;
		return control_receive(stream, number, completion->byte_len);
	}
}

/* Looks for a stop and for the device's events, and sleeps until @deadline at most. */
static int await_events(struct stream *stream, uint64_t deadline)
{
	struct endpoint *endpoint = stream->endpoint;
	const struct ibv_comp_channel *events = endpoint->queues.events;
	struct pollfd fds[] = { [1] = { endpoint->context->async_fd, POLLIN },
				{ events ? events->fd : -1, POLLIN } };

	if (poll_until(endpoint->test, fds, ARRAY_SIZE(fds), deadline) < 0 ||
	    (fds[1].revents && endpoint_take_events(endpoint)))
		return -1;
	if (fds[2].revents)
		queues_note_event(endpoint);
	return 0;
}

/* While data is in flight, the peer's control messages do not count as progress. */
static uint64_t give_up_time(const struct stream *stream)
{
	uint64_t progress = stream->completions_due ? stream->last_data
						    : MAX(stream->last_data, stream->last_control);

	return progress + option(stream->endpoint->test, TIMEOUT_NS);
}

static int tick(struct stream *stream)
{
	struct test *test = stream->endpoint->test;
	const struct transfer *own = stream->own, *peers = stream->peers;

	stream->next_tick = stream->now + MIN(TICK_NS, option(test, TIMEOUT_NS) / 4);
	test->progress.size = own->size ?: peers->size;
	test->progress.iterations = own->size ? own->messages : peers->messages;
	test->progress.elapsed_ns = own->size ? own->elapsed_ns : peers->elapsed_ns;
	if (stream->now >= stream->deadline)
		return fail(test, CAUSE_LIMIT, HINT("lower %s", option_name(test, SIZE)),
			    "the run on %s took much longer than its duration",
			    port_name(&stream->endpoint->choice));
	if (stream->is_requesting && control_has_room(stream) &&
	    control_send_figures(stream, CONTROL_PROGRESS))
		return -1;
	return await_events(stream, 0);
}

static int idle(struct stream *stream)
{
	struct endpoint *endpoint = stream->endpoint;
	struct test *test = endpoint->test;

	if (!stream->idle_since)
		stream->idle_since = stream->now;
	if (stream->now >= give_up_time(stream))
		return endpoint_verify_port(endpoint)
			       ?: fail_stalled(stream,
					       HINT("timed out after %g s", timeout_seconds(test)));
	if (!endpoint->queues.events ||
	    (!test->plan.events && stream->now - stream->idle_since < SPIN_NS))
		return 0;
	return endpoint->queues.armed ? await_events(stream, stream->next_tick)
				      : queues_arm(endpoint);
}

/* Takes those of data requests from the start of the list. Gives the first other one. */
static const struct ibv_wc *take_data(struct stream *stream, const struct ibv_wc *first,
				      const struct ibv_wc *end)
{
	struct data_pair *pairs = stream->pairs;
	const struct ibv_wc *at = first;
	uint32_t messages = 0;

	for (; at < end && !at->status && at->wr_id < request_id(REQUEST_DATA + 1, 0, 0); at++) {
		pairs[at->wr_id >> 32].room += (uint32_t)at->wr_id;
		messages += (uint32_t)at->wr_id;
	}
	if (at == first)
		return at;
	stream->last_data = stream->now;
	stream->completions_due -= at - first;
	stream->completed += messages;
	stream->in_flight -= messages;
	return at;
}

/* While each poll finds completions at once, the clock would be a large part of the work. */
static void read_clock(struct stream *stream, bool is_busy)
{
	uint64_t before = stream->now;

	if (is_busy && stream->polls_to_clock) {
		stream->polls_to_clock--;
		return;
	}
	stream->now = clock_ns(CLOCK_MONOTONIC);
	stream->polls_to_clock = is_busy && stream->now - before < BUSY_CLOCK_NS ? BUSY_POLLS : 0;
}

int stream_poll(struct stream *stream)
{
	struct ibv_wc completions[POLL_BATCH];
	int count = ibv_poll_cq(stream->endpoint->queues.cq, POLL_BATCH, completions);

	if (count < 0)
		return fail_to_poll(stream->endpoint);
	read_clock(stream, count && stream->is_timing);
	if (count && stream->idle_since) {
		stream->outcome.idle_ns += stream->now - stream->idle_since;
		stream->idle_since = 0;
	}
	for (const struct ibv_wc *at = completions, *end = at + count;
	     (at = take_data(stream, at, end)) < end; at++)
		if (handle_completion(stream, at))
			return -1;
	if (stream->now >= stream->next_tick && tick(stream))
		return -1;
	return count ? 0 : idle(stream);
}

static int await_peer_ready(struct stream *stream)
{
	while (stream->control.peer_ready < stream->run_number)
		if (stream_poll(stream))
			return -1;
	return 0;
}

static int greet(struct stream *stream)
{
	if (control_greet(stream))
		return -1;
	if (!is_iwarp(stream->endpoint) || stream->is_passive)
		return 0;
	return await_peer_ready(stream) ?: requester_speak_first(stream);
}

static int begin_run(struct stream *stream)
{
	const struct memory *memory = &stream->endpoint->queues.memory;
	const struct control_message ready = { CONTROL_READY,
					       .values = { memory->base, memory->mr->rkey } };

	if (stream->run_number == 1 && greet(stream))
		return -1;
	return control_send(stream, ready) ?: await_peer_ready(stream);
}

static int request(struct stream *stream)
{
	stream->is_requesting = true;

	int status = requester_run(stream);

	stream->is_requesting = false;
	return status ?: control_send_figures(stream, CONTROL_DONE);
}

/* DONE may overtake the last SENDs, which use other queue pairs. */
static int await_peer(struct stream *stream)
{
	bool sends = is_send(stream->endpoint->queues.config.workload);

	while (stream->control.peer_done < stream->run_number ||
	       (sends && stream->received < stream->control.peer_posted))
		if (stream_poll(stream))
			return -1;
	return 0;
}

int stream_run(struct stream *stream, const struct flow_run *run)
{
	const struct test *test = stream->endpoint->test;
	enum direction own = is_read(test->plan.workload) ? DIRECTION_RX : DIRECTION_TX;
	uint64_t start = clock_ns(CLOCK_MONOTONIC), queued = thread_queued_ns();
	int status;

	stream->run = *run;
	stream->run_number++;
	stream->outcome = (struct flow_outcome){ 0 };
	stream->own = &stream->outcome.transfers[own];
	stream->peers = &stream->outcome.transfers[!own];
	stream->now = stream->next_tick = stream->last_data = stream->last_control = start;
	stream->idle_since = 0;
	stream->deadline = start + run->duration_ns + EXTRA_TIMEOUTS * option(test, TIMEOUT_NS);

	status = begin_run(stream);
	if (!status && run->carries[own])
		status = request(stream);
	if (!status && run->carries[!own])
		status = await_peer(stream);
	stream->outcome.elapsed_ns = clock_ns(CLOCK_MONOTONIC) - start;
	stream->outcome.queued_ns = thread_queued_ns() - queued;
	return status;
}
