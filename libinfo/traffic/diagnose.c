// SPDX-License-Identifier: BSD-2-Clause
/* Says why messages stopped. The evidence is taken in the order of how much it proves. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "traffic/session.h"

/* A peer's last words, or its death, may reach TCP a moment after its queue pair has failed. */
#define LAST_WORDS_NS (100 * NS_PER_MS)

#define PORT_LOOKS 15
#define PORT_LOOK_US 100000

/* What newer kernels' Soft-RoCE gives when the netdev does not take a packet. */
static bool may_be_local_drop(const struct flow *flow)
{
	return flow->status == IBV_WC_WR_FLUSH_ERR || flow->status == IBV_WC_LOC_QP_OP_ERR;
}

static bool port_explains(struct session *session)
{
	return end_verify_port(&session->end) ||
	       (session->far.context && end_verify_port(&session->far));
}

/* A netdev that is going down drops packets a moment before its port says so. */
static bool port_soon_explains(struct session *session, const struct flow *flow)
{
	for (int look = 0; look < PORT_LOOKS && may_be_local_drop(flow); look++) {
		usleep(PORT_LOOK_US);
		if (port_explains(session))
			return true;
	}
	return false;
}

static bool peer_explains(struct session *session, uint64_t patience)
{
	struct channel *channel = session->channels;
	struct frame frame;

	return session->protocol == PROTOCOL_RDMAINFO && channel_shows(channel, POLLIN, patience) &&
	       channel_receive(channel, FRAME_NONE, FRAME_NONE, &frame);
}

static bool status_explains(struct session *session, const struct flow *flow)
{
	struct rdmainfo_pingpong *test = session->test;
	const char *status = ibv_wc_status_str(flow->status);

	if (may_be_local_drop(flow) && flow->received)
		return false;
	switch (flow->status) {
	case IBV_WC_SUCCESS:
	case IBV_WC_RETRY_EXC_ERR:
		return false;
	case IBV_WC_LOC_LEN_ERR:
		failure_set(test, CAUSE_MISMATCH, "give both sides the same --size and --mtu",
			    "size mismatch: the peer's messages have more than %u bytes (%s)",
			    flow->run.size, status);
		return true;
	case IBV_WC_REM_INV_REQ_ERR:
	case IBV_WC_REM_OP_ERR:
		failure_set(test, CAUSE_MISMATCH, "give both sides the same --size and --mtu",
			    "size or MTU mismatch: the peer rejects %u bytes at an MTU of %u (%s)",
			    flow->run.size, flow->end->path.mtu, status);
		return true;
	default:
		failure_set(test, CAUSE_DEVICE,
			    flow->stock ? "give both sides the same --size and --mtu, and see the "
					  "kernel log"
					: "see the kernel log",
			    "a request failed on %s: %s", flow->end->site.device, status);
		return true;
	}
}

static void explain_silence_from_start(struct session *session, const struct flow *flow,
				       const char *symptom)
{
	const struct end *end = flow->end;
	const struct address *remote = &end->queues.lanes->remote;
	bool roce = end->site.reach.type != GID_INFINIBAND;
	char target[INET6_ADDRSTRLEN + 8];

	if (roce)
		snprintf(target, sizeof(target), "%s", gid_text(&remote->gid));
	else
		snprintf(target, sizeof(target), "LID %u", remote->lid);
	failure_set(session->test, CAUSE_DROPPED, "",
		    "%sRDMA traffic is dropped: no round trip between %s and %s (%s)",
		    session->protocol == PROTOCOL_LOOPBACK ? "" : "TCP works, but ", target,
		    site_text(&end->site), symptom);
	failure_advise(session->test, "%s%s",
		       flow->stock
			       ? "rule out a transport, size or MTU mismatch, which a stock peer "
				 "does not report; then "
			       : "",
		       roce ? "check that the two GIDs' addresses can ping each other, that no "
			      "firewall blocks UDP port 4791, and the VLAN and --tclass"
			    : "check that both ports are on one fabric and in one partition, "
			      "and --sl");
}

static void explain_silence(struct session *session, const struct flow *flow)
{
	const struct transport *transport = flow->end->queues.shape.transport;
	struct rdmainfo_pingpong *test = session->test;
	uint32_t packet = MIN(flow->run.size, flow->end->path.mtu);
	/* The side that answers knows that an answer has arrived only when more messages come. */
	bool none_passed =
		flow->received <= (flow->leads ? 0 : shape_window(&flow->end->queues.shape));
	bool only_small_pass = none_passed && packet > MIN_MTU && packet > session->largest_passed;
	char symptom[64];

	if (flow->status)
		snprintf(symptom, sizeof(symptom), "%s", ibv_wc_status_str(flow->status));
	else
		snprintf(symptom, sizeof(symptom), "timed out after %g s", timeout_seconds(test));

	if (none_passed && !session->passed)
		explain_silence_from_start(session, flow, symptom);
	else if (only_small_pass)
		failure_set(
			test, transport->reliable ? CAUSE_MTU : CAUSE_LOST,
			"lower --mtu (on ud, --size), or raise the MTU of the switches and "
			"routers on the path",
			"likely an MTU mismatch on the path: packets of %u bytes were lost, and "
			"smaller ones passed (%s)",
			packet, symptom);
	else if (flow->stock)
		failure_set(test, transport->reliable ? CAUSE_PEER_GONE : CAUSE_LOST,
			    "see what it printed, give both sides the same --iters, and look for "
			    "drops with 'rdmainfo counters'",
			    "the peer stopped answering after %" PRIu64 " of %" PRIu64
			    " messages (%s): it is gone or counts fewer, or %s",
			    flow->received, flow->run.warmup + flow->run.iterations, symptom,
			    transport->reliable ? "the path now drops traffic"
						: "a packet was lost");
	else if (!transport->reliable)
		failure_set(test, CAUSE_LOST,
			    "look for drops with 'rdmainfo counters' on both nodes and on the "
			    "switches; --transport rc resends",
			    "a packet was lost after %" PRIu64
			    " messages, and %s does not resend (%s)",
			    flow->received, transport->name, symptom);
	else
		failure_set(test, CAUSE_DROPPED,
			    "see whether both nodes are up, and look for drops with 'rdmainfo "
			    "counters'; on a slow path raise --timeout",
			    "the other side stopped answering after %" PRIu64
			    " messages (%s): it hangs, or RDMA traffic is now dropped",
			    flow->received, symptom);
}

void diagnose(struct session *session, const struct flow *flow)
{
	bool recorded = session->test->failure.cause;

	if (port_explains(session) || port_soon_explains(session, flow) ||
	    peer_explains(session, flow->status || recorded ? LAST_WORDS_NS : 0) || recorded ||
	    status_explains(session, flow))
		return;
	explain_silence(session, flow);
}
