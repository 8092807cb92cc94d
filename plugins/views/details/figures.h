/* All that the details say about a function, one call path of it, or the whole filter. */
#pragma once

#include <hotloupe/hotloupe.h>

typedef enum {
    CALLERS,
    CALLEES, /* the entry without a subject is the function's own code */
    THREADS,
    PATHS,   /* the entry without a subject sums those past the limit */
    STACK,   /* the picked call path, or else the heaviest, root first; a marker's, leaf first */
    MODULES, /* the entry without a subject is the code outside any module */
    CATEGORIES,
    N_LISTS,
} ListId;

typedef struct {
    HlSubject subject;
    int64_t weight;
    bool is_compared;
    HlDifference difference;
    const char *file; /* in the stack of a marker; or NULL */
    uint32_t line;
} Entry;

typedef struct {
    HlSnapshot *snapshot;
    HlFunctionId function;  /* or HL_NONE */
    HlNodeId node;          /* or HL_NONE */
    HlSubject moment;       /* a marker or an event, which has no weights; or nothing */
    const HlMarker *marker; /* that one, or NULL */
    HlMarker *event;        /* owns it if it is an event */
    GStrv recording;        /* see hl_machine_list_facts(); empty if anything is selected */

    int64_t total;
    int64_t self;
    uint32_t total_samples;
    uint32_t self_samples;
    uint32_t n_paths;
    bool is_compared; /* then the lists are of both sides, and those that cannot be are empty */
    HlDifference total_difference;
    HlDifference self_difference;
    GArray *lists[N_LISTS]; /* Entry; all but the stack heaviest first */
} Figures;

/* Takes the question. figures_compute() then answers it, on any thread. */
Figures *figures_new(HlSnapshot *snapshot, const HlOptions *options);
void figures_compute(Figures *figures);
void figures_compare(Figures *figures); /* what that does if there is a baseline */
void figures_free(Figures *figures);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figures, figures_free)

static inline bool figures_are_empty(const Figures *figures)
{
    return figures->total == 0 && figures->total_difference.before == 0;
}

static inline Entry figures_get_entry(const Figures *figures, ListId list, guint index)
{
    return g_array_index(figures->lists[list], Entry, index);
}

/* HL_NONE unless the subject is a function or a call path. */
HlFunctionId figures_get_function(const Figures *figures, HlSubject subject);

/* As people see it, and NULL for an entry without a subject. */
const char *figures_get_name(const Figures *figures, HlSubject subject);
