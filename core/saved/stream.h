/* The values that a .hotloupe file is made of, in one zstd frame. After a failure both ends do
 * nothing more, and the reader gives zeroes, so callers check once in a while. */
#pragma once

#include "base/base.h"

#include <hotloupe/source.h>

typedef struct HlPacker HlPacker;

HlPacker *hl_packer_new(GOutputStream *stream, GCancellable *cancellable);

/* Ends the frame and frees the packer. */
bool hl_packer_finish(HlPacker *self, GError **error);

void hl_pack_number(HlPacker *self, uint64_t number);
void hl_pack_signed(HlPacker *self, int64_t number);
void hl_pack_id(HlPacker *self, uint32_t id); /* or HL_NONE */
void hl_pack_real(HlPacker *self, double real);
void hl_pack_text(HlPacker *self, const char *text); /* or NULL */
void hl_pack_bytes(HlPacker *self, const void *bytes, size_t size);

typedef struct HlUnpacker HlUnpacker;

/* Text is added to `strings`. */
HlUnpacker *hl_unpacker_new(HlSource *source, uint64_t offset, uint32_t version,
                            HlStrings *strings);
uint32_t hl_unpacker_get_version(const HlUnpacker *self);

/* Checks that the frame ends here, and goes on to the next. False if there is none. */
bool hl_unpacker_enter_next_frame(HlUnpacker *self);

/* At the start of a frame: nothing more is read or checked. */
void hl_unpacker_skip_rest(HlUnpacker *self);

/* Checks that the frame and the file end here, and frees the unpacker. */
bool hl_unpacker_finish(HlUnpacker *self, GError **error);

bool hl_unpacker_is_ok(const HlUnpacker *self);

/* Unless `holds`, the file is damaged. Returns whether all is still well. */
bool hl_unpacker_require(HlUnpacker *self, bool holds);
void hl_unpacker_fail(HlUnpacker *self, GError *error); /* takes the error over */
void hl_unpacker_fail_memory(HlUnpacker *self);

uint64_t hl_unpack_number(HlUnpacker *self);
uint32_t hl_unpack_below(HlUnpacker *self, uint64_t limit);
int64_t hl_unpack_signed(HlUnpacker *self);
uint32_t hl_unpack_id(HlUnpacker *self, uint32_t count); /* below `count`, or HL_NONE */
double hl_unpack_real(HlUnpacker *self);
const char *hl_unpack_text(HlUnpacker *self); /* or NULL */
const char *hl_unpack_name(HlUnpacker *self); /* never NULL */
GBytes *hl_unpack_bytes(HlUnpacker *self);    /* never NULL */

/* Many numbers at once, faster than one by one. */
void hl_unpack_numbers(HlUnpacker *self, uint64_t *numbers, size_t count);

/* Room for one more row; NULL after any failure. */
void *hl_unpacker_push(HlUnpacker *self, HlVector *vector, size_t item_size);

/* Appends a copy of a row, and returns whether it could. */
bool hl_unpacker_append(HlUnpacker *self, HlVector *vector, const void *row, size_t size);
#define HL_UNPACKER_APPEND(self, vector, row) hl_unpacker_append(self, vector, &(row), sizeof(row))

/* Reads a count, and loops that often unless something fails. Nothing is allocated for a count
 * ahead of the rows themselves, so a false one costs no memory. */
#define HL_UNPACK_EACH(self, index)                                                                \
    for (uint32_t index = 0, index##_count = hl_unpack_below(self, HL_MAX_ROWS);                   \
         index < index##_count && hl_unpacker_is_ok(self); index++)

static inline uint64_t hl_zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t hl_unzigzag(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}
