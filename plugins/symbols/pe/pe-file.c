/* See pe-file.h. */
#include "pe-file.h"

#include "names.h"

#include <glib/gi18n-lib.h>

enum {
    MAX_DEBUG_ENTRIES = 32,
    MAX_PDB_LINK_BYTES = 4096,
};

static const HlCursor missing = {.failed = true};

HlCursor pe_file_read(PeFile *file, uint64_t offset, uint64_t size)
{
    if (offset > file->length || size > MIN(file->length - offset, G_MAXSSIZE))
        return missing;
    void *bytes = g_try_malloc(MAX(size, 1));
    g_ptr_array_add(file->pieces, bytes);
    if (!bytes || hl_source_read(file->source, offset, bytes, size, NULL) != (int64_t)size)
        return missing;
    return hl_cursor(bytes, size);
}

/* Finds an address in the file, and returns how many bytes of its section lie from there on. */
static uint32_t find_in_file(const PeFile *file, uint32_t address, uint64_t *offset)
{
    const Section *section = spans_find(file->sections, address);
    if (!section)
        return 0;
    uint32_t skipped = address - section->span.start;
    *offset = (uint64_t)section->file_offset + skipped;
    return section->file_size - MIN(skipped, section->file_size);
}

HlCursor pe_file_read_image(PeFile *file, uint32_t address, uint64_t size)
{
    uint64_t offset = 0;
    return size <= find_in_file(file, address, &offset) ? pe_file_read(file, offset, size)
                                                        : missing;
}

HlCursor pe_file_peek(const PeFile *file, uint32_t address, void *buffer, size_t size)
{
    uint64_t offset = 0;
    uint32_t available = find_in_file(file, address, &offset);
    int64_t got = hl_source_read(file->source, offset, buffer, MIN(size, available), NULL);
    return got < 0 ? missing : hl_cursor(buffer, got);
}

Span pe_file_find_table(const PeFile *file, PeTable table)
{
    HlCursor directory = bytes_from(file->directories, table * DIRECTORY_BYTES);
    return (Span){u32_at(directory, DIRECTORY_ADDRESS), u32_at(directory, DIRECTORY_SIZE)};
}

/* A precompiled .NET image names two PDBs: one for its IL, and a ".ni.pdb" for its machine code. */
static void read_pdb_link(PeFile *self)
{
    Span table = pe_file_find_table(self, PE_TABLE_DEBUG);
    HlCursor entries =
        pe_file_read_image(self, table.start, MIN(table.size, MAX_DEBUG_ENTRIES * DEBUG_BYTES));
    while (entries.left >= DEBUG_BYTES) {
        HlCursor entry = hl_cursor_slice(&entries, DEBUG_BYTES);
        if (u32_at(entry, DEBUG_TYPE) == DEBUG_TYPE_EMBEDDED_PDB)
            self->embedded_pdb =
                (Span){u32_at(entry, DEBUG_FILE_OFFSET), u32_at(entry, DEBUG_SIZE)};
        if (u32_at(entry, DEBUG_TYPE) != DEBUG_TYPE_CODEVIEW)
            continue;
        HlCursor link = pe_file_read(self, u32_at(entry, DEBUG_FILE_OFFSET),
                                     MIN(u32_at(entry, DEBUG_SIZE), MAX_PDB_LINK_BYTES));
        const char *path = string_at(link, PDB_LINK_PATH);
        if (!has_magic(link, PDB_LINK_MAGIC))
            continue;
        g_autofree char *id =
            spell_debug_id(bytes_from(link, PDB_LINK_GUID), u32_at(link, PDB_LINK_AGE));
        bool is_precompiled = g_str_has_suffix(path, ".ni.pdb");
        if (!is_precompiled && !self->il_debug_id) {
            self->il_debug_id = g_strdup(id);
            self->il_debug_path = path;
        }
        if (is_precompiled || !self->debug_id) {
            g_free(self->debug_id);
            self->debug_id = g_steal_pointer(&id);
            self->debug_path = path;
        }
    }
}

/* The strings that follow the COFF symbols end the file. */
static uint64_t find_end_of_symbols(PeFile *self)
{
    uint64_t offset = u32_at(self->header, PE_SYMBOLS_OFFSET);
    uint64_t size = (uint64_t)u32_at(self->header, PE_SYMBOL_COUNT) * COFF_BYTES;
    if (offset == 0 || size == 0)
        return 0;
    uint32_t strings_size = u32_at(pe_file_read(self, offset + size, sizeof(uint32_t)), 0);
    return offset + size + MAX(strings_size, sizeof(uint32_t));
}

static bool is_whole(PeFile *self)
{
    uint64_t end = find_end_of_symbols(self);
    for (guint i = 0; i < self->sections->len; i++) {
        const Section *section = &g_array_index(self->sections, Section, i);
        end = MAX(end, (uint64_t)section->file_offset + section->file_size);
    }
    return end <= self->length;
}

/* Returns why it failed, or NULL. */
static const char *read_headers(PeFile *self)
{
    HlCursor dos = pe_file_read(self, 0, DOS_HEADER_BYTES);
    uint64_t offset = u32_at(dos, DOS_PE_OFFSET);
    self->header = pe_file_read(self, offset, PE_HEADER_BYTES);
    if (!has_magic(dos, DOS_MAGIC) || u32_at(self->header, PE_SIGNATURE) != SIGNATURE_PE)
        return _("It is not a Windows program or library.");
    self->machine = u16_at(self->header, PE_MACHINE);

    uint64_t optional_size = u16_at(self->header, PE_OPTIONAL_SIZE);
    uint64_t sections_size = (uint64_t)u16_at(self->header, PE_SECTION_COUNT) * SECTION_BYTES;
    HlCursor rest = pe_file_read(self, offset + PE_HEADER_BYTES, optional_size + sections_size);
    HlCursor optional = hl_cursor_slice(&rest, optional_size);
    self->sections = sections_parse(rest);
    if (rest.failed || !is_whole(self))
        return _("It is cut short.");
    bool is_64_bit = self->is_64_bit = u16_at(optional, OPTIONAL_MAGIC) == MAGIC_64_BIT;
    HlCursor base =
        bytes_from(optional, is_64_bit ? OPTIONAL_IMAGE_BASE_64 : OPTIONAL_IMAGE_BASE_32);
    self->image_base = is_64_bit ? hl_cursor_u64(&base) : hl_cursor_u32(&base);
    self->directories =
        bytes_from(optional, is_64_bit ? OPTIONAL_DIRECTORIES_64 : OPTIONAL_DIRECTORIES_32);
    self->build_id = g_strdup_printf("%08x%x", u32_at(self->header, PE_TIME_STAMP),
                                     u32_at(optional, OPTIONAL_IMAGE_SIZE));
    return NULL;
}

PeFile *pe_file_open(HlSource *source, GError **error)
{
    int64_t length = hl_source_measure(source, error);
    if (length < 0)
        return NULL;
    g_autoptr(PeFile) self = g_new(PeFile, 1);
    *self = (PeFile){hl_source_ref(source), length, g_ptr_array_new_with_free_func(g_free)};
    const char *fault = read_headers(self);
    if (fault) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, fault);
        return NULL;
    }
    read_pdb_link(self);
    return g_steal_pointer(&self);
}

void pe_file_free(PeFile *file)
{
    g_free(file->debug_id);
    g_free(file->il_debug_id);
    g_free(file->build_id);
    g_clear_pointer(&file->sections, g_array_unref);
    g_ptr_array_unref(file->pieces);
    hl_source_unref(file->source);
    g_free(file);
}

const char *pe_machine_get_architecture(uint16_t machine)
{
    return machine == MACHINE_X64     ? "x86_64"
           : machine == MACHINE_X86   ? "x86"
           : machine == MACHINE_ARM64 ? "arm64"
           : machine == MACHINE_ARM   ? "arm"
                                      : NULL;
}
