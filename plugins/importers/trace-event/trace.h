/* Chrome's trace-event JSON. plugin.c walks the document, reader.c reads its events, events.c takes
 * them, pairs.c joins their beginnings and ends, and samples.c takes the stacks that it may have
 * besides. */
#pragma once

#include "cpu-profile.h"
#include "perfview.h"

#include <hotloupe/texts.h>

#define NO_TIME HL_TIME_MIN

enum {
    MAX_FIELDS = 32
};

/* Its texts last until it has been taken. */
typedef struct {
    char phase;
    bool is_global; /* its id is */
    uint32_t n_fields;
    HlField *fields;
    const char *name;
    const char *category;
    const char *pid;
    const char *tid;
    const char *id;
    const char *frame;   /* its key in "stackFrames" */
    int64_t time_ns;     /* or NO_TIME, as is the next */
    int64_t duration_ns; /* negative if it is impossible */
    V8Profile *chunk;    /* or NULL */
    double start_us;
} Event;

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

/* The builder's rows, by keys made of ids, which may be any text. */
typedef struct {
    HlTexts *keys;
    GArray *ids;
} Rows;

typedef struct {
    HlBuilder *builder;
    HlJson *json;
    HlTexts *names;        /* of scopes, and the keys of their fields and of pairs */
    GStringChunk *strings; /* the values of their fields */

    Rows processes;
    Rows threads;
    Rows counters;
    Rows categories; /* by an event's list of them */
    GString *key;    /* room to put one together */

    GArray *halves; /* the beginnings and ends that are still to be paired */
    GArray *wholes; /* the scopes that came as one event, and whose role is not known yet */
    GArray *fields; /* HlField, of both */
    HlMarker last_whole;
    int64_t outer_last; /* how much more often a whole scope came after one inside it than before */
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
void trace_clear_events(Trace *trace);

void trace_take_event(Trace *trace, Event *event);

HlThreadId trace_get_thread(Trace *trace, const char *pid, const char *tid);

/* --- reader.c --- */

/* Reads the array that is due. Returns the offset after the last whole event, or 0 if there is
 * none.
 */
uint64_t trace_read_events(Trace *trace);

double trace_parse_number(const char *text); /* or NAN */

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
