/* What the .NET runtime did: the markers "GC", "GC Pause" and "JIT", and the size of its heap. */
#pragma once

#include "coverage.h"
#include "journal.h"

#include <hotloupe/builder.h>

void etl_add_runtime_activity(EtlJournal *journal, const EtlCoverage *coverage, HlBuilder *builder);
