// SPDX-License-Identifier: BSD-2-Clause
/* Why a test failed, and what the user can do about it. */
#pragma once

#include <stdbool.h>

#include "util/util.h"

struct test;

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
	CAUSE_CM_ADDRESS,
	CAUSE_CM_ROUTE,
	CAUSE_CM_CONNECTION,
	CAUSE_BUSY,
	CAUSE_SLOW,
	CAUSE_GPU,
	CAUSE_COUNT,
};

extern const char *const cause_codes[CAUSE_COUNT];

enum cause cause_from_code(const void *code, size_t length, enum cause otherwise);

#define FIX_SIZE 400

struct failure {
	enum cause cause;
	bool from_peer;
	bool is_remote_error; /* the peer's adapter has refused a request */
	char message[640];
	char fix[FIX_SIZE];
};

/* Everything in this folder that can fail gives -1, after fail() has recorded why. */
void failure_set(struct test *test, enum cause cause, const char *fix, const char *format, ...)
	PRINTF_LIKE(4);
#define fail(...) (failure_set(__VA_ARGS__), -1)
#define fail_no_memory(test) fail(test, CAUSE_SYSTEM, "", "out of memory")
#define fail_interrupted(test) fail(test, CAUSE_INTERRUPTED, "", "interrupted")

/* A formatted text for the @fix of fail(). It is valid until the end of the block. */
const char *hint_format(char text[FIX_SIZE], const char *format, ...) PRINTF_LIKE(2);
#define HINT(...) hint_format((char[FIX_SIZE]){ 0 }, __VA_ARGS__)

/* Replaces the fix of the failure just recorded. */
void failure_set_fix(struct test *test, const char *format, ...) PRINTF_LIKE(2);

/* Turns the recorded failure into a warning that starts with @prefix. */
void failure_to_warning(struct test *test, const char *prefix);
