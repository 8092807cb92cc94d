/* Applies the filter's steps that work on stacks. Each marks nodes of the call tree in one pass, in
 * which a parent comes before its children, and then drops their samples or rewrites the tree. */
#include "query/filter.h"
#include "query/node-marks.h"
#include "query/pattern.h"
#include "query/runs.h"
#include "symbols/short-names.h"
#include "symbols/symbols-private.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const HlQuery *query;
    const HlShape *shape;
    const HlTree *tree;
    const HlStep *step;
    guint index; /* of the step in the filter */
    HlSymbols *symbols;
    HlPatterns *patterns;
    uint8_t *marks;        /* for each node */
    HlFunctionId *renames; /* for each function, or NULL */
    HlGroups *groups;      /* that those are, or NULL */
} Pass;

/* --- Marking nodes --- */

static bool mark_matches(Pass *pass, guint pattern, HlMarkRule rule, GError **error)
{
    g_autofree uint8_t *matches =
        hl_patterns_match_all(pass->patterns, pattern, pass->symbols, error);
    if (matches)
        hl_tree_mark_matches(pass->tree, matches, rule, pass->marks);
    return matches != NULL;
}

static bool mark_not_included(Pass *pass, GError **error)
{
    for (guint pattern = 0; pattern < hl_patterns_count(pass->patterns); pattern++) {
        if (!mark_matches(pass, pattern, HL_MARK_OUTSIDE, error))
            return false;
    }
    return true;
}

/* Each pattern picks among the callees of what the one before it picked. */
static bool mark_outside_path(Pass *pass, GError **error)
{
    const HlTree *tree = pass->tree;
    g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(HlNodeId)), 1);
    for (guint level = 0; level < hl_patterns_count(pass->patterns); level++) {
        guint n_parents = nodes->len;
        for (guint i = 0; i < n_parents; i++) {
            HlNodeId parent = g_array_index(nodes, HlNodeId, i);
            for (HlNodeId child = parent + 1; child < tree->end[parent]; child = tree->end[child]) {
                if (hl_patterns_match_one(pass->patterns, level, pass->symbols,
                                          tree->function[child]))
                    g_array_append_val(nodes, child);
            }
        }
        g_array_remove_range(nodes, 0, n_parents);
    }
    memset(pass->marks, 1, tree->count);
    for (guint i = 0; i < nodes->len; i++) {
        HlNodeId node = g_array_index(nodes, HlNodeId, i);
        memset(pass->marks + node, 0, tree->end[node] - node);
    }
    return hl_patterns_check(pass->patterns, error);
}

static uint8_t *begin_renaming(Pass *pass)
{
    uint32_t count = hl_symbols_count_functions(pass->symbols);
    uint8_t *is_used = g_new0(uint8_t, count + 1);
    hl_tree_find_functions(pass->tree, is_used);
    pass->groups = hl_groups_new(pass->symbols, pass->shape->groups);
    pass->renames = g_new(HlFunctionId, count + 1);
    for (HlFunctionId id = 0; id < count; id++)
        pass->renames[id] = id;
    return is_used;
}

/* A group has the category of a member's module, and an entry point keeps its own. */
static bool mark_grouped(Pass *pass, GError **error)
{
    uint32_t count = hl_symbols_count_functions(pass->symbols);
    const HlProfile *profile = hl_symbols_get_profile(pass->symbols);
    g_autofree HlFunctionId *groups = g_new(HlFunctionId, count + 1);
    g_autofree uint8_t *is_used = begin_renaming(pass);
    for (HlFunctionId id = 0; id < count; id++) {
        g_autofree char *entry = NULL;
        g_autofree char *name =
            is_used[id] ? hl_patterns_find_group(pass->patterns, pass->symbols, id, &entry) : NULL;
        groups[id] = HL_NONE;
        if (!name)
            continue;
        const HlFunction *member = hl_symbols_get_function(pass->symbols, id);
        HlFunction like = {
            .name = name, .label = name, .category = member->category, .flags = member->flags};
        if (member->module != HL_NONE)
            like.category = hl_profile_get_module(profile, member->module)->category;
        pass->renames[id] = groups[id] = hl_groups_add(pass->groups, &like);
        if (!entry)
            continue;
        g_autofree char *entered = g_strdup_printf("%s <<%s>>", name, entry);
        g_autofree char *label = g_strdup_printf("%s (%s)", member->label, name);
        pass->renames[id] = hl_groups_add(pass->groups, &(HlFunction){.name = entered,
                                                                      .label = label,
                                                                      .category = member->category,
                                                                      .flags = member->flags});
    }
    hl_tree_mark_repeats(pass->tree, groups, pass->marks);
    return hl_patterns_check(pass->patterns, error);
}

/* NULL unless the function is an instance of a template. Lambdas have no names to go by. */
static char *dup_template_name(const HlFunction *function)
{
    g_auto(HlShortName) name = hl_short_name_new(function->name, 0);
    if (!name.is_instance || (function->flags & HL_FUNCTION_GROUP) ||
        (name.kind && !function->line))
        return NULL;
    return name.kind ? g_strdup_printf("%s in %s<…> (%s:%u)", name.kind, name.text,
                                       hl_path_get_last_part(function->file ? function->file : ""),
                                       function->line)
                     : g_strconcat(name.text, "<…>", NULL);
}

/* A template with one instance stays that function, with its code. */
static void merge_templates(Pass *pass)
{
    g_autofree uint8_t *is_used = begin_renaming(pass);
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(pass->symbols); id++) {
        HlFunction like = *hl_symbols_get_function(pass->symbols, id);
        g_autofree char *name = is_used[id] ? dup_template_name(&like) : NULL;
        like.name = like.label = name;
        void *first = NULL;
        if (name && g_hash_table_lookup_extended(firsts, name, NULL, &first))
            pass->renames[GPOINTER_TO_UINT(first)] = pass->renames[id] =
                hl_groups_add(pass->groups, &like);
        else if (name)
            g_hash_table_insert(firsts, g_steal_pointer(&name), GUINT_TO_POINTER(id));
    }
}

/* Clears the byte of each function that has the step's share of what the earlier steps have left.
 */
static bool find_heavy(const Pass *pass, const HlRunSource *run, uint8_t *is_light, GError **error)
{
    uint32_t n_functions = hl_symbols_count_functions(pass->symbols);
    g_autoptr(GPtrArray) so_far = hl_filter_new_prefix(pass->query->filter, pass->index);
    HlQuery query = {pass->symbols, pass->query->metric, pass->query->count, so_far,
                     .comparison = pass->query->comparison};
    HlRunWeights weighed;
    bool is_weighed =
        hl_run_weigh(&query, run, pass->shape, n_functions, NULL, false, &weighed, error);
    for (HlFunctionId id = 0; is_weighed && id < n_functions; id++) {
        int64_t total = weighed.weights->functions[id].total;
        double limit =
            (double)weighed.weights->columns.samples.total_weight * pass->step->number / 100;
        if ((double)total >= limit && (total > 0 || !run->is_before))
            is_light[id] = false;
    }
    hl_run_weights_clear(&weighed);
    return is_weighed;
}

/* In a comparison, a function that is heavy in any run stays. No node outweighs its function. */
static bool mark_light(Pass *pass, GError **error)
{
    uint32_t n_functions = hl_symbols_count_functions(pass->symbols);
    g_autofree uint8_t *is_light = memset(g_malloc(n_functions + 1), 1, n_functions);
    g_autoptr(GArray) runs = hl_query_list_runs(pass->query);
    for (guint i = 0; i < runs->len; i++) {
        if (!find_heavy(pass, &g_array_index(runs, HlRunSource, i), is_light, error))
            return false;
    }
    hl_tree_mark_matches(pass->tree, is_light, HL_MARK_CALLED_ON, pass->marks);
    return true;
}

static bool mark(Pass *pass, GError **error)
{
    switch (pass->step->kind) {
    case HL_STEP_INCLUDE:
        return mark_not_included(pass, error);
    case HL_STEP_SELF:
        return mark_matches(pass, G_MAXUINT, HL_MARK_OTHERS, error);
    case HL_STEP_CPUS:
    case HL_STEP_LABEL:
        return true;
    case HL_STEP_FOCUS:
        return mark_matches(pass, G_MAXUINT, HL_MARK_OUTSIDE, error);
    case HL_STEP_FOCUS_PATH:
        return mark_outside_path(pass, error);
    case HL_STEP_FOLD:
        return mark_matches(pass, G_MAXUINT, HL_MARK_CALLED, error);
    case HL_STEP_COLLAPSE_RECURSION:
        hl_tree_mark_repeats(pass->tree, NULL, pass->marks);
        return true;
    case HL_STEP_GROUP:
        return mark_grouped(pass, error);
    case HL_STEP_MERGE_TEMPLATES:
        merge_templates(pass);
        return true;
    case HL_STEP_FOLD_UNDER:
        return mark_light(pass, error);
    case HL_STEP_COLLAPSE:
        return mark_matches(pass, G_MAXUINT, HL_MARK_BELOW, error);
    default:
        return mark_matches(pass, G_MAXUINT, HL_MARK_INSIDE, error);
    }
}

/* --- Taking a step --- */

/* For a step that picks samples by something other than their stacks. */
static void drop_other_cpus(const HlStep *step, HlLeaves *leaves, guint ordinal)
{
    g_autofree bool *is_listed = g_new0(bool, UINT16_MAX + 2);
    for (uint32_t i = 0; i < step->n_ids; i++)
        is_listed[MIN(step->ids[i], UINT16_MAX + 1U)] = true;
    for (uint32_t i = 0; i < leaves->metric->count; i++) {
        if (leaves->nodes[i] <= HL_MAX_ROWS && !is_listed[leaves->metric->cpu[i]])
            leaves->nodes[i] = HL_DROPPED_BY(ordinal);
    }
    leaves->has_dropped = true;
}

static bool has_label(const HlProfile *profile, HlLabelsId set, const char *wanted)
{
    uint32_t count = 0;
    const HlField *labels = hl_profile_get_labels(profile, set, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *rest =
            g_str_has_prefix(wanted, labels[i].key) ? wanted + strlen(labels[i].key) : NULL;
        if (rest && (!*rest || (*rest == '=' && g_str_equal(rest + 1, labels[i].value))))
            return true;
    }
    return false;
}

static bool has_label_key(const HlProfile *profile, const char *key)
{
    for (HlLabelsId set = 0; set < hl_profile_count_label_sets(profile); set++) {
        if (hl_profile_find_label(profile, set, key))
            return true;
    }
    return false;
}

/* A run that has lost its labels, as an export does, would seem to have changed. */
static bool check_labels(const Pass *pass, GError **error)
{
    g_autofree char *key = g_strndup(pass->step->pattern, strcspn(pass->step->pattern, "="));
    g_autoptr(GArray) runs = hl_query_list_runs(pass->query);
    bool is_known = has_label_key(hl_symbols_get_profile(pass->symbols), key);
    for (guint i = 1; is_known && i < runs->len; i++) {
        const HlProfile *profile =
            hl_symbols_get_profile(g_array_index(runs, HlRunSource, i).symbols);
        if (has_label_key(profile, key))
            continue;
        g_autofree char *name = hl_profile_dup_name(profile);
        g_autofree char *reason = g_strdup_printf(_("No sample has a label “%s”."), key);
        g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED, _("Cannot compare with “%s”: %s"), name,
                    reason);
        return false;
    }
    return true;
}

/* Each run has sets of labels of its own. */
static void drop_by_label(const Pass *pass, HlShape *shape)
{
    g_autoptr(GArray) runs = hl_query_list_runs(pass->query);
    for (guint i = 0; i < runs->len; i++) {
        const HlRunSource *run = &g_array_index(runs, HlRunSource, i);
        const HlProfile *profile = hl_symbols_get_profile(run->symbols);
        g_autofree bool *is_kept = g_new0(bool, hl_profile_count_label_sets(profile));
        for (HlLabelsId set = 0; set < hl_profile_count_label_sets(profile); set++)
            is_kept[set] = has_label(profile, set, pass->step->pattern) != pass->step->hides;
        for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
            HlLeaves *leaves = &shape->leaves[run->first_leaves + id];
            const HlLabelsId *labels = leaves->metric->labels;
            for (uint32_t row = 0; row < leaves->metric->count; row++) {
                if (leaves->nodes[row] <= HL_MAX_ROWS &&
                    !is_kept[labels ? labels[row] : HL_NO_LABELS])
                    leaves->nodes[row] = HL_DROPPED_BY(pass->shape->n_stack_steps);
            }
            leaves->has_dropped = true;
        }
    }
}

static HlShape *apply(Pass *pass, GError **error)
{
    HlStepKind kind = pass->step->kind;
    bool rewrites =
        (kind >= HL_STEP_FOCUS && kind <= HL_STEP_FOLD_UNDER) || kind == HL_STEP_MERGE_TEMPLATES;
    g_autofree uint8_t *marks = pass->marks = HL_TRY_ZEROES(uint8_t, pass->tree->count);
    if (!marks) {
        hl_fail_memory(error);
        return NULL;
    }
    if (!mark(pass, error) || (kind == HL_STEP_LABEL && !check_labels(pass, error)))
        return NULL;

    g_autoptr(HlSymbols) symbols = hl_symbols_dup_latest(pass->symbols);
    HlShape *next = rewrites ? hl_shape_new_rewritten(pass->shape, marks, pass->renames,
                                                      hl_symbols_count_functions(symbols))
                             : hl_shape_new_without(pass->shape, marks);
    if (!next) {
        hl_fail_memory(error);
        return NULL;
    }
    for (HlMetricId id = 0; kind == HL_STEP_CPUS && id < next->n_metrics; id++)
        drop_other_cpus(pass->step, &next->leaves[id], pass->shape->n_stack_steps);
    if (kind == HL_STEP_LABEL)
        drop_by_label(pass, next);
    next->filter = hl_filter_new_prefix(pass->query->filter, pass->index + 1);
    next->is_weighed = pass->shape->is_weighed || kind == HL_STEP_FOLD_UNDER;
    next->metric = pass->query->metric;
    next->count = pass->query->count;
    next->comparison = next->is_weighed && pass->query->comparison
                           ? hl_comparison_ref(pass->query->comparison)
                           : NULL;
    next->groups = hl_groups_ref(pass->groups ? pass->groups : pass->shape->groups);
    return next;
}

HlShape *hl_shape_take_step(const HlShape *shape, const HlQuery *query, guint index, GError **error)
{
    const HlStep *step = query->filter->pdata[index];
    g_autoptr(HlSymbols) symbols = hl_symbols_dup_latest(query->symbols);
    g_autoptr(HlPatterns) patterns = NULL;
    if (hl_step_kind_has_pattern(step->kind) &&
        !(patterns = hl_patterns_new(step->pattern, step->kind == HL_STEP_GROUP, error)))
        return NULL;
    Pass pass = {query, shape, shape->tree, step, index, symbols, patterns};
    HlShape *next = apply(&pass, error);
    g_free(pass.renames);
    hl_groups_unref(pass.groups);
    return next;
}

/* --- Reusing a shape --- */

/* Steps that only pick samples matter to a shape only if it depends on weights. */
guint hl_shape_find_continuation(const HlShape *shape, const HlQuery *query)
{
    const GPtrArray *filter = query->filter;
    guint next = 0;
    if (shape->is_weighed && (shape->metric != query->metric || shape->count != query->count ||
                              shape->comparison != query->comparison))
        return G_MAXUINT;
    for (guint i = 0; shape->filter && i < shape->filter->len; i++) {
        if (!shape->is_weighed && !hl_step_works_on_stacks(shape->filter->pdata[i]))
            continue;
        while (next < filter->len && !shape->is_weighed &&
               !hl_step_works_on_stacks(filter->pdata[next]))
            next++;
        if (next == filter->len || !hl_steps_equal(shape->filter->pdata[i], filter->pdata[next++]))
            return G_MAXUINT;
    }
    return next;
}
