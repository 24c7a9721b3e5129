// SPDX-License-Identifier: BSD-2-Clause
#include "source/process.h"

#include <errno.h>
#include <string.h>

#include "util/text.h"

#define PROC_PATH_SIZE 64

static const char *proc_path(char path[PROC_PATH_SIZE], pid_t pid, const char *name)
{
	snprintf(path, PROC_PATH_SIZE, "/proc/%d/%s", (int)pid, name);
	return path;
}

struct pids process_list(const struct root *root, struct arena *arena)
{
	struct strings names = { 0 };
	struct pids pids = { 0 };
	uint64_t pid;

	fs_list(root, "/proc", arena, &names);
	pids.items = arena_alloc(arena, (names.count + 1) * sizeof(*pids.items));
	for (size_t i = 0; pids.items && i < names.count; i++)
		if (parse_u64(names.items[i], &pid))
			pids.items[pids.count++] = (pid_t)pid;
	return pids;
}

/* A file of /proc can be long (Groups, in status), so it is read by lines. NULL sets errno. */
static FILE *open_stream(const struct root *root, pid_t pid, const char *name)
{
	char path[PROC_PATH_SIZE];
	int fd = fs_open(root, proc_path(path, pid, name));
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "r");

	if (fd < 0)
		errno = -fd;
	else if (!stream)
		close(fd);
	return stream;
}

int process_status(const struct root *root, pid_t thread, struct process_status *status)
{
	FILE *stream = open_stream(root, thread, "status");
	char path[PROC_PATH_SIZE], line[256];
	bool found = false;
	ssize_t length;

	if (!stream)
		return -errno;
	*status = (struct process_status){ .pid = thread };
	while (!found && fgets(line, sizeof(line), stream)) {
		if (starts_with(line, "Tgid:"))
			status->pid = (pid_t)strtol(line + strlen("Tgid:"), NULL, 10);
		found = starts_with(line, "Uid:");
		if (found)
			status->uid = (uid_t)strtoul(line + strlen("Uid:"), NULL, 10);
	}
	fclose(stream);
	length = fs_read(root, proc_path(path, status->pid, "comm"), status->command,
			 sizeof(status->command));
	if (!found || length <= 0)
		return -ESRCH;
	status->command[length - 1] = '\0';
	return 0;
}

bool process_is_denied(const struct root *root, pid_t pid)
{
	char path[PROC_PATH_SIZE];
	int fd = fs_open(root, proc_path(path, pid, "maps"));

	if (fd >= 0)
		close(fd);
	return fd == -EACCES || fd == -EPERM;
}

int process_open_files(const struct root *root, pid_t pid, const char *prefix, struct arena *arena,
		       struct strings *paths)
{
	char path[PROC_PATH_SIZE], target[PATH_MAX];
	struct arena scratch = { 0 };
	struct strings names = { 0 };
	int error = fs_list(root, proc_path(path, pid, "fd"), &scratch, &names);

	for (size_t i = 0; !error && i < names.count; i++) {
		snprintf(path, sizeof(path), "/proc/%d/fd/%s", (int)pid, names.items[i]);
		if (fs_readlink(root, path, target) >= 0 && starts_with(target, prefix) &&
		    !strings_contain(paths, target))
			error = strings_add(arena, paths, arena_strdup(arena, target));
	}
	arena_free(&scratch);
	return error;
}

/* The kernel writes a newline in a path as \012, and escapes nothing else. */
static void restore_newlines(char *path)
{
	char *to = path;

	for (const char *from = path; *from; to++) {
		bool escape = starts_with(from, "\\012");

		*to = (char)(escape ? '\n' : *from);
		from += escape ? 4 : 1;
	}
	*to = '\0';
}

bool mapping_parse(char *line, struct mapping *mapping)
{
	static const char deleted[] = " (deleted)";
	char *at;

	line[strcspn(line, "\n")] = '\0';
	mapping->start = strtoull(line, &at, 16);
	if (*at != '-')
		return false;
	mapping->end = strtoull(at + 1, &at, 16);
	if (strnlen(at, 5) < 5 || at[0] != ' ' || at[3] != 'x')
		return false;
	/* The permissions, the offset, the device and the inode. */
	for (int field = 0; field < 4; field++) {
		at += strspn(at, " ");
		at += strcspn(at, " ");
	}
	at += strspn(at, " ");
	if (*at != '/')
		return false;
	mapping->deleted = ends_with(at, deleted);
	if (mapping->deleted)
		at[strlen(at) - strlen(deleted)] = '\0';
	restore_newlines(at);
	mapping->path = at;
	return true;
}

/* The kernel gives paths as the reader sees them, so those in a chroot start with its place. */
static void read_jail(const struct root *root, pid_t pid, char jail[PATH_MAX])
{
	char path[PROC_PATH_SIZE];

	if (fs_readlink(root, proc_path(path, pid, "root"), jail) < 0 || strcmp(jail, "/") == 0)
		jail[0] = '\0';
}

static const char *within(const char *jail, const char *path)
{
	size_t length = strlen(jail);

	if (!starts_with(path, jail) || (path[length] && path[length] != '/'))
		return path;
	return path[length] ? path + length : "/";
}

const char *process_link(const struct root *root, pid_t pid, const char *name, struct arena *arena)
{
	char path[PROC_PATH_SIZE], jail[PATH_MAX], target[PATH_MAX];

	if (fs_readlink(root, proc_path(path, pid, name), target) < 0)
		return NULL;
	read_jail(root, pid, jail);
	return arena_strdup(arena, within(jail, target));
}

static int compare_mappings(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;
	int order = strverscmp(a->path, b->path);

	return order ? order : a->deleted - b->deleted;
}

static void drop_repeats(struct mappings *mappings)
{
	size_t kept = 1;

	if (!mappings->count)
		return;
	qsort(mappings->items, mappings->count, sizeof(*mappings->items), compare_mappings);
	for (size_t i = 1; i < mappings->count; i++)
		if (compare_mappings(&mappings->items[kept - 1], &mappings->items[i]))
			mappings->items[kept++] = mappings->items[i];
	mappings->count = kept;
}

int process_mappings(const struct root *root, pid_t pid, struct arena *arena,
		     struct mappings *mappings)
{
	FILE *stream = open_stream(root, pid, "maps");
	char jail[PATH_MAX], *line = NULL;
	size_t size = 0;
	int error = 0;

	*mappings = (struct mappings){ 0 };
	if (!stream)
		return -errno;
	read_jail(root, pid, jail);
	while (!error && getline(&line, &size, stream) > 0) {
		struct mapping mapping, *all;

		if (!mapping_parse(line, &mapping))
			continue;
		mapping.path = arena_strdup(arena, within(jail, mapping.path));
		all = arena_extend(arena, mappings->items, mappings->count, sizeof(*all));
		if (all && mapping.path) {
			all[mappings->count++] = mapping;
			mappings->items = all;
		} else {
			error = -ENOMEM;
		}
	}
	free(line);
	fclose(stream);
	drop_repeats(mappings);
	return error;
}
