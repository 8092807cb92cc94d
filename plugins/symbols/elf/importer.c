/* See importer.h. Only the functions' places come from here: the reader names them as it would for
 * a trace, with whatever debug files it finds. */
#include "importer.h"

#include "elf-symbols.h"
#include "frame-table.h"

#include <glib/gi18n-lib.h>

/* An archive may hold binaries beside its trace, so they must not win over it. */
static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return length > SELFMAG && memcmp(head, ELFMAG, SELFMAG) == 0 ? HL_PROBE_POSSIBLE : HL_PROBE_NO;
}

static void add_extents(GArray *extents, const SymbolTable *table, SymbolTable *known,
                        uint64_t base)
{
    for (guint i = 0; i < table->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(table->symbols, Symbol, i);
        HlExtent extent = {symbol->start - base, symbol->end - symbol->start};
        if (extent.length > 0 && symbol->enclosing == HL_NONE &&
            !(known && symbol_table_find(known, symbol->start)))
            g_array_append_val(extents, extent);
    }
}

static void add_frame_entries(SymbolTable *table, const ElfFile *file)
{
    FrameTable *frames = frame_table_new_for_eh_frame(file);
    for (size_t i = 0; i < frame_table_get_count(frames); i++) {
        FrameEntry entry;
        if (frame_table_get(frames, i, &entry))
            symbol_table_add(table, &(Symbol){entry.start, entry.end, .has_size = true});
    }
    frame_table_free(frames);
}

static GArray *list_functions(const ElfFile *file)
{
    g_autoptr(SymbolTable) named = symbol_table_new();
    g_autoptr(SymbolTable) unnamed = symbol_table_new();
    elf_symbols_add(named, file, ".symtab");
    elf_symbols_add(named, file, ".dynsym");
    symbol_table_settle(named);
    add_frame_entries(unnamed, file);
    symbol_table_settle(unnamed);
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(HlExtent));
    add_extents(extents, named, NULL, elf_file_get_base(file));
    add_extents(extents, unnamed, named, elf_file_get_base(file));
    return extents;
}

static bool read_program(HlSource *source, HlBuilder *builder, GError **error)
{
    if (!hl_source_get_path(source)) {
        g_set_error_literal(error, HL_ERROR,
                            hl_source_is_in_archive(source) ? HL_ERROR_UNKNOWN_FORMAT
                                                            : HL_ERROR_UNSUPPORTED,
                            _("A program can be opened only as a plain file. Unpack it first."));
        return false;
    }
    g_autofree char *path = g_canonicalize_filename(hl_source_get_path(source), NULL);
    g_autoptr(ElfFile) file = elf_file_open(path, error);
    if (!file)
        return false;
    g_autoptr(GArray) functions = file->header.e_type == ET_EXEC || file->header.e_type == ET_DYN
                                      ? list_functions(file)
                                      : NULL;
    if (!functions || functions->len == 0) {
        g_set_error_literal(
            error, HL_ERROR, HL_ERROR_UNSUPPORTED,
            functions ? _("It has neither symbols nor unwind rules to find its functions by.")
                      : _("It is an ELF file, but no linked program or library."));
        return false;
    }
    HlModule module = {sizeof module,
                       path,
                       .address_kind = HL_ADDRESS_RELATIVE,
                       .architecture = elf_file_get_architecture(file),
                       .build_id = file->build_id,
                       .inode = file->status.st_ino};
    hl_builder_add_program(builder, &module, (const void *)functions->data, functions->len);
    return true;
}

const HlImporter elf_importer = {
    .size = sizeof elf_importer,
    .id = "elf",
    .name = N_("Linux programs and libraries"),
    .patterns = (const char *const[]){"*.so", "*.so.*", "*.debug", NULL},
    .probe = probe,
    .read = read_program,
};
