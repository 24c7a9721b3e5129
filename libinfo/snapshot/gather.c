// SPDX-License-Identifier: BSD-2-Clause
/*
 * Lines are sorted by their prefix and joined until the JSON closes. That serves a pretty-printed
 * file, and srun, which breaks a long line into labelled pieces and mixes those of all tasks.
 */
#include "snapshot/gather.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "snapshot/document.h"
#include "snapshot/format.h"
#include "snapshot/input.h"
#include "snapshot/nodeset.h"
#include "snapshot/read.h"
#include "util/index.h"
#include "util/text.h"

#define MAX_QUOTE 200
#define MAX_UNFINISHED_BYTES (2 * SNAPSHOT_MAX_BYTES)
#define RULE "---------------"

/* Whoever stands behind one prefix. */
struct sender {
	const char *prefix;
	struct sender *next;
	struct document document;
	size_t line;
	bool has_sent;	       /* a document, good or bad */
	bool is_reported;      /* the document in hand has been refused already */
	bool is_a_node;	       /* the remote shell has said so */
	const char *complaint; /* the first other thing that it said */
};

struct gathering {
	struct rdmainfo_ctx *ctx;
	arrival_fn receive;
	void *context;
	int refusal; /* from `receive` */

	struct index index;
	struct sender nobody, *last, *current;
	struct sender *heading; /* clush -b and dshbak put the name between two rules */
	bool in_heading, has_prefixes, has_arrivals;
	const char *first_words;
	size_t unfinished_bytes, other_bytes, sender_count, document_count;
};

static int deliver(struct gathering *all, const struct arrival *arrival)
{
	all->has_arrivals = true;
	return all->refusal = all->receive(all->context, arrival);
}

/* The name comes early, so it is usually there even in a snapshot that is cut short. */
static const char *salvage_hostname(struct gathering *all, const char *text)
{
	static const char key[] = "\"hostname\":\"";
	const char *name = text ? strstr(text, key) : NULL;
	size_t length = name ? strcspn(name += strlen(key), "\"\\") : 0;

	return length && length <= NODESET_MAX_LENGTH && name[length] == '"'
		       ? arena_strndup(&all->index.arena, name, length)
		       : NULL;
}

static int report(struct gathering *all, struct sender *sender, const char *problem)
{
	struct arrival arrival = { sender->prefix, .line = sender->line, .problem = problem };
	char why[PROBLEM_SIZE];

	if (sender->is_reported)
		return 0;
	sender->is_reported = true;
	if (!problem) {
		int error = snapshot_parse(all->ctx, sender->document.text, sender->document.size,
					   &arrival.tree, why);

		if (error == -ENOMEM)
			return error;
		arrival.problem = error ? why : NULL;
	}
	arrival.hostname = arrival.tree ? object_text(arrival.tree->host, "hostname")
					: salvage_hostname(all, sender->document.text);
	return deliver(all, &arrival);
}

static int close_document(struct gathering *all, struct sender *sender)
{
	struct document *document = &sender->document;
	int error = report(all, sender,
			   document->depth ? "cut short: the snapshot ends before its closing brace"
					   : NULL);

	all->unfinished_bytes -= document->size;
	document_clear(document);
	return error;
}

static void complain(struct gathering *all, const char **complaint, const char *text)
{
	text += strspn(text, " \t");
	if (!*complaint && *text)
		*complaint = arena_strndup(&all->index.arena, text, MAX_QUOTE);
}

/* Skips what stands between documents, as in the array that `jq --slurp` makes of them. */
static const char *skip_to_document(const char *text)
{
	text += strspn(text, " \t\r,]");
	return *text == '[' ? text + 1 + strspn(text + 1, " \t\r]") : text;
}

static int take_text(struct gathering *all, struct sender *sender, const char *text,
		     const struct piece *piece)
{
	const char *end = piece->text + piece->length;
	struct document *document = &sender->document;
	int error = 0;

	while (!error && text < end) {
		size_t before = document->size;
		const char *next;
		long taken;

		if (!document->depth) {
			const char *start = skip_to_document(text);

			if (!*start)
				break;
			/* Behind a prefix of some other kind, such as a time. */
			if (*start != '{' && *start != '[')
				start = strstr(start, SNAPSHOT_START);
			if (!start) {
				if (!sender->complaint && !sender->has_sent)
					sender->line = piece->line;
				complain(all, &sender->complaint, text);
				break;
			}
			all->document_count++;
			text = start;
			sender->line = piece->line;
			sender->has_sent = true;
			sender->is_reported = false;
			all->has_prefixes |= sender->prefix != NULL;
		}
		if (!document->problem && all->unfinished_bytes > MAX_UNFINISHED_BYTES)
			document->problem = "too many snapshots are mixed line by line; have each "
					    "node write a file of its own";
		/* One that was cut short has no newline, so cat puts the next on its line. */
		next = strstr(text + 1, SNAPSHOT_START);
		taken = document_add(document, text, (size_t)((next ?: end) - text));
		if (taken < 0)
			return (int)taken;
		text += taken;
		all->unfinished_bytes += document->size - before;
		if (document->problem)
			error = report(all, sender, document->problem);
		else
			all->other_bytes = 0;
		if (!error && (!document->depth || text == next))
			error = close_document(all, sender);
	}
	return error;
}

static struct sender *sender_named(struct gathering *all, const char *name, size_t length)
{
	char prefix[NODESET_MAX_LENGTH + 1];
	struct sender *sender;

	snprintf(prefix, sizeof(prefix), "%.*s", (int)length, name);
	sender = index_get(&all->index, NULL, prefix, sizeof(*sender));
	if (sender && !sender->prefix) {
		sender->prefix = index_name(sender);
		all->last = all->last->next = sender;
		all->sender_count++;
	}
	return sender;
}

static size_t name_length(const char *text, const char *punctuation)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) ||
	       (text[length] && strchr(punctuation, text[length])))
		length++;
	return length;
}

/*
 * What the remote shell says of a node:
 *	clush: node[3-4] (2): exited with exit code 127
 *	pdsh@login: node3: ssh exited with exit code 255
 *	srun: error: node3: task 2: Exited with exit code 1
 */
static bool take_shell_message(struct gathering *all, const char *line)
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
		struct sender *sender = sender_named(all, names.items[i], strlen(names.items[i]));

		if (!sender)
			break;
		sender->is_a_node = all->has_prefixes = true;
		complain(all, &sender->complaint, message + strlen(": "));
	}
	/* A short line can name many nodes. */
	all->other_bytes += names.count * sizeof(struct sender);
	all->index.arena.exhausted |= scratch.exhausted;
	arena_free(&scratch);
	return true;
}

static bool take_heading(struct gathering *all, const char *line)
{
	if (starts_with(line, RULE) && !line[strspn(line, "-")]) {
		all->in_heading = !all->in_heading;
		return true;
	}
	if (!all->in_heading)
		return false;
	all->in_heading = *line && !line[name_length(line, "._-[], ()")];
	if (all->in_heading)
		all->heading = sender_named(all, line, strcspn(line, " "));
	return all->in_heading;
}

/* Finds whose line it is, and gives what follows the prefix; or NULL if the line is used up. */
static const char *begin_line(struct gathering *all, const char *line)
{
	const char *name = line + strspn(line, " \t");
	size_t length = name_length(name, "._-@");
	const char *rest = name + length;
	struct sender *unnamed = all->heading ?: &all->nobody;

	all->current = unnamed;
	if (take_shell_message(all, line) || take_heading(all, line))
		return NULL;
	/* The one failure that ssh reports with no word of its own in front. */
	if (!all->heading && (starts_with(name, "Connection closed by ") ||
			      starts_with(name, "Connection reset by ")))
		return (all->current = sender_named(all, "ssh", strlen("ssh"))) ? line : NULL;
	if (starts_with(name, "rdmainfo snapshot: "))
		rest = name + (length = strlen("rdmainfo snapshot"));
	if (!length || *rest++ != ':' || isalnum((unsigned char)*rest))
		return line;
	rest += *rest == ' ';
	if (all->heading ||
	    (unnamed->document.depth && !document_is_interrupted(&unnamed->document, rest)))
		return line;
	all->current = sender_named(all, name, length);
	return all->current ? rest : NULL;
}

static bool was_cut_by_pdsh(const struct sender *sender, const char *text,
			    const struct piece *piece)
{
	return piece->starts_line && !sender->document.depth &&
	       piece->text + piece->length - text == PDSH_LONGEST_LINE - 1 &&
	       ends_with(text, "]}") && !starts_with(text, SNAPSHOT_START);
}

static int refuse_cut_line(struct gathering *all, struct sender *sender, size_t line)
{
	sender->has_sent = true;
	all->has_prefixes |= sender->prefix != NULL;
	all->other_bytes = 0;
	return deliver(all, &(struct arrival){
				    sender->prefix, .line = line,
				    .problem = "cut short by pdsh, which keeps 128 KiB of a line; "
					       "have it run 'rdmainfo snapshot --wrap'" });
}

static int take_piece(void *context, struct piece *piece)
{
	struct gathering *all = context;
	const char *text = piece->text;
	int error = 0;

	all->other_bytes += piece->length + 1;
	if (all->other_bytes > SNAPSHOT_MAX_BYTES || all->sender_count > NODESET_MAX_NAMES)
		return -EFBIG;
	if (piece->starts_line) {
		complain(all, &all->first_words, text);
		text = begin_line(all, text);
	}
	if (all->index.arena.exhausted)
		return -ENOMEM;
	if (!text)
		return 0;
	if (was_cut_by_pdsh(all->current, text, piece))
		return refuse_cut_line(all, all->current, piece->line);
	if (piece->starts_line && all->current->document.depth &&
	    document_is_interrupted(&all->current->document, text))
		error = close_document(all, all->current);
	return error ?: take_text(all, all->current, text, piece);
}

/* For one who has sent no document. */
static int report_silence(struct gathering *all, const struct sender *sender)
{
	struct arrival arrival = { sender->prefix, .problem = "sent nothing" };
	bool is_a_node = sender->is_a_node || (all->has_prefixes && !all->nobody.has_sent);
	char problem[2 * PROBLEM_SIZE];

	/* Where snapshots have no prefix, "bash: not found" does not come from a node "bash". */
	if (!is_a_node) {
		if (all->document_count < 2 || !sender->complaint ||
		    !strcasecmp(sender->prefix, "warning"))
			return 0;
		arrival = (struct arrival){ .line = sender->line };
	}
	if (sender->complaint) {
		snprintf(problem, sizeof(problem), "sent an error: %s%s%s",
			 is_a_node ? "" : sender->prefix, is_a_node ? "" : ": ", sender->complaint);
		arrival.problem = problem;
	}
	return deliver(all, &arrival);
}

static int report_file(struct gathering *all, int read_error)
{
	char problem[PROBLEM_SIZE] = "empty: holds nothing";

	if (read_error == -EFBIG)
		snprintf(problem, sizeof(problem), "too large: over %d MiB that is no snapshot",
			 SNAPSHOT_MAX_MIB);
	else if (read_error)
		snprintf(problem, sizeof(problem), "cannot be read: %s", strerror(-read_error));
	else if (all->first_words)
		snprintf(problem, sizeof(problem), "not a snapshot: %s", all->first_words);
	return deliver(all, &(struct arrival){ .problem = problem });
}

static int finish(struct gathering *all, int read_error)
{
	int error = 0;

	for (struct sender *sender = &all->nobody; !error && sender; sender = sender->next) {
		if (sender->document.depth)
			error = close_document(all, sender);
		else if (sender->prefix && !sender->has_sent && !read_error)
			error = report_silence(all, sender);
	}
	return error || (all->has_arrivals && !read_error) ? error : report_file(all, read_error);
}

int gather(struct rdmainfo_ctx *ctx, const char *path, arrival_fn receive, void *context)
{
	struct gathering all = { ctx, receive, context };
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int error = fd < 0 ? -errno : 0;

	all.last = all.current = &all.nobody;
	if (fd >= 0)
		error = input_read(fd, take_piece, &all);
	if (fd >= 0 && !is_stdin)
		close(fd);
	if (error != -ENOMEM && !all.refusal)
		error = finish(&all, error);
	for (struct sender *sender = &all.nobody; sender; sender = sender->next)
		document_clear(&sender->document);
	index_free(&all.index);
	return error;
}

const char *gather_name(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}
