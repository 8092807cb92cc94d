/* See jit-code.h. A debug record lists entries of an address, a line, a column and a file's name.
 *
 * V8's addresses allow for the header of the ELF file that perf would make of each function. And
 * the V8 of Node 20 writes most names from memory that it has freed. Such a name has its length and
 * its end, but the allocator's own words at its start. Those two find it among the known scripts.
 */
#include "jit-code.h"

enum {
    V8_SHIFT = 64,
    SPOILT_BYTES = 16,
};

struct PerfJitReader {
    bool is_v8;
    GStringChunk *strings;
    GHashTable *scripts; /* by spell_remains(): the last script that has them */
    GBytes *lines;       /* or NULL */
    bool big_endian;
};

PerfJitReader *perf_jit_reader_new(bool is_v8, GStringChunk *strings)
{
    PerfJitReader *self = g_new(PerfJitReader, 1);
    *self = (PerfJitReader){is_v8, strings,
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return self;
}

void perf_jit_reader_free(PerfJitReader *self)
{
    g_hash_table_unref(self->scripts);
    g_bytes_unref(self->lines);
    g_free(self);
}

PerfJitCode *perf_jit_code_new(void)
{
    PerfJitCode *self = g_new(PerfJitCode, 1);
    *self = (PerfJitCode){g_array_new(FALSE, FALSE, sizeof(HlBodyPlace)), NULL, HL_NONE};
    return self;
}

void perf_jit_code_free(PerfJitCode *self)
{
    g_array_unref(self->places);
    g_bytes_unref(self->bytes);
    g_free(self);
}

void perf_jit_reader_take_lines(PerfJitReader *self, HlCursor lines)
{
    g_bytes_unref(self->lines);
    self->lines = g_bytes_new(lines.at, lines.left);
    self->big_endian = lines.big_endian;
}

/* --- Names of files --- */

static char *spell_remains(const char *name, size_t length)
{
    size_t kept = length - MIN(length, SPOILT_BYTES);
    return g_strdup_printf("%zu %.*s", length, (int)MIN(kept, G_MAXINT), name + length - kept);
}

/* An ES module goes by its URL. */
static void learn_script(PerfJitReader *self, const char *function)
{
    g_autofree HlJitName *name = hl_jit_name_parse(function);
    if (!name || !name->file)
        return;
    char *path = g_string_chunk_insert_const(self->strings, name->file);
    g_autofree char *url = g_filename_to_uri(path, NULL, NULL);
    g_hash_table_insert(self->scripts, spell_remains(path, strlen(path)), path);
    if (url)
        g_hash_table_insert(self->scripts, spell_remains(url, strlen(url)), path);
}

static const char *find_file(const PerfJitReader *self, HlCursor name)
{
    const char *text = (const char *)name.at;
    if (name.left == 0)
        return NULL;
    if (memchr(text, 0, name.left)) {
        g_autofree char *remains = spell_remains(text, name.left);
        return g_hash_table_lookup(self->scripts, remains);
    }
    g_autofree char *own = g_strndup(text, name.left);
    g_autofree char *path = g_filename_from_uri(own, NULL, NULL);
    return g_string_chunk_insert_const(self->strings, path ? path : own);
}

/* Up to and past the NUL that ends it. In V8's, that is followed by the next entry's address, which
 * lies in `code`, or by padding alone. */
static HlCursor take_name(const PerfJitReader *self, HlCursor *lines, HlExtent code, bool is_last)
{
    size_t length = 0;
    if (self->is_v8 && is_last) {
        for (length = lines->left; length > 0 && lines->at[length - 1] == 0;)
            length--;
    }
    for (; length < lines->left; length++) {
        HlCursor rest = *lines;
        hl_cursor_take(&rest, length + 1);
        if (lines->at[length] == 0 &&
            (!self->is_v8 || is_last || hl_cursor_u64(&rest) - code.address <= code.length))
            break;
    }
    HlCursor name = hl_cursor_slice(lines, length);
    hl_cursor_u8(lines);
    return name;
}

/* --- Functions --- */

static void add_places(const PerfJitReader *self, GArray *places, HlExtent code, HlCursor lines)
{
    const char *file = NULL;
    HlCursor last = {0};
    for (uint64_t left = hl_cursor_u64(&lines); left > 0; left--) {
        uint64_t offset = hl_cursor_u64(&lines) - code.address;
        uint32_t line = hl_cursor_u32(&lines);
        hl_cursor_u32(&lines); /* the column */
        HlCursor name = take_name(self, &lines, code, left == 1);
        if (lines.failed)
            return;
        bool is_same =
            (name.left == 1 && *name.at == UINT8_MAX) ||
            (name.left == last.left && name.left > 0 && !memcmp(name.at, last.at, name.left));
        file = is_same ? file : find_file(self, name);
        last = name;
        if (offset < MIN(code.length, UINT32_MAX))
            g_array_append_vals(places, &(HlBodyPlace){(uint32_t)offset, line, file}, 1);
    }
}

PerfJitCode *perf_jit_reader_take_function(PerfJitReader *self, const char *name, uint64_t start,
                                           uint64_t length, HlCursor code)
{
    PerfJitCode *function = perf_jit_code_new();
    function->bytes = length > 0 && code.left >= length ? g_bytes_new(code.at, length) : NULL;
    if (self->is_v8)
        learn_script(self, name);
    g_autoptr(GBytes) record = g_steal_pointer(&self->lines);
    HlCursor lines = record ? hl_cursor(g_bytes_get_data(record, NULL), g_bytes_get_size(record))
                            : (HlCursor){0};
    lines.big_endian = self->big_endian;
    if (hl_cursor_u64(&lines) == start)
        add_places(self, function->places, (HlExtent){start + (self->is_v8 ? V8_SHIFT : 0), length},
                   lines);
    return function;
}
