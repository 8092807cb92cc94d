/* The names of inlined functions, which a PDB spreads over its streams of ids and of types. */
#pragma once

#include "pdb-file.h"

typedef struct PdbTypes PdbTypes;

PdbTypes *pdb_types_new(const PdbFile *file);
void pdb_types_free(PdbTypes *types);

/* The qualified name of the function with that id, or NULL. */
const char *pdb_types_get_function_name(PdbTypes *types, uint32_t id);

/* The index of its signature, as in the record of an ordinary copy. */
uint32_t pdb_types_get_function_type(PdbTypes *types, uint32_t id);
