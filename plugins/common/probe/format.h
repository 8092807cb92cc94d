/* The probe's stream, as docs/probe.md gives it. */
#pragma once

#define PROBE_MAGIC "\x89HLPROBE\r\n\x1a"
#define PROBE_ENDING ".hlprobe"

/* A recorder sets this to PROBE_FILE in the trace's folder for runtimes. Each process then writes
 * such a file, with its id before the ending. */
#define PROBE_RECORDER_VARIABLE "HOTLOUPE_PROBE_RECORDER"
#define PROBE_FILE "probe" PROBE_ENDING

enum {
    PROBE_VERSION = 1,
    PROBE_HEADER_BYTES = sizeof PROBE_MAGIC, /* with the version */
    PROBE_MAX_BLOCK_BYTES = 256 << 10,
    PROBE_MAX_NAMES = 8192,
};

typedef enum {
    PROBE_SCOPE,
    PROBE_SPAN,
    PROBE_GPU_SCOPE,
    PROBE_FRAME,
    PROBE_WHOLE_COUNT,
    PROBE_REAL_COUNT,
    PROBE_LABEL,
    PROBE_THREAD,
    PROBE_GAP,
    PROBE_NAME,
    PROBE_CLOCK,
    PROBE_PROCESS,
    PROBE_DROPPED,
    PROBE_SINCE,
    PROBE_END,
} ProbeKind;
