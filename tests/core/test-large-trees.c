/* A tree that is large enough for the fullest pieces of a rewrite, with samples enough to overflow
 * the counters of a slot, gives what a plain trie gives. */
#include "support.h"

#include <hotloupe-host/query.h>

enum {
    N_NAMES = 5,
    FOLDED = 2,
    CHAIN = 40000, /* the first stacks, each on top of the last */
    N_STACKS = 900000,
    USUAL_WEIGHT = 7,
};

typedef struct {
    uint32_t children[N_NAMES];
    int64_t self;
    bool is_called; /* and not only inlined */
} Plain;

typedef struct {
    Plain *nodes;
    uint32_t count;
    GArray *leaf_names; /* uint8_t, for each sample */
} Expected;

static int64_t pick_weight(GRand *rand)
{
    return g_rand_int_range(rand, 0, 500) ? USUAL_WEIGHT : g_rand_int_range(rand, 0, 100);
}

/* `expected` gets the stacks as they are once the name FOLDED has been folded. It is `rarity`
 * times as rare as the others. */
static HlProfile *make_profile(Expected *expected, int rarity)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autoptr(HlBuilder) builder = hl_builder_new("large", NULL);
    HlThreadId thread = hl_builder_add_thread(
        builder, hl_builder_add_process(builder, 1, HL_TIME_MIN), 1, HL_TIME_MIN);
    HlMetricId metric = hl_builder_add_metric(builder, "events", HL_UNIT_COUNT, false);
    HlFrameId frames[2 * N_NAMES];
    for (int i = 0; i < 2 * N_NAMES; i++)
        frames[i] = hl_builder_add_frame(
            builder, &(HlFrame){.size = sizeof(HlFrame),
                                .module = HL_NONE,
                                .flags = i < N_NAMES ? 0 : HL_FRAME_INLINED,
                                .name = (char[]){(char)('a' + i % N_NAMES), '\0'}});

    struct {
        HlStackHandle handle;
        uint32_t node;
        uint8_t name;
    } *stacks = g_malloc(N_STACKS * sizeof *stacks);
    for (int i = 0; i < N_STACKS; i++) {
        int back = g_rand_int_range(rand, 0, 4) ? 1 : g_rand_int_range(rand, 1, i + 2);
        int parent = i < CHAIN ? i - 1 : i - back < CHAIN ? 0 : i - back;
        int frame = i == 0 ? 0 : g_rand_int_range(rand, 0, 2 * N_NAMES);
        frame += frame % N_NAMES == FOLDED && i % rarity != 0;
        uint8_t name = (uint8_t)(frame % N_NAMES);
        HlStackHandle handle = hl_builder_add_stack(builder, i ? stacks[parent].handle : HL_NONE,
                                                    &frames[frame], 1, HL_ROOT_FIRST);
        uint32_t node = i ? stacks[parent].node : HL_ROOT;
        if (name != FOLDED) {
            uint32_t *child = &expected->nodes[node].children[name];
            node = *child = *child ? *child : expected->count++;
            expected->nodes[node].is_called |= frame < N_NAMES;
        }
        stacks[i].handle = handle;
        stacks[i].node = node;
        stacks[i].name = name == FOLDED ? stacks[parent].name : name;

        int sampled = i % 10 ? i : MIN(i, i / 10 % 30);
        int64_t weight = pick_weight(rand);
        hl_builder_add_sample(builder, metric, i, thread, 0, stacks[sampled].handle, weight);
        expected->nodes[stacks[sampled].node].self += weight;
        g_array_append_val(expected->leaf_names, stacks[sampled].name);
    }
    g_free(stacks);
    return hl_builder_finish(builder, NULL);
}

static void check_tree(const HlSnapshot *snapshot, const Expected *expected, const uint8_t *names)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    g_autofree uint32_t *plain = g_new0(uint32_t, tree->count);
    g_autofree uint32_t *below = g_new0(uint32_t, tree->count);
    g_autofree int64_t *totals = g_new0(int64_t, tree->count);
    g_assert_cmpuint(tree->count, ==, expected->count);
    for (HlNodeId node = HL_ROOT + 1; node < tree->count; node++) {
        g_assert_cmpuint(tree->parent[node], <, node);
        g_assert_cmpuint(tree->end[tree->parent[node]], >=, tree->end[node]);
        plain[node] =
            expected->nodes[plain[tree->parent[node]]].children[names[tree->function[node]]];
        g_assert_cmpuint(plain[node], !=, HL_ROOT);
    }
    for (HlNodeId node = tree->count - 1; node > HL_ROOT; node--) {
        const Plain *own = &expected->nodes[plain[node]];
        totals[tree->parent[node]] += totals[node] += own->self;
        below[tree->parent[node]] += below[node] + 1;
        g_assert_cmpuint(tree->end[node], ==, node + 1 + below[node]);
        g_assert_cmpuint(tree->flags[node], ==, own->is_called ? 0 : HL_NODE_INLINED);
        g_assert_cmpint(hl_snapshot_get_node_self(snapshot, node), ==, own->self);
        g_assert_cmpint(hl_snapshot_get_node_total(snapshot, node), ==, totals[node]);
    }
}

static void test_folding(const void *rarity)
{
    g_autofree Plain *nodes = g_new0(Plain, N_STACKS + 1);
    g_autoptr(GArray) leaf_names = g_array_new(FALSE, FALSE, 1);
    Expected expected = {nodes, 1, leaf_names};
    g_autoptr(HlProfile) profile = make_profile(&expected, GPOINTER_TO_INT(rarity));
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, test_registry(), NULL, true);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_autoptr(HlSnapshot) whole = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
    g_assert_cmpuint(hl_snapshot_get_tree(whole)->count, >, 16 << 15);

    g_autoptr(GPtrArray) filter =
        hl_filter_replace(hl_snapshot_get_query(whole)->filter, 0,
                          &(HlStep){sizeof(HlStep), HL_STEP_FOLD, .pattern = "@(^|!)c$"});
    g_autoptr(HlSnapshot) folded =
        hl_snapshot_new(&(HlQuery){symbols, .filter = filter}, whole, NULL, NULL);
    uint32_t n_functions = hl_symbols_count_functions(hl_snapshot_get_symbols(folded));
    g_autofree uint8_t *names = g_malloc(n_functions);
    for (HlFunctionId id = 0; id < n_functions; id++)
        names[id] = (uint8_t)(hl_snapshot_get_function(folded, id)->name[0] - 'a');
    check_tree(folded, &expected, names);

    g_autofree uint8_t *classes = hl_snapshot_classify_samples(folded, names);
    g_assert_cmpmem(classes, hl_snapshot_get_samples(folded)->count, leaf_names->data,
                    leaf_names->len);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/large-trees/folding", GINT_TO_POINTER(1), test_folding);
    /* This leaves most pieces intact, and among them the end of the chain. */
    g_test_add_data_func("/large-trees/folding-little", GINT_TO_POINTER(CHAIN), test_folding);
    return g_test_run();
}
