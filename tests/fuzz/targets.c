/* The list of targets, and those that read no trace. */
#include "fuzz.h"
#include "layout/layout.h"
#include "lookup.h"
#include "srcsrv.h"
#include "symbols/demangle.h"
#include "xpress.h"

#include <hotloupe-host/query.h>

static const uint64_t addresses[] = {0, 0x10, 0x1ff, 0x1000, 0x101f, 0x4000, 0x7f000000200f};

static bool has_names(HlModule module, const char *place, const uint8_t *data, size_t size)
{
    g_free(test_write_file(place, data, (gssize)size));
    g_autoptr(HlSymbols) symbols =
        look_up(module, test_folder(), addresses, G_N_ELEMENTS(addresses));
    return hl_symbols_get_state(symbols, 0) == HL_SYMBOLS_LOADED;
}

static bool fuzz_kallsyms(const char *name, const uint8_t *data, size_t size)
{
    HlModule kernel = {.path = "[kernel.kallsyms]",
                       .kind = HL_MODULE_KERNEL,
                       .address_kind = HL_ADDRESS_RELATIVE,
                       .anchor = "_text",
                       .build_id = "00112233"};
    return has_names(kernel, ".build-id/00/112233/kallsyms", data, size);
}

static bool fuzz_perf_map(const char *name, const uint8_t *data, size_t size)
{
    HlModule jit = {
        .path = "/absent/perf-42.map", .kind = HL_MODULE_JIT, .address_kind = HL_ADDRESS_ABSOLUTE};
    return has_names(jit, "perf-42.map", data, size);
}

static bool fuzz_msvc_names(const char *name, const uint8_t *data, size_t size)
{
    g_autofree char *mangled = g_strndup((const char *)data, size);
    g_autofree char *readable = mangled && *mangled == '?' ? hl_demangle_msvc(mangled) : NULL;
    return readable != NULL;
}

static bool fuzz_srcsrv(const char *name, const uint8_t *data, size_t size)
{
    Srcsrv *srcsrv = srcsrv_new((HlCursor){.at = data, .left = size});
    g_autofree char *target = srcsrv ? srcsrv_dup_target(srcsrv, "c:\\a.c") : NULL;
    g_clear_pointer(&srcsrv, srcsrv_free);
    return target != NULL;
}

/* The same importer reads programs, but mutation would hardly lead from one format to the other. */
static bool fuzz_pdb(const char *name, const uint8_t *data, size_t size)
{
    return fuzz_importer("pe", data, size);
}

/* The input is either kind of PDB, with the id below, or an assembly that embeds its own. */
static bool fuzz_managed_pdb(const char *name, const uint8_t *data, size_t size)
{
    bool is_assembly = size >= 2 && memcmp(data, "MZ", 2) == 0;
    HlModule module = {.path = is_assembly ? "/absent/managed" : "/absent/a.dll",
                       .debug_path = "managed",
                       .debug_id = is_assembly ? NULL : "414141414141414141414141414141411"};
    uint64_t places[48];
    for (uint64_t i = 0; i < G_N_ELEMENTS(places); i++)
        places[i] = (0x06000001 + i / 2) << 32 | i % 2 * 20;
    g_free(test_write_file("managed", data, (gssize)size));
    g_autoptr(HlSymbols) symbols = look_up_il(module, test_folder(), places, G_N_ELEMENTS(places));
    uint32_t count = 0;
    return hl_symbols_get_chain(symbols, 0, &count)->line > 0;
}

/* The first two bytes give the size that the rest must expand to. */
static bool fuzz_xpress(const char *name, const uint8_t *data, size_t size)
{
    if (size < 2)
        return false;
    size_t wanted = data[0] | data[1] << 8;
    g_autofree uint8_t *output = g_malloc(MAX(wanted, 1));
    return etl_xpress_expand(data + 2, size - 2, output, wanted);
}

/* The text is tried in each kind of step that has a pattern, and as a search. */
static bool fuzz_patterns(const char *name, const uint8_t *data, size_t size)
{
    static HlSnapshot *whole;
    if (!whole) {
        g_autoptr(HlProfile) profile =
            test_load("app 1/1 1.0: 1 cpu-clock:\n"
                      "\t10 aaaaaaaaaaaaaaaaaaaaaaaa+0x1 (/absent/libc.so.6)\n"
                      "\t20 ns::Größe<int>::load(char*)+0x1 (/absent/game/app)\n"
                      "\t30 main+0x1 (/absent/game/app)\n\n",
                      -1, NULL);
        g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
        whole = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
    }
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_autoptr(HlSymbols) symbols =
        test_symbolize((HlProfile *)hl_snapshot_get_profile(whole), false);
    g_autoptr(GRegex) search = hl_search_new(text, true, NULL);
    g_autoptr(GPtrArray) none = hl_filter_new();
    bool is_used = false;
    for (HlStepKind kind = HL_STEP_INCLUDE; kind <= HL_STEP_GROUP; kind++) {
        HlStep step = {sizeof step, kind, .pattern = text};
        if (!hl_step_check(&step, NULL))
            continue;
        g_autoptr(GPtrArray) filter = hl_filter_replace(none, 0, &step);
        g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(
            &(HlQuery){symbols, .filter = filter, .search = search}, NULL, NULL, NULL);
        is_used |= snapshot != NULL;
    }
    return is_used;
}

/* A layout, a zero, and an event's bytes. */
static bool fuzz_event_layout(const char *name, const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    HlCursor bytes = hl_cursor(data, size);
    hl_cursor_take(&bytes, MIN(size, strlen(text) + 1));
    g_autoptr(HlLayout) layout = hl_layout_new(text, size % 2 ? 4 : 8);
    g_autoptr(HlEventReader) reader = hl_event_reader_new();
    uint32_t count = 0;
    const HlValue *values = hl_event_reader_decode(reader, layout, bytes, &count);
    for (uint32_t i = 0; i < count; i++)
        g_assert_true(g_utf8_validate(values[i].key, -1, NULL) &&
                      g_utf8_validate(values[i].text, -1, NULL));
    return count > 0;
}

/* As GSettings spells it. */
static bool fuzz_layout(const char *name, const uint8_t *data, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_autoptr(GVariant) stored = g_variant_parse(G_VARIANT_TYPE_VARDICT, text, NULL, NULL, NULL);
    g_autoptr(GuiLayout) layout = stored ? gui_layout_read(stored) : NULL;
    if (!layout)
        return false;
    gui_layout_place(layout, 1600, 900, 200);
    gui_layout_place(layout, 1, 1, 200);
    g_autoptr(GVariant) written = g_variant_ref_sink(gui_layout_write(layout));
    g_autoptr(GuiLayout) again = gui_layout_read(written);
    g_assert_nonnull(again);
    return true;
}

const GArray *fuzz_list_targets(void)
{
    static const FuzzTarget others[] = {
        {"containers", fuzz_containers},
        {"event-info", fuzz_description},
        {"event-layout", fuzz_event_layout},
        {"manifest", fuzz_description},
        {"jitdump", fuzz_jitdump},
        {"layout", fuzz_layout},
        {"msvc-names", fuzz_msvc_names},
        {"patterns", fuzz_patterns},
        {"pdb", fuzz_pdb},
        {"perf-map", fuzz_perf_map},
        {"saved-content", fuzz_saved_content},
        {"saved-content-2", fuzz_saved_content},
        {"pieces", fuzz_pieces},
        {"srcsrv", fuzz_srcsrv},
        {"xpress", fuzz_xpress},
        {"managed-pdb", fuzz_managed_pdb},
#ifdef FUZZ_MARKDOWN
        {"markdown", fuzz_markdown},
#endif
    };
    static const FuzzTarget with_elf[] = {{"kallsyms", fuzz_kallsyms}, {"unwind", fuzz_unwind}};
    static GArray *targets;
    if (targets)
        return targets;
    targets = g_array_new(FALSE, FALSE, sizeof(FuzzTarget));
    const GPtrArray *importers = hl_registry_get_components(test_registry(), HL_COMPONENT_IMPORTER);
    for (guint i = 0; i < importers->len; i++)
        g_array_append_vals(
            targets, &(FuzzTarget){((HlComponent *)importers->pdata[i])->id, fuzz_importer}, 1);
    g_array_append_vals(targets, others, G_N_ELEMENTS(others));
    if (hl_registry_find(test_registry(), HL_COMPONENT_IMPORTER, "elf"))
        g_array_append_vals(targets, with_elf, G_N_ELEMENTS(with_elf));
    return targets;
}
