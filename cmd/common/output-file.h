// SPDX-License-Identifier: BSD-2-Clause
/* The standard output as a file that appears whole or not at all. A failure ends the command. */
#pragma once

/*
 * Sends stdout to a temporary file beside @path. An exit or a fatal signal before the commit
 * removes it, and leaves @path as it was. Does nothing if @path is NULL or "-".
 */
void output_file_begin(const char *path);

/* Puts the file in place, with the mode of the one it replaces, or else readable by all. */
void output_file_commit(void);
