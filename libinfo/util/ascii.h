// SPDX-License-Identifier: BSD-2-Clause
/* Letters and digits in names. libc follows the locale, where "I" may not be the capital "i". */
#pragma once

#include <stdbool.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define LOWER_HEX_DIGITS DIGITS "abcdef"
#define HEX_DIGITS LOWER_HEX_DIGITS "ABCDEF"

static inline bool ascii_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool ascii_is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool ascii_is_alnum(char c)
{
	return ascii_is_letter(c) || ascii_is_digit(c);
}

static inline char ascii_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline char ascii_upper(char c)
{
	return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static inline bool ascii_is_hex(char c)
{
	return ascii_is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'f');
}

static inline unsigned int hex_digit_value(char c)
{
	return (unsigned int)(ascii_is_digit(c) ? c - '0' : ascii_lower(c) - 'a' + 10);
}

/* Whether the first @length bytes are equal, or both texts end before that. */
static inline bool equal_ignoring_case_n(const char *a, const char *b, size_t length)
{
	for (; length && ascii_lower(*a) == ascii_lower(*b); a++, b++, length--)
		if (!*a)
			return true;
	return !length;
}

static inline bool equal_ignoring_case(const char *a, const char *b)
{
	return equal_ignoring_case_n(a, b, strlen(a) + 1);
}

static inline bool starts_with_ignoring_case(const char *text, const char *prefix)
{
	return equal_ignoring_case_n(text, prefix, strlen(prefix));
}

static inline bool contains_ignoring_case(const char *text, const char *part)
{
	while (*text && !starts_with_ignoring_case(text, part))
		text++;
	return *text || !*part;
}
