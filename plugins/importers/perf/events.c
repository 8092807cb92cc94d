/* See events.h. */
#include "events.h"

#include "format.h"
#include <hotloupe/keyed-table.h>

#include <glib/gi18n-lib.h>

enum {
    MAX_EVENTS = 16384,
    MAX_IDS = 4 << 20, /* an event has one for each CPU or thread */

    BRANCH_SAMPLE_TYPE_OFFSET = 72,
    CLOCK_OFFSET = 92,
    MAX_STACK_OFFSET = 108,
    ATTRIBUTE_BYTES_SINCE_V4 = 112,
};

typedef struct {
    HlRowKey id;
    PerfEvent *event;
} Owner;

struct PerfEvents {
    GPtrArray *list;
    GHashTable *owners;
    uint64_t n_ids;
    bool has_rings;
};

static void event_free(void *data)
{
    PerfEvent *event = data;
    g_free(event->name);
    g_free(event);
}

PerfEvents *perf_events_new(void)
{
    PerfEvents *events = g_new0(PerfEvents, 1);
    events->list = g_ptr_array_new_with_free_func(event_free);
    events->owners = hl_keyed_table_new(NULL);
    return events;
}

void perf_events_free(PerfEvents *events)
{
    g_ptr_array_unref(events->list);
    g_hash_table_unref(events->owners);
    g_free(events);
}

/* A big-endian compiler fills bit fields from the top. */
static uint64_t take_bit_fields(HlCursor *cursor)
{
    uint64_t word = hl_cursor_u64(cursor);
    uint64_t reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed |= (word >> bit & 1) << (63 - bit);
    return cursor->big_endian ? reversed : word;
}

static HlCursor cursor_at(HlCursor cursor, size_t offset)
{
    hl_cursor_take(&cursor, offset);
    return cursor;
}

/* The members that an older attribute lacks read as zero. */
static PerfEvent *parse_attribute(HlCursor attribute)
{
    HlCursor branches = cursor_at(attribute, BRANCH_SAMPLE_TYPE_OFFSET);
    HlCursor clock = cursor_at(attribute, CLOCK_OFFSET);
    HlCursor max_stack = cursor_at(attribute, MAX_STACK_OFFSET);
    PerfEvent *event = g_new0(PerfEvent, 1);
    event->metric = HL_NONE;
    event->sum = HL_NONE;
    event->is_before_v4 = attribute.left < ATTRIBUTE_BYTES_SINCE_V4;
    event->type = hl_cursor_u32(&attribute);
    hl_cursor_u32(&attribute); /* its size */
    event->config = hl_cursor_u64(&attribute);
    event->period = hl_cursor_u64(&attribute);
    event->sample_type = hl_cursor_u64(&attribute);
    event->read_format = hl_cursor_u64(&attribute);
    event->flags = take_bit_fields(&attribute);
    event->branch_sample_type = hl_cursor_u64(&branches);
    event->user_registers = hl_cursor_u64(&branches);
    event->has_monotonic_times =
        event->flags & PERF_FLAG_CHOOSES_CLOCK && hl_cursor_u32(&clock) == PERF_CLOCK_MONOTONIC;
    event->max_stack = hl_cursor_u16(&max_stack);
    return event;
}

bool perf_events_add(PerfEvents *events, HlCursor attribute, HlCursor ids, GError **error)
{
    events->n_ids += ids.left / PERF_WORD_BYTES;
    if (events->list->len == MAX_EVENTS || events->n_ids > MAX_IDS) {
        g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It has more than %d events or %d event ids, which are the limits."),
                    MAX_EVENTS, MAX_IDS);
        return false;
    }
    PerfEvent *event = parse_attribute(attribute);
    g_ptr_array_add(events->list, event);
    events->has_rings |= (event->flags & PERF_FLAG_WRITES_BACKWARD) != 0;
    while (ids.left >= PERF_WORD_BYTES) {
        Owner *owner =
            hl_keyed_table_ensure(events->owners, HL_ROW_KEY(hl_cursor_u64(&ids)), sizeof *owner);
        owner->event = event;
    }
    return true;
}

uint32_t perf_events_count(const PerfEvents *events)
{
    return events->list->len;
}

bool perf_events_have_rings(const PerfEvents *events)
{
    return events->has_rings;
}

PerfEvent *perf_events_get(const PerfEvents *events, uint32_t index)
{
    return index < events->list->len ? events->list->pdata[index] : NULL;
}

PerfEvent *perf_events_find(const PerfEvents *events, uint64_t id)
{
    /* A lone event may list no ids, and what perf makes up has id 0. */
    if (events->list->len == 1 || id == 0)
        return perf_events_get(events, 0);
    const Owner *owner = hl_keyed_table_find(events->owners, HL_ROW_KEY(id));
    return owner ? owner->event : NULL;
}

void perf_event_set_name(PerfEvent *event, const char *name)
{
    g_free(event->name);
    event->name = *name ? g_strdup(name) : NULL;
    event->is_off_cpu = event->type == PERF_TYPE_SOFTWARE &&
                        event->config == PERF_SOFTWARE_BPF_OUTPUT &&
                        g_str_has_prefix(name, "offcpu-time");
    if (event->is_off_cpu)
        event->max_stack = PERF_OFF_CPU_MAX_STACK;
}

static char *name_cache_event(uint32_t config)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const outcomes[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    uint32_t cache = config & 0xff;
    uint32_t operation = config >> 8 & 0xff;
    uint32_t result = config >> 16;
    if (cache >= G_N_ELEMENTS(caches) || operation >= G_N_ELEMENTS(outcomes) || result > 1)
        return NULL;
    return g_strconcat(caches[cache], "-", outcomes[operation][result], NULL);
}

char *perf_event_dup_name(const PerfEvent *event)
{
    static const char *const hardware[] = {
        "cycles",
        "instructions",
        "cache-references",
        "cache-misses",
        "branches",
        "branch-misses",
        "bus-cycles",
        "stalled-cycles-frontend",
        "stalled-cycles-backend",
        "ref-cycles",
    };
    static const char *const software[] = {
        "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
        "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
        "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
    };
    /* On a hybrid CPU, the high half of a hardware event's config picks the kind of core. */
    uint32_t low = (uint32_t)event->config;

    if (event->name)
        return g_strdup(event->name);
    if (event->type == PERF_TYPE_HARDWARE && low < G_N_ELEMENTS(hardware))
        return g_strdup(hardware[low]);
    if (event->type == PERF_TYPE_SOFTWARE && event->config < G_N_ELEMENTS(software))
        return g_strdup(software[event->config]);
    if (event->type == PERF_TYPE_TRACEPOINT)
        return g_strdup_printf("tracepoint-%" G_GUINT64_FORMAT, event->config);
    if (event->type == PERF_TYPE_RAW)
        return g_strdup_printf("r%" G_GINT64_MODIFIER "x", event->config);
    char *cache = event->type == PERF_TYPE_CACHE ? name_cache_event(low) : NULL;
    return cache
               ? cache
               : g_strdup_printf("event-%u-0x%" G_GINT64_MODIFIER "x", event->type, event->config);
}

bool perf_event_is_clock(const PerfEvent *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_SOFTWARE_CPU_CLOCK || event->config == PERF_SOFTWARE_TASK_CLOCK);
}

bool perf_event_is_dummy(const PerfEvent *event)
{
    return event->type == PERF_TYPE_SOFTWARE && event->config == PERF_SOFTWARE_DUMMY;
}
