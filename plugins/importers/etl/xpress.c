/* See xpress.h. The input is groups of a u32 of flags and 32 items. From the top bit down, a 0
 * stands for a literal byte and a 1 for a match: a u16 that holds a distance and a length. A length
 * that fills its field goes on in a wider one: 3 bits, 4 bits, a byte, a u16, a u32. */
#include "xpress.h"

#include <hotloupe/cursor.h>

enum {
    ITEMS_PER_GROUP = 32,
    MIN_MATCH = 3,
    LENGTH_BITS = 3,
    FULL_BITS = 7,
    FULL_NIBBLE = 15,
    FULL_BYTE = 255,
    STRIDE = 16, /* copies move this much at once where there is room */
};

/* Two matches share the byte that holds their nibbles. `spare` is the unused half, or -1. */
static inline uint64_t read_long_length(HlCursor *input, int *spare)
{
    int nibble = *spare;
    *spare = -1;
    if (nibble < 0) {
        uint8_t pair = hl_cursor_u8(input);
        nibble = pair & FULL_NIBBLE;
        *spare = pair >> 4;
    }
    if (nibble < FULL_NIBBLE)
        return FULL_BITS + nibble;

    uint64_t length = hl_cursor_u8(input);
    if (length < FULL_BYTE)
        return FULL_BITS + FULL_NIBBLE + length;
    length = hl_cursor_u16(input);
    if (length == 0)
        length = hl_cursor_u32(input);
    input->failed |= length < FULL_BITS + FULL_NIBBLE;
    return length;
}

/* Copies forwards, so a match may repeat its own output. */
static inline void copy_match(uint8_t *to, size_t distance, size_t length, size_t room)
{
    const uint8_t *from = to - distance;
    if (distance >= STRIDE && length + STRIDE <= room) {
        for (size_t i = 0; i < length; i += STRIDE)
            memcpy(to + i, from + i, STRIDE);
    } else {
        for (size_t i = 0; i < length; i++)
            to[i] = from[i];
    }
}

bool etl_xpress_expand(const uint8_t *input, size_t input_size, uint8_t *output, size_t output_size)
{
    HlCursor cursor = hl_cursor(input, input_size);
    size_t done = 0;
    int spare = -1;
    while (cursor.left > 0) {
        uint32_t flags = hl_cursor_u32(&cursor);
        for (int i = 0; i < ITEMS_PER_GROUP && cursor.left > 0; i++, flags <<= 1) {
            if (flags >> (ITEMS_PER_GROUP - 1) == 0) {
                if (done == output_size)
                    return false;
                output[done++] = hl_cursor_u8(&cursor);
                continue;
            }
            uint16_t match = hl_cursor_u16(&cursor);
            size_t distance = (size_t)(match >> LENGTH_BITS) + 1;
            uint64_t length = match & FULL_BITS;
            if (length == FULL_BITS)
                length = read_long_length(&cursor, &spare);
            length += MIN_MATCH;
            if (distance > done || length > output_size - done)
                return false;
            copy_match(output + done, distance, (size_t)length, output_size - done);
            done += (size_t)length;
        }
    }
    return !cursor.failed && done == output_size;
}
