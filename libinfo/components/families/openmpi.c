// SPDX-License-Identifier: BSD-2-Clause
/* Open MPI opens mca_FRAMEWORK_NAME.so, each of which describes itself in a variable. */
#include <elf.h>
#include <endian.h>
#include <string.h>

#include "components/binary.h"
#include "components/component.h"
#include "components/family.h"
#include "components/install.h"
#include "components/paths.h"
#include "source/config.h"
#include "source/elf-symbols.h"
#include "util/ascii.h"
#include "util/text.h"

#define MAX_PARAMETER_FILES 3

/* How mca_FRAMEWORK_NAME_component starts in version 2.1 of the component architecture. */
struct descriptor {
	uint32_t mca_version[3];
	char project[16];
	uint32_t project_version[3];
	char framework[32];
	uint32_t api_version[3];
	char name[64];
	uint32_t version[3];
};

struct parameter_file {
	const char *path, *text;
};

static bool recognize(struct scan *scan, const char *file, struct component *module)
{
	const char *name;

	/* PMIx's modules have names of the same form. */
	if (!name_matches("mca_?*_?*.so", file) || strstr(module->path, "/pmix/mca_"))
		return false;
	file += strlen("mca_");
	name = strchr(file, '_') + 1;
	module->kind = scan_format(scan, "%.*s", (int)(name - file) - 1, file);
	module->name = scan_format(scan, "%.*s", (int)(strlen(name) - strlen(".so")), name);
	return true;
}

static const char *version_text(struct scan *scan, const struct binary *binary,
				const uint32_t version[3])
{
	if (binary->elf.arch.byte_order == ELFDATA2MSB)
		return scan_format(scan, "%u.%u.%u", be32toh(version[0]), be32toh(version[1]),
				   be32toh(version[2]));
	return scan_format(scan, "%u.%u.%u", le32toh(version[0]), le32toh(version[1]),
			   le32toh(version[2]));
}

/* Returns the MCA version, on which the layout of the rest depends, or NULL. */
static const char *read_descriptor(struct scan *scan, const struct binary *binary,
				   const struct elf_variable *variable, struct descriptor *out)
{
	if (!variable || variable->size < sizeof(*out) ||
	    !binary_read(binary, variable->offset, out, sizeof(*out)))
		return NULL;
	out->project[sizeof(out->project) - 1] = '\0';
	out->framework[sizeof(out->framework) - 1] = '\0';
	out->name[sizeof(out->name) - 1] = '\0';
	return version_text(scan, binary, out->mca_version);
}

static const char *descriptor_symbol(struct scan *scan, const char *framework, const char *name)
{
	return scan_format(scan, "mca_%s_%s_component", framework, name);
}

static void inspect_module(struct scan *scan, struct component *module)
{
	const char *symbol = descriptor_symbol(scan, module->kind, module->name);
	struct descriptor descriptor;
	const char *mca = read_descriptor(scan, module->binary,
					  elf_variable(&module->binary->elf, symbol), &descriptor);

	component_require(scan, module, symbol);
	if (!mca)
		return;
	if (!starts_with(mca, "2.1.")) {
		component_fail(scan, module, "%s is made for MCA %s, not 2.1",
			       basename(module->path), mca);
		return;
	}
	module->version = version_text(scan, module->binary, descriptor.version);
	module->abi = version_text(scan, module->binary, descriptor.api_version);
	if (strcmp(descriptor.framework, module->kind) != 0 ||
	    strcmp(descriptor.name, module->name) != 0)
		component_fail(scan, module, "%s calls itself %s %s", basename(module->path),
			       descriptor.framework, descriptor.name);
}

static void inspect_core(struct scan *scan, struct component *core)
{
	static const char *const symbols[] = { "opal_version_string", "orte_version_string",
					       "ompi_version_string", "oshmem_version_string" };
	char text[128] = "";

	for (size_t i = 0; !core->version && i < ARRAY_SIZE(symbols); i++) {
		const struct elf_variable *variable = elf_variable(&core->binary->elf, symbols[i]);
		const char *number;

		if (!variable ||
		    !binary_read(core->binary, variable->offset, text,
				 variable->size < sizeof(text) ? variable->size : sizeof(text) - 1))
			continue;
		/* Some builds have "Open MPI v4.1.4, package: ...". */
		number = text + strcspn(text, DIGITS);
		if (*number)
			core->version =
				scan_format(scan, "%.*s", (int)strcspn(number, ", "), number);
	}
}

static const char *config_directory(struct scan *scan, const struct install *install)
{
	const char *own = path_real(scan, scan_format(scan, "%s/../etc", install->directory));
	const char *text = NULL;

	if (scan_getenv_nonempty(scan, "OPAL_SYSCONFDIR"))
		return scan_getenv_nonempty(scan, "OPAL_SYSCONFDIR");
	while ((text = binary_string(scan, install->core->binary, "/etc/openmpi", text)))
		if (starts_with(text, "/etc/openmpi"))
			return scan_format(scan, "%s", text);
	return own;
}

/* The first of @files overrides the environment, which overrides the other files. */
static const char *parameter(struct scan *scan, const struct parameter_file *files,
			     const char *name, const char **origin)
{
	const char *value = NULL;

	for (int i = 0; !value && i < MAX_PARAMETER_FILES; i++) {
		*origin = files[i].path;
		value = config_mca_value(&scan->arena, files[i].text, name);
		if (!value && !i) {
			*origin = scan_format(scan, "OMPI_MCA_%s", name);
			value = scan_getenv(scan, *origin);
		}
	}
	return value;
}

static void check_selection(struct scan *scan, const struct parameter_file *files,
			    struct component *module)
{
	const char *origin, *list = parameter(scan, files, module->kind, &origin);

	if (!list)
		return;
	if (!config_mca_allows(list, module->name))
		component_deselect(scan, module, "'%s = %s' in %s excludes it%s", module->kind,
				   list, origin, config_line_end_advice(list));
	else if (!module->verdict.reason &&
		 !config_mca_allows(scan_format(scan, "%.*s", (int)strcspn(list, "\r"), list),
				    module->name))
		module->verdict.reason =
			scan_format(scan, "'%s = %s' in %s does not exclude it%s", module->kind,
				    list, origin, config_line_end_advice(list));
}

static void add_built_in(struct scan *scan, const struct install *install,
			 const struct parameter_file *files, const struct component *core)
{
	for (size_t i = 0; binary_is_valid(core->binary) && i < core->binary->elf.variable_count;
	     i++) {
		const struct elf_variable *variable = &core->binary->elf.variables[i];
		struct component *module;
		struct descriptor descriptor;

		/* Others, such as mca_pml_base_selected_component, only have a similar name. */
		if (!name_matches("mca_*_component", variable->name) ||
		    !read_descriptor(scan, core->binary, variable, &descriptor) ||
		    strcmp(variable->name,
			   descriptor_symbol(scan, descriptor.framework, descriptor.name)) != 0)
			continue;
		module = module_add_fileless(
			scan, install, scan_format(scan, "%s", descriptor.framework),
			scan_format(scan, "%s", descriptor.name), core->verdict);
		if (!module)
			return;
		module->path = core->path;
		module->version = version_text(scan, core->binary, descriptor.version);
		module->abi = version_text(scan, core->binary, descriptor.api_version);
		check_selection(scan, files, module);
	}
}

static void find_default_directories(struct scan *scan, const struct install *install,
				     struct strings *directories)
{
	const char *home = scan_getenv_nonempty(scan, "HOME");
	const char *prefix = scan_getenv_nonempty(scan, "OPAL_PREFIX");
	const char *libdir = scan_getenv_nonempty(scan, "OPAL_LIBDIR");
	struct strings libdirs = { 0 };

	*directories = scan_getenv_paths(scan, "OPAL_PKGLIBDIR", ":");
	if (libdir) {
		strings_add(&scan->arena, &libdirs, path_absolute(scan, libdir));
	} else if (prefix) {
		path_glob(scan, path_absolute(scan, prefix), "lib*", &libdirs);
		path_glob(scan, path_absolute(scan, prefix), "lib/*-linux-*", &libdirs);
	} else {
		strings_add(&scan->arena, &libdirs, install->directory);
	}
	if (!directories->count) {
		for_each_string(directory, libdirs) {
			path_glob(scan, directory, "openmpi*", directories);
			path_glob(scan, directory, "openmpi/lib/openmpi*",
				  directories); /* Debian */
		}
	}
	if (home)
		path_glob(scan, home, ".openmpi/components", directories);
}

static void add_modules(struct scan *scan, const struct install *install,
			const struct parameter_file *files, const struct strings *directories,
			const char *unused_because)
{
	struct strings paths = { 0 };

	for_each_string(directory, *directories)
		path_glob(scan, path_absolute(scan, directory), "mca_*.so", &paths);
	for_each_string(path, paths) {
		const char *key =
			scan_format(scan, "openmpi\n%s\n%s", install->directory, basename(path));
		const struct component *earlier = table_get(&scan->listed, key);
		struct component *module =
			module_add(scan, install, (struct module_request){ path });

		if (!module)
			continue;
		if (unused_because)
			component_deselect(scan, module, "%s", unused_because);
		if (earlier)
			component_deselect(scan, module, "%s is found first", earlier->path);
		check_selection(scan, files, module);
		table_put(scan, &scan->listed, key, module);
	}
}

static void find_modules(struct scan *scan, struct install *install)
{
	const char *directory = path_absolute(scan, config_directory(scan, install));
	const char *system = scan_format(scan, "%s/openmpi-mca-params.conf", directory);
	const char *override = scan_format(scan, "%s/openmpi-mca-params-override.conf", directory);
	const struct parameter_file files[MAX_PARAMETER_FILES] = {
		{ override, scan_text(scan, override) },
		{ "~/.openmpi/mca-params.conf", scan_home_text(scan, ".openmpi/mca-params.conf") },
		{ system, scan_text(scan, system) },
	};
	const char *origin, *path = parameter(scan, files, "mca_base_component_path", &origin);
	struct strings chosen = config_split(&scan->arena, path, ":"), standard;
	size_t end = scan->component_count;

	for (size_t i = end - install->core_paths.count; i < end; i++)
		add_built_in(scan, install, files, scan->components[i]);
	find_default_directories(scan, install, &standard);
	add_modules(scan, install, files, &chosen, NULL);
	add_modules(scan, install, files, &standard,
		    path && !strstr(path, "SYSTEM_DEFAULT")
			    ? "mca_base_component_path does not include its directory"
			    : NULL);
}

const struct family openmpi_family = {
	.name = "openmpi",
	/* MPICH's library is libmpi.so.12. */
	.cores = NAMES("libopen-pal.so.[0-9][0-9]", "libopen-rte.so.[0-9][0-9]", "libmpi.so.[2-9]0",
		       "liboshmem.so.[0-9]0"),
	.module_patterns = NAMES("openmpi/mca_*.so"),
	/* Only frameworks' variables: mpirun sets others for each rank, and one is a secret key. */
	.variables = NAMES("OPAL_PREFIX", "OPAL_*DIR", "OMPI_MCA_+([a-z0-9])",
			   "OMPI_MCA_mca_base_component_path"),
	.own_symbols = NAMES("opal_", "orte_", "ompi_", "oshmem_", "mca_base_", "ucs_", "uct_",
			     "ucp_", "ucc_"),
	.lazy = true,
	.shares_version = true,
	.recognize = recognize,
	.inspect_core = inspect_core,
	.inspect_module = inspect_module,
	.find_modules = find_modules,
};
