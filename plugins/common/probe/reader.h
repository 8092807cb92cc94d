/* Reads the probe's stream into scopes, counters and frames: by itself, or into another trace. */
#pragma once

#include "format.h"

#include <hotloupe/builder.h>
#include <hotloupe/source.h>

/* The trace that the probe's events join. All zeroes is none. */
typedef struct {
    int64_t offset_ns; /* from the system's monotonic clock to the trace's */
    int64_t since_ns;  /* what ends earlier is left out */

    /* May be NULL, and then the builder is asked. */
    HlThreadId (*find_thread)(void *data, int32_t pid, int32_t tid, int64_t time_ns);
    void *data;
} ProbeHost;

typedef struct ProbeReader ProbeReader;

/* `host` must outlive it. */
ProbeReader *probe_reader_new(HlBuilder *builder, const ProbeHost *host);
void probe_reader_free(ProbeReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeReader, probe_reader_free)

/* Takes the next block if it is whole and was made by `until_ns`. Returns whether it did. */
bool probe_reader_step(ProbeReader *reader, HlSource *source, int64_t until_ns, GError **error);

uint64_t probe_reader_get_offset(const ProbeReader *reader);
bool probe_reader_has_ended(const ProbeReader *reader); /* as the program meant it to */

/* Adds the notes that hold so far. */
void probe_reader_explain(const ProbeReader *reader);

/* Adds the labels that no scope has taken. */
void probe_reader_finish(ProbeReader *reader);

/* --- The files that a recorder had programs write beside its trace --- */

typedef struct ProbesBeside ProbesBeside;

ProbesBeside *probes_beside_new(HlBuilder *builder, const ProbeHost *host);
void probes_beside_free(ProbesBeside *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbesBeside, probes_beside_free)

/* Reads on to a time, which is HL_TIME_MAX at last. `release`, which may be NULL, is told how much
 * of each file is no longer needed. */
void probes_beside_read(ProbesBeside *probes, int64_t until_ns,
                        void (*release)(HlSource *source, uint64_t *n_released, uint64_t offset));
void probes_beside_explain(const ProbesBeside *probes);
