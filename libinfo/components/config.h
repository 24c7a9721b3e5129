// SPDX-License-Identifier: BSD-2-Clause
/* The small text formats of the stacks, read as each stack reads them. */
#pragma once

#include "util/arena.h"

/* The parts of @text between any of @separators, without the empty ones. NULL has none. */
struct strings config_split(struct arena *arena, const char *text, const char *separators);

/* The values that "KEY = value" lines give to @key, in order, up to the first [section]. */
struct strings config_values(struct arena *arena, const char *text, const char *key);

/*
 * The name on a line of libibverbs.d, or NULL. As in libibverbs, a carriage return is part of it.
 * Cuts up @line.
 */
const char *config_driver_name(char *line);

/* Whether "a,b*" or "^a,b*" lets @name through. NULL, an empty list and "all" let everything. */
bool config_list_allows(const char *list, const char *name);

/* The file of the kernel module @name in modules.dep or modules.builtin, then those it needs. */
struct strings config_module_files(struct arena *arena, const char *text, const char *name);
