/* Turns events into scopes, markers and counters. An event's members come in any order, and events
 * in any order of time. */
#include "trace.h"

#include <math.h>

/* Of all events that PerfView and dotnet-trace write. */
#define PERFVIEW_CATEGORY "sampleEvent"

enum {
    MAX_FIELD_BYTES = 1024, /* screenshots and scripts are arguments too */
};

typedef struct {
    char phase;
    char *name;
    char *category;
    char *pid;
    char *tid;
    char *id;
    char *frame;         /* its key in "stackFrames" */
    bool is_global;      /* its id is */
    int64_t time_ns;     /* or NO_TIME, as is the next */
    int64_t duration_ns; /* negative if it is impossible */
    HlField fields[MAX_FIELDS];
    uint32_t n_fields;
    V8Profile *chunk; /* or NULL */
    double start_us;
} Event;

void trace_init_events(Trace *trace)
{
    trace->halves = g_array_new(FALSE, FALSE, sizeof(Half));
    trace->wholes = g_array_new(FALSE, FALSE, sizeof(Whole));
    trace->fields = g_array_new(FALSE, FALSE, sizeof(HlField));
}

static double parse_number(const char *text)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

double trace_read_number(HlJson *json)
{
    return parse_number(hl_json_read_text(json));
}

int64_t trace_read_time(HlJson *json)
{
    const char *text = hl_json_read_text(json);
    double time_us = parse_number(text);
    if (!(fabs(time_us) < V8_MAX_MICROSECONDS))
        return NO_TIME;
    /* A double has no room for the nanoseconds of a time since 1970. */
    const char *point = text + strspn(text, G_CSET_DIGITS);
    if (time_us > 1e12 && *point == '.' && !strpbrk(point, "eE"))
        return g_ascii_strtoll(text, NULL, 10) * 1000 + llround(g_ascii_strtod(point, NULL) * 1000);
    return (int64_t)time_us * 1000 + llround((time_us - trunc(time_us)) * 1000);
}

const char *trace_next_key(HlJson *json)
{
    const char *key = hl_json_next_key(json);
    while (key && hl_json_peek(json) == HL_JSON_NULL)
        key = hl_json_next_key(json);
    return key;
}

/* --- Processes and threads. An id that is no number is a name. --- */

static int64_t parse_id(const char *text)
{
    gint64 id = -1;
    return g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &id, NULL) ? id : -1;
}

static uint32_t look_up(GHashTable *rows, const char *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(rows, key)) - 1;
}

static uint32_t remember(GHashTable *rows, const char *key, uint32_t row)
{
    g_hash_table_insert(rows, g_strdup(key), GUINT_TO_POINTER(row + 1));
    return row;
}

static HlProcessId get_process(Trace *trace, const char *pid)
{
    pid = pid ? pid : "";
    HlProcessId process = look_up(trace->processes, pid);
    if (process != HL_NONE)
        return process;
    process = hl_builder_add_process(trace->builder, parse_id(pid), HL_TIME_MIN);
    hl_builder_name_process(trace->builder, process, isnan(parse_number(pid)) ? pid : "");
    return remember(trace->processes, pid, process);
}

HlThreadId trace_get_thread(Trace *trace, const char *pid, const char *tid)
{
    tid = tid ? tid : "";
    g_autofree char *key = g_strjoin("\n", pid ? pid : "", tid, NULL);
    HlThreadId thread = look_up(trace->threads, key);
    if (thread != HL_NONE)
        return thread;
    thread =
        hl_builder_add_thread(trace->builder, get_process(trace, pid), parse_id(tid), HL_TIME_MIN);
    hl_builder_name_thread(trace->builder, thread, isnan(parse_number(tid)) ? tid : "");
    return remember(trace->threads, key, thread);
}

/* --- Reading --- */

static void read_field(Trace *trace, Event *event, const char *key)
{
    char *name = g_strdup(key); /* reading an object reads other keys */
    const char *text = hl_json_read_text(trace->json);
    const char *cut = strlen(text) > MAX_FIELD_BYTES
                          ? g_utf8_find_prev_char(text, text + MAX_FIELD_BYTES + 1)
                          : text;
    g_autofree char *start = g_strndup(text, cut ? (gsize)(cut - text) : MAX_FIELD_BYTES);
    if (g_str_equal(name, "startTime"))
        event->start_us = parse_number(text);
    if (event->n_fields < MAX_FIELDS)
        event->fields[event->n_fields++] =
            (HlField){name, *start ? g_strconcat(start, "…", NULL) : g_strdup(text)};
    else
        g_free(name);
}

static V8Profile *get_chunk(Trace *trace, Event *event)
{
    return event->chunk = event->chunk ? event->chunk : v8_profile_new(trace->functions);
}

/* The phase may come after the arguments. */
static bool may_be_chunk(const Event *event)
{
    return event->phase == 'P' || event->chunk;
}

/* Chrome puts most of what an event says one level down, under "data". Some writers give a chunk's
 * "timeDeltas" both there and inside its profile. */
static void read_data(Trace *trace, Event *event)
{
    for (const char *key; (key = hl_json_next_key(trace->json));) {
        if (g_str_equal(key, "cpuProfile") && hl_json_enter_object(trace->json))
            v8_profile_read(get_chunk(trace, event), trace->json);
        else if (g_str_equal(key, "timeDeltas"))
            hl_json_append_numbers(trace->json,
                                   g_array_set_size(get_chunk(trace, event)->deltas, 0));
        else if (g_str_equal(key, "lines") && may_be_chunk(event) &&
                 hl_json_peek(trace->json) == HL_JSON_ARRAY)
            hl_json_append_numbers(trace->json, get_chunk(trace, event)->lines);
        else if (hl_json_peek(trace->json) != HL_JSON_NONE)
            read_field(trace, event, key);
    }
}

static void read_arguments(Trace *trace, Event *event)
{
    for (const char *key; (key = hl_json_next_key(trace->json));) {
        if (g_str_equal(key, "data") && hl_json_peek(trace->json) == HL_JSON_OBJECT) {
            hl_json_enter_object(trace->json);
            read_data(trace, event);
        } else {
            read_field(trace, event, key);
        }
    }
}

static void read_text(HlJson *json, char **text)
{
    g_free(*text);
    *text = g_strdup(hl_json_read_text(json));
}

static void read_member(Trace *trace, Event *event, const char *key)
{
    HlJson *json = trace->json;
    char **text = g_str_equal(key, "name")  ? &event->name
                  : g_str_equal(key, "cat") ? &event->category
                  : g_str_equal(key, "pid") ? &event->pid
                  : g_str_equal(key, "tid") ? &event->tid
                  : g_str_equal(key, "sf")  ? &event->frame
                                            : NULL;
    if (text) {
        read_text(json, text);
    } else if (g_str_equal(key, "ph")) {
        event->phase = *hl_json_read_text(json);
    } else if (g_str_equal(key, "ts")) {
        event->time_ns = trace_read_time(json);
    } else if (g_str_equal(key, "dur")) {
        int64_t duration_ns = trace_read_time(json);
        event->duration_ns = MAX(duration_ns, -1);
    } else if (g_str_equal(key, "id") || g_str_equal(key, "id2")) {
        read_text(json, &event->id);
        event->is_global = !g_str_has_prefix(event->id, "{\"local\"");
    } else if (g_str_equal(key, "args") && hl_json_enter_object(json)) {
        read_arguments(trace, event);
    }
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
        double value = parse_number(event->fields[i].value);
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
        HlCounterId counter = look_up(trace->counters, key);
        if (counter == HL_NONE)
            counter =
                remember(trace->counters, key,
                         hl_builder_add_counter(trace->builder, process, name, HL_UNIT_COUNT));
        hl_builder_add_real_counter_value(trace->builder, counter, time_ns, value);
    }
}

static const char *keep(Trace *trace, const char *text)
{
    return g_string_chunk_insert_const(trace->strings, text);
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
        HlField field = {keep(trace, event->fields[i].key), keep(trace, event->fields[i].value)};
        g_array_append_val(trace->fields, field);
    }
    return half;
}

static HlCategoryId take_category(Trace *trace, const char *list)
{
    static const char switch_prefix[] = "disabled-by-default-";
    if (list && g_str_has_prefix(list, switch_prefix))
        list += strlen(switch_prefix);
    g_autofree char *first = list ? g_strndup(list, strcspn(list, ",")) : NULL;
    return first && *first ? hl_builder_add_category(trace->builder, first) : HL_CATEGORY_DEFAULT;
}

/* clang ends its trace with the sum for each name, dressed as a scope on a thread of its own. */
static bool is_clang_total(const Event *event)
{
    return event->time_ns == 0 && event->duration_ns >= 0 &&
           g_str_has_prefix(event->name, "Total ") && event->n_fields == 2 &&
           (g_str_equal(event->fields[0].key, "avg ms") ||
            g_str_equal(event->fields[1].key, "avg ms"));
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
        Whole whole = {keep_half(trace, event, &marker),
                       event->duration_ns >= 0 ? time_ns + event->duration_ns : HL_TIME_MAX};
        g_array_append_val(trace->wholes, whole);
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
    if (!is_whole)
        get_chunk(trace, event)->start_us =
            isnan(event->start_us) ? (double)event->time_ns / 1000 : event->start_us;
    trace_add_chunk(trace, key, event->chunk,
                    starts ? trace_get_thread(trace, event->pid, event->tid) : HL_NONE);
}

/* Flows, objects and memory dumps are passed over. */
static void take_event(Trace *trace, Event *event)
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

void trace_read_event(Trace *trace)
{
    Event event = {
        .name = g_strdup(""), .time_ns = NO_TIME, .duration_ns = NO_TIME, .start_us = NAN};
    for (const char *key; (key = trace_next_key(trace->json));)
        read_member(trace, &event, key);
    if (hl_json_check(trace->json, NULL))
        take_event(trace, &event);
    char *texts[] = {event.name, event.category, event.pid, event.tid, event.id, event.frame};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (uint32_t i = 0; i < event.n_fields; i++) {
        g_free((char *)event.fields[i].key);
        g_free((char *)event.fields[i].value);
    }
    g_clear_pointer(&event.chunk, v8_profile_free);
}
