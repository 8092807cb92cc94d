/* A recording that is under way, as a series of pieces. Each is one zstd frame, and holds either
 * what is new in a live builder's tables, or the events that it has published. A piece of events
 * needs the earlier pieces of tables and no other, so old events can be dropped.
 *
 * The same pieces are kept in memory, to make profiles of, and in a file, in case of a crash.
 * docs/saving.md gives the format. */
#pragma once

#include "saved/sections.h"

#include <hotloupe/plugin.h>

/* What such a file starts with. The last four bytes are the version. */
#define HL_PIECES_HEADER "\x89HOTLIVE\0\r\n\x1a\2\0\0\0"
#define HL_PIECES_HEADER_BYTES (sizeof HL_PIECES_HEADER - 1)

extern const HlImporter hl_pieces_importer;

typedef enum {
    HL_PIECE_TABLES,
    HL_PIECE_EVENTS,
} HlPieceKind;

typedef enum {
    HL_PIECE_MARKER,
    HL_PIECE_SCOPE,
    HL_PIECE_SCOPE_START, /* of one that has no end */
    HL_PIECE_SCOPE_END,
} HlPieceMarkerKind;

/* --- piece-writer.c --- */

/* How far the tables have been packed. All zeroes is the start. */
typedef struct {
    HlVector processes; /* as they were packed, since they can change */
    HlVector threads;
    uint32_t n_categories;
    uint32_t n_modules;
    uint32_t n_bodies;
    uint32_t n_frames;
    uint32_t n_label_sets; /* less the empty one */
    uint32_t n_metrics;
    uint32_t n_counters;
} HlPieceWriter;

void hl_piece_writer_clear(HlPieceWriter *self);

/* For a builder that is being published. The first gives no bytes if nothing is new. Both give NULL
 * for lack of memory. */
GBytes *hl_piece_writer_pack_tables(HlPieceWriter *self, const HlProfile *profile);
GBytes *hl_piece_pack_events(const HlBuilder *builder);

/* --- piece-reader.c --- */

/* Adds the pieces that lie from `offset` on, without the events before `start_ns`. After an error
 * the builder has those that came before the fault. */
bool hl_pieces_replay(HlSource *source, uint64_t offset, int64_t start_ns, HlBuilder *builder,
                      GError **error);
