/* The view's tree: processes, their kinds of collection by generation and reason, and the
 * collections. In each list, what paused longest comes first. */
#include "gc.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    PROCESS,
    PID,
    GENERATION,
    REASON,
    NUMBER,
    COLLECTIONS,
    PAUSED,
    PAUSED_PERCENT,
    LONGEST_PAUSE,
    HEAP_BEFORE,
    HEAP_AFTER,
    PROMOTED,
    ALLOCATION_RATE,
    START,
    TYPE,
};

typedef enum {
    OF_PROCESSES,
    OF_KINDS,
    OF_COLLECTIONS,
} Level;

typedef struct {
    const GcProcess *process;
    const GcCollection *collection; /* for a kind, its first; NULL for a process */
    GcTotals totals;
    char *label;
    GPtrArray *members; /* GcCollection, of a kind; else NULL */
} Row;

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GPtrArray *processes;
    Level level;
    GArray *rows;
} Rows;

static const Row *get_row(void *data, uint32_t row)
{
    return &g_array_index(((Rows *)data)->rows, Row, row);
}

static void set_text(HlCell *cell, const char *text)
{
    cell->text = text;
    cell->is_blank = !text || !*text;
}

static void set_bytes(HlCell *cell, double bytes)
{
    cell->is_blank = !(fabs(bytes) < (double)INT64_MAX);
    cell->number = cell->is_blank ? 0 : llround(bytes);
}

static void set_real(HlCell *cell, double real)
{
    cell->real = real;
    cell->is_blank = !isfinite(real);
}

static void set_number(HlCell *cell, int64_t number, bool is_known)
{
    cell->number = number;
    cell->is_blank = !is_known;
}

static void get_cell(void *data, uint32_t index, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    const Row *row = get_row(data, index);
    const GcTotals *totals = &row->totals;
    const HlProcess *process =
        hl_profile_get_process(hl_snapshot_get_profile(rows->snapshot), row->process->id);
    const GcCollection *one = rows->level == OF_COLLECTIONS ? row->collection : NULL;
    bool has_pauses = row->process->has_pauses && row->process->observed_ns > 0;
    switch (column) {
    case PROCESS:
        set_text(cell, hl_process_get_label(process));
        cell->label = row->label;
        break;
    case PID:
        set_number(cell, process->pid, process->pid >= 0);
        break;
    case GENERATION:
        set_text(cell, row->collection ? row->collection->generation : NULL);
        break;
    case REASON:
        set_text(cell, row->collection ? row->collection->reason : NULL);
        break;
    case NUMBER:
        set_number(cell, one ? one->number : 0, one && one->number >= 0);
        break;
    case COLLECTIONS:
        set_number(cell, totals->n_collections, true);
        break;
    case PAUSED:
        set_number(cell, totals->paused_ns, has_pauses);
        break;
    case PAUSED_PERCENT:
        set_real(cell, has_pauses
                           ? 100 * (double)totals->paused_ns / (double)row->process->observed_ns
                           : NAN);
        break;
    case LONGEST_PAUSE:
        set_number(cell, totals->longest_pause_ns, has_pauses);
        break;
    case HEAP_BEFORE:
        set_bytes(cell, totals->heap_before);
        break;
    case HEAP_AFTER:
        set_bytes(cell, totals->heap_after);
        break;
    case PROMOTED:
        set_bytes(cell, totals->promoted);
        break;
    case ALLOCATION_RATE:
        set_bytes(cell, rows->level == OF_PROCESSES ? row->process->allocation_rate : NAN);
        break;
    case START:
        set_number(cell, totals->time.start_ns, true);
        break;
    default:
        set_text(cell, one ? one->type : NULL);
    }
}

static HlSubject get_subject(void *data, uint32_t row)
{
    Level level = ((Rows *)data)->level;
    if (level == OF_PROCESSES)
        return (HlSubject){HL_SUBJECT_PROCESS, get_row(data, row)->process->id};
    if (level == OF_COLLECTIONS)
        return (HlSubject){HL_SUBJECT_MARKER, get_row(data, row)->collection->marker};
    return (HlSubject){HL_SUBJECT_NONE, 0};
}

static HlRowFlags get_flags(void *data, uint32_t row)
{
    Level level = ((Rows *)data)->level;
    return (level != OF_COLLECTIONS ? HL_ROW_HAS_CHILDREN : 0) |
           (level == OF_PROCESSES ? HL_ROW_STARTS_OPEN : 0);
}

static uint64_t get_key(void *data, uint32_t row)
{
    const GcCollection *first = get_row(data, row)->collection;
    return ((Rows *)data)->level == OF_KINDS
               ? (uint64_t)g_str_hash(first->generation) << 32 | g_str_hash(first->reason)
               : get_subject(data, row).id;
}

static HlTimeRange get_range(void *data, uint32_t row)
{
    return get_row(data, row)->totals.time;
}

static void rows_free(void *data)
{
    for (guint i = 0; i < ((Rows *)data)->rows->len; i++) {
        g_free(get_row(data, i)->label);
        if (get_row(data, i)->members)
            g_ptr_array_unref(get_row(data, i)->members);
    }
    g_ptr_array_unref(((Rows *)data)->processes);
    g_array_unref(((Rows *)data)->rows);
    g_free(data);
}

static int compare_rows(const void *left, const void *right)
{
    const GcTotals *a = &((const Row *)left)->totals;
    const GcTotals *b = &((const Row *)right)->totals;
    return (a->paused_ns < b->paused_ns) - (a->paused_ns > b->paused_ns);
}

/* People read each row's name in the first column, where programs always find the process. */
static char *spell_label(const Rows *rows, const Row *row)
{
    const GcCollection *first = row->collection;
    if (rows->level == OF_COLLECTIONS) {
        HlLabel start = hl_format_time(first->totals.time.start_ns, 1000000);
        /* Translators: the number of a garbage collection, and when it started. */
        return first->number < 0
                   ? g_strdup(start.text)
                   : g_strdup_printf(_("No. %.0f at %s"), (double)first->number, start.text);
    }
    if (rows->level == OF_KINDS)
        /* Translators: a generation of the heap, which is a number here, and a reason. */
        return g_ascii_isdigit(*first->generation)
                   ? g_strdup_printf(_("generation %s · %s"), first->generation, first->reason)
                   : g_strdup_printf("%s · %s", first->generation, first->reason);
    const HlProcess *process =
        hl_profile_get_process(hl_snapshot_get_profile(rows->snapshot), row->process->id);
    return process->pid < 0 ? NULL
                            : g_strdup_printf("%s (%" G_GINT64_FORMAT ")",
                                              hl_process_get_label(process), process->pid);
}

static HlTable *make_children(void *data, uint32_t index);

/* Takes over `rows.rows`. */
static HlTable *wrap(Rows rows)
{
    static const HlRowSource source = {
        sizeof source, get_cell, get_subject,   rows_free,
        get_flags,     get_key,  make_children, .get_range = get_range};
    g_array_sort(rows.rows, compare_rows);
    g_ptr_array_ref(rows.processes);
    for (guint i = 0; i < rows.rows->len; i++)
        g_array_index(rows.rows, Row, i).label = spell_label(&rows, get_row(&rows, i));
    return hl_table_new_lazy(rows.snapshot, rows.rows->len, &source, g_memdup2(&rows, sizeof rows));
}

/* Equal strings of a profile are one pointer. */
static HlRowKey get_kind(const GcCollection *collection)
{
    return HL_ROW_KEY(*collection->generation ? (uintptr_t)collection->generation : 0,
                      *collection->reason ? (uintptr_t)collection->reason : 0);
}

static void list_kinds(const GcProcess *process, GArray *rows)
{
    g_autoptr(HlTexts) kinds = hl_texts_new();
    for (guint i = 0; i < process->collections->len; i++) {
        const GcCollection *collection = &g_array_index(process->collections, GcCollection, i);
        HlRowKey kind = get_kind(collection);
        uint32_t row = hl_texts_add(kinds, (const char *)&kind, sizeof kind);
        if (row == rows->len)
            g_array_append_vals(rows, &(Row){process, collection, .members = g_ptr_array_new()}, 1);
        g_ptr_array_add(g_array_index(rows, Row, row).members, (void *)collection);
        gc_totals_add(&g_array_index(rows, Row, row).totals, &collection->totals);
    }
}

static void list_collections(const Row *kind, GArray *rows)
{
    for (guint i = 0; i < kind->members->len; i++) {
        const GcCollection *collection = kind->members->pdata[i];
        g_array_append_vals(rows, &(Row){kind->process, collection, collection->totals}, 1);
    }
}

static HlTable *make_children(void *data, uint32_t index)
{
    const Rows *parent = data;
    Rows children = {parent->snapshot, parent->processes, parent->level + 1,
                     g_array_new(FALSE, FALSE, sizeof(Row))};
    if (children.level == OF_KINDS)
        list_kinds(get_row(data, index)->process, children.rows);
    else
        list_collections(get_row(data, index), children.rows);
    return wrap(children);
}

static void add_columns(HlTable *table)
{
    hl_table_add_column(table, "process", _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "pid", _("PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "generation", _("Generation"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "reason", _("Reason"), HL_COLUMN_TEXT);
    /* Translators: short for the number of a garbage collection. */
    hl_table_add_column(table, "number", _("No."), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "collections", _("Count"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "paused", _("Paused"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "paused_percent", "%", HL_COLUMN_REAL);
    hl_table_add_column(table, "longest_pause", _("Longest"), HL_COLUMN_DURATION);
    /* Translators: the size of the heap before a garbage collection. */
    hl_table_add_column(table, "heap_before", _("Heap Before"), HL_COLUMN_BYTES);
    hl_table_add_column(table, "heap_after", _("Heap After"), HL_COLUMN_BYTES);
    /* Translators: moved to an older generation of the heap. */
    hl_table_add_column(table, "promoted", _("Promoted"), HL_COLUMN_BYTES);
    hl_table_add_column(table, "allocation_rate", _("Allocated a Second"), HL_COLUMN_BYTES);
    hl_table_add_column(table, "start", _("Start"), HL_COLUMN_TIME);
    hl_table_add_column(table, "type", _("Type"), HL_COLUMN_TEXT);
    static const char *const in_label[] = {"pid", "generation", "reason", "number", "start"};
    for (size_t i = 0; i < G_N_ELEMENTS(in_label); i++)
        hl_table_hide_column(table, in_label[i]);
    hl_table_set_column_room(table, "process", HL_ROOM_WIDE);
    hl_table_set_column_room(table, "heap_before", HL_ROOM_SPARE);
    hl_table_set_column_room(table, "type", HL_ROOM_SPARE);
}

HlTable *gc_make_table(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable)
{
    g_autoptr(GPtrArray) processes = gc_survey(snapshot);
    Rows rows = {snapshot, processes, OF_PROCESSES, g_array_new(FALSE, FALSE, sizeof(Row))};
    int64_t count = 0;
    for (guint i = 0; i < processes->len; i++) {
        const GcProcess *process = processes->pdata[i];
        g_array_append_vals(rows.rows, &(Row){process, NULL, process->totals}, 1);
        count += process->totals.n_collections;
    }
    HlTable *table = wrap(rows);
    add_columns(table);
    hl_table_set_sorted_by(table, "paused");
    g_autofree char *status = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s collection", "%s collections", (gulong)count),
        hl_format_count(count).text);
    hl_table_set_status(table, status);
    hl_table_set_empty_message(table, _("No garbage collections here"),
                               _("The trace has none that the filter keeps. Traces of .NET and "
                                 "Java can have them."));
    return table;
}
