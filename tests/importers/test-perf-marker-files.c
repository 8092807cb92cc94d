/* Markers from the marker-*.txt files that a program maps. */
#include "perf-writer.h"
#include "spell.h"

/* `lines` go beside the trace, unless they are NULL. */
static HlProfile *load(const char *lines, uint64_t flags)
{
    g_autoptr(Writer) writer = writer_new(&(Layout){.attribute_size = 128});
    writer_event(writer, (Event){1, 0, 1, USUAL_FIELDS, .flags = HAS_TRAILERS | flags});
    writer_start_app(writer);
    writer_map(writer, (Mapping){7, 100, 0x10000, 0x1000, 0, "/absent/marker-7.txt"});
    writer_sample(writer, (Sample){0, 7, .time = 100});
    writer_sample(writer, (Sample){0, 7, .time = 900});
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    g_autofree char *trace = test_write_file("perf.data", file->data, file->len);
    if (lines)
        g_free(test_write_file("marker-7.txt", lines, -1));
    return hl_load_profile(test_registry(), trace, NULL, NULL, NULL);
}

static void test_markers(void)
{
    g_autoptr(HlProfile) profile =
        load("200 500 Draw a frame\r\n300 300 Tick\n800 5000 After the end\n600 700 Unfini",
             IS_MONOTONIC);
    g_assert_cmpuint(hl_profile_count_markers(profile), ==, 2);
    const HlMarker *marker = hl_profile_get_marker(profile, 0);
    g_assert_cmpstr(marker->name, ==, "Draw a frame");
    g_assert_cmpint(marker->time.end_ns - marker->time.start_ns, ==, 300);
    g_assert_cmpint(marker->time.start_ns - hl_profile_get_metric(profile, 0)->time_ns[0], ==, 100);
    g_assert_cmpint(hl_profile_get_thread(profile, marker->thread)->tid, ==, 7);
    g_assert_null(test_find_note(profile, "marker-file"));
}

static void test_troubles(void)
{
    g_autoptr(HlProfile) missing = load(NULL, IS_MONOTONIC);
    g_assert_nonnull(strstr(test_find_note(missing, "marker-file")->cause, "not found"));
    g_autoptr(HlProfile) untimed = load("200 500 Frame\n", 0);
    g_assert_nonnull(strstr(test_find_note(untimed, "marker-file")->remedy, "-k mono"));
    g_assert_cmpuint(hl_profile_count_markers(untimed), ==, 0);
    g_autoptr(HlProfile) odd =
        load("500 200 Back\n1e3 2e3 Real\n200\n200 500 Frame\n", IS_MONOTONIC);
    g_assert_nonnull(strstr(test_find_note(odd, "marker-file")->cause, "START END NAME"));
    g_assert_cmpuint(hl_profile_count_markers(odd), ==, 1);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/perf/marker-files/markers", test_markers);
    g_test_add_func("/perf/marker-files/troubles", test_troubles);
    return g_test_run();
}
