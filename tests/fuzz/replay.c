// SPDX-License-Identifier: BSD-2-Clause
// Runs a fuzz target once on each file of a folder, without libFuzzer, and reports in TAP.

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

static void replay(int folder, const char *name)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		err(EXIT_FAILURE, "%s", name);

	// No spare byte, so that ASan sees a read past the end.
	uint8_t *data = malloc(status.st_size ? status.st_size : 1);

	if (!data || read(fd, data, status.st_size) != status.st_size)
		err(EXIT_FAILURE, "%s", name);
	close(fd);
	LLVMFuzzerTestOneInput(data, status.st_size);
	free(data);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: %s FOLDER", argv[0]);

	const char *path = argv[1];
	DIR *seeds = opendir(path);
	int count = 0;

	if (!seeds)
		err(EXIT_FAILURE, "%s", path);
	if (LLVMFuzzerInitialize)
		LLVMFuzzerInitialize(&argc, &argv);
	for (struct dirent *entry; (entry = readdir(seeds));) {
		if (entry->d_name[0] == '.')
			continue;
		replay(dirfd(seeds), entry->d_name);
		count++;
	}
	closedir(seeds);
	if (!count)
		errx(EXIT_FAILURE, "%s holds no seeds", path);
	printf("1..1\nok 1 - %d seeds\n", count);
	return EXIT_SUCCESS;
}
