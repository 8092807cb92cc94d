/* The names and code that a .hotloupe file holds, and the symbol reader that answers from them. */
#pragma once

#include "symbols/symbols-private.h"

/* Each row of these tables starts with the address by which it is sorted. */
typedef struct {
    uint64_t address;
    uint32_t chain; /* or HL_NONE, if the reader had no name for it */
} HlSavedPlace;

typedef struct {
    uint64_t address;
    GBytes *bytes;
} HlSavedBytes;

typedef struct {
    uint64_t address;
    uint64_t start; /* equal to `end` if the reader knew no function there */
    uint64_t end;
} HlSavedBounds;

typedef struct {
    uint64_t address;
    const char *name;
} HlSavedImport;

typedef struct {
    const char *file;
    HlChecksum checksum;
} HlSavedChecksum;

/* The answers that a module's symbol reader gave, to be given again without its files. */
typedef struct {
    HlVector links;      /* HlSymbol, chain after chain */
    HlVector chain_ends; /* uint32_t */
    HlVector places;     /* HlSavedPlace, at recorded addresses */

    bool has_names; /* for the frames */
    int64_t built_at;
    HlVector frameless; /* uint64_t */
    HlVector checksums; /* HlSavedChecksum */

    const char *architecture; /* NULL if there is no code. The rest is at linked addresses */
    HlVector segments;        /* HlSegment */
    HlVector bytes;           /* HlSavedBytes, which do not overlap */
    HlVector bounds;          /* HlSavedBounds */
    HlVector imports;         /* HlSavedImport */
} HlSavedModule;

void hl_saved_module_clear(HlSavedModule *module);
const HlSymbol *hl_saved_module_get_chain(const HlSavedModule *module, uint32_t chain,
                                          uint32_t *count);

/* An empty vector that the profile owns. It must get an HlSavedModule for each module. */
HlVector *hl_profile_add_saved_symbols(HlProfile *profile);

/* Its state is an HlSavedModule. */
extern const HlSymbolReader hl_saved_reader;

/* NULL unless the profile's file holds code of the module. */
const HlSavedModule *hl_profile_get_saved_code(const HlProfile *profile, HlModuleId module);

/* NULL unless the profile's file holds the module's names. `addresses` get sorted. */
HlFindings *hl_findings_new_saved(const HlProfile *profile, HlModuleId module, GArray *addresses);
