/* Each thread's samples in order of time, from which the boxes of any zoom are read off quickly. */
#pragma once

#include <hotloupe/hotloupe.h>

extern const HlLaneSource stack_source;
