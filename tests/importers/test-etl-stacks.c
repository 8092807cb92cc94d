/* ETL samples, and how their stacks are joined to them. */
#include "etl-support.h"

#define KERNEL UINT64_C(0xfffff80000000000)

/* --- Seeded recordings, against a join that searches every record for every sample --- */

enum {
    N_CPUS = 3,
    N_THREADS = 4,
    N_KEYS = 3,
    MAX_HALF = 5,
    MAX_RECORDS = 4000,
};

typedef enum {
    SAMPLE,
    HALF,
    KEY_USE,
    KEY_DEFINITION
} Kind;

typedef struct {
    Kind kind;
    int64_t ticks;
    int64_t event_ticks;
    uint32_t tid;
    bool is_kernel;
    uint64_t key;
    uint64_t addresses[MAX_HALF]; /* of a sample, only its instruction */
    size_t count;
} Record;

typedef struct {
    GRand *random;
    EtlWriter *writer;
    Record records[MAX_RECORDS];
    size_t count;
    Record cache[N_KEYS];
} Recorder;

static int roll(Recorder *recorder, int sides)
{
    return g_rand_int_range(recorder->random, 0, sides);
}

static int64_t emit(Recorder *recorder, Record record)
{
    EtlWriter *writer = recorder->writer;
    Addresses addresses = {record.addresses, record.count};
    writer->cpu = roll(recorder, N_CPUS);
    writer->n_counters = roll(recorder, 3);
    record.ticks = ++writer->ticks;
    if (record.kind == SAMPLE)
        etl_write_sample(writer, record.tid, record.addresses[0]);
    else if (record.kind == HALF)
        etl_write_stack(writer, record.event_ticks, record.tid, addresses);
    else if (record.kind == KEY_USE)
        etl_write_key_use(writer, record.event_ticks, record.tid, record.is_kernel, record.key);
    else
        etl_write_key_definition(writer, record.key, addresses);
    g_assert_cmpuint(recorder->count, <, MAX_RECORDS);
    recorder->records[recorder->count++] = record;
    return record.ticks;
}

static Record make_half(Recorder *recorder, uint32_t tid, bool is_kernel)
{
    Record half = {HALF, .tid = tid, .is_kernel = is_kernel, .count = 1 + roll(recorder, MAX_HALF)};
    uint64_t base = is_kernel ? etl_get_kernel_base(recorder->writer) : 0x10000;
    for (size_t i = 0; i < half.count; i++)
        half.addresses[i] = base + 1 + roll(recorder, 3);
    return half;
}

static void evict(Recorder *recorder, Record *entry)
{
    if (entry->count > 0)
        emit(recorder, *entry);
    entry->count = 0;
}

/* Loses the half, or writes it plainly, or writes a key for it. */
static void emit_half(Recorder *recorder, Record half, int64_t event_ticks)
{
    int choice = roll(recorder, 10);
    half.event_ticks = event_ticks;
    if (choice > 4) {
        half.key = roll(recorder, N_KEYS);
        Record *entry = &recorder->cache[half.key];
        if (memcmp(entry->addresses, half.addresses, sizeof half.addresses) != 0)
            evict(recorder, entry);
        *entry = half;
        entry->kind = KEY_DEFINITION;
        half.kind = KEY_USE;
    }
    if (choice > 0)
        emit(recorder, half);
}

/* `visit_ticks` is the time of the first event since the thread entered the kernel, or 0. */
static void step_thread(Recorder *recorder, uint32_t tid, int64_t *visit_ticks)
{
    bool is_kernel = roll(recorder, 3) > 0;
    if (!is_kernel && *visit_ticks) {
        emit_half(recorder, make_half(recorder, tid, false), *visit_ticks);
        *visit_ticks = 0;
        return;
    }
    Record half = make_half(recorder, tid, is_kernel);
    Record sample = half;
    sample.kind = SAMPLE;
    bool is_other_event = roll(recorder, 4) == 0;
    int64_t ticks = is_other_event ? ++recorder->writer->ticks : emit(recorder, sample);
    emit_half(recorder, half, ticks);
    if (is_kernel && !*visit_ticks)
        *visit_ticks = ticks;
}

/* The thread's next half of one kind after a sample, if it is the sample's. */
static const Record *find_half(const Recorder *recorder, const Record *sample, bool is_kernel,
                               bool may_borrow)
{
    const Record *end = recorder->records + recorder->count;
    const Record *half = sample;
    while (half < end && !((half->kind == HALF || half->kind == KEY_USE) &&
                           half->tid == sample->tid && half->is_kernel == is_kernel))
        half++;
    if (half == end || half->event_ticks > sample->ticks ||
        (half->event_ticks < sample->ticks && !may_borrow))
        return NULL;
    const Record *found = half;
    while (half->kind == KEY_USE && !(found->kind == KEY_DEFINITION && found->key == half->key))
        found++;
    return found;
}

static void spell_half(GString *text, const Record *half, size_t count)
{
    for (size_t i = count; i-- > 0;)
        g_string_append_printf(text, "%s+%x%s;", half->is_kernel ? "nt" : "app",
                               (unsigned)half->addresses[i] & 0xffff, i > 0 ? "^" : "");
}

static char *join_naively(const Recorder *recorder)
{
    GString *text = g_string_new(NULL);
    for (const Record *sample = recorder->records; sample < recorder->records + recorder->count;
         sample++) {
        if (sample->kind != SAMPLE)
            continue;
        const Record *kernel = sample->is_kernel ? find_half(recorder, sample, true, false) : NULL;
        const Record *user = find_half(recorder, sample, false, kernel != NULL);
        g_string_append_printf(text, "t%u ", sample->tid);
        if (user)
            spell_half(text, user, user->count);
        if (kernel)
            spell_half(text, kernel, kernel->count);
        if (!(sample->is_kernel ? kernel : user))
            spell_half(text, sample, 1);
        g_string_append(g_string_truncate(text, text->len - 1), " 1000000\n");
    }
    return g_string_free(text, FALSE);
}

static void test_random_recordings(void)
{
    for (guint32 seed = 0; seed < 60; seed++) {
        EtlLayout layout = {.pointer_size = seed % 2 ? 4 : 8,
                            .is_compressed = seed % 3 == 0,
                            .buffer_size = 512 << seed % 5};
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&layout);
        g_autofree Recorder *recorder = g_new0(Recorder, 1);
        recorder->random = random;
        recorder->writer = writer;

        int64_t visits[N_THREADS] = {0};
        for (int step = 0; step < 1000; step++) {
            int thread = roll(recorder, N_THREADS);
            step_thread(recorder, 100 + thread, &visits[thread]);
        }
        for (int key = 0; key < N_KEYS; key++)
            evict(recorder, &recorder->cache[key]);
        for (uint32_t tid = 100; tid < 100 + N_THREADS; tid++) {
            g_autofree char *name = g_strdup_printf("t%u", tid);
            etl_write_thread(writer, AT_CLOSING, 4000, tid, name);
        }

        g_autoptr(HlProfile) profile = load_written(writer);
        g_autofree char *expected = join_naively(recorder);
        assert_spelled(spell_samples(profile, 0), expected);
        assert_spelled(spell_notes(profile), "");
    }
}

/* --- Examples --- */

static void test_both_halves_in_one_record(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_stacked_sample(writer, 10, ADDRESSES(KERNEL + 1, KERNEL + 2, 0x10003, 0x10004));
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0), "main app+4^;app+3;nt+2^;nt+1 1000000\n");
}

static void test_the_sampled_instruction_is_the_leaf(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_write_sample(writer, 7, 0x10001);
    etl_write_stack(writer, 0, 7, ADDRESSES(0x10002, 0x10003));
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0), "main app+3^;app+2;app+1 1000000\n");
}

static void test_arm64_signatures_are_stripped(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_stacked_sample(writer, 10,
                         ADDRESSES(KERNEL + 1, 0x12a5780000000002, 0x10003, 0xc371800000010004));
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0), "main app+4^;app+3;nt+2^;nt+1 1000000\n");
}

static void test_idle_threads_count_only_in_interrupts(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_write_thread(writer, AT_OPENING, 0, 0, "idle");
    for (writer->cpu = 0; writer->cpu < 3; writer->cpu++) {
        etl_write_kernel(writer, PERFINFO_GROUP, 46, 2, "pwhbb", KERNEL + 1, 0, 1, writer->cpu, 0);
        etl_write_stack(writer, 0, 0, ADDRESSES(KERNEL + 1, KERNEL + 0x10 + writer->cpu));
    }
    writer->ticks = 50;
    etl_write_sample(writer, 0, KERNEL + 1);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0),
                   "idle nt+11^;nt+1 1000000\nidle nt+12^;nt+1 1000000\n");
    g_assert_cmpint(hl_profile_get_duration(profile), ==, 5001);
}

static void test_each_source_is_a_metric(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_write_kernel(writer, PERFINFO_GROUP, 72, 2, "www", 0, 1221, 10000);
    write_stacked_sample(writer, 10, ADDRESSES(0x10001, 0x10002));
    etl_write_kernel(writer, PERFINFO_GROUP, 47, 2, "pwhh", U64(0x10001), 7, 11, 0);
    writer->ticks++;
    etl_write_kernel(writer, PERFINFO_GROUP, 47, 2, "pwhh", U64(0x10005), 7, 12, 0);
    etl_write_kernel(writer, PERFINFO_GROUP, 73, 3, "wwwt", 11, 65536, 0, "BranchMispredictions");
    etl_write_kernel(writer, PERFINFO_GROUP, 72, 2, "www", 0, 10000, 1221);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_metrics(profile), "cpu-time=1 BranchMispredictions=1 counter-12=1");
    assert_spelled(spell_samples(profile, 0), "main app+2^;app+1 122100\n");
    assert_spelled(spell_samples(profile, 1), "main app+2^;app+1 65536\n");
    assert_spelled(spell_samples(profile, 2), "main app+5 1\n");
}

static void test_clocks(void)
{
    static const int64_t ns_for_2000_ticks[] = {200000, 0, 200000, 1000};
    for (uint32_t clock = 0; clock < 4; clock += clock ? 1 : 2) {
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){.clock = clock});
        write_stacked_sample(writer, 1000, ADDRESSES(0x10001));
        write_stacked_sample(writer, 3000, ADDRESSES(0x10001));
        g_autoptr(HlProfile) profile = load_written(writer);
        g_assert_cmpint(hl_profile_get_metric(profile, 0)->time_ns[1], ==,
                        ns_for_2000_ticks[clock]);
    }
}

static void test_deep_stacks_are_marked(void)
{
    uint64_t stack[192];
    for (size_t i = 0; i < G_N_ELEMENTS(stack); i++)
        stack[i] = 0x10001;
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_stacked_sample(writer, 10, (Addresses){stack, 192});
    write_stacked_sample(writer, 20, (Addresses){stack, 191});
    g_autoptr(HlProfile) profile = load_written(writer);
    g_autofree char *samples = spell_samples(profile, 0);
    g_assert_true(g_pattern_match_simple("main CUT;app+1^;*\nmain app+1^;*", samples));
    g_assert_cmpfloat(test_find_note(profile, "cut-stacks")->share, ==, 0.5);
}

static void test_a_key_without_definition(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    for (writer->ticks = 1; writer->ticks <= 2; writer->ticks++) {
        etl_write_sample(writer, 7, 0x10001);
        etl_write_key_use(writer, writer->ticks, 7, false, 99);
        if (writer->ticks == 1)
            etl_write_key_definition(writer, 99, ADDRESSES(0x10001, 0x10002));
    }
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0), "main app+2^;app+1 1000000\nmain app+1 1000000\n");
    assert_spelled(spell_notes(profile), "broken-stack-keys");
}

static void test_keys_that_lead_astray_are_not_used(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    for (writer->ticks = 1; writer->ticks <= 2; writer->ticks++) {
        etl_write_sample(writer, 7, 0x10000 + writer->ticks);
        etl_write_key_use(writer, writer->ticks, 7, false, 99);
    }
    etl_write_key_definition(writer, 99, ADDRESSES(0x10002, 0x10009));
    write_stacked_sample(writer, 10, ADDRESSES(0x10003, 0x10004));
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0),
                   "main app+1 1000000\nmain app+2 1000000\nmain app+4^;app+3 1000000\n");
    assert_spelled(spell_notes(profile), "broken-stack-keys");
}

static void test_what_is_missing_is_explained(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new(&(EtlLayout){.n_lost_events = 5});
    etl_write_image(writer, AT_OPENING, 4000, 0x10000, 0x10000, "C:\\app.exe");
    g_autoptr(HlProfile) empty = load_written(writer);
    assert_spelled(spell_notes(empty), "lost-events no-samples");
    g_assert_nonnull(strstr(test_find_note(empty, "no-samples")->remedy, "wpr -start CPU"));

    etl_write_sample(writer, 7, 0x10001);
    g_autoptr(HlProfile) flat = load_written(writer);
    assert_spelled(spell_notes(flat), "lost-events no-stacks not-merged");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/etl/stacks/random-recordings", test_random_recordings);
    g_test_add_func("/etl/stacks/both-halves", test_both_halves_in_one_record);
    g_test_add_func("/etl/stacks/leaf", test_the_sampled_instruction_is_the_leaf);
    g_test_add_func("/etl/stacks/arm64", test_arm64_signatures_are_stripped);
    g_test_add_func("/etl/stacks/idle", test_idle_threads_count_only_in_interrupts);
    g_test_add_func("/etl/stacks/sources", test_each_source_is_a_metric);
    g_test_add_func("/etl/stacks/clocks", test_clocks);
    g_test_add_func("/etl/stacks/deep", test_deep_stacks_are_marked);
    g_test_add_func("/etl/stacks/undefined-key", test_a_key_without_definition);
    g_test_add_func("/etl/stacks/wrong-keys", test_keys_that_lead_astray_are_not_used);
    g_test_add_func("/etl/stacks/notes", test_what_is_missing_is_explained);
    return g_test_run();
}
