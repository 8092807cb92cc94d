/* The assembly view, and through it the sheet, as a user drives them on this very program. */
#include "driver.h"

#include <hotloupe-host/load.h>

int fixture_count_up(int count);

static volatile int sink;

__attribute__((noinline)) int fixture_count_up(int count)
{
    while (count-- > 0)
        sink += count;
    return sink;
}

typedef struct {
    HlAnalysis *analysis;
    HlView *view;
    HlCode *code;
    HlRequestKind asked;
    char *text;
} Fixture;

static void on_request(HlAnalysis *analysis, HlView *view, const HlRequest *request, Fixture *self)
{
    self->asked = request->kind;
    g_free(self->text);
    self->text = g_strdup(request->text);
}

static void open_profile(Fixture *self, HlProfile *profile)
{
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, test_registry(), NULL, false);
    hl_symbolizer_run(symbolizer, NULL);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_autoptr(HlSnapshot) snapshot =
        hl_snapshot_new(&(HlQuery){.symbols = symbols}, NULL, NULL, NULL);
    self->analysis = hl_analysis_new(snapshot);
    g_signal_connect(self->analysis, "request", G_CALLBACK(on_request), self);
    hl_analysis_select_function(self->analysis,
                                hl_snapshot_find_function(snapshot, "fixture_count_up"));
    self->view = open_view(self->analysis, "assembly", 800, 600);
    self->code = hl_code_new(snapshot, hl_view_get_options(self->view), 0, NULL);
    paint(self->view);
}

static void tear_down(Fixture *self, const void *unused)
{
    hl_code_unref(self->code);
    hl_view_free(self->view);
    g_object_unref(self->analysis);
    g_free(self->text);
}

/* The instructions 3, 1 and 2 weigh 9, 5 and 1, each on a thread of its own. Each misses 18 times.
 */
static void set_up(Fixture *self, const void *unused)
{
    g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(HlProfile) program =
        hl_load_profile(test_registry(), path, &(HlProgress){0}, NULL, NULL);
    Fixture plain = {0};
    open_profile(&plain, program);
    g_assert_cmpint(hl_code_get_cost(plain.code).total, ==, 0);

    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    HlModuleId module = hl_builder_add_module(builder, hl_profile_get_module(program, 0));
    HlMetricId metric = hl_builder_add_metric(builder, "events", HL_UNIT_COUNT, false);
    HlMetricId misses = hl_builder_add_metric(builder, "misses", HL_UNIT_COUNT, false);
    HlProcessId process = hl_builder_add_process(builder, 1, 0);
    for (uint32_t i = 1; i <= 3; i++) {
        HlFrameId frame = hl_builder_add_frame(
            builder, &(HlFrame){sizeof(HlFrame), module, HL_FRAME_HAS_ADDRESS,
                                hl_code_get_instruction(plain.code, i)->address});
        HlThreadId thread = hl_builder_add_thread(builder, process, i, 0);
        HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
        hl_builder_add_sample(builder, metric, i, thread, 0, stack, (const int[]){0, 5, 1, 9}[i]);
        hl_builder_add_sample(builder, misses, i, thread, 0, stack, 18);
    }
    tear_down(&plain, NULL);
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    open_profile(self, profile);
}

static uint32_t get_selected(const Fixture *self)
{
    return hl_code_find_instruction(self->code,
                                    hl_analysis_get_selected_spot(self->analysis)->start);
}

static void test_other_metrics(Fixture *self, const void *unused)
{
    guint plain = paint(self->view);
    set_option(self->view, "with", "all");
    g_assert_cmpuint(paint(self->view), !=, plain);
    g_assert_true(
        g_str_has_suffix(hl_view_get_focus(self->view).speech, "misses: 18 · 2.00 per events"));
    hl_analysis_set_code_scope(self->analysis, (HlCodeScope){.thread = 0});
    hl_view_settle(self->view);
    g_assert_null(strstr(hl_view_get_focus(self->view).speech, "misses"));
    hl_view_activate(self->view, "hotter");
    g_assert_true(
        g_str_has_suffix(hl_view_get_focus(self->view).speech, "misses: 18 · 3.60 per events"));
}

static void test_hot_spots_and_marks(Fixture *self, const void *unused)
{
    const uint32_t order[] = {1, 2, 3};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        press(self->view, ']');
        g_assert_cmpuint(get_selected(self), ==, order[i]);
    }
    press(self->view, '[');
    g_assert_cmpuint(get_selected(self), ==, 2);

    HlSpot spot = hl_code_get_spot(self->code, 2, 3);
    press(self->view, 'b');
    g_assert_true(hl_analysis_is_spot_marked(self->analysis, &spot));
    press(self->view, 'b');
    g_assert_false(hl_analysis_is_spot_marked(self->analysis, &spot));

    HlFunctionId function = hl_analysis_get_selected_function(self->analysis);
    hl_analysis_select_function(self->analysis, HL_NONE);
    g_assert_null(hl_analysis_get_selected_spot(self->analysis));
    hl_analysis_travel(self->analysis, HL_HISTORY_SELECTION, -1);
    g_assert_cmpuint(hl_analysis_get_selected_function(self->analysis), ==, function);
    g_assert_cmpuint(get_selected(self), ==, 2);
}

static void test_following_a_jump(Fixture *self, const void *unused)
{
    g_assert_cmpuint(hl_code_count_loops(self->code), ==, 1);
    uint32_t jump = 0;
    while (hl_code_get_instruction(self->code, jump)->target_block == HL_NONE)
        jump++;
    HlSpot spot = hl_code_get_spot(self->code, jump, jump + 1);
    hl_analysis_select_spot(self->analysis, &spot);
    press(self->view, HL_KEY_RETURN);
    uint32_t block = hl_code_get_instruction(self->code, jump)->target_block;
    g_assert_cmpuint(get_selected(self), ==, hl_code_get_block(self->code, block)->first);
}

static void test_copying_text(Fixture *self, const void *unused)
{
    HlEvent copy = {.type = HL_EVENT_KEY, .modifiers = HL_MODIFIER_CONTROL, .key = 'c'};
    g_assert_false(send_event(self->view, copy));
    send_event(self->view,
               (HlEvent){.type = HL_EVENT_KEY, .modifiers = HL_MODIFIER_CONTROL, .key = 'a'});
    g_assert_true(send_event(self->view, copy));
    g_auto(GStrv) lines = g_strsplit(self->text, "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==,
                     hl_code_count_instructions(self->code) + hl_code_count_blocks(self->code) + 1);
    g_assert_true(g_str_has_prefix(lines[1], hl_code_get_instruction(self->code, 0)->mnemonic));

    const double first_instruction_y = 24 + 1.5 * HL_SHEET_ROW_HEIGHT;
    send_event(self->view,
               (HlEvent){.type = HL_EVENT_DRAG_BEGIN, .x = 0, .y = first_instruction_y});
    send_event(self->view, (HlEvent){.type = HL_EVENT_DRAG, .x = 780, .y = first_instruction_y});
    send_event(self->view, copy);
    g_assert_cmpstr(self->text, ==, lines[1]);
}

static void test_narrowing_to_a_thread(Fixture *self, const void *unused)
{
    g_assert_cmpint(hl_code_get_cost(self->code).self, ==, 15);
    hl_analysis_set_code_scope(self->analysis, (HlCodeScope){false, 0});
    g_autoptr(HlCode) code =
        hl_code_new(hl_view_get_snapshot(self->view), hl_view_get_options(self->view), 0, NULL);
    g_assert_cmpint(hl_code_get_cost(code).self, ==, 5);
    g_assert_cmpint(hl_code_get_instruction_cost(code, 3).self, ==, 0);
}

static void test_narrowing_to_a_call_path(void)
{
    g_autoptr(HlAnalysis) analysis = analyze("main;a;work 3\nmain;b;work;work 4\n");
    g_autoptr(HlView) view = open_view(analysis, "assembly", 800, 600);
    HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    HlNodeId last = hl_snapshot_get_tree(snapshot)->count - 1;
    hl_analysis_select_node(analysis, last);
    for (int by_path = 0; by_path < 2; by_path++) {
        hl_analysis_set_code_scope(analysis, (HlCodeScope){by_path, HL_NONE});
        g_autoptr(HlCode) code = hl_code_new(snapshot, hl_view_get_options(view), 0, NULL);
        g_assert_cmpint(hl_code_get_cost(code).total, ==,
                        by_path ? hl_snapshot_get_node_total(snapshot, last) : 7);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/assembly/hot-spots-and-marks", Fixture, NULL, set_up, test_hot_spots_and_marks,
               tear_down);
    g_test_add("/assembly/following-a-jump", Fixture, NULL, set_up, test_following_a_jump,
               tear_down);
    g_test_add("/assembly/copying-text", Fixture, NULL, set_up, test_copying_text, tear_down);
    g_test_add("/assembly/narrowing-to-a-thread", Fixture, NULL, set_up, test_narrowing_to_a_thread,
               tear_down);
    g_test_add_func("/assembly/narrowing-to-a-call-path", test_narrowing_to_a_call_path);
    g_test_add("/assembly/other-metrics", Fixture, NULL, set_up, test_other_metrics, tear_down);
    return g_test_run();
}
