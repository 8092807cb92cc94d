/* Names addresses from a binary alone, or at least tells its functions apart. */
#pragma once

#include "pe-file.h"

typedef struct PeSymbols PeSymbols;

/* NULL if the file has neither names nor bounds. It must outlive the result. */
PeSymbols *pe_symbols_new(PeFile *file);
void pe_symbols_free(PeSymbols *symbols);

/* Gives the lookup's address at `index`, which is `address`, its function. */
void pe_symbols_resolve(PeSymbols *symbols, HlLookup *lookup, uint32_t index, uint32_t address);

/* Where the function that holds an address starts, or 0. */
uint32_t pe_symbols_find_owner(PeSymbols *symbols, uint32_t address);

/* The adjoining parts of one function that the unwind table has there; of size 0 if it has none. */
Span pe_symbols_find_bounds(PeSymbols *symbols, uint32_t address);
