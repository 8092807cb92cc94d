/* See pdb-publics.h. The file lists them in order, so a search reads only the records it visits. */
#include "pdb-publics.h"

#include "codeview.h"
#include "pdb-layout.h"

static HlCursor read_order(MsfStream *publics)
{
    HlCursor header = msf_stream_read(publics, 0, PUBLICS_HEADER_BYTES);
    uint64_t offset = (uint64_t)PUBLICS_HEADER_BYTES + u32_at(header, PUBLICS_HASH_SIZE);
    return msf_stream_read(publics, offset, u32_at(header, PUBLICS_ORDER_SIZE));
}

const char *pdb_publics_find(const PdbFile *file, uint32_t address, uint32_t *start)
{
    const Section *section = sections_find_code(file->sections, address);
    if (!section)
        return NULL;
    size_t number = section - &g_array_index(file->sections, Section, 0) + 1;
    uint32_t offset = address - section->span.start;

    HlCursor order = read_order(file->publics);
    Record nearest = {0};
    for (size_t low = 0, high = order.left / sizeof(uint32_t); low < high;) {
        size_t middle = low + (high - low) / 2;
        Record record = record_read(file->global_records, u32_at(order, middle * sizeof(uint32_t)));
        size_t its_number = u16_at(record.body, PUBLIC_SECTION);
        if (its_number < number ||
            (its_number == number && u32_at(record.body, PUBLIC_OFFSET) <= offset)) {
            nearest = record;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (nearest.kind != S_PUB32 || u16_at(nearest.body, PUBLIC_SECTION) != number)
        return NULL;
    *start = section->span.start + u32_at(nearest.body, PUBLIC_OFFSET);
    return string_at(nearest.body, PUBLIC_NAME);
}

void pdb_publics_list(const PdbFile *file, GArray *spans)
{
    for (HlCursor order = read_order(file->publics); order.left >= sizeof(uint32_t);) {
        Record record = record_read(file->global_records, hl_cursor_u32(&order));
        Span span = {pdb_file_locate(file, record.body, PUBLIC_SECTION, PUBLIC_OFFSET), 0};
        if (record.kind == S_PUB32 && span.start)
            g_array_append_val(spans, span);
    }
}
