/* The fields that an event's `sample_type` selects: at the start of a sample, and in the trailer
 * that ends the kernel's other records. */
#pragma once

#include "format.h"
#include "records.h"

/* Places the records that have no time: one tick for each record since the last timed sample. So a
 * recording without times keeps its file order. Each pass starts with a zeroed one. */
typedef struct {
    int64_t sample_ns;
    uint64_t sample_number;
} PerfClock;

typedef struct {
    int32_t pid; /* -1 if unknown */
    int32_t tid;
    bool has_time;
    bool is_backward; /* from a ring of --overwrite, whose newest record comes first */
    int64_t time_ns;  /* from the clock unless `has_time` */
} PerfOrigin;

typedef struct {
    PerfEvent *event;
    PerfOrigin origin;
    PerfMode mode;
    uint64_t ip;
    uint32_t cpu;
    uint64_t period;
    bool is_wait_total; /* the sum of many waits with one stack, which has no time */
    HlCursor counts;    /* for perf_take_count(); or empty */
    HlCursor chain;     /* the callchain's words; or empty */
    HlCursor rest;      /* what follows the callchain */
} PerfSample;

/* A period beyond this is damage: it is 100 days of CPU time. */
#define PERF_MAX_WEIGHT (UINT64_C(1) << 53)

/* False if the record is too short, has impossible values or belongs to no event. */
bool perf_parse_sample(const PerfEvents *events, const PerfRecord *record, PerfClock *clock,
                       PerfSample *sample);

/* The next of the running totals that a sample carries for its group. False after the last. */
bool perf_take_count(PerfSample *sample, uint64_t *id, uint64_t *total);

/* A tracepoint's fields; or empty. */
HlCursor perf_find_raw(const PerfSample *sample);

/* What a sample holds of the thread's state in user code. */
typedef struct {
    bool is_64_bit;
    HlCursor registers; /* a word for each bit of the event's `user_registers` */
    HlCursor stack;     /* from the stack pointer up */
    bool is_full;       /* the stack went on past the room for it */
} PerfStackCopy;

/* False if there is none, as in a kernel thread's sample, or one that simpleperf has unwound. */
bool perf_find_stack_copy(const PerfSample *sample, PerfStackCopy *copy);

/* The time is HL_TIME_MIN in what perf made up for things that were there before it started. */
PerfOrigin perf_parse_trailer(const PerfEvents *events, const PerfRecord *record,
                              const PerfClock *clock);
