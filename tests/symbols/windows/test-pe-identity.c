/* Which files the Windows reader asks for, and which it takes. */
#include "images.h"

static const uint64_t first_function = 0x1000;

static HlSymbols *look_up_first(HlModule module)
{
    return look_up(module, test_folder(), &first_function, 1);
}

static uint32_t count_places(const HlSymbols *symbols, const char *suffix)
{
    uint32_t count = 0;
    const HlPlace *places = hl_symbols_get_places(symbols, 0, &count);
    uint32_t n_found = 0;
    for (uint32_t i = 0; i < count; i++)
        n_found += g_str_has_suffix(places[i].place, suffix);
    return n_found;
}

static void test_pdb_first(void)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_program("program", "x86_64", "-O2 -g");
    HlModule module = describe_image("program.exe");
    g_autoptr(HlSymbols) symbols = look_up_first(module);
    expect_place(symbols, "/program.pdb", HL_PLACE_USED);
    g_assert_cmpuint(count_places(symbols, ".exe"), ==, 0);
    g_assert_false(hl_symbols_wants_server(symbols, 0, HL_STORE_MICROSOFT));
    module.debug_path = NULL;
    assert_names(module, test_folder(), "shapes::total", first_function);
}

/* The binary is in a store, under its key, and the PDB beside it. */
static void test_by_way_of_binary(void)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_program("program", "x86_64", "-O2 -g");
    HlModule module = describe_image("program.exe");
    module.debug_id = module.debug_path = NULL;
    run("key=store/program.exe/%s; mkdir -p $key; mv program.exe program.pdb $key",
        module.build_id);
    assert_names(module, path_of("store"), "shapes::total", first_function);
}

static void assert_mismatch(const HlSymbols *symbols, const char *file, const char *actual,
                            const char *wanted)
{
    const char *reason = expect_place(symbols, file, HL_PLACE_MISMATCH)->reason;
    g_assert_nonnull(strstr(reason, actual));
    g_assert_nonnull(strstr(reason, wanted));
    g_assert_cmpint(hl_symbols_get_state(symbols, 0), ==, HL_SYMBOLS_MISMATCH);
    g_autofree char *names = spell_frames(symbols);
    g_assert_cmpstr(names, ==, "[program.exe]");
}

static void test_other_build(void)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_program("program", "x86_64", "-O2 -g");
    HlModule recorded = describe_image("program.exe");
    build_program("program", "x86_64", "-O1 -g");
    HlModule present = describe_image("program.exe");
    g_autoptr(HlSymbols) symbols = look_up_first(recorded);
    assert_mismatch(symbols, "/program.pdb", present.debug_id, recorded.debug_id);
    assert_mismatch(symbols, "/program.exe", present.build_id, recorded.build_id);

    /* Only the age differs, and the binary has the same time stamp and size. */
    g_autofree char *older = g_strdup_printf("%.32s2", present.debug_id);
    recorded.debug_id = older;
    recorded.build_id = present.build_id;
    g_autoptr(HlSymbols) aged = look_up_first(recorded);
    assert_mismatch(aged, "/program.pdb", present.debug_id, older);
    assert_mismatch(aged, "/program.exe", present.debug_id, older);
}

static void test_no_ids(void)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_program("program", "aarch64", "-O2 -g");
    HlModule module = {.path = "program.exe", .address_kind = HL_ADDRESS_RELATIVE};
    module.recorded_at = g_get_real_time() / G_USEC_PER_SEC + 60;
    assert_names(module, test_folder(), "shapes::total", first_function);
    module.architecture = "x86_64";
    assert_names(module, test_folder(), "[program.exe]", first_function);
    module.architecture = "arm64";
    module.recorded_at -= 3600;
    assert_names(module, test_folder(), "[program.exe]", first_function);
}

static void test_located_files(void)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_program("program", "x86_64", "-O2 -g");
    HlModule module = describe_image("program.exe");
    module.debug_id = module.debug_path = NULL;
    run("mv program.exe one; mv program.pdb two");
    g_autoptr(HlSymbols) missing = look_up_first(module);
    g_autoptr(HlSymbolizer) symbolizer =
        hl_symbolizer_new(hl_symbols_get_profile(missing), test_registry(), NULL, true);
    const char *orders[][2] = {{"one", "two"}, {"two", "one"}};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        hl_symbolizer_locate(symbolizer, 0, path_of(orders[i][0]));
        hl_symbolizer_locate(symbolizer, 0, path_of(orders[i][1]));
        hl_symbolizer_run(symbolizer, NULL);
        g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
        expect_place(symbols, "/one", HL_PLACE_USED);
        expect_place(symbols, "/two", HL_PLACE_USED);
        g_assert_cmpuint(count_places(symbols, ""), ==, 2);
    }
}

static void test_other_formats(void)
{
    const char *cases[][2] = {
        {"BSJB\1", "portable PDB"},
        {"Microsoft MSFZ Container\r\n\032ALD", "MSFZ"},
        {"Microsoft C/C++ program database 2.00\r\n\032JG", "Visual C++ 6"},
        {"<html>Sign in</html>", "not a PDB"},
        {"", "not a PDB"},
    };
    HlModule module = {.path = "a.dll",
                       .address_kind = HL_ADDRESS_RELATIVE,
                       .debug_id = "0123456789ABCDEF0123456789ABCDEF1"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_free(test_write_file("a.pdb", cases[i][0], -1));
        g_autoptr(HlSymbols) symbols = look_up_first(module);
        const char *reason = expect_place(symbols, "/a.pdb", HL_PLACE_UNUSABLE)->reason;
        g_assert_nonnull(strstr(reason, cases[i][1]));
    }
}

static void test_not_for_windows(void)
{
    HlModule module = {.path = "/absent/a.dll", .address_kind = HL_ADDRESS_ABSOLUTE};
    g_autoptr(HlSymbols) symbols = look_up_first(module);
    g_assert_cmpuint(count_places(symbols, ""), ==, 0);
    module.address_kind = HL_ADDRESS_RELATIVE;
    g_autoptr(HlSymbols) relative = look_up_first(module);
    g_assert_false(hl_symbols_wants_server(relative, 0, HL_STORE_MICROSOFT));
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_func("/identity/pdb-first", test_pdb_first);
    g_test_add_func("/identity/by-way-of-binary", test_by_way_of_binary);
    g_test_add_func("/identity/other-build", test_other_build);
    g_test_add_func("/identity/no-ids", test_no_ids);
    g_test_add_func("/identity/located-files", test_located_files);
    g_test_add_func("/identity/other-formats", test_other_formats);
    g_test_add_func("/identity/not-for-windows", test_not_for_windows);
    return g_test_run();
}
