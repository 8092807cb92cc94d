/* Writes a pprof profile: one sample for each thread and call path. A location is a function with
 * those that were inlined into it along a path. */
#include "pprof.h"

enum {
    FLUSH_BYTES = 64 << 10
};

typedef struct {
    HlFunctionId function;
    uint32_t outer; /* the location that it was inlined into, or 0 */
    uint32_t depth;
} Location;

typedef struct {
    const HlSnapshot *snapshot;
    const HlTree *tree;
    GString *out;
    GString *message;
    GString *inner;
    GHashTable *strings;      /* text -> index */
    GHashTable *location_ids; /* outer location and function -> id */
    GArray *locations;        /* Location; the first is unused */
    uint32_t *node_locations;
} Writer;

/* Fields of the profile may come in any order, so each string is written when it is first needed.
 */
static uint64_t put_string(Writer *writer, const char *text)
{
    void *index = NULL;
    text = text ? text : "";
    if (!g_hash_table_lookup_extended(writer->strings, text, NULL, &index)) {
        g_autoptr(GString) content = g_string_new(text);
        index = GUINT_TO_POINTER(g_hash_table_size(writer->strings));
        g_hash_table_insert(writer->strings, (void *)text, index);
        wire_put_bytes(writer->out, PROFILE_STRING, content);
    }
    return GPOINTER_TO_UINT(index);
}

static void put_type(Writer *writer)
{
    static const char *const units[] = {[HL_UNIT_COUNT] = "count",
                                        [HL_UNIT_NANOSECONDS] = "nanoseconds",
                                        [HL_UNIT_BYTES] = "bytes"};
    HlTimeRange span = hl_snapshot_get_samples(writer->snapshot)->span;
    put_string(writer, "");
    wire_put_integer(writer->message, TYPE_NAME,
                     put_string(writer, hl_snapshot_get_metric(writer->snapshot)->name));
    wire_put_integer(writer->message, TYPE_UNIT,
                     put_string(writer, units[hl_snapshot_get_unit(writer->snapshot)]));
    wire_put_bytes(writer->out, PROFILE_SAMPLE_TYPE, writer->message);
    wire_put_integer(writer->out, PROFILE_DURATION, (uint64_t)(span.end_ns - span.start_ns));
}

static void put_mappings(Writer *writer, const bool *is_used, bool of_application)
{
    const HlProfile *profile = hl_snapshot_get_profile(writer->snapshot);
    GString *message = writer->message;
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++) {
        const HlModule *module = hl_profile_get_module(profile, id);
        if (!is_used[id] || (module->category == HL_CATEGORY_APPLICATION) != of_application)
            continue;
        wire_put_integer(message, ANY_ID, id + 1);
        wire_put_integer(message, MAPPING_PATH,
                         put_string(writer, g_str_has_suffix(module->path, module->name)
                                                ? module->path
                                                : module->name));
        wire_put_integer(message, MAPPING_BUILD_ID, put_string(writer, module->build_id));
        wire_put_integer(message, MAPPING_HAS_FUNCTIONS, true);
        wire_put_bytes(writer->out, PROFILE_MAPPING, message);
    }
}

static void put_mappings_and_functions(Writer *writer)
{
    const HlProfile *profile = hl_snapshot_get_profile(writer->snapshot);
    GString *message = writer->message;
    g_autofree bool *is_used = g_new0(bool, hl_profile_count_modules(profile) + 1);
    for (HlFunctionId id = 0;
         id < hl_symbols_count_functions(hl_snapshot_get_symbols(writer->snapshot)); id++) {
        const HlFunction *function = hl_snapshot_get_function(writer->snapshot, id);
        if (hl_snapshot_get_function_total(writer->snapshot, id) == 0)
            continue;
        wire_put_integer(message, ANY_ID, id + 1);
        wire_put_integer(message, FUNCTION_NAME, put_string(writer, function->name));
        wire_put_integer(message, FUNCTION_FILE, put_string(writer, function->file));
        wire_put_integer(message, FUNCTION_START_LINE, function->line);
        wire_put_bytes(writer->out, PROFILE_FUNCTION, message);
        if (function->module != HL_NONE)
            is_used[function->module] = true;
    }
    put_mappings(writer, is_used, true); /* the first is taken for the program */
    put_mappings(writer, is_used, false);
}

static const Location *get_location(const Writer *writer, uint32_t id)
{
    return &g_array_index(writer->locations, Location, id);
}

static HlModuleId get_module(const Writer *writer, HlFunctionId function)
{
    return hl_snapshot_get_function(writer->snapshot, function)->module;
}

static uint32_t put_location(Writer *writer, HlFunctionId function, uint32_t outer)
{
    uint64_t key = (uint64_t)outer << 32 | function;
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->location_ids, &key));
    if (id)
        return id;
    id = writer->locations->len;
    g_array_append_vals(writer->locations,
                        &(Location){function, outer, get_location(writer, outer)->depth + 1}, 1);
    g_hash_table_insert(writer->location_ids, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(id));
    wire_put_integer(writer->message, ANY_ID, id);
    wire_put_integer(writer->message, LOCATION_MAPPING,
                     get_module(writer, function) + 1); /* HL_NONE wraps to 0 */
    for (uint32_t at = id; at; at = get_location(writer, at)->outer) {
        wire_put_integer(writer->inner, LINE_FUNCTION, get_location(writer, at)->function + 1);
        wire_put_bytes(writer->message, LOCATION_LINE, writer->inner);
    }
    wire_put_bytes(writer->out, PROFILE_LOCATION, writer->message);
    return id;
}

static void put_locations(Writer *writer)
{
    const HlTree *tree = writer->tree;
    for (HlNodeId node = HL_ROOT + 1; node < tree->count; node++) {
        if (hl_snapshot_get_node_total(writer->snapshot, node) == 0)
            continue;
        uint32_t outer =
            tree->flags[node] & HL_NODE_INLINED ? writer->node_locations[tree->parent[node]] : 0;
        if (outer && (get_location(writer, outer)->depth == MAX_INLINED ||
                      get_module(writer, get_location(writer, outer)->function) !=
                          get_module(writer, tree->function[node])))
            outer = 0;
        writer->node_locations[node] = put_location(writer, tree->function[node], outer);
    }
}

static void put_label(Writer *writer, const char *key, const char *text, int64_t number)
{
    if (text ? !*text : number < 0)
        return;
    wire_put_integer(writer->inner, LABEL_KEY, put_string(writer, key));
    wire_put_integer(writer->inner, text ? LABEL_STRING : LABEL_NUMBER,
                     text ? put_string(writer, text) : (uint64_t)number);
    wire_put_bytes(writer->message, SAMPLE_LABEL, writer->inner);
}

static void put_sample(Writer *writer, HlThreadId id, HlNodeId node, int64_t weight)
{
    const HlProfile *profile = hl_snapshot_get_profile(writer->snapshot);
    const HlThread *thread = hl_profile_get_thread(profile, id);
    const HlProcess *process = hl_profile_get_process(profile, thread->process);
    while (node != HL_ROOT) {
        uint32_t location = writer->node_locations[node];
        wire_put_varint(writer->inner, location);
        for (uint32_t i = 0; i < get_location(writer, location)->depth; i++)
            node = writer->tree->parent[node];
    }
    wire_put_bytes(writer->message, SAMPLE_LOCATION, writer->inner);
    wire_put_integer(writer->message, SAMPLE_VALUE, (uint64_t)weight);
    put_label(writer, "process", process->name, 0);
    put_label(writer, "pid", NULL, process->pid);
    put_label(writer, "thread", thread->name, 0);
    put_label(writer, "tid", NULL, thread->tid);
    wire_put_bytes(writer->out, PROFILE_SAMPLE, writer->message);
}

typedef struct {
    uint64_t key; /* the node, then the thread */
    int64_t weight;
} Sum;

static int compare_sums(const void *a, const void *b)
{
    return (((const Sum *)a)->key > ((const Sum *)b)->key) -
           (((const Sum *)a)->key < ((const Sum *)b)->key);
}

static bool put_samples(Writer *writer, GOutputStream *stream, GCancellable *cancellable,
                        GError **error)
{
    const HlSamples *samples = hl_snapshot_get_samples(writer->snapshot);
    g_autofree Sum *sums = g_new0(Sum, samples->count + 1);
    for (uint32_t i = 0; i < samples->count; i++)
        sums[i] = (Sum){(uint64_t)samples->node[i] << 32 | samples->thread[i], samples->weight[i]};
    qsort(sums, samples->count, sizeof *sums, compare_sums);
    for (uint32_t i = 0; i <= samples->count; i++) {
        if (sums[i].weight > 0 && sums[i + 1].key == sums[i].key)
            sums[i + 1].weight += sums[i].weight;
        else if (sums[i].weight > 0)
            put_sample(writer, (HlThreadId)sums[i].key, sums[i].key >> 32, sums[i].weight);
        if (writer->out->len >= FLUSH_BYTES || i == samples->count) {
            if (!g_output_stream_write_all(stream, writer->out->str, writer->out->len, NULL,
                                           cancellable, error))
                return false;
            g_string_truncate(writer->out, 0);
        }
    }
    return true;
}

bool pprof_write(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                 GError **error)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) inner = g_string_new(NULL);
    g_autoptr(GHashTable) strings = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) location_ids =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) locations = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Location)), 1);
    g_autofree uint32_t *node_locations = g_new0(uint32_t, tree->count);
    Writer writer = {snapshot, tree,         out,       message,       inner,
                     strings,  location_ids, locations, node_locations};
    put_type(&writer);
    put_mappings_and_functions(&writer);
    put_locations(&writer);
    return put_samples(&writer, stream, cancellable, error);
}
