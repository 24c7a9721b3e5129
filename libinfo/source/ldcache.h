// SPDX-License-Identifier: BSD-2-Clause
/* glibc's ld.so.cache, in either byte order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct ldcache {
	const char *data; /* from the header that the offsets count from */
	size_t size;
	size_t count;
	bool swapped;
};

/* @data needs a NUL after its @size bytes. A damaged cache is empty, as it is to the loader. */
struct ldcache ldcache_parse(const char *data, size_t size);

/* Points into the data. False for a damaged entry. */
bool ldcache_entry(const struct ldcache *cache, size_t index, const char **name, const char **path);
