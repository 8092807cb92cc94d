/* Lists a body of code that was made at run time, as if it were a binary of one function. */
#include "code/code-private.h"
#include "model/profile-private.h"

typedef struct {
    const HlStoredBody *stored;
    const HlFunction *function;
    const HlFindings *findings; /* of its module; or NULL */
} Body;

static void resolve(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    const Body *self = state;
    uint32_t count = 0;
    const uint64_t *addresses = hl_lookup_get_addresses(lookup, &count);
    for (uint32_t i = 0; i < count; i++) {
        HlSymbol symbol = {sizeof symbol, self->function->name};
        const HlBodyPlace *place = hl_body_find_place(self->stored, addresses[i]);
        const HlLink *link =
            place && self->stored->body.method && self->findings
                ? hl_findings_get_chain(self->findings,
                                        hl_body_get_bytecode_address(self->stored, place),
                                        &(uint32_t){0})
                : NULL;
        if (link || (place && place->file)) {
            symbol.file = link ? link->symbol.file : place->file;
            symbol.line = link ? link->symbol.line : place->line;
        }
        hl_lookup_add(lookup, i, &symbol);
    }
}

static size_t read_code(void *state, uint64_t address, void *buffer, size_t size)
{
    const HlStoredBody *stored = ((const Body *)state)->stored;
    uint64_t offset = address - stored->start;
    if (offset >= stored->length)
        return 0;
    size = MIN(size, stored->length - offset);
    memcpy(buffer, stored->body.code + offset, size);
    return size;
}

static bool find_bounds(void *state, uint64_t address, uint64_t *start, uint64_t *end)
{
    const HlStoredBody *stored = ((const Body *)state)->stored;
    *start = stored->start;
    *end = stored->start + MIN(stored->length, UINT64_MAX - stored->start);
    return address >= *start && address < *end;
}

bool hl_body_list(const HlSymbols *symbols, HlFrameId id, HlCodeFlags flags, HlListing **listing)
{
    static const HlSymbolReader reader = {
        .resolve = resolve, .read_code = read_code, .find_bounds = find_bounds};
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    const HlFrame *frame = hl_profile_get_frame(profile, id);
    HlFunctionId host = hl_symbols_get_chain(symbols, id, &(uint32_t){0})->function;
    Body body = {hl_profile_get_body(profile, frame), hl_symbols_get_function(symbols, host),
                 hl_symbols_get_findings(symbols, frame->module)};
    g_assert(body.stored);
    HlSegment segment = {body.stored->address, body.stored->start, body.stored->length};
    HlModuleCode module = {
        .reader = &reader,
        .state = &body,
        .map = {sizeof module.map, hl_profile_get_module(profile, frame->module)->architecture, 1,
                &segment},
    };
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(HlAddressRange));
    g_autoptr(GPtrArray) range_lists = g_ptr_array_new();
    hl_module_code_add_range(&module, frame, ranges);
    g_ptr_array_add(range_lists, ranges);
    bool is_decoded = hl_listings_get(&module, range_lists, flags, listing);
    g_queue_clear_full(&module.listings, (GDestroyNotify)hl_listing_unref);
    return is_decoded;
}
