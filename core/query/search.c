/* Matches a search against each function once, and sums the samples that it touches. */
#include "query/search.h"

#include "query/pattern.h"
#include "query/snapshot.h"
#include "symbols/names.h"

#include <hotloupe/compare.h>

GRegex *hl_search_new(const char *text, bool is_regex, GError **error)
{
    g_autofree char *pattern = is_regex ? g_strdup(text) : g_regex_escape_string(text, -1);
    /* Compiled bare first, so that a message quotes the pattern as it was typed. */
    g_autoptr(GRegex) bare = g_regex_new(pattern, 0, 0, error);
    g_autofree char *limited = g_strconcat(HL_MATCH_LIMIT, pattern, NULL);
    return bare ? g_regex_new(limited, G_REGEX_CASELESS, 0, error) : NULL;
}

static GBytes *match_functions(const HlSnapshot *snapshot, bool *gave_up, GCancellable *cancellable)
{
    uint32_t count = hl_symbols_count_functions(snapshot->symbols);
    uint8_t *flags = g_new0(uint8_t, count + 1);
    for (HlFunctionId id = 0; id < count && !*gave_up && !g_cancellable_is_cancelled(cancellable);
         id++) {
        g_autoptr(GError) error = NULL;
        const HlFunction *function = hl_symbols_get_function(snapshot->symbols, id);
        const GRegex *search = snapshot->query.search;
        flags[id] = g_regex_match_full(search, function->unique_name, -1, 0, 0, NULL, &error) ||
                    (!error && function->label != function->unique_name &&
                     g_regex_match_full(search, function->label, -1, 0, 0, NULL, &error));
        *gave_up = error != NULL;
    }
    if (*gave_up)
        memset(flags, 0, count);
    return g_bytes_new_take(flags, count + 1);
}

static int compare_totals(const void *a, const void *b, void *snapshot)
{
    return HL_COMPARE(hl_snapshot_get_function_total(snapshot, *(const HlFunctionId *)b),
                      hl_snapshot_get_function_total(snapshot, *(const HlFunctionId *)a));
}

static int64_t sum_stacks_with(const HlSnapshot *snapshot, const uint8_t *functions)
{
    const HlTree *tree = snapshot->shape->tree;
    int64_t weight = 0;
    for (HlNodeId node = HL_ROOT + 1; node < tree->count;) {
        bool is_match = functions[tree->function[node]];
        weight += is_match ? hl_snapshot_get_node_total(snapshot, node) : 0;
        node = is_match ? tree->end[node] : node + 1;
    }
    return weight;
}

bool hl_snapshot_match_step(const HlSnapshot *snapshot, const HlStep *step, HlMatches *result,
                            GError **error)
{
    g_autoptr(HlPatterns) patterns =
        hl_patterns_new(step->pattern, step->kind == HL_STEP_GROUP, error);
    if (!patterns)
        return false;
    g_autofree uint8_t *matches =
        g_new0(uint8_t, hl_symbols_count_functions(snapshot->symbols) + 1);
    result->functions = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(snapshot->symbols); id++) {
        if (hl_snapshot_get_function_total(snapshot, id) == 0)
            continue;
        g_autofree char *entry = NULL;
        g_autofree char *group =
            step->kind == HL_STEP_GROUP
                ? hl_patterns_find_group(patterns, snapshot->symbols, id, &entry)
                : NULL;
        matches[id] = step->kind == HL_STEP_GROUP
                          ? group != NULL
                          : hl_patterns_match_one(patterns, G_MAXUINT, snapshot->symbols, id);
        if (matches[id])
            g_array_append_val(result->functions, id);
    }
    g_array_sort_with_data(result->functions, compare_totals, (void *)snapshot);
    result->weight = sum_stacks_with(snapshot, matches);
    return hl_patterns_check(patterns, error);
}

HlMatchSet *hl_match_set_new(const HlSnapshot *snapshot, const HlMatchSet *known,
                             GCancellable *cancellable)
{
    HlMatchSet *set = g_atomic_rc_box_new0(HlMatchSet);
    HlMatches *matches = &set->matches;
    matches->functions = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    if (!snapshot->query.search)
        return set;
    matches->gave_up = known && known->matches.gave_up;
    set->flags = known ? g_bytes_ref(known->flags)
                       : match_functions(snapshot, &matches->gave_up, cancellable);

    const uint8_t *flags = g_bytes_get_data(set->flags, NULL);
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(snapshot->symbols); id++) {
        if (flags[id] && hl_snapshot_get_function_total(snapshot, id) > 0)
            g_array_append_val(matches->functions, id);
    }
    g_array_sort_with_data(matches->functions, compare_totals, (void *)snapshot);

    matches->weight = sum_stacks_with(snapshot, flags);
    return set;
}

static void match_set_clear(void *data)
{
    HlMatchSet *set = data;
    g_array_unref(set->matches.functions);
    g_clear_pointer(&set->flags, g_bytes_unref);
}

void hl_match_set_unref(HlMatchSet *set)
{
    g_atomic_rc_box_release_full(set, match_set_clear);
}

const HlMatches *hl_snapshot_get_matches(const HlSnapshot *snapshot)
{
    return &snapshot->match_set->matches;
}

bool hl_snapshot_is_match(const HlSnapshot *snapshot, HlFunctionId function)
{
    gsize count = 0;
    GBytes *bytes = snapshot->match_set->flags;
    const uint8_t *flags = bytes ? g_bytes_get_data(bytes, &count) : NULL;
    return function < count && flags[function];
}

typedef enum {
    FITS_NOT,
    FITS_LOOSELY, /* without its parameters, or without what tells it from its namesakes */
    FITS_LABEL,
    FITS_WHOLE,
} Fit;

static Fit fit_name(const HlFunction *function, const char *name)
{
    if (g_str_equal(function->unique_name, name))
        return FITS_WHOLE;
    if (g_str_equal(function->label, name))
        return FITS_LABEL;
    if (g_str_has_prefix(function->label, name) && *name &&
        strchr("<( ", function->label[strlen(name)]))
        return FITS_LOOSELY;
    /* An export has unique names for names. */
    const char *own_place =
        function->unique_name + hl_name_find_place(function->unique_name).name_length;
    size_t length = strlen(name);
    if (g_str_has_suffix(name, own_place))
        length -= strlen(own_place);
    const char *rest = strncmp(function->name, name, length) == 0 ? function->name + length : NULL;
    return rest && length > 0 && (!*rest || *rest == '(' || rest == own_place) ? FITS_LOOSELY
                                                                               : FITS_NOT;
}

static Fit fit_function(const HlFunction *function, const char *name)
{
    const char *module = function->module_name;
    Fit fit = fit_name(function, name);
    if (!fit && module && g_str_has_prefix(name, module) && name[strlen(module)] == '!')
        fit = fit_name(function, name + strlen(module) + 1);
    return fit;
}

GArray *hl_snapshot_list_named_functions(const HlSnapshot *snapshot, const char *name)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    int best = FITS_LOOSELY;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(snapshot->symbols); id++) {
        int fit = fit_function(hl_snapshot_get_function(snapshot, id), name);
        /* One that the filter has left no weight yields to any other. */
        fit += fit && hl_snapshot_get_function_total(hl_snapshot_get_union(snapshot), id) > 0
                   ? FITS_WHOLE
                   : 0;
        if (fit > best)
            g_array_set_size(found, 0);
        if (fit >= best)
            g_array_append_val(found, id);
        best = MAX(best, fit);
    }
    g_array_sort_with_data(found, compare_totals, (void *)snapshot);
    return found;
}

HlFunctionId hl_snapshot_find_function(const HlSnapshot *snapshot, const char *name)
{
    g_autoptr(GArray) found = hl_snapshot_list_named_functions(snapshot, name);
    return found->len > 0 ? g_array_index(found, HlFunctionId, 0) : HL_NONE;
}

char *hl_snapshot_dup_unique_name(const HlSnapshot *snapshot, HlFunctionId id)
{
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    g_autoptr(GArray) found = hl_snapshot_list_named_functions(snapshot, function->unique_name);
    return found->len > 1 && function->module_name
               ? g_strconcat(function->module_name, "!", function->unique_name, NULL)
               : g_strdup(function->unique_name);
}
