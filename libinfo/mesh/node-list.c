// SPDX-License-Identifier: BSD-2-Clause
#include "mesh/node-list.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "snapshot/input.h"
#include "snapshot/nodeset.h"
#include "util/ascii.h"

#define BLANKS " \t"
#define SEPARATORS BLANKS ",;:\"'"
#define MAX_FILE_SIZE ((size_t)64 << 20)
#define NAME_SIZE (NODESET_MAX_LENGTH + 1)

/* The owners of the records in the index. */
static const char short_names, node_keys, last_words;

struct short_name {
	const char *full; /* the first name with a domain that it is the start of */
	bool has_several_domains;
};

static int refuse(struct node_list *list, const char *format, ...) PRINTF_LIKE(2);

static int refuse(struct node_list *list, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	list->error = arena_vprintf(&list->index.arena, format, arguments);
	va_end(arguments);
	return list->error ? -EINVAL : -ENOMEM;
}

static int refuse_too_many(struct node_list *list)
{
	return refuse(list, "there are more than %d nodes, which is the limit", MAX_NODES);
}

static bool is_address(const char *text)
{
	struct in6_addr address;

	return inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1;
}

static bool is_host(const char *name)
{
	return is_address(name) || (strchr(LETTERS DIGITS, *name) && strpbrk(name, LETTERS) &&
				    !name[strspn(name, LETTERS DIGITS "-_.")]);
}

/* Takes away what launchers allow around a name, as in user@node:8. */
static char *strip_name(char *name)
{
	char *colon;

	if (strchr(name, '@') > name)
		name = strchr(name, '@') + 1;
	colon = strchr(name, ':');
	if (colon && colon[1] && !colon[1 + strspn(colon + 1, DIGITS)])
		*colon = '\0';
	if (*name && name[strlen(name) - 1] == '.')
		name[strlen(name) - 1] = '\0';
	return name;
}

static int add_word(struct node_list *list, const char *word)
{
	size_t first = list->listed.count;
	int error = nodeset_expand(&list->index.arena, word, &list->listed);

	if (error == -E2BIG)
		return refuse_too_many(list);
	if (error == -EINVAL)
		return refuse(list, "'%.80s' is not a name or a range, such as node[01-08,12]",
			      word);
	for (size_t i = first; !error && i < list->listed.count; i++) {
		const char *name = strip_name((char *)list->listed.items[i]);

		if (*name && !name[strspn(name, DIGITS "-")])
			return refuse(list,
				      "'%.80s' is not a host name; write numbers in brackets, as "
				      "in node[1-4,7]",
				      word);
		if (!is_host(name))
			return refuse(list, "'%.80s' is not a host name or an IP address", word);
		list->listed.items[i] = name;
	}
	return error;
}

/* Drops the comment, quotes, and blanks inside brackets or around "=". Each word ends at a NUL. */
static char *split_words(char *line)
{
	bool in_brackets = false;
	char *to = line;

	for (const char *from = line; *from && *from != '#'; from++) {
		bool is_blank = strchr(BLANKS, *from);

		in_brackets = *from == '[' || (in_brackets && *from != ']');
		if (strchr("\"'", *from))
			continue;
		if (is_blank)
			from += strspn(from, BLANKS) - 1;
		if (is_blank && (in_brackets || from[1] == '=' || (to > line && to[-1] == '=')))
			continue;
		*to++ = is_blank || (!in_brackets && strchr(",;", *from)) ? '\0' : *from;
	}
	*to = '\0';
	return to;
}

static int add_line(struct node_list *list, char *line)
{
	bool has_only_blanks = strcspn(line, ",;#") == strcspn(line, "#");
	const char *end = split_words(line), *address = NULL;
	size_t first = list->listed.count;
	int error = 0;

	for (const char *word = line; !error && word < end; word += strlen(word) + 1) {
		/* As in "node1 slots=8". */
		if (!*word || (strchr(word, '=') && list->listed.count > first))
			continue;
		if (address && !strchr(DIGITS, *word) && !strchr(word, ':'))
			return refuse(list,
				      "%s is followed by '%.80s', as in /etc/hosts; give each node "
				      "once, by its name",
				      address, word);
		if (has_only_blanks && list->listed.count == first && is_address(word))
			address = word;
		error = add_word(list, word);
	}
	return error;
}

int node_list_add_text(struct node_list *list, const char *text)
{
	char *rest = arena_strdup(&list->index.arena, text);
	int error = rest ? 0 : -ENOMEM;

	while (!error && rest)
		error = add_line(list, strsep(&rest, "\r\n"));
	return error;
}

struct host_file {
	struct node_list *list;
	const char *path;
	size_t size;
};

/* Counts the words of @line, if one is a heading such as sinfo and kubectl print. Otherwise 0. */
static size_t count_heading_words(const char *line)
{
	static const char *const headings[] = { "host", "hostname", "hostnames", "hosts",
						"name", "node",	    "nodelist",	 "nodes" };
	bool has_heading = false;
	size_t count = 0;

	for (line += strspn(line, SEPARATORS); *line && *line != '#'; count++) {
		size_t length = strcspn(line, SEPARATORS "#");

		for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
			has_heading |= strlen(headings[i]) == length &&
				       equal_ignoring_case_n(headings[i], line, length);
		line += length;
		line += strspn(line, SEPARATORS);
	}
	return has_heading ? count : 0;
}

/* A state or a partition has the form of a name, but it follows more than one node. */
static int refuse_other_column(struct node_list *list, const char *node, const char *last)
{
	const char **followed;

	/* With a digit it may be a node that is in two partitions. */
	if (strpbrk(last, DIGITS))
		return 0;
	followed = index_get(&list->index, &last_words, last, sizeof(*followed));
	if (!followed)
		return -ENOMEM;
	*followed = *followed ?: node;
	if (equal_ignoring_case(*followed, node))
		return 0;
	return refuse(list,
		      "'%.80s' follows both %.80s and %.80s, as in a table; keep only the column "
		      "of names",
		      last, *followed, node);
}

static int add_file_line(struct node_list *list, char *line)
{
	size_t first = list->listed.count, heading_words = first ? 0 : count_heading_words(line);
	int error;

	if (heading_words > 1)
		return refuse(list, "this is a title or the head of a table; put # before a title, "
				    "and keep only the column of names");
	error = heading_words ? 0 : add_line(list, line);
	if (error || list->listed.count < first + 2)
		return error;
	return refuse_other_column(list, list->listed.items[first],
				   list->listed.items[list->listed.count - 1]);
}

static int take_line(void *context, struct line_part *part)
{
	struct host_file *file = context;
	struct node_list *list = file->list;
	int error;

	file->size += part->length + 1;
	if (file->size > MAX_FILE_SIZE)
		return refuse(list, "%s is larger than %zu MiB, which is the limit", file->path,
			      MAX_FILE_SIZE >> 20);
	if (strlen(part->text) != part->length)
		return refuse(list, "%s is not a text file", file->path);
	error = part->starts_line ? add_file_line(list, part->text)
				  : refuse(list, "it is too long");
	return error == -EINVAL
		       ? refuse(list, "%s, line %zu: %s", file->path, part->line, list->error)
		       : error;
}

int node_list_add_file(struct node_list *list, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int error = fd < 0 ? -errno : input_read(fd, take_line, &(struct host_file){ list, path });

	if (fd >= 0)
		close(fd);
	if (error && error != -ENOMEM && !list->error)
		return refuse(list, "cannot read %s: %s", path, strerror(-error));
	return error;
}

/* Writes @name in lower case to @full, and without its domain to @host. */
static void spell(const char *name, char full[NAME_SIZE], char host[NAME_SIZE])
{
	size_t length = strnlen(name, NAME_SIZE - 1);

	for (size_t i = 0; i < length; i++)
		full[i] = ascii_lower(name[i]);
	full[length] = '\0';
	*(char *)mempcpy(host, full, is_address(full) ? length : strcspn(full, ".")) = '\0';
}

static void note_domain(struct node_list *list, const char *name)
{
	char full[NAME_SIZE], host[NAME_SIZE];
	struct short_name *known;

	spell(name, full, host);
	if (!strcmp(full, host))
		return;
	known = index_get(&list->index, &short_names, host, sizeof(*known));
	if (known && !known->full)
		known->full = name;
	else if (known && !equal_ignoring_case(known->full, name))
		known->has_several_domains = true;
}

static const char *key_of(const struct node_list *list, const char *name, char key[NAME_SIZE])
{
	const struct short_name *known;
	char host[NAME_SIZE];

	spell(name, key, host);
	known = index_find(&list->index, &short_names, host);
	return known && known->has_several_domains ? key : memcpy(key, host, strlen(host) + 1);
}

int node_list_finish(struct node_list *list)
{
	struct strings names = { 0 }, keys = { 0 };
	struct arena *arena = &list->index.arena;

	for (size_t i = 0; i < list->listed.count; i++)
		note_domain(list, list->listed.items[i]);
	for (size_t i = 0; i < list->listed.count && !arena->exhausted; i++) {
		char key[NAME_SIZE];
		uint32_t *number;

		if (index_find(&list->index, &node_keys, key_of(list, list->listed.items[i], key)))
			continue;
		if (names.count == MAX_NODES)
			return refuse_too_many(list);
		number = index_get(&list->index, &node_keys, key, sizeof(*number));
		if (!number)
			break;
		*number = names.count;
		strings_add(arena, &names, list->listed.items[i]);
		strings_add(arena, &keys, index_name(number));
	}
	if (arena->exhausted)
		return -ENOMEM;
	list->names = names.items;
	list->keys = keys.items;
	list->count = names.count;
	return 0;
}

uint32_t node_list_find(const struct node_list *list, const char *name)
{
	char key[NAME_SIZE];
	const uint32_t *number = index_find(&list->index, &node_keys, key_of(list, name, key));

	return number ? *number : NO_NODE;
}

uint64_t node_list_digest(const struct node_list *list)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < list->count; i++) {
		uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */

		for (const char *at = list->keys[i]; *at; at++)
			hash = (hash ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
		/* Squared, or n1 and n4 could have the same sum as n2 and n3. */
		sum += hash * hash;
	}
	return sum;
}

void node_list_free(struct node_list *list)
{
	index_free(&list->index);
}
