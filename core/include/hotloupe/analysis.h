/* What the user is asking of a profile: the metric, the filter, the selection, the search and the
 * visible time. All views of a profile share one analysis and never talk to each other: a view
 * changes the analysis, and every view hears of it through `update`.
 *
 * Use it only on the thread that calls the views. Queries run on a worker, so a change to the
 * filter shows in the snapshot a little later. */
#pragma once

#include <hotloupe/events.h>
#include <hotloupe/snapshot.h>

G_BEGIN_DECLS

typedef struct _HlAnalysis HlAnalysis;

typedef enum {
    HL_CHANGE_TREE = 1 << 0, /* node ids mean something else; implies the next two */
    HL_CHANGE_SAMPLES =
        1 << 1, /* the filter, metric, baseline or a mark changed; implies the next */
    HL_CHANGE_WEIGHTS = 1 << 2, /* also each move of a previewed range */
    HL_CHANGE_MATCHES = 1 << 3,
    HL_CHANGE_SELECTION = 1 << 4, /* the selected function, call path, marker or event */
    HL_CHANGE_RANGE = 1 << 5,     /* the selected time range */
    HL_CHANGE_VISIBLE_TIME = 1 << 6,
    HL_CHANGE_OPTIONS = 1 << 7,  /* of this view */
    HL_CHANGE_VIEWPORT = 1 << 8, /* this view's size or scroll position */
    HL_CHANGE_SPOT = 1 << 9,     /* the selected spot, or the marked ones */
} HlChanges;

/* --- Selection. Selecting never filters. --- */

/* Selects a function wherever it is called. HL_NONE selects nothing. */
HL_API void hl_analysis_select_function(HlAnalysis *analysis, HlFunctionId function);

/* Selects one call path of the current snapshot, and the function at its end. */
HL_API void hl_analysis_select_node(HlAnalysis *analysis, HlNodeId node);

/* Selects a marker in place of a function, and its time as the range. HL_NONE selects neither. */
HL_API void hl_analysis_select_marker(HlAnalysis *analysis, HlMarkerId marker);

/* The same for an event of hl_profile_get_events(). */
HL_API void hl_analysis_select_event(HlAnalysis *analysis, HlEventId event);

/* Each is HL_NONE if there is none. */
HL_API HlEventId hl_analysis_get_selected_event(HlAnalysis *analysis);
HL_API HlMarkerId hl_analysis_get_selected_marker(HlAnalysis *analysis);
HL_API HlFunctionId hl_analysis_get_selected_function(HlAnalysis *analysis);
HL_API HlNodeId hl_analysis_get_selected_node(HlAnalysis *analysis);

/* A place in code: a line, some instructions, or both. */
typedef struct {
    const char *file; /* or NULL */
    uint32_t line;
    HlModuleId module; /* of the instructions */
    uint64_t start;    /* their addresses; equal if there are none */
    uint64_t end;
} HlSpot;

/* Compares instructions if both have some, and else lines. */
HL_API bool hl_spots_touch(const HlSpot *a, const HlSpot *b);

/* The spot goes with the selected function, and is copied. NULL selects none. */
HL_API void hl_analysis_select_spot(HlAnalysis *analysis, const HlSpot *spot);

/* NULL if there is none. It lasts until the selection changes. */
HL_API const HlSpot *hl_analysis_get_selected_spot(HlAnalysis *analysis);

/* Takes off the marks that touch the spot, or if there are none, marks it. */
HL_API void hl_analysis_toggle_spot_mark(HlAnalysis *analysis, const HlSpot *spot);
HL_API bool hl_analysis_is_spot_marked(HlAnalysis *analysis, const HlSpot *spot);

/* An empty range selects none. With `preview`, weights are that range's until the next call without
 * it: pass it while a drag lasts. */
HL_API void hl_analysis_select_range(HlAnalysis *analysis, HlTimeRange range, bool preview);
HL_API HlTimeRange hl_analysis_get_selected_range(HlAnalysis *analysis);

/* The zoom that views with a time axis share. It is kept inside the filter's span. */
HL_API void hl_analysis_set_visible_time(HlAnalysis *analysis, HlTimeRange range);
HL_API HlTimeRange hl_analysis_get_visible_time(HlAnalysis *analysis);

/* --- Filter --- */

typedef enum {
    HL_STEP_PROCESSES, /* keeps the samples of `ids` */
    HL_STEP_THREADS,
    HL_STEP_TIME, /* keeps the samples in `range` */

    /* These work on stacks. docs/filters.md defines them, and the syntax of `pattern`. */
    HL_STEP_INCLUDE,
    HL_STEP_EXCLUDE,
    HL_STEP_SELF,
    HL_STEP_FOCUS,
    HL_STEP_FOCUS_PATH, /* `pattern` lists one for each call from the root down */
    HL_STEP_FOLD,
    HL_STEP_COLLAPSE,
    HL_STEP_GROUP,
    HL_STEP_COLLAPSE_RECURSION,
    HL_STEP_FOLD_UNDER, /* `number` is a percentage */
    HL_STEP_CPUS,       /* keeps the samples taken on the processors `ids` */

    /* Keeps the time of all markers that are named `pattern`, on every thread. */
    HL_STEP_DURING,

    /* Keeps the slowest twentieth of the frames that the markers named `pattern` make, or with
     * `hides`, the typical ones: the middle half. */
    HL_STEP_SLOWEST,

    /* Keeps the samples that have the label `pattern`, or with `hides`, the others. The pattern is
     * "KEY=VALUE", or "KEY" for any value. */
    HL_STEP_LABEL,

    /* Makes one function of all the instances of each template. */
    HL_STEP_MERGE_TEMPLATES,

    /* Keeps each thread's time on the critical path of the thread whose id or name is `pattern`. */
    HL_STEP_PATH_OF,
} HlStepKind;

typedef struct {
    size_t size;
    HlStepKind kind;
    bool hides;    /* keep the opposite; for processes, threads, frames and labels */
    bool disabled; /* the step stays in the list and does nothing */
    uint32_t n_ids;
    const uint32_t *ids;
    HlTimeRange range;
    const char *pattern;
    double number;
    const char *label; /* what to call it in place of its pattern, or NULL */
} HlStep;

/* Copies the step to the end of the filter. A time step takes the place of the selected range. */
HL_API void hl_analysis_add_step(HlAnalysis *analysis, const HlStep *step);

/* The steps of a snapshot's filter, in order. Any thread. */
HL_API uint32_t hl_snapshot_count_steps(const HlSnapshot *snapshot);
HL_API const HlStep *hl_snapshot_get_step(const HlSnapshot *snapshot, uint32_t index);

/* "8.00 – 20.00 s", "5 of 23 threads" */
HL_API char *hl_step_describe(const HlStep *step, const HlProfile *profile);

/* A plugin's own question about the same trace, which changes nothing that the user sees: any
 * metric, under these steps in place of the filter. `steps` ends in NULL. Samples count as 1 if
 * they do for the user. There is no search, preview or baseline. Function ids are shared with
 * `snapshot`. It is slow enough to belong on a worker. */
HL_API HlSnapshot *hl_snapshot_new_with_steps(HlSnapshot *snapshot, HlMetricId metric,
                                              const HlStep *const *steps, GCancellable *cancellable,
                                              GError **error);

/* Patterns that match just this. */
HL_API char *hl_pattern_for_function(const HlSnapshot *snapshot, HlFunctionId function);
HL_API char *hl_pattern_for_path(const HlSnapshot *snapshot,
                                 HlNodeId node);    /* for HL_STEP_FOCUS_PATH */
HL_API char *hl_pattern_for_file(const char *path); /* the functions of a source file */
HL_API char *hl_pattern_for_module(const HlProfile *profile, HlModuleId module);
HL_API char *hl_pattern_for_category(const HlProfile *profile, HlCategoryId category);

G_END_DECLS
