/* Finds in one profile the functions that another has.
 *
 * A function goes by its module and its name. Where only one side has the module, as after a
 * renaming or in a format without modules, the name alone counts. A place in a name is no part of
 * it, and nor is the number of a lambda whose line is known. Those that are left over are tried
 * again without their template arguments, their parameters and the compiler's suffixes. */
#include "base/base.h"
#include "query/matching.h"
#include "query/namesakes.h"
#include "symbols/names.h"
#include "symbols/short-names.h"
#include "symbols/symbols-private.h"

typedef struct {
    const HlSymbols *symbols;
    GHashTable *modules; /* name -> its first id, plus 1 */
    HlStrings *strings;
    GArray *functions; /* HlCandidateFunction: those that its frames have */
    GPtrArray *names;  /* of each, without a place */
} Side;

static GHashTable *index_modules(const HlProfile *profile)
{
    GHashTable *modules = g_hash_table_new(g_str_hash, g_str_equal);
    for (HlModuleId id = hl_profile_count_modules(profile); id-- > 0;)
        g_hash_table_insert(modules, (void *)hl_profile_get_module(profile, id)->name,
                            GUINT_TO_POINTER(id + 1));
    return modules;
}

/* The weight of each frame's stacks. Recursion counts several times, but alike on both sides. */
static double *weigh_frames(const HlProfile *profile)
{
    const HlMetric *metric = hl_profile_get_metric(profile, hl_profile_get_default_metric(profile));
    const HlStack *stacks = hl_profile_get_stacks(profile);
    double *by_frame = g_new0(double, hl_profile_count_frames(profile) + 1);
    g_autofree int64_t *by_stack = HL_TRY_ZEROES(int64_t, hl_profile_count_stacks(profile));
    for (uint32_t i = 0; by_stack && i < metric->count; i++)
        by_stack[metric->stack[i]] += metric->weight[i];
    for (HlStackId id = hl_profile_count_stacks(profile); by_stack && id-- > 0;) {
        by_frame[stacks[id].frame] += (double)by_stack[id];
        if (stacks[id].parent != HL_NONE)
            by_stack[stacks[id].parent] += by_stack[id];
    }
    return by_frame;
}

/* Adding a lambda renumbers the later ones, so only their order tells which is which. */
static bool drop_lambda_number(char **name)
{
    g_auto(HlShortName) spelled = hl_short_name_new(*name, 0);
    if (!spelled.kind || spelled.is_instance)
        return false;
    g_free(*name);
    *name = hl_short_name_dup_phrase(&spelled);
    return true;
}

static void add_function(Side *side, HlFunctionId id)
{
    const HlProfile *profile = hl_symbols_get_profile(side->symbols);
    const HlFunction *function = hl_symbols_get_function(side->symbols, id);
    HlNamePlace place = hl_name_find_place(function->unique_name);
    bool has_namesakes = function->unique_name != function->name;
    size_t name_length = hl_name_find_place(function->name).name_length;
    bool is_in_name = function->name[name_length];
    g_autofree char *name = g_strndup(function->name, name_length);
    if (function->line && (strstr(name, "lambda") || strstr(name, "closure") || strstr(name, "$_")))
        has_namesakes |= drop_lambda_number(&name);
    g_autofree char *file = g_strndup(place.file, place.file_length);
    bool is_defined = function->file && function->line;
    HlCandidateFunction candidate = {
        .id = id,
        .partner = HL_NONE,
        .file = function->file ? function->file : hl_strings_add(side->strings, file),
        .line = is_defined ? function->line : place.line,
        .column = is_defined ? function->column : place.column,
        .has_place_in_name = is_in_name && (!is_defined || function->line != place.line),
        .has_namesakes = has_namesakes || is_in_name,
        .build_id = function->module == HL_NONE
                        ? NULL
                        : hl_profile_get_module(profile, function->module)->build_id,
    };
    g_array_append_val(side->functions, candidate);
    g_ptr_array_add(side->names, (void *)hl_strings_add(side->strings, name));
}

/* An overlay also lists the functions that earlier ones had, which are left out. */
static Side read_side(const HlSymbols *symbols)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    Side side = {symbols, index_modules(profile), hl_texts_new(),
                 g_array_new(FALSE, FALSE, sizeof(HlCandidateFunction)), g_ptr_array_new()};
    g_autofree double *weights = weigh_frames(profile);
    g_autofree guint *rows = g_new0(guint, hl_symbols_count_functions(symbols) + 1); /* plus 1 */
    for (HlFrameId frame = 0; frame < hl_profile_count_frames(profile); frame++) {
        uint32_t n_links = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, frame, &n_links);
        for (const HlLocation *link = chain; link < chain + n_links; link++) {
            if (!rows[link->function]) {
                add_function(&side, link->function);
                rows[link->function] = side.functions->len;
            }
            g_array_index(side.functions, HlCandidateFunction, rows[link->function] - 1).weight +=
                weights[frame];
        }
    }
    return side;
}

static void side_clear(Side *side)
{
    g_hash_table_unref(side->modules);
    hl_texts_free(side->strings);
    g_array_unref(side->functions);
    g_ptr_array_unref(side->names);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

/* Key -> a GPtrArray of the functions that have it and no partner. */
static GHashTable *index_unpaired(const Side *side, const Side *other, bool is_loose)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < side->functions->len; i++) {
        HlCandidateFunction *candidate = &g_array_index(side->functions, HlCandidateFunction, i);
        if (candidate->partner != HL_NONE)
            continue;
        const char *module = hl_symbols_get_function(side->symbols, candidate->id)->module_name;
        const char *name = side->names->pdata[i];
        g_auto(HlShortName) spelled = is_loose ? hl_short_name_new(name, 0) : (HlShortName){0};
        g_autofree char *phrase = is_loose ? hl_short_name_dup_phrase(&spelled) : NULL;
        candidate->may_be_renamed =
            spelled.is_instance || spelled.is_clone || spelled.is_variant || spelled.kind;
        candidate->has_namesakes |= is_loose;
        g_autofree char *key =
            g_strjoin("\n", module && g_hash_table_contains(other->modules, module) ? module : "",
                      is_loose ? phrase : name, NULL);
        GPtrArray *same = g_hash_table_lookup(index, key);
        if (!same)
            g_hash_table_insert(index, g_steal_pointer(&key), same = g_ptr_array_new());
        g_ptr_array_add(same, candidate);
    }
    return index;
}

static bool may_any_be_renamed(const GPtrArray *candidates)
{
    bool may = false;
    for (guint i = 0; i < candidates->len; i++)
        may |= ((const HlCandidateFunction *)candidates->pdata[i])->may_be_renamed;
    return may;
}

/* Plain functions that differ in their parameters may be overloads, so those must have the same
 * place of definition. */
static bool are_one_function(const GPtrArray *ours, const GPtrArray *theirs)
{
    if (may_any_be_renamed(ours) || may_any_be_renamed(theirs))
        return true;
    const HlCandidateFunction *a = ours->pdata[0];
    const HlCandidateFunction *b = theirs->pdata[0];
    return ours->len == 1 && theirs->len == 1 && !a->has_place_in_name && a->line &&
           a->line == b->line &&
           g_str_equal(hl_path_get_last_part(a->file), hl_path_get_last_part(b->file));
}

static void pair_all(const Side *ours, const Side *theirs, bool is_loose)
{
    g_autoptr(GHashTable) own_index = index_unpaired(ours, theirs, is_loose);
    g_autoptr(GHashTable) other_index = index_unpaired(theirs, ours, is_loose);
    GHashTableIter keys;
    g_hash_table_iter_init(&keys, other_index);
    for (void *key, *others; g_hash_table_iter_next(&keys, &key, &others);) {
        GPtrArray *own = g_hash_table_lookup(own_index, key);
        if (own && (!is_loose || are_one_function(own, others)))
            hl_pair_namesakes(own, others);
    }
}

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
    g_auto(Side) ours = read_side(symbols);
    g_auto(Side) theirs = read_side(other);
    pair_all(&ours, &theirs, false);
    pair_all(&ours, &theirs, true);

    uint32_t count = hl_symbols_count_functions(other);
    HlFunctionId *ids = memset(g_new(HlFunctionId, count + 1), 0xff, count * sizeof *ids);
    for (guint i = 0; i < theirs.functions->len; i++) {
        const HlCandidateFunction *candidate =
            &g_array_index(theirs.functions, HlCandidateFunction, i);
        ids[candidate->id] = candidate->partner;
    }
    for (HlFunctionId id = 0; id < count; id++) {
        HlFunction function = *hl_symbols_get_function(other, id);
        /* Groups and the functions of yet other runs are in none of that profile's frames. */
        if (ids[id] != HL_NONE || (function.flags & (HL_FUNCTION_GROUP | HL_FUNCTION_OF_OTHER_RUN)))
            continue;
        if (function.module != HL_NONE)
            function.module =
                GPOINTER_TO_UINT(g_hash_table_lookup(ours.modules, function.module_name)) - 1;
        function.category = match_category(profile, other_profile, function.category);
        ids[id] = hl_symbols_add_function_of_other_run(symbols, &function);
    }
    return ids;
}
