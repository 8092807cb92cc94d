/* The file that perf has written: how far it got and why, and the command's exit status in it. */
#pragma once

#include <hotloupe/cursor.h>

/* Takes the start of a record that is no sample. */
typedef void (*PerfVisit)(void *data, uint32_t type, HlCursor body);

enum {
    PERF_VISITED_BYTES = 4096 + 64, /* enough for a mapping's path */
};

void perf_file_visit(const char *path, PerfVisit visit, void *data);

bool perf_file_is_finished(const char *path);

/* Of an unfinished file: whether it shows a program starting, and whether it has a sample. */
bool perf_file_has_start(const char *path);
bool perf_file_has_sample(const char *path);

/* The errno that keeps the file from growing, or 0. */
int perf_file_find_write_error(const char *path);

/* docs/recording.md says where. It needs no room on the disk. Failure sets errno. */
bool perf_file_store_exit_status(const char *path, int32_t status);
