// SPDX-License-Identifier: BSD-2-Clause
#include "judge/node.h"

#include "model/setting.h"

#define CAP_CONNECTION_MANAGER (1U << 16)
#define NVSWITCH_BRIDGE_FUNCTIONS 4
#define NVSWITCH_BRIDGE_MBPS 100000

const char *node_setting(const struct node *node, const char *name)
{
	struct rdmainfo_object *setting = setting_find(node->host, name);

	return setting ? object_text(setting, "value") : NULL;
}

const char *node_setting_text(const struct node *node, const char *name)
{
	struct rdmainfo_object *setting = setting_find(node->host, name);
	bool in_file = setting && !object_is(setting, "source", "environment");

	if (!setting)
		return say(node->arena, "%s is not set", name);
	return say(node->arena, "%s=%s%s%s", name, text_or(setting, "value", ""),
		   in_file ? " in " : "", in_file ? text_or(setting, "source", "") : "");
}

static int compare_with_name(const void *name, const void *netdev)
{
	return strverscmp(name, text_or(*(struct rdmainfo_object *const *)netdev, "name", ""));
}

struct rdmainfo_object *node_netdev(const struct node *node, struct rdmainfo_object *object,
				    const char *key)
{
	const char *name = object_text(object, key);
	struct rdmainfo_object **found = NULL;
	struct objects netdevs = { 0 };

	if (name)
		netdevs = object_children(node->host, RDMAINFO_NETDEV);
	if (netdevs.count)
		found = bsearch(name, netdevs.items, netdevs.count, sizeof(void *),
				compare_with_name);
	return found ? *found : NULL;
}

bool port_is_roce(const struct node_port *port)
{
	return port->ethernet && text_or(port->device, "node_type", "CA")[0] == 'C';
}

static bool is_virtual(const struct node_port *port)
{
	return object_text(port->device, "sriov_parent");
}

static void describe(struct node *node, struct node_port *port, struct rdmainfo_object *object)
{
	bool of_job = number_or_0(node->host, "job_pid");

	port->object = object;
	port->device = object->parent;
	port->device_name = text_or(port->device, "name", "");
	port->number = (long)(number_or_0(object, "port") & INT32_MAX);
	port->name = say(node->arena, "%s:%ld", port->device_name, port->number);
	port->access = text_or(port->device, of_job ? "job_access" : "verbs_status", "");
	port->infiniband = object_is(object, "link_layer", "InfiniBand");
	port->ethernet = object_is(object, "link_layer", "Ethernet");
	port->active = starts_with(text_or(object, "state", ""), "ACTIVE");
	port->rate = port->active ? number_or_0(object, "rate_mbps") : 0;
	port->named = list_names(&node->nccl, port->device_name, port->number) ||
		      list_names(&node->ucx, port->device_name, port->number);
	port->function = pci_find(&node->pci, port->device, "pci_address");
	port->model = object_text(port->device, "board_id");
	if (!port->model && port->function)
		port->model = say(node->arena, "%" PRIx64 ":%" PRIx64,
				  number_or_0(port->device, "pci_vendor_id"),
				  number_or_0(port->device, "pci_device_id"));
	port->card = port->device_name;
	/* A virtual machine's adapters may be functions of one slot, or have a slot each. */
	if (port->function && !is_virtual(port))
		port->card = say(node->arena, "%.*s", (int)strcspn(port->function->address, "."),
				 port->function->address);
}

static bool manages_nvswitch(const struct node *node, const struct node_port *port)
{
	const struct function *first = port->function, *end = node->pci.functions + node->pci.count;
	size_t functions = 0;
	bool marked = false, unreadable = false;

	/* Product data is slow to read, and these bridges are never fast. */
	if (!first || !port->infiniband || is_virtual(port) || port->rate > NVSWITCH_BRIDGE_MBPS)
		return false;
	while (first > node->pci.functions && starts_with(first[-1].address, port->card))
		first--;
	for (const struct function *at = first; at < end && starts_with(at->address, port->card);
	     at++) {
		marked |= object_true(at->object, "manages_nvswitch");
		unreadable |= object_get(at->object, "manages_nvswitch")->reason != AVAILABLE;
		functions += !object_text(at->object, "sriov_parent");
	}
	/* Without root the shape must do: no ConnectX-7 with cables has four InfiniBand functions.
	 */
	return marked || (unreadable && functions >= NVSWITCH_BRIDGE_FUNCTIONS);
}

static bool carries_no_data(const struct node_port *port)
{
	uint64_t capabilities;

	return !object_is(port->device, "node_type", "RNIC") &&
	       object_number(port->object, "cap_mask", &capabilities) &&
	       !(capabilities & CAP_CONNECTION_MANAGER) &&
	       !object_children(port->object, RDMAINFO_GID).count;
}

static bool is_far_from_gpus(const struct node *node, const struct node_port *port)
{
	const struct function *gpu = pci_nearest_gpu(&node->pci, port->function);

	return gpu && pci_distance(gpu, port->function) == DISTANCE_SYS &&
	       !object_get(gpu->object, "numa_node")->reason &&
	       !object_get(port->device, "numa_node")->reason;
}

static bool carries_default_route(const struct node *node, const struct node_port *port)
{
	struct rdmainfo_object *netdev;

	if (!port->ethernet || !port->active)
		return false;
	netdev = node_netdev(node, port->object, "bond")
			 ?: node_netdev(node, port->object, "netdev");
	return netdev && object_true(netdev, "default_route");
}

static enum role role_of(const struct node *node, const struct node_port *port,
			 bool some_device_opens)
{
	const struct function *gpu = pci_nearest_gpu(&node->pci, port->function);

	if (carries_no_data(port) || manages_nvswitch(node, port))
		return ROLE_INTERNAL;
	if (some_device_opens &&
	    (!strcmp(port->access, "no_device_node") || !strcmp(port->access, "no_permission")) &&
	    (object_true(node->host, "container") ||
	     strstr(text_or(port->device, "verbs_problem", ""), "cgroup")))
		return ROLE_WITHHELD;
	if (!port->active && is_virtual(port))
		return ROLE_IDLE_VF;
	return gpu && pci_distance(gpu, port->function) <= DISTANCE_PXB ? ROLE_COMPUTE
									: ROLE_GENERAL;
}

static int compare_ports(const void *left, const void *right)
{
	const struct node_port *a = *(struct node_port *const *)left,
			       *b = *(struct node_port *const *)right;

	return strcmp(a->likeness, b->likeness)
		       ?: strcmp(a->card, b->card) ?: strverscmp(a->name, b->name);
}

static bool is_same_model(const struct node_port *a, const struct node_port *b)
{
	return a->model && b->model && !strcmp(a->model, b->model);
}

/* Whether @other shows that @routed, which has the default route, is not there for the data. */
static bool outranks(const struct node_port *other, const struct node_port *routed)
{
	bool is_nearer = other->role < routed->role;

	/* The second port of a card is often left without a cable. */
	if (!other->active)
		return strcmp(other->card, routed->card) != 0 &&
		       (other->infiniband || is_nearer ||
			(other->role == ROLE_COMPUTE && !is_same_model(other, routed)));
	if (other->infiniband || is_nearer || other->rate > routed->rate)
		return true;
	return other->rate == routed->rate &&
	       (!is_same_model(other, routed) || number_or_0(other->object, "netdev_mtu") >
							 number_or_0(routed->object, "netdev_mtu"));
}

/* A node's best adapter may carry its default route as well as its data. */
static bool is_outranked(const struct node *node, const struct node_port *routed)
{
	for_each_port(other, node->ports)
		if (other->role <= ROLE_GENERAL && outranks(other, routed) &&
		    !carries_default_route(node, other))
			return true;
	return false;
}

static void assign_roles(struct node *node)
{
	bool some_device_opens = false, has_compute = false;

	for_each_port(port, node->ports)
		some_device_opens |= !strcmp(port->access, "ok");
	for_each_port(port, node->ports) {
		port->role = role_of(node, port, some_device_opens);
		port->likeness = "";
		has_compute |= port->role == ROLE_COMPUTE;
	}
	/* Unless the GPUs have adapters of their own, a far one may be all that they have. */
	for_each_port(port, node->ports)
		if (has_compute && port->role == ROLE_GENERAL && is_far_from_gpus(node, port))
			port->role = ROLE_MANAGEMENT;
	for_each_port(port, node->ports)
		if (port->role <= ROLE_GENERAL && carries_default_route(node, port) &&
		    is_outranked(node, port))
			port->role = ROLE_MANAGEMENT;
	/* The idle twin of a management port is not missed. */
	qsort(node->sorted.items, node->sorted.count, sizeof(void *), compare_ports);
	for (size_t i = 1; i < node->sorted.count; i++) {
		struct node_port *a = node->sorted.items[i - 1], *b = node->sorted.items[i];
		struct node_port *idle = a->active ? b : a, *busy = a->active ? a : b;

		if (!strcmp(a->card, b->card) && busy->role == ROLE_MANAGEMENT && !idle->active &&
		    idle->ethernet && idle->role <= ROLE_GENERAL)
			idle->role = ROLE_MANAGEMENT;
	}
}

static void find_likeness(struct node *node, struct node_port *port)
{
	port->likeness =
		say(node->arena, "%d %d%d%d%d %s", port->role, port->infiniband, port->ethernet,
		    is_virtual(port), port->ethernet && object_text(port->object, "bond"),
		    port->model ?: text_or(port->device, "driver", port->device_name));
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void introduce(struct ports peers, uint64_t *rates)
{
	size_t count = 0;

	for_each_port(port, peers)
		if (port->rate)
			rates[count++] = port->rate;
	qsort(rates, count, sizeof(*rates), compare_numbers);
	for_each_port(port, peers) {
		port->peers = peers;
		port->usual_rate = count ? rates[count / 2] : 0;
	}
}

static void find_peers(struct node *node)
{
	uint64_t *rates = arena_alloc(node->arena, node->ports.count * sizeof(*rates));
	struct node_port **sorted = node->sorted.items;

	for_each_port(port, node->ports)
		find_likeness(node, port);
	qsort(sorted, node->sorted.count, sizeof(void *), compare_ports);
	for (size_t first = 0, end = 0; rates && first < node->sorted.count; first = end) {
		while (end < node->sorted.count &&
		       !strcmp(sorted[first]->likeness, sorted[end]->likeness))
			end++;
		introduce((struct ports){ sorted + first, end - first }, rates);
	}
}

void node_load(struct node *node, struct rdmainfo_object *host)
{
	struct objects objects = object_descendants(host, RDMAINFO_PORT);
	struct arena *arena = object_arena(host);
	struct node_port *ports = arena_alloc(arena, objects.count * sizeof(*ports));
	struct node_port **lists = arena_alloc(arena, 2 * objects.count * sizeof(void *));

	*node = (struct node){ host, arena };
	node->nccl = nccl_list_parse(arena, node_setting(node, "NCCL_IB_HCA"));
	node->ucx = ucx_list_parse(arena, node_setting(node, "UCX_NET_DEVICES"));
	pci_tree_load(&node->pci, host);
	if (!ports || !lists || !objects.count)
		return;
	/* One query of each device has most of what follows. */
	rdmainfo_prefetch(objects.items, objects.count, "active_mtu");
	rdmainfo_prefetch(objects.items, objects.count, "rate_mbps");
	rdmainfo_prefetch(objects.items, objects.count, "cap_mask");
	node->ports = (struct ports){ lists, objects.count };
	node->sorted = (struct ports){ lists + objects.count, objects.count };
	for (size_t i = 0; i < objects.count; i++) {
		node->ports.items[i] = node->sorted.items[i] = &ports[i];
		describe(node, &ports[i], objects.items[i]);
	}
	assign_roles(node);
	find_peers(node);
}
