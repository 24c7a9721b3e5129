// SPDX-License-Identifier: BSD-2-Clause
/* The TCP connection to a peer. No call on it outlasts the timeout or a stop. */
#pragma once

#include <net/if.h>
#include <netdb.h>
#include <poll.h>

#include "traffic/frame.h"

#define PEER_NAME_SIZE (INET6_ADDRSTRLEN + IF_NAMESIZE + 16)

struct channel {
	struct rdmainfo_pingpong *test;
	int fd; /* -1 when closed */
	char peer[PEER_NAME_SIZE];
	uint64_t patience_ns; /* for each read or write */
	uint8_t *wire;	      /* the last frame; allocated by the first */
};

uint64_t deadline_from_now(const struct rdmainfo_pingpong *test);
uint64_t channel_deadline(const struct channel *channel);

/*
 * poll() until @deadline, which may be UINT64_MAX. This call fills in fds[0], to hear of a stop.
 * Gives the number of descriptors that are ready, 0 at the deadline, or -1.
 */
int await(struct rdmainfo_pingpong *test, struct pollfd *fds, size_t count, uint64_t deadline);

/* The addresses of @host at the test's TCP port. Free them with freeaddrinfo(). */
int resolve(struct rdmainfo_pingpong *test, const char *host, enum cause cause,
	    struct addrinfo **addresses);

/* "192.0.2.1:18515" or "[2001:db8::1]:18515". */
void socket_name(const struct sockaddr *address, socklen_t length, char name[PEER_NAME_SIZE]);

int channel_connect(struct channel *channel, struct rdmainfo_pingpong *test, const char *host);

/* Takes over a connected, non-blocking socket. */
void channel_adopt(struct channel *channel, struct rdmainfo_pingpong *test, int fd,
		   const struct sockaddr *peer, socklen_t length);

/* With @reset the peer gets an error instead of an end of file. */
void channel_close(struct channel *channel, bool reset);

/* Whether one of poll()'s @events comes within @ns. */
bool channel_shows(struct channel *channel, short events, uint64_t ns);

int channel_write(struct channel *channel, const void *bytes, size_t size);
int channel_read(struct channel *channel, void *bytes, size_t size, uint64_t deadline);
int channel_read_record(struct channel *channel, struct record *record, uint64_t deadline);

/* Fails with CAUSE_PROTOCOL: the peer sent @what. */
#define fail_protocol(channel, what) \
	fail((channel)->test, CAUSE_PROTOCOL, "", "%s sent %s", (channel)->peer, what)

int channel_send(struct channel *channel, const struct frame *frame);

/*
 * Reads the next frame, which is valid until the next call. It must be of one of two types, or
 * FRAME_NONE for neither; the peer's FRAME_ERROR becomes the test's failure.
 */
int channel_receive(struct channel *channel, enum frame_type type, enum frame_type other,
		    struct frame *frame);

/* Tells the peer of the test's failure, if that takes no waiting. */
void channel_report_failure(struct channel *channel);
