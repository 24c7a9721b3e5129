// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/nodeset.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "util/ascii.h"

#define MAX_DIGITS 18

/* A name, split at the number that can become a range. */
struct name {
	const char *text, *digits, *suffix;
	int prefix_length, width;
};

/* The last number before any domain or port: 7 in rack2-n7.ib0, 3 in mlx5_3:1. */
static struct name split(const char *text)
{
	const char *end = text + strcspn(text, ".:"), *start;

	while (end > text && !isdigit((unsigned char)end[-1]))
		end--;
	for (start = end; start > text && end - start < MAX_DIGITS; start--)
		if (!isdigit((unsigned char)start[-1]))
			break;
	if (start == end)
		start = end = text + strlen(text);
	return (struct name){ text, start, end, (int)(start - text), (int)(end - start) };
}

static int compare_patterns(const struct name *a, const struct name *b)
{
	int shorter = a->prefix_length < b->prefix_length ? a->prefix_length : b->prefix_length;

	return strncmp(a->text, b->text, (size_t)shorter) ?: a->prefix_length - b->prefix_length
	       ?: !!a->width - !!b->width		  ?: strcmp(a->suffix, b->suffix);
}

int nodeset_compare(const char *left, const char *right)
{
	struct name a = split(left), b = split(right);

	return compare_patterns(&a, &b) ?: a.width - b.width ?: strcmp(a.digits, b.digits);
}

bool nodeset_follows(const char *name, const char *next)
{
	struct name a = split(name), b = split(next);
	char expected[MAX_DIGITS + 3];
	int width = snprintf(expected, sizeof(expected), "%0*llu", a.width,
			     strtoull(a.digits, NULL, 10) + 1);

	return a.width && !compare_patterns(&a, &b) && width == b.width &&
	       !strncmp(expected, b.digits, (size_t)width);
}

static char *put_ranges(char *end, const struct name_range *ranges, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct name first = split(ranges[i].first), last = split(ranges[i].last);

		end += sprintf(end, "%c%.*s", i ? ',' : '[', first.width, first.digits);
		if (first.text != last.text)
			end += sprintf(end, "-%.*s", last.width, last.digits);
	}
	return stpcpy(end, "]");
}

char *nodeset_fold_ranges(struct arena *arena, const struct name_range *ranges, size_t count)
{
	char *text, *end, *folded;
	size_t size = 1;

	for (size_t i = 0; i < count; i++)
		size += strlen(ranges[i].first) + strlen(ranges[i].last) + strlen(",[-]");
	text = end = calloc(1, size);
	for (size_t i = 0, matching; text && i < count; i += matching) {
		struct name first = split(ranges[i].first);

		for (matching = 1; first.width && i + matching < count; matching++) {
			struct name next = split(ranges[i + matching].first);

			if (compare_patterns(&first, &next))
				break;
		}
		end = stpcpy(end, i ? "," : "");
		if (matching == 1 && ranges[i].first == ranges[i].last) {
			end = stpcpy(end, first.text);
			continue;
		}
		end = mempcpy(end, first.text, (size_t)first.prefix_length);
		end = stpcpy(put_ranges(end, ranges + i, matching), first.suffix);
	}
	folded = text ? arena_strdup(arena, text) : NULL;
	arena->exhausted |= !folded;
	free(text);
	return folded;
}

char *nodeset_fold(struct arena *arena, const char *const *names, size_t count)
{
	struct name_range *ranges = calloc(count + 1, sizeof(*ranges));
	size_t used = 0;
	char *folded;

	if (!ranges) {
		arena->exhausted = true;
		return NULL;
	}
	for (size_t i = 0; i < count; i++) {
		if (!i || !nodeset_follows(names[i - 1], names[i]))
			ranges[used++].first = names[i];
		ranges[used - 1].last = names[i];
	}
	folded = nodeset_fold_ranges(arena, ranges, used);
	free(ranges);
	return folded;
}

struct expansion {
	struct arena *arena;
	struct strings *names;
	const char *next; /* what follows the current pattern */
	char name[NODESET_MAX_LENGTH + MAX_DIGITS + 1];
};

static const char *parse_bound(const char *text, uint64_t *bound)
{
	size_t width = strspn(text, DIGITS);

	*bound = strtoull(text, NULL, 10);
	return width && width <= MAX_DIGITS ? text + width : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level adds to a name of bounded length. */
static int expand(struct expansion *job, size_t used, const char *pattern)
{
	size_t plain = strcspn(pattern, "[], \t\r\n");
	const char *at = pattern + plain, *close;
	int error = 0;

	if (used + plain > NODESET_MAX_LENGTH || *at == ']')
		return -EINVAL;
	memcpy(job->name + used, pattern, plain);
	used += plain;
	if (*at != '[') {
		job->next = at;
		if (job->names->count >= NODESET_MAX_NAMES)
			return -E2BIG;
		return strings_add(job->arena, job->names,
				   arena_strndup(job->arena, job->name, used));
	}
	close = strchr(at, ']');
	if (!close)
		return -EINVAL;
	while (!error && at != close) {
		int width = (int)strspn(++at, DIGITS);
		uint64_t first, last;

		at = parse_bound(at, &first);
		last = first;
		if (at && *at == '-')
			at = parse_bound(at + 1, &last);
		if (!at || (*at != ',' && at != close) || last < first)
			return -EINVAL;
		for (uint64_t number = first; !error && number <= last; number++) {
			int length = sprintf(job->name + used, "%0*" PRIu64, width, number);

			error = expand(job, used + (size_t)length, close + 1);
		}
	}
	return error;
}

int nodeset_expand(struct arena *arena, const char *list, struct strings *names)
{
	struct expansion job = { arena, names, list };
	int error = 0;

	while (!error && *(job.next += strspn(job.next, ", \t\r\n")))
		error = expand(&job, 0, job.next);
	return error;
}
