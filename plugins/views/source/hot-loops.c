/* See hot-loops.h. */
#include "hot-loops.h"

#include "text.h"

#include <glib/gi18n-lib.h>

enum {
    MOST_FILES = 3,           /* that are parsed */
    LARGEST_FILE = 256 << 10, /* a larger one would hold the summary up */
};

#define NOTABLE 0.1

typedef struct {
    GPtrArray *lines; /* HlOwnLine, the lightest first */
    int64_t total;
} File;

/* Some lines of one file. */
typedef struct {
    int64_t total;
    const HlOwnLine *hottest;
} Sum;

/* --- Files --- */

static void file_free(void *data)
{
    g_ptr_array_unref(((File *)data)->lines);
    g_free(data);
}

static int compare_files(const void *left, const void *right)
{
    int64_t a = (*(const File *const *)left)->total;
    int64_t b = (*(const File *const *)right)->total;
    return (a < b) - (a > b);
}

/* The heaviest first. */
static GPtrArray *list_files(const GPtrArray *lines)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(file_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = lines->len; i-- > 0;) {
        const HlOwnLine *line = lines->pdata[i];
        if (!line->file || line->self == 0)
            continue;
        File *file = g_hash_table_lookup(by_path, line->file);
        if (!file) {
            file = g_memdup2(&(File){g_ptr_array_new()}, sizeof *file);
            g_hash_table_insert(by_path, (void *)line->file, file);
            g_ptr_array_add(files, file);
        }
        g_ptr_array_add(file->lines, (void *)line);
        file->total += line->self;
    }
    g_ptr_array_sort(files, compare_files);
    return files;
}

/* --- Loops --- */

/* The lines come with the lightest first. */
static void add_line(Sum *sum, const HlOwnLine *line)
{
    *sum = (Sum){sum->total + line->self, line};
}

static bool is_notable(int64_t weight, const HlSnapshot *snapshot)
{
    return weight > 0 && (double)weight >= NOTABLE * (double)hl_snapshot_get_total(snapshot);
}

static bool is_hot_together(Sum sum, const HlSnapshot *snapshot)
{
    return sum.hottest && is_notable(sum.total, snapshot) &&
           sum.hottest->self < sum.total - sum.hottest->self;
}

/* Whether any of its lines are, wherever they lie. If not, it need not be read. */
static bool may_have_hot_loop(const File *file, const HlSnapshot *snapshot)
{
    Sum sum = {0};
    for (guint i = 0; i < file->lines->len && !is_hot_together(sum, snapshot); i++)
        add_line(&sum, file->lines->pdata[i]);
    return is_hot_together(sum, snapshot);
}

static void add_loop(const HlSnapshot *snapshot, HlSummary *summary, Span span, Sum sum)
{
    const HlOwnLine *hottest = sum.hottest;
    int64_t whole = hl_snapshot_get_total(snapshot);
    g_autofree char *message = g_strdup_printf(
        /* Translators: a share, a file, two numbers of lines, and a function. */
        _("%s is in the loop at %s:%u–%u (%s)."), hl_format_share(sum.total, whole).text,
        hl_path_get_last_part(hottest->file), span.first, span.last,
        hl_snapshot_get_function(snapshot, hottest->function)->label);
    hl_summary_add(summary,
                   &(HlSummaryItem){sizeof(HlSummaryItem), "hot-loop", message, sum.total,
                                    hottest->function, hottest->file, span.first, HL_NONE});
}

/* Of loops inside each other, only the innermost that is hot is named. */
static void add_loops(const HlSnapshot *snapshot, HlSummary *summary, const Text *text,
                      const File *file)
{
    uint32_t named = UINT32_MAX; /* the first line of the last that was */
    for (guint i = text->constructs->len; i-- > 0;) {
        const Construct *loop = &g_array_index(text->constructs, Construct, i);
        if (loop->kind != CONSTRUCT_LOOP || span_holds(loop->span, named))
            continue;
        Sum sum = {0};
        for (guint k = 0; k < file->lines->len; k++) {
            const HlOwnLine *line = file->lines->pdata[k];
            if (span_holds(loop->span, line->line))
                add_line(&sum, line);
        }
        if (is_hot_together(sum, snapshot)) {
            add_loop(snapshot, summary, loop->span, sum);
            named = loop->span.first;
        }
    }
}

/* Another version of the file would have its loops at other lines. */
static void search_file(const HlSnapshot *snapshot, HlSummary *summary, const File *file,
                        GCancellable *cancellable)
{
    const HlOwnLine *line = file->lines->pdata[0];
    if (!language_find(line->file))
        return;
    g_autoptr(HlSourceFile) source = hl_source_file_find(
        hl_snapshot_get_symbols(snapshot),
        hl_snapshot_get_function(snapshot, line->function)->module, line->file, cancellable);
    if (!source->text || g_bytes_get_size(source->text) > LARGEST_FILE ||
        source->fit == HL_SOURCE_DIFFERS || source->fit == HL_SOURCE_NEWER)
        return;
    Text *text = text_get(source, line->file, false, cancellable);
    add_loops(snapshot, summary, text, file);
    text_unref(text);
}

void hot_loops_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable)
{
    g_autoptr(GPtrArray) lines = hl_snapshot_list_own_lines(snapshot);
    if (!lines)
        return;
    g_autoptr(GPtrArray) files = list_files(lines);
    for (guint i = 0, count = 0; i < files->len && count < MOST_FILES; i++) {
        const File *file = files->pdata[i];
        if (may_have_hot_loop(file, snapshot)) {
            search_file(snapshot, summary, file, cancellable);
            count++;
        }
    }
}
