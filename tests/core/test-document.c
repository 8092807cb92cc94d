/* The document: opening, reading again by names, and the work that it spares. */
#include "analysis/analysis-private.h"
#include "support.h"

#include <hotloupe-host/document.h>
#include <hotloupe-host/view.h>

#define SAMPLE(thread, tid, time, leaf)                                                            \
    thread " 1/" #tid " " #time "00000: 1000000 cpu-clock:\n\t1 " leaf                             \
           " (/absent/app)\n\t2 main (/absent/app)\n\n"

/* In the later trace, every thread and function has another id. */
static const char earlier[] =
    SAMPLE("ui", 1, 1.0, "paint") SAMPLE("io", 2, 1.1, "load") SAMPLE("io", 2, 1.2, "hash");
static const char later[] =
    SAMPLE("db", 3, 1.0, "query") SAMPLE("db", 3, 1.0, "hash") SAMPLE("io", 2, 1.1, "load")
        SAMPLE("io", 2, 1.2, "hash") SAMPLE("ui", 1, 1.3, "paint") SAMPLE("io", 2, 1.4, "hash");

typedef struct {
    HlDocument *document;
    char *path;
    guint n_analyses;
    char *failure;
} Fixture;

static void on_analysis(Fixture *fixture)
{
    fixture->n_analyses++;
}

static void on_failed(Fixture *fixture, const GError *error)
{
    fixture->failure = g_strdup(error->message);
}

static HlSnapshot *settle(HlAnalysis *analysis)
{
    while (hl_analysis_is_busy(analysis))
        g_main_context_iteration(NULL, TRUE);
    return hl_analysis_get_snapshot(analysis);
}

static HlAnalysis *wait_for_trace(Fixture *fixture)
{
    for (guint before = fixture->n_analyses; fixture->n_analyses == before && !fixture->failure;)
        g_main_context_iteration(NULL, TRUE);
    return hl_document_get_analysis(fixture->document);
}

static void set_up(Fixture *fixture, const void *unused)
{
    fixture->path = test_write_file("trace.txt", earlier, -1);
    fixture->document = hl_document_new(test_registry(), 0);
    g_signal_connect_swapped(fixture->document, "notify::analysis", G_CALLBACK(on_analysis),
                             fixture);
    g_signal_connect_swapped(fixture->document, "failed", G_CALLBACK(on_failed), fixture);
    hl_document_open(fixture->document, fixture->path);
    wait_for_trace(fixture);
}

static void tear_down(Fixture *fixture, const void *unused)
{
    settle(hl_document_get_analysis(fixture->document));
    g_object_unref(fixture->document);
    g_free(fixture->path);
    g_free(fixture->failure);
}

static HlAnalysis *get_analysis(const Fixture *fixture)
{
    return hl_document_get_analysis(fixture->document);
}

static HlSnapshot *add_step(HlAnalysis *analysis, HlStepKind kind, const char *pattern)
{
    hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), kind, .pattern = pattern});
    return settle(analysis);
}

static const char *name_selection(HlAnalysis *analysis)
{
    HlFunctionId function = hl_analysis_get_selected_function(analysis);
    return function == HL_NONE ? NULL : hl_snapshot_get_function(settle(analysis), function)->name;
}

static void choose_much(HlAnalysis *analysis)
{
    hl_analysis_set_metric(analysis, 0, true);
    hl_analysis_add_step(
        analysis, &(HlStep){sizeof(HlStep), HL_STEP_THREADS, .n_ids = 1, .ids = &(uint32_t){1}});
    HlSnapshot *snapshot = add_step(analysis, HL_STEP_GROUP, "load->reading");
    hl_analysis_select_function(analysis, hl_snapshot_find_function(snapshot, "reading"));
    const HlFunctionId ids[] = {hl_snapshot_find_function(snapshot, "main"),
                                hl_snapshot_find_function(snapshot, "hash")};
    g_autoptr(GArray) path = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *ids), ids, 2);
    hl_analysis_select_node(analysis, hl_snapshot_find_path(snapshot, path));
    hl_analysis_set_visible_time(analysis, (HlTimeRange){50000000, 150000000});
    g_autoptr(GRegex) search = hl_search_new("has", false, NULL);
    hl_analysis_set_search(analysis, search);
    settle(analysis);
}

static void assert_all_is_kept(HlAnalysis *analysis)
{
    g_assert_false(hl_analysis_is_busy(analysis)); /* its first snapshot is the right one */
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    g_assert_cmpint(hl_snapshot_get_total(snapshot), ==, 3);
    g_assert_cmpint(hl_snapshot_get_matches(snapshot)->weight, ==, 2);
    g_assert_cmpstr(name_selection(analysis), ==, "hash");
    g_assert_cmpint(hl_snapshot_get_node_total(snapshot, hl_analysis_get_selected_node(analysis)),
                    ==, 2);
    g_assert_cmpint(hl_analysis_get_visible_time(analysis).start_ns, ==, 50000000);
    g_assert_cmpint(hl_analysis_get_visible_time(analysis).end_ns, ==, 150000000);

    hl_analysis_travel(analysis, HL_HISTORY_SELECTION, -1);
    g_assert_cmpstr(name_selection(analysis), ==, "reading");
    hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
    hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
    g_assert_cmpint(hl_snapshot_get_total(settle(analysis)), ==, 6);
}

static void test_reloading_keeps_all_by_name(Fixture *fixture, const void *unused)
{
    choose_much(get_analysis(fixture));
    g_assert_true(g_file_set_contents(fixture->path, later, -1, NULL));
    g_assert_true(hl_document_reload(fixture->document));
    assert_all_is_kept(wait_for_trace(fixture));
}

static void test_a_failure_leaves_the_trace_open(Fixture *fixture, const void *unused)
{
    HlAnalysis *analysis = get_analysis(fixture);
    g_assert_true(g_file_set_contents(fixture->path, "", -1, NULL));
    hl_document_reload(fixture->document);
    g_assert_true(wait_for_trace(fixture) == analysis);
    g_assert_nonnull(strstr(fixture->failure, "empty"));
    g_assert_null(hl_document_get_opening(fixture->document));
}

static void test_baselines_stay_and_swap(Fixture *fixture, const void *unused)
{
    g_autofree char *other = test_write_file("other.txt", later, -1);
    hl_document_compare_files(fixture->document, (const char *const[]){other, NULL}, true);
    while (hl_document_is_reading_runs(fixture->document))
        g_main_context_iteration(NULL, TRUE);
    hl_document_reload(fixture->document);
    HlDifference total = hl_compare_node(settle(wait_for_trace(fixture)), HL_ROOT, false);
    g_assert_cmpint(total.before, ==, 6000000);
    g_assert_cmpint(total.after, ==, 3000000);
    hl_document_swap_sides(fixture->document);
    g_assert_cmpint(hl_compare_node(settle(wait_for_trace(fixture)), HL_ROOT, false).before, ==,
                    3000000);
    g_assert_cmpstr(hl_document_get_location(fixture->document), ==, other);
}

static void test_going_back_costs_nothing(Fixture *fixture, const void *unused)
{
    HlAnalysis *analysis = get_analysis(fixture);
    g_autoptr(HlSnapshot) first = hl_snapshot_ref(add_step(analysis, HL_STEP_FOLD, "load"));
    g_autoptr(HlSnapshot) second = hl_snapshot_ref(add_step(analysis, HL_STEP_FOLD, "hash"));
    const HlSnapshot *expected[] = {first, second};
    for (int i = 0; i < 2; i++) {
        hl_analysis_travel(analysis, HL_HISTORY_FILTER, i ? 1 : -1);
        g_assert_true(hl_snapshot_get_tree(settle(analysis)) == hl_snapshot_get_tree(expected[i]));
        g_assert_true(hl_snapshot_get_weighed_samples(settle(analysis)) ==
                      hl_snapshot_get_weighed_samples(expected[i]));
    }

    HlStep step = {sizeof step, HL_STEP_FOLD, .pattern = "paint"};
    HlQuery query = *hl_analysis_get_query(analysis);
    g_autoptr(GPtrArray) filter = hl_filter_replace(query.filter, G_MAXUINT, &step);
    query.filter = filter;
    g_autoptr(HlSnapshot) preview = hl_snapshot_new(&query, settle(analysis), NULL, NULL);
    g_assert_true(hl_snapshot_get_tree(add_step(analysis, step.kind, step.pattern)) ==
                  hl_snapshot_get_tree(preview));
}

static void test_groups_do_not_pile_up(Fixture *fixture, const void *unused)
{
    HlAnalysis *analysis = get_analysis(fixture);
    g_autoptr(HlSnapshot) held = hl_snapshot_ref(add_step(analysis, HL_STEP_GROUP, "load->held"));
    HlFunctionId id = hl_snapshot_find_function(held, "held");
    for (int i = 0; i < 500; i++) {
        g_autofree char *rule = g_strdup_printf("hash->group %d", i);
        const HlStep *steps[] = {&(HlStep){sizeof(HlStep), HL_STEP_GROUP, .pattern = rule}, NULL};
        g_autoptr(HlSnapshot) grouped = hl_snapshot_new_with_steps(held, 0, steps, NULL, NULL);
        HlFunctionId group = hl_snapshot_find_function(grouped, rule + strlen("hash->"));
        g_assert_cmpint(hl_snapshot_get_function_total(grouped, group), ==, 1000000);
        g_assert_cmpuint(hl_symbols_count_functions(hl_snapshot_get_symbols(grouped)), <, 100);
        g_assert_cmpstr(hl_snapshot_get_function(grouped, id)->name, ==, "held");
    }
}

static void test_a_newer_query_cancels_the_last(Fixture *fixture, const void *unused)
{
    HlAnalysis *analysis = get_analysis(fixture);
    hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), HL_STEP_FOLD, .pattern = "load"});
    g_autoptr(GCancellable) first = g_object_ref(analysis->answer_wanted);
    hl_analysis_select_range(analysis, (HlTimeRange){0, 1000}, true);
    g_assert_false(g_cancellable_is_cancelled(first));
    hl_analysis_select_range(analysis, (HlTimeRange){0, 0}, false);
    g_assert_cmpuint(hl_snapshot_count_steps(add_step(analysis, HL_STEP_FOLD, "hash")), ==, 2);
    g_assert_true(g_cancellable_is_cancelled(first));

    g_autoptr(GError) error = NULL;
    const HlStep *steps[] = {&(HlStep){sizeof(HlStep), HL_STEP_FOLD, .pattern = "paint"}, NULL};
    g_assert_null(hl_snapshot_new_with_steps(settle(analysis), 0, steps, first, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static HlView *open_flame_graph(HlAnalysis *analysis)
{
    HlView *view = hl_view_new(hl_registry_find(test_registry(), HL_COMPONENT_VIEW, "flame-graph"),
                               analysis, NULL, NULL);
    hl_view_set_size(view, 1000, 200, 1);
    hl_view_settle(view);
    return view;
}

/* "hash" is a third of the earlier trace, and half of the later. */
static void test_the_flame_graph_stays_zoomed(Fixture *fixture, const void *unused)
{
    g_autoptr(HlView) before = open_flame_graph(get_analysis(fixture));
    hl_view_send(before, &(HlEvent){.type = HL_EVENT_CLICK, .x = 100, .y = 56, .clicks = 2});
    hl_view_settle(before);
    g_assert_cmpstr(hl_view_get_status(before), ==, "Zoomed to 33.3%");
    g_assert_true(g_file_set_contents(fixture->path, later, -1, NULL));
    hl_document_reload(fixture->document);
    g_autoptr(HlView) after = open_flame_graph(wait_for_trace(fixture));
    g_assert_cmpstr(hl_view_get_status(after), ==, "Zoomed to 50%");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
#define ADD(path, test) g_test_add("/document/" path, Fixture, NULL, set_up, test, tear_down)
    ADD("reloading", test_reloading_keeps_all_by_name);
    ADD("failure", test_a_failure_leaves_the_trace_open);
    ADD("baselines", test_baselines_stay_and_swap);
    ADD("going-back", test_going_back_costs_nothing);
    ADD("groups", test_groups_do_not_pile_up);
    ADD("cancelling", test_a_newer_query_cancels_the_last);
    ADD("flame-zoom", test_the_flame_graph_stays_zoomed);
    return g_test_run();
}
