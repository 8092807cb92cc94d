/* The symbol reader for Windows programs, libraries and drivers. Names come from the module's PDB,
 * or failing that from its binary. */
#include "find-files.h"
#include "importer.h"
#include "managed-reader.h"
#include "pdb-symbols.h"
#include "pe-imports.h"
#include "pe-symbols.h"

#include <glib/gi18n-lib.h>

enum {
    MAX_REACH = 64 << 10 /* each way, of a function whose bounds no table gives */
};

typedef struct {
    PdbFile *pdb;   /* or NULL */
    PeFile *binary; /* or NULL; it is not looked for if the trace leads straight to the PDB */
    PdbSymbols *pdb_symbols;
    PeSymbols *binary_symbols; /* they name functions only without a PDB */
    HlSegment image;
    char *import; /* the last that was named */
} Module;

static void module_free(void *state)
{
    Module *self = state;
    g_free(self->import);
    g_clear_pointer(&self->binary_symbols, pe_symbols_free);
    g_clear_pointer(&self->pdb_symbols, pdb_symbols_free);
    g_clear_pointer(&self->binary, pe_file_free);
    g_clear_pointer(&self->pdb, pdb_file_free);
    g_free(self);
}

static bool is_windows_image(const HlModule *module)
{
    if (module->address_kind != HL_ADDRESS_RELATIVE || module->anchor)
        return false;
    return module->debug_id || module->debug_path ||
           (module->path[0] != '/' && g_regex_match_simple("\\\\|^[a-z]:|\\.(dll|exe|sys)\\z",
                                                           module->path, G_REGEX_CASELESS, 0));
}

static void *module_open(HlSymbolSearch *search)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    if (!is_windows_image(module))
        return NULL;
    Module *self = g_new0(Module, 1);
    self->pdb = find_pdb(search, NULL);
    if (!self->pdb || (hl_symbol_search_get_needs(search) & HL_NEEDS_CODE))
        self->binary = find_binary(search);
    if (self->binary && !module->debug_id)
        self->pdb = find_pdb(search, self->binary);

    if (self->pdb)
        self->pdb_symbols = pdb_symbols_new(self->pdb);
    if (self->binary)
        self->binary_symbols = pe_symbols_new(self->binary);
    if (!self->pdb_symbols && !self->binary_symbols)
        g_clear_pointer(&self, module_free);
    return self;
}

static void module_resolve(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    Module *self = state;
    uint32_t count = 0;
    const uint64_t *addresses = hl_lookup_get_addresses(lookup, &count);
    for (uint32_t i = 0; i < count && addresses[i] <= UINT32_MAX; i++) {
        if (g_cancellable_is_cancelled(cancellable))
            return;
        if (self->pdb_symbols)
            pdb_symbols_resolve(self->pdb_symbols, lookup, i, (uint32_t)addresses[i]);
        else
            pe_symbols_resolve(self->binary_symbols, lookup, i, (uint32_t)addresses[i]);
    }
}

/* --- Code --- */

static bool module_map_code(void *state, HlCodeMap *map)
{
    Module *self = state;
    if (!self->binary)
        return false;
    self->image = (HlSegment){0, self->binary->image_base, UINT32_MAX};
    map->architecture = pe_machine_get_architecture(self->binary->machine);
    map->n_segments = 1;
    map->segments = &self->image;
    return true;
}

/* 0, where no code lies, for an address outside the image. */
static uint32_t unlink_address(const Module *self, uint64_t linked)
{
    return linked - self->image.linked < self->image.length
               ? (uint32_t)(linked - self->image.linked)
               : 0;
}

static size_t module_read_code(void *state, uint64_t address, void *buffer, size_t size)
{
    return pe_file_peek(((Module *)state)->binary, unlink_address(state, address), buffer, size)
        .left;
}

static uint32_t find_owner(Module *self, uint32_t address)
{
    return self->pdb_symbols ? pdb_symbols_find_owner(self->pdb_symbols, address)
                             : pe_symbols_find_owner(self->binary_symbols, address);
}

static bool module_find_bounds(void *state, uint64_t linked, uint64_t *start, uint64_t *end)
{
    Module *self = state;
    uint32_t address = unlink_address(self, linked);
    Span span = self->pdb_symbols ? pdb_symbols_find_bounds(self->pdb_symbols, address) : (Span){0};
    if (span.size == 0 && self->binary_symbols)
        span = pe_symbols_find_bounds(self->binary_symbols, address);
    uint32_t owner = span.size == 0 && address ? find_owner(self, address) : 0;
    if (owner) {
        span = (Span){address, 1};
        while (span.size < MAX_REACH && find_owner(self, span.start - 1) == owner)
            span = (Span){span.start - 1, span.size + 1};
        while (span.size < 2 * MAX_REACH && find_owner(self, span.start + span.size) == owner)
            span.size++;
    }
    *start = self->image.linked + span.start;
    *end = *start + span.size;
    return span.size > 0;
}

static const char *module_name_import(void *state, uint64_t address)
{
    Module *self = state;
    g_free(self->import);
    return self->import = pe_imports_dup_name(self->binary, unlink_address(self, address));
}

static const HlSymbolReader reader = {
    .size = sizeof reader,
    .id = "pe",
    .open = module_open,
    .resolve = module_resolve,
    .close = module_free,
    .map_code = module_map_code,
    .read_code = module_read_code,
    .find_bounds = module_find_bounds,
    .name_import = module_name_import,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "pe",
    .name = N_("Windows symbols (PDB and PE)"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&pe_importer, NULL},
    .symbol_readers = (const HlSymbolReader *const[]){&reader, &managed_reader, NULL},
};

HL_DEFINE_PLUGIN(plugin)
