/* Weighs instrumented scopes: at each moment, the scopes that are open on a thread are its stack,
 * in the order in which they began. So each keeps its whole length, even if they do not nest:
 *
 *     a   [=======)
 *     b       [===========)
 *         a   a;b  b
 */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

/* Each scope that outlasts an earlier one needs a new stack when that ends. Thousands that overlap
 * on one thread would need a number that grows with their square. */
enum {
    NEW_STACKS_ALLOWED = 4 << 20,
    NEW_STACKS_PER_SCOPE = 64,
};

typedef struct {
    HlTimeRange time;
    int64_t first_end_ns; /* the earliest among it and those around it */
    HlFrameId frame;
    HlStackHandle stack;
    bool has_sample;
    bool overlaps;
} OpenScope;

typedef struct {
    HlVector open;    /* OpenScope, in order of their starts */
    int64_t since_ns; /* when they last changed */
} Lane;

typedef struct {
    HlBuilder *builder;
    HlMetricId metric;
    Lane *lanes; /* for each thread */
    int64_t n_overlapping;
    int64_t stacks_left;
} Nester;

void hl_builder_add_scope(HlBuilder *builder, const HlMarker *scope)
{
    HlMarker row;
    hl_struct_copy(&row, sizeof row, scope);
    HlTimeRange time = row.time;
    if (time.start_ns == HL_TIME_MIN && time.end_ns == HL_TIME_MAX)
        return;
    row.time = (HlTimeRange){time.start_ns == HL_TIME_MIN ? time.end_ns : time.start_ns,
                             time.end_ns == HL_TIME_MAX ? time.start_ns : time.end_ns};
    HlScopeRow entry = {builder->profile->markers.count, time.start_ns == HL_TIME_MIN,
                        time.end_ns == HL_TIME_MAX};
    hl_builder_add_marker(builder, &row);
    hl_builder_append(builder, &builder->scopes, &entry, sizeof entry);
}

void hl_builder_reverse_scopes(HlBuilder *builder)
{
    builder->n_reversed = builder->profile->markers.count;
}

static OpenScope *get_innermost(const Lane *lane)
{
    return lane->open.count ? &HL_AT(&lane->open, OpenScope, lane->open.count - 1) : NULL;
}

static void push(Nester *self, Lane *lane, OpenScope scope)
{
    const OpenScope *outer = get_innermost(lane);
    scope.first_end_ns = MIN(scope.time.end_ns, outer ? outer->first_end_ns : HL_TIME_MAX);
    scope.stack = hl_builder_add_stack(self->builder, outer ? outer->stack : HL_NONE, &scope.frame,
                                       1, HL_ROOT_FIRST);
    hl_builder_append(self->builder, &lane->open, &scope, sizeof scope);
}

/* Whether so small a part of a scope may be due to how its times were rounded. */
static bool is_sliver(int64_t part_ns, HlTimeRange whole)
{
    return part_ns <= MIN(1000, (whole.end_ns - whole.start_ns) / 10);
}

static void close_ended(Nester *self, HlThreadId thread, int64_t time_ns)
{
    Lane *lane = &self->lanes[thread];
    uint32_t count = lane->open.count;
    while (lane->open.count > 0 && get_innermost(lane)->first_end_ns <= time_ns)
        lane->open.count--;
    for (uint32_t i = lane->open.count; i < count; i++) {
        OpenScope scope = HL_AT(&lane->open, OpenScope, i);
        if (scope.time.end_ns > time_ns) {
            self->n_overlapping += !scope.overlaps;
            scope.overlaps = true;
            self->stacks_left--;
            push(self, lane, scope);
        } else if (!scope.has_sample) { /* it has no time of its own, but it did run */
            hl_builder_add_sample(self->builder, self->metric, time_ns - 1, thread, HL_CPU_UNKNOWN,
                                  scope.stack, 0);
        }
    }
}

/* Gives the open scopes their time up to `time_ns`, and closes those that end by then. */
static void advance(Nester *self, HlThreadId thread, int64_t time_ns)
{
    Lane *lane = &self->lanes[thread];
    while (lane->open.count > 0 && self->stacks_left >= 0) {
        OpenScope *innermost = get_innermost(lane);
        HlTimeRange own = {lane->since_ns, MIN(innermost->first_end_ns, time_ns)};
        hl_builder_add_span(self->builder, self->metric, own, thread, HL_CPU_UNKNOWN,
                            innermost->stack);
        innermost->has_sample |= own.end_ns > own.start_ns;
        lane->since_ns = own.end_ns;
        if (innermost->first_end_ns > time_ns)
            break;
        close_ended(self, thread, own.end_ns);
    }
    lane->since_ns = time_ns;
}

static void enter(Nester *self, const HlMarker *marker)
{
    if (marker->time.end_ns == marker->time.start_ns)
        return;
    advance(self, marker->thread, marker->time.start_ns);
    Lane *lane = &self->lanes[marker->thread];
    HlTimeRange time = marker->time;
    for (const OpenScope *outer; (outer = get_innermost(lane));) {
        int64_t shared_ns = outer->time.end_ns - time.start_ns;
        if (!is_sliver(shared_ns, time) || !is_sliver(shared_ns, outer->time)) {
            if (is_sliver(time.end_ns - outer->first_end_ns, time))
                time.end_ns = MIN(time.end_ns, outer->first_end_ns);
            break;
        }
        lane->open.count--; /* it is followed, not entered */
    }
    HlFrame frame = {sizeof frame, HL_NONE, .name = marker->name, .category = marker->category};
    push(self, lane, (OpenScope){time, .frame = hl_builder_add_frame(self->builder, &frame)});
}

static void give_up(HlBuilder *builder, HlMetricId metric)
{
    HlMetricStore *store = &HL_AT(&builder->profile->metrics, HlMetricStore, metric);
    store->time_ns.count = store->thread.count = store->stack.count = 0;
    store->weight.count = store->cpu.count = 0;
    store->metric.total_weight = 0;
    hl_builder_add_note(
        builder,
        &(HlNote){sizeof(HlNote), "tangled-scopes", _("The scopes make no call tree"),
                  _("Hundreds of them overlap on one thread, so they are no calls. They are shown "
                    "only as markers."),
                  _("Write work that runs side by side as asynchronous events."), 1});
}

static void explain(HlBuilder *builder, int64_t n_unstarted, int64_t n_unended,
                    int64_t n_overlapping)
{
    if (n_unstarted + n_unended + n_overlapping == 0)
        return;
    g_autofree char *cause = g_strdup_printf(
        _("Scopes with no start: %s. With no end: %s. These reach to the edge of the trace. Scopes "
          "that outlast the one in which they began: %s. These go on without it."),
        hl_format_count(n_unstarted).text, hl_format_count(n_unended).text,
        hl_format_count(n_overlapping).text);
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), "broken-scopes",
                                           _("Some scopes are incomplete"), cause});
}

static HlMarker *get_marker(HlBuilder *builder, uint32_t scope)
{
    return &HL_AT(&builder->profile->markers, HlMarker,
                  HL_AT(&builder->scopes, HlScopeRow, scope).marker);
}

/* Outer scopes come first. */
static bool sort_scopes(HlBuilder *builder)
{
    g_autofree uint32_t *order =
        hl_builder_order_markers(builder, builder->scopes.data, builder->scopes.count);
    return order && hl_vector_permute(&builder->scopes, sizeof(HlScopeRow), order);
}

bool hl_builder_finish_scopes(HlBuilder *builder)
{
    if (builder->scopes.count == 0)
        return true;
    int64_t n_unstarted = 0;
    int64_t n_unended = 0;
    for (uint32_t i = 0; i < builder->scopes.count; i++) {
        HlScopeRow row = HL_AT(&builder->scopes, HlScopeRow, i);
        HlTimeRange *time = &get_marker(builder, i)->time;
        *time = (HlTimeRange){row.has_no_start ? builder->first_ns : time->start_ns,
                              row.has_no_end ? builder->last_ns : time->end_ns};
        n_unstarted += row.has_no_start;
        n_unended += row.has_no_end;
    }
    uint32_t n_threads = builder->profile->threads.count;
    g_autofree Lane *lanes = HL_TRY_ZEROES(Lane, n_threads);
    if (!lanes || !sort_scopes(builder))
        return false;

    Nester self = {builder, hl_builder_add_span_metric(builder, HL_METRIC_SCOPES), lanes, 0,
                   NEW_STACKS_ALLOWED + (int64_t)NEW_STACKS_PER_SCOPE * builder->scopes.count};
    for (uint32_t i = 0; i < builder->scopes.count && self.stacks_left >= 0; i++)
        enter(&self, get_marker(builder, i));
    for (HlThreadId thread = 0; thread < n_threads; thread++) {
        advance(&self, thread, HL_TIME_MAX);
        hl_vector_clear(&lanes[thread].open);
    }
    if (self.stacks_left < 0 && !builder->error)
        give_up(builder, self.metric);
    else
        explain(builder, n_unstarted, n_unended, self.n_overlapping);
    return true;
}
