/* Small tools that the rest of core shares: columns that grow without aborting, a stable sort,
 * a pool of strings, and copies of structs that start with their size. */
#pragma once

#include <hotloupe/format.h>
#include <hotloupe/texts.h>

/* No table has more rows, which leaves the top ids free for special meanings. */
#define HL_MAX_ROWS (UINT32_MAX / 2)

/* An array that reports a lack of memory. All zeroes is an empty one. */
typedef struct {
    void *data;
    uint32_t count;
    uint32_t capacity;
} HlVector;

bool hl_vector_grow(HlVector *vector, size_t item_size);
void hl_vector_clear(HlVector *vector);

/* Makes room for one more item and returns it uninitialised, or NULL. */
static inline void *hl_vector_push(HlVector *vector, size_t item_size)
{
    if (G_UNLIKELY(vector->count == vector->capacity) && !hl_vector_grow(vector, item_size))
        return NULL;
    return (char *)vector->data + item_size * vector->count++;
}

#define HL_PUSH(vector, Type) ((Type *)hl_vector_push(vector, sizeof(Type)))
#define HL_AT(vector, Type, index) (((Type *)(vector)->data)[index])

/* An uninitialised or a zeroed array, or NULL for lack of memory. A count of 0 is no failure. */
#define HL_TRY_ARRAY(Type, count) ((Type *)hl_try_array((size_t)(count) + 1, sizeof(Type), false))
#define HL_TRY_ZEROES(Type, count) ((Type *)hl_try_array((size_t)(count) + 1, sizeof(Type), true))

void *hl_try_array(size_t count, size_t item_size, bool zeroed);

/* With small pages, faults and address translation are much of the time that a large array takes.
 */
#define HL_HUGE_PAGE_BYTES ((size_t)2 << 20)

void hl_prefer_huge_pages(void *block, size_t size);

/* Has another processor clear the pages of a block that this one is about to fill. */
void hl_populate_soon(const void *block, size_t size);

/* Something that a higher layer keeps with an object of a lower one, which frees it unseen. */
typedef struct {
    void *data; /* or NULL */
    GDestroyNotify free;
} HlAttachment;

static inline void hl_attachment_clear(HlAttachment *attachment)
{
    if (attachment->data)
        attachment->free(g_steal_pointer(&attachment->data));
}

/* Holds a mutex to the end of the block. */
#define HL_LOCK(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(mutex)

/* Sets `error` to the message for a lack of memory, and returns false. */
bool hl_fail_memory(GError **error);

/* memory.c: for a handler of SIGABRT. It does not return if a lack of memory was the cause. */
void hl_memory_explain_abort(void);

/* Negative, zero or positive, for comparison functions. */
#define HL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Compares two uint32_t. */
static inline int hl_compare_ids(const void *a, const void *b)
{
    return HL_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* The indices of `keys` in ascending order, equal keys keeping theirs; NULL for lack of memory,
 * or if it is cancelled. Fastest when the keys are a few ascending runs, as per-CPU buffers are. */
uint32_t *hl_sort_order(const int64_t *keys, uint32_t count, GCancellable *cancellable);

/* Rearranges a vector so that item i is the old item order[i]. */
bool hl_vector_permute(HlVector *vector, size_t item_size, const uint32_t *order);

/* Valid UTF-8 strings, each stored once, so that equal strings have equal pointers. Not locked. */
typedef HlTexts HlStrings;

/* NULL stays NULL. */
const char *hl_strings_add(HlStrings *strings, const char *text);

/* NULL unless it has been added. */
const char *hl_strings_find(const HlStrings *strings, const char *text);

/* hl_path_get_last_part() with `count` - 1 of its folders. */
const char *hl_path_get_last_parts(const char *path, int count);

/* Copies a struct that starts with its size into this release's version of it. */
void hl_struct_copy(void *copy, size_t size, const void *original);

static inline uint64_t hl_hash_mix(uint64_t value)
{
    return value * UINT64_C(0x9e3779b97f4a7c15);
}
