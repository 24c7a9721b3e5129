// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "source/ldcache.h"
#include "util/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *copy = calloc(1, size + 1);
	const char *name, *path;
	struct ldcache cache;

	if (!copy)
		return 0;
	memcpy(copy, data, size);
	cache = ldcache_parse(copy, size);
	for (size_t i = 0; i < cache.count; i++)
		if (ldcache_entry(&cache, i, &name, &path) &&
		    (name + strlen(name) > copy + size || path + strlen(path) > copy + size))
			abort();
	free(copy);
	return 0;
}
