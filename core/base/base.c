/* See base.h. */
#define _DEFAULT_SOURCE /* for madvise() */
#include "base/base.h"

#include "base/spares.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

GQuark hl_error_quark(void)
{
    return g_quark_from_static_string("hl-error-quark");
}

bool hl_fail_memory(GError **error)
{
    g_set_error_literal(error, HL_ERROR, HL_ERROR_LIMIT, _("There is not enough memory."));
    return false;
}

void hl_prefer_huge_pages(void *block, size_t size)
{
#ifdef MADV_HUGEPAGE
    /* For all its pages, since a block whose parts differ cannot grow without a copy. */
    if (block && size >= 2 * HL_HUGE_PAGE_BYTES) {
        size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
    }
#endif
}

#ifdef MADV_POPULATE_WRITE
typedef struct {
    char *start;
    size_t size;
} Pages;

/* This changes no byte, so it does no harm if the block has been freed meanwhile. A piece at a
 * time, because the kernel holds up every new mapping during the call. */
static void populate(void *data, void *unused)
{
    g_autofree Pages *pages = data;
    for (size_t at = 0; at + HL_HUGE_PAGE_BYTES <= pages->size; at += HL_HUGE_PAGE_BYTES)
        madvise(pages->start + at, HL_HUGE_PAGE_BYTES, MADV_POPULATE_WRITE);
}
#endif

void hl_populate_soon(const void *block, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    static GThreadPool *pool;
    if (!block || size < 2 * HL_HUGE_PAGE_BYTES)
        return;
    if (g_once_init_enter(&pool))
        g_once_init_leave(&pool, g_thread_pool_new(populate, NULL, 1, FALSE, NULL));
    size_t lead = -(uintptr_t)block % HL_HUGE_PAGE_BYTES;
    Pages pages = {(char *)block + lead, size - lead};
    g_thread_pool_push(pool, g_memdup2(&pages, sizeof pages), NULL);
#endif
}

void *hl_try_array(size_t count, size_t item_size, bool zeroed)
{
    void *array = zeroed ? g_try_malloc0_n(count, item_size) : g_try_malloc_n(count, item_size);
    if (!array && hl_spares_free())
        array = zeroed ? g_try_malloc0_n(count, item_size) : g_try_malloc_n(count, item_size);
    hl_prefer_huge_pages(array, count * item_size);
    return array;
}

bool hl_vector_grow(HlVector *vector, size_t item_size)
{
    if (vector->capacity >= HL_MAX_ROWS)
        return false;
    uint32_t capacity = MIN(MAX(vector->capacity * 2, 4), HL_MAX_ROWS);
    void *data = g_try_realloc_n(vector->data, capacity, item_size);
    if (!data)
        return false;
    hl_prefer_huge_pages(data, capacity * item_size);
    vector->data = data;
    vector->capacity = capacity;
    return true;
}

void hl_vector_clear(HlVector *vector)
{
    g_free(vector->data);
    *vector = (HlVector){0};
}

static inline void gather(char *to, const char *from, size_t item_size, const uint32_t *order,
                          uint32_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * item_size, from + order[i] * item_size, item_size);
}

bool hl_vector_permute(HlVector *vector, size_t item_size, const uint32_t *order)
{
    uint32_t n_in_place = 0;
    while (n_in_place < vector->count && order[n_in_place] == n_in_place)
        n_in_place++;
    if (n_in_place == vector->count)
        return true;
    char *sorted = hl_try_array((size_t)vector->count + 1, item_size, false);
    if (!sorted)
        return false;
    /* A constant size turns each memcpy() into one move. */
    if (item_size == 8)
        gather(sorted, vector->data, 8, order, vector->count);
    else if (item_size == 4)
        gather(sorted, vector->data, 4, order, vector->count);
    else
        gather(sorted, vector->data, item_size, order, vector->count);
    g_free(vector->data);
    vector->data = sorted;
    vector->capacity = vector->count;
    return true;
}

static uint32_t end_of_run(const int64_t *keys, const uint32_t *order, uint32_t at, uint32_t count)
{
    while (at + 1 < count && keys[order[at]] <= keys[order[at + 1]])
        at++;
    return MIN(at + 1, count);
}

/* Merges neighbouring runs in pairs, and returns how many runs that made. */
static uint32_t merge_runs(const int64_t *keys, const uint32_t *from, uint32_t *to, uint32_t count)
{
    uint32_t runs = 0;
    for (uint32_t out = 0; out < count; runs++) {
        uint32_t left = out;
        uint32_t middle = end_of_run(keys, from, left, count);
        uint32_t end = end_of_run(keys, from, middle, count);
        uint32_t right = middle;
        while (left < middle && right < end)
            to[out++] = keys[from[right]] < keys[from[left]] ? from[right++] : from[left++];
        while (left < middle)
            to[out++] = from[left++];
        while (right < end)
            to[out++] = from[right++];
    }
    return runs;
}

uint32_t *hl_sort_order(const int64_t *keys, uint32_t count, GCancellable *cancellable)
{
    g_autofree uint32_t *order = HL_TRY_ZEROES(uint32_t, count);
    g_autofree uint32_t *spare = HL_TRY_ZEROES(uint32_t, count);
    if (!order || !spare)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    while (merge_runs(keys, order, spare, count) > 1) {
        if (g_cancellable_is_cancelled(cancellable))
            return NULL;
        uint32_t *merged = spare;
        spare = order;
        order = merged;
    }
    return g_steal_pointer(&spare);
}

const char *hl_path_get_last_part(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++) {
        if ((*at == '/' || *at == '\\') && at[1])
            name = at + 1;
    }
    return name;
}

char *hl_path_dup_plain(const char *path)
{
    bool ignores_case = strchr(path, '\\');
    g_autofree char *text = ignores_case ? g_ascii_strdown(path, -1) : g_strdup(path);
    g_autofree char *rooted = g_strconcat("/", text + strspn(text, "/\\"), NULL);
    return g_canonicalize_filename(g_strdelimit(rooted, "\\", '/'), "/");
}

const char *hl_path_get_last_parts(const char *path, int count)
{
    const char *part = hl_path_get_last_part(path);
    while (--count > 0 && part > path) {
        for (part--; part > path && !strchr("/\\", part[-1]);)
            part--;
    }
    return part;
}

void hl_struct_copy(void *copy, size_t size, const void *original)
{
    memset(copy, 0, size);
    memcpy(copy, original, MIN(size, *(const size_t *)original));
    *(size_t *)copy = size;
}
