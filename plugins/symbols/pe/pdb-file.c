/* See pdb-file.h. */
#include "pdb-file.h"

#include "names.h"
#include "pdb-layout.h"

#include <glib/gi18n-lib.h>

enum {
    MAX_PATH_BYTES = 4096,
    SECTION_ALIGNMENT = 4096,
};

/* --- The information stream --- */

/* The names are followed by a hash table: its count, its capacity, the sets of its used and of its
 * deleted slots, and a name's offset and a stream's number for each used one. */
static uint32_t find_named_stream(HlCursor info, const char *name)
{
    HlCursor table = bytes_from(info, INFO_STREAM_NAMES);
    HlCursor names = hl_cursor_slice(&table, hl_cursor_u32(&table));
    uint32_t count = hl_cursor_u32(&table);
    hl_cursor_u32(&table);
    hl_cursor_take_array(&table, hl_cursor_u32(&table), sizeof(uint32_t));
    hl_cursor_take_array(&table, hl_cursor_u32(&table), sizeof(uint32_t));
    for (uint32_t i = 0; i < count && !table.failed; i++) {
        HlCursor candidate = bytes_at(names, hl_cursor_u32(&table), strlen(name) + 1);
        uint32_t stream = hl_cursor_u32(&table);
        if (g_str_equal(hl_cursor_string(&candidate), name))
            return stream;
    }
    return STREAM_NONE;
}

/* --- The DBI stream --- */

/* One of the parts that follow the header, by the field that holds its size. */
static HlCursor read_dbi_part(MsfStream *dbi, size_t size_field)
{
    static const size_t order[] = {
        DBI_MODULES_SIZE,      DBI_CONTRIBUTIONS_SIZE,     DBI_SECTION_MAP_SIZE, DBI_SOURCES_SIZE,
        DBI_TYPE_SERVERS_SIZE, DBI_EDIT_AND_CONTINUE_SIZE, DBI_EXTRAS_SIZE,
    };
    HlCursor header = msf_stream_read(dbi, 0, DBI_HEADER_BYTES);
    uint64_t offset = DBI_HEADER_BYTES;
    for (size_t i = 0; i < G_N_ELEMENTS(order) && order[i] != size_field; i++)
        offset += u32_at(header, order[i]);
    return msf_stream_read(dbi, offset, u32_at(header, size_field));
}

static HlCursor read_extra_stream(const PdbFile *self, HlCursor extras, size_t field)
{
    uint16_t number = field < extras.left ? u16_at(extras, field) : STREAM_NONE;
    return msf_stream_read_all(msf_get_stream(self->msf, number));
}

/* NGEN gives only the sizes of the sections. Each starts on a new page, after the headers' page. */
static void add_sections_from_map(GArray *sections, HlCursor map)
{
    uint32_t start = SECTION_ALIGNMENT;
    for (map = bytes_from(map, SECTION_MAP_HEADER_BYTES); map.left >= SEGMENT_BYTES;) {
        HlCursor segment = hl_cursor_slice(&map, SEGMENT_BYTES);
        uint16_t flags = u16_at(segment, SEGMENT_FLAGS);
        if (flags & SEGMENT_IS_ABSOLUTE)
            return;
        Section section = {.span = {start, u32_at(segment, SEGMENT_SIZE)},
                           .is_code = flags & SEGMENT_IS_EXECUTABLE};
        g_array_append_val(sections, section);
        start += (section.span.size + SECTION_ALIGNMENT - 1) & -(uint32_t)SECTION_ALIGNMENT;
    }
}

static bool read_sections(PdbFile *self, MsfStream *dbi)
{
    HlCursor extras = read_dbi_part(dbi, DBI_EXTRAS_SIZE);
    self->omap = read_extra_stream(self, extras, EXTRA_OMAP_TO_ORIGINAL);
    self->sections = sections_parse(read_extra_stream(
        self, extras, self->omap.left ? EXTRA_ORIGINAL_SECTIONS : EXTRA_SECTIONS));
    if (self->sections->len == 0)
        add_sections_from_map(self->sections, read_dbi_part(dbi, DBI_SECTION_MAP_SIZE));
    return !extras.failed && !self->omap.failed && self->sections->len > 0;
}

/* A Contribution for each module, with all but its span filled in. */
static GArray *list_modules(HlCursor *rows)
{
    GArray *modules = g_array_new(FALSE, FALSE, sizeof(Contribution));
    while (rows->left > 0) {
        size_t before = rows->left;
        HlCursor row = hl_cursor_slice(rows, MODULE_BYTES);
        hl_cursor_string(rows);
        hl_cursor_string(rows);
        skip_padding(rows, before - rows->left);
        Contribution module = {.stream = u16_at(row, MODULE_STREAM),
                               .symbols_size = u32_at(row, MODULE_SYMBOLS_SIZE),
                               .subsections_size = u32_at(row, MODULE_SUBSECTIONS_SIZE)};
        module.subsections_offset = module.symbols_size + u32_at(row, MODULE_OLD_LINES_SIZE);
        g_array_append_val(modules, module);
    }
    return modules;
}

static bool read_contributions(PdbFile *self, MsfStream *dbi)
{
    HlCursor module_rows = read_dbi_part(dbi, DBI_MODULES_SIZE);
    GArray *modules = self->modules = list_modules(&module_rows);
    HlCursor rows = read_dbi_part(dbi, DBI_CONTRIBUTIONS_SIZE);
    bool is_version_2 = rows.left > 0 && hl_cursor_u32(&rows) == CONTRIBUTIONS_VERSION_2;
    self->contributions = g_array_new(FALSE, FALSE, sizeof(Contribution));
    while (rows.left > 0) {
        HlCursor row =
            hl_cursor_slice(&rows, is_version_2 ? CONTRIBUTION_2_BYTES : CONTRIBUTION_BYTES);
        uint16_t module = u16_at(row, CONTRIBUTION_MODULE);
        Contribution piece = module < modules->len ? g_array_index(modules, Contribution, module)
                                                   : (Contribution){.stream = STREAM_NONE};
        piece.span = (Span){pdb_file_locate(self, row, CONTRIBUTION_SECTION, CONTRIBUTION_OFFSET),
                            u32_at(row, CONTRIBUTION_SIZE)};
        if (piece.span.start && piece.span.size)
            g_array_append_val(self->contributions, piece);
    }
    spans_settle(self->contributions);
    return !module_rows.failed && !rows.failed;
}

/* --- The file --- */

/* Returns why it failed, or NULL. */
static const char *read_headers(PdbFile *self)
{
    HlCursor info = msf_stream_read_all(msf_get_stream(self->msf, STREAM_INFO));
    if (info.left < INFO_STREAM_NAMES || u32_at(info, INFO_VERSION) < FIRST_VERSION_WITH_GUID)
        return _("It does not say which build it belongs to.");
    MsfStream *dbi = msf_get_stream(self->msf, STREAM_DBI);
    if (msf_stream_get_size(dbi) == 0)
        return _("It holds only types. The PDB that the linker wrote is needed.");
    HlCursor header = msf_stream_read(dbi, 0, DBI_HEADER_BYTES);
    if (u32_at(header, DBI_SIGNATURE) != SIGNATURE_DBI ||
        !(self->sections || read_sections(self, dbi)) || !read_contributions(self, dbi))
        return _("Its list of sections and object files is damaged.");

    /* Tools that add to a PDB raise its own age. The DBI stream keeps the binary's. */
    uint32_t age = u32_at(header, DBI_AGE);
    self->debug_id =
        spell_debug_id(bytes_from(info, INFO_GUID), age ? age : u32_at(info, INFO_AGE));
    self->machine = u16_at(header, DBI_MACHINE);
    self->publics = msf_get_stream(self->msf, u16_at(header, DBI_PUBLICS_STREAM));
    self->global_records = msf_get_stream(self->msf, u16_at(header, DBI_RECORDS_STREAM));
    self->strings = msf_get_stream(self->msf, find_named_stream(info, STRINGS_STREAM_NAME));
    return NULL;
}

/* Takes the sections over. If they are NULL, it reads them. */
static PdbFile *open_with_sections(HlSource *source, GArray *sections, GError **error)
{
    g_autoptr(PdbFile) self = g_new0(PdbFile, 1);
    self->sections = sections;
    self->msf = msf_open(source, error);
    if (!self->msf)
        return NULL;
    const char *fault = read_headers(self);
    if (fault) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, fault);
        return NULL;
    }
    return g_steal_pointer(&self);
}

PdbFile *pdb_file_open(HlSource *source, GError **error)
{
    return open_with_sections(source, NULL, error);
}

PdbFile *pdb_file_open_for_il(HlSource *source, GError **error)
{
    Section all = {.span = {1, UINT32_MAX - 1}, .is_code = true};
    GArray *sections = g_array_new(FALSE, FALSE, sizeof all);
    return open_with_sections(source, g_array_append_val(sections, all), error);
}

void pdb_file_free(PdbFile *file)
{
    g_clear_pointer(&file->modules, g_array_unref);
    g_clear_pointer(&file->contributions, g_array_unref);
    g_clear_pointer(&file->sections, g_array_unref);
    g_clear_pointer(&file->msf, msf_free);
    g_free(file->debug_id);
    g_free(file);
}

uint32_t pdb_file_translate(const PdbFile *file, uint32_t address)
{
    if (file->omap.left == 0)
        return address;
    HlCursor row = find_row(file->omap, OMAP_BYTES, address);
    uint32_t target = u32_at(row, OMAP_TARGET);
    return target ? target + (address - u32_at(row, OMAP_SOURCE)) : 0;
}

uint32_t pdb_file_locate(const PdbFile *file, HlCursor record, size_t section_field,
                         size_t offset_field)
{
    return sections_locate_code(file->sections, u16_at(record, section_field),
                                u32_at(record, offset_field));
}

const char *pdb_file_get_path(const PdbFile *file, uint32_t offset)
{
    uint64_t start = (uint64_t)STRINGS_HEADER_BYTES + offset;
    uint64_t size = MIN(msf_stream_get_size(file->strings) - start, MAX_PATH_BYTES);
    const char *path = string_at(msf_stream_read(file->strings, start, size), 0);
    return *path ? path : NULL;
}

HlCursor pdb_file_read_named_stream(const PdbFile *file, const char *name)
{
    HlCursor info = msf_stream_read_all(msf_get_stream(file->msf, STREAM_INFO));
    return msf_stream_read_all(msf_get_stream(file->msf, find_named_stream(info, name)));
}
