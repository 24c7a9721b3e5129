// SPDX-License-Identifier: BSD-2-Clause
/* Makes and destroys what every transport needs. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "traffic/end.h"

#define CACHE_LINE 64

static uint32_t receive_depth(const struct end *end, const struct shape *shape)
{
	const struct ibv_device_attr *limits = &end->device.orig_attr;
	uint32_t most = shape->transport->create_shared ? limits->max_srq_wr : limits->max_qp_wr;
	uint32_t window = shape_window(shape);
	uint32_t depth =
		option_or(end->test, RX_DEPTH,
			  MIN(MAX(option(end->test, RX_DEPTH), window + RECEIVE_BATCH), most));

	/* A checked message needs a slot of its own, so spare receives cost memory. */
	if (shape->check)
		depth = MIN(depth, 2 * window);
	return MAX(depth, window);
}

static size_t slot_size(const struct shape *shape)
{
	return roundup((size_t)MAX(shape->size, 1) + shape_header(shape), CACHE_LINE);
}

/* When checking: the receives, then the sends, then one slot for what is expected. */
uint64_t queues_memory(const struct end *end, const struct shape *shape)
{
	uint64_t slots = shape->check ? receive_depth(end, shape) + shape_window(shape) + 1 : 1;

	return slots * slot_size(shape);
}

static int create_cq(struct end *end)
{
	struct queues *queues = &end->queues;
	struct ibv_cq_init_attr_ex attributes = {
		/* After an error every request completes, signalled or not. */
		.cqe = queues->receive_depth + queues->shape.lanes * queues->send_depth,
		.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM,
	};

	if (option(end->test, EVENTS)) {
		queues->events = ibv_create_comp_channel(end->context);
		if (!queues->events)
			return fail_to_make(end, "a completion channel (--events)");
	}
	attributes.channel = queues->events;
	if (option(end->test, TIMESTAMPS))
		attributes.wc_flags |= IBV_WC_EX_WITH_COMPLETION_TIMESTAMP;
	if (queues->inner_pd) {
		attributes.comp_mask = IBV_CQ_INIT_ATTR_MASK_PD;
		attributes.parent_domain = queues->pd;
	}
	if (option(end->test, TIMESTAMPS) || queues->inner_pd) {
		queues->cq_ex = ibv_create_cq_ex(end->context, &attributes);
		queues->cq = ibv_cq_ex_to_cq(queues->cq_ex);
	} else {
		queues->cq = ibv_create_cq(end->context, attributes.cqe, NULL, queues->events, 0);
	}
	return queues->cq ? 0 : fail_to_make(end, "a completion queue");
}

static int create_lane(struct end *end, uint32_t index)
{
	struct queues *queues = &end->queues;
	struct lane *lane = &queues->lanes[index];
	struct address *local = &lane->local;
	uint32_t fresh = clock_ns(CLOCK_MONOTONIC);

	lane->departures = queues->departures + (size_t)index * queues->shape.depth;
	lane->request.opcode =
		shape_is_numbered(&queues->shape) ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND;
	if (queues->shape.transport->create_lane(end, lane))
		return -1;
	/* The first digit is the one that a record would mark, so that the mark changes no value.
	 */
	local->psn = (is_srq(queues->shape.transport) ? 0xb00000 : 0xa00000) | (fresh & 0xfffff);
	local->lid = end->port.lid;
	local->gid = end->site.reach.gid;

	uint32_t place = local->qpn % LANE_TABLE_SIZE;

	while (queues->lane_table[place])
		place = (place + 1) % LANE_TABLE_SIZE;
	queues->lane_table[place] = index + 1;
	return 0;
}

static int check_depths(struct end *end)
{
	const struct ibv_device_attr *limits = &end->device.orig_attr;
	const struct queues *queues = &end->queues;
	uint32_t most =
		queues->shape.transport->create_shared ? limits->max_srq_wr : limits->max_qp_wr;

	if (queues->receive_depth > most || queues->send_depth > (uint32_t)limits->max_qp_wr)
		return fail(end->test, CAUSE_UNSUPPORTED, "lower --depth or --rx-depth",
			    "%s does not support queues of %u sends and %u receives",
			    end->site.device, queues->send_depth, queues->receive_depth);
	return 0;
}

static bool same_shape(const struct shape *a, const struct shape *b)
{
	return a->transport == b->transport && a->size == b->size && a->lanes == b->lanes &&
	       a->depth == b->depth && a->pkey_index == b->pkey_index && a->check == b->check &&
	       a->shared_domain == b->shared_domain;
}

static int build(struct end *end, const struct shape *shape)
{
	struct queues *queues = &end->queues;

	if (end_require_features(end, shape))
		return -1;
	queues->shape = *shape;
	queues->send_depth = shape->depth + 2 * SIGNAL_EVERY;
	queues->receive_depth = receive_depth(end, shape);
	if (check_depths(end))
		return -1;
	queues->lanes = calloc(shape->lanes, sizeof(*queues->lanes));
	queues->departures = calloc(shape_window(shape), sizeof(*queues->departures));
	queues->spent = calloc(queues->receive_depth, sizeof(*queues->spent));
	if (!queues->lanes || !queues->departures || !queues->spent)
		return fail_no_memory(end->test);

	if (memory_create_domain(end) || memory_create(end, queues_memory(end, shape)) ||
	    create_cq(end))
		return -1;
	queues->memory.stride = shape->check ? slot_size(shape) : 0;
	if (shape->transport->create_shared && shape->transport->create_shared(end))
		return -1;
	for (uint32_t i = 0; i < shape->lanes; i++)
		if (create_lane(end, i))
			return -1;
	for (uint32_t slot = 0; slot < queues->receive_depth; slot++)
		queues->spent[queues->spent_count++] = slot;
	return queues_refill(end);
}

int queues_build(struct end *end, const struct shape *shape)
{
	if (!end->queues.connected && same_shape(&end->queues.shape, shape))
		return 0;
	queues_destroy(end);
	if (!build(end, shape))
		return 0;
	queues_destroy(end);
	return -1;
}

int queues_refill(struct end *end)
{
	struct queues *queues = &end->queues;
	const struct memory *memory = &queues->memory;
	uint32_t length = MAX(queues->shape.size, 1) + shape_header(&queues->shape);
	struct ibv_recv_wr requests[RECEIVE_BATCH], *bad;
	struct ibv_sge pieces[RECEIVE_BATCH];

	while (queues->spent_count) {
		uint32_t count = MIN(queues->spent_count, RECEIVE_BATCH);

		for (uint32_t i = 0; i < count; i++) {
			uint32_t slot = queues->spent[--queues->spent_count];

			pieces[i] = (struct ibv_sge){ memory->base + slot * memory->stride, length,
						      memory->mr->lkey };
			requests[i] = (struct ibv_recv_wr){
				.wr_id = slot,
				.next = i + 1 < count ? &requests[i + 1] : NULL,
				.sg_list = &pieces[i],
				.num_sge = 1,
			};
		}

		int error = queues->srq ? ibv_post_srq_recv(queues->srq, requests, &bad)
					: ibv_post_recv(queues->lanes->qp, requests, &bad);

		if (error)
			return fail(end->test, CAUSE_DEVICE, "see the kernel log",
				    "%s refused a receive: %s", end->site.device,
				    strerror(abs(error)));
	}
	return 0;
}

int queues_connect(struct end *end, uint32_t index, const struct address *remote)
{
	struct lane *lane = &end->queues.lanes[index];
	struct ibv_ah_attr vector = {
		.dlid = remote->lid,
		.sl = end->path.sl,
		.port_num = end->site.port,
		.is_global = gid_is_set(&remote->gid),
	};

	if (vector.is_global)
		vector.grh = (struct ibv_global_route){
			.dgid = remote->gid,
			.sgid_index = MAX(end->site.gid_index, 0),
			.hop_limit = end->path.hop_limit,
			.traffic_class = end->path.tclass,
		};
	if (!index && given(end->test, HOP_LIMIT) && end->site.reach.type == GID_ROCE_V2)
		notify(end->test, RDMAINFO_NOTICE_WARNING,
		       "on RoCE v2 the kernel replaces --hop-limit with that of the route; "
		       "'ip route change ... hoplimit N' sets it");
	lane->remote = *remote;
	end->queues.connected = true;

	int error = end->queues.shape.transport->connect_lane(end, lane, &vector);

	if (!error)
		return 0;
	notify(end->test, RDMAINFO_NOTICE_STOCK_ERROR, "Failed to modify QP to RTR");
	if (end_verify_port(end))
		return -1;
	if (end->site.reach.type == GID_INFINIBAND)
		return fail(end->test, CAUSE_DEVICE, "check --sl and --mtu",
			    "cannot connect %s to LID %u: %s", site_text(&end->site), remote->lid,
			    strerror(error));
	/* On RoCE this step looks up the route, and the next hop's MAC address. */
	return fail(end->test, CAUSE_DROPPED,
		    "check that ping works between the two GIDs' addresses; "
		    "choose other ports or GIDs with -d and -g",
		    "RDMA traffic cannot reach the peer's GID %s from %s: %s",
		    gid_text(&remote->gid), site_text(&end->site), strerror(error));
}

void queues_destroy(struct end *end)
{
	struct queues *queues = &end->queues;

	for (uint32_t i = 0; queues->lanes && i < queues->shape.lanes; i++) {
		struct lane *lane = &queues->lanes[i];

		if (lane->qp)
			ibv_destroy_qp(lane->qp);
		if (lane->target)
			ibv_destroy_qp(lane->target);
		if (lane->ah)
			ibv_destroy_ah(lane->ah);
	}
	if (queues->srq)
		ibv_destroy_srq(queues->srq);
	if (queues->xrcd)
		ibv_close_xrcd(queues->xrcd);
	if (queues->cq)
		ibv_destroy_cq(queues->cq);
	if (queues->events)
		ibv_destroy_comp_channel(queues->events);
	memory_destroy(end);
	if (queues->pd)
		ibv_dealloc_pd(queues->pd);
	if (queues->inner_pd)
		ibv_dealloc_pd(queues->inner_pd);
	free(queues->lanes);
	free(queues->departures);
	free(queues->spent);
	memset(queues, 0, sizeof(*queues));
}
