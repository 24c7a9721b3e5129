// SPDX-License-Identifier: BSD-2-Clause
#include "model/attribute.h"

#include <errno.h>
#include <string.h>

#include "model/context.h"
#include "model/device.h"
#include "source/kernel-tasks.h"
#include "util/ascii.h"
#include "util/text.h"

#define QUOTED_LENGTH 40

/* Where a live device's link in sysfs leads, so that the kernel follows it once. */
static const char *folder_of_device(struct rdmainfo_object *device)
{
	struct device *known = device->data;
	const char *link = device->path;
	char target[PATH_MAX];
	const struct root *root;

	if (known->folder)
		return known->folder;
	root = sysfs_folder_enter(&device->tree->class_folder, &device->tree->ctx->root, &link);
	if (!fs_readlink(root, link, target) && starts_with(target, "../../devices/"))
		known->folder = arena_join(object_arena(device), "/sys", target + strlen("../../"));
	return known->folder = known->folder ?: device->path;
}

static int full_path(struct rdmainfo_object *object, const char *file, char path[PATH_MAX])
{
	struct rdmainfo_object *device = object_ancestor(object, RDMAINFO_DEVICE);
	const char *start = "", *directory = file[0] == '/' || !object->path ? "" : object->path;
	const char *slash = *directory && *file ? "/" : "";

	if (object->tree->ctx->live && device && starts_with(directory, device->path)) {
		start = folder_of_device(device);
		directory += strlen(device->path);
	}
	path[0] = '\0';
	if (strlen(start) + strlen(directory) + strlen(file) + 2 > PATH_MAX)
		return -ENAMETOOLONG;
	stpcpy(stpcpy(stpcpy(stpcpy(path, start), directory), slash), file);
	return 0;
}

/* Gives the root to read from, and shortens @path to suit it. */
static const struct root *nearest_root(struct rdmainfo_object *object, const char **path)
{
	return sysfs_folder_enter(&object->tree->device_folder, &object->tree->ctx->root, path);
}

static ssize_t read_directly(struct rdmainfo_object *object, const char *path,
			     char content[ATTRIBUTE_SIZE])
{
	const struct root *root = nearest_root(object, &path);

	return fs_read(root, path, content, ATTRIBUTE_SIZE);
}

int value_malformed(struct value *out, const char *text, const char *expected)
{
	return value_fail(out, REASON_INVALID, "\"%.*s\" is not %s", QUOTED_LENGTH, text, expected);
}

int value_offline(struct value *out)
{
	return value_fail(out, REASON_OFFLINE, "needs the running machine");
}

int parse_numbered_name(const char *text, struct value *out)
{
	size_t digits = strspn(text, DIGITS);
	const char *name = text + digits + strlen(": ");

	if (!digits || !starts_with(text + digits, ": "))
		return value_malformed(out, text, "a number and a name");
	if (equal_ignoring_case(name, "<unknown>") || equal_ignoring_case(name, "unknown"))
		return value_fail(out, REASON_ABSENT, "the kernel has no name for %.*s",
				  (int)digits, text);
	return value_text(out, name);
}

static bool is_one_line_of_text(const char *text)
{
	for (const char *at = text; *at; at++)
		if (((unsigned char)*at < ' ' && *at != '\t') || *at == '\x7f')
			return false;
	return is_utf8(text);
}

static int interpret(const char *path, char *content, ssize_t length, struct value *out)
{
	const struct rdmainfo_field *field = out->field;
	unsigned int traits = field ? field->traits : 0;
	const char *text;
	uint64_t number;

	if (length < 0)
		return value_error(out, (int)length, path);
	if (strlen(content) != (size_t)length)
		return value_fail(out, REASON_INVALID, "%s: Not text", path);
	text = trim(content);
	if (!*text)
		return value_fail(out, REASON_ABSENT, "%s: Empty", path);
	if (field && !(traits & FIELD_FREE_TEXT) && !is_one_line_of_text(text))
		return value_fail(out, REASON_INVALID, "%s: Not one line of text", path);
	if (field && field->parse)
		return field->parse(text, out);
	if (!field || field->type == RDMAINFO_STRING)
		return value_text(out, text);
	if (!parse_u64(text, &number))
		return value_malformed(out, text, "a number");
	return value_number(out, number);
}

int attribute_interpret(const char *what, const char *text, struct value *out)
{
	char *copy = arena_strdup(object_arena(out->object), text);

	return copy ? interpret(what, copy, (ssize_t)strlen(copy), out) : -ENOMEM;
}

static const char *device_name(struct rdmainfo_object *object)
{
	struct rdmainfo_object *device = object_ancestor(object, RDMAINFO_DEVICE);

	return (device ? object_text(device, "name") : object->path) ?: "";
}

int object_guard(struct rdmainfo_object *object, struct guarded_call *call)
{
	call->device = device_name(object);
	return guard_run(&object->tree->ctx->guard, object_arena(object), call);
}

static int prepare_call(struct guarded_call *call, struct arena *arena, struct value *value,
			const char *file)
{
	char path[PATH_MAX];

	full_path(value->object, file, path);
	*call = (struct guarded_call){ TASK_READ_ATTRIBUTE, arena_strdup(arena, path),
				       strlen(path) + 1, device_name(value->object) };
	if (!call->request)
		return -ENOMEM;
	value->is_pending = true;
	value->call = call;
	return 0;
}

int attribute_finish(struct value *value)
{
	const struct guarded_call *call = value->call;

	guard_await(&value->object->tree->ctx->guard, call);
	value->is_pending = false;
	value->read_ns = call->finished_ns;
	return interpret(call->request, call->reply, call->status ?: (ssize_t)call->reply_size,
			 value);
}

static int read_guarded(const char *file, struct value *out)
{
	struct arena scratch = { 0 };
	struct guarded_call call;
	int error = prepare_call(&call, &scratch, out, file);

	if (!error) {
		guard_start(&out->object->tree->ctx->guard, &scratch, &call, 1);
		error = attribute_finish(out);
	}
	arena_free(&scratch);
	return error;
}

int attribute_read(struct rdmainfo_object *object, const char *file, struct value *out)
{
	char path[PATH_MAX], content[ATTRIBUTE_SIZE];
	ssize_t length;

	if (!file || !out)
		return -ENOMEM;
	if (out->field && out->field->traits & FIELD_FIRMWARE)
		return read_guarded(file, out);
	length = full_path(object, file, path);
	if (!length)
		length = read_directly(object, path, content);
	return interpret(path, content, length, out);
}

const char *attribute_text(struct rdmainfo_object *object, const char *file)
{
	char path[PATH_MAX], content[ATTRIBUTE_SIZE], *text;

	if (!file || full_path(object, file, path) || read_directly(object, path, content) < 0)
		return NULL;
	text = trim(content);
	return *text ? arena_strdup(object_arena(object), text) : NULL;
}

const char *attribute_link_name(struct rdmainfo_object *object, const char *file)
{
	char path[PATH_MAX], target[PATH_MAX];

	if (!file || full_path(object, file, path) ||
	    fs_readlink(&object->tree->ctx->root, path, target))
		return NULL;
	return arena_strdup(object_arena(object), basename(target));
}

bool attribute_exists(struct rdmainfo_object *object, const char *file)
{
	char path[PATH_MAX];
	const char *rest = path;
	const struct root *root =
		file && !full_path(object, file, path) ? nearest_root(object, &rest) : NULL;

	return root && fs_exists(root, rest);
}

struct strings attribute_list(struct rdmainfo_object *object, const char *file, struct value *why)
{
	struct strings names = { 0 };
	char path[PATH_MAX];
	const char *rest = path;
	int error = full_path(object, file, path);
	const struct root *root = nearest_root(object, &rest);

	if (!error)
		error = fs_list(root, rest, object_arena(object), &names);
	if (error && why)
		value_error(why, error, path);
	return names;
}

/* NULL when out of memory. */
static const char *file_of(const struct source *source, struct rdmainfo_object *object)
{
	const char *folder = source->folder ? source->folder(object) : NULL;

	if (!source->folder)
		return source->file;
	return folder ? arena_join(object_arena(object), folder, source->file) : NULL;
}

/* Looking a file up calls no driver. */
static bool is_missing(const struct source *source, struct value *out)
{
	char path[PATH_MAX];
	const char *rest = path;
	const struct root *root;
	struct stat status;

	if (!source->is_optional || full_path(out->object, source->file, path))
		return false;
	root = nearest_root(out->object, &rest);
	if (fs_stat(root, rest, &status) != -ENOENT)
		return false;
	value_error(out, -ENOENT, path);
	return true;
}

static int read_file(const struct source *source, struct value *out)
{
	return is_missing(source, out)
		       ? 0
		       : attribute_read(out->object, file_of(source, out->object), out);
}

static int prefetch_files(const struct source *source, const struct rdmainfo_field *field,
			  struct objects objects, bool wait)
{
	struct arena scratch = { 0 }, *arena = wait ? &scratch : object_arena(objects.items[0]);
	struct value *values[PREFETCH_BATCH];
	struct guarded_call *calls;
	size_t count = 0, prepared = 0;

	/* Other files are read at once, and gain nothing from this. */
	if (!(field->traits & FIELD_FIRMWARE) || source->is_optional)
		return 0;
	for_each_object(object, objects) {
		struct value *value = value_prepare(object, field);

		if (!value)
			return -ENOMEM;
		if (value->reason)
			value_keep(value);
		else
			values[count++] = value;
	}
	calls = arena_alloc(arena, count * sizeof(*calls));
	for (; calls && prepared < count; prepared++) {
		const char *file = file_of(source, values[prepared]->object);

		if (!file || prepare_call(&calls[prepared], arena, values[prepared], file))
			break;
	}
	guard_start(&objects.items[0]->tree->ctx->guard, arena, calls, prepared);
	for (size_t i = 0; i < prepared; i++) {
		if (wait)
			attribute_finish(values[i]);
		value_keep(values[i]);
	}
	arena_free(&scratch);
	return prepared < count ? -ENOMEM : 0;
}

const struct source_type file_source = { .read = read_file, .prefetch = prefetch_files };
