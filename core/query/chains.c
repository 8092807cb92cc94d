/* See hotloupe/chains.h. */
#include "query/chains.h"

#include "plugin/options.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

/* Real chains lose a little at each step, to page faults and the like. */
#define LEAST_SHARE 0.97

enum {
    LISTED_AT_EACH_END = 6
};

struct HlChains {
    HlSnapshot *snapshot;
    uint32_t count;
    bool *may_hold; /* for each function */
};

bool hl_options_allow_chains(const HlOptions *options)
{
    return g_strcmp0(g_hash_table_lookup(options->values, "all-frames"), "false") == 0;
}

bool hl_function_is_of_chains(const HlFunction *function)
{
    bool is_marked =
        function->category >= HL_CATEGORY_FIRST_MARK && function->category < HL_CATEGORY_FIRST_OWN;
    return !is_marked &&
           !(function->flags & (HL_FUNCTION_GROUP | HL_FUNCTION_CUT | HL_FUNCTION_NO_STACK)) &&
           (!(function->flags & HL_FUNCTION_MINE) || (function->flags & HL_FUNCTION_UNNAMED));
}

HlChains *hl_chains_new(HlSnapshot *snapshot, const HlOptions *options)
{
    if (!hl_options_allow_chains(options))
        return NULL;
    uint32_t count = hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    HlChains *self = g_new(HlChains, 1);
    *self = (HlChains){hl_snapshot_ref(snapshot), count, g_new(bool, count + 1)};
    for (HlFunctionId id = 0; id < count; id++)
        self->may_hold[id] = hl_function_is_of_chains(hl_snapshot_get_function(snapshot, id)) &&
                             !hl_snapshot_is_match(snapshot, id) && id != options->revealed;
    for (guint i = 0; options->opened && i < options->opened->len; i++)
        self->may_hold[MIN(g_array_index(options->opened, HlFunctionId, i), count)] = false;
    return self;
}

void hl_chains_free(HlChains *chains)
{
    if (!chains)
        return;
    hl_snapshot_unref(chains->snapshot);
    g_free(chains->may_hold);
    g_free(chains);
}

bool hl_chains_may_hold(const HlChains *chains, HlFunctionId function)
{
    return chains && function < chains->count && chains->may_hold[function];
}

bool hl_chains_continue(const HlChains *chains, HlChainLink end, HlChainLink next)
{
    if (!hl_chains_may_hold(chains, end.function) || !hl_chains_may_hold(chains, next.function) ||
        next.weight <= 0)
        return false;
    const HlFunction *upper = hl_snapshot_get_function(chains->snapshot, end.function);
    const HlFunction *lower = hl_snapshot_get_function(chains->snapshot, next.function);
    if (upper == lower && (upper->flags & HL_FUNCTION_UNNAMED))
        return true; /* the rows of such a run would all say the same */
    bool is_one_kind =
        !((upper->flags | lower->flags) & HL_FUNCTION_MINE) ||
        ((upper->flags & lower->flags & HL_FUNCTION_UNNAMED) && upper->module == lower->module);
    return is_one_kind && (double)next.weight >= LEAST_SHARE * (double)end.weight;
}

GArray *hl_chains_follow(const HlChains *chains, HlNodeId node)
{
    const HlTree *tree = chains ? hl_snapshot_get_tree(chains->snapshot) : NULL;
    if (!tree || !hl_chains_may_hold(chains, tree->function[node]))
        return NULL;
    HlChainLink end = {tree->function[node], hl_snapshot_get_node_total(chains->snapshot, node)};
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    g_array_append_val(functions, end.function);
    for (HlNodeId child = node + 1; child < tree->end[node] && functions->len < HL_LONGEST_CHAIN;) {
        HlChainLink next = {tree->function[child],
                            hl_snapshot_get_node_total(chains->snapshot, child)};
        if (!hl_chains_continue(chains, end, next)) {
            child = tree->end[child];
            continue;
        }
        g_array_append_val(functions, next.function);
        end.function = next.function;
        node = child++;
    }
    return functions->len > 1 ? g_steal_pointer(&functions) : NULL;
}

/* --- Words --- */

static const char *get_label(const HlSnapshot *snapshot, const GArray *functions, guint index)
{
    return hl_snapshot_get_function(snapshot, g_array_index(functions, HlFunctionId, index))->label;
}

char *hl_chain_dup_title(const HlSnapshot *snapshot, const GArray *functions, bool has_qualifiers)
{
    const char *first = get_label(snapshot, functions, 0);
    const char *last = get_label(snapshot, functions, functions->len - 1);
    first += has_qualifiers ? 0 : hl_name_measure_qualifier(first);
    last += has_qualifiers ? 0 : hl_name_measure_qualifier(last);
    if (functions->len == 2 && first != last)
        return g_strjoin(" › ", first, last, NULL);
    g_autofree char *ends =
        first == last ? g_strdup(first) : g_strjoin(" › … › ", first, last, NULL);
    /* Translators: the first and the last function of a chain of calls, and its length. */
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s · %u frame", "%s · %u frames", functions->len), ends,
        functions->len);
}

char *hl_chain_dup_detail(const HlSnapshot *snapshot, const GArray *functions)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < functions->len; i++) {
        if (i < LISTED_AT_EACH_END || i + LISTED_AT_EACH_END >= functions->len)
            g_string_append_printf(text, "%s%s\n", i ? "› " : "",
                                   get_label(snapshot, functions, i));
        else if (i == LISTED_AT_EACH_END)
            g_string_append(text, "› …\n");
    }
    return g_string_free(g_string_append(text, _("Click to show each frame.")), FALSE);
}
