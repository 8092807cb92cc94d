/* Offers one module to the symbol readers and keeps what they report. */
#include "base/crash.h"
#include "symbols/demangle.h"
#include "symbols/symbols-private.h"

#include <glib/gstdio.h>

struct HlLookup {
    HlFindings *findings;
    GHashTable *demangled; /* by interned name */
};

const uint64_t *hl_lookup_get_addresses(HlLookup *lookup, uint32_t *count)
{
    *count = lookup->findings->addresses->len;
    return &g_array_index(lookup->findings->addresses, uint64_t, 0);
}

HlFindings *hl_lookup_get_findings(HlLookup *lookup)
{
    return lookup->findings;
}

/* The interned names of the functions that a symbol's name stands for, ending in NULL. */
static const char *const *list_functions(HlLookup *lookup, const char *name)
{
    HlStrings *strings = lookup->findings->strings;
    name = hl_strings_add(strings, name);
    const char **interned = g_hash_table_lookup(lookup->demangled, name);
    if (!interned) {
        g_auto(GStrv) names = hl_name_list_functions(name);
        interned = g_new0(const char *, g_strv_length(names) + 1);
        for (guint i = 0; names[i]; i++)
            interned[i] = hl_strings_add(strings, names[i]);
        g_hash_table_insert(lookup->demangled, (void *)name, interned);
    }
    return interned;
}

void hl_lookup_add(HlLookup *lookup, uint32_t index, const HlSymbol *symbol)
{
    HlFindings *findings = lookup->findings;
    g_return_if_fail(index < findings->addresses->len);
    HlLink link = {.address_index = index};
    HlSymbol *copy = &link.symbol;
    hl_struct_copy(copy, sizeof *copy, symbol);
    const char *const *names =
        copy->name && *copy->name ? list_functions(lookup, copy->name) : NULL;
    for (; names && names[1]; names++) {
        HlLink outer = {index, {sizeof outer.symbol, *names}};
        g_array_append_val(findings->links, outer);
    }
    copy->name = names ? *names : NULL;
    copy->file = hl_strings_add(findings->strings, copy->file);
    copy->definition_file = hl_strings_add(findings->strings, copy->definition_file);
    g_array_append_val(findings->links, link);
}

void hl_lookup_add_checksum(HlLookup *lookup, const char *file, GChecksumType type,
                            const uint8_t *digest)
{
    HlFindings *findings = lookup->findings;
    file = hl_strings_add(findings->strings, file);
    if (g_hash_table_contains(findings->checksums, file))
        return;
    g_autoptr(GString) hex = g_string_new(NULL);
    for (gssize i = 0; i < g_checksum_type_get_length(type); i++)
        g_string_append_printf(hex, "%02x", digest[i]);
    HlChecksum checksum = {type, hl_strings_add(findings->strings, hex->str)};
    g_hash_table_insert(findings->checksums, (void *)file, g_memdup2(&checksum, sizeof checksum));
}

void hl_lookup_add_source(HlLookup *lookup, const char *file, const char *url, GBytes *text)
{
    HlFindings *findings = lookup->findings;
    HlChecksum *known =
        g_hash_table_lookup(findings->checksums, hl_strings_add(findings->strings, file));
    if (!known || known->url || known->text)
        return;
    known->url = hl_strings_add(findings->strings, url);
    known->text = text;
    if (text)
        g_ptr_array_add((findings->lender ? findings->lender : findings)->texts, g_bytes_ref(text));
}

static int compare_links(const void *a, const void *b)
{
    return HL_COMPARE(((const HlLink *)a)->address_index, ((const HlLink *)b)->address_index);
}

HlFindings *hl_findings_new(void)
{
    HlFindings *findings = g_atomic_rc_box_new(HlFindings);
    *findings = (HlFindings){
        .strings = hl_texts_new(),
        .state = HL_SYMBOLS_MISSING,
        .places = g_array_new(FALSE, FALSE, sizeof(HlPlace)),
        .links = g_array_new(FALSE, FALSE, sizeof(HlLink)),
        .frameless = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .checksums = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    return findings;
}

HlFindings *hl_findings_new_like(const HlFindings *model, HlFindings *lender)
{
    HlFindings *findings = hl_findings_new();
    hl_texts_free(findings->strings);
    findings->strings = lender->strings;
    findings->lender = hl_findings_ref(lender);
    findings->state = model->state;
    findings->wanted_stores = model->wanted_stores;
    findings->built_at = model->built_at;
    g_array_append_vals(findings->places, model->places->data, model->places->len);
    GHashTableIter checksums;
    g_hash_table_iter_init(&checksums, model->checksums);
    for (void *file, *checksum; g_hash_table_iter_next(&checksums, &file, &checksum);)
        g_hash_table_insert(findings->checksums, file, g_memdup2(checksum, sizeof(HlChecksum)));
    return findings;
}

void hl_findings_resolve(HlFindings *findings, const HlSymbolReader *reader, void *state,
                         GCancellable *cancellable)
{
    g_autoptr(GHashTable) demangled = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    reader->resolve(state, &(HlLookup){findings, demangled}, cancellable);
    g_array_sort(findings->links, compare_links); /* stable, so each chain keeps its order */
}

static int64_t find_build_time(const GArray *places)
{
    for (guint i = 0; i < places->len; i++) {
        const HlPlace *place = &g_array_index(places, HlPlace, i);
        GStatBuf status;
        if (place->outcome == HL_PLACE_USED && g_stat(place->place, &status) == 0)
            return status.st_mtime;
    }
    return 0;
}

void *hl_findings_open(const HlRegistry *registry, HlSymbolSearch *search, bool checks_frames,
                       const HlComponent **reader)
{
    const GPtrArray *components = hl_registry_get_components(registry, HL_COMPONENT_SYMBOL_READER);
    void *state = NULL;
    for (guint i = 0; i < components->len && !state; i++) {
        *reader = components->pdata[i];
        if (!hl_reader_suits((*reader)->symbol_reader, search->module))
            continue;
        HL_INSIDE((*reader)->suspect);
        bool needs_rules = checks_frames && (*reader)->symbol_reader->get_unwind_rule;
        search->needs = HL_NEEDS_NAMES | (needs_rules ? HL_NEEDS_UNWIND_RULES : 0);
        state = (*reader)->symbol_reader->open(search);
    }
    if (state)
        search->findings->state = HL_SYMBOLS_LOADED;
    search->findings->built_at = find_build_time(search->findings->places);
    return state;
}

HlFindings *hl_findings_complete(HlSymbolSearch *search, const HlComponent *reader, void *state,
                                 GArray *addresses, const GArray *leaves)
{
    HlFindings *findings = search->findings;
    g_clear_pointer(&findings->addresses, g_array_unref);
    findings->addresses = g_array_ref(addresses);
    if (!state)
        return findings;
    HL_INSIDE(reader->suspect);
    hl_findings_resolve(findings, reader->symbol_reader, state, search->cancellable);
    if (leaves && reader->symbol_reader->get_unwind_rule)
        hl_findings_find_frameless(findings, search->module, leaves, reader->symbol_reader, state);
    reader->symbol_reader->close(state);
    return findings;
}

HlFindings *hl_findings_gather(HlSymbolSearch *search, GArray *addresses, const GArray *leaves)
{
    search->findings = hl_findings_new();
    const HlComponent *reader = NULL;
    void *state =
        hl_findings_open(search->symbolizer->registry, search, leaves && leaves->len > 0, &reader);
    return hl_findings_complete(search, reader, state, addresses, leaves);
}

HlFindings *hl_findings_ref(HlFindings *findings)
{
    return g_atomic_rc_box_acquire(findings);
}

static void findings_clear(void *data)
{
    HlFindings *findings = data;
    if (findings->lender)
        hl_findings_unref(findings->lender);
    else
        hl_texts_free(findings->strings);
    g_array_unref(findings->places);
    g_clear_pointer(&findings->addresses, g_array_unref);
    g_array_unref(findings->links);
    g_array_unref(findings->frameless);
    g_hash_table_unref(findings->checksums);
    g_ptr_array_unref(findings->texts);
}

void hl_findings_unref(HlFindings *findings)
{
    g_atomic_rc_box_release_full(findings, findings_clear);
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
