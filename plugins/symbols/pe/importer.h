/* Opens a Windows program, a library or a PDB by itself, as a list of its functions. */
#pragma once

#include <hotloupe/hotloupe.h>

extern const HlImporter pe_importer;
