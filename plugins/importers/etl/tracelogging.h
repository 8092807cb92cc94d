/* TraceLogging events, which describe themselves, as instant markers with their fields as text. */
#pragma once

#include "journal.h"

#include <hotloupe/builder.h>

void etl_add_tracelogging_markers(EtlJournal *journal, HlBuilder *builder);
