/* The records that change tasks and address spaces. A file is per-CPU buffers laid end to end, so
 * these are all collected, and put in order of time, before any is applied. */
#pragma once

#include "jit-code.h"
#include "records.h"

enum {
    PERF_MAX_CHANGES = 16 << 20,
    PERF_CHANGE_JIT_CODE = 0, /* the type of a function from a jitdump file; no record has it */
};

typedef struct {
    int64_t time_ns;
    uint32_t type; /* JIT_CODE, COMM, FORK, EXIT, KSYMBOL or MMAP, which stands for MMAP2 too */
    uint16_t misc;
    int32_t pid;
    int32_t tid;
    const char *name; /* of the thread, file or symbol */
    union {
        struct {
            int32_t parent_pid;
            int32_t parent_tid;
            bool is_made_up; /* by perf, for a task that was already running */
        };
        struct {
            uint64_t start;
            uint64_t length;
            uint64_t file_offset;
            uint64_t inode;       /* or 0 */
            const char *build_id; /* or NULL */
            PerfJitCode *code;    /* of JIT_CODE, until it is applied; or NULL */
            const char *rest;     /* of MMAP: see perf_jit_dumps_name_rest() */
            bool is_simpleperf_jit;
            bool is_bpf;
            bool is_removal;
        };
    };
} PerfChange;

typedef struct {
    GArray *list; /* PerfChange */
    guint n_applied;
    GStringChunk *strings;
} PerfChanges;

void perf_change_drop_code(PerfChange *change);

void perf_changes_init(PerfChanges *changes);
void perf_changes_clear(PerfChanges *changes);

/* Takes a record of one of those types. False if it is too short. */
bool perf_changes_add(PerfChanges *changes, const PerfRecord *record, int64_t time_ns);

/* Sorts those that have not been applied. Changes of the same time keep their order. */
void perf_changes_sort(PerfChanges *changes);
