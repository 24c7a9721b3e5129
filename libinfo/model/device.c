// SPDX-License-Identifier: BSD-2-Clause
#include "model/device.h"

#include <errno.h>
#include <string.h>

#include "model/attribute.h"
#include "model/context.h"
#include "model/device-pci.h"
#include "model/host.h"
#include "model/netlink-report.h"
#include "util/ascii.h"
#include "util/text.h"

struct rdmainfo_object *device_add(struct rdmainfo_object *host, const char *name)
{
	const char *path = arena_join(object_arena(host), DEVICES_PATH, name);
	struct rdmainfo_object *device =
		object_add_at(host, RDMAINFO_DEVICE, path, sizeof(struct device));

	return value_text(object_set(device, "name"), name) ? NULL : device;
}

static int compare_with_name(const void *name, const void *device)
{
	return strverscmp(name, basename((*(struct rdmainfo_object *const *)device)->path));
}

struct rdmainfo_object *device_named(struct rdmainfo_object *host, const char *name)
{
	struct objects devices = object_all_children(host, RDMAINFO_DEVICE);
	struct rdmainfo_object **found = NULL;

	if (name && devices.count)
		found = bsearch(name, devices.items, devices.count,
				sizeof(struct rdmainfo_object *), compare_with_name);
	return found ? *found : NULL;
}

static int scan_devices(struct rdmainfo_object *host, struct value *why)
{
	struct strings names = attribute_list(host, DEVICES_PATH, why);

	if (why->reason == REASON_ABSENT)
		return value_fail(why, REASON_ABSENT, "there is no " DEVICES_PATH "%s",
				  host->tree->ctx->live ? ", so no RDMA driver is loaded"
							: " in this tree");
	if (!why->reason && !names.count)
		return value_fail(why, REASON_ABSENT,
				  DEVICES_PATH " is empty, so no driver has found an adapter");
	for (size_t i = 0; i < names.count; i++)
		if (!device_add(host, names.items[i]))
			return -ENOMEM;
	return 0;
}

static int parse_guid(const char *text, struct value *out)
{
	static const char shape[] = "xxxx:xxxx:xxxx:xxxx";
	char guid[sizeof(shape)];

	for (size_t i = 0; i < sizeof(shape); i++) {
		guid[i] = ascii_lower(text[i]);
		if (shape[i] == 'x' ? !ascii_is_hex(guid[i]) : guid[i] != shape[i])
			return value_malformed(out, text, "a GUID");
	}
	return value_text(out, guid);
}

static int read_bus_driver(struct rdmainfo_object *device, struct value *out)
{
	const char *name = attribute_link_name(device, "device/driver");

	if (name)
		return value_text(out, name);
	for (const char *line = attribute_text(device, "device/uevent"); line && *line;
	     line += strspn(line, "\r\n")) {
		int length = (int)strcspn(line, "\r\n"), skip = (int)strlen("DRIVER=");

		if (starts_with(line, "DRIVER=") && length > skip)
			return value_printf(out, "%.*s", length - skip, line + skip);
		line += length;
	}
	return value_fail(out, REASON_ABSENT, "sysfs names no driver for it");
}

static int read_driver(struct rdmainfo_object *device, struct value *out)
{
	/* Soft-RoCE sits on no bus, and is the one driver that names its netdev in this file. */
	if (!device_pci_path(device) && !((struct device *)device->data)->is_on_a_bus &&
	    attribute_exists(device, "parent"))
		return value_constant(out, "rdma_rxe");
	return read_bus_driver(device, out);
}

static int read_port_count(struct rdmainfo_object *device, struct value *out)
{
	const struct value *why = object_children_why(device, RDMAINFO_PORT);

	if (why->reason)
		return value_copy(out, why);
	return value_number(out, object_all_children(device, RDMAINFO_PORT).count);
}

/* Only a node's directory says whose it is, so one pass serves all devices. */
static int read_uverbs(struct rdmainfo_object *device, struct value *out)
{
	struct rdmainfo_object *host = device->parent;
	struct host *known = host_of(host);
	struct strings nodes = { 0 };
	const struct value *found;

	if (!known)
		return -ENOMEM;
	if (!known->uverbs_are_known)
		nodes = attribute_list(host, UVERBS_PATH, NULL);
	known->uverbs_are_known = true;
	for (size_t i = 0; i < nodes.count; i++) {
		const char *name =
			attribute_text(host, arena_printf(object_arena(host),
							  UVERBS_PATH "/%s/ibdev", nodes.items[i]));
		struct rdmainfo_object *owner = device_named(host, name);

		if (owner)
			value_text(object_set(owner, "uverbs"), nodes.items[i]);
	}
	found = object_peek(device, out->field);
	return found ? value_copy(out, found)
		     : value_fail(out, REASON_ABSENT, "it has no entry in " UVERBS_PATH);
}

static const struct rdmainfo_field device_fields[] = {
	{ "name", .help = "name of the RDMA device", .traits = FIELD_IDENTITY,
	  .sensitive = SENSITIVE_TEXT },
	{ "node_guid", .help = "GUID of the device, which may be zero or shared",
	  .traits = FIELD_INDIVIDUAL,
	  .from = SOURCES(FROM_NETLINK_DEVICE(NODE_GUID, decode_guid), FROM_FILE("node_guid")),
	  .parse = parse_guid, .sensitive = SENSITIVE_ADDRESS },
	{ "sys_image_guid", .help = "GUID of the system that the device is part of",
	  .traits = FIELD_INDIVIDUAL,
	  .from = SOURCES(FROM_NETLINK_DEVICE(SYS_IMAGE_GUID, decode_guid),
			  FROM_FILE("sys_image_guid")),
	  .parse = parse_guid, .sensitive = SENSITIVE_ADDRESS },
	{ "node_type", .column = "type",
	  .help = "type of node: CA, switch, router, RNIC, usNIC or unspecified",
	  .from = SOURCES(FROM_FILE("node_type")), .parse = parse_numbered_name },
	{ "description", .help = "node description, as the fabric sees it",
	  .traits = FIELD_INDIVIDUAL | FIELD_FREE_TEXT, .from = SOURCES(FROM_FILE("node_desc")),
	  .sensitive = SENSITIVE_DESCRIPTION },
	{ "driver", .help = "kernel driver of the underlying device", .read = read_driver },
	{ "firmware", .help = "firmware version", .traits = FIELD_FIRMWARE,
	  .from = SOURCES(FROM_NETLINK_DEVICE(FW_VERSION, NULL), FROM_FILE("fw_ver")) },
	{ "board_id", .help = "board identifier (PSID)", .traits = FIELD_FIRMWARE,
	  .from = SOURCES(FROM_OPTIONAL_FILE("board_id")) },
	{ "hca_type", .help = "the driver's name for the chip", .traits = FIELD_FIRMWARE,
	  .from = SOURCES(FROM_OPTIONAL_FILE("hca_type")) },
	{ "hw_rev", .help = "hardware revision, as the driver gives it", .traits = FIELD_FIRMWARE,
	  .from = SOURCES(FROM_OPTIONAL_FILE("hw_rev")) },
	{ "port_count", .help = "number of ports", .type = RDMAINFO_NUMBER,
	  .read = read_port_count },
	{ "uverbs", .help = "name of the device's node in /dev/infiniband",
	  .traits = FIELD_INDIVIDUAL, .read = read_uverbs },
	{ 0 },
};

extern const struct rdmainfo_field device_access_fields[], device_verbs_fields[];

const struct kind device_kind = {
	.id = RDMAINFO_DEVICE,
	.name = "devices",
	.parents = KIND_BIT(RDMAINFO_HOST),
	.reference = "device",
	.fields = FIELD_TABLES(device_fields, device_pci_fields, device_access_fields,
			       device_verbs_fields),
	.scan = scan_devices,
};
