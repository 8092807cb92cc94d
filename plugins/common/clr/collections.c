/* See collections.h. One collection writes, in this order:
 *
 *     pause begins, start, a history for each heap, end, statistics, pause ends
 *
 * A background collection outlasts its pause, and others may start and end within it. */
#include "collections.h"

#include "fields.h"
#include "windows-values.h"

/* No heap is this large, so sums of a few sizes cannot overflow. */
#define MAX_HEAP_BYTES (UINT64_C(1) << 56)

enum {
    SUSPEND_FOR_GC = 1,
    SUSPEND_TO_PREPARE_GC = 6,

    N_GENERATIONS = 4,            /* 0, 1, 2 and large objects */
    STATISTICS_MIDDLE_BYTES = 30, /* between those and the pinned heap */

    FIRST_READABLE_HISTORY = 3, /* earlier versions differ between builds of the runtime */
    HISTORY_HEAD_POINTERS = 7,
    HISTORY_HEAD_BYTES = 26, /* besides those */
    HISTORY_GENERATION_POINTERS = 10,
};

/* What one event says. */
typedef struct {
    int64_t time_ns;
    HlProcessId process;
    HlThreadId thread;
    ClrMeaning meaning;
    uint32_t number;
    uint32_t generation;
    uint32_t reason;
    uint32_t type;
    uint64_t size;
    uint64_t promoted;
} Step;

/* A collection, by process and number, or a pause, by thread. */
typedef struct {
    HlRowKey key;
    bool is_open;
    Step start;
} Span;

/* By process. */
typedef struct {
    HlRowKey key;
    bool has_heap;
    HlCounterId heap;
    Span *last_pause;
    uint64_t history_bytes; /* of the collection that is about to end, or 0 */

    /* A collection that waits for its statistics. */
    bool is_due;
    Step start;
    Step end;
    uint64_t size_before;
} Runtime;

struct ClrCollections {
    GArray *steps;
    GByteArray *is_other_pause; /* by thread: its open pause is not the collector's */

    HlBuilder *builder;
    const ClrActivityOptions *options;
    GHashTable *spans;
    GHashTable *runtimes;
};

ClrCollections *clr_collections_new(void)
{
    ClrCollections *self = g_new(ClrCollections, 1);
    *self =
        (ClrCollections){g_array_new(FALSE, FALSE, sizeof(Step)), g_byte_array_new(),
                         .spans = hl_keyed_table_new(NULL), .runtimes = hl_keyed_table_new(NULL)};
    return self;
}

void clr_collections_free(ClrCollections *collections)
{
    g_array_unref(collections->steps);
    g_byte_array_unref(collections->is_other_pause);
    g_hash_table_unref(collections->spans);
    g_hash_table_unref(collections->runtimes);
    g_free(collections);
}

/* --- Payloads --- */

static void read_collection(ClrEvent *event, Step *step)
{
    HlCursor *payload = &event->payload;
    step->number = hl_cursor_u32(payload);
    if (event->meaning.phase == CODE_ENDS) {
        step->generation = hl_cursor_u16(payload);
        return;
    }
    if (event->version >= 1)
        hl_cursor_u32(payload); /* the generation, which the end gives too */
    step->reason = hl_cursor_u32(payload);
    step->type = event->version >= 1 ? hl_cursor_u32(payload) : 0;
}

/* The sample profiler pauses the runtime a thousand times a second. Those are not kept. */
static bool read_pause(ClrCollections *self, ClrEvent *event, Step *step)
{
    while (self->is_other_pause->len <= event->thread)
        g_byte_array_append(self->is_other_pause, &(guint8){false}, 1);
    guint8 *is_other = &self->is_other_pause->data[event->thread];
    if (event->meaning.phase == CODE_ENDS) {
        bool is_kept = !*is_other;
        *is_other = false;
        return is_kept;
    }
    step->reason = hl_cursor_u16(&event->payload);
    *is_other = step->reason != SUSPEND_FOR_GC && step->reason != SUSPEND_TO_PREPARE_GC;
    return !*is_other;
}

static void add_size(uint64_t *sum, HlCursor *payload, size_t width)
{
    uint64_t size = win_read_pointer(payload, width);
    payload->failed |= size > MAX_HEAP_BYTES || *sum > MAX_HEAP_BYTES;
    *sum += size;
}

static void read_statistics(ClrEvent *event, Step *step)
{
    for (int i = 0; i < N_GENERATIONS + (event->version >= 2); i++) {
        if (i == N_GENERATIONS)
            hl_cursor_take(&event->payload, STATISTICS_MIDDLE_BYTES);
        add_size(&step->size, &event->payload, sizeof(uint64_t));
        add_size(&step->promoted, &event->payload, sizeof(uint64_t));
    }
}

/* Each generation's row begins with its size before the collection. */
static void read_history(ClrEvent *event, Step *step)
{
    HlCursor *payload = &event->payload;
    size_t width = event->pointer_size;
    hl_cursor_take(payload, HISTORY_HEAD_BYTES + HISTORY_HEAD_POINTERS * width);
    for (uint32_t left = hl_cursor_u32(payload); left > 0 && !payload->failed; left--) {
        add_size(&step->size, payload, width);
        hl_cursor_take_array(payload, HISTORY_GENERATION_POINTERS - 1, width);
    }
}

void clr_collections_add(ClrCollections *collections, ClrEvent *event)
{
    Step step = {event->time_ns, event->process, event->thread, event->meaning};
    ClrKind kind = event->meaning.kind;
    if (kind == CLR_COLLECTION)
        read_collection(event, &step);
    else if (kind == CLR_HEAP_STATISTICS)
        read_statistics(event, &step);
    else if (kind == CLR_HEAP_HISTORY && event->version >= FIRST_READABLE_HISTORY)
        read_history(event, &step);
    else if (kind != CLR_PAUSE || !read_pause(collections, event, &step))
        return;
    if (!event->payload.failed)
        g_array_append_val(collections->steps, step);
}

/* --- Markers --- */

static const char *pick(const char *const *names, size_t count, uint32_t value)
{
    return value < count ? names[value] : "other";
}

#define PICK(names, value) pick(names, G_N_ELEMENTS(names), value)

static HlMarker describe(const char *name, const Step *start, const Step *end)
{
    return (HlMarker){.name = name,
                      .time = {start->time_ns, end->time_ns},
                      .thread = start->thread,
                      .category = HL_CATEGORY_GC};
}

/* Adds the marker of the collection that ended last, if that is still due. */
static void settle(const ClrCollections *self, Runtime *runtime, const Step *statistics)
{
    static const char *const reasons[] = {
        "small allocation",
        "induced",
        "low memory",
        "empty",
        "large allocation",
        "small heap full",
        "large heap full",
        "induced, not forced",
        "stress",
        "induced by low memory",
        "induced, compacting",
    };
    static const char *const types[] = {"blocking", "background", "foreground"};
    const Step *start = &runtime->start;
    if (!runtime->is_due)
        return;
    runtime->is_due = false;
    ClrFields fields = {0};
    clr_add_number(&fields, "generation", HL_UNIT_COUNT, runtime->end.generation);
    clr_add_text(&fields, "reason", PICK(reasons, start->reason));
    clr_add_text(&fields, "type", PICK(types, start->type));
    clr_add_number(&fields, "number", HL_UNIT_COUNT, start->number);
    if (runtime->size_before)
        clr_add_number(&fields, "heap before", HL_UNIT_BYTES, runtime->size_before);
    if (statistics) {
        clr_add_number(&fields, "heap after", HL_UNIT_BYTES, statistics->size);
        clr_add_number(&fields, "promoted", HL_UNIT_BYTES, statistics->promoted);
    }
    clr_add_marker(self->builder, describe("GC", start, &runtime->end), &fields);
}

static void apply_collection(const ClrCollections *self, Runtime *runtime, const Step *step)
{
    settle(self, runtime, NULL);
    Span *span = hl_keyed_table_ensure(
        self->spans, HL_ROW_KEY(CLR_COLLECTION, step->process, step->number), sizeof *span);
    if (step->meaning.phase == CODE_ENDS) {
        runtime->is_due = span->is_open;
        runtime->start = span->start;
        runtime->end = *step;
        runtime->size_before = runtime->history_bytes;
        g_hash_table_remove(self->spans, &span->key);
    } else if (!span->is_open || span->start.thread != step->thread) {
        *span = (Span){span->key, true, *step}; /* .NET Framework 4.5.2 writes each start twice */
    }
    runtime->history_bytes = 0;
}

static void apply_pause(const ClrCollections *self, Runtime *runtime, const Step *step)
{
    Span *span =
        hl_keyed_table_ensure(self->spans, HL_ROW_KEY(CLR_PAUSE, step->thread), sizeof *span);
    if (step->meaning.phase == CODE_BEGINS) {
        *span = (Span){span->key, true, *step};
        runtime->last_pause = span;
        return;
    }

    /* The server GC can end a pause on another of its threads. */
    span = span->is_open ? span : runtime->last_pause;
    if (!span || !span->is_open)
        return;
    span->is_open = false;
    const Step *start = &span->start;
    HlMarker marker = describe("GC Pause", start, step);
    const ClrActivityOptions *options = self->options;
    if (options->may_hide_events && options->may_hide_events(options->data, marker.time))
        return;
    if (options->pauses)
        clr_pauses_add(options->pauses, step->process, marker.time);
    ClrFields fields = {0};
    clr_add_text(&fields, "reason", start->reason == SUSPEND_FOR_GC ? "collection" : "preparation");
    clr_add_marker(self->builder, marker, &fields);
}

static void apply_statistics(const ClrCollections *self, Runtime *runtime, const Step *step)
{
    settle(self, runtime, step);
    if (!runtime->has_heap)
        runtime->heap =
            hl_builder_add_counter(self->builder, step->process, "GC Heap", HL_UNIT_BYTES);
    runtime->has_heap = true;
    hl_builder_add_counter_value(self->builder, runtime->heap, step->time_ns, (int64_t)step->size);
}

static int compare_times(const void *left, const void *right)
{
    const Step *a = left;
    const Step *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* Says whether a pause is under way. After the last event, one that has no end does not count. */
static void note_open_pause(const ClrCollections *self, const Runtime *runtime, bool is_last)
{
    const Span *span = runtime->last_pause;
    if (self->options->pauses && span)
        clr_pauses_add(self->options->pauses, span->start.process,
                       span->is_open && !is_last ? (HlTimeRange){span->start.time_ns, HL_TIME_MAX}
                                                 : (HlTimeRange){0});
}

void clr_collections_flush(ClrCollections *collections, HlBuilder *builder,
                           const ClrActivityOptions *options, int64_t until_ns)
{
    collections->builder = builder;
    collections->options = options;
    g_array_sort(collections->steps, compare_times);
    const Step *steps = (const void *)collections->steps->data;
    guint count = 0;
    for (; count < collections->steps->len && steps[count].time_ns <= until_ns; count++) {
        const Step *step = &steps[count];
        Runtime *runtime = hl_keyed_table_ensure(collections->runtimes, HL_ROW_KEY(step->process),
                                                 sizeof *runtime);
        if (step->meaning.kind == CLR_COLLECTION)
            apply_collection(collections, runtime, step);
        else if (step->meaning.kind == CLR_PAUSE)
            apply_pause(collections, runtime, step);
        else if (step->meaning.kind == CLR_HEAP_STATISTICS)
            apply_statistics(collections, runtime, step);
        else
            runtime->history_bytes = MIN(runtime->history_bytes + step->size, MAX_HEAP_BYTES);
    }
    if (count > 0)
        g_array_remove_range(collections->steps, 0, count);

    GHashTableIter runtimes;
    g_hash_table_iter_init(&runtimes, collections->runtimes);
    for (void *runtime; g_hash_table_iter_next(&runtimes, NULL, &runtime);) {
        note_open_pause(collections, runtime, until_ns == HL_TIME_MAX);
        if (until_ns == HL_TIME_MAX)
            settle(collections, runtime, NULL);
    }
}
