/* The collector's part of activity.h. Its events come from several threads, so they are kept and
 * put in order of time. */
#pragma once

#include "activity.h"

typedef struct ClrCollections ClrCollections;

ClrCollections *clr_collections_new(void);
void clr_collections_free(ClrCollections *collections);
void clr_collections_add(ClrCollections *collections, ClrEvent *event);
void clr_collections_flush(ClrCollections *collections, HlBuilder *builder,
                           const ClrActivityOptions *options, int64_t until_ns);
