/* Turns the addresses of an event's stack into frames. */
#pragma once

#include "reader.h"

enum {
    NETTRACE_MAX_DEPTH = 4096 /* more than any recorder writes */
};

/* Room for one stack, leaf first. */
typedef struct {
    uint64_t addresses[NETTRACE_MAX_DEPTH];
    HlFrameId frames[NETTRACE_MAX_DEPTH + 1];
} NettraceFrames;

/* Whether the runtime stopped before it reached the root. */
bool nettrace_stack_is_cut(const NettraceHeader *header, const NettraceEvent *event);

/* Returns the number of frames. The event must have a stack. */
size_t nettrace_frames_resolve(NettraceFrames *room, HlBuilder *builder,
                               const NettraceHeader *header, const NettraceEvent *event,
                               HlProcessId process, bool starts_at_leaf);
