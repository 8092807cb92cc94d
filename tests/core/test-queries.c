/* The fast queries give what a plain walk of every sample's stack gives. */
#include "random-profile.h"

#include <hotloupe-host/query.h>

enum {
    MAX_STEPS = 4,
    N_LETTERS = 128,
};

typedef enum {
    NAMES_OF_TRACE,
    NAMES_WITHOUT_INLINES,
    NAMES_WITH_INLINES,
    N_NAMINGS,
} Naming;

typedef struct {
    HlQuery query;
    Naming naming;
    char searched[3]; /* the letters that the search matches */
} Question;

/* --- The plain walk --- */

typedef struct {
    int64_t self;
    int64_t total;
} Sums;

typedef struct {
    GHashTable *paths; /* to Sums */
    Sums functions[N_LETTERS];
    int64_t total;
    int64_t matched;
    int64_t threads[N_THREADS];
    int64_t before_step[MAX_STEPS + 1];
    uint32_t n_kept;
    int64_t kept_by_time[TIME_SPAN];
} Walk;

static bool is_within(HlTimeRange range, int64_t time_ns)
{
    return time_ns >= range.start_ns && time_ns < range.end_ns;
}

static bool passes(const FedSample *sample, const HlStep *step)
{
    if (step->disabled)
        return true;
    if (step->kind == HL_STEP_TIME)
        return is_within(step->range, sample->time_ns);
    uint32_t id = step->kind == HL_STEP_THREADS ? sample->thread : sample->thread % N_PROCESSES;
    bool listed = false;
    for (uint32_t i = 0; i < step->n_ids; i++)
        listed |= step->ids[i] == id;
    return listed != step->hides;
}

static char *spell_places(const GByteArray *places, Naming naming)
{
    GString *path = g_string_new(places->len == 0 ? (char[]){NO_STACK, '\0'} : "");
    for (guint i = 0; i < places->len; i++) {
        const char *chain = get_chain(places->data[i]);
        if (naming == NAMES_OF_TRACE && places->data[i] >= FIRST_ADDRESS_PLACE)
            g_string_append_c(path, UNNAMED);
        else
            g_string_append_len(path, chain, naming == NAMES_WITH_INLINES ? -1 : 1);
    }
    return g_string_free(path, FALSE);
}

static void add_to_paths(Walk *walk, const char *path, int64_t weight)
{
    for (size_t depth = 0; depth <= strlen(path); depth++) {
        g_autofree char *start = g_strndup(path, depth);
        Sums *sums = g_hash_table_lookup(walk->paths, start);
        if (!sums) {
            sums = g_new0(Sums, 1);
            g_hash_table_insert(walk->paths, g_steal_pointer(&start), sums);
        }
        sums->total += weight;
        sums->self += path[depth] ? 0 : weight;
    }
}

static void walk_sample(Walk *walk, const FedSample *sample, const Question *question)
{
    const HlQuery *query = &question->query;
    int64_t weight = query->count ? 1 : sample->weight;
    for (guint i = 0; i <= query->filter->len; i++) {
        walk->before_step[i] += weight;
        if (i < query->filter->len && !passes(sample, query->filter->pdata[i]))
            return;
    }
    walk->threads[sample->thread] += weight;
    walk->kept_by_time[sample->time_ns] += weight;
    walk->n_kept++;
    bool previews = query->preview.start_ns < query->preview.end_ns;
    if (previews && !is_within(query->preview, sample->time_ns))
        return;

    g_autofree char *path = spell_places(sample->places, question->naming);
    add_to_paths(walk, path, weight);
    walk->total += weight;
    walk->matched += strpbrk(path, question->searched) ? weight : 0;
    walk->functions[(int)path[strlen(path) - 1]].self += weight;
    for (int letter = 'A'; letter <= 'z'; letter++)
        walk->functions[letter].total += strchr(path, letter) ? weight : 0;
}

/* --- Comparing --- */

static char *spell_node(const HlSnapshot *snapshot, HlNodeId node)
{
    g_autoptr(GArray) path = hl_snapshot_list_path(snapshot, node);
    g_assert_cmpuint(hl_snapshot_find_path(snapshot, path), ==, node);
    char *letters = g_malloc0(path->len + 1);
    for (guint i = 0; i < path->len; i++)
        letters[i] =
            get_letter(hl_snapshot_get_function(snapshot, g_array_index(path, HlFunctionId, i)));
    return letters;
}

static void check_children(const HlSnapshot *snapshot, HlNodeId node, int64_t least)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    hl_snapshot_append_children(snapshot, node, least, children);
    guint expected = 0;
    for (HlNodeId other = node + 1; other < tree->end[node]; other++) {
        int64_t total = hl_snapshot_get_node_total(snapshot, other);
        expected += tree->parent[other] == node && total > 0 && total >= least;
    }
    g_assert_cmpuint(children->len, ==, expected);

    int64_t last_total = INT64_MAX;
    const char *last_name = "";
    for (guint i = 0; i < children->len; i++) {
        HlNodeId child = g_array_index(children, HlNodeId, i);
        int64_t total = hl_snapshot_get_node_total(snapshot, child);
        const char *name = hl_snapshot_get_function(snapshot, tree->function[child])->name;
        g_assert_cmpuint(tree->parent[child], ==, node);
        g_assert_cmpint(total, >=, MAX(least, 1));
        g_assert_true(total < last_total || (total == last_total && strcmp(last_name, name) < 0));
        last_total = total;
        last_name = name;
    }
}

static void check_nodes(const HlSnapshot *snapshot, const Walk *walk, GRand *rand)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    int n_functions = (int)hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    HlFunctionId marked = g_rand_int_range(rand, 0, MAX(n_functions, 1));
    g_autofree uint8_t *marks = hl_snapshot_mark_calls(snapshot, marked);
    for (HlNodeId node = HL_ROOT; node < tree->count; node++) {
        g_autofree char *path = spell_node(snapshot, node);
        const Sums *sums = g_hash_table_lookup(walk->paths, path);
        g_assert_cmpint(hl_snapshot_get_node_self(snapshot, node), ==, sums ? sums->self : 0);
        g_assert_cmpint(hl_snapshot_get_node_total(snapshot, node), ==, sums ? sums->total : 0);
        g_assert_cmpint(marks[node], ==,
                        *path &&
                            strchr(path, get_letter(hl_snapshot_get_function(snapshot, marked))));
        check_children(snapshot, node, g_rand_int_range(rand, 0, 4));
        g_hash_table_remove(walk->paths, path);
    }
    g_assert_cmpuint(g_hash_table_size(walk->paths), ==, 0);
}

static void check_functions(const HlSnapshot *snapshot, const Walk *walk, const char *searched)
{
    const HlMatches *matches = hl_snapshot_get_matches(snapshot);
    guint n_matches = 0;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
         id++) {
        int letter = (unsigned char)get_letter(hl_snapshot_get_function(snapshot, id));
        const Sums *sums = &walk->functions[letter];
        g_assert_cmpint(hl_snapshot_get_function_self(snapshot, id), ==, sums->self);
        g_assert_cmpint(hl_snapshot_get_function_total(snapshot, id), ==, sums->total);
        g_assert_cmpint(hl_snapshot_is_match(snapshot, id), ==, strchr(searched, letter) != NULL);
        n_matches += strchr(searched, letter) && sums->total > 0;
    }
    g_assert_cmpint(matches->weight, ==, walk->matched);
    g_assert_cmpuint(matches->functions->len, ==, n_matches);
    int64_t last_total = INT64_MAX;
    for (guint i = 0; i < n_matches; i++) {
        HlFunctionId id = g_array_index(matches->functions, HlFunctionId, i);
        g_assert_true(hl_snapshot_is_match(snapshot, id));
        g_assert_cmpint(hl_snapshot_get_function_total(snapshot, id), <=, last_total);
        last_total = hl_snapshot_get_function_total(snapshot, id);
    }
}

static void check_samples(const HlSnapshot *snapshot, const Walk *walk, guint n_steps)
{
    for (guint i = 0; i <= n_steps; i++)
        g_assert_cmpint(hl_snapshot_get_weight_before_step(snapshot, i), ==, walk->before_step[i]);

    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    int64_t by_time[TIME_SPAN] = {0};
    int64_t by_thread[N_THREADS] = {0};
    g_assert_cmpuint(samples->count, ==, walk->n_kept);
    g_assert_cmpint(samples->total_weight, ==, walk->before_step[n_steps]);
    for (uint32_t i = 0; i < samples->count; i++) {
        g_assert_true(is_within(samples->span, samples->time_ns[i]));
        g_assert_true(i == 0 || samples->time_ns[i - 1] <= samples->time_ns[i]);
        by_time[samples->time_ns[i]] += samples->weight[i];
        by_thread[samples->thread[i]] += samples->weight[i];
    }
    g_assert_cmpmem(by_time, sizeof by_time, walk->kept_by_time, sizeof by_time);
    for (HlThreadId id = 0; id < N_THREADS; id++) {
        g_assert_cmpint(by_thread[id], ==, walk->threads[id]);
        g_assert_cmpint(hl_snapshot_get_thread_total(snapshot, id), ==, walk->threads[id]);
    }
}

/* The samples and the tree are checked elsewhere, so this may walk them. */
static void check_activity(const HlSnapshot *snapshot, GRand *rand)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    HlFunctionId functions[HL_ACTIVITY_BATCH];
    uint32_t count = tree->count > 1 ? g_rand_int_range(rand, 1, HL_ACTIVITY_BATCH + 1) : 0;
    for (uint32_t i = 0; i < count; i++)
        functions[i] = tree->function[g_rand_int_range(rand, 1, (int)tree->count)];
    HlActivity expected[HL_ACTIVITY_BATCH] = {0};
    int64_t length = samples->span.end_ns - samples->span.start_ns;
    for (uint32_t row = 0, bin = 0; row < samples->count; row++) {
        while (samples->time_ns[row] - samples->span.start_ns >=
               length * (bin + 1) / HL_ACTIVITY_BINS)
            bin++;
        for (uint32_t i = 0; i < count; i++) {
            HlNodeId node = samples->node[row];
            while (node != HL_ROOT && tree->function[node] != functions[i])
                node = tree->parent[node];
            expected[i].bins[bin] += node != HL_ROOT ? samples->weight[row] : 0;
        }
    }
    HlActivity activities[HL_ACTIVITY_BATCH];
    hl_snapshot_sum_activity(snapshot, functions, count, activities);
    g_assert_cmpmem(activities, count * sizeof *activities, expected, count * sizeof *expected);
}

static void check_classes(const HlSnapshot *snapshot, GRand *rand)
{
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    uint32_t n_functions = hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    g_autofree uint8_t *classes = g_malloc0(n_functions + 1);
    for (HlFunctionId id = 0; id < n_functions; id++)
        classes[id] = (uint8_t)g_rand_int(rand);
    g_autofree uint8_t *found = hl_snapshot_classify_samples(snapshot, classes);
    for (uint32_t i = 0; i < samples->count; i++)
        g_assert_cmpuint(found[i], ==,
                         classes[hl_snapshot_get_tree(snapshot)->function[samples->node[i]]]);
}

/* What a further step gives to other functions is the self weight that it folds or groups. */
static void check_moved(HlSnapshot *snapshot, GRand *rand)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    if (samples->count == 0)
        return;
    HlNodeId picked = samples->node[g_rand_int_range(rand, 0, (int)samples->count)];
    const HlFunction *function = hl_snapshot_get_function(snapshot, tree->function[picked]);
    if (function->flags & HL_FUNCTION_UNNAMED) /* a pattern knows it as "?" */
        return;
    const char *name = function->name;
    bool groups = g_rand_boolean(rand);
    int64_t expected = 0;
    for (uint32_t row = 0; row < samples->count; row++) {
        HlNodeId node = samples->node[row];
        if (g_str_equal(hl_snapshot_get_function(snapshot, tree->function[node])->name, name) &&
            (groups || tree->parent[node] != HL_ROOT))
            expected += samples->weight[row];
    }
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("@(^|!)%s$%s", escaped, groups ? "->group" : "");
    HlStep step = {sizeof step, groups ? HL_STEP_GROUP : HL_STEP_FOLD, .pattern = pattern};
    HlQuery query = *hl_snapshot_get_query(snapshot);
    guint index = query.filter->len;
    g_autoptr(GPtrArray) filter = hl_filter_replace(query.filter, index, &step);
    query.filter = filter;
    g_autoptr(GError) error = NULL;
    g_autoptr(HlSnapshot) next = hl_snapshot_new(&query, snapshot, NULL, &error);
    g_assert_no_error(error);
    g_assert_cmpint(hl_snapshot_get_weight_moved_by_step(next, index), ==, expected);
}

/* The weight of the stacks that hold these calls in a row, anywhere or at their end. */
static int64_t sum_holding(const Walk *walk, const char *calls, bool at_end)
{
    int64_t sum = 0;
    GHashTableIter paths;
    g_hash_table_iter_init(&paths, walk->paths);
    for (void *path, *sums; g_hash_table_iter_next(&paths, &path, &sums);) {
        if (at_end ? g_str_has_suffix(path, calls) : strstr(path, calls) != NULL)
            sum += ((Sums *)sums)->self;
    }
    return sum;
}

/* Splits the bundle three times, each time going on from a random part. */
static void check_bundle(const HlSnapshot *snapshot, const Walk *walk, HlBundle *first,
                         HlDirection direction, bool self_only, GRand *rand)
{
    g_autoptr(HlBundle) bundle = first;
    g_autoptr(GString) calls = g_string_new(NULL);
    if (hl_bundle_get_function(bundle) != HL_NONE)
        g_string_append_c(
            calls, get_letter(hl_snapshot_get_function(snapshot, hl_bundle_get_function(bundle))));
    for (int step = 0; step < 3; step++) {
        g_assert_cmpint(hl_bundle_get_total(bundle), ==, sum_holding(walk, calls->str, self_only));
        g_assert_cmpint(hl_bundle_get_self(bundle), ==, sum_holding(walk, calls->str, true));
        gssize place = direction == HL_TO_CALLERS ? 0 : (gssize)calls->len;
        guint n_expected = 0;
        g_string_insert_c(calls, place, '?');
        for (int letter = 'A'; letter <= 'z'; letter++) {
            calls->str[place] = (char)letter;
            n_expected +=
                walk->functions[letter].total > 0 && sum_holding(walk, calls->str, self_only) > 0;
        }
        g_autoptr(GPtrArray) parts = hl_bundle_split(bundle, direction, 1);
        g_assert_cmpuint(parts->len, ==, n_expected);
        g_assert_cmpint(hl_bundle_can_split(bundle, direction), ==, n_expected > 0);
        if (parts->len == 0)
            return;
        hl_bundle_unref(bundle);
        bundle = hl_bundle_ref(parts->pdata[g_rand_int_range(rand, 0, (int)parts->len)]);
        g_assert_cmpint(hl_bundle_get_total(parts->pdata[0]), >=, hl_bundle_get_total(bundle));
        calls->str[place] =
            get_letter(hl_snapshot_get_function(snapshot, hl_bundle_get_function(bundle)));
    }
}

static void check_bundles(HlSnapshot *snapshot, const Walk *walk, GRand *rand)
{
    uint32_t n_functions = hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    HlFunctionId id = g_rand_int_range(rand, 0, (int)MAX(n_functions, 1));
    check_bundle(snapshot, walk, hl_bundle_new_leaves(snapshot, false), HL_TO_CALLERS, true, rand);
    if (id < n_functions) {
        check_bundle(snapshot, walk, hl_bundle_new_function(snapshot, id, true), HL_TO_CALLERS,
                     true, rand);
        check_bundle(snapshot, walk, hl_bundle_new_function(snapshot, id, false), HL_TO_CALLERS,
                     false, rand);
        check_bundle(snapshot, walk, hl_bundle_new_function(snapshot, id, false), HL_TO_CALLEES,
                     false, rand);
    }
}

static void check_snapshot(HlSnapshot *snapshot, const RandomProfile *fed, const Question *question,
                           GRand *rand)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Walk walk = {paths};
    for (guint i = 0; i < fed->samples->len; i++) {
        const FedSample *sample = &g_array_index(fed->samples, FedSample, i);
        if (sample->metric == question->query.metric)
            walk_sample(&walk, sample, question);
    }
    g_assert_cmpint(hl_snapshot_get_total(snapshot), ==, walk.total);
    check_samples(snapshot, &walk, question->query.filter->len);
    check_functions(snapshot, &walk, question->searched);
    check_bundles(snapshot, &walk, rand);
    check_nodes(snapshot, &walk, rand);
    check_activity(snapshot, rand);
    check_classes(snapshot, rand);
}

/* --- Random questions --- */

/* Mostly wide; now and then empty, backwards, or partly outside the trace. */
static HlTimeRange pick_range(GRand *rand)
{
    int64_t start_ns = g_rand_int_range(rand, -20, TIME_SPAN / 2);
    return (HlTimeRange){start_ns, start_ns + g_rand_int_range(rand, -10, TIME_SPAN + 20)};
}

static void change_filter(Question *question, GRand *rand)
{
    uint32_t ids[4];
    HlStep step = {.size = sizeof step, .ids = ids, .range = pick_range(rand)};
    step.kind = g_rand_int_range(rand, HL_STEP_PROCESSES, HL_STEP_TIME + 1);
    step.hides = g_rand_boolean(rand);
    step.disabled = g_rand_int_range(rand, 0, 5) == 0;
    step.n_ids = g_rand_int_range(rand, 0, G_N_ELEMENTS(ids) + 1);
    for (uint32_t i = 0; i < step.n_ids; i++)
        ids[i] = g_rand_int_range(rand, 0, N_THREADS + 1);
    guint index = g_rand_int_range(rand, 0, MAX_STEPS);
    g_autoptr(GPtrArray) before = question->query.filter;
    question->query.filter =
        hl_filter_replace(before, index, g_rand_int_range(rand, 0, 3) > 0 ? &step : NULL);
}

static void change_search(Question *question, GRand *rand)
{
    g_clear_pointer(&question->query.search, g_regex_unref);
    question->searched[0] = '\0';
    if (g_rand_int_range(rand, 0, 4) == 0)
        return;
    question->searched[0] = (char)g_rand_int_range(rand, 'a', 'n');
    question->searched[1] = (char)g_rand_int_range(rand, 'a', 'n');
    g_autofree char *upper = g_ascii_strup(question->searched, -1);
    g_autofree char *pattern = g_strdup_printf("^[%s]$", upper);
    question->query.search = hl_search_new(pattern, true, NULL);
}

static void change_one_thing(Question *question, HlSymbols **namings, GRand *rand)
{
    HlQuery *query = &question->query;
    switch (g_rand_int_range(rand, 0, 8)) {
    case 0:
        question->naming = g_rand_int_range(rand, 0, N_NAMINGS);
        query->symbols = namings[question->naming];
        break;
    case 1:
        query->metric = g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 0, N_METRICS);
        break;
    case 2:
        query->count = !query->count;
        break;
    case 3:
        query->preview = g_rand_boolean(rand) ? pick_range(rand) : (HlTimeRange){0, 0};
        break;
    case 4:
        change_search(question, rand);
        break;
    default:
        change_filter(question, rand);
    }
}

static void ask_at_random(guint32 seed, int n_samples, int n_questions)
{
    g_test_message("seed %u, %d samples", seed, n_samples);
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(RandomProfile) fed = random_profile_new(rand, n_samples);
    g_autoptr(HlSymbolizer) inlining = hl_symbolizer_new(fed->profile, fed->registry, NULL, true);
    g_autoptr(HlSymbolizer) plain = hl_symbolizer_new(fed->profile, fed->registry, NULL, false);
    g_autoptr(HlSymbols) early = hl_symbolizer_dup_symbols(inlining);
    hl_symbolizer_run(inlining, NULL);
    hl_symbolizer_run(plain, NULL);
    g_autoptr(HlSymbols) without_inlines = hl_symbolizer_dup_symbols(plain);
    g_autoptr(HlSymbols) with_inlines = hl_symbolizer_dup_symbols(inlining);
    HlSymbols *namings[N_NAMINGS] = {early, without_inlines, with_inlines};

    Question question = {{with_inlines, .filter = hl_filter_new()}, NAMES_WITH_INLINES};
    g_autoptr(HlSnapshot) snapshot = NULL;
    for (int i = 0; i < n_questions; i++) {
        g_autoptr(HlSnapshot) previous = snapshot;
        bool is_fresh = g_rand_int_range(rand, 0, 5) == 0;
        snapshot = hl_snapshot_new(&question.query, is_fresh ? NULL : previous, NULL, NULL);
        check_snapshot(snapshot, fed, &question, rand);
        change_one_thing(&question, namings, rand);
    }
    /* Last, since a group stays among the functions. */
    for (int i = 0; i < n_questions / 4; i++)
        check_moved(snapshot, rand);
    g_ptr_array_unref(question.query.filter);
    g_clear_pointer(&question.query.search, g_regex_unref);
}

static void test_small_profiles(void)
{
    for (guint32 seed = 0; seed < 40; seed++)
        ask_at_random(seed, (int)(seed * seed / 8), 25);
}

/* More frames than all of the builder's batches hold at once. */
static void test_large_profile(void)
{
    ask_at_random(1000, 75000, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_thread_pool_set_max_unused_threads(0); /* as in test_init() */
    g_test_add_func("/queries/small-profiles", test_small_profiles);
    g_test_add_func("/queries/large-profile", test_large_profile);
    return g_test_run();
}
