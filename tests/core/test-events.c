/* The log of events: spans, metrics, decoders and saving, against naive walks of seeded logs. */
#include "support.h"

#include <hotloupe-host/saved.h>

enum {
    N_EVENTS = 120,
    N_THREADS = 3,
    STEP_NS = 10,
};

typedef struct {
    int form; /* Job/Start, Job/Stop or Tick */
    HlThreadId thread;
    uint64_t activity;
    uint8_t size;
} Planted;

static void plant(guint32 seed, Planted events[N_EVENTS])
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int i = 0; i < N_EVENTS; i++)
        events[i] =
            (Planted){g_rand_int_range(random, 0, 3), g_rand_int_range(random, 0, N_THREADS),
                      g_rand_int_range(random, 0, 3), (uint8_t)g_rand_int(random)};
}

/* Each thread has a stack of its own, and the events are added out of order. */
static HlProfile *build(const Planted events[N_EVENTS], HlReadDepth depth, const char *metric)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    HlLoadOptions options = {.depth = depth, .event_metrics = (const char *[]){metric, NULL}};
    hl_builder_set_load(builder, test_registry(), &options);
    bool wants_all = hl_builder_offer_events(builder);
    g_assert_cmpint(wants_all, ==, depth == HL_READ_EVENTS);
    hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    hl_builder_set_machine(builder, &(HlMachine){sizeof(HlMachine), "desk", "System 1", "Chip", 4});
    HlProcessId process = hl_builder_add_process(builder, 1, HL_TIME_MIN);
    HlStackHandle stacks[N_THREADS];
    for (int i = 0; i < N_THREADS; i++) {
        hl_builder_add_thread(builder, process, 10 + i, HL_TIME_MIN);
        HlFrame frame = {sizeof frame, HL_NONE, .name = (const char[]){(char)('a' + i), 0}};
        HlFrameId id = hl_builder_add_frame(builder, &frame);
        stacks[i] = hl_builder_add_stack(builder, HL_NONE, &id, 1, HL_ROOT_FIRST);
    }
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, (int64_t)N_EVENTS * STEP_NS);
    HlEventFormId forms[3];
    for (int i = 0; i < 3; i++)
        forms[i] = hl_builder_add_event_form(
            builder, &(HlEventForm){sizeof(HlEventForm), "Shop",
                                    (const char *[]){"Job/Start", "Job/Stop", "Tick"}[i],
                                    "Size:u8/bytes", 8, (i + 1) % 3, NULL, HL_MARK_SPANS});
    for (int turn = 0; turn < N_EVENTS; turn++) {
        int64_t i = turn * 7 % N_EVENTS;
        const Planted *event = &events[i];
        if (wants_all || event->form < 2)
            hl_builder_add_event(
                builder, &(HlLoggedEvent){sizeof(HlLoggedEvent), forms[event->form], i * STEP_NS, 0,
                                          HL_NONE, event->thread, stacks[event->thread],
                                          event->activity, hl_cursor(&event->size, 1)});
    }
    hl_builder_add_transfer(builder, &(HlTransfer){{20, 70}, 512, "read", "C:\\a", HL_NONE, 1});
    return hl_builder_finish(builder, NULL);
}

/* For each Start, the place of its Stop, or 0. */
static void pair_naively(const Planted events[N_EVENTS], int stops[N_EVENTS])
{
    memset(stops, 0, N_EVENTS * sizeof *stops);
    for (int stop = 0; stop < N_EVENTS; stop++) {
        for (int start = stop - 1; start >= 0 && events[stop].form == 1; start--) {
            const Planted *a = &events[start];
            const Planted *b = &events[stop];
            if (a->form == 0 && !stops[start] && a->activity == b->activity &&
                (a->activity || a->thread == b->thread)) {
                stops[start] = stop;
                break;
            }
        }
    }
}

static void check_markers(const HlProfile *profile, const int stops[N_EVENTS])
{
    HlMarkerId id = 0;
    for (int64_t i = 0; i < N_EVENTS; i++) {
        if (!stops[i])
            continue;
        const HlMarker *marker = hl_profile_get_marker(profile, id++);
        g_assert_cmpstr(marker->name, ==, "Job");
        g_assert_cmpint(marker->time.start_ns, ==, i * STEP_NS);
        g_assert_cmpint(marker->time.end_ns, ==, (int64_t)stops[i] * STEP_NS);
    }
    g_assert_cmpuint(id, >, 0);
    g_assert_cmpuint(hl_profile_count_markers(profile), ==, id);
}

static void test_spans(void)
{
    for (guint32 seed = 0; seed < 30; seed++) {
        Planted events[N_EVENTS];
        int stops[N_EVENTS];
        plant(seed, events);
        pair_naively(events, stops);
        g_autoptr(HlProfile) profile = build(events, HL_READ_EVENTS, NULL);
        const HlEventLog *log = hl_profile_get_events(profile);
        g_assert_cmpuint(log->count, ==, N_EVENTS);
        for (int64_t i = 0; i < N_EVENTS; i++) {
            g_assert_cmpint(log->time_ns[i], ==, i * STEP_NS);
            g_assert_cmpuint(log->thread[i], ==, events[i].thread);
            if (events[i].form != 1)
                g_assert_cmpint(log->duration_ns[i], ==, stops[i] ? (stops[i] - i) * STEP_NS : -1);
        }
        check_markers(profile, stops);

        g_autoptr(HlProfile) usual = build(events, HL_READ_USUAL, NULL);
        g_assert_true(hl_profile_get_events(usual)->is_unread);
        check_markers(usual, stops);
    }
}

static void test_metrics(void)
{
    static const char *const names[] = {"event:Tick", "event:Shop/Tick:Size",
                                        "event:Job/Start:duration"};
    static const HlUnit units[] = {HL_UNIT_COUNT, HL_UNIT_BYTES, HL_UNIT_NANOSECONDS};
    for (guint32 seed = 0; seed < 30; seed++) {
        Planted events[N_EVENTS];
        int stops[N_EVENTS];
        plant(seed, events);
        pair_naively(events, stops);
        guint32 way = seed % 3;
        int sums[N_THREADS] = {0};
        for (int i = 0; i < N_EVENTS; i++) {
            int weights[] = {events[i].form == 2, events[i].form == 2 ? events[i].size : 0,
                             stops[i] ? (stops[i] - i) * STEP_NS : 0};
            sums[events[i].thread] += weights[way];
        }
        g_autoptr(HlProfile) profile = build(events, HL_READ_EVENTS, names[way]);
        HlMetricId metric = hl_profile_find_metric(profile, names[way]);
        g_assert_cmpint(hl_profile_get_metric(profile, metric)->unit, ==, units[way]);
        g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
        g_autofree char *walked = test_walk_stacks(symbols, metric);
        g_autofree char *expected =
            g_strdup_printf("a %d\nb %d\nc %d\n", sums[0], sums[1], sums[2]);
        g_assert_cmpstr(walked, ==, expected);
    }
}

static void test_saving(void)
{
    Planted events[N_EVENTS];
    plant(1, events);
    g_autoptr(HlProfile) profile = build(events, HL_READ_EVENTS, "event:Tick:Size");
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    g_assert_true(hl_save(snapshot, &(HlSaveOptions){0}, stream, NULL, NULL));
    GMemoryOutputStream *file = G_MEMORY_OUTPUT_STREAM(stream);
    g_autoptr(HlProfile) again =
        test_load_events(g_memory_output_stream_get_data(file),
                         (gssize)g_memory_output_stream_get_data_size(file), "event:Tick");

    g_autofree char *before = test_spell_events(profile, "");
    g_autofree char *after = test_spell_events(again, "");
    g_assert_cmpstr(after, ==, before);
    g_assert_cmpuint(hl_profile_count_markers(again), ==, hl_profile_count_markers(profile));
    g_assert_cmpuint(hl_profile_count_counters(again), ==, 1);
    g_assert_cmpint(hl_profile_get_counter(again, 0)->unit, ==, HL_UNIT_BYTES_A_SECOND);
    g_assert_cmpstr(hl_profile_get_machine(again)->processor, ==, "Chip");
    uint32_t count = 0;
    const HlTransfer *transfer = hl_profile_get_transfers(again, &count);
    g_assert_cmpuint(count, ==, 1);
    g_assert_cmpstr(transfer->path, ==, "C:\\a");
    g_assert_cmpint(transfer->time.end_ns, ==, 70);

    /* The events' stacks are there for a metric that nobody had asked for. */
    g_autoptr(HlProfile) counted = build(events, HL_READ_EVENTS, "event:Tick");
    g_autoptr(HlSymbols) first = test_symbolize(counted, false);
    g_autoptr(HlSymbols) second = test_symbolize(again, false);
    g_autofree char *expected =
        test_walk_stacks(first, hl_profile_find_metric(counted, "event:Tick"));
    g_autofree char *walked = test_walk_stacks(second, hl_profile_find_metric(again, "event:Tick"));
    g_assert_cmpstr(walked, ==, expected);
    g_assert_cmpuint(hl_profile_find_metric(again, "event:Tick:Size"), !=, HL_NONE);
}

static void test_decoders(void)
{
    static const HlEventDescription events[] = {
        {1, 3, "New", "a:u16"}, {1, 1, "Old", "a:u8"}, {2, 0, "Other", ""}, {0}};
    static const HlEventDecoder decoder = {sizeof decoder, "shop", "Shop",
                                           "01234567-0123-0123-0123-0123456789ab", events};
    static const HlEventDecoder *const decoders[] = {&decoder, NULL};
    static const HlPlugin plugin = {sizeof plugin, HL_ABI_VERSION,      "shop", "Shop",
                                    "1",           .decoders = decoders};
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_add(registry, &plugin, "shop");
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    HlLoadOptions options = {0};
    hl_builder_set_load(builder, registry, &options);
    const char *name = NULL;
    g_assert_null(hl_builder_describe_event(builder, "Other", 1, 1, &name));
    g_assert_null(name);
    g_assert_null(hl_builder_describe_event(builder, decoder.guid, 1, 0, &name));
    g_assert_cmpstr(name, ==, "Shop");
    g_assert_true(hl_builder_describe_event(builder, decoder.guid, 1, 2, &name) == &events[1]);
    g_assert_true(hl_builder_describe_event(builder, "Shop", 1, 9, &name) == &events[0]);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/events/spans", test_spans);
    g_test_add_func("/events/metrics", test_metrics);
    g_test_add_func("/events/saving", test_saving);
    g_test_add_func("/events/decoders", test_decoders);
    return g_test_run();
}
