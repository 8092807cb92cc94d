/* Flattens a tree of tables into one table of the rows that are in sight, which is then drawn and
 * printed as any other. An outline never changes: opening a row makes a new one, which takes over
 * the tables of children that the old one had made. */
#include "query/chains.h"
#include "table/table-private.h"

enum {
    MAX_HOT_LEVELS = 200, /* that one request opens */
    MAX_ROWS = 20 << 20,
    MAX_FLAME_LEVELS = 2000, /* below the row that is zoomed to */
    LEAST_OPEN_WIDTH = 2,
};

typedef struct HlOutline {
    HlTable *top;
    GArray *rows;         /* HlOutlineRow */
    GHashTable *children; /* an open row's path -> HlTable */
    bool is_tree;
    HlTable *above;    /* the outline that `top` is a row of, or NULL */
    GPtrArray *chains; /* HlChainRow */
} HlOutline;

/* --- Openings --- */

GHashTable *hl_openings_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

void hl_openings_set(GHashTable *openings, uint64_t path, HlOpening opening)
{
    g_hash_table_insert(openings, g_memdup2(&path, sizeof path), GUINT_TO_POINTER(opening));
}

GHashTable *hl_openings_copy(GHashTable *openings)
{
    GHashTable *copy = hl_openings_new();
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, openings);
    for (void *path, *opening; g_hash_table_iter_next(&entries, &path, &opening);)
        hl_openings_set(copy, *(uint64_t *)path, GPOINTER_TO_UINT(opening));
    return copy;
}

uint64_t hl_outline_extend_path(uint64_t path, uint64_t key)
{
    uint64_t hash = hl_hash_mix(hl_hash_mix(path + 1) ^ key);
    return hash ^ hash >> 29;
}

/* --- The outline as a source of rows --- */

static void outline_get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const HlOutlineRow *place = &g_array_index(((HlOutline *)data)->rows, HlOutlineRow, row);
    *cell = hl_table_get_cell(place->table, place->row, column);
    if (place->chain && column == place->column)
        *cell = (HlCell){sizeof *cell, place->chain->title, HL_NONE};
    else if (place->chain && column == hl_table_find_column(place->table, "self"))
        cell->number = place->chain->self;
}

static HlSubject outline_get_subject(void *data, uint32_t row)
{
    const HlOutlineRow *place = &g_array_index(((HlOutline *)data)->rows, HlOutlineRow, row);
    return place->chain ? (HlSubject){HL_SUBJECT_NONE}
                        : hl_table_get_subject(place->table, place->row);
}

static void chain_row_free(void *data)
{
    HlChainRow *chain = data;
    g_array_unref(chain->functions);
    g_array_unref(chain->paths);
    g_free(chain->title);
    g_free(chain);
}

static void outline_free(void *data)
{
    HlOutline *outline = data;
    g_array_unref(outline->rows);
    g_ptr_array_unref(outline->chains);
    g_hash_table_unref(outline->children);
    hl_table_unref(outline->top);
    g_clear_pointer(&outline->above, hl_table_unref);
    g_free(outline);
}

static uint32_t find_first_shown(const HlTable *table)
{
    uint32_t column = 0;
    while (column + 1 < table->columns->len && hl_table_get_column(table, column)->is_hidden)
        column++;
    return column;
}

HlOutlineRow hl_table_get_outline_row(const HlTable *table, uint32_t row)
{
    if (table->outline)
        return g_array_index(table->outline->rows, HlOutlineRow, row);
    return (HlOutlineRow){.table = table, .row = row, .column = find_first_shown(table)};
}

bool hl_table_is_tree(const HlTable *table)
{
    return table->outline && table->outline->is_tree;
}

int64_t hl_table_sum_top_rows(const HlTable *table, uint32_t column)
{
    const HlTable *top = table->outline ? table->outline->top : table;
    int64_t sum = 0;
    for (uint32_t row = 0; row < top->n_rows; row++) {
        int64_t number = hl_table_get_cell(top, row, column).number;
        sum += CLAMP(number, 0, INT64_MAX - sum);
    }
    return sum;
}

/* --- Walking the tree --- */

static bool has_sections(const HlTable *table)
{
    return table->n_rows > 0 && hl_table_get_section_title(table, 0);
}

static void sort(HlTable *table, const HlOutlineRules *rules)
{
    uint32_t column = hl_table_find_column(table, rules->sort_key);
    if (column == HL_NONE)
        return;
    if (!has_sections(table))
        hl_table_sort(table, column, rules->sort_reversed);
    table->sort_column = column;
    table->sort_reversed = rules->sort_reversed;
}

typedef struct {
    HlOutlineRow next;   /* all but its flags, and with its parent's path */
    uint32_t hot_levels; /* still to be opened from the first row down */
    uint32_t in_chain;   /* the row that its parent's stands for too, or HL_NONE */
} Level;

typedef struct {
    HlOutline *outline;
    const HlOutline *previous; /* or NULL */
    const HlOutlineRules *rules;
    GArray *levels;
    uint32_t flame_column; /* or HL_NONE */
    int64_t flame_whole;   /* the weight that fills the width */
} Walk;

static void push_level(Walk *walk, const HlTable *table, HlOutlineRow parent, uint32_t hot_levels,
                       uint32_t in_chain)
{
    uint32_t column = hl_table_find_column(table, table->tree_column);
    uint32_t step = parent.table && !(parent.flags & HL_ROW_IS_HEADING);
    bool keeps_column = column == HL_NONE || column == parent.column;
    Level level = {{table, 0, 0, parent.depth + step, keeps_column ? parent.indent + step : 0,
                    keeps_column ? parent.column : column, parent.path},
                   hot_levels,
                   in_chain};
    g_array_append_val(walk->levels, level);
    walk->outline->is_tree |= table->source.make_children && !has_sections(table);
}

static HlTable *make_children(const HlTable *top, const HlOutlineRow *row,
                              const HlOutlineRules *rules)
{
    const HlTable *table = row->table;
    HlTable *children =
        table->source.make_children(table->data, table->order ? table->order[row->row] : row->row);
    if (children && children->columns != top->columns) { /* a section's may have been used */
        g_array_unref(children->columns);
        children->columns = g_array_ref(top->columns);
        children->snapshot = children->snapshot || !top->snapshot ? children->snapshot
                                                                  : hl_snapshot_ref(top->snapshot);
        sort(children, rules);
    }
    return children;
}

static HlTable *get_children(Walk *walk, const HlOutlineRow *row)
{
    HlTable *children =
        walk->previous ? g_hash_table_lookup(walk->previous->children, &row->path) : NULL;
    children =
        children ? hl_table_ref(children) : make_children(walk->outline->top, row, walk->rules);
    /* Two rows with one key would share a path, and the later would free the earlier's table. */
    if (children && g_hash_table_contains(walk->outline->children, &row->path))
        g_clear_pointer(&children, hl_table_unref);
    if (children)
        g_hash_table_insert(walk->outline->children, g_memdup2(&row->path, sizeof row->path),
                            children);
    return children;
}

static bool is_wide_enough(Walk *walk, const HlOutlineRow *row)
{
    const HlFlameRules *rules = &walk->rules->flames;
    int64_t weight = hl_table_get_cell(row->table, row->row, walk->flame_column).number;
    if (row->depth >= rules->zoom->len)
        return row->depth - rules->zoom->len < MAX_FLAME_LEVELS && weight > 0 &&
               (double)weight * rules->width >= (double)walk->flame_whole * LEAST_OPEN_WIDTH;
    if (row->path != g_array_index(rules->zoom, uint64_t, row->depth))
        return false;
    walk->flame_whole = weight;
    return true;
}

/* How many levels to open from this row down through first children; 0 leaves it closed. */
static uint32_t count_open_levels(Walk *walk, const HlOutlineRow *row, uint32_t inherited)
{
    if (!(row->flags & HL_ROW_HAS_CHILDREN))
        return 0;
    if (walk->flame_column != HL_NONE)
        return is_wide_enough(walk, row);
    if (walk->rules->depth > 0)
        return (row->flags & HL_ROW_IS_HEADING) || row->depth + 1 < walk->rules->depth;
    HlOpening opening = GPOINTER_TO_UINT(g_hash_table_lookup(walk->rules->openings, &row->path));
    if (opening == HL_OPENING_CLOSED)
        return 0;
    if (opening == HL_OPENING_HOT || (row->flags & HL_ROW_STARTS_HOT))
        return MAX_HOT_LEVELS;
    return MAX(inherited, opening == HL_OPENING_OPEN || (row->flags & HL_ROW_STARTS_OPEN));
}

/* `row` has its parent's path until now. */
static void identify(HlOutlineRow *row)
{
    const HlTable *table = row->table;
    uint32_t source_row = table->order ? table->order[row->row] : row->row;
    bool is_tree = table->source.make_children != NULL;
    row->flags = is_tree ? table->source.get_flags(table->data, source_row) : 0;
    row->path = hl_outline_extend_path(
        row->path, is_tree ? table->source.get_key(table->data, source_row) : source_row);
}

/* --- Chains --- */

/* One frame of what may become a chain. */
typedef struct {
    HlOutlineRow row;
    const HlTable *children; /* or NULL */
    uint32_t next;           /* the child that continues the chain, or HL_NONE */
} Link;

static int64_t get_number(const HlTable *table, uint32_t row, const char *key)
{
    uint32_t column = hl_table_find_column(table, key);
    return column == HL_NONE ? 0 : hl_table_get_cell(table, row, column).number;
}

static HlChainLink read_link(const HlTable *table, uint32_t row)
{
    HlSubject subject = hl_table_get_subject(table, row);
    return (HlChainLink){subject.kind == HL_SUBJECT_NODE
                             ? hl_snapshot_get_tree(table->snapshot)->function[subject.id]
                         : subject.kind == HL_SUBJECT_FUNCTION ? subject.id
                                                               : HL_NONE,
                         get_number(table, row, "total")};
}

/* The top rows of an inverted tree are what it is read for. */
static bool may_start_chain(const Walk *walk, const HlOutlineRow *row)
{
    return walk->rules->chains && (row->flags & HL_ROW_HAS_CHILDREN) &&
           (row->depth > 0 || (walk->outline->top->tree_flags & HL_TREE_OF_PATHS)) &&
           hl_chains_may_hold(walk->rules->chains, read_link(row->table, row->row).function);
}

/* Link: the row, and those that continue it. */
static GArray *follow_chain(Walk *walk, HlOutlineRow row)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));
    int64_t weight = read_link(row.table, row.row).weight;
    for (;;) {
        Link link = {row, row.flags & HL_ROW_HAS_CHILDREN ? get_children(walk, &row) : NULL,
                     HL_NONE};
        HlChainLink end = {read_link(row.table, row.row).function, weight};
        for (uint32_t i = 0; link.children && i < link.children->n_rows && link.next == HL_NONE &&
                             links->len + 1 < HL_LONGEST_CHAIN;
             i++)
            link.next = hl_chains_continue(walk->rules->chains, end, read_link(link.children, i))
                            ? i
                            : HL_NONE;
        g_array_append_val(links, link);
        if (link.next == HL_NONE)
            return links;
        row.table = link.children;
        row.row = link.next;
        identify(&row);
    }
}

static void make_chain_row(Walk *walk, HlOutlineRow *row, const GArray *links)
{
    HlChainRow *chain = g_new(HlChainRow, 1);
    *chain = (HlChainRow){g_array_new(FALSE, FALSE, sizeof(HlFunctionId)),
                          g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    row->flags &= ~HL_ROW_HAS_CHILDREN;
    for (guint i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        HlFunctionId function = read_link(link->row.table, link->row.row).function;
        g_array_append_val(chain->functions, function);
        g_array_append_val(chain->paths, link->row.path);
        chain->self += get_number(link->row.table, link->row.row, "self");
        if (link->children && link->children->n_rows > (link->next != HL_NONE))
            row->flags |= HL_ROW_HAS_CHILDREN;
    }
    chain->title = hl_chain_dup_title(row->table->snapshot, chain->functions, true);
    g_ptr_array_add(walk->outline->chains, chain);
    row->chain = chain;
}

/* The levels are a stack, so what the last frame calls comes first. */
static void add_chain(Walk *walk, HlOutlineRow row, uint32_t levels)
{
    g_autoptr(GArray) links = follow_chain(walk, row);
    if (links->len > 1)
        make_chain_row(walk, &row, links);
    bool is_open =
        levels > 0 && (row.flags & HL_ROW_HAS_CHILDREN) && g_array_index(links, Link, 0).children;
    row.flags |= is_open ? HL_ROW_IS_OPEN : 0;
    g_array_append_val(walk->outline->rows, row);
    for (guint i = 0; is_open && i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        if (link->children)
            push_level(walk, link->children, link->row, link->next == HL_NONE ? levels - 1 : 0,
                       link->next);
    }
}

/* --- The whole --- */

static void add_next_row(Walk *walk, Level *level)
{
    HlOutlineRow row = level->next;
    const HlTable *table = row.table;
    bool is_first = (table->order ? table->order[row.row] : row.row) == 0;
    if (level->next.row++ == level->in_chain ||
        (walk->rules->keeps && !walk->rules->keeps(table, row.row, walk->rules->keeps_data)))
        return;
    identify(&row);
    uint32_t levels = walk->outline->rows->len < MAX_ROWS
                          ? count_open_levels(walk, &row, is_first ? level->hot_levels : 0)
                          : 0;
    if (may_start_chain(walk, &row)) {
        add_chain(walk, row, levels);
        return;
    }
    const HlTable *children = levels > 0 ? get_children(walk, &row) : NULL;
    row.flags |= children ? HL_ROW_IS_OPEN : 0;
    g_array_append_val(walk->outline->rows, row);
    if (children)
        push_level(walk, children, row, levels - 1, HL_NONE);
}

static HlTable *outline_new(HlTable *top, const HlOutline *previous, const HlOutlineRules *rules,
                            GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, outline_get_cell, outline_get_subject,
                                       outline_free};
    HlOutline *outline = g_new(HlOutline, 1);
    *outline = (HlOutline){
        hl_table_ref(top), g_array_new(FALSE, FALSE, sizeof(HlOutlineRow)),
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)hl_table_unref)};
    outline->chains = g_ptr_array_new_with_free_func(chain_row_free);
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Level));
    Walk walk = {outline, previous, rules, levels, HL_NONE};
    if (rules->flames.zoom && top->flame_column) {
        walk.flame_column = hl_table_find_column(top, top->flame_column);
        walk.flame_whole = hl_table_sum_top_rows(top, walk.flame_column);
    }
    push_level(&walk, top, (HlOutlineRow){.column = find_first_shown(top)}, 0, HL_NONE);
    while (levels->len > 0 && !g_cancellable_is_cancelled(cancellable)) {
        Level *level = &g_array_index(levels, Level, levels->len - 1);
        if (level->next.row == level->next.table->n_rows)
            g_array_set_size(levels, levels->len - 1);
        else if (rules->row_limit == 0 || outline->rows->len < rules->row_limit)
            add_next_row(&walk, level);
        else
            break;
    }

    HlTable *table = hl_table_new_lazy(top->snapshot, outline->rows->len, &source, outline);
    g_array_unref(table->columns);
    table->columns = g_array_ref(top->columns);
    table->sort_column = top->sort_column;
    table->sort_reversed = top->sort_reversed;
    table->status = top->status;
    table->remark = top->remark;
    table->empty_title = top->empty_title;
    table->empty_advice = top->empty_advice;
    table->tree_flags = top->tree_flags;
    table->is_partial = top->is_partial || levels->len > 0;
    table->flame_column = top->flame_column;
    table->outline = outline;
    return table;
}

HlTable *hl_table_arrange(HlTable *table, const HlOutlineRules *rules, GCancellable *cancellable)
{
    sort(table, rules);
    return table->source.make_children || rules->keeps
               ? outline_new(table, NULL, rules, cancellable)
               : hl_table_ref(table);
}

HlTable *hl_outline_rearrange(const HlTable *outline, const HlOutlineRules *rules,
                              GCancellable *cancellable)
{
    return outline_new(outline->outline->top, outline->outline, rules, cancellable);
}

HlTable *hl_outline_descend(HlTable *outline, uint32_t row, const HlOutlineRules *rules,
                            GCancellable *cancellable)
{
    HlOutlineRow place = hl_table_get_outline_row(outline, row);
    g_autoptr(HlTable) children =
        place.flags & HL_ROW_HAS_CHILDREN ? make_children(outline, &place, rules) : NULL;
    if (!children) {
        children = hl_table_new(outline->snapshot);
        g_array_unref(children->columns);
        children->columns = g_array_ref(outline->columns);
    }
    HlTable *below = outline_new(children, NULL, rules, cancellable);
    below->tree_flags = outline->tree_flags;
    below->outline->above = hl_table_ref(outline);
    below->outline->is_tree = hl_table_is_tree(outline);
    return below;
}
