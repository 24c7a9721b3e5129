// SPDX-License-Identifier: BSD-2-Clause
#pragma once

#include "common/cli.h"

/*
 * Says how many processes could not be looked into: as a member of the JSON, or else on stderr,
 * unless it has no @consequence.
 */
void report_unreadable(const struct cli *cli, const char *consequence);
