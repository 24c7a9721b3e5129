// SPDX-License-Identifier: BSD-2-Clause
#include "components/binary.h"

#include <errno.h>
#include <string.h>

#include "util/ascii.h"

#define MAX_CONSTANTS_BYTES (16U << 20)

static struct binary *parse(struct scan *scan, const struct root *root, const char *path,
			    uint64_t size)
{
	struct binary *binary = arena_alloc(&scan->arena, sizeof(*binary));
	int fd;

	if (!binary)
		return NULL;
	fd = fs_open(root, path);
	if (fd < 0) {
		binary->error = fd;
		return binary;
	}
	elf_file_read(fd, size, &scan->arena, &binary->elf);
	close(fd);
	return binary;
}

struct binary *binary_in(struct scan *scan, const struct root *root, const char *path)
{
	struct binary *binary;
	struct stat status;
	char inode[64];
	int error = fs_stat(root, path, &status);

	if (error == -ENOENT || error == -ENOTDIR || error == -ENAMETOOLONG)
		return NULL;
	if (error)
		return arena_copy(&scan->arena, &(struct binary){ error }, sizeof(*binary));
	snprintf(inode, sizeof(inode), "%jx:%jx", (uintmax_t)status.st_dev,
		 (uintmax_t)status.st_ino);
	binary = table_get(&scan->by_inode, inode);
	if (!binary) {
		binary = parse(scan, root, path, (uint64_t)status.st_size);
		if (!binary)
			return NULL;
		table_put(scan, &scan->by_inode, inode, binary);
	}
	binary->root = root;
	binary->path = scan_format(scan, "%s", path);
	return binary;
}

struct binary *binary_at(struct scan *scan, const char *path)
{
	return binary_in(scan, scan->root, path);
}

bool binary_is_valid(const struct binary *binary)
{
	return binary && !binary->error && !binary->elf.defect;
}

bool binary_read(const struct binary *binary, uint64_t offset, void *buffer, size_t size)
{
	int fd = fs_open(binary->root, binary->path);
	bool whole = fd >= 0 && pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;

	if (fd >= 0)
		close(fd);
	return whole;
}

static void load_constants(struct scan *scan, const struct binary *binary)
{
	size_t size = binary->elf.rodata_size;

	free(scan->constants);
	scan->constants_of = binary;
	scan->constants_size = 0;
	scan->constants = binary->elf.rodata_size <= MAX_CONSTANTS_BYTES ? malloc(size + 1) : NULL;
	if (scan->constants &&
	    binary_read(binary, binary->elf.rodata_offset, scan->constants, size)) {
		scan->constants[size] = '\0';
		scan->constants_size = size;
	}
}

const char *binary_string(struct scan *scan, const struct binary *binary, const char *part,
			  const char *previous)
{
	const char *from, *end, *hit;

	if (!binary_is_valid(binary))
		return NULL;
	if (scan->constants_of != binary)
		load_constants(scan, binary);
	if (!scan->constants_size)
		return NULL;
	from = previous ? previous + strlen(previous) : scan->constants;
	end = scan->constants + scan->constants_size;
	hit = memmem(from, (size_t)(end - from), part, strlen(part));
	while (hit && hit > from && hit[-1])
		hit--;
	return hit;
}

/* The X.Y.Z that @text ends with. Binary data may precede it, but no words and no IP address. */
static const char *release_in(const char *text)
{
	const char *at = text + strlen(text);

	for (int field = 0; field < 3; field++) {
		const char *end = at;

		while (at > text && ascii_is_digit(at[-1]))
			at--;
		if (at == end || (field < 2 && (at == text || *--at != '.')))
			return NULL;
	}
	return at == text || !strchr(". -/", at[-1]) ? at : NULL;
}

const char *binary_release(struct scan *scan, struct binary *binary)
{
	if (!binary->release) {
		binary->release = "";
		for (const char *text = NULL; (text = binary_string(scan, binary, ".", text));) {
			const char *release = release_in(text);

			if (!release || strcmp(release, binary->release) == 0)
				continue;
			if (*binary->release) {
				binary->release = "";
				break;
			}
			binary->release = scan_format(scan, "%s", release);
		}
	}
	return *binary->release ? binary->release : NULL;
}
