/* The JsonSlabs container: a table of slabs, each a piece of JSON or an array of binary numbers. */
#pragma once

#include <hotloupe/source.h>

typedef enum {
    FF_SLAB_I8,
    FF_SLAB_U8,
    FF_SLAB_I16,
    FF_SLAB_U16,
    FF_SLAB_I32,
    FF_SLAB_U32,
    FF_SLAB_F32,
    FF_SLAB_F64,
    FF_SLAB_I64,
    FF_SLAB_U64,
    FF_SLAB_JSON,
} FfSlabType;

typedef struct {
    uint32_t type; /* FfSlabType */
    uint32_t offset;
    uint32_t length; /* in bytes */
} FfSlab;

typedef struct FfSlabs FfSlabs;

bool ff_slabs_detect(const uint8_t *head, size_t length);

/* NULL without an error if the source is no such container. */
FfSlabs *ff_slabs_open(HlSource *source, GError **error);
void ff_slabs_free(FfSlabs *slabs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FfSlabs, ff_slabs_free)

uint32_t ff_slabs_get_root(const FfSlabs *slabs);

/* A slab that is about to be read. It fails once the file has been read several times over, which
 * only slabs that overlap or refer to each other again and again can cause. */
const FfSlab *ff_slabs_claim(FfSlabs *slabs, int64_t number, GError **error);

#define FF_SLAB_PIECE 4096

/* Reads up to FF_SLAB_PIECE numbers from the `first` on. Returns how many: 0 at the end, or with an
 * error. */
size_t ff_slabs_read_numbers(FfSlabs *slabs, const FfSlab *slab, size_t first, double *numbers,
                             GError **error);
