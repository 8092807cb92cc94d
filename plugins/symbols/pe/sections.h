/* The sections of an image, which a binary and its PDB both list. Symbols give their place as a
 * section's number, from 1, and an offset in it. */
#pragma once

#include "spans.h"

typedef struct {
    Span span;
    uint32_t file_offset;
    uint32_t file_size;
    bool is_code;
} Section;

/* An array of Section, in the order of their numbers, which is that of their addresses. */
GArray *sections_parse(HlCursor headers);

/* The address of a place, or 0 unless it is in a section of code. */
uint32_t sections_locate_code(GArray *sections, uint16_t number, uint32_t offset);

/* The section of code that holds an address, or NULL. */
const Section *sections_find_code(GArray *sections, uint32_t address);
