/* Columns that repeat one of a table's weights in the profile's other metrics, with ratios. */
#include "table/table-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/query.h>
#include <hotloupe/view.h>
#include <math.h>

#define ALL "all"

static const HlProfile *get_profile(const HlTable *table)
{
    return hl_snapshot_get_profile(table->snapshot);
}

void hl_list_other_metrics(HlSnapshot *snapshot, HlChoices *choices)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    uint32_t count = hl_profile_count_metrics(profile);
    hl_choices_add(choices, "", _("One Metric"));
    if (count > 1)
        hl_choices_add(choices, ALL, _("All Metrics"));
    for (HlMetricId id = 0; id < count && count > 1; id++) {
        const HlMetric *metric = hl_profile_get_metric(profile, id);
        g_autofree char *label =
            g_strdup_printf(_("With %s"), hl_metric_get_label(profile, metric));
        hl_choices_add(choices, metric->name, label);
    }
}

static const char *name_operand(const HlSnapshot *snapshot)
{
    return hl_metric_get_label(hl_snapshot_get_profile(snapshot), hl_snapshot_get_metric(snapshot));
}

static void add_columns(HlTable *table, uint32_t original, HlSnapshot *other)
{
    const HlColumn *column = hl_table_get_column(table, original);
    const char *name = hl_snapshot_get_metric(other)->name;
    bool is_rate = hl_snapshot_get_unit(table->snapshot) == HL_UNIT_NANOSECONDS &&
                   hl_snapshot_get_unit(other) != HL_UNIT_NANOSECONDS;
    g_autofree char *weight_key = g_strconcat(column->key, ":", name, NULL);
    g_autofree char *ratio_key = g_strconcat("ratio:", name, NULL);
    /* Translators: a column's title, such as "Self", then the name of a metric. */
    g_autofree char *weight_title = g_strdup_printf(_("%s %s"), column->title, name_operand(other));
    g_autofree char *ratio_title =
        /* Translators: the title of a ratio, such as "per cycles", beside "instructions". */
        is_rate ? g_strdup(_("per second"))
                : g_strdup_printf(_("per %s"), name_operand(table->snapshot));
    for (int is_ratio = 0; is_ratio < 2; is_ratio++) {
        hl_table_add_column(table, is_ratio ? ratio_key : weight_key,
                            is_ratio ? ratio_title : weight_title,
                            is_ratio ? HL_COLUMN_REAL : HL_COLUMN_WEIGHT);
        HlColumn *added = &g_array_index(table->columns, HlColumn, table->columns->len - 1);
        added->other = hl_snapshot_ref(other);
        added->original = original;
    }
}

void hl_table_add_other_metrics(HlTable *table, const char *choice, const char *key)
{
    uint32_t original = hl_table_find_column(table, key);
    g_return_if_fail(original != HL_NONE && table->snapshot && table->source.weigh);
    for (HlMetricId id = 0; *choice && id < hl_profile_count_metrics(get_profile(table)); id++) {
        const HlMetric *metric = hl_profile_get_metric(get_profile(table), id);
        bool is_wanted =
            g_str_equal(choice, metric->name) || (g_str_equal(choice, ALL) && metric->count > 0);
        g_autoptr(HlSnapshot) other = is_wanted && metric != hl_snapshot_get_metric(table->snapshot)
                                          ? hl_snapshot_new_for_metric(table->snapshot, id)
                                          : NULL;
        if (other)
            add_columns(table, original, other);
    }
}

/* Time counts in seconds, so that a ratio with it is a rate. */
static double weigh_operand(const HlTable *table, uint32_t row, const HlColumn *column,
                            const HlSnapshot *snapshot)
{
    return (double)table->source.weigh(table->data, row, column->original, snapshot) /
           (hl_snapshot_get_unit(snapshot) == HL_UNIT_NANOSECONDS ? 1e9 : 1);
}

void hl_table_get_other_cell(const HlTable *table, uint32_t row, const HlColumn *column,
                             HlCell *cell)
{
    if (column->type == HL_COLUMN_WEIGHT) {
        cell->number = table->source.weigh(table->data, row, column->original, column->other);
        return;
    }
    double divisor = weigh_operand(table, row, column, table->snapshot);
    cell->real = divisor > 0 ? weigh_operand(table, row, column, column->other) / divisor : NAN;
}
