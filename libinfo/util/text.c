// SPDX-License-Identifier: BSD-2-Clause
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "util/ascii.h"

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

char *trim(char *text)
{
	static const char space[] = " \t\n\r";
	size_t length;

	text += strspn(text, space);
	length = strlen(text);
	while (length && strchr(space, text[length - 1]))
		text[--length] = '\0';
	return text;
}

bool parse_u64(const char *text, uint64_t *value)
{
	unsigned long long parsed;
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	parsed = strtoull(text, &end, text[1] == 'x' || text[1] == 'X' ? 16 : 10);
	if (errno || *end)
		return false;
	*value = parsed;
	return true;
}

const char *parse_thousandths(const char *text, uint64_t *thousandths)
{
	size_t digits = strspn(text, DIGITS);

	if (!digits || digits > 12)
		return NULL;
	*thousandths = strtoull(text, NULL, 10) * 1000;
	text += digits;
	if (*text != '.')
		return text;
	for (unsigned int place = 100; isdigit((unsigned char)*++text); place /= 10)
		*thousandths += (uint64_t)(*text - '0') * place;
	return text;
}

char *format_hex(char *text, const uint8_t *bytes, size_t size)
{
	*text = '\0';
	for (size_t i = 0; i < size; i++)
		snprintf(text + 2 * i, sizeof("00"), "%02x", bytes[i]);
	return text;
}

/* By RFC 3629. libc's decoders follow the caller's locale, or take more. */
static size_t utf8_length(const unsigned char *at)
{
	size_t length = at[0] < 0x80   ? 1
			: at[0] < 0xc2 ? 0
			: at[0] < 0xe0 ? 2
			: at[0] < 0xf0 ? 3
				       : 4;
	unsigned int low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
	unsigned int high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;

	for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
		if (at[i] < low || at[i] > high)
			return 0;
	return at[0] > 0xf4 ? 0 : length;
}

static size_t valid_prefix(const char *bytes)
{
	size_t valid = 0, length;

	while (bytes[valid] && (length = utf8_length((const unsigned char *)bytes + valid)))
		valid += length;
	return valid;
}

bool is_utf8(const char *bytes)
{
	return !bytes[valid_prefix(bytes)];
}

char *text_to_utf8(struct arena *arena, const char *bytes)
{
	char *text, *end;

	if (is_utf8(bytes))
		return arena_strdup(arena, bytes);
	text = end = arena_alloc(arena, strlen(bytes) * strlen("\\xNN") + 1);
	while (text && *bytes) {
		size_t valid = valid_prefix(bytes);

		end = mempcpy(end, bytes, valid);
		bytes += valid;
		if (*bytes)
			end += sprintf(end, "\\x%02x", (unsigned char)*bytes++);
	}
	return text;
}

const char *shell_quote(struct arena *arena, const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+.,:/@%";
	char *quoted, *end;

	if (*text && !text[strspn(text, plain)])
		return text;
	quoted = end = arena_alloc(arena, strlen(text) * strlen("'\\''") + sizeof("''"));
	if (!quoted)
		return "''";
	*end++ = '\'';
	for (; *text; text++)
		end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
	*end = '\'';
	return quoted;
}
