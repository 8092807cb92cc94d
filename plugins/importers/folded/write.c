/* Writes folded stacks, sorted by name at each depth.
 *
 * The format has no modules, so nodes that spell the same must become one line. The walk therefore
 * goes over groups of nodes: a group's children are sorted by name and cut into groups in turn. */
#include "failure-comment.h"
#include "folded.h"

enum {
    FLUSH_BYTES = 64 << 10
};

typedef struct {
    guint next; /* in `nodes`: the first of this depth that is not yet written */
    guint end;
    gsize prefix; /* the length of the callers' text */
} Level;

typedef struct {
    const HlSnapshot *snapshot;
    const HlTree *tree;
    GPtrArray *names; /* by function, made when first needed */
    GArray *nodes;    /* the children at each depth of the walk, end to end */
    GArray *levels;
} Walk;

static const char *get_name(const Walk *walk, HlNodeId node)
{
    HlFunctionId function = walk->tree->function[node];
    if (!walk->names->pdata[function]) {
        char *name = g_strdup(hl_snapshot_get_function(walk->snapshot, function)->unique_name);
        for (char *at = name; *at; at++)
            *at = *at == ';' ? ':' : g_ascii_iscntrl(*at) ? ' ' : *at;
        walk->names->pdata[function] = name;
    }
    return walk->names->pdata[function];
}

static int compare_names(const void *a, const void *b, void *walk)
{
    return strcmp(get_name(walk, *(const HlNodeId *)a), get_name(walk, *(const HlNodeId *)b));
}

static void push_level(Walk *walk, guint first, gsize prefix)
{
    Level level = {first, walk->nodes->len, prefix};
    if (level.end - first > 1)
        g_qsort_with_data(&g_array_index(walk->nodes, HlNodeId, first), (int)(level.end - first),
                          sizeof(HlNodeId), compare_names, walk);
    g_array_append_val(walk->levels, level);
}

/* Takes the level's next group: appends its name, queues its children, returns its self weight. */
static int64_t enter_group(Walk *walk, Level *level, GString *stack)
{
    const char *name = get_name(walk, g_array_index(walk->nodes, HlNodeId, level->next));
    int64_t self = 0;
    g_array_set_size(walk->nodes, level->end);
    g_string_truncate(stack, level->prefix);
    g_string_append(stack, walk->levels->len > 1 ? ";" : "");
    g_string_append(stack, name);
    for (; level->next < level->end; level->next++) {
        HlNodeId node = g_array_index(walk->nodes, HlNodeId, level->next);
        if (strcmp(get_name(walk, node), name) != 0)
            break;
        self += hl_snapshot_get_node_self(walk->snapshot, node);
        hl_snapshot_append_children(walk->snapshot, node, 1, walk->nodes);
    }
    push_level(walk, level->end, stack->len);
    return self;
}

bool folded_write(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                  GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Level));
    g_autoptr(GString) stack = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    Walk walk = {snapshot, hl_snapshot_get_tree(snapshot), names, nodes, levels};
    g_ptr_array_set_size(names, (int)hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot)));
    hl_snapshot_append_children(snapshot, HL_ROOT, 1, nodes);
    push_level(&walk, 0, 0);
    g_autofree char *failure = failure_comment_dup(hl_snapshot_get_profile(snapshot));
    if (failure)
        g_string_printf(out, "# %s\n", failure);

    while (levels->len > 0) {
        Level *level = &g_array_index(levels, Level, levels->len - 1);
        if (level->next == level->end) {
            g_array_set_size(levels, levels->len - 1);
        } else {
            int64_t self = enter_group(&walk, level, stack);
            if (self > 0 && hl_snapshot_get_unit(snapshot) == HL_UNIT_MILLIONTHS)
                g_string_append_printf(out, "%s %" G_GINT64_FORMAT ".%06d\n", stack->str,
                                       self / 1000000, (int)(self % 1000000));
            else if (self > 0)
                g_string_append_printf(out, "%s %" G_GINT64_FORMAT "\n", stack->str, self);
        }
        if (out->len >= FLUSH_BYTES || levels->len == 0) {
            if (!g_output_stream_write_all(stream, out->str, out->len, NULL, cancellable, error))
                return false;
            g_string_truncate(out, 0);
        }
    }
    return true;
}
