// SPDX-License-Identifier: BSD-2-Clause
/* One JSON document that arrives in pieces, kept within the limits of a snapshot. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is ready for its opening brace. */
struct document {
	char *text; /* ends with a NUL; not added to once there is a problem */
	size_t size, capacity;
	const char *problem;

	size_t depth, objects;
	bool in_string, escaped;
	char last; /* outside strings, other than white space */
};

/* Takes text up to the document's end, after which `depth` is 0. Gives how much, or -ENOMEM. */
long document_add(struct document *document, const char *text, size_t length);

/* Whether a line that starts with @text must be another document, so that this one is cut short. */
bool document_is_interrupted(const struct document *document, const char *text);

void document_clear(struct document *document);
