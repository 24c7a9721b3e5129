// SPDX-License-Identifier: BSD-2-Clause
/* Put before each file in a coverage build, since a worker that calls _exit() writes no counts. */
#pragma once

#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler's names
void __gcov_dump(void);
#define _exit(status) (__gcov_dump(), _exit(status))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
