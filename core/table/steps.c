/* The filter steps that a row gives for itself. */
#include "table/table-private.h"

#include <hotloupe-host/analysis.h>

struct HlSteps {
    GPtrArray *filter;
};

void hl_steps_add(HlSteps *steps, const HlStep *step)
{
    g_autoptr(GPtrArray) before = steps->filter;
    steps->filter = hl_filter_replace(before, G_MAXUINT, step);
}

GPtrArray *hl_table_list_steps(const HlTable *table, uint32_t row)
{
    HlOutlineRow place = hl_table_get_outline_row(table, row);
    const HlTable *owner = place.table;
    HlSteps steps = {hl_filter_new()};
    HlTimeRange range = hl_table_get_range(table, row);
    if (!owner->source.list_steps && range.start_ns < range.end_ns)
        hl_steps_add(&steps, &(HlStep){sizeof(HlStep), HL_STEP_TIME, .range = range});
    else if (!owner->source.list_steps ||
             !owner->source.list_steps(owner->data,
                                       owner->order ? owner->order[place.row] : place.row, &steps))
        g_clear_pointer(&steps.filter, g_ptr_array_unref);
    return steps.filter;
}

void hl_analysis_add_steps(HlAnalysis *analysis, const GPtrArray *more)
{
    HlSteps steps = {g_ptr_array_ref(hl_analysis_get_query(analysis)->filter)};
    for (guint i = 0; i < more->len; i++)
        hl_steps_add(&steps, more->pdata[i]);
    hl_analysis_set_filter(analysis, steps.filter);
    g_ptr_array_unref(steps.filter);
}
