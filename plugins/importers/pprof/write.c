/* Writes a pprof profile: one sample for each metric, thread and call path. A location is a line of
 * a function, with the lines that were inlined there along a path. */
#include "failure-comment.h"
#include "pprof.h"

#include <glib/gi18n-lib.h>

enum {
    FLUSH_BYTES = 64 << 10
};

typedef struct {
    HlFunctionId function;
    uint32_t line;
    uint32_t outer; /* the location that it was inlined into, or 0 */
    uint32_t depth;
} Location;

typedef struct {
    const HlSnapshot *snapshot;
    GOutputStream *stream;
    GCancellable *cancellable;
    GString *out;
    GString *message;
    GString *inner;
    GHashTable *strings;      /* text -> index */
    GHashTable *location_ids; /* a Location, as GBytes -> its id */
    GArray *locations;        /* Location; the first is unused */
    GArray *metrics;          /* HlMetricId, in the order of a sample's values */
    bool *has_function;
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
        g_hash_table_insert(writer->strings, g_strdup(text), index);
        hl_proto_put_bytes(writer->out, PROFILE_STRING, content);
    }
    return GPOINTER_TO_UINT(index);
}

/* The snapshot's own metric comes first, and is the default. */
static void put_types(Writer *writer)
{
    static const char *const units[] = {[HL_UNIT_COUNT] = "count",
                                        [HL_UNIT_NANOSECONDS] = "nanoseconds",
                                        [HL_UNIT_BYTES] = "bytes",
                                        [HL_UNIT_MILLIONTHS] = "millionths"};
    const HlProfile *profile = hl_snapshot_get_profile(writer->snapshot);
    const HlMetric *own = hl_snapshot_get_metric(writer->snapshot);
    bool counts = hl_snapshot_counts_samples(writer->snapshot);
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
        if (hl_profile_get_metric(profile, id) == own)
            g_array_prepend_val(writer->metrics, id);
        else if (hl_profile_get_metric(profile, id)->count > 0)
            g_array_append_val(writer->metrics, id);
    }
    put_string(writer, "");
    for (guint i = 0; i < writer->metrics->len; i++) {
        const HlMetric *metric =
            hl_profile_get_metric(profile, g_array_index(writer->metrics, HlMetricId, i));
        hl_proto_put_integer(writer->message, TYPE_NAME, put_string(writer, metric->name));
        hl_proto_put_integer(writer->message, TYPE_UNIT,
                             put_string(writer, units[counts ? HL_UNIT_COUNT : metric->unit]));
        hl_proto_put_bytes(writer->out, PROFILE_SAMPLE_TYPE, writer->message);
    }
    HlTimeRange span = hl_snapshot_get_samples(writer->snapshot)->span;
    hl_proto_put_integer(writer->out, PROFILE_DEFAULT_TYPE, put_string(writer, own->name));
    hl_proto_put_integer(writer->out, PROFILE_DURATION, (uint64_t)(span.end_ns - span.start_ns));
}

static void put_notes(Writer *writer)
{
    g_autoptr(GPtrArray) notes = hl_snapshot_list_notes(writer->snapshot);
    for (guint i = 0; i < notes->len; i++) {
        const HlNote *note = notes->pdata[i];
        g_autofree char *text = hl_note_dup_code(note);
        hl_proto_put_integer(writer->out, PROFILE_COMMENT, put_string(writer, text));
    }
    g_autofree char *failure = failure_comment_dup(hl_snapshot_get_profile(writer->snapshot));
    if (failure)
        hl_proto_put_integer(writer->out, PROFILE_COMMENT, put_string(writer, failure));
}

static void put_mappings(Writer *writer, const bool *is_used, bool of_application)
{
    const HlProfile *profile = hl_snapshot_get_profile(writer->snapshot);
    GString *message = writer->message;
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++) {
        const HlModule *module = hl_profile_get_module(profile, id);
        if (!is_used[id] || (module->category == HL_CATEGORY_APPLICATION) != of_application)
            continue;
        hl_proto_put_integer(message, ANY_ID, id + 1);
        hl_proto_put_integer(message, MAPPING_PATH,
                             put_string(writer, g_str_has_suffix(module->path, module->name)
                                                    ? module->path
                                                    : module->name));
        hl_proto_put_integer(message, MAPPING_BUILD_ID, put_string(writer, module->build_id));
        for (int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
            hl_proto_put_integer(message, field, true);
        hl_proto_put_bytes(writer->out, PROFILE_MAPPING, message);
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
        if (!writer->has_function[id])
            continue;
        hl_proto_put_integer(message, ANY_ID, id + 1);
        hl_proto_put_integer(message, FUNCTION_NAME, put_string(writer, function->unique_name));
        hl_proto_put_integer(message, FUNCTION_FILE, put_string(writer, function->file));
        hl_proto_put_integer(message, FUNCTION_START_LINE, function->line);
        hl_proto_put_bytes(writer->out, PROFILE_FUNCTION, message);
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

static uint32_t put_location(Writer *writer, const HlLinePath *path, uint32_t outer)
{
    Location location = {path->function, path->line, outer, get_location(writer, outer)->depth + 1};
    g_autoptr(GBytes) key = g_bytes_new(&location, sizeof location);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->location_ids, key));
    if (id)
        return id;
    id = writer->locations->len;
    g_array_append_val(writer->locations, location);
    g_hash_table_insert(writer->location_ids, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    writer->has_function[path->function] = true;
    hl_proto_put_integer(writer->message, ANY_ID, id);
    hl_proto_put_integer(writer->message, LOCATION_MAPPING,
                         get_module(writer, path->function) + 1); /* HL_NONE wraps to 0 */
    for (uint32_t at = id; at; at = get_location(writer, at)->outer) {
        hl_proto_put_integer(writer->inner, LINE_FUNCTION, get_location(writer, at)->function + 1);
        hl_proto_put_integer(writer->inner, LINE_NUMBER, get_location(writer, at)->line);
        hl_proto_put_bytes(writer->message, LOCATION_LINE, writer->inner);
    }
    hl_proto_put_bytes(writer->out, PROFILE_LOCATION, writer->message);
    return id;
}

/* Returns the location of each path. */
static uint32_t *put_locations(Writer *writer, const GArray *paths)
{
    uint32_t *ids = g_new(uint32_t, paths->len + 1);
    for (guint i = 0; i < paths->len; i++) {
        const HlLinePath *path = &g_array_index(paths, HlLinePath, i);
        uint32_t outer =
            (path->flags & HL_NODE_INLINED) && path->parent != HL_NONE ? ids[path->parent] : 0;
        if (outer && (get_location(writer, outer)->depth == MAX_INLINED ||
                      get_module(writer, get_location(writer, outer)->function) !=
                          get_module(writer, path->function)))
            outer = 0;
        ids[i] = put_location(writer, path, outer);
    }
    return ids;
}

static void put_label(Writer *writer, const char *key, const char *text, int64_t number)
{
    if (text ? !*text : number < 0)
        return;
    hl_proto_put_integer(writer->inner, LABEL_KEY, put_string(writer, key));
    hl_proto_put_integer(writer->inner, text ? LABEL_STRING : LABEL_NUMBER,
                         text ? put_string(writer, text) : (uint64_t)number);
    hl_proto_put_bytes(writer->message, SAMPLE_LABEL, writer->inner);
}

/* pprof's tools take ranges of a heap profile's sizes, so those stay numbers. */
static void put_own_label(Writer *writer, HlField label)
{
    gint64 size = 0;
    bool is_size = g_str_equal(label.key, "bytes") &&
                   g_ascii_string_to_signed(label.value, 10, 0, G_MAXINT64, &size, NULL);
    put_label(writer, label.key, is_size ? NULL : label.value, size);
}

/* The call paths of one metric. */
typedef struct {
    guint column; /* among a sample's values */
    const HlLinePath *paths;
    const uint32_t *locations; /* of each */
} Paths;

static void put_sample(Writer *writer, const Paths *all, HlThreadId id, uint32_t path,
                       HlLabelsId set, int64_t weight)
{
    const HlProfile *profile = hl_snapshot_get_profile(writer->snapshot);
    const HlThread *thread = hl_profile_get_thread(profile, id);
    const HlProcess *process = hl_profile_get_process(profile, thread->process);
    while (path != HL_NONE) {
        uint32_t location = all->locations[path];
        hl_proto_put_varint(writer->inner, location);
        for (uint32_t i = 0; i < get_location(writer, location)->depth; i++)
            path = all->paths[path].parent;
    }
    hl_proto_put_bytes(writer->message, SAMPLE_LOCATION, writer->inner);
    for (guint column = 0; column < writer->metrics->len; column++)
        hl_proto_put_varint(writer->inner, column == all->column ? (uint64_t)weight : 0);
    hl_proto_put_bytes(writer->message, SAMPLE_VALUE, writer->inner);
    put_label(writer, "process", process->name, 0);
    put_label(writer, "pid", NULL, process->pid);
    put_label(writer, "thread", thread->name, 0);
    put_label(writer, "tid", NULL, thread->tid);
    uint32_t n_labels = 0;
    const HlField *labels = hl_profile_get_labels(profile, set, &n_labels);
    for (uint32_t i = 0; i < n_labels; i++)
        put_own_label(writer, labels[i]);
    hl_proto_put_bytes(writer->out, PROFILE_SAMPLE, writer->message);
}

typedef struct {
    uint64_t key; /* the path, then the thread */
    int64_t weight;
    HlLabelsId labels;
} Sum;

static int compare_sums(const void *left, const void *right)
{
    const Sum *a = left;
    const Sum *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->labels > b->labels) - (a->labels < b->labels);
}

static bool flush(Writer *writer, GError **error)
{
    bool is_written = g_output_stream_write_all(writer->stream, writer->out->str, writer->out->len,
                                                NULL, writer->cancellable, error);
    g_string_truncate(writer->out, 0);
    return is_written;
}

static bool put_samples(Writer *writer, const HlSnapshot *snapshot, guint column, GError **error)
{
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    g_autofree uint32_t *of_samples = NULL;
    g_autoptr(GArray) paths = hl_snapshot_list_line_paths(snapshot, &of_samples);
    g_autofree uint32_t *locations = put_locations(writer, paths);
    Paths all = {column, (const void *)paths->data, locations};
    g_autofree Sum *sums = g_new0(Sum, samples->count + 1);
    for (uint32_t i = 0; i < samples->count; i++)
        sums[i] = (Sum){(uint64_t)of_samples[i] << 32 | samples->thread[i], samples->weight[i],
                        samples->labels ? samples->labels[i] : HL_NO_LABELS};
    qsort(sums, samples->count, sizeof *sums, compare_sums);
    for (uint32_t i = 0; i < samples->count; i++) {
        if (i + 1 < samples->count && compare_sums(&sums[i + 1], &sums[i]) == 0)
            sums[i + 1].weight += sums[i].weight;
        else if (sums[i].weight > 0)
            put_sample(writer, &all, (HlThreadId)sums[i].key, sums[i].key >> 32, sums[i].labels,
                       sums[i].weight);
        if (writer->out->len >= FLUSH_BYTES && !flush(writer, error))
            return false;
    }
    return true;
}

bool pprof_write(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                 GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) inner = g_string_new(NULL);
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) location_ids =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GArray) locations = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Location)), 1);
    g_autoptr(GArray) metrics = g_array_new(FALSE, FALSE, sizeof(HlMetricId));
    g_autofree bool *has_function =
        g_new0(bool, hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot)) + 1);
    Writer writer = {snapshot, stream,       cancellable, out,     message,     inner,
                     strings,  location_ids, locations,   metrics, has_function};
    put_types(&writer);
    put_notes(&writer);
    for (guint i = 0; i < metrics->len; i++) {
        g_autoptr(HlSnapshot) weighed =
            i == 0 ? hl_snapshot_ref(snapshot)
                   : hl_snapshot_new_for_metric(snapshot, g_array_index(metrics, HlMetricId, i));
        if (!weighed)
            g_set_error_literal(error, HL_ERROR, HL_ERROR_LIMIT, _("There is not enough memory."));
        if (!weighed || !put_samples(&writer, weighed, i, error))
            return false;
    }
    put_mappings_and_functions(&writer);
    return flush(&writer, error);
}
