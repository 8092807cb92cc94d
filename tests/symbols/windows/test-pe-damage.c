/* Damaged PDBs and binaries must not crash or hang the reader. `-m thorough` tries many more. */
#include "images.h"

typedef struct {
    const char *processor;
    const char *file; /* the only one that is left to find */
} Target;

static GBytes *build(const Target *target, HlModule *module, Extent *code)
{
    bool is_pdb = g_str_has_suffix(target->file, ".pdb");
    if (is_pdb)
        build_program("program", target->processor, "-O2 -g");
    else
        build_library(target->processor, "");
    *module = describe_image(is_pdb ? "program.exe" : target->file);
    *code = find_code(is_pdb ? "program.exe" : target->file);
    run("rm -f program.exe");
    char *bytes = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path_of(target->file), &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

/* Most of both kinds of file is filler, so this aims near a byte that is not. */
static void damage(GRand *random, uint8_t *bytes, size_t size)
{
    static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff};
    size_t at = 0;
    do
        at = g_rand_int_range(random, 0, (int32_t)size - 8);
    while (bytes[at] == 0 || bytes[at] == 0xff || g_ascii_isalpha(bytes[at]));
    at += g_rand_int_range(random, 0, 4);
    if (g_rand_boolean(random))
        bytes[at] = (uint8_t)g_rand_int(random);
    else
        memset(bytes + at, extremes[g_rand_int_range(random, 0, sizeof extremes)],
               g_rand_int_range(random, 1, 5));
}

static void test_mutations(const void *data)
{
    const Target *target = data;
    if (!need_tools(LLVM_TOOLS))
        return;
    HlModule module;
    Extent code;
    g_autoptr(GBytes) original = build(target, &module, &code);
    size_t size = g_bytes_get_size(original);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(target->processor));
    int rounds = g_test_thorough() ? 5000 : 150;
    int n_loaded = 0;
    for (int round = 0; round < rounds; round++) {
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(original, NULL), size);
        for (int left = g_rand_int_range(random, 1, 12); left > 0; left--)
            damage(random, bytes, size);
        g_free(test_write_file(target->file, bytes, size));
        g_autoptr(HlSymbols) symbols = look_up_code(module, code);
        n_loaded += hl_symbols_get_state(symbols, 0) == HL_SYMBOLS_LOADED;
    }
    g_assert_cmpint(n_loaded, >, rounds / 2);
    g_assert_cmpint(n_loaded, <, rounds);
}

/* A download that was cut anywhere must be refused, or it would stay in the cache. */
static void test_cuts(const void *data)
{
    const Target *target = data;
    if (!need_tools(LLVM_TOOLS))
        return;
    HlModule module;
    Extent code;
    g_autoptr(GBytes) original = build(target, &module, &code);
    size_t size = g_bytes_get_size(original);
    const char *bytes = g_bytes_get_data(original, NULL);
    while (g_str_has_suffix(target->file, ".dll") && bytes[size - 1] == 0)
        size--; /* padding, which no header counts */
    for (size_t lost = 1; lost <= size; lost += 1 + MIN(lost, size / 100)) {
        g_free(test_write_file(target->file, bytes, size - lost));
        g_autoptr(HlSymbols) symbols = look_up(module, test_folder(), &code.address, 1);
        const char *reason = expect_place(symbols, target->file, HL_PLACE_UNUSABLE)->reason;
        g_assert_true(strstr(reason, "cut short") || size - lost < 256);
        g_assert_cmpint(hl_symbols_get_state(symbols, 0), ==, HL_SYMBOLS_MISSING);
    }
}

int main(int argc, char **argv)
{
    static const Target pdb = {"x86_64", "program.pdb"};
    static const Target x64 = {"x86_64", "library.dll"};
    static const Target arm64 = {"aarch64", "library.dll"};
    binaries_init(&argc, &argv);
    g_test_add_data_func("/damage/pdb", &pdb, test_mutations);
    g_test_add_data_func("/damage/x64", &x64, test_mutations);
    g_test_add_data_func("/damage/arm64", &arm64, test_mutations);
    g_test_add_data_func("/damage/cut-pdb", &pdb, test_cuts);
    g_test_add_data_func("/damage/cut-binary", &x64, test_cuts);
    return g_test_run();
}
