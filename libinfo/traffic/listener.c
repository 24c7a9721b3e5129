// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum {
	MAX_CALLERS = 64,
	/* A flood of connections must not become a flood of messages. */
	MAX_WARNINGS_PER_S = 20,
};

struct caller {
	struct channel channel;
	uint64_t deadline;
	char text[XRC_RECORD_SIZE];
	size_t length;
};

struct listener {
	struct rdmainfo_pingpong *test;
	int fd;
	struct caller callers[MAX_CALLERS];
	uint64_t second, warnings;
};

/* Gives the socket, or a negative errno. */
static int listen_on(const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (address->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
	if (bind(fd, address->ai_addr, address->ai_addrlen) || listen(fd, SOMAXCONN)) {
		int error = errno;

		close(fd);
		return -error;
	}
	return fd;
}

/* With no address, one IPv6 socket takes both families; IPv4 is for kernels without IPv6. */
static int listen_on_first(const struct addrinfo *addresses, bool wildcard)
{
	const int families[] = { wildcard ? AF_INET6 : AF_INET, wildcard ? AF_INET : AF_INET6 };
	int fd = -EAFNOSUPPORT;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		for (const struct addrinfo *at = addresses; at; at = at->ai_next)
			if (at->ai_family == families[i] && fd < 0 && fd != -EADDRINUSE)
				fd = listen_on(at);
	return fd;
}

int listener_open(struct rdmainfo_pingpong *test, const char *address)
{
	unsigned int port = option(test, TCP_PORT);
	struct sockaddr_storage bound = { 0 };
	socklen_t length = sizeof(bound);
	struct addrinfo *addresses;
	char name[PEER_NAME_SIZE];

	if (resolve(test, address, CAUSE_LISTEN, &addresses))
		return -1;

	int fd = listen_on_first(addresses, !address);

	freeaddrinfo(addresses);
	if (fd < 0) {
		notify(test, RDMAINFO_NOTICE_STOCK_ERROR, "Couldn't listen to port %u", port);
		return fail(test, CAUSE_LISTEN,
			    fd == -EADDRNOTAVAIL ? "give --bind an address of this node"
						 : "choose another --port, on both sides",
			    "cannot listen on TCP port %u: %s", port, strerror(-fd));
	}
	test->listener = calloc(1, sizeof(*test->listener));
	if (!test->listener) {
		close(fd);
		return fail_no_memory(test);
	}
	test->listener->test = test;
	test->listener->fd = fd;
	for (size_t i = 0; i < MAX_CALLERS; i++)
		test->listener->callers[i].channel.fd = -1;
	getsockname(fd, (struct sockaddr *)&bound, &length);
	socket_name((struct sockaddr *)&bound, length, name);
	notify(test, RDMAINFO_NOTICE_INFO, "listening on %s", name);
	return 0;
}

void listener_free(struct listener *listener)
{
	if (!listener)
		return;
	for (size_t i = 0; i < MAX_CALLERS; i++)
		channel_close(&listener->callers[i].channel, true);
	close(listener->fd);
	free(listener);
}

static void drop(struct listener *listener, struct caller *caller, const char *why)
{
	uint64_t second = clock_ns(CLOCK_MONOTONIC) / NS_PER_S;

	listener->warnings = second == listener->second ? listener->warnings + 1 : 1;
	listener->second = second;
	if (listener->warnings <= MAX_WARNINGS_PER_S)
		notify(listener->test, RDMAINFO_NOTICE_WARNING, "ignored a connection: %s %s",
		       caller->channel.peer, why);
	channel_close(&caller->channel, false);
}

static int admit(struct listener *listener)
{
	struct caller *place = listener->callers;
	struct sockaddr_storage peer = { 0 };
	socklen_t length = sizeof(peer);
	int fd = accept4(listener->fd, (struct sockaddr *)&peer, &length,
			 SOCK_NONBLOCK | SOCK_CLOEXEC);

	/* Other errors belong to that one connection. */
	if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS))
		return fail(listener->test, CAUSE_LISTEN, "", "accept: %s", strerror(errno));
	if (fd < 0)
		return 0;
	for (struct caller *at = place; at < listener->callers + MAX_CALLERS; at++)
		if (place->channel.fd >= 0 &&
		    (at->channel.fd < 0 || at->deadline < place->deadline))
			place = at;
	if (place->channel.fd >= 0)
		drop(listener, place, "was the longest silent of too many");
	channel_adopt(&place->channel, listener->test, fd, (struct sockaddr *)&peer, length);
	place->deadline = deadline_from_now(listener->test);
	place->length = 0;
	return 0;
}

/* Reads no further than the end of the record. True once it is whole. */
static bool hear(struct listener *listener, struct caller *caller, struct record *record)
{
	int needed;

	while ((needed = record_parse(caller->text, caller->length, record)) > 0) {
		ssize_t got = recv(caller->channel.fd, caller->text + caller->length, needed, 0);

		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			return false;
		if (got <= 0) {
			drop(listener, caller, "closed it before it gave an address");
			return false;
		}
		caller->length += got;
	}
	if (needed < 0 || !address_is_plausible(&record->address, record->xrc))
		drop(listener, caller, "sent something that is not a pingpong address");
	else if (channel_shows(&caller->channel, POLLRDHUP, 0))
		drop(listener, caller, "closed it without waiting for an answer");
	return caller->channel.fd >= 0;
}

int listener_next(struct listener *listener, uint64_t deadline, struct channel *channel,
		  struct record *record)
{
	struct pollfd fds[2 + MAX_CALLERS];

	for (uint64_t now = 0; now < deadline;) {
		uint64_t wake = deadline;

		fds[1] = (struct pollfd){ .fd = listener->fd, .events = POLLIN };
		for (size_t i = 0; i < MAX_CALLERS; i++) {
			const struct caller *caller = &listener->callers[i];

			fds[2 + i] = (struct pollfd){ .fd = caller->channel.fd, .events = POLLIN };
			if (caller->channel.fd >= 0)
				wake = MIN(wake, caller->deadline);
		}
		if (await(listener->test, fds, ARRAY_SIZE(fds), wake) < 0)
			return -1;
		now = clock_ns(CLOCK_MONOTONIC);
		for (size_t i = 0; i < MAX_CALLERS; i++) {
			struct caller *caller = &listener->callers[i];

			if (fds[2 + i].revents && hear(listener, caller, record)) {
				*channel = caller->channel;
				caller->channel.fd = -1;
				return 1;
			}
			if (caller->channel.fd >= 0 && now >= caller->deadline)
				drop(listener, caller, "was silent until the timeout");
		}
		if (fds[1].revents && admit(listener))
			return -1;
	}
	return 0;
}
