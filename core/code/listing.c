/* Turns a function's bytes into instructions, with their lines and the names of their targets. */
#include "code/code-private.h"
#include "symbols/demangle.h"

enum {
    MAX_BYTES = 4 << 20, /* of one listing; the rest is left out */
    MAX_PARTS = 64,
    MAX_CACHED_INSTRUCTIONS = 500000, /* of one module */
    MAX_TABLE_JUMPS = 1 << 20,
};

static HlInstruction *get_instruction(const HlListing *self, uint32_t index)
{
    return &g_array_index(self->instructions, HlInstruction, index);
}

uint32_t hl_listing_find(const HlListing *listing, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = listing->instructions->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const HlInstruction *at = get_instruction(listing, middle);
        if (address - at->address < at->length)
            return middle;
        *(at->address < address ? &low : &high) = middle + (at->address < address);
    }
    return HL_NONE;
}

static bool holds(const GArray *ranges, uint64_t address)
{
    for (guint i = 0; i < ranges->len; i++) {
        HlAddressRange range = g_array_index(ranges, HlAddressRange, i);
        if (address >= range.start && address < range.end)
            return true;
    }
    return false;
}

/* --- Decoding --- */

/* Records the targets of the last instruction. If its table lies among the code that is still to
 * come, `data` grows to hold it. */
static void read_jump_table(HlListing *self, HlModuleCode *module, HlAddressRange range,
                            HlAddressRange *data)
{
    uint32_t jump = self->instructions->len - 1;
    HlJumpTable table;
    if (self->table_jumps->len > MAX_TABLE_JUMPS ||
        !hl_jump_table_find(self->processor, get_instruction(self, 0), jump + 1, &table))
        return;
    g_autofree uint8_t *bytes = g_malloc_n(table.most_entries, table.entry_size);
    size_t size = module->reader->read_code(module->state, table.address, bytes,
                                            (size_t)table.most_entries * table.entry_size);
    size_t used = 0;
    for (; used + table.entry_size <= size; used += table.entry_size) {
        uint64_t entry = 0;
        for (uint32_t i = table.entry_size; i-- > 0;)
            entry = entry << 8 | bytes[used + i];
        uint64_t sign = table.is_signed ? UINT64_C(1) << (8 * table.entry_size - 1) : 0;
        HlJump found = {jump, table.base + (((entry ^ sign) - sign) << table.shift)};
        uint64_t start = 0;
        uint64_t end = 0;
        /* A case may lie in a cold part with a name of its own, if the table's length is known. */
        if (holds(self->ranges, found.to))
            g_array_append_val(self->table_jumps, found);
        else if (size / table.entry_size >= 1024 ||
                 !module->reader->find_bounds(module->state, found.to, &start, &end))
            break;
    }
    /* MSVC puts all of a function's tables, of indices too, after its last instruction. */
    if (used > 0 && table.address > get_instruction(self, jump)->address &&
        table.address < data->start)
        *data = (HlAddressRange){table.address, range.end};
}

static void decode_range(HlListing *self, HlModuleCode *module, HlDecoder *decoder,
                         HlAddressRange range)
{
    g_autofree uint8_t *bytes = g_malloc(range.end - range.start);
    size_t size =
        module->reader->read_code(module->state, range.start, bytes, range.end - range.start);
    HlAddressRange data = {range.end, range.end};
    for (size_t at = 0; at < size;) {
        uint64_t address = range.start + at;
        HlInstruction next =
            address >= data.start
                ? hl_describe_data(self->strings, bytes + at, MIN(size - at, 4), address)
                : hl_decoder_read(decoder, self->strings, bytes + at,
                                  MIN(size - at, data.start - address), address);
        g_array_append_val(self->instructions, next);
        at += next.length;
        if (next.kind == HL_INSTRUCTION_JUMP && (next.flags & HL_INSTRUCTION_INDIRECT))
            read_jump_table(self, module, range, &data);
    }
}

static void respell(HlListing *self, HlModuleCode *module)
{
    g_autoptr(HlDecoder) decoder = hl_decoder_new(self->processor, self->flags);
    for (guint i = 0; decoder && i < self->instructions->len; i++) {
        HlInstruction *instruction = get_instruction(self, i);
        uint8_t bytes[16];
        size_t size = module->reader->read_code(module->state, instruction->address, bytes,
                                                MIN(instruction->length, sizeof bytes));
        if (instruction->kind == HL_INSTRUCTION_DATA || size == 0)
            continue;
        HlInstruction other =
            hl_decoder_read(decoder, self->strings, bytes, size, instruction->address);
        instruction->mnemonic = other.mnemonic;
        instruction->operands = other.operands;
    }
}

/* --- Names --- */

static bool leads_out(const HlListing *self, const HlInstruction *instruction)
{
    return instruction->target &&
           (instruction->kind == HL_INSTRUCTION_CALL || !holds(self->ranges, instruction->target));
}

static void list_addresses(const HlListing *self, GArray *addresses)
{
    for (guint i = 0; i < self->instructions->len; i++) {
        g_array_append_val(addresses, get_instruction(self, i)->address);
        if (leads_out(self, get_instruction(self, i)))
            g_array_append_val(addresses, get_instruction(self, i)->target);
    }
}

static void name_instructions(HlListing *self, HlModuleCode *module, const HlFindings *findings)
{
    for (guint i = 0; i < self->instructions->len; i++) {
        HlInstruction *instruction = get_instruction(self, i);
        const HlLink *chain =
            hl_module_code_get_chain(module, findings, instruction->address, &instruction->n_links);
        for (uint32_t k = 0; k < instruction->n_links; k++) {
            const HlSymbol *symbol = &chain[k].symbol;
            HlCodeLink link = {hl_strings_add(self->strings, symbol->name),
                               hl_strings_add(self->strings, symbol->file), symbol->line};
            HlDefinition definition = {hl_strings_add(self->strings, symbol->definition_file),
                                       symbol->definition_line, symbol->definition_column};
            g_array_append_val(self->links, link);
            g_array_append_val(self->definitions, definition);
        }
        uint32_t count = 0;
        uint64_t slot = instruction->flags & HL_INSTRUCTION_INDIRECT
                            ? hl_instruction_get_memory_address(instruction)
                            : 0;
        chain = leads_out(self, instruction)
                    ? hl_module_code_get_chain(module, findings, instruction->target, &count)
                    : NULL;
        const char *import = slot && module->reader->name_import
                                 ? module->reader->name_import(module->state, slot)
                                 : NULL;
        g_autofree char *readable = import ? hl_demangle(import) : NULL;
        instruction->target_name = hl_strings_add(self->strings, chain      ? chain->symbol.name
                                                                 : readable ? readable
                                                                            : import);
    }

    const HlCodeLink *links = (const void *)self->links->data;
    for (guint i = 0, used = 0; i < self->instructions->len && links; i++) {
        get_instruction(self, i)->links = links + used;
        used += get_instruction(self, i)->n_links;
    }
}

/* --- Parts --- */

static int compare_ranges(const void *a, const void *b)
{
    return HL_COMPARE(((const HlAddressRange *)a)->start, ((const HlAddressRange *)b)->start);
}

/* Sorts the ranges, and cuts those that overlap or are too long. */
static void settle_ranges(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
    uint64_t room = MAX_BYTES;
    uint64_t covered = 0;
    guint kept = 0;
    for (guint i = 0; i < ranges->len; i++) {
        HlAddressRange range = g_array_index(ranges, HlAddressRange, i);
        range.start = MAX(range.start, covered);
        if (range.start >= range.end || room == 0)
            continue;
        covered = range.end = range.start + MIN(range.end - range.start, room);
        room -= range.end - range.start;
        g_array_index(ranges, HlAddressRange, kept++) = range;
    }
    g_array_set_size(ranges, kept);
}

/* A jump out that keeps the function's name leads to another of its parts. */
static bool add_parts(HlListing *self, HlModuleCode *module)
{
    guint known = self->ranges->len;
    for (guint i = 0; i < self->instructions->len && self->ranges->len < MAX_PARTS; i++) {
        const HlInstruction *jump = get_instruction(self, i);
        HlAddressRange part;
        if (jump->kind != HL_INSTRUCTION_CALL && jump->target_name && jump->n_links > 0 &&
            jump->target_name == jump->links->name && leads_out(self, jump) &&
            module->reader->find_bounds(module->state, jump->target, &part.start, &part.end))
            g_array_append_val(self->ranges, part);
    }
    settle_ranges(self->ranges);
    return self->ranges->len > known;
}

/* --- Life --- */

static void listing_clear(void *data)
{
    HlListing *self = data;
    GArray *arrays[] = {self->asked,      self->ranges,      self->segments,    self->instructions,
                        self->links,      self->definitions, self->table_jumps, self->blocks,
                        self->successors, self->loops};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    hl_texts_free(self->strings);
}

void hl_listing_unref(HlListing *listing)
{
    g_atomic_rc_box_release_full(listing, listing_clear);
}

#define ARRAY_OF(Type) g_array_new(FALSE, FALSE, sizeof(Type))

static HlListing *listing_new(HlModuleCode *module, GArray *ranges, HlCodeFlags flags)
{
    HlListing *self = g_atomic_rc_box_new(HlListing);
    *self = (HlListing){
        hl_processor_parse(module->map.architecture),
        flags,
        g_array_ref(ranges),
        g_array_copy(ranges),
        g_array_append_vals(ARRAY_OF(HlSegment), module->map.segments, module->map.n_segments),
        hl_texts_new(),
        ARRAY_OF(HlInstruction),
        ARRAY_OF(HlCodeLink),
        ARRAY_OF(HlJump),
        ARRAY_OF(HlBlock),
        ARRAY_OF(uint32_t),
        ARRAY_OF(HlLoop),
        ARRAY_OF(HlDefinition)};
    settle_ranges(self->ranges);
    return self;
}

/* A reader may go through a whole compilation unit for any address in it, so all the listings are
 * named in one batch. Those that turn out to have more parts go round again. */
static void fill_listings(const GPtrArray *listings, HlModuleCode *module, HlDecoder *decoder)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_extend(waiting, (GPtrArray *)listings, NULL, NULL);
    while (waiting->len > 0) {
        g_autoptr(GArray) addresses = ARRAY_OF(uint64_t);
        for (guint i = 0; i < waiting->len; i++) {
            HlListing *self = waiting->pdata[i];
            g_array_set_size(self->instructions, 0);
            g_array_set_size(self->links, 0);
            g_array_set_size(self->definitions, 0);
            g_array_set_size(self->table_jumps, 0);
            for (guint k = 0; k < self->ranges->len; k++)
                decode_range(self, module, decoder, g_array_index(self->ranges, HlAddressRange, k));
            list_addresses(self, addresses);
        }
        HlFindings *findings = hl_module_code_resolve(module, addresses);
        for (guint i = waiting->len; i-- > 0;) {
            HlListing *self = waiting->pdata[i];
            name_instructions(self, module, findings);
            if (add_parts(self, module))
                continue;
            hl_listing_build_graph(self);
            if ((self->flags & HL_CODE_ATT_SYNTAX) && self->processor != HL_PROCESSOR_ARM64)
                respell(self, module);
            g_ptr_array_remove_index_fast(waiting, i);
        }
        hl_findings_unref(findings);
    }
}

/* The first stays, however long it is. */
static void trim_cache(GQueue *listings)
{
    guint kept = 0;
    size_t instructions = 0;
    for (GList *entry = listings->head; entry && instructions < MAX_CACHED_INSTRUCTIONS;
         entry = entry->next, kept++)
        instructions += ((const HlListing *)entry->data)->instructions->len + 1;
    while (listings->length > kept)
        hl_listing_unref(g_queue_pop_tail(listings));
}

static HlListing *take_cached(GQueue *listings, const GArray *ranges, HlCodeFlags flags)
{
    for (GList *entry = listings->head; entry; entry = entry->next) {
        HlListing *known = entry->data;
        if (known->flags == flags && known->asked->len == ranges->len &&
            memcmp(known->asked->data, ranges->data, ranges->len * sizeof(HlAddressRange)) == 0) {
            g_queue_delete_link(listings, entry);
            return known;
        }
    }
    return NULL;
}

bool hl_listings_get(HlModuleCode *module, const GPtrArray *range_lists, HlCodeFlags flags,
                     HlListing **listings)
{
    HlProcessor processor = hl_processor_parse(module->map.architecture);
    g_autoptr(HlDecoder) decoder =
        processor == HL_PROCESSOR_OTHER ? NULL : hl_decoder_new(processor, 0);
    if (!decoder)
        return false;
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (guint i = 0; i < range_lists->len; i++) {
        GArray *ranges = range_lists->pdata[i];
        listings[i] = ranges->len > 0 ? take_cached(&module->listings, ranges, flags) : NULL;
        if (!listings[i] && ranges->len > 0)
            g_ptr_array_add(fresh, listings[i] = listing_new(module, ranges, flags));
    }
    fill_listings(fresh, module, decoder);
    for (guint i = range_lists->len; i-- > 0;) {
        if (listings[i])
            g_queue_push_head(&module->listings, g_atomic_rc_box_acquire(listings[i]));
    }
    trim_cache(&module->listings);
    return true;
}
