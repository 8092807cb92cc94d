/* Functions by address, gathered from any source: add them, settle the table, then look up. */
#pragma once

#include <hotloupe/hotloupe.h>

typedef struct {
    uint64_t start;
    uint64_t end;       /* for a symbol with no size, the furthest that it may reach */
    const char *name;   /* must outlive the table; NULL if only the bounds are known */
    uint32_t enclosing; /* set by the table: the symbol that this one starts inside, or HL_NONE */
    uint8_t binding;    /* STB_LOCAL, STB_GLOBAL or STB_WEAK */
    bool has_size;
    bool starts_early; /* by a byte, as a signal's trampoline does to be found from a return address
                        */
} Symbol;

typedef struct {
    GArray *symbols;     /* Symbol */
    GStringChunk *names; /* for names that have no other owner */
    char *text;          /* a list that names point into, freed with the table; or NULL */
} SymbolTable;

SymbolTable *symbol_table_new(void);
void symbol_table_free(SymbolTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolTable, symbol_table_free)

void symbol_table_add(SymbolTable *table, const Symbol *symbol);

/* Sorts, ends each symbol that has no size at the next one, and keeps one name for each address.
 * More symbols may be added afterwards, and the table settled again. */
void symbol_table_settle(SymbolTable *table);

/* The innermost symbol that holds an address, or NULL. */
const Symbol *symbol_table_find(const SymbolTable *table, uint64_t address);
