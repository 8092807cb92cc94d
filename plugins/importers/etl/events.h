/* The events that become samples, kept by thread and in order of time so that stacks can find them.
 *
 * A kernel event does not hold its stack: later records name it by its thread and time stamp. Any
 * kind of event that is added here gets its stack that way. */
#pragma once

#include "ticks.h"
#include <hotloupe/keyed-table.h>

#include <hotloupe/builder.h>

typedef enum {
    ETL_EVENT_SAMPLE,  /* `value` is the instruction's address, and `detail` the source */
    ETL_EVENT_MANAGED, /* `detail` is its index in the survey */
    ETL_EVENT_SWITCH_IN,
    ETL_EVENT_MEMORY, /* `detail` is its index in the survey */
    ETL_EVENT_HEAP,   /* likewise */
    ETL_EVENT_WAKE,   /* of another thread; it only takes the stack */
    ETL_EVENT_LOGGED, /* any other that has a stack, for the log; it too only takes that */
} EtlEventKind;

typedef enum {
    ETL_EVENT_IN_KERNEL = 1 << 0,
    ETL_EVENT_HOLDS_STACK = 1 << 1, /* in an extended item of its own record */

    /* What is known of the halves that it was given. */
    ETL_EVENT_KERNEL_KEYED = 1 << 2,
    ETL_EVENT_USER_KEYED = 1 << 3,
    ETL_EVENT_STARTS_AT_LEAF = 1 << 4, /* the sampled instruction is the first of its half */
    ETL_EVENT_CUT = 1 << 5,
} EtlEventFlags;

typedef struct {
    int64_t ticks; /* first, for ticks.h */
    uint64_t value;
    uint32_t detail;
    uint32_t kernel_half;    /* an id from halves.h, or HL_NONE */
    HlStackHandle user_half; /* or HL_NONE */
    uint16_t cpu;
    uint8_t kind;  /* EtlEventKind */
    uint8_t flags; /* EtlEventFlags */
} EtlEvent;

/* A user half that was written some time after the event that it names. */
typedef struct {
    int64_t written_ticks; /* first, for ticks.h */
    int64_t event_ticks;
    HlStackHandle stack;
    uint8_t flags; /* for the events that take it */
} EtlLateHalf;

/* The events of one thread id, or of the idle thread on one CPU. */
typedef struct {
    HlRowKey key;
    uint32_t tid;
    int64_t pid; /* as some record gave it, for a thread that no rundown lists; or -1 */
    GArray *events;
    GArray *runtime_ticks; /* of all that the CLR's runtime provider wrote, but for stacks */
    GArray *late_halves;
    GArray *logged_ticks; /* of what may become an ETL_EVENT_LOGGED, until the lane is sorted */
    guint next_guess;     /* where in `events` the next search will probably end */
} EtlLane;

typedef struct {
    GHashTable *by_key;
    GPtrArray *all;
    EtlLane *last;
} EtlLanes;

void etl_lanes_init(EtlLanes *lanes);
void etl_lanes_clear(EtlLanes *lanes);

/* The thread's lane, which is added if it is new. */
EtlLane *etl_lanes_get(EtlLanes *lanes, uint32_t tid, uint16_t cpu);

/* Call this after the last event is added. */
void etl_lanes_sort(EtlLanes *lanes);

/* Adds an event that has no stack yet. */
void etl_lane_add(EtlLane *lane, EtlEvent event);

/* The first event at or after a time, or NULL. */
EtlEvent *etl_lane_find(EtlLane *lane, int64_t ticks);
