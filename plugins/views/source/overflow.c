/* See overflow.h. */
#include "overflow.h"

#include <glib.h>
#include <tree_sitter/api.h>

enum {
    LARGE = (UINT16_MAX + 1) * sizeof(void *),
    FIRST_SAFE_ABI = 15, /* nothing in the header tells 0.20.7 from the versions just after it */
};

typedef struct {
    char *start;
    size_t size;
} Block;

static GMutex lock;
static GArray *large_blocks;
static int n_large_blocks;
static _Thread_local bool was_seen;

static void *remember(void *start, size_t size)
{
    if (size >= LARGE) {
        g_mutex_lock(&lock);
        g_array_append_vals(large_blocks, &(Block){start, size}, 1);
        g_atomic_int_inc(&n_large_blocks);
        g_mutex_unlock(&lock);
    }
    return start;
}

/* Returns the start of the block. */
static void *forget(void *pointer)
{
    if (g_atomic_int_get(&n_large_blocks) == 0)
        return pointer;
    g_mutex_lock(&lock);
    for (guint i = 0; i < large_blocks->len; i++) {
        Block block = g_array_index(large_blocks, Block, i);
        if ((uintptr_t)pointer - (uintptr_t)block.start < block.size) {
            was_seen |= pointer != block.start;
            pointer = block.start;
            g_array_remove_index_fast(large_blocks, i);
            g_atomic_int_add(&n_large_blocks, -1);
            break;
        }
    }
    g_mutex_unlock(&lock);
    return pointer;
}

static void *allocate(size_t size)
{
    return remember(g_malloc(MAX(size, 1)), size);
}

static void *allocate_zeroes(size_t count, size_t size)
{
    return g_malloc0_n(MAX(count, 1), MAX(size, 1)); /* never a node */
}

static void *reallocate(void *pointer, size_t size)
{
    return remember(g_realloc(forget(pointer), MAX(size, 1)), size);
}

static void release(void *pointer)
{
    g_free(forget(pointer));
}

void overflow_watch(void)
{
    if (TREE_SITTER_LANGUAGE_VERSION < FIRST_SAFE_ABI && g_once_init_enter(&large_blocks)) {
        ts_set_allocator(allocate, allocate_zeroes, reallocate, release);
        g_once_init_leave(&large_blocks, g_array_new(FALSE, FALSE, sizeof(Block)));
    }
}

bool overflow_was_seen(void)
{
    bool result = was_seen;
    was_seen = false;
    return result;
}
