/* See hot-loops.h. */
#include "hot-loops.h"

#include "text.h"

#include <glib/gi18n-lib.h>

enum {
    MOST_FILES = 3,           /* that are parsed */
    LARGEST_FILE = 256 << 10, /* a larger one would hold the summary up */
};

#define NOTABLE 0.1

/* One of the user's lines, and the weight of the samples whose innermost such line it is. */
typedef struct {
    const HlLocation *place;
    int64_t weight;
} Charge;

typedef struct {
    GArray *charges; /* Charge; in the end one for each line, the lightest first */
    int64_t total;
} File;

/* Some lines of one file. */
typedef struct {
    int64_t total;
    Charge hottest;
} Sum;

/* --- The weights of lines --- */

static const HlLocation *find_own_place(const HlSymbols *symbols, HlFrameId frame)
{
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(symbols, frame, &count);
    while (count-- > 0) {
        if (hl_symbols_get_function(symbols, chain[count].function)->flags & HL_FUNCTION_MINE)
            return &chain[count];
    }
    return NULL;
}

/* A Charge for each frame, or NULL. hl_snapshot_list_own_lines() would take many times as long,
 * for totals and callees that are of no use here. */
static Charge *charge_frames(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    uint32_t n_stacks = hl_profile_count_stacks(profile);
    uint32_t n_frames = hl_profile_count_frames(profile);
    g_autofree HlFrameId *charged = g_try_new(HlFrameId, n_stacks);
    if (!charged)
        return NULL;
    Charge *charges = g_new0(Charge, n_frames + (size_t)1); /* the last is for no frame */
    for (HlFrameId id = 0; id < n_frames; id++)
        charges[id].place = find_own_place(hl_snapshot_get_symbols(snapshot), id);
    for (HlStackId id = 0; id < n_stacks; id++)
        charged[id] = charges[stacks[id].frame].place ? stacks[id].frame
                      : stacks[id].parent == HL_NONE  ? n_frames
                                                      : charged[stacks[id].parent];
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    for (uint32_t i = 0; i < samples->count; i++)
        charges[charged[samples->stack[i]]].weight += samples->weight[i];
    return charges;
}

static int compare_weights(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_charges(const void *a, const void *b)
{
    return compare_weights(((const Charge *)a)->weight, ((const Charge *)b)->weight);
}

/* A line keeps the place of its heaviest frame. */
static void merge_lines(GArray *charges)
{
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    g_array_sort(charges, compare_charges);
    for (guint i = charges->len; i-- > 0;) {
        Charge *charge = &g_array_index(charges, Charge, i);
        Charge *heavier = g_hash_table_lookup(lines, GUINT_TO_POINTER(charge->place->line));
        if (heavier) {
            heavier->weight += charge->weight;
            charge->weight = 0;
        } else {
            g_hash_table_insert(lines, GUINT_TO_POINTER(charge->place->line), charge);
        }
    }
    g_array_sort(charges, compare_charges);
    guint n_empty = charges->len - g_hash_table_size(lines);
    g_array_remove_range(charges, 0, n_empty);
}

static void file_free(void *data)
{
    g_array_unref(((File *)data)->charges);
    g_free(data);
}

static int compare_files(const void *a, const void *b)
{
    return compare_weights((*(const File *const *)b)->total, (*(const File *const *)a)->total);
}

/* The heaviest first. */
static GPtrArray *list_files(const HlSnapshot *snapshot)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(file_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree Charge *charges = charge_frames(snapshot);
    uint32_t n_frames = charges ? hl_profile_count_frames(hl_snapshot_get_profile(snapshot)) : 0;
    for (HlFrameId id = 0; id < n_frames; id++) {
        const HlLocation *place = charges[id].place;
        if (charges[id].weight == 0 || !place || !place->file || !place->line)
            continue;
        File *file = g_hash_table_lookup(by_path, place->file);
        if (!file) {
            file = g_memdup2(&(File){g_array_new(FALSE, FALSE, sizeof(Charge))}, sizeof *file);
            g_hash_table_insert(by_path, (void *)place->file, file);
            g_ptr_array_add(files, file);
        }
        g_array_append_val(file->charges, charges[id]);
        file->total += charges[id].weight;
    }
    g_ptr_array_sort(files, compare_files);
    return files;
}

/* --- Loops --- */

/* The lines come with the lightest first. */
static void add_line(Sum *sum, Charge charge)
{
    *sum = (Sum){sum->total + charge.weight, charge};
}

static bool is_notable(int64_t weight, const HlSnapshot *snapshot)
{
    return weight > 0 && (double)weight >= NOTABLE * (double)hl_snapshot_get_total(snapshot);
}

static bool is_hot_together(Sum sum, const HlSnapshot *snapshot)
{
    return sum.hottest.place && is_notable(sum.total, snapshot) &&
           sum.hottest.weight < sum.total - sum.hottest.weight;
}

/* Whether any of its lines are, wherever they lie. If not, it need not be read. */
static bool may_have_hot_loop(const File *file, const HlSnapshot *snapshot)
{
    Sum sum = {0};
    for (guint i = 0; i < file->charges->len && !is_hot_together(sum, snapshot); i++)
        add_line(&sum, g_array_index(file->charges, Charge, i));
    return is_hot_together(sum, snapshot);
}

static void add_loop(const HlSnapshot *snapshot, HlSummary *summary, Span span, Sum sum)
{
    const HlLocation *hottest = sum.hottest.place;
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
        for (guint k = 0; k < file->charges->len; k++) {
            Charge charge = g_array_index(file->charges, Charge, k);
            if (span_holds(loop->span, charge.place->line))
                add_line(&sum, charge);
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
    const HlLocation *line = g_array_index(file->charges, Charge, 0).place;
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
    g_autoptr(GPtrArray) files = list_files(snapshot);
    for (guint i = 0, count = 0; i < files->len && count < MOST_FILES; i++) {
        File *file = files->pdata[i];
        if (!is_notable(file->total, snapshot))
            break;
        merge_lines(file->charges);
        if (may_have_hot_loop(file, snapshot)) {
            search_file(snapshot, summary, file, cancellable);
            count++;
        }
    }
}
