/* Each change of the filter frees hundreds of megabytes of a large trace's columns, and asks for as
 * many again. Fresh pages cost a fault and a clearing each, so the largest arrays are kept for the
 * next change. Since one is taken whenever there is any, there are never more than were once in
 * use together. That is only on Linux, whose kernel can reclaim them meanwhile. */
#pragma once

#include "base/base.h"

/* From this size on, glibc always hands a freed block back to the kernel. */
#define HL_LEAST_SPARE_BYTES ((size_t)32 << 20)

/* As HL_TRY_ARRAY(). g_renew() and g_free() work on the result. */
#define HL_TAKE_ARRAY(Type, count) ((Type *)hl_spares_take((size_t)(count) + 1, sizeof(Type)))

/* As g_free(), for an array of at least `count` items. */
#define HL_GIVE_ARRAY(array, count) hl_spares_give((void *)(array), sizeof *(array) * (count))

void *hl_spares_take(size_t count, size_t item_size);
void hl_spares_give(void *block, size_t size);

/* For when a trace is closed or memory runs out. Returns whether there were any. */
bool hl_spares_free(void);
