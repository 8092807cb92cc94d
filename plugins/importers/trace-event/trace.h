/* Chrome's trace-event JSON. plugin.c walks the document, events.c takes its events, pairs.c joins
 * their beginnings and ends, and samples.c takes the stacks that it may have besides. */
#pragma once

#include "cpu-profile.h"
#include "perfview.h"

#define NO_TIME HL_TIME_MIN

enum {
    MAX_FIELDS = 32
};

typedef struct {
    int64_t time_ns;
    const char *name;
    const char *key; /* that an asynchronous pair shares; NULL for a scope */
    HlThreadId thread;
    HlCategoryId category;
    uint32_t first_field;
    uint16_t n_fields;
    bool is_end;
    uint8_t role;   /* PerfViewRole, by its name alone */
    uint32_t frame; /* if it has a role: its number in `frame_ids`, or 0 */
} Half;

typedef struct {
    Half begin;
    int64_t end_ns;
} Whole;

typedef struct {
    HlBuilder *builder;
    HlJson *json;
    GStringChunk *strings;

    /* By keys made of ids, which may be any text. The first three hold one more than the row. */
    GHashTable *processes;
    GHashTable *threads;
    GHashTable *counters;

    GArray *halves; /* the beginnings and ends that are still to be paired */
    GArray *wholes; /* the scopes that came as one event */
    GArray *fields; /* HlField, of both */
    uint64_t n_unreadable;
    uint64_t n_lengthless;
    uint64_t n_closed_by_outer;

    V8Frames *functions;
    GHashTable *recordings; /* V8's, by process and id */
    GPtrArray *recordings_in_order;
    V8Profile *frames;              /* the tree of "stackFrames" */
    GHashTable *frame_ids;          /* its ids, which may be any text -> a number from 1 */
    GHashTable *categorized_frames; /* the numbers of those with a category */
    GArray *samples;
} Trace;

/* --- events.c --- */

void trace_init_events(Trace *trace);

/* Reads an object that has been entered. */
void trace_read_event(Trace *trace);

HlThreadId trace_get_thread(Trace *trace, const char *pid, const char *tid);

/* A number, or a string that holds one; else NAN. */
double trace_read_number(HlJson *json);

/* Reads microseconds as nanoseconds; NO_TIME if they are no number, or impossible. */
int64_t trace_read_time(HlJson *json);

/* As hl_json_next_key(), but a member that is null is absent. */
const char *trace_next_key(HlJson *json);

/* --- pairs.c --- */

void trace_pair_halves(Trace *trace);

/* --- samples.c --- */

void trace_init_samples(Trace *trace);

/* Adds a part of the profile with this key, or with NULL a whole one. A chunk's `thread` is HL_NONE
 * unless it starts the profile. */
void trace_add_chunk(Trace *trace, const char *key, V8Profile *chunk, HlThreadId thread);

uint32_t trace_number_frame(Trace *trace, const char *id);

/* Ask once the whole document is read. */
PerfViewRole trace_get_role(const Trace *trace, const Half *half);

/* Each reads the value that is due. */
void trace_read_stack_frames(Trace *trace);
void trace_read_samples(Trace *trace);

bool trace_add_samples(Trace *trace, GError **error);
