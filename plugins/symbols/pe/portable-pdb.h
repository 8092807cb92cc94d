/* A portable PDB, which leads from a place in a .NET method's IL to its line. */
#pragma once

#include "pdb-lines.h"

typedef struct PortablePdb PortablePdb;

/* Takes a reference to the bytes. */
PortablePdb *portable_pdb_open(GBytes *bytes, GError **error);
void portable_pdb_free(PortablePdb *pdb);

/* As in HlModule. Such a PDB has no age, and its assembly states 1. */
const char *portable_pdb_get_debug_id(const PortablePdb *pdb);

/* Code that the compiler added has the line of the statement before it, or else of the first.
 * Returns 0 if the method has no lines. `file` lasts until the next call. */
uint32_t portable_pdb_find_line(PortablePdb *pdb, uint32_t token, uint32_t il_offset,
                                SourceFile *file);

/* Its JSON, or nothing. */
HlCursor portable_pdb_get_source_link(const PortablePdb *pdb);
