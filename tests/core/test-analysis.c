/* The analysis: its worker, its selection and its two histories. */
#include "random-profile.h"

#include <hotloupe-host/analysis.h>

typedef struct {
    RandomProfile *fed;
    HlSymbolizer *symbolizer;
    HlAnalysis *analysis;
    HlChanges heard;
} Fixture;

static void on_changed(HlAnalysis *analysis, HlChanges changes, Fixture *fixture)
{
    fixture->heard |= changes;
}

static void set_up(Fixture *fixture, const void *unused)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    fixture->fed = random_profile_new(rand, 300);
    fixture->symbolizer =
        hl_symbolizer_new(fixture->fed->profile, fixture->fed->registry, NULL, true);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(fixture->symbolizer);
    g_autoptr(HlSnapshot) snapshot =
        hl_snapshot_new(&(HlQuery){symbols, .count = true}, NULL, NULL, NULL);
    fixture->analysis = hl_analysis_new(snapshot);
    g_signal_connect(fixture->analysis, "changed", G_CALLBACK(on_changed), fixture);
}

static HlSnapshot *settle(HlAnalysis *analysis)
{
    while (hl_analysis_is_busy(analysis))
        g_main_context_iteration(NULL, TRUE);
    return hl_analysis_get_snapshot(analysis);
}

static void tear_down(Fixture *fixture, const void *unused)
{
    settle(fixture->analysis);
    g_object_unref(fixture->analysis);
    hl_symbolizer_unref(fixture->symbolizer);
    random_profile_free(fixture->fed);
}

static void assert_weighs_range(Fixture *fixture, int64_t start_ns, int64_t end_ns)
{
    int64_t count = 0;
    for (guint i = 0; i < fixture->fed->samples->len; i++) {
        const FedSample *sample = &g_array_index(fixture->fed->samples, FedSample, i);
        count += sample->metric == 0 && sample->time_ns >= start_ns && sample->time_ns < end_ns;
    }
    g_assert_cmpint(hl_snapshot_get_total(settle(fixture->analysis)), ==, count);
}

static void keep_range(HlAnalysis *analysis, int64_t start_ns, int64_t end_ns)
{
    hl_analysis_add_step(analysis,
                         &(HlStep){sizeof(HlStep), HL_STEP_TIME, .range = {start_ns, end_ns}});
}

static HlNodeId find_node(const HlSnapshot *snapshot, const char *letters)
{
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    for (; *letters; letters++) {
        HlFunctionId function = hl_snapshot_find_function(snapshot, (char[]){*letters, '\0'});
        g_array_append_val(path, function);
    }
    HlNodeId node = hl_snapshot_find_path(snapshot, path);
    g_assert_cmpuint(node, !=, HL_NONE);
    return node;
}

static void test_selection_and_filter_survive_new_symbols(Fixture *fixture, const void *unused)
{
    HlAnalysis *analysis = fixture->analysis;
    keep_range(analysis, 10, 150);
    hl_analysis_select_node(analysis, find_node(settle(analysis), "ah"));
    HlFunctionId selected = hl_analysis_get_selected_function(analysis);
    g_assert_cmpuint(hl_snapshot_find_function(settle(analysis), "j"), ==, HL_NONE);

    hl_analysis_load_symbols(analysis, fixture->symbolizer);
    while (hl_snapshot_find_function(settle(analysis), "j") == HL_NONE)
        g_main_context_iteration(NULL, TRUE);
    HlSnapshot *snapshot = settle(analysis);
    g_assert_true(fixture->heard & HL_CHANGE_TREE);
    g_assert_cmpuint(hl_analysis_get_selected_node(analysis), ==, find_node(snapshot, "ah"));
    g_assert_cmpuint(hl_analysis_get_selected_function(analysis), ==, selected);
    g_assert_cmpstr(hl_snapshot_get_function(snapshot, selected)->name, ==, "h");
    assert_weighs_range(fixture, 10, 150);
}

static void test_undo_and_redo(Fixture *fixture, const void *unused)
{
    HlAnalysis *analysis = fixture->analysis;
    g_assert_false(hl_analysis_can_travel(analysis, HL_HISTORY_FILTER, -1));
    keep_range(analysis, 10, 150);
    keep_range(analysis, 50, 190);
    assert_weighs_range(fixture, 50, 150);
    g_assert_cmpint(hl_analysis_get_visible_time(analysis).start_ns, ==, 50);

    hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
    assert_weighs_range(fixture, 10, 150);
    hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
    assert_weighs_range(fixture, 0, TIME_SPAN);
    hl_analysis_travel(analysis, HL_HISTORY_FILTER, +1);
    assert_weighs_range(fixture, 10, 150);

    keep_range(analysis, 0, 70);
    g_assert_false(hl_analysis_can_travel(analysis, HL_HISTORY_FILTER, +1));
    assert_weighs_range(fixture, 10, 70);
}

static void test_back_and_forward(Fixture *fixture, const void *unused)
{
    HlAnalysis *analysis = fixture->analysis;
    HlNodeId node = find_node(settle(analysis), "ah");
    HlFunctionId other = hl_snapshot_find_function(settle(analysis), "b");
    hl_analysis_select_node(analysis, node);
    hl_analysis_select_function(analysis, other);
    hl_analysis_select_function(analysis, other);
    hl_analysis_select_range(analysis, (HlTimeRange){20, 30}, false);
    assert_weighs_range(fixture, 0, TIME_SPAN); /* selecting never filters */

    hl_analysis_travel(analysis, HL_HISTORY_SELECTION, -1);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, 0);
    g_assert_cmpuint(hl_analysis_get_selected_function(analysis), ==, other);
    hl_analysis_travel(analysis, HL_HISTORY_SELECTION, -1);
    g_assert_cmpuint(hl_analysis_get_selected_node(analysis), ==, node);
    hl_analysis_travel(analysis, HL_HISTORY_SELECTION, +1);
    g_assert_cmpuint(hl_analysis_get_selected_node(analysis), ==, HL_NONE);
    g_assert_cmpuint(hl_analysis_get_selected_function(analysis), ==, other);
}

static void test_drag_previews_its_latest_range(Fixture *fixture, const void *unused)
{
    HlAnalysis *analysis = fixture->analysis;
    for (int64_t end_ns = 21; end_ns <= 90; end_ns++)
        hl_analysis_select_range(analysis, (HlTimeRange){20, end_ns}, true);
    assert_weighs_range(fixture, 20, 90);
    g_assert_false(fixture->heard & HL_CHANGE_SAMPLES);

    hl_analysis_select_range(analysis, (HlTimeRange){20, 90}, false);
    assert_weighs_range(fixture, 0, TIME_SPAN);
    hl_analysis_travel(analysis, HL_HISTORY_SELECTION, -1);
    g_assert_false(hl_analysis_can_travel(analysis, HL_HISTORY_SELECTION, -1));
}

static void test_going_back_ends_a_preview(Fixture *fixture, const void *unused)
{
    hl_analysis_select_function(fixture->analysis, 0);
    hl_analysis_select_range(fixture->analysis, (HlTimeRange){20, 90}, true);
    hl_analysis_travel(fixture->analysis, HL_HISTORY_SELECTION, -1);
    assert_weighs_range(fixture, 0, TIME_SPAN);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(path, test) g_test_add("/analysis/" path, Fixture, NULL, set_up, test, tear_down)
    ADD("new-symbols", test_selection_and_filter_survive_new_symbols);
    ADD("undo-and-redo", test_undo_and_redo);
    ADD("back-and-forward", test_back_and_forward);
    ADD("drag", test_drag_previews_its_latest_range);
    ADD("back-during-drag", test_going_back_ends_a_preview);
    return g_test_run();
}
