/* See frames.h. */
#include "frames.h"

#include "windows-values.h"

enum {
    RUNTIME_MAX_DEPTH = 100
};

bool nettrace_stack_is_cut(const NettraceHeader *header, const NettraceEvent *event)
{
    size_t size = event->stack ? event->stack->addresses.left : 0;
    size_t width = header->pointer_size;
    return size > NETTRACE_MAX_DEPTH * width ||
           (size == RUNTIME_MAX_DEPTH * width && header->pid >= 0);
}

size_t nettrace_frames_resolve(NettraceFrames *room, HlBuilder *builder,
                               const NettraceHeader *header, const NettraceEvent *event,
                               HlProcessId process, bool starts_at_leaf)
{
    HlCursor bytes = event->stack->addresses;
    size_t width = header->pointer_size;
    size_t count = MIN(bytes.left / width, NETTRACE_MAX_DEPTH);
    for (size_t i = 0; i < count; i++)
        room->addresses[i] = win_read_pointer(&bytes, width);
    hl_builder_resolve(builder, process, event->time_ns, room->addresses, count, starts_at_leaf,
                       room->frames);
    if (nettrace_stack_is_cut(header, event))
        room->frames[count++] = hl_builder_add_cut_frame(builder);
    return count;
}
