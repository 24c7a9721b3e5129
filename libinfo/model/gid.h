// SPDX-License-Identifier: BSD-2-Clause
#pragma once

#include <arpa/inet.h>
#include <stdbool.h>

static inline bool gid_parse(const char *text, struct in6_addr *gid)
{
	return inet_pton(AF_INET6, text, gid) == 1;
}
