/* See slabs.h. The layout, all in little-endian 32-bit words after the magic number:
 *
 *     version, count of slabs, root slab, then for each slab: type, offset, length */
#include "slabs.h"

#include <glib/gi18n-lib.h>

static const uint8_t magic[] = {0xdc, 0xdf, 'J', 'S', 'L', 'B', 1, 0};

enum {
    VERSION = 1,
    MAX_PASSES = 8,
    CLAIM_BYTES = 8, /* what even an empty slab costs: the length of a reference */
};

typedef struct {
    uint8_t magic[sizeof magic];
    uint32_t version;
    uint32_t count;
    uint32_t root;
} Header;

struct FfSlabs {
    HlSource *source;
    uint64_t file_bytes;
    uint64_t claimed_bytes;
    uint32_t root;
    uint32_t count;
    FfSlab *table;
};

static void fail_cut_short(GError **error)
{
    g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                        _("It is cut short: a slab lies past the end of the file."));
}

static bool read_all(HlSource *source, uint64_t offset, void *buffer, size_t size, GError **error)
{
    int64_t got = hl_source_read(source, offset, buffer, size, error);
    if (got >= 0 && (size_t)got < size)
        fail_cut_short(error);
    return got == (int64_t)size;
}

bool ff_slabs_detect(const uint8_t *head, size_t length)
{
    return length >= sizeof magic && memcmp(head, magic, sizeof magic) == 0;
}

FfSlabs *ff_slabs_open(HlSource *source, GError **error)
{
    Header header = {0};
    int64_t got = hl_source_read(source, 0, &header, sizeof header, error);
    if (got < 0 || !ff_slabs_detect(header.magic, (size_t)got))
        return NULL;
    int64_t file_bytes = hl_source_measure(source, error);
    if (file_bytes < 0)
        return NULL;
    uint32_t count = GUINT32_FROM_LE(header.count);
    if (sizeof header + (uint64_t)count * sizeof(FfSlab) > (uint64_t)file_bytes) {
        fail_cut_short(error);
        return NULL;
    }
    if (GUINT32_FROM_LE(header.version) != VERSION) {
        g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                    _("It is a JsonSlabs container of version %u, and only version 1 is read."),
                    GUINT32_FROM_LE(header.version));
        return NULL;
    }

    g_autoptr(FfSlabs) slabs = g_new(FfSlabs, 1);
    *slabs = (FfSlabs){.source = source,
                       .file_bytes = (uint64_t)file_bytes,
                       .root = GUINT32_FROM_LE(header.root),
                       .count = count,
                       .table = g_new0(FfSlab, (size_t)count + 1)};
    if (!read_all(source, sizeof header, slabs->table, count * sizeof(FfSlab), error))
        return NULL;
    for (FfSlab *slab = slabs->table; slab < slabs->table + count; slab++)
        *slab = (FfSlab){GUINT32_FROM_LE(slab->type), GUINT32_FROM_LE(slab->offset),
                         GUINT32_FROM_LE(slab->length)};
    return g_steal_pointer(&slabs);
}

void ff_slabs_free(FfSlabs *slabs)
{
    g_free(slabs->table);
    g_free(slabs);
}

uint32_t ff_slabs_get_root(const FfSlabs *slabs)
{
    return slabs->root;
}

const FfSlab *ff_slabs_claim(FfSlabs *slabs, int64_t number, GError **error)
{
    if (number < 0 || number >= slabs->count || slabs->table[number].type > FF_SLAB_JSON) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It refers to a slab that is missing or of an unknown type."));
        return NULL;
    }
    const FfSlab *slab = &slabs->table[number];
    if ((uint64_t)slab->offset + slab->length > slabs->file_bytes) {
        fail_cut_short(error);
        return NULL;
    }
    slabs->claimed_bytes += (uint64_t)slab->length + CLAIM_BYTES;
    if (slabs->claimed_bytes > MAX_PASSES * slabs->file_bytes) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("Its slabs refer to each other over and over."));
        return NULL;
    }
    return slab;
}

static double decode(FfSlabType type, uint64_t bits)
{
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double number;
    } wide = {bits};

    switch (type) {
    case FF_SLAB_I8:
        return (int8_t)bits;
    case FF_SLAB_I16:
        return (int16_t)bits;
    case FF_SLAB_I32:
        return (int32_t)bits;
    case FF_SLAB_I64:
        return (double)(int64_t)bits;
    case FF_SLAB_F32:
        return narrow.number;
    case FF_SLAB_F64:
        return wide.number;
    default:
        return (double)bits;
    }
}

size_t ff_slabs_read_numbers(FfSlabs *slabs, const FfSlab *slab, size_t first, double *numbers,
                             GError **error)
{
    static const uint8_t widths[FF_SLAB_JSON] = {1, 1, 2, 2, 4, 4, 4, 8, 8, 8};
    uint8_t bytes[FF_SLAB_PIECE * sizeof(uint64_t)];
    size_t width = widths[slab->type];
    size_t count = MIN(slab->length / width - first, FF_SLAB_PIECE);
    if (!read_all(slabs->source, slab->offset + first * width, bytes, count * width, error))
        return 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + i * width, width);
        numbers[i] = decode(slab->type, GUINT64_FROM_LE(bits));
    }
    return count;
}
