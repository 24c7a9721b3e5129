// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/redact/redact.h"

#include <errno.h>
#include <inttypes.h>

#include "model/context.h"
#include "snapshot/redact/addresses.h"
#include "snapshot/redact/file-paths.h"
#include "source/machine.h"
#include "util/ascii.h"
#include "util/text.h"

#define FIRST_USER_ID 70001

struct redactor {
	struct names names;
	struct addresses addresses;
	struct index texts; /* the replacement of each, since most messages repeat */
	struct index user_ids;
	int64_t user_count;
	bool failed;
};

struct redactor *redactor_new(void)
{
	struct redactor *redactor = calloc(1, sizeof(*redactor));

	if (redactor)
		redactor->addresses.map.arena = &redactor->addresses.known.arena;
	return redactor;
}

int redactor_free(struct redactor *redactor)
{
	struct index *indexes[] = { &redactor->names.index, &redactor->addresses.known,
				    &redactor->texts, &redactor->user_ids };
	bool failed = redactor->failed;

	for (size_t i = 0; i < ARRAY_SIZE(indexes); i++) {
		failed |= indexes[i]->arena.exhausted;
		index_free(indexes[i]);
	}
	free(redactor);
	return failed ? -ENOMEM : 0;
}

/* The kernel's own for the software devices, by which their providers are found. */
static bool is_default_description(const char *text)
{
	return !strcmp(text, "rxe") || !strcmp(text, "Software iWARP stack");
}

/* Most are "HOST DEVICE", and those of managed switches "MF0;HOST:MODEL/U1". */
static void learn_description(struct names *names, const char *text)
{
	const char *host = starts_with(text, "MF0;") ? text + strlen("MF0;") : text;
	size_t length = strcspn(host, " :/");

	/* Not a device's name, such as mlx5_0. */
	if (!memchr(host, '_', length) || !is_common_file_name(host, length))
		names_add_host(names, host, length);
	if (host[length])
		names_add(names, NAME_DESCRIPTION, text, strlen(text));
}

/* A directory service adds its domain, as in DOMAIN\NAME or NAME@DOMAIN. */
static void learn_user(struct names *names, const char *text)
{
	const char *backslash = strchr(text, '\\'), *name = backslash ? backslash + 1 : text;

	names_add(names, NAME_USER, text, strlen(text));
	names_add(names, NAME_USER, name, strcspn(name, "@"));
}

static void learn_text(struct redactor *redactor, enum sensitivity sensitivity, const char *text)
{
	switch (sensitivity) {
	case SENSITIVE_HOST:
		/* It gets the first replacement even if it is not searched for. */
		name_replacement(&redactor->names, NAME_HOST, text, strlen(text));
		names_add_host(&redactor->names, text, strlen(text));
		break;
	case SENSITIVE_DESCRIPTION:
		if (!is_default_description(text))
			learn_description(&redactor->names, text);
		break;
	case SENSITIVE_USER:
		learn_user(&redactor->names, text);
		break;
	case SENSITIVE_SERIAL:
	case SENSITIVE_BOOT_ID:
		names_add(&redactor->names, NAME_SERIAL, text, strlen(text));
		break;
	case SENSITIVE_ADDRESS:
		addresses_note_address(&redactor->addresses, text);
		break;
	case SENSITIVE_SUBNET_PREFIX:
		addresses_note_subnet_prefix(&redactor->addresses, text);
		break;
	case SENSITIVE_TEXT:
		add_owners_of_homes(&redactor->names, text);
		break;
	case NOT_SENSITIVE:
		addresses_note_other(&redactor->addresses, text);
		break;
	}
}

void redactor_learn(struct redactor *redactor, struct rdmainfo_object *object,
		    const struct rdmainfo_field *field)
{
	const struct value *value = object_value(object, field);

	if (!value->reason && field->type == RDMAINFO_STRING)
		learn_text(redactor, field->sensitive, value->text);
	for (size_t i = 0; !value->reason && field->type == RDMAINFO_STRINGS && value->texts[i];
	     i++)
		learn_text(redactor, field->sensitive, value->texts[i]);
}

/*
 * No field has the job's user unless it holds a device, but its variables may name it. A stored
 * snapshot has no job, and is most often redacted by the user who took it.
 */
void redactor_learn_job(struct redactor *redactor, struct rdmainfo_object *host)
{
	const struct job *job = &host->tree->ctx->job;
	const char *users[] = { job_getenv(job, "USER"), job_getenv(job, "LOGNAME"),
				job_getenv(job, "SUDO_USER"), NULL };
	uid_t uid;

	if (host->tree->ctx->live && job_real_uid(job, object_arena(host), &uid))
		users[ARRAY_SIZE(users) - 1] = machine_account(object_arena(host), uid).name;
	for (size_t i = 0; i < ARRAY_SIZE(users); i++)
		if (users[i])
			learn_user(&redactor->names, users[i]);
}

/* Writes what is at @at, or its replacement, and gives the place after it. */
static const char *write_next(struct redactor *redactor, const char *text, const char *at,
			      FILE *out)
{
	size_t length = replace_address(&redactor->addresses, text, at, out)
				?: replace_name(&redactor->names, text, at, out);

	if (!length)
		fputc(*at, out);
	return at + (length ?: 1);
}

static const char *write_path(struct redactor *redactor, const char *text, const char *at,
			      const char *end, FILE *out)
{
	bool is_system = is_system_path(at);

	while (at < end) {
		const char *next = memchr(at, '/', (size_t)(end - at)) ?: end;
		size_t length = (size_t)(next - at);

		if (!is_system && !is_common_file_name(at, length)) {
			fputs(name_replacement(&redactor->names, NAME_FILE, at, length) ?: "", out);
			at = next;
		}
		while (at < next + (next < end))
			at = write_next(redactor, text, at, out);
	}
	return at;
}

static const char *text_replacement(struct redactor *redactor, const char *text)
{
	const char **known = index_get(&redactor->texts, NULL, text, sizeof(*known));
	char *written = NULL;
	size_t size;
	FILE *out;
	bool failed;

	if (!known || *known || !(out = open_memstream(&written, &size)))
		return known ? *known : NULL;
	for (const char *at = text; *at;) {
		size_t length = length_of_path(text, at);

		at = length ? write_path(redactor, text, at, at + length, out)
			    : write_next(redactor, text, at, out);
	}
	failed = ferror(out);
	if (!fclose(out) && !failed && written)
		*known = arena_strdup(&redactor->texts.arena, written);
	free(written);
	return *known;
}

/* Folded to 16 bits: enough to tell boots apart, and too few to identify one. */
static const char *boot_id_replacement(struct redactor *redactor, const char *text)
{
	unsigned int folded = 0, digits = 0;

	for (; *text; text++)
		if (*text != '-')
			folded ^= hex_digit_value(*text) % 16 << (12 - digits++ % 4 * 4);
	return arena_printf(&redactor->texts.arena, "00000000-0000-0000-0000-00000000%04x", folded);
}

/* A value that is not an address and at most a prefix length may hold anything. */
static const char *address_replacement(struct redactor *redactor, const char *text)
{
	size_t length = strspn(text, HEX_DIGITS ":.");
	const char *rest = text + length + (text[length] == '/');

	if (rest[strspn(rest, DIGITS)])
		return name_replacement(&redactor->names, NAME_MALFORMED, text, strlen(text));
	return text_replacement(redactor, text);
}

static const char *whole_replacement(struct redactor *redactor, enum name_type type,
				     const char *text)
{
	return name_replacement(&redactor->names, type, text, strlen(text));
}

static const char *replacement(struct redactor *redactor, enum sensitivity sensitivity,
			       const char *text)
{
	switch (*text ? sensitivity : NOT_SENSITIVE) {
	case SENSITIVE_HOST:
		return whole_replacement(redactor, NAME_HOST, text);
	case SENSITIVE_DESCRIPTION:
		return is_default_description(text)
			       ? text
			       : whole_replacement(redactor, NAME_DESCRIPTION, text);
	case SENSITIVE_USER:
		return !strcmp(text, "root") ? text : whole_replacement(redactor, NAME_USER, text);
	case SENSITIVE_SERIAL:
		return whole_replacement(redactor, NAME_SERIAL, text);
	case SENSITIVE_BOOT_ID:
		return boot_id_replacement(redactor, text);
	case SENSITIVE_ADDRESS:
	case SENSITIVE_SUBNET_PREFIX:
		return address_replacement(redactor, text);
	case SENSITIVE_TEXT:
		return text_replacement(redactor, text);
	case NOT_SENSITIVE:
		break;
	}
	return text;
}

static void set_string(struct redactor *redactor, struct json_object *json, const char *text)
{
	if (!text || (strcmp(text, json_object_get_string(json)) != 0 &&
		      !json_object_set_string(json, text)))
		redactor->failed = true;
}

static void redact_string(struct redactor *redactor, enum sensitivity sensitivity,
			  struct json_object *json)
{
	if (json_object_is_type(json, json_type_string))
		set_string(redactor, json,
			   replacement(redactor, sensitivity, json_object_get_string(json)));
}

static void redact_user_id(struct redactor *redactor, struct json_object *json)
{
	char key[sizeof("-9223372036854775808")];
	int64_t *id;

	if (!json_object_get_int64(json))
		return;
	snprintf(key, sizeof(key), "%" PRId64, json_object_get_int64(json));
	id = index_get(&redactor->user_ids, NULL, key, sizeof(*id));
	if (id && !*id)
		*id = FIRST_USER_ID + redactor->user_count++;
	if (id)
		json_object_set_int64(json, *id);
}

void redact_value(struct redactor *redactor, const struct rdmainfo_field *field,
		  struct json_object *json)
{
	if (!json || !field->sensitive)
		return;
	if (field->type == RDMAINFO_NUMBER)
		redact_user_id(redactor, json);
	else if (field->type == RDMAINFO_STRING)
		redact_string(redactor, field->sensitive, json);
	else
		for (size_t i = 0; i < json_object_array_length(json); i++)
			redact_string(redactor, field->sensitive,
				      json_object_array_get_idx(json, i));
}

void redact_reason(struct redactor *redactor, const struct rdmainfo_field *field,
		   struct json_object *reason)
{
	struct json_object *message = json_object_object_get(reason, "message");

	/* It quotes the value, in a form that no search would find. */
	if (message && field && field->sensitive && field->sensitive != SENSITIVE_TEXT &&
	    json_object_get_string(message)[0] == '"')
		set_string(redactor, message, "the value is malformed");
	else
		redact_string(redactor, SENSITIVE_TEXT, message);
}
