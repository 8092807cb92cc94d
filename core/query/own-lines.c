/* See own-lines.h. It numbers the lines, has line-sums.c add the samples up, and makes rows of
 * that.
 */
#include "query/own-lines.h"

#include "base/base.h"
#include "query/line-sums.h"
#include "query/snapshot.h"

enum {
    N_COSTS = HL_NO_COST,
};

typedef struct {
    HlOwnLine line;
    int64_t costs[N_COSTS + 1];
    bool is_shared;          /* by several functions, such as a template's instances */
    int64_t function_weight; /* then that of the heaviest */
} Row;

typedef struct {
    HlRowKey key;
    int64_t number;
} Tally;

typedef struct {
    const HlSymbols *symbols;
    GPtrArray *rows;
    GHashTable *row_ids;   /* Tally, by file and line, or else by function */
    GHashTable *shares;    /* Tally, by row, function, and whether that is a callee */
    uint32_t *first_links; /* for each frame, and one past the last */
    GArray *links;
    uint8_t *category_costs;
    GHashTable *files;       /* a path, by its pointer -> the first path to the same file */
    GHashTable *plain_files; /* the same, by its plain spelling */
} Lines;

static uint8_t *list_category_costs(const HlProfile *profile)
{
    static const char *const keys[N_COSTS] = {"Allocation",  "Copying", "Locking", "Exceptions",
                                              "Page faults", "GC",      "JIT"};
    uint32_t count = hl_profile_count_categories(profile);
    uint8_t *costs = memset(g_malloc(count), HL_NO_COST, count);
    for (HlCategoryId id = 0; id < count; id++) {
        for (int cost = 0; cost < N_COSTS; cost++)
            costs[id] = g_str_equal(keys[cost], hl_profile_get_category_key(profile, id))
                            ? cost
                            : costs[id];
    }
    return costs;
}

static uint32_t add_row(Lines *self, HlLocation place)
{
    Row *row = g_new0(Row, 1);
    row->line = (HlOwnLine){sizeof(HlOwnLine), place.function,    place.file,
                            place.line,        .callee = HL_NONE, .costs = row->costs};
    g_ptr_array_add(self->rows, row);
    return self->rows->len - 1;
}

/* A line that holds a lambda belongs to the function around it, which begins earlier. */
static uint32_t get_definition(const Lines *self, HlFunctionId function)
{
    return hl_symbols_get_function(self->symbols, function)->line;
}

/* Each module has its own text for a header, and each unit may reach it in its own way. A relative
 * path means nothing outside its module. */
static const char *find_file(Lines *self, const char *path)
{
    const char *first = g_hash_table_lookup(self->files, path);
    if (first || !(*path == '/' || strchr(path, ':')))
        return first ? first : path;
    char *plain = hl_path_dup_plain(path);
    first = g_hash_table_lookup(self->plain_files, plain);
    first = first ? first : path;
    g_hash_table_insert(self->plain_files, plain, (void *)first);
    g_hash_table_insert(self->files, (void *)path, (void *)first);
    return first;
}

static uint32_t find_row(Lines *self, HlLocation place)
{
    if (!place.file || !place.line)
        place = (HlLocation){place.function};
    HlRowKey key = place.file ? HL_ROW_KEY((uintptr_t)find_file(self, place.file), place.line)
                              : HL_ROW_KEY(0, place.function);
    Tally *id = hl_keyed_table_ensure(self->row_ids, key, sizeof *id);
    if (id->number == HL_OUTSIDE_ROW)
        id->number = add_row(self, place);
    Row *row = self->rows->pdata[id->number];
    row->is_shared |= row->line.function != place.function;
    if (get_definition(self, place.function) < get_definition(self, row->line.function))
        row->line.function = place.function;
    return (uint32_t)id->number;
}

/* An interpreter's loop is the time of the function that it runs, and a trampoline is no callee. */
static bool is_passage(const HlFunction *function)
{
    static const char *const starts[] = {
        "_PyEval_",          "py_trampoline_",  "_PyFunction_Vectorcall", "PyObject_Vectorcall",
        "_PyObject_Vectorc", "Builtins_CEntry", "Builtins_Call",          "Builtin:CEntry",
    };
    for (size_t i = 0; !(function->flags & HL_FUNCTION_MINE) && i < G_N_ELEMENTS(starts); i++) {
        if (*function->name == *starts[i] && g_str_has_prefix(function->name, starts[i]))
            return true;
    }
    return false;
}

static void read_frame(Lines *self, HlFrameId id)
{
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(self->symbols, id, &count);
    for (const HlLocation *place = chain; place < chain + count; place++) {
        const HlFunction *function = hl_symbols_get_function(self->symbols, place->function);
        HlLineLink link = {place->function,
                           function->flags & HL_FUNCTION_MINE ? find_row(self, *place) : HL_NONE,
                           self->category_costs[function->category]};
        if (!is_passage(function))
            g_array_append_val(self->links, link);
    }
    self->first_links[id + 1] = self->links->len;
}

/* Adds to a function's share of a row, and makes it the `heaviest` if it now is. Of equals that is
 * the first, in whatever order they come. */
static void add_share(Lines *self, HlRowKey key, int64_t weight, HlFunctionId *heaviest,
                      int64_t *most)
{
    Tally *tally = hl_keyed_table_ensure(self->shares, key, sizeof *tally);
    tally->number += weight;
    if (tally->number > *most || (tally->number == *most && key.numbers[1] < *heaviest)) {
        *heaviest = (HlFunctionId)key.numbers[1];
        *most = tally->number;
    }
}

static void add_charge(void *key, void *value, void *data)
{
    Lines *self = data;
    HlCharge to = ((HlChargeSum *)value)->charge;
    int64_t weight = ((HlChargeSum *)value)->weight;
    Row *row = self->rows->pdata[to.row];
    row->line.self += weight;
    if (to.is_shared &&
        get_definition(self, to.function) == get_definition(self, row->line.function))
        add_share(self, HL_ROW_KEY(to.row, to.function, false), weight, &row->line.function,
                  &row->function_weight);
    if (!to.is_in_library)
        return;
    row->line.library += weight;
    row->costs[to.cost] += weight;
    add_share(self, HL_ROW_KEY(to.row, to.callee, true), weight, &row->line.callee,
              &row->line.callee_weight);
}

static bool add_samples(Lines *self, const HlSamples *samples)
{
    HlLineLink *links = (void *)self->links->data;
    for (guint i = 0; i < self->links->len; i++)
        links[i].is_shared =
            links[i].row != HL_NONE && ((Row *)self->rows->pdata[links[i].row])->is_shared;
    g_autoptr(GArray) all =
        hl_line_sums_new(&(HlLineLinks){hl_symbols_get_profile(self->symbols), links,
                                        self->first_links, self->rows->len},
                         samples);
    for (guint i = 0; all && i < all->len; i++) {
        const HlLineSums *sums = &g_array_index(all, HlLineSums, i);
        g_hash_table_foreach(sums->charges, add_charge, self);
        for (guint id = 0; id < self->rows->len; id++) {
            HlOwnLine *line = self->rows->pdata[id];
            line->self += sums->own[id];
            line->total += sums->totals[id];
        }
    }
    return all != NULL;
}

static int compare_rows(const void *left, const void *right)
{
    const HlOwnLine *a = *(const HlOwnLine *const *)left;
    const HlOwnLine *b = *(const HlOwnLine *const *)right;
    return a->self != b->self ? HL_COMPARE(b->self, a->self) : HL_COMPARE(b->total, a->total);
}

GPtrArray *hl_own_lines_new(const HlSymbols *symbols, const HlSamples *samples)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) row_ids = hl_keyed_table_new(NULL);
    g_autoptr(GHashTable) shares = hl_keyed_table_new(NULL);
    g_autofree uint32_t *first_links = g_new0(uint32_t, hl_profile_count_frames(profile) + 1);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(HlLineLink));
    g_autofree uint8_t *category_costs = list_category_costs(profile);

    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) plain_files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    Lines lines = {symbols, rows,           row_ids, shares,     first_links,
                   links,   category_costs, files,   plain_files};
    add_row(&lines, (HlLocation){HL_NONE});
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++)
        read_frame(&lines, id);
    if (!add_samples(&lines, samples))
        return NULL;
    HlOwnLine *outside = rows->pdata[HL_OUTSIDE_ROW];
    outside->total = outside->self;
    g_ptr_array_sort(rows, compare_rows);
    while (rows->len > 0 && ((HlOwnLine *)rows->pdata[rows->len - 1])->total == 0)
        g_ptr_array_remove_index(rows, rows->len - 1);
    return g_steal_pointer(&rows);
}

/* Several views want them at once. The query's own symbols have no marks, which take the place of
 * categories. */
GPtrArray *hl_snapshot_list_own_lines(const HlSnapshot *snapshot)
{
    HlSnapshot *self = (HlSnapshot *)snapshot;
    g_bit_lock(&self->own_lines_lock, 0);
    if (!self->own_lines)
        self->own_lines =
            hl_own_lines_new(self->query.symbols, hl_snapshot_get_weighed_samples(self));
    GPtrArray *lines = self->own_lines ? g_ptr_array_ref(self->own_lines) : NULL;
    g_bit_unlock(&self->own_lines_lock, 0);
    return lines;
}
