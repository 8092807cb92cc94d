/* Function bounds from .eh_frame, which stripping leaves in place. Each frame description entry
 * (FDE) covers one function, in an encoding that its common information entry (CIE) gives. */
#include "elf-symbols.h"
#include "encoding.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
    FORMAT_MASK = 0x0f, /* of a pointer's encoding; the rest says what it counts from */
    IS_SIGNAL = 0x100,  /* kept beside an encoding */
};

static uint64_t take_encoded(HlCursor *cursor, unsigned encoding, bool is_64_bit)
{
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_absptr:
        return take_word(cursor, is_64_bit);
    case DW_EH_PE_udata4:
        return hl_cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int64_t)(int32_t)hl_cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return hl_cursor_u64(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

/* After the 'z', each letter of the augmentation string stands for a field of its data. */
static unsigned get_address_encoding(const Dwarf_CIE *cie, bool is_64_bit)
{
    if (cie->augmentation[0] != 'z')
        return DW_EH_PE_absptr;
    HlCursor data = hl_cursor(cie->augmentation_data, cie->augmentation_data_size);
    for (const char *letter = cie->augmentation + 1; *letter; letter++) {
        if (!strchr("LPR", *letter))
            continue;
        unsigned encoding = hl_cursor_u8(&data);
        if (*letter == 'R')
            return data.failed ? DW_EH_PE_omit : encoding;
        if (*letter == 'P')
            take_encoded(&data, encoding, is_64_bit);
    }
    return DW_EH_PE_absptr;
}

void eh_frame_add_bounds(SymbolTable *table, const ElfFile *binary)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_find_section(binary->elf, ".eh_frame", &header);
    Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return;
    const unsigned char *ident = binary->header.e_ident;
    bool is_64_bit = ident[EI_CLASS] == ELFCLASS64;
    g_autoptr(GHashTable) encodings = g_hash_table_new(NULL, NULL); /* by the offset of a CIE */

    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next = 0;
         dwarf_next_cfi(ident, data, true, offset, &next, &entry) == 0; offset = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            g_hash_table_insert(
                encodings, GSIZE_TO_POINTER(offset),
                GUINT_TO_POINTER(get_address_encoding(&entry.cie, is_64_bit) |
                                 (strchr(entry.cie.augmentation, 'S') ? IS_SIGNAL : 0)));
            continue;
        }
        void *value = NULL;
        if (entry.fde.end < entry.fde.start ||
            !g_hash_table_lookup_extended(encodings, GSIZE_TO_POINTER(entry.fde.CIE_pointer), NULL,
                                          &value))
            continue;
        unsigned encoding = GPOINTER_TO_UINT(value) & ~IS_SIGNAL;
        HlCursor fields = hl_cursor(entry.fde.start, (size_t)(entry.fde.end - entry.fde.start));
        fields.big_endian = ident[EI_DATA] == ELFDATA2MSB;
        Symbol bounds = {.start = take_encoded(&fields, encoding, is_64_bit), .has_size = true};
        if ((encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
            bounds.start += header.sh_addr + (uint64_t)(entry.fde.start - (uint8_t *)data->d_buf);
        else if (encoding & ~FORMAT_MASK)
            continue;
        bounds.end = bounds.start + take_encoded(&fields, encoding, is_64_bit);
        bounds.starts_early = (GPOINTER_TO_UINT(value) & IS_SIGNAL) && bounds.start % 8 == 7;
        if (!fields.failed)
            symbol_table_add(table, &bounds);
    }
}
