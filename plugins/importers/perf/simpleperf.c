/* See simpleperf.h. The two features are described in simpleperf's record_file_format.h and
 * record_file.proto. Both list files, each after its size. */
#include "simpleperf.h"

#include "recording.h"

#include <hotloupe/protobuf.h>

enum {
    MAX_MAPPED_SYMBOLS = 4 << 20, /* each counts once for every mapping of its file */
    STRING_BLOCK_BYTES = 64 << 10,
};

enum {
    TYPE_KERNEL_MODULE = 1,
    TYPE_ELF = 2,
    TYPE_DEX = 3,
};

typedef struct {
    uint64_t start;
    uint64_t length;
    const char *name;
} Symbol;

typedef struct {
    uint64_t type;
    uint64_t code_address; /* where its code starts, in the symbols' terms */
    uint64_t code_offset;  /* the same in the file or, for a kernel module, in its mapping */
    bool has_code_offset;
    GArray *symbols; /* ascending */
} File;

struct PerfOwnSymbols {
    GHashTable *files; /* by path */
    GStringChunk *strings;
    uint32_t n_mapped;
    bool is_partial;
};

static void file_free(void *data)
{
    File *file = data;
    g_array_unref(file->symbols);
    g_free(file);
}

PerfOwnSymbols *perf_own_symbols_new(void)
{
    PerfOwnSymbols *symbols = g_new0(PerfOwnSymbols, 1);
    symbols->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_free);
    symbols->strings = g_string_chunk_new(STRING_BLOCK_BYTES);
    return symbols;
}

void perf_own_symbols_free(PerfOwnSymbols *symbols)
{
    g_hash_table_unref(symbols->files);
    g_string_chunk_free(symbols->strings);
    g_free(symbols);
}

bool perf_own_symbols_are_partial(const PerfOwnSymbols *symbols)
{
    return symbols->is_partial;
}

bool perf_own_symbols_has_file(const PerfOwnSymbols *symbols, const char *path)
{
    return g_hash_table_contains(symbols->files, path);
}

/* --- "file": plain structs --- */

static const char *parse_struct(HlCursor *entry, GStringChunk *strings, File *file)
{
    const char *path = g_string_chunk_insert(strings, hl_cursor_string(entry));
    file->type = hl_cursor_u32(entry);
    file->code_address = hl_cursor_u64(entry);
    for (uint32_t count = hl_cursor_u32(entry); count > 0 && !entry->failed; count--) {
        Symbol symbol = {.start = hl_cursor_u64(entry)};
        symbol.length = hl_cursor_u32(entry);
        symbol.name = g_string_chunk_insert(strings, hl_cursor_string(entry));
        g_array_append_val(file->symbols, symbol);
    }
    file->has_code_offset = file->type != TYPE_DEX && entry->left >= sizeof(uint64_t);
    file->code_offset = file->has_code_offset ? hl_cursor_u64(entry) : 0;
    return path;
}

/* --- "file2": protocol buffers --- */

enum {
    FILE_PATH = 1,
    FILE_TYPE = 2,
    FILE_CODE_ADDRESS = 3,
    FILE_SYMBOL = 4,
    FILE_ELF = 6,           /* a message whose only field is the code's offset */
    FILE_KERNEL_MODULE = 7, /* likewise */

    SYMBOL_START = 1,
    SYMBOL_LENGTH = 2,
    SYMBOL_NAME = 3,
};

static const char *store_text(GStringChunk *strings, HlCursor bytes)
{
    g_autofree char *text = perf_dup_text(bytes);
    return g_string_chunk_insert(strings, text);
}

static void parse_symbol_message(HlCursor *message, GStringChunk *strings, File *file)
{
    Symbol symbol = {0};
    for (HlProtoField field; hl_proto_next(message, &field);) {
        if (field.number == SYMBOL_START)
            symbol.start = field.value;
        else if (field.number == SYMBOL_LENGTH)
            symbol.length = field.value;
        else if (field.number == SYMBOL_NAME)
            symbol.name = store_text(strings, field.bytes);
    }
    if (symbol.name)
        g_array_append_val(file->symbols, symbol);
}

static const char *parse_message(HlCursor *entry, GStringChunk *strings, File *file)
{
    const char *path = "";
    for (HlProtoField field, inner; hl_proto_next(entry, &field);
         entry->failed |= field.bytes.failed) {
        if (field.number == FILE_PATH) {
            path = store_text(strings, field.bytes);
        } else if (field.number == FILE_TYPE) {
            file->type = field.value;
        } else if (field.number == FILE_CODE_ADDRESS) {
            file->code_address = field.value;
        } else if (field.number == FILE_SYMBOL) {
            parse_symbol_message(&field.bytes, strings, file);
        } else if (field.number == FILE_ELF || field.number == FILE_KERNEL_MODULE) {
            file->has_code_offset = true;
            file->code_offset = hl_proto_next(&field.bytes, &inner) ? inner.value : 0;
        }
    }
    return path;
}

/* --- Both --- */

static int compare_symbols(const void *left, const void *right)
{
    const Symbol *a = left;
    const Symbol *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* `parse` fills in a file and returns its path. */
static void read_files(PerfOwnSymbols *symbols, HlCursor content,
                       const char *(*parse)(HlCursor *entry, GStringChunk *strings, File *file))
{
    while (content.left > 0) {
        HlCursor entry = hl_cursor_slice(&content, hl_cursor_u32(&content));
        File *file = g_new0(File, 1);
        file->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
        const char *path = parse(&entry, symbols->strings, file);
        symbols->is_partial |= entry.failed;
        g_array_sort(file->symbols, compare_symbols);
        if (entry.failed || file->symbols->len == 0)
            file_free(file);
        else
            g_hash_table_insert(symbols->files, (void *)path, file);
    }
}

void perf_own_symbols_read(PerfOwnSymbols *symbols, HlCursor content)
{
    read_files(symbols, content, parse_struct);
}

void perf_own_symbols_read2(PerfOwnSymbols *symbols, HlCursor content)
{
    read_files(symbols, content, parse_message);
}

/* The start of a mapping, in the terms of the file's symbols. */
static uint64_t translate_start(const File *file, uint64_t start, uint64_t file_offset)
{
    switch (file->type) {
    case TYPE_ELF:
        return file->code_address + (file->has_code_offset ? file_offset - file->code_offset : 0);
    case TYPE_KERNEL_MODULE:
        return file->has_code_offset ? file->code_address - file->code_offset : 0;
    case TYPE_DEX:
        return file_offset;
    default:
        return start;
    }
}

/* The last symbol that starts at or before `address`, or else the first. */
static guint find_first_symbol(const File *file, uint64_t address)
{
    guint low = 0;
    for (guint high = file->symbols->len; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(file->symbols, Symbol, middle).start <= address)
            low = middle;
        else
            high = middle;
    }
    return low;
}

void perf_own_symbols_map(PerfOwnSymbols *symbols, const char *path, const HlMapping *mapping,
                          uint64_t file_offset, bool is_jit, HlBuilder *builder)
{
    const File *file = g_hash_table_lookup(symbols->files, path);
    if (!file)
        return;
    uint64_t first = is_jit ? mapping->start : translate_start(file, mapping->start, file_offset);
    /* A mapping can start before address 0 of its file. */
    bool wraps = mapping->length > 0 && first + (mapping->length - 1) < first;
    for (guint i = wraps ? 0 : find_first_symbol(file, first); i < file->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(file->symbols, Symbol, i);
        uint64_t skipped = !wraps && symbol->start < first ? first - symbol->start : 0;
        uint64_t into = symbol->start + skipped - first;
        if (into >= mapping->length)
            return;
        if (symbols->n_mapped == MAX_MAPPED_SYMBOLS) {
            symbols->is_partial = true;
            return;
        }
        symbols->n_mapped++;
        HlMapping part = *mapping;
        part.start += into;
        part.offset += into;
        part.length = MIN(symbol->length - MIN(skipped, symbol->length), mapping->length - into);
        part.function = symbol->name;
        hl_builder_map(builder, &part);
    }
}
