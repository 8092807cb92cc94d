/* Names addresses from a PDB: the function, its line, and the calls inlined there. */
#pragma once

#include "pdb-file.h"

typedef struct PdbSymbols PdbSymbols;

/* The file must outlive it. */
PdbSymbols *pdb_symbols_new(const PdbFile *file);
void pdb_symbols_free(PdbSymbols *symbols);

/* Gives the lookup's address at `index`, which is `address`, its chain. */
void pdb_symbols_resolve(PdbSymbols *symbols, HlLookup *lookup, uint32_t index, uint32_t address);

/* The recorded function or part that holds an address; of size 0 if there is none, or if the binary
 * was rearranged. */
Span pdb_symbols_find_bounds(PdbSymbols *symbols, uint32_t address);

/* A number that the addresses of one public symbol share, or 0. */
uint32_t pdb_symbols_find_owner(PdbSymbols *symbols, uint32_t address);
