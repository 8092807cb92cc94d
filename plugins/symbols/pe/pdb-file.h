/* One open PDB: which build it describes, and where in it each address is described.
 *
 * A tool may have rearranged the binary after it was linked. The PDB's records keep the linker's
 * addresses, and so do all pdb-* files; pdb_file_translate() leads there from the image's. */
#pragma once

#include "msf.h"
#include "sections.h"

/* A piece of code from one module, which is an object file. */
typedef struct {
    Span span;
    uint32_t stream; /* the module's */
    uint32_t symbols_size;
    uint32_t subsections_offset;
    uint32_t subsections_size;
} Contribution;

typedef struct {
    Msf *msf;
    char *debug_id;
    uint16_t machine;
    GArray *sections;      /* Section */
    GArray *modules;       /* Contribution, without spans */
    GArray *contributions; /* Contribution, settled */
    HlCursor omap;         /* empty unless the binary was rearranged */
    MsfStream *publics;
    MsfStream *global_records;
    MsfStream *strings;
} PdbFile;

PdbFile *pdb_file_open(HlSource *source, GError **error);

/* The same for the IL of a .NET assembly. It is given one section, whatever the PDB says. */
PdbFile *pdb_file_open_for_il(HlSource *source, GError **error);

void pdb_file_free(PdbFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdbFile, pdb_file_free)

/* The linker's address for one in the image, or 0 if it has none. */
uint32_t pdb_file_translate(const PdbFile *file, uint32_t address);

/* The address of the code that two fields of a record point to, or 0. */
uint32_t pdb_file_locate(const PdbFile *file, HlCursor record, size_t section_field,
                         size_t offset_field);

/* A source file's path from the table of strings, or NULL. */
const char *pdb_file_get_path(const PdbFile *file, uint32_t offset);

/* Empty if there is none. */
HlCursor pdb_file_read_named_stream(const PdbFile *file, const char *name);
