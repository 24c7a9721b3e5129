// SPDX-License-Identifier: BSD-2-Clause
/*
 * The counters that the network driver keeps for the interfaces below a port. The port's activity
 * has a private list of only those with a meaning, which is cheap enough to make every second.
 */
#include <errno.h>
#include <string.h>

#include "model/attribute.h"
#include "model/context.h"
#include "model/counter-meaning.h"
#include "model/counter.h"
#include "model/host.h"
#include "model/physical-netdev.h"
#include "source/netdev-counters.h"
#include "util/ascii.h"
#include "util/index.h"
#include "util/text.h"

/* RDMA does not use the kernel's queues, and a large machine has thousands of their counters. */
static bool is_of_one_queue(const char *name)
{
	/* What comes before the queue's number. fnmatch() is too slow for top. */
	static const char *const prefixes[] = {
		"rx",	     "tx",	  "ch",	 "qos_tx", /* mlx5 */
		"[",					   /* bnxt */
		"rx_queue_", "tx_queue_", "rx-", "tx-",	   /* Intel */
		"queue_",				   /* ena */
	};
	size_t length = strcspn(name, DIGITS);

	if (!name[length])
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], length) && !prefixes[i][length])
			return true;
	/* mlx5 has ptp_tx0, ptp_rq0 and ptp_cq0. */
	return length == strlen("ptp_tx") && starts_with(name, "ptp_");
}

static int add_counter(struct rdmainfo_object *parent, const struct guarded_call *call,
		       const struct netdev_counter *read)
{
	struct rdmainfo_object *counter = object_add(parent, RDMAINFO_NETDEV_COUNTER);
	struct value *value = object_set(counter, "value");

	if (value_number(value, read->value))
		return -ENOMEM;
	value->read_ns = call->finished_ns;
	return value_constant(object_set(counter, "group"), "netdev")
		       ?: value_text(object_set(counter, "name"), read->name)
		       ?: value_text(object_set(counter, "netdev"), call->request);
}

/* Which counters of one interface were wanted. An activity's `data` is a list of these. */
struct choice {
	struct choice *next;
	const char *netdev;
	const struct netdev_counter *counters;
	size_t count;
	bool is_wanted[];
};

static const struct choice *earlier_choice(struct rdmainfo_object *activity, const char *netdev)
{
	struct rdmainfo_object *earlier = object_in_baseline(activity);
	const struct choice *choice = earlier ? earlier->data : NULL;

	while (choice && strcmp(choice->netdev, netdev) != 0)
		choice = choice->next;
	return choice;
}

/* NULL when out of memory. A name that is where it was before is not looked up again. */
static const struct choice *choose(struct rdmainfo_object *parent, const struct guarded_call *call)
{
	bool wants_all = parent->kind->id == RDMAINFO_PORT;
	const struct choice *earlier = wants_all ? NULL : earlier_choice(parent, call->request);
	const struct netdev_counter *counters = call->reply;
	size_t count = call->reply_size / sizeof(*counters);
	struct choice *choice = arena_alloc(object_arena(parent), sizeof(*choice) + count);

	if (!choice)
		return NULL;
	*choice = (struct choice){ NULL, call->request, counters, count };
	for (size_t i = 0; i < count; i++) {
		const char *name = counters[i].name;

		if (earlier && i < earlier->count && !strcmp(name, earlier->counters[i].name))
			choice->is_wanted[i] = earlier->is_wanted[i];
		else
			choice->is_wanted[i] = *name && !is_of_one_queue(name) &&
					       (wants_all || netdev_counter_has_meaning(name));
	}
	if (!wants_all) {
		choice->next = parent->data;
		parent->data = choice;
	}
	return choice;
}

static int add_counters(struct rdmainfo_object *parent, const struct guarded_call *call)
{
	const struct choice *choice = choose(parent, call);
	const struct netdev_counter *counters = call->reply;
	struct index names = { 0 };
	int error = choice ? 0 : -ENOMEM;

	if (!parent->tree->first_count_ns)
		parent->tree->first_count_ns = call->finished_ns;
	for (size_t i = 0; !error && i < choice->count; i++) {
		const char *name = counters[i].name;

		if (!choice->is_wanted[i] || index_find(&names, NULL, name))
			continue;
		error = index_get(&names, NULL, name, 0) ? add_counter(parent, call, &counters[i])
							 : -ENOMEM;
	}
	index_free(&names);
	return error;
}

static int scan_netdev_counters(struct rdmainfo_object *parent, struct value *why)
{
	struct rdmainfo_object *port = object_ancestor(parent, RDMAINFO_PORT);
	struct strings netdevs;
	int error = only_if_live(port, why);

	if (error || why->reason)
		return error;
	netdevs = port_physical_netdevs(port);
	if (!netdevs.count)
		return value_copy(why, object_get(port, "netdev"));
	for (size_t i = 0; !error && i < netdevs.count; i++) {
		const char *netdev = netdevs.items[i];
		struct guarded_call call = { TASK_READ_NETDEV_COUNTERS, netdev,
					     strlen(netdev) + 1 };

		if (!object_guard(port, &call))
			error = add_counters(parent, &call);
		else if (call.status == -EAGAIN)
			error = value_fail(why, REASON_REFUSED,
					   "the list of counters of %s keeps changing", netdev);
		else if (call.status != -EOPNOTSUPP)
			error = value_error(why, call.status, netdev);
	}
	if (error || why->reason || object_all_children(parent, RDMAINFO_NETDEV_COUNTER).count)
		return error;
	return value_fail(why, REASON_NOT_APPLICABLE, "the driver of %s has no counters",
			  netdevs.items[0]);
}

static const struct rdmainfo_field netdev_counter_fields[] = {
	{ "netdev", .help = NETDEV_OF_COUNTER_HELP, .traits = FIELD_IDENTITY,
	  .sensitive = SENSITIVE_TEXT },
	{ 0 },
};

const struct kind netdev_counter_kind = {
	.id = RDMAINFO_NETDEV_COUNTER,
	.name = "netdev_counters",
	.parents = KIND_BIT(RDMAINFO_PORT),
	.is_not_compared = true,
	.fields = FIELD_TABLES(counter_fields, counter_meaning_fields, netdev_counter_fields),
	.scan = scan_netdev_counters,
};
