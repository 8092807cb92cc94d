/* The stack chart: each thread's calls in order of time. Its table has a row for each sample. */
#include "index.h"

#include <glib/gi18n-lib.h>

enum {
    TIME,
    THREAD,
    TID,
    WEIGHT,
    FUNCTION,
};

static HlSubject get_subject(void *snapshot, uint32_t row)
{
    return (HlSubject){HL_SUBJECT_NODE, hl_snapshot_get_samples(snapshot)->node[row]};
}

static void get_cell(void *snapshot, uint32_t row, uint32_t column, HlCell *cell)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    if (column == TIME)
        cell->number = samples->time_ns[row];
    else if (column == THREAD)
        cell->text = hl_profile_get_thread(profile, samples->thread[row])->name;
    else if (column == TID)
        cell->number = hl_profile_get_thread(profile, samples->thread[row])->tid;
    else if (column == WEIGHT)
        cell->number = samples->weight[row];
    else
        cell->number = hl_snapshot_get_tree(snapshot)->function[samples->node[row]];
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject};
    HlTable *table =
        hl_table_new_lazy(snapshot, hl_snapshot_get_samples(snapshot)->count, &source, snapshot);
    hl_table_add_column(table, "time", _("Time"), HL_COLUMN_TIME);
    hl_table_add_column(table, "thread", _("Thread"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "tid", _("TID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "weight", _("Weight"), HL_COLUMN_AMOUNT);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_set_sorted_by(table, "time");
    return table;
}

static void *create(HlView *view)
{
    return hl_lanes_new(view, &stack_source);
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "stack-chart",
    .name = N_("Stack Chart"),
    .description = N_("Each thread’s calls in order of time"),
    .options = (const HlOption *const[]){HL_ALL_FRAMES_OPTION, NULL},
    .actions = (const HlAction *const[]){HL_ZOOM_ACTIONS, NULL},
    .make_table = make_table,
    .create = create,
    HL_LANES_CALLBACKS,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "stack-chart",
    .name = N_("Stack Chart"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
