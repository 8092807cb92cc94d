/* Collects what a saved profile keeps of a module. For its code, each function on a stack is listed
 * as a code view would list it, through a reader that notes the real reader's answers. */
#include "code/code-private.h"
#include "saved/modules.h"

enum {
    BATCH_BYTES = 1 << 20 /* of code that is listed at once */
};

typedef struct {
    HlSavedModule *saved;
    HlStrings *strings;
    GHashTable *chains; /* GBytes of HlSymbol -> its number */
    const HlModuleCode *real;
    bool is_out_of_memory;
} Capture;

static bool append(Capture *self, HlVector *table, const void *row, size_t size)
{
    void *slot = hl_vector_push(table, size);
    if (slot)
        memcpy(slot, row, size);
    self->is_out_of_memory |= !slot;
    return slot != NULL;
}

#define APPEND(self, table, row) append(self, &(self)->saved->table, &(row), sizeof(row))

/* --- Names --- */

static uint32_t add_chain(Capture *self, const HlLink *links, uint32_t count)
{
    HlSymbol *symbols = g_new0(HlSymbol, count);
    for (uint32_t i = 0; i < count; i++) {
        const HlSymbol *symbol = &links[i].symbol;
        /* Member by member, so that the padding stays zero: the bytes are a key. */
        symbols[i].size = sizeof(HlSymbol);
        symbols[i].name = hl_strings_add(self->strings, symbol->name);
        symbols[i].start = symbol->name ? 0 : symbol->start;
        symbols[i].file = hl_strings_add(self->strings, symbol->file);
        symbols[i].line = symbol->line;
        symbols[i].definition_file = hl_strings_add(self->strings, symbol->definition_file);
        symbols[i].definition_line = symbol->definition_line;
        symbols[i].definition_column = symbol->definition_column;
        symbols[i].entry = symbol->entry;
        symbols[i].is_generated = symbol->is_generated;
    }
    g_autoptr(GBytes) key = g_bytes_new_take(symbols, count * sizeof *symbols);
    void *known = NULL;
    if (g_hash_table_lookup_extended(self->chains, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    uint32_t chain = self->saved->chain_ends.count;
    for (uint32_t i = 0; i < count; i++)
        APPEND(self, links, symbols[i]);
    APPEND(self, chain_ends, self->saved->links.count);
    g_hash_table_insert(self->chains, g_steal_pointer(&key), GUINT_TO_POINTER(chain));
    return chain;
}

static void add_places(Capture *self, const HlFindings *findings)
{
    for (guint i = 0; i < findings->addresses->len; i++) {
        HlSavedPlace place = {g_array_index(findings->addresses, uint64_t, i)};
        uint32_t count = 0;
        const HlLink *links = hl_findings_get_chain(findings, place.address, &count);
        place.chain = links ? add_chain(self, links, count) : HL_NONE;
        APPEND(self, places, place);
    }
}

static int compare_files(const void *a, const void *b, void *unused)
{
    return strcmp(((const HlSavedChecksum *)a)->file, ((const HlSavedChecksum *)b)->file);
}

static void add_names(Capture *self, const HlFindings *findings)
{
    HlSavedModule *saved = self->saved;
    saved->has_names = true;
    saved->built_at = findings->built_at;
    add_places(self, findings);
    for (guint i = 0; i < findings->frameless->len; i++)
        APPEND(self, frameless, g_array_index(findings->frameless, uint64_t, i));
    GHashTableIter checksums;
    g_hash_table_iter_init(&checksums, findings->checksums);
    for (void *file, *checksum; g_hash_table_iter_next(&checksums, &file, &checksum);) {
        HlSavedChecksum row = {file, *(HlChecksum *)checksum};
        APPEND(self, checksums, row);
    }
    g_qsort_with_data(saved->checksums.data, (int)saved->checksums.count, sizeof(HlSavedChecksum),
                      compare_files, NULL);
}

/* --- The reader in between --- */

static void note_resolve(void *state, HlLookup *lookup, GCancellable *cancellable)
{
    Capture *self = state;
    HlFindings *findings = hl_lookup_get_findings(lookup);
    hl_findings_resolve(findings, self->real->reader, self->real->state, cancellable);
    add_places(self, findings);
}

static size_t note_code(void *state, uint64_t address, void *buffer, size_t size)
{
    Capture *self = state;
    size = self->real->reader->read_code(self->real->state, address, buffer, size);
    HlSavedBytes row = {address, g_bytes_new(buffer, size)};
    if (size == 0 || !APPEND(self, bytes, row))
        g_bytes_unref(row.bytes);
    return size;
}

static bool note_bounds(void *state, uint64_t address, uint64_t *start, uint64_t *end)
{
    Capture *self = state;
    bool is_found = self->real->reader->find_bounds(self->real->state, address, start, end);
    HlSavedBounds row = {address, is_found ? *start : 0, is_found ? MAX(*start, *end) : 0};
    APPEND(self, bounds, row);
    return is_found;
}

static const char *note_import(void *state, uint64_t address)
{
    Capture *self = state;
    const HlSymbolReader *reader = self->real->reader;
    const char *name = reader->name_import ? reader->name_import(self->real->state, address) : NULL;
    HlSavedImport row = {address, hl_strings_add(self->strings, name)};
    if (name)
        APPEND(self, imports, row);
    return name;
}

static const HlSymbolReader noting_reader = {.resolve = note_resolve,
                                             .read_code = note_code,
                                             .find_bounds = note_bounds,
                                             .name_import = note_import};

/* --- Code --- */

static int compare_addresses(const void *a, const void *b, void *unused)
{
    return hl_compare_addresses(a, b);
}

/* Of the rows at one address, the first stays. */
static void sort_distinct(HlVector *table, size_t row_size)
{
    g_qsort_with_data(table->data, (int)table->count, row_size, compare_addresses, NULL);
    char *rows = table->data;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        if (kept == 0 || hl_compare_addresses(rows + (kept - 1) * row_size, rows + i * row_size))
            memmove(rows + kept++ * row_size, rows + i * row_size, row_size);
    }
    table->count = kept;
}

/* Joins the pieces that touch or overlap, so that any read that was made lies within one. */
static void join_bytes(HlVector *table)
{
    HlSavedBytes *rows = table->data;
    g_qsort_with_data(rows, (int)table->count, sizeof *rows, compare_addresses, NULL);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < table->count;) {
        uint64_t address = rows[i].address;
        GByteArray *joined = g_byte_array_new();
        for (; i < table->count && rows[i].address - address <= joined->len; i++) {
            size_t size = 0;
            const uint8_t *bytes = g_bytes_get_data(rows[i].bytes, &size);
            size_t known = joined->len - (rows[i].address - address);
            if (size > known)
                g_byte_array_append(joined, bytes + known, (guint)(size - known));
            g_bytes_unref(rows[i].bytes);
        }
        rows[kept++] = (HlSavedBytes){address, g_byte_array_free_to_bytes(joined)};
    }
    table->count = kept;
}

/* A GArray of HlAddressRange for each function that holds frames, in order of address. */
static GPtrArray *list_functions(HlModuleCode *module, const HlSymbols *symbols,
                                 const GArray *frames)
{
    GPtrArray *functions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_host = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < frames->len; i++) {
        HlFrameId id = g_array_index(frames, HlFrameId, i);
        void *host = GUINT_TO_POINTER(hl_symbols_get_chain(symbols, id, &(uint32_t){0})->function);
        if (!g_hash_table_contains(by_host, host)) {
            g_ptr_array_add(functions, g_array_new(FALSE, FALSE, sizeof(HlAddressRange)));
            g_hash_table_insert(by_host, host, functions->pdata[functions->len - 1]);
        }
        hl_module_code_add_range(module, hl_profile_get_frame(hl_symbols_get_profile(symbols), id),
                                 g_hash_table_lookup(by_host, host));
    }
    return functions;
}

static int compare_functions(const void *left, const void *right)
{
    const GArray *a = *(GArray *const *)left;
    const GArray *b = *(GArray *const *)right;
    return a->len && b->len ? hl_compare_addresses(a->data, b->data) : HL_COMPARE(a->len, b->len);
}

static void list_all(HlModuleCode *module, GPtrArray *functions, GCancellable *cancellable)
{
    g_ptr_array_sort(functions, compare_functions);
    for (guint next = 0; next < functions->len && !g_cancellable_is_cancelled(cancellable);) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        for (uint64_t size = 0; next < functions->len && size < BATCH_BYTES; next++) {
            const GArray *ranges = functions->pdata[next];
            for (guint i = 0; i < ranges->len; i++)
                size += MIN(g_array_index(ranges, HlAddressRange, i).end -
                                g_array_index(ranges, HlAddressRange, i).start,
                            BATCH_BYTES);
            g_ptr_array_add(batch, (void *)ranges);
        }
        g_autofree HlListing **listings = g_new0(HlListing *, batch->len);
        hl_listings_get(module, batch, 0, listings);
        for (guint i = 0; i < batch->len; i++)
            g_clear_pointer(&listings[i], hl_listing_unref);
        g_queue_clear_full(&module->listings, (GDestroyNotify)hl_listing_unref);
    }
}

static void add_code(Capture *self, const HlSymbols *symbols, HlModuleId id, const GArray *frames,
                     GCancellable *cancellable)
{
    HlModuleCode *real = hl_module_code_lock(hl_symbols_get_symbolizer(symbols), id, cancellable);
    if (real->state && real->map.architecture) {
        self->real = real;
        self->saved->architecture = hl_strings_add(self->strings, real->map.architecture);
        for (uint32_t i = 0; i < real->map.n_segments; i++)
            APPEND(self, segments, real->map.segments[i]);
        HlModuleCode between = {.reader = &noting_reader, .state = self, .map = real->map};
        g_autoptr(GPtrArray) functions = list_functions(&between, symbols, frames);
        list_all(&between, functions, cancellable);
    }
    g_mutex_unlock(&real->lock);
    join_bytes(&self->saved->bytes);
    sort_distinct(&self->saved->bounds, sizeof(HlSavedBounds));
    sort_distinct(&self->saved->imports, sizeof(HlSavedImport));
}

bool hl_saved_module_capture(HlSavedModule *saved, const HlSymbols *symbols, HlModuleId module,
                             const GArray *frames, bool with_code, HlStrings *strings,
                             GCancellable *cancellable)
{
    g_autoptr(GHashTable) chains =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Capture self = {saved, strings, chains};
    const HlFindings *findings = hl_symbols_get_findings(symbols, module);
    if (findings && findings->state == HL_SYMBOLS_LOADED)
        add_names(&self, findings);
    if (with_code && frames->len > 0 && hl_module_check_code(symbols, module) == HL_FAULT_NONE)
        add_code(&self, symbols, module, frames, cancellable);
    sort_distinct(&saved->places, sizeof(HlSavedPlace));
    return !self.is_out_of_memory;
}
