// SPDX-License-Identifier: BSD-2-Clause
#include "source/guard.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "source/worker.h"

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
static pid_t dismiss_worker(struct lane *lane)
{
	pid_t worker = lane->worker;

	shutdown(lane->inbox.fd, SHUT_RDWR);
	close(lane->inbox.fd);
	lane->inbox.start = lane->inbox.end = 0;
	lane->worker = 0;
	return worker;
}

static void stop_worker(struct lane *lane)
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

static void abandon_worker(struct guard *guard, struct lane *lane, const char *device)
{
	struct hang *hang = calloc(1, sizeof(*hang));
	pid_t worker = dismiss_worker(lane);

	kill(worker, SIGKILL);
	if (!hang) {
		lane->arena->exhausted = true;
		return;
	}
	hang->worker = worker;
	snprintf(hang->device, sizeof(hang->device), "%s", device);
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

static int send_window(struct guard *guard, struct lane *lane, const char *window, size_t size)
{
	/* An idle worker may have been killed, so the first failure only calls for a new one. */
	for (int attempt = 0; attempt < 2; attempt++) {
		pid_t worker = lane->worker ?: worker_start(guard->root, &lane->inbox.fd);

		if (worker < 0)
			return worker;
		lane->worker = worker;
		if (TEMP_FAILURE_RETRY(send(lane->inbox.fd, window, size, MSG_NOSIGNAL)) ==
		    (ssize_t)size)
			return 0;
		stop_worker(lane);
	}
	return -ECHILD;
}

/* Sends as many calls as fit, or else settles the first. */
static void send_calls(struct guard *guard, struct lane *lane)
{
	struct guarded_call *call = lane->next;
	char window[WINDOW_SIZE];
	size_t size = 0;
	int error;

	for (; call < lane->end && !has_hung(guard, call->device); call++) {
		struct request_head head = { call->job, call->request_size };

		if (head.size > GUARD_MAX_REQUEST || size + sizeof(head) + head.size > WINDOW_SIZE)
			break;
		memcpy(window + size, &head, sizeof(head));
		memcpy(window + size + sizeof(head), call->request, head.size);
		size += sizeof(head) + head.size;
	}
	if (size)
		error = send_window(guard, lane, window, size);
	else
		error = has_hung(guard, call->device) ? -ETIME : -ENAMETOOLONG;
	if (error)
		lane->next++->status = error;
	lane->unsent = error ? lane->next : call;
	lane->progress_ns = clock_ns(CLOCK_MONOTONIC);
}

static int read_reply(struct lane *lane, struct guarded_call *call, uint64_t deadline_ns)
{
	struct reply_head head;
	int error = inbox_read(&lane->inbox, &head, sizeof(head), deadline_ns);

	if (error)
		return error;
	call->status = (int)head.status;
	call->reply_size = head.size;
	call->reply = arena_alloc(lane->arena, head.size + 1);
	return call->reply ? inbox_read(&lane->inbox, call->reply, head.size, deadline_ns)
			   : -ENOMEM;
}

static void settle_call(struct guard *guard, struct lane *lane)
{
	struct guarded_call *call = lane->next++;
	/* If the other lane has waited for this device, its time is spent. */
	uint64_t limit_ns = has_hung(guard, call->device) ? 0 : guard->timeout_ms * NS_PER_MS;
	int error = read_reply(lane, call, lane->progress_ns + limit_ns);

	lane->progress_ns = clock_ns(CLOCK_MONOTONIC);
	if (!error)
		return;
	call->status = error;
	if (error == -ECHILD)
		stop_worker(lane);
	else
		abandon_worker(guard, lane, call->device);
	lane->unsent = lane->next;
}

/* Until @call is settled, or with NULL until all are. */
static void advance(struct guard *guard, struct lane *lane, const struct guarded_call *call)
{
	while (lane->next != lane->end && (!call || call->status == -EINPROGRESS)) {
		if (lane->next == lane->unsent)
			send_calls(guard, lane);
		else
			settle_call(guard, lane);
	}
	if (lane->next == lane->end)
		lane->next = lane->unsent = lane->end = NULL;
}

static void load(struct lane *lane, struct arena *arena, struct guarded_call *calls, size_t count)
{
	for (size_t i = 0; i < count; i++)
		calls[i].status = -EINPROGRESS;
	lane->arena = arena;
	lane->next = lane->unsent = calls;
	lane->end = calls + count;
}

void guard_run(struct guard *guard, struct arena *arena, struct guarded_call *calls, size_t count)
{
	load(&guard->foreground, arena, calls, count);
	advance(guard, &guard->foreground, NULL);
}

void guard_start(struct guard *guard, struct arena *arena, struct guarded_call *calls, size_t count)
{
	if (!count)
		return;
	advance(guard, &guard->background, NULL);
	load(&guard->background, arena, calls, count);
	send_calls(guard, &guard->background);
}

void guard_await(struct guard *guard, const struct guarded_call *call)
{
	advance(guard, &guard->background, call);
}

static void reset(struct guard *guard, bool forget_all)
{
	advance(guard, &guard->background, NULL);
	/* Both may wind down at once. */
	if (guard->background.worker)
		shutdown(guard->background.inbox.fd, SHUT_RDWR);
	stop_worker(&guard->foreground);
	stop_worker(&guard->background);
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
