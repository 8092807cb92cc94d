/* See activity.h. This file has what begins and ends on one thread. */
#include "activity.h"

#include "allocations.h"
#include "collections.h"
#include "fields.h"
#include "payloads.h"
#include "windows-values.h"

#include <hotloupe/texts.h>

enum {
    NATIVE_LOCK = 1
};

/* A compilation, by its thread and method, or a wait for a lock, by its thread. */
typedef struct {
    HlRowKey key;
    bool is_open;
    int64_t start_ns;
    HlStackHandle stack;
    HlFrameId *frames; /* see ClrEvent */
    size_t n_frames;
    uint32_t il_size;
    bool is_native;
    uint64_t owner_tid; /* of the lock, or 0 */
} Span;

struct ClrActivity {
    HlBuilder *builder;
    ClrActivityOptions options;
    GHashTable *spans;
    ClrCollections *collections;
    ClrAllocations *allocations;
    HlTexts *encoded_texts; /* most exceptions are like an earlier one */
    GPtrArray *texts;
    HlMetricId metric;
};

static void clear_span(void *span)
{
    g_free(((Span *)span)->frames);
}

ClrActivity *clr_activity_new(HlBuilder *builder, const ClrActivityOptions *options)
{
    ClrActivity *self = g_new(ClrActivity, 1);
    *self = (ClrActivity){builder,
                          *options,
                          hl_keyed_table_new(clear_span),
                          clr_collections_new(),
                          clr_allocations_new(),
                          hl_texts_new(),
                          g_ptr_array_new_with_free_func(g_free),
                          HL_NONE};
    if (!options->shared_metric)
        self->options.shared_metric = &self->metric;
    return self;
}

void clr_activity_free(ClrActivity *activity)
{
    g_hash_table_unref(activity->spans);
    clr_collections_free(activity->collections);
    clr_allocations_free(activity->allocations);
    hl_texts_free(activity->encoded_texts);
    g_ptr_array_unref(activity->texts);
    g_free(activity);
}

static Span *open_span(ClrActivity *self, HlRowKey key, const ClrEvent *event)
{
    Span *span = hl_keyed_table_ensure(self->spans, key, sizeof *span);
    clear_span(span);
    *span = (Span){key,
                   true,
                   event->time_ns,
                   event->stack,
                   g_memdup2(event->frames, event->n_frames * sizeof *event->frames),
                   event->n_frames};
    return span;
}

/* NULL unless it is open, and sure to end with this event. */
static const Span *close_span(ClrActivity *self, HlRowKey key, const ClrEvent *event)
{
    Span *span = hl_keyed_table_find(self->spans, key);
    if (!span || !span->is_open)
        return NULL;
    span->is_open = false;
    if (span->frames)
        span->stack = hl_builder_add_stack(self->builder, HL_NONE, span->frames, span->n_frames,
                                           HL_LEAF_FIRST);
    g_clear_pointer(&span->frames, g_free);
    const ClrActivityOptions *options = &self->options;
    HlTimeRange time = {span->start_ns, event->time_ns};
    return options->may_hide_events && options->may_hide_events(options->data, time) ? NULL : span;
}

static HlMarker describe(const char *name, HlCategoryId category, const Span *span,
                         const ClrEvent *end)
{
    return (HlMarker){.name = name,
                      .time = {span->start_ns, end->time_ns},
                      .thread = end->thread,
                      .category = category,
                      .has_stack = true,
                      .stack = span->stack};
}

static void add_compilation(ClrActivity *self, ClrEvent *event)
{
    ClrMethod method;
    if (!clr_parse_method(event->meaning.kind, &event->payload, &method))
        return;
    HlRowKey key = HL_ROW_KEY(CLR_METHOD, event->thread, method.id);
    if (event->meaning.kind == CLR_JIT_START) {
        open_span(self, key, event)->il_size = method.size;
        return;
    }
    const Span *span = close_span(self, key, event);
    if (!span)
        return;
    g_autofree char *name = clr_spell_method(&method);
    ClrFields fields = {0};
    clr_add_text(&fields, "method", name);
    clr_add_number(&fields, "il bytes", HL_UNIT_BYTES, span->il_size);
    clr_add_number(&fields, "code bytes", HL_UNIT_BYTES, method.size);
    if (clr_get_tier(&method))
        clr_add_text(&fields, "tier", clr_get_tier(&method));
    clr_add_marker(self->builder, describe("JIT", HL_CATEGORY_JIT, span, event), &fields);
}

static void begin_contention(ClrActivity *self, HlRowKey key, ClrEvent *event)
{
    HlCursor *payload = &event->payload;
    Span *span = open_span(self, key, event);
    if (event->version >= 1)
        span->is_native = hl_cursor_u8(payload) == NATIVE_LOCK;
    if (event->version >= 2) {
        hl_cursor_u16(payload);                                /* the runtime's instance */
        hl_cursor_take_array(payload, 2, event->pointer_size); /* the lock and its object */
        span->owner_tid = hl_cursor_u64(payload);
    }
    span->is_open = !payload->failed;
}

static void add_contention(ClrActivity *self, ClrEvent *event)
{
    HlRowKey key = HL_ROW_KEY(CLR_CONTENTION, event->thread);
    if (event->meaning.phase == CODE_BEGINS) {
        begin_contention(self, key, event);
        return;
    }
    const Span *span = close_span(self, key, event);
    if (!span)
        return;
    ClrFields fields = {0};
    clr_add_text(&fields, "lock", span->is_native ? "native" : "managed");
    char owner[24];
    g_snprintf(owner, sizeof owner, "%" G_GUINT64_FORMAT, span->owner_tid);
    if (span->owner_tid)
        clr_add_text(&fields, "owner thread", owner);
    clr_add_marker(self->builder, describe("Contention", HL_CATEGORY_RUNTIME, span, event),
                   &fields);
}

static const char *read_text(ClrActivity *self, HlCursor *payload)
{
    HlCursor units = hl_cursor_utf16(payload);
    if (units.left == 0)
        return "";
    uint32_t number = hl_texts_add(self->encoded_texts, (const char *)units.at, units.left);
    if (number == self->texts->len)
        g_ptr_array_add(self->texts, hl_utf16_decode(units));
    return self->texts->pdata[number];
}

static void add_exception(ClrActivity *self, ClrEvent *event)
{
    ClrFields fields = {0};
    if (event->version >= 1) {
        clr_add_text(&fields, "type", read_text(self, &event->payload));
        clr_add_text(&fields, "message", read_text(self, &event->payload));
    }
    Span instant = {.start_ns = event->time_ns, .stack = event->stack};
    if (!event->payload.failed)
        clr_add_marker(self->builder, describe("Exception", HL_CATEGORY_RUNTIME, &instant, event),
                       &fields);
}

void clr_activity_add(ClrActivity *activity, ClrEvent *event)
{
    if (event->thread == HL_NONE || event->process == HL_NONE)
        return; /* the builder has failed */
    switch (event->meaning.kind) {
    case CLR_JIT_START:
    case CLR_METHOD:
        add_compilation(activity, event);
        break;
    case CLR_CONTENTION:
        add_contention(activity, event);
        break;
    case CLR_EXCEPTION:
        add_exception(activity, event);
        break;
    case CLR_ALLOCATION_TICK:
    case CLR_ALLOCATION_SAMPLE:
        clr_allocations_add(activity->allocations, event, activity->options.thins_allocations);
        break;
    default:
        clr_collections_add(activity->collections, event);
    }
}

void clr_activity_flush_collections(ClrActivity *activity, int64_t until_ns)
{
    clr_collections_flush(activity->collections, activity->builder, &activity->options, until_ns);
}

void clr_activity_flush(ClrActivity *activity, int64_t until_ns)
{
    clr_activity_flush_collections(activity, until_ns);
    clr_allocations_flush(activity->allocations, activity->builder, &activity->options, until_ns);
}
