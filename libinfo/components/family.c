// SPDX-License-Identifier: BSD-2-Clause
#include "components/family.h"

#include <string.h>

const struct family *const families[] = {
	&verbs_family,
	&ucc_family,
	&ucx_family,
	&nccl_family,
	&rccl_family,
	&libfabric_family,
	&openmpi_family,
	&oclgrind_family,
	&ibsim_family,
	&kernel_family,
	NULL,
};

bool family_is_wanted(const struct scan *scan, const struct family *family)
{
	const struct strings *wanted = &scan->options->families;

	return !wanted->count || strings_contain(wanted, family->name);
}

bool family_recognize_core(struct scan *scan, const char *file, struct component *core)
{
	for (const char *const *pattern = core->family->cores; pattern && *pattern; pattern++) {
		size_t stem = strcspn(*pattern, ".[");
		char longer[NAME_MAX];

		/* A mapped file goes by its real name, which has more numbers. */
		snprintf(longer, sizeof(longer), "%s.*", *pattern);
		if (!name_matches(*pattern, file) && !name_matches(longer, file))
			continue;
		core->kind = "core";
		core->name = scan_format(scan, "%.*s", (int)(stem - ((*pattern)[stem - 1] == '-')),
					 *pattern);
		return true;
	}
	return false;
}

struct component *component_add(struct scan *scan, const struct component *component)
{
	struct component *copy = arena_copy(&scan->arena, component, sizeof(*copy));
	struct component **all = arena_extend(&scan->arena, scan->components, scan->component_count,
					      sizeof(struct component *));

	if (!copy || !all)
		return NULL;
	all[scan->component_count++] = copy;
	scan->components = all;
	return copy;
}

void component_fail(struct scan *scan, struct component *component, const char *format, ...)
{
	va_list arguments;

	if (component->verdict.final)
		return;
	va_start(arguments, format);
	component->verdict = (struct verdict){ STATUS_CANNOT_LOAD,
					       arena_vprintf(&scan->arena, format, arguments) };
	va_end(arguments);
}

void component_deselect(struct scan *scan, struct component *component, const char *format, ...)
{
	struct verdict *verdict = &component->verdict;
	va_list arguments;
	const char *why;

	if (verdict->final || verdict->status == STATUS_NOT_SELECTED)
		return;
	va_start(arguments, format);
	why = arena_vprintf(&scan->arena, format, arguments);
	va_end(arguments);
	if (why && verdict->reason)
		why = scan_format(scan, "%s; besides, %s", why, verdict->reason);
	*verdict = (struct verdict){ STATUS_NOT_SELECTED, why };
}

void component_require(struct scan *scan, struct component *component, const char *symbol)
{
	if (!elf_may_export(&component->binary->elf, symbol))
		component_fail(scan, component, "%s does not export the symbol %s",
			       basename(component->path), symbol);
}
