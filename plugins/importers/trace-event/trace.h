/* Chrome's trace-event JSON. plugin.c walks the document, events.c takes its events, and samples.c
 * the stacks that it may have besides. */
#pragma once

#include "cpu-profile.h"

typedef struct {
    HlBuilder *builder;
    HlJson *json;
    GStringChunk *strings;

    /* By keys made of ids, which may be any text. The first three hold one more than the row. */
    GHashTable *processes;
    GHashTable *threads;
    GHashTable *counters;

    GArray *halves; /* the beginnings and ends that are still to be paired */
    GArray *fields; /* HlField, of those */
    uint64_t n_unreadable;
    uint64_t n_rounded;

    GHashTable *recordings; /* V8's, by process and id */
    GPtrArray *recordings_in_order;
    V8Profile *frames;     /* the tree of "stackFrames" */
    GHashTable *frame_ids; /* its ids, which may be any text -> a number from 1 */
    GArray *samples;
} Trace;

/* --- events.c --- */

void trace_init_events(Trace *trace);

/* Reads an object that has been entered. */
void trace_read_event(Trace *trace);
void trace_pair_halves(Trace *trace);

HlThreadId trace_get_thread(Trace *trace, const char *pid, const char *tid);

/* A number, or a string that holds one; else NAN. */
double trace_read_number(HlJson *json);

/* False if the time is missing or impossible. */
bool trace_convert_time(double time_us, int64_t *time_ns);

/* --- samples.c --- */

void trace_init_samples(Trace *trace);

/* Adds a part of the profile with this key, or with NULL a whole one. A chunk's `thread` is HL_NONE
 * unless it starts the profile. */
void trace_add_chunk(Trace *trace, const char *key, const V8Profile *chunk, HlThreadId thread);

/* Each reads the value that is due. */
void trace_read_stack_frames(Trace *trace);
void trace_read_samples(Trace *trace);

bool trace_add_samples(Trace *trace, GError **error);
