// SPDX-License-Identifier: BSD-2-Clause
/* What the public headers promise about contexts, objects and fields. */
#include "tree.h"

#include <dirent.h>
#include <errno.h>
#include <rdmainfo.h>
#include <string.h>

#define DEVICE "a/sys/class/infiniband/mlx5_0"

static struct rdmainfo_ctx *open_tree(const char *root, const char *fixture)
{
	struct rdmainfo_ctx *ctx = NULL;

	add_fixture(root, fixture, NULL);
	assert_int_equal(rdmainfo_open(root, &ctx), 0);
	return ctx;
}

static struct rdmainfo_object *only(struct rdmainfo_ctx *ctx, enum rdmainfo_kind kind)
{
	struct rdmainfo_object *const *objects = NULL;
	size_t count = 0;

	assert_int_equal(rdmainfo_list(rdmainfo_host(ctx), kind, &objects, &count), 0);
	assert_int_equal(count, 1);
	return objects[0];
}

static const char *text(struct rdmainfo_object *object, const char *key)
{
	const char *value = NULL;

	assert_int_equal(rdmainfo_get_string(object, key, &value), 0);
	return value;
}

static const char *reason(struct rdmainfo_object *object, const char *key)
{
	const char *code = NULL, *message = NULL;

	assert_int_equal(rdmainfo_why(object, key, &code, &message), 0);
	assert_string_not_equal(message, "");
	return code;
}

static int count_descriptors(void)
{
	struct dirent **entries;
	int count = scandir("/proc/self/fd", &entries, NULL, NULL);

	assert_true(count > 0);
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free((void *)entries);
	return count;
}

static void a_missing_root_is_refused(void **state)
{
	struct rdmainfo_ctx *ctx = NULL;

	assert_int_equal(rdmainfo_open("missing", &ctx), -ENOENT);
	assert_null(ctx);
	rdmainfo_close(ctx);
}

static void two_contexts_live_side_by_side(void **state)
{
	struct rdmainfo_ctx *a = open_tree("a", "mlx5-ib"), *b = open_tree("b", "irdma");

	assert_string_equal(text(only(a, RDMAINFO_DEVICE), "firmware"), "20.39.1002");
	assert_string_equal(text(only(b, RDMAINFO_DEVICE), "firmware"), "1.72");
	rdmainfo_close(a);
	assert_string_equal(text(only(b, RDMAINFO_PORT), "state"), "ACTIVE");
	rdmainfo_close(b);
}

static void a_value_is_read_when_asked_for_and_kept_until_a_refresh(void **state)
{
	struct rdmainfo_ctx *ctx = open_tree("a", "mlx5-ib");
	struct rdmainfo_object *device = only(ctx, RDMAINFO_DEVICE);

	write_file(DEVICE "/fw_ver", "1\n");
	assert_string_equal(text(device, "firmware"), "1");
	write_file(DEVICE "/fw_ver", "2\n");
	assert_string_equal(text(device, "firmware"), "1");
	assert_int_equal(rdmainfo_refresh(ctx), 0);
	assert_string_equal(text(only(ctx, RDMAINFO_DEVICE), "firmware"), "2");
	rdmainfo_close(ctx);
}

static void a_failure_is_kept_too(void **state)
{
	struct rdmainfo_ctx *ctx = open_tree("a", "mlx5-ib");
	struct rdmainfo_object *device = only(ctx, RDMAINFO_DEVICE);

	assert_int_equal(unlink(DEVICE "/board_id"), 0);
	assert_string_equal(reason(device, "board_id"), "absent");
	write_file(DEVICE "/board_id", "back\n");
	assert_string_equal(reason(device, "board_id"), "absent");
	rdmainfo_close(ctx);
}

static void an_unplugged_device_keeps_what_was_read(void **state)
{
	struct rdmainfo_ctx *ctx = open_tree("a", "mlx5-ib");
	struct rdmainfo_object *device = only(ctx, RDMAINFO_DEVICE);
	const char *firmware = text(device, "firmware");

	assert_int_equal(unlink(DEVICE), 0);
	assert_string_equal(reason(device, "board_id"), "absent");
	assert_string_equal(firmware, "20.39.1002");
	assert_int_equal(rdmainfo_refresh(ctx), 0);
	assert_string_equal(reason(rdmainfo_host(ctx), "devices"), "absent");
	rdmainfo_close(ctx);
}

static void getters_tell_their_failures_apart_and_leave_the_result(void **state)
{
	struct rdmainfo_ctx *ctx = open_tree("a", "irdma");
	struct rdmainfo_object *port = only(ctx, RDMAINFO_PORT), *const * objects;
	const char *code, *message;
	uint64_t value = 77;
	size_t count;

	assert_int_equal(rdmainfo_get_u64(port, "no_such_key", &value), -ENOKEY);
	assert_int_equal(rdmainfo_get_u64(port, "state", &value), -EDOM);
	assert_int_equal(rdmainfo_get_u64(port, "lid", &value), -ENODATA);
	assert_int_equal(value, 77);
	assert_int_equal(rdmainfo_get_raw(port, "lid", &value), 0);
	assert_int_equal(value, 1);
	assert_int_equal(rdmainfo_why(port, "state", &code, &message), -EEXIST);
	assert_int_equal(rdmainfo_list(port, RDMAINFO_DEVICE, &objects, &count), -EINVAL);
	rdmainfo_close(ctx);
}

static void a_selection_is_made_before_listing(void **state)
{
	struct rdmainfo_ctx *ctx = open_tree("a", "mthca");

	assert_int_equal(rdmainfo_select(ctx, "mthca0:"), -EINVAL);
	assert_int_equal(rdmainfo_select(ctx, "mthca0:2"), 0);
	assert_int_equal(rdmainfo_select(ctx, "mlx5_7"), 0);
	assert_int_equal(rdmainfo_verify_selection(ctx), -ENODEV);
	assert_non_null(strstr(rdmainfo_error(ctx), "mlx5_7"));
	assert_string_equal(text(only(ctx, RDMAINFO_PORT), "state"), "DOWN");
	assert_ptr_equal(rdmainfo_parent(only(ctx, RDMAINFO_PORT)), only(ctx, RDMAINFO_DEVICE));
	assert_int_equal(rdmainfo_select(ctx, "mthca0:1"), -EBUSY);
	rdmainfo_close(ctx);
}

static void closing_leaves_no_descriptor_and_no_child(void **state)
{
	int before = count_descriptors();
	struct rdmainfo_ctx *ctx = open_tree("a", "mlx5-ib");

	for (int i = 0; i < 3; i++) {
		assert_int_equal(rdmainfo_refresh(ctx), 0);
		assert_string_equal(text(only(ctx, RDMAINFO_PORT), "state"), "ACTIVE");
	}
	rdmainfo_close(ctx);
	assert_int_equal(count_descriptors(), before);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
	assert_int_equal(errno, ECHILD);
}

static void a_snapshot_may_be_loaded_while_reads_are_under_way(void **state)
{
	struct rdmainfo_ctx *ctx = open_tree("a", "mlx5-ib");
	struct rdmainfo_object *port = only(ctx, RDMAINFO_PORT);

	assert_int_equal(rdmainfo_prefetch(&port, 1, "state"), 0);
	assert_int_equal(rdmainfo_load_snapshot(ctx, TESTS_DIR "/fuzz/seeds/snapshot/node"), 0);
	rdmainfo_close(ctx); /* The sanitizer sees if this touches the old tree. */
}

static void each_field_has_help_and_names_of_its_own(void **state)
{
	const struct rdmainfo_field *field;

	assert_non_null(rdmainfo_field_at(RDMAINFO_PORT, 0));
	for (int kind = 0; rdmainfo_kind_name(kind); kind++) {
		for (size_t i = 0; (field = rdmainfo_field_at(kind, i)); i++) {
			const char *key = rdmainfo_field_key(field);

			assert_string_equal(
				key + strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_"), "");
			assert_string_not_equal(rdmainfo_field_help(field), "");
			assert_ptr_equal(rdmainfo_field_find(kind, key), field);
			assert_ptr_equal(rdmainfo_field_find(kind, rdmainfo_field_column(field)),
					 field);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(a_missing_root_is_refused),
		scratch_test(two_contexts_live_side_by_side),
		scratch_test(a_value_is_read_when_asked_for_and_kept_until_a_refresh),
		scratch_test(a_failure_is_kept_too),
		scratch_test(an_unplugged_device_keeps_what_was_read),
		scratch_test(getters_tell_their_failures_apart_and_leave_the_result),
		scratch_test(a_selection_is_made_before_listing),
		scratch_test(closing_leaves_no_descriptor_and_no_child),
		scratch_test(a_snapshot_may_be_loaded_while_reads_are_under_way),
		cmocka_unit_test(each_field_has_help_and_names_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
