/* See io.h. A row opens to its operations, and each of those to its stack. */
#include "io.h"

#include <glib/gi18n-lib.h>

enum {
    PATH,
    KIND,
    OPERATION,
    PROCESS,
    PID,
    COUNT,
    BYTES,
    TOTAL,
    START,
    TID,
    FUNCTION,
};

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GPtrArray *groups;
    const Group *group; /* whose operations the rows are, or NULL */
    GArray *stack;      /* HlLocation, if the rows are those; else NULL */
} Rows;

static const HlProfile *get_profile(const Rows *self)
{
    return hl_snapshot_get_profile(self->snapshot);
}

static const HlTransfer *get_transfer(const Rows *self, uint32_t row)
{
    return self->group ? self->group->transfers->pdata[row]
                       : ((const Group *)self->groups->pdata[row])->first;
}

static HlStackId find_stack(const Rows *self, uint32_t row)
{
    HlEventId event = hl_profile_find_transfer_event(get_profile(self), get_transfer(self, row));
    return event == HL_NONE ? HL_NONE : hl_profile_get_events(get_profile(self))->stack[event];
}

static void get_frame_cell(const Rows *self, uint32_t row, uint32_t column, HlCell *cell)
{
    HlFunctionId id = g_array_index(self->stack, HlLocation, row).function;
    cell->label = column == PATH ? hl_snapshot_get_function(self->snapshot, id)->label : NULL;
    cell->number = column == FUNCTION ? id : 0;
    cell->is_blank = column != PATH && column != FUNCTION;
}

static void get_task_cell(const Rows *self, const HlTransfer *transfer, uint32_t column,
                          HlCell *cell)
{
    uint32_t id = column == TID ? transfer->thread : transfer->process;
    if (id != HL_NONE && column == PROCESS)
        cell->text = hl_profile_get_process(get_profile(self), id)->name;
    else if (id != HL_NONE)
        cell->number = column == TID ? hl_profile_get_thread(get_profile(self), id)->tid
                                     : hl_profile_get_process(get_profile(self), id)->pid;
    cell->is_blank = id == HL_NONE || cell->number < 0 || (column == TID && !self->group);
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    static const char *const kinds[][2] = {[HL_TRANSFER_DISK] = {"disk", N_("Disk")},
                                           [HL_TRANSFER_FILE] = {"file", N_("File")},
                                           [HL_TRANSFER_NETWORK] = {"network", N_("Network")},
                                           [HL_TRANSFER_FAULT] = {"fault", N_("Page fault")}};
    const Rows *self = data;
    if (self->stack) {
        get_frame_cell(self, row, column, cell);
        return;
    }
    const HlTransfer *transfer = get_transfer(self, row);
    const Group *group = self->group ? NULL : self->groups->pdata[row];
    switch (column) {
    case PATH:
        cell->text = transfer->path;
        cell->label = *transfer->path ? NULL : _("Unknown file");
        break;
    case KIND:
        cell->text = kinds[transfer->kind][0];
        cell->label = _(kinds[transfer->kind][1]);
        break;
    case OPERATION:
        cell->text = transfer->operation;
        break;
    case COUNT:
        cell->number = group ? group->transfers->len : 1;
        break;
    case BYTES:
        cell->number = group ? group->bytes : transfer->bytes;
        break;
    case TOTAL:
        cell->number = group ? group->total_ns : transfer->time.end_ns - transfer->time.start_ns;
        cell->label = transfer->kind == HL_TRANSFER_NETWORK && cell->number == 0 ? "" : NULL;
        break;
    case START:
        cell->number = transfer->time.start_ns;
        break;
    case FUNCTION:
        cell->is_blank = true;
        break;
    default:
        get_task_cell(self, transfer, column, cell);
    }
}

static HlSubject get_subject(void *data, uint32_t row)
{
    const Rows *self = data;
    if (self->stack)
        return (HlSubject){HL_SUBJECT_FUNCTION,
                           g_array_index(self->stack, HlLocation, row).function};
    const HlTransfer *transfer = get_transfer(self, row);
    HlSubject subject = {self->group ? HL_SUBJECT_EVENT : HL_SUBJECT_PROCESS,
                         self->group ? hl_profile_find_transfer_event(get_profile(self), transfer)
                                     : transfer->process};
    return subject.id == HL_NONE ? (HlSubject){HL_SUBJECT_NONE} : subject;
}

static void get_spot(void *data, uint32_t row, HlSpot *spot)
{
    const GArray *stack = ((const Rows *)data)->stack;
    if (stack)
        *spot = (HlSpot){g_array_index(stack, HlLocation, row).file,
                         g_array_index(stack, HlLocation, row).line, HL_NONE};
}

static HlRowFlags get_flags(void *data, uint32_t row)
{
    const Rows *self = data;
    return !self->stack && (!self->group || find_stack(self, row) != HL_NONE) ? HL_ROW_HAS_CHILDREN
                                                                              : 0;
}

static uint64_t get_key(void *data, uint32_t row)
{
    const Rows *self = data;
    if (self->stack || self->group)
        return self->stack ? row : (uintptr_t)get_transfer(self, row);
    const uint64_t *numbers = ((const Group *)self->groups->pdata[row])->key.numbers;
    return (numbers[0] * UINT64_C(0x9e3779b97f4a7c15) + numbers[1]) * UINT64_C(0x9e3779b97f4a7c15) +
           numbers[2];
}

static void rows_free(void *data)
{
    g_ptr_array_unref(((Rows *)data)->groups);
    g_clear_pointer(&((Rows *)data)->stack, g_array_unref);
    g_free(data);
}

static HlTable *make_children(void *data, uint32_t row);

static HlTable *wrap(Rows rows, uint32_t count)
{
    static const HlRowSource source = {
        sizeof source, get_cell, get_subject,   rows_free,
        get_flags,     get_key,  make_children, .get_spot = get_spot};
    g_ptr_array_ref(rows.groups);
    return hl_table_new_lazy(rows.snapshot, count, &source, g_memdup2(&rows, sizeof rows));
}

static HlTable *make_children(void *data, uint32_t row)
{
    Rows rows = *(const Rows *)data;
    if (!rows.group) {
        rows.group = rows.groups->pdata[row];
        return wrap(rows, rows.group->transfers->len);
    }
    rows.stack =
        hl_symbols_list_stack(hl_snapshot_get_symbols(rows.snapshot), find_stack(data, row));
    return wrap(rows, rows.stack->len);
}

HlTable *io_make_table(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable)
{
    g_autoptr(GPtrArray) groups = io_list_groups(snapshot);
    HlTable *table = wrap((Rows){snapshot, groups}, groups->len);
    hl_table_add_column(table, "path", _("Path or Address"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "kind", _("Kind"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "operation", _("Operation"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "process", _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "pid", _("PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "count", _("Count"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "bytes", _("Bytes"), HL_COLUMN_BYTES);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "start", _("Start"), HL_COLUMN_TIME);
    hl_table_add_column(table, "tid", _("TID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_omit_column(table, "tid");
    hl_table_omit_column(table, "function");
    hl_table_set_column_room(table, "path", HL_ROOM_WIDE);
    hl_table_set_column_room(table, "pid", HL_ROOM_SPARE);
    hl_table_set_sorted_by(table, "total");

    guint count = 0;
    for (guint i = 0; i < groups->len; i++)
        count += ((const Group *)groups->pdata[i])->transfers->len;
    g_autofree char *status =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s operation", "%s operations", count),
                        hl_format_count(count).text);
    hl_table_set_status(table, status);
    if (hl_profile_get_transfers(hl_snapshot_get_profile(snapshot), &count) && count > 0)
        hl_table_set_empty_message(table, _("No I/O here"), _("The filter keeps none of it."));
    else
        hl_table_set_empty_message(table, _("This trace has no I/O"),
                                   _("On Windows, record with I/O turned on (--io)."));
    return table;
}
