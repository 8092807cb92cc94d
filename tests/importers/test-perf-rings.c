/* Recordings made with --overwrite, whose rings are written from their newest record back. */
#include "perf-writer.h"
#include "spell.h"

#define MS UINT64_C(1000000)

enum {
    SWITCHES_IN_A_FULL_RING = 4096 / 24,
};

/* The thread waits for every other millisecond. The oldest switch is one in if `count` is even. */
static void write_ring(Writer *writer, uint64_t newest_ns, int count)
{
    for (int i = 0; i < count; i++)
        writer_switch(writer, 7, newest_ns - (uint64_t)i * MS, i % 2 == 0);
}

/* The thread runs on one CPU for 10 ms, and a second later has `n_late` switches on another. */
static HlProfile *load(const Layout *layout, int n_late, bool is_late_first)
{
    g_autoptr(Writer) writer = writer_new(layout);
    writer_event(writer, (Event){1, 0, 1, USUAL_FIELDS, .flags = HAS_TRAILERS | WRITES_BACKWARD});
    for (int turn = 0; turn < 2; turn++) {
        if ((turn == 0) == is_late_first)
            write_ring(writer, (1009 + (uint64_t)n_late) * MS, n_late);
        else
            write_ring(writer, 10 * MS, 10);
    }
    writer_start_app(writer);
    return writer_load(writer);
}

static void test_waits(const void *layout)
{
    for (int is_late_first = 0; is_late_first < 2; is_late_first++) {
        g_autoptr(HlProfile) wrapped = load(layout, SWITCHES_IN_A_FULL_RING, is_late_first);
        g_assert_cmpint(hl_profile_get_metric(wrapped, 1)->total_weight, ==, 84 * MS);
        g_assert_nonnull(test_find_note(wrapped, "incomplete-start"));

        g_autoptr(HlProfile) whole = load(layout, 100, is_late_first);
        g_assert_cmpint(hl_profile_get_metric(whole, 1)->total_weight, ==, (4 + 1000 + 49) * MS);
        g_assert_null(test_find_note(whole, "incomplete-start"));
    }
}

static void test_leader_sampling(const void *layout)
{
    g_autoptr(Writer) writer = writer_new(layout);
    writer_event(writer, (Event){0, 0, 1, USUAL_FIELDS | HAS_READ, READS_ID | READS_GROUP,
                                 HAS_TRAILERS | WRITES_BACKWARD});
    writer_start_app(writer);
    writer_sample(writer, (Sample){0, 7, .time = 3, .ip = 0x1030, .counts = WORDS(9070, 100)});
    writer_sample(writer, (Sample){0, 7, .time = 2, .ip = 0x1020, .counts = WORDS(9020, 100)});
    writer_sample(writer, (Sample){0, 7, .time = 1, .ip = 0x1010, .counts = WORDS(9000, 100)});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app app+20 20\napp app+30 50\n");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    writer_add_test("/perf/rings/waits", test_waits);
    writer_add_test("/perf/rings/leader-sampling", test_leader_sampling);
    return g_test_run();
}
