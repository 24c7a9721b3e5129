// SPDX-License-Identifier: BSD-2-Clause
#ifndef RDMAINFO_SNAPSHOT_H
#define RDMAINFO_SNAPSHOT_H

struct rdmainfo_ctx;

int rdmainfo_load_snapshot(struct rdmainfo_ctx *ctx, const char *path);
int rdmainfo_load_baseline(struct rdmainfo_ctx *ctx, const char *path);

#endif
