/* Resolves the stacks of events. Many events share a stack, which is resolved once for all that lie
 * between the same two changes to the mappings. */
#pragma once

#include "nettrace/frames.h"

typedef struct {
    HlBuilder *builder;
    const NettraceHeader *header;
    GArray *changes; /* their times */
    NettraceFrames *room;
} Stacks;

void stacks_init(Stacks *stacks, HlBuilder *builder, const NettraceHeader *header);
void stacks_clear(Stacks *stacks);

void stacks_note_change(Stacks *stacks, int64_t time_ns);

/* Call this after the last change. */
void stacks_settle(Stacks *stacks);

/* HL_NONE if the event has none. */
HlStackHandle stacks_resolve(Stacks *stacks, const NettraceEvent *event, HlProcessId process,
                             bool starts_at_leaf);
