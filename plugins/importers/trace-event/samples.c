/* The stacks of a trace: V8's profiles inside events, and the document's own "samples". */
#include "trace.h"

#include <math.h>

typedef struct {
    V8Profile *profile;
    HlThreadId thread; /* HL_NONE until its start is seen */
} Recording;

typedef struct {
    int64_t time_ns;
    int64_t frame;
    double weight;
    HlThreadId thread;
} Sample;

static void recording_free(void *data)
{
    v8_profile_free(((Recording *)data)->profile);
    g_free(data);
}

void trace_init_samples(Trace *trace)
{
    trace->recordings_in_order = g_ptr_array_new_with_free_func(recording_free);
    trace->functions = v8_frames_new(trace->builder);
    trace->categorized_frames = g_hash_table_new(NULL, NULL);
    trace->frames = v8_profile_new(trace->functions);
    trace->samples = g_array_new(FALSE, FALSE, sizeof(Sample));
}

void trace_add_chunk(Trace *trace, const char *key, V8Profile *chunk, HlThreadId thread)
{
    Recording *recording = key ? g_hash_table_lookup(trace->recordings, key) : NULL;
    if (!recording || (thread != HL_NONE && recording->thread != HL_NONE)) {
        recording =
            g_memdup2(&(Recording){v8_profile_new(trace->functions), HL_NONE}, sizeof *recording);
        recording->profile->may_lack_nodes = true; /* a full buffer loses chunks */
        g_ptr_array_add(trace->recordings_in_order, recording);
        if (key)
            g_hash_table_insert(trace->recordings, g_strdup(key), recording);
    }
    v8_profile_append(recording->profile, chunk);
    if (thread != HL_NONE) {
        recording->thread = thread;
        recording->profile->start_us = chunk->start_us;
    }
}

uint32_t trace_number_frame(Trace *trace, const char *id)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(trace->frame_ids, id));
    if (number == 0) {
        number = g_hash_table_size(trace->frame_ids) + 1;
        g_hash_table_insert(trace->frame_ids, g_strdup(id), GUINT_TO_POINTER(number));
    }
    return number;
}

/* PerfView leaves a function's module out of its name, and gives it as the frame's category. */
PerfViewRole trace_get_role(const Trace *trace, const Half *half)
{
    return half->frame &&
                   g_hash_table_contains(trace->categorized_frames, GUINT_TO_POINTER(half->frame))
               ? PERFVIEW_FUNCTION
               : half->role;
}

static uint32_t read_position(Trace *trace)
{
    double number = trace_read_number(trace->json);
    return number >= 1 && number <= INT32_MAX ? (uint32_t)number : 0;
}

/* Hermes names a frame "function(file:line:column)", by the place that was running. */
static void split_place(HlBuilder *builder, char *name, uint32_t column, HlFrame *frame)
{
    g_autofree char *ending = g_strdup_printf(":%u:%u)", frame->line, column);
    char *opener = strchr(name, '(');
    if (!frame->definition_line || !opener || !g_str_has_suffix(name, ending))
        return;
    name[strlen(name) - strlen(ending)] = '\0';
    *opener = '\0';
    frame->name = *name ? name : "(anonymous)";
    frame->file = frame->definition_file = opener + 1;
    frame->module = hl_builder_add_module(
        builder, &(HlModule){.size = sizeof(HlModule), .path = frame->file, .kind = HL_MODULE_JIT});
}

static void read_stack_frame(Trace *trace, uint32_t id)
{
    g_autoptr(GString) name = g_string_new(NULL);
    HlFrame frame = {.size = sizeof frame, .module = HL_NONE};
    uint32_t column = 0;
    int64_t parent = -1;
    for (const char *key; (key = trace_next_key(trace->json));) {
        if (g_str_equal(key, "name")) {
            g_string_assign(name, hl_json_read_text(trace->json));
        } else if (g_str_equal(key, "category")) {
            const char *category = hl_json_read_text(trace->json);
            frame.category = hl_builder_add_category(trace->builder, category);
            if (*category)
                g_hash_table_add(trace->categorized_frames, GUINT_TO_POINTER(id));
        } else if (g_str_equal(key, "parent")) {
            parent = trace_number_frame(trace, hl_json_read_text(trace->json));
        } else if (g_str_equal(key, "line")) {
            frame.line = read_position(trace);
        } else if (g_str_equal(key, "column")) {
            column = read_position(trace);
        } else if (g_str_equal(key, "funcLine")) {
            frame.definition_line = read_position(trace);
        } else if (g_str_equal(key, "funcColumn")) {
            frame.definition_column = read_position(trace);
        }
    }
    frame.name = name->str;
    split_place(trace->builder, name->str, column, &frame);
    v8_profile_add_node(trace->frames, id, parent, hl_builder_add_frame(trace->builder, &frame));
}

void trace_read_stack_frames(Trace *trace)
{
    bool is_object = hl_json_enter_object(trace->json);
    for (const char *key; is_object && (key = hl_json_next_key(trace->json));) {
        uint32_t id = trace_number_frame(trace, key);
        if (hl_json_enter_object(trace->json))
            read_stack_frame(trace, id);
    }
}

static void read_sample(Trace *trace)
{
    g_autoptr(GString) pid = g_string_new(NULL);
    g_autoptr(GString) tid = g_string_new(NULL);
    Sample sample = {NO_TIME, .weight = 1};
    for (const char *key; (key = trace_next_key(trace->json));) {
        if (g_str_equal(key, "pid") || g_str_equal(key, "tid"))
            g_string_assign(*key == 'p' ? pid : tid, hl_json_read_text(trace->json));
        else if (g_str_equal(key, "ts"))
            sample.time_ns = trace_read_time(trace->json);
        else if (g_str_equal(key, "weight"))
            sample.weight = trace_read_number(trace->json);
        else if (g_str_equal(key, "sf"))
            sample.frame = trace_number_frame(trace, hl_json_read_text(trace->json));
    }
    if (sample.time_ns == NO_TIME || !(fabs(sample.weight) < 0x1p53)) {
        trace->n_unreadable++;
        return;
    }
    /* The format gives a sample no process. */
    gint64 id = 0;
    sample.thread =
        pid->len == 0 && g_ascii_string_to_signed(tid->str, 10, 0, G_MAXINT64, &id, NULL)
            ? hl_builder_find_thread(trace->builder, id, sample.time_ns)
            : HL_NONE;
    if (sample.thread == HL_NONE)
        sample.thread = trace_get_thread(trace, pid->str, tid->str);
    g_array_append_val(trace->samples, sample);
}

void trace_read_samples(Trace *trace)
{
    bool is_array = hl_json_enter_array(trace->json);
    while (is_array && hl_json_next_item(trace->json)) {
        if (hl_json_enter_object(trace->json))
            read_sample(trace);
    }
}

bool trace_add_samples(Trace *trace, GError **error)
{
    HlMetricId metric = HL_NONE;
    for (guint i = 0; i < trace->recordings_in_order->len; i++) {
        const Recording *recording = trace->recordings_in_order->pdata[i];
        if (recording->thread == HL_NONE || (recording->profile->samples->len > 0 &&
                                             !v8_profile_has_durations(recording->profile))) {
            trace->n_unreadable++;
            continue;
        }
        if (metric == HL_NONE)
            metric =
                hl_builder_add_metric(trace->builder, HL_METRIC_WALL, HL_UNIT_NANOSECONDS, false);
        if (v8_profile_has_durations(recording->profile) &&
            !v8_profile_add_samples(recording->profile, metric, recording->thread, error))
            return false;
    }
    if (trace->samples->len > 0)
        metric = hl_builder_add_metric(trace->builder, "samples", HL_UNIT_COUNT, false);
    for (guint i = 0; i < trace->samples->len; i++) {
        Sample sample = g_array_index(trace->samples, Sample, i);
        HlStackHandle stack = HL_NONE;
        if (sample.frame && !v8_profile_make_stack(trace->frames, sample.frame, &stack, error))
            return false;
        hl_builder_add_real_sample(trace->builder, metric, sample.time_ns, sample.thread,
                                   HL_CPU_UNKNOWN, stack, sample.weight);
    }
    return true;
}
