// SPDX-License-Identifier: BSD-2-Clause
/* The IP addresses and routing rules of the caller's network namespace. */
#pragma once

#include <netinet/in.h>

#include "util/arena.h"

struct netdev_address {
	struct netdev_address *next;
	const char *netdev, *cidr;
};

/* Appends them at @end, in the kernel's order. */
int network_addresses(struct arena *arena, struct netdev_address **end);

struct routing_rule {
	const char *netdev; /* the outgoing one that it names, or NULL */
	bool has_source;
	struct in_addr source;
	unsigned int source_bits;
};

typedef void routing_rule_fn(const struct routing_rule *rule, void *context);

/* Visits each IPv4 rule. Gives NULL, or why it could not. */
const char *network_rules(routing_rule_fn *visit, void *context);
