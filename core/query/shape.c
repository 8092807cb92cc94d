/* Builds the call tree: merges the stacks, which are made of addresses, into paths of functions,
 * and numbers those depth first. */
#include "query/shape.h"

#include "base/spares.h"
#include "base/trie.h"
#include "query/matching.h"
#include "query/prefetch.h"
#include "query/runs.h"
#include "symbols/symbols-private.h"

#include <hotloupe/parallel.h>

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

/* Stacks that do not follow their parents, from a look at some of them. */
static uint32_t estimate_branches(const HlProfile *profile)
{
    const HlStack *stacks = hl_profile_get_stacks(profile);
    const uint32_t stride = 251;
    uint32_t count = 0;
    for (HlStackId id = stride, end = hl_profile_count_stacks(profile); id < end; id += stride)
        count += stacks[id].parent + 1 != id;
    return count * stride;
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
        /* On a path that exists, the next stacks may have to branch off. */
        if (row + 1 < trie->rows.count && id + 2 < n_stacks) {
            hl_trie_prefetch_branch(trie, row + 1, chains[stacks[id + 1].frame].outermost);
            hl_trie_prefetch_branch(trie, row + 2, chains[stacks[id + 2].frame].outermost);
        }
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
    hl_trie_expect(&paths->trie, hl_profile_count_stacks(first), estimate_branches(first));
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

typedef struct {
    const Paths *paths;
    HlTree *tree;
    uint32_t *nodes; /* for each row */
    uint32_t *ends;  /* of each row's subtree */
} Numbering;

/* A parent's row comes before its children's. So one pass backwards gives each subtree's size, and
 * one forwards deals out the ids: each child takes the next `size` of its parent's. */
static void number_depth_first(const Numbering *self)
{
    const Paths *paths = self->paths;
    const HlTrieRow *rows = paths->trie.rows.data;
    uint32_t count = paths->trie.rows.count;
    uint32_t *below = self->ends;
    for (uint32_t row = count - 1; row > HL_ROOT && !is_cancelled(paths, row); row--) {
        __builtin_prefetch(
            &below[rows[MAX(row, 2 * HL_LOOK_AHEAD + 1) - 2 * HL_LOOK_AHEAD].parent]);
        below[rows[row].parent] += below[row] + 1;
    }

    /* Once its children have had theirs, a row's next free id is its end. */
    uint32_t *next_free = self->ends;
    uint32_t *nodes = self->nodes;
    nodes[HL_ROOT] = HL_ROOT;
    next_free[HL_ROOT] = HL_ROOT + 1;
    for (uint32_t row = HL_ROOT + 1; row < count && !is_cancelled(paths, row - 1); row++) {
        __builtin_prefetch(&next_free[rows[MIN(row + 2 * HL_LOOK_AHEAD, count - 1)].parent]);
        HlNodeId node = nodes[row] = next_free[rows[row].parent];
        next_free[rows[row].parent] = node + below[row] + 1;
        next_free[row] = node + 1;
    }
}

static void fill_tree(void *data, HlSlice slice)
{
    const Numbering self = *(const Numbering *)data;
    const HlTrieRow *rows = self.paths->trie.rows.data;
    const uint8_t *called = self.paths->called;
    HlFunctionId *function = (HlFunctionId *)self.tree->function;
    HlNodeId *parent = (HlNodeId *)self.tree->parent;
    HlNodeId *end = (HlNodeId *)self.tree->end;
    uint8_t *flags = (uint8_t *)self.tree->flags;
    for (uint32_t row = slice.first; row < slice.end && !is_cancelled(self.paths, row); row++) {
        /* A new branch is written far from the last one. */
        uint32_t soon = MIN(row + HL_LOOK_AHEAD, slice.end - 1);
        __builtin_prefetch(&function[self.nodes[soon]], 1);
        __builtin_prefetch(&parent[self.nodes[soon]], 1);
        __builtin_prefetch(&end[self.nodes[soon]], 1);
        __builtin_prefetch(&flags[self.nodes[soon]], 1);
        __builtin_prefetch(&self.nodes[MIN(rows[soon].parent, soon)]);
        HlNodeId node = self.nodes[row];
        function[node] = rows[row].key;
        parent[node] = row == HL_ROOT ? HL_NONE : self.nodes[rows[row].parent];
        end[node] = self.ends[row];
        flags[node] = called[row] ? 0 : HL_NODE_INLINED;
    }
}

/* `nodes` gets the node of each row. */
static HlTree *make_tree(const Paths *paths, uint32_t *nodes)
{
    uint32_t count = paths->trie.rows.count;
    g_autofree uint32_t *ends = HL_TRY_ZEROES(uint32_t, count);
    HlTree *tree = ends ? hl_tree_new(count) : NULL;
    if (!tree)
        return NULL;
    const uint32_t *columns[] = {nodes, tree->function, tree->parent, tree->end};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        hl_populate_soon(columns[i], count * sizeof(uint32_t));
    Numbering numbering = {paths, tree, nodes, ends};
    number_depth_first(&numbering);
    if (!is_cancelled(paths, 0))
        hl_run_in_slices(count, hl_count_slices(count), fill_tree, &numbering);
    if (is_cancelled(paths, 0))
        g_clear_pointer(&tree, hl_tree_unref);
    return tree;
}

typedef struct {
    const Paths *paths;
    const uint32_t *stack_rows;
    const uint32_t *row_nodes;
    const HlLeaves *leaves;
} Placing;

static void place_some_samples(void *data, HlSlice slice)
{
    const Placing self = *(const Placing *)data;
    const HlStackId *stacks = self.leaves->metric->stack;
    HlNodeId *nodes = self.leaves->nodes;
    for (uint32_t first = slice.first; first < slice.end && !is_cancelled(self.paths, 0);
         first += BATCH) {
        uint32_t end = MIN(first + BATCH, slice.end);
        for (uint32_t i = first; i < end; i++)
            nodes[i] = self.stack_rows[stacks[i]];
        for (uint32_t i = first; i < end; i++)
            nodes[i] = self.row_nodes[nodes[i]];
    }
}

static bool place_samples(HlShape *shape, const GArray *inputs, const Paths *paths,
                          const uint32_t *row_nodes)
{
    HlLeaves *leaves = shape->leaves;
    for (guint index = 0; index < inputs->len; index++) {
        const Input *input = &g_array_index(inputs, Input, index);
        const HlProfile *profile = hl_symbols_get_profile(input->symbols);
        for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++, leaves++) {
            const HlMetric *metric = leaves->metric = hl_profile_get_metric(profile, id);
            if (!(leaves->nodes = HL_TAKE_ARRAY(HlNodeId, metric->count)))
                return false;
            leaves->uniform_weight = hl_find_uniform_weight(metric->weight, metric->count);
            hl_run_in_slices(metric->count, hl_count_slices(metric->count), place_some_samples,
                             &(Placing){paths, input->stack_rows, row_nodes, leaves});
        }
    }
    return !is_cancelled(paths, 0);
}

static bool give_slots(HlShape *shape, const Paths *paths, uint32_t n_functions)
{
    HlLeaves *end = shape->leaves + shape->n_metrics;
    if (!(shape->slots = hl_slots_new(shape->tree)))
        return false;
    for (const HlLeaves *leaves = shape->leaves; leaves < end; leaves++)
        hl_slots_claim(shape->slots, leaves->nodes, leaves->metric->count);
    if (is_cancelled(paths, 0) || !hl_slots_number(shape->slots, shape->tree, n_functions))
        return false;
    for (HlLeaves *leaves = shape->leaves; leaves < end; leaves++) {
        if (is_cancelled(paths, 0) ||
            !(leaves->slots = hl_slots_find(shape->slots, leaves->nodes, leaves->metric->count)))
            return false;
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
    g_autofree uint32_t *nodes =
        merge_inputs(inputs, &paths) ? HL_TRY_ARRAY(uint32_t, paths.trie.rows.count) : NULL;
    HlTree *tree = nodes ? make_tree(&paths, nodes) : NULL;
    HlShape *shape = tree ? hl_shape_new_empty(tree, n_metrics) : NULL;
    bool is_placed = shape && place_samples(shape, inputs, &paths, nodes);
    hl_trie_clear(&paths.trie);
    g_free(paths.called);
    /* Matching the other files' functions has added to them. */
    g_autoptr(HlSymbols) latest = hl_symbols_dup_latest(query->symbols);
    if (!is_placed || !give_slots(shape, &paths, hl_symbols_count_functions(latest)))
        g_clear_pointer(&shape, hl_shape_unref);
    return shape;
}

HlShape *hl_shape_new_empty(HlTree *tree, uint32_t n_metrics)
{
    HlShape *shape = g_atomic_rc_box_new(HlShape);
    *shape = (HlShape){tree, NULL, n_metrics, g_new0(HlLeaves, n_metrics)};
    return shape;
}

static void shape_clear(void *data)
{
    HlShape *shape = data;
    for (const HlLeaves *leaves = shape->leaves; leaves < shape->leaves + shape->n_metrics;
         leaves++) {
        uint32_t count = leaves->metric ? leaves->metric->count : 0;
        HL_GIVE_ARRAY(leaves->nodes, count);
        HL_GIVE_ARRAY(leaves->slots, count);
        HL_GIVE_ARRAY(leaves->moved, count);
    }
    g_free(shape->leaves);
    hl_groups_unref(shape->groups);
    g_clear_pointer(&shape->comparison, hl_comparison_unref);
    g_clear_pointer(&shape->filter, g_ptr_array_unref);
    g_clear_pointer(&shape->slots, hl_slots_unref);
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
                     HL_TAKE_ARRAY(HlFunctionId, count),
                     HL_TAKE_ARRAY(HlNodeId, count),
                     HL_TAKE_ARRAY(HlNodeId, count),
                     HL_TAKE_ARRAY(uint8_t, count)};
    if (!tree->function || !tree->parent || !tree->end || !tree->flags)
        g_clear_pointer(&tree, hl_tree_unref);
    return tree;
}

void hl_tree_shrink(HlTree *tree, uint32_t count)
{
    tree->count = count;
    tree->function = g_renew(HlFunctionId, (void *)tree->function, count + 1);
    tree->parent = g_renew(HlNodeId, (void *)tree->parent, count + 1);
    tree->end = g_renew(HlNodeId, (void *)tree->end, count + 1);
    tree->flags = g_renew(uint8_t, (void *)tree->flags, count + 1);
}

static void tree_clear(void *data)
{
    HlTree *tree = data;
    HL_GIVE_ARRAY(tree->function, tree->count);
    HL_GIVE_ARRAY(tree->parent, tree->count);
    HL_GIVE_ARRAY(tree->end, tree->count);
    HL_GIVE_ARRAY(tree->flags, tree->count);
}

void hl_tree_unref(HlTree *tree)
{
    g_atomic_rc_box_release_full(tree, tree_clear);
}
