/* See dwarf-lines.h, and section 6.2 of the DWARF standard. */
#include "dwarf-lines.h"

#include "encoding.h"

typedef struct {
    const char *name; /* or NULL */
    uint64_t folder;
    char *path; /* made when first asked for */
} Entry;

struct LineTable {
    const char *build_folder; /* or NULL */
    GArray *folders;          /* Entry */
    GArray *files;            /* Entry */
    HlCursor program;
    const uint8_t *operand_counts; /* of the opcodes from 1 to below `opcode_base` */
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
};

typedef struct {
    HlCursor cursor;
    bool is_64_bit;
    HlCursor strings;
    HlCursor line_strings;
} Header;

static const char *get_string_at(HlCursor strings, uint64_t offset)
{
    hl_cursor_take(&strings, offset);
    const char *text = hl_cursor_string(&strings);
    return strings.failed ? NULL : text;
}

/* Reads one field of a DWARF 5 entry, as a string or as a number. */
static const char *take_field(Header *header, uint64_t form, uint64_t *number)
{
    HlCursor *cursor = &header->cursor;
    switch (form) {
    case DW_FORM_string:
        return hl_cursor_string(cursor);
    case DW_FORM_strp:
        return get_string_at(header->strings, take_word(cursor, header->is_64_bit));
    case DW_FORM_line_strp:
        return get_string_at(header->line_strings, take_word(cursor, header->is_64_bit));
    case DW_FORM_udata:
        *number = take_uleb(cursor);
        break;
    case DW_FORM_data1:
        *number = hl_cursor_u8(cursor);
        break;
    case DW_FORM_data2:
        *number = hl_cursor_u16(cursor);
        break;
    case DW_FORM_data4:
    case DW_FORM_data8:
        *number = take_word(cursor, form == DW_FORM_data8);
        break;
    case DW_FORM_data16:
        hl_cursor_take(cursor, 16);
        break;
    case DW_FORM_block:
        hl_cursor_take(cursor, take_uleb(cursor));
        break;
    default:
        cursor->failed = true;
    }
    return NULL;
}

/* DWARF 5 first describes the fields that each entry of a list has. */
static void read_described_entries(Header *header, GArray *entries)
{
    HlCursor *cursor = &header->cursor;
    struct {
        uint64_t meaning;
        uint64_t form;
    } fields[UINT8_MAX];
    unsigned n_fields = hl_cursor_u8(cursor);
    for (unsigned i = 0; i < n_fields; i++) {
        fields[i].meaning = take_uleb(cursor);
        fields[i].form = take_uleb(cursor);
    }
    for (uint64_t left = take_uleb(cursor); left > 0 && n_fields > 0 && !cursor->failed; left--) {
        Entry entry = {0};
        for (unsigned i = 0; i < n_fields; i++) {
            uint64_t number = 0;
            const char *text = take_field(header, fields[i].form, &number);
            if (fields[i].meaning == DW_LNCT_path)
                entry.name = text;
            else if (fields[i].meaning == DW_LNCT_directory_index)
                entry.folder = number;
        }
        if (!cursor->failed)
            g_array_append_val(entries, entry);
    }
}

/* Before DWARF 5, a list counts from 1 and ends with an empty name. */
static void read_plain_entries(HlCursor *cursor, GArray *entries, bool are_files)
{
    g_array_set_size(entries, 1);
    for (Entry entry = {0}; *(entry.name = hl_cursor_string(cursor));) {
        if (are_files) {
            entry.folder = take_uleb(cursor);
            take_uleb(cursor); /* time */
            take_uleb(cursor); /* size */
        }
        g_array_append_val(entries, entry);
    }
}

static void read_header(LineTable *table, Elf *elf, uint64_t offset)
{
    HlCursor section = debug_file_read_section(elf, "line");
    hl_cursor_take(&section, offset);
    uint64_t length = hl_cursor_u32(&section);
    Header header = {.is_64_bit = length == UINT32_MAX};
    HlCursor body = hl_cursor_slice(&section, header.is_64_bit ? hl_cursor_u64(&section) : length);
    unsigned version = hl_cursor_u16(&body);
    if (version >= 5)
        hl_cursor_take(&body, 2); /* the sizes of an address and a segment selector */
    header.cursor = hl_cursor_slice(&body, take_word(&body, header.is_64_bit));

    HlCursor *cursor = &header.cursor;
    table->instruction_size = hl_cursor_u8(cursor);
    if (version >= 4)
        hl_cursor_u8(cursor); /* operations per instruction */
    hl_cursor_u8(cursor);     /* whether rows start as statements */
    table->line_base = (int8_t)hl_cursor_u8(cursor);
    table->line_range = hl_cursor_u8(cursor);
    table->opcode_base = hl_cursor_u8(cursor);
    table->operand_counts = hl_cursor_take(cursor, (uint64_t)table->opcode_base - 1);
    if (cursor->failed || version < 2 || version > 5 || table->line_range == 0)
        return;
    if (version == 5) {
        header.strings = debug_file_read_section(elf, "str");
        header.line_strings = debug_file_read_section(elf, "line_str");
        read_described_entries(&header, table->folders);
        read_described_entries(&header, table->files);
    } else {
        read_plain_entries(cursor, table->folders, false);
        read_plain_entries(cursor, table->files, true);
    }
    if (table->folders->len > 0 && g_array_index(table->folders, Entry, 0).name)
        table->build_folder = g_array_index(table->folders, Entry, 0).name;
    table->program = body;
}

LineTable *line_table_new(Dwarf_Die *unit)
{
    LineTable *table = g_new0(LineTable, 1);
    table->build_folder = die_get_string(unit, DW_AT_comp_dir);
    table->folders = g_array_new(FALSE, TRUE, sizeof(Entry));
    table->files = g_array_new(FALSE, TRUE, sizeof(Entry));
    read_header(table, dwarf_getelf(dwarf_cu_getdwarf(unit->cu)),
                die_get_number(unit, DW_AT_stmt_list, UINT64_MAX));
    return table;
}

void line_table_free(LineTable *table)
{
    for (guint i = 0; i < table->files->len; i++)
        g_free(g_array_index(table->files, Entry, i).path);
    g_array_unref(table->files);
    g_array_unref(table->folders);
    g_free(table);
}

const char *line_table_get_file(LineTable *table, uint64_t number)
{
    if (number >= table->files->len)
        return NULL;
    Entry *file = &g_array_index(table->files, Entry, number);
    if (!file->name || g_path_is_absolute(file->name))
        return file->name;
    if (!file->path) {
        /* Folder 0 is the build folder. ".." stays, since it may follow a symbolic link. */
        const char *folder = NULL;
        if (file->folder > 0 && file->folder < table->folders->len)
            folder = g_array_index(table->folders, Entry, file->folder).name;
        folder = folder ? folder : "";
        const char *root = g_path_is_absolute(folder) ? NULL : table->build_folder;
        file->path = g_build_filename(root ? root : "", folder, file->name, NULL);
    }
    return file->path;
}

typedef struct {
    uint64_t address;
    uint64_t file;
    uint64_t line;
} Row;

typedef enum {
    NO_ROW,
    ROW,
    LAST_ROW, /* of a sequence: it only ends the row before it */
} Step;

static Step run_extended_opcode(HlCursor *program, Row *row)
{
    HlCursor operation = hl_cursor_slice(program, take_uleb(program));
    unsigned opcode = hl_cursor_u8(&operation);
    if (opcode == DW_LNE_set_address)
        row->address = take_word(&operation, operation.left == 8);
    return opcode == DW_LNE_end_sequence ? LAST_ROW : NO_ROW;
}

static Step run_opcode(const LineTable *table, HlCursor *program, Row *row)
{
    unsigned opcode = hl_cursor_u8(program);
    if (opcode >= table->opcode_base) {
        unsigned special = opcode - table->opcode_base;
        row->address += special / table->line_range * table->instruction_size;
        row->line += (uint64_t)(table->line_base + (int)(special % table->line_range));
        return ROW;
    }
    switch (opcode) {
    case 0:
        return run_extended_opcode(program, row);
    case DW_LNS_copy:
        return ROW;
    case DW_LNS_advance_pc:
        row->address += take_uleb(program) * table->instruction_size;
        break;
    case DW_LNS_advance_line:
        row->line += take_sleb(program);
        break;
    case DW_LNS_set_file:
        row->file = take_uleb(program);
        break;
    case DW_LNS_const_add_pc:
        row->address += (255U - table->opcode_base) / table->line_range * table->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += hl_cursor_u16(program);
        break;
    default:
        for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
            take_uleb(program);
    }
    return NO_ROW;
}

void line_table_locate(LineTable *table, uint64_t code_start, const uint64_t *addresses,
                       uint32_t count, SourcePlace *places)
{
    static const Row first_row = {.file = 1, .line = 1};
    HlCursor program = table->program;
    Row row = first_row;
    Row previous = first_row;
    bool in_sequence = false;
    uint32_t next = count; /* the first address that this sequence has not passed */
    while (program.left > 0) {
        Step step = run_opcode(table, &program, &row);
        if (step == NO_ROW)
            continue;
        if (!in_sequence)
            next =
                row.address < code_start ? count : find_first_from(addresses, count, row.address);
        for (; next < count && addresses[next] < row.address; next++) {
            const char *file = line_table_get_file(table, previous.file);
            /* Damage, or a second sequence for the same code where the linker merged copies. */
            if (!file || places[next].file) {
                next = count;
                break;
            }
            places[next] = (SourcePlace){file, (uint32_t)previous.line};
        }
        previous = row;
        in_sequence = step == ROW;
        if (!in_sequence)
            row = first_row;
    }
}
