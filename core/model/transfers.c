/* Input and output: collects it, and derives its counters. */
#include "model/builder-private.h"
#include "model/event-log.h"

#include <hotloupe/transfers.h>

enum {
    N_STEPS = 1000, /* of a counter over the whole trace */
    LEAST_STEP_NS = 1000000,
};

void hl_builder_add_transfer(HlBuilder *builder, const HlTransfer *transfer)
{
    HlTransfer row = *transfer;
    if (!hl_builder_check_id(builder, row.kind, HL_TRANSFER_FAULT + 1) ||
        !hl_builder_check_task(builder, &row.process, row.thread) ||
        !hl_builder_check_times(builder, row.time.start_ns, 0) ||
        !hl_builder_check_times(builder, row.time.end_ns, 0))
        return;
    row.time.end_ns = MAX(row.time.end_ns, row.time.start_ns);
    row.bytes = CLAMP(row.bytes, 0, UINT32_MAX); /* so that no sum overflows */
    row.operation = hl_builder_intern(builder, row.operation ? row.operation : "");
    row.path = hl_builder_intern(builder, row.path ? row.path : "");
    hl_builder_append(builder, &builder->profile->transfers, &row, sizeof row);
}

/* The bytes of an operation count when it ends. */
static void add_counter(HlBuilder *builder, const char *name, HlTransferKind kind,
                        const char *operation)
{
    const HlVector *transfers = &builder->profile->transfers;
    operation = hl_strings_find(builder->profile->strings, operation);
    int64_t length_ns = builder->last_ns - builder->first_ns;
    int64_t step_ns = MAX(length_ns / N_STEPS + 1, LEAST_STEP_NS);
    double sums[N_STEPS + 1] = {0};
    bool has_any = false;
    for (uint32_t i = 0; i < transfers->count; i++) {
        const HlTransfer *row = &HL_AT(transfers, HlTransfer, i);
        if (row->kind == kind && row->operation == operation && row->bytes > 0 &&
            row->time.end_ns >= builder->first_ns && row->time.end_ns <= builder->last_ns) {
            sums[(row->time.end_ns - builder->first_ns) / step_ns] += (double)row->bytes;
            has_any = true;
        }
    }
    HlCounterId counter =
        has_any ? hl_builder_add_counter(builder, HL_NONE, name, HL_UNIT_BYTES_A_SECOND) : HL_NONE;
    for (int64_t i = 0; has_any && i <= length_ns / step_ns; i++) {
        if (i == 0 || sums[i] != sums[i - 1])
            hl_builder_add_counter_value(builder, counter, builder->first_ns + i * step_ns,
                                         (int64_t)MIN(sums[i] * 1e9 / (double)step_ns, 0x1p62));
    }
}

bool hl_builder_finish_transfers(HlBuilder *builder)
{
    HlVector *transfers = &builder->profile->transfers;
    if (transfers->count == 0 || builder->has_merged_stacks) /* as saved, they have all this */
        return true;
    if (builder->first_ns <= builder->last_ns) {
        add_counter(builder, "Disk Read Rate", HL_TRANSFER_DISK, "read");
        add_counter(builder, "Disk Write Rate", HL_TRANSFER_DISK, "write");
        add_counter(builder, "Network Receive Rate", HL_TRANSFER_NETWORK, "receive");
        add_counter(builder, "Network Send Rate", HL_TRANSFER_NETWORK, "send");
    }
    g_autofree int64_t *starts = HL_TRY_ARRAY(int64_t, transfers->count);
    for (uint32_t i = 0; starts && i < transfers->count; i++)
        starts[i] = HL_AT(transfers, HlTransfer, i).time.start_ns;
    g_autofree uint32_t *order =
        starts ? hl_sort_order(starts, transfers->count, builder->cancellable) : NULL;
    return order && hl_vector_permute(transfers, sizeof(HlTransfer), order);
}

const HlTransfer *hl_profile_get_transfers(const HlProfile *profile, uint32_t *count)
{
    *count = profile->transfers.count;
    return profile->transfers.data;
}

static HlEventId find_event(const HlEventLog *log, int64_t time_ns, const HlTransfer *transfer)
{
    for (HlEventId id = hl_times_bisect(log->time_ns, log->count, time_ns);
         id < log->count && log->time_ns[id] == time_ns; id++) {
        if (log->thread[id] == transfer->thread && log->process[id] == transfer->process)
            return id;
    }
    return HL_NONE;
}

HlEventId hl_profile_find_transfer_event(const HlProfile *profile, const HlTransfer *transfer)
{
    const HlEventLog *log = hl_profile_get_events(profile);
    HlEventId first = find_event(log, transfer->time.start_ns, transfer);
    return first != HL_NONE ? first : find_event(log, transfer->time.end_ns, transfer);
}
