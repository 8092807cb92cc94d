/* Answers a query, by putting a snapshot together from the stages that query/ and compare/ make. */
#pragma once

#include "query/snapshot.h"

/* hl_snapshot_new() with a tree that is built already. The cache must serve the query. */
HlSnapshot *hl_snapshot_new_in(HlQueryCache *cache, const HlQuery *query,
                               const HlSnapshot *previous, GCancellable *cancellable,
                               GError **error);
