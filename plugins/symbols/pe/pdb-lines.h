/* One module's source lines and files. For inlined code the line table gives the outermost call;
 * pdb-inlines.h has the lines inside it. */
#pragma once

#include "pdb-file.h"

typedef struct PdbLines PdbLines;

typedef struct {
    uint32_t file; /* for pdb_lines_get_file() */
    uint32_t line; /* 0 if the place is unknown */
} Position;

typedef struct {
    const char *path;      /* or NULL */
    const uint8_t *digest; /* or NULL */
    GChecksumType digest_type;
    HlCursor embedded; /* its text, as a portable PDB holds it; or empty */
} SourceFile;

PdbLines *pdb_lines_new(const PdbFile *file, HlCursor subsections);
void pdb_lines_free(PdbLines *lines);

Position pdb_lines_find(PdbLines *lines, uint32_t address);

/* Where the inlined function with that id is defined. */
Position pdb_lines_find_inlinee(PdbLines *lines, uint32_t id);

SourceFile pdb_lines_get_file(const PdbLines *lines, Position position);
