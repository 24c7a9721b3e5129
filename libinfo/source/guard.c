// SPDX-License-Identifier: BSD-2-Clause
#include "source/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>

/* Small enough for the socket to take whole, so that neither side can block the other. */
#define WINDOW_SIZE 16384

enum {
	WORKER_SOCKET = STDERR_FILENO + 1,
	WORKER_ROOT,
	WORKER_FD_END
};

struct request_head {
	int (*job)(struct worker *worker, const void *request);
	size_t size;
};

struct reply_head {
	ssize_t status;
	size_t size;
};

/* A worker that has been killed for hanging, and may not have died yet. */
struct hang {
	struct hang *next;
	pid_t worker;
	char device[NAME_MAX + 1];
};

/* Reads the stream in few system calls. */
struct inbox {
	int fd;
	size_t start, end;
	char data[WINDOW_SIZE];
};

static int await_input(int fd, uint64_t deadline_ns)
{
	struct pollfd input = { .fd = fd, .events = POLLIN };

	for (;;) {
		uint64_t now = clock_ns(CLOCK_MONOTONIC);
		uint64_t left = deadline_ns > now ? deadline_ns - now : 0;
		struct timespec wait = { (time_t)(left / NS_PER_S), (long)(left % NS_PER_S) };
		int ready = ppoll(&input, 1, &wait, NULL);

		if (ready >= 0 || errno != EINTR)
			return ready > 0 ? 0 : -ETIME;
	}
}

/* With a @deadline_ns of 0 it waits for ever. */
static int receive(struct inbox *inbox, void *data, size_t size, uint64_t deadline_ns)
{
	while (size) {
		size_t part = inbox->end - inbox->start;
		ssize_t got;

		if (part) {
			part = part < size ? part : size;
			data = mempcpy(data, inbox->data + inbox->start, part);
			inbox->start += part;
			size -= part;
			continue;
		}
		if (deadline_ns && await_input(inbox->fd, deadline_ns))
			return -ETIME;
		got = TEMP_FAILURE_RETRY(recv(inbox->fd, inbox->data, sizeof(inbox->data), 0));
		if (got <= 0)
			return -ECHILD;
		inbox->start = 0;
		inbox->end = (size_t)got;
	}
	return 0;
}

/* A stuck worker must hold nothing of its parent's: least of all its output. */
static void detach(int socket, struct root *root)
{
	int spare_socket = fcntl(socket, F_DUPFD, WORKER_FD_END);
	int spare_root = fcntl(root->fd, F_DUPFD, WORKER_FD_END);

	dup2(spare_socket, WORKER_SOCKET);
	if (root->fd >= 0 && (root->fd = dup2(spare_root, WORKER_ROOT)) < 0)
		_exit(EXIT_FAILURE);
	closefrom(root->fd >= 0 ? WORKER_FD_END : WORKER_ROOT);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		close(fd);
		open("/dev/null", O_RDWR);
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static _Noreturn void serve(int socket, struct root root)
{
	_Alignas(max_align_t) char request[GUARD_MAX_REQUEST];
	struct inbox inbox = { .fd = WORKER_SOCKET };
	struct worker worker = { .root = &root };
	struct request_head head;

	detach(socket, &root);
	while (!receive(&inbox, &head, sizeof(head), 0) &&
	       !receive(&inbox, request, head.size, 0)) {
		struct reply_head reply = { .status = head.job(&worker, request) };
		struct iovec parts[] = { { &reply, sizeof(reply) },
					 { (void *)worker.reply, worker.reply_size } };

		reply.size = worker.reply_size;
		if (writev(WORKER_SOCKET, parts, ARRAY_SIZE(parts)) < 0)
			break;
		arena_free(&worker.scratch);
		worker.reply_size = 0;
	}
	_exit(EXIT_SUCCESS);
}

static int start_worker(struct guard *guard)
{
	sigset_t all, before;
	int sockets[2], error;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return -errno;
	/* The caller's signal handlers must never run in the worker. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid = fork();
	if (!pid)
		serve(sockets[1], *guard->root);
	error = pid < 0 ? -errno : 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(sockets[1]);
	if (error) {
		close(sockets[0]);
		return error;
	}
	guard->worker = pid;
	guard->socket = sockets[0];
	return 0;
}

/* Shut down, not merely closed: a process that the caller forked may hold a copy. */
static void dismiss_worker(struct guard *guard)
{
	shutdown(guard->socket, SHUT_RDWR);
	close(guard->socket);
	guard->worker = 0;
}

static void stop_worker(struct guard *guard)
{
	pid_t worker = guard->worker;

	if (!worker)
		return;
	dismiss_worker(guard);
	TEMP_FAILURE_RETRY(waitpid(worker, NULL, 0));
}

static int abandon_worker(struct guard *guard, const char *device)
{
	struct hang *hang = calloc(1, sizeof(*hang));
	pid_t worker = guard->worker;

	kill(worker, SIGKILL);
	dismiss_worker(guard);
	if (!hang)
		return -ENOMEM;
	hang->worker = worker;
	snprintf(hang->device, sizeof(hang->device), "%s", device);
	hang->next = guard->hangs;
	guard->hangs = hang;
	return 0;
}

static bool has_hung(const struct guard *guard, const char *device)
{
	for (const struct hang *hang = guard->hangs; hang; hang = hang->next)
		if (!strncmp(hang->device, device, NAME_MAX))
			return true;
	return false;
}

static int send_window(struct guard *guard, const char *window, size_t size)
{
	/* An idle worker may have been killed, so the first failure only calls for a new one. */
	for (int attempt = 0; attempt < 2; attempt++) {
		int error = guard->worker ? 0 : start_worker(guard);

		if (error)
			return error;
		if (TEMP_FAILURE_RETRY(send(guard->socket, window, size, MSG_NOSIGNAL)) ==
		    (ssize_t)size)
			return 0;
		stop_worker(guard);
	}
	return -ECHILD;
}

static int collect(const struct guard *guard, struct inbox *inbox, struct arena *arena,
		   struct guarded_call *call)
{
	uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + guard->timeout_ms * NS_PER_MS;
	struct reply_head head;
	int error = receive(inbox, &head, sizeof(head), deadline_ns);

	if (error)
		return error;
	call->status = (int)head.status;
	call->reply_size = head.size;
	call->reply = arena_alloc(arena, head.size + 1);
	return call->reply ? receive(inbox, call->reply, head.size, deadline_ns) : -ENOMEM;
}

/* Settles as many of @calls as it can with one worker, at least one, and gives their number. */
static size_t run_window(struct guard *guard, struct arena *arena, struct guarded_call *calls,
			 size_t count)
{
	struct inbox inbox;
	char window[WINDOW_SIZE];
	size_t size = 0, sent = 0;
	int error;

	for (; sent < count && !has_hung(guard, calls[sent].device); sent++) {
		struct request_head head = { calls[sent].job, calls[sent].request_size };

		if (head.size > GUARD_MAX_REQUEST || size + sizeof(head) + head.size > WINDOW_SIZE)
			break;
		memcpy(window + size, &head, sizeof(head));
		memcpy(window + size + sizeof(head), calls[sent].request, head.size);
		size += sizeof(head) + head.size;
	}
	if (!sent)
		error = has_hung(guard, calls->device) ? -ETIME : -ENAMETOOLONG;
	else
		error = send_window(guard, window, size);
	if (error) {
		calls->status = error;
		return 1;
	}

	inbox.fd = guard->socket;
	inbox.start = inbox.end = 0;
	for (size_t i = 0; i < sent; i++) {
		error = collect(guard, &inbox, arena, &calls[i]);
		if (!error)
			continue;
		if (error == -ECHILD)
			stop_worker(guard);
		else if (abandon_worker(guard, calls[i].device))
			arena->exhausted = true;
		calls[i].status = error;
		return i + 1;
	}
	return sent;
}

void guard_run(struct guard *guard, struct arena *arena, struct guarded_call *calls, size_t count)
{
	for (size_t done = 0; done < count;)
		done += run_window(guard, arena, calls + done, count - done);
}

static void forget_hangs(struct guard *guard, bool all)
{
	for (struct hang **link = &guard->hangs; *link;) {
		struct hang *hang = *link;

		if (waitpid(hang->worker, NULL, WNOHANG) || all) {
			*link = hang->next;
			free(hang);
		} else {
			link = &hang->next;
		}
	}
}

void guard_reset(struct guard *guard)
{
	stop_worker(guard);
	forget_hangs(guard, false);
}

void guard_close(struct guard *guard)
{
	stop_worker(guard);
	forget_hangs(guard, true);
}
