// SPDX-License-Identifier: BSD-2-Clause
#include "source/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum {
	WORKER_SOCKET = STDERR_FILENO + 1,
	WORKER_ROOT,
	WORKER_FD_END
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

int inbox_read(struct inbox *inbox, void *data, size_t size, uint64_t deadline_ns)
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
	while (!inbox_read(&inbox, &head, sizeof(head), 0) &&
	       !inbox_read(&inbox, request, head.size, 0)) {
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

pid_t worker_start(const struct root *root, int *socket)
{
	sigset_t all, before;
	int sockets[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return -errno;
	/* If the caller's stdout is closed, its output must not come here in its place. */
	*socket = fcntl(sockets[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	pid = *socket < 0 ? -errno : 0;
	close(sockets[0]);
	if (pid) {
		close(sockets[1]);
		return pid;
	}
	/* The caller's signal handlers must never run in the worker. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid = fork();
	if (!pid)
		serve(sockets[1], *root);
	if (pid < 0) {
		pid = -errno;
		close(*socket);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(sockets[1]);
	return pid;
}
