/* Making snapshots, and what hosts read from them beyond what views do. Any thread. */
#pragma once

#include <hotloupe-host/symbolizer.h>
#include <hotloupe/analysis.h>

/* A filter is a GPtrArray of HlStep that never changes once it is made. */
HL_API GPtrArray *hl_filter_new(void);

/* A copy with the step at `index` replaced. NULL removes it; an index past the end appends. */
HL_API GPtrArray *hl_filter_replace(const GPtrArray *filter, guint index, const HlStep *step);

/* "8.00 – 20.00 s", "5 of 23 threads" */
HL_API char *hl_step_describe(const HlStep *step, const HlProfile *profile);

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
} HlQuery;

/* Answers a query. What `previous` already worked out is shared, not done again; it may be NULL. */
HL_API HlSnapshot *hl_snapshot_new(const HlQuery *query, HlSnapshot *previous,
                                   GCancellable *cancellable, GError **error);

HL_API const HlQuery *hl_snapshot_get_query(const HlSnapshot *snapshot);
HL_API HlChanges hl_snapshot_compare(const HlSnapshot *before, const HlSnapshot *after);

/* The weight that reaches a step of the filter. Past the last step, the weight that is kept. */
HL_API int64_t hl_snapshot_get_weight_before_step(const HlSnapshot *snapshot, guint index);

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

typedef struct {
    GArray *functions; /* HlFunctionId, of those with weight, heaviest first */
    int64_t weight;    /* of the samples with any of them on their stack */
    bool gave_up;      /* the pattern backtracked without end */
} HlMatches;

HL_API const HlMatches *hl_snapshot_get_matches(const HlSnapshot *snapshot);

/* The heaviest function of that name, whose parameter list may be left out; or HL_NONE. */
HL_API HlFunctionId hl_snapshot_find_function(const HlSnapshot *snapshot, const char *name);

/* Everything that could mislead, as HlNote: the trace's own notes, then what the symbols and the
 * filtered samples show. */
HL_API GPtrArray *hl_snapshot_list_notes(const HlSnapshot *snapshot);

/* The weight whose stack is whole and whose running function has a name. */
HL_API int64_t hl_snapshot_sum_sound_weight(const HlSnapshot *snapshot);

/* "CPU time" where that is unambiguous, else the metric's name. */
HL_API const char *hl_metric_get_label(const HlProfile *profile, const HlMetric *metric);
