// SPDX-License-Identifier: BSD-2-Clause
/* What an event says has changed, for the InfiniBand events that Soft-RoCE never sends. */
#include "tree.h"

#include <infiniband/verbs.h>
#include <string.h>

#include "model/context.h"
#include "watch/event.h"

#define PORT "sys/class/infiniband/hca/ports/1/"

struct node {
	void *scratch;
	struct device_name device;
	struct port_memory port;
	struct rdmainfo_object *event;
};

static void put(const char *file, const char *text)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PORT "%s", file);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	write_file(path, text);
}

static int make_node(void **state)
{
	static struct node node;

	node = (struct node){ NULL, { NULL, "hca", "uverbs0" }, { .number = 1 } };
	assert_int_equal(enter_scratch(&node.scratch), 0);
	put("link_layer", "InfiniBand");
	put("state", "4: ACTIVE");
	put("rate", "200 Gb/sec (4X HDR)");
	put("lid", "0x5");
	put("sm_lid", "0x1");
	put("pkeys/0", "0xffff");
	put("pkeys/1", "0x8001");
	assert_int_equal(rdmainfo_open(".", &node.device.ctx), 0);
	assert_int_equal(port_memory_fill(&node.port, &node.device), 0);
	*state = &node;
	return 0;
}

static int remove_node(void **state)
{
	struct node *node = *state;

	tree_free(node->event->tree);
	port_memory_free(&node->port);
	rdmainfo_close(node->device.ctx);
	return remove_scratch(&node->scratch);
}

static const char *message_of(struct node *node, unsigned int type)
{
	if (node->event)
		tree_free(node->event->tree);
	node->event = event_new(&node->device, type);
	assert_int_equal(event_describe(node->event, type, &node->port, &node->device), 0);
	return object_text(node->event, "message") ?: "";
}

static void test_lid_and_manager(void **state)
{
	struct node *node = *state;

	put("lid", "0x9");
	assert_string_equal(message_of(node, IBV_EVENT_LID_CHANGE), "LID 5 -> 9");
	assert_int_equal(object_get(node->event, "old_lid")->number, 5);
	assert_int_equal(object_get(node->event, "new_lid")->number, 9);
	put("sm_lid", "0x2");
	assert_string_equal(message_of(node, IBV_EVENT_SM_CHANGE), "SM LID 1 -> 2");
}

static void test_rate(void **state)
{
	put("rate", "100 Gb/sec (2X HDR)");
	assert_string_equal(message_of(*state, EVENT_SPEED_CHANGE),
			    "rate 200000 Mb/s -> 100000 Mb/s");
}

static void test_pkeys(void **state)
{
	struct node *node = *state;

	put("pkeys/1", "0x0000");
	put("pkeys/2", "0x8002");
	assert_string_equal(message_of(node, IBV_EVENT_PKEY_CHANGE),
			    "removed 0x8001 (index 1), added 0x8002 (index 2)");
	assert_string_equal(object_get(node->event, "pkeys_added")->texts[0], "0x8002");
	assert_string_equal(message_of(node, IBV_EVENT_PKEY_CHANGE), "");
}

static void test_flap_that_is_over_before_it_is_read(void **state)
{
	struct node *node = *state;

	message_of(node, IBV_EVENT_PORT_ERR);
	assert_string_equal(object_text(node->event, "old_state"), "ACTIVE");
	assert_int_equal(object_get(node->event, "new_state")->reason, REASON_ABSENT);
	message_of(node, IBV_EVENT_PORT_ACTIVE);
	assert_string_equal(object_text(node->event, "new_state"), "ACTIVE");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(test_lid_and_manager, make_node, remove_node),
		cmocka_unit_test_setup_teardown(test_rate, make_node, remove_node),
		cmocka_unit_test_setup_teardown(test_pkeys, make_node, remove_node),
		cmocka_unit_test_setup_teardown(test_flap_that_is_over_before_it_is_read, make_node,
						remove_node),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
