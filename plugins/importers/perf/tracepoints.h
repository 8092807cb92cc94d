/* The layouts of tracepoints, which a recording carries as text in its tracing data, and the
 * markers that their samples become. */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/cursor.h>

typedef struct PerfTracepoints PerfTracepoints;

PerfTracepoints *perf_tracepoints_new(void);
void perf_tracepoints_free(PerfTracepoints *tracepoints);

/* Takes tracing data, as far as it is whole. */
void perf_tracepoints_read(PerfTracepoints *tracepoints, HlCursor data);

/* Such as "sched:sched_switch"; NULL if the id has no layout. */
const char *perf_tracepoints_get_name(const PerfTracepoints *tracepoints, uint64_t id);

/* The integer field with this name in a sample's `raw` bytes, or 0. */
int64_t perf_tracepoints_read_integer(const PerfTracepoints *tracepoints, uint64_t id, HlCursor raw,
                                      const char *name);

/* Adds `marker` with the fields in a sample's `raw` bytes, or with none if their layout is unknown.
 */
void perf_tracepoints_add_marker(const PerfTracepoints *tracepoints, uint64_t id, HlCursor raw,
                                 HlMarker marker, HlBuilder *builder);
