/* The sections of a .hotloupe file, in the order of the format. Each file here has both directions
 * side by side. */
#pragma once

#include "model/builder-private.h"
#include "saved/stream.h"

#include <hotloupe-host/saved.h>

/* --- tables.c and events.c: the profile --- */

void hl_pack_tables(HlPacker *out, const HlProfile *profile, bool with_code);
void hl_pack_events(HlPacker *out, const HlProfile *profile);

/* `categories` gets the profile's id for each of the file's. */
void hl_unpack_tables(HlUnpacker *in, HlBuilder *builder, HlVector *categories);
void hl_unpack_events(HlUnpacker *in, HlBuilder *builder, const HlVector *categories);

/* The parts that pieces.h has too. Each table is packed from its row `first` on. A process or a
 * thread is unpacked into the row `id`, which may be the next one. */
void hl_pack_categories(HlPacker *out, const HlProfile *profile, HlCategoryId first);
void hl_pack_process(HlPacker *out, const HlProcess *process);
void hl_pack_thread(HlPacker *out, const HlThread *thread);
void hl_pack_modules(HlPacker *out, const HlProfile *profile, HlModuleId first);
void hl_pack_bodies(HlPacker *out, const HlProfile *profile, uint32_t first, bool with_code);
void hl_pack_frames(HlPacker *out, const HlProfile *profile, HlFrameId first);
void hl_pack_label_sets(HlPacker *out, const HlProfile *profile, HlLabelsId first);
void hl_pack_stacks(HlPacker *out, const HlProfile *profile);
void hl_pack_notes(HlPacker *out, const HlProfile *profile);
void hl_unpack_categories(HlUnpacker *in, HlBuilder *builder, HlVector *categories);
void hl_unpack_process(HlUnpacker *in, HlBuilder *builder, HlProcessId id);
void hl_unpack_thread(HlUnpacker *in, HlBuilder *builder, HlThreadId id);
void hl_unpack_modules(HlUnpacker *in, HlBuilder *builder, const HlVector *categories);
void hl_unpack_bodies(HlUnpacker *in, HlBuilder *builder);
void hl_unpack_frames(HlUnpacker *in, HlBuilder *builder, const HlVector *categories);
void hl_unpack_label_sets(HlUnpacker *in, HlBuilder *builder);
void hl_unpack_notes(HlUnpacker *in, HlBuilder *builder);

/* Stacks come in runs, within which each row's parent is the row before it. */
#define HL_MAX_STACK_RUN 256

/* A marker, and the memory of its fields. */
typedef struct {
    HlMarker marker;
    HlVector fields;
    HlVector numbers;
} HlMarkerRoom;

/* All of a marker but its time. */
void hl_pack_marker(HlPacker *out, const HlMarker *marker);
void hl_unpack_marker(HlUnpacker *in, const HlProfile *profile, const HlVector *categories,
                      uint32_t n_stacks, HlMarkerRoom *room);

/* Fails unless the builder took a row, and gave it the id that it has in the file. */
void hl_saved_check_row(HlUnpacker *in, HlBuilder *builder, uint32_t expected, uint32_t added);

static inline HlCategoryId hl_unpack_category(HlUnpacker *in, const HlVector *categories)
{
    uint32_t index = hl_unpack_below(in, categories->count);
    return hl_unpacker_is_ok(in) ? HL_AT(categories, HlCategoryId, index) : HL_CATEGORY_DEFAULT;
}

/* --- event-log.c, from version 2 --- */

void hl_pack_machine(HlPacker *out, const HlMachine *machine);
void hl_unpack_machine(HlUnpacker *in, HlBuilder *builder);
void hl_pack_transfers(HlPacker *out, const HlProfile *profile);
void hl_unpack_transfers(HlUnpacker *in, HlBuilder *builder);
void hl_pack_event_log(HlPacker *out, const struct HlEventStore *store);
void hl_unpack_event_log(HlUnpacker *in, HlBuilder *builder);

/* --- sources.c --- */

void hl_pack_sources(HlPacker *out, const GPtrArray *sources);
void hl_unpack_sources(HlUnpacker *in, HlProfile *profile);

/* --- work.c --- */

void hl_pack_work(HlPacker *out, const HlSavedWork *work);
void hl_unpack_work(HlUnpacker *in, const HlProfile *profile, HlSavedWork *work);
