// SPDX-License-Identifier: BSD-2-Clause
/* How a command speaks on stderr, and how it ends when it fails. */
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "common/options.h"

/* The drop-in programs have none, and go by the name that they were run as. */
static const struct command *running;

void messages_begin(const struct command *command)
{
	running = command;
}

static int failure_status(void)
{
	return running && running->failure_status ? running->failure_status : EXIT_FAILURE;
}

static void say(const char *format, va_list arguments)
{
	char text[8192];

	vsnprintf(text, sizeof(text), format, arguments);
	if (running)
		fprintf(stderr, "rdmainfo %s: ", running->name);
	else
		fprintf(stderr, "%s: ", program_invocation_short_name);
	print_escaped(stderr, text);
	fputc('\n', stderr);
}

#define SAY(format)                          \
	do {                                 \
		va_list arguments;           \
                                             \
		va_start(arguments, format); \
		say(format, arguments);      \
		va_end(arguments);           \
	} while (0)

void cli_warn(const char *format, ...)
{
	/* So that it stands after the output that it is about, when both go to one file. */
	cli_flush();
	SAY(format);
}

void cli_fail(const char *format, ...)
{
	SAY(format);
	exit(failure_status());
}

void cli_usage_error(const char *format, ...)
{
	SAY(format);
	if (running)
		fprintf(stderr, "Try 'rdmainfo %s --help' for more information.\n", running->name);
	exit(running && running->usage_status ? running->usage_status : EXIT_USAGE);
}

void cli_check(const struct cli *cli, int error)
{
	if (error == -ENOMEM)
		cli_fail("out of memory");
	if (error)
		cli_fail("%s",
			 *rdmainfo_error(cli->ctx) ? rdmainfo_error(cli->ctx) : strerror(-error));
}

void *must_alloc(void *pointer)
{
	if (!pointer)
		cli_fail("out of memory");
	return pointer;
}

void cli_flush(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return;
	/* Only where SIGPIPE is ignored. The reader has what it wanted. */
	if (errno == EPIPE)
		exit(running && running->failure_status ? running->failure_status : EXIT_SUCCESS);
	cli_fail("cannot write the output: %s", strerror(errno));
}
