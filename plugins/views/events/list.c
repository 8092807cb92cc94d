/* See events.h. A row is decoded when one of its fields is asked for. */
#include "events.h"

#include <glib/gi18n-lib.h>

enum {
    TIME,
    DURATION,
    PROVIDER,
    NAME,
    PROCESS,
    PID,
    TID,
    FIELDS,
    N_FIXED_COLUMNS,
};

static const struct {
    const char *key;
    const char *title;
    HlColumnType type;
} columns[N_FIXED_COLUMNS] = {
    {"time", N_("Time"), HL_COLUMN_TIME},         {"duration", N_("Duration"), HL_COLUMN_DURATION},
    {"provider", N_("Provider"), HL_COLUMN_TEXT}, {"name", N_("Event"), HL_COLUMN_TEXT},
    {"process", N_("Process"), HL_COLUMN_TEXT},   {"pid", N_("PID"), HL_COLUMN_INTEGER},
    {"tid", N_("TID"), HL_COLUMN_INTEGER},        {"fields", N_("Fields"), HL_COLUMN_EVENT_FIELDS},
};

typedef struct {
    const HlSnapshot *snapshot; /* the table keeps it alive */
    const HlEventLog *log;
    GArray *events;
    const HlEventKind *kind; /* or NULL */

    GMutex lock; /* guards the rest */
    HlEventReader *reader;
    HlEventId last_read;
    HlTexts *texts; /* that cells have been given */
} Rows;

static HlSubject get_subject(void *data, uint32_t row)
{
    return (HlSubject){HL_SUBJECT_EVENT, g_array_index(((Rows *)data)->events, HlEventId, row)};
}

static const char *keep(Rows *self, const char *text)
{
    return hl_texts_get(self->texts, hl_texts_add(self->texts, text, strlen(text)));
}

static void get_field(Rows *self, HlEventId event, const HlEventField *field, HlCell *cell)
{
    if (self->last_read != event)
        hl_event_reader_read(self->reader, self->log, event, &(uint32_t){0});
    self->last_read = event;
    const HlValue *value = hl_event_reader_find(self->reader, field->key);
    if (!value)
        cell->is_blank = true;
    else if (field->type == HL_VALUE_TEXT)
        cell->text = keep(self, value->text);
    else if (field->type == HL_VALUE_REAL)
        cell->real = value->real;
    else
        cell->number = value->integer;
}

static void get_stack(Rows *self, HlEventId event, HlCell *cell)
{
    const HlSymbols *symbols = hl_snapshot_get_symbols(self->snapshot);
    g_autoptr(GArray) places = hl_symbols_list_stack(symbols, self->log->stack[event]);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = places->len; i-- > 0;) {
        HlFunctionId function = g_array_index(places, HlLocation, i).function;
        g_string_append(text, hl_symbols_get_function(symbols, function)->unique_name);
        g_string_append(text, i > 0 ? ";" : "");
    }
    cell->text = places->len > 0 ? keep(self, text->str) : NULL;
}

static void get_task(const Rows *self, HlEventId event, uint32_t column, HlCell *cell)
{
    const HlProfile *profile = hl_snapshot_get_profile(self->snapshot);
    uint32_t id = column == TID ? self->log->thread[event] : self->log->process[event];
    if (id != HL_NONE && column == PROCESS)
        cell->text = hl_profile_get_process(profile, id)->name;
    else if (id != HL_NONE)
        cell->number = column == TID ? hl_profile_get_thread(profile, id)->tid
                                     : hl_profile_get_process(profile, id)->pid;
    cell->is_blank = id == HL_NONE || cell->number < 0;
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    Rows *self = data;
    const HlEventLog *log = self->log;
    HlEventId event = get_subject(data, row).id;
    if (column == TIME) {
        cell->number = log->time_ns[event];
    } else if (column == DURATION) {
        cell->number = log->duration_ns[event];
        cell->is_blank = cell->number < 0;
    } else if (column == PROVIDER || column == NAME) {
        const HlEventKind *kind = log->kinds[log->kind[event]];
        cell->text = column == NAME ? kind->name : kind->provider;
    } else if (column < FIELDS) {
        get_task(self, event, column, cell);
    } else if (column == FIELDS) {
        cell->number = event;
    } else {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
        if (self->kind && column - N_FIXED_COLUMNS < self->kind->n_fields)
            get_field(self, event, &self->kind->fields[column - N_FIXED_COLUMNS], cell);
        else
            get_stack(self, event, cell);
    }
}

static void rows_free(void *data)
{
    Rows *self = data;
    g_array_unref(self->events);
    g_mutex_clear(&self->lock);
    hl_event_reader_free(self->reader);
    hl_texts_free(self->texts);
    g_free(self);
}

static HlColumnType choose_type(const HlEventField *field)
{
    static const HlColumnType types[] = {[HL_VALUE_TEXT] = HL_COLUMN_TEXT,
                                         [HL_VALUE_SIGNED] = HL_COLUMN_INTEGER,
                                         [HL_VALUE_UNSIGNED] = HL_COLUMN_UNSIGNED,
                                         [HL_VALUE_REAL] = HL_COLUMN_REAL,
                                         [HL_VALUE_BOOLEAN] = HL_COLUMN_BOOLEAN};
    bool is_whole = field->type == HL_VALUE_SIGNED || field->type == HL_VALUE_UNSIGNED;
    return is_whole && field->unit == HL_UNIT_NANOSECONDS ? HL_COLUMN_DURATION : types[field->type];
}

static void add_field_columns(HlTable *table, const HlEventKind *kind)
{
    for (const HlEventField *field = kind->fields; field < kind->fields + kind->n_fields; field++) {
        bool is_taken = g_str_equal(field->key, "stack");
        for (size_t i = 0; i < N_FIXED_COLUMNS; i++)
            is_taken |= g_str_equal(field->key, columns[i].key);
        g_autofree char *key = g_strconcat(is_taken ? "field:" : "", field->key, NULL);
        hl_table_add_column(table, key, field->key, choose_type(field));
    }
    const size_t repeated[] = {PROVIDER, NAME, FIELDS};
    for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++)
        hl_table_omit_column(table, columns[repeated[i]].key);
    if (!kind->has_durations)
        hl_table_omit_column(table, "duration");
}

HlTable *events_list_new(HlSnapshot *snapshot, GArray *events, HlEventKindId kind, bool has_stacks)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject, rows_free};
    const HlEventLog *log = hl_profile_get_events(hl_snapshot_get_profile(snapshot));
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){snapshot,
                   log,
                   g_array_ref(events),
                   kind == HL_NONE ? NULL : log->kinds[kind],
                   .reader = hl_event_reader_new(),
                   .last_read = HL_NONE,
                   .texts = hl_texts_new()};
    g_mutex_init(&rows->lock);
    HlTable *table = hl_table_new_lazy(snapshot, events->len, &source, rows);
    for (size_t i = 0; i < N_FIXED_COLUMNS; i++)
        hl_table_add_column(table, columns[i].key, _(columns[i].title), columns[i].type);
    if (rows->kind)
        add_field_columns(table, rows->kind);
    if (has_stacks)
        hl_table_add_column(table, "stack", _("Stack"), HL_COLUMN_TEXT);
    hl_table_set_column_room(table, "pid", HL_ROOM_SPARE);
    hl_table_set_sorted_by(table, "time");
    return table;
}
