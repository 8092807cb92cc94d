/* perf.data: events, the layout of samples, weights, callchains and notes. */
#include "perf-writer.h"
#include "spell.h"

#include <string.h>

#define TEXT UINT64_C(0xffffffff81000000)

static void map_kernel(Writer *writer)
{
    writer_map(writer, (Mapping){-1, .start = TEXT, .length = 0x100000, .offset = TEXT,
                                 .path = "[kernel.kallsyms]_text"});
}

static Writer *start_with(const Layout *layout, Event event)
{
    Writer *writer = writer_new(layout);
    event.flags |= HAS_TRAILERS;
    writer_event(writer, event);
    writer_start_app(writer);
    map_kernel(writer);
    return writer;
}

static void test_chains(const void *layout)
{
    g_autoptr(Writer) writer = start_with(layout, (Event){.fields = USUAL_FIELDS});
    writer_sample(writer, (Sample){0, 7, .time = 1, .ip = 0x1010, .period = 5,
                                   .chain = WORDS(USER_CHAIN, 0x1010, 0x1020, 0, 0xbad000)});
    writer_sample(writer, (Sample){0, 7, .time = 2, .mode = IN_KERNEL, .ip = TEXT + 1,
                                   .chain = WORDS(KERNEL_CHAIN, TEXT + 1, TEXT + 2, USER_CHAIN,
                                                  0x1010, 0x1020)});
    /* Empty, only a marker, no marker, only the user half, and one that leaves out the IP. */
    writer_sample(writer, (Sample){0, 7, .time = 3, .ip = 0x1030});
    writer_sample(writer, (Sample){0, 7, .time = 4, .ip = 0x1040, .chain = WORDS(USER_CHAIN)});
    writer_sample(writer, (Sample){0, 7, .time = 5, .ip = 0x1050, .chain = WORDS(0x1050, 0x1020)});
    writer_sample(writer, (Sample){0, 7, .time = 6, .mode = IN_KERNEL, .ip = TEXT + 3,
                                   .chain = WORDS(USER_CHAIN, 0x1010)});
    writer_sample(writer,
                  (Sample){0, 7, .time = 7, .ip = 0x1060, .chain = WORDS(USER_CHAIN, 0x1020)});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0),
                   "app ?;?;app+20^;app+10 5\n"
                   "app app+20^;app+10;[kernel.kallsyms]+2^;[kernel.kallsyms]+1 1\n"
                   "app app+30 1\n"
                   "app app+40 1\n"
                   "app app+20^;app+50 1\n"
                   "app app+10;[kernel.kallsyms]+3 1\n"
                   "app app+20^;app+60 1\n");
    assert_spelled(spell_notes(profile), "");
}

static void test_precise_ip_is_the_leaf(const void *layout)
{
    g_autoptr(Writer) writer =
        start_with(layout, (Event){.fields = USUAL_FIELDS, .flags = IS_PRECISE});
    writer_sample(writer, (Sample){0, 7, .time = 1, .ip = 0x1010,
                                   .chain = WORDS(USER_CHAIN, 0x1014, 0x1020)});
    writer_sample(writer, (Sample){0, 7, .time = 2, .ip = 0x1010,
                                   .chain = WORDS(KERNEL_CHAIN, TEXT, USER_CHAIN, 0x1014, 0x1020)});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app app+20^;app+10 1\napp app+20^;app+10 1\n");
}

static void test_guest_addresses_are_not_the_hosts(const void *layout)
{
    g_autoptr(Writer) writer = writer_new_usual(layout);
    writer_map(writer,
               (Mapping){7, .misc = IN_GUEST, .start = 0x1000, .length = 0x100, .path = "/g"});
    writer_sample(
        writer, (Sample){0, 7, .time = 1, .mode = IN_GUEST_KERNEL, .ip = 0x1010,
                         .chain = WORDS(GUEST_KERNEL_CHAIN, 0x1010, 0x1020, GUEST_CHAIN, 0x1030)});
    writer_sample(writer, (Sample){0, 7, .time = 2, .mode = IN_HYPERVISOR, .ip = 0x1010});
    writer_sample(writer, (Sample){0, 7, .time = 3, .ip = 0x1010});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app [guest];[guest.kernel] 1\n"
                                              "app [hypervisor] 1\n"
                                              "app app+10 1\n");
}

static void test_deferred_chains(const void *layout)
{
    g_autoptr(Writer) writer = start_with(layout, (Event){.fields = USUAL_FIELDS});
    writer_record(writer, 22, 7, 9, WORDS(0x1002, 2, USER_CHAIN, 0x1030));
    const uint64_t cookies[] = {0x1001, 0x1001, 0x1002, 0x1003};
    for (size_t i = 0; i < G_N_ELEMENTS(cookies); i++)
        writer_sample(writer,
                      (Sample){0, 7, .time = i + 1, .mode = IN_KERNEL, .ip = TEXT + i,
                               .chain = WORDS(KERNEL_CHAIN, TEXT + i, DEFERRED_CHAIN, cookies[i])});
    writer_record(writer, 22, 7, 8, WORDS(0x1001, 2, 0x1010, 0x1020));
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app app+20^;app+10;[kernel.kallsyms]+0 1\n"
                                              "app app+20^;app+10;[kernel.kallsyms]+1 1\n"
                                              "app app+30;[kernel.kallsyms]+2 1\n"
                                              "app CUT;[kernel.kallsyms]+3 1\n");
}

static void test_deferred_chain_of_user_code(const void *layout)
{
    g_autoptr(Writer) writer = start_with(layout, (Event){.fields = USUAL_FIELDS});
    writer_sample(writer,
                  (Sample){0, 7, .time = 1, .ip = 0x1010, .chain = WORDS(DEFERRED_CHAIN, 1)});
    writer_record(writer, 22, 7, 2, WORDS(1, 2, 0x1010, 0x1020));
    writer_sample(writer,
                  (Sample){0, 7, .time = 3, .ip = 0x1030, .chain = WORDS(DEFERRED_CHAIN, 2)});
    writer_record(writer, 22, 7, 4, WORDS(2, 1, 0x1030));
    writer_sample(writer,
                  (Sample){0, 7, .time = 5, .ip = 0x1040, .chain = WORDS(DEFERRED_CHAIN, 3)});
    writer_record(writer, 22, 7, 6, WORDS(3, 0));
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app app+20^;app+10 1\napp app+30 1\napp app+40 1\n");
}

static void test_stated_depth_limit(const void *layout)
{
    g_autoptr(Writer) writer = start_with(layout, (Event){.fields = USUAL_FIELDS, .max_stack = 2});
    writer_sample(writer,
                  (Sample){0, 7, .time = 1, .ip = 0x1010, .chain = WORDS(USER_CHAIN, 0x1010)});
    writer_sample(writer, (Sample){0, 7, .time = 2, .ip = 0x1010,
                                   .chain = WORDS(USER_CHAIN, 0x1010, 0x1020)});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app app+10 1\napp CUT;app+20^;app+10 1\n");
    g_assert_cmpfloat(test_find_note(profile, "cut-stacks")->share, ==, 0.5);
}

/* The share of cut stacks among chains of 126, 127 and `deepest` frames. */
static double find_cut_share(size_t attribute_size, size_t deepest)
{
    Layout layout = {.attribute_size = attribute_size};
    g_autoptr(Writer) writer = writer_new_usual(&layout);
    g_autofree uint64_t *chain = g_new(uint64_t, 8000);
    for (size_t i = 0; i < 8000; i++)
        chain[i] = i ? 0x1010 : USER_CHAIN;
    const size_t depths[] = {1, 126, 127, deepest};
    for (size_t i = 0; i < G_N_ELEMENTS(depths); i++)
        writer_sample(writer,
                      (Sample){0, 7, .time = 1, .ip = 0x1010, .chain = {chain, depths[i] + 1}});
    g_autoptr(HlProfile) profile = writer_load(writer);
    const HlNote *note = test_find_note(profile, "cut-stacks");
    return note ? note->share : 0;
}

static void test_default_depth_limit(void)
{
    g_assert_cmpfloat(find_cut_share(128, 127), ==, 0.5);
    g_assert_cmpfloat(find_cut_share(80, 127), ==, 0.75); /* old kernels count the marker */
    g_assert_cmpfloat(find_cut_share(128, 7999), ==, 0);  /* the limit was raised */
}

static void test_events_with_different_layouts(const void *layout)
{
    g_autoptr(Writer) writer = writer_new(layout);
    uint64_t base = HAS_IDENTIFIER | HAS_IP | HAS_TID | HAS_TIME;
    writer_event(writer, (Event){1, 9, .fields = base, .flags = HAS_TRAILERS, .name = "dummy:u"});
    writer_event(writer, (Event){0, 0, 50, base | HAS_ADDR | HAS_STREAM_ID | HAS_CPU | HAS_RAW,
                                 .flags = HAS_TRAILERS, .name = "cycles:P"});
    writer_event(writer,
                 (Event){1, 1, .fields = base | HAS_PERIOD | HAS_CHAIN, .flags = HAS_TRAILERS});
    writer_start_app(writer);
    writer_use_event(writer, 1);
    writer_map(writer, (Mapping){7, 2000, .start = 0x1000, .length = 0x100, .path = "/late"});
    writer_sample(writer, (Sample){1, 7, .time = 1500, .ip = 0x1010, .cpu = 3});
    writer_sample(writer, (Sample){2, 7, .time = 2500, .ip = 0x1010, .period = 9,
                                   .chain = WORDS(USER_CHAIN, 0x1010, 0x2000)});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_metrics(profile), "cycles:P=1 task-clock=1");
    assert_spelled(spell_samples(profile, 0), "app app+10 50\n");
    assert_spelled(spell_samples(profile, 1), "app app+1000^;late+10 9\n");

    const HlMetric *cycles = hl_profile_get_metric(profile, 0);
    const HlMetric *clock = hl_profile_get_metric(profile, 1);
    g_assert_true(cycles->unit == HL_UNIT_COUNT && !cycles->is_cpu_time);
    g_assert_true(clock->unit == HL_UNIT_NANOSECONDS && clock->is_cpu_time);
    g_assert_cmpuint(cycles->cpu[0], ==, 3);
    g_assert_cmpuint(clock->cpu[0], ==, HL_CPU_UNKNOWN);
    g_assert_cmpint(clock->time_ns[0] - cycles->time_ns[0], ==, 1000);
}

static void test_names_and_weights_from_attributes(const void *layout)
{
    const Event events[] = {
        {1, 0, 250, .flags = BY_FREQUENCY},
        {0, UINT64_C(8) << 32 | 1, 250, .flags = BY_FREQUENCY},
        {3, 0x10002},
        {4, 0x1c2},
        {2, 316},
        {11, 0x20},
        {0, 1},
    };
    g_autoptr(Writer) writer = writer_new(layout);
    for (unsigned i = 0; i < G_N_ELEMENTS(events); i++) {
        Event event = events[i];
        event.fields = HAS_IP | HAS_TID | HAS_TIME | HAS_ADDR | HAS_ID | HAS_CPU;
        writer_event(writer, event);
        writer_sample(writer, (Sample){i, 7, .time = 1, .cpu = i});
    }
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_metrics(profile), "cpu-clock=1 instructions=1 LLC-load-misses=1 r1c2=1 "
                                           "tracepoint-316=1 event-11-0x20=1 instructions-2=1");
    g_assert_cmpint(hl_profile_get_metric(profile, 0)->total_weight, ==, 4000000);
    g_assert_cmpint(hl_profile_get_metric(profile, 1)->total_weight, ==, 1);
    assert_spelled(spell_notes(profile), "no-stacks");
}

static void test_leader_sampling(const void *layout)
{
    Event event = {.fields = USUAL_FIELDS | HAS_ID | HAS_READ,
                   .read_format = READS_GROUP | READS_TIMES | READS_ID | READS_LOST};
    g_autoptr(Writer) writer = start_with(layout, event);
    writer_event(writer, event);
    Sample sample = {0, 7, .ip = 0x1010, .chain = WORDS(USER_CHAIN, 0x1010, 0x1020)};
    const Words counts[] = {WORDS(10, 100, 3, 110), WORDS(7, 101, 0, 111), WORDS(25, 100, 3, 110),
                            WORDS(9, 101, 4, 111)};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        sample.time = i + 1;
        sample.counts = counts[i];
        writer_sample(writer, sample);
    }
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app app+20^;app+10 10\napp app+20^;app+10 7\n"
                                              "app app+20^;app+10 15\napp app+20^;app+10 2\n");
    assert_spelled(spell_samples(profile, 1), "app app+20^;app+10 3\napp app+20^;app+10 4\n");
}

static void test_inherited_totals_are_per_thread(const void *layout)
{
    g_autoptr(Writer) writer = start_with(layout, (Event){.fields = USUAL_FIELDS | HAS_READ,
                                                          .read_format = READS_TIMES | READS_ID,
                                                          .flags = INHERITS});
    writer_name(writer, 7, 8, 0, 0, "other");
    writer_sample(writer, (Sample){0, 7, 7, 1, .ip = 0x1010, .counts = WORDS(10, 100)});
    writer_sample(writer, (Sample){0, 7, 8, 2, .ip = 0x1010, .counts = WORDS(12, 100)});
    writer_sample(writer, (Sample){0, 7, 7, 3, .ip = 0x1010, .counts = WORDS(15, 100)});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app app+10 10\nother app+10 12\napp app+10 5\n");
}

static void test_losses(const void *layout)
{
    g_autoptr(Writer) writer = writer_new_usual(layout);
    for (uint64_t time = 1; time <= 6; time++)
        writer_sample(writer, (Sample){0, 7, .time = time, .ip = 0x1010});
    writer_record(writer, 2, 7, 7, WORDS(100, 3));
    writer_record(writer, 13, 7, 8, WORDS(1));
    writer_record(writer, 13, 0, 0, WORDS(3)); /* perf's total, which repeats the first */
    writer_record(writer, 5, 7, 1000000, WORDS(1000000, 100, 100));
    writer_record(writer, 6, 7, 3000000, WORDS(3000000, 100, 100));
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_notes(profile), "lost-samples throttled");
    g_assert_cmpfloat_with_epsilon(test_find_note(profile, "lost-samples")->share, 0.4, 1e-9);
    g_assert_cmpfloat_with_epsilon(test_find_note(profile, "throttled")->share, 0.25, 1e-9);
}

static void test_unread_stacks_are_named(const void *layout)
{
    g_autoptr(Writer) writer =
        start_with(layout, (Event){.fields = USUAL_FIELDS | HAS_RAW | HAS_BRANCHES | HAS_REGISTERS |
                                             HAS_STACK_COPY,
                                   .branch_type = 1 << 11 | 1 << 17 | 1 << 19});
    writer_sample(writer, (Sample){0, 7, .time = 1, .ip = 0x1010, .stack_bytes = 16});
    writer_sample(writer, (Sample){0, 7, .time = 2, .mode = IN_KERNEL, .ip = TEXT,
                                   .chain = WORDS(KERNEL_CHAIN, TEXT, TEXT + 9)});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0),
                   "app CUT;app+10 1\napp [kernel.kallsyms]+9^;[kernel.kallsyms]+0 1\n");
    assert_spelled(spell_notes(profile), "lbr-stacks cut-stacks");
    g_assert_cmpfloat(test_find_note(profile, "cut-stacks")->share, ==, 0.5);
}

static void test_payloads_and_unknown_records_are_skipped(void)
{
    enum {
        LARGER_THAN_A_PIECE = (1 << 20) + 3
    };
    Layout layout = {.attribute_size = 128};
    g_autoptr(Writer) writer = writer_new_usual(&layout);
    g_autofree uint8_t *payload = g_malloc0(LARGER_THAN_A_PIECE);
    writer_record(writer, 71, 0, 0, WORDS(LARGER_THAN_A_PIECE, 0, 0, 0, 0));
    writer_bytes(writer, payload, LARGER_THAN_A_PIECE);
    writer_record(writer, 66, 0, 0, WORDS(24));
    writer_bytes(writer, payload, 24);
    writer_record(writer, 32769, 0, 0, WORDS(1, 2));
    writer_sample(writer, (Sample){0, 7, .time = 1, .ip = 0x1010});
    writer_empty_feature(writer, 24);
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app app+10 1\n");
    assert_spelled(spell_notes(profile), "hardware-trace threads-folder");
}

/* Enough to slide every window many times. */
static void test_many_samples(const void *layout)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Writer) writer = writer_new_usual(layout);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (unsigned i = 1; i <= 5000; i++) {
        uint64_t chain[24] = {USER_CHAIN};
        size_t depth = (size_t)g_rand_int_range(random, 1, G_N_ELEMENTS(chain));
        g_string_append(expected, "app ");
        for (size_t at = depth; at > 0; at--) {
            int offset = g_rand_int_range(random, 1, 99);
            chain[at] = 0x1000 + (uint64_t)offset;
            g_string_append_printf(expected, "app+%x%s", offset, at > 1 ? "^;" : "");
        }
        g_string_append_printf(expected, " %u\n", i);
        writer_sample(writer, (Sample){0, 7, .time = i, .ip = chain[1], .period = i,
                                       .chain = {chain, depth + 1}});
    }
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), expected->str);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    writer_add_test("/perf/chains", test_chains);
    writer_add_test("/perf/precise-ip-is-the-leaf", test_precise_ip_is_the_leaf);
    writer_add_test("/perf/guest-addresses", test_guest_addresses_are_not_the_hosts);
    writer_add_test("/perf/deferred-chains", test_deferred_chains);
    writer_add_test("/perf/deferred-chain-of-user-code", test_deferred_chain_of_user_code);
    writer_add_test("/perf/stated-depth-limit", test_stated_depth_limit);
    g_test_add_func("/perf/default-depth-limit", test_default_depth_limit);
    writer_add_test("/perf/different-layouts", test_events_with_different_layouts);
    writer_add_test("/perf/names-and-weights", test_names_and_weights_from_attributes);
    writer_add_test("/perf/leader-sampling", test_leader_sampling);
    writer_add_test("/perf/inherited-totals", test_inherited_totals_are_per_thread);
    writer_add_test("/perf/losses", test_losses);
    writer_add_test("/perf/unread-stacks", test_unread_stacks_are_named);
    g_test_add_func("/perf/payloads", test_payloads_and_unknown_records_are_skipped);
    writer_add_test("/perf/many-samples", test_many_samples);
    return g_test_run();
}
