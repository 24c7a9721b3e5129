// SPDX-License-Identifier: BSD-2-Clause
/* Paths within the root, and the directories in which libraries are looked for. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "components/scan.h"
#include "source/config.h"
#include "source/ldcache.h"
#include "source/process.h"
#include "util/text.h"

#define CACHE_PATH "/etc/ld.so.cache"
#define MAX_CACHE_BYTES (8U << 20)

const char *path_directory(struct scan *scan, const char *path)
{
	int length = (int)(basename(path) - path) - 1;

	return length > 0 ? scan_format(scan, "%.*s", length, path) : "/";
}

static const char *join(struct scan *scan, const char *directory, const char *name)
{
	return scan_format(scan, "%s/%s", strcmp(directory, "/") ? directory : "", name);
}

const char *path_absolute(struct scan *scan, const char *path)
{
	return *path == '/' ? path : join(scan, scan->working_directory, path);
}

bool name_matches(const char *pattern, const char *name)
{
	/* Thousands of names meet each pattern, and fnmatch() is slow to say no. */
	return strncmp(pattern, name, strcspn(pattern, "*?[")) == 0 &&
	       fnmatch(pattern, name, FNM_PERIOD) == 0;
}

const char *path_real(struct scan *scan, const char *path)
{
	char resolved[PATH_MAX];

	return fs_resolve(scan->root, path, resolved) < 0 ? path
							  : scan_format(scan, "%s", resolved);
}

static const char *real_directory(struct scan *scan, const char *directory)
{
	const char *real = table_get(&scan->real_directories, directory);

	if (!real) {
		real = path_real(scan, directory);
		table_put(scan, &scan->real_directories, directory, (void *)real);
	}
	return real;
}

const char *path_canonical(struct scan *scan, const char *path)
{
	return join(scan, real_directory(scan, path_directory(scan, path)), basename(path));
}

/* Most places that a loader tries do not exist. */
static void note_unreadable(struct scan *scan, const char *path, int error)
{
	if ((error == -EACCES || error == -EIO) && scan->why && !scan->why->reason)
		value_error(scan->why, error, path);
}

static struct strings list_directory(struct scan *scan, const char *directory)
{
	struct strings *names = table_get(&scan->listings, directory);

	if (names)
		return *names;
	names = arena_alloc(&scan->arena, sizeof(*names));
	if (!names)
		return (struct strings){ 0 };
	note_unreadable(scan, directory, fs_list(scan->root, directory, &scan->arena, names));
	table_put(scan, &scan->listings, directory, names);
	return *names;
}

void path_glob(struct scan *scan, const char *directory, const char *pattern, struct strings *paths)
{
	struct strings parts = config_split(&scan->arena, pattern, "/");
	struct strings level = { 0 };

	strings_add(&scan->arena, &level, directory);
	for_each_string(part, parts) {
		struct strings next = { 0 };

		for_each_string(parent, level) {
			const char *real = real_directory(scan, parent);
			struct strings names = list_directory(scan, real);

			for_each_string(name, names)
				if (name_matches(part, name))
					strings_add(&scan->arena, &next, join(scan, real, name));
		}
		level = next;
	}
	for_each_string(path, level)
		strings_add(&scan->arena, paths, path);
}

static void add_directories(struct scan *scan, struct strings *list, const char *base,
			    const char *patterns)
{
	struct strings each = config_split(&scan->arena, patterns, " ");
	struct strings found = { 0 };

	for_each_string(pattern, each)
		path_glob(scan, base, pattern, &found);
	for_each_string(directory, found)
		scan_add_unique(scan, list, real_directory(scan, directory));
}

static void add_listed_directories(struct scan *scan, struct strings *list, const char *file)
{
	struct strings lines = config_split(&scan->arena, scan_text(scan, file), "\r\n:");

	for_each_string(line, lines) {
		line += strspn(line, " \t");
		if (*line == '/')
			scan_add_unique(scan, list,
					real_directory(scan, scan_format(scan, "%.*s",
									 (int)strcspn(line, " \t#"),
									 line)));
	}
}

static void read_cache(struct scan *scan)
{
	const char *name, *path;
	struct ldcache cache;
	char *data;
	ssize_t size = fs_load(scan->root, CACHE_PATH, MAX_CACHE_BYTES, &scan->arena, &data);

	if (size < 0) {
		note_unreadable(scan, CACHE_PATH, (int)size);
		return;
	}
	cache = ldcache_parse(data, (size_t)size);
	for (size_t i = 0; i < cache.count; i++) {
		struct strings *paths;

		if (!ldcache_entry(&cache, i, &name, &path) ||
		    strnlen(name, NAME_MAX) == NAME_MAX || strnlen(path, PATH_MAX) == PATH_MAX)
			continue;
		paths = table_get(&scan->cache, name);
		if (!paths) {
			paths = arena_alloc(&scan->arena, sizeof(*paths));
			if (!paths)
				return;
			table_put(scan, &scan->cache, name, paths);
		}
		strings_add(&scan->arena, paths, path);
		strings_add(&scan->arena, &scan->cached_paths, path);
	}
}

/* Those of every architecture and layout: a search skips what is built for another machine. */
static void find_default_directories(struct scan *scan)
{
	struct strings musl = { 0 }, files = { 0 };

	add_directories(scan, &scan->default_directories, "/",
			"lib/*-linux-* usr/lib/*-linux-* lib64 usr/lib64 lib usr/lib");
	path_glob(scan, "/lib", "ld-musl-*.so.1", &musl);
	if (!musl.count)
		return;
	/* musl has no cache. */
	add_directories(scan, &scan->default_directories, "/", "usr/local/lib");
	path_glob(scan, "/etc", "ld-musl-*.path", &files);
	for_each_string(file, files)
		add_listed_directories(scan, &scan->default_directories, file);
}

static void read_library_path(struct scan *scan)
{
	const char *value = scan_getenv(scan, "LD_LIBRARY_PATH");
	char *rest = value ? arena_strdup(&scan->arena, value) : NULL;

	/* An empty entry stands for the working directory. */
	while (rest)
		scan_add_unique(scan, &scan->library_path,
				real_directory(scan, path_absolute(scan, strsep(&rest, ":;"))));
}

void paths_discover(struct scan *scan)
{
	struct strings configuration = { 0 };
	pid_t pid = scan->ctx->job.pid ? scan->ctx->job.pid : getpid();

	if (scan->ctx->live)
		scan->working_directory = process_link(&scan->ctx->root, pid, "cwd", &scan->arena);
	if (!scan->working_directory)
		scan->working_directory = "/";
	read_library_path(scan);
	read_cache(scan);
	find_default_directories(scan);

	path_glob(scan, "/etc", "ld.so.conf", &configuration);
	path_glob(scan, "/etc", "ld.so.conf.d/*.conf", &configuration);
	for_each_string(file, configuration)
		add_listed_directories(scan, &scan->configured_directories, file);

	for_each_string(prefix, scan->options->prefixes) {
		add_directories(scan, &scan->prefix_directories, prefix,
				"lib lib64 lib/*-linux-* */lib */lib64 */lib/*-linux-* "
				"lib/python*/site-packages/nvidia/*/lib");
		scan_add_unique(scan, &scan->prefix_directories, prefix);
	}
}
