/* See frame-table.h, section 6.4.1 of the DWARF standard, and "Exception Frames" in the Linux
 * Standard Base. */
#include "frame-table.h"

#include "dwarf-file.h"
#include "encoding.h"

enum {
    FORMAT_MASK = 0x0f, /* of an address's encoding; the rest says what it counts from */
    INDEX_VERSION = 1,
    INDEX_ROW_BYTES = 8,
};

typedef struct {
    uint64_t start;
    uint64_t offset; /* of the FDE in the section */
} Row;

struct FrameTable {
    HlCursor section;
    uint64_t address; /* of the section */
    bool is_eh_frame;
    bool is_64_bit;

    /* The FDEs in order of address: the linker's list in .eh_frame_hdr, or else our own. */
    size_t n_rows;
    HlCursor index;
    uint64_t index_address;
    GArray *rows; /* Row, or NULL */
};

static uint64_t take_number(HlCursor *cursor, AddressForm form)
{
    switch (form.encoding & FORMAT_MASK) {
    case DW_EH_PE_absptr:
        return take_word(cursor, form.is_64_bit);
    case DW_EH_PE_uleb128:
        return take_uleb(cursor);
    case DW_EH_PE_sleb128:
        return take_sleb(cursor);
    case DW_EH_PE_udata2:
    case DW_EH_PE_sdata2:
        return take_sized(cursor, 2, form.encoding & DW_EH_PE_signed);
    case DW_EH_PE_udata4:
    case DW_EH_PE_sdata4:
        return take_sized(cursor, 4, form.encoding & DW_EH_PE_signed);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return hl_cursor_u64(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

uint64_t take_frame_address(HlCursor *cursor, AddressForm form)
{
    unsigned origin = form.encoding & ~FORMAT_MASK;
    uint64_t base = origin == DW_EH_PE_pcrel ? (uintptr_t)cursor->at + form.bias : 0;
    cursor->failed |= origin != DW_EH_PE_pcrel && origin != DW_EH_PE_absptr;
    return base + take_number(cursor, form);
}

/* What both kinds of entry start with. */
typedef struct {
    HlCursor fields;
    bool is_common;
    uint64_t common_offset; /* of an FDE's CIE */
    uint64_t next_offset;
} Record;

static bool read_record(const FrameTable *table, uint64_t offset, Record *record)
{
    HlCursor rest = table->section;
    hl_cursor_take(&rest, offset);
    uint64_t length = hl_cursor_u32(&rest);
    bool is_long = length == UINT32_MAX;
    record->fields = hl_cursor_slice(&rest, is_long ? hl_cursor_u64(&rest) : length);
    record->next_offset = table->section.left - rest.left;
    uint64_t id_offset = record->next_offset - record->fields.left;
    uint64_t id = take_word(&record->fields, is_long);
    record->is_common = id == (table->is_eh_frame ? 0 : is_long ? UINT64_MAX : UINT32_MAX);
    record->common_offset = table->is_eh_frame ? id_offset - id : id;
    return !rest.failed;
}

/* Each letter stands for a field of `data`. What follows an unknown one cannot be read. */
static bool read_augmentation(const char *letters, HlCursor data, FrameEntry *entry)
{
    AddressForm personality = entry->form;
    for (; *letters && strchr("LPRSBG", *letters) && !data.failed; letters++) {
        if (*letters == 'L') {
            hl_cursor_u8(&data);
        } else if (*letters == 'P') {
            personality.encoding = hl_cursor_u8(&data);
            take_number(&data, personality);
        } else if (*letters == 'R') {
            entry->form.encoding = hl_cursor_u8(&data);
        } else if (*letters == 'S') {
            entry->is_signal_frame = true;
        }
    }
    return !data.failed;
}

/* `has_data` tells whether its FDEs have augmentation data. */
static bool read_common(const FrameTable *table, uint64_t offset, FrameEntry *entry, bool *has_data)
{
    enum {
        MAX_LETTERS = 16
    };
    Record record;
    if (!read_record(table, offset, &record) || !record.is_common)
        return false;
    HlCursor *fields = &record.fields;
    *entry = (FrameEntry){
        .form = {DW_EH_PE_absptr, table->is_64_bit, table->address - (uintptr_t)table->section.at}};
    unsigned version = hl_cursor_u8(fields);
    if ((version != 1 && version != 3 && version != 4) ||
        !memchr(fields->at, 0, MIN(fields->left, MAX_LETTERS)))
        return false;
    const char *letters = hl_cursor_string(fields);
    if (version == 4) {
        entry->form.is_64_bit = hl_cursor_u8(fields) == 8;
        fields->failed |= hl_cursor_u8(fields) != 0; /* the size of a segment selector */
    }
    entry->code_factor = take_uleb(fields);
    entry->data_factor = take_sleb(fields);
    entry->return_column = version == 1 ? hl_cursor_u8(fields) : take_uleb(fields);
    *has_data = letters[0] == 'z';
    HlCursor data = hl_cursor_slice(fields, *has_data ? take_uleb(fields) : 0);
    entry->initial_instructions = *fields;
    return read_augmentation(letters + *has_data, data, entry);
}

static bool read_entry(const FrameTable *table, uint64_t offset, FrameEntry *entry)
{
    Record record;
    bool has_data = false;
    if (!read_record(table, offset, &record) || record.is_common ||
        !read_common(table, record.common_offset, entry, &has_data))
        return false;
    HlCursor *fields = &record.fields;
    entry->start = take_frame_address(fields, entry->form);
    entry->end = entry->start + take_number(fields, entry->form);
    if (has_data)
        hl_cursor_take(fields, take_uleb(fields));
    entry->instructions = *fields;
    return !fields->failed;
}

static int compare_rows(const void *left, const void *right)
{
    const Row *a = left;
    const Row *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void list_rows(FrameTable *table)
{
    table->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    Record record;
    for (uint64_t offset = 0; read_record(table, offset, &record); offset = record.next_offset) {
        FrameEntry entry;
        if (read_entry(table, offset, &entry) && entry.end > entry.start)
            g_array_append_vals(table->rows, &(Row){entry.start, offset}, 1);
    }
    g_array_sort(table->rows, compare_rows);
    table->n_rows = table->rows->len;
}

static bool read_index(FrameTable *table, Elf *elf)
{
    GElf_Shdr header = {0};
    HlCursor index = elf_read_section(elf, elf_find_section(elf, ".eh_frame_hdr", &header));
    uint64_t bias = header.sh_addr - (uintptr_t)index.at;
    unsigned version = hl_cursor_u8(&index);
    AddressForm of_section = {hl_cursor_u8(&index), table->is_64_bit, bias};
    AddressForm of_count = {hl_cursor_u8(&index), table->is_64_bit, bias};
    unsigned row_encoding = hl_cursor_u8(&index);
    uint64_t section_address = take_frame_address(&index, of_section);
    uint64_t count = take_frame_address(&index, of_count);
    if (index.failed || version != INDEX_VERSION || section_address != table->address ||
        row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) || count == 0 ||
        count > index.left / INDEX_ROW_BYTES)
        return false;
    table->index = index;
    table->index_address = header.sh_addr;
    table->n_rows = count;
    return true;
}

static FrameTable *table_new(const ElfFile *file, HlCursor section)
{
    FrameTable *table = g_new0(FrameTable, 1);
    table->section = section;
    table->is_64_bit = file->header.e_ident[EI_CLASS] == ELFCLASS64;
    return table;
}

FrameTable *frame_table_new_for_eh_frame(const ElfFile *file)
{
    GElf_Shdr header = {0};
    Elf_Scn *section = elf_find_section(file->elf, ".eh_frame", &header);
    FrameTable *table = table_new(file, elf_read_section(file->elf, section));
    table->address = header.sh_addr;
    table->is_eh_frame = true;
    if (!read_index(table, file->elf))
        list_rows(table);
    return table;
}

FrameTable *frame_table_new_for_debug_frame(const ElfFile *file)
{
    FrameTable *table = table_new(file, debug_file_unpack_section(file, "frame"));
    list_rows(table);
    return table;
}

void frame_table_free(FrameTable *table)
{
    g_clear_pointer(&table->rows, g_array_unref);
    g_free(table);
}

static inline Row get_row(const FrameTable *table, size_t number)
{
    if (table->rows)
        return g_array_index(table->rows, Row, number);
    HlCursor row = table->index;
    hl_cursor_take(&row, number * INDEX_ROW_BYTES);
    uint64_t start = table->index_address + take_sized(&row, 4, true);
    return (Row){start, table->index_address + take_sized(&row, 4, true) - table->address};
}

size_t frame_table_get_count(const FrameTable *table)
{
    return table->n_rows;
}

bool frame_table_get(const FrameTable *table, size_t number, FrameEntry *entry)
{
    return read_entry(table, get_row(table, number).offset, entry);
}

/* The last entry that starts at or before an address. */
static bool find_nearest(const FrameTable *table, uint64_t address, FrameEntry *entry)
{
    size_t after = 0;
    for (size_t high = table->n_rows; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (get_row(table, middle).start <= address)
            after = middle + 1;
        else
            high = middle;
    }
    return after > 0 && frame_table_get(table, after - 1, entry);
}

bool frame_table_find(FrameTable *table, uint64_t address, FrameEntry *entry)
{
    bool is_found = find_nearest(table, address, entry);
    /* A function without code has the address of the next one, and linkers may list only one. */
    if (is_found && entry->end == entry->start && !table->rows) {
        list_rows(table);
        is_found = find_nearest(table, address, entry);
    }
    return is_found && address >= entry->start && address < entry->end;
}
