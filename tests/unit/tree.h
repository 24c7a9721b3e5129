// SPDX-License-Identifier: BSD-2-Clause
/* cmocka, and a scratch folder for each test to build a tree in. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Makes a new folder the working directory. */
static inline int enter_scratch(void **state)
{
	const char *base = getenv("TMPDIR");
	char *path = NULL;

	if (asprintf(&path, "%s/rdmainfo-test-XXXXXX", base ? base : "/tmp") < 0)
		return -1;
	*state = path;
	return mkdtemp(path) ? chdir(path) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
			       struct FTW *position)
{
	return remove(path);
}

static inline int remove_scratch(void **state)
{
	int error = chdir("/") || nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

	free(*state);
	return error;
}

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, remove_scratch)

/* Adds a fixture to the tree at @root, with one KEY=VALUE or NULL. */
static inline void add_fixture(const char *root, const char *name, const char *variable)
{
	const char *program = TESTS_DIR "/fixtures/expand";
	const char *arguments[] = { program, root, name, variable, NULL };
	int status = -1;
	pid_t child;

	assert_int_equal(posix_spawn(&child, program, NULL, NULL, (char **)arguments, environ), 0);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static inline void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}
