// SPDX-License-Identifier: BSD-2-Clause
/* The messages of one run, as one end sees them. This is the timed part. */
#pragma once

#include "traffic/end.h"
#include "traffic/histogram.h"

struct run {
	uint32_t size;
	uint64_t warmup;      /* round trips before those that are timed */
	uint64_t iterations;  /* those that are timed */
	uint64_t duration_ns; /* ends the run sooner, unless 0 */
	uint64_t lane_quota;  /* the most messages on one lane, unless 0 */
	bool probe;	      /* only shows that something passes, and gives no result */
};

struct measure {
	uint64_t warmup, iterations, elapsed_ns;
	struct histogram round_trips;
	/* Between the completions of receives, in cycles of the device's clock. */
	struct {
		uint64_t count, sum, min, max, last;
	} gaps;
};

/* The side that leads sends first, and again for each answer. The other only answers. */
struct flow {
	struct end *end;
	struct run run;
	bool leads;
	bool stock; /* the peer speaks the stock protocol */
	struct measure *measure;

	uint64_t sent, received;
	uint64_t limit;	  /* of `sent`, in this phase */
	bool timing;	  /* the warm-up is over */
	uint64_t started; /* this phase */
	uint64_t cutoff;  /* when this phase ends at the latest */
	uint64_t now;	  /* at the last arrival */
	bool knows_payload;

	enum ibv_wc_status status; /* of a request that failed */
};

int flow_start(struct flow *flow);

/*
 * Handles the completions that are there, without waiting, and gives their number. It gives -1
 * with a failure recorded or, for its caller to explain, with a `status`.
 */
int flow_step(struct flow *flow);

bool flow_is_done(const struct flow *flow);

/* payload.c: the bytes of checked messages. */

/* Writes the lane's next message, and gives the offset of its slot. */
int payload_write(struct flow *flow, struct lane *lane, size_t *offset);
int payload_verify(struct flow *flow, struct lane *lane, uint32_t slot);
