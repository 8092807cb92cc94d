/* Binaries that have no PDB. */
#include "images.h"

/* A symbol's address from the image's base, by llvm-nm. */
static unsigned find_address(const char *symbol)
{
    g_autofree char *address =
        run_for_output("llvm-nm -P library.dll | sed -En 's/^_?%s . ([^ ]*).*/\\1/p'", symbol);
    g_assert_cmpstr(address, !=, "");
    return g_ascii_strtoull(address, NULL, 16) & 0xffff;
}

static char *list_library(void)
{
    g_autoptr(HlSymbols) symbols =
        look_up_code(describe_image("library.dll"), find_code("library.dll"));
    return list_functions(symbols);
}

static void test_coff_symbols(const void *processor)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_library(processor, "");
    g_autofree char *names = list_library();
    g_assert_cmpstr(names, ==,
                    "exported_caller hidden_caller hidden_leaf exported_leaf last local_caller");
    unsigned start = find_address("local_caller");
    assert_names(describe_image("library.dll"), test_folder(), "local_caller", start);
}

/* Unexported functions are told apart if the unwind table has them, and never take a name. */
static void test_exports(const void *processor)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_library(processor, "");
    unsigned leaf = find_address("hidden_leaf");
    g_autofree char *expected =
        g_str_equal(processor, "i686")
            ? g_strdup("exported_caller exported_leaf last")
            : g_strdup_printf("exported_caller [library.dll+0x%x] exported_leaf last "
                              "[library.dll+0x%x]",
                              find_address("hidden_caller"), find_address("local_caller"));
    build_library(processor, "-s");
    g_autofree char *names = list_library();
    g_assert_cmpstr(names, ==, expected);
    assert_names(describe_image("library.dll"), test_folder(), "[library.dll]", leaf);
}

/* MSVC chains the unwind information of a function's later parts to its first. GCC gives a split
 * part a symbol. */
static void test_split_functions(void)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    g_free(test_write_file("split.s",
                           ".text\n"
                           ".globl work, idle.cold\n"
                           "work: .skip 16; other: .skip 16; part: .skip 16; more: .skip 16\n"
                           "idle.cold: .skip 16\n"
                           ".section .xdata, \"dr\"\n"
                           "plain: .byte 1, 0, 0, 0\n"
                           "chained: .byte 0x21, 0, 1, 0, 0, 2, 0, 0; .rva work, other, plain\n"
                           "twice: .byte 0x21, 0, 0, 0; .rva part, more, chained\n"
                           ".section .pdata, \"dr\"\n"
                           ".rva work, other, plain, other, part, plain\n"
                           ".rva part, more, chained, more, idle.cold, twice\n",
                           -1));
    run("clang --target=x86_64-pc-windows-msvc -c split.s -o split.obj\n"
        "lld-link /dll /noentry /debug:symtab split.obj");
    assert_names(describe_image("split.dll"), test_folder(),
                 "work [split.dll+0x1010] work work idle", 0x100f, 0x1011, 0x1020, 0x103f, 0x1040);
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    const char *processors[] = {"x86_64", "i686", "aarch64"};
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++) {
        g_autofree char *coff = g_strconcat("/pe/coff-symbols/", processors[i], NULL);
        g_autofree char *exports = g_strconcat("/pe/exports/", processors[i], NULL);
        g_test_add_data_func(coff, processors[i], test_coff_symbols);
        g_test_add_data_func(exports, processors[i], test_exports);
    }
    g_test_add_func("/pe/split-functions", test_split_functions);
    return g_test_run();
}
