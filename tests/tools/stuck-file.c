// SPDX-License-Identifier: BSD-2-Clause
/*
 * Mounts over a file one whose reads are never answered, until this program ends.
 *
 * Once a FUSE server has taken a request, not even SIGKILL frees the reader: the state of a
 * process that waits for dead firmware.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static void reply(int fuse, const struct fuse_in_header *request, int error, void *body,
		  size_t size)
{
	struct fuse_out_header header = {
		.len = sizeof(header) + size,
		.error = -error,
		.unique = request->unique,
	};
	struct iovec parts[] = { { &header, sizeof(header) }, { body, size } };

	if (writev(fuse, parts, 2) < 0)
		warn("cannot reply");
}

static void serve(int fuse, const struct fuse_in_header *request)
{
	struct fuse_init_out init = { .major = FUSE_KERNEL_VERSION,
				      .minor = FUSE_KERNEL_MINOR_VERSION };
	struct fuse_attr_out status = {
		.attr = { .ino = FUSE_ROOT_ID, .mode = S_IFREG | 0444, .nlink = 1, .size = 4096 },
	};
	struct fuse_open_out opened = { .open_flags = FOPEN_DIRECT_IO };

	switch (request->opcode) {
	case FUSE_INIT:
		reply(fuse, request, 0, &init, sizeof(init));
		break;
	case FUSE_GETATTR:
		reply(fuse, request, 0, &status, sizeof(status));
		break;
	case FUSE_OPEN:
		reply(fuse, request, 0, &opened, sizeof(opened));
		break;
	case FUSE_READ:
	case FUSE_INTERRUPT:
	case FUSE_FORGET:
		break;
	default:
		reply(fuse, request, ENOSYS, NULL, 0);
	}
}

int main(int argc, char **argv)
{
	static union {
		struct fuse_in_header header;
		char bytes[2 * FUSE_MIN_READ_BUFFER];
	} request;
	char options[128];

	if (argc != 2)
		errx(2, "usage: %s FILE", argv[0]);

	int fuse = open("/dev/fuse", O_RDWR | O_CLOEXEC);

	if (fuse < 0)
		err(EXIT_FAILURE, "/dev/fuse");
	snprintf(options, sizeof(options), "fd=%d,rootmode=%o,user_id=0,group_id=0,allow_other",
		 fuse, S_IFREG);
	if (mount("stuck", argv[1], "fuse", MS_RDONLY, options) < 0)
		err(EXIT_FAILURE, "cannot mount over %s", argv[1]);
	while (read(fuse, &request, sizeof(request)) > 0)
		serve(fuse, &request.header);
	close(fuse);
	return EXIT_SUCCESS;
}
