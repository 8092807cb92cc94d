/* See keyed-reader.h. */
#include "keyed-reader.h"

typedef struct {
    HlSymbolSearch *search;
    char *function;
} Opening;

static bool accept_file(HlSource *file, const char *place, void *data)
{
    Opening *opening = data;
    char text[100] = {0};
    hl_source_read(file, 0, text, sizeof text - 1, NULL);
    g_auto(GStrv) words = g_strsplit_set(text, "=.", -1);
    HlPlaceOutcome outcome =
        g_strv_length(words) != 3 ? HL_PLACE_UNUSABLE
        : g_str_equal(words[0], hl_symbol_search_get_module(opening->search)->debug_id)
            ? HL_PLACE_USED
            : HL_PLACE_MISMATCH;
    hl_symbol_search_report(opening->search, place, outcome, NULL);
    opening->function = outcome == HL_PLACE_USED ? g_strdup(words[1]) : NULL;
    return outcome == HL_PLACE_USED;
}

static void *open_module(HlSymbolSearch *search)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    bool is_linux = g_str_has_prefix(module->debug_id, DEBUGINFOD_MARK);
    Opening opening = {search, NULL};
    hl_symbol_search_find(
        search,
        &(HlWantedFile){sizeof(HlWantedFile), is_linux ? HL_STORE_DEBUGINFOD : HL_STORE_MICROSOFT,
                        is_linux ? "debuginfo" : module->path, module->debug_id,
                        (const char *const[]){module->path, NULL}, accept_file, &opening});
    return opening.function;
}

static void resolve(void *function, HlLookup *lookup, GCancellable *cancellable)
{
    hl_lookup_add(lookup, 0, &(HlSymbol){sizeof(HlSymbol), function});
}

static const HlSymbolReader reader = {sizeof reader, "keyed", open_module, resolve, g_free};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "keyed",
    .name = "Keyed",
    .version = "1",
    .symbol_readers = (const HlSymbolReader *const[]){&reader, NULL},
};

HlSymbolizer *keyed_symbolizer_new(const char *modules, const char *trace, const char *folder)
{
    static HlRegistry *registry;
    if (!registry) {
        registry = hl_registry_new();
        hl_registry_add(registry, &plugin, "keyed");
    }
    g_autoptr(HlBuilder) builder = hl_builder_new("test", trace);
    HlMetricId metric = hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    HlProcessId process = hl_builder_add_process(builder, 1, HL_TIME_MIN);
    g_auto(GStrv) list = g_strsplit(modules, ",", -1);
    for (int i = 0; list[i]; i++) {
        char *key = strrchr(list[i], ' ');
        *key++ = '\0';
        HlModule module = {sizeof module, list[i], .address_kind = HL_ADDRESS_RELATIVE,
                           .debug_id = key};
        HlFrameId frame = hl_builder_add_frame(
            builder, &(HlFrame){sizeof(HlFrame), hl_builder_add_module(builder, &module),
                                HL_FRAME_HAS_ADDRESS});
        hl_builder_add_sample(
            builder, metric, i, hl_builder_add_thread(builder, process, i, HL_TIME_MIN), 0,
            hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST), i + 1);
    }
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    return hl_symbolizer_new(profile, registry, (const char *const[]){folder, NULL}, true);
}

char *spell_names(const HlSymbols *symbols)
{
    GString *text = g_string_new(NULL);
    for (HlFrameId id = 0; id < hl_profile_count_frames(hl_symbols_get_profile(symbols)); id++) {
        uint32_t count = 0;
        const HlFunction *function =
            hl_symbols_get_function(symbols, hl_symbols_get_chain(symbols, id, &count)->function);
        g_string_append_printf(text, "%s%s", id ? " " : "",
                               function->flags & HL_FUNCTION_UNNAMED ? "?" : function->name);
    }
    return g_string_free(text, FALSE);
}

void assert_run_names(HlSymbolizer *symbolizer, const char *expected)
{
    hl_symbolizer_run(symbolizer, NULL);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_autofree char *names = spell_names(symbols);
    g_assert_cmpstr(names, ==, expected);
}

char *spell_places(HlSymbolizer *symbolizer, HlModuleId module)
{
    static const char *const outcomes[] = {"used", "absent", "mismatch", "unusable"};
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    uint32_t count = 0;
    const HlPlace *places = hl_symbols_get_places(symbols, module, &count);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        if (places[i].outcome != HL_PLACE_ABSENT || places[i].reason)
            g_string_append_printf(text, "%s %s %s\n", outcomes[places[i].outcome], places[i].place,
                                   places[i].reason ? places[i].reason : "");
    }
    return g_string_free(text, FALSE);
}

static void put(GByteArray *bytes, int size, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    g_byte_array_append(bytes, (const guint8 *)&value, size);
}

GBytes *make_cabinet(const char *content)
{
    enum {
        FILE_AT = 36 + 8, /* after the header and the one folder */
        DATA_AT = FILE_AT + 16 + 2,
    };
    guint8 block[400] = "CK";
    gsize size = 0;
    gsize packed = 0;
    g_autoptr(GZlibCompressor) deflate = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_RAW, -1);
    g_converter_convert(G_CONVERTER(deflate), content, strlen(content), block + 2, sizeof block - 2,
                        G_CONVERTER_INPUT_AT_END, &size, &packed, NULL);
    packed += 2;

    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const guint8 *)"MSCF\0\0\0", 8);
    const uint64_t fields[][2] = {
        {8, DATA_AT + 8 + packed},
        {8, FILE_AT},
        {2, 0x0103},
        {2, 1},
        {2, 1},
        {6, 0}, /* header */
        {4, DATA_AT},
        {2, 1},
        {2, 1}, /* folder: one block, MSZIP */
        {8, size},
        {8, 0},
        {2, 'f'}, /* file */
        {4, 0},
        {2, packed},
        {2, size}, /* block, with no checksum */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        put(bytes, (int)fields[i][0], fields[i][1]);
    return g_byte_array_free_to_bytes(g_byte_array_append(bytes, block, packed));
}
