/* A recording without build ids gets those of the running kernel only if it was made on it. */
#include "binaries.h"
#include "perf-writer.h"
#include "spell.h"

#include <sys/utsname.h>

#define SECOND_NS INT64_C(1000000000)

/* How a recording differs from one that was just made here. */
typedef struct {
    const char *label;
    bool is_accepted;
    bool hides_kernel;
    const char *release; /* "" for none */
    const char *host;
    const char *build_id;
    uint64_t moved_by;
    uint64_t longer_by;
    int64_t later_by_seconds;
} Case;

static const Case cases[] = {
    {"same", true},
    {"in-container", true, .host = "container"},
    {"copied-later", true, .later_by_seconds = 1000000},
    {"no-features", true, .release = ""},
    {"unprivileged", true, .hides_kernel = true},
    {"other-release", .release = "2.6.32"},
    {"other-id", .build_id = "00112233445566778899aabbccddeeff00112233"},
    {"other-address", .moved_by = 0x200000},
    {"other-size", .longer_by = 16, .later_by_seconds = 1000000},
    {"before-boot", .later_by_seconds = -1000000000},
    {"only-addresses", .release = "", .later_by_seconds = 1000000},
    {"unprivileged-elsewhere", .host = "elsewhere", .hides_kernel = true},
    {"unprivileged-other-boot", .later_by_seconds = 1000000, .hides_kernel = true},
};

static uint64_t find_address(const char *name)
{
    g_autofree char *line = run_for_output("grep -m 1 ' %s$' /proc/kallsyms || true", name);
    return g_ascii_strtoull(line, NULL, 16);
}

static void test_case(const void *data)
{
    const Case *test = data;
    if (!need_tools("grep"))
        return;
    uint64_t start = find_address("_text");
    if (start == 0 || !g_file_test("/sys/kernel/notes", G_FILE_TEST_EXISTS)) {
        g_test_skip("this user may not see the kernel's addresses");
        return;
    }
    struct utsname system;
    g_assert_no_errno(uname(&system));
    uint64_t length = find_address("_etext") - start + test->longer_by;
    start += test->moved_by;
    uint64_t now_ns = (uint64_t)g_get_monotonic_time() * 1000;

    g_autoptr(Writer) writer = writer_new_usual(&(Layout){.is_pipe = true, .attribute_size = 128});
    writer_wall_clock(
        writer, (uint64_t)(g_get_real_time() * 1000 + test->later_by_seconds * SECOND_NS), now_ns);
    writer_text_feature(writer, 3, test->host ? test->host : system.nodename);
    if (!test->release || *test->release)
        writer_text_feature(writer, 4, test->release ? test->release : system.release);
    if (!test->hides_kernel)
        writer_map(writer, (Mapping){-1, 0, start, length, start, "[kernel.kallsyms]_text",
                                     .build_id = test->build_id});
    writer_map(writer, (Mapping){7, 0, UINT64_C(0x7f0000000000), 0x2000, 0, "[vdso]"});
    writer_sample(
        writer, (Sample){0, 7, .time = now_ns, .mode = IN_KERNEL, .ip = find_address("schedule")});
    g_autoptr(HlProfile) profile = writer_load(writer);

    g_assert_cmpint(find_module(profile, "[vdso]")->build_id != NULL, ==, test->is_accepted);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, true);
    g_autofree char *stacks = test_walk_stacks(symbols, 0);
    if (test->is_accepted && !test->hides_kernel)
        g_assert_true(g_str_has_prefix(stacks, "schedule "));
    else
        g_assert_true(stacks[0] == '[');
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/same-boot/", cases[i].label, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    return g_test_run();
}
