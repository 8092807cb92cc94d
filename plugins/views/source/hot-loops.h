/* Adds to the summary the loops of the source whose lines are hot together, though none of them
 * stands out alone. A line has what Lines charges it, so the libraries that a loop calls count. */
#pragma once

#include <hotloupe/hotloupe.h>

void hot_loops_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable);
