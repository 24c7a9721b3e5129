// SPDX-License-Identifier: BSD-2-Clause
#include "model/attribute.h"

#include <errno.h>
#include <string.h>

#include "model/context.h"
#include "util/text.h"

/* A page, which is the most that sysfs gives, and a NUL. */
#define ATTRIBUTE_SIZE 4097
#define QUOTED_LENGTH 40

static int full_path(const struct rdmainfo_object *object, const char *file, char path[PATH_MAX])
{
	const char *directory = file[0] == '/' || !object->path ? "" : object->path;
	const char *slash = *directory && *file ? "/" : "";

	path[0] = '\0';
	if (strlen(directory) + strlen(file) + 2 > PATH_MAX)
		return -ENAMETOOLONG;
	stpcpy(stpcpy(stpcpy(path, directory), slash), file);
	return 0;
}

/* Gives the root to read from, and shortens @path if it is in the object's device. */
static const struct root *nearest_root(struct rdmainfo_object *object, const char **path)
{
	const struct rdmainfo_object *device = object_ancestor(object, RDMAINFO_DEVICE);
	struct tree *tree = object->tree;

	if (!tree->ctx->live || !device || !device->path || !starts_with(*path, device->path) ||
	    (*path)[strlen(device->path)] != '/')
		return &tree->ctx->root;
	if (tree->recent_device != device) {
		root_close(&tree->recent_directory);
		tree->recent_device =
			root_open(&tree->recent_directory, device->path) ? NULL : device;
		tree->recent_directory.is_shortcut = true;
	}
	if (!tree->recent_device)
		return &tree->ctx->root;
	*path += strlen(device->path) + 1;
	return &tree->recent_directory;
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
	size_t digits = strspn(text, "0123456789");
	const char *name = text + digits + strlen(": ");

	if (!digits || !starts_with(text + digits, ": "))
		return value_malformed(out, text, "a number and a name");
	if (!strcasecmp(name, "<unknown>") || !strcasecmp(name, "unknown"))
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

static int read_in_worker(struct worker *worker, const void *path)
{
	char content[ATTRIBUTE_SIZE];
	ssize_t length = fs_read(worker->root, path, content, sizeof(content));

	if (length < 0)
		return (int)length;
	worker->reply = arena_copy(&worker->scratch, content, (size_t)length);
	if (!worker->reply)
		return -ENOMEM;
	worker->reply_size = (size_t)length;
	return 0;
}

static const char *device_name(struct rdmainfo_object *object)
{
	struct rdmainfo_object *device = object_ancestor(object, RDMAINFO_DEVICE);

	return (device ? object_text(device, "name") : object->path) ?: "";
}

void object_guard(struct rdmainfo_object *object, struct guarded_call *call)
{
	call->device = device_name(object);
	guard_run(&object->tree->ctx->guard, object_arena(object), call, 1);
}

/* With no @file, each value's field names its own. */
static int begin(struct value *const *values, size_t count, const char *file, struct arena *arena)
{
	struct guarded_call *calls = arena_alloc(arena, count * sizeof(*calls));

	for (size_t i = 0; calls && i < count; i++) {
		char path[PATH_MAX];

		full_path(values[i]->object, file ?: values[i]->field->file, path);
		calls[i] = (struct guarded_call){ .job = read_in_worker,
						  .request = arena_strdup(arena, path),
						  .request_size = strlen(path) + 1,
						  .device = device_name(values[i]->object) };
	}
	if (!calls || arena->exhausted)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		values[i]->is_pending = true;
		values[i]->call = &calls[i];
	}
	guard_start(&values[0]->object->tree->ctx->guard, LANE_QUICK, arena, calls, count);
	return 0;
}

int attribute_begin(struct value *const *values, size_t count, struct arena *arena)
{
	return begin(values, count, NULL, arena);
}

int attribute_finish(struct value *value)
{
	const struct guarded_call *call = value->call;

	guard_await(&value->object->tree->ctx->guard, LANE_QUICK, call);
	value->is_pending = false;
	return interpret(call->request, call->reply, call->status ?: (ssize_t)call->reply_size,
			 value);
}

static int read_guarded(const char *file, struct value *out)
{
	struct arena scratch = { 0 };
	int error = begin(&out, 1, file, &scratch) ?: attribute_finish(out);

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
