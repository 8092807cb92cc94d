/* Other metrics beside the chosen one in the views of code, as the option HL_WITH_OPTION asks.
 *
 * A view numbers its *items*, such as lines or instructions, and weighs them in each metric on a
 * worker. After that nothing changes. The weights serve its table, and columns on its sheet. */
#pragma once

#include <hotloupe/sheet.h>

typedef struct {
    HlSnapshot *snapshot; /* under the same filter as the chosen metric's */
    HlCost *costs;        /* for each item. Ratios are of totals */
    int64_t whole;        /* what shares are of */
} SideMetric;

/* The chosen metric is the first. Without others there is none at all. */
typedef struct {
    uint32_t count;
    SideMetric *metrics;
} SideMetrics;

/* NULL if it is cancelled, or if memory runs out. */
SideMetrics *side_metrics_new(HlSnapshot *snapshot, const HlOptions *options,
                              GCancellable *cancellable);
void side_metrics_free(SideMetrics *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideMetrics, side_metrics_free)

/* Gives each metric so many costs of zero. */
void side_metrics_set_items(SideMetrics *self, uint32_t n_items);

/* An HlCode for each metric, with the instructions of `code`, which is the first. */
GPtrArray *side_metrics_list_codes(const SideMetrics *self, HlCode *code);

/* Adds a column "self:METRIC" for each metric but the first. Their cells are the `self` of `costs`.
 */
void side_metrics_add_self_columns(const SideMetrics *self, HlTable *table);

/* Adds the columns that repeat `key`, with ratios. The table's `weigh` must call the function
 * below, which gives an item's total. */
void side_metrics_add_columns(HlTable *table, const HlOptions *options, const char *key);
int64_t side_metrics_weigh(const SideMetrics *self, uint32_t item, const HlSnapshot *snapshot);

/* What people call a metric. */
const char *side_metric_get_name(const SideMetric *metric);
