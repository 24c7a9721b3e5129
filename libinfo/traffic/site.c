// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/site.h"

#include <ifaddrs.h>
#include <string.h>

#include "model/context.h"

static const char *const gid_type_names[] = { "IB", "RoCE v1", "RoCE v2", "RoCE" };

/* Packets pass only within one scope. In the order of preference. */
enum scope {
	SCOPE_LINK_LOCAL,
	SCOPE_IPV6,
	SCOPE_IPV4,
};

static const char *const scope_names[] = { "link-local", "IPv6", "IPv4" };

/* The parts of a GID's merit, each of which outweighs all below it. */
enum {
	MERIT_IPV4 = 1 << 0,
	MERIT_V2 = 1 << 1,
	MERIT_ROUTABLE = 1 << 2,
	MERIT_PEERS_SUBNET = 1 << 3,
	MERIT_PEERS_TYPE = 1 << 4,
	MERIT_PEERS_SCOPE = 1 << 5,
	MERIT_PEERS_LINK = 1 << 6,
};

static enum scope scope_of(const union ibv_gid *gid)
{
	struct in6_addr ip;

	memcpy(&ip, gid, sizeof(ip));
	if (IN6_IS_ADDR_V4MAPPED(&ip))
		return SCOPE_IPV4;
	return IN6_IS_ADDR_LINKLOCAL(&ip) ? SCOPE_LINK_LOCAL : SCOPE_IPV6;
}

bool gid_is_ipv4(const union ibv_gid *gid)
{
	return scope_of(gid) == SCOPE_IPV4;
}

static const uint8_t *ip_bytes(const struct sockaddr *address)
{
	if (address->sa_family == AF_INET)
		return (const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr;
	return ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr;
}

static bool same_subnet(const struct ifaddrs *interfaces, const union ibv_gid *local,
			const union ibv_gid *peer)
{
	bool ipv4 = scope_of(local) == SCOPE_IPV4;
	size_t start = ipv4 ? 12 : 0, size = sizeof(local->raw) - start;

	for (const struct ifaddrs *at = interfaces; at; at = at->ifa_next) {
		uint8_t differences = 0;

		if (!at->ifa_addr || !at->ifa_netmask ||
		    at->ifa_addr->sa_family != (ipv4 ? AF_INET : AF_INET6) ||
		    memcmp(ip_bytes(at->ifa_addr), local->raw + start, size) != 0)
			continue;
		for (size_t i = 0; i < size; i++)
			differences |= (local->raw[start + i] ^ peer->raw[start + i]) &
				       ip_bytes(at->ifa_netmask)[i];
		if (!differences)
			return true;
	}
	return false;
}

static int merit_of(const struct reach *local, const struct reach *peer,
		    const struct ifaddrs *interfaces)
{
	enum scope scope = scope_of(&local->gid);
	bool infiniband = local->type == GID_INFINIBAND;
	int merit = 0;

	if (infiniband || scope == SCOPE_IPV4)
		merit |= MERIT_IPV4;
	if (local->type != GID_ROCE_V1)
		merit |= MERIT_V2;
	if (infiniband || scope != SCOPE_LINK_LOCAL)
		merit |= MERIT_ROUTABLE;
	if (!peer || infiniband != (peer->type == GID_INFINIBAND))
		return merit;
	merit |= MERIT_PEERS_LINK;
	if (local->type == peer->type)
		merit |= MERIT_PEERS_TYPE;
	if (!infiniband && scope == scope_of(&peer->gid))
		merit |=
			MERIT_PEERS_SCOPE |
			(same_subnet(interfaces, &local->gid, &peer->gid) ? MERIT_PEERS_SUBNET : 0);
	return merit;
}

static bool read_gid(struct rdmainfo_object *gid, struct site *site)
{
	const char *text = object_text(gid, "gid");
	uint64_t index;

	if (!text || !object_number(gid, "index", &index) ||
	    inet_pton(AF_INET6, text, &site->reach.gid) != 1)
		return false;
	site->gid_index = index;
	if (site->reach.type != GID_INFINIBAND)
		site->reach.type = object_is(gid, "type", "RoCE v1") ? GID_ROCE_V1 : GID_ROCE_V2;
	return gid_is_set(&site->reach.gid);
}

static struct site bare_site(struct rdmainfo_object *port)
{
	const char *device = object_text(port, "device");
	struct site site = { .gid_index = -1 };
	uint64_t number = 0;

	snprintf(site.device, sizeof(site.device), "%s", device ? device : "");
	snprintf(site.uverbs, sizeof(site.uverbs), "%s", object_text(port->parent, "uverbs") ?: "");
	object_number(port, "port", &number);
	site.port = number;
	site.reach.type = object_is(port, "link_layer", "Ethernet") ? GID_ROCE_ANY : GID_INFINIBAND;
	return site;
}

/* Gives the merit of the best GID, or -1 if there is none. A negative @index allows any. */
static int best_gid(struct rdmainfo_object *port, int index, const struct reach *peer,
		    struct site *site)
{
	struct objects gids = object_children(port, RDMAINFO_GID);
	struct ifaddrs *interfaces = NULL;
	struct site candidate = *site;
	int best = -1;

	if (peer && getifaddrs(&interfaces))
		interfaces = NULL;
	for_each_object(gid, gids) {
		/* The address vector has 8 bits for the index. */
		if (!read_gid(gid, &candidate) || candidate.gid_index > UINT8_MAX ||
		    (index >= 0 && candidate.gid_index != index))
			continue;

		int merit = merit_of(&candidate.reach, peer, interfaces);

		if (merit > best) {
			best = merit;
			*site = candidate;
		}
	}
	if (interfaces)
		freeifaddrs(interfaces);
	return best;
}

int site_require_active(struct rdmainfo_pingpong *test, struct rdmainfo_object *port)
{
	const struct value *state = object_get(port, "state");
	const char *netdev, *physical;

	if (object_is(port, "state", "ACTIVE"))
		return 0;

	struct site site = bare_site(port);

	physical = object_text(port, "phys_state");
	failure_set(test, CAUSE_PORT_DOWN, "check the cable and the switch port",
		    "port %s:%u is not active: its state is %s (%s)", site.device, site.port,
		    state->reason ? "unknown" : state->text,
		    state->reason ? state->message
		    : physical	  ? physical
				  : "no link");
	if (object_is(port, "state", "INIT") || object_is(port, "state", "ARMED"))
		failure_advise(test, "start a subnet manager, such as opensm, on this fabric");
	else if ((netdev = object_text(port, "netdev")))
		failure_advise(test, "bring the interface %s up, and check its cable", netdev);
	return -1;
}

static int fail_gid(struct rdmainfo_pingpong *test, struct rdmainfo_object *port,
		    const struct reach *peer, struct site site)
{
	if (!given(test, GID_INDEX))
		return fail(test, CAUSE_GID, "give its network interface an IP address",
			    "port %s:%u has no GID", site.device, site.port);

	int index = option(test, GID_INDEX);

	notify(test, RDMAINFO_NOTICE_STOCK_ERROR, "can't read sgid of index %d", index);
	failure_set(test, CAUSE_GID, "'rdmainfo gids' lists those in use",
		    "GID index %d of %s:%u %s", index, site.device, site.port,
		    index > UINT8_MAX ? "is out of range: a queue pair can use 0 to 255"
				      : "is empty");
	if (best_gid(port, -1, peer, &site) >= 0)
		failure_advise(
			test, "leave -g out, or use -g %d (%s); 'rdmainfo gids' lists those in use",
			site.gid_index, gid_text(&site.reach.gid));
	return -1;
}

/* Gives the merit, or -1. */
static int assess(struct rdmainfo_pingpong *test, struct rdmainfo_object *port,
		  const struct reach *peer, struct site *site)
{
	*site = bare_site(port);
	if (site_require_active(test, port))
		return -1;

	if (object_is(port->parent, "node_type", "RNIC"))
		return fail(test, CAUSE_UNSUPPORTED, "test it with rping",
			    "%s is an iWARP device, which connects only through the RDMA CM",
			    site->device);
	if (!object_is(port->parent, "verbs_status", "ok")) {
		const struct value *problem = object_get(port->parent, "verbs_problem");

		return fail(test, CAUSE_DEVICE, "'rdmainfo check' says more",
			    "libibverbs cannot use %s: %s", site->device,
			    problem->reason ? problem->message : problem->text);
	}
	if (site->reach.type == GID_INFINIBAND && !given(test, GID_INDEX) && !given(test, TCLASS) &&
	    !given(test, HOP_LIMIT) && !(peer && gid_is_set(&peer->gid)))
		return merit_of(&site->reach, peer, NULL);

	int merit = best_gid(port, given(test, GID_INDEX) ? (int)option(test, GID_INDEX) : -1, peer,
			     site);

	return merit < 0 ? fail_gid(test, port, peer, *site) : merit;
}

int site_on_port(struct rdmainfo_pingpong *test, struct rdmainfo_object *port,
		 const struct reach *peer, struct site *site)
{
	return assess(test, port, peer, site) < 0 ? -1 : 0;
}

int site_list_ports(struct rdmainfo_pingpong *test, struct rdmainfo_ctx *ctx,
		    struct rdmainfo_object ***ports, size_t *count)
{
	struct rdmainfo_object *host = rdmainfo_host(ctx);
	struct objects all = object_descendants(host, RDMAINFO_PORT);

	if (rdmainfo_verify_selection(ctx))
		return fail(test, CAUSE_DEVICE, "", "%s", rdmainfo_error(ctx));
	if (!all.count) {
		const struct value *why = object_children_why(host, RDMAINFO_DEVICE);

		return fail(test, CAUSE_DEVICE, "'rdmainfo check' says more",
			    "no RDMA device to test%s%s", why->reason ? ": " : "",
			    why->reason ? why->message : "");
	}
	*count = 0;
	*ports = calloc(all.count, sizeof(struct rdmainfo_object *));
	if (!*ports)
		return fail_no_memory(test);
	for_each_object(port, all)
		if (!given(test, IB_PORT) || bare_site(port).port == option(test, IB_PORT))
			(*ports)[(*count)++] = port;
	if (*count)
		return 0;
	free(*ports);
	return fail(test, CAUSE_DEVICE, "'rdmainfo ports' lists the ports", "%s has no port %u",
		    bare_site(all.items[0]).device, (unsigned int)option(test, IB_PORT));
}

static bool is_at(struct rdmainfo_object *port, const struct site *site)
{
	struct site own = bare_site(port);

	return own.port == site->port && !strcmp(own.device, site->device);
}

struct rdmainfo_object *site_port(struct rdmainfo_ctx *ctx, const struct site *site)
{
	struct objects ports = object_descendants(rdmainfo_host(ctx), RDMAINFO_PORT);

	for_each_object(port, ports)
		if (is_at(port, site))
			return port;
	return NULL;
}

bool site_is_named(const struct rdmainfo_pingpong *test)
{
	return test->ctx->patterns != NULL;
}

bool site_has_infiniband(struct rdmainfo_pingpong *test)
{
	struct objects ports = object_descendants(rdmainfo_host(test->ctx), RDMAINFO_PORT);

	for_each_object(port, ports)
		if (object_is(port, "link_layer", "InfiniBand") &&
		    object_is(port, "state", "ACTIVE"))
			return true;
	return false;
}

int site_choose(struct rdmainfo_pingpong *test, struct rdmainfo_ctx *ctx, const struct reach *peer,
		const struct site *within, struct site *site)
{
	struct failure telling = { CAUSE_DEVICE, .message = "the port has disappeared" };
	struct rdmainfo_object **ports;
	uint64_t best_rate = 0;
	size_t count, tried = 0;
	int best = -1;

	if (site_list_ports(test, ctx, &ports, &count))
		return -1;
	for (size_t i = 0; i < count; i++) {
		struct site candidate;
		uint64_t rate = 0;

		if (within && !is_at(ports[i], within))
			continue;

		int merit = assess(test, ports[i], peer, &candidate);

		/* What ails an active port says more than that another one is down. */
		if (merit < 0 && (!tried++ || (telling.cause == CAUSE_PORT_DOWN &&
					       test->failure.cause != CAUSE_PORT_DOWN)))
			telling = test->failure;
		/* Among equals, the slower port is likely to be the management network's. */
		if (merit >= 0 && count > 1)
			object_number(ports[i], "rate_mbps", &rate);
		if (merit > best || (merit == best && rate > best_rate)) {
			best = merit;
			best_rate = rate;
			*site = candidate;
		}
	}
	free(ports);
	test->failure = best < 0 ? telling : (struct failure){ 0 };
	return best < 0 ? -1 : 0;
}

int reach_verify(struct rdmainfo_pingpong *test, const struct reach *local,
		 const struct reach *peer)
{
	static const char fix[] = "choose like GIDs with -g; 'rdmainfo gids' lists them";
	bool infiniband = local->type == GID_INFINIBAND;

	if (infiniband != (peer->type == GID_INFINIBAND))
		return fail(test, CAUSE_MISMATCH, "choose ports of one fabric with -d",
			    "link layer mismatch: this side uses %s and the peer %s",
			    gid_type_names[local->type], gid_type_names[peer->type]);
	if (infiniband)
		return 0;
	if (!gid_is_set(&peer->gid))
		return fail(test, CAUSE_GID,
			    "give it -g and an index in use; 'rdmainfo gids' lists them",
			    "the peer sent an empty GID, and RoCE needs one");
	if (peer->type != GID_ROCE_ANY && peer->type != local->type)
		return fail(test, CAUSE_GID, fix,
			    "GID type mismatch: this side uses %s and the peer %s",
			    gid_type_names[local->type], gid_type_names[peer->type]);
	/* IPv6 lets a link-local address talk to a global one on its link. */
	if ((scope_of(&local->gid) == SCOPE_IPV4) != (scope_of(&peer->gid) == SCOPE_IPV4))
		return fail(test, CAUSE_GID, fix,
			    "GID mismatch: this side's is %s (%s) and the peer's is %s (%s)",
			    scope_names[scope_of(&local->gid)], gid_text(&local->gid),
			    scope_names[scope_of(&peer->gid)], gid_text(&peer->gid));
	return 0;
}

const char *site_format(const struct site *site, char text[SITE_TEXT_SIZE])
{
	if (site->gid_index < 0)
		snprintf(text, SITE_TEXT_SIZE, "%s:%u (InfiniBand)", site->device, site->port);
	else
		snprintf(text, SITE_TEXT_SIZE, "%s:%u, GID %d (%s, %s)", site->device, site->port,
			 site->gid_index, gid_text(&site->reach.gid),
			 gid_type_names[site->reach.type]);
	return text;
}
