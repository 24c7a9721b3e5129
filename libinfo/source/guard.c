// SPDX-License-Identifier: BSD-2-Clause
#include "source/guard.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "source/worker.h"

/* Few enough for the socket to hold both ways, so that neither side makes the other wait. */
#define MAX_CALLS_IN_FLIGHT 192
#define MAX_BYTES_IN_FLIGHT 16384

/* How long a killed worker gets to die, so that only one that cannot is left behind. */
#define DYING_STEPS 20
#define DYING_STEP_US 5000

/* A worker that has been killed for hanging, and may not have died yet. */
struct hang {
	struct hang *next;
	pid_t worker;
	char device[NAME_MAX + 1];
};

/* Shut down, not merely closed: a process that the caller forked may hold a copy. */
static pid_t dismiss_worker(struct guard_lane *lane)
{
	pid_t worker = lane->worker;

	shutdown(lane->inbox.fd, SHUT_RDWR);
	close(lane->inbox.fd);
	lane->inbox.start = lane->inbox.end = 0;
	lane->worker = 0;
	lane->unsent = lane->first;
	lane->calls_in_flight = lane->bytes_in_flight = 0;
	return worker;
}

static void stop_worker(struct guard_lane *lane)
{
	pid_t worker = lane->worker ? dismiss_worker(lane) : 0;

	if (worker)
		TEMP_FAILURE_RETRY(waitpid(worker, NULL, 0));
}

static bool has_died(struct hang *hang)
{
	if (hang->worker && waitpid(hang->worker, NULL, WNOHANG))
		hang->worker = 0;
	return !hang->worker;
}

static void abandon_worker(struct guard *guard, struct guard_lane *lane,
			   const struct guarded_call *call)
{
	struct hang *hang = calloc(1, sizeof(*hang));
	pid_t worker = dismiss_worker(lane);

	kill(worker, SIGKILL);
	if (!hang) {
		call->arena->exhausted = true;
		return;
	}
	hang->worker = worker;
	snprintf(hang->device, sizeof(hang->device), "%s", call->device);
	hang->next = guard->hangs;
	guard->hangs = hang;
	for (int step = 0; step < DYING_STEPS && !has_died(hang); step++)
		usleep(DYING_STEP_US);
}

static bool has_hung(const struct guard *guard, const char *device)
{
	for (const struct hang *hang = guard->hangs; hang; hang = hang->next)
		if (!strncmp(hang->device, device, NAME_MAX))
			return true;
	return false;
}

static int send_window(struct guard *guard, struct guard_lane *lane, const char *window,
		       size_t size)
{
	pid_t worker = lane->worker ?: worker_start(guard->root, &lane->inbox.fd);

	if (worker < 0)
		return worker;
	lane->worker = worker;
	if (TEMP_FAILURE_RETRY(send(lane->inbox.fd, window, size, MSG_NOSIGNAL)) != (ssize_t)size)
		return -ECHILD;
	return 0;
}

/* Sends as many calls as fit. Gives why not, if that is none. */
static int send_calls(struct guard *guard, struct guard_lane *lane)
{
	struct guarded_call *call = lane->unsent;
	char window[MAX_BYTES_IN_FLIGHT];
	size_t size = 0, count = 0;
	int error;

	for (; call && !has_hung(guard, call->device); call = call->next, count++) {
		struct request_head head = { call->job, call->request_size };

		if (head.size > GUARD_MAX_REQUEST ||
		    lane->calls_in_flight + count == MAX_CALLS_IN_FLIGHT ||
		    lane->bytes_in_flight + size + sizeof(head) + head.size > sizeof(window))
			break;
		memcpy(window + size, &head, sizeof(head));
		memcpy(window + size + sizeof(head), call->request, head.size);
		size += sizeof(head) + head.size;
	}
	if (!count)
		return call && has_hung(guard, call->device) ? -ETIME : -ENAMETOOLONG;
	error = send_window(guard, lane, window, size);
	/* An idle worker may have been killed, which only calls for a new one. */
	if (error == -ECHILD && !lane->calls_in_flight) {
		stop_worker(lane);
		error = send_window(guard, lane, window, size);
	}
	if (error)
		return error;
	if (!lane->calls_in_flight)
		lane->progress_ns = clock_ns(CLOCK_MONOTONIC);
	lane->unsent = call;
	lane->calls_in_flight += count;
	lane->bytes_in_flight += size;
	return 0;
}

static int read_reply(struct guard_lane *lane, struct guarded_call *call, uint64_t deadline_ns)
{
	struct reply_head head;
	int error = inbox_read(&lane->inbox, &head, sizeof(head), deadline_ns);

	if (error)
		return error;
	call->status = (int)head.status;
	call->reply_size = head.size;
	call->reply = arena_alloc(call->arena, head.size + 1);
	return call->reply ? inbox_read(&lane->inbox, call->reply, head.size, deadline_ns)
			   : -ENOMEM;
}

static void settle_first(struct guard *guard, struct guard_lane *lane)
{
	struct guarded_call *call = lane->first;
	/* If the other lane has waited for this device, its time is spent. */
	uint64_t limits = has_hung(guard, call->device) ? 0 : 1 + call->extra_limits;
	int error = lane->calls_in_flight ? 0 : send_calls(guard, lane);

	lane->first = call->next;
	if (error) {
		call->status = error;
		lane->unsent = lane->first;
		return;
	}
	error = read_reply(lane, call, lane->progress_ns + limits * guard->timeout_ms * NS_PER_MS);
	lane->progress_ns = clock_ns(CLOCK_MONOTONIC);
	lane->calls_in_flight--;
	lane->bytes_in_flight -= sizeof(struct request_head) + call->request_size;
	if (error)
		call->status = error;
	if (error == -ECHILD)
		stop_worker(lane);
	else if (error)
		abandon_worker(guard, lane, call);
}

void guard_start(struct guard *guard, enum lane_id id, struct arena *arena,
		 struct guarded_call *calls, size_t count)
{
	struct guard_lane *lane = &guard->lanes[id];

	for (struct guarded_call *call = calls; count--; call++) {
		call->status = -EINPROGRESS;
		call->arena = arena;
		call->next = NULL;
		*(lane->first ? &lane->last->next : &lane->first) = call;
		lane->last = call;
		if (!lane->unsent)
			lane->unsent = call;
	}
	while (lane->unsent) {
		if (!send_calls(guard, lane))
			continue;
		do
			settle_first(guard, lane);
		while (lane->calls_in_flight);
	}
}

void guard_await(struct guard *guard, enum lane_id id, const struct guarded_call *call)
{
	while (guard->lanes[id].first && (!call || call->status == -EINPROGRESS))
		settle_first(guard, &guard->lanes[id]);
}

void guard_run(struct guard *guard, struct arena *arena, struct guarded_call *calls, size_t count)
{
	guard_start(guard, LANE_QUICK, arena, calls, count);
	guard_await(guard, LANE_QUICK, NULL);
}

static void reset(struct guard *guard, bool forget_all)
{
	for (enum lane_id id = 0; id < LANE_COUNT; id++) {
		guard_await(guard, id, NULL);
		/* So that they wind down side by side. */
		if (guard->lanes[id].worker)
			shutdown(guard->lanes[id].inbox.fd, SHUT_RDWR);
	}
	for (enum lane_id id = 0; id < LANE_COUNT; id++)
		stop_worker(&guard->lanes[id]);
	for (struct hang **link = &guard->hangs; *link;) {
		struct hang *hang = *link;

		if (has_died(hang) || forget_all) {
			*link = hang->next;
			free(hang);
		} else {
			link = &hang->next;
		}
	}
}

void guard_reset(struct guard *guard)
{
	reset(guard, false);
}

void guard_close(struct guard *guard)
{
	reset(guard, true);
}
