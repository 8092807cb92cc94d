/* ETL context switches in their compact form, and hardware counters on ordinary ones. A random
 * schedule must read the same in either form, and its counters must add up for each thread. */
#include "etl-support.h"

enum {
    N_CPUS = 3,
    N_THREADS = 20, /* more than a batch can name */
    FIRST_TID = 100,
    N_SLOTS = 16,
    READY = 1,
    WAITING = 5,
    USER_REQUEST = 6,
};

typedef struct {
    int64_t ticks;
    int cpu;
    uint32_t old_tid;
    uint32_t new_tid;
    int state;
    int reason;
} Switch;

typedef struct {
    int64_t first_ticks;
    int64_t last_ticks;
    uint32_t tids[N_SLOTS];
    uint8_t entries[200];
    int size;
} Batch;

static EtlWriter *writer_new(const EtlLayout *layout)
{
    EtlWriter *writer = etl_writer_new_usual(layout);
    for (uint32_t tid = FIRST_TID; tid < FIRST_TID + N_THREADS; tid++) {
        g_autofree char *name = g_strdup_printf("t%u", tid);
        etl_write_thread(writer, AT_OPENING, 4000, tid, name);
    }
    return writer;
}

/* It ends with every CPU idle, since the compact form does not say who runs last. */
static GArray *make_schedule(GRand *random, int n_reasons)
{
    GArray *schedule = g_array_new(FALSE, FALSE, sizeof(Switch));
    uint32_t running[N_CPUS] = {0};
    int64_t ticks = 1000;
    for (int step = 0, n_steps = 600; step < n_steps + N_CPUS; step++) {
        int cpu = step >= n_steps ? step - n_steps : g_rand_int_range(random, 0, N_CPUS);
        uint32_t tid = FIRST_TID + g_rand_int_range(random, 0, N_THREADS);
        for (int other = 0; other < N_CPUS; other++)
            tid = running[other] == tid ? 0 : tid;
        tid = step >= n_steps || g_rand_int_range(random, 0, 4) == 0 ? 0 : tid;
        if (tid == running[cpu])
            continue;
        ticks += g_rand_int_range(random, 2, 1 << g_rand_int_range(random, 2, 19));
        Switch row = {ticks,
                      cpu,
                      running[cpu],
                      tid,
                      g_rand_boolean(random) ? WAITING : READY,
                      g_rand_int_range(random, 0, n_reasons)};
        g_array_append_val(schedule, row);
        running[cpu] = tid;
    }
    return schedule;
}

static void write_ordinary(EtlWriter *writer, Switch row)
{
    writer->ticks = row.ticks;
    writer->cpu = row.cpu;
    etl_write_kernel(writer, THREAD_GROUP, 36, 2, "wwzbbbz", row.new_tid, row.old_tid, 4,
                     row.reason, 0, row.state, 9);
}

static void flush_batch(EtlWriter *writer, Batch *batch, int cpu, int64_t ticks)
{
    writer->ticks = ticks;
    writer->cpu = cpu;
    if (batch->size > 0)
        etl_write_kernel(writer, THREAD_GROUP, 37, 2, "qrzr", U64(batch->first_ticks),
                         (int)sizeof batch->tids, batch->tids, N_SLOTS, batch->size,
                         batch->entries);
    *batch = (Batch){0};
}

static void add_entry(EtlWriter *writer, Batch *batch, Switch row, int n_reasons)
{
    uint64_t slot = 0;
    while (slot < N_SLOTS && batch->tids[slot] && batch->tids[slot] != GUINT32_TO_LE(row.old_tid))
        slot++;
    if (slot == N_SLOTS || batch->size + 8 > (int)sizeof batch->entries || batch->size == 0) {
        flush_batch(writer, batch, row.cpu, row.ticks);
        *batch = (Batch){row.ticks, row.ticks};
        slot = 0;
    }
    batch->tids[slot] = GUINT32_TO_LE(row.old_tid);
    uint64_t delta = row.ticks - batch->last_ticks;
    uint64_t cause = row.state == WAITING ? row.reason : n_reasons + row.state;
    uint64_t word = 3 | delta << 2 | slot << 32 | cause << 36 | ~U64(0) << 42;
    int size = 8;
    if (row.old_tid == 0) {
        size = delta < 1 << 14 ? 2 : 4;
        word = (size == 4) | delta << 2;
    } else if (delta < 1 << 17) {
        size = 4;
        word = 2 | slot << 2 | 7 << 6 | cause << 9 | delta << 15;
    }
    for (int i = 0; i < size; i++)
        batch->entries[batch->size++] = (uint8_t)(word >> 8 * i);
    batch->last_ticks = row.ticks;
}

static char *spell_waits(const HlProfile *profile)
{
    const HlMetric *waits = hl_profile_get_metric(profile, find_metric(profile, "wait"));
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < waits->count; i++) {
        const char *reason = hl_profile_find_label(profile, waits->labels[i], HL_LABEL_WAIT_REASON);
        g_string_append_printf(text, "%s %s %" G_GINT64_FORMAT "\n",
                               hl_profile_get_thread(profile, waits->thread[i])->name,
                               reason ? reason : "-", waits->weight[i] / 100);
    }
    return g_string_free(text, FALSE);
}

static void test_compact_equals_ordinary(void)
{
    static const struct {
        uint32_t build;
        int n_reasons;
    } systems[] = {{7601, 37}, {9600, 39}, {19041, 40}, {22621, 42}, {26100, 43}};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t system = 0; system < G_N_ELEMENTS(systems); system++) {
        EtlLayout layout = {.windows_build = systems[system].build};
        g_autoptr(GArray) schedule = make_schedule(random, systems[system].n_reasons);
        g_autoptr(EtlWriter) ordinary = writer_new(&layout);
        g_autoptr(EtlWriter) compact = writer_new(&layout);
        g_autoptr(EtlWriter) both = writer_new(&layout);
        Batch batches[2][N_CPUS] = {0};
        Switch row = {0};
        for (guint i = 0; i < schedule->len; i++) {
            row = g_array_index(schedule, Switch, i);
            write_ordinary(ordinary, row);
            write_ordinary(both, row);
            add_entry(compact, &batches[0][row.cpu], row, systems[system].n_reasons);
            add_entry(both, &batches[1][row.cpu], row, systems[system].n_reasons);
            for (int j = 0; j < 2 && row.new_tid; j++)
                etl_write_stack(j ? compact : ordinary, row.ticks, row.new_tid,
                                ADDRESSES(0x10000 + i));
        }
        for (int cpu = 0; cpu < N_CPUS; cpu++) {
            flush_batch(compact, &batches[0][cpu], cpu, row.ticks);
            flush_batch(both, &batches[1][cpu], cpu, row.ticks);
        }
        g_autoptr(HlProfile) expected = load_written(ordinary);
        g_autoptr(HlProfile) profile = load_written(compact);
        g_autoptr(HlProfile) doubled = load_written(both);
        g_autofree char *waits = spell_waits(expected);
        g_autofree char *stacks = spell_samples(expected, 1);
        g_assert_cmpuint(hl_profile_get_metric(expected, 1)->count, >, 300);
        assert_spelled(spell_waits(profile), waits);
        assert_spelled(spell_waits(doubled), waits);
        assert_spelled(spell_samples(profile, 1), stacks);
        assert_spelled(spell_notes(profile), "no-samples");
    }
}

/* Thread 101 does not get the time of a batch that is damaged. */
static void test_damaged_batches(void)
{
    for (int damage = 0; damage < 3; damage++) {
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
        etl_write_thread(writer, AT_OPENING, 4000, 101, "other");
        Batch batch = {0};
        add_entry(writer, &batch, (Switch){1000, 0, 7, 0, WAITING, USER_REQUEST}, 40);
        add_entry(writer, &batch, (Switch){1100, 0, 0}, 40);
        add_entry(writer, &batch, (Switch){1200, 0, 7, 0, READY}, 40);
        flush_batch(writer, &batch, 0, 1300);
        add_entry(writer, &batch, (Switch){1300, 0, 0}, 40);
        add_entry(writer, &batch, (Switch){1400, 0, 7, 0, READY}, 40);
        batch.size -= damage == 0;
        batch.tids[0] = damage == 1 ? 0 : batch.tids[0];
        batch.first_ticks = damage == 2 ? INT64_MAX : batch.first_ticks;
        flush_batch(writer, &batch, 0, 1500);
        add_entry(writer, &batch, (Switch){1500, 0, 101, 0, READY}, 40);
        flush_batch(writer, &batch, 0, 1500);
        g_autoptr(HlProfile) profile = load_written(writer);
        g_assert_true(g_str_has_prefix(test_find_note(profile, "damaged")->cause, "1 record"));
        g_autofree char *waits = spell_waits(profile);
        g_assert_true(g_str_has_prefix(waits, "main UserRequest 100\n"));
        const HlSchedule *other = hl_profile_get_schedule(profile, 1);
        for (uint32_t i = 0; i < other->count; i++)
            g_assert_cmpint(other->state[i], !=, HL_THREAD_RUNNING);
    }
}

static int64_t sum_thread(const HlProfile *profile, const char *name, uint32_t tid)
{
    const HlMetric *metric = hl_profile_get_metric(profile, find_metric(profile, name));
    int64_t sum = 0;
    for (uint32_t i = 0; i < metric->count; i++)
        sum +=
            hl_profile_get_thread(profile, metric->thread[i])->tid == tid ? metric->weight[i] : 0;
    return sum;
}

static void test_counters_add_up(void)
{
    static const char *const names[] = {"InstructionRetired", "TotalCycles"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GArray) schedule = make_schedule(random, 40);
    g_autoptr(EtlWriter) writer = writer_new(&(EtlLayout){0});
    uint64_t totals[N_CPUS][2] = {{U64(1) << 40, 5}, {77, U64(1) << 33}};
    int64_t expected[N_THREADS][2] = {0};
    writer->n_counters = 2;
    for (guint i = 0; i < schedule->len; i++) {
        Switch row = g_array_index(schedule, Switch, i);
        for (int j = 0; j < 2; j++) {
            int gain = g_rand_int_range(random, 0, 1 << 30);
            totals[row.cpu][j] += gain;
            writer->counters[j] = totals[row.cpu][j];
            if (row.old_tid)
                expected[row.old_tid - FIRST_TID][j] += gain;
        }
        write_ordinary(writer, row);
    }
    writer->n_counters = 0;
    etl_write_kernel(writer, PERFINFO_GROUP, 48, 2, "wtt", 2, names[0], names[1]);
    g_autoptr(HlProfile) profile = load_written(writer);
    for (int j = 0; j < 2; j++) {
        for (int thread = 0; thread < N_THREADS; thread++)
            g_assert_cmpint(sum_thread(profile, names[j], FIRST_TID + thread), ==,
                            expected[thread][j]);
        g_assert_cmpint(sum_thread(profile, names[j], 0), ==, 0);
    }
    assert_spelled(spell_notes(profile), "no-samples");
}

static void test_counters_with_gaps(void)
{
    static const struct {
        uint32_t old_tid;
        uint32_t new_tid;
        uint64_t total; /* 0 if the switch has no counter */
    } rows[] = {
        {100, 101, 1000},                                 /* the first reading says nothing */
        {101, 100, 1007},                                 /* counts */
        {102, 101, 2000},                                 /* a switch is missing */
        {101, 100, 50},                                   /* the counter was reset */
        {100, 101, 0},    {101, 100, 0}, {100, 101, 900}, /* part of this gain is thread 101's */
        {101, 100, 930},                                  /* counts */
    };
    g_autoptr(EtlWriter) writer = writer_new(&(EtlLayout){0});
    etl_write_kernel(writer, PERFINFO_GROUP, 48, 2, "wt", 0xffffffff, "Cut");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        writer->n_counters = rows[i].total > 0;
        writer->counters[0] = rows[i].total;
        write_ordinary(writer,
                       (Switch){1000 + (int64_t)i, 0, rows[i].old_tid, rows[i].new_tid, READY});
    }
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpint(sum_thread(profile, "switch-counter-1", 101), ==, 37);
    g_assert_cmpint(hl_profile_get_metric(profile, 1)->total_weight, ==, 37);
    g_assert_true(g_str_has_prefix(test_find_note(profile, "damaged")->cause, "1 record"));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/etl/compact/equals-ordinary", test_compact_equals_ordinary);
    g_test_add_func("/etl/compact/damaged", test_damaged_batches);
    g_test_add_func("/etl/counters/add-up", test_counters_add_up);
    g_test_add_func("/etl/counters/gaps", test_counters_with_gaps);
    return g_test_run();
}
