/* The records of a recording, one at a time in file order, with compressed ones unpacked. */
#pragma once

#include "recording.h"

typedef struct {
    uint32_t type;
    uint16_t misc;
    uint64_t number;         /* from 1; the same in every pass */
    HlCursor body;           /* what follows the header; valid until the next record is read */
    uint64_t payload_offset; /* in the file, of what follows an AUXTRACE or TRACING_DATA record */
} PerfRecord;

typedef enum {
    PERF_END_WHOLE,
    PERF_END_CUT,     /* the file ends before its records do */
    PERF_END_DAMAGED, /* bytes that are no record */
} PerfEndKind;

typedef struct {
    PerfEndKind kind;
    uint64_t offset; /* in the file, of the first byte that was not used */
} PerfEnd;

typedef struct PerfRecords PerfRecords;

/* Starts a pass, during which progress goes from `progress_from` to `progress_to`. */
PerfRecords *perf_records_new(const PerfRecording *recording, double progress_from,
                              double progress_to);
void perf_records_free(PerfRecords *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfRecords, perf_records_free)

/* False at the end, after which perf_records_finish() says why. */
bool perf_records_next(PerfRecords *records, PerfRecord *record);

/* Between two records of a live recording: whether nothing follows within this time. */
bool perf_records_are_quiet(const PerfRecords *records, int64_t timeout_us);

/* Fails if reading failed or met a limit. A cut or damage is no failure. `end` may be NULL. */
bool perf_records_finish(PerfRecords *records, PerfEnd *end, GError **error);
