/* See buffers.h. A few pieces of the file circle between the threads, which bounds the memory. They
 * are read one at a time, as a buffer's place is known only from the last, and expanded side by
 * side.
 *
 * Where the chain of buffers breaks, the reader searches byte by byte for the next header. */
#include "buffers.h"

#include "bytes.h"
#include "xpress.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/parallel.h>

enum {
    PIECE_BYTES = 512 << 10,
    MAX_EXPANDED_PIECE_BYTES = 4 << 20, /* but for its last buffer */
    SPARE_PIECES = 2,                   /* besides one for each thread */
    MAX_EXPANSION = 256,
    EXPANSION_ALLOWANCE = 64 << 20,
};

typedef struct {
    EtlBuffer buffer;   /* without records, if they could not be expanded */
    size_t packed_size; /* of its records, or 0 if they are not compressed */
} Entry;

typedef struct {
    uint8_t *bytes;
    uint8_t *expanded;
    size_t expanded_capacity;
    size_t expanded_size;
    GArray *entries;
    EtlDamage damage;
    GError *error;
    bool is_last;
} Piece;

struct EtlBuffers {
    const EtlFile *file;
    size_t piece_size;
    HlRing *ring;
    Piece pieces[HL_MAX_SLICES + SPARE_PIECES];
    guint n_pieces;

    /* The reader's own. */
    uint64_t offset;
    uint64_t n_buffers;
    uint64_t n_expanded_bytes;
    uint64_t n_skipped_bytes; /* since the last buffer */
    bool skipped_only_zeros;
    bool has_ended;

    /* The caller's own. */
    EtlDamage *damage;
    Piece *current;
    guint next_entry;
};

static bool is_header(const EtlFile *file, const uint8_t *header, uint64_t offset)
{
    uint32_t size = etl_u32_at(header, ETL_BUFFER_SIZE_AT);
    uint32_t filled = etl_u32_at(header, ETL_BUFFER_FILLED_AT);
    if (size < ETL_BUFFER_HEADER_BYTES || filled < ETL_BUFFER_HEADER_BYTES ||
        filled > file->buffer_size || etl_u16_at(header, ETL_BUFFER_TYPE_AT) >= ETL_N_BUFFER_TYPES)
        return false;
    /* Data that does not compress grows by an eighth. */
    if (etl_u16_at(header, ETL_BUFFER_FLAGS_AT) & ETL_BUFFER_COMPRESSED)
        return size > ETL_BUFFER_HEADER_BYTES && size <= filled + filled / 4;
    bool may_be_short = offset == 0 || file->mode & ETL_MODE_COMPRESSED;
    return may_be_short ? filled <= size && size <= file->buffer_size : size == file->buffer_size;
}

static void add_entry(Piece *piece, const uint8_t *header, uint64_t offset)
{
    uint16_t flags = etl_u16_at(header, ETL_BUFFER_FLAGS_AT);
    Entry entry = {{
        .records = header + ETL_BUFFER_HEADER_BYTES,
        .size = etl_u32_at(header, ETL_BUFFER_FILLED_AT) - ETL_BUFFER_HEADER_BYTES,
        .cpu = flags & ETL_BUFFER_WIDE_CPU ? etl_u16_at(header, ETL_BUFFER_CPU_AT)
                                           : header[ETL_BUFFER_CPU_AT],
        .offset = offset,
    }};
    if (flags & ETL_BUFFER_COMPRESSED) {
        entry.packed_size = etl_u32_at(header, ETL_BUFFER_SIZE_AT) - ETL_BUFFER_HEADER_BYTES;
        piece->expanded_size += entry.buffer.size;
    }
    g_array_append_val(piece->entries, entry);
}

/* Lists the whole buffers at the start of a piece, and returns how many bytes that used up. */
static size_t split_piece(EtlBuffers *buffers, Piece *piece, size_t length)
{
    size_t used = 0;
    while (length - used >= ETL_BUFFER_HEADER_BYTES &&
           piece->expanded_size < MAX_EXPANDED_PIECE_BYTES) {
        const uint8_t *header = piece->bytes + used;
        if (!is_header(buffers->file, header, buffers->offset + used)) {
            buffers->skipped_only_zeros &= *header == 0;
            buffers->n_skipped_bytes++;
            used++;
            continue;
        }
        uint32_t size = etl_u32_at(header, ETL_BUFFER_SIZE_AT);
        if (size > length - used)
            break;
        add_entry(piece, header, buffers->offset + used);
        piece->damage.n_damaged_bytes += buffers->n_skipped_bytes;
        buffers->n_skipped_bytes = 0;
        buffers->skipped_only_zeros = true;
        buffers->n_buffers++;
        used += size;
    }
    return used;
}

/* A file that was given its size in advance ends in zeros, which are no damage. */
static void judge_end(const EtlBuffers *buffers, Piece *piece, size_t n_left)
{
    const EtlFile *file = buffers->file;
    if (!buffers->skipped_only_zeros)
        piece->damage.n_damaged_bytes += buffers->n_skipped_bytes + n_left;
    else if (buffers->n_skipped_bytes == 0 && n_left > 0)
        piece->damage.is_cut = true;
    else
        piece->damage.is_cut =
            buffers->n_buffers < file->n_buffers && !(file->mode & ETL_MODE_CIRCULAR);
}

static void fill_piece(EtlBuffers *buffers, Piece *piece)
{
    if (!piece->bytes)
        piece->bytes = g_malloc(buffers->piece_size);
    int64_t length = hl_source_read(buffers->file->source, buffers->offset, piece->bytes,
                                    buffers->piece_size, &piece->error);
    if (length < 0)
        return;
    size_t used = split_piece(buffers, piece, (size_t)length);
    buffers->offset += used;
    buffers->n_expanded_bytes += piece->expanded_size;
    buffers->has_ended = used == 0;
    if (buffers->has_ended)
        judge_end(buffers, piece, (size_t)length);
    if (buffers->n_expanded_bytes > EXPANSION_ALLOWANCE + buffers->offset * MAX_EXPANSION)
        g_set_error(&piece->error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It unpacks to more than %d times its size, which is the limit."),
                    MAX_EXPANSION);
}

static void read_piece(void *data, guint index)
{
    EtlBuffers *buffers = data;
    Piece *piece = &buffers->pieces[index];
    g_array_set_size(piece->entries, 0);
    piece->expanded_size = 0;
    piece->damage = (EtlDamage){0};
    if (!buffers->has_ended)
        fill_piece(buffers, piece);
    buffers->has_ended |= piece->error != NULL;
    piece->is_last = buffers->has_ended;
}

static void expand_piece(void *data, guint index, guint thread)
{
    Piece *piece = &((EtlBuffers *)data)->pieces[index];
    if (piece->expanded_size > piece->expanded_capacity) {
        piece->expanded_capacity = piece->expanded_size;
        piece->expanded = g_realloc(piece->expanded, piece->expanded_capacity);
    }
    uint8_t *output = piece->expanded;
    for (guint i = 0; i < piece->entries->len; i++) {
        Entry *entry = &g_array_index(piece->entries, Entry, i);
        EtlBuffer *buffer = &entry->buffer;
        if (entry->packed_size == 0)
            continue;
        if (!etl_xpress_expand(buffer->records, entry->packed_size, output, buffer->size)) {
            piece->damage.n_damaged_bytes += ETL_BUFFER_HEADER_BYTES + entry->packed_size;
            buffer->size = 0;
        }
        buffer->records = output;
        output += buffer->size;
    }
}

EtlBuffers *etl_buffers_new(const EtlFile *file, EtlDamage *damage)
{
    EtlBuffers *buffers = g_new0(EtlBuffers, 1);
    buffers->file = file;
    buffers->damage = damage;
    buffers->skipped_only_zeros = true;
    buffers->piece_size = (size_t)MIN(MAX(PIECE_BYTES, 2 * file->buffer_size), file->size);
    buffers->n_pieces = hl_count_threads() + SPARE_PIECES;
    for (guint i = 0; i < buffers->n_pieces; i++)
        buffers->pieces[i].entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    buffers->ring =
        hl_ring_new(&(HlRingPlan){sizeof(HlRingPlan), buffers->n_pieces, hl_count_threads(),
                                  expand_piece, read_piece, buffers});
    for (guint i = 1; i < buffers->n_pieces; i++)
        hl_ring_turn(buffers->ring);
    return buffers;
}

void etl_buffers_free(EtlBuffers *buffers)
{
    hl_ring_free(buffers->ring);
    for (guint i = 0; i < buffers->n_pieces; i++) {
        Piece *piece = &buffers->pieces[i];
        g_free(piece->bytes);
        g_free(piece->expanded);
        g_array_unref(piece->entries);
        g_clear_error(&piece->error);
    }
    g_free(buffers);
}

const EtlBuffer *etl_buffers_next(EtlBuffers *buffers, GError **error)
{
    Piece *piece = buffers->current;
    while (!piece || buffers->next_entry == piece->entries->len) {
        if (piece && piece->is_last)
            return NULL;
        piece = &buffers->pieces[hl_ring_turn(buffers->ring)];
        buffers->current = piece;
        buffers->next_entry = 0;
        buffers->damage->n_damaged_bytes += piece->damage.n_damaged_bytes;
        buffers->damage->is_cut |= piece->damage.is_cut;
        if (piece->error) {
            g_propagate_error(error, g_steal_pointer(&piece->error));
            return NULL;
        }
    }
    return &g_array_index(piece->entries, Entry, buffers->next_entry++).buffer;
}
