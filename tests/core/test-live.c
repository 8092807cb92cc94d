/* Live traces. One importer reads the same lines as a file and as a stream, and the file's profile
 * is what the stream's must equal. */
#include "support.h"

#include <hotloupe-host/document.h>

#define MS INT64_C(1000000)
#define START_NS (5000 * MS)

enum {
    N_THREADS = 3,
    N_FUNCTIONS = 6,
};

/* --- The importer. A line is "publish", or a number: the seed and the millisecond of an event. ---
 */

static HlStackHandle add_stack(HlBuilder *builder, GRand *dice)
{
    HlFrameId frames[4];
    int count = g_rand_int_range(dice, 1, G_N_ELEMENTS(frames) + 1);
    for (int i = 0; i < count; i++) {
        char name[] = {(char)('a' + (i ? g_rand_int_range(dice, 0, N_FUNCTIONS) : 0)), '\0'};
        frames[i] =
            hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = name});
    }
    return hl_builder_add_stack(builder, HL_NONE, frames, (size_t)count, HL_ROOT_FIRST);
}

static void add_event(HlBuilder *builder, int number)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)number);
    int64_t time_ns = START_NS + number * MS;
    HlThreadId thread = (HlThreadId)number % N_THREADS;
    HlStackHandle stack = add_stack(builder, dice);
    g_autofree char *text = g_strdup_printf("text %d", number % 7);
    hl_builder_use_labels(builder,
                          hl_builder_add_labels(builder, &(HlField){"key", text}, number % 2));
    hl_builder_add_sample(builder, 0, time_ns, thread, (uint32_t)number % 4, stack, MS);
    hl_builder_use_labels(builder, HL_NO_LABELS);
    HlMarker marker = {sizeof marker, text, {time_ns, time_ns + MS / 2}, thread};
    marker.n_fields = 1;
    marker.fields = &(HlField){"size"};
    marker.numbers = &(HlFieldNumber){true, HL_UNIT_BYTES, number};
    switch (g_rand_int_range(dice, 0, 8)) {
    case 0:
        hl_builder_add_real_sample(builder, 1, time_ns, thread, 0, stack,
                                   g_rand_int_range(dice, -8, 20) / 4.0);
        break;
    case 1:
        marker.has_stack = true;
        marker.stack = stack;
        marker.category = hl_builder_add_category(builder, text);
        hl_builder_add_marker(builder, &marker);
        break;
    case 2:
        hl_builder_add_scope(builder, &marker);
        break;
    case 3:
        hl_builder_add_real_counter_value(builder, 0, time_ns, number / -8.0);
        break;
    case 4:
        hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_BLOCK, time_ns + 1,
                                                   thread, 0, stack, HL_NONE, "Sleeping"});
        hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_IN, time_ns + MS / 2,
                                                   thread, 0, HL_NONE, HL_NONE});
        break;
    case 5:
        hl_builder_add_memory_event(
            builder, &(HlMemoryEvent){sizeof(HlMemoryEvent), HL_MEMORY_ALLOCATE, time_ns, thread, 0,
                                      stack, (uint64_t)g_rand_int_range(dice, 1, 9) << 12, 64});
        break;
    case 6:
        hl_builder_add_span(builder, 2, (HlTimeRange){time_ns, time_ns + MS / 4}, thread, 0, stack);
        break;
    default:
        hl_builder_name_thread(builder, thread, text);
    }
}

static bool read_lines(HlSource *source, HlBuilder *builder, GError **error)
{
    hl_builder_add_process(builder, 1, HL_TIME_MIN);
    for (int i = 0; i < N_THREADS; i++)
        hl_builder_name_thread(builder, hl_builder_add_thread(builder, 0, i + 1, HL_TIME_MIN),
                               "same");
    hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    hl_builder_add_metric(builder, "parts", HL_UNIT_COUNT, false);
    hl_builder_add_span_metric(builder, "spans");
    hl_builder_add_counter(builder, 0, "level", HL_UNIT_COUNT);
    g_autoptr(HlLineReader) reader = hl_line_reader_new(source);
    for (char *line; (line = hl_line_reader_next(reader, NULL, error));) {
        if (g_str_equal(line, "fail")) {
            g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, "As asked.");
            return false;
        }
        if (g_str_equal(line, "publish"))
            hl_builder_publish(builder);
        else
            add_event(builder, (int)g_ascii_strtoll(line, NULL, 10));
    }
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), "last", "Title", "Cause"});
    return hl_builder_check(builder, error);
}

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return g_ascii_isdigit(*head) ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

static const HlRegistry *get_registry(void)
{
    static const HlImporter importer = {sizeof importer, "dice",     "Dice",
                                        .probe = probe,  read_lines, .can_be_live = true};
    static const HlImporter *const importers[] = {&importer, NULL};
    static const HlPlugin plugin = {.size = sizeof plugin,
                                    .abi_version = HL_ABI_VERSION,
                                    .id = "dice",
                                    .name = "Dice",
                                    .importers = importers};
    HlRegistry *registry = (HlRegistry *)test_registry();
    if (!hl_live_trace_can_read(registry, importer.id))
        hl_registry_add(registry, &plugin, "dice");
    return registry;
}

/* --- A stream that the test writes --- */

typedef struct {
    GAsyncQueue *texts; /* an empty one is the end */
    GString *rest;
    HlLiveTrace *live;
    char *journal;
} Stream;

static int64_t read_stream(void *data, void *buffer, size_t size)
{
    Stream *self = data;
    g_autofree char *text = self->rest->len ? NULL : g_async_queue_timeout_pop(self->texts, 10000);
    if (text && !*text)
        return -1;
    g_string_append(self->rest, text ? text : "");
    size = MIN(size, self->rest->len);
    memcpy(buffer, self->rest->str, size);
    g_string_erase(self->rest, 0, (gssize)size);
    return (int64_t)size;
}

static Stream *stream_new(int64_t keep_ns)
{
    Stream *self = g_new(Stream, 1);
    *self = (Stream){g_async_queue_new_full(g_free), g_string_new(NULL), NULL,
                     test_write_file("journal", "", 0)};
    self->live =
        hl_live_trace_new(get_registry(), &(HlLiveOptions){"dice", read_stream, self,
                                                           .journal = self->journal, keep_ns});
    return self;
}

static void stream_free(Stream *self)
{
    hl_live_trace_abandon(self->live);
    hl_live_trace_unref(self->live);
    g_async_queue_unref(self->texts);
    g_string_free(self->rest, TRUE);
    g_free(self->journal);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

/* The events from `first` up to `end`, published now and then and at the end. */
static char *spell_events(int first, int end)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)end);
    GString *text = g_string_new(NULL);
    for (int number = first; number < end; number++)
        g_string_append_printf(text, "%d\n%s", number,
                               number + 1 == end || g_rand_int_range(dice, 0, 30) == 0 ? "publish\n"
                                                                                       : "");
    return g_string_free(text, FALSE);
}

static void send_events(Stream *self, int first, int end)
{
    g_async_queue_push(self->texts, spell_events(first, end));
}

static bool finish(Stream *self, GError **error)
{
    g_async_queue_push(self->texts, g_strdup(""));
    return hl_live_trace_finish(self->live, error);
}

/* --- Comparing --- */

static HlProfile *load(const char *path, GError **error)
{
    return hl_load_profile(get_registry(), path, NULL, NULL, error);
}

static HlProfile *load_events(int first, int end)
{
    g_autofree char *text = spell_events(first, end);
    g_autofree char *path = test_write_file("events.txt", text, -1);
    return load(path, NULL);
}

static void spell_stack(GString *text, const HlProfile *profile, HlStackId stack)
{
    const HlStack *stacks = hl_profile_get_stacks(profile);
    for (; stack != HL_NONE; stack = stacks[stack].parent) {
        const char *name = hl_profile_get_frame(profile, stacks[stack].frame)->name;
        g_string_append_printf(text, " %s", name ? name : "-");
    }
    g_string_append_c(text, '\n');
}

static char *spell_profile(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT "\n", hl_profile_get_duration(profile));
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
        const HlMetric *metric = hl_profile_get_metric(profile, id);
        g_string_append_printf(text, "%s %d %d\n", metric->name, metric->unit, metric->has_spans);
        for (uint32_t i = 0; i < metric->count; i++) {
            const char *label =
                metric->labels ? hl_profile_find_label(profile, metric->labels[i], "key") : NULL;
            g_string_append_printf(text, "%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %u %u %s",
                                   metric->time_ns[i], metric->weight[i], metric->thread[i],
                                   metric->cpu[i], label ? label : "");
            spell_stack(text, profile, metric->stack[i]);
        }
    }
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        g_string_append_printf(text, "%s %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s %g",
                               marker->name, hl_profile_get_category_key(profile, marker->category),
                               marker->time.start_ns, marker->time.end_ns, marker->fields->value,
                               marker->numbers->value);
        spell_stack(text, profile, marker->has_stack ? marker->stack : HL_NONE);
    }
    for (HlCounterId id = 0; id < hl_profile_count_counters(profile); id++) {
        const HlCounter *counter = hl_profile_get_counter(profile, id);
        for (uint32_t i = 0; i < counter->count; i++)
            g_string_append_printf(text, "%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n",
                                   counter->name, counter->time_ns[i], counter->value[i]);
    }
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        g_string_append_printf(text, "%s\n", hl_profile_get_thread(profile, id)->name);
    return g_string_free(text, FALSE);
}

static void assert_equal(const HlProfile *profile, const HlProfile *expected)
{
    g_autofree char *ours = spell_profile(profile);
    g_autofree char *theirs = spell_profile(expected);
    g_assert_cmpstr(ours, ==, theirs);
}

static uint32_t count_samples(const HlProfile *profile)
{
    return hl_profile_get_metric(profile, 0)->count;
}

/* --- Profiles --- */

static void test_pieces_add_up_to_the_file(void)
{
    for (int count = 1; count < 2000; count = count * 3 + 1) {
        g_autoptr(Stream) stream = stream_new(0);
        send_events(stream, 0, count);
        g_assert_true(finish(stream, NULL));
        g_autoptr(HlProfile) expected = load_events(0, count);
        g_autoptr(HlProfile) live = hl_live_trace_dup_profile(stream->live, 0, NULL, NULL);
        assert_equal(live, expected);
        g_assert_cmpuint(hl_profile_count_notes(live), ==, hl_profile_count_notes(expected));
        g_assert_nonnull(test_find_note(live, "last"));
        g_autoptr(HlProfile) stored = load(stream->journal, NULL);
        assert_equal(stored, expected);
    }
}

static void test_the_end_is_as_if_nothing_came_before(void)
{
    g_autoptr(Stream) stream = stream_new(0);
    send_events(stream, 0, 600);
    finish(stream, NULL);
    g_autoptr(HlProfile) whole = load_events(0, 600);
    for (int first = 100; first < 400; first += 37) {
        g_autoptr(HlProfile) expected = load_events(first, 600);
        g_autoptr(HlProfile) end = hl_live_trace_dup_profile(
            stream->live, hl_profile_get_duration(whole) - first * MS, NULL, NULL);
        assert_equal(end, expected);
    }
}

static void test_a_pause_holds_its_end(void)
{
    g_autoptr(Stream) stream = stream_new(0);
    send_events(stream, 0, 600);
    g_autoptr(HlProfile) paused = NULL;
    while (!paused || count_samples(paused) == 0) {
        g_clear_pointer(&paused, hl_profile_unref);
        paused = hl_live_trace_dup_profile(stream->live, 0, NULL, NULL);
    }
    send_events(stream, 600, 1200);
    finish(stream, NULL);
    g_autoptr(HlProfile) all = hl_live_trace_dup_profile(stream->live, 0, NULL, NULL);
    g_autoptr(HlProfile) again =
        hl_live_trace_dup_profile_as_of(stream->live, paused, 0, NULL, NULL);
    g_assert_cmpuint(count_samples(all), >, count_samples(paused));
    g_assert_cmpuint(count_samples(again), ==, count_samples(paused));
    g_assert_cmpint(hl_profile_get_duration(again), ==, hl_profile_get_duration(paused));
}

static void test_keeping_the_end_bounds_memory(void)
{
    g_autoptr(Stream) stream = stream_new(500 * MS);
    send_events(stream, 0, 40000);
    finish(stream, NULL);
    g_autoptr(Stream) brief = stream_new(0);
    send_events(brief, 0, 2000);
    finish(brief, NULL);
    g_autoptr(HlProfile) kept = hl_live_trace_dup_profile(stream->live, 0, NULL, NULL);
    g_assert_cmpint(hl_profile_get_duration(kept), ==, 500 * MS);
    g_assert_cmpuint(count_samples(kept), ==, 500);
    g_assert_cmpint(hl_live_trace_get_status(stream->live).size, <,
                    hl_live_trace_get_status(brief->live).size);
}

static void test_the_file_sheds_what_is_forgotten(void)
{
    g_autoptr(Stream) stream = stream_new(500 * MS);
    send_events(stream, 0, 40000);
    finish(stream, NULL);
    g_autoptr(HlProfile) stored = load(stream->journal, NULL);
    g_assert_cmpuint(count_samples(stored), >=, 500);
    g_assert_cmpuint(count_samples(stored), <, 20000);
}

static void test_a_file_cut_anywhere_has_the_start(void)
{
    g_autoptr(Stream) stream = stream_new(0);
    send_events(stream, 0, 300);
    finish(stream, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(stream->journal, &bytes, &size, NULL));
    uint32_t most = 0;
    for (gsize length = 16; length < size; length += 97) {
        g_autofree char *cut = g_malloc0(size);
        memcpy(cut, bytes, length);
        g_autofree char *path = test_write_file("cut", cut, (gssize)(length % 2 ? size : length));
        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = load(path, &error);
        if (!profile) {
            g_assert_cmpuint(most, ==, 0);
            g_assert_nonnull(strstr(error->message, "before its first sample"));
            continue;
        }
        g_assert_cmpuint(count_samples(profile), >=, most);
        most = count_samples(profile);
        g_autoptr(HlProfile) expected = load_events(0, (int)most);
        g_autoptr(HlSymbols) ours = test_symbolize(profile, false);
        g_autoptr(HlSymbols) theirs = test_symbolize(expected, false);
        g_autofree char *stacks = test_walk_stacks(ours, 0);
        g_autofree char *expected_stacks = test_walk_stacks(theirs, 0);
        g_assert_cmpstr(stacks, ==, expected_stacks);
        g_assert_nonnull(test_find_note(profile, "cut-short"));
    }
    g_assert_cmpuint(most, >, 200);
}

static void test_a_failure_keeps_what_came_before(void)
{
    g_autoptr(Stream) stream = stream_new(0);
    g_async_queue_push(stream->texts, g_strdup("0\npublish\n1\nfail\n2\n"));
    g_autoptr(GError) error = NULL;
    g_assert_false(finish(stream, &error));
    g_assert_cmpstr(error->message, ==, "As asked.");
    g_assert_true(hl_live_trace_get_status(stream->live).has_failed);
    g_autoptr(HlProfile) profile = hl_live_trace_dup_profile(stream->live, 0, NULL, NULL);
    g_assert_cmpuint(count_samples(profile), ==, 2);
}

/* --- A document that follows --- */

static const HlProfile *get_profile(HlAnalysis *analysis)
{
    return hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
}

static HlAnalysis *wait_for_samples(HlDocument *document, uint32_t count)
{
    HlAnalysis *analysis = NULL;
    while (!(analysis = hl_document_get_analysis(document)) || hl_analysis_is_busy(analysis) ||
           count_samples(get_profile(analysis)) != count)
        g_main_context_iteration(NULL, TRUE);
    return analysis;
}

/* Of the events 300 to 399, those of one of the threads, which all have one name. */
static void assert_choices(HlAnalysis *analysis, int64_t first)
{
    HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    g_assert_cmpint(hl_snapshot_get_total(snapshot), ==, 33 * MS);
    HlFunctionId selected = hl_analysis_get_selected_function(analysis);
    g_assert_cmpstr(hl_snapshot_get_function(snapshot, selected)->name, ==, "c");
    g_assert_cmpint(hl_analysis_get_visible_time(analysis).start_ns, ==, (320 - first) * MS);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, (340 - first) * MS);
}

static void test_choices_stay_while_the_trace_grows_and_slides(void)
{
    g_autoptr(Stream) stream = stream_new(0);
    g_autoptr(HlDocument) document = hl_document_new(get_registry(), 0);
    hl_document_follow(document, stream->live);
    send_events(stream, 0, 400);
    HlAnalysis *analysis = wait_for_samples(document, 400);
    hl_analysis_add_step(
        analysis, &(HlStep){sizeof(HlStep), HL_STEP_THREADS, .n_ids = 1, .ids = &(uint32_t){1}});
    hl_analysis_add_step(analysis,
                         &(HlStep){sizeof(HlStep), HL_STEP_TIME, .range = {300 * MS, 400 * MS}});
    wait_for_samples(document, 400);
    hl_analysis_select_function(analysis,
                                hl_snapshot_find_function(hl_analysis_get_snapshot(analysis), "c"));
    hl_analysis_set_visible_time(analysis, (HlTimeRange){320 * MS, 360 * MS});
    hl_analysis_select_range(analysis, (HlTimeRange){330 * MS, 340 * MS}, false);
    assert_choices(analysis, 0);

    send_events(stream, 400, 700);
    g_assert_true(wait_for_samples(document, 700) == analysis);
    assert_choices(analysis, 0);

    hl_document_pause(document, true);
    hl_document_watch(document, hl_profile_get_duration(get_profile(analysis)) - 200 * MS);
    g_assert_true(wait_for_samples(document, 500) == analysis);
    assert_choices(analysis, 200);

    send_events(stream, 700, 800);
    finish(stream, NULL);
    hl_document_stop_following(document, NULL);
    g_assert_true(wait_for_samples(document, 800) == analysis);
    assert_choices(analysis, 0);
    g_assert_null(hl_document_get_live(document));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/live/pieces", test_pieces_add_up_to_the_file);
    g_test_add_func("/live/last", test_the_end_is_as_if_nothing_came_before);
    g_test_add_func("/live/keep", test_keeping_the_end_bounds_memory);
    g_test_add_func("/live/pause", test_a_pause_holds_its_end);
    g_test_add_func("/live/keep-in-the-file", test_the_file_sheds_what_is_forgotten);
    g_test_add_func("/live/cut", test_a_file_cut_anywhere_has_the_start);
    g_test_add_func("/live/failure", test_a_failure_keeps_what_came_before);
    g_test_add_func("/live/following", test_choices_stay_while_the_trace_grows_and_slides);
    return g_test_run();
}
