// SPDX-License-Identifier: BSD-2-Clause
/* Components as objects of the model. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "components/family.h"
#include "source/process.h"

static const char *const status_names[] = {
	[STATUS_LOADED] = "loaded",
	[STATUS_LOADABLE] = "loadable",
	[STATUS_NOT_SELECTED] = "not_selected",
	[STATUS_NEEDS_ENVIRONMENT] = "needs_environment",
	[STATUS_UNKNOWN] = "unknown",
	[STATUS_RUNTIME_ABSENT] = "runtime_absent",
	[STATUS_CANNOT_LOAD] = "cannot_load",
};

static void set_text(struct rdmainfo_object *row, const char *key, const char *text)
{
	if (text)
		value_text(object_set(row, key), text);
}

static void add_row(struct rdmainfo_object *host, const struct component *component)
{
	struct rdmainfo_object *row = object_add(host, RDMAINFO_COMPONENT);

	set_text(row, "family", component->family->name);
	set_text(row, "kind", component->kind);
	set_text(row, "name", component->name);
	set_text(row, "path", component->path);
	set_text(row, "status", status_names[component->verdict.status]);
	set_text(row, "reason", component->verdict.reason);
	set_text(row, "core", component->core);
	set_text(row, "abi", component->abi);
	set_text(row, "selected_by", component->selected_by);
	set_text(row, "version", component->version);
	if (component->version)
		value_bool(object_set(row, "version_inherited"), component->version_inherited);
	else if (component->replaced && component->binary && component->binary->error)
		value_fail(object_set(row, "version"), REASON_DENIED,
			   "only root can read a file that has been replaced");
	else
		value_fail(object_set(row, "version"), REASON_ABSENT, "the files do not tell it");
	if (strcmp(component->kind, "provider") == 0 && component->family == &verbs_family)
		value_texts(object_set(row, "devices"), &component->devices);
	if (component->pid) {
		value_number(object_set(row, "pid"), (uint64_t)component->pid);
		value_bool(object_set(row, "replaced"), component->replaced);
		set_text(row, "command", component->command);
	}
}

/* A mapping outranks the prediction for the same file, and takes what only that knows. */
static void take_prediction(struct scan *scan, size_t first, struct component *mapped)
{
	for (size_t i = first; !mapped->replaced && i < scan->component_count; i++) {
		struct component *predicted = scan->components[i];

		if (!predicted->real_path || predicted->family != mapped->family ||
		    strcmp(predicted->real_path, mapped->path) != 0)
			continue;
		predicted->superseded = true;
		mapped->selected_by = predicted->selected_by;
		mapped->devices = predicted->devices;
		if (!mapped->version) {
			mapped->version = predicted->version;
			mapped->version_inherited = predicted->version_inherited;
		}
		for (size_t k = i + 1; !predicted->core && k < scan->component_count; k++)
			if (scan->components[k]->core == predicted->path)
				scan->components[k]->core = mapped->path;
	}
}

static void find_program(struct scan *scan, pid_t pid)
{
	const char *path = process_link(&scan->ctx->root, pid, "exe", &scan->arena);
	struct image program = { path, path, path ? binary_at(scan, path) : NULL };

	if (binary_is_sound(program.binary))
		scan->program = arena_copy(&scan->arena, &program, sizeof(program));
}

static void scan_installed(struct scan *scan)
{
	pid_t pid = scan->ctx->job.pid;
	struct strings mapped_paths = { 0 };
	size_t mapped;

	paths_discover(scan);
	if (pid) {
		find_program(scan, pid);
		loaded_scan_process(scan, pid, scan->root);
	}
	mapped = scan->component_count;
	for (size_t i = 0; i < mapped; i++)
		strings_add(&scan->arena, &mapped_paths, scan->components[i]->path);
	for (const struct family *const *family = families; *family; family++)
		if (family_is_wanted(scan, *family))
			install_scan_family(scan, *family, &mapped_paths);
	for (size_t i = 0; i < mapped; i++)
		take_prediction(scan, mapped, scan->components[i]);
}

static int scan_components(struct rdmainfo_object *host, struct value *why)
{
	struct scan scan;
	bool exhausted;

	scan_open(&scan, host);
	scan.why = why;
	if (scan.options->all_processes)
		loaded_scan_all(&scan);
	else
		scan_installed(&scan);
	for (size_t i = 0; !scan.arena.exhausted && i < scan.component_count; i++)
		if (!scan.components[i]->superseded)
			add_row(host, scan.components[i]);
	exhausted = scan.arena.exhausted;
	scan_close(&scan);
	return exhausted ? -ENOMEM : 0;
}

static const struct rdmainfo_field component_fields[] = {
	{ "family", .help = "the stack that it belongs to", .traits = FIELD_IDENTITY },
	{ "kind", .help = "core, or the stack's own word for this sort of module",
	  .traits = FIELD_IDENTITY },
	{ "name", .help = "its name within the stack", .traits = FIELD_IDENTITY },
	{ "version", .help = "its release" },
	{ "version_inherited", "inherited", "whether the release is taken from a core library",
	  RDMAINFO_BOOL },
	{ "abi", .help = "the interface versions that it offers or needs" },
	{ "status", .help = "loaded, loadable, not_selected, needs_environment, runtime_absent, "
			    "cannot_load or unknown" },
	{ "reason", .help = "why it has that status" },
	{ "path", .help = "its file", .traits = FIELD_IDENTITY },
	{ "core", .help = "the file of the core library that it belongs to",
	  .traits = FIELD_IDENTITY },
	{ "selected_by", .help = "the configuration line or the variable that names it" },
	{ "devices", .help = "the devices that a verbs provider serves", .type = RDMAINFO_STRINGS },
	{ "pid", .help = "the process that has it mapped", .type = RDMAINFO_NUMBER,
	  .traits = FIELD_VOLATILE },
	{ "command", .help = "the name of that process", .traits = FIELD_VOLATILE },
	{ "replaced", .help = "whether the file was replaced or removed since it was mapped",
	  .type = RDMAINFO_BOOL },
	{ 0 },
};

const struct kind component_kind = {
	.id = RDMAINFO_COMPONENT,
	.name = "components",
	.parents = KIND_BIT(RDMAINFO_HOST),
	.fields = FIELD_TABLES(component_fields),
	.scan = scan_components,
};

static bool steers_loading(const char *name)
{
	if (strcmp(name, "LD_LIBRARY_PATH") == 0 || strcmp(name, "LD_PRELOAD") == 0)
		return true;
	for (const struct family *const *family = families; *family; family++)
		for (const char *const *pattern = (*family)->variables; pattern && *pattern;
		     pattern++)
			if (!fnmatch(*pattern, name, FNM_EXTMATCH))
				return true;
	return false;
}

static int read_environment(struct rdmainfo_object *host, struct value *out)
{
	const struct rdmainfo_ctx *ctx = host->tree->ctx;
	char *const *at = ctx->job.pid ? ctx->job.environment : environ;
	struct strings settings = { 0 };

	for (; ctx->live && at && *at; at++) {
		char name[64];

		snprintf(name, sizeof(name), "%.*s", (int)strcspn(*at, "="), *at);
		if (steers_loading(name) && strings_add(object_arena(host), &settings, *at))
			return -ENOMEM;
	}
	strings_sort(&settings);
	return value_texts(out, &settings);
}

static int read_unreadable(struct rdmainfo_object *host, struct value *out)
{
	const struct rdmainfo_ctx *ctx = host->tree->ctx;
	uint64_t count = 0;
	struct pids pids;

	if (!ctx->live)
		return value_fail(out, REASON_OFFLINE, "only the running machine has processes");
	pids = process_list(&ctx->root, object_arena(host));
	for (size_t i = 0; i < pids.count; i++)
		count += process_is_denied(&ctx->root, pids.items[i]);
	return value_number(out, count);
}

const struct rdmainfo_field host_component_fields[] = {
	{ "component_environment", .help = "the variables that components were judged under",
	  .type = RDMAINFO_STRINGS, .read = read_environment },
	{ "unreadable_processes", .help = "how many processes the caller may not look into",
	  .type = RDMAINFO_NUMBER, .traits = FIELD_VOLATILE, .read = read_unreadable },
	{ 0 },
};
