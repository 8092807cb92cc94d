/* See pe-labels.h. */
#include "pe-labels.h"

#include "names.h"

enum {
    MAX_NAME_BYTES = 64 << 10
};

/* Adds the symbols that are marked as functions, or else the other global ones: assembly seldom
 * marks its functions. */
static void add_coff_symbols(GArray *labels, const PeFile *file, HlCursor symbols, HlCursor strings,
                             bool functions)
{
    while (symbols.left >= COFF_BYTES) {
        HlCursor symbol = hl_cursor_slice(&symbols, COFF_BYTES);
        hl_cursor_take_array(&symbols, u8_at(symbol, COFF_EXTRA_COUNT), COFF_BYTES);
        bool is_function = u16_at(symbol, COFF_TYPE) == COFF_TYPE_FUNCTION;
        bool is_global = u8_at(symbol, COFF_CLASS) == COFF_CLASS_EXTERNAL;
        Label label = {
            .span.start = sections_locate_code(file->sections, u16_at(symbol, COFF_SECTION),
                                               u32_at(symbol, COFF_VALUE)),
            .name = u32_at(symbol, COFF_SHORT_NAME)
                        ? bytes_at(symbol, COFF_SHORT_NAME, COFF_SHORT_NAME_BYTES)
                        : bytes_from(strings, u32_at(symbol, COFF_NAME_OFFSET)),
        };
        if (label.span.start && u8_at(label.name, 0) && is_function == functions &&
            (is_function || is_global))
            g_array_append_val(labels, label);
    }
}

static void add_coff_table(GArray *labels, PeFile *file)
{
    uint64_t offset = u32_at(file->header, PE_SYMBOLS_OFFSET);
    uint64_t size = (uint64_t)u32_at(file->header, PE_SYMBOL_COUNT) * COFF_BYTES;
    if (offset == 0 || size == 0)
        return;
    HlCursor symbols = pe_file_read(file, offset, size);
    uint32_t strings_size = u32_at(pe_file_read(file, offset + size, sizeof(uint32_t)), 0);
    HlCursor strings = pe_file_read(file, offset + size, strings_size);
    add_coff_symbols(labels, file, symbols, strings, true);
    add_coff_symbols(labels, file, symbols, strings, false);
}

/* Linkers put the lists and the names inside the table's own bounds. */
static void add_exports(GArray *labels, PeFile *file)
{
    Span span = pe_file_find_table(file, PE_TABLE_EXPORTS);
    HlCursor table = pe_file_read_image(file, span.start, span.size);
    HlCursor functions =
        bytes_at(table, u32_at(table, EXPORTS_FUNCTIONS) - span.start,
                 (uint64_t)u32_at(table, EXPORTS_FUNCTION_COUNT) * sizeof(uint32_t));
    HlCursor names = bytes_at(table, u32_at(table, EXPORTS_NAMES) - span.start,
                              (uint64_t)u32_at(table, EXPORTS_NAME_COUNT) * sizeof(uint32_t));
    HlCursor ordinals = bytes_from(table, u32_at(table, EXPORTS_ORDINALS) - span.start);
    while (names.left > 0 && ordinals.left > 0) {
        Label label = {.name = bytes_from(table, hl_cursor_u32(&names) - span.start),
                       .is_export = true};
        label.span.start = u32_at(functions, hl_cursor_u16(&ordinals) * sizeof(uint32_t));
        if (file->machine == MACHINE_ARM)
            label.span.start &= ~(uint32_t)ARM_IS_THUMB;
        bool is_forwarded = span_holds(span, label.span.start); /* to another library */
        if (!is_forwarded && u8_at(label.name, 0) &&
            sections_find_code(file->sections, label.span.start))
            g_array_append_val(labels, label);
    }
}

GArray *pe_labels_list(PeFile *file)
{
    GArray *labels = g_array_new(FALSE, FALSE, sizeof(Label));
    add_coff_table(labels, file);
    add_exports(labels, file);
    spans_settle(labels);
    return labels;
}

char *pe_label_dup_name(const PeFile *file, const Label *label)
{
    g_autofree char *name =
        g_strndup((const char *)label->name.at, MIN(label->name.left, MAX_NAME_BYTES));
    return name_from_linker(name, file->machine == MACHINE_X86 && !label->is_export);
}
