/* See columns.h. */
#include "query/columns.h"

#include "base/spares.h"

static const size_t item_sizes[] = {sizeof(HlNodeId), sizeof(int64_t),   sizeof(HlThreadId),
                                    sizeof(int64_t),  sizeof(HlStackId), sizeof(uint16_t),
                                    sizeof(uint32_t), sizeof(HlLabelsId)};

bool hl_columns_allocate(HlColumns *columns, uint32_t count, bool has_labels)
{
    HlSamples *samples = &columns->samples;
    void **own = columns->own;
    columns->capacity = count;
    for (size_t i = 0; i < G_N_ELEMENTS(item_sizes) - !has_labels; i++) {
        if (!(own[i] = hl_spares_take((size_t)count + 1, item_sizes[i])))
            return false;
    }
    samples->count = 0;
    samples->node = own[0];
    samples->time_ns = own[1];
    samples->thread = own[2];
    samples->weight = own[3];
    samples->stack = own[4];
    samples->cpu = own[5];
    columns->slot = own[6];
    samples->labels = own[7];
    return true;
}

void hl_columns_clear(HlColumns *columns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(item_sizes); i++)
        hl_spares_give(columns->own[i], columns->capacity * item_sizes[i]);
}

HlColumns hl_columns_borrow(const HlColumns *all, uint32_t first, uint32_t end)
{
    HlColumns some = {all->samples, all->slot};
    some.samples.count = end - first;
    if (first == 0) /* the columns of no samples may be NULL */
        return some;
    some.slot += first;
    some.samples.time_ns += first;
    some.samples.thread += first;
    some.samples.node += first;
    some.samples.weight += first;
    some.samples.stack += first;
    some.samples.cpu += first;
    some.samples.labels = some.samples.labels ? some.samples.labels + first : NULL;
    return some;
}
