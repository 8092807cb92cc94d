/* The symbol reader for Windows programs, libraries and drivers. Names come from the module's PDB,
 * or failing that from its binary. */
#include "find-files.h"
#include "pdb-symbols.h"
#include "pe-symbols.h"

#include <glib/gi18n-lib.h>

typedef struct {
    PdbFile *pdb;   /* or NULL */
    PeFile *binary; /* or NULL; it is not looked for if the trace leads straight to the PDB */
    PdbSymbols *pdb_symbols;
    PeSymbols *binary_symbols; /* only without a PDB */
} Module;

static void module_free(void *state)
{
    Module *self = state;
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
    if (!self->pdb)
        self->binary = find_binary(search);
    if (self->binary && !module->debug_id)
        self->pdb = find_pdb(search, self->binary);

    if (self->pdb)
        self->pdb_symbols = pdb_symbols_new(self->pdb);
    else if (self->binary)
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

static const HlSymbolReader reader = {
    .size = sizeof reader,
    .id = "pe",
    .open = module_open,
    .resolve = module_resolve,
    .close = module_free,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "pe",
    .name = N_("Windows symbols (PDB and PE)"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .symbol_readers = (const HlSymbolReader *const[]){&reader, NULL},
};

HL_DEFINE_PLUGIN(plugin)
