/* See managed-reader.h. An assembly's PDB is embedded in it, or is a file of either format. A trace
 * does not say which, so the assembly is asked first, and then stores under both kinds of key. */
#include "managed-reader.h"

#include "find-files.h"
#include "pdb-layout.h"
#include "pdb-managed.h"
#include "pdb-sources.h"
#include "portable-pdb.h"

#include <glib/gi18n-lib.h>

/* The place that the runtime gives to code that comes from no IL. */
#define NO_IL_OFFSET UINT32_MAX

#define EMBEDDED_MAGIC "MPDB"

enum {
    GUID_DIGITS = 32,
    EMBEDDED_SIZE = 4,
    EMBEDDED_DATA = 8,
    MAX_PORTABLE_BYTES = 512 << 20,
};

/* One of the two is there. */
typedef struct {
    PortablePdb *portable;
    PdbManaged *windows;
    PdbSources *sources; /* NULL until they are needed */
} Pdb;

typedef struct {
    HlSymbolSearch *search;
    PeFile *assembly; /* or NULL */
    const char *debug_id;
    Pdb found;
} Request;

static void pdb_clear(Pdb *pdb)
{
    g_clear_pointer(&pdb->sources, pdb_sources_free);
    g_clear_pointer(&pdb->portable, portable_pdb_free);
    g_clear_pointer(&pdb->windows, pdb_managed_free);
}

static bool has_found(const Request *request)
{
    return request->found.portable || request->found.windows;
}

/* Reports what `found` is, and keeps it only if it is the right one. */
static bool judge_found(Request *request, const char *place, const GError *error)
{
    const Pdb *pdb = &request->found;
    g_autofree char *mismatch =
        !has_found(request)
            ? NULL
            : compare_debug_ids(pdb->portable ? portable_pdb_get_debug_id(pdb->portable)
                                              : pdb_managed_get_debug_id(pdb->windows),
                                request->debug_id);
    if (!judge_file(request->search, place, error, mismatch))
        pdb_clear(&request->found);
    return has_found(request);
}

/* --- Embedded --- */

static PortablePdb *open_embedded(HlCursor entry, GError **error)
{
    g_autoptr(GBytes) bytes = has_magic(entry, EMBEDDED_MAGIC)
                                  ? inflate_bytes(bytes_from(entry, EMBEDDED_DATA),
                                                  u32_at(entry, EMBEDDED_SIZE), MAX_PORTABLE_BYTES)
                                  : NULL;
    if (!bytes) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("The PDB that is embedded in it is damaged."));
        return NULL;
    }
    return portable_pdb_open(bytes, error);
}

/* One without an embedded PDB only leads to the file, and is not worth a report. */
static bool accept_assembly(HlSource *source, const char *place, void *data)
{
    Request *request = data;
    const HlModule *module = hl_symbol_search_get_module(request->search);
    g_autoptr(PeFile) file = pe_file_open(source, NULL);
    if (!file || !file->il_debug_id)
        return false;
    g_autofree char *mismatch = module->debug_id
                                    ? compare_debug_ids(file->il_debug_id, module->debug_id)
                                    : g_strdup(find_sign_of_change(module, file));
    if (mismatch)
        return judge_file(request->search, place, NULL, mismatch);
    request->debug_id = file->il_debug_id;
    request->assembly = g_steal_pointer(&file);
    Span embedded = request->assembly->embedded_pdb;
    if (embedded.size > 0) {
        g_autoptr(GError) error = NULL;
        request->found.portable =
            open_embedded(pe_file_read(request->assembly, embedded.start, embedded.size), &error);
        judge_found(request, place, error);
    }
    return true;
}

/* --- Files --- */

static PortablePdb *open_portable(HlSource *source, GError **error)
{
    int64_t size = hl_source_measure(source, error);
    if (size < 0)
        return NULL;
    g_autofree void *content = size <= MAX_PORTABLE_BYTES ? g_try_malloc((size_t)size) : NULL;
    if (!content) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_LIMIT,
                            _("It is too large. A portable PDB may have up to 512 MB."));
        return NULL;
    }
    size = hl_source_read(source, 0, content, (size_t)size, error);
    if (size < 0)
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&content), (size_t)size);
    return portable_pdb_open(bytes, error);
}

static bool accept_pdb(HlSource *source, const char *place, void *data)
{
    Request *request = data;
    uint8_t buffer[HEAD_BYTES];
    HlCursor head = read_head(source, buffer);
    if (has_magic(head, DOS_MAGIC))
        return false;
    g_autoptr(GError) error = NULL;
    if (has_magic(head, PORTABLE_PDB_MAGIC))
        request->found.portable = open_portable(source, &error);
    else
        request->found.windows = pdb_managed_open(source, &error);
    return judge_found(request, place, error);
}

/* A store has a portable PDB under its GUID and FFFFFFFF, and the other kind under its GUID and
 * age.
 */
static void find_pdb_file(Request *request)
{
    const HlModule *module = hl_symbol_search_get_module(request->search);
    const PeFile *assembly = request->assembly;
    const char *path = assembly ? assembly->il_debug_path : module->debug_path;
    if (!path || !*path)
        return;
    const char *assembly_path = assembly ? hl_source_get_path(assembly->source) : NULL;
    g_autofree char *beside = dup_path_beside(assembly_path ? assembly_path : module->path, path);
    g_autofree char *guid =
        g_ascii_strdown(request->debug_id, (gssize)MIN(strlen(request->debug_id), GUID_DIGITS));
    g_autofree char *portable_key = g_strconcat(guid, "FFFFFFFF", NULL);
    g_autofree char *windows_key = g_ascii_strup(request->debug_id, -1);
    HlWantedFile wanted = {
        .size = sizeof wanted,
        .store = HL_STORE_MICROSOFT,
        .name = path,
        .key = portable_key,
        .recorded_paths = (const char *[]){beside, path, NULL},
        .accept = accept_pdb,
        .data = request,
    };
    if (hl_symbol_search_find(request->search, &wanted))
        return;
    wanted.key = windows_key;
    wanted.recorded_paths = NULL;
    hl_symbol_search_find(request->search, &wanted);
}

static void *pdb_open(HlSymbolSearch *search)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    Request request = {search, .debug_id = module->debug_id};
    hl_symbol_search_find(search, &(HlWantedFile){
                                      .size = sizeof(HlWantedFile),
                                      .store = HL_STORE_MICROSOFT,
                                      .name = module->path,
                                      .recorded_paths = (const char *[]){module->path, NULL},
                                      .accept = accept_assembly,
                                      .data = &request,
                                  });
    if (request.debug_id && !has_found(&request))
        find_pdb_file(&request);
    g_clear_pointer(&request.assembly, pe_file_free);
    return has_found(&request) ? g_memdup2(&request.found, sizeof request.found) : NULL;
}

static void pdb_resolve(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    Pdb *pdb = state;
    if (!pdb->sources)
        pdb->sources = pdb->portable
                           ? pdb_sources_new(portable_pdb_get_source_link(pdb->portable))
                           : pdb_sources_new_for_file(pdb_managed_get_file(pdb->windows), true);
    uint32_t count = 0;
    const uint64_t *places = hl_lookup_get_addresses(lookup, &count);
    for (uint32_t i = 0; i < count && !g_cancellable_is_cancelled(cancellable); i++) {
        uint32_t token = (uint32_t)(places[i] >> 32);
        uint32_t offset = (uint32_t)places[i];
        if (offset == NO_IL_OFFSET)
            continue;
        SourceFile file = {0};
        uint32_t line = pdb->portable ? portable_pdb_find_line(pdb->portable, token, offset, &file)
                                      : pdb_managed_find_line(pdb->windows, token, offset, &file);
        if (line == 0)
            continue;
        pdb_sources_announce(pdb->sources, lookup, file);
        hl_lookup_add(lookup, i, &(HlSymbol){sizeof(HlSymbol), .file = file.path, .line = line});
    }
}

static void pdb_close(void *state)
{
    pdb_clear(state);
    g_free(state);
}

const HlSymbolReader managed_reader = {
    .size = sizeof managed_reader,
    .id = "dotnet",
    .open = pdb_open,
    .resolve = pdb_resolve,
    .close = pdb_close,
    .reads_bytecode = true,
};
