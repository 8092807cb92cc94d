/* Where a PDB says that its source files are to be had: in itself, or at an address that its Source
 * Link or its stream "srcsrv" gives. */
#pragma once

#include "pdb-file.h"
#include "pdb-lines.h"

#include <hotloupe/symbol-reader.h>

typedef struct PdbSources PdbSources;

/* For a portable PDB. `source_link` is its JSON, or is empty. */
PdbSources *pdb_sources_new(HlCursor source_link);

/* For a Windows PDB, which must outlive it. */
PdbSources *pdb_sources_new_for_file(const PdbFile *file, bool is_managed);

void pdb_sources_free(PdbSources *self);

/* Tells the lookup a file's checksum, and where it is to be had. */
void pdb_sources_announce(PdbSources *self, HlLookup *lookup, SourceFile file);

/* Raw deflate data of a known size. NULL if it is damaged or over `limit`. */
GBytes *inflate_bytes(HlCursor packed, size_t size, size_t limit);
