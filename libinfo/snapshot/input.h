// SPDX-License-Identifier: BSD-2-Clause
/* A file as lines of UTF-8, in bounded memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A line, or a part of a long one. It ends with a NUL, and may hold more. */
struct piece {
	char *text;
	size_t length;
	size_t line; /* from 1 */
	bool starts_line;
};

/* Calls @take until that gives an error. Gives 0 or a negative errno. */
int input_read(int fd, int (*take)(void *context, struct piece *piece), void *context);
