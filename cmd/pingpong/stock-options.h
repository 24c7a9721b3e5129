// SPDX-License-Identifier: BSD-2-Clause
/* The command lines of the five ibv_*_pingpong programs. */
#pragma once

#include <rdmainfo/pingpong.h>

struct stock_command {
	enum rdmainfo_transport transport;
	const char *device; /* NULL for the first */
	const char *host;   /* NULL for a server */
};

/* Sets the options of @test. On a bad command line it prints what the stock program does, and
 * exits. */
void stock_parse(int argc, char **argv, struct rdmainfo_pingpong *test,
		 struct stock_command *command);
