/* Gives the call paths of the kept samples their lines, for exports.
 *
 * The tree has the filter's shape but no lines, and the recorded stacks have lines but not that
 * shape. A step only takes functions out of a stack or puts a group in their place. So both are
 * walked from the leaf up, and each node takes its line from the next recorded call of its
 * function. Only Collapse cuts off calls at the leaf, and then the walk starts where it cut. */
#include "query/pattern.h"
#include "query/snapshot.h"

/* A place in a recorded stack: `n_links` of the frame's chain are still to come. */
typedef struct {
    HlStackId stack;
    uint32_t n_links;
} Cursor;

/* What was found the last time that a node took the innermost link of a stack's frame. */
typedef struct {
    HlNodeId node;
    uint32_t path;
} Known;

typedef struct {
    HlLinePath path;
    HlNodeId node;
    HlStackId stack; /* if it took the innermost link there; else HL_NONE */
} Step;

typedef struct {
    const HlSnapshot *snapshot;
    const HlStack *stacks;
    const uint8_t *is_collapsed; /* by function; or NULL */
    Known *known;                /* by stack */
    GArray *steps;               /* Step, from the leaf up */
    GArray *paths;               /* HlLinePath */
    GHashTable *ids;             /* HlLinePath -> its index plus 1 */
} Walk;

static guint hash_path(const void *data)
{
    const HlLinePath *path = data;
    uint64_t hash = hl_hash_mix(path->parent + ((uint64_t)path->function << 32)) + path->line;
    return (guint)(hl_hash_mix(hash) >> 32);
}

static gboolean equal_paths(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(HlLinePath)) == 0;
}

/* Moves past the next call of the step's function, and gives the step its line. */
static void take_call(const Walk *walk, Cursor *cursor, Step *step)
{
    const HlFunction *function = hl_snapshot_get_function(walk->snapshot, step->path.function);
    for (Cursor at = *cursor; at.stack != HL_NONE && !(function->flags & HL_FUNCTION_GROUP);
         at = (Cursor){walk->stacks[at.stack].parent, UINT32_MAX}) {
        uint32_t count = 0;
        const HlLocation *chain =
            hl_symbols_get_chain(walk->snapshot->symbols, walk->stacks[at.stack].frame, &count);
        for (uint32_t link = MIN(at.n_links, count); link-- > 0;) {
            if (chain[link].function != step->path.function)
                continue;
            bool is_own_file = g_strcmp0(chain[link].file, function->file) == 0;
            step->path.line = is_own_file ? chain[link].line : 0;
            step->stack = link + 1 == count ? at.stack : HL_NONE;
            *cursor = (Cursor){at.stack, link};
            return;
        }
    }
}

static uint32_t intern(Walk *walk, const HlLinePath *path)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(walk->ids, path));
    if (id == 0) {
        id = g_array_append_vals(walk->paths, path, 1)->len;
        g_hash_table_insert(walk->ids, g_memdup2(path, sizeof *path), GUINT_TO_POINTER(id));
    }
    return id - 1;
}

/* The outermost recorded call at which the node's path can end. */
static Cursor find_cut(const Walk *walk, HlNodeId node, HlStackId leaf)
{
    g_autoptr(GArray) path = hl_snapshot_list_path(walk->snapshot, node);
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof leaf);
    for (HlStackId at = leaf; at != HL_NONE; at = walk->stacks[at].parent)
        g_array_append_val(stacks, at);
    const HlFunctionId *next = (const void *)path->data;
    const HlFunctionId *last = next + path->len - 1;
    for (guint i = stacks->len; i-- > 0;) {
        HlStackId stack = g_array_index(stacks, HlStackId, i);
        uint32_t count = 0;
        const HlLocation *chain =
            hl_symbols_get_chain(walk->snapshot->symbols, walk->stacks[stack].frame, &count);
        for (uint32_t link = 0; link < count; link++) {
            while (next < last &&
                   (hl_snapshot_get_function(walk->snapshot, *next)->flags & HL_FUNCTION_GROUP))
                next++;
            if (chain[link].function == *next && next++ == last)
                return (Cursor){stack, link + 1};
        }
    }
    return (Cursor){leaf, UINT32_MAX};
}

static uint8_t *list_collapsed(const HlSnapshot *snapshot)
{
    uint8_t *is_collapsed = NULL;
    uint32_t count = hl_symbols_count_functions(snapshot->symbols);
    for (guint i = 0; i < snapshot->query.filter->len; i++) {
        const HlStep *step = snapshot->query.filter->pdata[i];
        g_autoptr(HlPatterns) patterns = step->kind == HL_STEP_COLLAPSE && !step->disabled
                                             ? hl_patterns_new(step->pattern, false, NULL)
                                             : NULL;
        g_autofree uint8_t *matches =
            patterns ? hl_patterns_match_all(patterns, G_MAXUINT, snapshot->symbols, NULL) : NULL;
        is_collapsed = matches && !is_collapsed ? g_new0(uint8_t, count + 1) : is_collapsed;
        for (HlFunctionId id = 0; matches && id < count; id++)
            is_collapsed[id] |= matches[id];
    }
    return is_collapsed;
}

static uint32_t find_path(Walk *walk, HlNodeId node, HlStackId stack)
{
    const HlTree *tree = hl_snapshot_get_tree(walk->snapshot);
    uint32_t parent = HL_NONE;
    g_array_set_size(walk->steps, 0);
    bool is_cut = walk->is_collapsed && node != HL_ROOT && walk->is_collapsed[tree->function[node]];
    Cursor cursor = is_cut ? find_cut(walk, node, stack) : (Cursor){stack, UINT32_MAX};
    for (; node != HL_ROOT; node = tree->parent[node]) {
        Step step = {{HL_NONE, tree->function[node], 0, tree->flags[node]}, node, HL_NONE};
        take_call(walk, &cursor, &step);
        if (step.stack != HL_NONE && walk->known[step.stack].node == node) {
            parent = walk->known[step.stack].path;
            break;
        }
        g_array_append_val(walk->steps, step);
    }
    for (guint i = walk->steps->len; i-- > 0;) {
        Step *step = &g_array_index(walk->steps, Step, i);
        step->path.parent = parent;
        parent = intern(walk, &step->path);
        if (step->stack != HL_NONE)
            walk->known[step->stack] = (Known){step->node, parent};
    }
    return parent;
}

GArray *hl_snapshot_list_line_paths(const HlSnapshot *snapshot, uint32_t **of_samples)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    g_autofree Known *known = g_new0(Known, hl_profile_count_stacks(profile) + 1);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_autoptr(GHashTable) ids = g_hash_table_new_full(hash_path, equal_paths, g_free, NULL);
    g_autofree uint8_t *is_collapsed = list_collapsed(snapshot);
    Walk walk = {snapshot,     hl_profile_get_stacks(profile),
                 is_collapsed, known,
                 steps,        g_array_new(FALSE, FALSE, sizeof(HlLinePath)),
                 ids};
    *of_samples = g_new(uint32_t, samples->count + 1);
    for (uint32_t i = 0; i < samples->count; i++)
        (*of_samples)[i] = find_path(&walk, samples->node[i], samples->stack[i]);
    return walk.paths;
}
