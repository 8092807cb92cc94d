/* See own-lines.h. One walk goes depth first through the stacks. What it needs of a frame is worked
 * out beforehand, so that the walk itself looks nothing up but the callees of stacks that have
 * samples. */
#include "query/own-lines.h"

#include "base/base.h"
#include "query/snapshot.h"

#include <hotloupe/keyed-table.h>

enum {
    N_COSTS = HL_COST_JIT + 1,
    NO_COST = N_COSTS,
    OUTSIDE = 0, /* the row of the samples without a frame of the user's */
};

typedef struct {
    HlOwnLine line;
    int64_t costs[N_COSTS + 1];
    uint32_t n_on_stack;
    bool is_shared;          /* by several functions, such as a template's instances */
    int64_t function_weight; /* then that of the heaviest */
} Row;

/* Who is charged for a sample that ends here. A line that a library calls back into, as with a
 * lambda that is passed to a sort, keeps that library as its callee. */
typedef struct {
    uint32_t row;
    HlFunctionId function; /* the user's */
    HlFunctionId callee;   /* or HL_NONE */
    uint8_t cost;
    bool is_in_library;
} Charge;

/* What the walk needs of one link of a frame's chain. */
typedef struct {
    HlFunctionId function;
    uint32_t row; /* HL_NONE if it is not the user's */
    uint8_t cost;
} Link;

typedef struct {
    HlRowKey key;
    int64_t number;
} Tally;

typedef struct {
    HlStackId stack;
    Charge charge;
    int64_t weight_before; /* of all that the walk had passed when it came here */
} Level;

typedef struct {
    const HlSymbols *symbols;
    const HlStack *stacks;
    GPtrArray *rows;
    GHashTable *row_ids;   /* Tally, by file and line, or else by function */
    GHashTable *shares;    /* Tally, by row, function, and whether that is a callee */
    uint32_t *first_links; /* for each frame, and one past the last */
    GArray *links;
    uint8_t *category_costs;
    int64_t passed;
} Walk;

static uint8_t *list_category_costs(const HlProfile *profile)
{
    static const char *const keys[N_COSTS] = {"Allocation",  "Copying", "Locking", "Exceptions",
                                              "Page faults", "GC",      "JIT"};
    uint32_t count = hl_profile_count_categories(profile);
    uint8_t *costs = memset(g_malloc(count), NO_COST, count);
    for (HlCategoryId id = 0; id < count; id++) {
        for (int cost = 0; cost < N_COSTS; cost++)
            costs[id] = g_str_equal(keys[cost], hl_profile_get_category_key(profile, id))
                            ? cost
                            : costs[id];
    }
    return costs;
}

static uint32_t add_row(Walk *self, HlLocation place)
{
    Row *row = g_new0(Row, 1);
    row->line = (HlOwnLine){sizeof(HlOwnLine), place.function,    place.file,
                            place.line,        .callee = HL_NONE, .costs = row->costs};
    g_ptr_array_add(self->rows, row);
    return self->rows->len - 1;
}

/* A line that holds a lambda belongs to the function around it, which begins earlier. */
static uint32_t get_definition(const Walk *self, HlFunctionId function)
{
    return hl_symbols_get_function(self->symbols, function)->line;
}

static uint32_t find_row(Walk *self, HlLocation place)
{
    if (!place.file || !place.line)
        place = (HlLocation){place.function};
    HlRowKey key =
        place.file ? HL_ROW_KEY((uintptr_t)place.file, place.line) : HL_ROW_KEY(0, place.function);
    Tally *id = hl_keyed_table_ensure(self->row_ids, key, sizeof *id);
    if (id->number == OUTSIDE)
        id->number = add_row(self, place);
    Row *row = self->rows->pdata[id->number];
    row->is_shared |= row->line.function != place.function;
    if (get_definition(self, place.function) < get_definition(self, row->line.function))
        row->line.function = place.function;
    return (uint32_t)id->number;
}

static void read_frame(Walk *self, HlFrameId id)
{
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(self->symbols, id, &count);
    for (const HlLocation *place = chain; place < chain + count; place++) {
        const HlFunction *function = hl_symbols_get_function(self->symbols, place->function);
        Link link = {place->function,
                     function->flags & HL_FUNCTION_MINE ? find_row(self, *place) : HL_NONE,
                     self->category_costs[function->category]};
        g_array_append_val(self->links, link);
    }
    self->first_links[id + 1] = self->links->len;
}

static const Link *get_links(const Walk *self, HlStackId stack, const Link **end)
{
    const uint32_t *first = &self->first_links[self->stacks[stack].frame];
    *end = &g_array_index(self->links, Link, first[1]);
    return &g_array_index(self->links, Link, first[0]);
}

/* Adds to a function's share of a row, and makes it the `heaviest` if it now is. */
static void add_share(Walk *self, HlRowKey key, int64_t weight, HlFunctionId *heaviest,
                      int64_t *most)
{
    Tally *tally = hl_keyed_table_ensure(self->shares, key, sizeof *tally);
    tally->number += weight;
    if (tally->number > *most) {
        *heaviest = (HlFunctionId)key.numbers[1];
        *most = tally->number;
    }
}

static void charge(Walk *self, Charge to, int64_t weight)
{
    Row *row = self->rows->pdata[to.row];
    self->passed += weight;
    row->line.self += weight;
    if (row->is_shared &&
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

static Level enter(Walk *self, HlStackId stack, Charge to, int64_t weight)
{
    const Link *end = NULL;
    for (const Link *link = get_links(self, stack, &end); link < end; link++) {
        if (link->row != HL_NONE) {
            to = (Charge){link->row, link->function, link->row == to.row ? to.callee : HL_NONE,
                          NO_COST};
            ((Row *)self->rows->pdata[link->row])->n_on_stack++;
            continue;
        }
        to.callee = to.callee == HL_NONE || to.row == OUTSIDE ? link->function : to.callee;
        to.cost = to.cost == NO_COST ? link->cost : to.cost;
        to.is_in_library = true;
    }
    Level level = {stack, to, self->passed};
    if (weight > 0)
        charge(self, to, weight);
    return level;
}

/* Under recursion, only a line's outermost call adds to its total. */
static void leave(Walk *self, const Level *level)
{
    const Link *end = NULL;
    for (const Link *link = get_links(self, level->stack, &end); link < end; link++) {
        Row *row = link->row == HL_NONE ? NULL : self->rows->pdata[link->row];
        if (row && --row->n_on_stack == 0)
            row->line.total += self->passed - level->weight_before;
    }
}

/* Each stack's first child and next sibling, among those that lead to a sample. Both are ids
 * plus 1. */
typedef struct {
    int64_t weight;
    uint32_t child;
    uint32_t sibling;
} Branch;

static bool walk_stacks(Walk *self, const HlSamples *samples, uint32_t n_stacks)
{
    g_autofree Branch *branches = HL_TRY_ZEROES(Branch, n_stacks);
    if (!branches)
        return false;
    for (uint32_t i = 0; i < samples->count; i++)
        branches[samples->stack[i]].weight += samples->weight[i];
    uint32_t next = 0;
    for (HlStackId id = n_stacks; id-- > 0;) {
        if (branches[id].weight == 0 && branches[id].child == 0)
            continue;
        uint32_t *first =
            self->stacks[id].parent == HL_NONE ? &next : &branches[self->stacks[id].parent].child;
        branches[id].sibling = *first;
        *first = id + 1;
    }

    HlVector levels = {0};
    const Charge outside = {OUTSIDE, HL_NONE, HL_NONE, NO_COST};
    while (next > 0 || levels.count > 0) {
        if (next == 0) {
            const Level *level = &HL_AT(&levels, Level, --levels.count);
            leave(self, level);
            next = branches[level->stack].sibling;
            continue;
        }
        Level *level = HL_PUSH(&levels, Level);
        if (!level)
            break;
        *level = enter(self, next - 1, levels.count > 1 ? level[-1].charge : outside,
                       branches[next - 1].weight);
        next = branches[next - 1].child;
    }
    hl_vector_clear(&levels);
    return next == 0;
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
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    g_autofree uint8_t *category_costs = list_category_costs(profile);

    Walk walk = {
        symbols,       hl_profile_get_stacks(profile), rows, row_ids, shares, first_links, links,
        category_costs};
    add_row(&walk, (HlLocation){HL_NONE});
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++)
        read_frame(&walk, id);
    if (!walk_stacks(&walk, samples, hl_profile_count_stacks(profile)))
        return NULL;
    HlOwnLine *outside = rows->pdata[OUTSIDE];
    outside->total = outside->self;
    g_ptr_array_sort(rows, compare_rows);
    while (rows->len > 0 && ((HlOwnLine *)rows->pdata[rows->len - 1])->total == 0)
        g_ptr_array_remove_index(rows, rows->len - 1);
    return g_steal_pointer(&rows);
}

/* The query's own symbols have no marks, which take the place of categories. */
GPtrArray *hl_snapshot_list_own_lines(const HlSnapshot *snapshot)
{
    return hl_own_lines_new(snapshot->query.symbols, hl_snapshot_get_weighed_samples(snapshot));
}
