// SPDX-License-Identifier: BSD-2-Clause
/* The kernel's word that RDMA devices have come, gone or been renamed: a hint to look again. */
#pragma once

#include <stdbool.h>

/* Gives a non-blocking descriptor, or a negative errno. */
int hotplug_open(void);

/* Reads all that is waiting, and says whether any of it may concern an RDMA device. */
bool hotplug_drain(int fd);
