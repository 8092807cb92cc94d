/* See jit-code.h. */
#include "jit-code.h"

/* Up to and past its NUL. */
static const char *take_text(HlCursor *cursor)
{
    const uint8_t *end = cursor->left > 0 ? memchr(cursor->at, 0, cursor->left) : NULL;
    return (const char *)hl_cursor_take(cursor, end ? (size_t)(end - cursor->at) + 1 : SIZE_MAX);
}

static void add_places(GArray *places, uint64_t start, uint64_t length, HlCursor lines,
                       GStringChunk *strings)
{
    const char *file = NULL;
    for (uint64_t count = hl_cursor_u64(&lines); count > 0; count--) {
        uint64_t offset = hl_cursor_u64(&lines) - start;
        uint32_t line = hl_cursor_u32(&lines);
        hl_cursor_u32(&lines); /* the column */
        const char *name = take_text(&lines);
        if (lines.failed)
            return;
        if (!g_str_equal(name, "\xff") && g_strcmp0(name, file) != 0) { /* that means the last */
            g_autofree char *path = g_filename_from_uri(name, NULL, NULL);
            file = *name ? g_string_chunk_insert_const(strings, path ? path : name) : NULL;
        }
        if (offset < MIN(length, UINT32_MAX))
            g_array_append_vals(places, &(HlBodyPlace){(uint32_t)offset, line, file}, 1);
    }
}

PerfJitCode *perf_jit_code_new(uint64_t start, uint64_t length, HlCursor code, HlCursor lines,
                               uint32_t shift, GStringChunk *strings)
{
    PerfJitCode *self = g_new(PerfJitCode, 1);
    *self = (PerfJitCode){g_array_new(FALSE, FALSE, sizeof(HlBodyPlace)),
                          length > 0 && code.left >= length ? g_bytes_new(code.at, length) : NULL};
    if (hl_cursor_u64(&lines) == start)
        add_places(self->places, start + shift, length, lines, strings);
    return self;
}

void perf_jit_code_free(PerfJitCode *self)
{
    g_array_unref(self->places);
    g_bytes_unref(self->bytes);
    g_free(self);
}
