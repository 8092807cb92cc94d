/* The critical path as a table: a row for each stretch of one thread, state and function. */
#include "waits.h"

#include <glib/gi18n-lib.h>

enum {
    START,
    DURATION,
    THREAD,
    TID,
    STATE,
    FUNCTION,
    FILE_NAME,
    LINE,
};

typedef struct {
    HlTimeRange time;
    HlThreadId thread;
    uint8_t state;
    uint8_t reason;
    HlLocation place;
} Row;

typedef struct {
    const HlProfile *profile;
    GArray *rows;
    bool is_of_marker; /* which a row's own range would unselect */
} Rows;

static bool has_schedule(const HlProfile *profile, HlThreadId thread)
{
    const HlSchedule *schedule = hl_profile_get_schedule(profile, thread);
    return schedule && schedule->count > 0;
}

static void list_threads(HlSnapshot *snapshot, HlChoices *choices)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    hl_choices_add(choices, "", _("Main Thread"));
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        g_autofree char *tid =
            g_strdup_printf("%" G_GINT64_FORMAT, hl_profile_get_thread(profile, id)->tid);
        g_autofree char *label =
            g_strjoin(" ", hl_profile_get_thread_title(profile, id), tid, NULL);
        if (has_schedule(profile, id) && hl_snapshot_keeps_thread(snapshot, id))
            hl_choices_add(choices, tid, label);
    }
}

const HlOption path_thread_option = {
    .size = sizeof path_thread_option,
    .key = "of",
    .label = N_("Thread"),
    .type = HL_OPTION_CHOICE,
    .initial = "",
    .list_choices = list_threads,
    .description = N_("The id of the thread whose path is followed"),
};

static HlThreadId choose_thread(const HlSnapshot *snapshot, const char *wanted,
                                const HlMarker *marker)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    if (*wanted)
        return hl_profile_find_scheduled_thread(profile, wanted);
    return marker && has_schedule(profile, marker->thread) ? marker->thread
                                                           : hl_snapshot_find_main_thread(snapshot);
}

/* An instant starts a frame, which lasts until the next of its name. */
static HlTimeRange get_marker_time(const HlProfile *profile, HlMarkerId id)
{
    const HlMarker *marker = hl_profile_get_marker(profile, id);
    HlTimeRange time = marker->time;
    while (time.end_ns == time.start_ns && ++id < hl_profile_count_markers(profile)) {
        const HlMarker *next = hl_profile_get_marker(profile, id);
        if (next->name == marker->name && next->thread == marker->thread)
            time.end_ns = next->time.start_ns;
    }
    return time;
}

static void add_row(GArray *rows, HlWaitJudge *judge, const HlStretch *stretch)
{
    Sum sum = sum_of_stretch(judge, stretch);
    Row row = {stretch->time, sum.thread, sum.state, sum.reason, sum.place};
    Row *last = rows->len ? &g_array_index(rows, Row, rows->len - 1) : NULL;
    if (!last || last->time.end_ns != row.time.start_ns || last->thread != row.thread ||
        last->state != row.state || last->reason != row.reason ||
        last->place.function != row.place.function) {
        g_array_append_val(rows, row);
        return;
    }
    last->time.end_ns = row.time.end_ns;
    last->place.line = last->place.line == row.place.line ? row.place.line : 0;
}

static void add_rows(GArray *rows, const HlSnapshot *snapshot, HlThreadId thread, HlTimeRange time)
{
    g_autoptr(HlWaitJudge) judge = hl_wait_judge_new(hl_snapshot_get_symbols(snapshot));
    g_autoptr(HlStretches) all = hl_stretches_new(hl_snapshot_get_profile(snapshot));
    g_autoptr(GArray) times = hl_snapshot_list_times(snapshot, time);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(HlStretch));
    for (guint i = 0; i < times->len; i++)
        hl_stretches_list_path(all, thread, g_array_index(times, HlTimeRange, i), path);
    for (guint i = 0; i < path->len; i++)
        add_row(rows, judge, &g_array_index(path, HlStretch, i));
}

static const Row *get_row(const Rows *rows, uint32_t row)
{
    return &g_array_index(rows->rows, Row, row);
}

static void get_cell(void *data, uint32_t index, uint32_t column, HlCell *cell)
{
    const HlProfile *profile = ((Rows *)data)->profile;
    const Row *row = get_row(data, index);
    if (column == THREAD)
        cell->text = hl_profile_get_thread_title(profile, row->thread);
    else if (column == STATE)
        fill_state(&(Sum){.state = row->state, .reason = row->reason}, cell);
    else if (column == FUNCTION)
        fill_function(row->place, cell);
    else if (column == FILE_NAME)
        fill_file(row->place, cell);
    else if (column == LINE)
        fill_line(row->place, cell);
    else
        cell->number =
            (int64_t[]){[START] = row->time.start_ns,
                        [DURATION] = row->time.end_ns - row->time.start_ns,
                        [TID] = hl_profile_get_thread(profile, row->thread)->tid}[column];
}

static HlSubject get_subject(void *data, uint32_t index)
{
    const Row *row = get_row(data, index);
    return row->place.function == HL_NONE ? (HlSubject){HL_SUBJECT_THREAD, row->thread}
                                          : (HlSubject){HL_SUBJECT_FUNCTION, row->place.function};
}

static void get_spot(void *data, uint32_t index, HlSpot *spot)
{
    *spot = (HlSpot){get_row(data, index)->place.file, get_row(data, index)->place.line, HL_NONE};
}

static HlTimeRange get_range(void *data, uint32_t index)
{
    return ((Rows *)data)->is_of_marker ? (HlTimeRange){0, 0} : get_row(data, index)->time;
}

static void rows_free(void *data)
{
    g_array_unref(((Rows *)data)->rows);
    g_free(data);
}

HlTable *path_make_table(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source,        get_cell,
                                       get_subject,          rows_free,
                                       .get_spot = get_spot, .get_range = get_range};
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlMarkerId id = hl_options_get_marker(options);
    const HlMarker *marker = id == HL_NONE ? NULL : hl_profile_get_marker(profile, id);
    HlThreadId thread =
        choose_thread(snapshot, hl_options_get_text(options, path_thread_option.key), marker);
    Rows rows = {profile, g_array_new(FALSE, FALSE, sizeof(Row)), marker != NULL};
    HlTimeRange time = marker ? get_marker_time(profile, id) : (HlTimeRange){0, HL_TIME_MAX};
    if (thread != HL_NONE)
        add_rows(rows.rows, snapshot, thread, time);

    HlTable *table =
        hl_table_new_lazy(snapshot, rows.rows->len, &source, g_memdup2(&rows, sizeof rows));
    hl_table_add_column(table, "start", _("Start"), HL_COLUMN_TIME);
    hl_table_add_column(table, "duration", _("Duration"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "thread", _("Thread"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "tid", _("TID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "state", _("State"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "file", _("File"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_set_sorted_by(table, "start");
    const char *name = thread == HL_NONE ? NULL : hl_profile_get_thread_title(profile, thread);
    /* Translators: a thread, and then a marker. */
    g_autofree char *status = !name    ? NULL
                              : marker ? g_strdup_printf(_("Of %s during %s"), name, marker->name)
                                       : g_strdup_printf(_("Of %s"), name);
    if (status)
        hl_table_set_status(table, status);
    explain_trace(table, profile);
    return table;
}
