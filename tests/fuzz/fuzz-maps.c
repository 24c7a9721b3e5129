// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "source/process.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *line = strndup((const char *)data, size);
	struct mapping mapping;

	if (line && mapping_parse(line, &mapping) &&
	    (mapping.path[0] != '/' || strlen(mapping.path) >= size))
		abort();
	free(line);
	return 0;
}
