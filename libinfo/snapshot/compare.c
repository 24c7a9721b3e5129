// SPDX-License-Identifier: BSD-2-Clause
/* Taking in the snapshots to compare, one at a time. */
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "model/context.h"
#include "snapshot/comparison.h"
#include "snapshot/nodeset.h"
#include "util/text.h"

struct intake {
	struct rdmainfo_ctx *ctx;
	rdmainfo_progress_fn progress;
	void *progress_context;
	const char *path;
	struct roster roster;
	struct tally tally;
	/* Until a third node turns up, it is not known what will be left out. */
	bool is_pair;
	struct tree *held[2];
};

static bool is_exhausted(const struct intake *intake)
{
	return intake->tally.index.arena.exhausted || intake->roster.index.arena.exhausted;
}

static size_t node_count(const struct intake *intake)
{
	return intake->roster.compared.count + intake->roster.failed.count;
}

static void tally_held(struct intake *intake)
{
	intake->tally.ignored_traits = FIELD_VOLATILE | (intake->is_pair ? 0 : FIELD_INDIVIDUAL);
	for (size_t i = 0; i < ARRAY_SIZE(intake->held); i++) {
		if (intake->held[i])
			tally_add(&intake->tally, intake->held[i]);
		tree_free(intake->held[i]);
		intake->held[i] = NULL;
	}
}

static int receive(void *context, const struct arrival *arrival)
{
	struct intake *intake = context;

	roster_add(&intake->roster, gather_name(intake->path), arrival);
	intake->is_pair &= node_count(intake) <= ARRAY_SIZE(intake->held);
	if (!intake->is_pair)
		tally_held(intake);
	intake->held[intake->held[0] != NULL] = arrival->tree;
	if (intake->progress)
		intake->progress(intake->progress_context, node_count(intake));
	if (node_count(intake) > NODESET_MAX_NAMES)
		return context_fail(intake->ctx, -E2BIG, "%s: more than %d nodes",
				    gather_name(intake->path), NODESET_MAX_NAMES);
	return is_exhausted(intake) ? -ENOMEM : 0;
}

static int take_file(struct intake *intake, const char *path)
{
	intake->path = path;
	return gather(intake->ctx, path, receive, intake);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && !ends_with(entry->d_name, "~");
}

static int take_entry(struct intake *intake, const char *directory, const char *name)
{
	struct stat status;
	char *path;
	int error = 0;

	if (asprintf(&path, "%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name) < 0)
		return -ENOMEM;
	intake->path = path;
	/* Opening a FIFO that nobody named could wait for ever. */
	if (stat(path, &status) || S_ISREG(status.st_mode))
		error = take_file(intake, path);
	else if (!S_ISDIR(status.st_mode))
		error = receive(intake, &(struct arrival){ .problem = "not a regular file" });
	free(path);
	return error;
}

static int take_directory(struct intake *intake, const char *path)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_visible, versionsort), error = 0;
	size_t before = node_count(intake);

	if (count < 0)
		return context_fail(intake->ctx, -errno, "%s: %s", path, strerror(errno));
	intake->is_pair = false;
	for (int i = 0; i < count; i++) {
		error = error ?: take_entry(intake, path, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	if (!error && node_count(intake) == before)
		return context_fail(intake->ctx, -ENOENT, "%s: the directory holds no files", path);
	return error;
}

static int take_all(struct intake *intake, const char *const *paths)
{
	struct stat status;
	int error = 0;

	for (; !error && *paths; paths++) {
		if (strcmp(*paths, "-") != 0 && !stat(*paths, &status) && S_ISDIR(status.st_mode))
			error = take_directory(intake, *paths);
		else
			error = take_file(intake, *paths);
	}
	return error;
}

static int verify_pair(const struct intake *intake)
{
	const struct nodes *failed = &intake->roster.failed;

	if (failed->count)
		return context_fail(intake->ctx, -EBADMSG, "%s: %s", failed->items->source,
				    failed->items->problem);
	if (intake->roster.compared.count < 2)
		return context_fail(intake->ctx, -EINVAL,
				    "there is one snapshot only; give another to compare it with");
	return 0;
}

static int expand_expected(struct intake *intake, const char *nodes, struct strings *expected)
{
	int error = nodes ? nodeset_expand(&intake->roster.index.arena, nodes, expected) : 0;

	if (error == -E2BIG)
		return context_fail(intake->ctx, error, "'%s' names more than %d nodes", nodes,
				    NODESET_MAX_NAMES);
	if (error == -EINVAL || (!error && nodes && !expected->count))
		return context_fail(intake->ctx, -EINVAL,
				    "'%s' is not a list of nodes, such as node[001-512],login1",
				    nodes);
	return error;
}

static int compare(struct intake *intake, const char *const *paths, const char *nodes,
		   struct rdmainfo_comparison *comparison)
{
	struct strings expected = { 0 };
	int error = expand_expected(intake, nodes, &expected) ?: take_all(intake, paths);

	/* Lines from a cluster, however small, list the nodes that failed. */
	intake->is_pair &= !intake->roster.has_failed_prefix;
	tally_held(intake);
	if (!error && intake->is_pair)
		error = verify_pair(intake);
	if (!error && !is_exhausted(intake))
		roster_close(&intake->roster, &expected);
	if (!error && !is_exhausted(intake))
		comparison_conclude(comparison, &intake->tally, &intake->roster, intake->is_pair);
	return is_exhausted(intake) || comparison->tree->arena.exhausted ? -ENOMEM : error;
}

int rdmainfo_compare(struct rdmainfo_ctx *ctx, const char *const *paths, const char *nodes,
		     unsigned int flags, rdmainfo_progress_fn progress, void *progress_context,
		     struct rdmainfo_comparison **out)
{
	struct intake intake = { ctx, progress, progress_context,
				 .is_pair = !nodes && !(flags & RDMAINFO_COMPARE_GROUP) };
	struct rdmainfo_comparison *comparison;
	int error = -ENOMEM;

	if (!*paths || flags & ~(unsigned int)RDMAINFO_COMPARE_GROUP)
		return context_fail(ctx, -EINVAL, "a comparison needs a path, and known flags");
	comparison = calloc(1, sizeof(*comparison));
	if (comparison && (comparison->tree = tree_new(ctx)))
		error = compare(&intake, paths, nodes, comparison);
	index_free(&intake.tally.index);
	index_free(&intake.roster.index);
	if (error)
		rdmainfo_comparison_free(comparison);
	else
		*out = comparison;
	return error;
}

int rdmainfo_comparison_list(const struct rdmainfo_comparison *comparison,
			     enum rdmainfo_comparison_part part,
			     struct rdmainfo_object *const **rows, size_t *count)
{
	if ((size_t)part >= ARRAY_SIZE(comparison->parts))
		return -EINVAL;
	*rows = comparison->parts[part].items;
	*count = comparison->parts[part].count;
	return 0;
}

void rdmainfo_comparison_free(struct rdmainfo_comparison *comparison)
{
	if (comparison)
		tree_free(comparison->tree);
	free(comparison);
}
