// SPDX-License-Identifier: BSD-2-Clause
/* The stock ibv_devinfo's text, to the byte. */
#pragma once

#include <rdmainfo.h>

void stock_print_device(struct rdmainfo_object *device, bool verbose);
void stock_print_port(struct rdmainfo_object *port, bool verbose);
