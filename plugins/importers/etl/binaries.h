/* The files behind loaded images, and what identifies their builds. No one record says it all: a
 * rundown lacks the time stamp, and the PDB's id comes from a merge or from the CLR. */
#pragma once

#include "journal.h"

#include <hotloupe/builder.h>

/* The payload of an ETL_IMAGE record. */
typedef struct {
    uint64_t base;
    uint64_t size;
    uint32_t pid;
    uint32_t checksum;
    uint32_t stamp; /* or 0 */
    HlCursor path;
} EtlImage;

/* Returns false if the record is damaged. */
bool etl_parse_image(EtlRecord *record, EtlImage *image);

static inline bool etl_image_is_kernel(const EtlImage *image)
{
    return image->pid == ETL_KERNEL_PROCESS || etl_is_kernel_address(image->base, sizeof(uint64_t));
}

typedef struct EtlBinaries EtlBinaries;

EtlBinaries *etl_binaries_new(EtlJournal *journal, HlBuilder *builder);
void etl_binaries_free(EtlBinaries *binaries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EtlBinaries, etl_binaries_free)

/* The module for an image of the journal, whose record has those ticks. `name` receives its file's
 * name, which `binaries` owns. */
HlModuleId etl_binaries_get_module(EtlBinaries *binaries, const EtlImage *image, int64_t ticks,
                                   const char **name);

/* See etl_paths_translate(). */
const char *etl_binaries_translate_path(EtlBinaries *binaries, const char *path);

/* Whether there are images, and no merge has named the PDB of any. */
bool etl_binaries_lack_ids(const EtlBinaries *binaries);
