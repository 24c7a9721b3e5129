// SPDX-License-Identifier: BSD-2-Clause
/*
 * Snapshots: recording a node, replaying the record, and comparing records.
 *
 * A @path of "-" is the standard input. When a function fails with other than -ENOMEM,
 * rdmainfo_error() names the cause.
 */
#ifndef RDMAINFO_SNAPSHOT_H
#define RDMAINFO_SNAPSHOT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rdmainfo_ctx;
struct rdmainfo_object;

enum rdmainfo_snapshot_flag {
	RDMAINFO_SNAPSHOT_FABRIC = 1 << 0, /**< also the fields that send packets */
};

/**
 * Reads all that judgements depend on, of every device whether selected or not, and gives it as one
 * line of JSON with its newline. Free @text with free().
 */
int rdmainfo_take_snapshot(struct rdmainfo_ctx *ctx, unsigned int flags, char **text);

/**
 * Makes @ctx show the snapshot in @path in place of its machine, and ends every borrow as
 * rdmainfo_refresh() does. -EBADMSG unless @path holds one snapshot; @ctx is then as it was.
 */
int rdmainfo_load_snapshot(struct rdmainfo_ctx *ctx, const char *path);

/**
 * Makes the snapshot in @path the earlier reading that counters grow from, until the next refresh.
 * Call it before reading their growth. -EBADMSG as above; -EBUSY if there is such a reading
 * already.
 */
int rdmainfo_load_baseline(struct rdmainfo_ctx *ctx, const char *path);

#ifdef __cplusplus
}
#endif

#endif
