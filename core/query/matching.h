/* Finds in one profile what another has. */
#pragma once

#include <hotloupe-host/query.h>

/* For each function of `other`, the id of the same one among those of `symbols`. Those that have no
 * match are numbered anew, and are in the overlays that are made from then on. */
HlFunctionId *hl_symbols_match_functions(HlSymbols *symbols, const HlSymbols *other);

/* Fails with the reason if `other` has no metric to compare with. */
HlMetricId hl_query_match_metric(const HlQuery *query, const HlProfile *other, GError **error);

/* The query's comparison, for a later profile of its trace; or NULL if it has none. */
HlComparison *hl_query_match_comparison(const HlQuery *query, const HlProfile *other);
