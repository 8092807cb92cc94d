/* Asks core for a module's PDB and binary, and takes only those of the recorded build. */
#pragma once

#include "pdb-file.h"
#include "pe-file.h"

/* The PDB that the trace names, or with a `binary`, the one that it names. NULL if there is none.
 */
PdbFile *find_pdb(HlSymbolSearch *search, const PeFile *binary);

PeFile *find_binary(HlSymbolSearch *search);
