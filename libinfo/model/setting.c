// SPDX-License-Identifier: BSD-2-Clause
/* The variables by which NCCL and UCX choose ports, from the environment and from their files. */
#include <ctype.h>
#include <errno.h>
#include <pwd.h>
#include <string.h>

#include "model/context.h"
#include "model/health.h"
#include "util/text.h"

#define MAX_FILE_SIZE ((size_t)1 << 20)
#define NCCL_MAX_VALUE 1023
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* No other variable is recorded, so that a snapshot can hold no secret. */
static const char *const names[] = {
	"NCCL_DMABUF_ENABLE",
	"NCCL_IB_ADDR_FAMILY",
	"NCCL_IB_ADDR_RANGE",
	"NCCL_IB_DISABLE",
	"NCCL_IB_GID_INDEX",
	"NCCL_IB_HCA",
	"NCCL_IB_PKEY",
	"NCCL_IB_ROCE_VERSION_NUM",
	"NCCL_IB_ROUTABLE_FLID_GID_INDEX",
	"NCCL_NET",
	"NCCL_NET_GDR_LEVEL",
	"UCX_IB_GID_INDEX",
	"UCX_IB_GPU_DIRECT_RDMA",
	"UCX_IB_PKEY",
	"UCX_IB_ROCE_SUBNETS",
	"UCX_NET_DEVICES",
	"UCX_TLS",
};

struct rdmainfo_object *setting_find(struct rdmainfo_object *host, const char *name)
{
	struct objects settings = object_children(host, RDMAINFO_SETTING);

	for_each_object(setting, settings)
		if (object_is(setting, "name", name) && object_text(setting, "value"))
			return setting;
	return NULL;
}

/* Gives the place for the value. */
static struct value *add_setting(struct rdmainfo_object *host, const char *name, const char *source)
{
	struct rdmainfo_object *setting = object_add(host, RDMAINFO_SETTING);

	value_constant(object_set(setting, "name"), name);
	value_text(object_set(setting, "source"), source);
	return object_set(setting, "value");
}

static void add_values(struct rdmainfo_object *host, const char *const *values, const char *source)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (values[i] && !setting_find(host, names[i]))
			value_text(add_setting(host, names[i], source), values[i]);
}

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static bool mentions(const char *text, const char *name)
{
	const char *at = strcasestr(text, name);

	return at && !memchr(text, '#', (size_t)(at - text)) &&
	       (at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(name)]);
}

/* NCCL trims nothing, not even a carriage return, and keeps the first value that it finds. */
void settings_parse_nccl(struct rdmainfo_object *host, char *text, const char *path)
{
	const char *values[ARRAY_SIZE(names)] = { 0 }, *misspelt[ARRAY_SIZE(names)] = { 0 };

	for (char *value; (value = strsep(&text, "\n"));) {
		const char *name = strsep(&value, "=");

		if (value && strlen(value) > NCCL_MAX_VALUE)
			value[NCCL_MAX_VALUE] = '\0';
		for (size_t i = 0; value && i < ARRAY_SIZE(names); i++) {
			if (!starts_with(names[i], "NCCL_") || values[i])
				continue;
			if (!strcmp(name, names[i]))
				values[i] = value;
			else if (mentions(name, names[i]))
				misspelt[i] = name;
		}
	}
	add_values(host, values, path);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (misspelt[i] && !setting_find(host, names[i]))
			value_fail(add_setting(host, names[i], path), REASON_INVALID,
				   "NCCL ignores the line, which must start with exactly \"%s=\"%s",
				   names[i],
				   starts_with(misspelt[i], BYTE_ORDER_MARK)
					   ? " and has a byte order mark"
					   : "");
}

static bool is_ucx_condition(const char *name)
{
	return !strcmp(name, "CPU vendor") || !strcmp(name, "CPU model") ||
	       !strcmp(name, "Product name");
}

/* An INI file, in which the last value counts. Sections for certain machines are left out. */
void settings_parse_ucx(struct rdmainfo_object *host, char *text, const char *path)
{
	const char *values[ARRAY_SIZE(names)] = { 0 };
	bool conditional = false;

	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	for (char *value; (value = strsep(&text, "\n"));) {
		const char *name = trim(strsep(&value, "=:"));

		conditional = *name != '[' && (conditional || is_ucx_condition(name));
		if (!value || conditional || !starts_with(name, "UCX_"))
			continue;
		for (char *at = value; *at; at++)
			if (isspace((unsigned char)at[0]) && at[1] == ';')
				at[1] = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			if (!strcmp(name, names[i]))
				values[i] = trim(value);
	}
	add_values(host, values, path);
}

struct search {
	struct rdmainfo_object *host;
	struct value *why;
	char directory[PATH_MAX]; /* the job's working one */
	void (*parse)(struct rdmainfo_object *host, char *text, const char *path);
};

/* @file is put after @place, which may be NULL or relative. */
static void read_file(struct search *search, const struct root *root, const char *place,
		      const char *file)
{
	struct arena *arena = object_arena(search->host);
	const char *path;
	ssize_t size;
	char *text;

	if (!place || !*place)
		return;
	path = *place == '/' ? arena_printf(arena, "%s%s", place, file)
			     : arena_printf(arena, "%s/%s%s", search->directory, place, file);
	size = path ? fs_load(root, path, MAX_FILE_SIZE, arena, &text) : -ENOMEM;
	if (size >= 0)
		search->parse(search->host, text, path);
	if (size >= 0 && strlen(text) != (size_t)size)
		value_fail(search->why, REASON_INVALID, "%s: Not plain text; save it as UTF-8",
			   path);
	/* The stacks pass over a file that they cannot open, and /dev/null, without a word. */
	else if (size < 0 && size != -ENOENT && size != -ENOTDIR && size != -EACCES &&
		 size != -FS_NOT_REGULAR)
		value_error(search->why, (int)size, path);
}

/* NCCL asks the user database, not $HOME. */
static const char *nccl_home(struct rdmainfo_object *host)
{
	const struct rdmainfo_ctx *ctx = host->tree->ctx;
	struct passwd entry, *found = NULL;
	uint64_t user = getuid();
	char buffer[PATH_MAX];

	if (ctx->job.pid)
		job_id(host, "Uid:", JOB_REAL_ID, &user);
	if (ctx->live)
		getpwuid_r((uid_t)user, &entry, buffer, sizeof(buffer), &found);
	return found ? arena_strdup(object_arena(host), found->pw_dir)
		     : job_getenv(&ctx->job, "HOME");
}

static int scan_settings(struct rdmainfo_object *host, struct value *why)
{
	static const struct root own_root = { .fd = -1 };
	const struct job *job = &host->tree->ctx->job;
	/* A variable names a file of the job's, which for a tree is the caller. */
	const struct root *named_root = job->pid ? &job->root : &own_root;
	const char *values[ARRAY_SIZE(names)], *nccl_file = job_getenv(job, "NCCL_CONF_FILE");
	struct search search = { host, why, .parse = settings_parse_nccl };
	char link[64];

	snprintf(link, sizeof(link), "/proc/%d/cwd", (int)job->pid);
	fs_readlink(&own_root, job->pid ? link : "/proc/self/cwd", search.directory);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		values[i] = job_getenv(job, names[i]);
	add_values(host, values, "environment");

	if (nccl_file && *nccl_file)
		read_file(&search, named_root, nccl_file, "");
	else
		read_file(&search, &job->root, nccl_home(host), "/.nccl.conf");
	read_file(&search, &job->root, "/etc", "/nccl.conf");

	search.parse = settings_parse_ucx;
	if (host->tree->ctx->live)
		read_file(&search, &job->root, search.directory, "/ucx.conf");
	read_file(&search, named_root, job_getenv(job, "UCX_CONFIG_DIR"), "/ucx.conf");
	read_file(&search, &job->root, job_getenv(job, "HOME"), "/ucx.conf");
	read_file(&search, &job->root, "/etc/ucx", "/ucx.conf");
	return 0;
}

static const struct rdmainfo_field setting_fields[] = {
	{ "name", .help = "name of the variable", .traits = FIELD_IDENTITY },
	{ "value", .help = "its value" },
	{ "source", .help = "environment, or the file that sets it", .traits = FIELD_IDENTITY },
	{ 0 },
};

const struct kind setting_kind = {
	.id = RDMAINFO_SETTING,
	.name = "settings",
	.parents = KIND_BIT(RDMAINFO_HOST),
	.fields = FIELD_TABLES(setting_fields),
	.scan = scan_settings,
};
