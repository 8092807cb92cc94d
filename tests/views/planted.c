/* See planted.h. */
#include "planted.h"

static char *labels; /* as nm lists them */

uint64_t find_label(const char *label)
{
    g_autofree char *start = g_strdup_printf("\n.L%s t ", label);
    const char *found = strstr(labels, start);
    g_assert_nonnull(found);
    return g_ascii_strtoull(found + strlen(start), NULL, 16);
}

static bool build(const char *assembly)
{
    if (!need_tools("cc nm objcopy readelf"))
        return false;
    g_autofree char *machine = run_for_output("cc -dumpmachine");
    if (!g_str_has_prefix(machine, "x86_64")) {
        g_test_skip("The compiler is not for x86-64");
        return false;
    }
    g_autofree char *text = g_strconcat(".intel_syntax noprefix\n.text\n", assembly,
                                        "\n.section .note.GNU-stack,\"\",@progbits\n", NULL);
    g_mkdir_with_parents(test_folder(), 0700);
    g_assert_true(g_file_set_contents(path_of("planted.s"), text, -1, NULL));
    run("cc -shared -nostdlib -Wa,-L -Wl,--discard-none,--build-id -o labelled.so planted.s;"
        "objcopy --discard-locals labelled.so planted.so");
    g_free(labels);
    labels = run_for_output("echo; nm -P labelled.so");
    return true;
}

HlAnalysis *analyze_planted(const char *assembly, const Plant *plants)
{
    if (!build(assembly))
        return NULL;
    Extent text = find_section("planted.so", ".text");
    HlModule module = describe_binary("planted.so");
    module.size = sizeof module;
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    hl_builder_add_thread(builder, hl_builder_add_process(builder, 1, 0), 1, 0);
    HlFrame frame = {.size = sizeof frame,
                     .module = hl_builder_add_module(builder, &module),
                     .flags = HL_FRAME_HAS_ADDRESS};
    for (int64_t i = 0; plants[i].label; i++) {
        const char *names[] = {plants[i].caller, plants[i].label};
        HlFrameId ids[2];
        uint32_t count = 0;
        for (size_t k = plants[i].caller ? 0 : 1; k < 2; k++) {
            frame.address = find_label(names[k]) - text.address + text.offset;
            ids[count++] = hl_builder_add_frame(builder, &frame);
        }
        HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, ids, count, HL_ROOT_FIRST);
        hl_builder_add_sample(builder, 0, i * 1000000, 0, HL_CPU_UNKNOWN, stack, plants[i].weight);
    }
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, true);
    g_autoptr(HlSnapshot) snapshot =
        hl_snapshot_new(&(HlQuery){.symbols = symbols}, NULL, NULL, NULL);
    return hl_analysis_new(snapshot);
}

void select_named(HlAnalysis *analysis, const char *name)
{
    HlFunctionId function = hl_snapshot_find_function(hl_analysis_get_snapshot(analysis), name);
    g_assert_cmpuint(function, !=, HL_NONE);
    hl_analysis_select_function(analysis, function);
}

void append_random_function(GString *assembly, const char *name, int n_blocks, double wildness,
                            GRand *random)
{
    int headers[10];
    size_t depth = 0;
    g_string_append_printf(assembly, ".type %s, @function\n%s:\n", name, name);
    for (int block = 0; block < n_blocks; block++) {
        g_string_append_printf(assembly, ".L%s_%d:\n", name, block);
        for (int i = g_rand_int_range(random, 2, 7); i > 0; i--)
            g_string_append_printf(assembly, "add rax, [rdi + %d]\n", 8 * block + i);
        int choice = g_rand_int_range(random, 0, 20);
        int target = block + g_rand_int_range(random, 1, 4);
        if (choice < 4 && depth < G_N_ELEMENTS(headers))
            headers[depth++] = block;
        if (g_rand_double(random) < wildness)
            target = g_rand_int_range(random, 0, n_blocks);
        else if (choice >= 15 && depth > 0)
            target = headers[--depth];
        else if (choice == 14)
            target = n_blocks;
        else if (choice > 8 || choice < 4)
            target = block + 1;
        g_string_append_printf(assembly, "%s .L%s_%d\n",
                               g_rand_double(random) < wildness ? "jmp" : "jne", name,
                               MIN(target, n_blocks));
    }
    g_string_append_printf(assembly, ".L%s_%d: ret\n.size %s, . - %s\n", name, n_blocks, name,
                           name);
}
