/* One open Windows binary: which build it is, which PDB it names, and its bytes. What was read
 * stays in place until the file is freed. */
#pragma once

#include "fields.h"
#include "pe-layout.h"
#include "sections.h"

typedef struct {
    HlSource *source;
    uint64_t length;
    GPtrArray *pieces; /* all that was read */
    HlCursor header;
    HlCursor directories;
    uint16_t machine;
    bool is_64_bit;
    uint64_t image_base; /* where it was linked to be loaded */
    GArray *sections;    /* Section */
    char *build_id;
    char *debug_id;         /* or NULL */
    const char *debug_path; /* if there is a `debug_id` */

    /* The same, but never for a .NET image's precompiled code. */
    char *il_debug_id;
    const char *il_debug_path;
    Span embedded_pdb; /* in the file; of size 0 if there is none */
} PeFile;

/* Checks that every section lies inside the file. */
PeFile *pe_file_open(HlSource *source, GError **error);
void pe_file_free(PeFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PeFile, pe_file_free)

/* Bytes at an offset in the file. The cursor is empty and failed if any of them are missing. */
HlCursor pe_file_read(PeFile *file, uint64_t offset, uint64_t size);

/* Likewise, at an address in the image. */
HlCursor pe_file_read_image(PeFile *file, uint32_t address, uint64_t size);

/* Copies up to `size` bytes of one section into a buffer, for a look that keeps nothing. */
HlCursor pe_file_peek(const PeFile *file, uint32_t address, void *buffer, size_t size);

/* Where one of the standard tables lies. Its size is 0 if the file has none. */
Span pe_file_find_table(const PeFile *file, PeTable table);

/* As in HlModule. */
const char *pe_machine_get_architecture(uint16_t machine);
