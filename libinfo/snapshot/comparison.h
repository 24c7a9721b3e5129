// SPDX-License-Identifier: BSD-2-Clause
#pragma once

#include <rdmainfo/snapshot.h>

#include "snapshot/roster.h"
#include "snapshot/tally.h"

struct rdmainfo_comparison {
	struct tree *tree; /* holds the rows */
	struct objects parts[RDMAINFO_FAILURES + 1];
};

/* Makes the rows. A pair has no groups, and its sides stay in the order of the nodes. */
void comparison_conclude(struct rdmainfo_comparison *comparison, struct tally *tally,
			 struct roster *roster, bool is_pair);
