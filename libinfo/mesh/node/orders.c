// SPDX-License-Identifier: BSD-2-Clause
#include "mesh/node/orders.h"

#include <string.h>
#include <sys/param.h>

#include "util/ascii.h"
#include "util/text.h"

static void put_address(struct json_object *row, const struct address_bytes *address)
{
	char text[2 * MAX_ADDRESS_SIZE + 1];

	message_put_text(row, "address", format_hex(text, address->bytes, address->size));
}

static bool get_address(struct json_object *row, struct address_bytes *address)
{
	const char *text = message_text(row, "address") ?: "";
	size_t length = strspn(text, LOWER_HEX_DIGITS);

	if (!length || text[length] || length % 2 || length / 2 > MAX_ADDRESS_SIZE)
		return false;
	address->size = length / 2;
	for (size_t i = 0; i < address->size; i++)
		address->bytes[i] =
			hex_digit_value(text[2 * i]) << 4 | hex_digit_value(text[2 * i + 1]);
	return true;
}

static void release_all(struct local_node *node)
{
	for (size_t i = 0; i < node->port_count; i++) {
		struct local_port *port = &node->ports[i];

		if (port->flow)
			node->engine->release(port);
		port->flow = NULL;
	}
}

static void describe(struct local_node *node, struct json_object *answer, struct json_object *rows)
{
	if (!node->ports)
		node->engine->list_ports(node);
	if (!node->port_count)
		message_put_text(answer, "no_ports", node->no_ports);
	for (size_t i = 0; i < MIN(node->port_count, MAX_NODE_PORTS); i++) {
		struct json_object *row = message_append(rows, json_object_new_object());
		const struct local_port *port = &node->ports[i];

		message_put_text(row, "device", port->device);
		message_put_number(row, "number", port->number);
		message_put_text(row, "place", port->place);
		message_put_text(row, "link_layer", port->link_layer);
		message_put_text(row, "subnet", port->subnet);
		message_put_text(row, "model", port->type);
		message_put_number(row, "link_mbps", port->link_mbps);
		message_put_text(row, "leaf_guid", port->leaf_guid);
		message_put_text(row, "leaf_name", port->leaf_name);
		message_put_number(row, "leaf_port", port->leaf_port);
		message_put_text(row, "down", port->down);
		message_put_text(row, "unusable", port->unusable);
		message_put_text(row, "busy", port->busy);
	}
}

static void fail_port(struct local_port *port, const char *why)
{
	snprintf(port->failure, sizeof(port->failure), "%s", why);
}

/* One port's part of an order, and the row that answers it. */
struct task {
	struct local_node *node;
	struct local_port *port;
	struct json_object *order, *input, *row;
	bool is_started;
};

static void prepare(struct task *task)
{
	struct local_port *port = task->port;
	struct address_bytes address = { .size = 0 };

	if (port->down || port->unusable || port->busy)
		fail_port(port, "it was not offered for the test");
	else
		task->node->engine->prepare(task->node, port, message_flag(task->input, "passive"),
					    &address);
	if (port->flow)
		put_address(task->row, &address);
}

static void start_connecting(struct task *task)
{
	struct address_bytes address;

	task->is_started = task->port->flow && get_address(task->input, &address);
	if (task->is_started)
		task->node->engine->start_connecting(task->port, &address);
	else
		fail_port(task->port, "the order to connect it is malformed");
}

static void start_run(struct task *task)
{
	task->is_started = task->port->flow;
	if (task->is_started)
		task->node->engine->start_run(task->node, task->port,
					      message_flag(task->input, "sends"),
					      message_number(task->order, "duration_ns"));
	else
		fail_port(task->port, "it has no queue pair");
}

static void begin_report(struct local_node *node)
{
	release_all(node);
	node->engine->begin_evidence(node);
}

static void put_evidence(struct task *task)
{
	message_put_text(task->row, "evidence",
			 task->node->engine->evidence(task->node, task->port));
}

static const struct port_order {
	const char *type;
	void (*begin)(struct local_node *node);
	void (*each)(struct task *task);
} port_orders[] = {
	{ "prepare", release_all, prepare },
	{ "connect", NULL, start_connecting },
	{ "run", NULL, start_run },
	{ "report", begin_report, put_evidence },
};

static void finish(struct task *task)
{
	struct local_port *port = task->port;

	if (task->is_started)
		task->node->engine->finish(task->node, port);
	if (*port->failure)
		message_put_text(task->row, "failure", port->failure);
	else if (task->is_started && message_flag(task->input, "sends"))
		message_put_number(task->row, "bits_per_second", (uint64_t)(port->mbps * 1e6));
	*port->failure = '\0';
	port->has_task = false;
}

/* All ports are started before the first is waited for. */
static void do_tasks(struct local_node *node, const struct port_order *how,
		     struct json_object *order, struct json_object *rows)
{
	struct task tasks[MAX_NODE_PORTS];
	struct json_object *input;
	size_t count = 0;

	if (how->begin)
		how->begin(node);
	for (size_t i = 0; (input = message_item(order, "ports", i)); i++) {
		uint64_t index = message_number(input, "port");
		struct task *task = &tasks[count];

		if (index >= node->port_count || node->ports[index].has_task)
			continue;
		*task = (struct task){ node, &node->ports[index], order, input,
				       message_append(rows, json_object_new_object()) };
		task->port->has_task = true;
		message_put_number(task->row, "port", index);
		how->each(task);
		count++;
	}
	for (size_t i = 0; i < count; i++)
		finish(&tasks[i]);
}

struct json_object *order_carry_out(struct local_node *node, struct json_object *order)
{
	struct json_object *answer = json_object_new_object();
	struct json_object *rows = message_put(answer, "ports", json_object_new_array());
	const struct port_order *how = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(port_orders); i++)
		if (message_is(order, port_orders[i].type))
			how = &port_orders[i];
	if (how)
		do_tasks(node, how, order, rows);
	else if (message_is(order, "describe"))
		describe(node, answer, rows);
	else
		message_put_text(answer, "error",
				 "rdmainfo " RDMAINFO_VERSION " does not know the order");
	if (node->arena.exhausted)
		message_put_text(answer, "error", "out of memory");
	return answer;
}

void local_node_free(struct local_node *node)
{
	release_all(node);
	arena_free(&node->arena);
}
