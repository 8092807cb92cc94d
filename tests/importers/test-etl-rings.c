/* ETW recordings that lost their oldest buffers, and whole ones that only look alike. */
#include "etl-support.h"

#define SECOND INT64_C(10000000) /* in ticks */
#define SECOND_NS INT64_C(1000000000)

enum {
    TICK_NS = 100,
    READY = 1,
    WAITING = 5,
    IDLE = 0,
};

static EtlWriter *on_cpu(EtlWriter *writer, int64_t ticks, int cpu)
{
    writer->ticks = ticks;
    writer->cpu = cpu;
    return writer;
}

static void write_switch(EtlWriter *writer, int old_tid, int new_tid)
{
    etl_write_kernel(writer, THREAD_GROUP, 36, 2, "wwzbz", new_tid, old_tid, 6,
                     old_tid == IDLE ? READY : WAITING, 9);
}

static int64_t weigh(const HlProfile *profile, const char *name)
{
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
        if (g_str_equal(hl_profile_get_metric(profile, id)->name, name))
            return hl_profile_get_metric(profile, id)->total_weight;
    }
    g_assert_not_reached();
}

/* The thread moves between CPUs, each of which has lost a different part of its switches. What is
 * shown must be exactly the true waits from the latest of their first switches on. */
static void test_waits_are_those_of_the_complete_part(void)
{
    enum {
        N_CPUS = 3,
        N_RUNS = 200,
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 30; round++) {
        g_autoptr(EtlWriter) writer = etl_writer_new(&(EtlLayout){0});
        int first_kept[N_CPUS];
        for (int cpu = 0; cpu < N_CPUS; cpu++)
            first_kept[cpu] = cpu == round % N_CPUS ? 0 : g_rand_int_range(random, 20, 200);
        int64_t times[2 * N_RUNS];
        bool has_started[N_CPUS] = {false};
        int first_complete = 0;
        for (int i = 0, cpu = 0; i < 2 * N_RUNS; i++) {
            bool comes_in = i % 2 == 0;
            times[i] = (i ? times[i - 1] : 0) + g_rand_int_range(random, 1, SECOND);
            cpu = comes_in ? g_rand_int_range(random, 0, N_CPUS) : cpu;
            if (i < first_kept[cpu])
                continue;
            write_switch(on_cpu(writer, times[i], cpu), comes_in ? IDLE : 7, comes_in ? 7 : IDLE);
            first_complete = has_started[cpu] ? first_complete : i;
            has_started[cpu] = true;
        }
        int64_t waited = 0;
        for (int i = first_complete + 1; i < 2 * N_RUNS; i++)
            waited += i % 2 == 0 ? times[i] - times[i - 1] : 0;

        g_autoptr(HlProfile) profile = load_written(writer);
        g_assert_cmpint(weigh(profile, "wait"), ==, waited * TICK_NS);
        g_assert_cmpint(weigh(profile, "wall"), ==,
                        (times[2 * N_RUNS - 1] - times[first_complete]) * TICK_NS);
        g_assert_nonnull(test_find_note(profile, "incomplete-start"));
        g_assert_null(test_find_note(profile, "unpaired-switches"));
    }
}

static void write_pause(EtlWriter *writer, int64_t start, int64_t end, int end_cpu)
{
    etl_write_event(on_cpu(writer, start, 0), RUNTIME_GUID, 9, 1, "wwh", 1, 0, 0);
    etl_write_event(on_cpu(writer, end, end_cpu), RUNTIME_GUID, 3, 1, "h", 0);
}

static void test_markers_outside_the_switches(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_pause(writer, 5 * SECOND, 5 * SECOND + 1, 0);
    write_switch(on_cpu(writer, 590 * SECOND, 0), IDLE, 7);
    write_switch(on_cpu(writer, 591 * SECOND, 0), 7, IDLE);
    write_switch(on_cpu(writer, 592 * SECOND, 0), IDLE, 7);
    write_switch(on_cpu(writer, 600 * SECOND, 0), 7, IDLE);
    write_pause(writer, 700 * SECOND, 700 * SECOND + 1, 0);
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpint(weigh(profile, "wait"), ==, SECOND_NS + 1);
    g_assert_cmpuint(hl_profile_count_markers(profile), ==, 2);
    g_assert_nonnull(strstr(test_find_note(profile, "incomplete-start")->cause, "585"));
}

/* An idle CPU keeps its only buffer, and with it a part of the opening rundown. */
static void test_an_idle_cpu_keeps_the_beginning(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_switch(on_cpu(writer, 0, 0), 7, IDLE);
    etl_write_thread(writer, STARTS, 4000, 8, "gone");
    etl_write_kernel(writer, MEMORY_GROUP, 98, 2, "ppww", U64(0x100000), U64(8192), 4000, 0x1000);
    write_switch(on_cpu(writer, 590 * SECOND, 1), IDLE, 7);
    etl_write_kernel(writer, MEMORY_GROUP, 98, 2, "ppww", U64(0x200000), U64(4096), 4000, 0x1000);
    etl_write_sample(on_cpu(writer, 595 * SECOND, 1), 8, 0x10001);
    etl_write_thread(on_cpu(writer, 600 * SECOND, 1), AT_CLOSING, 5000, 8, "heir");
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpint(weigh(profile, "wait"), ==, 0);
    g_assert_cmpint(weigh(profile, "live"), ==, 4096);
    assert_spelled(spell_samples(profile, 0), "heir ? 1000000\n");
}

/* A ring would have dropped the first CPU's full buffers before anything of the second's. */
static void test_a_parked_cpu_is_no_loss(void)
{
    for (int64_t parked = 3 * SECOND; parked < 100 * SECOND; parked *= 20) {
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
        write_switch(on_cpu(writer, 0, 0), 7, IDLE);
        for (int64_t ticks = 0; ticks < parked; ticks += SECOND / 10)
            etl_write_sample(on_cpu(writer, ticks, 0), IDLE, 0x10001);
        write_switch(on_cpu(writer, parked, 1), IDLE, 7);
        g_autoptr(HlProfile) profile = load_written(writer);
        g_assert_cmpint(weigh(profile, "wait"), ==, parked * TICK_NS);
        g_assert_null(test_find_note(profile, "incomplete-start"));
    }
}

/* The second CPU may have had the end of the first pause and the start of another. */
static void test_a_pause_across_the_gap(void)
{
    for (int opcode = AT_OPENING; opcode <= AT_CLOSING; opcode++) {
        g_autoptr(EtlWriter) writer = etl_writer_new(&(EtlLayout){0});
        etl_write_thread(writer, opcode, 4000, 7, "main");
        write_pause(writer, 5 * SECOND, 590 * SECOND, 1);
        write_pause(writer, 591 * SECOND, 594 * SECOND, 1);
        g_autoptr(HlProfile) profile = load_written(writer);
        g_assert_cmpuint(hl_profile_count_markers(profile), ==, opcode == AT_OPENING ? 2 : 1);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/etl/rings/waits", test_waits_are_those_of_the_complete_part);
    g_test_add_func("/etl/rings/markers", test_markers_outside_the_switches);
    g_test_add_func("/etl/rings/idle-cpu", test_an_idle_cpu_keeps_the_beginning);
    g_test_add_func("/etl/rings/parked-cpu", test_a_parked_cpu_is_no_loss);
    g_test_add_func("/etl/rings/pause", test_a_pause_across_the_gap);
    return g_test_run();
}
