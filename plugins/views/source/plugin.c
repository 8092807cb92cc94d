/* A function's file with the weight of each line, loop and branch, and the same as a table. */
#include "hot-loops.h"
#include "view.h"

#include <glib/gi18n-lib.h>

static void add_row(HlTable *table, const Listing *listing, uint32_t index)
{
    static const char *const kinds[] = {
        [CONSTRUCT_LOOP] = "loop", [CONSTRUCT_BRANCH] = "branch", [CONSTRUCT_CASE] = "case"};
    const Line *line = listing_get_line(listing, index);
    const Part *part = listing_get_part(listing, line->part);
    size_t length = 0;
    const char *bytes = part->text ? text_get_line(part->text, line->number, &length) : NULL;
    g_autofree char *text = bytes ? g_utf8_make_valid(bytes, (gssize)length) : NULL;
    g_autofree char *warning =
        index == 0 || line[-1].part != line->part ? part_dup_warning(part) : NULL;
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE});
    hl_table_add_text(table, part->recorded);
    hl_table_add_number(table, line->number);
    hl_table_add_number(table, line->cost.self);
    hl_table_add_number(table, line->cost.total);
    if (line->bracket == HL_NONE) {
        hl_table_add_blank(table);
        hl_table_add_blank(table);
    } else {
        const Bracket *bracket = listing_get_bracket(listing, line->bracket);
        hl_table_add_text(table, kinds[bracket->construct.kind]);
        hl_table_add_number(table, bracket->total);
    }
    hl_table_add_text(table, text);
    hl_table_add_text(table, warning);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    HlCode *code = hl_code_new(snapshot, options, 0, cancellable);
    if (!code)
        return NULL;
    ListingUse use =
        hl_options_get_switch(options, "whole-file") ? LISTING_FOR_FILE : LISTING_FOR_FUNCTION;
    g_autoptr(Listing) listing = listing_new(code, use, NULL, cancellable);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "file", _("File"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "construct", _("Starts"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "construct_total", _("Its Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "text", _("Text"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "warning", _("Warning"), HL_COLUMN_TEXT);
    for (uint32_t i = 0; i < listing->lines->len; i++)
        add_row(table, listing, i);
    if (!listing_has_place(listing)) {
        const char *title = NULL;
        const char *advice = NULL;
        listing_explain(listing, &title, &advice);
        hl_table_set_empty_message(table, title, advice);
    }
    return table;
}

/* The picture always has the whole file, so the window needs no control for that. */
static bool never(HlSnapshot *snapshot)
{
    return false;
}

static const HlOption *const view_options[] = {
    &(const HlOption){sizeof(HlOption), "whole-file",
                      N_("List the whole file, with the weights of all its functions"),
                      HL_OPTION_SWITCH, .applies = never},
    NULL,
};

static const HlAction *const actions[] = {
    HL_HOT_SPOT_ACTIONS,
    &(const HlAction){sizeof(HlAction), "edit", N_("Open in Editor"), NULL, 'o'},
    &(const HlAction){sizeof(HlAction), "locate", N_("Locate This File…")},
    NULL,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "source",
    .name = N_("Source"),
    .description = N_("The weight of each line, loop and branch of a function’s file"),
    .options = view_options,
    .actions = actions,
    .make_table = make_table,
    .create = source_create,
    .destroy = source_destroy,
    .update = source_update,
    .draw = source_draw,
    .event = source_handle_event,
    .hit_test = source_hit_test,
    .get_focus = source_get_focus,
    .activate = source_activate,
    .flags = HL_VIEW_FOLLOWS_SELECTION,
};

static const HlSummarizer summarizer = {sizeof summarizer, "hot-loops", hot_loops_summarize};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "source",
    .name = N_("Source code"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
    .summarizers = (const HlSummarizer *const[]){&summarizer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
