/* What a .hotloupe file holds beyond the profile's tables, and the parts that write and read it.
 * Each part has both directions side by side, in the order of the format. */
#pragma once

#include "model/builder-private.h"
#include "saved/stream.h"
#include "symbols/symbols-private.h"

#include <hotloupe-host/saved.h>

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

typedef struct HlSaved {
    HlVector modules;    /* HlSavedModule, one for each */
    GHashTable *sources; /* see sources.c */
    HlSavedWork work;
} HlSaved;

/* --- file.c --- */

extern const HlPlugin hl_saved_plugin;

void hl_saved_free(HlSaved *saved);

/* --- tables.c and events.c: the profile --- */

void hl_pack_tables(HlPacker *out, const HlProfile *profile);
void hl_pack_events(HlPacker *out, const HlProfile *profile);

/* `categories` gets the profile's id for each of the file's. */
void hl_unpack_tables(HlUnpacker *in, HlBuilder *builder, HlVector *categories);
void hl_unpack_events(HlUnpacker *in, HlBuilder *builder, const HlVector *categories);

/* Fails unless the builder took a row, and gave it the id that it has in the file. */
void hl_saved_check_row(HlUnpacker *in, HlBuilder *builder, uint32_t expected, uint32_t added);

static inline HlCategoryId hl_unpack_category(HlUnpacker *in, const HlVector *categories)
{
    uint32_t index = hl_unpack_below(in, categories->count);
    return hl_unpacker_is_ok(in) ? HL_AT(categories, HlCategoryId, index) : HL_CATEGORY_DEFAULT;
}

/* --- capture.c --- */

/* Fills in a zeroed `saved`, whose text goes into `strings`. `frames` are the module's. False for
 * lack of memory. */
bool hl_saved_module_capture(HlSavedModule *saved, const HlSymbols *symbols, HlModuleId module,
                             const GArray *frames, bool with_code, HlStrings *strings,
                             GCancellable *cancellable);

/* --- modules.c --- */

void hl_pack_module(HlPacker *out, const HlSavedModule *module);
void hl_unpack_module(HlUnpacker *in, HlSavedModule *module);
void hl_saved_module_clear(HlSavedModule *module);
const HlSymbol *hl_saved_module_get_chain(const HlSavedModule *module, uint32_t chain,
                                          uint32_t *count);

/* --- replay.c --- */

/* Its state is an HlSavedModule. */
extern const HlSymbolReader hl_saved_reader;

/* NULL unless the profile's file holds code of the module. */
const HlSavedModule *hl_profile_get_saved_code(const HlProfile *profile, HlModuleId module);

/* NULL unless the profile's file holds the module's names. `addresses` get sorted. */
HlFindings *hl_findings_new_saved(const HlProfile *profile, HlModuleId module, GArray *addresses);

/* --- sources.c --- */

void hl_pack_sources(HlPacker *out, const GPtrArray *sources);
void hl_unpack_sources(HlUnpacker *in, HlSaved *saved);

/* NULL unless the profile's file holds it. */
HlSourceFile *hl_source_file_find_saved(const HlProfile *profile, HlModuleId module,
                                        const char *recorded);

/* --- work.c --- */

void hl_pack_work(HlPacker *out, const HlSavedWork *work);
void hl_unpack_work(HlUnpacker *in, const HlProfile *profile, HlSavedWork *work);
