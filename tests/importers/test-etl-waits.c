/* ETL context switches, wake-ups and virtual memory, with planted waits and a planted leak. */
#include "etl-support.h"

enum {
    TICK_NS = 100,
    READY = 1,
    TERMINATED = 4,
    WAITING = 5,
    COMMIT = 0x1000,
    RESERVE = 0x2000,
    DECOMMIT = 0x4000,
    RELEASE = 0x8000,
    PAGE = 0x1000,
};

static EtlWriter *writer_new(const EtlLayout *layout)
{
    EtlWriter *writer = etl_writer_new_usual(layout);
    etl_write_thread(writer, AT_OPENING, 4000, 8, "worker");
    return writer;
}

/* A `place` of 0 writes no stack. */
static void write_switch(EtlWriter *writer, int64_t ticks, int cpu, int old_tid, int state,
                         int new_tid, uint64_t place)
{
    writer->ticks = ticks;
    writer->cpu = cpu;
    etl_write_kernel(writer, THREAD_GROUP, 36, 2, "wwzbz", new_tid, old_tid, 6, state, 9);
    if (!place)
        return;
    etl_write_stack(writer, ticks, new_tid, ADDRESSES(etl_get_kernel_base(writer) + 0x10));
    writer->ticks++;
    etl_write_stack(writer, ticks, new_tid, ADDRESSES(0x10000 + place));
}

static void write_wake_up(EtlWriter *writer, int64_t ticks, int cpu, int tid, int flags)
{
    writer->ticks = ticks;
    writer->cpu = cpu;
    etl_write_kernel(writer, THREAD_GROUP, 50, 2, "wzbz", tid, 2, flags, 1);
}

static char *spell_states(const HlProfile *profile, HlThreadId thread)
{
    static const char *const names[] = {"?", "runs", "ready", "blocked"};
    const HlSchedule *schedule = hl_profile_get_schedule(profile, thread);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < schedule->count; i++) {
        g_string_append_printf(text, "%d %s", (int)(schedule->time_ns[i] / TICK_NS),
                               names[schedule->state[i]]);
        if (schedule->waker[i] != HL_NONE)
            g_string_append_printf(text, " by %s",
                                   hl_profile_get_thread(profile, schedule->waker[i])->name);
        g_string_append(text, "; ");
    }
    return g_string_free(text, FALSE);
}

static void test_waits(const void *layout)
{
    g_autoptr(EtlWriter) writer = writer_new(layout);
    write_switch(writer, 1000, 0, 0, READY, 7, 0);
    write_switch(writer, 1000, 1, 0, READY, 8, 0);
    write_switch(writer, 1100, 0, 7, WAITING, 0, 0);
    write_wake_up(writer, 1380, 1, 7, 0);
    etl_write_stack(writer, 1380, 8, ADDRESSES(etl_get_kernel_base(writer) + 0x20, 0x10400));
    write_switch(writer, 1400, 1, 8, READY, 7, 0x100);
    write_switch(writer, 1450, 1, 7, WAITING, 8, 0x200);
    write_wake_up(writer, 1900, 1, 7, 1);
    write_switch(writer, 1950, 0, 0, READY, 7, 0x300);
    write_switch(writer, 1960, 1, 8, TERMINATED, 0, 0);
    write_switch(writer, 2000, 0, 7, TERMINATED, 0, 0);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_metrics(profile), "cpu-time=0 wait=3 wall=8 critical-path=8");
    assert_spelled(spell_samples(profile, 1), "main app+100;nt+10 30000\n"
                                              "worker app+200;nt+10 5000\n"
                                              "main app+300;nt+10 50000\n");
    assert_spelled(spell_states(profile, 0),
                   "0 blocked; 0 runs; 100 blocked; 380 ready by worker; 400 runs; 450 blocked; "
                   "900 ready; 950 runs; 1000 ?; ");
    assert_spelled(spell_states(profile, 1), "0 blocked; 0 runs; 400 ready; 450 runs; 960 ?; ");
    g_assert_null(test_find_note(profile, "unpaired-switches"));
    const HlStack *stacks = hl_profile_get_stacks(profile);
    HlStackId waking = hl_profile_get_schedule(profile, 0)->waker_stack[3];
    g_assert_cmphex(hl_profile_get_frame(profile, stacks[stacks[waking].parent].frame)->address, ==,
                    0x400);
}

static void test_thread_that_never_runs(void)
{
    g_autoptr(EtlWriter) writer = writer_new(&(EtlLayout){0});
    write_switch(writer, 1000, 0, 0, READY, 7, 0);
    write_switch(writer, 2000, 0, 7, WAITING, 0, 0);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_states(profile, 1), "0 blocked; 1000 ?; ");
}

/* As in a trace that was filtered: a thread cannot have run while another had its processor. */
static void test_missing_switches(void)
{
    g_autoptr(EtlWriter) writer = writer_new(&(EtlLayout){0});
    write_switch(writer, 1000, 0, 0, READY, 7, 0);
    write_switch(writer, 1500, 0, 8, WAITING, 0, 0);
    write_switch(writer, 2000, 1, 0, READY, 8, 0x100);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_states(profile, 0), "0 blocked; 0 ?; ");
    assert_spelled(spell_states(profile, 1), "500 blocked; 1000 runs; 1000 ?; ");
    g_assert_true(g_str_has_prefix(test_find_note(profile, "unpaired-switches")->cause, "2 "));
}

static void write_memory(EtlWriter *writer, int flags, uint64_t address, uint64_t bytes,
                         uint64_t place)
{
    int64_t ticks = writer->ticks += 10;
    etl_write_kernel(writer, MEMORY_GROUP, flags & (DECOMMIT | RELEASE) ? 99 : 98, 2, "ppww",
                     address, bytes, 4000, flags);
    etl_write_stack(writer, ticks, 7, ADDRESSES(0x10000 + place));
}

static void test_leak(const void *layout)
{
    g_autoptr(EtlWriter) writer = writer_new(layout);
    writer->ticks = 1000;
    write_memory(writer, RESERVE, 0x100000, U64(64) * PAGE, 0x100);
    write_memory(writer, COMMIT, 0x100000, U64(4) * PAGE, 0x200);
    write_memory(writer, COMMIT, 0x100000, U64(5) * PAGE, 0x300);
    write_memory(writer, DECOMMIT, 0x101000, PAGE, 0x100);
    write_memory(writer, COMMIT | RESERVE, 0x200000, U64(2) * PAGE, 0x400);
    write_memory(writer, RELEASE, 0x200000, 0, 0x100);
    write_memory(writer, RELEASE, 0x900000, PAGE, 0x100);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_metrics(profile),
                   "cpu-time=0 allocated=3 live=2 peak=3 temporary=1 held=4");
    assert_spelled(spell_samples(profile, 1),
                   "main app+200 16384\nmain app+300 4096\nmain app+400 8192\n");
    assert_spelled(spell_samples(profile, 2), "main app+200 12288\nmain app+300 4096\n");
    const HlCounter *counter = hl_profile_get_counter(profile, 0);
    static const int64_t levels[] = {16384, 20480, 16384, 24576, 16384};
    g_assert_cmpmem(counter->value, counter->count * sizeof *levels, levels, sizeof levels);
    g_assert_true(g_str_has_prefix(test_find_note(profile, "stray-frees")->cause, "1 "));
}

/* Thread 7 takes turns with thread 9 of another process. Filtered, the file lacks the switches
 * between 9 and others, so 9 seems to start twice in a row. */
static void test_filtered(void)
{
    for (int is_filtered = 0; is_filtered < 2; is_filtered++) {
        g_autoptr(EtlWriter) writer = writer_new(&(EtlLayout){0});
        etl_write_process(writer, AT_OPENING, 5000, "other.exe");
        etl_write_thread(writer, AT_OPENING, 5000, 9, "bystander");
        for (int64_t ticks = 0; ticks < 4000; ticks += 100) {
            write_switch(writer, ticks, 0, 0, READY, 7, 0);
            write_stacked_sample(writer, ticks + 5, ADDRESSES(0x10001));
            write_switch(writer, ticks + 10, 0, 7, WAITING, 9, 0);
            if (!is_filtered)
                write_switch(writer, ticks + 20, 0, 9, WAITING, 0, 0);
        }
        g_autoptr(HlProfile) profile = load_written(writer);
        g_assert_cmpint(test_find_note(profile, "filtered-switches") != NULL, ==, is_filtered);
        int n_scheduled = 0;
        for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
            int64_t tid = hl_profile_get_thread(profile, id)->tid;
            n_scheduled +=
                (tid == 7 || tid == 9) && hl_profile_get_schedule(profile, id)->count >= 79;
            g_assert_true(tid != 9 || !is_filtered ||
                          hl_profile_get_schedule(profile, id)->count == 0);
        }
        g_assert_cmpint(n_scheduled, ==, 2 - is_filtered);
    }
}

int main(int argc, char **argv)
{
    static const EtlLayout wide = {0};
    static const EtlLayout narrow = {.pointer_size = 4};
    test_init(&argc, &argv);
    g_test_add_data_func("/etl/waits/64-bit", &wide, test_waits);
    g_test_add_data_func("/etl/waits/32-bit", &narrow, test_waits);
    g_test_add_func("/etl/waits/missing", test_missing_switches);
    g_test_add_func("/etl/waits/filtered", test_filtered);
    g_test_add_data_func("/etl/leak/64-bit", &wide, test_leak);
    g_test_add_data_func("/etl/leak/32-bit", &narrow, test_leak);
    g_test_add_func("/etl-waits/thread-that-never-runs", test_thread_that_never_runs);
    return g_test_run();
}
