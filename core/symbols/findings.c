/* Offers one module to the symbol readers and keeps what they report. */
#include "symbols/demangle.h"
#include "symbols/symbols-private.h"

struct HlSymbolSearch {
    const HlModule *module;
    const char *const *folders;
    GCancellable *cancellable;
    HlFindings *findings;
};

struct HlLookup {
    HlFindings *findings;
    GHashTable *demangled; /* by interned name */
};

const HlModule *hl_symbol_search_get_module(HlSymbolSearch *search)
{
    return search->module;
}

const char *const *hl_symbol_search_get_folders(HlSymbolSearch *search)
{
    return search->folders;
}

GCancellable *hl_symbol_search_get_cancellable(HlSymbolSearch *search)
{
    return search->cancellable;
}

void hl_symbol_search_report(HlSymbolSearch *search, const char *place, HlPlaceOutcome outcome,
                             const char *reason)
{
    HlFindings *findings = search->findings;
    HlPlace row = {hl_strings_add(findings->strings, place), outcome,
                   hl_strings_add(findings->strings, reason)};
    g_array_append_val(findings->places, row);
    if (outcome == HL_PLACE_MISMATCH)
        findings->state = HL_SYMBOLS_MISMATCH;
}

const uint64_t *hl_lookup_get_addresses(HlLookup *lookup, uint32_t *count)
{
    *count = lookup->findings->addresses->len;
    return &g_array_index(lookup->findings->addresses, uint64_t, 0);
}

static const char *make_readable(HlLookup *lookup, const char *name)
{
    HlStrings *strings = lookup->findings->strings;
    name = hl_strings_add(strings, name);
    const char *readable = g_hash_table_lookup(lookup->demangled, name);
    if (!readable) {
        g_autofree char *demangled = hl_demangle(name);
        readable = demangled ? hl_strings_add(strings, demangled) : name;
        g_hash_table_insert(lookup->demangled, (void *)name, (void *)readable);
    }
    return readable;
}

void hl_lookup_add(HlLookup *lookup, uint32_t index, const HlSymbol *symbol)
{
    HlFindings *findings = lookup->findings;
    g_return_if_fail(index < findings->addresses->len);
    HlLink link = {.address_index = index};
    HlSymbol *copy = &link.symbol;
    hl_struct_copy(copy, sizeof *copy, symbol);
    copy->name = copy->name && *copy->name ? make_readable(lookup, copy->name) : NULL;
    copy->file = hl_strings_add(findings->strings, copy->file);
    copy->definition_file = hl_strings_add(findings->strings, copy->definition_file);
    g_array_append_val(findings->links, link);
}

static int compare_addresses(const void *a, const void *b)
{
    return HL_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int compare_links(const void *a, const void *b)
{
    return HL_COMPARE(((const HlLink *)a)->address_index, ((const HlLink *)b)->address_index);
}

static void sort_distinct(GArray *addresses)
{
    g_array_sort(addresses, compare_addresses);
    uint64_t *values = &g_array_index(addresses, uint64_t, 0);
    guint kept = 0;
    for (guint i = 0; i < addresses->len; i++) {
        if (kept == 0 || values[i] != values[kept - 1])
            values[kept++] = values[i];
    }
    g_array_set_size(addresses, kept);
}

HlFindings *hl_findings_gather(const HlRegistry *registry, const HlModule *module,
                               const char *const *folders, GArray *addresses,
                               GCancellable *cancellable)
{
    HlFindings *findings = g_new(HlFindings, 1);
    *findings = (HlFindings){
        .strings = hl_strings_new(),
        .state = HL_SYMBOLS_MISSING,
        .places = g_array_new(FALSE, FALSE, sizeof(HlPlace)),
        .addresses = g_array_ref(addresses),
        .links = g_array_new(FALSE, FALSE, sizeof(HlLink)),
    };
    sort_distinct(addresses);

    HlSymbolSearch search = {module, folders, cancellable, findings};
    const GPtrArray *parts = hl_registry_get_parts(registry, HL_PART_SYMBOL_READER);
    for (guint i = 0; i < parts->len && findings->state != HL_SYMBOLS_LOADED; i++) {
        const HlSymbolReader *reader = ((const HlPart *)parts->pdata[i])->symbol_reader;
        void *state = reader->open(&search);
        if (!state)
            continue;
        g_autoptr(GHashTable) demangled = g_hash_table_new(NULL, NULL);
        reader->resolve(state, &(HlLookup){findings, demangled}, cancellable);
        reader->close(state);
        findings->state = HL_SYMBOLS_LOADED;
    }
    g_array_sort(findings->links, compare_links); /* stable, so each chain keeps its order */
    return findings;
}

void hl_findings_free(HlFindings *findings)
{
    hl_strings_free(findings->strings);
    g_array_unref(findings->places);
    g_array_unref(findings->addresses);
    g_array_unref(findings->links);
    g_free(findings);
}

const HlLink *hl_findings_get_chain(const HlFindings *findings, uint64_t address, uint32_t *count)
{
    const uint64_t *addresses = &g_array_index(findings->addresses, uint64_t, 0);
    const HlLink *links = (const void *)findings->links->data;
    guint first = 0;
    for (guint high = findings->links->len; first < high;) {
        guint middle = first + (high - first) / 2;
        if (addresses[links[middle].address_index] < address)
            first = middle + 1;
        else
            high = middle;
    }
    guint end = first;
    while (end < findings->links->len && addresses[links[end].address_index] == address)
        end++;
    *count = end - first;
    return end > first ? &links[first] : NULL;
}
