// SPDX-License-Identifier: BSD-2-Clause
/* Events, and what each one has changed. */
#pragma once

#include "model/object.h"

/* Below these are the numbers of enum ibv_event_type. */
enum {
	EVENT_SPEED_CHANGE = 20, /* not in headers before rdma-core 62 */
	EVENT_DEVICE_ADDED = 0x100,
	EVENT_DEVICE_RENAMED,
	EVENT_DEVICE_REMOVED,
	EVENT_DEVICE_UNWATCHED,
};

enum aspect {
	ASPECT_LINK,
	ASPECT_GIDS,
	ASPECT_PKEYS,
	ASPECT_COUNT
};

/* A port as it was last seen. Each aspect is a frozen port in a tree of its own, or NULL. */
struct port_memory {
	uint64_t number;
	struct rdmainfo_object *seen[ASPECT_COUNT];
};

/* What is needed to read a device afresh. */
struct device_name {
	struct rdmainfo_ctx *ctx;
	const char *name, *uverbs;
};

/* In a tree of its own. NULL when out of memory. */
struct rdmainfo_object *event_new(const struct device_name *device, unsigned int type);

int port_memory_fill(struct port_memory *port, const struct device_name *device);
void port_memory_free(struct port_memory *port);

/* Reads what an event of @type is about, remembers it, and puts the change into @event. */
int event_describe(struct rdmainfo_object *event, unsigned int type, struct port_memory *port,
		   const struct device_name *device);

/* Puts the remembered state of @port into @event, as the new one. */
int event_describe_initial(struct rdmainfo_object *event, const struct port_memory *port);
