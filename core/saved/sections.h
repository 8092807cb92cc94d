/* The sections of a .hotloupe file, in the order of the format. Each file here has both directions
 * side by side. */
#pragma once

#include "model/builder-private.h"
#include "saved/stream.h"

#include <hotloupe-host/saved.h>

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

/* --- sources.c --- */

void hl_pack_sources(HlPacker *out, const GPtrArray *sources);
void hl_unpack_sources(HlUnpacker *in, HlProfile *profile);

/* --- work.c --- */

void hl_pack_work(HlPacker *out, const HlSavedWork *work);
void hl_unpack_work(HlUnpacker *in, const HlProfile *profile, HlSavedWork *work);
