// SPDX-License-Identifier: BSD-2-Clause
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/arena.h"

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* Strips white space from both ends, in place. */
char *trim(char *text);

/* The whole of @text as decimal, or as hex after "0x". */
bool parse_u64(const char *text, uint64_t *value);

/* The "2.5" at the start of @text, as 2500. Gives what follows, or NULL. Ignores the locale. */
const char *parse_thousandths(const char *text, uint64_t *thousandths);

/* Two lower-case digits for each byte, and a NUL. Gives @text. */
char *format_hex(char *text, const uint8_t *bytes, size_t size);

bool is_utf8(const char *bytes);

/* A copy in which each byte that is not part of valid UTF-8 is spelt \xNN. */
char *text_to_utf8(struct arena *arena, const char *bytes);

/* @text as one word for a POSIX shell, for commands that people will paste. */
const char *shell_quote(struct arena *arena, const char *text);
