/* See saved-symbols.h. */
#include "symbols/saved-symbols.h"

#include "model/profile-private.h"

#include <hotloupe-host/saved.h>

enum {
    MAX_INSTRUCTION_BYTES = 15
};

const HlSymbol *hl_saved_module_get_chain(const HlSavedModule *module, uint32_t chain,
                                          uint32_t *count)
{
    const uint32_t *ends = module->chain_ends.data;
    uint32_t first = chain != HL_NONE && chain > 0 ? ends[chain - 1] : 0;
    *count = chain == HL_NONE ? 0 : ends[chain] - first;
    return *count > 0 ? &HL_AT(&module->links, HlSymbol, first) : NULL;
}

void hl_saved_module_clear(HlSavedModule *module)
{
    for (uint32_t i = 0; i < module->bytes.count; i++)
        g_bytes_unref(HL_AT(&module->bytes, HlSavedBytes, i).bytes);
    HlVector *tables[] = {&module->links,     &module->chain_ends, &module->places,
                          &module->frameless, &module->checksums,  &module->segments,
                          &module->bytes,     &module->bounds,     &module->imports};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        hl_vector_clear(tables[i]);
}

static void modules_free(void *data)
{
    HlVector *modules = data;
    for (HlModuleId id = 0; id < modules->count; id++)
        hl_saved_module_clear(&HL_AT(modules, HlSavedModule, id));
    hl_vector_clear(modules);
    g_free(modules);
}

HlVector *hl_profile_add_saved_symbols(HlProfile *profile)
{
    profile->saved_symbols = (HlAttachment){g_new0(HlVector, 1), modules_free};
    return profile->saved_symbols.data;
}

/* --- The reader --- */

/* The last row at or before an address, or NULL. */
static const void *find_row(const HlVector *table, size_t row_size, uint64_t address)
{
    const char *rows = table->data;
    uint32_t low = 0;
    for (uint32_t high = table->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (*(const uint64_t *)(rows + middle * row_size) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? rows + (low - 1) * row_size : NULL;
}

static void resolve_within(const HlSavedModule *module, HlLookup *lookup, uint64_t reach)
{
    uint32_t count = 0;
    const uint64_t *addresses = hl_lookup_get_addresses(lookup, &count);
    for (uint32_t i = 0; i < count; i++) {
        const HlSavedPlace *place = find_row(&module->places, sizeof *place, addresses[i]);
        if (!place || addresses[i] - place->address >= reach)
            continue;
        uint32_t n_links = 0;
        const HlSymbol *links = hl_saved_module_get_chain(module, place->chain, &n_links);
        for (uint32_t k = 0; k < n_links; k++)
            hl_lookup_add(lookup, i, &links[k]);
    }
}

/* Another version of capstone may part the same bytes into other instructions. */
static void resolve_code(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    resolve_within(state, lookup, MAX_INSTRUCTION_BYTES);
}

static void resolve_frames(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    resolve_within(state, lookup, 1);
}

static void keep_open(void *state)
{
}

static bool map_code(void *state, HlCodeMap *map)
{
    const HlSavedModule *module = state;
    *map = (HlCodeMap){sizeof *map, module->architecture, module->segments.count,
                       module->segments.data};
    return true;
}

static size_t read_code(void *state, uint64_t address, void *buffer, size_t size)
{
    const HlSavedModule *module = state;
    const HlSavedBytes *row = find_row(&module->bytes, sizeof *row, address);
    size_t length = 0;
    const uint8_t *bytes = row ? g_bytes_get_data(row->bytes, &length) : NULL;
    if (!row || address - row->address >= length)
        return 0;
    size = MIN(size, length - (address - row->address));
    memcpy(buffer, bytes + (address - row->address), size);
    return size;
}

static bool find_bounds(void *state, uint64_t address, uint64_t *start, uint64_t *end)
{
    const HlSavedModule *module = state;
    const HlSavedBounds *row = find_row(&module->bounds, sizeof *row, address);
    if (!row || address < row->start || address >= row->end)
        return false;
    *start = row->start;
    *end = row->end;
    return true;
}

static const char *name_import(void *state, uint64_t address)
{
    const HlSavedModule *module = state;
    const HlSavedImport *row = find_row(&module->imports, sizeof *row, address);
    return row && row->address == address ? row->name : NULL;
}

const HlSymbolReader hl_saved_reader = {
    .size = sizeof hl_saved_reader,
    .id = HL_SAVED_FORMAT,
    .resolve = resolve_code,
    .close = keep_open,
    .map_code = map_code,
    .read_code = read_code,
    .find_bounds = find_bounds,
    .name_import = name_import,
};

static const HlSavedModule *get_module(const HlProfile *profile, HlModuleId module)
{
    const HlVector *modules = profile->saved_symbols.data;
    return modules ? &HL_AT(modules, HlSavedModule, module) : NULL;
}

const HlSavedModule *hl_profile_get_saved_code(const HlProfile *profile, HlModuleId module)
{
    const HlSavedModule *saved = get_module(profile, module);
    return saved && saved->architecture ? saved : NULL;
}

HlFindings *hl_findings_new_saved(const HlProfile *profile, HlModuleId module, GArray *addresses)
{
    const HlSavedModule *saved = get_module(profile, module);
    if (!saved || !saved->has_names)
        return NULL;
    hl_addresses_sort_distinct(addresses);
    HlFindings *findings = hl_findings_new();
    findings->addresses = g_array_ref(addresses);
    findings->state = HL_SYMBOLS_LOADED;
    findings->built_at = saved->built_at;
    hl_findings_resolve(findings, &(HlSymbolReader){.resolve = resolve_frames}, (void *)saved,
                        NULL);
    g_array_append_vals(findings->frameless, saved->frameless.data, saved->frameless.count);
    for (uint32_t i = 0; i < saved->checksums.count; i++) {
        const HlSavedChecksum *row = &HL_AT(&saved->checksums, HlSavedChecksum, i);
        g_hash_table_insert(findings->checksums, (void *)row->file,
                            g_memdup2(&row->checksum, sizeof row->checksum));
    }
    g_autofree char *name = g_filename_display_name(profile->path ? profile->path : "-");
    HlPlace place = {hl_strings_add(findings->strings, name), HL_PLACE_USED};
    g_array_append_val(findings->places, place);
    return findings;
}
