/* Arrays whose elements begin with their time, as int64_t ticks. */
#pragma once

#include <hotloupe/types.h>

/* How many a search for one of them looks at. */
#define ETL_MOST_ON_ONE_TICK 64

/* Elements of one time keep their order. */
void etl_sort_by_ticks(GArray *array);

/* The index of the first element at or after a time, in a sorted array. */
guint etl_bisect(GArray *array, int64_t ticks);
