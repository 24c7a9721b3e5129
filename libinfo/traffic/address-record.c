// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/address-record.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

/* Each letter is a hex digit of: LID, QPN, send QPN, PSN, SRQN, GID. */
static const char plain_layout[] = "llll:qqqqqq:pppppp:gggggggggggggggggggggggggggggggg";
static const char xrc_layout[] =
	"llll:qqqqqq:ssssss:pppppp:rrrrrr:gggggggggggggggggggggggggggggggg";

_Static_assert(sizeof(plain_layout) == RECORD_SIZE, "rdma-core's record");
_Static_assert(sizeof(xrc_layout) == XRC_RECORD_SIZE, "rdma-core's XRC record");

/* The first place at which the layouts differ. */
#define XRC_COLON 25

static size_t offset_of(const char *layout, char field)
{
	return strchr(layout, field) - layout;
}

size_t record_format(const struct address_record *record, char text[XRC_RECORD_SIZE])
{
	const struct qp_address *address = &record->address;
	size_t length =
		sprintf(text, "%04x:%06x:", address->lid & UINT16_MAX, address->qpn & MAX_24_BITS);

	if (record->xrc)
		length += sprintf(text + length, "%06x:", address->send_qpn & MAX_24_BITS);

	size_t psn_at = length;

	length += sprintf(text + length, "%06x:", address->psn & MAX_24_BITS);
	if (record->xrc)
		length += sprintf(text + length, "%06x:", address->srqn & MAX_24_BITS);
	length += strlen(format_hex(text + length, address->gid.raw, sizeof(address->gid.raw)));
	if (record->mark)
		text[psn_at] = record->mark;
	return length + 1;
}

static uint32_t hex_number(const char *text, size_t digits)
{
	uint32_t number = 0;

	for (size_t i = 0; i < digits; i++)
		number = number << 4 |
			 (text[i] <= '9' ? text[i] - '0' : (text[i] | 0x20) - 'a' + 10);
	return number;
}

int record_parse(const char *text, size_t length, struct address_record *record)
{
	bool xrc = length > XRC_COLON && text[XRC_COLON] == ':';
	const char *layout = xrc ? xrc_layout : plain_layout;
	size_t size = xrc ? XRC_RECORD_SIZE : RECORD_SIZE;
	struct qp_address *address = &record->address;

	for (size_t i = 0; i < length && i < size; i++)
		if (layout[i] >= 'a' ? !isxdigit((unsigned char)text[i]) : text[i] != layout[i])
			return -1;
	if (length < size)
		return size - length;

	const char *psn = text + offset_of(layout, 'p');

	*record = (struct address_record){ .xrc = xrc,
					   .mark = *psn >= 'A' && *psn <= 'F' ? *psn : 0 };
	address->lid = hex_number(text, 4);
	address->qpn = hex_number(text + offset_of(layout, 'q'), 6);
	address->psn = hex_number(psn, 6);
	if (xrc) {
		address->send_qpn = hex_number(text + offset_of(layout, 's'), 6);
		address->srqn = hex_number(text + offset_of(layout, 'r'), 6);
	}
	for (size_t i = 0; i < sizeof(address->gid.raw); i++)
		address->gid.raw[i] = hex_number(text + offset_of(layout, 'g') + 2 * i, 2);
	return 0;
}

/* The highest number stands for multicast. */
static bool qpn_is_plausible(uint32_t qpn, bool may_be_efa)
{
	return (may_be_efa || !is_management_qpn(qpn)) && qpn < MAX_24_BITS;
}

bool address_is_plausible(const struct qp_address *address, bool xrc)
{
	struct in6_addr ip;

	memcpy(&ip, &address->gid, sizeof(ip));
	if (IN6_IS_ADDR_MULTICAST(&ip) || (IN6_IS_ADDR_V4MAPPED(&ip) && ip.s6_addr[12] >= 224))
		return false;
	return address->lid <= MAX_UNICAST_LID &&
	       qpn_is_plausible(address->qpn,
				!xrc && !address->lid && IN6_IS_ADDR_LINKLOCAL(&ip)) &&
	       address->psn <= MAX_24_BITS && address->srqn <= MAX_24_BITS &&
	       (!xrc || qpn_is_plausible(address->send_qpn, false));
}
