// SPDX-License-Identifier: BSD-2-Clause
#include "source/network.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <linux/fib_rules.h>
#include <netlink/msg.h>
#include <stddef.h>
#include <string.h>

static const char *cidr_of(struct arena *arena, const struct ifaddrs *entry)
{
	int family = entry->ifa_addr && entry->ifa_netmask ? entry->ifa_addr->sa_family : AF_UNSPEC;
	size_t offset = family == AF_INET ? offsetof(struct sockaddr_in, sin_addr)
					  : offsetof(struct sockaddr_in6, sin6_addr);
	size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	char text[INET6_ADDRSTRLEN];
	int bits = 0;

	if (family != AF_INET && family != AF_INET6)
		return NULL;
	for (size_t i = 0; i < size; i++)
		bits += __builtin_popcount(((const uint8_t *)entry->ifa_netmask)[offset + i]);
	inet_ntop(family, (const char *)entry->ifa_addr + offset, text, sizeof(text));
	return arena_printf(arena, "%s/%d", text, bits);
}

int network_addresses(struct arena *arena, struct netdev_address **end)
{
	struct ifaddrs *all;

	if (getifaddrs(&all))
		return -errno;
	for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next) {
		/* An alias is labelled "eth0:1". */
		struct netdev_address address = { .cidr = cidr_of(arena, entry) };

		if (!address.cidr)
			continue;
		address.netdev =
			arena_strndup(arena, entry->ifa_name, strcspn(entry->ifa_name, ":"));
		if (address.netdev && (*end = arena_copy(arena, &address, sizeof(address))))
			end = &(*end)->next;
	}
	freeifaddrs(all);
	return 0;
}

struct visitor {
	routing_rule_fn *visit;
	void *context;
};

static int on_rule(struct nl_msg *message, void *data)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	const struct fib_rule_hdr *head = nlmsg_data(header);
	struct nlattr *source = nlmsg_find_attr(header, sizeof(*head), FRA_SRC);
	struct nlattr *netdev = nlmsg_find_attr(header, sizeof(*head), FRA_OIFNAME);
	const struct routing_rule rule = {
		.netdev = netdev ? nla_get_string(netdev) : NULL,
		.has_source = source,
		.source = { source ? nla_get_u32(source) : 0 },
		.source_bits = head->src_len,
	};
	const struct visitor *visitor = data;

	visitor->visit(&rule, visitor->context);
	return NL_OK;
}

const char *network_rules(routing_rule_fn *visit, void *context)
{
	struct fib_rule_hdr request = { .family = AF_INET };
	struct visitor visitor = { visit, context };
	struct nl_sock *socket = nl_socket_alloc();
	int status;

	if (!socket)
		return nl_geterror(NLE_NOMEM);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, on_rule, &visitor);
	status = nl_connect(socket, NETLINK_ROUTE);
	if (status >= 0)
		status = nl_send_simple(socket, RTM_GETRULE, NLM_F_DUMP, &request, sizeof(request));
	if (status >= 0)
		status = nl_recvmsgs_default(socket);
	nl_socket_free(socket);
	return status >= 0 ? NULL : nl_geterror(status);
}
