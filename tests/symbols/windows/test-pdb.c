/* PDBs that clang and lld-link make. */
#include "images.h"

/* For each address, its lines of output: a name and then a place for each link, innermost first. */
static GPtrArray *ask_llvm(const char *binary, Extent code)
{
    g_autofree char *output =
        run_for_output("seq %u %u | llvm-symbolizer --obj=%s --relative-address --functions=short |"
                       "sed 's/:[0-9]*$//; s/`anonymous namespace./(anonymous namespace)/'",
                       (unsigned)code.address, (unsigned)(code.address + code.size - 1), binary);
    g_auto(GStrv) texts = g_strsplit(output, "\n\n", -1);
    GPtrArray *answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (uint64_t i = 0; i < code.size; i++)
        g_ptr_array_add(answers, g_strsplit(texts[i], "\n", -1));
    return answers;
}

static void compare_name(const char *ours, const char *theirs)
{
    bool has_own_arguments = g_str_has_prefix(theirs, ours) && theirs[strlen(ours)] == '<' &&
                             g_str_has_suffix(theirs, ">");
    if (!has_own_arguments)
        g_assert_cmpstr(ours, ==, theirs);
}

static const char *get_from_end(GStrv answer, guint distance)
{
    return answer[g_strv_length(answer) - distance];
}

/* Of two rows at a function's first byte, llvm-symbolizer takes the one that has no code. The
 * other shows from the second byte on. */
static void compare_outer_place(const char *ours, GStrv *answers, HlFrameId frame)
{
    bool is_first_byte =
        frame == 0 || g_str_equal(get_from_end(answers[frame - 1], 1), "??:0") ||
        !g_str_equal(get_from_end(answers[frame - 1], 2), get_from_end(answers[frame], 2));
    if (!is_first_byte || !g_str_equal(ours, get_from_end(answers[frame + 1], 1)))
        g_assert_cmpstr(ours, ==, get_from_end(answers[frame], 1));
}

/* llvm-symbolizer 14 is often a row ahead in a PDB's inlined code, so there the line is taken from
 * the same code's DWARF, wherever that has one. */
static void compare_chain(const HlSymbols *symbols, HlFrameId frame, GStrv *answers,
                          GStrv from_dwarf)
{
    GStrv from_pdb = answers[frame];
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(symbols, frame, &count);
    g_assert_cmpuint(2 * count, ==, g_strv_length(from_pdb));
    if (g_str_equal(from_pdb[1], "??:0")) { /* padding, which it gives to the function before */
        g_assert_true(get_function(symbols, chain)->flags & HL_FUNCTION_UNNAMED);
        return;
    }
    bool has_dwarf =
        g_strv_length(from_dwarf) == 2 * count && !g_str_has_suffix(from_dwarf[1], ":0");
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *place = g_strdup_printf("%s:%u", chain[i].file, chain[i].line);
        compare_name(get_function(symbols, &chain[i])->name, get_from_end(from_pdb, 2 * i + 2));
        if (i == 0)
            compare_outer_place(place, answers, frame);
        else
            g_assert_cmpstr(place, ==, get_from_end(has_dwarf ? from_dwarf : from_pdb, 2 * i + 1));
    }
}

static void test_like_llvm(const void *processor)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_program("program", processor, "-O2 -g -gdwarf");
    run("lld-link /debug:dwarf /opt:noref,noicf /nodefaultlib /entry:mainCRTStartup "
        "/subsystem:console /ignore:longsections program.obj /out:dwarf.exe");
    Extent code = find_code("program.exe");
    g_assert_cmpuint(find_code("dwarf.exe").size, ==, code.size);
    g_autoptr(GPtrArray) from_pdb = ask_llvm("program.exe", code);
    g_autoptr(GPtrArray) from_dwarf = ask_llvm("dwarf.exe", code);
    HlModule module = describe_image("program.exe");
    run("rm program.exe");

    g_autoptr(HlSymbols) symbols = look_up_code(module, code);
    for (HlFrameId frame = 0; frame < code.size; frame++)
        compare_chain(symbols, frame, (GStrv *)from_pdb->pdata, from_dwarf->pdata[frame]);
    g_autofree char *names = spell_frames(symbols);
    g_assert_nonnull(strstr(names, "churn>mix"));
    g_assert_nonnull(strstr(names,
                            "shapes::total>shapes::Square<int>::operator<>shapes::Square<int>"
                            "::area>shapes::(anonymous namespace)::Ruler::measure"));
}

/* Without -g the linker knows only decorated names, and the PDB only public symbols. */
static void test_publics_like_procedures(const void *processor)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_program("full", processor, "-O2 -g");
    build_program("bare", processor, "-O2");
    Extent code = find_code("full.exe");
    g_autoptr(HlSymbols) full = look_up_code(describe_image("full.exe"), code);
    g_autoptr(HlSymbols) bare = look_up_code(describe_image("bare.exe"), code);
    g_autofree char *from_procedures = list_functions(full);
    g_autofree char *from_publics = list_functions(bare);
    g_assert_cmpstr(from_publics, ==, from_procedures);
    g_assert_true(g_str_has_prefix(from_publics, "shapes::total churn hurry glide "));
}

static const HlFunction *find_function(const HlSymbols *symbols, const char *name)
{
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(symbols); id++) {
        if (g_str_equal(hl_symbols_get_function(symbols, id)->name, name))
            return hl_symbols_get_function(symbols, id);
    }
    g_error("No function is called %s", name);
}

static void test_definitions_and_checksums(void)
{
    if (!need_tools(LLVM_TOOLS))
        return;
    build_program("program", "x86_64", "-O2 -g");
    g_autoptr(HlSymbols) symbols =
        look_up_code(describe_image("program.exe"), find_code("program.exe"));
    /* Its inlined copies and the ordinary one are one function. */
    g_assert_false(find_function(symbols, "shapes::twice")->flags & HL_FUNCTION_INLINED);

    const char *cases[][3] = {{"rotate", FIXTURES "/mix.h", "unsigned rotate("},
                              {"shapes::total", FIXTURES "/windows.cpp", "int total("}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const HlFunction *function = find_function(symbols, cases[i][0]);
        g_assert_cmpstr(function->file, ==, cases[i][1]);
        g_autofree char *text = NULL;
        g_assert_true(g_file_get_contents(function->file, &text, NULL, NULL));
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        g_autofree char *opening =
            g_strconcat(lines[function->line - 2], lines[function->line - 1], NULL);
        g_assert_nonnull(strstr(opening, cases[i][2]));

        GChecksumType type = G_CHECKSUM_SHA512;
        const char *recorded = hl_symbols_get_checksum(symbols, 0, function->file, &type);
        g_autofree char *actual = g_compute_checksum_for_string(type, text, -1);
        g_assert_cmpstr(recorded, ==, actual);
    }
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    const char *processors[] = {"x86_64", "i686", "aarch64"};
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++) {
        g_autofree char *like_llvm = g_strconcat("/pdb/like-llvm/", processors[i], NULL);
        g_autofree char *publics = g_strconcat("/pdb/publics/", processors[i], NULL);
        g_test_add_data_func(like_llvm, processors[i], test_like_llvm);
        g_test_add_data_func(publics, processors[i], test_publics_like_procedures);
    }
    g_test_add_func("/pdb/definitions-and-checksums", test_definitions_and_checksums);
    return g_test_run();
}
