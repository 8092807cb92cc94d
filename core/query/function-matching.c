/* Finds in one profile the functions that another has.
 *
 * A function goes by its module and its name. Where only one side has the module, as after a
 * renaming or in a format without modules, the name alone counts. Lines move when code is edited,
 * so namesakes are paired by their file and then by their order in it. */
#include "query/matching.h"
#include "symbols/symbols-private.h"

/* The functions of one side that have the same key. */
typedef struct {
    const HlSymbols *symbols;
    GArray *ids; /* HlFunctionId */
} Namesakes;

static const HlFunction *get_function(Namesakes side, guint index)
{
    return hl_symbols_get_function(side.symbols, g_array_index(side.ids, HlFunctionId, index));
}

/* Module name -> its first id, plus 1. */
static GHashTable *index_modules(const HlProfile *profile)
{
    GHashTable *modules = g_hash_table_new(g_str_hash, g_str_equal);
    for (HlModuleId id = hl_profile_count_modules(profile); id-- > 0;)
        g_hash_table_insert(modules, (void *)hl_profile_get_module(profile, id)->name,
                            GUINT_TO_POINTER(id + 1));
    return modules;
}

static char *dup_key(const HlFunction *function, const char *name, GHashTable *other_modules)
{
    bool is_shared =
        function->module_name && g_hash_table_contains(other_modules, function->module_name);
    return g_strconcat(is_shared ? function->module_name : "", "\n", name, NULL);
}

static void add_to_index(GHashTable *index, char *key, HlFunctionId id)
{
    GArray *ids = g_hash_table_lookup(index, key);
    if (ids)
        g_free(key);
    else
        g_hash_table_insert(index, key, ids = g_array_new(FALSE, FALSE, sizeof id));
    g_array_append_val(ids, id);
}

/* Key -> a GArray of ids. An overlay also lists what earlier ones had, which is left out. An export
 * has labels for names, so those that differ from the name can be keys too. */
static GHashTable *index_functions(const HlSymbols *symbols, GHashTable *other_modules,
                                   bool by_label)
{
    uint32_t count = hl_symbols_count_functions(symbols);
    g_autofree bool *is_used = g_new0(bool, count + 1);
    for (HlFrameId id = 0; id < hl_profile_count_frames(hl_symbols_get_profile(symbols)); id++) {
        uint32_t n_links = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, id, &n_links);
        for (uint32_t i = 0; i < n_links; i++)
            is_used[chain[i].function] = true;
    }
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (HlFunctionId id = 0; id < count; id++) {
        const HlFunction *function = hl_symbols_get_function(symbols, id);
        if (is_used[id] && (!by_label || function->label != function->name))
            add_to_index(
                index,
                dup_key(function, by_label ? function->label : function->name, other_modules), id);
    }
    return index;
}

/* --- Namesakes --- */

/* How much of a path must be equal. Two runs may have been built in different folders. */
typedef enum {
    WHOLE_PATH,
    FOLDER_AND_FILE,
    FILE_ALONE,
    N_PATH_RULES,
} PathRule;

static const char *get_file_key(const HlFunction *function, PathRule rule)
{
    const char *path = function->file ? function->file : "";
    return rule == WHOLE_PATH ? path : hl_path_get_last_parts(path, rule == FILE_ALONE ? 1 : 2);
}

typedef struct {
    const HlSymbols *symbols;
    PathRule rule;
} Order;

/* Without a file, labels have the addresses, which mostly keep their order in a rebuild. */
static int compare_places(const void *left, const void *right, void *data)
{
    const Order *order = data;
    const HlFunction *a = hl_symbols_get_function(order->symbols, *(const HlFunctionId *)left);
    const HlFunction *b = hl_symbols_get_function(order->symbols, *(const HlFunctionId *)right);
    int by_file = strcmp(get_file_key(a, order->rule), get_file_key(b, order->rule));
    if (by_file || a->line != b->line || a->column != b->column)
        return by_file              ? by_file
               : a->line != b->line ? HL_COMPARE(a->line, b->line)
                                    : HL_COMPARE(a->column, b->column);
    size_t lengths[] = {strlen(a->label), strlen(b->label)};
    return lengths[0] != lengths[1] ? HL_COMPARE(lengths[0], lengths[1])
                                    : strcmp(a->label, b->label);
}

static guint count_in_file(Namesakes side, guint first, const char *file, PathRule rule)
{
    guint end = first;
    while (end < side.ids->len && g_str_equal(get_file_key(get_function(side, end), rule), file))
        end++;
    return end - first;
}

static int64_t measure_distance(const HlFunction *a, const HlFunction *b)
{
    return ABS((int64_t)a->line - b->line) * 1000 + MIN(ABS((int64_t)a->column - b->column), 999);
}

/* Pairs the next `n_ours` and `n_theirs` in order. The side with more skips those for which a later
 * one lies nearer. A paired id becomes HL_NONE in its list. */
static void pair_in_order(Namesakes ours, guint i, guint n_ours, Namesakes theirs, guint k,
                          guint n_theirs, HlFunctionId *matches)
{
    for (guint i_end = i + n_ours, k_end = k + n_theirs; i < i_end && k < k_end;) {
        int64_t distance = measure_distance(get_function(ours, i), get_function(theirs, k));
        if (i_end - i > k_end - k &&
            measure_distance(get_function(ours, i + 1), get_function(theirs, k)) < distance) {
            i++;
        } else if (k_end - k > i_end - i &&
                   measure_distance(get_function(ours, i), get_function(theirs, k + 1)) <
                       distance) {
            k++;
        } else {
            HlFunctionId *own = &g_array_index(ours.ids, HlFunctionId, i++);
            HlFunctionId *other = &g_array_index(theirs.ids, HlFunctionId, k++);
            matches[*other] = *own;
            *own = *other = HL_NONE;
        }
    }
}

static void drop_paired(GArray *ids)
{
    guint count = 0;
    for (guint i = 0; i < ids->len; i++) {
        if (g_array_index(ids, HlFunctionId, i) != HL_NONE)
            g_array_index(ids, HlFunctionId, count++) = g_array_index(ids, HlFunctionId, i);
    }
    g_array_set_size(ids, count);
}

static void pair_by_file(Namesakes ours, Namesakes theirs, PathRule rule, HlFunctionId *matches)
{
    g_array_sort_with_data(ours.ids, compare_places, &(Order){ours.symbols, rule});
    g_array_sort_with_data(theirs.ids, compare_places, &(Order){theirs.symbols, rule});
    for (guint i = 0, k = 0; i < ours.ids->len && k < theirs.ids->len;) {
        const char *own = get_file_key(get_function(ours, i), rule);
        const char *other = get_file_key(get_function(theirs, k), rule);
        const char *file = strcmp(own, other) < 0 ? own : other;
        guint n_ours = count_in_file(ours, i, file, rule);
        guint n_theirs = count_in_file(theirs, k, file, rule);
        pair_in_order(ours, i, n_ours, theirs, k, n_theirs, matches);
        i += n_ours;
        k += n_theirs;
    }
    drop_paired(ours.ids);
    drop_paired(theirs.ids);
}

/* With one function on our side, all of theirs that have no namesakes in their own module are that
 * one: they differ only in modules that we lack. */
static void pair(Namesakes ours, Namesakes theirs, HlFunctionId *matches)
{
    bool are_plain = ours.ids->len == 1;
    for (guint k = 0; k < theirs.ids->len; k++)
        are_plain &= get_function(theirs, k)->label == get_function(theirs, k)->name;
    for (guint k = 0; are_plain && k < theirs.ids->len; k++)
        matches[g_array_index(theirs.ids, HlFunctionId, k)] =
            g_array_index(ours.ids, HlFunctionId, 0);
    for (PathRule rule = 0; !are_plain && rule < N_PATH_RULES; rule++)
        pair_by_file(ours, theirs, rule, matches);
    if (!are_plain && ours.ids->len > 0 && ours.ids->len == theirs.ids->len &&
        (ours.ids->len == 1 || !get_function(ours, 0)->file != !get_function(theirs, 0)->file))
        pair_in_order(ours, 0, ours.ids->len, theirs, 0, theirs.ids->len, matches); /* it moved */
}

static void pair_all(const HlSymbols *symbols, GHashTable *ours, const HlSymbols *other,
                     GHashTable *theirs, HlFunctionId *matches)
{
    GHashTableIter keys;
    g_hash_table_iter_init(&keys, theirs);
    for (void *key, *ids; g_hash_table_iter_next(&keys, &key, &ids);) {
        GArray *own = g_hash_table_lookup(ours, key);
        if (own && own->len > 0)
            pair((Namesakes){symbols, own}, (Namesakes){other, ids}, matches);
    }
}

/* --- All functions --- */

static HlCategoryId match_category(const HlProfile *profile, const HlProfile *other,
                                   HlCategoryId category)
{
    const char *key = hl_profile_get_category_key(other, category);
    for (HlCategoryId id = HL_CATEGORY_FIRST_OWN;
         category >= HL_CATEGORY_FIRST_OWN && id < hl_profile_count_categories(profile); id++) {
        if (g_str_equal(key, hl_profile_get_category_key(profile, id)))
            return id;
    }
    return category < HL_CATEGORY_FIRST_OWN ? category : HL_CATEGORY_DEFAULT;
}

HlFunctionId *hl_symbols_match_functions(HlSymbols *symbols, const HlSymbols *other)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    const HlProfile *other_profile = hl_symbols_get_profile(other);
    g_autoptr(GHashTable) modules = index_modules(profile);
    g_autoptr(GHashTable) other_modules = index_modules(other_profile);
    uint32_t count = hl_symbols_count_functions(other);
    HlFunctionId *ids = memset(g_new(HlFunctionId, count + 1), 0xff, count * sizeof *ids);
    g_autoptr(GHashTable) names = index_functions(symbols, other_modules, false);
    g_autoptr(GHashTable) labels = index_functions(symbols, other_modules, true);
    g_autoptr(GHashTable) other_names = index_functions(other, modules, false);
    g_autoptr(GHashTable) other_labels = index_functions(other, modules, true);
    pair_all(symbols, labels, other, other_names, ids);
    pair_all(symbols, names, other, other_labels, ids);
    pair_all(symbols, names, other, other_names, ids);

    for (HlFunctionId id = 0; id < count; id++) {
        HlFunction function = *hl_symbols_get_function(other, id);
        /* Groups and the functions of yet other runs are in none of that profile's frames. */
        if (ids[id] != HL_NONE || (function.flags & (HL_FUNCTION_GROUP | HL_FUNCTION_OF_OTHER_RUN)))
            continue;
        if (function.module != HL_NONE)
            function.module =
                GPOINTER_TO_UINT(g_hash_table_lookup(modules, function.module_name)) - 1;
        function.category = match_category(profile, other_profile, function.category);
        ids[id] = hl_symbols_add_function_of_other_run(symbols, &function);
    }
    return ids;
}
