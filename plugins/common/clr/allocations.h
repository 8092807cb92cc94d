/* The allocations of activity.h. The runtime has two ways to sample them, and a process that used
 * both would count twice, so they are kept until it is known which it used. */
#pragma once

#include "activity.h"

typedef struct ClrAllocations ClrAllocations;

ClrAllocations *clr_allocations_new(void);
void clr_allocations_free(ClrAllocations *allocations);
void clr_allocations_add(ClrAllocations *allocations, ClrEvent *event, bool thins);
void clr_allocations_flush(ClrAllocations *allocations, HlBuilder *builder,
                           const ClrActivityOptions *options, int64_t until_ns);
