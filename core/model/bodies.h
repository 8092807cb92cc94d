/* The bodies of code that were made at run time. See HlBody. */
#pragma once

#include "base/base.h"

#include <hotloupe/builder.h>

/* An HlBody that owns its code and its places, which ascend. Its text is the profile's. */
typedef struct HlStoredBody {
    HlBody body;
    uint64_t start;   /* where it ran */
    uint64_t address; /* the same place, in its module */
    uint64_t length;
    uint32_t number; /* HlFrame's `body`; 0 until a frame lies in it */
} HlStoredBody;

/* One block, for g_free(). NULL for lack of memory. */
HlStoredBody *hl_body_store(const HlStoredBody *model, HlStrings *strings);

/* The place that holds an address of the module, or NULL. */
const HlBodyPlace *hl_body_find_place(const HlStoredBody *self, uint64_t address);

/* What a reader is asked about a place in a body that has a method. */
static inline uint64_t hl_body_get_bytecode_address(const HlStoredBody *self,
                                                    const HlBodyPlace *place)
{
    return (uint64_t)self->body.method << 32 | place->line;
}
