// SPDX-License-Identifier: BSD-2-Clause
/* The bits of a partition key. */
#pragma once

#define PKEY_FULL_MEMBER 0x8000U
#define PKEY_PARTITION 0x7fffU
