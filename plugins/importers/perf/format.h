/* The numbers of the perf.data format. Their sources in the Linux tree are
 * include/uapi/linux/perf_event.h and tools/perf/Documentation/perf.data-file-format.txt. */
#pragma once

#include <stdint.h>

#define PERF_MAGIC "PERFILE2"
#define PERF_MAGIC_BIG_ENDIAN "2ELIFREP"
#define PERF_MAGIC_OBSOLETE "PERFFILE"
#define PERF_MAGIC_OBSOLETE_BIG_ENDIAN "ELIFFREP"

#define PERF_KERNEL_NAME "[kernel.kallsyms]"

enum {
    PERF_MAGIC_BYTES = 8,
    PERF_WORD_BYTES = 8,
    PERF_RECORD_HEADER_BYTES = 8,
    PERF_MAX_RECORD_WORDS = 8192, /* a record's size has 16 bits */
    PERF_BRANCH_BYTES = 24,
    PERF_BUILD_ID_BYTES = 20,
    PERF_DEFAULT_MAX_STACK = 127,
    PERF_OFF_CPU_MAX_STACK = 32,
    PERF_MAX_NAME_BYTES = 15, /* of a thread */
};

enum {
    PERF_RECORD_MMAP = 1,
    PERF_RECORD_LOST = 2,
    PERF_RECORD_COMM = 3,
    PERF_RECORD_EXIT = 4,
    PERF_RECORD_THROTTLE = 5,
    PERF_RECORD_UNTHROTTLE = 6,
    PERF_RECORD_FORK = 7,
    PERF_RECORD_SAMPLE = 9,
    PERF_RECORD_MMAP2 = 10,
    PERF_RECORD_LOST_SAMPLES = 13,
    PERF_RECORD_SWITCH = 14,
    PERF_RECORD_SWITCH_CPU_WIDE = 15,
    PERF_RECORD_KSYMBOL = 17,
    PERF_RECORD_CALLCHAIN_DEFERRED = 22,

    /* Written by perf itself, with no trailer. */
    PERF_RECORD_ATTR = 64,
    PERF_RECORD_EVENT_TYPE = 65,
    PERF_RECORD_TRACING_DATA = 66,
    PERF_RECORD_BUILD_ID = 67,
    PERF_RECORD_FINISHED_ROUND = 68,
    PERF_RECORD_AUXTRACE = 71,
    PERF_RECORD_EVENT_UPDATE = 78,
    PERF_RECORD_FEATURE = 80,
    PERF_RECORD_COMPRESSED = 81,
    PERF_RECORD_COMPRESSED2 = 83,

    /* simpleperf's own. It cuts a record that is too long into pieces. */
    PERF_RECORD_SIMPLEPERF_PIECE = 32772,
    PERF_RECORD_SIMPLEPERF_END_OF_PIECES = 32773,
    PERF_RECORD_SIMPLEPERF_TRACING_DATA = 32777,

    /* Far above perf's types, and simpleperf's, which start at 32768. */
    PERF_RECORD_IMPOSSIBLE = 65536,
};

/* A record's `misc`. The high bits mean different things in different types. */
enum {
    PERF_MISC_MODE = 7,
    PERF_MISC_MMAP_TIMED_OUT = 1 << 12,
    PERF_MISC_MMAP_DATA = 1 << 13,
    PERF_MISC_COMM_EXEC = 1 << 13,
    PERF_MISC_FORK_MADE_UP = 1 << 13,
    PERF_MISC_SWITCH_OUT = 1 << 13,
    PERF_MISC_SWITCH_PREEMPT = 1 << 14,
    PERF_MISC_MMAP_BUILD_ID = 1 << 14,
    PERF_MISC_BUILD_ID_SIZE = 1 << 15,
    PERF_MISC_LOST_TO_FILTER = 1 << 15,
};

/* Whose address something is. */
typedef enum {
    PERF_MODE_UNKNOWN,
    PERF_MODE_KERNEL,
    PERF_MODE_USER,
    PERF_MODE_HYPERVISOR,
    PERF_MODE_GUEST_KERNEL,
    PERF_MODE_GUEST_USER,
    PERF_N_MODES = 8,
} PerfMode;

/* Markers in a callchain, which say whose addresses follow. */
#define PERF_CONTEXT_HYPERVISOR ((uint64_t)-32)
#define PERF_CONTEXT_KERNEL ((uint64_t)-128)
#define PERF_CONTEXT_USER ((uint64_t)-512)
#define PERF_CONTEXT_USER_DEFERRED ((uint64_t)-640) /* a cookie follows */
#define PERF_CONTEXT_GUEST ((uint64_t)-2048)
#define PERF_CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define PERF_CONTEXT_GUEST_USER ((uint64_t)-2560)
#define PERF_CONTEXT_LOWEST ((uint64_t)-4095)

/* An attribute's `sample_type`. */
enum {
    PERF_SAMPLE_IP = 1 << 0,
    PERF_SAMPLE_TID = 1 << 1,
    PERF_SAMPLE_TIME = 1 << 2,
    PERF_SAMPLE_ADDR = 1 << 3,
    PERF_SAMPLE_READ = 1 << 4,
    PERF_SAMPLE_CALLCHAIN = 1 << 5,
    PERF_SAMPLE_ID = 1 << 6,
    PERF_SAMPLE_CPU = 1 << 7,
    PERF_SAMPLE_PERIOD = 1 << 8,
    PERF_SAMPLE_STREAM_ID = 1 << 9,
    PERF_SAMPLE_RAW = 1 << 10,
    PERF_SAMPLE_BRANCH_STACK = 1 << 11,
    PERF_SAMPLE_REGS_USER = 1 << 12,
    PERF_SAMPLE_STACK_USER = 1 << 13,
    PERF_SAMPLE_IDENTIFIER = 1 << 16,
    PERF_SAMPLE_AUX = 1 << 20,
};

/* The word before a sample's registers. */
enum {
    PERF_ABI_NONE = 0, /* none follow */
    PERF_ABI_64 = 2,
};

/* An attribute's `read_format`. */
enum {
    PERF_READ_TIME_ENABLED = 1 << 0,
    PERF_READ_TIME_RUNNING = 1 << 1,
    PERF_READ_ID = 1 << 2,
    PERF_READ_GROUP = 1 << 3,
    PERF_READ_LOST = 1 << 4,
};

/* An attribute's bit fields, as a little-endian machine lays them out. */
enum {
    PERF_FLAG_INHERIT = 1 << 1,
    PERF_FLAG_EXCLUDES_USER = 1 << 4,
    PERF_FLAG_EXCLUDES_KERNEL = 1 << 5,
    PERF_FLAG_FREQUENCY = 1 << 10,
    PERF_FLAG_PRECISE = 3 << 15,
    PERF_FLAG_SAMPLE_ID_ALL = 1 << 18,
    PERF_FLAG_CHOOSES_CLOCK = 1 << 25,
    PERF_FLAG_RECORDS_SWITCHES = 1 << 26,
    PERF_FLAG_WRITES_BACKWARD = 1 << 27,
};

/* An attribute's `branch_sample_type`. */
enum {
    PERF_BRANCH_CALL_STACK = 1 << 11,
    PERF_BRANCH_HW_INDEX = 1 << 17,
    PERF_BRANCH_COUNTERS = 1 << 19,
};

enum {
    PERF_KSYMBOL_BPF = 1,
    PERF_KSYMBOL_UNREGISTER = 1,
    PERF_UPDATE_NAME = 2,
    PERF_CLOCK_MONOTONIC = 1,
    PERF_PROTECTION_SIMPLEPERF_JIT = 0x4000,
};

enum {
    PERF_TYPE_HARDWARE = 0,
    PERF_TYPE_SOFTWARE = 1,
    PERF_TYPE_TRACEPOINT = 2,
    PERF_TYPE_CACHE = 3,
    PERF_TYPE_RAW = 4,
    PERF_TYPE_BREAKPOINT = 5,

    PERF_SOFTWARE_CPU_CLOCK = 0,
    PERF_SOFTWARE_TASK_CLOCK = 1,
    PERF_SOFTWARE_CONTEXT_SWITCHES = 3,
    PERF_SOFTWARE_DUMMY = 9,
    PERF_SOFTWARE_BPF_OUTPUT = 10,
};

enum {
    PERF_FEATURE_TRACING_DATA = 1,
    PERF_FEATURE_BUILD_ID = 2,
    PERF_FEATURE_HOSTNAME = 3,
    PERF_FEATURE_RELEASE = 4,
    PERF_FEATURE_ARCH = 6,
    PERF_FEATURE_NRCPUS = 7,
    PERF_FEATURE_CPUDESC = 8,
    PERF_FEATURE_CMDLINE = 11,
    PERF_FEATURE_EVENT_DESC = 12,
    PERF_FEATURE_DIR_FORMAT = 24,
    PERF_FEATURE_CLOCK_DATA = 29,
    PERF_FEATURE_SIMPLEPERF_FILE = 128,
    PERF_FEATURE_SIMPLEPERF_META_INFO = 129,
    PERF_FEATURE_SIMPLEPERF_FILE2 = 132,
    PERF_N_FEATURES = 256,
};
