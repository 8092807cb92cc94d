/* Takes apart the text by which Gecko describes a frame. */
#pragma once

#include <hotloupe/types.h>

typedef struct {
    const char *name;
    const char *library; /* or NULL */
    const char *file;    /* or NULL */
    uint32_t line;       /* these two are where a script's function is defined; or 0 */
    uint32_t column;
} FfLocation;

/* Whether all of `text` is "0x" and a 64-bit number. */
bool ff_parse_address(const char *text, uint64_t *address);

/* Cuts `text` into the pieces, which point into it. Its shapes are:
 *
 *     name (in library)          perhaps followed by " + 123" or " (file:line)"
 *     name (url:line:column)     the column may be missing, and "[source]" may follow
 *     url:line:column            a script's top level, which is named after it
 *     any other label */
FfLocation ff_split_location(char *text);
