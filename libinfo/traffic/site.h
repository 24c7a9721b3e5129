// SPDX-License-Identifier: BSD-2-Clause
/* Which port and GID a test uses. Chosen from the model, and never from the TCP address. */
#pragma once

#include "traffic/record.h"
#include "traffic/test.h"

/* These numbers are on the wire. */
enum gid_type {
	GID_INFINIBAND,
	GID_ROCE_V1,
	GID_ROCE_V2,
	GID_ROCE_ANY, /* a stock peer does not say which */
};

/* How a port is reached. On InfiniBand the GID is zero unless packets carry a global header. */
struct reach {
	enum gid_type type;
	union ibv_gid gid;
};

struct site {
	char device[IBV_SYSFS_NAME_MAX], uverbs[IBV_SYSFS_NAME_MAX];
	unsigned int port;
	int gid_index; /* or -1 */
	struct reach reach;
};

/* The port's fields say that it is active; if not, that is the failure. */
int site_require_active(struct rdmainfo_pingpong *test, struct rdmainfo_object *port);

/* The ports of @ctx that the options allow, or a failure if there is none. Free the list. */
int site_list_ports(struct rdmainfo_pingpong *test, struct rdmainfo_ctx *ctx,
		    struct rdmainfo_object ***ports, size_t *count);

/* The best GID of one port, for talking to @peer if that is not NULL. */
int site_on_port(struct rdmainfo_pingpong *test, struct rdmainfo_object *port,
		 const struct reach *peer, struct site *site);

/* The best of all ports, or of the port of @within if that is not NULL. */
int site_choose(struct rdmainfo_pingpong *test, struct rdmainfo_ctx *ctx, const struct reach *peer,
		const struct site *within, struct site *site);

/* The site's port in @ctx, or NULL. */
struct rdmainfo_object *site_port(struct rdmainfo_ctx *ctx, const struct site *site);

/* Whether the caller has selected devices, as -d does. */
bool site_is_named(const struct rdmainfo_pingpong *test);

/* Whether a selected port is InfiniBand and active. */
bool site_has_infiniband(struct rdmainfo_pingpong *test);

bool gid_is_ipv4(const union ibv_gid *gid);

/* Fails if no packet can pass between the two. */
int reach_verify(struct rdmainfo_pingpong *test, const struct reach *local,
		 const struct reach *peer);

/* "rxe0:1, GID 1 (::ffff:192.0.2.1, RoCE v2)" */
#define SITE_TEXT_SIZE 192
const char *site_format(const struct site *site, char text[SITE_TEXT_SIZE]);
#define site_text(site) site_format(site, (char[SITE_TEXT_SIZE]){ 0 })
