/* Describes the frames to their host, and gives them as a table. */
#include "frames.h"

#include <glib/gi18n-lib.h>

enum {
    NUMBER,
    START,
    DURATION,
    EXCESS,
};

static HlSubject get_subject(void *data, uint32_t row)
{
    return (HlSubject){HL_SUBJECT_MARKER,
                       g_array_index(((Frames *)data)->markers, HlMarkerId, row)};
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Frames *frames = data;
    int64_t length_ns = g_array_index(frames->lengths, int64_t, row);
    cell->number = column == NUMBER     ? g_array_index(frames->numbers, uint32_t, row)
                   : column == START    ? g_array_index(frames->starts, int64_t, row)
                   : column == DURATION ? length_ns
                                        : length_ns - frames->budget_ns;
    cell->is_blank = column == EXCESS && cell->number <= 0;
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject, frames_free};
    Frames *frames = frames_new_for_view(snapshot, options);
    HlTable *table = hl_table_new_lazy(snapshot, frames->starts->len, &source, frames);
    hl_table_add_column(table, "frame", _("Frame"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "start", _("Start"), HL_COLUMN_TIME);
    hl_table_add_column(table, "duration", _("Duration"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "over_budget", _("Over budget"), HL_COLUMN_DURATION);
    hl_table_set_sorted_by(table, "start");
    const char *title = NULL;
    const char *advice = NULL;
    frames_explain_emptiness(frames, &title, &advice);
    hl_table_set_empty_message(table, title, advice);
    return table;
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "frames",
    .name = N_("Frames"),
    .description = N_("How long each frame took, against a budget"),
    .options =
        (const HlOption *const[]){
            &(const HlOption){sizeof(HlOption), "marker", N_("The marker of a frame"),
                              HL_OPTION_CHOICE, "", frames_list_choices},
            &(const HlOption){sizeof(HlOption), "fps", N_("Frames a second"), HL_OPTION_NUMBER,
                              G_STRINGIFY(FRAMES_USUAL_FPS), .largest = 10000},
            NULL},
    .actions =
        (const HlAction *const[]){&(const HlAction){sizeof(HlAction), "previous-slow",
                                                    N_("Previous Slow Frame"),
                                                    "go-previous-symbolic", '['},
                                  &(const HlAction){sizeof(HlAction), "next-slow",
                                                    N_("Next Slow Frame"), "go-next-symbolic", ']'},
                                  &(const HlAction){sizeof(HlAction), "compare",
                                                    N_("Compare Slowest with Typical Frames")},
                                  HL_ZOOM_ACTIONS, NULL},
    .make_table = make_table,
    .create = frames_view_create,
    .destroy = frames_view_destroy,
    .update = frames_view_update,
    .draw = frames_view_draw,
    .event = frames_view_handle_event,
    .hit_test = frames_view_hit_test,
    .get_focus = frames_view_get_focus,
    .activate = frames_view_activate,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "frames",
    .name = N_("Frames"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
