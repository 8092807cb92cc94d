/* What the trace says of the machine that recorded it. */
#pragma once

#include "journal.h"

#include <hotloupe/builder.h>

void etl_add_machine(EtlJournal *journal, HlBuilder *builder);
