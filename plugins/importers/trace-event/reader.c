/* Reads events, whose members come in any order. They go in batches to another thread, which takes
 * them in their order while the next are read. */
#include "trace.h"

#include <hotloupe/parallel.h>
#include <math.h>

enum {
    MAX_FIELD_BYTES = 1024, /* screenshots and scripts are arguments too */
    N_BATCHES = 4,
    BATCH_EVENTS = 2048,
    BATCH_FIELDS = 4096,
    BATCH_BYTES = 256 << 10,
};

typedef struct {
    Event events[BATCH_EVENTS];
    guint n_events;
    HlField fields[BATCH_FIELDS + MAX_FIELDS];
    guint n_fields;
    char bytes[BATCH_BYTES]; /* their texts */
    size_t n_bytes;
    GSList *spilled; /* texts that found no room there */
} Batch;

typedef struct {
    Trace *trace;
    HlJson *json;
    Batch *batches;
    Batch *batch; /* at hand */
    HlRing *ring;
} Reader;

/* --- Values --- */

double trace_parse_number(const char *text)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

double trace_read_number(HlJson *json)
{
    return trace_parse_number(hl_json_read_text(json));
}

/* Digits, with perhaps a point among them. A double has no room for the nanoseconds of a time since
 * 1970. */
static int64_t parse_plain_time(const char *text)
{
    int64_t time = 0;
    const char *at = text;
    for (; g_ascii_isdigit(*at) && (double)time < V8_MAX_MICROSECONDS; at++)
        time = time * 10 + (*at - '0');
    if (at == text || (double)time >= V8_MAX_MICROSECONDS)
        return NO_TIME;
    at += *at == '.';
    for (int i = 0; i < 3; i++)
        time = time * 10 + (g_ascii_isdigit(*at) ? *at++ - '0' : 0);
    time += *at >= '5';
    while (g_ascii_isdigit(*at))
        at++;
    return *at ? NO_TIME : time;
}

int64_t trace_read_time(HlJson *json)
{
    const char *text = hl_json_read_text(json);
    int64_t time_ns = parse_plain_time(text);
    double time_us = time_ns == NO_TIME ? trace_parse_number(text) : NAN;
    if (!(fabs(time_us) < V8_MAX_MICROSECONDS))
        return time_ns;
    return (int64_t)time_us * 1000 + llround((time_us - trunc(time_us)) * 1000);
}

const char *trace_next_key(HlJson *json)
{
    const char *key = hl_json_next_key(json);
    while (key && hl_json_peek(json) == HL_JSON_NULL)
        key = hl_json_next_key(json);
    return key;
}

/* --- Batches --- */

static void take_batch(void *data, guint index, guint thread)
{
    const Reader *self = data;
    Batch *batch = &self->batches[index];
    for (Event *event = batch->events; event < batch->events + batch->n_events; event++) {
        trace_take_event(self->trace, event);
        g_clear_pointer(&event->chunk, v8_profile_free);
    }
    g_slist_free_full(g_steal_pointer(&batch->spilled), g_free);
    batch->n_events = batch->n_fields = 0;
    batch->n_bytes = 0;
}

static const char *hold(Reader *self, const char *text, size_t length)
{
    Batch *batch = self->batch;
    if (G_UNLIKELY(length >= BATCH_BYTES - batch->n_bytes)) {
        batch->spilled = g_slist_prepend(batch->spilled, g_strndup(text, length));
        return batch->spilled->data;
    }
    char *copy = memcpy(batch->bytes + batch->n_bytes, text, length);
    copy[length] = '\0';
    batch->n_bytes += length + 1;
    return copy;
}

/* --- Events --- */

static void read_field(Reader *self, Event *event, const char *key)
{
    const char *name = hold(self, key, strlen(key)); /* reading an object reads other keys */
    const char *text = hl_json_read_text(self->json);
    if (*name == 's' && g_str_equal(name, "startTime"))
        event->start_us = trace_parse_number(text);
    size_t length = strlen(text);
    g_autofree char *shortened = NULL;
    if (length > MAX_FIELD_BYTES) {
        const char *cut = g_utf8_find_prev_char(text, text + MAX_FIELD_BYTES + 1);
        g_autofree char *start = g_strndup(text, cut ? (gsize)(cut - text) : MAX_FIELD_BYTES);
        shortened = g_strconcat(start, "…", NULL);
        text = shortened;
        length = strlen(text);
    }
    if (event->n_fields < MAX_FIELDS)
        event->fields[event->n_fields++] = (HlField){name, hold(self, text, length)};
}

static V8Profile *get_chunk(Reader *self, Event *event)
{
    if (!event->chunk) {
        hl_ring_wait(self->ring); /* until the next turn, this thread may use the builder */
        event->chunk = v8_profile_new(self->trace->functions);
    }
    return event->chunk;
}

/* The phase may come after the arguments. */
static bool may_be_chunk(const Event *event)
{
    return event->phase == 'P' || event->chunk;
}

/* Chrome puts most of what an event says one level down, under "data". Some writers give a chunk's
 * "timeDeltas" both there and inside its profile. */
static void read_data(Reader *self, Event *event)
{
    for (const char *key; (key = hl_json_next_key(self->json));) {
        if (g_str_equal(key, "cpuProfile") && hl_json_enter_object(self->json))
            v8_profile_read(get_chunk(self, event), self->json);
        else if (g_str_equal(key, "timeDeltas"))
            hl_json_append_numbers(self->json, g_array_set_size(get_chunk(self, event)->deltas, 0));
        else if (g_str_equal(key, "lines") && may_be_chunk(event) &&
                 hl_json_peek(self->json) == HL_JSON_ARRAY)
            hl_json_append_numbers(self->json, get_chunk(self, event)->lines);
        else if (hl_json_peek(self->json) != HL_JSON_NONE)
            read_field(self, event, key);
    }
}

static void read_arguments(Reader *self, Event *event)
{
    for (const char *key; (key = hl_json_next_key(self->json));) {
        if (g_str_equal(key, "data") && hl_json_peek(self->json) == HL_JSON_OBJECT) {
            hl_json_enter_object(self->json);
            read_data(self, event);
        } else {
            read_field(self, event, key);
        }
    }
}

#define KEY(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

/* The keys that matter have at most four letters. Any other gives 0. */
static uint32_t pack_key(const char *key)
{
    uint32_t packed = 0;
    for (int i = 0; key[i]; i++) {
        if (i == 4)
            return 0;
        packed |= (uint32_t)(uint8_t)key[i] << 8 * i;
    }
    return packed;
}

static const char *read_text(Reader *self)
{
    const char *text = hl_json_read_text(self->json);
    return hold(self, text, strlen(text));
}

static void read_member(Reader *self, Event *event, const char *key)
{
    HlJson *json = self->json;
    switch (pack_key(key)) {
    case KEY('n', 'a', 'm', 'e'):
        event->name = read_text(self);
        break;
    case KEY('c', 'a', 't', 0):
        event->category = read_text(self);
        break;
    case KEY('p', 'i', 'd', 0):
        event->pid = read_text(self);
        break;
    case KEY('t', 'i', 'd', 0):
        event->tid = read_text(self);
        break;
    case KEY('s', 'f', 0, 0):
        event->frame = read_text(self);
        break;
    case KEY('p', 'h', 0, 0):
        event->phase = *hl_json_read_text(json);
        break;
    case KEY('t', 's', 0, 0):
        event->time_ns = trace_read_time(json);
        break;
    case KEY('d', 'u', 'r', 0):
        event->duration_ns = trace_read_time(json);
        event->duration_ns = MAX(event->duration_ns, -1);
        break;
    case KEY('i', 'd', 0, 0):
    case KEY('i', 'd', '2', 0):
        event->id = read_text(self);
        event->is_global = !g_str_has_prefix(event->id, "{\"local\"");
        break;
    case KEY('a', 'r', 'g', 's'):
        if (hl_json_enter_object(json))
            read_arguments(self, event);
        break;
    default:
        break;
    }
}

/* Returns whether it is whole. */
static bool read_event(Reader *self)
{
    Batch *batch = self->batch;
    Event *event = &batch->events[batch->n_events];
    *event = (Event){.name = "",
                     .time_ns = NO_TIME,
                     .duration_ns = NO_TIME,
                     .fields = batch->fields + batch->n_fields,
                     .start_us = NAN};
    for (const char *key; (key = trace_next_key(self->json));)
        read_member(self, event, key);
    if (!hl_json_check(self->json, NULL)) {
        g_clear_pointer(&event->chunk, v8_profile_free);
        return false;
    }
    batch->n_fields += event->n_fields;
    if (++batch->n_events == BATCH_EVENTS || batch->n_fields >= BATCH_FIELDS || batch->spilled ||
        event->chunk)
        self->batch = &self->batches[hl_ring_turn(self->ring)];
    return true;
}

uint64_t trace_read_events(Trace *trace)
{
    if (!hl_json_enter_array(trace->json))
        return 0;
    g_autofree Batch *batches = g_new0(Batch, N_BATCHES);
    Reader self = {trace, trace->json, batches, batches};
    self.ring =
        hl_ring_new(&(HlRingPlan){sizeof(HlRingPlan), N_BATCHES, 1, take_batch, .data = &self});
    uint64_t end = 0;
    while (hl_json_next_item(self.json)) {
        if (hl_json_enter_object(self.json) && read_event(&self))
            end = hl_json_get_offset(self.json);
    }
    hl_ring_turn(self.ring);
    hl_ring_free(self.ring);
    return end;
}
