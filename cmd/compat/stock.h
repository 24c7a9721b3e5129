// SPDX-License-Identifier: BSD-2-Clause
/* What the drop-in listing programs share. */
#pragma once

#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>

/* The devices as the stock programs have them: which there are, and in what order. */
static inline struct ibv_device **stock_devices(int *count, int failure_status)
{
	struct ibv_device **devices = ibv_get_device_list(count);

	if (!devices) {
		perror("Failed to get IB devices list");
		exit(failure_status);
	}
	return devices;
}
