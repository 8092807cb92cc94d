/* The values that ETL records are made of, beyond those that HlCursor reads. */
#pragma once

#include "format.h"

#include <hotloupe/cursor.h>

/* Fields of a header whose length the caller has checked. */
static inline uint16_t etl_u16_at(const uint8_t *header, size_t offset)
{
    return (uint16_t)(header[offset] | header[offset + 1] << 8);
}

static inline uint32_t etl_u32_at(const uint8_t *header, size_t offset)
{
    uint32_t value;
    memcpy(&value, header + offset, sizeof value);
    return GUINT32_FROM_LE(value);
}

static inline uint64_t etl_u64_at(const uint8_t *header, size_t offset)
{
    uint64_t value;
    memcpy(&value, header + offset, sizeof value);
    return GUINT64_FROM_LE(value);
}

static inline uint64_t etl_read_pointer(HlCursor *cursor, size_t pointer_size)
{
    return pointer_size == 8 ? hl_cursor_u64(cursor) : hl_cursor_u32(cursor);
}

/* A 64-bit address without the bits in which ARM64 signs it. Bit 55 tells whose it is. */
static inline uint64_t etl_strip_address(uint64_t address)
{
    const uint64_t high_bits = ~UINT64_C(0) << 47;
    return (address & ~high_bits) | (high_bits & -(address >> 55 & 1));
}

static inline bool etl_is_kernel_address(uint64_t address, size_t pointer_size)
{
    return address >> (8 * pointer_size - 1) != 0;
}

/* UTF-16 text as UTF-8. Half a surrogate pair becomes U+FFFD. */
char *etl_decode_text(HlCursor units);

/* Steps over UTF-16 text and its zero, and returns the text. Without a zero the cursor fails. */
HlCursor etl_skip_text(HlCursor *cursor);

/* The two above in one. Never NULL. */
char *etl_read_text(HlCursor *cursor);

typedef struct {
    uint32_t first;
    uint16_t second;
    uint16_t third;
    uint8_t rest[8];
} EtlGuid;

static inline EtlGuid etl_read_guid(HlCursor *cursor)
{
    EtlGuid guid = {0};
    const uint8_t *bytes = hl_cursor_take(cursor, ETL_GUID_BYTES);
    if (bytes) {
        guid = (EtlGuid){etl_u32_at(bytes, 0), etl_u16_at(bytes, 4), etl_u16_at(bytes, 6)};
        memcpy(guid.rest, bytes + 8, sizeof guid.rest);
    }
    return guid;
}

/* The usual text form: lower case, with dashes. */
char *etl_spell_guid(const EtlGuid *guid);

/* Reads a PDB's GUID and age, and spells them as symbol servers do. NULL if the GUID is zero. */
char *etl_read_debug_id(HlCursor *cursor);
