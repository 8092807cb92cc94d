/* Damaged binaries must not crash or hang the reader. `-m thorough` tries many more. */
#include "binaries.h"

static void damage(GRand *random, uint8_t *bytes, Extent extent)
{
    static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff};
    for (int left = g_rand_int_range(random, 1, 6); left > 0; left--) {
        uint64_t at = g_rand_int_range(random, 0, (int32_t)extent.size);
        if (g_rand_boolean(random))
            bytes[extent.offset + at] = (uint8_t)g_rand_int(random);
        else
            memset(bytes + extent.offset + at,
                   extremes[g_rand_int_range(random, 0, sizeof extremes)],
                   MIN(extent.size - at, 1U << left >> 1));
    }
}

static void test_mutations(const void *data)
{
    const char *compiler = data;
    g_autofree char *tool = g_strndup(compiler, strcspn(compiler, " "));
    if (!need_tools("readelf") || !need_tools(tool))
        return;
    run("%s -O2 -o program", compiler);
    HlModule module = describe_binary("program");
    module.build_id = NULL;
    g_autofree char *original = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(module.path, &original, &size, NULL));

    /* The headers at both ends, and then the sections that are read. */
    Extent targets[16] = {{.size = 1024}, {.offset = size - 2048, .size = 2048}};
    const char *sections[] = {".debug_info",   ".debug_abbrev", ".debug_line", ".debug_r[a-z]*",
                              ".debug_str",    ".symtab",       ".eh_frame",   ".rela.plt",
                              ".eh_frame_hdr", ".strtab"};
    int n_targets = 2;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        targets[n_targets++] = find_section("program", sections[i]);

    Extent text = find_section("program", ".text");
    uint64_t offsets[200];
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++)
        offsets[i] = text.offset - 64 + i * MIN(text.size / G_N_ELEMENTS(offsets) + 1, 7);

    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(tool));
    int rounds = g_test_thorough() ? 20000 : 300;
    int n_loaded = 0;
    for (int round = 0; round < rounds; round++) {
        g_autofree uint8_t *bytes = g_memdup2(original, size);
        damage(random, bytes, targets[round % n_targets]);
        g_assert_true(g_file_set_contents_full(module.path, (char *)bytes, (gssize)size,
                                               G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        g_autoptr(HlSymbols) symbols = look_up(module, NULL, offsets, G_N_ELEMENTS(offsets));
        if (hl_symbols_get_state(symbols, 0) == HL_SYMBOLS_LOADED)
            n_loaded++;
        else
            g_assert_nonnull(expect_place(symbols, "/program", HL_PLACE_UNUSABLE)->reason);
    }
    g_assert_cmpint(n_loaded, >, rounds / 2);
}

/* A function inlined into itself 200,000 deep, whose name is to be found by way of itself. */
static void test_endless_nesting(void)
{
    if (!need_tools("gcc readelf"))
        return;
    g_free(test_write_file("deep.s",
                           ".text; spin: .skip 16\n"
                           ".section .debug_abbrev\n"
                           ".byte 1, 0x11, 1, 0x11, 1, 0x12, 0x0b, 0, 0\n" /* unit */
                           ".byte 2, 0x2e, 1, 0x11, 1, 0x12, 0x0b, 0, 0\n" /* function */
                           ".byte 3, 0x1d, 1, 0x11, 1, 0x12, 0x0b, 3, 8, 0x31, 0x13, 0, 0, 0\n"
                           ".section .debug_info\n"
                           "0: .long 9f - 1f; 1: .short 4; .long 0; .byte 8\n"
                           ".byte 1; .quad spin; .byte 16\n"
                           ".byte 2; .quad spin; .byte 16\n"
                           "2: .rept 200000\n"
                           ".byte 3; .quad spin; .byte 16; .asciz \"f\"; .long 2b - 0b\n"
                           ".endr\n"
                           ".skip 200002; 9:\n",
                           -1));
    run("gcc -shared -nostdlib -o deep deep.s");
    uint64_t offset = find_section("deep", ".text").offset;
    g_autoptr(HlSymbols) symbols = look_up(describe_binary("deep"), NULL, &offset, 1);
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(symbols, 0, &count);
    g_assert_cmpstr(get_function(symbols, chain)->name, ==, "spin");
    g_assert_cmpuint(count, ==, 256);
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_data_func("/damage/gcc", "gcc -gdwarf-4 " C_SOURCES, test_mutations);
    g_test_add_data_func("/damage/compressed", "gcc -g -gz " C_SOURCES, test_mutations);
    g_test_add_data_func("/damage/g++", "g++ -gdwarf-5 $FIXTURES/shapes.cpp", test_mutations);
    g_test_add_data_func("/damage/clang", "clang -gdwarf-5 -ffunction-sections " C_SOURCES,
                         test_mutations);
    g_test_add_func("/damage/endless-nesting", test_endless_nesting);
    return g_test_run();
}
