/* Inlined functions of one name, as real compilers describe them in DWARF and in a PDB. */
#include "windows/images.h"

#define SOURCE FIXTURES "/namesakes.cpp"

static uint32_t find_line(const char *comment)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(SOURCE, &text, NULL, NULL));
    uint32_t line = 1;
    for (const char *at = text, *end = strstr(text, comment); at < end; at++)
        line += *at == '\n';
    return line;
}

/* The one function that has code in `n_lines` lines from a comment on. */
static const HlFunction *find_owner(const HlSymbols *symbols, const char *comment, uint32_t n_lines)
{
    uint32_t first = find_line(comment);
    const HlFunction *owner = NULL;
    for (HlFrameId id = 0; id < hl_profile_count_frames(hl_symbols_get_profile(symbols)); id++) {
        uint32_t count = 0;
        const HlLocation *running = hl_symbols_get_chain(symbols, id, &count);
        running += count - 1;
        const HlFunction *function = get_function(symbols, running);
        if (running->line >= first && running->line < first + n_lines &&
            !g_str_equal(function->name, "mainCRTStartup")) {
            g_assert_true(!owner || owner == function);
            owner = function;
        }
    }
    g_assert_nonnull(owner);
    g_assert_cmpuint(owner->line, >=, first);
    g_assert_cmpuint(owner->line, <, first + n_lines);
    return owner;
}

static void check(const HlSymbols *symbols)
{
    const HlFunction *functions[] = {
        find_owner(symbols, "// step 1", 4), find_owner(symbols, "// step 2", 4),
        find_owner(symbols, "// lambda 1", 1), find_owner(symbols, "// lambda 2", 1)};
    g_assert_false(functions[0]->flags & HL_FUNCTION_INLINED);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        for (size_t k = 0; k < i; k++)
            g_assert_cmpstr(functions[i]->label, !=, functions[k]->label);
    }
}

static void test_dwarf(const void *compiler)
{
    if (!need_tools(compiler) || !need_tools("readelf"))
        return;
    run("%s -O2 -g -shared -fPIC -nostdlib -o library " SOURCE, (const char *)compiler);
    g_autoptr(HlSymbols) symbols =
        look_up_extent(describe_binary("library"), NULL, find_section("library", ".text"));
    check(symbols);
}

static void test_pdb(void)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    run("clang --target=x86_64-pc-windows-msvc -O2 -g -gcodeview -c -o program.obj " SOURCE " && "
        "echo 'int _fltused;' | clang --target=x86_64-pc-windows-msvc -x c -c -o float.obj - && "
        "lld-link /debug /nodefaultlib /entry:mainCRTStartup /subsystem:console program.obj "
        "float.obj /out:program.exe");
    g_autoptr(HlSymbols) symbols =
        look_up_code(describe_image("program.exe"), find_code("program.exe"));
    check(symbols);
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_data_func("/namesakes/gcc", "g++", test_dwarf);
    g_test_add_data_func("/namesakes/clang", "clang++", test_dwarf);
    g_test_add_func("/namesakes/pdb", test_pdb);
    return g_test_run();
}
