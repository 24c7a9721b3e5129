// SPDX-License-Identifier: BSD-2-Clause
/* The machine as checks and predictions see it: what each port is for, and which are alike. */
#pragma once

#include <netinet/in.h>

#include "judge/device-list.h"
#include "judge/pci-tree.h"

enum role {
	ROLE_COMPUTE, /* shares a PCIe switch with a GPU */
	ROLE_GENERAL,
	/* The rest are left alone, unless a job names them. */
	ROLE_MANAGEMENT,
	ROLE_IDLE_VF,
	ROLE_WITHHELD, /* from the container */
	ROLE_INTERNAL, /* a bridge to NVSwitches, or a port that carries no data */
};

struct ports {
	struct node_port **items;
	size_t count;
};

struct node_port {
	struct rdmainfo_object *object, *device;
	const char *device_name;
	long number;
	const char *name; /* "mlx5_0:1" */
	const struct function *function;
	const char *card;   /* the same for all ports of one card */
	const char *access; /* a verbs_status, for the job; "" if there is no telling */
	enum role role;
	bool infiniband, ethernet;
	bool active;
	bool named;    /* by the job's NCCL_IB_HCA or UCX_NET_DEVICES */
	bool expected; /* active on the good node */

	/* Ports of one model, link layer and role, this one included. */
	const char *likeness;
	struct ports peers;
	const char *model;	   /* NULL if it is not known */
	uint64_t rate, usual_rate; /* its own, and that of half its active peers; or 0 */

	bool chosen;	    /* scratch, for node_choose_fabric() */
	unsigned int blame; /* for checks */
};

struct node {
	struct rdmainfo_object *host;
	struct arena *arena;
	struct pci_tree pci;
	struct device_list nccl, ucx;
	struct ports ports;  /* in natural order */
	struct ports sorted; /* with peers together, and within those the ports of a card */
};

#define for_each_port(it, list)                                                           \
	for (struct node_port **it##_at = (list).items, *it;                              \
	     it##_at && it##_at < (list).items + (list).count && ((it) = *it##_at, true); \
	     it##_at++)

/* When memory runs out, the node has no ports and the arena says so. */
void node_load(struct node *node, struct rdmainfo_object *host);

/* NULL if it is not set. */
const char *node_setting(const struct node *node, const char *name);

/* "NAME=value", and the file that sets it. */
const char *node_setting_text(const struct node *node, const char *name) NEVER_NULL;

/* The netdev that @key of @object names, or NULL. */
struct rdmainfo_object *node_netdev(const struct node *node, struct rdmainfo_object *object,
				    const char *key);

static inline bool port_is_for_jobs(const struct node_port *port)
{
	return port->role <= ROLE_GENERAL || (port->named && port->role != ROLE_INTERNAL);
}

/* A good node vouches for a port's link, but does not say that jobs use it. */
static inline bool port_is_in_use(const struct node_port *port)
{
	return port_is_for_jobs(port) || (port->expected && port->role != ROLE_INTERNAL);
}

/* An offline device is taken to open. */
static inline bool port_opens(const struct node_port *port)
{
	return !*port->access || !strcmp(port->access, "ok");
}

bool port_is_roce(const struct node_port *port);

/* Of the ports that are `chosen`, keeps those that a job should use together. */
void node_choose_fabric(struct node *node);

/* Whether one job can use both. */
bool ports_go_together(const struct node_port *a, const struct node_port *b);

/* A value for the variable of @list that takes the `chosen` ports and no others, or NULL. */
const char *node_list_chosen(const struct node *node, const struct device_list *list);

/* A slot of a GID table. */
struct gid {
	struct rdmainfo_object *object; /* NULL if it is empty */
	long index;
	struct in6_addr address;
	int version; /* of RoCE, or 0 */
	bool ipv4;
	bool routable; /* neither empty nor link-local */
};

struct gid gid_from(struct rdmainfo_object *object);
struct gid port_gid_at(const struct node_port *port, long index);

/* The routable one that suits best: RoCE v2 before v1, IPv4 before IPv6. Empty if there is none. */
struct gid port_best_gid(const struct node_port *port);

/* Why the table cannot be relied on, or NULL. */
const struct value *port_gid_problem(const struct node_port *port);

/* "index 3 is 10.0.0.1, RoCE v2" */
const char *gid_text(struct arena *arena, const struct gid *gid);

/* Gives -1 if @cidr is not of the form ADDRESS/BITS. */
int gid_is_within(const struct gid *gid, const char *cidr);

/* The first slot with a full member's P_Key, or NULL. */
struct rdmainfo_object *port_full_pkey(const struct node_port *port);
