/* The formats in which the hosts print. Any thread. */
#pragma once

#include <hotloupe/types.h>

typedef enum {
    HL_FORMAT_TEXT,
    HL_FORMAT_JSON,
    HL_FORMAT_CSV,
    HL_FORMAT_MARKDOWN,
    HL_FORMAT_HTML,
} HlTableFormat;

/* Appends any text so that it stays text in that format: quoted in JSON and where CSV needs it,
 * escaped in Markdown and HTML, and with no control characters for a terminal. */
HL_API void hl_append_escaped(GString *out, HlTableFormat format, const char *text);
