/* See line-changes.h. Each run's own lines are added to rows that all runs share. */
#include "compare/file-pairs.h"
#include "compare/sides.h"
#include "query/matching.h"
#include "query/runs.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>
#include <hotloupe/keyed-table.h>

typedef struct {
    HlLineChange change;
    const HlSides *sides;
    int64_t weights[]; /* two for each run: its own, and its squares */
} Row;

typedef struct {
    HlRowKey key;
    Row *row;
} Entry;

typedef struct {
    const HlSnapshot *snapshot;
    const HlSides *sides;
    HlLinesOfRun *runs;
    GHashTable *entries;
    GPtrArray *rows;
} Work;

static Row *find_row(const Work *work, const HlLinesOfRun *run, const HlOwnLine *line)
{
    HlFunctionId function = hl_lines_of_run_get_function(run, line);
    const HlFilePair *file = line->file ? g_hash_table_lookup(run->files, line->file) : NULL;
    bool has_lines = file && !file->change.is_by_function;
    HlLinePair lines =
        has_lines ? hl_file_pair_match_line(file, run->side, line->line) : (HlLinePair){0, 0};
    Entry *entry =
        hl_keyed_table_ensure(work->entries,
                              has_lines ? HL_ROW_KEY((uintptr_t)file, lines.before, lines.after)
                                        : HL_ROW_KEY(0, function),
                              sizeof *entry);
    if (!entry->row) {
        entry->row = g_malloc0(sizeof(Row) + 2 * sizeof(int64_t) * work->sides->runs->len);
        entry->row->change =
            (HlLineChange){sizeof(HlLineChange), file ? &file->change : NULL, lines, function};
        entry->row->sides = work->sides;
        g_ptr_array_add(work->rows, entry->row);
    }
    return entry->row;
}

static void add_lines(const Work *work, guint index, const GPtrArray *lines, bool is_squared)
{
    for (guint i = 0; i < lines->len; i++) {
        const HlOwnLine *line = lines->pdata[i];
        if (line->self > 0)
            find_row(work, &work->runs[index], line)->weights[2 * index + is_squared] += line->self;
    }
}

/* The open trace's own snapshot is none of the runs', and stands for the first. */
static int64_t weigh_row(const HlSnapshot *snapshot, const void *data)
{
    const Row *row = data;
    for (size_t i = 0; i < row->sides->runs->len; i++) {
        const HlRun *run = &g_array_index(row->sides->runs, HlRun, i);
        if (snapshot == run->weights || snapshot == run->squares)
            return row->weights[2 * i + (snapshot == run->squares)];
    }
    return row->weights[0];
}

static bool read_runs(const Work *work, const GArray *sources)
{
    HlSymbols *own = work->snapshot->query.symbols;
    bool has_room = true;
    for (guint i = 0; i < sources->len; i++) {
        const HlRunSource *source = &g_array_index(sources, HlRunSource, i);
        work->runs[i] = (HlLinesOfRun){
            source->symbols, source->is_before ? HL_BEFORE : HL_AFTER,
            source->symbols == own ? NULL : hl_symbols_match_functions(own, source->symbols),
            hl_run_list_own_lines(work->snapshot, source, false),
            g_hash_table_new(g_str_hash, g_str_equal)};
        has_room &= work->runs[i].lines != NULL;
    }
    return has_room;
}

static bool weigh_rows(const Work *work, const GArray *sources)
{
    for (guint i = 0; i < sources->len; i++) {
        add_lines(work, i, work->runs[i].lines, false);
        if (!g_array_index(work->sides->runs, HlRun, i).squares)
            continue;
        g_autoptr(GPtrArray) squares =
            hl_run_list_own_lines(work->snapshot, &g_array_index(sources, HlRunSource, i), true);
        if (!squares)
            return false;
        add_lines(work, i, squares, true);
    }
    for (guint i = 0; i < work->rows->len; i++) {
        Row *row = work->rows->pdata[i];
        row->change.difference = hl_compare_sum(work->snapshot, weigh_row, row);
    }
    return true;
}

static char *explain_missing_source(const GPtrArray *files)
{
    const HlFileChange *first = NULL;
    guint n_more = 0;
    for (guint i = files->len; i-- > 0;) {
        const HlFileChange *file = files->pdata[i];
        n_more += file->is_by_function && first;
        first = file->is_by_function ? file : first;
    }
    if (!first)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(
        text,
        first->after
            ? _("The baseline’s source of %s is missing, so that file is compared by function.")
        : first->before
            ? _("The open trace’s source of %s is missing, so that file is compared by function.")
            : _("The source of %s is missing on both sides, so that file is compared by function."),
        hl_path_get_last_part(first->path));
    if (n_more > 0)
        g_string_append_printf(
            g_string_append_c(text, ' '),
            g_dngettext(GETTEXT_PACKAGE, "So is %u more file.", "So are %u more files.", n_more),
            n_more);
    g_string_append(g_string_append_c(text, ' '),
                    _("Save a run with its source before you edit it."));
    return g_string_free(text, FALSE);
}

HlLineChanges *hl_snapshot_compare_lines(const HlSnapshot *snapshot, GCancellable *cancellable)
{
    g_return_val_if_fail(hl_snapshot_get_sides(snapshot) != NULL, NULL);
    g_autoptr(GArray) sources = hl_query_list_runs(&snapshot->query);
    g_autofree HlLinesOfRun *runs = g_new0(HlLinesOfRun, sources->len);
    g_autoptr(GHashTable) entries = hl_keyed_table_new(NULL);
    g_autoptr(HlLineChanges) changes = g_new(HlLineChanges, 1);
    *changes = (HlLineChanges){sizeof *changes, g_ptr_array_new_with_free_func(g_free)};
    Work work = {snapshot, hl_snapshot_get_sides(snapshot), runs, entries, changes->lines};
    bool has_room = read_runs(&work, sources);
    if (has_room) {
        changes->files = hl_file_pairs_new(runs, sources->len, cancellable);
        changes->remark = explain_missing_source(changes->files);
        has_room = weigh_rows(&work, sources);
    }
    for (guint i = 0; i < sources->len; i++) {
        g_free(runs[i].function_ids);
        g_clear_pointer(&runs[i].lines, g_ptr_array_unref);
        g_hash_table_unref(runs[i].files);
    }
    return has_room ? g_steal_pointer(&changes) : NULL;
}

void hl_line_changes_free(HlLineChanges *changes)
{
    g_ptr_array_unref(changes->lines);
    g_clear_pointer(&changes->files, g_ptr_array_unref);
    g_free(changes->remark);
    g_free(changes);
}
