// SPDX-License-Identifier: BSD-2-Clause
/* The object behind the public calls: its options, its failure and its observer. */
#pragma once

#include <rdmainfo/pingpong.h>
#include <stdatomic.h>

#include "util/util.h"

enum {
	OPTION_COUNT = RDMAINFO_PINGPONG_STOCK + 1,
	TRANSPORT_COUNT = RDMAINFO_TRANSPORT_XSRQ + 1,
	MAX_LANES = 255,
	MAX_WINDOW = 8192, /* messages in flight over all queue pairs */
	MAX_SIZE = 1 << 30,
	MIN_MTU = 256,
	MAX_MTU = 4096,
};

#define MAX_ITERATIONS (UINT64_C(1) << 48)

enum cause {
	CAUSE_NONE,
	CAUSE_USAGE,
	CAUSE_INTERRUPTED,
	CAUSE_DEVICE,
	CAUSE_PORT_DOWN,
	CAUSE_GID,
	CAUSE_PKEY,
	CAUSE_MTU,
	CAUSE_UNSUPPORTED,
	CAUSE_MEMLOCK,
	CAUSE_LISTEN,
	CAUSE_CONNECT,
	CAUSE_SILENT,
	CAUSE_PROTOCOL,
	CAUSE_LIMIT,
	CAUSE_MISMATCH,
	CAUSE_PEER_GONE,
	CAUSE_DROPPED,
	CAUSE_LOST,
	CAUSE_CORRUPT,
	CAUSE_SYSTEM,
	CAUSE_COUNT,
};

extern const char *const cause_codes[CAUSE_COUNT];

struct failure {
	enum cause cause;
	bool from_peer;
	char message[640];
	char fix[400];
};

struct rdmainfo_pingpong {
	struct rdmainfo_ctx *ctx;
	uint64_t values[OPTION_COUNT];
	bool is_given[OPTION_COUNT];
	rdmainfo_notice_fn observer;
	void *observer_data;

	int stop_fd; /* readable once the test is stopped */
	struct {
		atomic_bool running;
		_Atomic uint64_t size, iterations, elapsed_ns;
	} progress;

	struct failure failure;
	struct tree *results;
	struct listener *listener;
};

#define option(test, name) ((test)->values[RDMAINFO_PINGPONG_##name])
#define given(test, name) ((test)->is_given[RDMAINFO_PINGPONG_##name])
#define option_or(test, name, otherwise) (given(test, name) ? option(test, name) : (otherwise))

static inline double timeout_seconds(const struct rdmainfo_pingpong *test)
{
	return (double)option(test, TIMEOUT_NS) / NS_PER_S;
}

/* The transport that the options name or imply; false, and RC, if they leave it open. */
bool chosen_transport(const struct rdmainfo_pingpong *test, enum rdmainfo_transport *transport);

/* Around each public call that runs the test. test_end() turns -1 into the public error. */
int test_begin(struct rdmainfo_pingpong *test);
int test_end(struct rdmainfo_pingpong *test, int status);

/* Everything in this folder that can fail gives -1, after fail() has recorded why. */
void failure_set(struct rdmainfo_pingpong *test, enum cause cause, const char *fix,
		 const char *format, ...) PRINTF_LIKE(4);
#define fail(...) (failure_set(__VA_ARGS__), -1)
#define fail_no_memory(test) fail(test, CAUSE_SYSTEM, "", "out of memory")
#define fail_interrupted(test) fail(test, CAUSE_INTERRUPTED, "", "interrupted")

/* Replaces the fix of the failure just recorded. */
void failure_advise(struct rdmainfo_pingpong *test, const char *format, ...) PRINTF_LIKE(2);

void notify(struct rdmainfo_pingpong *test, enum rdmainfo_notice_type type, const char *format, ...)
	PRINTF_LIKE(3);

/* Turns the recorded failure into a warning that starts with @prefix. */
void failure_demote(struct rdmainfo_pingpong *test, const char *prefix);
