/* Weighs instrumented scopes: at each moment, the scopes that are open on a thread are its stack.
 */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

typedef struct {
    int64_t end_ns;
    HlStackHandle stack;
} OpenScope;

typedef struct {
    HlVector open;    /* OpenScope, outermost first */
    int64_t since_ns; /* when the innermost last became that */
} Lane;

typedef struct {
    HlBuilder *builder;
    HlMetricId metric;
    Lane *lanes; /* for each thread */
    int64_t n_overlapping;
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

static OpenScope *get_innermost(Lane *lane)
{
    return lane->open.count ? &HL_AT(&lane->open, OpenScope, lane->open.count - 1) : NULL;
}

/* Gives the open scopes their time up to `time_ns`, and closes those that end by then. */
static void advance(Nester *self, HlThreadId thread, int64_t time_ns)
{
    Lane *lane = &self->lanes[thread];
    for (const OpenScope *scope; (scope = get_innermost(lane)); lane->open.count--) {
        HlTimeRange own = {lane->since_ns, MIN(scope->end_ns, time_ns)};
        hl_builder_add_span(self->builder, self->metric, own, thread, HL_CPU_UNKNOWN, scope->stack);
        lane->since_ns = own.end_ns;
        if (scope->end_ns > time_ns)
            break;
    }
    lane->since_ns = time_ns;
}

/* Whether so small a part of a scope may be due to how its times were rounded. */
static bool is_sliver(int64_t part_ns, HlTimeRange whole)
{
    return part_ns <= MIN(1000, (whole.end_ns - whole.start_ns) / 10);
}

static void enter(Nester *self, const HlMarker *marker)
{
    Lane *lane = &self->lanes[marker->thread];
    if (marker->time.end_ns == marker->time.start_ns)
        return;
    advance(self, marker->thread, marker->time.start_ns);
    const OpenScope *outer = get_innermost(lane);
    while (outer && is_sliver(outer->end_ns - marker->time.start_ns, marker->time)) {
        lane->open.count--; /* it is followed, not entered */
        outer = get_innermost(lane);
    }
    HlFrame frame = {sizeof frame, HL_NONE, .name = marker->name, .category = marker->category};
    HlFrameId id = hl_builder_add_frame(self->builder, &frame);
    OpenScope scope = {
        outer ? MIN(marker->time.end_ns, outer->end_ns) : marker->time.end_ns,
        hl_builder_add_stack(self->builder, outer ? outer->stack : HL_NONE, &id, 1, HL_ROOT_FIRST)};
    self->n_overlapping += !is_sliver(marker->time.end_ns - scope.end_ns, marker->time);
    hl_builder_append(self->builder, &lane->open, &scope, sizeof scope);
}

static void explain(HlBuilder *builder, int64_t n_unstarted, int64_t n_unended,
                    int64_t n_overlapping)
{
    if (n_unstarted + n_unended + n_overlapping == 0)
        return;
    g_autofree char *cause = g_strdup_printf(
        _("Scopes with no start: %s. With no end: %s. These reach to the edge of the trace. Scopes "
          "that outlast the one around them: %s. These are weighed only up to its end."),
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
static bool sort_scopes(HlBuilder *builder, bool by_start)
{
    g_autofree int64_t *keys = HL_TRY_ARRAY(int64_t, builder->scopes.count);
    for (uint32_t i = 0; keys && i < builder->scopes.count; i++) {
        HlTimeRange time = get_marker(builder, i)->time;
        keys[i] = by_start ? time.start_ns : -time.end_ns;
    }
    g_autofree uint32_t *order =
        keys ? hl_sort_order(keys, builder->scopes.count, builder->cancellable) : NULL;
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
    if (!lanes || !sort_scopes(builder, false) || !sort_scopes(builder, true))
        return false;

    Nester self = {builder, hl_builder_add_span_metric(builder, HL_METRIC_SCOPES), lanes};
    for (uint32_t i = 0; i < builder->scopes.count; i++)
        enter(&self, get_marker(builder, i));
    for (HlThreadId thread = 0; thread < n_threads; thread++) {
        advance(&self, thread, HL_TIME_MAX);
        hl_vector_clear(&lanes[thread].open);
    }
    explain(builder, n_unstarted, n_unended, self.n_overlapping);
    return true;
}
