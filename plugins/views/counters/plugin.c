/* Describes the counters to their host, and gives them as a table: a row for each counter, which
 * opens to its values. */
#include "counter-cells.h"
#include "counters.h"

#include <glib/gi18n-lib.h>

enum {
    NAME,
    PROCESS,
    PID,
    UNIT,
    FIGURES,
    TIME = FIGURES + N_FIGURES,
    VALUE,
};

typedef struct {
    Survey *survey;
    const Series *parent; /* NULL where each row is a counter */
    GArray *indices;      /* uint32_t: which of the parent's values each row is */
    CellLabels labels;
} Rows;

static const Series *get_series(const Rows *rows, uint32_t row)
{
    return rows->parent ? rows->parent : survey_get(rows->survey, row);
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    Rows *rows = data;
    const Series *series = get_series(rows, row);
    const HlCounter *counter = series->counter;
    uint32_t index = rows->parent ? g_array_index(rows->indices, uint32_t, row) : 0;
    if (column == NAME) {
        cell->text = counter->name;
    } else if (column == UNIT) {
        set_unit(cell, counter->unit);
    } else if (column < UNIT ? !series->process : (column >= TIME) != (rows->parent != NULL)) {
        cell->is_blank = true;
    } else if (column == PROCESS) {
        cell->text = series->process->name;
    } else if (column == PID) {
        cell->number = series->process->pid;
        cell->is_blank = cell->number < 0;
    } else if (column == TIME) {
        cell->number = counter->time_ns[index];
    } else if (column == VALUE) {
        set_number(&rows->labels, cell, counter->value[index],
                   hl_format_weight(counter->unit, counter->value[index]));
    } else {
        Figure figure = column - FIGURES;
        int64_t numbers[] = {series->extremes.low, series->extremes.high, 0, series->last};
        set_number(&rows->labels, cell, numbers[figure], series_format_figure(series, figure));
        cell->real = figure == FIGURE_MEAN ? series->mean : 0;
    }
}

static HlSubject get_subject(void *data, uint32_t row)
{
    return (HlSubject){HL_SUBJECT_COUNTER, get_series(data, row)->id};
}

static void rows_free(void *data)
{
    Rows *rows = data;
    g_array_unref(rows->indices);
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
    return rows->parent ? g_array_index(rows->indices, uint32_t, row) : get_series(rows, row)->id;
}

static HlTable *make_children(void *data, uint32_t row);

/* Takes over a reference to the survey. */
static HlTable *make_rows(Survey *survey, const Series *parent)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject,  rows_free,
                                       get_flags,     get_key,  make_children};
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){survey, parent, g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    cell_labels_init(&rows->labels);
    for (guint i = 0; parent && i < parent->runs->len; i++) {
        Run run = g_array_index(parent->runs, Run, i);
        for (uint32_t index = run.first; index < run.end; index++)
            g_array_append_val(rows->indices, index);
    }
    return hl_table_new_lazy(survey->snapshot, (parent ? rows->indices : survey->series)->len,
                             &source, rows);
}

static HlTable *make_children(void *data, uint32_t row)
{
    const Rows *rows = data;
    return make_rows(g_atomic_rc_box_acquire(rows->survey), get_series(rows, row));
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const char *const keys[] = {"min", "max", "mean", "last"};
    Survey *survey = survey_new(snapshot);
    HlTable *table = make_rows(survey, NULL);
    hl_table_add_column(table, "name", _("Counter"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "process", _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "pid", _("PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "unit", _("Unit"), HL_COLUMN_TEXT);
    for (Figure figure = 0; figure < N_FIGURES; figure++)
        hl_table_add_column(table, keys[figure], figure_get_title(figure),
                            figure == FIGURE_MEAN ? HL_COLUMN_REAL : HL_COLUMN_COUNT);
    hl_table_add_column(table, "time", _("Time"), HL_COLUMN_TIME);
    hl_table_add_column(table, "value", _("Value"), HL_COLUMN_COUNT);
    const char *title = NULL;
    const char *advice = NULL;
    survey_explain_emptiness(survey, &title, &advice);
    hl_table_set_empty_message(table, title, advice);
    return table;
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "counters",
    .name = N_("Counters"),
    .description = N_("Values that change over time, such as the size of a heap"),
    .actions = (const HlAction *const[]){HL_ZOOM_ACTIONS, NULL},
    .make_table = make_table,
    .create = counters_create,
    .destroy = counters_destroy,
    .update = counters_update,
    .draw = counters_draw,
    .event = counters_handle_event,
    .hit_test = counters_hit_test,
    .get_focus = counters_get_focus,
    .activate = counters_activate,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "counters",
    .name = N_("Counters"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
