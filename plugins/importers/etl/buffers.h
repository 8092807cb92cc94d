/* The buffers of a file, in the file's order. They are read and expanded ahead, on other threads.
 */
#pragma once

#include "file.h"

typedef struct {
    const uint8_t *records;
    size_t size;
    uint16_t cpu;
    uint64_t offset; /* in the file */
} EtlBuffer;

typedef struct EtlBuffers EtlBuffers;

/* Adds to `damage` what it steps over. */
EtlBuffers *etl_buffers_new(const EtlFile *file, EtlDamage *damage);
void etl_buffers_free(EtlBuffers *buffers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EtlBuffers, etl_buffers_free)

/* The next whole buffer, which lasts until the next call. Returns NULL at the end, and NULL with an
 * error on failure. */
const EtlBuffer *etl_buffers_next(EtlBuffers *buffers, GError **error);
