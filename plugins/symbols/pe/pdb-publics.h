/* A PDB's public symbols: the linker's names, with addresses but no sizes. They are all that NGEN's
 * PDBs have, and nearly all that Microsoft publishes. */
#pragma once

#include "pdb-file.h"

/* The name of the last public symbol at or before an address, in its section; or NULL. */
const char *pdb_publics_find(const PdbFile *file, uint32_t address, uint32_t *start);

/* Appends a Span of no size for each one in code. */
void pdb_publics_list(const PdbFile *file, GArray *spans);
