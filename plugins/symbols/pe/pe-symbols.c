/* See pe-symbols.h. Labels have no size, and most functions are not exported, so the nearest label
 * is often the wrong one. The unwind table decides wherever it can. */
#include "pe-symbols.h"

#include "pe-labels.h"
#include "pe-unwind.h"

enum {
    MAX_EXPORT_REACH = 4096, /* for an export whose end nothing tells */
    X86_BREAKPOINT = 0xcc,
};

struct PeSymbols {
    PeFile *file;
    GArray *labels;
    HlCursor unwind_rows;
};

PeSymbols *pe_symbols_new(PeFile *file)
{
    PeSymbols *self = g_new(PeSymbols, 1);
    *self = (PeSymbols){file, pe_labels_list(file), pe_unwind_read(file)};
    if (self->labels->len == 0 && self->unwind_rows.left == 0)
        g_clear_pointer(&self, pe_symbols_free);
    return self;
}

void pe_symbols_free(PeSymbols *symbols)
{
    g_array_unref(symbols->labels);
    g_free(symbols);
}

/* On x86 and x64, linkers fill the gaps between functions with breakpoints. */
static bool crosses_padding(const PeFile *file, Span span)
{
    if (file->machine != MACHINE_X86 && file->machine != MACHINE_X64)
        return false;
    uint8_t buffer[MAX_EXPORT_REACH];
    HlCursor code = pe_file_peek(file, span.start, buffer, MIN(span.size, sizeof buffer));
    for (size_t i = 1; i < code.left; i++) {
        if (code.at[i] == X86_BREAKPOINT && code.at[i - 1] == X86_BREAKPOINT)
            return true;
    }
    return false;
}

/* For an address that the unwind table lacks. `before` is the last part that it has. */
static bool label_reaches(const PeFile *file, const Label *label, UnwindPart before,
                          uint32_t address)
{
    Span way = {label->span.start, address - label->span.start + 1};
    if (before.span.start >= way.start ||
        sections_find_code(file->sections, way.start) != spans_find(file->sections, address))
        return false;
    return !label->is_export || (way.size <= MAX_EXPORT_REACH && !crosses_padding(file, way));
}

void pe_symbols_resolve(PeSymbols *symbols, HlLookup *lookup, uint32_t index, uint32_t address)
{
    const Label *label = spans_find_nearest(symbols->labels, address);
    UnwindPart part = pe_unwind_find_nearest(symbols->file, symbols->unwind_rows, address);
    if (!span_holds(part.span, address)) {
        if (!label || !label_reaches(symbols->file, label, part, address))
            return;
    } else if (!label || label->span.start < part.span.start) {
        label = spans_find_nearest(symbols->labels, part.function);
        if (label && label->span.start != part.function)
            label = NULL;
    }
    g_autofree char *name = label ? pe_label_dup_name(symbols->file, label) : NULL;
    HlSymbol symbol = {
        .size = sizeof symbol, .name = name, .start = label ? label->span.start : part.function};
    hl_lookup_add(lookup, index, &symbol);
}
