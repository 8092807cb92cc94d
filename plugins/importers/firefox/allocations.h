/* Makes metrics of allocations. The processed format has tables for them, Gecko has markers with
 * stacks, and ultra has markers with the name of a type. */
#pragma once

#include "payload.h"
#include "stacks.h"

void ff_want_allocation_stacks(const FfThread *thread, FfStacks *stacks);
void ff_add_allocations(const FfContext *context, guint thread_index, const FfStacks *stacks);

/* Whether a marker is one of Gecko's allocations, which are of no use as markers. */
bool ff_is_gecko_allocation(const FfField *payload);
