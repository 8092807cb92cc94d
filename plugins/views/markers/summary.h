/* Sums markers up by name. */
#pragma once

#include <hotloupe/hotloupe.h>

/* A row for each name among `markers`, which are ids in ascending order; largest total first. A row
 * stands for its longest marker. */
HlTable *summary_new(HlSnapshot *snapshot, const GArray *markers);
