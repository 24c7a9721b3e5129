// SPDX-License-Identifier: BSD-2-Clause
/*
 * What a snapshot holds: the fields of the host, and an array for each stored kind, as the listing
 * commands print it. A row names the device and the port that it is below.
 */
#pragma once

#include <string.h>

#include "model/object.h"

#define SNAPSHOT_START "{\"schema_version\""

#define SNAPSHOT_MAX_MIB 64
#define SNAPSHOT_MAX_BYTES ((size_t)SNAPSHOT_MAX_MIB << 20)
#define SNAPSHOT_MAX_DEPTH 32
/* json-c takes most of a kilobyte for each, however little it holds. */
#define SNAPSHOT_MAX_OBJECTS 1000000
/* Below one host, device or port. */
#define SNAPSHOT_MAX_ROWS 16384

/* With its newline. Of a longer line, pdsh drops the start without a word. */
#define PDSH_LONGEST_LINE 131072

/* jq rounds a larger number, so the row's "exact" object repeats it as a string. */
#define LARGEST_SAFE_NUMBER (UINT64_C(1) << 53)

static inline bool kind_is_stored(const struct kind *kind)
{
	return kind->scan && !kind->derived;
}

/* Derived fields are never read back. These are written for those who use jq on a snapshot. */
static inline bool field_is_stored(const struct rdmainfo_field *field)
{
	static const char *const shown[] = { "device",	   "port", "ip",
					     "membership", "unit", "saturated" };

	for (size_t i = 0; field->traits & FIELD_DERIVED && i < ARRAY_SIZE(shown); i++)
		if (!strcmp(field->key, shown[i]))
			return true;
	return !(field->traits & FIELD_DERIVED);
}

#define for_each_kind_below(kind, parent)                               \
	for (const struct kind *kind = kind_get(RDMAINFO_DEVICE); kind; \
	     (kind) = kind_get((kind)->id + 1))                         \
		if (kind_is_stored(kind) && (kind)->parents & KIND_BIT((parent)->id))
