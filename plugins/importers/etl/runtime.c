/* See runtime.h. A marker is made of two records, and is left out if either is missing. */
#include "runtime.h"

#include "methods.h"
#include "tasks.h"
#include <hotloupe/keyed-table.h>

enum {
    N_GENERATIONS = 4,            /* 0, 1, 2 and large objects */
    STATISTICS_MIDDLE_BYTES = 30, /* between those and the pinned heap */
};

typedef enum {
    SPAN_GC,    /* by process and number */
    SPAN_PAUSE, /* by process and thread */
    SPAN_JIT,   /* by thread and method */
} SpanKind;

/* Something that began, by its kind and two ids. */
typedef struct {
    HlRowKey key;
    bool is_open;
    int64_t start_ns;
    HlThreadId thread;
    uint32_t reason;
    uint32_t gc_type;
    uint32_t il_size;
} Span;

/* By process. */
typedef struct {
    HlRowKey key;
    bool has_heap;
    HlCounterId heap;
    Span *last_pause;
} Runtime;

typedef struct {
    HlBuilder *builder;
    const EtlCoverage *coverage;
    GHashTable *spans;
    GHashTable *runtimes;
} Activity;

typedef struct {
    char text[24];
} Number;

static Number spell(uint32_t value)
{
    Number number;
    g_snprintf(number.text, sizeof number.text, "%u", value);
    return number;
}

static const char *pick(const char *const *names, size_t count, uint32_t value)
{
    return value < count ? names[value] : "other";
}

#define PICK(names, value) pick(names, G_N_ELEMENTS(names), value)

static const char *const gc_reasons[] = {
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
static const char *const gc_types[] = {"blocking", "background", "foreground"};
static const char *const tiers[] = {
    "unknown",
    "unoptimized",
    "optimized",
    "tier 0",
    "tier 1",
    "on-stack replacement",
    "tier 0, instrumented",
    "tier 1, instrumented",
};

static Runtime *get_runtime(Activity *activity, const EtlRecord *record, int64_t time_ns)
{
    HlProcessId process = etl_ensure_process(activity->builder, record->pid, time_ns);
    return hl_keyed_table_ensure(activity->runtimes, HL_ROW_KEY(process), sizeof(Runtime));
}

static Span *open_span(Activity *activity, HlRowKey key, const EtlRecord *record, int64_t time_ns)
{
    Span *span = hl_keyed_table_ensure(activity->spans, key, sizeof *span);
    *span = (Span){key, true, time_ns, etl_ensure_writer(activity->builder, record, time_ns)};
    return span;
}

static Span *find_open_span(Activity *activity, HlRowKey key)
{
    Span *span = hl_keyed_table_find(activity->spans, key);
    return span && span->is_open ? span : NULL;
}

static void close_span(Activity *activity, Span *span, int64_t end_ns, const char *name,
                       const HlField *fields, uint32_t n_fields)
{
    HlCategoryId category = span->key.numbers[0] == SPAN_JIT ? HL_CATEGORY_JIT : HL_CATEGORY_GC;
    HlMarker marker = {sizeof marker, name,  {span->start_ns, end_ns}, span->thread, category,
                       n_fields,      fields};
    /* Only a collection has a number that ties its end to its start. */
    if (span->key.numbers[0] == SPAN_GC ||
        !etl_coverage_may_hide_events(activity->coverage, marker.time))
        hl_builder_add_marker(activity->builder, &marker);
    span->is_open = false;
}

static void apply_gc(void *data, EtlRecord *record, int64_t time_ns)
{
    Activity *activity = data;
    HlCursor *payload = &record->payload;
    uint32_t number = hl_cursor_u32(payload);
    HlRowKey key = HL_ROW_KEY(SPAN_GC, record->pid, number);
    Span *span = find_open_span(activity, key);

    if (record->phase == ETL_BEGINS) {
        if (record->version >= 1)
            hl_cursor_u32(payload); /* the generation, which the end gives too */
        uint32_t reason = hl_cursor_u32(payload);
        uint32_t type = record->version >= 1 ? hl_cursor_u32(payload) : 0;
        /* .NET Framework 4.5.2 writes each start twice. */
        if (payload->failed ||
            (span && span->thread == etl_ensure_writer(activity->builder, record, time_ns)))
            return;
        span = open_span(activity, key, record, time_ns);
        span->reason = reason;
        span->gc_type = type;
        return;
    }
    Number generation = spell(hl_cursor_u16(payload));
    Number ordinal = spell(number);
    if (!span || payload->failed)
        return;
    const HlField fields[] = {
        {"generation", generation.text},
        {"reason", PICK(gc_reasons, span->reason)},
        {"type", PICK(gc_types, span->gc_type)},
        {"number", ordinal.text},
    };
    close_span(activity, span, time_ns, "GC", fields, G_N_ELEMENTS(fields));
}

static void apply_pause(void *data, EtlRecord *record, int64_t time_ns)
{
    Activity *activity = data;
    Runtime *runtime = get_runtime(activity, record, time_ns);
    HlRowKey key = HL_ROW_KEY(SPAN_PAUSE, record->pid, record->tid);
    if (record->phase == ETL_BEGINS) {
        runtime->last_pause = open_span(activity, key, record, time_ns);
        runtime->last_pause->reason = hl_cursor_u16(&record->payload);
        return;
    }

    /* The server GC can end a pause on another of its threads. */
    Span *span = find_open_span(activity, key);
    span = span ? span : runtime->last_pause;
    if (!span || !span->is_open)
        return;
    span->is_open = false;
    if (span->reason == ETL_SUSPEND_FOR_GC || span->reason == ETL_SUSPEND_TO_PREPARE_GC) {
        HlField field = {"reason",
                         span->reason == ETL_SUSPEND_FOR_GC ? "collection" : "preparation"};
        close_span(activity, span, time_ns, "GC Pause", &field, 1);
    }
}

static void apply_jit_start(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlMethod method;
    if (etl_parse_method(record, &method))
        open_span(data, HL_ROW_KEY(SPAN_JIT, record->tid, method.id), record, time_ns)->il_size =
            method.size;
}

static void apply_method(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlMethod method;
    if (record->phase != ETL_BEGINS || !etl_parse_method(record, &method))
        return;
    Span *span = find_open_span(data, HL_ROW_KEY(SPAN_JIT, record->tid, method.id));
    if (!span)
        return;
    g_autofree char *name = etl_spell_method(&method);
    Number il_size = spell(span->il_size);
    Number code_size = spell(method.size);
    uint32_t tier = method.flags >> ETL_METHOD_TIER_SHIFT & ETL_METHOD_TIER_MASK;
    const HlField fields[] = {
        {"method", name},
        {"il bytes", il_size.text},
        {"code bytes", code_size.text},
        {"tier", PICK(tiers, tier)},
    };
    close_span(data, span, time_ns, "JIT", fields, G_N_ELEMENTS(fields) - (tier == 0));
}

static void apply_heap_statistics(void *data, EtlRecord *record, int64_t time_ns)
{
    Activity *activity = data;
    HlCursor *payload = &record->payload;
    uint64_t size = 0;
    for (int i = 0; i < N_GENERATIONS; i++) {
        size += hl_cursor_u64(payload);
        hl_cursor_u64(payload); /* what was promoted */
    }
    if (record->version >= 2) {
        hl_cursor_take(payload, STATISTICS_MIDDLE_BYTES);
        size += hl_cursor_u64(payload);
    }
    payload->failed |= size > INT64_MAX;
    if (payload->failed)
        return;
    Runtime *runtime = get_runtime(activity, record, time_ns);
    if (!runtime->has_heap)
        runtime->heap = hl_builder_add_counter(
            activity->builder, (HlProcessId)runtime->key.numbers[0], "GC Heap", HL_UNIT_BYTES);
    runtime->has_heap = true;
    hl_builder_add_counter_value(activity->builder, runtime->heap, time_ns, (int64_t)size);
}

void etl_add_runtime_activity(EtlJournal *journal, const EtlCoverage *coverage, HlBuilder *builder)
{
    static const EtlApply handlers[ETL_N_TYPES] = {
        [ETL_GC] = apply_gc,
        [ETL_PAUSE] = apply_pause,
        [ETL_JIT_START] = apply_jit_start,
        [ETL_METHOD] = apply_method,
        [ETL_HEAP_STATISTICS] = apply_heap_statistics,
    };
    g_autoptr(GHashTable) spans = hl_keyed_table_new(NULL);
    g_autoptr(GHashTable) runtimes = hl_keyed_table_new(NULL);
    etl_journal_replay(journal, handlers, &(Activity){builder, coverage, spans, runtimes});
}
