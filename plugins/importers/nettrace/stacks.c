/* See stacks.h. */
#include "stacks.h"

#include <hotloupe/profile.h>

void stacks_init(Stacks *stacks, HlBuilder *builder, const NettraceHeader *header)
{
    *stacks = (Stacks){builder, header, g_array_new(FALSE, FALSE, sizeof(int64_t)),
                       g_new(NettraceFrames, 1)};
}

void stacks_clear(Stacks *stacks)
{
    g_array_unref(stacks->changes);
    g_free(stacks->room);
}

void stacks_note_change(Stacks *stacks, int64_t time_ns)
{
    g_array_append_val(stacks->changes, time_ns);
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

void stacks_settle(Stacks *stacks)
{
    g_array_sort(stacks->changes, compare_times);
}

static HlTimeRange find_steady_time(const Stacks *stacks, int64_t time_ns)
{
    const int64_t *changes = (const void *)stacks->changes->data;
    uint32_t next = hl_times_bisect(changes, stacks->changes->len, time_ns + 1);
    return (HlTimeRange){next > 0 ? changes[next - 1] : HL_TIME_MIN,
                         next < stacks->changes->len ? changes[next] : HL_TIME_MAX};
}

HlStackHandle stacks_resolve(Stacks *stacks, const NettraceEvent *event, HlProcessId process,
                             bool starts_at_leaf)
{
    NettraceStack *stack = event->stack;
    if (!stack || stack->addresses.left < stacks->header->pointer_size)
        return HL_NONE;
    if (event->time_ns < stack->resolved_for.start_ns ||
        event->time_ns >= stack->resolved_for.end_ns || stack->resolved_in != process ||
        stack->was_resolved_from_leaf != starts_at_leaf) {
        size_t count = nettrace_frames_resolve(stacks->room, stacks->builder, stacks->header, event,
                                               process, starts_at_leaf);
        stack->handle = hl_builder_add_stack(stacks->builder, HL_NONE, stacks->room->frames, count,
                                             HL_LEAF_FIRST);
        stack->resolved_for = find_steady_time(stacks, event->time_ns);
        stack->resolved_in = process;
        stack->was_resolved_from_leaf = starts_at_leaf;
    }
    return stack->handle;
}
