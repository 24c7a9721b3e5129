// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/other-text.h"

#include <errno.h>
#include <string.h>

#include "util/ascii.h"

#define MAX_TEXT 200
/* With more, the file is not the output of a remote shell, and these show that well enough. */
#define MAX_DISTINCT_LINES 100000

/* All lines with the same text. */
struct other_line {
	struct other_line *next;
	const char *prefix;
	size_t line; /* of the first */
	size_t count;
	size_t gap_count, last_gap;		/* gap N is the text after N snapshots */
	const struct other_line *const *banner; /* a line with a banner word in its first gap */

	size_t *pattern_count; /* lines that differ from it only in names and numbers */
	const char *missing_node;
	bool names_present_node;
};

/* The owners of the index's records. */
static const char line_texts, line_patterns, node_names, node_patterns;

static bool has_any(const char *text, const char *const *words)
{
	while (*words && !contains_ignoring_case(text, *words))
		words++;
	return *words;
}

static bool has_failure_word(const char *text)
{
	static const char *const words[] = {
		"error",    "fail",	    "fatal",	 "unreachable", "unable",
		"cannot",   "can't",	    "could not", "did not",	"not found",
		"no such",  "no route",	    "denied",	 "refused",	"closed",
		"reset by", "timeout",	    "timed out", "killed",	"terminated",
		"abort",    "segmentation", "exit",	 "expired",	NULL,
	};

	return has_any(text, words) && !contains_ignoring_case(text, "warning:");
}

static bool has_banner_word(const char *text)
{
	static const char *const words[] = {
		"authorized", "authorised", "welcome",	 "notice", "warning",
		"login",      "prohibited", "monitored", NULL,
	};

	return has_any(text, words);
}

/* "gpu12" and "gpu7.example" both give "gpu#". NULL for a word without letters or digits. */
static const char *pattern_of_name(const char *name, char pattern[MAX_TEXT + 1])
{
	size_t used = 0;

	while (*name && *name != '.' && used < MAX_TEXT) {
		size_t digits = strspn(name, DIGITS);

		pattern[used++] = (char)(digits ? '#' : *name);
		name += digits ?: 1;
	}
	pattern[used] = '\0';
	return strchr(pattern, '#') && strpbrk(pattern, LETTERS) ? pattern : NULL;
}

void other_text_add_snapshot(struct other_text *other, const char *node)
{
	char pattern[MAX_TEXT + 1];

	other->snapshot_count++;
	other->banner = NULL;
	if (!node)
		return;
	if (pattern_of_name(node, pattern))
		index_get(&other->index, &node_patterns, pattern, 0);
	snprintf(pattern, sizeof(pattern), "%.*s", (int)strcspn(node, "."), node);
	index_get(&other->index, &node_names, pattern, 0);
}

void other_text_add_line(struct other_text *other, const char *text, size_t line,
			 const char *prefix)
{
	char start[MAX_TEXT + 1];
	struct other_line *same;

	snprintf(start, sizeof(start), "%s", text + strspn(text, " \t"));
	if (!strpbrk(start, LETTERS) || other->distinct_lines == MAX_DISTINCT_LINES)
		return;
	same = index_get(&other->index, &line_texts, start, sizeof(*same));
	other->banner =
		other->banner ?: arena_alloc(&other->index.arena, sizeof(struct other_line *));
	if (!same || !other->banner)
		return;
	/* ssh's warnings come one at a time, and say nothing about the lines around them. */
	if (has_banner_word(start) && !contains_ignoring_case(start, "warning:"))
		*other->banner = same;
	same->gap_count += !same->count || same->last_gap != other->snapshot_count;
	same->last_gap = other->snapshot_count;
	if (!same->count++) {
		same->prefix = prefix;
		same->line = line;
		same->banner = other->banner;
		*(other->last ? &other->last->next : &other->first) = same;
		other->last = same;
		other->distinct_lines++;
	}
}

static bool comes_with_every_snapshot(const struct other_text *other, size_t count)
{
	return other->snapshot_count > 1 && count >= other->snapshot_count;
}

bool other_text_is_banner(const struct other_text *other, const char *prefix, const char *text,
			  size_t count)
{
	if (strpbrk(prefix, DIGITS) || has_failure_word(prefix) || has_failure_word(text))
		return false;
	return (has_banner_word(prefix) && !contains_ignoring_case(prefix, "login")) ||
	       comes_with_every_snapshot(other, count);
}

/* Finds the nodes that the line names, and counts it under its pattern. */
static void analyse(struct other_text *other, struct other_line *line)
{
	char pattern[MAX_TEXT + 1], *end = pattern;

	for (const char *at = index_name(line); *at;) {
		size_t length = strspn(at, LETTERS DIGITS "-_.");
		char word[MAX_TEXT + 1], word_pattern[MAX_TEXT + 1];
		bool is_present;

		snprintf(word, sizeof(word), "%.*s", (int)length, at);
		word[strcspn(word, ".")] = '\0';
		is_present = *word && index_find(&other->index, &node_names, word);
		line->names_present_node |= is_present;
		if (!is_present && !line->missing_node && pattern_of_name(word, word_pattern) &&
		    index_find(&other->index, &node_patterns, word_pattern))
			line->missing_node = arena_strdup(&other->index.arena, word);
		if (is_present || strpbrk(word, DIGITS))
			*end++ = '#';
		else
			end = mempcpy(end, at, length);
		at += length ?: 1;
	}
	*end = '\0';
	line->pattern_count = index_get(&other->index, &line_patterns, pattern, sizeof(size_t));
	if (line->pattern_count)
		*line->pattern_count += line->count;
}

static bool is_failure(const struct other_text *other, const struct other_line *line)
{
	const char *text = index_name(line);
	size_t count = *line->pattern_count;

	/* A file of one node may also hold whatever that node wrote on its standard error. */
	if (other->snapshot_count < 2)
		return line->missing_node && has_failure_word(text);
	if (has_failure_word(text) && line->missing_node)
		return true;
	/* Such as ssh's "Connection to n1 closed". */
	if (has_failure_word(text) && line->names_present_node)
		return !comes_with_every_snapshot(other, count);
	/* Such as a banner's "Access is denied to others". */
	if (has_failure_word(text))
		return !*line->banner || line->count < (*line->banner)->count ||
		       !comes_with_every_snapshot(other, line->gap_count);
	/* A tool's heading for a node, with no snapshot below it. */
	if (line->missing_node && count > other->snapshot_count)
		return true;
	/* What comes only before the first snapshot is a title. */
	return line->last_gap && !line->names_present_node && !*line->banner &&
	       !has_banner_word(text) && !comes_with_every_snapshot(other, count);
}

/* An error of several lines is one failure. So are all errors that name one node. */
static bool repeats_failure(struct other_text *other, const struct other_line *line,
			    const struct other_line *previous)
{
	bool *is_reported;

	if (!line->missing_node)
		return previous && previous->line + 1 == line->line &&
		       previous->pattern_count != line->pattern_count;
	is_reported = index_get(&other->index, other, line->missing_node, sizeof(bool));
	if (!is_reported || *is_reported)
		return true;
	*is_reported = true;
	return false;
}

int other_text_find_failures(struct other_text *other,
			     bool (*is_node)(void *context, const char *prefix), failure_fn report,
			     void *context)
{
	const struct other_line *previous = NULL;
	int error = 0;

	for (struct other_line *line = other->first; other->snapshot_count && line;
	     line = line->next)
		if (!line->prefix || !is_node(context, line->prefix))
			analyse(other, line);
	for (const struct other_line *line = other->first; !error && line; line = line->next) {
		if (!line->pattern_count || !is_failure(other, line)) {
			if (previous && previous->line + 1 == line->line)
				previous = line;
			continue;
		}
		if (!repeats_failure(other, line, previous))
			for (size_t i = 0; !error && i < (line->missing_node ? 1 : line->count);
			     i++)
				error = report(context, line->missing_node, index_name(line),
					       line->line);
		previous = line;
	}
	return other->index.arena.exhausted ? -ENOMEM : error;
}
