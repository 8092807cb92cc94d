/* Describes the graphs to their host, and gives them as a table: a row for each scope or counter,
 * which opens to its frames. */
#include "counter-cells.h"
#include "graphs.h"

#include <math.h>

enum {
    NAME,
    KIND,
    CATEGORY,
    THREAD,
    PID,
    UNIT,
    MEAN,
    MAXIMUM,
    CALLS,
    FRAME,
    START,
    VALUE,
};

typedef struct {
    Survey *survey;
    const Series *parent; /* NULL where each row is a series */
    Point *points;        /* the parent's */
    CellLabels labels;
} Rows;

static void get_series_cell(Rows *rows, const Series *series, uint32_t column, HlCell *cell)
{
    const HlProfile *profile = hl_snapshot_get_profile(rows->survey->snapshot);
    if (column == KIND) {
        cell->text = series->counter ? "counter" : "scope";
        cell->label = series->counter ? _("Counter") : _("Scope");
    } else if (column == CATEGORY && series->marker) {
        cell->text = hl_profile_get_category_key(profile, series->marker->category);
        cell->label = hl_profile_get_category_name(profile, series->marker->category);
    } else if (column == THREAD && series->device) {
        cell->text = series->device->name;
    } else if (column == PID && series->process != HL_NONE) {
        cell->number = hl_profile_get_process(profile, series->process)->pid;
        cell->is_blank = cell->number < 0;
    } else if (column == UNIT) {
        set_unit(cell, series->unit);
    } else if (column == MEAN) {
        cell->real = series->mean;
        set_number(&rows->labels, cell, 0, series_format(series, series->mean));
    } else if (column == MAXIMUM) {
        set_number(&rows->labels, cell, round_value(series->max),
                   series_format(series, series->max));
    } else if (column == CALLS) {
        cell->real = series->calls;
        set_number(&rows->labels, cell, 0, format_calls(series->calls));
    } else {
        cell->is_blank = true;
    }
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    Rows *rows = data;
    const Series *series = rows->parent ? rows->parent : survey_get(rows->survey, row);
    uint32_t frame = rows->parent ? row : series->worst;
    if (column == NAME) {
        cell->text = series->name;
    } else if (column == FRAME) {
        cell->number = g_array_index(rows->survey->frames->numbers, uint32_t, frame);
    } else if (column == START) {
        cell->number = rows->survey->slots.starts[frame];
    } else if (!rows->parent) {
        get_series_cell(rows, series, column, cell);
    } else if (column == CALLS) {
        cell->real = rows->points[row].calls;
        set_number(&rows->labels, cell, 0, format_calls(cell->real));
    } else if (column == VALUE && !isnan(rows->points[row].value)) {
        double value = rows->points[row].value;
        set_number(&rows->labels, cell, round_value(value), series_format(series, value));
    } else {
        cell->is_blank = true;
    }
}

static HlSubject get_subject(void *data, uint32_t row)
{
    const Rows *rows = data;
    if (!rows->parent)
        return survey_get(rows->survey, row)->subject;
    return (HlSubject){HL_SUBJECT_MARKER,
                       g_array_index(rows->survey->frames->markers, HlMarkerId, row)};
}

static void rows_free(void *data)
{
    Rows *rows = data;
    g_free(rows->points);
    cell_labels_clear(&rows->labels);
    survey_unref(rows->survey);
    g_free(rows);
}

static HlRowFlags get_flags(void *data, uint32_t row)
{
    return ((const Rows *)data)->parent ? 0 : HL_ROW_HAS_CHILDREN;
}

static uint64_t get_key(void *data, uint32_t row)
{
    const Rows *rows = data;
    return rows->parent ? get_subject(data, row).id : survey_get(rows->survey, row)->key;
}

static HlTable *make_children(void *data, uint32_t row);

/* Takes over a reference to the survey. */
static HlTable *make_rows(Survey *survey, const Series *parent)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject,  rows_free,
                                       get_flags,     get_key,  make_children};
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){survey, parent, parent ? series_list_points(parent, &survey->slots) : NULL};
    cell_labels_init(&rows->labels);
    return hl_table_new_lazy(survey->snapshot, parent ? survey->slots.count : survey->series->len,
                             &source, rows);
}

static HlTable *make_children(void *data, uint32_t row)
{
    Survey *survey = ((Rows *)data)->survey;
    return make_rows(g_atomic_rc_box_acquire(survey), survey_get(survey, row));
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    Survey *survey = survey_new(snapshot, options);
    HlTable *table = make_rows(survey, NULL);
    hl_table_add_column(table, "name", _("Name"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "kind", _("Kind"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "category", _("Category"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "thread", _("Thread"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "pid", _("PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "unit", _("Unit"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "mean", _("Mean"), HL_COLUMN_REAL);
    hl_table_add_column(table, "max", _("Highest"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "calls", _("Calls"), HL_COLUMN_REAL);
    hl_table_add_column(table, "frame", _("Frame"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "start", _("Start"), HL_COLUMN_TIME);
    hl_table_add_column(table, "value", _("Value"), HL_COLUMN_COUNT);
    const char *title = NULL;
    const char *advice = NULL;
    survey_explain_emptiness(survey, &title, &advice);
    hl_table_set_empty_message(table, title, advice);
    return table;
}

static const HlOption marker_option = {sizeof marker_option, "marker", N_("The marker of a frame"),
                                       HL_OPTION_CHOICE,     "",       frames_list_choices};

static const HlOption match_option = {
    .size = sizeof match_option,
    .key = "match",
    .label = N_("Search scopes and counters"),
    .type = HL_OPTION_TEXT,
    .is_plain_text = true,
};

static const HlAction go_to_highest = {sizeof go_to_highest, "highest",
                                       N_("Select This Row’s Highest Frame"), NULL, 'h'};

static const HlViewType view = {
    .size = sizeof view,
    .id = "graphs",
    .name = N_("Graphs"),
    .description = N_("Scopes and counters, frame by frame"),
    .options = (const HlOption *const[]){&marker_option, &match_option, NULL},
    .actions = (const HlAction *const[]){&go_to_highest, HL_ZOOM_ACTIONS, NULL},
    .make_table = make_table,
    .create = graphs_create,
    .destroy = graphs_destroy,
    .update = graphs_update,
    .draw = graphs_draw,
    .event = graphs_handle_event,
    .hit_test = graphs_hit_test,
    .get_focus = graphs_get_focus,
    .activate = graphs_activate,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "graphs",
    .name = N_("Graphs"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
