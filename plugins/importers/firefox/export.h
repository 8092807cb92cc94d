/* The exporter, which writes version 70 of the processed format, and what its parts share. */
#pragma once

#include "numbering.h"
#include "writer.h"

#include <hotloupe/snapshot.h>

bool ff_export(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
               GError **error);

typedef struct {
    const HlSnapshot *snapshot;
    const HlProfile *profile;
    const char *weight_type;
    FfWriter *writer;
    FfNumbering *strings;
    FfNumbering *schemas; /* each as the JSON of its fields */
    const GArray *paths;  /* HlLinePath: the rows of the stack table */
    const uint32_t *sample_paths;
} FfExport;

/* Each of these writes some members of the outermost object, with a comma after each. */

/* `libs` and `shared`. It comes after all else that adds strings. */
void ff_write_shared(const FfExport *export);

/* `threads` and `counters`. */
void ff_write_threads(const FfExport *export);

/* These write a member of a thread and of `meta`. `markers` holds HlMarkerId. */
void ff_write_markers(const FfExport *export, const GArray *markers);
void ff_write_schemas(const FfExport *export);

/* One item of `counters`. `pid` and `thread_index` say where it is shown. */
void ff_write_counter(const FfExport *export, const HlCounter *counter, const char *pid,
                      uint32_t thread_index);
