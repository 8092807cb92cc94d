/* See columns.h. */
#include "query/columns.h"

#include "base/base.h"

bool hl_columns_allocate(HlColumns *columns, uint32_t count)
{
    HlSamples *samples = &columns->samples;
    void **own = columns->own;
    samples->count = 0;
    samples->node = own[0] = HL_TRY_ARRAY(HlNodeId, count);
    samples->time_ns = own[1] = HL_TRY_ARRAY(int64_t, count);
    samples->thread = own[2] = HL_TRY_ARRAY(HlThreadId, count);
    samples->weight = own[3] = HL_TRY_ARRAY(int64_t, count);
    samples->stack = own[4] = HL_TRY_ARRAY(HlStackId, count);
    samples->cpu = own[5] = HL_TRY_ARRAY(uint16_t, count);
    columns->slot = own[6] = HL_TRY_ARRAY(uint32_t, count);
    return own[0] && own[1] && own[2] && own[3] && own[4] && own[5] && own[6];
}

void hl_columns_clear(HlColumns *columns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(columns->own); i++)
        g_free(columns->own[i]);
}

HlColumns hl_columns_borrow(const HlColumns *all, uint32_t first, uint32_t end)
{
    HlColumns some = {all->samples, all->slot + first};
    some.samples.count = end - first;
    some.samples.time_ns += first;
    some.samples.thread += first;
    some.samples.node += first;
    some.samples.weight += first;
    some.samples.stack += first;
    some.samples.cpu += first;
    return some;
}
