// SPDX-License-Identifier: BSD-2-Clause
/* What all commands share: options, help, completion, the context, and how they end. */
#pragma once

#include <rdmainfo.h>
#include <stdio.h>

#include "common/escape.h"
#include "util/util.h"

enum {
	EXIT_USAGE = 2
};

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
};

/* One entry gives parsing, --help and completion. A table of them ends with an empty one. */
struct cli_option {
	const char *name;
	char letter;	      /* or 0 */
	const char *argument; /* its name in the help, in [] if optional; NULL for a switch */
	const char *help;

	/* Where it goes. Any of these may be set. */
	bool *flag;
	const char **text;
	uint64_t *number; /* decimal or hex, from `min` to `max` */
	uint64_t min, max;
	uint64_t *duration_ns; /* seconds, with a fraction or with ms, s, m or h */
	void (*parse)(struct cli *cli, const char *argument);

	/* The words that it takes, by index until NULL; others are refused. */
	const char *(*choice)(size_t index);
	bool list; /* it takes several, with commas between */
	enum completion complete;
};

/* Groups of shared options. */
enum {
	CLI_JSON = 1 << 0,		 /* -J */
	CLI_KEYS = 1 << 5,		 /* --list-columns */
	CLI_COLUMNS = 1 << 1 | CLI_KEYS, /* -o, -O, -n, -r, --sort, --color */
	CLI_SOURCE = 1 << 2,		 /* --sysroot, --from */
	CLI_DEVICES = 1 << 3,		 /* [DEVICE[:PORT]]..., --exclude */
	CLI_PID = 1 << 4,		 /* --pid */
	CLI_LISTING = CLI_JSON | CLI_COLUMNS | CLI_SOURCE | CLI_DEVICES,
};

/* The rows of a command, and their keys, with commas between, when there is no -o. */
struct view {
	enum rdmainfo_kind kind;
	const char *table;
	const char *json; /* NULL for all but the costly ones */
};

struct command {
	const char *name;     /* its summary is in catalog.c */
	const char *operands; /* for the usage line, unless they are devices */
	enum completion complete_operands;
	unsigned int shared;
	const struct cli_option *options;
	struct view view;
	bool awaits_devices;	 /* a named device need not be there yet */
	int usage_status;	 /* if not 2 */
	int failure_status;	 /* if not 1 */
	unsigned int timeout_ms; /* of a read, if not the library's */
	/* Gives the exit status. NULL prints all objects of the view's kind. */
	int (*run)(struct cli *cli);
};

struct cli {
	const struct command *command;
	struct rdmainfo_ctx *ctx; /* ready in `run`, with the shared options applied */
	char **operands;
	int operand_count;

	bool json, all_columns, no_headings, raw, color;
	const char *columns, *sort, *sysroot, *snapshot;
	unsigned int timeout_ms; /* from the environment or the command, or 0 */
};

/* The whole of main(). It also turns a failed write to stdout into a failure. */
int cli_main(const struct command *command, int argc, char **argv);

/* Prints all objects of the command's view: what a command with no `run` does. */
int cli_list(struct cli *cli);

/* Messages go to stderr behind the command's name, with control characters escaped. */
void cli_warn(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void cli_fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void cli_usage_error(const char *format, ...) PRINTF_LIKE(1);

/* Ends the command if a library call on the context failed, with rdmainfo_error() as the cause. */
void cli_check(const struct cli *cli, int error);

/* Ends the command if an allocation failed. */
void *must_alloc(void *pointer) __attribute__((returns_nonnull));

/* Flushes stdout, and ends the command if that fails. For streams. */
void cli_flush(void);
