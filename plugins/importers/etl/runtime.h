/* What the .NET runtime did: the markers "GC", "GC Pause" and "JIT", and the size of its heap. */
#pragma once

#include "journal.h"

#include <hotloupe/builder.h>

void etl_add_runtime_activity(EtlJournal *journal, HlBuilder *builder);
