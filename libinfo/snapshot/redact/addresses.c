// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/redact/addresses.h"

#include <arpa/inet.h>
#include <limits.h>

#include "util/ascii.h"
#include "util/text.h"

/* In hex digits. */
#define MAC_LENGTH 12
#define GUID_LENGTH 16
#define GID_LENGTH 32
#define IPOIB_LENGTH 40 /* flags, a queue pair and a GID */

#define LONG_GID "0000:0000:0000:0000:0000:0000:0000:0000"

enum known_as {
	UNKNOWN,
	KNOWN_ADDRESS,
	KNOWN_SUBNET_PREFIX,
	KNOWN_VERSION,
};

struct hex_number {
	uint8_t bytes[IPOIB_LENGTH / 2];
	size_t digits;
};

/* Like strspn(), but a long run costs no more than a short one. */
static size_t span(const char *text, const char *accepted, size_t limit)
{
	size_t length = 0;

	while (length < limit && text[length] && strchr(accepted, text[length]))
		length++;
	return length;
}

/* The digits of @text are put after the first @padding digits, which are zeros. */
static struct hex_number parse_hex(const char *text, size_t length, size_t padding)
{
	struct hex_number number = { .digits = padding };

	for (size_t i = 0; i < length; i++) {
		if (!ascii_is_hex(text[i]))
			continue;
		if (number.digits < IPOIB_LENGTH)
			number.bytes[number.digits / 2] |= hex_digit_value(text[i])
							   << (number.digits % 2 ? 0 : 4);
		number.digits++;
	}
	return number;
}

static const char *prefix_key(const uint8_t *bytes, char key[GUID_LENGTH + 1])
{
	return format_hex(key, bytes, GUID_LENGTH / 2);
}

static enum known_as known_as(const struct addresses *addresses, const char *key)
{
	const enum known_as *known = index_find(&addresses->known, NULL, key);

	return known ? *known : UNKNOWN;
}

static void note(struct addresses *addresses, const char *key, enum known_as as)
{
	enum known_as *known = index_get(&addresses->known, NULL, key, sizeof(*known));

	if (known && *known != KNOWN_ADDRESS)
		*known = as;
}

static void note_if_ipv4(struct addresses *addresses, const char *text, enum known_as as)
{
	char plain[INET_ADDRSTRLEN];
	struct in_addr ip;

	snprintf(plain, sizeof(plain), "%.*s", (int)span(text, DIGITS ".", sizeof(plain)), text);
	if (inet_pton(AF_INET, plain, &ip) == 1)
		note(addresses, plain, as);
}

/* The first two numbers of an IPv4 address, as "10.7". */
static const char *network_key(const char *text, char key[sizeof("255.255")])
{
	size_t length = span(text, DIGITS, 3);

	length = text[length] == '.' ? length + 1 + span(text + length + 1, DIGITS, 3) : 0;
	snprintf(key, sizeof("255.255"), "%.*s", (int)length, text);
	return key;
}

void addresses_note_address(struct addresses *addresses, const char *text)
{
	const char *ipv4 = text + (starts_with(text, "::ffff:") ? strlen("::ffff:") : 0);
	char key[sizeof("255.255")];

	if (*network_key(ipv4, key))
		note(addresses, key, KNOWN_ADDRESS);
	note_if_ipv4(addresses, ipv4, KNOWN_ADDRESS);
	note(addresses, text, KNOWN_ADDRESS);
}

void addresses_note_subnet_prefix(struct addresses *addresses, const char *text)
{
	char key[GUID_LENGTH + 1];

	note(addresses, prefix_key(parse_hex(text, strlen(text), 0).bytes, key),
	     KNOWN_SUBNET_PREFIX);
}

void addresses_note_other(struct addresses *addresses, const char *text)
{
	if (ascii_is_digit(*text))
		note_if_ipv4(addresses, text, KNOWN_VERSION);
}

static bool is_subnet_prefix(const struct addresses *addresses, const uint8_t *bytes)
{
	char key[GUID_LENGTH + 1];

	return known_as(addresses, prefix_key(bytes, key)) == KNOWN_SUBNET_PREFIX ||
	       starts_with(key, "fe800000") || starts_with(key, "fec00000");
}

/* False if no address has that many digits. */
static bool map_hex(struct addresses *addresses, struct hex_number *number)
{
	if (number->digits == MAC_LENGTH)
		map_mac(&addresses->map, number->bytes);
	else if (number->digits == GUID_LENGTH && is_subnet_prefix(addresses, number->bytes))
		map_subnet_prefix(&addresses->map, number->bytes);
	else if (number->digits == GUID_LENGTH)
		map_guid(&addresses->map, number->bytes);
	else if (number->digits == GID_LENGTH || number->digits == IPOIB_LENGTH)
		map_ipv6(&addresses->map, number->bytes + (number->digits - GID_LENGTH) / 2);
	else
		return false;
	return true;
}

/* Writes @form with the digits of @bytes in place of its own. Without @bytes, each is an x. */
static size_t write_hex(const char *form, size_t length, const uint8_t *bytes, FILE *out)
{
	for (size_t i = 0, digit = 0; i < length; i++) {
		if (!ascii_is_hex(form[i]))
			fputc(form[i], out);
		else if (bytes)
			fprintf(out, "%x", bytes[digit / 2] >> (digit % 2 ? 0 : 4) & 0xf);
		else
			fputc('x', out);
		digit += ascii_is_hex(form[i]);
	}
	return length;
}

/* As in 0c:42:a1:b2:c3:d4, 0c42.a1b2.c3d4 and 0c42:a103:00b2:c3d4, also if it is cut short. */
static size_t replace_groups(struct addresses *addresses, const char *at, size_t width, FILE *out)
{
	size_t length = width;
	struct hex_number number;

	if (span(at, HEX_DIGITS, width + 1) != width || !at[width] || !strchr(":-.", at[width]))
		return 0;
	while (at[length] == at[width] && span(at + length + 1, HEX_DIGITS, width + 1) == width)
		length += 1 + width;
	number = parse_hex(at, length, 0);
	if (number.digits < MAC_LENGTH)
		return 0;
	return write_hex(at, length, map_hex(addresses, &number) ? number.bytes : NULL, out);
}

static bool follows(const char *text, const char *at, const char *word)
{
	return (size_t)(at - text) >= strlen(word) && starts_with(at - strlen(word), word);
}

/* udev names interfaces after their MAC address, and RDMA devices after their GUID. */
static size_t digits_in_name(const char *text, const char *at)
{
	static const struct {
		const char *stem;
		size_t digits;
	} names[] = { { "enx", MAC_LENGTH },  { "wlx", MAC_LENGTH },  { "ibx", GUID_LENGTH },
		      { "iwx", GUID_LENGTH }, { "opx", GUID_LENGTH }, { "rocex", GUID_LENGTH } };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (follows(text, at, names[i].stem))
			return names[i].digits;
	return 0;
}

static size_t replace_digits(struct addresses *addresses, const char *text, const char *at,
			     FILE *out)
{
	size_t length = span(at, HEX_DIGITS, IPOIB_LENGTH + 1), whole = digits_in_name(text, at);
	bool lacks_zeros = length > MAC_LENGTH && length < GUID_LENGTH && !whole;
	struct hex_number number = parse_hex(at, length, lacks_zeros ? GUID_LENGTH - length : 0);

	/* NCCL takes the start of a name for all names that start so. */
	if (length < whole)
		number.digits = whole;
	if (!map_hex(addresses, &number))
		return 0;
	write_hex(lacks_zeros ? "0000000000000000" : at, lacks_zeros ? GUID_LENGTH : length,
		  number.bytes, out);
	return length;
}

/* Of the address at @at and its prefix length, if that is a subnet and no interface's address. */
static size_t host_bits(const struct addresses *addresses, const char *at, size_t length,
			const uint8_t *bytes, size_t size)
{
	size_t digits = at[length] == '/' ? span(at + length + 1, DIGITS, 3) : 0;
	char cidr[INET6_ADDRSTRLEN + sizeof("/128")];
	size_t bits;

	if (!digits)
		return 0;
	snprintf(cidr, sizeof(cidr), "%.*s", (int)(length + 1 + digits), at);
	bits = strtoul(cidr + length + 1, NULL, 10);
	for (size_t bit = bits; bit < size * 8; bit++)
		if (bytes[bit / 8] & 0x80 >> bit % 8)
			return 0;
	return bits < size * 8 && known_as(addresses, cidr) != KNOWN_ADDRESS ? size * 8 - bits : 0;
}

static size_t replace_ip(struct addresses *addresses, int family, uint8_t *bytes, const char *at,
			 size_t length, FILE *out)
{
	size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	size_t zeros = host_bits(addresses, at, length, bytes, size);
	char text[INET6_ADDRSTRLEN];

	(family == AF_INET ? map_ipv4 : map_ipv6)(&addresses->map, bytes);
	for (size_t bit = 0; bit < zeros; bit++)
		bytes[size - 1 - bit / 8] &= (uint8_t) ~(1U << bit % 8);
	/* As in sysfs. */
	if (length == strlen(LONG_GID) && !memchr(at, '.', length))
		write_hex(LONG_GID, length, bytes, out);
	else
		fputs(inet_ntop(family, bytes, text, sizeof(text)), out);
	return length;
}

static bool has_prefix_length(const char *end)
{
	return *end == '/' && ascii_is_digit(end[1]);
}

/* A mistyped subnet still tells the real one. It has to stay invalid. */
static size_t hide_mistyped(const char *text, const char *at, size_t length, FILE *out)
{
	return at == text || strchr("=,^ '\"", at[-1]) ? write_hex(at, length, NULL, out) : 0;
}

static size_t replace_ipv6(struct addresses *addresses, const char *text, const char *at, FILE *out)
{
	char plain[INET6_ADDRSTRLEN];
	size_t length = span(at, HEX_DIGITS ":.", sizeof(plain) - 1);
	struct in6_addr ip;

	/* Not the end of a word, as in std::bad_cast, /usr/lib64::/opt/lib or mlx5_0::2. */
	if (!memchr(at, ':', length) ||
	    (at > text && (ascii_is_alnum(at[-1]) || at[-1] == '_') && span(at, HEX_DIGITS, 4) < 4))
		return 0;
	memcpy(plain, at, length);
	/* A port number or punctuation may follow. */
	for (size_t end = length; end > strlen("::"); end--) {
		plain[end] = '\0';
		if (!ascii_is_hex(at[end]) && inet_pton(AF_INET6, plain, &ip) == 1)
			return replace_ip(addresses, AF_INET6, ip.s6_addr, at, end, out);
	}
	return has_prefix_length(at + length) && !memchr(at, '.', length)
		       ? hide_mistyped(text, at, length, out)
		       : 0;
}

static bool follows_ignoring_case(const char *text, const char *at, const char *word)
{
	return (size_t)(at - text) >= strlen(word) &&
	       starts_with_ignoring_case(at - strlen(word), word);
}

/* As in libmlx5.so.1.24.44.0 and 5.15.153.1-standard. */
static bool is_part_of_version(const char *text, const char *at, size_t length,
			       bool is_in_known_network)
{
	const char *after = at + length;

	if (follows(text, at, ".so."))
		return true;
	if (is_in_known_network || starts_with(at, "10.") || starts_with(at, "172.") ||
	    starts_with(at, "192.168."))
		return false;
	return (at - text > 1 && at[-1] == '.' && ascii_is_alnum(at[-2])) ||
	       (at - text > 1 && strchr("-_", at[-1]) && ascii_is_letter(at[-2])) ||
	       (*after && strchr("-_+.", *after) && ascii_is_letter(after[1]));
}

static size_t replace_ipv4(struct addresses *addresses, const char *text, const char *at, FILE *out)
{
	char plain[INET_ADDRSTRLEN + 1], key[sizeof("255.255")];
	size_t length = span(at, DIGITS ".", sizeof(plain) - 1), dots = 0;
	bool is_in_known_network;
	enum known_as known;
	struct in_addr ip;

	for (size_t i = 0; i < length; i++)
		if (at[i] == '.' && (dots == 3 || !ascii_is_digit(at[i + 1])))
			length = i;
		else
			dots += at[i] == '.';
	if (!dots)
		return 0;
	snprintf(plain, sizeof(plain), "%.*s", (int)length, at);
	is_in_known_network = known_as(addresses, network_key(at, key)) == KNOWN_ADDRESS &&
			      (dots > 1 || has_prefix_length(at + length) || at[length] == '.');
	if (inet_pton(AF_INET, plain, &ip) != 1)
		return is_in_known_network || (dots > 1 && has_prefix_length(at + length))
			       ? hide_mistyped(text, at, length, out)
			       : 0;
	known = known_as(addresses, plain);
	if (known == KNOWN_VERSION ||
	    (!known && is_part_of_version(text, at, length, is_in_known_network)))
		return 0;
	return replace_ip(addresses, AF_INET, (uint8_t *)&ip, at, length, out);
}

/* EC2 names a node after its address, as in ip-10-7-3-9. */
static size_t replace_dashed_ipv4(struct addresses *addresses, const char *text, const char *at,
				  FILE *out)
{
	uint8_t bytes[sizeof(struct in_addr)];
	const char *next = at;

	if (!follows_ignoring_case(text, at, "ip-") && !follows_ignoring_case(text, at, "ec2-"))
		return 0;
	for (size_t i = 0; i < sizeof(bytes); i++) {
		size_t digits = i && *next++ != '-' ? 0 : span(next, DIGITS, 4);
		unsigned long number = digits && digits <= 3 ? strtoul(next, NULL, 10) : ULONG_MAX;

		if (number > UINT8_MAX)
			return 0;
		bytes[i] = (uint8_t)number;
		next += digits;
	}
	map_ipv4(&addresses->map, bytes);
	fprintf(out, "%u-%u-%u-%u", bytes[0], bytes[1], bytes[2], bytes[3]);
	return (size_t)(next - at);
}

size_t replace_address(struct addresses *addresses, const char *text, const char *at, FILE *out)
{
	const char *before = at > text ? at - 1 : "";
	size_t length = 0;

	if (ascii_is_digit(*at) && !ascii_is_digit(*before))
		length = replace_ipv4(addresses, text, at, out)
				 ?: replace_dashed_ipv4(addresses, text, at, out);
	if (length || ascii_is_hex(*before) || !(ascii_is_hex(*at) || *at == ':'))
		return length;
	/* Eight bytes with colons would pass for an IPv6 address too. */
	length = replace_groups(addresses, at, 2, out);
	length = length ?: replace_ipv6(addresses, text, at, out);
	length = length ?: replace_groups(addresses, at, 4, out);
	return length || *at == ':' ? length : replace_digits(addresses, text, at, out);
}
