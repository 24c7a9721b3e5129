// SPDX-License-Identifier: BSD-2-Clause
/*
 * Runs what may hang in a worker process, under a deadline.
 *
 * A thread would not do: one that sleeps uninterruptibly in a driver keeps its whole process from
 * exiting, and its output open.
 */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "source/fs.h"
#include "util/arena.h"

/* What a job has to work with. The worker's standard streams lead nowhere. */
struct worker {
	const struct root *root;
	struct arena scratch; /* freed after each job */
	struct ibv_device **verbs_devices;
	struct pci_access *pci_names;
	const void *reply;
	size_t reply_size;
};

#define GUARD_MAX_REQUEST (PATH_MAX + 64)

struct guarded_call {
	/* Runs in the worker, which may be older than anything that @request points to. */
	int (*job)(struct worker *worker, const void *request);
	const void *request;
	size_t request_size;
	const char *device;	   /* the name that a hang is put down to */
	unsigned int extra_limits; /* for what is slow even when all is well */

	/* What the job returned, -ETIME if it hung, -ECHILD if it crashed. */
	int status;
	void *reply; /* in the caller's arena, with a NUL after it */
	size_t reply_size;

	struct guarded_call *next;
	struct arena *arena;
};

/* Reads a stream in few system calls. */
struct inbox {
	int fd;
	size_t start, end;
	char data[8192];
};

/* One worker, and the calls that it has yet to answer. */
struct guard_lane {
	pid_t worker; /* 0 until needed */
	struct inbox inbox;
	struct guarded_call *first, *unsent, *last;
	size_t calls_in_flight, bytes_in_flight;
	uint64_t progress_ns;
};

/* Opening a device is slow, so files are not made to queue behind it. */
enum lane_id {
	LANE_QUICK,
	LANE_SLOW,
	LANE_COUNT
};

struct guard {
	const struct root *root;
	unsigned int timeout_ms;
	struct guard_lane lanes[LANE_COUNT];
	struct hang *hangs;
};

/* Runs the calls in order. Each has the whole time limit, but a device can spend it only once. */
void guard_run(struct guard *guard, struct arena *arena, struct guarded_call *calls, size_t count);

/* Likewise, but returns once the calls are under way. Await each before looking at it. */
void guard_start(struct guard *guard, enum lane_id lane, struct arena *arena,
		 struct guarded_call *calls, size_t count);
void guard_await(struct guard *guard, enum lane_id lane, const struct guarded_call *call);

/* Ends the workers, with all that they have cached, and forgets the hangs that are over. */
void guard_reset(struct guard *guard);
void guard_close(struct guard *guard);

static inline bool guard_owns(const struct guard *guard, pid_t pid)
{
	return pid == guard->lanes[LANE_QUICK].worker || pid == guard->lanes[LANE_SLOW].worker;
}
