/* Turns events into scopes, markers and counters. They come in any order of time. */
#include "trace.h"

#include <math.h>

/* Of all events that PerfView and dotnet-trace write. */
#define PERFVIEW_CATEGORY "sampleEvent"

void trace_init_events(Trace *trace)
{
    trace->names = hl_texts_new();
    trace->strings = g_string_chunk_new(1 << 16);
    Rows *tables[] = {&trace->processes, &trace->threads, &trace->counters, &trace->categories};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = (Rows){hl_texts_new(), g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    trace->key = g_string_new(NULL);
    trace->halves = g_array_new(FALSE, FALSE, sizeof(Half));
    trace->wholes = g_array_new(FALSE, FALSE, sizeof(Whole));
    trace->fields = g_array_new(FALSE, FALSE, sizeof(HlField));
}

void trace_clear_events(Trace *trace)
{
    hl_texts_free(trace->names);
    g_string_chunk_free(trace->strings);
    Rows *tables[] = {&trace->processes, &trace->threads, &trace->counters, &trace->categories};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        hl_texts_free(tables[i]->keys);
        g_array_unref(tables[i]->ids);
    }
    g_string_free(trace->key, TRUE);
    g_array_unref(trace->halves);
    g_array_unref(trace->wholes);
    g_array_unref(trace->fields);
}

/* As g_string_append_len(), which costs more than the copying of a few bytes. */
static inline GString *put_text(GString *room, size_t at, const char *text, size_t length)
{
    if (G_UNLIKELY(at + length >= room->allocated_len))
        g_string_set_size(room, at + length);
    memcpy(room->str + at, text, length);
    room->str[room->len = at + length] = '\0';
    return room;
}

/* --- Processes and threads. An id that is no number is a name. --- */

static int64_t parse_id(const char *text)
{
    gint64 id = -1;
    return g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &id, NULL) ? id : -1;
}

/* If there is none, it must be remembered before the next call. */
static uint32_t look_up(Rows *rows, const char *key)
{
    uint32_t number = hl_texts_add(rows->keys, key, strlen(key));
    return number < rows->ids->len ? g_array_index(rows->ids, uint32_t, number) : HL_NONE;
}

static uint32_t remember(Rows *rows, uint32_t row)
{
    g_array_append_val(rows->ids, row);
    return row;
}

static HlProcessId get_process(Trace *trace, const char *pid)
{
    pid = pid ? pid : "";
    HlProcessId process = look_up(&trace->processes, pid);
    if (process != HL_NONE)
        return process;
    process = hl_builder_add_process(trace->builder, parse_id(pid), HL_TIME_MIN);
    hl_builder_name_process(trace->builder, process, isnan(trace_parse_number(pid)) ? pid : "");
    return remember(&trace->processes, process);
}

HlThreadId trace_get_thread(Trace *trace, const char *pid, const char *tid)
{
    tid = tid ? tid : "";
    GString *key = put_text(trace->key, 0, pid ? pid : "", pid ? strlen(pid) : 0);
    put_text(key, key->len, "\n", 1);
    HlThreadId thread = look_up(&trace->threads, put_text(key, key->len, tid, strlen(tid))->str);
    if (thread != HL_NONE)
        return thread;
    thread =
        hl_builder_add_thread(trace->builder, get_process(trace, pid), parse_id(tid), HL_TIME_MIN);
    hl_builder_name_thread(trace->builder, thread, isnan(trace_parse_number(tid)) ? tid : "");
    return remember(&trace->threads, thread);
}

/* --- Taking --- */

static void take_metadata(Trace *trace, const Event *event)
{
    for (uint32_t i = 0; i < event->n_fields; i++) {
        HlField field = event->fields[i];
        if (g_str_equal(field.key, "name") && g_str_equal(event->name, "process_name"))
            hl_builder_name_process(trace->builder, get_process(trace, event->pid), field.value);
        else if (g_str_equal(field.key, "name") && g_str_equal(event->name, "thread_name"))
            hl_builder_name_thread(trace->builder, trace_get_thread(trace, event->pid, event->tid),
                                   field.value);
    }
}

/* Each argument is a series. */
static void take_counter(Trace *trace, const Event *event, int64_t time_ns)
{
    HlProcessId process = get_process(trace, event->pid);
    for (uint32_t i = 0; i < event->n_fields; i++) {
        double value = trace_parse_number(event->fields[i].value);
        if (!(fabs(value) < 0x1p62)) {
            trace->n_unreadable++;
            continue;
        }
        const char *series = event->fields[i].key;
        bool is_plain = g_str_equal(series, "value") || g_str_equal(series, event->name);
        g_autofree char *name =
            g_strconcat(event->name, event->id ? " " : "", event->id ? event->id : "",
                        is_plain ? NULL : " ", series, NULL);
        g_autofree char *key = g_strdup_printf("%u\n%s", process, name);
        HlCounterId counter = look_up(&trace->counters, key);
        if (counter == HL_NONE)
            counter = remember(&trace->counters, hl_builder_add_counter(trace->builder, process,
                                                                        name, HL_UNIT_COUNT));
        hl_builder_add_real_counter_value(trace->builder, counter, time_ns, value);
    }
}

static const char *keep(Trace *trace, const char *text)
{
    return hl_texts_get(trace->names, hl_texts_add(trace->names, text, strlen(text)));
}

static void mark_role(Trace *trace, const Event *event, Half *half)
{
    half->role = perfview_get_role(event->name);
    if (half->role != PERFVIEW_FUNCTION && event->frame)
        half->frame = trace_number_frame(trace, event->frame);
    if (half->role == PERFVIEW_PROCESS) {
        g_autofree char *name = perfview_copy_process_name(event->name);
        hl_builder_name_process(trace->builder, get_process(trace, event->pid), name);
    } else if (half->role == PERFVIEW_THREAD) {
        hl_builder_name_thread(trace->builder, half->thread, event->name);
    }
}

static Half keep_half(Trace *trace, const Event *event, const HlMarker *marker)
{
    g_autofree char *key =
        strchr("BEX", event->phase)
            ? NULL
            : g_strjoin("\n", event->is_global || !event->pid ? "" : event->pid,
                        event->category ? event->category : "", event->id ? event->id : "",
                        strchr("SF", event->phase) ? event->name : "", NULL);
    Half half = {marker->time.start_ns,
                 keep(trace, event->name),
                 key ? keep(trace, key) : NULL,
                 marker->thread,
                 marker->category,
                 trace->fields->len,
                 (uint16_t)event->n_fields,
                 strchr("EeF", event->phase) != NULL};
    if (g_strcmp0(event->category, PERFVIEW_CATEGORY) == 0)
        mark_role(trace, event, &half);
    for (uint32_t i = 0; i < event->n_fields; i++) {
        HlField field = {keep(trace, event->fields[i].key),
                         g_string_chunk_insert(trace->strings, event->fields[i].value)};
        g_array_append_val(trace->fields, field);
    }
    return half;
}

static HlCategoryId take_category(Trace *trace, const char *list)
{
    static const char switch_prefix[] = "disabled-by-default-";
    HlCategoryId category = list ? look_up(&trace->categories, list) : HL_CATEGORY_DEFAULT;
    if (category != HL_NONE)
        return category;
    if (g_str_has_prefix(list, switch_prefix))
        list += strlen(switch_prefix);
    g_autofree char *first = g_strndup(list, strcspn(list, ","));
    return remember(&trace->categories,
                    *first ? hl_builder_add_category(trace->builder, first) : HL_CATEGORY_DEFAULT);
}

/* clang ends its trace with the sum for each name, dressed as a scope on a thread of its own. */
static bool is_clang_total(const Event *event)
{
    return event->time_ns == 0 && event->duration_ns >= 0 &&
           g_str_has_prefix(event->name, "Total ") && event->n_fields == 2 &&
           (g_str_equal(event->fields[0].key, "avg ms") ||
            g_str_equal(event->fields[1].key, "avg ms"));
}

static bool contains(const HlMarker *outer, const HlMarker *inner)
{
    return outer->thread == inner->thread && inner->time.start_ns < inner->time.end_ns &&
           outer->time.start_ns <= inner->time.start_ns && outer->time.end_ns >= inner->time.end_ns;
}

/* Chrome writes a scope when it begins, and clang when it ends. Only that order tells which of two
 * with equal times is the outer. */
static void take_whole(Trace *trace, const Event *event, HlMarker *scope)
{
    scope->time.end_ns =
        event->duration_ns >= 0 ? scope->time.start_ns + event->duration_ns : HL_TIME_MAX;
    trace->outer_last += contains(scope, &trace->last_whole) - contains(&trace->last_whole, scope);
    trace->last_whole = (HlMarker){.time = scope->time, scope->thread};
    if (g_strcmp0(event->category, PERFVIEW_CATEGORY) == 0 &&
        perfview_get_role(event->name) != PERFVIEW_FUNCTION) {
        Whole whole = {keep_half(trace, event, scope), scope->time.end_ns};
        g_array_append_val(trace->wholes, whole);
    } else {
        hl_builder_add_scope(trace->builder, scope);
    }
}

static void take_marker(Trace *trace, const Event *event, int64_t time_ns)
{
    HlMarker marker = {sizeof marker,
                       event->name,
                       {time_ns, time_ns},
                       trace_get_thread(trace, event->pid, event->tid),
                       take_category(trace, event->category),
                       event->n_fields,
                       event->fields};
    if (strchr("BEbeSF", event->phase)) {
        Half half = keep_half(trace, event, &marker);
        g_array_append_val(trace->halves, half);
    } else if (event->phase == 'X' && is_clang_total(event)) {
        marker.time.end_ns = event->duration_ns;
        hl_builder_add_marker(trace->builder, &marker);
    } else if (event->phase == 'X' && event->duration_ns < 0 && event->duration_ns != NO_TIME) {
        trace->n_lengthless++; /* PyTorch writes -1 where it saw no end */
        hl_builder_add_marker(trace->builder, &marker);
    } else if (event->phase == 'X') {
        take_whole(trace, event, &marker);
    } else {
        hl_builder_add_marker(trace->builder, &marker);
    }
}

static void take_chunk(Trace *trace, Event *event)
{
    bool is_whole = event->phase != 'P';
    bool starts = is_whole || g_str_equal(event->name, "Profile");
    g_autofree char *key =
        is_whole ? NULL : g_strjoin("\n", event->pid ? event->pid : "", event->id, NULL);
    if (!event->chunk)
        event->chunk = v8_profile_new(trace->functions);
    if (!is_whole)
        event->chunk->start_us =
            isnan(event->start_us) ? (double)event->time_ns / 1000 : event->start_us;
    trace_add_chunk(trace, key, event->chunk,
                    starts ? trace_get_thread(trace, event->pid, event->tid) : HL_NONE);
}

/* Flows, objects and memory dumps are passed over. */
void trace_take_event(Trace *trace, Event *event)
{
    if (event->phase == 'M')
        take_metadata(trace, event);
    else if (event->phase == 'P' ? g_str_has_prefix(event->name, "Profile") : event->chunk != NULL)
        take_chunk(trace, event);
    else if (event->phase && !strchr("BEXIiRnbeSFC", event->phase))
        return;
    else if (!event->phase || event->time_ns == NO_TIME)
        trace->n_unreadable++;
    else if (event->phase == 'C')
        take_counter(trace, event, event->time_ns);
    else
        take_marker(trace, event, event->time_ns);
}
