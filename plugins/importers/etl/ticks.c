/* See ticks.h. */
#include "ticks.h"

#include <string.h>

static inline int64_t get_ticks(const char *elements, size_t size, size_t index)
{
    int64_t ticks;
    memcpy(&ticks, elements + index * size, sizeof ticks);
    return ticks;
}

static int compare_ticks(const void *left, const void *right)
{
    int64_t a = get_ticks(left, 0, 0);
    int64_t b = get_ticks(right, 0, 0);
    return (a > b) - (a < b);
}

void etl_sort_by_ticks(GArray *array)
{
    g_array_sort(array, compare_ticks);
}

guint etl_bisect(GArray *array, int64_t ticks)
{
    size_t size = g_array_get_element_size(array);
    guint low = 0;
    for (guint high = array->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (get_ticks(array->data, size, middle) < ticks)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
