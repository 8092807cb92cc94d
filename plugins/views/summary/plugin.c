/* The view of the summary, and the summarizer of the findings that any profile can have. */
#include "findings.h"
#include "view.h"

#include <glib/gi18n-lib.h>

enum {
    KIND,
    MESSAGE,
    TOTAL,
    FUNCTION,
    FILE_NAME,
    LINE,
};

static const HlSummaryItem *get_item(void *items, uint32_t row)
{
    return ((GPtrArray *)items)->pdata[row];
}

static void get_cell(void *items, uint32_t row, uint32_t column, HlCell *cell)
{
    const HlSummaryItem *item = get_item(items, row);
    cell->text = column == KIND        ? item->kind
                 : column == MESSAGE   ? item->message
                 : column == FILE_NAME ? item->file
                                       : NULL;
    cell->number = column == TOTAL      ? item->total
                   : column == FUNCTION ? item->function
                   : column == LINE     ? item->line
                                        : 0;
    cell->label = column == TOTAL ? item->figure : NULL;
    cell->is_blank =
        (column == FUNCTION && item->function == HL_NONE) || (column == LINE && !item->line);
}

static HlSubject get_subject(void *items, uint32_t row)
{
    return summary_get_subject(get_item(items, row));
}

static void get_spot(void *items, uint32_t row, HlSpot *spot)
{
    *spot = (HlSpot){get_item(items, row)->file, get_item(items, row)->line, HL_NONE};
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject,
                                       (GDestroyNotify)g_ptr_array_unref, .get_spot = get_spot};
    GPtrArray *items = hl_snapshot_summarize(snapshot, cancellable);
    HlTable *table = hl_table_new_lazy(snapshot, items->len, &source, items);
    hl_table_add_column(table, "kind", _("Kind"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "message", _("Finding"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "file", _("File"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    static const char *const in_message[] = {"kind", "function", "file", "line"};
    for (size_t i = 0; i < G_N_ELEMENTS(in_message); i++)
        hl_table_hide_column(table, in_message[i]);
    hl_table_set_sorted_by(table, "total");
    return table;
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "summary",
    .name = N_("Summary"),
    .description = N_("Where the time went, in a few sentences"),
    .make_table = make_table,
    .create = summary_create,
    .destroy = summary_destroy,
    .update = summary_update,
    .draw = summary_draw,
    .event = summary_handle_event,
    .hit_test = summary_hit_test,
    .get_focus = summary_get_focus,
    .flags = HL_VIEW_WANTS_MOTION | HL_VIEW_WANTS_LINES,
};

static void summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable)
{
    if (hl_snapshot_get_total(snapshot) == 0)
        return;
    findings_add_doubts(snapshot, summary);
    findings_add_lines(snapshot, summary);
    findings_add_lone_thread(snapshot, summary);
    findings_add_slow_frames(snapshot, summary);
}

static const HlSummarizer summarizer = {sizeof summarizer, "general", summarize};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "summary",
    .name = N_("Summary"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
    .summarizers = (const HlSummarizer *const[]){&summarizer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
