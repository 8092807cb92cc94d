/* The events of a recording: what each counts, how its samples are laid out, and its ids. */
#pragma once

#include <hotloupe/cursor.h>

typedef struct {
    uint32_t type;
    uint64_t config;
    uint64_t period; /* or samples a second, with PERF_FLAG_FREQUENCY */
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint64_t branch_sample_type;
    uint64_t user_registers;  /* a bit for each that is sampled */
    uint32_t max_stack;       /* 0 for the system's limit, which the file does not state */
    bool is_before_v4;        /* recorded by a perf older than Linux 4.1 */
    bool exceeds_default;     /* some chain is deeper than the default limit */
    bool has_monotonic_times; /* by CLOCK_MONOTONIC, and not by perf's own clock */
    bool is_off_cpu;          /* its samples are the waits of `perf record --off-cpu` */
    char *name;               /* NULL unless the file has one */
    HlMetricId metric;        /* HL_NONE for the dummy event, and before the samples are read */
    HlMetricId sum;           /* of this event on all kinds of core; or HL_NONE */
} PerfEvent;

typedef struct PerfEvents PerfEvents;

PerfEvents *perf_events_new(void);
void perf_events_free(PerfEvents *events);

/* Takes a perf_event_attr of any size and a list of ids. Fails only at a limit. */
bool perf_events_add(PerfEvents *events, HlCursor attribute, HlCursor ids, GError **error);

uint32_t perf_events_count(const PerfEvents *events);

/* Whether any was recorded with --overwrite. */
bool perf_events_have_rings(const PerfEvents *events);

/* Each of these may give NULL. */
PerfEvent *perf_events_get(const PerfEvents *events, uint32_t index);
PerfEvent *perf_events_find(const PerfEvents *events, uint64_t id);

void perf_event_set_name(PerfEvent *event, const char *name);

/* The file's name for the event, or else one made from its type and config. */
char *perf_event_dup_name(const PerfEvent *event);

/* Whether its periods are nanoseconds of CPU time. */
bool perf_event_is_clock(const PerfEvent *event);

/* Whether it is there only to carry mappings and tasks. */
bool perf_event_is_dummy(const PerfEvent *event);
