/* The lines of .NET methods in a Windows PDB, as the compilers for .NET Framework write it. It lays
 * out the IL of all methods as if that were one section of code. */
#pragma once

#include "pdb-lines.h"

typedef struct PdbManaged PdbManaged;

PdbManaged *pdb_managed_open(HlSource *source, GError **error);
void pdb_managed_free(PdbManaged *pdb);

const char *pdb_managed_get_debug_id(const PdbManaged *pdb);

/* As portable_pdb_find_line(). */
uint32_t pdb_managed_find_line(PdbManaged *pdb, uint32_t token, uint32_t il_offset,
                               SourceFile *file);

const PdbFile *pdb_managed_get_file(const PdbManaged *pdb);
