/* The reading end of stream.h. */
#include "io/source-private.h"
#include "saved/stream.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/cursor.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    PIECE = 256 << 10,
    MAX_NUMBER_BYTES = 10,
    MAX_STRING_BYTES = 1 << 30,
};

struct HlUnpacker {
    HlSource *source;
    uint64_t offset;
    uint32_t version; /* of the format */
    uint64_t n_unpacked;
    GError *error;
    HlStrings *strings;
    HlVector texts; /* const char * */
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer in;
    bool has_ended; /* the frame has, with the right checksum */
    const uint8_t *at;
    const uint8_t *end;
    uint8_t plain[PIECE];
    uint8_t packed[PIECE];
};

HlUnpacker *hl_unpacker_new(HlSource *source, uint64_t offset, uint32_t version, HlStrings *strings)
{
    HlUnpacker *self = g_new0(HlUnpacker, 1);
    self->source = source;
    self->offset = offset;
    self->version = version;
    self->strings = strings;
    self->in.src = self->packed;
    self->at = self->end = self->plain;
    self->zstd = ZSTD_createDCtx();
    if (!self->zstd)
        hl_fail_memory(&self->error);
    return self;
}

uint32_t hl_unpacker_get_version(const HlUnpacker *self)
{
    return self->version;
}

bool hl_unpacker_is_ok(const HlUnpacker *self)
{
    return !self->error;
}

void hl_unpacker_fail(HlUnpacker *self, GError *error)
{
    self->at = self->end;
    if (self->error)
        g_error_free(error);
    else
        self->error = error;
}

static void fail(HlUnpacker *self, HlError code, const char *message)
{
    hl_unpacker_fail(self, g_error_new_literal(HL_ERROR, (int)code, message));
}

void hl_unpacker_fail_memory(HlUnpacker *self)
{
    GError *error = NULL;
    hl_fail_memory(&error);
    hl_unpacker_fail(self, error);
}

bool hl_unpacker_require(HlUnpacker *self, bool holds)
{
    if (!holds)
        fail(self, HL_ERROR_DAMAGED,
             _("It is damaged: its content is not what was saved. Copy the file again."));
    return !self->error;
}

static bool read_packed(HlUnpacker *self)
{
    GError *error = NULL;
    int64_t got = hl_source_read(self->source, self->offset, self->packed, PIECE, &error);
    if (got < 0)
        hl_unpacker_fail(self, error);
    self->in = (ZSTD_inBuffer){self->packed, (size_t)MAX(got, 0), 0};
    self->offset += self->in.size;
    return got > 0;
}

/* Unpacks behind what is still unread, until there is a piece of it or the frame has ended. */
static void refill(HlUnpacker *self)
{
    size_t left = (size_t)(self->end - self->at);
    memmove(self->plain, self->at, left);
    ZSTD_outBuffer out = {self->plain, PIECE, left};
    while (!self->error && !self->has_ended && out.pos < PIECE) {
        bool is_dry = self->in.pos == self->in.size && !read_packed(self);
        size_t before = out.pos;
        size_t status = self->error ? 1 : ZSTD_decompressStream(self->zstd, &out, &self->in);
        self->has_ended = status == 0;
        self->n_unpacked += out.pos - before;
        if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
            hl_unpacker_fail_memory(self);
        if (hl_unpacker_require(self, !ZSTD_isError(status)) && is_dry && !self->has_ended &&
            out.pos == before)
            fail(self, HL_ERROR_DAMAGED, _("It is cut short. Copy the file again."));
    }
    if (self->n_unpacked > HL_EXPANSION_ALLOWANCE + self->offset * HL_MAX_EXPANSION)
        hl_unpacker_fail(self,
                         g_error_new(HL_ERROR, HL_ERROR_LIMIT,
                                     _("It unpacks to more than %d times its size, which is the "
                                       "limit."),
                                     HL_MAX_EXPANSION));
    self->at = self->plain;
    self->end = self->plain + (self->error ? 0 : out.pos);
}

bool hl_unpacker_enter_next_frame(HlUnpacker *self)
{
    refill(self);
    if (!hl_unpacker_require(self, self->at == self->end) ||
        (self->in.pos == self->in.size && !read_packed(self)))
        return false;
    self->has_ended = false;
    self->texts.count = 0;
    return true;
}

void hl_unpacker_skip_rest(HlUnpacker *self)
{
    self->has_ended = true;
    self->in.pos = self->in.size;
    self->offset = INT64_MAX / HL_MAX_EXPANSION;
}

bool hl_unpacker_finish(HlUnpacker *self, GError **error)
{
    refill(self);
    if (hl_unpacker_require(self, self->at == self->end && self->in.pos == self->in.size))
        hl_unpacker_require(self, !read_packed(self));
    bool is_read = !self->error;
    if (!is_read)
        g_propagate_error(error, self->error);
    ZSTD_freeDCtx(self->zstd);
    hl_vector_clear(&self->texts);
    g_free(self);
    return is_read;
}

uint64_t hl_unpack_number(HlUnpacker *self)
{
    if (G_UNLIKELY(self->end - self->at < MAX_NUMBER_BYTES) && !self->has_ended)
        refill(self);
    HlCursor cursor = hl_cursor(self->at, (size_t)(self->end - self->at));
    uint64_t number = hl_cursor_varint(&cursor);
    if (G_UNLIKELY(cursor.failed))
        hl_unpacker_require(self, false);
    else
        self->at = self->end - cursor.left;
    return number;
}

void hl_unpack_numbers(HlUnpacker *self, uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count;) {
        /* Nearly all take one to four bytes, in no order that a processor could predict. */
        const uint8_t *at = self->at;
        for (const uint8_t *end = self->end; i < count && end - at >= 4; i++) {
            uint32_t word = at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
            uint32_t last_bytes = ~word & 0x80808080;
            if (!last_bytes)
                break;
            word &= last_bytes ^ (last_bytes - 1);
            numbers[i] = (word & 0x7f) | (word >> 1 & 0x7f << 7) | (word >> 2 & 0x7f << 14) |
                         (word >> 3 & 0x7f << 21);
            at += __builtin_ctz(last_bytes) / 8 + 1;
        }
        self->at = at;
        if (i < count)
            numbers[i++] = hl_unpack_number(self);
    }
}

uint32_t hl_unpack_below(HlUnpacker *self, uint64_t limit)
{
    uint64_t number = hl_unpack_number(self);
    return hl_unpacker_require(self, number < limit) ? (uint32_t)number : 0;
}

int64_t hl_unpack_signed(HlUnpacker *self)
{
    return (int64_t)hl_unzigzag(hl_unpack_number(self));
}

uint32_t hl_unpack_id(HlUnpacker *self, uint32_t count)
{
    return hl_unpack_below(self, (uint64_t)count + 1) - 1;
}

double hl_unpack_real(HlUnpacker *self)
{
    uint64_t bits = hl_unpack_number(self);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* With a NUL after it. */
static char *unpack_string(HlUnpacker *self, size_t *size)
{
    size_t wanted = hl_unpack_below(self, MAX_STRING_BYTES);
    char *bytes = g_try_malloc(wanted + 1);
    if (!bytes) {
        hl_unpacker_fail_memory(self);
        bytes = g_malloc(1);
    }
    for (*size = 0; *size < wanted && !self->error;) {
        if (self->at == self->end)
            refill(self);
        size_t part = MIN(wanted - *size, (size_t)(self->end - self->at));
        memcpy(bytes + *size, self->at, part);
        self->at += part;
        *size += part;
        hl_unpacker_require(self, part > 0);
    }
    bytes[*size] = '\0';
    return bytes;
}

GBytes *hl_unpack_bytes(HlUnpacker *self)
{
    size_t size = 0;
    char *bytes = unpack_string(self, &size);
    return g_bytes_new_take(bytes, size);
}

const char *hl_unpack_text(HlUnpacker *self)
{
    uint32_t number = hl_unpack_below(self, (uint64_t)self->texts.count + 2);
    if (number != 1)
        return number == 0 ? NULL : HL_AT(&self->texts, const char *, number - 2);
    g_autofree char *text = unpack_string(self, &(size_t){0});
    const char **slot = hl_unpacker_push(self, &self->texts, sizeof *slot);
    return slot ? *slot = hl_strings_add(self->strings, text) : NULL;
}

const char *hl_unpack_name(HlUnpacker *self)
{
    const char *text = hl_unpack_text(self);
    return hl_unpacker_require(self, text != NULL) ? text : "";
}

void *hl_unpacker_push(HlUnpacker *self, HlVector *vector, size_t item_size)
{
    void *slot = self->error ? NULL : hl_vector_push(vector, item_size);
    if (!slot && !self->error)
        hl_unpacker_fail_memory(self);
    return slot;
}

bool hl_unpacker_append(HlUnpacker *self, HlVector *vector, const void *row, size_t size)
{
    void *slot = hl_unpacker_push(self, vector, size);
    if (slot)
        memcpy(slot, row, size);
    return slot != NULL;
}
