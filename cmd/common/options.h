// SPDX-License-Identifier: BSD-2-Clause
/* Parsing a command line by a table of options. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cli;

enum completion {
	COMPLETE_NOTHING,
	COMPLETE_FILE,
	COMPLETE_DIRECTORY,
	COMPLETE_PID,
	COMPLETE_HOST,
	COMPLETE_DEVICE,
	COMPLETE_PORT, /* DEVICE or DEVICE:PORT */
	COMPLETE_COLUMNS,
	COMPLETE_COUNTER,
};

#define MAX_ABBREVIATIONS 3

/* One entry gives parsing, --help and completion. A table of them ends with an empty one. */
struct cli_option {
	const char *name;
	char letter;	      /* or 0 */
	const char *argument; /* its name in the help, in [] if optional; NULL for a switch */
	const char *help;

	/* Where the result is stored. Any of these may be set. */
	bool *flag;
	const char **text;
	uint64_t *number; /* decimal or hex, from `min` to `max` */
	uint64_t min, max;
	uint64_t *duration_ns; /* seconds, with a fraction or with ms, s, m or h */
	void (*parse)(struct cli *cli, const char *argument);

	/* The allowed arguments, by index until NULL. */
	const char *(*choice)(size_t index);
	bool list; /* it takes several, with commas between */
	enum completion complete;

	/* Those that a release took for this option, and that a later one makes ambiguous. */
	const char *abbreviations[MAX_ABBREVIATIONS];
};

#define MAX_OPTIONS 64

/* A command's own options, and then the shared ones that it takes. */
struct option_set {
	const struct cli_option *items[MAX_OPTIONS];
	size_t count;
};

/* Applies the options in @argv, and leaves the operands in @cli. */
void options_parse(struct cli *cli, const struct option_set *options, int argc, char **argv);
