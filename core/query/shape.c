/* Builds the call tree: merges the stacks, which are made of addresses, into paths of functions,
 * and numbers those depth first. */
#include "base/trie.h"
#include "compare/compare-private.h"
#include "symbols/symbols-private.h"

enum {
    BATCH = 1 << 16
};

/* A frame's chain, laid out for the one hot loop that walks it. */
typedef struct {
    HlFunctionId outermost;
    uint32_t first_inlined;
    uint32_t n_inlined;
    bool is_inlined; /* even the outermost, by the trace's own word */
} Chain;

/* One of the files whose stacks go into the tree. */
typedef struct {
    const HlSymbols *symbols;
    Chain *chains;
    GArray *inlined; /* HlFunctionId */
    uint32_t *stack_rows;
} Input;

typedef struct {
    HlTrie trie;     /* row 0 is the root; keys are functions */
    uint8_t *called; /* for each row: some call along its path was not inlined */
    GCancellable *cancellable;
} Paths;

/* For a loop to ask at each turn. It looks only every few milliseconds. */
static inline bool is_cancelled(const Paths *paths, uint32_t turn)
{
    return G_UNLIKELY(turn % BATCH == 0) && g_cancellable_is_cancelled(paths->cancellable);
}

static void input_clear(void *data)
{
    Input *input = data;
    g_free(input->chains);
    g_array_unref(input->inlined);
    g_free(input->stack_rows);
}

/* Its functions get the ids that they have in `first`. */
static Input prepare_input(const HlSymbols *symbols, HlSymbols *first)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    g_autofree HlFunctionId *ids =
        symbols == first ? NULL : hl_symbols_match_functions(first, symbols);
    Input input = {symbols, HL_TRY_ARRAY(Chain, hl_profile_count_frames(profile)),
                   g_array_new(FALSE, FALSE, sizeof(HlFunctionId)),
                   HL_TRY_ZEROES(uint32_t, hl_profile_count_stacks(profile))};
    hl_populate_soon(input.stack_rows, hl_profile_count_stacks(profile) * sizeof *input.stack_rows);
    for (HlFrameId id = 0; input.chains && id < hl_profile_count_frames(profile); id++) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, id, &count);
        input.chains[id] =
            (Chain){ids ? ids[chain->function] : chain->function, input.inlined->len, count - 1,
                    hl_profile_get_frame(profile, id)->flags & HL_FRAME_INLINED};
        for (uint32_t i = 1; i < count; i++)
            g_array_append_vals(input.inlined, ids ? &ids[chain[i].function] : &chain[i].function,
                                1);
    }
    return input;
}

static uint64_t count_links(const Input *input)
{
    const HlProfile *profile = hl_symbols_get_profile(input->symbols);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    uint64_t count = hl_profile_count_stacks(profile);
    for (HlStackId id = 0, end = input->inlined->len ? (HlStackId)count : 0; id < end; id++)
        count += input->chains[stacks[id].frame].n_inlined;
    return count;
}

static bool merge_stacks(const Input *input, Paths *paths)
{
    const HlProfile *profile = hl_symbols_get_profile(input->symbols);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    uint32_t n_stacks = hl_profile_count_stacks(profile);
    bool hides_inlines = hl_symbols_hides_inlines(input->symbols);
    const Chain *chains = input->chains;
    const HlFunctionId *inlined = (const void *)input->inlined->data;
    uint32_t *stack_rows = input->stack_rows;
    HlTrie *trie = &paths->trie;
    for (HlStackId id = 0; id < n_stacks; id++) {
        if (is_cancelled(paths, id))
            return false;
        /* Two steps ahead, fetch the parent's row number; one step ahead, where it leads. */
        if (id + 2 * HL_LOOK_AHEAD < n_stacks) {
            __builtin_prefetch(&stack_rows[MIN(stacks[id + 2 * HL_LOOK_AHEAD].parent, id)]);
            const HlStack *soon = &stacks[id + HL_LOOK_AHEAD];
            if (soon->parent < id) {
                hl_trie_prefetch_rows(trie, stack_rows[soon->parent]);
                hl_trie_prefetch_branch(trie, stack_rows[soon->parent],
                                        chains[soon->frame].outermost);
                __builtin_prefetch(&paths->called[stack_rows[soon->parent]]);
            }
        }
        const Chain *chain = &chains[stacks[id].frame];
        uint32_t row = stacks[id].parent == HL_NONE ? HL_ROOT : stack_rows[stacks[id].parent];
        if (!(chain->is_inlined && hides_inlines && row != HL_ROOT)) {
            row = hl_trie_step(trie, row, chain->outermost);
            if (trie->failed)
                return false;
            paths->called[row] |= !chain->is_inlined;
            for (uint32_t i = 0; i < chain->n_inlined; i++)
                row = hl_trie_step(trie, row, inlined[chain->first_inlined + i]);
        }
        stack_rows[id] = row;
    }
    return !trie->failed;
}

static bool merge_inputs(const GArray *inputs, Paths *paths)
{
    /* Only the part of this that is used becomes real memory. */
    uint64_t most_rows = 1;
    for (guint i = 0; i < inputs->len; i++) {
        const Input *input = &g_array_index(inputs, Input, i);
        if (!input->chains || !input->stack_rows)
            return false;
        most_rows += count_links(input);
    }
    paths->called = HL_TRY_ZEROES(uint8_t, MIN(most_rows, HL_MAX_ROWS));
    const HlProfile *first = hl_symbols_get_profile(g_array_index(inputs, Input, 0).symbols);
    hl_trie_expect(&paths->trie, hl_profile_count_stacks(first));
    if (!paths->called || hl_trie_step(&paths->trie, HL_NONE, HL_NONE) != HL_ROOT)
        return false;
    paths->called[HL_ROOT] = true;
    for (guint i = 0; i < inputs->len; i++) {
        if (!merge_stacks(&g_array_index(inputs, Input, i), paths))
            return false;
    }
    hl_trie_seal(&paths->trie);
    return true;
}

/* A parent's row comes before its children's. So one pass backwards gives each subtree's size, and
 * one forwards deals out the ids: each child takes the next `size` of its parent's. After a cancel
 * the tree is only good to be freed. */
static HlTree *number_depth_first(Paths *paths)
{
    HlTrieRow *rows = paths->trie.rows.data;
    uint32_t count = paths->trie.rows.count;
    g_autofree uint32_t *below = HL_TRY_ZEROES(uint32_t, count);
    HlTree *tree = below ? hl_tree_new(count) : NULL;
    if (!tree)
        return NULL;
    HlFunctionId *function = (HlFunctionId *)tree->function;
    HlNodeId *parent = (HlNodeId *)tree->parent;
    HlNodeId *end = (HlNodeId *)tree->end;
    uint8_t *flags = (uint8_t *)tree->flags;
    hl_populate_soon(function, count * sizeof *function);
    hl_populate_soon(parent, count * sizeof *parent);
    hl_populate_soon(end, count * sizeof *end);

    for (uint32_t row = count - 1; row > HL_ROOT && !is_cancelled(paths, row); row--) {
        __builtin_prefetch(
            &below[rows[MAX(row, 2 * HL_LOOK_AHEAD + 1) - 2 * HL_LOOK_AHEAD].parent]);
        below[rows[row].parent] += below[row] + 1;
    }

    if (is_cancelled(paths, 0))
        return tree;

    /* Once a row is placed, its key holds its node and `below` its next free id. */
    uint32_t *next_free = below;
    function[HL_ROOT] = parent[HL_ROOT] = HL_NONE;
    end[HL_ROOT] = count;
    rows[HL_ROOT].key = HL_ROOT;
    next_free[HL_ROOT] = HL_ROOT + 1;
    for (uint32_t row = HL_ROOT + 1; row < count && !is_cancelled(paths, row); row++) {
        uint32_t soon = rows[MIN(row + 2 * HL_LOOK_AHEAD, count - 1)].parent;
        __builtin_prefetch(&next_free[soon]);
        __builtin_prefetch(&rows[soon]);
        /* A new branch is written far from the last one. */
        uint32_t sooner = rows[MIN(row + HL_LOOK_AHEAD, count - 1)].parent;
        if (sooner < row) {
            HlNodeId place = next_free[sooner];
            __builtin_prefetch(&function[place], 1);
            __builtin_prefetch(&parent[place], 1);
            __builtin_prefetch(&end[place], 1);
            __builtin_prefetch(&flags[place], 1);
        }
        HlNodeId node = next_free[rows[row].parent];
        function[node] = rows[row].key;
        parent[node] = rows[rows[row].parent].key;
        end[node] = next_free[rows[row].parent] = node + below[row] + 1;
        flags[node] = paths->called[row] ? 0 : HL_NODE_INLINED;
        rows[row].key = node;
        next_free[row] = node + 1;
    }
    return tree;
}

static bool place_samples(HlShape *shape, const GArray *inputs, const Paths *paths)
{
    const HlTrieRow *rows = paths->trie.rows.data;
    HlLeaves *leaves = shape->leaves;
    for (guint index = 0; index < inputs->len; index++) {
        const Input *input = &g_array_index(inputs, Input, index);
        const HlProfile *profile = hl_symbols_get_profile(input->symbols);
        for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++, leaves++) {
            const HlMetric *metric = leaves->metric = hl_profile_get_metric(profile, id);
            HlNodeId *nodes = leaves->nodes = HL_TRY_ARRAY(HlNodeId, metric->count);
            if (!nodes)
                return false;
            for (uint32_t first = 0; first < metric->count; first += BATCH) {
                if (is_cancelled(paths, 0))
                    return false;
                uint32_t end = MIN(first + BATCH, metric->count);
                for (uint32_t i = first; i < end; i++)
                    nodes[i] = input->stack_rows[metric->stack[i]];
                for (uint32_t i = first; i < end; i++)
                    nodes[i] = rows[nodes[i]].key;
            }
        }
    }
    return true;
}

HlShape *hl_shape_new(const HlQuery *query, GCancellable *cancellable)
{
    g_autoptr(GArray) runs = hl_query_list_runs(query);
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    g_array_set_clear_func(inputs, input_clear);
    uint32_t n_metrics = 0;
    for (guint i = 0; i < runs->len; i++) {
        const HlRunSource *run = &g_array_index(runs, HlRunSource, i);
        if (run->first_leaves != n_metrics) /* the open trace as its own baseline */
            continue;
        Input input = prepare_input(run->symbols, query->symbols);
        g_array_append_val(inputs, input);
        n_metrics += hl_profile_count_metrics(hl_symbols_get_profile(run->symbols));
    }
    Paths paths = {.cancellable = cancellable};
    HlTree *tree = merge_inputs(inputs, &paths) ? number_depth_first(&paths) : NULL;
    HlShape *shape = tree ? hl_shape_new_empty(tree, n_metrics) : NULL;
    if (shape && (!place_samples(shape, inputs, &paths) || is_cancelled(&paths, 0)))
        g_clear_pointer(&shape, hl_shape_unref);
    hl_trie_seal(&paths.trie);
    hl_vector_clear(&paths.trie.rows);
    g_free(paths.called);
    return shape;
}

HlShape *hl_shape_new_empty(HlTree *tree, uint32_t n_metrics)
{
    HlShape *shape = g_atomic_rc_box_new(HlShape);
    *shape = (HlShape){tree, n_metrics, g_new0(HlLeaves, n_metrics)};
    return shape;
}

static void shape_clear(void *data)
{
    HlShape *shape = data;
    for (HlMetricId id = 0; id < shape->n_metrics; id++) {
        g_free(shape->leaves[id].nodes);
        g_free(shape->leaves[id].moved);
    }
    g_free(shape->leaves);
    g_clear_pointer(&shape->sites, hl_sites_unref);
    g_clear_pointer(&shape->filter, g_ptr_array_unref);
    hl_tree_unref(shape->tree);
}

void hl_shape_unref(HlShape *shape)
{
    g_atomic_rc_box_release_full(shape, shape_clear);
}

HlTree *hl_tree_new(uint32_t count)
{
    HlTree *tree = g_atomic_rc_box_new(HlTree);
    *tree = (HlTree){sizeof(HlTree),
                     count,
                     HL_TRY_ARRAY(HlFunctionId, count),
                     HL_TRY_ARRAY(HlNodeId, count),
                     HL_TRY_ARRAY(HlNodeId, count),
                     HL_TRY_ZEROES(uint8_t, count)};
    if (!tree->function || !tree->parent || !tree->end || !tree->flags)
        g_clear_pointer(&tree, hl_tree_unref);
    return tree;
}

static void tree_clear(void *data)
{
    HlTree *tree = data;
    g_free((void *)tree->function);
    g_free((void *)tree->parent);
    g_free((void *)tree->end);
    g_free((void *)tree->flags);
}

void hl_tree_unref(HlTree *tree)
{
    g_atomic_rc_box_release_full(tree, tree_clear);
}
