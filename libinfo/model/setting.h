// SPDX-License-Identifier: BSD-2-Clause
/* The variables of NCCL and UCX, and where their files are. */
#pragma once

#include "model/object.h"

/* Add the settings in the text of a file below @host, unless they are set. */
void settings_parse_nccl(struct rdmainfo_object *host, const char *text, const char *path);
void settings_parse_ucx(struct rdmainfo_object *host, const char *text, const char *path);

/* The setting in force, or NULL. */
struct rdmainfo_object *setting_find(struct rdmainfo_object *host, const char *name);

/* Where NCCL looks for .nccl.conf, or NULL. It asks the user database, not $HOME. */
const char *nccl_home(struct rdmainfo_object *host);
