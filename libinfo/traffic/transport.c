// SPDX-License-Identifier: BSD-2-Clause
/* What differs between the transports: how queue pairs are made and connected. */
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/param.h>

#include "traffic/end.h"

/* The stock programs' values. */
#define QKEY 0x11111111
#define XRC_DOMAIN_FILE "/tmp/xrc_domain"
enum {
	ACK_TIMEOUT = 14, /* 67 ms for each try */
	RETRIES = 7,
	RNR_RETRY_FOR_EVER = 7,
	RNR_TIMER = 12,
};

/* Fits a 256-byte work request, which adapters take in one write. */
#define INLINE_WISH 188

enum {
	RTR_CONNECTED = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
	RTR_RESPONDER = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
	RTS_REQUESTER =
		IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
};

static int initialise(struct end *end, struct ibv_qp *qp)
{
	struct ibv_qp_attr attributes = {
		.qp_state = IBV_QPS_INIT,
		.pkey_index = end->queues.shape.pkey_index,
		.port_num = end->site.port,
		.qkey = QKEY,
	};
	int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
		   (qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);

	errno = ibv_modify_qp(qp, &attributes, mask);
	return errno ? fail_to_make(end, "a queue pair ready") : 0;
}

static int create_sender(struct end *end, struct lane *lane)
{
	struct queues *queues = &end->queues;
	const struct shape *shape = &queues->shape;
	bool new_send = option(end->test, NEW_SEND), xrc = is_xrc(shape->transport);
	const struct ibv_qp_init_attr_ex wanted = {
		.qp_type = shape->transport->type,
		.send_cq = queues->cq,
		.recv_cq = xrc ? NULL : queues->cq,
		.srq = xrc ? NULL : queues->srq,
		.cap = { .max_send_wr = queues->send_depth,
			 .max_send_sge = 1,
			 .max_recv_wr = queues->srq ? 0 : queues->receive_depth,
			 .max_recv_sge = queues->srq ? 0 : 1 },
		.pd = queues->pd,
		.comp_mask = IBV_QP_INIT_ATTR_PD | (new_send ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
		.send_ops_flags = !new_send		     ? 0
				  : shape_is_numbered(shape) ? IBV_QP_EX_WITH_SEND_WITH_IMM
							     : IBV_QP_EX_WITH_SEND,
	};
	struct ibv_qp_init_attr_ex attributes;

	/* No call tells how much inline data a device takes, except by refusing more. */
	for (uint32_t wish = MIN(shape->size, INLINE_WISH);; wish = wish > 64 ? 64 : wish / 2) {
		attributes = wanted;
		attributes.cap.max_inline_data = wish;
		lane->qp = ibv_create_qp_ex(end->context, &attributes);
		if (lane->qp || !wish)
			break;
	}
	if (!lane->qp)
		return fail_to_make(end, new_send
						 ? "a queue pair with the new send API (--new-send)"
						 : "a queue pair of this transport");
	if (new_send)
		lane->qp_ex = ibv_qp_to_qp_ex(lane->qp);
	/* Inline data is copied by the processor, which cannot read device memory. */
	queues->max_inline = queues->memory.dm ? 0 : attributes.cap.max_inline_data;
	lane->local.qpn = lane->qp->qp_num;
	return initialise(end, lane->qp);
}

static int create_srq(struct end *end)
{
	struct queues *queues = &end->queues;
	struct ibv_srq_init_attr attributes = { .attr = { .max_wr = queues->receive_depth,
							  .max_sge = 1 } };

	queues->srq = ibv_create_srq(queues->pd, &attributes);
	return queues->srq ? 0 : fail_to_make(end, "a shared receive queue");
}

static int create_xrc_srq(struct end *end)
{
	struct queues *queues = &end->queues;
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};

	/* Only its inode counts. Without it the domain is private, which does for one client. */
	if (queues->shape.shared_domain)
		domain.fd = open(XRC_DOMAIN_FILE,
				 O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0440);
	queues->xrcd = ibv_open_xrcd(end->context, &domain);

	int status = queues->xrcd ? 0 : fail_to_make(end, "an XRC domain");

	if (domain.fd >= 0)
		close(domain.fd);
	if (status)
		return -1;

	struct ibv_srq_init_attr_ex attributes = {
		.attr = { .max_wr = queues->receive_depth, .max_sge = 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
		.srq_type = IBV_SRQT_XRC,
		.pd = queues->pd,
		.xrcd = queues->xrcd,
		.cq = queues->cq,
	};

	queues->srq = ibv_create_srq_ex(end->context, &attributes);
	return queues->srq ? 0 : fail_to_make(end, "an XRC shared receive queue");
}

static int create_xrc_pair(struct end *end, struct lane *lane)
{
	struct ibv_qp_init_attr_ex attributes = {
		.qp_type = IBV_QPT_XRC_RECV,
		.comp_mask = IBV_QP_INIT_ATTR_XRCD,
		.xrcd = end->queues.xrcd,
	};

	if (create_sender(end, lane))
		return -1;
	lane->target = ibv_create_qp_ex(end->context, &attributes);
	if (!lane->target)
		return fail_to_make(end, "an XRC receive queue pair");
	lane->local.send_qpn = lane->qp->qp_num;
	lane->local.qpn = lane->target->qp_num;
	errno = ibv_get_srq_num(end->queues.srq, &lane->local.srqn);
	if (errno)
		return fail_to_make(end, "a number for the shared receive queue");
	return initialise(end, lane->target);
}

/* Takes @qp through RTR to RTS. Like the connect_lane operations, it gives 0 or an errno. */
static int bring_up(struct end *end, struct lane *lane, struct ibv_qp *qp, uint32_t peer_qpn,
		    const struct ibv_ah_attr *vector, int rtr_mask, int rts_mask)
{
	struct ibv_qp_attr attributes = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = __builtin_ctz(end->path.mtu / mtu_bytes(0)),
		.ah_attr = *vector,
		.dest_qp_num = peer_qpn,
		.rq_psn = lane->remote.psn,
		.sq_psn = lane->local.psn,
		.max_dest_rd_atomic = 1,
		.max_rd_atomic = 1,
		.min_rnr_timer = RNR_TIMER,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
		.rnr_retry = RNR_RETRY_FOR_EVER,
	};
	int error = ibv_modify_qp(qp, &attributes, IBV_QP_STATE | rtr_mask);

	attributes.qp_state = IBV_QPS_RTS;
	return error ? error
		     : ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_SQ_PSN | rts_mask);
}

static int connect_rc(struct end *end, struct lane *lane, struct ibv_ah_attr *vector)
{
	return bring_up(end, lane, lane->qp, lane->remote.qpn, vector,
			RTR_CONNECTED | RTR_RESPONDER, RTS_REQUESTER);
}

static int connect_uc(struct end *end, struct lane *lane, struct ibv_ah_attr *vector)
{
	return bring_up(end, lane, lane->qp, lane->remote.qpn, vector, RTR_CONNECTED, 0);
}

static int connect_ud(struct end *end, struct lane *lane, struct ibv_ah_attr *vector)
{
	lane->ah = ibv_create_ah(end->queues.pd, vector);
	if (!lane->ah)
		return errno ? errno : EINVAL;
	lane->request.wr.ud.ah = lane->ah;
	lane->request.wr.ud.remote_qpn = lane->remote.qpn;
	lane->request.wr.ud.remote_qkey = QKEY;
	return bring_up(end, lane, lane->qp, 0, vector, 0, 0);
}

/* Crosswise: each side's sender talks to the other's target. */
static int connect_xrc(struct end *end, struct lane *lane, struct ibv_ah_attr *vector)
{
	int error = bring_up(end, lane, lane->target, lane->remote.send_qpn, vector,
			     RTR_CONNECTED | RTR_RESPONDER, IBV_QP_TIMEOUT);

	lane->request.qp_type.xrc.remote_srqn = lane->remote.srqn;
	return error ? error
		     : bring_up(end, lane, lane->qp, lane->remote.qpn, vector, RTR_CONNECTED,
				RTS_REQUESTER);
}

#define ODP(receive, member)                                           \
	.odp_needs = IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_##receive, \
	.odp_caps_at = offsetof(struct ibv_device_attr_ex, member)

const struct transport transports[TRANSPORT_COUNT] = {
	[RDMAINFO_TRANSPORT_RC] = {
		.name = "rc",
		.type = IBV_QPT_RC,
		.reliable = true,
		ODP(RECV, odp_caps.per_transport_caps.rc_odp_caps),
		.create_lane = create_sender,
		.connect_lane = connect_rc,
	},
	[RDMAINFO_TRANSPORT_UC] = {
		.name = "uc",
		.type = IBV_QPT_UC,
		ODP(RECV, odp_caps.per_transport_caps.uc_odp_caps),
		.create_lane = create_sender,
		.connect_lane = connect_uc,
	},
	[RDMAINFO_TRANSPORT_UD] = {
		.name = "ud",
		.type = IBV_QPT_UD,
		ODP(RECV, odp_caps.per_transport_caps.ud_odp_caps),
		.create_lane = create_sender,
		.connect_lane = connect_ud,
	},
	[RDMAINFO_TRANSPORT_SRQ] = {
		.name = "srq",
		.type = IBV_QPT_RC,
		.reliable = true,
		ODP(SRQ_RECV, odp_caps.per_transport_caps.rc_odp_caps),
		.create_shared = create_srq,
		.create_lane = create_sender,
		.connect_lane = connect_rc,
	},
	[RDMAINFO_TRANSPORT_XSRQ] = {
		.name = "xsrq",
		.type = IBV_QPT_XRC_SEND,
		.reliable = true,
		ODP(SRQ_RECV, xrc_odp_caps),
		.create_shared = create_xrc_srq,
		.create_lane = create_xrc_pair,
		.connect_lane = connect_xrc,
	},
};

const char *rdmainfo_transport_name(enum rdmainfo_transport transport)
{
	return (unsigned int)transport < TRANSPORT_COUNT ? transports[transport].name : NULL;
}
