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
