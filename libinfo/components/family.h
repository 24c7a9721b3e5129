// SPDX-License-Identifier: BSD-2-Clause
/* What a communication stack must tell about itself, and what it gets to work with. */
#pragma once

#include "components/linker.h"

struct component {
	const struct family *family;
	const char *kind, *name;
	const char *path;
	const char *core; /* the path of the row that it belongs below */
	const char *version;
	bool version_inherited;
	const char *abi;
	const char *selected_by;
	struct strings devices;
	struct verdict verdict;

	struct binary *binary;	   /* NULL if the file is gone */
	const char *real_path;	   /* with links resolved */
	const struct image *scope; /* with it loaded */

	pid_t pid;
	const char *command;
	bool replaced;
	bool superseded; /* by a row for the same file as it is mapped */
};

/* The core libraries of a family that share a directory. */
struct install {
	const struct family *family;
	const char *directory;
	struct strings core_paths;
	struct component *core;	   /* the one that loads the modules; NULL if there is none */
	const struct image *image; /* the same, if its file is sound */
	const struct image *scope;
	size_t kept;		/* modules in that scope */
	struct verdict verdict; /* of that core, before any talk of selection */
	const char *version;
	struct strings hints;
};

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Any member but the name may be left out. */
struct family {
	const char *name;
	const char *const *cores;     /* patterns of file names; the first loads the modules */
	const char *subdirectory;     /* where the cores are, if not among the other libraries */
	const char *const *strays;    /* patterns that find modules where there is no core */
	const char *const *variables; /* patterns of the environment variables that count */
	const char *const *own_symbols;
	bool lazy;	     /* modules are opened with RTLD_LAZY */
	bool shares_version; /* modules are released with the core */

	/* Sets the kind and the name if @file, the last part of its path, names a module. */
	bool (*recognize)(struct scan *scan, const char *file, struct component *module);
	/* Likewise from its symbols, for plugins that may have any name. */
	bool (*recognize_plugin)(struct scan *scan, struct component *module);

	/* Take the version and the ABI from a sound file, and may fail it for a missing marker. */
	void (*inspect_core)(struct scan *scan, struct component *core);
	void (*inspect_module)(struct scan *scan, struct component *module);

	/* Does what the core's loader does, with module_add(). */
	void (*find_modules)(struct scan *scan, struct install *install);
	/* Runs once, after that, for what belongs to no core. @cores is how many there were. */
	void (*find_others)(struct scan *scan, const struct family *family, size_t cores);
};

extern const struct family verbs_family, ucc_family, ucx_family, nccl_family, rccl_family,
	libfabric_family, openmpi_family, oclgrind_family, ibsim_family, kernel_family;

/* Ends with NULL. */
extern const struct family *const families[];

bool family_is_wanted(const struct scan *scan, const struct family *family);

/* Sets the kind and the name if @file names a core library of the component's family. */
bool family_recognize_core(struct scan *scan, const char *file, struct component *core);

/* Appends a copy to the result. NULL when out of memory. */
struct component *component_add(struct scan *scan, const struct component *component);

/* These leave a final verdict alone. */
void component_fail(struct scan *scan, struct component *component, const char *format, ...)
	PRINTF_LIKE(3);
void component_deselect(struct scan *scan, struct component *component, const char *format, ...)
	PRINTF_LIKE(3);

/* Fails it unless it exports the symbol that its loader will look up. */
void component_require(struct scan *scan, struct component *component, const char *symbol);

/* Lists the cores and modules of a family. @mapped are those of the process in question. */
void install_scan_family(struct scan *scan, const struct family *family,
			 const struct strings *mapped);

/* An install with no core, for modules that are found without one. */
struct install install_without_core(struct scan *scan, const struct family *family,
				    const char *directory);

struct module_request {
	const char *path;
	const char *kind, *name; /* if not from the family's `recognize` */
	bool opened_by_name;
	bool needs_program; /* takes symbols from the program that loads it */
};

/* Judges a module and lists it. NULL if it is not recognized, or if the install has it already. */
struct component *module_add(struct scan *scan, const struct install *install,
			     struct module_request request);

/* A row with no file of its own: a part of the core, or a module that is named but not there. */
struct component *module_add_fileless(struct scan *scan, const struct install *install,
				      const char *kind, const char *name, struct verdict verdict);

/* The file that dlopen(@name) in the core would come upon, though it be foreign or broken. */
const char *module_find(struct scan *scan, const struct install *install, const char *name);

/* Lets later modules use the libraries that @module brought in. */
void install_keep_loaded(struct install *install, const struct component *module);

/* Appends what process @pid has mapped. */
void loaded_scan_process(struct scan *scan, pid_t pid, const struct root *root);
void loaded_scan_all(struct scan *scan);

/* The names of the families whose cores a process has mapped. */
int loaded_families(struct scan *scan, pid_t pid, struct strings *names);
