/* The table of waits. A wait opens to its wakers, and a waker to what it did meanwhile. */
#include "waits.h"

#include <glib/gi18n-lib.h>

enum {
    REASON,
    FUNCTION,
    FILE_NAME,
    LINE,
    THREAD,
    TOTAL,
    COUNT,
    LONGEST,
    WAKER,
    WAKER_FUNCTION,
    WAKER_FILE,
    WAKER_LINE,
    IDLE,
    PROCESS,
    PATH,
};

typedef enum {
    OF_WAITS,
    OF_WAKERS,
    OF_DOINGS,
} Level;

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    Survey *survey;
    Level level;
    GPtrArray *sums;
    guint first;
} Rows;

void fill_state(const Sum *sum, HlCell *cell)
{
    cell->text = sum->state == HL_THREAD_RUNNING ? "running"
                 : sum->state == HL_THREAD_READY ? "ready"
                                                 : hl_wait_reason_get_key(sum->reason);
    cell->label = sum->state == HL_THREAD_RUNNING   ? _("Running")
                  : sum->state == HL_THREAD_READY   ? _("Ready")
                  : sum->state == HL_THREAD_UNKNOWN ? _("Not recorded")
                                                    : hl_wait_reason_get_name(sum->reason);
}

void fill_function(HlLocation place, HlCell *cell)
{
    cell->number = place.function;
    cell->is_blank = place.function == HL_NONE;
}

void fill_file(HlLocation place, HlCell *cell)
{
    cell->text = place.file;
    cell->label = place.file ? hl_path_get_last_part(place.file) : NULL;
}

void fill_line(HlLocation place, HlCell *cell)
{
    cell->number = place.line;
    cell->is_blank = place.line == 0;
}

static const Sum *get_sum(const Rows *rows, uint32_t row)
{
    return rows->sums->pdata[rows->first + row];
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    const Sum *sum = get_sum(rows, row);
    const Sum *waker = rows->level == OF_WAITS ? sum_get_waker(sum) : NULL;
    HlLocation place = column < WAKER ? sum->place : waker ? waker->place : (HlLocation){HL_NONE};
    HlThreadId thread = column < WAKER ? sum->thread : waker ? waker->thread : HL_NONE;
    switch (column) {
    case REASON:
        fill_state(sum, cell);
        if (rows->level == OF_WAKERS)
            cell->label = thread == HL_NONE ? _("No known waker") : _("Woken by");
        break;
    case FUNCTION:
    case WAKER_FUNCTION:
        fill_function(place, cell);
        break;
    case FILE_NAME:
    case WAKER_FILE:
        fill_file(place, cell);
        break;
    case LINE:
    case WAKER_LINE:
        fill_line(place, cell);
        break;
    case THREAD:
    case WAKER:
        if (thread != HL_NONE)
            cell->text =
                hl_profile_get_thread_title(hl_snapshot_get_profile(rows->snapshot), thread);
        break;
    case PROCESS:
        if (sum->thread != HL_NONE) {
            const HlProfile *profile = hl_snapshot_get_profile(rows->snapshot);
            cell->text = hl_process_get_label(hl_profile_get_process(
                profile, hl_profile_get_thread(profile, sum->thread)->process));
        }
        break;
    case PATH:
        cell->text = sum->path;
        cell->label = sum->path ? hl_path_get_last_part(sum->path) : NULL;
        break;
    default:
        cell->number = (int64_t[]){[TOTAL] = sum->total_ns,
                                   [COUNT] = sum->count,
                                   [LONGEST] = sum->longest_ns,
                                   [IDLE] = sum->is_idle}[column];
        /* Samples cut running time into pieces, whose number means nothing. */
        cell->is_blank = rows->level == OF_DOINGS && column != TOTAL;
        break;
    }
}

static HlSubject get_subject(void *data, uint32_t row)
{
    HlFunctionId function = get_sum(data, row)->place.function;
    return (HlSubject){function == HL_NONE ? HL_SUBJECT_NONE : HL_SUBJECT_FUNCTION, function};
}

static void get_spot(void *data, uint32_t row, HlSpot *spot)
{
    *spot = (HlSpot){get_sum(data, row)->place.file, get_sum(data, row)->place.line, HL_NONE};
}

static HlRowFlags get_flags(void *data, uint32_t row)
{
    const Sum *sum = get_sum(data, row);
    return sum->samples || (sum->wakers && sum_get_waker(sum)) ? HL_ROW_HAS_CHILDREN : 0;
}

static uint64_t get_key(void *data, uint32_t row)
{
    const uint64_t *numbers = get_sum(data, row)->key.numbers;
    return numbers[0] * UINT64_C(0x9e3779b97f4a7c15) + numbers[1] +
           (uintptr_t)get_sum(data, row)->path;
}

static void rows_free(void *data)
{
    g_ptr_array_unref(((Rows *)data)->sums);
    survey_unref(((Rows *)data)->survey);
    g_free(data);
}

static HlTable *make_children(void *data, uint32_t row);

static HlTable *wrap(Rows rows, guint count)
{
    static const HlRowSource source = {
        sizeof source, get_cell, get_subject,   rows_free,
        get_flags,     get_key,  make_children, .get_spot = get_spot};
    g_atomic_rc_box_acquire(rows.survey);
    g_ptr_array_ref(rows.sums);
    return hl_table_new_lazy(rows.snapshot, count, &source, g_memdup2(&rows, sizeof rows));
}

static HlTable *make_children(void *data, uint32_t row)
{
    const Rows *parent = data;
    const Sum *sum = get_sum(parent, row);
    g_autoptr(GPtrArray) sums =
        sum->wakers ? g_ptr_array_ref(sum->wakers) : survey_list_doings(parent->survey, sum);
    return wrap((Rows){parent->snapshot, parent->survey, parent->level + 1, sums}, sums->len);
}

void explain_trace(HlTable *table, const HlProfile *profile)
{
    bool has_waits = hl_profile_find_span_metric(profile, HL_METRIC_WAIT) != HL_NONE;
    if (!has_waits)
        hl_table_set_empty_message(table, _("The trace has no waits"),
                                   _("Record with Waiting chosen, or with “record --waits”."));
    else if (!hl_profile_has_wakers(profile))
        hl_table_set_remark(table, _("In this trace, no thread is known to have woken another."));
}

HlTable *waits_make_table(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable)
{
    g_autoptr(Survey) survey = survey_new(snapshot);
    Rows rows = {snapshot, survey, OF_WAITS, survey->sums};
    guint n_busy = 0;
    while (n_busy < rows.sums->len && !get_sum(&rows, n_busy)->is_idle)
        n_busy++;
    bool has_idle = n_busy < rows.sums->len;
    HlTable *table = has_idle ? hl_table_new(snapshot) : wrap(rows, n_busy);
    hl_table_add_column(table, "reason", _("Reason"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "file", _("File"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "thread", _("Thread"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "count", _("Count"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "max", _("Longest"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "waker", _("Woken By"), HL_COLUMN_TEXT);
    /* Translators: the function in which one thread woke another. */
    hl_table_add_column(table, "waker_function", _("Waking Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "waker_file", _("File"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "waker_line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "idle", _("Idle"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "process", _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "path", _("Awaited File"), HL_COLUMN_TEXT);
    bool has_paths = false;
    for (guint i = 0; i < rows.sums->len; i++)
        has_paths |= get_sum(&rows, i)->path != NULL;
    if (!has_paths)
        hl_table_omit_column(table, "path");
    if (hl_profile_count_processes(hl_snapshot_get_profile(snapshot)) < 2)
        hl_table_hide_column(table, "process");
    static const char *const for_programs[] = {"waker_file", "waker_line", "idle"};
    for (size_t i = 0; i < G_N_ELEMENTS(for_programs); i++)
        hl_table_omit_column(table, for_programs[i]);
    hl_table_set_column_room(table, "file", HL_ROOM_SPARE);
    hl_table_set_column_room(table, "max", HL_ROOM_SPARE);
    if (has_idle) {
        hl_table_add_section(table, _("Threads at work"), wrap(rows, n_busy));
        rows.first = n_busy;
        hl_table_add_section(table, _("Threads that only wait for work"),
                             wrap(rows, rows.sums->len - n_busy));
    }
    hl_table_set_sorted_by(table, "total");
    explain_trace(table, hl_snapshot_get_profile(snapshot));
    return table;
}
