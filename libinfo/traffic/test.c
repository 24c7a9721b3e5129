// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/test.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/eventfd.h>

#include "model/context.h"
#include "traffic/listener.h"

#define YEAR_NS (NS_PER_S * 3600 * 24 * 365)

const char *const cause_codes[CAUSE_COUNT] = {
	[CAUSE_NONE] = "ok",
	[CAUSE_USAGE] = "usage",
	[CAUSE_INTERRUPTED] = "interrupted",
	[CAUSE_DEVICE] = "device",
	[CAUSE_PORT_DOWN] = "port_down",
	[CAUSE_GID] = "gid",
	[CAUSE_PKEY] = "pkey",
	[CAUSE_MTU] = "mtu",
	[CAUSE_UNSUPPORTED] = "unsupported",
	[CAUSE_MEMLOCK] = "memlock",
	[CAUSE_LISTEN] = "listen",
	[CAUSE_CONNECT] = "connect",
	[CAUSE_SILENT] = "silent",
	[CAUSE_PROTOCOL] = "protocol",
	[CAUSE_LIMIT] = "limit",
	[CAUSE_MISMATCH] = "mismatch",
	[CAUSE_PEER_GONE] = "peer_gone",
	[CAUSE_DROPPED] = "dropped",
	[CAUSE_LOST] = "lost",
	[CAUSE_CORRUPT] = "corrupt",
	[CAUSE_SYSTEM] = "system",
};

/* Those left out are switches. */
static const struct range {
	const char *name;
	uint64_t min, max, initial;
} ranges[OPTION_COUNT] = {
	[RDMAINFO_PINGPONG_TRANSPORT] = { "transport", 0, TRANSPORT_COUNT - 1 },
	[RDMAINFO_PINGPONG_TCP_PORT] = { "TCP port", 0, UINT16_MAX, 18515 },
	[RDMAINFO_PINGPONG_IB_PORT] = { "port of the device", 1, UINT8_MAX },
	[RDMAINFO_PINGPONG_GID_INDEX] = { "GID index", 0, INT32_MAX },
	[RDMAINFO_PINGPONG_SIZE] = { "size", 0, MAX_SIZE },
	[RDMAINFO_PINGPONG_LAST_SIZE] = { "size", 0, MAX_SIZE },
	[RDMAINFO_PINGPONG_ITERATIONS] = { "number of iterations", 1, MAX_ITERATIONS },
	[RDMAINFO_PINGPONG_DURATION_NS] = { "duration in ns", NS_PER_MS, YEAR_NS },
	[RDMAINFO_PINGPONG_WARMUP] = { "warm-up", 0, MAX_ITERATIONS },
	[RDMAINFO_PINGPONG_DEPTH] = { "depth", 1, MAX_WINDOW, 1 },
	[RDMAINFO_PINGPONG_QPS] = { "number of queue pairs", 1, MAX_LANES, 16 },
	[RDMAINFO_PINGPONG_CLIENTS] = { "number of clients", 1, MAX_LANES, 1 },
	[RDMAINFO_PINGPONG_RX_DEPTH] = { "receive depth", 1, 1 << 20, 500 },
	[RDMAINFO_PINGPONG_MTU] = { "MTU", MIN_MTU, MAX_MTU },
	[RDMAINFO_PINGPONG_SL] = { "service level", 0, 15 },
	[RDMAINFO_PINGPONG_TCLASS] = { "traffic class", 0, UINT8_MAX },
	[RDMAINFO_PINGPONG_HOP_LIMIT] = { "hop limit", 1, UINT8_MAX, 64 },
	[RDMAINFO_PINGPONG_PKEY_INDEX] = { "P_Key index", 0, UINT16_MAX },
	[RDMAINFO_PINGPONG_TIMEOUT_NS] = { "timeout in ns", NS_PER_MS, YEAR_NS, 10 * NS_PER_S },
	[RDMAINFO_PINGPONG_MAX_MEMORY] = { "memory limit", 1, UINT64_MAX, 256 << 20 },
};

int rdmainfo_pingpong_new(struct rdmainfo_ctx *ctx, struct rdmainfo_pingpong **test)
{
	if (!ctx->live)
		return context_fail(ctx, -EINVAL, "traffic needs the running machine");

	struct rdmainfo_pingpong *made = calloc(1, sizeof(*made));

	if (!made)
		return context_fail(ctx, -ENOMEM, "out of memory");
	made->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (made->stop_fd < 0) {
		int error = errno;

		free(made);
		return context_fail(ctx, -error, "eventfd: %s", strerror(error));
	}
	made->ctx = ctx;
	for (size_t i = 0; i < OPTION_COUNT; i++)
		made->values[i] = ranges[i].initial;
	*test = made;
	return 0;
}

void rdmainfo_pingpong_free(struct rdmainfo_pingpong *test)
{
	if (!test)
		return;
	listener_free(test->listener);
	if (test->results)
		tree_free(test->results);
	close(test->stop_fd);
	free(test);
}

static int check_range(struct rdmainfo_pingpong *test, unsigned int which, uint64_t value)
{
	if (which >= OPTION_COUNT)
		return fail(test, CAUSE_USAGE, "", "this release has no option %u", which);

	struct range range = ranges[which].name ? ranges[which] : (struct range){ "switch", 0, 1 };

	if (which == RDMAINFO_PINGPONG_MTU &&
	    (value < range.min || value > range.max || (value & (value - 1))))
		return fail(test, CAUSE_USAGE, "", "the MTU must be 256, 512, 1024, 2048 or 4096");
	if (value < range.min || value > range.max)
		return fail(test, CAUSE_USAGE, "",
			    "the %s must be from %" PRIu64 " to %" PRIu64 ", not %" PRIu64,
			    range.name, range.min, range.max, value);
	return 0;
}

int rdmainfo_pingpong_set(struct rdmainfo_pingpong *test, enum rdmainfo_pingpong_option option,
			  uint64_t value)
{
	if (test_end(test, check_range(test, option, value)))
		return -EINVAL;
	test->values[option] = value;
	test->is_given[option] = true;
	return 0;
}

void rdmainfo_pingpong_observe(struct rdmainfo_pingpong *test, rdmainfo_notice_fn observer,
			       void *data)
{
	test->observer = observer;
	test->observer_data = data;
}

void rdmainfo_pingpong_stop(struct rdmainfo_pingpong *test)
{
	int saved = errno;

	eventfd_write(test->stop_fd, 1);
	errno = saved;
}

bool rdmainfo_pingpong_is_listening(const struct rdmainfo_pingpong *test)
{
	return test->listener;
}

bool rdmainfo_pingpong_progress(const struct rdmainfo_pingpong *test, uint64_t *size,
				uint64_t *iterations, uint64_t *elapsed_ns)
{
	*size = test->progress.size;
	*iterations = test->progress.iterations;
	*elapsed_ns = test->progress.elapsed_ns;
	return test->progress.running;
}

int rdmainfo_pingpong_failure(const struct rdmainfo_pingpong *test, const char **code,
			      const char **message, const char **fix)
{
	if (!test->failure.cause)
		return -ENOENT;
	*code = cause_codes[test->failure.cause];
	*message = test->failure.message;
	*fix = test->failure.fix;
	return 0;
}

bool chosen_transport(const struct rdmainfo_pingpong *test, enum rdmainfo_transport *transport)
{
	if (given(test, TRANSPORT))
		*transport = option(test, TRANSPORT);
	else if (given(test, QPS))
		*transport = RDMAINFO_TRANSPORT_SRQ;
	else if (given(test, CLIENTS))
		*transport = RDMAINFO_TRANSPORT_XSRQ;
	else
		*transport = RDMAINFO_TRANSPORT_RC;
	return given(test, TRANSPORT) || given(test, QPS) || given(test, CLIENTS);
}

static const char *contradiction(const struct rdmainfo_pingpong *test)
{
	bool on_demand = option(test, ODP) || option(test, IMPLICIT_ODP);
	enum rdmainfo_transport transport;

	chosen_transport(test, &transport);
	if (given(test, QPS) && option(test, QPS) > 1 && transport != RDMAINFO_TRANSPORT_SRQ)
		return "--num-qp goes with --transport srq";
	if (option(test, CLIENTS) > 1 && transport != RDMAINFO_TRANSPORT_XSRQ)
		return "--clients goes with --transport xsrq; --keep-open serves clients in turn";
	if (transport == RDMAINFO_TRANSPORT_SRQ &&
	    option(test, QPS) * option(test, DEPTH) > MAX_WINDOW)
		return "--depth times --num-qp must be at most 8192";
	if (given(test, LAST_SIZE) &&
	    (!given(test, SIZE) || option(test, LAST_SIZE) < option(test, SIZE)))
		return "a sweep goes from the smaller size to the larger";
	if (option(test, PREFETCH) && !on_demand)
		return "--prefetch needs --odp or --iodp";
	if (option(test, DEVICE_MEMORY) && on_demand)
		return "device memory (--dm) cannot be paged on demand (--odp, --iodp)";
	if (option(test, CC_UNPROTECTED) && (on_demand || option(test, DEVICE_MEMORY)))
		return "--allow-cc-unprotected goes with none of --odp, --iodp and --dm";
	return NULL;
}

int test_begin(struct rdmainfo_pingpong *test)
{
	const char *problem = contradiction(test);

	test->failure = (struct failure){ 0 };
	if (test->results)
		tree_free(test->results);
	test->results = tree_new(test->ctx);
	if (!test->results || !object_set_children(test->results->host, RDMAINFO_RESULT))
		return fail_no_memory(test);
	return problem ? fail(test, CAUSE_USAGE, "", "%s", problem) : 0;
}

/* A peer's words and a host's name may be any bytes. */
static void keep_to_ascii(char *text)
{
	for (; *text; text++)
		if (*text & 0x80)
			*text = '?';
}

int test_end(struct rdmainfo_pingpong *test, int status)
{
	struct failure *failure = &test->failure;

	if (!status) {
		test->failure.cause = CAUSE_NONE;
		return 0;
	}
	keep_to_ascii(failure->message);
	keep_to_ascii(failure->fix);
	if (failure->from_peer)
		return -EIO;
	if (failure->cause == CAUSE_USAGE)
		return -EINVAL;
	return failure->cause == CAUSE_INTERRUPTED ? -EINTR : -EIO;
}

void failure_set(struct rdmainfo_pingpong *test, enum cause cause, const char *fix,
		 const char *format, ...)
{
	struct failure failure = { .cause = cause };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(failure.message, sizeof(failure.message), format, arguments);
	va_end(arguments);
	snprintf(failure.fix, sizeof(failure.fix), "%s", fix);
	test->failure = failure;
}

void failure_advise(struct rdmainfo_pingpong *test, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(test->failure.fix, sizeof(test->failure.fix), format, arguments);
	va_end(arguments);
}

void notify(struct rdmainfo_pingpong *test, enum rdmainfo_notice_type type, const char *format, ...)
{
	char text[sizeof(struct failure) + 256];
	va_list arguments;

	if (!test->observer)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	test->observer(&(struct rdmainfo_notice){ .type = type, .text = text },
		       test->observer_data);
}

void failure_demote(struct rdmainfo_pingpong *test, const char *prefix)
{
	const struct failure *failure = &test->failure;

	notify(test, RDMAINFO_NOTICE_WARNING, "%s: %s%s%s", prefix, failure->message,
	       *failure->fix ? "; " : "", failure->fix);
	test->failure = (struct failure){ 0 };
}
