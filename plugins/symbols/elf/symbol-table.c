/* See symbol-table.h. The choice among aliases is perf's, so that names equal its reports'. */
#include "symbol-table.h"

#include <elf.h>

/* Hand-written assembly nests symbols, but never deeply. */
enum {
    MAX_NESTING = 16
};

SymbolTable *symbol_table_new(void)
{
    SymbolTable *table = g_new(SymbolTable, 1);
    *table = (SymbolTable){g_array_new(FALSE, FALSE, sizeof(Symbol)), g_string_chunk_new(4096)};
    return table;
}

void symbol_table_free(SymbolTable *table)
{
    g_array_unref(table->symbols);
    g_string_chunk_free(table->names);
    g_free(table->text);
    g_free(table);
}

void symbol_table_add(SymbolTable *table, const Symbol *symbol)
{
    if (symbol->end > symbol->start)
        g_array_append_vals(table->symbols, symbol, 1);
}

static int compare_starts(const void *left, const void *right)
{
    const Symbol *a = left;
    const Symbol *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* The sort is stable, which the choice among aliases relies on. */
static void sort(GArray *symbols)
{
    for (guint i = 1; i < symbols->len; i++) {
        if (g_array_index(symbols, Symbol, i - 1).start > g_array_index(symbols, Symbol, i).start) {
            g_array_sort(symbols, compare_starts);
            return;
        }
    }
}

static int rank_binding(const Symbol *symbol)
{
    return symbol->binding == STB_GLOBAL ? 2 : symbol->binding != STB_WEAK;
}

static bool is_better_name(const Symbol *later, const Symbol *earlier)
{
    if (!later->name || !earlier->name)
        return later->name != NULL;
    if (rank_binding(later) != rank_binding(earlier))
        return rank_binding(later) > rank_binding(earlier);
    size_t later_underscores = strspn(later->name, "_");
    size_t earlier_underscores = strspn(earlier->name, "_");
    if (later_underscores != earlier_underscores)
        return later_underscores < earlier_underscores;
    return strlen(later->name) > strlen(earlier->name);
}

/* Of aliases with no size only the last competes, so in a kernel's list the last one wins. */
static Symbol choose_alias(const Symbol *aliases, guint count)
{
    const Symbol *best = NULL;
    uint64_t sized_end = 0;
    for (guint i = 0; i < count; i++) {
        if (aliases[i].has_size)
            sized_end = MAX(sized_end, aliases[i].end);
        if ((aliases[i].has_size || i == count - 1) && (!best || is_better_name(&aliases[i], best)))
            best = &aliases[i];
    }
    Symbol chosen = best ? *best : *aliases;
    chosen.has_size = sized_end > 0;
    chosen.end = chosen.has_size ? sized_end : chosen.end;
    return chosen;
}

/* Looks at the symbol at `index`, and then at those around it. */
static uint32_t find_holder(const Symbol *symbols, uint32_t index, uint64_t address)
{
    for (int depth = 0; index != HL_NONE && depth < MAX_NESTING; depth++) {
        if (address < symbols[index].end)
            return index;
        index = symbols[index].enclosing;
    }
    return HL_NONE;
}

void symbol_table_settle(SymbolTable *table)
{
    sort(table->symbols);
    Symbol *symbols = (Symbol *)table->symbols->data;
    guint count = table->symbols->len;
    guint kept = 0;
    for (guint first = 0, next = 0; first < count; first = next) {
        while (next < count && symbols[next].start == symbols[first].start)
            next++;
        Symbol symbol = choose_alias(&symbols[first], next - first);
        symbol.enclosing = find_holder(symbols, kept ? kept - 1 : HL_NONE, symbol.start);
        if (!symbol.has_size && symbol.enclosing != HL_NONE)
            continue; /* a label inside a function */
        if (!symbol.has_size && next < count)
            symbol.end = MIN(symbol.end, symbols[next].start);
        symbols[kept++] = symbol;
    }
    g_array_set_size(table->symbols, kept);
}

const Symbol *symbol_table_find(const SymbolTable *table, uint64_t address)
{
    const Symbol *symbols = (const Symbol *)table->symbols->data;
    guint after = 0;
    for (guint high = table->symbols->len; after < high;) {
        guint middle = after + (high - after) / 2;
        if (symbols[middle].start <= address)
            after = middle + 1;
        else
            high = middle;
    }
    uint32_t index = find_holder(symbols, after ? after - 1 : HL_NONE, address);
    return index == HL_NONE ? NULL : &symbols[index];
}
