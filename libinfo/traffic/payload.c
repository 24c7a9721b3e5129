// SPDX-License-Identifier: BSD-2-Clause
/*
 * Between rdmainfo peers each message has bytes of its own, which both sides can work out. A
 * stock peer sends back what it last received, from one buffer, so there the bytes never change.
 */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "traffic/flow.h"

enum {
	STOCK_FILL = 0x7b,
	STOCK_PAGE = 4096, /* a stock server with -c wants a zero at the start of each page */
	POISON = 0xa5,
};

/* SplitMix64, least significant byte first. */
static void fill_pattern(uint8_t *bytes, size_t size, uint64_t state)
{
	for (size_t at = 0; at < size; at += sizeof(state)) {
		uint64_t word = state += UINT64_C(0x9e3779b97f4a7c15);

		word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
		word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
		word = htole64(word ^ word >> 31);
		if (size - at >= sizeof(word))
			memcpy(bytes + at, &word, sizeof(word));
		else
			memcpy(bytes + at, &word, size - at);
	}
}

static uint64_t seed(const struct flow *flow, const struct lane *lane, uint32_t number,
		     bool from_leader)
{
	return (uint64_t)!from_leader << 48 | (uint64_t)(lane - flow->end->queues.lanes) << 32 |
	       number;
}

static size_t matching_prefix(const uint8_t *a, const uint8_t *b, size_t size)
{
	size_t at = 0;

	while (at < size && a[at] == b[at])
		at++;
	return at;
}

static uint8_t *message_at(const struct flow *flow, size_t offset)
{
	const struct queues *queues = &flow->end->queues;

	return queues->memory.host + offset + shape_header(&queues->shape);
}

static uint8_t *expected_message(const struct flow *flow)
{
	const struct memory *memory = &flow->end->queues.memory;

	return message_at(flow, memory->length - memory->stride);
}

enum opening {
	OPENING_PATTERN, /* ours, with --check */
	OPENING_ZEROS,	 /* ours without, and the stock srq and xsrq */
	OPENING_FILL,	 /* the other stock programs */
	OPENINGS,
};

static void fill_opening(uint8_t *bytes, size_t size, enum opening opening, const uint8_t *first)
{
	if (opening == OPENING_PATTERN)
		fill_pattern(bytes, size, 0);
	else
		memset(bytes, opening == OPENING_FILL ? STOCK_FILL : 0, size);
	/* A stock client zeroes these only with -c. */
	for (size_t at = 0; at < size; at += STOCK_PAGE)
		if (opening != OPENING_FILL || !first[at])
			bytes[at] = 0;
}

/* Takes the known opening that is nearest to the peer's first message, so that it is checked too.
 */
static void learn_opening(uint8_t *expected, const uint8_t *first, size_t size)
{
	enum opening nearest = OPENING_PATTERN;
	size_t most = 0;

	for (enum opening opening = 0; opening < OPENINGS; opening++) {
		size_t same = 0;

		fill_opening(expected, size, opening, first);
		for (size_t at = 0; at < size; at++)
			same += expected[at] == first[at];
		if (same > most) {
			most = same;
			nearest = opening;
		}
	}
	fill_opening(expected, size, nearest, first);
}

int payload_write(struct flow *flow, struct lane *lane, size_t *offset)
{
	const struct queues *queues = &flow->end->queues;
	size_t slot = queues->receive_depth + (lane - queues->lanes) * queues->shape.depth +
		      lane->send_slot;
	size_t size = flow->run.size;

	*offset = slot * queues->memory.stride;
	if (flow->stock) {
		if (!flow->knows_payload)
			fill_opening(expected_message(flow), size, OPENING_PATTERN, NULL);
		flow->knows_payload = true;
		memcpy(message_at(flow, *offset), expected_message(flow), size);
	} else {
		fill_pattern(message_at(flow, *offset), size,
			     seed(flow, lane, lane->sent, flow->leads));
	}
	return memory_push(flow->end, *offset, size + shape_header(&queues->shape));
}

int payload_verify(struct flow *flow, struct lane *lane, uint32_t slot)
{
	const struct queues *queues = &flow->end->queues;
	size_t offset = slot * queues->memory.stride, size = flow->run.size;
	size_t span = size + shape_header(&queues->shape);
	uint8_t *message = message_at(flow, offset), *expected = expected_message(flow);

	if (memory_pull(flow->end, offset, span))
		return -1;
	if (!flow->stock)
		fill_pattern(expected, size, seed(flow, lane, lane->received, !flow->leads));
	else if (!flow->knows_payload)
		learn_opening(expected, message, size);
	flow->knows_payload = true;

	if (memcmp(message, expected, size) != 0) {
		size_t at = MIN(matching_prefix(message, expected, size), size - 1);

		notify(flow->end->test, RDMAINFO_NOTICE_STOCK_ERROR, "invalid data in page %zu",
		       at / STOCK_PAGE);
		return fail(flow->end->test, CAUSE_CORRUPT,
			    "run --loopback --check on both nodes, to tell an adapter or a node's "
			    "memory from the path between them",
			    "corrupt data: byte %zu of message %" PRIu64 " is 0x%02x, not 0x%02x",
			    at, flow->received + 1, message[at], expected[at]);
	}
	if (!flow->stock)
		return 0;
	/* Or a message that was never written would pass on the strength of the last one. */
	memset(message, POISON, size);
	return memory_push(flow->end, offset, span);
}
