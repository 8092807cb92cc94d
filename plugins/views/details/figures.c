/* See figures.h. */
#include "figures.h"

enum {
    MOST_PATHS = 500,
    LOOK_AHEAD = 32, /* samples, whose nodes are fetched early */
};

Figures *figures_new(HlSnapshot *snapshot, const HlOptions *options)
{
    Figures figures = {hl_snapshot_ref(snapshot), hl_options_get_function(options),
                       hl_options_find_node(options, snapshot)};
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    if (hl_options_get_marker(options) != HL_NONE) {
        figures.moment = (HlSubject){HL_SUBJECT_MARKER, hl_options_get_marker(options)};
        figures.marker = hl_profile_get_marker(profile, figures.moment.id);
    } else if (hl_options_get_event(options) != HL_NONE) {
        figures.moment = (HlSubject){HL_SUBJECT_EVENT, hl_options_get_event(options)};
        figures.event = hl_event_log_dup_marker(hl_profile_get_events(profile), figures.moment.id);
        figures.marker = figures.event;
    }
    figures.recording = figures.marker || figures.function != HL_NONE
                            ? g_new0(char *, 1)
                            : hl_machine_list_facts(hl_profile_get_machine(profile));
    for (ListId list = 0; list < N_LISTS; list++)
        figures.lists[list] = g_array_new(FALSE, FALSE, sizeof(Entry));
    return g_memdup2(&figures, sizeof figures);
}

void figures_free(Figures *figures)
{
    for (ListId list = 0; list < N_LISTS; list++)
        g_array_unref(figures->lists[list]);
    g_free(figures->event);
    g_strfreev(figures->recording);
    hl_snapshot_unref(figures->snapshot);
    g_free(figures);
}

static void add(Figures *figures, ListId list, HlSubjectKind kind, uint32_t id, int64_t weight)
{
    if (weight > 0)
        g_array_append_vals(figures->lists[list], &(Entry){{kind, id}, weight}, 1);
}

static int compare_entries(const void *left, const void *right)
{
    int64_t a = ((const Entry *)left)->weight;
    int64_t b = ((const Entry *)right)->weight;
    return (a < b) - (a > b);
}

/* --- Calls --- */

static void add_bundles(Figures *figures, ListId list, const HlBundle *calls, HlDirection direction)
{
    g_autoptr(GPtrArray) parts = hl_bundle_split(calls, direction, 1);
    for (guint i = 0; i < parts->len; i++)
        add(figures, list, HL_SUBJECT_FUNCTION, hl_bundle_get_function(parts->pdata[i]),
            hl_bundle_get_total(parts->pdata[i]));
}

static void add_neighbors_of_node(Figures *figures)
{
    const HlTree *tree = hl_snapshot_get_tree(figures->snapshot);
    HlNodeId node = figures->node;
    if (tree->parent[node] != HL_ROOT)
        add(figures, CALLERS, HL_SUBJECT_NODE, tree->parent[node], figures->total);
    for (HlNodeId child = node + 1; child < tree->end[node]; child = tree->end[child])
        add(figures, CALLEES, HL_SUBJECT_NODE, child,
            hl_snapshot_get_node_total(figures->snapshot, child));
}

/* Returns the weight that a path must exceed to be among them. */
static int64_t keep_heaviest_paths(GArray *paths)
{
    g_array_sort(paths, compare_entries);
    if (paths->len < MOST_PATHS)
        return 0;
    return g_array_index(g_array_set_size(paths, MOST_PATHS), Entry, MOST_PATHS - 1).weight;
}

/* Only outermost calls are paths, so that each sample is in one. */
static void add_paths(Figures *figures, const HlBundle *calls)
{
    const HlTree *tree = hl_snapshot_get_tree(figures->snapshot);
    GArray *paths = figures->lists[PATHS];
    uint32_t count = 0;
    const HlNodeId *nodes = hl_bundle_get_nodes(calls, &count);
    int64_t bar = 0;
    for (uint32_t i = 0, end = 0; i < count; i++) {
        if (nodes[i] < end)
            continue;
        end = tree->end[nodes[i]];
        figures->n_paths++;
        int64_t weight = hl_snapshot_get_node_total(figures->snapshot, nodes[i]);
        if (weight > bar)
            add(figures, PATHS, HL_SUBJECT_NODE, nodes[i], weight);
        if (paths->len == 2 * MOST_PATHS)
            bar = keep_heaviest_paths(paths);
    }
    keep_heaviest_paths(paths);
    int64_t rest = hl_bundle_get_total(calls);
    for (guint i = 0; i < paths->len; i++)
        rest -= g_array_index(paths, Entry, i).weight;
    add(figures, PATHS, HL_SUBJECT_NONE, 0, rest);
}

static void add_stack(Figures *figures, HlNodeId leaf)
{
    const HlNodeId *parent = hl_snapshot_get_tree(figures->snapshot)->parent;
    guint depth = 0;
    for (HlNodeId node = leaf; node != HL_ROOT; node = parent[node])
        depth++;
    GArray *stack = g_array_set_size(figures->lists[STACK], depth);
    for (HlNodeId node = leaf; node != HL_ROOT; node = parent[node])
        g_array_index(stack, Entry, --depth) =
            (Entry){{HL_SUBJECT_NODE, node}, hl_snapshot_get_node_total(figures->snapshot, node)};
}

/* Returns one byte for each node: 1 if its samples count. */
static uint8_t *add_calls(Figures *figures)
{
    const HlTree *tree = hl_snapshot_get_tree(figures->snapshot);
    g_autoptr(HlBundle) calls = hl_bundle_new_function(figures->snapshot, figures->function, false);
    HlNodeId node = figures->node;
    const HlNodeId *nodes = &node;
    uint32_t count = 1;
    if (node == HL_NONE) {
        figures->total = hl_bundle_get_total(calls);
        figures->self = hl_bundle_get_self(calls);
        add_bundles(figures, CALLERS, calls, HL_TO_CALLERS);
        add_bundles(figures, CALLEES, calls, HL_TO_CALLEES);
        nodes = hl_bundle_get_nodes(calls, &count);
    } else {
        figures->total = hl_snapshot_get_node_total(figures->snapshot, node);
        figures->self = hl_snapshot_get_node_self(figures->snapshot, node);
        add_neighbors_of_node(figures);
    }
    add(figures, CALLEES, HL_SUBJECT_NONE, 0, figures->self);
    add_paths(figures, calls);
    if (node != HL_NONE || figures->n_paths > 0)
        add_stack(figures,
                  node != HL_NONE ? node : figures_get_entry(figures, PATHS, 0).subject.id);

    uint8_t *counts = g_new0(uint8_t, tree->count);
    for (uint32_t i = 0; i < count; i++) {
        if (!counts[nodes[i]])
            memset(counts + nodes[i], 1, tree->end[nodes[i]] - nodes[i]);
    }
    return counts;
}

/* --- Splits --- */

/* Modules of one name are one entry. */
static void add_running_code(Figures *figures, const int64_t *by_function, uint32_t n_functions)
{
    const HlProfile *profile = hl_snapshot_get_profile(figures->snapshot);
    uint32_t n_modules = hl_profile_count_modules(profile);
    uint32_t n_categories = hl_profile_count_categories(profile);
    g_autofree int64_t *by_module = g_new0(int64_t, n_modules + 1);
    g_autofree int64_t *by_category = g_new0(int64_t, n_categories);
    for (HlFunctionId id = 0; id < n_functions; id++) {
        if (by_function[id] == 0)
            continue;
        const HlFunction *function = hl_snapshot_get_function(figures->snapshot, id);
        by_module[MIN(function->module, n_modules)] += by_function[id];
        by_category[function->category] += by_function[id];
    }
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* a name -> its index, plus 1 */
    GArray *modules = figures->lists[MODULES];
    for (HlModuleId id = 0; id < n_modules; id++) {
        const char *name = hl_profile_get_module(profile, id)->name;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
        if (place > 0) {
            g_array_index(modules, Entry, place - 1).weight += by_module[id];
        } else if (by_module[id] > 0) {
            add(figures, MODULES, HL_SUBJECT_MODULE, id, by_module[id]);
            g_hash_table_insert(places, (void *)name, GUINT_TO_POINTER(modules->len));
        }
    }
    add(figures, MODULES, HL_SUBJECT_NONE, 0, by_module[n_modules]);
    for (HlCategoryId id = 0; id < n_categories; id++)
        add(figures, CATEGORIES, HL_SUBJECT_CATEGORY, id, by_category[id]);
}

static void sum_counted(Figures *figures, const uint8_t *counts, int64_t *by_thread,
                        int64_t *by_function)
{
    const HlSamples *samples = hl_snapshot_get_weighed_samples(figures->snapshot);
    const HlFunctionId *functions = hl_snapshot_get_tree(figures->snapshot)->function;
    for (uint32_t i = 0, end = samples->count; i < end; i++) {
        HlNodeId soon = samples->node[MIN(i + LOOK_AHEAD, end - 1)];
        __builtin_prefetch(&counts[soon]);
        __builtin_prefetch(&functions[soon]);
        HlNodeId node = samples->node[i];
        if (!counts[node])
            continue;
        by_thread[samples->thread[i]] += samples->weight[i];
        by_function[functions[node]] += samples->weight[i];
        figures->total_samples++;
        figures->self_samples +=
            figures->node == HL_NONE ? functions[node] == figures->function : node == figures->node;
    }
}

/* Without `counts`, every sample does. */
static void add_splits(Figures *figures, const uint8_t *counts)
{
    const HlSnapshot *snapshot = figures->snapshot;
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    uint32_t n_threads = hl_profile_count_threads(hl_snapshot_get_profile(snapshot));
    uint32_t n_functions = hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    g_autofree int64_t *by_thread = g_new0(int64_t, n_threads + 1);
    g_autofree int64_t *by_function = g_new0(int64_t, n_functions + 1);
    if (counts) {
        sum_counted(figures, counts, by_thread, by_function);
    } else {
        bool is_whole = samples->total_weight == hl_snapshot_get_samples(snapshot)->total_weight;
        for (HlThreadId id = 0; is_whole && id < n_threads; id++)
            by_thread[id] = hl_snapshot_get_thread_total(snapshot, id);
        for (uint32_t i = 0, end = is_whole ? 0 : samples->count; i < end; i++)
            by_thread[samples->thread[i]] += samples->weight[i];
        for (HlFunctionId id = 0; id < n_functions; id++)
            by_function[id] = hl_snapshot_get_function_self(snapshot, id);
        figures->total_samples = samples->count;
    }
    for (HlThreadId id = 0; id < n_threads; id++)
        add(figures, THREADS, HL_SUBJECT_THREAD, id, by_thread[id]);
    add_running_code(figures, by_function, n_functions);
}

static void add_marker_stack(Figures *figures)
{
    g_autoptr(GArray) places =
        hl_symbols_list_stack(hl_snapshot_get_symbols(figures->snapshot),
                              figures->marker->has_stack ? figures->marker->stack : HL_NONE);
    for (guint i = 0; i < places->len; i++) {
        HlLocation place = g_array_index(places, HlLocation, i);
        Entry entry = {
            {HL_SUBJECT_FUNCTION, place.function}, .file = place.file, .line = place.line};
        g_array_append_val(figures->lists[STACK], entry);
    }
}

void figures_compute(Figures *figures)
{
    if (figures->marker) {
        add_marker_stack(figures);
        return;
    }
    if (hl_snapshot_get_baseline(figures->snapshot)) {
        figures_compare(figures);
        return;
    }
    figures->total = hl_snapshot_get_total(figures->snapshot);
    g_autofree uint8_t *counts = figures->function == HL_NONE ? NULL : add_calls(figures);
    add_splits(figures, counts);
    for (ListId list = 0; list < N_LISTS; list++) {
        if (list != PATHS && list != STACK)
            g_array_sort(figures->lists[list], compare_entries);
    }
}

HlFunctionId figures_get_function(const Figures *figures, HlSubject subject)
{
    if (subject.kind == HL_SUBJECT_NODE)
        return hl_snapshot_get_tree(figures->snapshot)->function[subject.id];
    return subject.kind == HL_SUBJECT_FUNCTION ? subject.id : HL_NONE;
}

const char *figures_get_name(const Figures *figures, HlSubject subject)
{
    const HlProfile *profile = hl_snapshot_get_profile(figures->snapshot);
    switch (subject.kind) {
    case HL_SUBJECT_FUNCTION:
    case HL_SUBJECT_NODE:
        return hl_snapshot_get_function(figures->snapshot, figures_get_function(figures, subject))
            ->label;
    case HL_SUBJECT_THREAD:
        return hl_thread_get_label(hl_profile_get_thread(profile, subject.id));
    case HL_SUBJECT_MODULE:
        return hl_profile_get_module(profile, subject.id)->name;
    case HL_SUBJECT_CATEGORY:
        return hl_profile_get_category_name(profile, subject.id);
    default:
        return NULL;
    }
}
