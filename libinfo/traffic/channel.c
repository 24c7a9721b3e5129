// SPDX-License-Identifier: BSD-2-Clause
#include "traffic/channel.h"

#include <errno.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/param.h>

uint64_t deadline_from_now(const struct rdmainfo_pingpong *test)
{
	return clock_ns(CLOCK_MONOTONIC) + option(test, TIMEOUT_NS);
}

uint64_t channel_deadline(const struct channel *channel)
{
	return clock_ns(CLOCK_MONOTONIC) + channel->patience_ns;
}

int await(struct rdmainfo_pingpong *test, struct pollfd *fds, size_t count, uint64_t deadline)
{
	int ready;

	fds[0] = (struct pollfd){ .fd = test->stop_fd, .events = POLLIN };
	do {
		uint64_t now = clock_ns(CLOCK_MONOTONIC);
		uint64_t ms = deadline > now ? (deadline - now - 1) / NS_PER_MS + 1 : 0;

		ready = poll(fds, count, MIN(ms, INT_MAX));
	} while (ready < 0 && errno == EINTR);
	if (ready < 0)
		return fail(test, CAUSE_SYSTEM, "", "poll: %s", strerror(errno));
	return fds[0].revents ? fail_interrupted(test) : ready;
}

static int await_one(struct rdmainfo_pingpong *test, int fd, short events, uint64_t deadline)
{
	struct pollfd fds[2] = { [1] = { .fd = fd, .events = events } };

	return await(test, fds, ARRAY_SIZE(fds), deadline);
}

int resolve(struct rdmainfo_pingpong *test, const char *host, enum cause cause,
	    struct addrinfo **addresses)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM,
				  .ai_flags = AI_NUMERICSERV | AI_PASSIVE };
	char service[8];

	snprintf(service, sizeof(service), "%u", (uint16_t)option(test, TCP_PORT));

	int error = getaddrinfo(host, service, &hints, addresses);

	if (error)
		return fail(test, cause, "give a host name or an IP address, without a port",
			    "cannot resolve '%s': %s", host ? host : "*", gai_strerror(error));
	return 0;
}

void socket_name(const struct sockaddr *address, socklen_t length, char name[PEER_NAME_SIZE])
{
	static const char mapped[] = "::ffff:";
	char host[INET6_ADDRSTRLEN + IF_NAMESIZE] = "?", port[8] = "?";
	const char *shown = host;

	getnameinfo(address, length, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	if (!strncmp(host, mapped, strlen(mapped)) && strchr(host, '.'))
		shown += strlen(mapped);
	snprintf(name, PEER_NAME_SIZE, strchr(shown, ':') ? "[%s]:%s" : "%s:%s", shown, port);
}

void channel_adopt(struct channel *channel, struct rdmainfo_pingpong *test, int fd,
		   const struct sockaddr *peer, socklen_t length)
{
	*channel =
		(struct channel){ .test = test, .fd = fd, .patience_ns = option(test, TIMEOUT_NS) };
	socket_name(peer, length, channel->peer);
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
}

/* Gives 0 or an errno. */
static int connect_to(struct channel *channel, const struct addrinfo *address, uint64_t deadline)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return errno;
	channel_adopt(channel, channel->test, fd, address->ai_addr, address->ai_addrlen);

	int error = connect(fd, address->ai_addr, address->ai_addrlen) ? errno : 0;

	if (error == EINPROGRESS) {
		int ready = await_one(channel->test, fd, POLLOUT, deadline);

		error = ready ? ECANCELED : ETIMEDOUT;
		if (ready > 0)
			getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) });
	}
	if (error)
		channel_close(channel, false);
	return error;
}

int channel_connect(struct channel *channel, struct rdmainfo_pingpong *test, const char *host)
{
	unsigned int port = option(test, TCP_PORT), left = 0;
	uint64_t deadline = deadline_from_now(test);
	struct addrinfo *addresses;
	int error = EHOSTUNREACH;

	*channel = (struct channel){ .test = test, .fd = -1 };
	if (resolve(test, host, CAUSE_CONNECT, &addresses))
		return -1;
	for (struct addrinfo *at = addresses; at; at = at->ai_next)
		left++;
	/* Each address gets its share of the time, so that a dead one does not hide the next. */
	for (struct addrinfo *at = addresses; at && left && error && error != ECANCELED;
	     at = at->ai_next, left--) {
		uint64_t now = MIN(clock_ns(CLOCK_MONOTONIC), deadline);

		error = connect_to(channel, at, now + (deadline - now) / left);
	}
	freeaddrinfo(addresses);
	if (!error || error == ECANCELED)
		return error ? -1 : 0;
	notify(test, RDMAINFO_NOTICE_STOCK_ERROR, "Couldn't connect to %s:%u", host, port);
	return fail(test, CAUSE_CONNECT,
		    error == ECONNREFUSED
			    ? "start the server there first, with the same --port"
			    : "check the address, and that no firewall blocks this TCP port",
		    "cannot connect to %s, TCP port %u: %s", host, port, strerror(error));
}

void channel_close(struct channel *channel, bool reset)
{
	if (channel->fd >= 0) {
		if (reset)
			setsockopt(channel->fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
				   sizeof(struct linger));
		close(channel->fd);
	}
	free(channel->wire);
	channel->wire = NULL;
	channel->fd = -1;
}

bool channel_shows(struct channel *channel, short events, uint64_t ns)
{
	return await_one(channel->test, channel->fd, events, clock_ns(CLOCK_MONOTONIC) + ns) > 0;
}

/* Accounts for the outcome of one send() or recv(), and waits if it made no headway. */
static ssize_t advance(struct channel *channel, ssize_t moved, short events, uint64_t deadline)
{
	struct rdmainfo_pingpong *test = channel->test;

	if (moved > 0)
		return moved;
	if (!moved || (errno != EAGAIN && errno != EINTR))
		return fail(test, CAUSE_PEER_GONE, "see whether it was killed, and what it printed",
			    "the peer %s is gone: %s", channel->peer,
			    moved ? strerror(errno) : "it closed the connection");

	int ready = await_one(test, channel->fd, events, deadline);

	if (!ready)
		return fail(test, CAUSE_SILENT, "see whether it still runs, or raise --timeout",
			    "timed out: %s was silent for %g s", channel->peer,
			    (double)channel->patience_ns / NS_PER_S);
	return ready < 0 ? -1 : 0;
}

int channel_write(struct channel *channel, const void *bytes, size_t size)
{
	uint64_t deadline = channel_deadline(channel);

	for (size_t done = 0; done < size;) {
		ssize_t moved =
			send(channel->fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL);

		moved = advance(channel, moved, POLLOUT, deadline);
		if (moved < 0)
			return -1;
		done += moved;
	}
	return 0;
}

int channel_read(struct channel *channel, void *bytes, size_t size, uint64_t deadline)
{
	for (size_t done = 0; done < size;) {
		ssize_t moved = recv(channel->fd, (char *)bytes + done, size - done, 0);

		moved = advance(channel, moved, POLLIN, deadline);
		if (moved < 0)
			return -1;
		done += moved;
	}
	return 0;
}

int channel_read_record(struct channel *channel, struct record *record, uint64_t deadline)
{
	char text[XRC_RECORD_SIZE];
	size_t length = 0;

	/* One byte first: another service's short banner is then known for what it is. */
	for (int needed = 1; needed; needed = record_parse(text, length, record)) {
		if (needed < 0)
			return fail_protocol(channel, "something that is not a pingpong address");
		if (channel_read(channel, text + length, needed, deadline))
			return -1;
		length += needed;
	}
	return 0;
}

static bool have_wire(struct channel *channel)
{
	if (!channel->wire)
		channel->wire = malloc(HEADER_SIZE + MAX_FRAME_BODY);
	return channel->wire;
}

int channel_send(struct channel *channel, const struct frame *frame)
{
	if (!have_wire(channel))
		return fail_no_memory(channel->test);
	return channel_write(channel, channel->wire, frame_encode(frame, channel->wire));
}

static int adopt_failure(struct channel *channel, const struct frame *frame)
{
	struct rdmainfo_pingpong *test = channel->test;
	size_t length = frame_get(frame, TAG_CODE);
	enum cause cause = CAUSE_PEER_GONE;

	for (enum cause known = CAUSE_NONE + 1; known < CAUSE_COUNT; known++)
		if (strlen(cause_codes[known]) == length &&
		    !memcmp(cause_codes[known], frame->at[TAG_CODE].bytes, length))
			cause = known;
	failure_set(test, cause, "", "the peer %s reports: %.*s", channel->peer,
		    (int)frame_get(frame, TAG_MESSAGE), frame->at[TAG_MESSAGE].bytes);
	if (frame_get(frame, TAG_FIX))
		failure_advise(test, "the peer advises: %.*s", (int)frame_get(frame, TAG_FIX),
			       frame->at[TAG_FIX].bytes);
	test->failure.from_peer = true;
	return -1;
}

int channel_receive(struct channel *channel, enum frame_type type, enum frame_type other,
		    struct frame *frame)
{
	uint64_t deadline = channel_deadline(channel);

	if (!have_wire(channel))
		return fail_no_memory(channel->test);
	do {
		unsigned int found;
		size_t length;

		if (clock_ns(CLOCK_MONOTONIC) > deadline)
			return fail_protocol(channel, "nothing but frames of unknown types");
		if (channel_read(channel, channel->wire, HEADER_SIZE, deadline))
			return -1;
		header_decode(channel->wire, &found, &length);
		if (length > MAX_FRAME_BODY)
			return fail_protocol(channel, "a frame that is too long");
		if (channel_read(channel, channel->wire, length, deadline))
			return -1;

		const char *problem = frame_decode(found, channel->wire, length, frame);

		if (problem)
			return fail_protocol(channel, problem);
	} while (frame->type == FRAME_NONE);

	if (frame->type == FRAME_ERROR)
		return adopt_failure(channel, frame);
	if (frame->type != type && frame->type != other)
		return fail_protocol(channel, "a frame out of turn");
	return 0;
}

void channel_report_failure(struct channel *channel)
{
	const struct failure *failure = &channel->test->failure;
	const char *code = cause_codes[failure->cause];
	struct frame frame = { .type = FRAME_ERROR };

	if (failure->from_peer || !have_wire(channel))
		return;
	frame_set_bytes(&frame, TAG_CODE, code, strlen(code));
	frame_set_bytes(&frame, TAG_MESSAGE, failure->message, strlen(failure->message));
	frame_set_bytes(&frame, TAG_FIX, failure->fix, strlen(failure->fix));
	send(channel->fd, channel->wire, frame_encode(&frame, channel->wire), MSG_NOSIGNAL);
}
