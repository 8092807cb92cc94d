/* Collects the log of events, pairs each Start with its Stop, and makes markers of them. */
#include "model/builder-private.h"
#include "model/byte-heap.h"
#include "model/event-log.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/keyed-table.h>

enum {
    MAX_FORMS = 1 << 18,
    MAX_BYTES_OF_LAYOUTS = 64 << 20, /* past it, events show their bytes */
    MAX_EVENT_BYTES = 16 << 20,
};

/* An event that pairs up, or becomes a marker. */
typedef struct {
    uint64_t activity;
    HlEventId event;
    uint32_t other; /* the edge that it pairs with, or HL_NONE */
    uint32_t outer; /* the Start that was open before it, or HL_NONE */
} Edge;

struct HlLogging {
    HlByteHeap *heap;
    HlVector edges;
    size_t layout_bytes;
};

static HlEventStore *get_store(HlBuilder *builder)
{
    if (!builder->profile->events) {
        builder->profile->events = hl_event_store_new();
        builder->logging = g_memdup2(&(HlLogging){hl_byte_heap_new()}, sizeof(HlLogging));
    }
    return builder->profile->events;
}

void hl_logging_free(HlLogging *self)
{
    hl_byte_heap_free(self->heap);
    hl_vector_clear(&self->edges);
    g_free(self);
}

bool hl_builder_offer_events(HlBuilder *builder)
{
    get_store(builder)->log.is_unread = builder->depth != HL_READ_EVENTS;
    return builder->depth == HL_READ_EVENTS;
}

bool hl_builder_wants_only_samples(HlBuilder *builder)
{
    return builder->depth == HL_READ_SAMPLES;
}

const HlEventDescription *hl_builder_describe_event(HlBuilder *builder, const char *provider,
                                                    uint32_t id, uint32_t version,
                                                    const char **name)
{
    const HlEventDescription *best = NULL;
    for (guint i = 0; builder->decoders && i < builder->decoders->len && !best; i++) {
        const HlEventDecoder *decoder = builder->decoders->pdata[i];
        if (g_ascii_strcasecmp(decoder->provider, provider) != 0 &&
            g_ascii_strcasecmp(decoder->guid ? decoder->guid : decoder->provider, provider) != 0)
            continue;
        *name = decoder->provider;
        for (const HlEventDescription *at = decoder->events; at->name; at++) {
            if (at->id == id && at->version <= version && (!best || at->version > best->version))
                best = at;
        }
    }
    return best;
}

static const char *name_span(HlBuilder *builder, const HlEventForm *form, const char *name)
{
    const char *ending = form->phase == HL_EVENT_START ? "Start" : "Stop";
    if (form->span || !g_str_has_suffix(name, ending))
        return form->span ? hl_builder_intern(builder, form->span) : name;
    size_t length = strlen(name) - strlen(ending);
    length -= length > 0 && strchr("/_ .", name[length - 1]);
    g_autofree char *span = g_strndup(name, length);
    return hl_builder_intern(builder, length > 0 ? span : form->provider);
}

HlEventFormId hl_builder_add_event_form(HlBuilder *builder, const HlEventForm *form)
{
    HlEventStore *store = get_store(builder);
    HlEventForm copy;
    hl_struct_copy(&copy, sizeof copy, form);
    copy.provider = hl_builder_intern(builder, copy.provider ? copy.provider : "");
    const char *name = hl_builder_intern(builder, copy.name ? copy.name : "");
    if (store->forms->len == MAX_FORMS) {
        hl_builder_fail(builder, HL_ERROR_LIMIT,
                        _("It has more than 262,144 kinds of event, which is the limit."));
        return HL_NONE;
    }
    size_t size = copy.layout ? strlen(copy.layout) : 0;
    builder->logging->layout_bytes += size;
    if (!copy.layout || size > HL_MAX_LAYOUT_BYTES ||
        builder->logging->layout_bytes > MAX_BYTES_OF_LAYOUTS)
        copy.layout = "bytes:byte[*]";
    HlFormRow row = {hl_event_store_add_kind(store, copy.provider, name),
                     hl_builder_intern(builder, copy.layout),
                     copy.pointer_size,
                     hl_layout_new(copy.layout, copy.pointer_size),
                     copy.phase,
                     copy.marking,
                     name_span(builder, &copy, name)};
    for (uint32_t index = row.layout->first; index != HL_NONE;) {
        const HlLayoutNode *node = hl_layout_get_node(row.layout, index);
        if (node->name)
            hl_event_store_add_field(store, row.kind,
                                     (HlEventField){hl_builder_intern(builder, node->name),
                                                    hl_layout_node_get_type(node), node->unit});
        index = node->next;
    }
    return g_array_append_val(store->forms, row)->len - 1;
}

bool hl_builder_check_task(HlBuilder *builder, HlProcessId *process, HlThreadId thread)
{
    const HlProfile *profile = builder->profile;
    if (thread == HL_NONE)
        return *process == HL_NONE ||
               hl_builder_check_id(builder, *process, profile->processes.count);
    if (hl_builder_check_id(builder, thread, profile->threads.count))
        *process = hl_profile_get_thread(profile, thread)->process;
    return !builder->error;
}

void hl_builder_add_event(HlBuilder *builder, const HlLoggedEvent *event)
{
    HlEventStore *store = get_store(builder);
    HlLoggedEvent copy;
    hl_struct_copy(&copy, sizeof copy, event);
    if (builder->error || !hl_builder_check_id(builder, copy.form, store->forms->len) ||
        !hl_builder_check_task(builder, &copy.process, copy.thread) ||
        (copy.stack != HL_NONE &&
         !hl_builder_check_id(builder, copy.stack, builder->n_stack_handles)) ||
        !hl_builder_check_times(builder, copy.time_ns, copy.duration_ns))
        return;
    const HlFormRow *form = &g_array_index(store->forms, HlFormRow, copy.form);
    if (form->phase != HL_EVENT_INSTANT || form->marking == HL_MARK_ALL)
        hl_builder_append(builder, &builder->logging->edges,
                          &(Edge){copy.activity, store->place.count, HL_NONE, HL_NONE},
                          sizeof(Edge));
    HlEventHead head = {copy.form, (uint32_t)MIN(copy.bytes.left, MAX_EVENT_BYTES)};
    uint64_t place = hl_byte_heap_append(builder->logging->heap, &head, sizeof head);
    if (head.size > 0)
        hl_byte_heap_append(builder->logging->heap, copy.bytes.at, head.size);
    if (!hl_event_store_append(store, &copy, form->kind, place) && !builder->error)
        hl_fail_memory(&builder->error);
}

/* --- At the end --- */

typedef struct {
    HlRowKey key;
    uint32_t innermost; /* the edge that is open, plus 1 */
} Nest;

static const HlFormRow *get_form(const HlEventStore *store, HlEventId event)
{
    return hl_event_store_get_bytes(store, event, &(HlCursor){0});
}

static const char *get_provider(const HlEventStore *store, const HlFormRow *form)
{
    return ((const HlEventKind *)store->kinds->pdata[form->kind])->provider;
}

static void pair(HlEventStore *store, Edge *edges, uint32_t index, GHashTable *nests)
{
    HlEventId event = edges[index].event;
    const HlFormRow *form = get_form(store, event);
    HlRowKey key = HL_ROW_KEY((uintptr_t)get_provider(store, form), (uintptr_t)form->span,
                              edges[index].activity ? edges[index].activity | UINT64_C(1) << 63
                                                    : HL_AT(&store->thread, HlThreadId, event));
    if (form->phase == HL_EVENT_START) {
        Nest *nest = hl_keyed_table_ensure(nests, key, sizeof *nest);
        edges[index].outer = nest->innermost - 1;
        nest->innermost = index + 1;
        return;
    }
    Nest *nest = form->phase == HL_EVENT_STOP ? hl_keyed_table_find(nests, key) : NULL;
    if (!nest)
        return;
    Edge *start = &edges[nest->innermost - 1];
    start->other = index;
    edges[index].other = nest->innermost - 1;
    HL_AT(&store->duration_ns, int64_t, start->event) =
        HL_AT(&store->time_ns, int64_t, event) - HL_AT(&store->time_ns, int64_t, start->event);
    nest->innermost = start->outer + 1;
    if (nest->innermost == 0)
        g_hash_table_remove(nests, nest);
}

typedef struct {
    HlBuilder *builder;
    const HlEventStore *store;
    HlEventReader *readers[2]; /* for a Start and its Stop */
    GArray *fields;
    GArray *numbers;
} Marking;

/* A Stop's field is left out if it repeats the Start's. */
static void add_fields(Marking *self, HlEventId event, bool is_stop)
{
    uint32_t count = 0;
    const HlValue *values =
        hl_event_reader_read(self->readers[is_stop], &self->store->log, event, &count);
    for (const HlValue *value = values; value < values + count; value++) {
        const HlValue *earlier =
            is_stop ? hl_event_reader_find(self->readers[0], value->key) : NULL;
        if (earlier && g_str_equal(earlier->text, value->text))
            continue;
        g_autofree char *renamed = earlier ? g_strconcat("Stop.", value->key, NULL) : NULL;
        HlField field = {renamed ? hl_builder_intern(self->builder, renamed) : value->key,
                         value->text};
        HlFieldNumber number = {hl_value_type_is_number(value->type), value->unit, value->real};
        g_array_append_val(self->fields, field);
        g_array_append_val(self->numbers, number);
    }
}

static void mark(Marking *self, const Edge *edges, const Edge *edge)
{
    const HlEventStore *store = self->store;
    const HlFormRow *form = get_form(store, edge->event);
    bool is_span = edge->other != HL_NONE;
    int64_t start_ns = HL_AT(&store->time_ns, int64_t, edge->event);
    HlTimeRange time = {MAX(start_ns, self->builder->first_ns),
                        MIN(start_ns + MAX(HL_AT(&store->duration_ns, int64_t, edge->event), 0),
                            self->builder->last_ns)};
    HlThreadId thread = HL_AT(&store->thread, HlThreadId, edge->event);
    if (form->marking < (is_span ? HL_MARK_SPANS : HL_MARK_ALL) || thread == HL_NONE ||
        (is_span && form->phase == HL_EVENT_STOP) || time.end_ns < time.start_ns)
        return;
    g_array_set_size(self->fields, 0);
    g_array_set_size(self->numbers, 0);
    add_fields(self, edge->event, false);
    if (is_span)
        add_fields(self, edges[edge->other].event, true);
    const HlEventKind *kind = store->kinds->pdata[form->kind];
    hl_builder_add_marker(
        self->builder,
        &(HlMarker){sizeof(HlMarker), is_span ? form->span : kind->name, time, thread,
                    hl_builder_add_category(self->builder, kind->provider), self->fields->len,
                    (const void *)self->fields->data, (const void *)self->numbers->data, true,
                    HL_AT(&store->stack, HlStackHandle, edge->event)});
}

static bool settle_edges(HlBuilder *builder, HlEventStore *store, HlVector *vector)
{
    g_autofree int64_t *times = HL_TRY_ARRAY(int64_t, vector->count);
    for (uint32_t i = 0; times && i < vector->count; i++)
        times[i] = HL_AT(&store->time_ns, int64_t, HL_AT(vector, Edge, i).event);
    g_autofree uint32_t *order =
        times ? hl_sort_order(times, vector->count, builder->cancellable) : NULL;
    if (!order)
        return false;
    g_autoptr(GHashTable) nests = hl_keyed_table_new(NULL);
    for (uint32_t i = 0; i < vector->count; i++)
        pair(store, vector->data, order[i], nests);

    g_autoptr(HlEventReader) starts = hl_event_reader_new();
    g_autoptr(HlEventReader) stops = hl_event_reader_new();
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(HlField));
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(HlFieldNumber));
    Marking marking = {builder, store, {starts, stops}, fields, numbers};
    for (uint32_t i = 0; i < vector->count && !builder->error; i++)
        mark(&marking, vector->data, &HL_AT(vector, Edge, order[i]));
    return true;
}

bool hl_builder_finish_events(HlBuilder *builder)
{
    HlEventStore *store = builder->profile->events;
    if (!store || builder->error)
        return true;
    store->bytes = hl_byte_heap_seal(builder->logging->heap, &builder->error);
    if (!store->bytes)
        return true;
    bool has_no_time = builder->first_ns > builder->last_ns;
    for (uint32_t i = 0; has_no_time && i < store->time_ns.count; i++)
        hl_builder_include_time(builder, HL_AT(&store->time_ns, int64_t, i));
    if (!settle_edges(builder, store, &builder->logging->edges))
        return false;
    if (store->log.is_unread) {
        hl_event_store_free(store);
        store = builder->profile->events = hl_event_store_new();
        store->log.is_unread = true;
    }
    if (!hl_event_store_sort(store, builder->cancellable))
        return false;
    hl_event_store_finish(store);
    return true;
}
