/* JIT names from perf-PID.map. */
#define _POSIX_C_SOURCE 200809L

#include "lookup.h"

#ifdef __linux__
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>
#endif

static const HlModule jit = {.path = "/no/such/folder/perf-42.map",
                             .kind = HL_MODULE_JIT,
                             .address_kind = HL_ADDRESS_ABSOLUTE};

static void test_syntax(void)
{
    g_free(test_write_file("traces/perf-42.map",
                           "7f0000002000 10 JS:*run app.js:3\n"
                           "0x1000 0x20  Ljava/lang/String;::hashCode\r\n"
                           "nonsense\n"
                           "3000 10\n"
                           "ffffffffffffff00 200 wraps\n"
                           "4000 8 last",
                           -1));
    assert_names(jit, NULL, "run", 0x7f000000200f);
    assert_names(jit, NULL, "java.lang.String.hashCode last", 0x101f, 0x4000);
    assert_names(jit, NULL, "[perf-42.map] [perf-42.map] [perf-42.map]", 0x10, 0x1020, 0x3000);
}

static void test_later_line_wins(void)
{
    enum {
        SPACE = 500
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) map = g_string_new(NULL);
    int owners[SPACE] = {0};
    for (int line = 1; line <= 60; line++) {
        int start = g_rand_int_range(random, 0, SPACE - 40);
        int size = g_rand_int_range(random, 0, 40);
        g_string_append_printf(map, "%x %x f%d\n", start, size, line);
        for (int i = 0; i < size; i++)
            owners[start + i] = line;
    }
    g_free(test_write_file("traces/perf-42.map", map->str, -1));

    uint64_t addresses[SPACE];
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < SPACE; i++) {
        addresses[i] = i;
        if (owners[i])
            g_string_append_printf(expected, " f%d", owners[i]);
        else
            g_string_append(expected, " [perf-42.map]");
    }
    g_autoptr(HlSymbols) symbols = look_up(jit, NULL, addresses, SPACE);
    g_autofree char *names = spell_frames(symbols);
    g_assert_cmpstr(names, ==, expected->str + 1);
}

static void test_places(void)
{
    g_autoptr(HlSymbols) symbols = look_up(jit, NULL, (uint64_t[]){1}, 1);
    expect_place(symbols, jit.path, HL_PLACE_ABSENT);

    HlModule module = jit;
    g_autofree char *recorded = test_write_file("tmp/perf-42.map", "0 10 recorded\n", -1);
#ifdef G_OS_UNIX
    module.path = recorded;
    assert_names(module, NULL, "recorded", 1);
#endif
    g_free(test_write_file("traces/perf-42.map", "0 10 beside\n", -1));
    assert_names(module, NULL, "beside", 1);
    g_free(test_write_file("perf-42.map", "0 10 chosen\n", -1));
    assert_names(module, test_folder(), "chosen", 1);
    g_autofree char *rooted = g_strconcat("root", jit.path, NULL);
    g_autofree char *root = g_build_filename(test_folder(), "root", NULL);
    g_free(test_write_file(rooted, "0 10 rooted\n", -1));
    assert_names(jit, root, "rooted", 1);
}

#ifdef __linux__
/* Where the runtime of that process wrote a map, `age` seconds after the recording. */
static HlModule write_map(int pid, int64_t recorded_at, int age)
{
    g_autofree char *name = g_strdup_printf("tmp/perf-%d.map", pid);
    g_autofree char *path = test_write_file(name, "0 10 named\n", -1);
    g_assert_no_errno(g_utime(path, &(struct utimbuf){recorded_at + age, recorded_at + age}));
    HlModule module = jit;
    module.path = g_intern_string(path);
    module.recorded_at = recorded_at;
    return module;
}

static void test_written_long_after(void)
{
    const int day = 86400;
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    assert_names(write_map(INT32_MAX, now, 60), NULL, "named", 1);

    HlModule late = write_map(INT32_MAX, now, day);
    g_autofree char *its_folder = g_path_get_dirname(late.path);
    g_autoptr(HlSymbols) symbols = look_up(late, its_folder, (uint64_t[]){1}, 1);
    expect_place(symbols, late.path, HL_PLACE_MISMATCH);
    g_assert_cmpint(hl_symbols_get_state(symbols, 0), ==, HL_SYMBOLS_MISMATCH);
    g_free(test_write_file("traces/perf-2147483647.map", "0 10 copied\n", -1));
    late.recorded_at = now - day;
    assert_names(late, NULL, "copied", 1);

    /* This process may still be adding to its map, unless it started after the recording. */
    assert_names(write_map(getpid(), now, day), NULL, "named", 1);
    g_autoptr(HlSymbols) earlier =
        look_up(write_map(getpid(), now - day, day), NULL, (uint64_t[]){1}, 1);
    expect_place(earlier, ".map", HL_PLACE_MISMATCH);
}

static void test_link_in_the_root(void)
{
    g_free(test_write_file("root/real/such/folder/perf-42.map", "0 10 rooted\n", -1));
    g_autofree char *root = g_build_filename(test_folder(), "root", NULL);
    g_autofree char *link = g_build_filename(root, "no", NULL);
    g_assert_no_errno(symlink("/real", link));
    assert_names(jit, root, "rooted", 1);
}
#endif

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/perf-map/syntax", test_syntax);
    g_test_add_func("/perf-map/later-line-wins", test_later_line_wins);
    g_test_add_func("/perf-map/places", test_places);
#ifdef __linux__
    g_test_add_func("/perf-map/written-long-after", test_written_long_after);
    g_test_add_func("/perf-map/link-in-the-root", test_link_in_the_root);
#endif
    return g_test_run();
}
