/* The calls that were inlined into one function. */
#pragma once

#include "pdb-lines.h"

typedef struct PdbInlines PdbInlines;

/* Code of one line of an inlined function, or of what was inlined into that line in turn. */
typedef struct {
    Span span;
    uint32_t inlinee; /* the function's id */
    Position position;
} InlinedCode;

/* Reads the function whose record is at `offset` in a module's symbols. */
PdbInlines *pdb_inlines_new(const PdbFile *file, PdbLines *lines, HlCursor symbols,
                            uint32_t offset);
void pdb_inlines_free(PdbInlines *inlines);

/* What is inlined at an address, or NULL. Depth 0 is a call that the function itself makes. */
const InlinedCode *pdb_inlines_find(const PdbInlines *inlines, uint32_t address, uint32_t depth);
