// SPDX-License-Identifier: BSD-2-Clause
/* One-line files of sysfs and procfs, as values. */
#pragma once

#include "model/object.h"

/*
 * Reads @file, which is absolute or below the object's path, into @out. The field of @out says
 * how to parse it and whether it needs a deadline. With no field, @out gets the text:
 *
 *	struct value text = { .object = object };
 */
int attribute_read(struct rdmainfo_object *object, const char *file, struct value *out);

/* The text of a file that cannot hang, or NULL. */
const char *attribute_text(struct rdmainfo_object *object, const char *file);

/* The last part of what the link @file holds, or NULL. */
const char *attribute_link_name(struct rdmainfo_object *object, const char *file);

bool attribute_exists(struct rdmainfo_object *object, const char *file);

/* The names in the directory @file. Its error, if any, goes to @why unless that is NULL. */
struct strings attribute_list(struct rdmainfo_object *object, const char *file, struct value *why);

/* A `parse` for the kernel's "4: ACTIVE", which keeps the name. */
int parse_numbered_name(const char *text, struct value *out);

/* For a `parse` to give up with. */
int value_malformed(struct value *out, const char *text, const char *expected);

/* Says that a value needs the running machine. */
int value_offline(struct value *out);

#define ATTRIBUTE_BATCH 128

/*
 * Has the worker read the field's own file for each of up to ATTRIBUTE_BATCH values, which stay
 * pending until each is finished. What that needs meanwhile goes into @arena.
 */
int attribute_begin(struct value *const *values, size_t count, struct arena *arena);
int attribute_finish(struct value *value);

/* Runs @job under the deadline of the device that @object belongs to. See guard.h. */
struct guarded_call;
void object_guard(struct rdmainfo_object *object, struct guarded_call *call);
