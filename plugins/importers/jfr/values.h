/* How a Flight Recorder file spells its numbers and its text. */
#pragma once

#include <hotloupe/cursor.h>

/* Longer text is cut off, since any number of frames may share one name. */
#define JFR_MAX_TEXT_BYTES 4096

/* Seven bits a byte, the lowest first. A ninth byte is the last, and has eight. */
static inline uint64_t jfr_read_number(HlCursor *cursor)
{
    uint64_t value = 0;
    for (size_t i = 0; i < cursor->left; i++) {
        uint64_t byte = cursor->at[i];
        value |= (i < 8 ? byte & 0x7f : byte) << 7 * i;
        if (byte < 0x80 || i == 8) {
            cursor->at += i + 1;
            cursor->left -= i + 1;
            return value;
        }
    }
    hl_cursor_take(cursor, UINT64_MAX);
    return 0;
}

/* Most of a file is stacks, which are long rows of numbers. So this goes eight bytes at a time. */
static inline void jfr_skip_numbers(HlCursor *cursor, uint64_t count)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    HlCursor rest = *cursor;
    while (count > 0 && !rest.failed) {
        uint64_t word = UINT64_MAX;
        if (rest.left >= sizeof word)
            memcpy(&word, rest.at, sizeof word);
        /* Each byte gets how many numbers have ended up to it. */
        uint64_t ended = (~GUINT64_FROM_LE(word) >> 7 & each_byte) * each_byte;
        uint64_t taken = MIN(count, ended >> 56);
        if (taken == 0) {
            jfr_read_number(&rest);
            count--;
            continue;
        }
        uint64_t has_enough = (ended + (0x80 - taken) * each_byte) >> 7 & each_byte;
        size_t length = 1 + sizeof word - (size_t)(has_enough * each_byte >> 56);
        rest.at += length;
        rest.left -= length;
        count -= taken;
    }
    *cursor = rest;
}

/* The first byte of a string. */
typedef enum {
    JFR_STRING_NULL,
    JFR_STRING_EMPTY,
    JFR_STRING_CONSTANT, /* a key among the constants of java.lang.String follows */
    JFR_STRING_UTF8,
    JFR_STRING_UTF16,
    JFR_STRING_LATIN1,
} JfrStringKind;

void jfr_skip_string(HlCursor *cursor);

/* Never NULL. A string that is null, or kept among the constants, is "". */
char *jfr_read_string(HlCursor *cursor);
