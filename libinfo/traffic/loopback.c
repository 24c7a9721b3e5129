// SPDX-License-Identifier: BSD-2-Clause
/* Both ends in one thread, with no TCP. */
#include <string.h>
#include <sys/param.h>

#include "model/object.h"
#include "traffic/partition.h"
#include "traffic/session.h"

static int run_both_ends(struct session *session, const struct run *run)
{
	return result_add(session, run, exchange(session, run, true));
}

static int join_ends(struct end *near, struct end *far, struct rdmainfo_ctx *far_ctx)
{
	enum rdmainfo_transport id;
	unsigned int pkey;

	chosen_transport(near->test, &id);
	if (reach_verify(near->test, &near->site.reach, &far->site.reach) ||
	    path_from_options(near, mtu_bytes(far->port.active_mtu)) ||
	    path_from_options(far, near->path.mtu))
		return -1;

	struct shape shape = shape_from_options(near, &transports[id]);

	shape.pkey_index = partition_choose(near);
	if (end_query_pkey(near, shape.pkey_index, &pkey) || queues_build(near, &shape) ||
	    partition_join(far, far_ctx, pkey, &shape.pkey_index) || queues_build(far, &shape))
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
		      join_ends(&session->end, &session->far, far_ctx ? far_ctx : test->ctx) ||
		      session_sweep(session, run_both_ends);

	session_free(session);
	return failed ? -1 : 0;
}

/* With no device named, what a pod was not given or the test is not made for is no failure. */
static int require_usable(struct rdmainfo_pingpong *test, struct rdmainfo_object *port)
{
	const char *type = object_text(port->parent, "node_type");
	struct site site;

	if (site_on_port(test, port, NULL, &site)) {
		/* An index that was asked for and is empty fails the port's test. */
		if (test->failure.cause != CAUSE_GID || !given(test, GID_INDEX))
			return -1;
		test->failure = (struct failure){ 0 };
	}
	if (type && strcmp(type, "CA"))
		return fail(test, CAUSE_UNSUPPORTED, "name it with -d to try it",
			    "%s is not a channel adapter: its type is %s", site.device, type);
	return 0;
}

static int test_ports(struct rdmainfo_pingpong *test, struct rdmainfo_object **ports, size_t count,
		      struct rdmainfo_ctx *far)
{
	size_t tested = 0, failed = 0;
	enum cause cause = CAUSE_NONE, unusable = CAUSE_NONE;

	if (count == 1)
		return test_port(test, ports[0], far);
	for (size_t i = 0; i < count; i++) {
		/* Most nodes have ports without a cable. */
		if (site_require_active(test, ports[i])) {
			failure_demote(test, "skipped");
			continue;
		}
		if (!site_is_named(test) && require_usable(test, ports[i])) {
			unusable = test->failure.cause;
			failure_demote(test, "skipped");
			continue;
		}
		tested++;
		if (!test_port(test, ports[i], far))
			continue;
		if (test->failure.cause == CAUSE_INTERRUPTED)
			return -1;
		if (!failed++)
			cause = test->failure.cause;
		failure_demote(test, "failed");
	}
	if (!tested && unusable)
		return fail(test, unusable, "'rdmainfo check' says more",
			    "no active port can be tested");
	if (!tested)
		return fail(test, CAUSE_PORT_DOWN, "'rdmainfo check' says more",
			    "no port is active");
	if (failed)
		return fail(test, cause, "", "%zu of %zu active ports failed", failed, tested);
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
