/* What a perf.data file says about itself: where its records lie, its events and its features.
 * A file has these in its header and after its records; a pipe has them among its records. */
#pragma once

#include "events.h"
#include "simpleperf.h"
#include "tracepoints.h"

#include <hotloupe/source.h>

typedef struct {
    HlSource *source;
    uint64_t file_size;
    bool big_endian;
    bool is_pipe;
    bool is_live;       /* then it is a pipe too, and its sizes are UINT64_MAX */
    bool is_unfinished; /* the recorder never came back to fill in the header */
    bool lacks_features;
    uint64_t data_start;
    uint64_t data_end; /* past `file_size` in a file that was cut */
    PerfEvents *events;

    GHashTable *build_ids; /* path -> lower-case hex */
    char *architecture;    /* or NULL */
    char *host_name;       /* or NULL */
    char *release;         /* of the kernel; or NULL */
    char *processor;       /* or NULL */
    uint32_t n_processors; /* or 0 */
    GPtrArray *arguments;  /* perf's own command line */
    bool has_wall_clock;
    uint64_t wall_clock_ns; /* since 1970, at the moment when the recording's clock read... */
    uint64_t own_clock_ns;  /* ...this */
    bool is_folder_header;  /* the samples are in other files */
    bool traces_off_cpu;    /* simpleperf's --trace-offcpu */
    PerfOwnSymbols *own_symbols;
    PerfTracepoints *tracepoints;
} PerfRecording;

/* --- header.c --- */

PerfRecording *perf_recording_open(HlSource *source, GError **error);
void perf_recording_free(PerfRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfRecording, perf_recording_free)

/* Adds the feature that lies at `offset`, unless the file ends first. Fails only if reading does.
 */
bool perf_recording_load_feature(PerfRecording *recording, uint64_t feature, uint64_t offset,
                                 uint64_t size, GError **error);

/* --- features.c. What is damaged in a feature is left out. --- */

bool perf_feature_is_wanted(uint64_t feature);
void perf_recording_add_feature(PerfRecording *recording, uint64_t feature, HlCursor content);

/* Takes the body of a build id record. */
void perf_recording_add_build_id(PerfRecording *recording, uint16_t misc, HlCursor body);

/* The id in hex, or NULL if it is empty or all zeros. */
char *perf_spell_build_id(const uint8_t *bytes, size_t length);

/* The rest of the cursor, up to a NUL if there is one. */
char *perf_dup_text(HlCursor cursor);

/* Whether one of perf's own flags starts, after its first dash, as a regular expression does. */
bool perf_recording_has_flag(const PerfRecording *recording, const char *start);
