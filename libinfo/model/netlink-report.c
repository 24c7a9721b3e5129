// SPDX-License-Identifier: BSD-2-Clause
#include "model/netlink-report.h"

#include <errno.h>
#include <string.h>

#include "model/attribute.h"
#include "model/context.h"
#include "model/device.h"
#include "model/host.h"
#include "model/port.h"
#include "source/nldev.h"

/* With fewer devices, their files are read as quickly. */
#define MIN_DEVICES_FOR_LIST 4

/* A list that hangs does not say which device it waits for. The files will, in their own time. */
#define LIST_LIMIT_FACTOR 0.125

static struct device *device_data(struct rdmainfo_object *object)
{
	return object_ancestor(object, RDMAINFO_DEVICE)->data;
}

static int list_devices(struct rdmainfo_object *host, bool is_needed)
{
	struct guarded_call call = { 0 };
	int error = nldev_prepare_list(&call, object_arena(host));

	if (!is_needed) {
		call.device = NLDEV_NAME " in place of files";
		call.limit_factor = LIST_LIMIT_FACTOR;
	}
	if (error || guard_run(&host->tree->ctx->guard, object_arena(host), &call))
		return error ?: call.status;
	for_each_netlink_message(message, &call) {
		struct rdmainfo_object *device = device_named(
			host, netlink_text(nldev_attribute(message, RDMA_NLDEV_ATTR_DEV_NAME)));

		if (device)
			device_data(device)->netlink = message;
	}
	return 0;
}

/* The list calls the driver of every device, so it is not for a caller who has left some out. */
static bool list_replaces_files(struct rdmainfo_object *object)
{
	struct rdmainfo_object *host = object->tree->host;
	const struct rdmainfo_ctx *ctx = host->tree->ctx;
	struct host *known = host_of(host);

	if (!known || host->tree->frozen)
		return false;
	if (!known->netlink_was_tried) {
		known->netlink_was_tried = true;
		known->netlink_replaces_files =
			ctx->live && !ctx->patterns &&
			object_all_children(host, RDMAINFO_DEVICE).count >= MIN_DEVICES_FOR_LIST &&
			!list_devices(host, false);
	}
	return known->netlink_replaces_files;
}

/* 0 if the device is not in the list. */
static uint64_t listed_number(struct rdmainfo_object *object, int attribute)
{
	uint64_t number = 0;

	netlink_number(nldev_attribute(device_data(object)->netlink, attribute), &number);
	return number;
}

static int find_in_list(struct rdmainfo_object *device)
{
	int error = device_data(device)->netlink ? 0 : list_devices(device->tree->host, true);

	return error || device_data(device)->netlink ? error : -ENODEV;
}

int netlink_device_index(struct rdmainfo_object *device, uint32_t *index)
{
	int error = find_in_list(device);

	*index = (uint32_t)listed_number(device, RDMA_NLDEV_ATTR_DEV_INDEX);
	return error;
}

static int prepare_port_query(struct guarded_call *call, struct rdmainfo_object *port,
			      uint32_t number)
{
	int error = nldev_prepare(call, object_arena(port), RDMA_NLDEV_CMD_PORT_GET, 0,
				  (uint32_t)listed_number(port, RDMA_NLDEV_ATTR_DEV_INDEX), number);

	call->device = object_text(port->parent, "name");
	return error;
}

const char *netlink_port_netdev(struct rdmainfo_object *port)
{
	struct guarded_call call = { 0 };
	uint64_t number;

	if (!port->tree->ctx->live || !object_number(port, "port", &number) ||
	    find_in_list(port->parent) || prepare_port_query(&call, port, (uint32_t)number) ||
	    guard_run(&port->tree->ctx->guard, object_arena(port), &call))
		return NULL;
	return netlink_text(nldev_attribute(netlink_next(&call, NULL), RDMA_NLDEV_ATTR_NDEV_NAME));
}

uint64_t netlink_port_count(struct rdmainfo_object *device)
{
	return list_replaces_files(device) ? listed_number(device, RDMA_NLDEV_ATTR_PORT_INDEX) : 0;
}

static bool device_is_listed(struct rdmainfo_object *object)
{
	const struct host *known = object->tree->host->data;

	return known && known->netlink_replaces_files && device_data(object)->netlink;
}

/* The protocol is that of the first port, and a ConnectX-3 can have another on its second. */
static const char *listed_link_layer(struct rdmainfo_object *port)
{
	const char *protocol = netlink_text(
		nldev_attribute(device_data(port)->netlink, RDMA_NLDEV_ATTR_DEV_PROTOCOL));

	if (!protocol || listed_number(port, RDMA_NLDEV_ATTR_PORT_INDEX) != 1)
		return NULL;
	if (!strcmp(protocol, "ib"))
		return "InfiniBand";
	return !strcmp(protocol, "roce") || !strcmp(protocol, "iw") ? "Ethernet" : NULL;
}

static bool device_has_answer(const struct source *source, struct rdmainfo_object *object)
{
	return device_is_listed(object) &&
	       (source->attribute != RDMA_NLDEV_ATTR_DEV_PROTOCOL || listed_link_layer(object));
}

static int read_attribute(const struct source *source, struct nlmsghdr *message, struct value *out)
{
	const struct nlattr *attribute = nldev_attribute(message, source->attribute);
	bool is_text = out->field->type == RDMAINFO_STRING && !source->decode;
	uint64_t number;

	if (is_text && netlink_text(attribute))
		return attribute_interpret(NLDEV_NAME, netlink_text(attribute), out);
	if (!is_text && netlink_number(attribute, &number))
		return source_decode(source, number, out);
	return value_fail(out, REASON_ABSENT, "the driver reports none");
}

static int read_from_device(const struct source *source, struct value *out)
{
	if (source->attribute == RDMA_NLDEV_ATTR_DEV_PROTOCOL)
		return value_constant(out, listed_link_layer(out->object));
	return read_attribute(source, device_data(out->object)->netlink, out);
}

static int prefetch_devices(const struct source *source, const struct rdmainfo_field *field,
			    struct objects objects, bool wait)
{
	list_replaces_files(objects.items[0]);
	return 0;
}

const struct source_type netlink_device_source = {
	.read = read_from_device,
	.is_asked = device_is_listed,
	.has_answer = device_has_answer,
	.prefetch = prefetch_devices,
};

static struct guarded_call *port_query(struct rdmainfo_object *port)
{
	return ((struct port *)port->data)->netlink;
}

static bool port_is_asked(struct rdmainfo_object *port)
{
	return port_query(port);
}

/* After a failure the file is read, which fails too, and its reason is the one that is shown. */
static bool port_has_answer(const struct source *source, struct rdmainfo_object *port)
{
	if (!port_query(port))
		return false;
	guard_await(&port->tree->ctx->guard, port_query(port));
	return nldev_attribute(netlink_next(port_query(port), NULL), source->attribute);
}

static int read_from_port(const struct source *source, struct value *out)
{
	if (!port_has_answer(source, out->object))
		return value_fail(out, REASON_ABSENT, "RDMA netlink did not report it");
	return read_attribute(source, netlink_next(port_query(out->object), NULL), out);
}

static int prefetch_ports(const struct source *source, const struct rdmainfo_field *field,
			  struct objects ports, bool wait)
{
	struct arena *arena = object_arena(ports.items[0]);
	struct guarded_call *calls = NULL;
	size_t count = 0;
	int error = 0;

	if (!list_replaces_files(ports.items[0]))
		return 0;
	for_each_object(port, ports) {
		uint64_t number;

		if (error || port_query(port) || !device_is_listed(port) ||
		    !object_number(port, "port", &number) || !number)
			continue;
		calls = calls ?: arena_alloc(arena, ports.count * sizeof(*calls));
		error = calls ? prepare_port_query(&calls[count], port, (uint32_t)number) : -ENOMEM;
		if (!error)
			((struct port *)port->data)->netlink = &calls[count++];
	}
	guard_start(&ports.items[0]->tree->ctx->guard, arena, calls, count);
	return error;
}

const struct source_type netlink_port_source = {
	.read = read_from_port,
	.is_asked = port_is_asked,
	.has_answer = port_has_answer,
	.prefetch = prefetch_ports,
};
