/* See sections.h. */
#include "sections.h"

#include "fields.h"
#include "pe-layout.h"

GArray *sections_parse(HlCursor headers)
{
    GArray *sections = g_array_new(FALSE, FALSE, sizeof(Section));
    while (headers.left >= SECTION_BYTES) {
        HlCursor header = hl_cursor_slice(&headers, SECTION_BYTES);
        Section section = {
            .span = {u32_at(header, SECTION_ADDRESS), u32_at(header, SECTION_VIRTUAL_SIZE)},
            .file_offset = u32_at(header, SECTION_FILE_OFFSET),
            .file_size = u32_at(header, SECTION_FILE_SIZE),
            .is_code = u32_at(header, SECTION_FLAGS) & SECTION_IS_EXECUTABLE,
        };
        if (section.span.size == 0)
            section.span.size = section.file_size;
        g_array_append_val(sections, section);
    }
    return sections;
}

uint32_t sections_locate_code(GArray *sections, uint16_t number, uint32_t offset)
{
    if (number == 0 || number > sections->len)
        return 0;
    const Section *section = &g_array_index(sections, Section, number - 1);
    return section->is_code && offset < section->span.size ? section->span.start + offset : 0;
}

const Section *sections_find_code(GArray *sections, uint32_t address)
{
    const Section *section = spans_find(sections, address);
    return section && section->is_code ? section : NULL;
}
