// SPDX-License-Identifier: BSD-2-Clause
/* Works out what dlopen() would do, from the files alone. */
#pragma once

#include "components/scan.h"

/* From the best to the worst, as far as they can be compared. */
enum status {
	STATUS_LOADED,
	STATUS_LOADABLE,
	STATUS_NOT_SELECTED,
	STATUS_NEEDS_ENVIRONMENT,
	STATUS_UNKNOWN,
	STATUS_RUNTIME_ABSENT,
	STATUS_CANNOT_LOAD,
};

struct verdict {
	enum status status;
	const char *reason; /* may be NULL if it loads */
	bool final;	    /* the file or its core is broken, so nothing else about it matters */
};

/* A file in the imagined process. The newest one, with those before it, is a scope. */
struct image {
	const char *name; /* that it was asked for by */
	const char *path;
	struct binary *binary;
	const struct image *needed_by;
	const struct image *previous;
	bool opened; /* by dlopen(), and not as a dependency */
};

struct library_search {
	const char *name;
	const struct image *from;    /* whose run paths count; may be NULL */
	const struct elf_arch *arch; /* or NULL for any */
	const struct strings *ahead; /* directories as if first in LD_LIBRARY_PATH; may be NULL */

	const char *path; /* what ended the search, sound or not */
	struct binary *binary;
	const char *foreign_path; /* the first that was skipped for its architecture */
	const char *doubt;	  /* why "not found" may be wrong */
};

bool library_find(struct scan *scan, struct library_search *search);

struct link_request {
	const char *path;
	const struct image *scope; /* what is loaded already */
	const struct image *core;  /* that opens it, and whose architecture it must have; or NULL */
	bool opened_by_name;	   /* so that the core's DT_RPATH reaches what it needs */
	bool lazy;
	/* Where a library is taken from without a search: those installed with the core. */
	const struct strings *companions;
	/* Directories that the user may have left out of the environment. */
	const struct strings *hints;
	/* How the symbols start that the stack's own libraries must define. NULL checks none. */
	const char *const *own_symbols;
};

/* Gives the verdict, and in @scope what would then be loaded: no more than before, on a failure. */
struct verdict link_judge(struct scan *scan, const struct link_request *request,
			  const struct image **scope);

/* Between linker.c and symbols.c: the images from @newest back to the request's scope are new. */
const char *image_chain(struct scan *scan, const struct image *image);
const struct image *scope_find(const struct image *scope, const char *name);
struct verdict link_check_symbols(struct scan *scan, const struct link_request *request,
				  const struct image *newest);
