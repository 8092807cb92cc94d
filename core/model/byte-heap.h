/* Bytes that are appended and then read at any place. Many go into a temporary file, so that they
 * take memory only while they are in use. */
#pragma once

#include <hotloupe/types.h>

typedef struct HlByteHeap HlByteHeap;

HlByteHeap *hl_byte_heap_new(void);
void hl_byte_heap_free(HlByteHeap *heap);

/* Returns their place. */
uint64_t hl_byte_heap_append(HlByteHeap *heap, const void *bytes, uint32_t size);

/* All that was appended. Nothing may be appended afterwards. */
GBytes *hl_byte_heap_seal(HlByteHeap *heap, GError **error);
