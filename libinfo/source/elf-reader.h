// SPDX-License-Identifier: BSD-2-Clause
/* Between elf.c and elf-symbols.c. */
#pragma once

#include <gelf.h>

#include "source/elf.h"

#define ELF_MAX_SEGMENTS 64

struct elf_reader {
	int fd;
	Elf *elf;
	struct arena *arena;
	struct elf_file *file;

	GElf_Phdr segments[ELF_MAX_SEGMENTS]; /* those that are loaded */
	size_t segment_count;
	uint64_t tags[DT_NUM]; /* the last value of each standard dynamic tag */
	uint64_t verneed, verdef;
	uint64_t symbol_count;

	/* The part of the string table that was read last. */
	char *window;
	uint64_t window_start, window_size;
};

/* Gives how many bytes of the file are mapped from @address on, and where they are. */
uint64_t elf_locate(const struct elf_reader *reader, uint64_t address, uint64_t *offset);

/* Up to @size bytes from @address, in the host's byte order. NULL if there are none. */
Elf_Data *elf_table(const struct elf_reader *reader, uint64_t address, uint64_t size,
		    Elf_Type type);

void elf_read_symbols(struct elf_reader *reader);
