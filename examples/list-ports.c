// SPDX-License-Identifier: BSD-2-Clause
/*
 * Prints each port with its state and rate.
 *
 *	cc list-ports.c $(pkg-config --cflags --libs rdmainfo) -o list-ports
 *	./list-ports [SYSROOT]
 */
#include <inttypes.h>
#include <rdmainfo.h>
#include <stdio.h>
#include <string.h>

static void print_port(struct rdmainfo_object *port)
{
	const char *device = "?", *state = "?", *code, *why;
	uint64_t number = 0, mbps;

	rdmainfo_get_string(port, "device", &device);
	rdmainfo_get_u64(port, "port", &number);
	rdmainfo_get_string(port, "state", &state);
	printf("%s:%" PRIu64 " %s", device, number, state);

	if (!rdmainfo_get_u64(port, "rate_mbps", &mbps))
		printf(", %" PRIu64 " Mb/s", mbps);
	else if (!rdmainfo_why(port, "rate_mbps", &code, &why))
		printf(", no rate (%s)", code);
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct rdmainfo_object *const *ports;
	struct rdmainfo_ctx *ctx = NULL;
	size_t count = 0;
	int error = rdmainfo_open(argc > 1 ? argv[1] : NULL, &ctx);

	if (!error)
		error = rdmainfo_list(rdmainfo_host(ctx), RDMAINFO_PORT, &ports, &count);
	if (error)
		fprintf(stderr, "list-ports: %s\n", strerror(-error));
	for (size_t i = 0; i < count; i++)
		print_port(ports[i]);
	rdmainfo_close(ctx);
	return error ? 1 : 0;
}
