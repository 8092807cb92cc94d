/* Opens a module's binary for its code, and keeps it open until there are new places to look. */
#include "code/code-private.h"
#include "symbols/saved-symbols.h"

static void close_binary(HlModuleCode *self)
{
    g_queue_clear_full(&self->listings, (GDestroyNotify)hl_listing_unref);
    if (self->state)
        self->reader->close(g_steal_pointer(&self->state));
}

static void module_code_free(void *data)
{
    HlModuleCode *self = data;
    close_binary(self);
    g_mutex_clear(&self->lock);
    g_free(self);
}

static void open_binary(HlModuleCode *self, HlModuleId module, HlSymbolSearch *search)
{
    self->reader = &hl_saved_reader;
    self->state = (void *)hl_profile_get_saved_code(search->symbolizer->profile, module);
    if (self->state)
        self->reader->map_code(self->state, &self->map);
    const GPtrArray *components =
        hl_registry_get_components(search->symbolizer->registry, HL_COMPONENT_SYMBOL_READER);
    for (guint i = 0; i < components->len && !self->state; i++) {
        const HlSymbolReader *reader = self->reader =
            ((const HlComponent *)components->pdata[i])->symbol_reader;
        if (reader->map_code && reader->read_code && reader->find_bounds)
            self->state = reader->open(search);
        self->map = (HlCodeMap){sizeof self->map};
        if (self->state && !reader->map_code(self->state, &self->map))
            close_binary(self);
    }
}

HlCodeFault hl_module_check_code(const HlSymbols *symbols, HlModuleId id)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    const HlModule *module = id == HL_NONE ? NULL : hl_profile_get_module(profile, id);
    if (!module || module->kind == HL_MODULE_JIT || module->address_kind == HL_ADDRESS_NONE ||
        module->address_kind == HL_ADDRESS_BYTECODE)
        return HL_FAULT_NO_ADDRESSES;
    bool may_open = g_atomic_int_get(&hl_symbols_get_symbolizer(symbols)->has_run) &&
                    hl_symbols_get_state(symbols, id) != HL_SYMBOLS_PENDING;
    return may_open || hl_profile_get_saved_code(profile, id) ? HL_FAULT_NONE
                                                              : HL_FAULT_NO_SYMBOLS_YET;
}

HlModuleCode *hl_module_code_lock(HlSymbolizer *symbolizer, HlModuleId module,
                                  GCancellable *cancellable)
{
    g_mutex_lock(&symbolizer->lock);
    HlModuleWork *work = &symbolizer->modules[module];
    if (!work->code.data) {
        HlModuleCode *code = g_new0(HlModuleCode, 1);
        g_mutex_init(&code->lock);
        work->code = (HlAttachment){code, module_code_free};
    }
    HlModuleCode *self = work->code.data;
    uint32_t generation = symbolizer->generation;
    const HlFindings *findings = work->findings;
    g_autoptr(GPtrArray) servers =
        symbolizer->servers ? g_ptr_array_ref(symbolizer->servers) : NULL;
    g_auto(GStrv) located = g_strdupv(work->located);
    g_mutex_unlock(&symbolizer->lock);

    g_mutex_lock(&self->lock);
    if (self->was_tried && self->findings == findings &&
        (self->state || (self->generation == generation && self->servers == servers)))
        return self;
    close_binary(self);
    g_auto(GStrv) folders = hl_symbolizer_list_folders(symbolizer);
    /* The reader may keep the cancellable of its search, and outlives the caller's. */
    HlSymbolSearch search = {
        .module = hl_profile_get_module(symbolizer->profile, module),
        .needs = HL_NEEDS_NAMES | HL_NEEDS_CODE,
        .folders = folders,
        .located = located,
        .archive = &symbolizer->archive,
        .servers = servers,
        .symbolizer = symbolizer,
        .findings = hl_findings_new(),
    };
    self->was_tried = !g_cancellable_is_cancelled(cancellable);
    if (self->was_tried)
        open_binary(self, module, &search);
    hl_findings_unref(search.findings);
    self->generation = generation;
    self->findings = findings;
    self->servers = servers;
    return self;
}

bool hl_code_map_link(const HlCodeMap *map, uint64_t recorded, uint64_t *linked)
{
    for (const HlSegment *at = map->segments; at < map->segments + map->n_segments; at++) {
        *linked = recorded - at->recorded + at->linked;
        if (recorded - at->recorded < at->length)
            return true;
    }
    return false;
}

static int compare_ranges(const void *a, const void *b)
{
    return HL_COMPARE(((const HlAddressRange *)a)->start, ((const HlAddressRange *)b)->start);
}

void hl_module_code_add_range(HlModuleCode *self, const HlFrame *frame, GArray *ranges)
{
    HlAddressRange range;
    uint64_t address = 0;
    if ((frame->flags & HL_FRAME_HAS_ADDRESS) &&
        hl_code_map_link(&self->map, hl_frame_get_lookup_address(frame), &address) &&
        self->reader->find_bounds(self->state, address, &range.start, &range.end) &&
        !g_array_binary_search(ranges, &range, compare_ranges, NULL))
        g_array_sort(g_array_append_val(ranges, range), compare_ranges);
}

static bool unlink_address(const HlCodeMap *map, uint64_t linked, uint64_t *recorded)
{
    for (const HlSegment *at = map->segments; at < map->segments + map->n_segments; at++) {
        *recorded = linked - at->linked + at->recorded;
        if (linked - at->linked < at->length)
            return true;
    }
    return false;
}

HlFindings *hl_module_code_resolve(HlModuleCode *self, const GArray *addresses)
{
    HlFindings *findings = hl_findings_new();
    findings->addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < addresses->len; i++) {
        uint64_t recorded = 0;
        if (unlink_address(&self->map, g_array_index(addresses, uint64_t, i), &recorded))
            g_array_append_val(findings->addresses, recorded);
    }
    if (findings->addresses->len > 0) {
        hl_addresses_sort_distinct(findings->addresses);
        hl_findings_resolve(findings, self->reader, self->state, NULL);
    }
    return findings;
}

const HlLink *hl_module_code_get_chain(const HlModuleCode *self, const HlFindings *findings,
                                       uint64_t address, uint32_t *count)
{
    uint64_t recorded = 0;
    *count = 0;
    return unlink_address(&self->map, address, &recorded)
               ? hl_findings_get_chain(findings, recorded, count)
               : NULL;
}
