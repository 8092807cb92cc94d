/* Records fixtures/frames.c with --call-graph dwarf, and holds every stack against `perf script`.
 * Skipped where perf cannot record. */
#include "binaries.h"
#include "spell.h"

#define PERF "HOME=$PWD perf "
#define RECORD                                                                                     \
    PERF "record -q --no-bpf-event -e cpu-clock:u -F 4000 --call-graph dwarf -o perf.data "

/* Holds the whole recording, so that nothing is lost however late perf gets to run. */
#define LARGE_BUFFER "-m 8M "

static bool record(const char *flags)
{
    if (!need_tools("gcc perf ld.lld"))
        return false;
    run("gcc -O2 -fomit-frame-pointer -fno-builtin -pthread %s -o frames \"$FIXTURES/frames.c\"",
        flags);
    g_autofree char *failure = run_for_output(RECORD "true || echo failed");
    if (*failure)
        g_test_skip("perf may not record here");
    else
        run(RECORD LARGE_BUFFER "./frames || " RECORD "./frames");
    return !*failure;
}

static HlProfile *load(void)
{
    HlProfile *profile = hl_load_profile(test_registry(), path_of("perf.data"), NULL, NULL, NULL);
    g_assert_nonnull(profile);
    return profile;
}

/* Checks the frames that both stacks have, and returns whether they end together. perf prints the
 * leaf first. It moves a caller's address back by one, and with some unwinders also the two around
 * a signal, which follow no call. */
static bool compare_stack(const HlProfile *profile, HlStackId stack, const char *printed)
{
    g_auto(GStrv) lines = g_strsplit(printed, "\n", 0);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    for (char **line = lines;; line++, stack = stacks[stack].parent) {
        const HlFrame *frame =
            stack == HL_NONE ? NULL : hl_profile_get_frame(profile, stacks[stack].frame);
        bool has_ours = frame && frame->module != HL_NONE;
        bool has_theirs = *line && !strstr(*line, "([unknown])");
        if (!has_ours || !has_theirs)
            return has_ours == has_theirs;

        char *module = NULL;
        uint64_t address = g_ascii_strtoull(*line, &module, 16);
        g_autofree char *ours =
            g_strdup_printf(" (%s)", hl_profile_get_module(profile, frame->module)->path);
        g_assert_cmpstr(ours, ==, module);
        bool is_moved =
            frame->flags & HL_FRAME_RETURN_ADDRESS || (line > lines && address != frame->address);
        g_assert_cmphex(frame->address - is_moved, ==, address);
    }
}

/* The kernel copies nothing of a stack whose top lies in a page that was never touched. perf then
 * prints no frame at all, where we keep the sampled instruction under a cut root. */
static void check_uncopied(const HlProfile *profile, HlStackId stack)
{
    const HlStack *stacks = hl_profile_get_stacks(profile);
    HlStackId root = stacks[stack].parent;
    g_assert_true(hl_profile_get_frame(profile, stacks[stack].frame)->flags & HL_FRAME_HAS_ADDRESS);
    g_assert_cmpuint(root, !=, HL_NONE);
    g_assert_true(hl_profile_get_frame(profile, stacks[root].frame)->flags & HL_FRAME_CUT);
}

/* Whether either stack has the program's own code call itself, as only its work does. */
static bool is_at_work(const HlProfile *profile, HlStackId stack, const char *printed)
{
    int n_ours = 0;
    for (const HlStack *stacks = hl_profile_get_stacks(profile); stack != HL_NONE;
         stack = stacks[stack].parent) {
        HlModuleId module = hl_profile_get_frame(profile, stacks[stack].frame)->module;
        n_ours += module != HL_NONE &&
                  g_str_equal(hl_profile_get_module(profile, module)->name, "frames");
    }
    const char *first = strstr(printed, "/frames)");
    return n_ours > 1 || (first && strstr(first + 1, "/frames)"));
}

/* Start-up code has no rules, so the two may give up differently there. How many samples it gets
 * depends on the machine's speed, where the work lasts for a fixed CPU time. */
static void compare_with_perf(const HlProfile *profile)
{
    g_autofree char *script = run_for_output(PERF "script -i perf.data -F tid,ip,dso --no-inline");
    g_auto(GStrv) printed = g_strsplit(g_strstrip(script), "\n\n", 0);
    const HlMetric *metric = hl_profile_get_metric(profile, 0);
    g_assert_cmpuint(g_strv_length(printed), ==, metric->count);
    uint32_t n_uneven = 0;
    uint32_t n_at_work = 0;
    for (uint32_t i = 0; i < metric->count; i++) {
        const char *after_tid = strchr(printed[i], '\n');
        if (!after_tid) {
            check_uncopied(profile, metric->stack[i]);
            continue;
        }
        bool is_even = compare_stack(profile, metric->stack[i], after_tid + 1);
        bool counts = is_at_work(profile, metric->stack[i], after_tid);
        n_at_work += counts;
        n_uneven += counts && !is_even;
    }
    g_test_message("%u of %u stacks end elsewhere than perf's", n_uneven, n_at_work);
    g_assert_cmpuint(n_uneven, <=, n_at_work / 100);
}

static void check_shapes(HlProfile *profile)
{
    static const char *const shapes[] = {
        "^_start;.*;main;.*;in_handler;repeat;call_stub",
        "^[^[].*;in_thread;repeat;call_vdso;.*;.*(vdso|clock_gettime)",
        "^\\[cut stack];(recurse;){20,}repeat;call_stub",
        "^_start;.*;call_stub;labs@plt ",
    };
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, true);
    g_autofree char *stacks = test_walk_stacks(symbols, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        if (!g_regex_match_simple(shapes[i], stacks, G_REGEX_MULTILINE, 0))
            g_error("No stack is like %s:\n%s", shapes[i], stacks);
    }
}

static void test_against_perf(void)
{
    if (!record(""))
        return;
    g_autoptr(HlProfile) profile = load();
    compare_with_perf(profile);
    check_shapes(profile);
}

/* lld writes no rules for its stubs, and perf makes nothing of them. */
static void test_lld_and_debug_frame(void)
{
    if (!record("-fuse-ld=lld -g -fno-asynchronous-unwind-tables"))
        return;
    g_autoptr(HlProfile) profile = load();
    check_shapes(profile);
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_func("/unwind/recorded/against-perf", test_against_perf);
    g_test_add_func("/unwind/recorded/lld-and-debug-frame", test_lld_and_debug_frame);
    return g_test_run();
}
