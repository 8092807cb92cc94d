/* The storage behind a profile. The builder fills it in, then hands it over. */
#pragma once

#include "model/bodies.h"

#include <hotloupe-host/profile.h>
#include <hotloupe/runtimes.h>

typedef struct {
    HlMetric metric; /* its columns point into the vectors once the profile is finished */
    HlVector time_ns;
    HlVector thread;
    HlVector stack; /* handles until then */
    HlVector weight;
    HlVector cpu;
    HlVector labels; /* empty until a sample has some */
    HlVector freed_ns;
} HlMetricStore;

typedef struct {
    HlCounter counter;
    HlVector time_ns;
    HlVector value;
} HlCounterStore;

typedef struct {
    HlSchedule schedule;
    HlVector time_ns;
    HlVector state;
    HlVector waker;
    HlVector waker_stack;
} HlScheduleStore;

struct HlProfile {
    HlStrings *strings;
    const char *format;
    char *path;
    const char *member;       /* of the archive at `path`, or NULL */
    bool is_member_chosen;    /* by the user */
    GPtrArray *other_members; /* that are traces too */
    int64_t duration_ns;
    bool walks_frame_pointers;
    bool has_exit_status;
    int64_t exit_status;
    HlVector processes;  /* HlProcess */
    HlVector threads;    /* HlThread */
    HlVector schedules;  /* HlScheduleStore, for each thread or for none */
    HlVector modules;    /* HlModule */
    HlVector frames;     /* HlFrame */
    HlVector stacks;     /* HlStack */
    HlVector metrics;    /* HlMetricStore */
    HlVector markers;    /* HlMarker */
    HlVector fields;     /* HlField, of all markers in the order that they were added */
    HlVector numbers;    /* HlFieldNumber, of those markers that have any */
    HlVector counters;   /* HlCounterStore */
    HlVector categories; /* const char *, after the built-in ones */
    HlVector notes;      /* HlNote */
    HlVector transfers;  /* HlTransfer */
    HlMachine machine;
    struct HlEventStore *events;        /* or NULL */
    struct HlEventStore *marker_events; /* made when first needed */

    GPtrArray *bodies;     /* HlStoredBody, by their number less 1 */
    GPtrArray *label_sets; /* GBytes of HlField, by HlLabelsId less 1 */

    HlModuleId *first_copies;           /* for each module; see hl_profile_get_first_copy() */
    HlVector missed_binaries;           /* HlModuleId: the importer asked for these in vain */
    HlCategoryId *rule_categories;      /* for each rule of category-rules.c */
    struct HlMarkerIndex *marker_index; /* made when first needed */

    /* Profiles of one live recording may start at different times of its clock. */
    int recording; /* a number that they share; 0 for any other profile */
    int64_t origin_ns;

    HlAttachment name_cache;

    /* The rest of a .hotloupe file. */
    HlAttachment saved_symbols;
    HlAttachment saved_sources;
    HlAttachment saved_work;
};

HlProfile *hl_profile_new(const char *format, const char *path);

/* NULL if the frame lies in none. */
static inline const HlStoredBody *hl_profile_get_body(const HlProfile *profile,
                                                      const HlFrame *frame)
{
    return frame->body ? profile->bodies->pdata[frame->body - 1] : NULL;
}

/* The runtime that most likely made a module's code: the last that was loaded before it. */
HlRuntime hl_profile_find_runtime(const HlProfile *profile, HlModuleId jit);

/* Whether it has both the interpreter and the functions that it ran. */
bool hl_profile_has_python_scripts(const HlProfile *profile);

/* The category of a module that the trace gives none. */
HlCategoryId hl_module_judge_category(const HlModule *module);

/* The category that the rule files give a function, or else `fallback`. */
HlCategoryId hl_function_judge_category(const HlProfile *profile, const char *name,
                                        HlModuleId module, HlCategoryId fallback);

/* The HlTimeRange of each, on the thread with the most markers of this name. A marker that lasts is
 * a frame, and an instant starts one. `processes` has a byte for each, and only those that have it
 * set count. */
GArray *hl_profile_list_drawn_frames(const HlProfile *profile, const char *name,
                                     const bool *processes);

/* Of a thread's markers with this name, which is the profile's own copy, the one that holds a
 * moment and lies around `n_inner` others that do; or HL_NONE. */
HlMarkerId hl_profile_find_marker_around(const HlProfile *profile, HlThreadId thread,
                                         const char *name, int64_t time_ns, uint32_t n_inner);

static inline bool hl_profiles_are_of_one_recording(const HlProfile *a, const HlProfile *b)
{
    return a->recording != 0 && a->recording == b->recording;
}

/* The same stretch of a live recording in another profile of it, which may not hold all of it. */
HlTimeRange hl_profile_match_range(const HlProfile *profile, HlTimeRange range,
                                   const HlProfile *other);

static inline bool hl_metric_is_of_scopes(const HlMetric *metric)
{
    return metric->has_spans && g_str_equal(metric->name, HL_METRIC_SCOPES);
}
