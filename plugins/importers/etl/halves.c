/* See halves.h. */
#include "halves.h"

#include <string.h>

typedef struct {
    const HlFrameId *frames; /* a kept half has them right behind itself */
    uint32_t count;
    uint32_t id;
} Half;

struct EtlHalves {
    GHashTable *distinct;
    GPtrArray *by_id;
};

static guint hash_half(const void *data)
{
    const Half *half = data;
    guint hash = 0;
    for (uint32_t i = 0; i < half->count; i++)
        hash = hash * 65599 + half->frames[i];
    return hash;
}

static gboolean equal_halves(const void *left, const void *right)
{
    const Half *a = left;
    const Half *b = right;
    return a->count == b->count && memcmp(a->frames, b->frames, a->count * sizeof(HlFrameId)) == 0;
}

EtlHalves *etl_halves_new(void)
{
    EtlHalves *halves = g_new(EtlHalves, 1);
    *halves = (EtlHalves){g_hash_table_new(hash_half, equal_halves),
                          g_ptr_array_new_with_free_func(g_free)};
    return halves;
}

void etl_halves_free(EtlHalves *halves)
{
    g_hash_table_unref(halves->distinct);
    g_ptr_array_unref(halves->by_id);
    g_free(halves);
}

uint32_t etl_halves_add(EtlHalves *halves, const HlFrameId *frames, size_t count)
{
    Half *half = g_hash_table_lookup(halves->distinct, &(Half){frames, (uint32_t)count});
    if (!half) {
        half = g_malloc(sizeof *half + count * sizeof *frames);
        *half = (Half){memcpy(half + 1, frames, count * sizeof *frames), (uint32_t)count,
                       halves->by_id->len};
        g_hash_table_add(halves->distinct, half);
        g_ptr_array_add(halves->by_id, half);
    }
    return half->id;
}

const HlFrameId *etl_halves_get(const EtlHalves *halves, uint32_t id, size_t *count)
{
    const Half *half = halves->by_id->pdata[id];
    *count = half->count;
    return half->frames;
}

HlStackHandle etl_halves_join(const EtlHalves *halves, const EtlEvent *event, HlBuilder *builder)
{
    if (event->kernel_half == HL_NONE)
        return event->user_half;
    size_t count = 0;
    const HlFrameId *frames = etl_halves_get(halves, event->kernel_half, &count);
    return hl_builder_add_stack(builder, event->user_half, frames, count, HL_LEAF_FIRST);
}
