/* See awaited-transfers.h. A thread may go on while its operation is under way, and wait for
 * something else. So the operation must be under way for most of the wait, and end when the wait
 * does. */
#include "symbols/awaited-transfers.h"

#include "base/base.h"

#include <hotloupe/waits.h>

enum {
    SLACK_NS = 200000, /* between an operation's end and the wake-up, either way */
    MOST_CANDIDATES = 16,
};

struct HlAwaitedTransfers {
    const HlProfile *profile;
    GPtrArray *transfers; /* by thread, and then by their ends */
};

static int compare_ends(const void *left, const void *right)
{
    const HlTransfer *a = *(const HlTransfer *const *)left;
    const HlTransfer *b = *(const HlTransfer *const *)right;
    return a->thread != b->thread ? HL_COMPARE(a->thread, b->thread)
                                  : HL_COMPARE(a->time.end_ns, b->time.end_ns);
}

HlAwaitedTransfers *hl_awaited_transfers_new(const HlProfile *profile)
{
    HlAwaitedTransfers self = {profile, g_ptr_array_new()};
    uint32_t count = 0;
    const HlTransfer *all = hl_profile_get_transfers(profile, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (all[i].thread != HL_NONE && all[i].time.start_ns < all[i].time.end_ns)
            g_ptr_array_add(self.transfers, (void *)&all[i]);
    }
    g_ptr_array_sort(self.transfers, compare_ends);
    return g_memdup2(&self, sizeof self);
}

void hl_awaited_transfers_free(HlAwaitedTransfers *self)
{
    g_ptr_array_unref(self->transfers);
    g_free(self);
}

static guint bisect(const GPtrArray *transfers, const HlTransfer *wanted)
{
    guint low = 0;
    for (guint high = transfers->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare_ends((const void *)&transfers->pdata[middle], (const void *)&wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const HlTransfer *hl_awaited_transfers_find(const HlAwaitedTransfers *self, HlThreadId thread,
                                            int64_t time_ns)
{
    const HlSchedule *schedule = hl_profile_get_schedule(self->profile, thread);
    uint32_t index =
        schedule && self->transfers->len ? hl_schedule_find(schedule, time_ns) : HL_NONE;
    index -= index != HL_NONE && index > 0 && schedule->state[index] == HL_THREAD_READY;
    if (index == HL_NONE || schedule->state[index] != HL_THREAD_BLOCKED)
        return NULL;
    HlTimeRange blocked = {schedule->time_ns[index], schedule->time_ns[index + 1]};
    int64_t middle_ns = blocked.start_ns + (blocked.end_ns - blocked.start_ns) / 2;
    int64_t runs_ns =
        schedule->time_ns[index + 1 + (schedule->state[index + 1] == HL_THREAD_READY)];
    const HlTransfer *found = NULL;
    guint first = bisect(self->transfers, &(HlTransfer){{0, middle_ns}, .thread = thread});
    for (guint i = first; i < MIN(self->transfers->len, first + MOST_CANDIDATES); i++) {
        const HlTransfer *row = self->transfers->pdata[i];
        bool is_timely =
            row->time.end_ns <= runs_ns + SLACK_NS &&
            (row->time.end_ns >= blocked.end_ns - SLACK_NS || runs_ns == blocked.end_ns);
        if (row->thread == thread && is_timely && row->time.start_ns <= middle_ns &&
            (!found || (*row->path && (!*found->path || row->kind == HL_TRANSFER_FAULT))))
            found = row;
    }
    return found;
}
