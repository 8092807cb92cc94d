/* What a PDB knows about one module, which is an object file: the bounds of its functions, and the
 * way to their lines and inlined calls. */
#pragma once

#include "pdb-inlines.h"

/* A function, a part that was split off one, or a jump that leads to one. */
typedef struct {
    Span span;
    const char *name;   /* as recorded; NULL unless it is a function's main part */
    uint32_t owner;     /* for the others, an address in the function that they belong to */
    uint32_t procedure; /* the offset of the function's record that its inline sites follow, or 0 */
    uint32_t type;      /* of a function: the index of its signature */
} Code;

typedef struct {
    const PdbFile *file;
    HlCursor symbols;
    GArray *code; /* Code, settled */
    PdbLines *lines;
    GHashTable *inlines; /* PdbInlines by `procedure`, read when first needed */
} PdbModule;

PdbModule *pdb_module_read(const PdbFile *file, const Contribution *contribution);
void pdb_module_free(PdbModule *module);

/* NULL if the code has no record of a function. */
const PdbInlines *pdb_module_get_inlines(PdbModule *module, const Code *code);
