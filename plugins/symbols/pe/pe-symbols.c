/* See pe-symbols.h. Labels have no size, and most functions are not exported, so the nearest label
 * is often the wrong one. The unwind table decides wherever it can. */
#include "pe-symbols.h"

#include "names.h"
#include "pe-labels.h"
#include "pe-unwind.h"

enum {
    MAX_EXPORT_REACH = 4096, /* for an export whose end nothing tells */
    MAX_PARTS = 256,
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

/* Returns the function's start, or 0, and gives its label if it has one. */
static uint32_t find_function(PeSymbols *self, uint32_t address, const Label **found)
{
    const Label *label = spans_find_nearest(self->labels, address);
    UnwindPart part = pe_unwind_find_nearest(self->file, self->unwind_rows, address);
    if (!span_holds(part.span, address)) {
        if (!label || !label_reaches(self->file, label, part, address))
            return 0;
    } else if (!label || label->span.start < part.span.start) {
        label = spans_find_nearest(self->labels, part.function);
        if (label && label->span.start != part.function)
            label = NULL;
    }
    *found = label;
    return label ? label->span.start : part.function;
}

void pe_symbols_resolve(PeSymbols *symbols, HlLookup *lookup, uint32_t index, uint32_t address)
{
    const Label *label = NULL;
    uint32_t start = find_function(symbols, address, &label);
    g_autofree char *name = label ? pe_label_dup_name(symbols->file, label) : NULL;
    if (start)
        hl_lookup_add(lookup, index,
                      &(HlSymbol){sizeof(HlSymbol), name, start,
                                  .entry = name && name_may_be_overloaded(name) ? start : 0});
}

uint32_t pe_symbols_find_owner(PeSymbols *symbols, uint32_t address)
{
    return find_function(symbols, address, &(const Label *){NULL});
}

Span pe_symbols_find_bounds(PeSymbols *symbols, uint32_t address)
{
    UnwindPart part = pe_unwind_find_nearest(symbols->file, symbols->unwind_rows, address);
    if (!span_holds(part.span, address))
        return (Span){0, 0};
    for (int is_after = 0; is_after < 2; is_after++) {
        for (int i = 0; i < MAX_PARTS; i++) {
            uint32_t beside = is_after ? part.span.start + part.span.size : part.span.start - 1;
            UnwindPart next = pe_unwind_find_nearest(symbols->file, symbols->unwind_rows, beside);
            if (next.function != part.function || !span_holds(next.span, beside))
                break;
            part.span =
                (Span){MIN(part.span.start, next.span.start), part.span.size + next.span.size};
        }
    }
    return part.span;
}
