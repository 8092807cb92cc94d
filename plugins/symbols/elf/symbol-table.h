/* Functions by address, gathered from any source: add them, settle the table, then look up.
 *
 * A large library has tens of megabytes of names, of which a profile needs few. So a name may stay
 * in its file until its symbol is found, and only then is one chosen among aliases. */
#pragma once

#include "elf-file.h"

typedef struct {
    uint64_t start;
    uint64_t end; /* for a symbol with no size, the furthest that it may reach */
    union {
        const char *name; /* must outlive the table; NULL if only the bounds are known */
        struct {          /* in its place while `strings` is set */
            uint32_t offset;
            uint32_t rival; /* the table's: an earlier alias whose name may be better, or HL_NONE */
        } unread;
    };
    uint32_t enclosing; /* set by the table: the symbol that this one starts inside, or HL_NONE */
    uint8_t strings;    /* from symbol_table_add_strings(), or 0; a symbol that is found has 0 */
    uint8_t binding;    /* STB_LOCAL, STB_GLOBAL or STB_WEAK */
    bool has_size;
} Symbol;

typedef struct {
    GArray *symbols;     /* Symbol */
    guint n_settled;     /* those at its start */
    GArray *rivals;      /* Symbol */
    GArray *strings;     /* ElfStrings */
    GStringChunk *names; /* for names that have no other owner */
    char *text;          /* a list that names point into, freed with the table; or NULL */
} SymbolTable;

SymbolTable *symbol_table_new(void);
void symbol_table_free(SymbolTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolTable, symbol_table_free)

/* Returns the number by which symbols refer to them. Their file must outlive the table. */
uint8_t symbol_table_add_strings(SymbolTable *table, const ElfStrings *strings);

void symbol_table_add(SymbolTable *table, const Symbol *symbol);

/* Sorts, ends each symbol that has no size at the next one, and keeps one for each address.
 * More symbols may be added afterwards, and the table settled again. */
void symbol_table_settle(SymbolTable *table);

/* The innermost symbol that holds an address, or NULL. */
const Symbol *symbol_table_find(SymbolTable *table, uint64_t address);
