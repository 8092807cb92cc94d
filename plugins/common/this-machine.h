/* What tells whether the things on this machine are those of a recording. Off Linux, nothing is
 * known of the kernel or of processes. */
#pragma once

#include <hotloupe/types.h>

/* --- running-kernel.c --- */

typedef struct {
    char release[128];
    int64_t booted_at; /* in Unix seconds */
    int64_t suspended_seconds;
} RunningKernel;

bool running_kernel_describe(RunningKernel *kernel);

/* Both give lower-case hex, or NULL. `module` is a loaded one's name, or NULL for the kernel. */
char *running_kernel_dup_build_id(const char *module);
char *running_kernel_dup_vdso_id(void);

/* The symbol's address; 0 if there is none, or if this user may not see it. */
uint64_t running_kernel_find_symbol(const char *name);

/* --- side-files.c --- */

/* Whether a file that process `pid` wrote for the profiler, and named by that number, is now that
 * of a later process. `recorded_at` is the end of the recording in Unix seconds, or 0. */
bool side_file_is_stale(const char *path, int64_t pid, int64_t recorded_at);

/* NULL unless this user may debug the process, and all of the bytes are there. */
GBytes *process_read_memory(int64_t pid, uint64_t address, size_t size);

/* Whether both paths name the same place, however they are spelled. */
bool paths_are_one_file(const char *a, const char *b);

/* Takes apart "START SIZE NAME", a line of perf-PID.map. Returns the name, or NULL. */
const char *perf_map_parse_line(char *line, uint64_t *start, uint64_t *size);
