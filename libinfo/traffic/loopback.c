// SPDX-License-Identifier: BSD-2-Clause
/* Both ends in one thread, with no TCP. */
#include <sys/param.h>

#include "traffic/session.h"

static int run_both_ends(struct session *session, const struct run *run)
{
	return result_add(session, run, exchange(session, run, true));
}

static int join_ends(struct end *near, struct end *far)
{
	enum rdmainfo_transport id;

	chosen_transport(near->test, &id);
	if (reach_verify(near->test, &near->site.reach, &far->site.reach) ||
	    path_from_options(near, mtu_bytes(far->port.active_mtu)) ||
	    path_from_options(far, near->path.mtu))
		return -1;

	struct shape shape = shape_from_options(near, &transports[id]);

	if (queues_build(near, &shape) || queues_build(far, &shape))
		return -1;
	for (uint32_t i = 0; i < shape.lanes; i++)
		if (queues_connect(near, i, &far->queues.lanes[i].local) ||
		    queues_connect(far, i, &near->queues.lanes[i].local))
			return -1;
	return 0;
}

static int test_port(struct rdmainfo_pingpong *test, struct rdmainfo_object *port,
		     struct rdmainfo_ctx *far_ctx)
{
	struct site near, far;

	if (site_on_port(test, port, NULL, &near))
		return -1;
	far = near;
	if (far_ctx && (site_choose(test, far_ctx, &near.reach, NULL, &far) ||
			site_on_port(test, port, &far.reach, &near)))
		return -1;
	notify(test, RDMAINFO_NOTICE_INFO, "using %s%s%s", site_text(&near), far_ctx ? " and " : "",
	       far_ctx ? site_text(&far) : "");

	struct session *session = session_new(test);

	if (!session)
		return fail_no_memory(test);
	session->protocol = PROTOCOL_LOOPBACK;
	snprintf(session->peer, sizeof(session->peer), "%s:%u", far.device, far.port);

	bool failed = end_open(&session->end, &near) || end_open(&session->far, &far) ||
		      join_ends(&session->end, &session->far) ||
		      session_sweep(session, run_both_ends);

	session_free(session);
	return failed ? -1 : 0;
}

static int test_ports(struct rdmainfo_pingpong *test, struct rdmainfo_object **ports, size_t count,
		      struct rdmainfo_ctx *far)
{
	size_t active = 0, failed = 0;
	enum cause cause = CAUSE_NONE;

	if (count == 1)
		return test_port(test, ports[0], far);
	for (size_t i = 0; i < count; i++) {
		/* Most nodes have ports without a cable. */
		if (site_require_active(test, ports[i])) {
			failure_demote(test, "skipped");
			continue;
		}
		active++;
		if (!test_port(test, ports[i], far))
			continue;
		if (test->failure.cause == CAUSE_INTERRUPTED)
			return -1;
		if (!failed++)
			cause = test->failure.cause;
		failure_demote(test, "failed");
	}
	if (!active)
		return fail(test, CAUSE_PORT_DOWN, "'rdmainfo check' says more",
			    "no port is active");
	if (failed)
		return fail(test, cause, "", "%zu of %zu active ports failed", failed, active);
	return 0;
}

int rdmainfo_pingpong_loopback(struct rdmainfo_pingpong *test, struct rdmainfo_ctx *far)
{
	struct rdmainfo_object **ports;
	size_t count;

	if (test_begin(test) || site_list_ports(test, test->ctx, &ports, &count))
		return test_end(test, -1);

	int status = test_ports(test, ports, count, far);

	free(ports);
	return test_end(test, status);
}
