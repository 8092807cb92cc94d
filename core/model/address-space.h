/* The history of one address space: which mapping held an address at a given time. */
#pragma once

#include "base/base.h"

typedef struct {
    uint64_t first;
    uint64_t last; /* inclusive, so that a change can cover everything */
    int64_t time_ns;
    HlModuleId module;  /* HL_NONE if nothing is mapped */
    HlProcessId parent; /* not HL_NONE: the range holds what this process had at `time_ns` */
    uint64_t offset;
    const char *function;
    HlCategoryId category;
    struct HlStoredBody *body; /* or NULL */
} HlSpaceChange;

/* All zeroes is an empty space. */
typedef struct {
    HlVector changes;
    struct HlSpaceIndex *index; /* NULL when out of date */
} HlAddressSpace;

bool hl_address_space_add(HlAddressSpace *space, const HlSpaceChange *change);
void hl_address_space_clear(HlAddressSpace *space);

/* The last change to `address` at or before `time_ns`, or NULL. `steady` gets a range of time
 * around `time_ns` in which the answer is the same. */
const HlSpaceChange *hl_address_space_find(HlAddressSpace *space, uint64_t address, int64_t time_ns,
                                           HlTimeRange *steady);
