/* Names addresses from a binary alone, or at least tells its functions apart. */
#pragma once

#include "pe-file.h"

typedef struct PeSymbols PeSymbols;

/* NULL if the file has neither names nor bounds. It must outlive the result. */
PeSymbols *pe_symbols_new(PeFile *file);
void pe_symbols_free(PeSymbols *symbols);

/* Gives the lookup's address at `index`, which is `address`, its function. */
void pe_symbols_resolve(PeSymbols *symbols, HlLookup *lookup, uint32_t index, uint32_t address);
