/* Making snapshots, and what hosts read from them beyond what views do. Any thread. */
#pragma once

#include <hotloupe-host/comparison.h>
#include <hotloupe/analysis.h>
#include <hotloupe/plugin.h>

#define HL_LAST_STEP_KIND HL_STEP_PATH_OF

/* A filter is a GPtrArray of HlStep that never changes once it is made. */
HL_API GPtrArray *hl_filter_new(void);

/* The filter that a new recording starts with. Where Python has named its functions, it folds the
 * interpreter's own into them. Otherwise it is empty. */
HL_API GPtrArray *hl_filter_new_for_recording(const HlProfile *profile);

/* A copy with the step at `index` replaced. NULL removes it; an index past the end appends. */
HL_API GPtrArray *hl_filter_replace(const GPtrArray *filter, guint index, const HlStep *step);

/* A copy of the first `count` steps. */
HL_API GPtrArray *hl_filter_new_prefix(const GPtrArray *filter, guint count);

/* A step's flag on the command line, and its name for people. For those that work on stacks. */
HL_API const char *hl_step_kind_get_flag(HlStepKind kind);
HL_API const char *hl_step_kind_get_name(HlStepKind kind);
HL_API bool hl_step_kind_has_pattern(HlStepKind kind);

/* Whether what the step does depends on which samples the steps before it have left, so that no
 * step may move across it. */
HL_API bool hl_step_depends_on_earlier(const HlStep *step);

/* Fails with what is wrong with the step's pattern or number, and where. */
HL_API bool hl_step_check(const HlStep *step, GError **error);

/* Steps that are one click away. Their labels are untranslated. */
typedef struct {
    const char *id;
    HlStep step;
} HlPreset;

/* The list ends with a NULL id. */
HL_API const HlPreset *hl_list_presets(void);

/* Reads "1.5s" or "200ms", in any locale. */
HL_API bool hl_parse_time(const char *text, int64_t *time_ns);

/* A search that ignores case, or NULL with an error for a wrong regular expression. */
HL_API GRegex *hl_search_new(const char *text, bool is_regex, GError **error);

typedef struct {
    HlSymbols *symbols;
    HlMetricId metric;
    bool count;          /* each sample weighs 1 */
    GPtrArray *filter;   /* or NULL */
    HlTimeRange preview; /* empty for none */
    GRegex *search;      /* or NULL */
    GPtrArray
        *marks; /* or NULL; as a filter, of steps whose `pattern` gets the category `number` */
    HlComparison *comparison; /* or NULL */
    bool expects_lines; /* a view will ask for hl_snapshot_list_own_lines(). It changes no result */
} HlQuery;

/* The same filter for another profile, whose processes and threads are found by name. */
HL_API GPtrArray *hl_filter_match_tasks(const GPtrArray *filter, const HlProfile *profile,
                                        const HlProfile *other);

/* The query's metric in another profile: by name, else CPU time for CPU time, else the one that
 * opens first for the one that does; else HL_NONE. */
HL_API HlMetricId hl_query_find_metric(const HlQuery *query, const HlProfile *other);

/* Answers a query. What `previous` and the recent snapshots of its tree have worked out is shared,
 * not done again. It may be NULL. */
HL_API HlSnapshot *hl_snapshot_new(const HlQuery *query, HlSnapshot *previous,
                                   GCancellable *cancellable, GError **error);

HL_API const HlQuery *hl_snapshot_get_query(const HlSnapshot *snapshot);
HL_API HlChanges hl_snapshot_compare(const HlSnapshot *before, const HlSnapshot *after);

/* The weight that reaches a step of the filter. Past the last step, the weight that is kept. */
HL_API int64_t hl_snapshot_get_weight_before_step(const HlSnapshot *snapshot, guint index);

/* The part of that which the step gave to another function as its self weight. */
HL_API int64_t hl_snapshot_get_weight_moved_by_step(const HlSnapshot *snapshot, guint index);

/* The shell command that prints this view of the snapshot. `arguments`, which may be NULL, go last.
 */
HL_API char *hl_snapshot_spell_command(const HlSnapshot *snapshot, const char *view,
                                       const char *const *arguments);

/* The files that the snapshot was made from, which no export may overwrite. */
HL_API GStrv hl_snapshot_list_inputs(const HlSnapshot *snapshot);

/* The step that left nothing, or NULL. */
HL_API const HlStep *hl_snapshot_find_emptying_step(const HlSnapshot *snapshot);

typedef struct {
    uint32_t id; /* of a process or a thread */
    uint32_t n_markers;
    int64_t unfiltered; /* its weight in the whole trace */
    int64_t total;      /* and under the filter */
} HlRankedTask;

/* All processes or all threads, as HlRankedTask, heaviest in the whole trace first. */
HL_API GArray *hl_snapshot_rank_tasks(const HlSnapshot *snapshot, HlStepKind kind);

/* The modules on the stacks that the filter keeps, as HlRankedModule, heaviest first. */
HL_API GArray *hl_snapshot_rank_modules(const HlSnapshot *snapshot);

/* How many samples make up a weight, or -1 if their weights differ. */
HL_API int64_t hl_snapshot_count_samples(const HlSnapshot *snapshot, int64_t weight);

#define HL_ACTIVITY_BINS 52
#define HL_ACTIVITY_BATCH 32

typedef struct {
    int64_t bins[HL_ACTIVITY_BINS];
} HlActivity;

/* When each of up to HL_ACTIVITY_BATCH functions was on the stack, over the filter's span. */
HL_API void hl_snapshot_sum_activity(const HlSnapshot *snapshot, const HlFunctionId *functions,
                                     uint32_t count, HlActivity *activities);

typedef struct {
    GArray *functions; /* HlFunctionId, of those with weight, heaviest first */
    int64_t weight;    /* of the samples with any of them on their stack */
    bool gave_up;      /* the pattern backtracked without end */
} HlMatches;

HL_API const HlMatches *hl_snapshot_get_matches(const HlSnapshot *snapshot);

/* The same for a step's pattern. The caller frees `functions` unless it is NULL. */
HL_API bool hl_snapshot_match_step(const HlSnapshot *snapshot, const HlStep *step,
                                   HlMatches *result, GError **error);

/* The functions that a person may mean by `name`, as HlFunctionId, heaviest first. It is a label,
 * or else a name whose parameter list may be left out. "MODULE!" may stand before either. */
HL_API GArray *hl_snapshot_list_named_functions(const HlSnapshot *snapshot, const char *name);

/* The first of those, or HL_NONE. */
HL_API HlFunctionId hl_snapshot_find_function(const HlSnapshot *snapshot, const char *name);

/* A name by which those two find just this function. */
HL_API char *hl_snapshot_dup_unique_name(const HlSnapshot *snapshot, HlFunctionId function);

/* A sentence on what an export of the snapshot leaves out, or NULL if that is nothing of note. */
HL_API char *hl_snapshot_describe_export_losses(const HlSnapshot *snapshot,
                                                const HlExporter *exporter);

/* What to do about a metric that has no samples, as a sentence. */
HL_API const char *hl_profile_advise_on_no_samples(const HlProfile *profile);

/* In a comparison of two runs, one whose file does not tell how many samples it has; or NULL. */
HL_API const HlProfile *hl_snapshot_find_uncounted_run(const HlSnapshot *snapshot);

/* The weight whose stack is whole and whose running function has a name. */
HL_API int64_t hl_snapshot_sum_sound_weight(const HlSnapshot *snapshot);

/* "CPU time" where that is unambiguous, else the metric's name. */
HL_API const char *hl_metric_get_label(const HlProfile *profile, const HlMetric *metric);
