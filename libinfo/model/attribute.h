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

/* Reads the field's own file for each of @values, with one trip to the worker. */
int attribute_read_many(struct value *const *values, size_t count);

/* Runs @job under the deadline of the device that @object belongs to. See guard.h. */
struct guarded_call;
void object_guard(struct rdmainfo_object *object, struct guarded_call *call);
