/* See importer.h. Only the functions' places come from here: the reader names them as it would for
 * a trace. */
#include "importer.h"

#include "pdb-layout.h"
#include "pdb-module.h"
#include "pdb-publics.h"
#include "pe-labels.h"
#include "pe-unwind.h"

#include <glib/gi18n-lib.h>

/* An archive may hold binaries and PDBs beside its trace, so they must not win over it. */
static HlProbeScore probe(const uint8_t *head, size_t length)
{
    HlCursor bytes = hl_cursor(head, length);
    bool is_image =
        has_magic(bytes, DOS_MAGIC) && u32_at(bytes, u32_at(bytes, DOS_PE_OFFSET)) == SIGNATURE_PE;
    return is_image || msf_is_pdb(bytes) ? HL_PROBE_POSSIBLE : HL_PROBE_NO;
}

/* --- Functions, as an array of Span. One of no size ends at the next. --- */

static void add_from_pdb(GArray *spans, const PdbFile *pdb)
{
    g_autoptr(GHashTable) streams = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pdb->contributions->len; i++) {
        const Contribution *contribution = &g_array_index(pdb->contributions, Contribution, i);
        if (!g_hash_table_add(streams, GUINT_TO_POINTER(contribution->stream)))
            continue;
        PdbModule *module = pdb_module_read(pdb, contribution);
        for (guint k = 0; k < module->code->len; k++)
            g_array_append_val(spans, g_array_index(module->code, Code, k).span);
        pdb_module_free(module);
    }
    pdb_publics_list(pdb, spans);
}

/* The pieces of a rearranged binary. Those of one function get one name, and so add up. */
static void add_from_omap(GArray *spans, HlCursor omap)
{
    while (omap.left >= OMAP_BYTES) {
        HlCursor row = hl_cursor_slice(&omap, OMAP_BYTES);
        if (u32_at(row, OMAP_TARGET))
            g_array_append_vals(spans, &(Span){u32_at(row, OMAP_SOURCE), 0}, 1);
    }
}

static void add_from_binary(GArray *spans, PeFile *binary, bool with_labels)
{
    HlCursor rows = pe_unwind_read(binary);
    size_t row_bytes = binary->machine == MACHINE_X64 ? X64_ROW_BYTES : ARM_ROW_BYTES;
    for (size_t at = 0; at + row_bytes <= rows.left; at += row_bytes) {
        Span span = pe_unwind_find_nearest(binary, rows, u32_at(rows, at)).span;
        g_array_append_val(spans, span);
    }
    g_autoptr(GArray) labels = with_labels ? pe_labels_list(binary) : NULL;
    for (guint i = 0; labels && i < labels->len; i++)
        g_array_append_val(spans, g_array_index(labels, Label, i).span);
}

static GArray *make_extents(GArray *spans, GArray *sections)
{
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(HlExtent));
    spans_settle(spans);
    uint64_t covered = 0;
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        const Section *section = sections_find_code(sections, span.start);
        if (!section || span.start < covered)
            continue;
        uint64_t end = (uint64_t)section->span.start + section->span.size;
        if (span.size > 0)
            end = MIN(end, (uint64_t)span.start + span.size);
        else if (i + 1 < spans->len)
            end = MIN(end, g_array_index(spans, Span, i + 1).start);
        g_array_append_vals(extents, &(HlExtent){span.start, end - span.start}, 1);
        covered = end;
    }
    return extents;
}

/* --- The other file of the pair --- */

static PdbFile *open_pdb_of(const PeFile *binary, HlBuilder *builder)
{
    g_autofree char *recorded = g_strdelimit(g_strdup(binary->debug_path), "\\", '/');
    g_autofree char *name = g_path_get_basename(recorded);
    for (const char *const *folder = hl_builder_get_folders(builder); *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
        g_autoptr(PdbFile) pdb = source ? pdb_file_open(source, NULL) : NULL;
        if (pdb && g_ascii_strcasecmp(pdb->debug_id, binary->debug_id) == 0)
            return g_steal_pointer(&pdb);
    }
    return NULL;
}

/* A PDB does not name its binary. The reader checks the id of whichever this leads to. */
static char *guess_binary(const char *pdb_path)
{
    static const char *const endings[] = {".exe", ".dll", ".sys"};
    const char *dot = strrchr(pdb_path, '.');
    g_autofree char *stem = g_strndup(pdb_path, dot ? (size_t)(dot - pdb_path) : strlen(pdb_path));
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *path = g_strconcat(stem, endings[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_steal_pointer(&stem);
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
    uint8_t head[2] = {0};
    hl_source_read(source, 0, head, sizeof head, NULL);
    bool is_image = has_magic(hl_cursor(head, sizeof head), DOS_MAGIC);
    g_autoptr(PeFile) binary = is_image ? pe_file_open(source, error) : NULL;
    g_autoptr(PdbFile) pdb = !is_image                    ? pdb_file_open(source, error)
                             : binary && binary->debug_id ? open_pdb_of(binary, builder)
                                                          : NULL;
    if (!binary && !pdb)
        return false;

    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    if (pdb && pdb->omap.left == 0)
        add_from_pdb(spans, pdb);
    if (binary)
        add_from_binary(spans, binary, !pdb);
    if (pdb)
        add_from_omap(spans, pdb->omap);
    g_autoptr(GArray) functions = make_extents(spans, binary ? binary->sections : pdb->sections);
    if (functions->len == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                            binary ? _("It lists no functions. Put its PDB beside it.")
                                   : _("It describes no machine code."));
        return false;
    }
    g_autofree char *path = g_canonicalize_filename(hl_source_get_path(source), NULL);
    g_autofree char *guessed = binary ? NULL : guess_binary(path);
    HlModule module = {
        .size = sizeof module,
        .path = binary ? path : guessed,
        .address_kind = HL_ADDRESS_RELATIVE,
        .architecture = pe_machine_get_architecture(binary ? binary->machine : pdb->machine),
        .build_id = binary ? binary->build_id : NULL,
        /* Even an empty one tells a Windows binary from another. */
        .debug_path = !binary            ? path
                      : binary->debug_id ? binary->debug_path
                                         : "",
        .debug_id = binary ? binary->debug_id : pdb->debug_id,
    };
    hl_builder_add_program(builder, &module, (const void *)functions->data, functions->len);
    return true;
}

const HlImporter pe_importer = {
    .size = sizeof pe_importer,
    .id = "pe",
    .name = N_("Windows programs, libraries and PDBs"),
    .patterns = (const char *const[]){"*.exe", "*.dll", "*.sys", "*.pdb", NULL},
    .probe = probe,
    .read = read_program,
};
