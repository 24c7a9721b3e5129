// SPDX-License-Identifier: BSD-2-Clause
/* Between the files that parse, explain and complete options. */
#pragma once

#include "common/cli.h"

#define MAX_OPTIONS 64

/* A command's own options, and then the shared ones that it takes. */
struct option_set {
	const struct cli_option *items[MAX_OPTIONS];
	size_t count;
};

/* Applies the options in @argv, and leaves the operands in @cli. */
void options_parse(struct cli *cli, const struct option_set *options, int argc, char **argv);

void print_help(const struct command *command, const struct option_set *options);
void print_columns(const struct cli *cli);

/* Prints what the last of @words could become. */
void complete(const struct command *command, const struct option_set *options, char **words,
	      int count);

/* Messages and exit statuses are this command's from now on. */
void messages_begin(const struct command *command);
