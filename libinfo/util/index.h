// SPDX-License-Identifier: BSD-2-Clause
/* Records that are found by an owner and a name. A zeroed index is empty and ready. */
#pragma once

#include "util/arena.h"

struct index {
	struct arena arena; /* holds the records, and whatever else should last as long */
	void *root;
};

/* NULL if there is none. */
void *index_find(const struct index *index, const void *owner, const char *name);

/* Makes a record of @size zeroed bytes if there is none. NULL without memory or a @name. */
void *index_get(struct index *index, const void *owner, const char *name, size_t size);

/* The index's own copy. */
const char *index_name(const void *record);

void index_free(struct index *index);
