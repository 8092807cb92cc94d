/* Names without DWARF: symbol tables, stubs and the bounds of stripped functions. */
#include "binaries.h"

static void assemble(const char *compiler, const char *source)
{
    g_free(test_write_file("code.s", source, -1));
    run("%s -shared -nostdlib -o code code.s", compiler);
}

static void test_aliases_and_sizes(void)
{
    if (!need_tools("gcc readelf"))
        return;
    assemble("gcc", ".macro function name, size\n"
                    ".type \\name, %function; .size \\name, \\size; \\name:\n"
                    ".endm\n"
                    ".text\n"
                    ".weak weak; function weak, 16; function _local, 16; .skip 16\n"
                    ".globl _global; function local, 16; function _global, 16; .skip 16\n"
                    "function __two, 16; function _one, 16; .skip 16\n"
                    "function short, 8; function longer, 8; .skip 16\n"
                    "function outer, 32; .skip 8; function inner, 8; .skip 16; label: .skip 8\n"
                    "sizeless: .skip 16\n");
    uint64_t at = find_section("code", ".text").offset;
    HlModule module = describe_binary("code");
    assert_names(module, NULL, "_local _global _one", at, at + 16, at + 32);
    assert_names(module, NULL, "longer [code]", at + 55, at + 56);
    assert_names(module, NULL, "outer inner outer outer", at + 64, at + 72, at + 80, at + 88);
    assert_names(module, NULL, "sizeless [code] [code]", at + 111, at + 112, UINT64_MAX);
}

/* Functions far apart and in no order. Each has a few local names, of which the longest wins unless
 * it has a global one too. Some names are longer than is read at once. */
static void test_many_aliases(void)
{
    enum {
        N_FUNCTIONS = 500,
        SPACING = 9000,
    };
    if (!need_tools("gcc readelf"))
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) source = g_string_new(NULL);
    g_string_printf(source, ".text; .Lstart: .skip %d\n", N_FUNCTIONS * SPACING);
    g_auto(GStrv) expected = g_new0(char *, N_FUNCTIONS + 1);
    for (int i = 0; i < 5 * N_FUNCTIONS; i++) {
        int at = i < N_FUNCTIONS ? i * 7 % N_FUNCTIONS : g_rand_int_range(random, 0, N_FUNCTIONS);
        bool is_global = i < N_FUNCTIONS && at % 3 == 0;
        g_autofree char *name =
            g_strdup_printf("f%0*d", g_rand_int_range(random, 2, 240) * 5 + i / N_FUNCTIONS, i);
        g_string_append_printf(source,
                               ".%s %s; .type %s, %%function; %s = .Lstart + %d; .size %s, 8\n",
                               is_global ? "globl" : "local", name, name, name, at * SPACING, name);
        if (!expected[at] || (at % 3 != 0 && strlen(name) > strlen(expected[at]))) {
            g_free(expected[at]);
            expected[at] = g_steal_pointer(&name);
        }
    }
    assemble("gcc", source->str);
    uint64_t offsets[N_FUNCTIONS] = {find_section("code", ".text").offset + 7};
    for (int i = 1; i < N_FUNCTIONS; i++)
        offsets[i] = offsets[i - 1] + SPACING;
    g_autoptr(HlSymbols) symbols = look_up(describe_binary("code"), NULL, offsets, N_FUNCTIONS);
    g_autofree char *names = spell_frames(symbols);
    g_autofree char *expected_names = g_strjoinv(" ", expected);
    g_assert_cmpstr(names, ==, expected_names);
}

static void test_thumb(void)
{
    if (!need_tools("clang ld.lld readelf"))
        return;
    assemble("clang --target=armv7-linux-gnueabihf -fuse-ld=lld",
             ".thumb\n"
             ".type first, %function; first: nop; bx lr; .size first, 4\n"
             ".type second, %function; second: bx lr; .size second, 2\n");
    uint64_t at = find_section("code", ".text").offset;
    assert_names(describe_binary("code"), NULL, "first first second", at, at + 2, at + 4);
}

typedef struct {
    const char *tools;
    const char *command;
    const char *disassembler;
} StubBuild;

/* Disassemblers label stubs too. They print "0000000000001030 <puts@plt>:". */
static void test_stubs(const void *data)
{
    const StubBuild *build = data;
    if (!need_tools("readelf") || !need_tools(build->tools) || !need_tools(build->disassembler))
        return;
    g_free(test_write_file("calls.c",
                           "int first(void), second(void), third(void);\n"
                           "void *get(void) { return third; }\n"
                           "int call(void) { return second() + first() + third(); }\n",
                           -1));
    run("%s -shared -fPIC -nostdlib -o code calls.c", build->command);
    Extent text = find_section("code", ".text");
    const char *names[] = {"first@plt", "second@plt", "third@plt"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *label =
            run_for_output("%s -d code | grep '<%s>:'", build->disassembler, names[i]);
        assert_names(describe_binary("code"), NULL, names[i],
                     g_ascii_strtoull(label, NULL, 16) - text.address + text.offset + 4);
    }
}

static void test_stripped(void)
{
    if (!need_tools("gcc readelf"))
        return;
    run("gcc -O2 -no-pie -rdynamic -o full " C_SOURCES "; strip -o program full");
    Extent churn = find_symbol("full", "churn");
    g_autofree char *expected = g_strdup_printf("digest [program+0x%x] [program+0x%x]",
                                                (unsigned)churn.offset, (unsigned)churn.offset);
    assert_names(describe_binary("program"), NULL, expected, find_symbol("full", "digest").offset,
                 churn.offset, churn.offset + churn.size - 1);
}

/* lld lists only the first of two frame entries with one address in .eh_frame_hdr. */
static void test_bounds_after_empty_function(void)
{
    if (!need_tools("clang ld.lld readelf"))
        return;
    assemble("clang -fuse-ld=lld", ".text; .cfi_startproc; .cfi_endproc\n"
                                   ".cfi_startproc; .skip 16; .cfi_endproc; .skip 16\n");
    uint64_t at = find_section("code", ".text").offset;
    g_autofree char *expected = g_strdup_printf("[code+0x%x] [code]", (unsigned)at);
    assert_names(describe_binary("code"), NULL, expected, at + 15, at + 16);
}

static void test_debugdata(void)
{
    if (!need_tools("gcc readelf xz"))
        return;
    run("gcc -O2 -rdynamic -o full " C_SOURCES "; objcopy --only-keep-debug full mini;"
        "objcopy -S --keep-symbol=churn mini; xz mini; strip -o program full;"
        "objcopy --add-section .gnu_debugdata=mini.xz program");
    assert_names(describe_binary("program"), NULL, "churn digest",
                 find_symbol("full", "churn").offset, find_symbol("full", "digest").offset);
}

static void test_relative_addresses(void)
{
    if (!need_tools("gcc readelf"))
        return;
    run("gcc -O2 -no-pie -Wl,-Ttext-segment=0x700000,--section-start=.text=0x900000 -o "
        "program " C_SOURCES);
    HlModule module = describe_binary("program");
    Extent churn = find_symbol("program", "churn");
    assert_names(module, NULL, "churn", churn.offset);
    module.address_kind = HL_ADDRESS_RELATIVE;
    assert_names(module, NULL, "churn", churn.address - 0x700000);
}

int main(int argc, char **argv)
{
    static const StubBuild gnu = {"gcc", "gcc", "objdump"};
    static const StubBuild lld = {"clang ld.lld", "clang -fuse-ld=lld", "llvm-objdump"};
    static const StubBuild arm64 = {"clang ld.lld", "clang --target=aarch64-linux-gnu -fuse-ld=lld",
                                    "llvm-objdump"};
    binaries_init(&argc, &argv);
    g_test_add_func("/elf-symbols/aliases-and-sizes", test_aliases_and_sizes);
    g_test_add_func("/elf-symbols/many-aliases", test_many_aliases);
    g_test_add_func("/elf-symbols/thumb", test_thumb);
    g_test_add_data_func("/elf-symbols/stubs/gnu", &gnu, test_stubs);
    g_test_add_data_func("/elf-symbols/stubs/lld", &lld, test_stubs);
    g_test_add_data_func("/elf-symbols/stubs/arm64", &arm64, test_stubs);
#ifdef __x86_64__
    static const StubBuild ibt = {"gcc", "gcc -fcf-protection -Wl,-z,ibtplt", "objdump"};
    static const StubBuild x86 = {"clang ld.lld", "clang -m32 -fuse-ld=lld", "llvm-objdump"};
    g_test_add_data_func("/elf-symbols/stubs/ibt", &ibt, test_stubs);
    g_test_add_data_func("/elf-symbols/stubs/x86", &x86, test_stubs);
#endif
    g_test_add_func("/elf-symbols/stripped", test_stripped);
    g_test_add_func("/elf-symbols/empty-function", test_bounds_after_empty_function);
    g_test_add_func("/elf-symbols/debugdata", test_debugdata);
    g_test_add_func("/elf-symbols/relative-addresses", test_relative_addresses);
    return g_test_run();
}
