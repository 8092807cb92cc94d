/* Says what is missing from a trace, and what its samples mean. */
#pragma once

#include "samples.h"

/* `pass` is the last reading, with the damaged events of all. */
void notes_add(const NettracePass *pass, const Samples *samples, bool has_rundown,
               HlBuilder *builder);
