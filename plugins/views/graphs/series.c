/* Walks one series through the frames. Frames in which nothing begins or ends are taken in one
 * step, so the figures cost as much as the series has calls, however many frames it spans. */
#include "graphs.h"

#include <math.h>

enum {
    BLOCK_FRAMES = 256,
};

static int64_t get_length(const Slots *slots, uint32_t frame)
{
    return slots->ends[frame] - slots->starts[frame];
}

void slots_init(Slots *slots, const Frames *frames)
{
    uint32_t count = frames->starts->len;
    *slots = (Slots){count, (const void *)frames->starts->data, g_new(int64_t, count + 1),
                     g_new0(int64_t, count + 1), g_new0(uint32_t, count / BLOCK_FRAMES + 1)};
    for (uint32_t i = 0; i < count; i++) {
        slots->ends[i] = MIN(frames_get_time(frames, i).end_ns,
                             i + 1 < count ? slots->starts[i + 1] : INT64_MAX);
        slots->before[i + 1] = slots->before[i] + get_length(slots, i);
        uint32_t *longest = &slots->longest[i / BLOCK_FRAMES];
        if (i % BLOCK_FRAMES == 0 || get_length(slots, i) > get_length(slots, *longest))
            *longest = i;
    }
}

void slots_clear(Slots *slots)
{
    g_free(slots->ends);
    g_free(slots->before);
    g_free(slots->longest);
}

static uint32_t find_longest(const Slots *slots, uint32_t first, uint32_t end)
{
    uint32_t longest = first;
    for (uint32_t i = first; i < end;) {
        bool is_block = i % BLOCK_FRAMES == 0 && end - i >= BLOCK_FRAMES;
        uint32_t other = is_block ? slots->longest[i / BLOCK_FRAMES] : i;
        longest = get_length(slots, other) > get_length(slots, longest) ? other : longest;
        i += is_block ? BLOCK_FRAMES : 1;
    }
    return longest;
}

/* Frames in a row. Each has the value `level`, plus its length for each scope that is open. */
typedef struct {
    uint32_t first;
    uint32_t end;
    double level;
    uint32_t n_open;
    uint32_t calls;
} Run;

typedef struct {
    const Series *series;
    const Slots *slots;
    uint32_t n_begun; /* or for a counter, how many values have been passed */
    uint32_t n_ended;
    Run run;
} Walk;

static double get_value(const Slots *slots, const Run *run, uint32_t frame)
{
    return run->level + (double)run->n_open * (double)get_length(slots, frame);
}

/* If the frame at hand is over by `change_ns`, the run takes in all others that are. */
static bool skip_to(Walk *walk, int64_t change_ns)
{
    const Slots *slots = walk->slots;
    uint32_t first = walk->run.first;
    if (change_ns < slots->ends[first])
        return false;
    walk->run.end =
        change_ns == INT64_MAX
            ? slots->count
            : first + hl_times_bisect(slots->ends + first, slots->count - first, change_ns + 1);
    return true;
}

static int64_t peek(const GArray *times, uint32_t index)
{
    return index < times->len ? g_array_index(times, int64_t, index) : INT64_MAX;
}

static void step_scopes(Walk *walk, HlTimeRange frame)
{
    const GArray *starts = walk->series->starts;
    const GArray *ends = walk->series->ends;
    Run *run = &walk->run;
    while (peek(starts, walk->n_begun) < frame.start_ns)
        walk->n_begun++;
    while (peek(ends, walk->n_ended) <= frame.start_ns)
        walk->n_ended++;
    run->n_open = walk->n_begun - walk->n_ended;
    if (skip_to(walk, MIN(peek(starts, walk->n_begun), peek(ends, walk->n_ended))))
        return;
    for (; peek(starts, walk->n_begun) < frame.end_ns; run->calls++)
        run->level += (double)(frame.end_ns - peek(starts, walk->n_begun++));
    while (peek(ends, walk->n_ended) < frame.end_ns)
        run->level -= (double)(frame.end_ns - peek(ends, walk->n_ended++));
}

/* The highest value that is set in a frame counts. The one that it inherits counts only if there is
 * none, or a spike would show in two frames. */
static void step_counter(Walk *walk, HlTimeRange frame)
{
    const HlCounter *counter = walk->series->counter;
    Run *run = &walk->run;
    uint32_t at = walk->n_begun;
    while (at < counter->count && counter->time_ns[at] < frame.start_ns)
        at++;
    run->level = at > 0 ? (double)counter->value[at - 1] : NAN;
    skip_to(walk, at < counter->count ? counter->time_ns[at] : INT64_MAX);
    for (; at < counter->count && counter->time_ns[at] < frame.end_ns; at++) {
        if (run->calls++ == 0 || (double)counter->value[at] > run->level)
            run->level = (double)counter->value[at];
    }
    walk->n_begun = at;
}

static bool step(Walk *walk)
{
    uint32_t frame = walk->run.end;
    if (frame == walk->slots->count)
        return false;
    walk->run = (Run){frame, frame + 1};
    (walk->series->counter ? step_counter : step_scopes)(
        walk, (HlTimeRange){walk->slots->starts[frame], walk->slots->ends[frame]});
    return true;
}

bool series_sum_up(Series *series, const Slots *slots)
{
    double total = 0;
    double calls = 0;
    uint32_t count = 0;
    for (Walk walk = {series, slots}; step(&walk);) {
        const Run *run = &walk.run;
        if (isnan(run->level))
            continue;
        uint32_t worst = run->n_open ? find_longest(slots, run->first, run->end) : run->first;
        if (count == 0 || get_value(slots, run, worst) > series->max) {
            series->max = get_value(slots, run, worst);
            series->worst = worst;
        }
        total +=
            run->level * (run->end - run->first) +
            (double)run->n_open * (double)(slots->before[run->end] - slots->before[run->first]);
        calls += run->calls;
        count += run->end - run->first;
    }
    series->mean = total / MAX(count, 1);
    series->calls = calls / MAX(count, 1);
    return series->counter ? count > 0 : total > 0;
}

Point *series_list_points(const Series *series, const Slots *slots)
{
    Point *points = g_new0(Point, slots->count + 1);
    for (Walk walk = {series, slots}; step(&walk);) {
        for (uint32_t i = walk.run.first; i < walk.run.end; i++)
            points[i] = (Point){get_value(slots, &walk.run, i), walk.run.calls};
    }
    return points;
}

/* The mean of a small count needs its fraction. */
static HlLabel format_value(HlUnit unit, double value)
{
    if (unit == HL_UNIT_COUNT && fabs(value) < 1000 && value != floor(value))
        return hl_format_weight(HL_UNIT_MILLIONTHS, llround(value * 1e6));
    return hl_format_weight(unit, round_value(value));
}

int64_t round_value(double value)
{
    return llround(CLAMP(value, -0x1p62, 0x1p62));
}

HlLabel series_format(const Series *series, double value)
{
    return format_value(series->unit, value);
}

HlLabel format_calls(double calls)
{
    return format_value(HL_UNIT_COUNT, calls);
}
