/* Starts and stops an analysis's comparison. One of frames goes with a step that keeps the slowest.
 */
#include "analysis/analysis-private.h"

/* The index of the step that keeps the slowest frames, or the filter's length. */
static guint find_slowest_step(const GPtrArray *filter)
{
    guint index = 0;
    while (index < filter->len && ((HlStep *)filter->pdata[index])->kind != HL_STEP_SLOWEST)
        index++;
    return index;
}

static bool compares_frames(const HlComparison *comparison)
{
    return comparison && comparison->kind == HL_BASELINE_TYPICAL;
}

void hl_analysis_compare(HlAnalysis *analysis, const HlComparison *wanted)
{
    const GPtrArray *filter = analysis->query.filter;
    g_autoptr(HlComparison) comparison = wanted ? hl_comparison_new(wanted) : NULL;
    bool loses_step = compares_frames(analysis->query.comparison) && !compares_frames(wanted) &&
                      find_slowest_step(filter) < filter->len;
    g_autoptr(GPtrArray) without =
        loses_step ? hl_filter_replace(filter, find_slowest_step(filter), NULL) : NULL;
    hl_analysis_set_comparison(analysis, comparison);
    if (without)
        hl_analysis_set_filter(analysis, without);
}

void hl_analysis_compare_frames(HlAnalysis *analysis, const char *marker)
{
    const GPtrArray *filter = analysis->query.filter;
    g_autoptr(GPtrArray) slowest =
        hl_filter_replace(filter, find_slowest_step(filter),
                          &(HlStep){sizeof(HlStep), HL_STEP_SLOWEST, .pattern = marker});
    hl_analysis_set_filter(analysis, slowest);
    hl_analysis_compare(analysis, &(HlComparison){HL_BASELINE_TYPICAL, HL_SCALE_RATE});
}

void hl_analysis_check_baseline(HlAnalysis *self)
{
    if (compares_frames(self->query.comparison) &&
        find_slowest_step(self->query.filter) == self->query.filter->len)
        g_clear_pointer(&self->query.comparison, hl_comparison_unref);
}
