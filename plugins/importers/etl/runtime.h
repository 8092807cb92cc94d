/* Hands the records of the .NET runtime to their decoder, in common/clr. */
#pragma once

#include "clr/activity.h"
#include "coverage.h"
#include "journal.h"

/* With no thread and no stack. */
ClrEvent etl_make_clr_event(HlBuilder *builder, const EtlRecord *record, int64_t time_ns);

/* Starts with the records of the journal, which give all pauses. Those that have stacks are still
 * to be added. */
ClrActivity *etl_start_activity(EtlJournal *journal, const EtlCoverage *coverage, ClrPauses *pauses,
                                HlBuilder *builder);

/* `stack` may be HL_NONE. */
void etl_add_activity(ClrActivity *activity, HlBuilder *builder, EtlRecord *record, int64_t time_ns,
                      HlStackHandle stack);
