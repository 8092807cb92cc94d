/* The hottest lines of the user's own code, each with the time of the libraries that it calls. */
#include "side-metrics.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

enum {
    FILE_NAME,
    LINE,
    FUNCTION,
    MODULE,
    TEXT,
    SELF,
    LIBRARY,
    CALLEE,
    TOTAL,
};

enum {
    MOST_FILES = 200, /* whose text is looked for, the heaviest first */
    LONGEST_TEXT = 200,
    NOTABLE_PART = 10,
};

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GPtrArray *lines;
    GPtrArray *texts;   /* of each, or NULL */
    SideMetrics *sides; /* whose items are the rows, each with its `self` as its total */
    GPtrArray *added;   /* the lines that only another metric has, without weights */
} Rows;

/* What a line is known by in any metric. Modules may spell an absolute path differently. A relative
 * one means nothing outside its module, which has its own copy of the text. */
static char *dup_key(const HlOwnLine *line)
{
    if (!line->file)
        return g_strdup_printf("%u", line->function);
    if (*line->file != '/' && !strchr(line->file, ':'))
        return g_strdup_printf("%u@%p", line->line, (const void *)line->file);
    g_autofree char *path = hl_path_dup_plain(line->file);
    return g_strdup_printf("%u:%s", line->line, path);
}

static uint32_t ensure_row(Rows *rows, GHashTable *numbers, const HlOwnLine *line, bool is_chosen)
{
    g_autofree char *key = dup_key(line);
    void *number = NULL;
    if (g_hash_table_lookup_extended(numbers, key, NULL, &number))
        return GPOINTER_TO_UINT(number);
    if (!is_chosen) {
        HlOwnLine weightless = {sizeof weightless, line->function, line->file, line->line,
                                .callee = HL_NONE};
        g_ptr_array_add(rows->added, g_memdup2(&weightless, sizeof weightless));
        line = rows->added->pdata[rows->added->len - 1];
    }
    g_hash_table_insert(numbers, g_steal_pointer(&key), GUINT_TO_POINTER(rows->lines->len));
    g_ptr_array_add(rows->lines, (void *)line);
    return rows->lines->len - 1;
}

/* Lists the lines of all metrics, so that each column adds up to its whole. The snapshots keep them
 * alive. NULL if memory runs out. */
static GPtrArray *merge_metrics(Rows *rows)
{
    SideMetrics *sides = rows->sides;
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    uint32_t most_rows = 0;
    for (uint32_t side = 0; side < sides->count; side++) {
        GPtrArray *lines = hl_snapshot_list_own_lines(sides->metrics[side].snapshot);
        if (!lines)
            return NULL;
        g_ptr_array_add(lists, lines);
        most_rows += lines->len;
    }
    side_metrics_set_items(sides, most_rows);
    rows->lines = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t side = 0; side < sides->count; side++) {
        const GPtrArray *lines = lists->pdata[side];
        for (guint i = 0; i < lines->len; i++) {
            const HlOwnLine *line = lines->pdata[i];
            sides->metrics[side].costs[ensure_row(rows, numbers, line, side == 0)].total +=
                line->self;
        }
    }
    return rows->lines;
}

/* The lines of a file, which are none if its text is missing. */
static GPtrArray *read_source(const HlSnapshot *snapshot, const HlOwnLine *line,
                              GCancellable *cancellable)
{
    g_autoptr(HlSourceFile) file = hl_source_file_find(
        hl_snapshot_get_symbols(snapshot),
        hl_snapshot_get_function(snapshot, line->function)->module, line->file, cancellable);
    GPtrArray *lines = hl_source_file_list_lines(file);
    return lines ? lines : g_ptr_array_new();
}

static char *dup_text(const GPtrArray *source, uint32_t line)
{
    if (!source || line > source->len)
        return NULL;
    const char *text = source->pdata[line - 1];
    text += strspn(text, " \t");
    return g_utf8_make_valid(text, (gssize)MIN(strlen(text), LONGEST_TEXT));
}

static void read_texts(Rows *rows, GCancellable *cancellable)
{
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < rows->lines->len; i++) {
        const HlOwnLine *line = rows->lines->pdata[i];
        if (line->file && g_hash_table_size(sources) < MOST_FILES &&
            !g_hash_table_contains(sources, line->file))
            g_hash_table_insert(sources, (void *)line->file,
                                read_source(rows->snapshot, line, cancellable));
        g_ptr_array_add(
            rows->texts,
            dup_text(line->file ? g_hash_table_lookup(sources, line->file) : NULL, line->line));
    }
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    const HlOwnLine *line = rows->lines->pdata[row];
    switch (column) {
    case FILE_NAME:
        cell->text = line->file || line->function == HL_NONE
                         ? line->file
                         : hl_snapshot_get_function(rows->snapshot, line->function)->file;
        cell->label = cell->text                  ? hl_path_get_last_part(cell->text)
                      : line->function == HL_NONE ? _("Outside your code")
                                                  : NULL;
        break;
    case MODULE:
        cell->text = line->function == HL_NONE
                         ? NULL
                         : hl_snapshot_get_module_name(rows->snapshot, line->function);
        break;
    case TEXT:
        cell->text = rows->texts->pdata[row];
        break;
    case CALLEE:
        cell->number = line->callee;
        cell->is_blank = line->callee == HL_NONE;
        /* Any hot line has a few samples in an interrupt. */
        cell->label = line->callee_weight <= line->self / NOTABLE_PART ? "" : NULL;
        break;
    default:
        cell->number = (int64_t[]){[LINE] = line->line,
                                   [FUNCTION] = line->function,
                                   [SELF] = line->self,
                                   [LIBRARY] = line->library,
                                   [TOTAL] = line->total}[column];
        cell->is_blank =
            column == LINE ? line->line == 0 : column == FUNCTION && cell->number == HL_NONE;
        break;
    }
}

static HlSubject get_subject(void *data, uint32_t row)
{
    const HlOwnLine *line = ((Rows *)data)->lines->pdata[row];
    return (HlSubject){HL_SUBJECT_FUNCTION,
                       line->function == HL_NONE ? line->callee : line->function};
}

static void get_spot(void *data, uint32_t row, HlSpot *spot)
{
    const HlOwnLine *line = ((Rows *)data)->lines->pdata[row];
    *spot = (HlSpot){line->file, line->line, HL_NONE};
}

static int64_t weigh(void *data, uint32_t row, uint32_t column, const HlSnapshot *snapshot)
{
    return side_metrics_weigh(((Rows *)data)->sides, row, snapshot);
}

static void rows_free(void *data)
{
    Rows *rows = data;
    g_clear_pointer(&rows->lines, g_ptr_array_unref);
    g_clear_pointer(&rows->sides, side_metrics_free);
    g_ptr_array_unref(rows->texts);
    g_ptr_array_unref(rows->added);
    g_free(rows);
}

/* A trace without lines or source leaves their room to the names. */
static void hide_blank_columns(HlTable *table, const Rows *rows)
{
    bool has_lines = false;
    bool has_text = false;
    for (guint i = 0; i < rows->lines->len; i++) {
        has_lines |= ((const HlOwnLine *)rows->lines->pdata[i])->line > 0;
        has_text |= rows->texts->pdata[i] != NULL;
    }
    if (!has_lines)
        hl_table_hide_column(table, "line");
    if (!has_text) {
        hl_table_hide_column(table, "text");
        hl_table_set_column_room(table, "function", HL_ROOM_WIDE);
        hl_table_set_column_room(table, "callee", HL_ROOM_WIDE);
    }
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell,       get_subject,
                                       rows_free,     .weigh = weigh, .get_spot = get_spot};
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){snapshot, NULL, g_ptr_array_new_with_free_func(g_free),
                   side_metrics_new(snapshot, options, cancellable),
                   g_ptr_array_new_with_free_func(g_free)};
    if (rows->sides)
        rows->lines =
            rows->sides->count > 0 ? merge_metrics(rows) : hl_snapshot_list_own_lines(snapshot);
    if (!rows->lines) {
        rows_free(rows);
        return NULL;
    }
    read_texts(rows, cancellable);
    HlTable *table = hl_table_new_lazy(snapshot, rows->lines->len, &source, rows);
    hl_table_add_column(table, "file", _("File"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "text", _("Text"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "library", _("In Libraries"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "callee", _("Heaviest Call"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    side_metrics_add_columns(table, options, "self");
    hl_table_hide_column(table, "module");
    hide_blank_columns(table, rows);
    hl_table_set_column_room(table, "text", HL_ROOM_WIDE);
    hl_table_set_column_room(table, "library", HL_ROOM_SPARE);
    hl_table_set_column_room(table, "total", HL_ROOM_SPARE);
    if (rows->sides->count > 0)
        hl_table_set_column_room(table, "callee", HL_ROOM_SPARE);
    hl_table_set_sorted_by(table, "self");
    return table;
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "lines",
    .name = N_("Lines"),
    .description = N_("The hottest lines of your own code, with the libraries that they call"),
    .options = (const HlOption *const[]){HL_WITH_OPTION, NULL},
    .make_table = make_table,
    .flags = HL_VIEW_WANTS_LINES | HL_VIEW_NEEDS_ONLY_SAMPLES,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "lines",
    .name = N_("Lines"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
