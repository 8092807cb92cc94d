/* The values that ETL records are made of, beyond those that HlCursor reads. */
#pragma once

#include "format.h"
#include "windows-values.h"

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
