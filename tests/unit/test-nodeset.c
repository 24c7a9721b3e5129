// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "snapshot/nodeset.h"
#include "snapshot/range-set.h"

static int compare_names(const void *a, const void *b)
{
	return nodeset_compare(*(const char *const *)a, *(const char *const *)b);
}

static const char *fold(struct arena *arena, struct strings *names)
{
	if (names->items)
		qsort(names->items, names->count, sizeof(*names->items), compare_names);
	return nodeset_fold(arena, names->items, names->count);
}

static void lists_fold_to_their_shortest_form(void **state)
{
	static const char *const cases[][2] = {
		{ "n10,n9,n8", "n[8-10]" },
		{ "n099 n100", "n[099-100]" },
		{ "n1,n01,n2", "n[1-2,01]" },
		{ "n[1-2].ib0,n3.ib1", "n[1-2].ib0,n3.ib1" },
		{ "r[1-2]n[1,3]", "r1n[1,3],r2n[1,3]" },
		{ "login,,n1,n", "login,n,n1" },
		{ "mlx5_1:1,mlx5_0:1", "mlx5_[0-1]:1" },
	};
	struct arena arena = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct strings names = { 0 };

		assert_int_equal(nodeset_expand(&arena, cases[i][0], &names), 0);
		assert_string_equal(fold(&arena, &names), cases[i][1]);
	}
	arena_free(&arena);
}

static void bad_lists_are_refused(void **state)
{
	static const char *const malformed[] = { "n[",	   "n]",    "n[]",  "n[1-]",
						 "n[2-1]", "n[1,]", "n[a]", "n[[1]]" };
	struct strings names = { 0 };
	struct arena arena = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		assert_int_equal(nodeset_expand(&arena, malformed[i], &names), -EINVAL);
	assert_int_equal(nodeset_expand(&arena, "n[1-999999999999]", &names), -E2BIG);
	arena_free(&arena);
}

/* Work for each name over the rest of the list would take minutes here. */
static void plain_names_are_taken_up_to_the_limit(void **state)
{
	struct strings names = { 0 };
	struct arena arena = { 0 };
	char *list = arena_alloc(&arena, NODESET_MAX_NAMES * sizeof("node1000000,")), *end = list;

	for (int i = 1; i <= NODESET_MAX_NAMES; i++)
		end += sprintf(end, "node%d,", i);
	assert_int_equal(nodeset_expand(&arena, list, &names), 0);
	assert_int_equal(names.count, NODESET_MAX_NAMES);
	assert_string_equal(names.items[NODESET_MAX_NAMES - 1], "node1000000");
	assert_int_equal(nodeset_expand(&arena, "another", &names), -E2BIG);
	arena_free(&arena);
}

static void any_names_come_back_from_their_folded_form(void **state)
{
	srandom(1);
	for (int round = 0; round < 200; round++) {
		struct strings names = { 0 }, again = { 0 };
		struct arena arena = { 0 };

		for (int i = 0; i < 120; i++)
			if (random() % 4)
				strings_add(&arena, &names,
					    arena_printf(&arena, "%s%0*d%s",
							 random() % 9 ? "n" : "r2-", round % 4, i,
							 random() % 9 ? "" : ".x1"));
		assert_int_equal(nodeset_expand(&arena, fold(&arena, &names), &again), 0);
		assert_string_equal(strings_join(&arena, &again, " "),
				    strings_join(&arena, &names, " "));
		arena_free(&arena);
	}
}

static struct range_set *set_of(struct index *index, uint64_t mask)
{
	struct range_builder builder = { 0 };

	for (size_t node = 0; node < 64; node++)
		if (mask >> node & 1)
			range_builder_add(index, &builder, node);
	return range_builder_finish(index, &builder);
}

static void sets_agree_with_bit_masks(void **state)
{
	struct index index = { 0 };

	srandom(2);
	for (int round = 0; round < 500; round++) {
		uint64_t a = (uint64_t)random() << (round % 33), b = (uint64_t)random();
		struct range_set *rest =
			range_set_without(&index, set_of(&index, a), set_of(&index, b));

		assert_ptr_equal(rest, set_of(&index, a & ~b));
		assert_int_equal(range_set_count(rest), __builtin_popcountll(a & ~b));
	}
	index_free(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_fold_to_their_shortest_form),
		cmocka_unit_test(bad_lists_are_refused),
		cmocka_unit_test(plain_names_are_taken_up_to_the_limit),
		cmocka_unit_test(any_names_come_back_from_their_folded_form),
		cmocka_unit_test(sets_agree_with_bit_masks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
