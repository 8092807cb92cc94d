/* Unwinding of generated ARM64 samples over fixtures/arm64.S, and how the binary is found for it.
 */
#include "binaries.h"
#include "perf-writer.h"
#include "spell.h"

#define BASE UINT64_C(0x5500000000)
#define JIT UINT64_C(0x6000000000)
#define STACK UINT64_C(0x7fffff0000)
#define SIGNED_48                                                                                  \
    UINT64_C(0x002d000000000000) /* signatures, where addresses have that many bits                \
                                  */
#define SIGNED_39 UINT64_C(0x003c5a8000000000)
#define RECORDED_PATH "/absent/lib.so"

enum {
    FP = 29,
    LR = 30,
    SP = 31,
    PC = 32,
    N_REGISTERS = 33,
};

static const Layout plain_file = {.attribute_size = 128};

/* Addresses in the process. The file is mapped whole. */
typedef struct {
    const char *build_id;
    uint64_t in_root; /* where calls return to */
    uint64_t in_framed;
    uint64_t in_frameless;
    uint64_t frameless;
    uint64_t leaf;
    uint64_t stub;
} Code;

static Code build(const char *section)
{
    run("mkdir -p root/absent; clang --target=aarch64-linux-gnu -march=armv8.3-a -nostdlib -shared "
        "-fuse-ld=lld -Wl,--build-id=sha1 -DSECTION=%s -o root" RECORDED_PATH
        " \"$FIXTURES/arm64.S\"",
        section);
    const char *name = "root" RECORDED_PATH;
    uint64_t root = BASE + find_section(name, ".text").offset;
    uint64_t framed = root + 2 * 4;
    uint64_t frameless = framed + 6 * 4;
    return (Code){describe_binary(name).build_id,
                  root + 4,
                  framed + 5 * 4,
                  frameless + 9 * 4,
                  frameless,
                  frameless + 11 * 4,
                  BASE + find_section(name, ".plt").offset + 32};
}

static Writer *start(const Code *code)
{
    Writer *writer = writer_new(&plain_file);
    writer_event(writer,
                 (Event){1, 0, 1, USUAL_FIELDS | HAS_REGISTERS | HAS_STACK_COPY,
                         .flags = HAS_TRAILERS, .registers = (UINT64_C(1) << N_REGISTERS) - 1});
    writer_architecture(writer, "aarch64");
    writer_map(writer,
               (Mapping){7, 0, BASE, 0x10000, 0, RECORDED_PATH, .build_id = code->build_id});
    writer_map(writer, (Mapping){7, 0, JIT, 0x1000, 0, "//anon"});
    return writer;
}

static void add_sample(Writer *writer, uint64_t pc, uint64_t lr, uint64_t fp, Words stack)
{
    uint64_t registers[N_REGISTERS] = {[FP] = fp, [LR] = lr, [SP] = STACK, [PC] = pc};
    writer_sample(writer, (Sample){0, 7, .time = 1, .ip = pc, .stack_bytes = stack.count * 8,
                                   .registers = {registers, N_REGISTERS}, .stack = stack});
}

/* One sample in the leaf, with `n_words` of its stack. */
static void add_deepest(Writer *writer, const Code *code, uint64_t signature, size_t n_words)
{
    const uint64_t stack[] = {0, 0, 0, code->in_framed | signature, STACK + 64, 0,
                              0, 0, 0, code->in_root | signature};
    add_sample(writer, code->leaf + 4, code->in_frameless, 1,
               (Words){stack, MIN(n_words, G_N_ELEMENTS(stack))});
}

static HlProfile *load_with(Writer *writer, HlLoadOptions options)
{
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    g_autofree char *trace = test_write_file("traces/perf.data", file->data, file->len);
    HlProfile *profile = hl_load_profile_with(test_registry(), trace, &options, NULL, NULL, NULL);
    g_assert_nonnull(profile);
    return profile;
}

static HlProfile *load(Writer *writer)
{
    return load_with(writer, (HlLoadOptions){(const char *const[]){path_of("root"), NULL}});
}

static char *spell_stacks(HlProfile *profile)
{
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(
        profile, test_registry(), (const char *const[]){path_of("root"), NULL}, true);
    hl_symbolizer_run(symbolizer, NULL);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    return test_walk_stacks(symbols, 0);
}

static void test_rules(const void *section)
{
    if (!need_tools("clang ld.lld readelf"))
        return;
    Code code = build(section);
    g_autoptr(Writer) writer = start(&code);
    add_deepest(writer, &code, 0, SIZE_MAX);
    add_deepest(writer, &code, SIGNED_48, SIZE_MAX);
    add_deepest(writer, &code, SIGNED_39, SIZE_MAX);

    /* With a signed link register: before it is saved, and after it is restored. */
    uint64_t lr = code.in_framed | SIGNED_48;
    add_sample(writer, code.frameless + 4, lr, STACK, WORDS(0, code.in_root));
    add_sample(writer, code.frameless + 6 * 4, lr, STACK, WORDS(0, code.in_root));

    add_sample(writer, code.stub, code.in_frameless + 4, 1,
               WORDS(0, lr, STACK + 32, 0, 0, code.in_root));
    /* JIT code with a frame record, which leaves its caller's sp unknown. */
    add_sample(writer, JIT, 0, STACK, WORDS(STACK + 32, lr, 0, 0, 0, code.in_root));
    g_autoptr(HlProfile) profile = load(writer);
    assert_spelled(spell_notes(profile), "");
    assert_spelled(spell_stacks(profile), "root;framed;[perf-7.map] 1\n"
                                          "root;framed;frameless 2\n"
                                          "root;framed;frameless;imported@plt 1\n"
                                          "root;framed;frameless;leaf 3\n");
}

static void test_cuts_are_counted_by_cause(void)
{
    if (!need_tools("clang ld.lld readelf"))
        return;
    Code code = build(".eh_frame");
    g_autoptr(Writer) writer = start(&code);
    writer_map(writer, (Mapping){7, 0, 0x1000, 0x1000, 0, "/absent/other.so"});
    add_deepest(writer, &code, 0, SIZE_MAX);
    add_deepest(writer, &code, 0, 9);
    add_deepest(writer, &code, 0, 9);
    add_sample(writer, code.leaf, 0x1234, STACK, WORDS(0, code.in_root));
    add_sample(writer, code.leaf, code.leaf + 4 * 3, 0, WORDS(0)); /* returns to itself */
    g_autoptr(HlProfile) profile = load(writer);
    assert_spelled(spell_stacks(profile), "[cut stack];[other.so];leaf 1\n"
                                          "[cut stack];framed;frameless;leaf 2\n"
                                          "[cut stack];leaf;leaf 1\n"
                                          "root;framed;frameless;leaf 1\n");
    const HlNote *note = test_find_note(profile, "cut-stacks");
    g_assert_cmpfloat(note->share, ==, 0.8);
    g_assert_cmpstr(note->cause, ==,
                    "2 stacks are larger than the part that perf copied. "
                    "1 stack cannot be unwound without a binary (other.so). "
                    "1 stack ends where no unwind rule or frame pointer leads on.");
    g_assert_nonnull(strstr(note->remedy, "--call-graph dwarf,"));
}

static bool finds_binary(const Code *code, HlLoadOptions options)
{
    g_autoptr(Writer) writer = start(code);
    add_deepest(writer, code, 0, SIZE_MAX);
    g_autoptr(HlProfile) profile = load_with(writer, options);
    bool is_missed = hl_profile_missed_binary(profile, 0);
    assert_spelled(spell_notes(profile), is_missed ? "cut-stacks" : "");
    g_assert_false(hl_profile_missed_binary(profile, 1));
    return !is_missed;
}

static void test_finding_the_binary(void)
{
    if (!need_tools("clang ld.lld readelf"))
        return;
    Code code = build(".eh_frame");
    const char *const root[] = {path_of("root"), NULL};
    g_assert_false(finds_binary(&code, (HlLoadOptions){0}));
    g_assert_true(finds_binary(&code, (HlLoadOptions){root}));
    g_assert_false(finds_binary(&code, (HlLoadOptions){root, .no_binaries = true}));

    run("mv root" RECORDED_PATH " renamed");
    HlLocatedFile located = {RECORDED_PATH, path_of("renamed")};
    g_assert_true(finds_binary(&code, (HlLoadOptions){NULL, &located, 1}));

    build(".debug_frame"); /* another build */
    g_assert_false(finds_binary(&code, (HlLoadOptions){root}));
    run("entry=root/root/.debug/.build-id/%.2s/%s; mkdir -p $entry; cp renamed $entry/elf",
        code.build_id, code.build_id + 2);
    g_assert_true(finds_binary(&code, (HlLoadOptions){root}));
}

static void test_damage(const void *section)
{
    if (!need_tools("clang ld.lld readelf"))
        return;
    Code code = build(section);
    Extent tables = find_section("root" RECORDED_PATH, section);
    g_autofree char *whole = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(path_of("root" RECORDED_PATH), &whole, &size, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const uint64_t likely[] = {0,
                               UINT64_MAX,
                               STACK,
                               STACK + 16,
                               JIT + 4,
                               code.in_framed,
                               code.in_frameless,
                               code.leaf + 8};
    for (int round = 0; round < (g_test_thorough() ? 5000 : 30); round++) {
        g_autofree uint8_t *damaged = g_memdup2(whole, size);
        bytes_mutate(random, damaged, tables.offset, tables.offset + tables.size);
        g_free(test_write_file("root" RECORDED_PATH, damaged, (gssize)size));
        g_autoptr(Writer) writer = start(&code);
        add_deepest(writer, &code, SIGNED_48, SIZE_MAX);
        for (int sample = 0; sample < 20; sample++) {
            uint64_t words[12];
            for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
                words[i] = likely[g_rand_int_range(random, 0, G_N_ELEMENTS(likely))];
            add_sample(writer, words[0], words[1], words[2],
                       (Words){words + 3, G_N_ELEMENTS(words) - 3});
        }
        g_autoptr(HlProfile) profile = load(writer);
        g_assert_cmpuint(count_samples(profile), ==, 21);
    }
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_data_func("/unwind/arm64/rules/eh-frame", ".eh_frame", test_rules);
    g_test_add_data_func("/unwind/arm64/rules/debug-frame", ".debug_frame", test_rules);
    g_test_add_func("/unwind/arm64/cuts", test_cuts_are_counted_by_cause);
    g_test_add_func("/unwind/arm64/finding", test_finding_the_binary);
    g_test_add_data_func("/unwind/arm64/damage/eh-frame", ".eh_frame", test_damage);
    g_test_add_data_func("/unwind/arm64/damage/debug-frame", ".debug_frame", test_damage);
    return g_test_run();
}
