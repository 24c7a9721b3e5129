// SPDX-License-Identifier: BSD-2-Clause
/* The names of adapters, from the system's PCI id database. */
#pragma once

#include "source/guard.h"

/*
 * A job for guard_run(), whose request is a vendor id and a device id, each a uint64_t. It gives
 * -ELIBACC without libpci, and -ENOENT for ids that have no name.
 */
int pci_name_look_up(struct worker *worker, const void *request);
