/* See lookup.h. */
#include "lookup.h"

const char *test_folder(void)
{
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    return g_get_user_cache_dir();
}

static HlBuilder *start_profile(void)
{
    g_autofree char *trace = g_build_filename(test_folder(), "traces", "perf.data", NULL);
    return hl_builder_new("test", trace);
}

static HlSymbols *find_symbols(HlBuilder *builder, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, &error);
    g_assert_no_error(error);
    g_autoptr(HlSymbolizer) symbolizer =
        hl_symbolizer_new(profile, test_registry(), (const char *[]){folder, NULL}, true);
    hl_symbolizer_run(symbolizer, NULL);
    return hl_symbolizer_dup_symbols(symbolizer);
}

HlSymbols *look_up(HlModule module, const char *folder, const uint64_t *addresses, size_t count)
{
    g_autoptr(HlBuilder) builder = start_profile();
    module.size = sizeof module;
    HlFrame frame = {.size = sizeof frame,
                     .module = hl_builder_add_module(builder, &module),
                     .flags = HL_FRAME_HAS_ADDRESS};
    for (size_t i = 0; i < count; i++) {
        frame.address = addresses[i];
        g_assert_cmpuint(hl_builder_add_frame(builder, &frame), ==, i);
    }
    return find_symbols(builder, folder);
}

HlSymbols *look_up_il(HlModule module, const char *folder, const uint64_t *places, size_t count)
{
    g_autoptr(HlBuilder) builder = start_profile();
    module.size = sizeof module;
    module.address_kind = HL_ADDRESS_BYTECODE;
    HlMapping mapping = {sizeof mapping, hl_builder_add_process(builder, 1, 0), .length = 1,
                         .module = hl_builder_add_module(builder, &module), .function = "method"};
    for (uint64_t i = 0; i < count; i++) {
        HlBodyPlace place = {0, (uint32_t)places[i]};
        HlBody body = {sizeof body, .method = places[i] >> 32, .n_places = 1, .places = &place};
        mapping.start = mapping.offset = i;
        mapping.body = &body;
        hl_builder_map(builder, &mapping);
        HlFrameId frame = HL_NONE;
        hl_builder_resolve(builder, mapping.space, 0, &i, 1, true, &frame);
        g_assert_cmpuint(frame, ==, i);
    }
    return find_symbols(builder, folder);
}

const HlFunction *get_function(const HlSymbols *symbols, const HlLocation *link)
{
    return hl_symbols_get_function(symbols, link->function);
}

char *spell_frames(const HlSymbols *symbols)
{
    GString *text = g_string_new(NULL);
    for (HlFrameId id = 0; id < hl_profile_count_frames(hl_symbols_get_profile(symbols)); id++) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, id, &count);
        g_string_append(text, id ? " " : "");
        for (uint32_t i = 0; i < count; i++)
            g_string_append_printf(text, "%s%s", i ? ">" : "",
                                   get_function(symbols, &chain[i])->name);
    }
    return g_string_free(text, FALSE);
}

const HlPlace *expect_place(const HlSymbols *symbols, const char *suffix, HlPlaceOutcome outcome)
{
    uint32_t count = 0;
    const HlPlace *places = hl_symbols_get_places(symbols, 0, &count);
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *place = g_strdelimit(g_strdup(places[i].place), G_DIR_SEPARATOR_S, '/');
        if (places[i].outcome == outcome &&
            (g_str_has_suffix(place, suffix) || g_str_has_suffix(places[i].place, suffix)))
            return &places[i];
    }
    for (uint32_t i = 0; i < count; i++)
        g_test_message("%s: outcome %d", places[i].place, places[i].outcome);
    g_error("No place ending in %s has outcome %d", suffix, outcome);
}
