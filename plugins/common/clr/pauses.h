/* When the collector had stopped each process. Without its symbols, the runtime's library is one
 * lump, and only these times tell the collector's samples from the rest. */
#pragma once

#include <hotloupe/builder.h>

typedef struct ClrPauses ClrPauses;

ClrPauses *clr_pauses_new(HlBuilder *builder);
void clr_pauses_free(ClrPauses *pauses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClrPauses, clr_pauses_free)

/* Takes a process's pauses in the order of their ends. One that is under way ends at HL_TIME_MAX,
 * and is replaced by the next that is added. An empty one only removes it. */
void clr_pauses_add(ClrPauses *pauses, HlProcessId process, HlTimeRange time);

/* For a sample that ran at `address` in user code: `stack` with HL_FRAME_IN_PAUSE, if that
 * is the runtime's code within a pause, and else `stack` itself. */
HlStackHandle clr_pauses_mark(ClrPauses *pauses, HlProcessId process, int64_t time_ns,
                              uint64_t address, HlStackHandle stack);
