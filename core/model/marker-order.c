/* Sorts a builder's markers. Most have a start of their own, so only those that share one are
 * compared by more. */
#include "model/builder-private.h"

typedef struct {
    const HlBuilder *builder;
    const HlScopeRow *scopes;
} Markers;

static HlMarkerId get_id(const Markers *self, uint32_t index)
{
    return self->scopes ? self->scopes[index].marker : index;
}

static HlTimeRange get_time(const Markers *self, uint32_t index)
{
    return HL_AT(&self->builder->profile->markers, HlMarker, get_id(self, index)).time;
}

static int compare_at_one_start(const void *left, const void *right, void *data)
{
    const Markers *self = data;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    HlTimeRange time = get_time(self, a);
    if (time.end_ns != get_time(self, b).end_ns)
        return HL_COMPARE(get_time(self, b).end_ns, time.end_ns);
    bool is_reversed = time.end_ns > time.start_ns &&
                       MAX(get_id(self, a), get_id(self, b)) < self->builder->n_reversed;
    return is_reversed ? HL_COMPARE(b, a) : HL_COMPARE(a, b);
}

uint32_t *hl_builder_order_markers(const HlBuilder *builder, const HlScopeRow *scopes,
                                   uint32_t count)
{
    Markers self = {builder, scopes};
    g_autofree int64_t *starts = HL_TRY_ARRAY(int64_t, count);
    for (uint32_t i = 0; starts && i < count; i++)
        starts[i] = get_time(&self, i).start_ns;
    uint32_t *order = starts ? hl_sort_order(starts, count, builder->cancellable) : NULL;
    for (uint32_t first = 0, end = 0; order && first < count; first = end) {
        while (end < count && starts[order[end]] == starts[order[first]])
            end++;
        if (end - first > 1)
            g_qsort_with_data(order + first, (int)(end - first), sizeof *order,
                              compare_at_one_start, &self);
    }
    return order;
}
