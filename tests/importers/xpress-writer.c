/* See xpress-writer.h. */
#include "xpress-writer.h"

#include <string.h>

enum {
    WINDOW = 8192,
    HASH_BITS = 12,
};

static void append(GByteArray *output, uint32_t value, int size)
{
    value = GUINT32_TO_LE(value);
    g_byte_array_append(output, (const uint8_t *)&value, size);
}

/* `nibble_at` is the place of a byte whose high half is free, or 0. */
static void append_match(GByteArray *output, size_t distance, size_t length, guint *nibble_at)
{
    size_t extra = length - 3;
    append(output, (distance - 1) << 3 | MIN(extra, 7), 2);
    if (extra < 7)
        return;
    uint8_t nibble = MIN(extra - 7, 15);
    if (*nibble_at) {
        output->data[*nibble_at] |= nibble << 4;
        *nibble_at = 0;
    } else {
        *nibble_at = output->len;
        append(output, nibble, 1);
    }
    if (nibble == 15)
        append(output, MIN(extra - 22, 255), 1);
    if (extra >= 22 + 255)
        append(output, extra > UINT16_MAX ? 0 : extra, 2);
    if (extra > UINT16_MAX)
        append(output, extra, 4);
}

void xpress_compress(GByteArray *output, const uint8_t *input, size_t size)
{
    size_t last_seen[1 << HASH_BITS] = {0};
    guint nibble_at = 0;
    for (size_t at = 0; at < size;) {
        guint flags_at = output->len;
        uint32_t flags = UINT32_MAX;
        append(output, 0, 4);
        for (int bit = 31; bit >= 0 && at < size; bit--) {
            size_t from = at;
            size_t length = 0;
            if (at + 3 <= size) {
                uint32_t start = input[at] | input[at + 1] << 8 | input[at + 2] << 16;
                size_t *slot = &last_seen[start * 0x9e3779b1 >> (32 - HASH_BITS)];
                from = *slot;
                *slot = at;
            }
            while (from < at && at - from <= WINDOW && at + length < size &&
                   input[from + length] == input[at + length])
                length++;
            if (length >= 3) {
                append_match(output, at - from, length, &nibble_at);
                at += length;
            } else {
                append(output, input[at++], 1);
                flags &= ~(UINT32_C(1) << bit);
            }
        }
        flags = GUINT32_TO_LE(flags);
        memcpy(output->data + flags_at, &flags, sizeof flags);
    }
}
