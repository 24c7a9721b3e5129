// SPDX-License-Identifier: BSD-2-Clause
#include "mesh/network/server.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "judge/message.h"
#include "mesh/network/channel.h"
#include "mesh/network/hello.h"
#include "mesh/node/executor.h"

/* For this node's own devices, helpers and files. */
#define RESERVED_DESCRIPTORS 256
#define MAX_TEMPORARY 1024
#define BATCH 64

#define TICK_NS (100 * NS_PER_MS)
#define LONGEST_PAUSE_NS (5 * NS_PER_S)
/* Members without a connection make 2,000 calls a second in all, and each at most 20. */
#define PAUSE_PER_CALLER_NS (NS_PER_MS / 2)
#define SHORTEST_PAUSE_NS (50 * NS_PER_MS)
/* A launcher passes Ctrl-C to all copies, and the others may get it first. */
#define SIGNAL_SPREAD_NS (500 * NS_PER_MS)
/* How long a launcher may take to start the next copy after one has ended. */
#define NEXT_START_NS (3 * NS_PER_S)

/* Until a member keeps it, a connection is temporary, and may be dropped for a newer one. */
struct connection {
	struct channel channel;
	TAILQ_ENTRY(connection) link;
	uint32_t node; /* NO_NODE before its hello */
	char copy[65];
	bool is_kept, is_closing, waits_for_room;
};

TAILQ_HEAD(connections, connection);

struct node {
	enum presence presence;
	const char *why, *copy;
	struct connection *kept;
	uint64_t heard_ns, answered;
	bool is_pending; /* in the current step */
};

struct server {
	struct rdmainfo_mesh *mesh;
	struct json_object *hello;
	int listener, epoll_fd;
	struct node *nodes;
	size_t present, absent, pending;

	struct connections temporary, closed; /* the oldest first */
	size_t temporary_count, temporary_limit, kept_count, kept_limit;

	bool has_gathered, is_ending;
	const struct step *step;
	uint64_t step_number, start_ns;
	uint64_t ticked_ns, last_loss_ns;
};

static size_t caller_count(const struct server *server)
{
	return server->present > server->kept_count + 1 ? server->present - server->kept_count - 1
							: 0;
}

/* Until a member's next status. */
static uint64_t pause_ns(const struct server *server, bool is_kept)
{
	uint64_t for_caller = MAX(caller_count(server) * PAUSE_PER_CALLER_NS, SHORTEST_PAUSE_NS);

	return MIN(is_kept ? LONGEST_PAUSE_NS : for_caller, server->mesh->timeout_ns / 4);
}

/* Its memory stays until the events that have been fetched are handled. */
static void close_connection(struct server *server, struct connection *connection)
{
	if (connection->channel.fd < 0)
		return;
	if (connection->is_kept) {
		server->nodes[connection->node].kept = NULL;
		server->kept_count--;
	} else {
		TAILQ_REMOVE(&server->temporary, connection, link);
		server->temporary_count--;
	}
	/* A helper that is being started shares the socket, so closing it is not enough. */
	epoll_ctl(server->epoll_fd, EPOLL_CTL_DEL, connection->channel.fd, NULL);
	channel_close(&connection->channel);
	TAILQ_INSERT_TAIL(&server->closed, connection, link);
}

static void free_closed(struct server *server)
{
	for (struct connection *at = TAILQ_FIRST(&server->closed), *next; at; at = next) {
		next = TAILQ_NEXT(at, link);
		free(at);
	}
	TAILQ_INIT(&server->closed);
}

static void set_pending(struct server *server, struct node *node, bool is_pending)
{
	server->pending += is_pending - node->is_pending;
	node->is_pending = is_pending;
}

static void set_presence(struct server *server, struct node *node, enum presence presence)
{
	server->absent -= node->presence == NODE_ABSENT;
	server->present += (presence == NODE_PRESENT) - (node->presence == NODE_PRESENT);
	node->presence = presence;
}

/* If it is still alive, it learns @why when it calls again. */
static void lose(struct server *server, struct node *node, const char *why)
{
	set_pending(server, node, false);
	if (node->kept)
		close_connection(server, node->kept);
	if (server->is_ending)
		return;
	set_presence(server, node, NODE_LOST);
	node->why = why;
	server->last_loss_ns = monotonic_ns();
}

static void drop(struct server *server, struct connection *connection, int error)
{
	if (connection->is_kept)
		lose(server, &server->nodes[connection->node],
		     error == -EPROTO ? "sent something that is not a message of this test"
				      : "ended before the test did: its copy died or was killed");
	close_connection(server, connection);
}

static void after_write(struct server *server, struct connection *connection, int error)
{
	bool waits = connection->channel.out.size;
	struct epoll_event event = { EPOLLIN | (waits ? EPOLLOUT : 0), { connection } };

	if (error)
		drop(server, connection, error);
	else if (connection->is_closing && !waits)
		close_connection(server, connection);
	else if (waits != connection->waits_for_room)
		epoll_ctl(server->epoll_fd, EPOLL_CTL_MOD, connection->channel.fd, &event);
	connection->waits_for_room = waits;
}

static void reply(struct server *server, struct connection *connection, struct json_object *message)
{
	after_write(server, connection, channel_send(&connection->channel, message));
}

static void refuse(struct server *server, struct connection *connection, const char *code,
		   const char *why)
{
	struct json_object *refusal = message_new("refusal");

	message_put_text(refusal, "code", code);
	message_put_text(refusal, "message", why);
	connection->is_closing = true;
	reply(server, connection, refusal);
}

static struct json_object *make_order(struct server *server, uint32_t number)
{
	struct json_object *order = server->step->make_order(server->step->data, number);
	uint64_t now = monotonic_ns();

	message_put_number(order, "step", server->step_number);
	if (server->start_ns > now)
		message_put_number(order, "delay_ns", server->start_ns - now);
	return order;
}

/* @begun is the last step that the member is known to have an order for. */
static void instruct(struct server *server, struct connection *connection, uint64_t begun)
{
	struct node *node = &server->nodes[connection->node];
	struct json_object *message;

	if (server->is_ending) {
		message = message_new("end");
		set_pending(server, node, false);
	} else if (node->is_pending && begun < server->step_number) {
		message = make_order(server, connection->node);
	} else {
		message = message_new("wait");
	}
	connection->is_closing = !connection->is_kept;
	message_put_number(message, "answered", node->answered);
	message_put_number(message, "status_in_ns", pause_ns(server, connection->is_kept));
	message_put_flag(message, "close", connection->is_closing);
	reply(server, connection, message);
}

static void take_answer(struct server *server, uint32_t number, struct json_object *answer)
{
	struct node *node = &server->nodes[number];
	const char *error = message_text(answer, "error");

	if (!node->is_pending || !server->step)
		return;
	set_pending(server, node, false);
	if (error)
		lose(server, node, say(&server->mesh->arena, "cannot take part: %s", error));
	else
		server->step->take_answer(server->step->data, number, answer);
}

/* Refuses the call unless its copy is, or can still become, the one that runs on its node. */
static bool admit(struct server *server, struct connection *connection)
{
	struct node *node = &server->nodes[connection->node];

	if (!connection->node || (node->copy && strcmp(node->copy, connection->copy))) {
		refuse(server, connection, "duplicate", "it has another copy");
		return false;
	}
	if (node->presence == NODE_PRESENT ||
	    (node->presence == NODE_ABSENT && !server->has_gathered))
		return true;
	if (node->presence == NODE_ABSENT)
		set_presence(server, node, server->is_ending ? NODE_STARTED_LAST : NODE_LATE);
	refuse(server, connection, "left_out", node->why ?: "started after the deadline");
	return false;
}

static void take_hello(struct server *server, struct connection *connection,
		       struct json_object *hello)
{
	uint32_t number = node_list_find(&server->mesh->nodes, message_text(hello, "node") ?: "");
	const char *other_run = hello_other_run(server->hello, hello);
	char why[WHY_SIZE];

	snprintf(connection->copy, sizeof(connection->copy), "%s",
		 message_text(hello, "copy") ?: "");
	if (!message_is(hello, "rdmainfo-mesh") || (!other_run && number == NO_NODE)) {
		close_connection(server, connection);
	} else if (other_run) {
		refuse(server, connection, "other_run", other_run);
	} else if (hello_is_incompatible(server->hello, hello, why)) {
		if (server->nodes[number].presence == NODE_ABSENT)
			lose(server, &server->nodes[number], say(&server->mesh->arena, "%s", why));
		refuse(server, connection, "incompatible", why);
	} else {
		connection->node = number;
		if (admit(server, connection))
			reply(server, connection, message_new("welcome"));
	}
}

/* A node has joined only now, because a caller may have given up waiting for its welcome. */
static void take_status(struct server *server, struct connection *connection,
			struct json_object *status)
{
	struct node *node = &server->nodes[connection->node];
	struct json_object *answer = message_get(status, "answer");
	uint64_t step = message_number(status, "step");

	if (!admit(server, connection))
		return;
	set_presence(server, node, NODE_PRESENT);
	node->copy = node->copy ?: say(&server->mesh->arena, "%s", connection->copy);
	node->heard_ns = monotonic_ns();
	if (!node->kept && server->kept_count < server->kept_limit) {
		TAILQ_REMOVE(&server->temporary, connection, link);
		server->temporary_count--;
		server->kept_count++;
		connection->is_kept = true;
		node->kept = connection;
	}
	if (answer)
		node->answered = step;
	if (answer && step == server->step_number)
		take_answer(server, connection->node, answer);
	if (connection->channel.fd >= 0)
		instruct(server, connection, step);
}

static void serve_connection(struct server *server, struct connection *connection)
{
	if (connection->channel.fd >= 0)
		after_write(server, connection, channel_flush(&connection->channel));
	/* A peer that sends without pause must leave time for the others. */
	for (int i = 0; connection->channel.fd >= 0 && (i < BATCH || connection->channel.in.size);
	     i++) {
		bool is_known = connection->node != NO_NODE;
		struct json_object *message;
		int error = i >= MAX_HELLO_SIZE
				    ? -EPROTO
				    : channel_receive(&connection->channel,
						      is_known ? MAX_MESSAGE_SIZE : MAX_HELLO_SIZE,
						      &message);

		if (error && error != -EAGAIN)
			drop(server, connection, error);
		if (error)
			return;
		if (!connection->is_closing && !is_known)
			take_hello(server, connection, message);
		else if (!connection->is_closing && message_is(message, "status"))
			take_status(server, connection, message);
		json_object_put(message);
	}
}

static int watch(struct server *server, int fd, void *data)
{
	return epoll_ctl(server->epoll_fd, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ EPOLLIN, { data } });
}

static void add_connection(struct server *server, int fd)
{
	struct connection *connection = calloc(1, sizeof(*connection));

	if (!connection || watch(server, fd, connection)) {
		free(connection);
		close(fd);
		return;
	}
	channel_open(&connection->channel, fd);
	connection->node = NO_NODE;
	TAILQ_INSERT_TAIL(&server->temporary, connection, link);
	if (++server->temporary_count > server->temporary_limit)
		close_connection(server, TAILQ_FIRST(&server->temporary));
	serve_connection(server, connection);
}

static int accept_connections(struct server *server)
{
	for (size_t i = 0; i < MIN(BATCH, server->temporary_limit / 2); i++) {
		int fd = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

		if (fd >= 0)
			add_connection(server, fd);
		else if (errno != EMFILE && errno != ENFILE)
			break; /* no more, or an error of that one connection */
		else if (server->temporary_count)
			close_connection(server, TAILQ_FIRST(&server->temporary));
		else
			return mesh_fail(server->mesh, MESH_LISTEN, "accept: %s", strerror(errno));
	}
	return 0;
}

static void lose_silent_nodes(struct server *server, uint64_t now)
{
	struct rdmainfo_mesh *mesh = server->mesh;
	/* The members are not to blame for the time in which nobody listened to them. */
	uint64_t unserved_ns = now - server->ticked_ns > 10 * TICK_NS ? now - server->ticked_ns : 0;

	server->ticked_ns = now;
	for (struct node *node = server->nodes + 1; node < server->nodes + mesh->nodes.count;
	     node++) {
		node->heard_ns = MIN(node->heard_ns + unserved_ns, now);
		if (node->presence == NODE_PRESENT && now - node->heard_ns > mesh->timeout_ns)
			lose(server, node,
			     say(&mesh->arena, "hangs or is cut off: it was silent for %g s",
				 mesh_timeout_s(mesh)));
	}
}

/* Handles what comes within one tick. */
static int serve(struct server *server)
{
	struct rdmainfo_mesh *mesh = server->mesh;
	struct pollfd fds[] = { { 0 },
				{ server->listener, POLLIN },
				{ executor_fd(mesh->executor), POLLIN },
				{ server->epoll_fd, POLLIN } };
	struct epoll_event events[BATCH];
	int count;

	if (mesh_poll(mesh, fds, ARRAY_SIZE(fds), server->ticked_ns + TICK_NS) < 0)
		return -1;
	count = epoll_wait(server->epoll_fd, events, BATCH, 0);
	for (int i = 0; i < count; i++)
		serve_connection(server, events[i].data.ptr);
	if (fds[1].revents && accept_connections(server))
		return -1;
	if (fds[2].revents) {
		struct json_object *answer = executor_take_answer(mesh->executor);

		take_answer(server, 0, answer);
		json_object_put(answer);
	}
	free_closed(server);
	if (monotonic_ns() >= server->ticked_ns + TICK_NS)
		lose_silent_nodes(server, monotonic_ns());
	return 0;
}

int server_gather(struct server *server)
{
	struct rdmainfo_mesh *mesh = server->mesh;
	uint64_t deadline = monotonic_ns() + mesh->timeout_ns, next_notice = 0;

	for (size_t shown = 0; server->absent && monotonic_ns() < deadline;) {
		if (shown != server->present && monotonic_ns() >= next_notice) {
			shown = server->present;
			next_notice = monotonic_ns() + NS_PER_S / 2;
			mesh_notify(mesh, RDMAINFO_NOTICE_INFO, "%zu of %zu nodes have joined",
				    shown, mesh->nodes.count);
		}
		if (serve(server))
			return -1;
	}
	server->has_gathered = true;
	return 0;
}

static void begin_step(struct server *server, const struct step *step)
{
	server->step = step;
	server->step_number++;
	for (uint32_t i = 0; i < server->mesh->nodes.count; i++) {
		struct node *node = &server->nodes[i];

		set_pending(server, node,
			    node->presence == NODE_PRESENT &&
				    (step ? !step->involves || step->involves(step->data, i) : i));
		if (node->is_pending && node->kept)
			instruct(server, node->kept, 0);
	}
}

int server_step(struct server *server, const struct step *step)
{
	struct rdmainfo_mesh *mesh = server->mesh;
	uint64_t deadline;
	int status = 0;

	server->start_ns = monotonic_ns();
	if (step->duration_ns && caller_count(server))
		server->start_ns += pause_ns(server, false) * 3 / 2;
	deadline = server->start_ns + step->duration_ns + mesh->timeout_ns + pause_ns(server, true);
	begin_step(server, step);
	if (server->nodes->is_pending)
		executor_start(mesh->executor, make_order(server, 0));
	while (!status && server->pending && monotonic_ns() < deadline)
		status = serve(server);
	for (size_t i = 0; !status && server->pending && i < mesh->nodes.count; i++)
		if (server->nodes[i].is_pending)
			lose(server, &server->nodes[i],
			     say(&mesh->arena, "hangs: it did not finish %s within %g s",
				 step->what, mesh_timeout_s(mesh)));
	while (!status && monotonic_ns() < server->last_loss_ns + SIGNAL_SPREAD_NS)
		status = serve(server);
	server->step = NULL;
	return status;
}

/* Serves until *@awaited is 0, or has not fallen for @patience_ns. */
static int serve_while_falling(struct server *server, const size_t *awaited, uint64_t patience_ns,
			       uint64_t deadline)
{
	uint64_t fell_ns = monotonic_ns();

	while (*awaited && monotonic_ns() < MIN(fell_ns + patience_ns, deadline)) {
		size_t before = *awaited;

		if (serve(server))
			return -1;
		if (*awaited < before)
			fell_ns = monotonic_ns();
	}
	return 0;
}

void server_end(struct server *server)
{
	uint64_t deadline = monotonic_ns() + server->mesh->timeout_ns;
	uint64_t patience_ns = 2 * NS_PER_S + 4 * pause_ns(server, false);

	server->is_ending = true;
	begin_step(server, NULL);
	/* A member that is not told fails, so the wait goes on as long as members keep calling. */
	if (!serve_while_falling(server, &server->pending, patience_ns, deadline))
		serve_while_falling(server, &server->absent, NEXT_START_NS, deadline);
}

enum presence server_presence(const struct server *server, uint32_t node, const char **why)
{
	*why = server->nodes[node].why;
	return server->nodes[node].presence;
}

static void share_descriptors(struct server *server)
{
	struct rlimit limit = { 0 };
	size_t room;

	getrlimit(RLIMIT_NOFILE, &limit);
	room = MIN(limit.rlim_cur, 2 * MAX_NODES);
	room -= MIN(room * 3 / 4, RESERVED_DESCRIPTORS);
	server->temporary_limit = MAX(MIN(room / 4, MAX_TEMPORARY), 2);
	server->kept_limit = room - MIN(room, server->temporary_limit);
}

struct server *server_new(struct rdmainfo_mesh *mesh, int listener)
{
	struct server *server = calloc(1, sizeof(*server));

	if (!server) {
		close(listener);
		mesh_set_failure(mesh, MESH_SYSTEM, "out of memory");
		return NULL;
	}
	*server = (struct server){ .mesh = mesh,
				   .hello = hello_new(mesh),
				   .listener = listener,
				   .nodes = calloc(mesh->nodes.count, sizeof(*server->nodes)),
				   .absent = mesh->nodes.count,
				   .ticked_ns = monotonic_ns() };
	TAILQ_INIT(&server->temporary);
	TAILQ_INIT(&server->closed);
	server->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (server->epoll_fd < 0 || !server->nodes) {
		mesh_set_failure(mesh, MESH_SYSTEM, "cannot wait for the nodes: %s",
				 strerror(errno));
		server_free(server);
		return NULL;
	}
	share_descriptors(server);
	set_presence(server, server->nodes, NODE_PRESENT);
	return server;
}

void server_free(struct server *server)
{
	close(server->listener);
	for (size_t i = 0; server->nodes && i < server->mesh->nodes.count; i++)
		if (server->nodes[i].kept)
			close_connection(server, server->nodes[i].kept);
	while (!TAILQ_EMPTY(&server->temporary))
		close_connection(server, TAILQ_FIRST(&server->temporary));
	free_closed(server);
	if (server->epoll_fd >= 0)
		close(server->epoll_fd);
	json_object_put(server->hello);
	free(server->nodes);
	free(server);
}
