// SPDX-License-Identifier: BSD-2-Clause
#include "components/config.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "util/text.h"

struct strings config_split(struct arena *arena, const char *text, const char *separators)
{
	struct strings parts = { 0 };

	while (text && *(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		strings_add(arena, &parts, arena_strndup(arena, text, length));
		text += length;
	}
	return parts;
}

static const char *next_line(const char *text)
{
	text += strcspn(text, "\n");
	return *text ? text + 1 : text;
}

struct strings config_values(struct arena *arena, const char *text, const char *key)
{
	struct strings values = { 0 };

	for (; text && *text; text = next_line(text)) {
		char *value;

		text += strspn(text, " \t");
		if (*text == '[')
			break;
		if (!starts_with(text, key))
			continue;
		text += strlen(key);
		text += strspn(text, " \t");
		if (*text != '=')
			continue;
		value = arena_strndup(arena, text + 1, strcspn(text + 1, "\n"));
		strings_add(arena, &values, value ? trim(value) : NULL);
	}
	return values;
}

const char *config_driver_name(char *line)
{
	line += strspn(line, " \t");
	if (strcmp(strsep(&line, " \t"), "driver") != 0 || !line)
		return NULL;
	line += strspn(line, " \t");
	return *line ? strsep(&line, " \t") : NULL;
}

bool config_list_allows(const char *list, const char *name)
{
	static const char separators[] = ", \t\"";
	bool negated = list && *list == '^', empty = true;

	for (const char *at = negated ? list + 1 : list; at && *(at += strspn(at, separators));) {
		size_t length = strcspn(at, separators);
		char pattern[NAME_MAX];

		snprintf(pattern, sizeof(pattern), "%.*s", (int)length, at);
		if (strcmp(pattern, "all") == 0 || fnmatch(pattern, name, 0) == 0)
			return !negated;
		at += length;
		empty = false;
	}
	return negated || empty;
}

struct strings config_module_files(struct arena *arena, const char *text, const char *name)
{
	for (; text && *text; text = next_line(text)) {
		const char *slash = memrchr(text, '/', strcspn(text, ":\n"));
		const char *file = slash ? slash + 1 : text;

		if (starts_with(file, name) && starts_with(file + strlen(name), ".ko"))
			return config_split(arena, arena_strndup(arena, text, strcspn(text, "\n")),
					    ": \r");
	}
	return (struct strings){ 0 };
}
