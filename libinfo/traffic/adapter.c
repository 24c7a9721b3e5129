// SPDX-License-Identifier: BSD-2-Clause
/* Opens a port, and knows what its device can do and why it refuses. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>

#include "source/verbs.h"
#include "traffic/end.h"
#include "traffic/partition.h"

static int open_device(struct end *end)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	const char *name = end->site.device;
	int error;

	end->context = devices ? verbs_open(devices, end->site.uverbs) : NULL;
	error = errno;
	if (devices)
		ibv_free_device_list(devices);
	if (!end->context) {
		notify(end->test, RDMAINFO_NOTICE_STOCK_ERROR, "Couldn't get context for %s", name);
		return fail(end->test, CAUSE_DEVICE, "'rdmainfo check' says more",
			    "cannot open %s: %s", name, verbs_strerror(error));
	}
	if (end->context->device->transport_type != IBV_TRANSPORT_IB)
		return fail(end->test, CAUSE_UNSUPPORTED, "choose another with -d",
			    "%s is neither InfiniBand nor RoCE, and connects in another way", name);
	error = ibv_query_device_ex(end->context, NULL, &end->device);
	if (error)
		return fail(end->test, CAUSE_DEVICE, "", "cannot query %s: %s", name,
			    strerror(error));
	fcntl(end->context->async_fd, F_SETFL, O_NONBLOCK);
	return 0;
}

static bool same_site(const struct site *a, const struct site *b)
{
	return !strcmp(a->device, b->device) && a->port == b->port &&
	       a->gid_index == b->gid_index && !memcmp(a->reach.gid.raw, b->reach.gid.raw, 16);
}

int end_open(struct end *end, const struct site *site)
{
	struct site *own = &end->site;

	if (end->context && same_site(own, site))
		return end_verify_port(end);
	end_close(end);
	*own = *site;
	if (open_device(end) || end_verify_port(end))
		return -1;
	if (own->gid_index < 0 && end->port.flags & IBV_QPF_GRH_REQUIRED) {
		own->gid_index = 0;
		if (ibv_query_gid(end->context, own->port, 0, &own->reach.gid))
			return fail(end->test, CAUSE_GID, "", "cannot read GID 0 of %s:%u",
				    own->device, own->port);
	}
	return 0;
}

void end_close(struct end *end)
{
	queues_destroy(end);
	if (end->context)
		ibv_close_device(end->context);
	end->context = NULL;
}

int end_verify_port(struct end *end)
{
	const struct site *site = &end->site;
	int error = ibv_query_port(end->context, site->port, &end->port);
	union ibv_gid gid;

	if (error)
		return fail(end->test, CAUSE_DEVICE, "see the kernel log",
			    "%s has failed or was removed: %s", site->device, strerror(error));
	if (end->port.state != IBV_PORT_ACTIVE)
		return fail(end->test, CAUSE_PORT_DOWN,
			    "check its interface, its cable and the switch port; "
			    "'rdmainfo asyncwatch' shows whether it flaps",
			    "port %s:%u went down: it is not active any more", site->device,
			    site->port);
	if (site->gid_index >= 0 &&
	    (ibv_query_gid(end->context, site->port, site->gid_index, &gid) ||
	     memcmp(gid.raw, site->reach.gid.raw, sizeof(gid.raw)) != 0))
		return fail(end->test, CAUSE_GID,
			    "see what took the address away or the interface down",
			    "GID %d of %s:%u (%s) was removed", site->gid_index, site->device,
			    site->port, gid_text(&site->reach.gid));
	return 0;
}

int end_take_events(struct end *end)
{
	struct ibv_async_event event;

	while (!ibv_get_async_event(end->context, &event)) {
		enum ibv_event_type type = event.event_type;

		ibv_ack_async_event(&event);
		if (type == IBV_EVENT_DEVICE_FATAL || type == IBV_EVENT_CQ_ERR ||
		    type == IBV_EVENT_SRQ_ERR)
			return fail(end->test, CAUSE_DEVICE, "see the kernel log",
				    "%s has failed or was removed: %s", end->site.device,
				    ibv_event_type_str(type));
	}
	return end_verify_port(end);
}

static const char *missing_feature(const struct end *end, const struct transport *transport)
{
	const struct ibv_device_attr_ex *device = &end->device;
	const struct rdmainfo_pingpong *test = end->test;
	uint32_t odp_caps;

	memcpy(&odp_caps, (const char *)device + transport->odp_caps_at, sizeof(odp_caps));
	if (is_xrc(transport) && !(device->orig_attr.device_cap_flags & IBV_DEVICE_XRC))
		return "XRC (--transport xsrq)";
	if (transport->create_shared && !device->orig_attr.max_srq)
		return "shared receive queues (--transport srq)";
	if (option(test, IMPLICIT_ODP) &&
	    !(device->odp_caps.general_caps & IBV_ODP_SUPPORT_IMPLICIT))
		return "implicit on-demand paging, ODP (--iodp)";
	if ((option(test, ODP) || option(test, IMPLICIT_ODP)) &&
	    (!(device->odp_caps.general_caps & IBV_ODP_SUPPORT) ||
	     (odp_caps & transport->odp_needs) != transport->odp_needs))
		return "on-demand paging, ODP, on this transport (--odp)";
	if (option(test, TIMESTAMPS) && !device->completion_timestamp_mask)
		return "completion timestamps (--ts)";
	if (option(test, DEVICE_MEMORY) && !device->max_dm_size)
		return "device memory (--dm)";
	return NULL;
}

int end_require_features(struct end *end, const struct shape *shape)
{
	const char *missing = missing_feature(end, shape->transport);
	uint32_t mtu = mtu_bytes(end->port.active_mtu);
	struct rdmainfo_pingpong *test = end->test;
	const char *name = end->site.device;
	unsigned int pkey;

	if (missing)
		return fail(test, CAUSE_UNSUPPORTED,
			    "do without it, or choose another device with -d",
			    "%s does not support %s", name, missing);
	if (is_datagram(shape->transport) && shape->size > mtu) {
		notify(test, RDMAINFO_NOTICE_STOCK_ERROR,
		       "Requested size larger than port MTU (%u)", mtu);
		return fail(test, CAUSE_MTU, "lower --size, or use --transport rc",
			    "a UD message of %u bytes does not fit the MTU of %s:%u, which is %u",
			    shape->size, name, end->site.port, mtu);
	}
	if (!is_datagram(shape->transport) && shape->size > end->port.max_msg_sz)
		return fail(test, CAUSE_UNSUPPORTED, "lower --size",
			    "%s takes messages of at most %u bytes", name, end->port.max_msg_sz);
	return shape->pkey_index ? end_query_pkey(end, shape->pkey_index, &pkey) : 0;
}

void end_refused(struct end *end, const char *what, int error)
{
	const char *name = end->site.device;
	struct rlimit limit;

	if ((error == ENOMEM || error == EPERM || error == EAGAIN) &&
	    !getrlimit(RLIMIT_MEMLOCK, &limit) && limit.rlim_cur != RLIM_INFINITY)
		failure_set(
			end->test, CAUSE_MEMLOCK,
			"raise it: 'ulimit -l unlimited', memlock in /etc/security/limits.conf, "
			"or LimitMEMLOCK= in a systemd unit",
			"cannot make %s on %s (%s): the locked-memory limit (memlock) is %" PRIu64
			" KiB",
			what, name, strerror(error), (uint64_t)limit.rlim_cur / 1024);
	else if (error == EOPNOTSUPP || error == ENOSYS || error == EPROTONOSUPPORT)
		failure_set(end->test, CAUSE_UNSUPPORTED,
			    "do without it, or choose another device with -d",
			    "%s does not support %s", name, what);
	else
		failure_set(end->test, CAUSE_DEVICE,
			    "try a lower --size, --depth or --rx-depth, and see the kernel log",
			    "cannot make %s on %s: %s", what, name, strerror(error));
}
