/* See spares.h. */
#define _DEFAULT_SOURCE /* for madvise() */
#include "base/spares.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

enum {
    MOST_SPARES = 16 /* a tree, and where its samples lie, and those that a filter keeps */
};

typedef struct {
    void *block;
    size_t size;
} Spare;

static GMutex mutex;
static Spare spares[MOST_SPARES];
static size_t n_spares;

static size_t measure_misfit(Spare spare, size_t size)
{
    return MAX(spare.size, size) - MIN(spare.size, size);
}

static void *take_nearest(size_t size)
{
    HL_LOCK(&mutex);
    if (n_spares == 0)
        return NULL;
    Spare *nearest = spares;
    for (Spare *spare = spares; spare < spares + n_spares; spare++)
        nearest = measure_misfit(*spare, size) < measure_misfit(*nearest, size) ? spare : nearest;
    void *block = nearest->block;
    *nearest = spares[--n_spares];
    return block;
}

void *hl_spares_take(size_t count, size_t item_size)
{
    size_t size = count * item_size;
    void *spare = size >= HL_LEAST_SPARE_BYTES ? take_nearest(size) : NULL;
    void *block = spare ? g_try_realloc_n(spare, count, item_size) : NULL;
    if (block)
        return block;
    g_free(spare);
    return hl_try_array(count, item_size, false);
}

/* Lets the kernel take the pages back if memory is short. */
static bool offer_pages(char *block, size_t size)
{
#ifdef MADV_FREE
    size_t lead = -(uintptr_t)block % HL_HUGE_PAGE_BYTES;
    size_t whole = (size - lead) / HL_HUGE_PAGE_BYTES * HL_HUGE_PAGE_BYTES;
    return madvise(block + lead, whole, MADV_FREE) == 0;
#else
    return false;
#endif
}

static bool keep(void *block, size_t size)
{
    HL_LOCK(&mutex);
    if (n_spares == MOST_SPARES)
        return false;
    spares[n_spares++] = (Spare){block, size};
    return true;
}

void hl_spares_give(void *block, size_t size)
{
    if (!block || size < HL_LEAST_SPARE_BYTES || !offer_pages(block, size) || !keep(block, size))
        g_free(block);
}

bool hl_spares_free(void)
{
    bool had_any = false;
    for (void *block; (block = take_nearest(0)); had_any = true)
        g_free(block);
    return had_any;
}
