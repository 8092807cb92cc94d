/* Writes small PDBs with what only Microsoft's tools produce. It shares no code with the reader.
 *
 * Section 1 is code and starts at 0x1000; section 2 is data and starts at 0x3000. There is one
 * module, with one source file. Pages are small, and lie in the file in reverse order. */
#pragma once

#include "../lookup.h"

typedef struct {
    GByteArray *symbols;       /* the module's */
    GByteArray *subsections;   /* the module's */
    GByteArray *contributions; /* by add_contribution() */
    GByteArray *ids;           /* the first has the index 0x1000 */
    GByteArray *types;         /* likewise */
    GByteArray *omap;          /* from the image's addresses to the linker's */
    GByteArray *publics;       /* by add_public() */
    GByteArray *public_order;
    uint16_t machine;
    bool lacks_section_headers; /* as NGEN's do */
} PdbWriter;

void pdb_writer_init(PdbWriter *writer);

/* Writes "written.pdb" in the test's folder, frees the arrays, and returns the PDB's module. */
HlModule pdb_writer_finish(PdbWriter *writer);

/* Appends a field for each letter of `format`: 1, 2 and 4 are numbers of so many bytes, z is a
 * string with its NUL, and s is one without. */
void put(GByteArray *bytes, const char *format, ...);

/* Likewise for the body of a CodeView record. */
void put_record(GByteArray *bytes, uint16_t kind, const char *format, ...);

/* Offsets are in section 1. Public symbols must come in ascending order. */
void add_contribution(PdbWriter *writer, uint32_t offset, uint32_t size);
void add_public(PdbWriter *writer, uint32_t offset, const char *name);
void add_line(PdbWriter *writer, uint32_t offset, uint32_t size, uint32_t line);
void add_inlinee(PdbWriter *writer, uint32_t id, uint32_t line);
