/* See spans.h. */
#include "spans.h"

static Span *get_row(GArray *table, size_t index)
{
    return (Span *)(table->data + index * g_array_get_element_size(table));
}

static int compare_starts(const void *left, const void *right)
{
    const Span *a = left;
    const Span *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void spans_settle(GArray *table)
{
    g_array_sort(table, compare_starts); /* stable */
    guint kept = 0;
    for (guint i = 0; i < table->len; i++) {
        if (kept == 0 || get_row(table, i)->start != get_row(table, kept - 1)->start)
            memmove(get_row(table, kept++), get_row(table, i), g_array_get_element_size(table));
    }
    g_array_set_size(table, kept);
}

void *spans_find_nearest(GArray *table, uint32_t address)
{
    guint after = 0;
    for (guint high = table->len; after < high;) {
        guint middle = after + (high - after) / 2;
        if (get_row(table, middle)->start <= address)
            after = middle + 1;
        else
            high = middle;
    }
    return after ? get_row(table, after - 1) : NULL;
}

void *spans_find(GArray *table, uint32_t address)
{
    Span *nearest = spans_find_nearest(table, address);
    return nearest && span_holds(*nearest, address) ? nearest : NULL;
}
