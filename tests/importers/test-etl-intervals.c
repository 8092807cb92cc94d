/* Each ETW sample weighs the interval of its own time and source. */
#include "etl-support.h"

enum {
    TICK_NS = 100,
    CHANGE = 72,
    AT_START = 73,
    AT_END = 74,
    COUNTER = 11,
};

static void write_interval(EtlWriter *writer, int opcode, int source, int new, int old)
{
    etl_write_kernel(writer, PERFINFO_GROUP, opcode, 2, "www", source, new, old);
}

/* A thread is busy throughout, so its CPU time is the time that passed. */
static void test_weights_add_up_to_the_time(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 40; round++) {
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
        int interval = g_rand_int_range(random, 1221, 20000);
        int period = 1000;
        int64_t n_counted = 0;
        if (round % 2)
            write_interval(writer, AT_START, 0, interval, interval);
        for (int i = 0; i < 100; i++) {
            writer->cpu = 0;
            writer->ticks += interval;
            etl_write_sample(writer, 7, 0x10001);
            etl_write_kernel(writer, PERFINFO_GROUP, 47, 2, "pwhh", U64(0x10001), 7, COUNTER, 0);
            n_counted += period;

            int *changed = g_rand_boolean(random) ? &interval : &period;
            int old = *changed;
            if (g_rand_int_range(random, 0, 10) > 0)
                continue;
            *changed = g_rand_int_range(random, 1221, 20000);
            writer->cpu = g_rand_int_range(random, 0, 3);
            write_interval(writer, CHANGE, changed == &period ? COUNTER : 0, *changed, old);
        }
        write_interval(writer, AT_END, 0, interval, interval);
        write_interval(writer, AT_END, COUNTER, period, period);
        g_autoptr(HlProfile) profile = load_written(writer);
        g_assert_cmpint(hl_profile_get_metric(profile, 0)->total_weight, ==,
                        writer->ticks * TICK_NS);
        g_assert_cmpint(hl_profile_get_metric(profile, 1)->total_weight, ==, n_counted);
    }
}

static void test_a_ring_dropped_the_change(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_interval(writer, AT_START, 0, 10000, 10000);
    writer->ticks = INT64_C(500000000);
    etl_write_sample(writer, 7, 0x10001);
    writer->ticks++;
    write_interval(writer, AT_END, 0, 1221, 1221);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0), "main app+1 122100\n");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/etl/intervals/add-up", test_weights_add_up_to_the_time);
    g_test_add_func("/etl/intervals/dropped-change", test_a_ring_dropped_the_change);
    return g_test_run();
}
