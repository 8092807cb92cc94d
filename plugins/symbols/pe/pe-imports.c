/* See pe-imports.h. Each library has two parallel lists that end in zero: the slots, and what is to
 * go in them. */
#include "pe-imports.h"

enum {
    MAX_LIBRARIES = 4096,
    MAX_LIST_BYTES = 256 << 10,
    MAX_NAME_BYTES = 1024,
};

char *pe_imports_dup_name(const PeFile *file, uint32_t slot)
{
    Span table = pe_file_find_table(file, PE_TABLE_IMPORTS);
    uint32_t slots = 0;
    uint32_t wishes = 0;
    for (uint32_t i = 0; i < MIN(table.size / IMPORTS_BYTES, MAX_LIBRARIES); i++) {
        uint8_t buffer[IMPORTS_BYTES];
        HlCursor row = pe_file_peek(file, table.start + i * IMPORTS_BYTES, buffer, sizeof buffer);
        if (u32_at(row, IMPORTS_SLOTS) <= slot && u32_at(row, IMPORTS_SLOTS) > slots) {
            slots = u32_at(row, IMPORTS_SLOTS);
            wishes = u32_at(row, IMPORTS_WISHES) ? u32_at(row, IMPORTS_WISHES) : slots;
        }
    }
    uint32_t width = file->is_64_bit ? 8 : 4;
    if (!slots || slot - slots > MAX_LIST_BYTES || (slot - slots) % width != 0)
        return NULL;
    g_autofree uint8_t *bytes = g_malloc(slot - slots + width);
    HlCursor list = pe_file_peek(file, wishes, bytes, slot - slots + width);
    for (uint32_t at = 0; at <= slot - slots; at += width) {
        if (u32_at(list, at) == 0)
            return NULL;
    }
    if (u32_at(list, slot - slots + width - 4) & IMPORT_IS_BY_NUMBER)
        return NULL;
    char name[MAX_NAME_BYTES];
    HlCursor found =
        pe_file_peek(file, u32_at(list, slot - slots) + IMPORT_NAME, name, sizeof name);
    return found.left > 0 ? g_strndup(name, found.left) : NULL;
}
