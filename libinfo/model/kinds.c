// SPDX-License-Identifier: BSD-2-Clause
/* The list of kinds, and their fields as callers see them. */
#include <string.h>

#include "model/object.h"

extern const struct kind host_kind, device_kind, port_kind, gid_kind, pkey_kind, counter_kind,
	component_kind, user_kind, pci_kind, netdev_kind, setting_kind, topology_kind,
	distance_kind, check_kind, finding_kind, prediction_kind, advice_kind, event_kind,
	result_kind, difference_kind;

static const struct kind *const kinds[] = {
	[RDMAINFO_HOST] = &host_kind,
	[RDMAINFO_DEVICE] = &device_kind,
	[RDMAINFO_PORT] = &port_kind,
	[RDMAINFO_GID] = &gid_kind,
	[RDMAINFO_PKEY] = &pkey_kind,
	[RDMAINFO_COUNTER] = &counter_kind,
	[RDMAINFO_COMPONENT] = &component_kind,
	[RDMAINFO_USER] = &user_kind,
	[RDMAINFO_PCI] = &pci_kind,
	[RDMAINFO_NETDEV] = &netdev_kind,
	[RDMAINFO_SETTING] = &setting_kind,
	[RDMAINFO_TOPOLOGY] = &topology_kind,
	[RDMAINFO_DISTANCE] = &distance_kind,
	[RDMAINFO_CHECK] = &check_kind,
	[RDMAINFO_FINDING] = &finding_kind,
	[RDMAINFO_PREDICTION] = &prediction_kind,
	[RDMAINFO_ADVICE] = &advice_kind,
	[RDMAINFO_EVENT] = &event_kind,
	[RDMAINFO_RESULT] = &result_kind,
	[RDMAINFO_DIFFERENCE] = &difference_kind,
};

const struct kind *kind_get(enum rdmainfo_kind id)
{
	return (size_t)id < ARRAY_SIZE(kinds) ? kinds[id] : NULL;
}

const struct rdmainfo_field *kind_field(const struct kind *kind, const char *key)
{
	/* A key from a descriptor is the very same string, which saves comparing. */
	for_each_field(field, kind)
		if (field->key == key)
			return field;
	for_each_field(field, kind)
		if (field->key[0] == key[0] && !strcmp(field->key, key))
			return field;
	return NULL;
}

const char *rdmainfo_kind_name(enum rdmainfo_kind kind)
{
	return kind_get(kind) ? kinds[kind]->name : NULL;
}

const struct rdmainfo_field *rdmainfo_field_at(enum rdmainfo_kind kind, size_t index)
{
	if (!kind_get(kind))
		return NULL;
	for_each_field(field, kinds[kind])
		if (!index--)
			return field;
	return NULL;
}

const struct rdmainfo_field *rdmainfo_field_find(enum rdmainfo_kind kind, const char *name)
{
	if (!kind_get(kind))
		return NULL;
	for_each_field(field, kinds[kind])
		if (!strcasecmp(field->key, name) ||
		    (field->column && !strcasecmp(field->column, name)))
			return field;
	return NULL;
}

const char *rdmainfo_field_key(const struct rdmainfo_field *field)
{
	return field->key;
}

const char *rdmainfo_field_column(const struct rdmainfo_field *field)
{
	return field->column ?: field->key;
}

const char *rdmainfo_field_help(const struct rdmainfo_field *field)
{
	return field->help;
}

enum rdmainfo_type rdmainfo_field_type(const struct rdmainfo_field *field)
{
	return field->type;
}

enum rdmainfo_unit rdmainfo_field_unit(const struct rdmainfo_field *field)
{
	return field->unit;
}

unsigned int rdmainfo_field_cost(const struct rdmainfo_field *field)
{
	return field->cost;
}
