/* Writes speedscope's format: a sampled profile for each thread, the heaviest thread first.
 *
 * The format has no times for samples, and spells out the whole stack of each. So they are in order
 * of time, and neighbours with the same stack become one. */
#include "write.h"

#include <hotloupe/format.h>
#include <hotloupe/json.h>

/* By this, speedscope knows its files. */
#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

enum {
    FLUSH_BYTES = 64 << 10
};

typedef struct {
    const HlSnapshot *snapshot;
    GOutputStream *stream;
    GCancellable *cancellable;
    GError *error; /* the first, after which nothing is written */
    GString *out;
    uint32_t *frames;  /* by function: its index plus 1, or 0 */
    GArray *functions; /* HlFunctionId, by frame */
    GArray *path;
} Writer;

static void flush(Writer *self, size_t least)
{
    if (self->out->len < least)
        return;
    if (!self->error)
        g_output_stream_write_all(self->stream, self->out->str, self->out->len, NULL,
                                  self->cancellable, &self->error);
    g_string_truncate(self->out, 0);
}

/* printf() would take most of the time. */
static void append_index(GString *out, uint32_t number)
{
    char digits[10];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    g_string_append_len(out, digits + start, (gssize)(sizeof digits - start));
}

static void append_weight(const Writer *self, GString *out, int64_t weight)
{
    if (hl_snapshot_get_unit(self->snapshot) == HL_UNIT_MILLIONTHS)
        g_string_append_printf(out, "%" G_GINT64_FORMAT ".%06d", weight / 1000000,
                               (int)(weight % 1000000));
    else
        g_string_append_printf(out, "%" G_GINT64_FORMAT, weight);
}

static void write_stack(Writer *self, HlNodeId leaf)
{
    const HlTree *tree = hl_snapshot_get_tree(self->snapshot);
    g_array_set_size(self->path, 0);
    for (HlNodeId node = leaf; node != HL_ROOT; node = tree->parent[node])
        g_array_append_vals(self->path, &tree->function[node], 1);
    g_string_append_c(self->out, '[');
    for (guint i = self->path->len; i-- > 0;) {
        HlFunctionId function = g_array_index(self->path, HlFunctionId, i);
        if (!self->frames[function])
            self->frames[function] = g_array_append_val(self->functions, function)->len;
        append_index(self->out, self->frames[function] - 1);
        if (i > 0)
            g_string_append_c(self->out, ',');
    }
    g_string_append_c(self->out, ']');
    flush(self, FLUSH_BYTES);
}

/* `next` leads from each sample to its thread's following one, or to HL_NONE. */
static void write_thread(Writer *self, HlThreadId id, uint32_t first, const uint32_t *next)
{
    const HlProfile *profile = hl_snapshot_get_profile(self->snapshot);
    const HlSamples *samples = hl_snapshot_get_samples(self->snapshot);
    HlUnit unit = hl_snapshot_get_unit(self->snapshot);
    int64_t tid = hl_profile_get_thread(profile, id)->tid;
    const char *title = hl_profile_get_thread_title(profile, id);
    g_autofree char *name =
        tid < 0 ? g_strdup(title) : g_strdup_printf("%s (%" G_GINT64_FORMAT ")", title, tid);
    hl_json_append_string(g_string_append(self->out, "{\"type\":\"sampled\",\"name\":"), name);
    g_string_append_printf(self->out, ",\"unit\":\"%s\",\"samples\":[",
                           unit == HL_UNIT_NANOSECONDS ? "nanoseconds"
                           : unit == HL_UNIT_BYTES     ? "bytes"
                                                       : "none");
    g_autoptr(GString) weights = g_string_new(NULL);
    int64_t total = 0;
    int64_t weight = 0;
    for (uint32_t i = first; i != HL_NONE && !self->error; i = next[i]) {
        weight += samples->weight[i];
        if (next[i] != HL_NONE && samples->node[next[i]] == samples->node[i])
            continue;
        write_stack(self, samples->node[i]);
        append_weight(self, weights, weight);
        g_string_append(self->out, next[i] == HL_NONE ? "" : ",");
        g_string_append(weights, next[i] == HL_NONE ? "" : ",");
        total += weight;
        weight = 0;
    }
    g_string_append_printf(self->out,
                           "],\"weights\":[%s],\"startValue\":0,\"endValue\":", weights->str);
    append_weight(self, self->out, total);
    g_string_append_c(self->out, '}');
}

static int compare_heaviest_first(const void *a, const void *b, void *snapshot)
{
    int64_t first = hl_snapshot_get_thread_total(snapshot, *(const HlThreadId *)a);
    int64_t second = hl_snapshot_get_thread_total(snapshot, *(const HlThreadId *)b);
    return (first < second) - (first > second);
}

static void write_threads(Writer *self)
{
    const HlSamples *samples = hl_snapshot_get_samples(self->snapshot);
    uint32_t n_threads = hl_profile_count_threads(hl_snapshot_get_profile(self->snapshot));
    g_autofree uint32_t *first = g_new(uint32_t, n_threads + 1);
    g_autofree uint32_t *next = g_new(uint32_t, (size_t)samples->count + 1);
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(HlThreadId));
    memset(first, 0xff, n_threads * sizeof *first); /* HL_NONE */
    for (uint32_t i = samples->count; i-- > 0;) {
        next[i] = first[samples->thread[i]];
        first[samples->thread[i]] = i;
        if (next[i] == HL_NONE)
            g_array_append_vals(threads, &samples->thread[i], 1);
    }
    g_array_sort_with_data(threads, compare_heaviest_first, (void *)self->snapshot);
    for (guint i = 0; i < threads->len; i++) {
        HlThreadId id = g_array_index(threads, HlThreadId, i);
        g_string_append(self->out, i ? ",\n" : "\n");
        write_thread(self, id, first[id], next);
    }
}

static void write_frames(Writer *self)
{
    for (guint i = 0; i < self->functions->len; i++) {
        const HlFunction *function = hl_snapshot_get_function(
            self->snapshot, g_array_index(self->functions, HlFunctionId, i));
        g_string_append(self->out, i ? ",\n{\"name\":" : "\n{\"name\":");
        hl_json_append_string(self->out, function->unique_name);
        if (function->file)
            hl_json_append_string(g_string_append(self->out, ",\"file\":"), function->file);
        if (function->file && function->line > 0)
            g_string_append_printf(self->out, ",\"line\":%u", function->line);
        g_string_append_c(self->out, '}');
        flush(self, FLUSH_BYTES);
    }
}

bool speedscope_write(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                      GError **error)
{
    g_autoptr(GString) out = g_string_new(
        "{\"$schema\":\"" SCHEMA "\",\"exporter\":\"hotloupe@" HL_VERSION "\",\"profiles\":[");
    g_autofree uint32_t *frames =
        g_new0(uint32_t, hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot)) + 1);
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    Writer self = {snapshot, stream, cancellable, NULL, out, frames, functions, path};
    write_threads(&self);
    g_string_append(out, "],\"shared\":{\"frames\":[");
    write_frames(&self);
    g_string_append(out, "]}}\n");
    flush(&self, 0);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}
