/* See symbol-table.h. The choice among aliases is perf's, so that names equal its reports'. */
#include "symbol-table.h"

#include <elf.h>

enum {
    MAX_NESTING = 16, /* hand-written assembly nests symbols, but never deeply */
    DIGIT_BITS = 12,
    MAX_NAME_BYTES = 16 << 20, /* in all the names of one function */
};

SymbolTable *symbol_table_new(void)
{
    SymbolTable *table = g_new(SymbolTable, 1);
    *table = (SymbolTable){.symbols = g_array_new(FALSE, FALSE, sizeof(Symbol)),
                           .rivals = g_array_new(FALSE, FALSE, sizeof(Symbol)),
                           .strings = g_array_new(FALSE, FALSE, sizeof(ElfStrings)),
                           .names = g_string_chunk_new(4096)};
    return table;
}

void symbol_table_free(SymbolTable *table)
{
    g_array_unref(table->symbols);
    g_array_unref(table->rivals);
    g_array_unref(table->strings);
    g_string_chunk_free(table->names);
    g_free(table->text);
    g_free(table);
}

uint8_t symbol_table_add_strings(SymbolTable *table, const ElfStrings *strings)
{
    return (uint8_t)g_array_append_vals(table->strings, strings, 1)->len;
}

void symbol_table_add(SymbolTable *table, const Symbol *symbol)
{
    if (symbol->end > symbol->start)
        g_array_append_vals(table->symbols, symbol, 1);
}

static void sort_by_digit(const Symbol *from, Symbol *to, guint count, unsigned shift)
{
    guint places[1 << DIGIT_BITS] = {0};
    for (guint i = 0; i < count; i++)
        places[(from[i].start >> shift) % G_N_ELEMENTS(places)]++;
    for (guint digit = 0, before = 0; digit < G_N_ELEMENTS(places); digit++) {
        before += places[digit];
        places[digit] = before - places[digit];
    }
    for (guint i = 0; i < count; i++)
        to[places[(from[i].start >> shift) % G_N_ELEMENTS(places)]++] = from[i];
}

/* A radix sort of the new symbols, which are then merged with the settled ones. It is stable, which
 * the choice among aliases relies on. */
static void sort(Symbol *symbols, guint n_settled, guint count)
{
    uint64_t differing = 0;
    bool is_sorted = true;
    for (guint i = MAX(n_settled, 1); i < count; i++) {
        differing |= symbols[i].start ^ symbols[n_settled].start;
        is_sorted &= symbols[i - 1].start <= symbols[i].start;
    }
    if (is_sorted)
        return;
    guint n_new = count - n_settled;
    g_autofree Symbol *spare = g_new(Symbol, n_new);
    Symbol *from = symbols + n_settled;
    for (unsigned shift = 0; shift < 64 && differing >> shift; shift += DIGIT_BITS) {
        Symbol *to = from == spare ? symbols + n_settled : spare;
        sort_by_digit(from, to, n_new, shift);
        from = to;
    }
    if (from != spare)
        memcpy(spare, from, n_new * sizeof *spare);
    while (n_new > 0) {
        bool is_new = n_settled == 0 || spare[n_new - 1].start >= symbols[n_settled - 1].start;
        symbols[--count] = is_new ? spare[--n_new] : symbols[--n_settled];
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

/* Gives a symbol the best name among its own and its rivals'. */
static void read_name(SymbolTable *table, Symbol *symbol)
{
    if (!symbol->strings)
        return;
    g_autoptr(GString) best_text = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    Symbol best = {0};
    size_t room = MAX_NAME_BYTES;
    for (const Symbol *alias = symbol; alias && room > 0;) {
        Symbol earlier = *alias;
        if (alias->strings) {
            elf_strings_read(&g_array_index(table->strings, ElfStrings, alias->strings - 1),
                             alias->unread.offset, room, text);
            room -= text->len;
            earlier.name = text->len > 0 ? text->str : NULL;
        }
        if (earlier.name && !is_better_name(&best, &earlier)) {
            best.binding = earlier.binding;
            best.name = g_string_assign(best_text, earlier.name)->str;
        }
        uint32_t rival = alias->strings ? alias->unread.rival : HL_NONE;
        alias = rival == HL_NONE ? NULL : &g_array_index(table->rivals, Symbol, rival);
    }
    symbol->strings = 0;
    symbol->binding = best.binding;
    symbol->name = best.name ? g_string_chunk_insert(table->names, best.name) : NULL;
}

/* Lets an alias that was added later compete with the best so far. */
static void challenge(SymbolTable *table, Symbol *best, const Symbol *later)
{
    if (later->strings) {
        g_array_append_vals(table->rivals, best, 1);
        *best = *later;
        best->unread.rival = table->rivals->len - 1;
        return;
    }
    read_name(table, best);
    if (is_better_name(later, best))
        *best = *later;
}

/* Of aliases with no size only the last competes, so in a kernel's list the last one wins. */
static Symbol merge_aliases(SymbolTable *table, const Symbol *aliases, guint count)
{
    guint first = 0;
    while (first < count - 1 && !aliases[first].has_size)
        first++;
    Symbol best = aliases[first];
    uint64_t end = best.end;
    for (guint i = first + 1; i < count; i++) {
        if (aliases[i].has_size)
            end = MAX(end, aliases[i].end);
        if (aliases[i].has_size || i == count - 1)
            challenge(table, &best, &aliases[i]);
    }
    best.has_size = aliases[first].has_size;
    best.end = end;
    return best;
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
    Symbol *symbols = (Symbol *)table->symbols->data;
    guint count = table->symbols->len;
    if (count == table->n_settled)
        return;
    sort(symbols, table->n_settled, count);
    guint kept = 0;
    for (guint first = 0, next = 0; first < count; first = next) {
        while (next < count && symbols[next].start == symbols[first].start)
            next++;
        Symbol symbol = merge_aliases(table, &symbols[first], next - first);
        symbol.enclosing = find_holder(symbols, kept ? kept - 1 : HL_NONE, symbol.start);
        if (!symbol.has_size && symbol.enclosing != HL_NONE)
            continue; /* a label inside a function */
        if (!symbol.has_size && next < count)
            symbol.end = MIN(symbol.end, symbols[next].start);
        symbols[kept++] = symbol;
    }
    g_array_set_size(table->symbols, kept);
    table->n_settled = kept;
}

const Symbol *symbol_table_find(SymbolTable *table, uint64_t address)
{
    Symbol *symbols = (Symbol *)table->symbols->data;
    guint after = 0;
    for (guint high = table->n_settled; after < high;) {
        guint middle = after + (high - after) / 2;
        if (symbols[middle].start <= address)
            after = middle + 1;
        else
            high = middle;
    }
    uint32_t index = find_holder(symbols, after ? after - 1 : HL_NONE, address);
    if (index == HL_NONE)
        return NULL;
    read_name(table, &symbols[index]);
    return &symbols[index];
}
