// SPDX-License-Identifier: BSD-2-Clause
/* The configuration files of the communication stacks. */
#include <string.h>

#include "source/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct arena arena = { 0 };
	const char *values[] = { config_nccl_value(&arena, text, "btl"),
				 config_ucx_value(&arena, text, "btl"),
				 config_mca_value(&arena, text, "btl") };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (values[i] && strchr(values[i], '\n'))
			abort();
		config_list_allows(values[i], "openib");
		config_mca_allows(values[i], "openib");
	}
	config_module_files(&arena, text, "siw");
	for (char *rest = text; rest;) {
		const char *name = config_driver_name(strsep(&rest, "\n"));

		if (name && (!*name || strpbrk(name, " \t")))
			abort();
	}
	arena_free(&arena);
	free(text);
	return 0;
}
