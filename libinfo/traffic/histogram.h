// SPDX-License-Identifier: BSD-2-Clause
/* A distribution of times in constant memory: exact below 256 ns, within 0.4% above. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
	HISTOGRAM_STEP_BITS = 7, /* 128 buckets to each doubling */
	HISTOGRAM_TOP_BIT = 42,	 /* the last bucket takes all beyond 73 minutes */
	HISTOGRAM_BUCKETS = (HISTOGRAM_TOP_BIT - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS,
};

/* A zeroed one is empty. */
struct histogram {
	uint64_t count, sum, min, max;
	uint64_t buckets[HISTOGRAM_BUCKETS];
};

static inline size_t histogram_index(uint64_t ns)
{
	if (ns >> HISTOGRAM_TOP_BIT)
		return HISTOGRAM_BUCKETS - 1;

	int shift = 63 - __builtin_clzll(ns | 1U << HISTOGRAM_STEP_BITS) - HISTOGRAM_STEP_BITS;

	return ((size_t)shift << HISTOGRAM_STEP_BITS) + (ns >> shift);
}

static inline void histogram_add(struct histogram *histogram, uint64_t ns)
{
	if (!histogram->count++ || ns < histogram->min)
		histogram->min = ns;
	if (ns > histogram->max)
		histogram->max = ns;
	histogram->sum += ns;
	histogram->buckets[histogram_index(ns)]++;
}

/* The times that a bucket in use spans, narrowed to the least and the greatest that were seen. */
void histogram_span(const struct histogram *histogram, size_t index, uint64_t *low, uint64_t *high);

/* By nearest rank. The histogram must not be empty. */
uint64_t histogram_quantile(const struct histogram *histogram, unsigned int per_mille);
