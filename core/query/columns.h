/* Some of a metric's samples, as plugins see them and with the slot of each. */
#pragma once

#include <hotloupe/snapshot.h>

typedef struct {
    HlSamples samples;
    const uint32_t *slot;
    void *own[8];      /* the columns that it has not borrowed */
    uint32_t capacity; /* of those */
} HlColumns;

/* Gives it empty columns of its own, with room for `count`. */
bool hl_columns_allocate(HlColumns *columns, uint32_t count, bool has_labels);
void hl_columns_clear(HlColumns *columns);

/* Borrows the rows from `first` up to `end`. The span and the total stay those of `all`. */
HlColumns hl_columns_borrow(const HlColumns *all, uint32_t first, uint32_t end);

/* Appends a row of `from` with a new time, and leaves the column of weights alone. */
static inline void hl_columns_append_unweighed(HlColumns *columns, const HlColumns *from,
                                               uint32_t row, int64_t time_ns)
{
    HlSamples *samples = &columns->samples;
    uint32_t index = samples->count++;
    ((HlNodeId *)samples->node)[index] = from->samples.node[row];
    ((int64_t *)samples->time_ns)[index] = time_ns;
    ((HlThreadId *)samples->thread)[index] = from->samples.thread[row];
    ((HlStackId *)samples->stack)[index] = from->samples.stack[row];
    ((uint16_t *)samples->cpu)[index] = from->samples.cpu[row];
    ((uint32_t *)columns->slot)[index] = from->slot[row];
    if (samples->labels)
        ((HlLabelsId *)samples->labels)[index] = from->samples.labels[row];
}

static inline void hl_columns_append(HlColumns *columns, const HlColumns *from, uint32_t row,
                                     int64_t time_ns, int64_t weight)
{
    ((int64_t *)columns->samples.weight)[columns->samples.count] = weight;
    hl_columns_append_unweighed(columns, from, row, time_ns);
}
