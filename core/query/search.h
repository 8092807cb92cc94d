/* The functions that a snapshot's search matches. Reference-counted. */
#pragma once

#include <hotloupe-host/query.h>

typedef struct {
    HlMatches matches;
    GBytes *flags; /* one byte for each function; NULL without a search */
} HlMatchSet;

/* `known` has the flags for the same search and symbols, or is NULL. */
HlMatchSet *hl_match_set_new(const HlSnapshot *snapshot, const HlMatchSet *known,
                             GCancellable *cancellable);
void hl_match_set_unref(HlMatchSet *set);
