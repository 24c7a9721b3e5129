// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/flow.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define POLL_BATCH 16

/* A receive's id is its slot. A send's has this bit, its lane, and the lane's count of sends. */
#define ID_SEND (UINT64_C(1) << 63)
#define ID_LANE_SHIFT 32

static uint32_t next_slot(const struct queues *queues, uint32_t slot)
{
	return slot + 1 == queues->shape.depth ? 0 : slot + 1;
}

static int post_with_new_api(const struct lane *lane, const struct ibv_send_wr *request)
{
	const struct ibv_sge *piece = request->sg_list;
	struct ibv_qp_ex *qp = lane->qp_ex;

	ibv_wr_start(qp);
	qp->wr_id = request->wr_id;
	qp->wr_flags = request->send_flags; /* rxe needs IBV_SEND_INLINE here too */
	if (request->opcode == IBV_WR_SEND)
		ibv_wr_send(qp);
	else
		ibv_wr_send_imm(qp, request->imm_data);
	if (lane->ah)
		ibv_wr_set_ud_addr(qp, lane->ah, request->wr.ud.remote_qpn,
				   request->wr.ud.remote_qkey);
	if (lane->target)
		ibv_wr_set_xrc_srqn(qp, request->qp_type.xrc.remote_srqn);
	if (request->send_flags & IBV_SEND_INLINE)
		ibv_wr_set_inline_data(qp, (void *)(uintptr_t)piece->addr, piece->length);
	else
		ibv_wr_set_sge_list(qp, request->num_sge, piece);
	return ibv_wr_complete(qp);
}

/* Nothing keeps a stock peer's last message from being cut off, except its completion. */
static bool must_signal(const struct flow *flow, const struct lane *lane)
{
	return lane->sent % SIGNAL_EVERY == 0 ||
	       (flow->stock && !flow->leads &&
		(flow->sent == flow->limit || flow->end->queues.shape.lanes > 1));
}

static int post(struct flow *flow, struct lane *lane)
{
	struct queues *queues = &flow->end->queues;
	struct ibv_send_wr *request = &lane->request, *bad;
	size_t offset = 0;

	if (queues->shape.check) {
		if (payload_write(flow, lane, &offset))
			return -1;
		flow->now = clock_ns(CLOCK_MONOTONIC);
	}

	struct ibv_sge piece = { queues->memory.base + offset + shape_header(&queues->shape),
				 flow->run.size, queues->memory.mr->lkey };

	lane->departures[lane->send_slot] = flow->now;
	lane->send_slot = next_slot(queues, lane->send_slot);
	request->imm_data = htobe32(lane->sent++);
	request->wr_id = ID_SEND | (uint64_t)(lane - queues->lanes) << ID_LANE_SHIFT | lane->sent;
	request->sg_list = &piece;
	request->num_sge = piece.length != 0; /* to some devices a length of 0 means 2 GiB */
	request->send_flags =
		(must_signal(flow, lane) ? IBV_SEND_SIGNALED : 0) |
		(piece.length && piece.length <= queues->max_inline ? IBV_SEND_INLINE : 0);

	int error = lane->qp_ex ? post_with_new_api(lane, request)
				: ibv_post_send(lane->qp, request, &bad);

	request->sg_list = NULL;
	if (error)
		return fail(flow->end->test, CAUSE_DEVICE, "see the kernel log",
			    "%s refused a send: %s", flow->end->site.device, strerror(abs(error)));
	return 0;
}

static int post_owed(struct flow *flow, struct lane *lane)
{
	for (; lane->owed && lane->sent - lane->completed < flow->end->queues.send_depth;
	     lane->owed--)
		if (post(flow, lane))
			return -1;
	return 0;
}

static int send_one(struct flow *flow, struct lane *lane)
{
	if (flow->sent >= flow->limit || !lane->quota)
		return 0;
	flow->sent++;
	lane->quota--;
	lane->owed++;
	return post_owed(flow, lane);
}

/* The warm-up drains before the timed phase starts, so that no message belongs to both. */
static int begin_phase(struct flow *flow, bool timing)
{
	const struct run *run = &flow->run;
	struct queues *queues = &flow->end->queues;

	flow->timing = timing;
	flow->started = flow->now = clock_ns(CLOCK_MONOTONIC);
	flow->cutoff = UINT64_MAX;
	if (!flow->leads)
		return 0;
	flow->limit = flow->sent + (timing ? run->iterations : run->warmup);
	if (run->duration_ns)
		flow->cutoff = flow->started + (timing ? run->duration_ns : run->duration_ns / 10);
	for (uint32_t i = 0; i < shape_window(&queues->shape); i++) {
		flow->now = clock_ns(CLOCK_MONOTONIC);
		if (send_one(flow, &queues->lanes[i % queues->shape.lanes]))
			return -1;
	}
	return 0;
}

int flow_start(struct flow *flow)
{
	struct queues *queues = &flow->end->queues;

	memset(flow->measure, 0, sizeof(*flow->measure));
	memset(queues->departures, 0, shape_window(&queues->shape) * sizeof(*queues->departures));
	for (uint32_t i = 0; i < queues->shape.lanes; i++)
		queues->lanes[i].quota = flow->run.lane_quota ? flow->run.lane_quota : UINT64_MAX;
	flow->limit = flow->run.warmup + flow->run.iterations;
	return begin_phase(flow, !flow->run.warmup);
}

static struct lane *find_lane(struct queues *queues, uint32_t qpn)
{
	/* An XRC client's messages may come through any queue pair of its domain. */
	if (queues->shape.lanes == 1)
		return queues->lanes;
	for (uint32_t place = qpn % LANE_TABLE_SIZE; queues->lane_table[place];
	     place = (place + 1) % LANE_TABLE_SIZE)
		if (queues->lanes[queues->lane_table[place] - 1].local.qpn == qpn)
			return &queues->lanes[queues->lane_table[place] - 1];
	return NULL;
}

static int inspect(struct flow *flow, struct lane *lane, const struct ibv_wc *completion)
{
	const struct shape *shape = &flow->end->queues.shape;
	struct rdmainfo_pingpong *test = flow->end->test;
	uint32_t size = completion->byte_len - shape_header(shape);

	if (flow->leads && lane->received == lane->sent)
		return fail(test, CAUSE_PROTOCOL, "", "a message arrived that answers none");
	if (size != flow->run.size)
		return fail(test, CAUSE_MISMATCH, "give both sides the same --size",
			    "size mismatch: the peer's messages have %u bytes, and this side's %u",
			    size, flow->run.size);
	if (shape_is_numbered(shape) && be32toh(completion->imm_data) != lane->received)
		return fail(test, CAUSE_LOST,
			    "this transport does not resend: lower --depth, and look for drops "
			    "with 'rdmainfo counters' on both nodes",
			    "a packet was lost or overtaken: message %u arrived in place of %u",
			    be32toh(completion->imm_data), lane->received);
	return shape->check ? payload_verify(flow, lane, completion->wr_id) : 0;
}

static void add_gap(struct flow *flow, uint64_t timestamp)
{
	struct measure *measure = flow->measure;
	uint64_t gap =
		(timestamp - measure->gaps.last) & flow->end->device.completion_timestamp_mask;

	measure->gaps.last = timestamp;
	if (measure->iterations == 1)
		return;
	if (!measure->gaps.count++ || gap < measure->gaps.min)
		measure->gaps.min = gap;
	if (gap > measure->gaps.max)
		measure->gaps.max = gap;
	measure->gaps.sum += gap;
}

static int arrive(struct flow *flow, const struct ibv_wc *completion, uint64_t timestamp)
{
	struct queues *queues = &flow->end->queues;
	struct lane *lane = find_lane(queues, completion->qp_num);
	struct measure *measure = flow->measure;
	uint64_t now = flow->now = clock_ns(CLOCK_MONOTONIC);

	if (!lane)
		return fail(flow->end->test, CAUSE_PROTOCOL, "",
			    "a message arrived through a queue pair of another test");
	if (inspect(flow, lane, completion))
		return -1;

	uint64_t departure = lane->departures[lane->receive_slot];

	lane->receive_slot = next_slot(queues, lane->receive_slot);
	lane->received++;
	queues->spent[queues->spent_count++] = completion->wr_id;
	/* A stock srq client sends a few more than it counts. */
	if (flow->received == flow->limit)
		return queues_refill(flow->end);
	flow->received++;
	if (now >= flow->cutoff)
		flow->limit = flow->sent;

	/* The next message leaves first, unless its answer could find no receive. */
	if (queues->receive_depth - queues->spent_count < shape_window(&queues->shape) &&
	    queues_refill(flow->end))
		return -1;
	if (send_one(flow, lane))
		return -1;
	if (queues->spent_count >= RECEIVE_BATCH && queues_refill(flow->end))
		return -1;

	if (!flow->timing) {
		measure->warmup++;
		return flow->received == (flow->leads ? flow->limit : flow->run.warmup)
			       ? begin_phase(flow, true)
			       : 0;
	}
	measure->iterations++;
	measure->elapsed_ns = now - flow->started;
	if (departure)
		histogram_add(&measure->round_trips, now - departure);
	if (option(flow->end->test, TIMESTAMPS))
		add_gap(flow, timestamp);
	return 0;
}

static int complete(struct flow *flow, const struct ibv_wc *completion, uint64_t timestamp)
{
	bool is_send = completion->wr_id & ID_SEND;

	if (completion->status != IBV_WC_SUCCESS) {
		flow->status = completion->status;
		notify(flow->end->test, RDMAINFO_NOTICE_STOCK_ERROR,
		       "Failed status %s (%d) for wr_id %d", ibv_wc_status_str(flow->status),
		       flow->status, is_send ? 2 : 1);
		return -1;
	}
	if (!is_send)
		return arrive(flow, completion, timestamp);

	struct lane *lane =
		&flow->end->queues.lanes[(completion->wr_id & ~ID_SEND) >> ID_LANE_SHIFT];

	lane->completed = completion->wr_id;
	return post_owed(flow, lane);
}

static int poll_extended(struct flow *flow, struct ibv_wc *completion, uint64_t *timestamp)
{
	struct ibv_cq_ex *cq = flow->end->queues.cq_ex;
	int error = ibv_start_poll(cq, &(struct ibv_poll_cq_attr){ 0 });

	if (error)
		return error == ENOENT ? 0 : -1;
	*completion = (struct ibv_wc){ .wr_id = cq->wr_id, .status = cq->status };
	if (cq->status == IBV_WC_SUCCESS && !(cq->wr_id & ID_SEND)) {
		completion->byte_len = ibv_wc_read_byte_len(cq);
		completion->qp_num = ibv_wc_read_qp_num(cq);
		completion->imm_data = ibv_wc_read_imm_data(cq);
		if (option(flow->end->test, TIMESTAMPS))
			*timestamp = ibv_wc_read_completion_ts(cq);
	}
	ibv_end_poll(cq);
	return 1;
}

int flow_step(struct flow *flow)
{
	struct queues *queues = &flow->end->queues;
	struct ibv_wc completions[POLL_BATCH];
	uint64_t timestamp = 0;
	int count = queues->cq_ex ? poll_extended(flow, completions, &timestamp)
				  : ibv_poll_cq(queues->cq, POLL_BATCH, completions);

	if (count < 0)
		return fail(flow->end->test, CAUSE_DEVICE, "see the kernel log",
			    "cannot poll the completion queue of %s", flow->end->site.device);
	for (int i = 0; i < count; i++)
		if (complete(flow, &completions[i], timestamp))
			return -1;
	return count;
}

bool flow_is_done(const struct flow *flow)
{
	const struct queues *queues = &flow->end->queues;

	if (flow->received < flow->limit)
		return false;
	for (uint32_t i = 0; flow->stock && !flow->leads && i < queues->shape.lanes; i++)
		if (queues->lanes[i].completed != queues->lanes[i].sent)
			return false;
	return true;
}
