// SPDX-License-Identifier: BSD-2-Clause
/*
 * Lines are grouped by their prefix and joined until the JSON ends. This handles an indented
 * file, and also srun, which splits a long line into labelled parts and mixes the parts of all
 * tasks.
 */
#include "snapshot/extract.h"

#include <errno.h>
#include <fcntl.h>

#include "snapshot/document.h"
#include "snapshot/format.h"
#include "snapshot/input.h"
#include "snapshot/nodeset.h"
#include "snapshot/other-text.h"
#include "snapshot/read.h"
#include "util/ascii.h"
#include "util/index.h"
#include "util/text.h"

#define MAX_ERROR_TEXT 200
#define MAX_UNFINISHED_BYTES (2 * SNAPSHOT_MAX_BYTES)
#define HEADING_LINE "---------------" /* of clush; dshbak's has one more */
#define SRUN_PART_SIZE 1024	       /* srun passes a long line on in parts of this size */
#define TRUNCATED "truncated: the snapshot ends before its closing brace"

/* The state of the lines that have one prefix. */
struct sender {
	const char *prefix;
	struct sender *next;
	struct document document;
	size_t line, other_lines;
	bool is_a_heading;
	bool has_sent;		/* a document, valid or not */
	bool is_reported;	/* the current document has been reported already */
	bool is_a_node;		/* a message of the remote shell has named it */
	const char *error_text; /* its first line that is not part of a document */
};

struct extractor {
	struct rdmainfo_ctx *ctx;
	node_output_fn receive;
	void *context;
	const char *file;
	int receive_error; /* from `receive` */

	struct index index;
	struct sender unprefixed, *last, *current;
	struct sender *heading; /* clush -b and dshbak put the name between two lines of dashes */
	bool in_heading, has_prefixes, has_output;
	bool has_false_headings; /* a heading came twice, so it is part of a banner */
	const char *first_line, *compressor;
	struct other_text other_text;
	size_t unfinished_bytes, other_bytes, sender_count, bad_count;
};

static int deliver(struct extractor *extractor, const struct node_output *output)
{
	struct node_output named = *output;

	named.file = extractor->file;
	extractor->has_output = true;
	return extractor->receive_error = extractor->receive(extractor->context, &named);
}

/* The name comes early, so it is usually there even in a truncated snapshot. */
static const char *find_hostname(struct extractor *extractor, const char *text)
{
	static const char key[] = "\"hostname\":\"";
	const char *name = text ? strstr(text, key) : NULL;
	size_t length = name ? strcspn(name += strlen(key), "\"\\") : 0;

	return length && length <= NODESET_MAX_LENGTH && name[length] == '"'
		       ? arena_strndup(&extractor->index.arena, name, length)
		       : NULL;
}

static int report(struct extractor *extractor, struct sender *sender, const char *problem)
{
	struct node_output output = { sender->prefix, .line = sender->line, .problem = problem };
	char why[PROBLEM_SIZE];

	if (sender->is_reported)
		return 0;
	sender->is_reported = true;
	if (!problem) {
		int error = snapshot_parse(extractor->ctx, sender->document.text,
					   sender->document.size, &output.tree, why);

		if (error == -ENOMEM)
			return error;
		output.problem = error ? why : NULL;
	}
	output.hostname = output.tree ? object_text(output.tree->host, "hostname")
				      : find_hostname(extractor, sender->document.text);
	extractor->bad_count += !output.tree;
	other_text_add_snapshot(&extractor->other_text, output.hostname ?: sender->prefix);
	return deliver(extractor, &output);
}

static int close_document(struct extractor *extractor, struct sender *sender,
			  const char *if_unfinished)
{
	struct document *document = &sender->document;
	int error = report(extractor, sender, document->depth ? if_unfinished : NULL);

	extractor->unfinished_bytes -= document->size;
	document_clear(document);
	return error;
}

static void keep_first_line(struct extractor *extractor, const char **error_text, const char *text)
{
	text += strspn(text, " \t");
	if (!*error_text && *text)
		*error_text = arena_strndup(&extractor->index.arena, text, MAX_ERROR_TEXT);
}

/* Skips the punctuation between documents, as in the array that `jq --slurp` makes of them. */
static const char *skip_to_document(const char *text)
{
	text += strspn(text, " \t\r,]");
	return *text == '[' ? text + 1 + strspn(text + 1, " \t\r]") : text;
}

static void take_other_text(struct extractor *extractor, struct sender *sender, const char *text,
			    const struct line_part *part)
{
	keep_first_line(extractor, &sender->error_text, text);
	sender->other_lines++;
	if (part->starts_line)
		other_text_add_line(&extractor->other_text, sender->prefix ? part->text : text,
				    part->line, sender->prefix);
}

static const char *why_another_began(const struct sender *sender)
{
	if (sender->prefix || sender->document.size % SRUN_PART_SIZE)
		return TRUNCATED;
	return TRUNCATED "; if srun has mixed it with others, add --label";
}

static int take_text(struct extractor *extractor, struct sender *sender, const char *text,
		     const struct line_part *part)
{
	const char *end = part->text + part->length;
	struct document *document = &sender->document;
	int error = 0;

	while (!error && text < end && extractor->bad_count <= SNAPSHOT_MAX_BAD_DOCUMENTS) {
		size_t before = document->size;
		const char *next;
		long taken;

		if (!document->depth) {
			const char *start = skip_to_document(text);

			if (!*start)
				break;
			/* It may follow another kind of prefix, such as a time. */
			if (*start != '{' && *start != '[')
				start = strstr(start, SNAPSHOT_START);
			if (!start) {
				take_other_text(extractor, sender, text, part);
				break;
			}
			text = start;
			sender->line = part->line;
			sender->has_sent = true;
			sender->is_reported = false;
			extractor->has_prefixes |= sender->prefix != NULL;
		}
		if (!document->problem && extractor->unfinished_bytes > MAX_UNFINISHED_BYTES)
			document->problem = "too many snapshots are mixed line by line; let each "
					    "node write its own file";
		/* A truncated snapshot has no newline, so cat puts the next on the same line. */
		next = strstr(text + 1, SNAPSHOT_START);
		taken = document_add(document, text, (size_t)((next ?: end) - text));
		if (taken < 0)
			return (int)taken;
		text += taken;
		extractor->unfinished_bytes += document->size - before;
		if (document->problem)
			error = report(extractor, sender, document->problem);
		else
			extractor->other_bytes = 0;
		if (!error && (!document->depth || text == next))
			error = close_document(extractor, sender, why_another_began(sender));
	}
	return error;
}

static struct sender *sender_named(struct extractor *extractor, const char *name, size_t length)
{
	char prefix[NODESET_MAX_LENGTH + 1];
	struct sender *sender;

	snprintf(prefix, sizeof(prefix), "%.*s", (int)length, name);
	sender = index_get(&extractor->index, NULL, prefix, sizeof(*sender));
	if (sender && !sender->prefix) {
		sender->prefix = index_name(sender);
		extractor->last = extractor->last->next = sender;
		extractor->sender_count++;
	}
	return sender;
}

static size_t name_length(const char *text, const char *punctuation)
{
	size_t length = 0;

	while (ascii_is_alnum(text[length]) || (text[length] && strchr(punctuation, text[length])))
		length++;
	return length;
}

/*
 * Handles a remote shell's message about a node:
 *	clush: node[3-4] (2): exited with exit code 127
 *	pdsh@login: node3: ssh exited with exit code 255
 *	srun: error: node3: task 2: Exited with exit code 1
 */
static bool take_shell_message(struct extractor *extractor, const char *line)
{
	const char *nodes = strstr(line, ": "), *message;
	struct strings names = { 0 };
	struct arena scratch = { 0 };
	size_t length;

	if (!nodes || !(starts_with(line, "clush: ") || starts_with(line, "pdsh@") ||
			starts_with(line, "srun: ")))
		return false;
	if (starts_with(line, "srun: ") &&
	    !(starts_with(nodes, ": error: ") && strstr(line, ": task")))
		return true;
	nodes += strlen(starts_with(line, "srun: ") ? ": error: " : ": ");
	length = name_length(nodes, "._-[],");
	message = strstr(nodes, ": ");
	if (message && (message == nodes + length || starts_with(nodes + length, " (")))
		nodeset_expand(&scratch, arena_strndup(&scratch, nodes, length) ?: "", &names);
	for (size_t i = 0; i < names.count; i++) {
		struct sender *sender =
			sender_named(extractor, names.items[i], strlen(names.items[i]));

		if (!sender)
			break;
		sender->is_a_node = extractor->has_prefixes = true;
		keep_first_line(extractor, &sender->error_text, message + strlen(": "));
	}
	/* A short line can name many nodes. */
	extractor->other_bytes += names.count * sizeof(struct sender);
	extractor->index.arena.exhausted |= scratch.exhausted;
	arena_free(&scratch);
	return true;
}

static bool take_heading(struct extractor *extractor, const char *line)
{
	size_t length = name_length(line, "._-[],");

	if (!strcmp(line, HEADING_LINE) || !strcmp(line, HEADING_LINE "-")) {
		extractor->in_heading = !extractor->in_heading;
		return true;
	}
	if (!extractor->in_heading)
		return false;
	extractor->in_heading = length && !extractor->has_false_headings &&
				(!line[length] || starts_with(line + length, " ("));
	if (!extractor->in_heading || !(extractor->heading = sender_named(extractor, line, length)))
		return false;
	extractor->has_false_headings = extractor->heading->is_a_heading;
	extractor->heading->is_a_heading = true;
	if (extractor->has_false_headings)
		extractor->heading = NULL;
	return true;
}

/* Finds the sender of a line. Returns the text after the prefix, or NULL if nothing is left. */
static const char *begin_line(struct extractor *extractor, const char *line)
{
	const char *name = line + strspn(line, " \t");
	size_t length = name_length(name, "._-@");
	const char *rest = name + length;
	struct sender *unnamed = extractor->heading ?: &extractor->unprefixed;

	extractor->current = unnamed;
	if (take_shell_message(extractor, line) || take_heading(extractor, line))
		return NULL;
	if (starts_with(name, "rdmainfo snapshot: "))
		rest = name + (length = strlen("rdmainfo snapshot"));
	if (!length || *rest++ != ':' || ascii_is_alnum(*rest))
		return line;
	rest += *rest == ' ';
	if (extractor->heading ||
	    (unnamed->document.depth && !document_is_interrupted(&unnamed->document, rest)))
		return line;
	extractor->current = sender_named(extractor, name, length);
	return extractor->current ? rest : NULL;
}

static bool was_cut_by_pdsh(const struct sender *sender, const char *text,
			    const struct line_part *part)
{
	return part->starts_line && !sender->document.depth &&
	       part->text + part->length - text == PDSH_LONGEST_LINE - 1 && ends_with(text, "]}") &&
	       !starts_with(text, SNAPSHOT_START);
}

static int report_cut_line(struct extractor *extractor, struct sender *sender, size_t line)
{
	sender->has_sent = true;
	extractor->has_prefixes |= sender->prefix != NULL;
	extractor->other_bytes = 0;
	return deliver(extractor,
		       &(struct node_output){
			       sender->prefix, .line = line,
			       .problem = "truncated by pdsh, which keeps only 128 KiB of a line; "
					  "take the snapshot with wrapped lines",
			       .needs_wrap = true });
}

static int take_line_part(void *context, struct line_part *part)
{
	struct extractor *extractor = context;
	const char *text = part->text;
	int error = 0;

	extractor->other_bytes += part->length + 1;
	if (extractor->other_bytes > SNAPSHOT_MAX_BYTES ||
	    extractor->sender_count > NODESET_MAX_NAMES)
		return -EFBIG;
	if (part->line == 1 && part->starts_line &&
	    (extractor->compressor = input_compressor(text)))
		return -EILSEQ;
	if (part->starts_line) {
		keep_first_line(extractor, &extractor->first_line, text);
		text = begin_line(extractor, text);
	}
	if (extractor->index.arena.exhausted || extractor->other_text.index.arena.exhausted)
		return -ENOMEM;
	if (!text)
		return 0;
	if (was_cut_by_pdsh(extractor->current, text, part))
		return report_cut_line(extractor, extractor->current, part->line);
	if (part->starts_line && extractor->current->document.depth &&
	    document_is_interrupted(&extractor->current->document, text))
		error = close_document(extractor, extractor->current, TRUNCATED);
	error = error ?: take_text(extractor, extractor->current, text, part);
	return error ?: extractor->bad_count > SNAPSHOT_MAX_BAD_DOCUMENTS ? -E2BIG : 0;
}

/* Where snapshots have no prefix, "bash: not found" does not come from a node "bash". */
static bool prefixes_are_nodes(const struct extractor *extractor)
{
	return extractor->has_prefixes && !extractor->unprefixed.has_sent;
}

static bool has_failed(const struct extractor *extractor, const struct sender *sender)
{
	if (!sender->prefix || sender->has_sent)
		return false;
	return sender->is_a_node ||
	       (prefixes_are_nodes(extractor) &&
		!other_text_is_banner(&extractor->other_text, sender->prefix,
				      sender->error_text ?: "", sender->other_lines));
}

static int report_error(void *context, const char *node, const char *text, size_t line)
{
	char problem[2 * PROBLEM_SIZE] = "sent nothing";

	if (text)
		snprintf(problem, sizeof(problem), "sent an error: %s", text);
	return deliver(context, &(struct node_output){ node, .line = line, .problem = problem });
}

/* Whether the lines with this prefix belong to a node, for which finish() accounts. */
static bool is_node_prefix(void *context, const char *prefix)
{
	const struct extractor *extractor = context;
	const struct sender *sender = index_find(&extractor->index, NULL, prefix);

	if (sender && sender->is_a_heading && extractor->has_false_headings)
		return false;
	return sender && (sender->has_sent || sender->is_a_node || prefixes_are_nodes(extractor));
}

static int report_file(struct extractor *extractor, int read_error)
{
	char problem[PROBLEM_SIZE] = "empty: the file has no text";

	if (extractor->compressor)
		snprintf(problem, sizeof(problem), "compressed with %s: decompress it first",
			 extractor->compressor);
	else if (read_error == -E2BIG)
		snprintf(problem, sizeof(problem),
			 "too large: over %d JSON documents that are not snapshots",
			 SNAPSHOT_MAX_BAD_DOCUMENTS);
	else if (read_error == -EFBIG)
		snprintf(problem, sizeof(problem),
			 "too large: over %d MiB of text that is not a snapshot", SNAPSHOT_MAX_MIB);
	else if (read_error)
		snprintf(problem, sizeof(problem), "cannot be read: %s", strerror(-read_error));
	else if (extractor->first_line)
		snprintf(problem, sizeof(problem), "not a snapshot: %s", extractor->first_line);
	return deliver(extractor, &(struct node_output){ .problem = problem });
}

static int finish(struct extractor *extractor, int read_error)
{
	int error = 0;

	for (struct sender *sender = &extractor->unprefixed; !error && sender;
	     sender = sender->next) {
		if (sender->document.depth)
			error = close_document(extractor, sender, TRUNCATED);
		else if (!read_error && has_failed(extractor, sender))
			error = report_error(extractor, sender->prefix, sender->error_text, 0);
	}
	if (!error && !read_error)
		error = other_text_find_failures(&extractor->other_text, is_node_prefix,
						 report_error, extractor);
	return error || (extractor->has_output && !read_error) ? error
							       : report_file(extractor, read_error);
}

int extract_snapshots(struct rdmainfo_ctx *ctx, const char *path, node_output_fn receive,
		      void *context)
{
	struct extractor extractor = { ctx, receive, context, input_name(path) };
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int error = fd < 0 ? -errno : 0;

	extractor.last = extractor.current = &extractor.unprefixed;
	if (fd >= 0)
		error = input_read(fd, take_line_part, &extractor);
	if (fd >= 0 && !is_stdin)
		close(fd);
	if (error != -ENOMEM && !extractor.receive_error)
		error = finish(&extractor, error);
	for (struct sender *sender = &extractor.unprefixed; sender; sender = sender->next)
		document_clear(&sender->document);
	index_free(&extractor.index);
	index_free(&extractor.other_text.index);
	return error;
}

const char *input_name(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}
