// SPDX-License-Identifier: BSD-2-Clause
/* The small text formats of the stacks, read as each stack reads them. */
#pragma once

#include "util/arena.h"

/* The parts of @text between any of @separators, without the empty ones. NULL has none. */
struct strings config_split(struct arena *arena, const char *text, const char *separators);

/* The value that a file gives to @key, or NULL. @text may be NULL. */
typedef const char *config_reader(struct arena *arena, const char *text, const char *key);

/* The first line that starts with "KEY=". NCCL trims nothing, not even a carriage return. */
const char *config_nccl_value(struct arena *arena, const char *text, const char *key);

/* For a @key with no such line: what is wrong with one that was meant to set it, or NULL. */
const char *config_nccl_mistake(struct arena *arena, const char *text, const char *key);

/* The last in an INI file. What a section sets for certain machines is left out. */
const char *config_ucx_value(struct arena *arena, const char *text, const char *key);

/* The last "KEY = value" or "-mca KEY value". Open MPI keeps a carriage return. */
const char *config_mca_value(struct arena *arena, const char *text, const char *key);

/* The end of a reason that blames Windows line ends, or "". */
const char *config_line_end_advice(const char *value);

/*
 * The name on a line of libibverbs.d, or NULL. As in libibverbs, a carriage return is part of it.
 * Cuts up @line.
 */
const char *config_driver_name(char *line);

/* Whether "a,b*" or "^a,b*" lets @name through. NULL and "all" let everything, "" nothing. */
bool config_list_allows(const char *list, const char *name);

/* Likewise for Open MPI, which knows no globs and no "all", and takes "" for everything. */
bool config_mca_allows(const char *list, const char *name);

/* The file of the kernel module @name in modules.dep or modules.builtin, then those it needs. */
struct strings config_module_files(struct arena *arena, const char *text, const char *name);
