/* See file-pairs.h. */
#include "compare/file-pairs.h"

#include "base/base.h"
#include "compare/text-diff.h"

#include <hotloupe-host/symbolizer.h>
#include <hotloupe/source-file.h>

enum {
    MOST_FILES = 200,       /* whose text is looked for, the heaviest first */
    MOST_MOVED_LINES = 200, /* that are looked for in a file */
};

#define LEAST_LIKENESS_IF_MOVED 0.7

static void file_pair_free(void *data)
{
    HlFilePair *file = data;
    g_clear_pointer(&file->change.before, g_ptr_array_unref);
    g_clear_pointer(&file->change.after, g_ptr_array_unref);
    g_clear_pointer(&file->change.diff, g_array_unref);
    g_free(file->partners[HL_BEFORE]);
    g_free(file->partners[HL_AFTER]);
    g_free(file);
}

HlFunctionId hl_lines_of_run_get_function(const HlLinesOfRun *run, const HlOwnLine *line)
{
    return run->function_ids && line->function != HL_NONE ? run->function_ids[line->function]
                                                          : line->function;
}

/* --- Files --- */

/* The ways to know a file again, best first. Runs may have been built in different folders, and a
 * file that was renamed still has its functions. */
typedef enum {
    BY_PATH,
    BY_FOLDER_AND_NAME,
    BY_NAME,
    BY_FUNCTION,
    N_WAYS,
} Way;

static const void *get_key(const HlLinesOfRun *run, const HlOwnLine *line, Way way)
{
    return way == BY_FUNCTION ? GUINT_TO_POINTER(hl_lines_of_run_get_function(run, line))
           : way == BY_PATH   ? (const void *)line->file
                              : hl_path_get_last_parts(line->file, way == BY_NAME ? 1 : 2);
}

static void assign(HlLinesOfRun *run, const HlOwnLine *line, HlFilePair *file, GHashTable *taken)
{
    g_hash_table_insert(run->files, (void *)line->file, file);
    g_hash_table_add(taken, file);
    if (!file->runs[run->side]) {
        file->runs[run->side] = run;
        file->heaviest[run->side] = line;
    }
}

/* `known` has a table for each way. */
static void add_run(GPtrArray *files, GHashTable **known, HlLinesOfRun *run)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (Way way = BY_PATH; way <= N_WAYS; way++) {
        for (guint i = 0; i < run->lines->len; i++) {
            const HlOwnLine *line = run->lines->pdata[i];
            if (!line->file || g_hash_table_contains(run->files, line->file))
                continue;
            HlFilePair *file =
                way < N_WAYS ? g_hash_table_lookup(known[way], get_key(run, line, way)) : NULL;
            if (way == N_WAYS) {
                file = g_memdup2(&(HlFilePair){{sizeof(HlFileChange), line->file}}, sizeof *file);
                g_ptr_array_add(files, file);
            }
            if (file && !g_hash_table_contains(taken, file))
                assign(run, line, file, taken);
        }
    }
    for (guint i = 0; i < run->lines->len; i++) {
        const HlOwnLine *line = run->lines->pdata[i];
        for (Way way = BY_PATH; line->file && way < N_WAYS; way++) {
            if (!g_hash_table_contains(known[way], get_key(run, line, way)))
                g_hash_table_insert(known[way], (void *)get_key(run, line, way),
                                    g_hash_table_lookup(run->files, line->file));
        }
    }
}

/* --- Lines --- */

static HlModuleId get_module(const HlFilePair *file, int side)
{
    return hl_symbols_get_function(file->runs[side]->symbols, file->heaviest[side]->function)
        ->module;
}

static const char *get_build_id(const HlFilePair *file, int side)
{
    HlModuleId module = get_module(file, side);
    return module == HL_NONE
               ? NULL
               : hl_profile_get_module(hl_symbols_get_profile(file->runs[side]->symbols), module)
                     ->build_id;
}

static bool is_of_one_build(const HlFilePair *file)
{
    return file->runs[HL_BEFORE]->symbols == file->runs[HL_AFTER]->symbols ||
           (get_build_id(file, HL_BEFORE) &&
            g_strcmp0(get_build_id(file, HL_BEFORE), get_build_id(file, HL_AFTER)) == 0);
}

/* A side without samples in the file may still have its text, under the other's path. */
static GPtrArray *read_text(const HlFilePair *file, int side, const HlLinesOfRun *first,
                            GCancellable *cancellable)
{
    const HlLinesOfRun *run = file->runs[side];
    g_autoptr(HlSourceFile) source =
        run ? hl_source_file_find(run->symbols, get_module(file, side), file->heaviest[side]->file,
                                  cancellable)
            : hl_source_file_find(first->symbols, HL_NONE, file->change.path, cancellable);
    return hl_source_file_list_lines(source);
}

/* The lines of a side that have weight and no partner, heaviest first. */
static GArray *list_lone_lines(const HlFilePair *file, int side, const GPtrArray *text)
{
    GArray *lone = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const HlLinesOfRun *run = file->runs[side];
    for (guint i = 0; i < run->lines->len && lone->len < MOST_MOVED_LINES; i++) {
        const HlOwnLine *line = run->lines->pdata[i];
        if (line->self > 0 && line->file && line->line <= text->len &&
            g_hash_table_lookup(run->files, line->file) == file &&
            !file->partners[side][line->line])
            g_array_append_val(lone, line->line);
    }
    return lone;
}

/* A diff takes a line that has moved for one that went and one that came. */
static void pair_moved_lines(HlFilePair *file, int side)
{
    const GPtrArray *texts[] = {file->change.before, file->change.after};
    g_autoptr(GArray) lone = list_lone_lines(file, side, texts[side]);
    for (guint i = 0; i < lone->len; i++) {
        uint32_t own = g_array_index(lone, uint32_t, i);
        uint32_t found = 0;
        double best = LEAST_LIKENESS_IF_MOVED;
        for (uint32_t other = 1; other <= texts[!side]->len; other++) {
            double likeness = file->partners[!side][other]
                                  ? 0
                                  : hl_lines_rate_likeness(texts[side]->pdata[own - 1],
                                                           texts[!side]->pdata[other - 1]);
            found = likeness > best ? other : found;
            best = MAX(best, likeness);
        }
        file->partners[side][own] = found;
        file->partners[!side][found] = found ? own : 0;
    }
}

static void match_lines(HlFilePair *file)
{
    HlFileChange *change = &file->change;
    bool has_both_sides = file->runs[HL_BEFORE] && file->runs[HL_AFTER];
    if (has_both_sides && is_of_one_build(file) && !change->before != !change->after) {
        GPtrArray **missing = change->before ? &change->after : &change->before;
        *missing = g_ptr_array_ref(change->before ? change->before : change->after);
    }
    if (!change->before || !change->after) {
        change->is_by_function = has_both_sides && !is_of_one_build(file);
        return;
    }
    change->diff = hl_texts_diff(change->before, change->after);
    file->partners[HL_BEFORE] = g_new0(uint32_t, change->before->len + 1);
    file->partners[HL_AFTER] = g_new0(uint32_t, change->after->len + 1);
    for (guint i = 0; i < change->diff->len; i++) {
        HlLinePair pair = g_array_index(change->diff, HlLinePair, i);
        file->partners[HL_BEFORE][pair.before] = pair.after;
        file->partners[HL_AFTER][pair.after] = pair.before;
    }
    for (int side = HL_BEFORE; has_both_sides && side <= HL_AFTER; side++)
        pair_moved_lines(file, side);
}

GPtrArray *hl_file_pairs_new(HlLinesOfRun *runs, guint n_runs, GCancellable *cancellable)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(file_pair_free);
    GHashTable *known[N_WAYS];
    for (Way way = BY_PATH; way < N_WAYS; way++)
        known[way] = way == BY_FUNCTION ? g_hash_table_new(NULL, NULL)
                                        : g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < n_runs; i++)
        add_run(files, known, &runs[i]);
    for (Way way = BY_PATH; way < N_WAYS; way++)
        g_hash_table_unref(known[way]);
    for (guint i = 0; i < files->len; i++) {
        HlFilePair *file = files->pdata[i];
        if (i < MOST_FILES) {
            file->change.before = read_text(file, HL_BEFORE, &runs[n_runs - 1], cancellable);
            file->change.after = read_text(file, HL_AFTER, runs, cancellable);
        }
        match_lines(file);
    }
    return files;
}

HlLinePair hl_file_pair_match_line(const HlFilePair *file, int side, uint32_t line)
{
    const GPtrArray *text = side == HL_BEFORE ? file->change.before : file->change.after;
    uint32_t other = file->partners[side] ? (line <= text->len ? file->partners[side][line] : 0)
                     : file->runs[!side]  ? line
                                          : 0;
    return side == HL_BEFORE ? (HlLinePair){line, other} : (HlLinePair){other, line};
}
