// SPDX-License-Identifier: BSD-2-Clause
/* Small clusters without noise, whose results are known to the word. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "simulated-cluster.h"

#define OPTIONS(...) ((struct mesh_analysis_options){ __VA_ARGS__ })
#define DEFAULTS OPTIONS(0)
#define PORT(node, rail) (((node)-1) * cluster.design.rails + (rail))

static struct cluster cluster;

/* Leaves of four nodes, each with one uplink. */
static void build(uint32_t nodes, uint32_t rails, enum leaf_knowledge leaves,
		  struct mesh_analysis_options options)
{
	free_cluster(&cluster);
	build_cluster(&cluster,
		      (struct design){ nodes, rails, 4, 1, .leaves = leaves, .mbps = 400000 }, 1);
	start_analysis(&cluster, options);
}

static void set_port(uint32_t port, enum mesh_direction ways, double mbps)
{
	for (int way = OUT; way <= IN; way++)
		if (ways & 1 << way)
			plant(port_link(&cluster, port, way), mbps, 1);
}

static void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static const struct mesh_suspect *only_suspect(const struct mesh_result *result,
					       enum mesh_suspect_kind kind, const char *part)
{
	for (size_t i = 0; result->suspect_count != 1 && i < result->suspect_count; i++)
		print_error("%s\n", result->suspects[i].message);
	assert_int_equal(result->suspect_count, 1);
	assert_contains(result->suspects[0].message, part);
	assert_int_equal(result->suspects[0].kind, kind);
	return result->suspects;
}

static void assert_passes(const struct mesh_result *result, size_t ports)
{
	if (result->suspect_count)
		fail_msg("%s", result->suspects[0].message);
	assert_int_equal(result->ports_passed, ports);
}

static void every_port_is_tested_with_any_number_of_nodes(void **state)
{
	for (uint32_t nodes = 2; nodes <= 21; nodes++) {
		build(nodes, 2, nodes % 3, DEFAULTS);
		assert_passes(run_to_end(&cluster), 2 * (size_t)nodes);
		assert_in_range(cluster.result.round_count, 2, 5);
		assert_int_equal(cluster.result.remark_count, 0);
		assert_int_equal(cluster.result.median_mbps, 400000);
		assert_int_equal(cluster.result.nodes[nodes - 1], MESH_PASSED);
	}
}

static void any_port_is_named_with_its_direction(void **state)
{
	for (uint32_t nodes = 3; nodes <= 9; nodes++)
		for (uint32_t port = 0; port < nodes; port++)
			for (enum mesh_direction ways = MESH_SENDING; ways <= MESH_BOTH_WAYS;
			     ways++) {
				const struct mesh_suspect *suspect;

				build(nodes, 1, LEAVES_UNKNOWN, DEFAULTS);
				set_port(port, ways, 188000);
				suspect = only_suspect(run_to_end(&cluster), MESH_SUSPECT_PORT,
						       " 188 Gb/s ");
				assert_int_equal(suspect->port, port);
				assert_int_equal(suspect->direction, ways);
				assert_int_equal(cluster.result.nodes[port], MESH_SLOW);
				assert_int_equal(cluster.result.ports_passed, nodes - 1);
			}
}

static void a_suspect_says_what_was_measured(void **state)
{
	const struct mesh_suspect *suspect;

	build(4, 2, LEAVES_READ, DEFAULTS);
	set_port(PORT(3, 1), MESH_RECEIVING, 188000);
	suspect = only_suspect(run_to_end(&cluster), MESH_SUSPECT_PORT,
			       "n3 mlx5_1:1 receives 188 Gb/s from each of 3 good partners");
	assert_contains(suspect->evidence, "sends 400 Gb/s; receives 188 Gb/s on ");
	assert_contains(suspect->evidence, "the pass mark is 320 Gb/s, from a median of 400 Gb/s");
	assert_false(suspect->dead);

	build(4, 2, LEAVES_READ, DEFAULTS);
	set_port(PORT(1, 0), MESH_SENDING, 0);
	suspect = only_suspect(run_to_end(&cluster), MESH_SUSPECT_PORT,
			       "n1 mlx5_0:1 fails with each of 3");
	assert_contains(suspect->evidence, "(retry count exceeded)");
	assert_true(suspect->dead);
}

static void one_node_cannot_be_tested(void **state)
{
	build(1, 2, LEAVES_UNKNOWN, OPTIONS(.soak = true));
	assert_passes(run_to_end(&cluster), 0);
	assert_int_equal(cluster.result.round_count, 0);
	assert_int_equal(cluster.result.nodes[0], MESH_UNTESTED);
	assert_string_equal(cluster.result.ports[1].why, "has no partner on another node");
}

static void of_two_nodes_both_are_candidates(void **state)
{
	for (int mbps = 0; mbps <= 200000; mbps += 200000) {
		build(2, 1, LEAVES_UNKNOWN, DEFAULTS);
		set_port(1, MESH_SENDING, mbps);
		assert_int_equal(
			only_suspect(run_to_end(&cluster), MESH_SUSPECT_UNKNOWN, "n[1-2] mlx5_0:1")
				->dead,
			mbps <= 0);
		assert_int_equal(cluster.result.nodes[0], MESH_IN_DOUBT);
		assert_int_equal(cluster.result.nodes[1], MESH_IN_DOUBT);
	}
}

static void a_node_whose_ports_are_all_slow_is_one_suspect(void **state)
{
	build(8, 3, LEAVES_UNKNOWN, DEFAULTS);
	for (uint32_t rail = 0; rail < 3; rail++)
		set_port(PORT(6, rail), MESH_SENDING, 100000);
	assert_int_equal(only_suspect(run_to_end(&cluster), MESH_SUSPECT_NODE,
				      "n6 sends slowly on all of its 3 ports")
				 ->node,
			 5);
}

static void a_slow_or_dead_rail_is_one_suspect(void **state)
{
	for (int mbps = 0; mbps <= 100000; mbps += 100000) {
		build(6, 3, LEAVES_UNKNOWN, DEFAULTS);
		for (uint32_t node = 1; node <= 6; node++)
			set_port(PORT(node, 1), MESH_BOTH_WAYS, mbps);
		only_suspect(run_to_end(&cluster), MESH_SUSPECT_UNKNOWN,
			     "every path between n[1-6] mlx5_1:1 ");
		assert_int_equal(cluster.result.nodes[0], mbps > 0 ? MESH_SLOW : MESH_DEAD);
	}
}

static void an_uplink_is_named_by_its_leaf_or_by_its_nodes(void **state)
{
	const struct mesh_suspect *suspect;

	build(16, 1, LEAVES_READ, DEFAULTS);
	plant(uplink(&cluster, 2, 0, IN), 100000, 1);
	suspect = only_suspect(
		run_to_end(&cluster), MESH_SUSPECT_UPLINK,
		"the way into leaf2: n[9-12] mlx5_0:1 receive at most 100 Gb/s from other leaves");
	assert_string_equal(suspect->leaf, "leaf2");
	assert_int_equal(cluster.result.ports_passed, 16);

	build(16, 1, LEAVES_UNKNOWN, DEFAULTS);
	plant(uplink(&cluster, 0, 0, OUT), 0, 1);
	suspect = only_suspect(run_to_end(&cluster), MESH_SUSPECT_UPLINK,
			       "n[1-4] mlx5_0:1 cannot reach the other nodes");
	assert_true(suspect->dead);
	assert_null(suspect->leaf);
}

static void measurements_overrule_a_wrong_hint(void **state)
{
	for (enum leaf_knowledge leaves = LEAVES_UNKNOWN; leaves <= LEAVES_HINTED; leaves += 2) {
		build(8, 1, leaves, DEFAULTS);
		for (uint32_t node = 0; node < 8; node++)
			cluster.slots[node] = node % 2 * 4 + node / 2;
		plant(uplink(&cluster, 1, 0, OUT), 50000, 1);
		assert_null(only_suspect(run_to_end(&cluster), MESH_SUSPECT_UPLINK,
					 "n[2,4,6,8] mlx5_0:1 send at most 50 Gb/s")
				    ->leaf);
	}
}

static void the_only_port_of_a_leaf_cannot_be_told_from_its_uplink(void **state)
{
	build(9, 1, LEAVES_READ, DEFAULTS);
	plant(uplink(&cluster, 2, 0, OUT), 100000, 1);
	only_suspect(run_to_end(&cluster), MESH_SUSPECT_UNKNOWN,
		     "n9 mlx5_0:1, or in leaf2 or its uplinks");
}

static void uplinks_that_are_all_slower_than_the_ports_are_a_remark(void **state)
{
	build(24, 1, LEAVES_READ, DEFAULTS);
	for (uint32_t i = 0; i < 2 * 6; i++)
		plant(&cluster.uplinks[i], 100000, 1);
	assert_passes(run_to_end(&cluster), 24);
	assert_int_equal(cluster.result.remark_count, 1);
	assert_contains(cluster.result.remarks[0], "6 groups of nodes reaches only 100 Gb/s");
}

static void a_given_pass_mark_replaces_the_median(void **state)
{
	const struct mesh_analysis_options options[] = { DEFAULTS,
							 { .min_mbps = 360000 },
							 { .min_share = 0.9 } };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		build(8, 1, LEAVES_UNKNOWN, options[i]);
		set_port(2, MESH_SENDING, 340000);
		if (i)
			assert_contains(only_suspect(run_to_end(&cluster), MESH_SUSPECT_PORT, "n3 ")
						->evidence,
					"the pass mark is 360 Gb/s");
		else
			assert_passes(run_to_end(&cluster), 8);
	}
	build(8, 1, LEAVES_UNKNOWN, OPTIONS(.min_mbps = 500000));
	only_suspect(run_to_end(&cluster), MESH_SUSPECT_UNKNOWN,
		     "every path between n[1-8] mlx5_0:1 is slow");
}

static void no_port_passes_a_share_of_an_unknown_link_rate(void **state)
{
	free_cluster(&cluster);
	build_cluster(&cluster, (struct design){ 8, 1, 8, 1, .mbps = 10, .processor_mbps = 1000 },
		      1);
	start_analysis(&cluster, OPTIONS(.min_share = 0.9));
	run_to_end(&cluster);
	assert_int_equal(cluster.result.suspect_count, 0);
	assert_int_equal(cluster.result.ports_passed, 0);
	assert_int_equal(cluster.result.nodes[0], MESH_IN_DOUBT);
	assert_contains(cluster.result.remarks[0], "have no known link rate");
}

static void a_median_far_below_the_link_rate_is_a_remark(void **state)
{
	build(8, 1, LEAVES_UNKNOWN, DEFAULTS);
	cluster.design.mbps = 110000;
	assert_passes(run_to_end(&cluster), 8);
	assert_int_equal(cluster.result.remark_count, 1);
	assert_contains(cluster.result.remarks[0],
			"is 110 Gb/s, far below their link rate of 400 Gb/s");
}

static void all_pairs_measures_each_path_once(void **state)
{
	for (uint32_t nodes = 2; nodes <= 13; nodes++) {
		uint8_t seen[13][13] = { { 0 } };
		const struct mesh_path *paths;
		size_t count;

		build(nodes, 1, LEAVES_UNKNOWN, OPTIONS(.all_pairs = true));
		assert_passes(run_to_end(&cluster), nodes);
		paths = mesh_paths(cluster.analysis, &count);
		for (size_t i = 0; i < count; i++)
			seen[paths[i].from][paths[i].to] += paths[i].round <= nodes - 1 + nodes % 2;
		for (uint32_t from = 0; from < nodes; from++)
			for (uint32_t to = 0; to < nodes; to++)
				assert_int_equal(seen[from][to], from != to);
	}
	build(4000, 1, LEAVES_UNKNOWN, OPTIONS(.all_pairs = true));
	assert_int_equal(mesh_next_round(cluster.analysis, &(struct mesh_round){ 0 }), -E2BIG);
}

static void a_node_that_dies_in_any_round_is_the_only_suspect(void **state)
{
	for (int rounds = 0; rounds < 4; rounds++) {
		build(7, 2, LEAVES_UNKNOWN, DEFAULTS);
		for (int i = 0; i < rounds; i++)
			run_round(&cluster);
		set_port(PORT(2, 0), MESH_BOTH_WAYS, 0);
		set_port(PORT(2, 1), MESH_BOTH_WAYS, 0);
		run_round(&cluster);
		mesh_lose_node(cluster.analysis, 1, "stopped answering");
		assert_true(only_suspect(run_to_end(&cluster), MESH_SUSPECT_NODE,
					 "n2 stopped answering")
				    ->dead);
		assert_int_equal(cluster.result.ports_passed, 12);
	}
}

static void a_port_that_dies_after_it_passed_is_named(void **state)
{
	for (int rounds = 1; rounds < 4; rounds++) {
		build(8, 2, LEAVES_UNKNOWN, DEFAULTS);
		for (int i = 0; i < rounds; i++)
			run_round(&cluster);
		set_port(PORT(5, 1), MESH_BOTH_WAYS, 0);
		assert_true(only_suspect(run_to_end(&cluster), MESH_SUSPECT_PORT,
					 "n5 mlx5_1:1 stopped working in round ")
				    ->dead);
	}
}

static void a_single_failure_is_not_forgotten(void **state)
{
	build(8, 1, LEAVES_UNKNOWN, DEFAULTS);
	set_port(0, MESH_BOTH_WAYS, 0);
	run_round(&cluster);
	set_port(0, MESH_BOTH_WAYS, 400000);
	assert_true(only_suspect(run_to_end(&cluster), MESH_SUSPECT_UNKNOWN,
				 "may be in n[1-2] mlx5_0:1")
			    ->intermittent);
}

static void an_interrupt_never_passes_a_bad_port_or_names_a_good_one(void **state)
{
	build(12, 2, LEAVES_UNKNOWN, DEFAULTS);
	set_port(PORT(7, 0), MESH_SENDING, 200000);
	assert_passes(conclude(&cluster), 0);
	assert_string_equal(cluster.result.ports[0].why, "was not reached before the test ended");
	while (run_round(&cluster)) {
		const struct mesh_result *result = conclude(&cluster);

		assert_int_equal(result->suspect_count, 1);
		assert_int_equal(result->suspects[0].ports[0], PORT(7, 0));
		assert_int_equal(result->ports_passed, result->round_count == 1 ? 22 : 23);
		assert_true(result->round_count > 2 ||
			    result->suspects[0].kind == MESH_SUSPECT_UNKNOWN);
	}
	only_suspect(conclude(&cluster), MESH_SUSPECT_PORT, "n7 mlx5_0:1 sends 200 Gb/s");
}

static void ports_that_are_down_or_busy_are_left_out(void **state)
{
	const struct mesh_path *paths;
	size_t count;

	build(6, 3, LEAVES_UNKNOWN, DEFAULTS);
	for (uint32_t node = 1; node <= 6; node++)
		mesh_fail_port(cluster.analysis, PORT(node, 2), "has no cable");
	mesh_fail_port(cluster.analysis, PORT(2, 0), "is down");
	mesh_skip_port(cluster.analysis, PORT(4, 1), "carries a job's traffic");
	only_suspect(run_to_end(&cluster), MESH_SUSPECT_PORT, "n2 mlx5_0:1 is down");
	assert_int_equal(cluster.result.ports_passed, 10);
	assert_int_equal(cluster.result.ports_unused, 6);
	assert_int_equal(cluster.result.nodes[0], MESH_PASSED);
	assert_int_equal(cluster.result.nodes[3], MESH_UNTESTED);
	assert_string_equal(cluster.result.ports[PORT(4, 1)].why, "carries a job's traffic");
	paths = mesh_paths(cluster.analysis, &count);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(cluster.result.ports[paths[i].from].verdict, MESH_PASSED);
}

/* Each word is a node, and each of its ports is three characters: place, subnet and link layer. */
static const char *match_rails(const char *nodes)
{
	static char rails[100];
	char *end = rails;
	uint32_t port = 0;

	free_cluster(&cluster);
	cluster = (struct cluster){ .analysis = mesh_analysis_new(&DEFAULTS) };
	for (const char *at = nodes; *at; at += *at == ' ') {
		uint32_t node = (uint32_t)mesh_add_node(cluster.analysis, at);

		for (; *at > ' '; at += 3)
			mesh_add_port(cluster.analysis,
				      &(struct mesh_port_info){
					      node, "port",
					      .place = (char[]){ at[0] == '?' ? 0 : at[0], 0 },
					      .subnet = (char[]){ at[1] == '?' ? 0 : at[1], 0 },
					      .link_layer = (char[]){ at[2], 0 } });
	}
	conclude(&cluster);
	for (const char *at = nodes; *at; at += *at == ' ' ? 1 : 3)
		*end++ = (char)(*at == ' ' ? ' ' : '0' + cluster.result.ports[port++].rail);
	*end = '\0';
	return rails;
}

static void rails_follow_places_and_subnets(void **state)
{
	static const char *const cases[][2] = {
		{ "1aI2aI 2aI1aI 5aI7aI", "01 10 01" },		  /* one subnet, other addresses */
		{ "1aI2aI3aI 1aI2aI3aI 1aI3aI", "012 012 02" },	  /* an adapter is missing */
		{ "2aI3aI 2aI3aI 1aI2aI3aI", "01 01 201" },	  /* one more adapter */
		{ "1aE2bE 1aE2bE 1bE2aE 1bE2aE", "01 01 10 10" }, /* subnets in another order */
		{ "?aE?bE ?aE?bE ?bE", "01 01 1" },
		{ "1aE2bE 1cE2dE 1eE2fE", "01 01 01" },		  /* routed */
		{ "1aE2bE 1aE2bE 1?E2bE 1aE2aE", "01 01 01 01" }, /* no address, and a wrong one */
		{ "1aI2aE 1aE2aI", "10 01" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(match_rails(cases[i][0]), cases[i][1]);
	match_rails("1aI2aI 1aI2aI 2aI");
	assert_int_equal(cluster.result.remark_count, 1);
	assert_contains(cluster.result.remarks[0], "2aI has no port on the rail of ");
}

/* One rail of eight nodes; the last four, or the last, are described by @last. */
static void build_mixed(struct mesh_port_info last, uint32_t first_of_last)
{
	free_cluster(&cluster);
	build_cluster(&cluster, (struct design){ 8, 1, 4, 1, .mbps = 400000 }, 1);
	cluster.analysis = mesh_analysis_new(&DEFAULTS);
	for (uint32_t node = 0; node < 8; node++) {
		struct mesh_port_info info = { .type = "new", .subnet = "a", .link_mbps = 400000 };

		info = node < first_of_last ? info : last;
		info.node = (uint32_t)mesh_add_node(cluster.analysis,
						    (char[]){ 'n', (char)('1' + node), 0 });
		info.name = "p";
		mesh_add_port(cluster.analysis, &info);
		set_port(node, MESH_BOTH_WAYS, info.link_mbps);
	}
}

static void a_slower_model_is_no_fault_but_a_slower_link_is(void **state)
{
	build_mixed((struct mesh_port_info){ .type = "old", .subnet = "a", .link_mbps = 100000 },
		    5);
	assert_passes(run_to_end(&cluster), 8);
	build_mixed((struct mesh_port_info){ .type = "new", .subnet = "a", .link_mbps = 100000 },
		    7);
	assert_contains(only_suspect(run_to_end(&cluster), MESH_SUSPECT_PORT, "n8 p ")->evidence,
			"its link runs at 100 Gb/s, not 400 Gb/s");
}

static void subnets_with_no_route_between_them_are_a_remark(void **state)
{
	build_mixed((struct mesh_port_info){ .type = "new", .subnet = "b", .link_mbps = 400000 },
		    4);
	plant(uplink(&cluster, 0, 0, OUT), 0, 1);
	assert_passes(run_to_end(&cluster), 8);
	assert_int_equal(cluster.result.remark_count, 1);
	assert_contains(cluster.result.remarks[0], "n[5-8] p are in a subnet of their own");
}

static int free_last_cluster(void **state)
{
	free_cluster(&cluster);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_port_is_tested_with_any_number_of_nodes),
		cmocka_unit_test(any_port_is_named_with_its_direction),
		cmocka_unit_test(a_suspect_says_what_was_measured),
		cmocka_unit_test(one_node_cannot_be_tested),
		cmocka_unit_test(of_two_nodes_both_are_candidates),
		cmocka_unit_test(a_node_whose_ports_are_all_slow_is_one_suspect),
		cmocka_unit_test(a_slow_or_dead_rail_is_one_suspect),
		cmocka_unit_test(an_uplink_is_named_by_its_leaf_or_by_its_nodes),
		cmocka_unit_test(measurements_overrule_a_wrong_hint),
		cmocka_unit_test(the_only_port_of_a_leaf_cannot_be_told_from_its_uplink),
		cmocka_unit_test(uplinks_that_are_all_slower_than_the_ports_are_a_remark),
		cmocka_unit_test(a_given_pass_mark_replaces_the_median),
		cmocka_unit_test(no_port_passes_a_share_of_an_unknown_link_rate),
		cmocka_unit_test(a_median_far_below_the_link_rate_is_a_remark),
		cmocka_unit_test(all_pairs_measures_each_path_once),
		cmocka_unit_test(a_node_that_dies_in_any_round_is_the_only_suspect),
		cmocka_unit_test(a_port_that_dies_after_it_passed_is_named),
		cmocka_unit_test(a_single_failure_is_not_forgotten),
		cmocka_unit_test(an_interrupt_never_passes_a_bad_port_or_names_a_good_one),
		cmocka_unit_test(ports_that_are_down_or_busy_are_left_out),
		cmocka_unit_test(rails_follow_places_and_subnets),
		cmocka_unit_test(a_slower_model_is_no_fault_but_a_slower_link_is),
		cmocka_unit_test(subnets_with_no_route_between_them_are_a_remark),
	};

	return cmocka_run_group_tests(tests, NULL, free_last_cluster);
}
