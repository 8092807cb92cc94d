/* The writing end of stream.h. */
#include "saved/stream.h"

#include <glib/gi18n-lib.h>
#include <zstd.h>

enum {
    PIECE = 128 << 10,
    LEVEL = 5,
};

struct HlPacker {
    GOutputStream *stream;
    GCancellable *cancellable;
    GError *error;
    ZSTD_CCtx *zstd;
    GHashTable *texts; /* text -> the number that repeats it */
    size_t used;
    uint8_t plain[PIECE];
    uint8_t packed[PIECE];
};

HlPacker *hl_packer_new(GOutputStream *stream, GCancellable *cancellable)
{
    HlPacker *self = g_new0(HlPacker, 1);
    self->stream = stream;
    self->cancellable = cancellable;
    self->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->zstd = ZSTD_createCCtx();
    if (!self->zstd) {
        hl_fail_memory(&self->error);
        return self;
    }
    ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1);
    return self;
}

static void flush(HlPacker *self, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer in = {self->plain, self->used, 0};
    for (bool is_done = false; !is_done && !self->error;) {
        ZSTD_outBuffer out = {self->packed, PIECE, 0};
        size_t pending = ZSTD_compressStream2(self->zstd, &out, &in, directive);
        is_done = directive == ZSTD_e_end ? pending == 0 : in.pos == in.size;
        if (ZSTD_isError(pending))
            hl_fail_memory(&self->error);
        else if (!g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
            g_output_stream_write_all(self->stream, out.dst, out.pos, NULL, self->cancellable,
                                      &self->error);
    }
    self->used = 0;
}

bool hl_packer_finish(HlPacker *self, GError **error)
{
    flush(self, ZSTD_e_end);
    bool is_written = !self->error;
    if (!is_written)
        g_propagate_error(error, self->error);
    ZSTD_freeCCtx(self->zstd);
    g_hash_table_unref(self->texts);
    g_free(self);
    return is_written;
}

void hl_pack_number(HlPacker *self, uint64_t number)
{
    if (self->used + 10 > PIECE)
        flush(self, ZSTD_e_continue);
    for (; number >= 0x80; number >>= 7)
        self->plain[self->used++] = (uint8_t)(number | 0x80);
    self->plain[self->used++] = (uint8_t)number;
}

void hl_pack_signed(HlPacker *self, int64_t number)
{
    hl_pack_number(self, hl_zigzag((uint64_t)number));
}

void hl_pack_id(HlPacker *self, uint32_t id)
{
    hl_pack_number(self, (uint32_t)(id + 1));
}

void hl_pack_real(HlPacker *self, double real)
{
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    hl_pack_number(self, bits);
}

void hl_pack_bytes(HlPacker *self, const void *bytes, size_t size)
{
    hl_pack_number(self, size);
    for (size_t done = 0; done < size;) {
        size_t part = MIN(size - done, PIECE - self->used);
        memcpy(self->plain + self->used, (const uint8_t *)bytes + done, part);
        self->used += part;
        done += part;
        if (self->used == PIECE)
            flush(self, ZSTD_e_continue);
    }
}

void hl_pack_text(HlPacker *self, const char *text)
{
    guint known = text ? GPOINTER_TO_UINT(g_hash_table_lookup(self->texts, text)) : 0;
    hl_pack_number(self, text && !known ? 1 : known);
    if (text && !known) {
        hl_pack_bytes(self, text, strlen(text));
        g_hash_table_insert(self->texts, g_strdup(text),
                            GUINT_TO_POINTER(g_hash_table_size(self->texts) + 2));
    }
}
