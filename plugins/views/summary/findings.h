/* The findings that any profile can have: hot lines, costs, a lone busy thread, and doubts. */
#pragma once

#include <hotloupe/hotloupe.h>

void findings_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable);
