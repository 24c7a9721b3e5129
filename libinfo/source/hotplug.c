// SPDX-License-Identifier: BSD-2-Clause
/* By uevents, which every kernel sends; the monitor of RDMA netlink needs 6.12. */
#include "source/hotplug.h"

#include <errno.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define KERNEL_UEVENTS 1

int hotplug_open(void)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);
	int error;

	if (fd < 0)
		return -errno;
	if (!bind(fd, (const struct sockaddr *)&address, sizeof(address)))
		return fd;
	error = -errno;
	close(fd);
	return error;
}

bool hotplug_drain(int fd)
{
	/* Matches infiniband_verbs too, whose removal is the only sign that one has begun. */
	static const char subsystem[] = "SUBSYSTEM=infiniband";
	bool relevant = false;
	char message[4096];
	ssize_t size;

	while ((size = recv(fd, message, sizeof(message), 0)) >= 0 || errno == ENOBUFS)
		relevant |= size < 0 || memmem(message, (size_t)size, subsystem, strlen(subsystem));
	return relevant;
}
