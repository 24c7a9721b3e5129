// SPDX-License-Identifier: BSD-2-Clause
/* Lists of nodes, as people type them and as launchers' host files hold them. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mesh/node-list.h"

#include <cmocka.h>

static int parse(struct node_list *list, const char *text)
{
	*list = (struct node_list){ 0 };
	return node_list_add_text(list, text) ?: node_list_finish(list);
}

static const char *keys_of(struct node_list *list)
{
	return strings_join(&list->index.arena, &(struct strings){ list->keys, list->count }, " ");
}

static void spellings_give_the_same_nodes(void **state)
{
	static const char *const lists[] = {
		"n[1-3]",
		"n1,n2,n3,",
		"n1; n2;\tn3",
		"n[1, 2 - 3]",
		"\"n1\",'n2',n3",
		"n1:8,n2:8,n3:8",
		"n[1-3]:8",
		"root@n[1-3]",
		"N1.Example.org,n2.example.org.,n3",
		"# rack\r\nn1 slots=8 max_slots = 8\r\n\r\n  n2\t# new, as n9\r\nn3 ifhn=10.0.0.3",
		"n1\nn1\nn2\nn1.example.org\nn3\nn3\n",
	};
	struct node_list list;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		assert_int_equal(parse(&list, lists[i]), 0);
		assert_string_equal(keys_of(&list), "n1 n2 n3");
		assert_int_equal(node_list_find(&list, "N2.example.org"), 1);
		assert_int_equal(node_list_find(&list, "n4"), NO_NODE);
		node_list_free(&list);
	}
}

static void domains_and_addresses_keep_nodes_apart(void **state)
{
	struct node_list list;

	assert_int_equal(parse(&list, "n1.a,n1.b,n2.a 10.0.0.[1-2] fd00::1\n10.0.0.3:4"), 0);
	assert_string_equal(keys_of(&list), "n1.a n1.b n2 10.0.0.1 10.0.0.2 fd00::1 10.0.0.3");
	assert_int_equal(node_list_find(&list, "n1.b"), 1);
	assert_int_equal(node_list_find(&list, "n1"), NO_NODE);
	node_list_free(&list);
}

static void what_could_be_misread_is_refused(void **state)
{
	static const struct {
		const char *list, *error;
	} cases[] = {
		{ "n1,2,3", "write numbers in brackets" },
		{ "n1 8", "write numbers in brackets" },
		{ "10.0.0.1 n1\n10.0.0.2 n2", "as in /etc/hosts" },
		{ "n[3-1]", "not a name or a range" },
		{ "n[1-9/2]", "not a name or a range" },
		{ "n{1..3}", "not a host name" },
		{ "@compute", "not a host name" },
		{ "10.0.0.256", "not a host name" },
		{ "NodeName=n[1-3]", "not a host name" },
		{ "n[0-65536]", "more than 65536 nodes" },
	};
	struct node_list list;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(parse(&list, cases[i].list), -EINVAL);
		assert_non_null(strstr(list.error, cases[i].error));
		node_list_free(&list);
	}
}

static int parse_file(struct node_list *list, const char *text)
{
	int fd = memfd_create("hosts", 0), error;
	char path[32];

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	*list = (struct node_list){ 0 };
	error = node_list_add_file(list, path) ?: node_list_finish(list);
	close(fd);
	return error;
}

static void a_heading_in_a_file_is_no_node(void **state)
{
	static const char *const columns[] = { "HOSTNAMES\r\nn1\r\nn2\r\n", "\n\"Node\"\nn1\nn2",
					       "# all nodes\nhosts: # of a rack\nn1,n2" };
	static const char *const tables[] = { "GPU nodes\nn1\nn2", "NAME STATUS\nn1 Ready",
					      "rack,hostname\na,n1" };
	struct node_list list;

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		assert_int_equal(parse_file(&list, columns[i]), 0);
		assert_string_equal(keys_of(&list), "n1 n2");
		node_list_free(&list);
	}
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		assert_int_equal(parse_file(&list, tables[i]), -EINVAL);
		assert_non_null(strstr(list.error, "line 1: this is a title"));
		node_list_free(&list);
	}
}

static void a_table_without_a_heading_is_refused(void **state)
{
	static const char *const tables[] = { "n1 idle\nn2 alloc\nn3 idle",
					      "n[1-2],batch\r\n\r\nn3,batch" };
	static const char *const lists[] = { "n[1-3]\nn[2-3]\nlogin", "n1 n2 n3 login\nN1 login" };
	struct node_list list;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		assert_int_equal(parse_file(&list, tables[i]), -EINVAL);
		assert_non_null(strstr(list.error, "line 3: '"));
		assert_non_null(strstr(list.error, "' follows both n1 and n3, as in a table"));
		node_list_free(&list);
	}
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		assert_int_equal(parse_file(&list, lists[i]), 0);
		assert_string_equal(keys_of(&list), "n1 n2 n3 login");
		node_list_free(&list);
	}
}

/* This would take hours if each blank looked at those after it. */
static void a_long_run_of_blanks_is_passed_once(void **state)
{
	struct node_list list;
	char *text;

	assert_true(asprintf(&text, "n1%*s", 20 << 20, "n2") > 0);
	assert_int_equal(parse(&list, text), 0);
	assert_string_equal(keys_of(&list), "n1 n2");
	node_list_free(&list);
	free(text);
}

static uint64_t digest_of(const char *text)
{
	struct node_list list;
	uint64_t digest;

	assert_int_equal(parse(&list, text), 0);
	digest = node_list_digest(&list);
	node_list_free(&list);
	return digest;
}

static void the_digest_depends_on_the_nodes_alone(void **state)
{
	assert_true(digest_of("n[1-3]") == digest_of("n1,N3.example.org,n2,n2"));
	assert_true(digest_of("n[1,4]") != digest_of("n[2-3]"));
	assert_true(digest_of("n[0,3]") != digest_of("n[1-2]"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spellings_give_the_same_nodes),
		cmocka_unit_test(domains_and_addresses_keep_nodes_apart),
		cmocka_unit_test(what_could_be_misread_is_refused),
		cmocka_unit_test(a_heading_in_a_file_is_no_node),
		cmocka_unit_test(a_table_without_a_heading_is_refused),
		cmocka_unit_test(a_long_run_of_blanks_is_passed_once),
		cmocka_unit_test(the_digest_depends_on_the_nodes_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
