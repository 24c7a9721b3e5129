// SPDX-License-Identifier: BSD-2-Clause
/*
 * One look at the software below a root: its files, its directories and its environment.
 *
 * When memory runs out, the functions here give an empty string, an empty list or NULL, and the
 * arena's `exhausted` fails the scan at its end.
 */
#pragma once

#include <string.h>

#include "model/context.h"
#include "source/elf.h"
#include "util/index.h"

#define MAX_CONFIG_BYTES (1U << 20)

#define for_each_string(text, list)                                                            \
	for (const char **text##_at = (list).items, *text; text##_at && ((text) = *text##_at); \
	     text##_at++)

struct component_options {
	struct strings families, prefixes;
	bool all_processes;
};

/* A file that has been read, once however many paths lead to it. */
struct binary {
	int error; /* of opening it */
	struct elf_file elf;
	const char *release; /* once it has been looked for; empty if there is none */
	/* Where it was seen last. */
	const struct root *root;
	const char *path;
};

struct scan {
	struct rdmainfo_object *host;
	struct rdmainfo_ctx *ctx;
	const struct root *root;
	const struct component_options *options;
	struct arena arena;
	struct value *why; /* for what could not be searched, or NULL */

	const char *working_directory;
	struct strings library_path; /* LD_LIBRARY_PATH */
	struct strings default_directories, prefix_directories;
	struct strings configured_directories; /* ld.so.conf, which counts only through the cache */
	struct strings cached_paths;
	struct index cache;	     /* a library's name to its struct strings of paths */
	const struct image *program; /* of the process in question, whose run path counts */

	struct index by_path, by_inode, listings, real_directories, listed;
	const struct binary *constants_of;
	char *constants;
	size_t constants_size;

	struct component **components;
	size_t component_count;
};

/* scan.c */
void scan_open(struct scan *scan, struct rdmainfo_object *host);
void scan_close(struct scan *scan);

/* An index of pointers. The first that is put under a key stays. */
void *table_get(const struct index *table, const char *key);
void table_put(struct scan *scan, struct index *table, const char *key, void *value);

const char *scan_format(struct scan *scan, const char *format, ...) PRINTF_LIKE(2);
void scan_add_unique(struct scan *scan, struct strings *list, const char *text);

/* NULL if it is unset, and always in a sysroot. */
const char *scan_variable(const struct scan *scan, const char *name);

/* Likewise, and NULL if it is empty. */
const char *scan_getenv(const struct scan *scan, const char *name);

/* The directories that a variable lists, made absolute. */
struct strings scan_getenv_paths(struct scan *scan, const char *name, const char *separators);

/* A configuration file, or NULL. */
const char *scan_text(struct scan *scan, const char *path);

/* Likewise below $HOME. */
const char *scan_home_text(struct scan *scan, const char *name);

/* paths.c */
const char *path_directory(struct scan *scan, const char *path);
const char *path_absolute(struct scan *scan, const char *path);
bool name_matches(const char *pattern, const char *name);

/* With the links among its directories resolved. The last name stays, since loaders go by it. */
const char *path_canonical(struct scan *scan, const char *path);

/* With all links resolved, or as it is if that fails. */
const char *path_real(struct scan *scan, const char *path);

/* Appends the canonical paths that match @pattern, which may have slashes, below @directory. */
void path_glob(struct scan *scan, const char *directory, const char *pattern,
	       struct strings *paths);

/* Fills in the directories of @scan. */
void paths_discover(struct scan *scan);

/* binary.c */

/* NULL if there is nothing at @path. */
struct binary *binary_at(struct scan *scan, const char *path);
struct binary *binary_in(struct scan *scan, const struct root *root, const char *path);

/* Whether it is an ELF file whose tables could be read. NULL is not. */
bool binary_is_sound(const struct binary *binary);
bool binary_read(const struct binary *binary, uint64_t offset, void *buffer, size_t size);

/*
 * The first string constant that contains @part, or the next one after @previous. It lasts until
 * the constants of another file are asked for.
 */
const char *binary_string(struct scan *scan, const struct binary *binary, const char *part,
			  const char *previous);

/* The release number among its constants, if there is exactly one. */
const char *binary_release(struct scan *scan, struct binary *binary);
