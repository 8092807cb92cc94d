/* See side-metrics.h. */
#include "side-metrics.h"

#include <glib/gi18n-lib.h>

static const char *get_choice(const HlOptions *options)
{
    return hl_options_get_text(options, "with");
}

static bool is_wanted(const HlMetric *metric, const char *choice)
{
    return g_str_equal(choice, metric->name) || (g_str_equal(choice, "all") && metric->count > 0);
}

SideMetrics *side_metrics_new(HlSnapshot *snapshot, const HlOptions *options,
                              GCancellable *cancellable)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const char *choice = get_choice(options);
    g_autoptr(SideMetrics) self = g_new0(SideMetrics, 1);
    self->metrics = g_new0(SideMetric, hl_profile_count_metrics(profile) + 1);
    for (HlMetricId id = 0; *choice && id < hl_profile_count_metrics(profile); id++) {
        const HlMetric *metric = hl_profile_get_metric(profile, id);
        if (metric == hl_snapshot_get_metric(snapshot) || !is_wanted(metric, choice))
            continue;
        HlSnapshot *other = g_cancellable_is_cancelled(cancellable)
                                ? NULL
                                : hl_snapshot_new_for_metric(snapshot, id);
        if (!other)
            return NULL;
        if (self->count == 0)
            self->metrics[self->count++].snapshot = hl_snapshot_ref(snapshot);
        self->metrics[self->count++].snapshot = other;
    }
    return g_steal_pointer(&self);
}

void side_metrics_free(SideMetrics *self)
{
    for (uint32_t i = 0; i < self->count; i++) {
        hl_snapshot_unref(self->metrics[i].snapshot);
        g_free(self->metrics[i].costs);
    }
    g_free(self->metrics);
    g_free(self);
}

void side_metrics_set_items(SideMetrics *self, uint32_t n_items)
{
    for (uint32_t i = 0; i < self->count; i++)
        self->metrics[i].costs = g_new0(HlCost, n_items);
}

GPtrArray *side_metrics_list_codes(const SideMetrics *self, HlCode *code)
{
    GPtrArray *codes = g_ptr_array_new_with_free_func((GDestroyNotify)hl_code_unref);
    g_ptr_array_add(codes, hl_code_ref(code));
    for (uint32_t i = 1; i < self->count; i++)
        g_ptr_array_add(codes, hl_code_new_for_metric(code, self->metrics[i].snapshot));
    return codes;
}

const char *side_metric_get_name(const SideMetric *metric)
{
    return hl_snapshot_counts_samples(metric->snapshot)
               ? hl_snapshot_get_metric(metric->snapshot)->name
               : hl_snapshot_get_metric_label(metric->snapshot);
}

void side_metrics_add_self_columns(const SideMetrics *self, HlTable *table)
{
    for (uint32_t i = 1; i < self->count; i++) {
        const SideMetric *metric = &self->metrics[i];
        HlUnit unit = hl_snapshot_get_unit(metric->snapshot);
        g_autofree char *key =
            g_strconcat("self:", hl_snapshot_get_metric(metric->snapshot)->name, NULL);
        /* Translators: a column's title, such as "Self", then the name of a metric. */
        g_autofree char *title =
            g_strdup_printf(_("%s %s"), _("Self"), side_metric_get_name(metric));
        hl_table_add_column(table, key, title,
                            unit == HL_UNIT_NANOSECONDS ? HL_COLUMN_DURATION
                            : unit == HL_UNIT_BYTES     ? HL_COLUMN_BYTES
                                                        : HL_COLUMN_COUNT);
    }
}

void side_metrics_add_columns(HlTable *table, const HlOptions *options, const char *key)
{
    hl_table_add_other_metrics(table, get_choice(options), key);
}

int64_t side_metrics_weigh(const SideMetrics *self, uint32_t item, const HlSnapshot *snapshot)
{
    for (uint32_t i = 0; i < self->count; i++) {
        if (hl_snapshot_get_metric(self->metrics[i].snapshot) == hl_snapshot_get_metric(snapshot))
            return self->metrics[i].costs[item].total;
    }
    return 0;
}
