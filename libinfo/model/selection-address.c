// SPDX-License-Identifier: BSD-2-Clause
#include "model/selection-address.h"

#include <arpa/inet.h>
#include <string.h>

#include "util/ascii.h"
#include "util/text.h"

#define GUID_DIGITS 16
#define LAST_UNICAST_LID 0xbfff

/* 0002:c903:00a1:b2c0, 00:02:c9:03:00:a1:b2:c0, 0002c90300a1b2c0 or 0x2c90300a1b2c0. */
static bool parse_guid(const char *text, uint64_t *guid)
{
	char digits[GUID_DIGITS + 1];
	size_t group = strspn(text, HEX_DIGITS), used = 0;

	if (starts_with_ignoring_case(text, "0x"))
		return parse_u64(text, guid) &&
		       (*guid > UINT16_MAX || strlen(text + 2) == GUID_DIGITS);
	if (group != 2 && group != 4 && group != GUID_DIGITS)
		return false;
	do {
		if (strspn(text, HEX_DIGITS) != group || used == GUID_DIGITS)
			return false;
		memcpy(digits + used, text, group);
		used += group;
		text += group;
	} while (*text && strchr(":-.", *text++) && *text);
	digits[used] = '\0';
	*guid = strtoull(digits, NULL, 16);
	return used == GUID_DIGITS && !*text && strchr(HEX_DIGITS, text[-1]);
}

/* Also as ip(8) and URLs write it: with a prefix length, with a zone, or in brackets. */
static bool parse_ip(const char *text, struct in6_addr *ip)
{
	char plain[INET6_ADDRSTRLEN];
	size_t length;

	text += *text == '[';
	length = strcspn(text, "/%]");
	if (length >= sizeof(plain))
		return false;
	snprintf(plain, sizeof(plain), "%.*s", (int)length, text);
	*ip = (struct in6_addr){ .s6_addr = { [10] = 0xff, [11] = 0xff } };
	return inet_pton(AF_INET, plain, &ip->s6_addr[12]) == 1 ||
	       inet_pton(AF_INET6, plain, ip) == 1;
}

struct address address_parse(const char *text)
{
	struct address address = { ADDRESS_NONE };

	if (parse_guid(text, &address.number))
		address.type = ADDRESS_GUID;
	else if (parse_u64(text, &address.number) && address.number &&
		 address.number <= LAST_UNICAST_LID)
		address.type = ADDRESS_LID;
	else if (parse_ip(text, &address.ip))
		address.type = ADDRESS_IP;
	return address;
}

bool address_is_guid(const struct address *address, struct rdmainfo_object *object, const char *key)
{
	uint64_t guid;

	return address->type == ADDRESS_GUID && parse_guid(object_text(object, key) ?: "", &guid) &&
	       guid == address->number;
}

/* With an LMC, a port answers to several LIDs. */
static bool has_lid(struct rdmainfo_object *port, uint64_t wanted)
{
	uint64_t lid, lmc = 0;

	if (!object_number(port, "lid", &lid) || !lid || wanted < lid)
		return false;
	object_number(port, "lmc", &lmc);
	return wanted - lid < UINT64_C(1) << (lmc & 7);
}

static bool is_ip(const char *text, const struct in6_addr *wanted)
{
	struct in6_addr ip;

	return text && parse_ip(text, &ip) && IN6_ARE_ADDR_EQUAL(&ip, wanted);
}

static bool has_ip(struct rdmainfo_object *port, const struct in6_addr *wanted)
{
	const struct value *addresses = object_get(port, "addresses");
	struct objects gids;

	for (size_t i = 0; !addresses->reason && addresses->texts[i]; i++)
		if (is_ip(addresses->texts[i], wanted))
			return true;
	/* The address of a VLAN shows only in the GIDs. */
	gids = object_all_children(port, RDMAINFO_GID);
	for_each_object(gid, gids)
		if (is_ip(object_text(gid, "gid"), wanted))
			return true;
	return false;
}

bool address_matches_port(const struct address *address, struct rdmainfo_object *port)
{
	if (address->type == ADDRESS_LID)
		return has_lid(port, address->number);
	if (address->type == ADDRESS_IP)
		return has_ip(port, &address->ip);
	return address_is_guid(address, port, "port_guid") ||
	       address_is_guid(address, port->parent, "sys_image_guid");
}
