/* speedscope's own format: shared frames, and profiles that are either lists of weighted stacks or
 * of frames opening and closing. speedscope.c walks the document and adds the samples. */
#pragma once

#include "perfview.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

typedef struct {
    const char *name;
    const char *file; /* or NULL */
    uint32_t line;
    uint32_t column;
    PerfViewRole role;
    HlFrameId id; /* HL_NONE if it is no function */
} Frame;

typedef struct {
    HlBuilder *builder;
    GStringChunk *strings; /* equal ones are one pointer */
    GArray *frames;
    GHashTable *processes; /* the name of its frame, or NULL -> HlProcessId */
    GHashTable *metrics;   /* "unit name" -> HlMetricId */
    guint *depths;         /* for events.c, by HlFrameId; all 0 between profiles */
    bool is_from_py_spy;
    bool has_times;
    uint64_t n_stray_closes;
    const char *fault; /* the first, or NULL */
} Reader;

/* What the frames that are no functions say about a stack. Each is a frame's name, or NULL. */
typedef struct {
    const char *process;
    const char *thread;
    const char *state;
} Setting;

typedef struct {
    HlStackHandle stack;
    const char *state;
    double start; /* in the profile's unit, as is the weight */
    double weight;
} Sample;

static inline void note_fault(Reader *reader, const char *fault)
{
    reader->fault = reader->fault ? reader->fault : fault;
}

/* --- frames.c --- */

/* Reads the items of an array that has been entered. */
void read_frames(Reader *reader, HlJson *json);

/* Gives each its role and its id. `exporter` names the program that wrote the file, or is "". */
void add_frames(Reader *reader, const char *exporter);

/* NULL, with a fault, for a wrong index. */
static inline const Frame *get_frame(Reader *reader, double index)
{
    if (index >= 0 && index < reader->frames->len)
        return &g_array_index(reader->frames, Frame, (guint)index);
    note_fault(reader, _("It refers to a frame that it does not hold."));
    return NULL;
}

void update_setting(Setting *setting, const Frame *frame);

/* --- py-spy.c --- */

bool py_spy_is_process(const Frame *frame);

/* For a thread that runs no Python function, as when the interpreter starts or ends. */
HlStackHandle py_spy_add_bare_stack(Reader *reader);

/* `process` is the name of the innermost such frame, or NULL. Returns HL_NONE for a thread that is
 * to be left out. */
HlThreadId py_spy_add_thread(Reader *reader, const char *process, const char *profile);

/* --- events.c --- */

typedef struct {
    double at;
    const Frame *frame;
    bool opens;
} Event;

/* Appends the items of an array that has been entered. */
void read_events(Reader *reader, HlJson *json, GArray *events);

/* Appends a Sample for each stretch in which a frame is open. Those left open last until `end`. */
void replay_events(Reader *reader, GArray *events, double end, GArray *samples, Setting *setting);
