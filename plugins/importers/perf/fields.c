/* See fields.h. A sample's fields are not in the order of their bits. */
#include "fields.h"

#include <hotloupe/profile.h>

/* 73 years, which leaves the clock room to tick within the builder's range. */
#define MAX_TIME_NS (UINT64_C(1) << 61)

/* How many bytes those of `fields` take that the event samples. Each is one word. */
static inline size_t measure(uint64_t sample_type, uint64_t fields)
{
    size_t bytes = 0;
    for (uint64_t bits = sample_type & fields; bits; bits &= bits - 1)
        bytes += PERF_WORD_BYTES;
    return bytes;
}

static int64_t read_clock(const PerfClock *clock, const PerfRecord *record)
{
    return clock->sample_ns + (int64_t)(record->number - clock->sample_number);
}

/* Layouts may differ, but perf keeps the id at the same place in all of them. */
static PerfEvent *find_sample_event(const PerfEvents *events, HlCursor body)
{
    PerfEvent *first = perf_events_get(events, 0);
    if (!first || !(first->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return first;
    if (!(first->sample_type & PERF_SAMPLE_IDENTIFIER))
        hl_cursor_take(&body, measure(first->sample_type, PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                              PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
    return perf_events_find(events, hl_cursor_u64(&body));
}

/* A group is a count, the times, then its members. A lone value has the times before its id. */
static HlCursor take_counts(HlCursor *body, uint64_t format)
{
    size_t times = measure(format, PERF_READ_TIME_ENABLED | PERF_READ_TIME_RUNNING);
    size_t each = PERF_WORD_BYTES + measure(format, PERF_READ_ID | PERF_READ_LOST);
    HlCursor counts;
    if (format & PERF_READ_GROUP) {
        uint64_t count = hl_cursor_u64(body);
        hl_cursor_take(body, times);
        counts = hl_cursor_slice(body, MIN(count, PERF_MAX_RECORD_WORDS) * each);
    } else {
        counts = hl_cursor_slice(body, each + times);
    }
    return format & PERF_READ_ID ? counts : hl_cursor(NULL, 0);
}

bool perf_take_count(PerfSample *sample, uint64_t *id, uint64_t *total)
{
    uint64_t format = sample->event->read_format;
    HlCursor *counts = &sample->counts;
    *total = hl_cursor_u64(counts);
    if (!(format & PERF_READ_GROUP))
        hl_cursor_take(counts, measure(format, PERF_READ_TIME_ENABLED | PERF_READ_TIME_RUNNING));
    *id = hl_cursor_u64(counts);
    hl_cursor_take(counts, measure(format, PERF_READ_LOST));
    return !counts->failed;
}

/* The kernel turns a clock's frequency into a fixed period. Other events weigh alike. */
static uint64_t get_fixed_period(const PerfEvent *event)
{
    if (!(event->flags & PERF_FLAG_FREQUENCY))
        return MAX(event->period, 1);
    return perf_event_is_clock(event) && event->period > 0 ? 1000000000 / event->period : 1;
}

/* Since perf 6.16, a wait is in the raw data. The sample's own fields are those of the thread that
 * gave way to it. */
static bool take_raw_wait(PerfSample *sample)
{
    HlCursor raw = perf_find_raw(sample);
    uint64_t ids = hl_cursor_u64(&raw);
    sample->origin.pid = (int32_t)(uint32_t)ids;
    sample->origin.tid = (int32_t)(uint32_t)(ids >> 32);
    sample->period = hl_cursor_u64(&raw);
    uint64_t depth = hl_cursor_u64(&raw);
    sample->chain = hl_cursor_slice(&raw, MIN(depth, PERF_MAX_RECORD_WORDS) * PERF_WORD_BYTES);

    HlCursor chain = sample->chain;
    hl_cursor_u64(&chain); /* PERF_CONTEXT_USER */
    sample->ip = hl_cursor_u64(&chain);
    sample->mode = PERF_MODE_USER;
    return !raw.failed;
}

bool perf_parse_sample(const PerfEvents *events, const PerfRecord *record, PerfClock *clock,
                       PerfSample *sample)
{
    HlCursor body = record->body;
    PerfEvent *event = find_sample_event(events, body);
    if (!event)
        return false;
    uint64_t type = event->sample_type;
    sample->event = event;
    sample->mode = record->misc & PERF_MISC_MODE;

    hl_cursor_take(&body, measure(type, PERF_SAMPLE_IDENTIFIER));
    sample->ip = type & PERF_SAMPLE_IP ? hl_cursor_u64(&body) : 0;
    sample->origin.pid = type & PERF_SAMPLE_TID ? (int32_t)hl_cursor_u32(&body) : -1;
    sample->origin.tid = type & PERF_SAMPLE_TID ? (int32_t)hl_cursor_u32(&body) : -1;
    uint64_t time_ns = type & PERF_SAMPLE_TIME ? hl_cursor_u64(&body) : 0;
    hl_cursor_take(&body, measure(type, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
    sample->cpu = HL_CPU_UNKNOWN;
    if (type & PERF_SAMPLE_CPU) {
        sample->cpu = hl_cursor_u32(&body);
        hl_cursor_u32(&body); /* reserved */
    }
    sample->period = type & PERF_SAMPLE_PERIOD ? hl_cursor_u64(&body) : get_fixed_period(event);
    sample->counts =
        type & PERF_SAMPLE_READ ? take_counts(&body, event->read_format) : hl_cursor(NULL, 0);
    uint64_t depth = type & PERF_SAMPLE_CALLCHAIN ? hl_cursor_u64(&body) : 0;
    sample->chain = hl_cursor_slice(&body, MIN(depth, PERF_MAX_RECORD_WORDS) * PERF_WORD_BYTES);
    sample->rest = body;
    if (event->is_off_cpu && type & PERF_SAMPLE_RAW && !take_raw_wait(sample))
        return false;
    /* perf appends the totals, with times that are made to sort after all others. */
    sample->is_wait_total = event->is_off_cpu && (time_ns > MAX_TIME_NS || time_ns == 0);
    if (sample->is_wait_total)
        sample->cpu = HL_CPU_UNKNOWN;
    if (body.failed || (time_ns > MAX_TIME_NS && !sample->is_wait_total) ||
        sample->period > PERF_MAX_WEIGHT)
        return false;

    sample->origin.is_backward = event->flags & PERF_FLAG_WRITES_BACKWARD;
    sample->origin.has_time = type & PERF_SAMPLE_TIME && !sample->is_wait_total;
    if (sample->origin.has_time)
        *clock = (PerfClock){(int64_t)time_ns, record->number};
    sample->origin.time_ns = read_clock(clock, record);
    return true;
}

HlCursor perf_find_raw(const PerfSample *sample)
{
    HlCursor rest = sample->rest;
    return hl_cursor_slice(&rest,
                           sample->event->sample_type & PERF_SAMPLE_RAW ? hl_cursor_u32(&rest) : 0);
}

bool perf_find_stack_copy(const PerfSample *sample, PerfStackCopy *copy)
{
    const PerfEvent *event = sample->event;
    HlCursor rest = sample->rest;
    if (!(event->sample_type & PERF_SAMPLE_STACK_USER))
        return false;
    if (event->sample_type & PERF_SAMPLE_RAW)
        hl_cursor_take(&rest, hl_cursor_u32(&rest));
    if (event->sample_type & PERF_SAMPLE_BRANCH_STACK) {
        uint64_t count = hl_cursor_u64(&rest);
        hl_cursor_take(&rest, measure(event->branch_sample_type, PERF_BRANCH_HW_INDEX));
        hl_cursor_take_array(&rest, count,
                             PERF_BRANCH_BYTES +
                                 measure(event->branch_sample_type, PERF_BRANCH_COUNTERS));
    }
    uint64_t abi =
        event->sample_type & PERF_SAMPLE_REGS_USER ? hl_cursor_u64(&rest) : PERF_ABI_NONE;
    copy->is_64_bit = abi == PERF_ABI_64;
    copy->registers = hl_cursor_slice(
        &rest, abi == PERF_ABI_NONE ? 0 : measure(event->user_registers, UINT64_MAX));

    /* The room for the copy, and after it how much of that was filled. */
    uint64_t room = hl_cursor_u64(&rest);
    copy->stack = hl_cursor_slice(&rest, room);
    uint64_t filled = hl_cursor_u64(&rest);
    copy->is_full = filled >= room;
    copy->stack.left = (size_t)MIN(copy->stack.left, filled);
    return !rest.failed && abi != PERF_ABI_NONE && room > 0;
}

/* The last `bytes` of a record. The cursor has failed if there are fewer. */
static HlCursor get_tail(HlCursor body, size_t bytes)
{
    hl_cursor_take(&body, bytes <= body.left ? body.left - bytes : UINT64_MAX);
    return body;
}

static const PerfEvent *find_trailer_event(const PerfEvents *events, HlCursor body)
{
    const PerfEvent *first = perf_events_get(events, 0);
    if (!first || !(first->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return first;
    size_t after_id = first->sample_type & PERF_SAMPLE_IDENTIFIER
                          ? 0
                          : measure(first->sample_type, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
    HlCursor tail = get_tail(body, PERF_WORD_BYTES + after_id);
    const PerfEvent *event = perf_events_find(events, hl_cursor_u64(&tail));
    return event ? event : first;
}

PerfOrigin perf_parse_trailer(const PerfEvents *events, const PerfRecord *record,
                              const PerfClock *clock)
{
    PerfOrigin origin = {.pid = -1, .tid = -1, .time_ns = read_clock(clock, record)};
    const PerfEvent *event = find_trailer_event(events, record->body);
    if (!event || !(event->flags & PERF_FLAG_SAMPLE_ID_ALL))
        return origin;
    origin.is_backward = event->flags & PERF_FLAG_WRITES_BACKWARD;

    uint64_t fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                      PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    HlCursor trailer = get_tail(record->body, measure(event->sample_type, fields));
    if (event->sample_type & PERF_SAMPLE_TID) {
        origin.pid = (int32_t)hl_cursor_u32(&trailer);
        origin.tid = (int32_t)hl_cursor_u32(&trailer);
    }
    if (event->sample_type & PERF_SAMPLE_TIME) {
        uint64_t time_ns = hl_cursor_u64(&trailer);
        origin.has_time = true;
        origin.time_ns = time_ns == 0 || time_ns > MAX_TIME_NS ? HL_TIME_MIN : (int64_t)time_ns;
    }
    return origin;
}
