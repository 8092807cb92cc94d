/* The sums of events that a hybrid CPU splits, the waits of --off-cpu, and why there are no
 * samples.
 */
#include "perf-writer.h"
#include "spell.h"

#define ON_PMU(number) ((uint64_t)(number) << 32)
#define DUMMY_TIME (UINT64_MAX << 32)

static const Layout plain_file = {.attribute_size = 128};

/* The event with index N gets N + 1 samples, which each weigh 10. */
static HlProfile *load_events(const Layout *layout, const Event *events, size_t count)
{
    g_autoptr(Writer) writer = writer_new(layout);
    for (unsigned i = 0; i < count; i++) {
        Event event = events[i];
        event.fields = USUAL_FIELDS | HAS_ID;
        writer_event(writer, event);
        for (unsigned j = 0; j <= i; j++)
            writer_sample(writer, (Sample){i, 7, .time = 1 + j, .ip = 0x1010, .period = 10});
    }
    return writer_load(writer);
}

#define assert_metrics(expected, ...)                                                              \
    do {                                                                                           \
        const Event events_[] = {__VA_ARGS__};                                                     \
        g_autoptr(HlProfile) profile_ = load_events(&plain_file, events_, G_N_ELEMENTS(events_));  \
        assert_spelled(spell_metrics(profile_), expected);                                         \
    } while (0)

static void test_the_sum_is_the_default(const void *layout)
{
    const Event events[] = {
        {0, ON_PMU(10), .name = "cpu_atom/cycles/P"},
        {0, ON_PMU(4), .name = "cpu_core/cycles/P"},
        {0, ON_PMU(11), .name = "cpu_lowpower/cycles/P"},
        {0, ON_PMU(10) | 1, .name = "cpu_atom/instructions/"},
        {0, ON_PMU(4) | 1, .name = "cpu_core/instructions/"},
    };
    g_autoptr(HlProfile) profile = load_events(layout, events, G_N_ELEMENTS(events));
    assert_spelled(spell_metrics(profile),
                   "cycles=6 cpu_atom/cycles/P=1 cpu_core/cycles/P=2 cpu_lowpower/cycles/P=3 "
                   "instructions=9 cpu_atom/instructions/=4 cpu_core/instructions/=5");
    g_assert_cmpuint(hl_profile_get_default_metric(profile), ==, 0);
    g_assert_cmpint(hl_profile_get_metric(profile, 0)->total_weight, ==, 60);
}

static void test_spellings(void)
{
    assert_metrics("cycles=3 cpu_core/cycles:ppp/=1 cpu_atom/cycles:pp/=2",
                   {0, ON_PMU(4), .name = "cpu_core/cycles:ppp/"},
                   {0, ON_PMU(7), .name = "cpu_atom/cycles:pp/"});
    assert_metrics(
        "cpu_cycles=3 armv8_cortex_a53/cpu_cycles,period=9/u=1 armv8_pmuv3_1/cpu_cycles/u=2",
        {8, 0x11, .name = "armv8_cortex_a53/cpu_cycles,period=9/u"},
        {9, 0x11, .name = "armv8_pmuv3_1/cpu_cycles/u"});
    assert_metrics("ref-cycles=3 pmu-4/ref-cycles/=1 pmu-7/ref-cycles/=2", {0, ON_PMU(4) | 9},
                   {0, ON_PMU(7) | 9});
    assert_metrics("inst_retired.any=3 pmu-4/inst_retired.any:u/=1 pmu-8/inst_retired.any:u/=2",
                   {4, 0xc0, .name = "inst_retired.any:u"},
                   {8, 0x100, .name = "inst_retired.any:u"});
}

static void test_only_one_quantity_is_added(void)
{
    assert_metrics(
        "cycles:u=4 cpu_core/cycles/u=1 cycles:k=6 cpu_core/cycles/k=2 "
        "cpu_atom/cycles/u=3 cpu_atom/cycles/k=4",
        {0, ON_PMU(4), .name = "cpu_core/cycles/u"}, {0, ON_PMU(4), .name = "cpu_core/cycles/k"},
        {0, ON_PMU(7), .name = "cpu_atom/cycles/u"}, {0, ON_PMU(7), .name = "cpu_atom/cycles/k"});
    assert_metrics("cpu_core/cycles/p=1 cpu_core/cycles/=2 cycles=3",
                   {0, ON_PMU(4), .name = "cpu_core/cycles/p"},
                   {0, ON_PMU(4), .name = "cpu_core/cycles/"}, {0, 0, .name = "cycles"});
    assert_metrics("cpu_core/r1a/=1 cpu_atom/r1a/=2 cpu_core/event=0x3c/=3 cpu_atom/event=0x3c/=4",
                   {4, 0x1a, .name = "cpu_core/r1a/"}, {8, 0x1a, .name = "cpu_atom/r1a/"},
                   {4, 0x3c, .name = "cpu_core/event=0x3c/"},
                   {8, 0x3c, .name = "cpu_atom/event=0x3c/"});
}

/* Its CPU samples span 1000 to 9000. A library is mapped after the last of them. */
static Writer *start_off_cpu(const Layout *layout, uint64_t own_field)
{
    uint64_t fields = HAS_IDENTIFIER | HAS_IP | HAS_TID | HAS_TIME | HAS_PERIOD;
    Writer *writer = writer_new(layout);
    writer_event(writer, (Event){0, 0, 1, fields | HAS_CHAIN, .flags = HAS_TRAILERS});
    writer_event(writer, (Event){1, 10, 1, fields | own_field, .name = "offcpu-time"});
    writer_start_app(writer);
    writer_sample(writer, (Sample){0, 7, .time = 1000, .ip = 0x1010});
    writer_sample(writer, (Sample){0, 7, .time = 9000, .ip = 0x1010});
    writer_map(writer, (Mapping){7, 9500, 0x20000, 0x1000, 0, "/lib/late"});
    return writer;
}

static void write_raw_wait(Writer *writer, const Layout *layout, uint64_t time, uint64_t length)
{
    const uint64_t words[] = {UINT64_C(0x700000007), length, 3, USER_CHAIN, 0x1020, 0x1030, 0};
    g_autoptr(GByteArray) raw = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        bytes_add_number(raw, words[i], 8, layout->big_endian);
    bytes_add_number(raw, 0, 4, false);
    writer_sample(writer,
                  (Sample){1, 0, .time = time, .mode = IN_KERNEL, .ip = 0xf000, .raw = raw});
}

static void test_totals_of_waits(const void *layout)
{
    g_autoptr(Writer) writer = start_off_cpu(layout, HAS_CHAIN);
    writer_sample(writer, (Sample){1, 7, .time = DUMMY_TIME, .ip = 0x20010, .period = 70000,
                                   .chain = WORDS(USER_CHAIN, 0x20010, 0x1030)});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 1), "app app+30^;late+10 70000\n");
    g_assert_cmpint(hl_profile_get_metric(profile, 1)->unit, ==, HL_UNIT_NANOSECONDS);
    g_assert_cmpuint(hl_profile_get_default_metric(profile), ==, 0);
    g_assert_cmpint(hl_profile_get_duration(profile), ==, 8501);
    assert_spelled(spell_notes(profile), "untimed-waits");
}

static void test_raw_waits(const void *layout)
{
    g_autoptr(Writer) writer = start_off_cpu(layout, HAS_RAW);
    write_raw_wait(writer, layout, 8000, 6000);
    g_autoptr(HlProfile) timed = writer_load(writer);
    assert_spelled(spell_samples(timed, 1), "app app+30^;app+20 6000\n");
    g_assert_true(hl_profile_get_metric(timed, 1)->has_spans);
    g_assert_cmpint(hl_profile_get_duration(timed), ==, 8001);
    assert_spelled(spell_threads(timed), "7 app / 7 app\n");
    assert_spelled(spell_notes(timed), "");

    write_raw_wait(writer, layout, DUMMY_TIME + 1, 500);
    g_autoptr(HlProfile) mixed = writer_load(writer);
    assert_spelled(spell_samples(mixed, 1), "app app+30^;app+20 6000\napp app+30^;app+20 500\n");
    g_assert_cmpint(hl_profile_get_duration(mixed), ==, 8501);
}

/* The cause that the importer gives for a recording of this event with no samples, or NULL. */
static const char *explain_empty(Event event)
{
    g_autoptr(Writer) writer = writer_new(&plain_file);
    writer_event(writer, event);
    writer_start_app(writer);
    g_autoptr(HlProfile) profile = writer_load(writer);
    const HlNote *note = test_find_note(profile, "no-samples");
    return note ? g_intern_string(note->cause) : NULL;
}

static void test_no_samples(void)
{
    g_assert_cmpstr(explain_empty((Event){1, 9, 1}), ==, "Sampling was not on.");
    g_assert_cmpstr(explain_empty((Event){0, 0, 0}), ==, "Sampling was not on.");
    g_assert_nonnull(strstr(explain_empty((Event){2, 42, 1}), "did not happen"));
    g_assert_null(explain_empty((Event){1, 0, 1000}));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    writer_add_test("/perf/hybrid/default", test_the_sum_is_the_default);
    g_test_add_func("/perf/hybrid/spellings", test_spellings);
    g_test_add_func("/perf/hybrid/one-quantity", test_only_one_quantity_is_added);
    writer_add_test("/perf/off-cpu/totals", test_totals_of_waits);
    writer_add_test("/perf/off-cpu/raw", test_raw_waits);
    g_test_add_func("/perf/no-samples", test_no_samples);
    return g_test_run();
}
