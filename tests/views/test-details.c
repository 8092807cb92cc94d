/* The details in the window. Their sums are checked in cli/test-grouping.py. */
#include "driver.h"

#include <hotloupe-host/table.h>

enum {
    WIDTH = 343,
    HEIGHT = 500,
};

/* `f` has eight callers, of which c7 is the heaviest. */
static HlView *open_example(void)
{
    g_autoptr(GString) folded = g_string_new("main;c7;f;g 100\n");
    for (int i = 0; i < 8; i++)
        g_string_append_printf(folded, "main;c%d;f %d\n", i, i + 1);
    g_autoptr(HlAnalysis) analysis = analyze(folded->str);
    hl_analysis_select_function(analysis,
                                hl_snapshot_find_function(hl_analysis_get_snapshot(analysis), "f"));
    return open_view(analysis, "details", WIDTH, HEIGHT);
}

static const char *go_down(HlView *view, int count)
{
    while (count-- > 0)
        press(view, HL_KEY_DOWN);
    return name_subject(view, hl_view_get_focus(view).subject);
}

static void assert_table_holds(HlView *view, const char *part)
{
    g_autoptr(HlTable) table = hl_view_make_table(view);
    g_autoptr(GString) csv = g_string_new(NULL);
    hl_table_print(table, HL_FORMAT_CSV, UINT32_MAX, csv);
    if (!strstr(csv->str, part))
        g_assert_cmpstr(csv->str, ==, part);
}

static void test_a_list_opens(void)
{
    g_autoptr(HlView) view = open_example();
    g_assert_cmpstr(go_down(view, 2), ==, "c7");
    g_assert_cmpstr(go_down(view, 5), ==, "");
    press(view, HL_KEY_RETURN);
    g_assert_cmpstr(go_down(view, 0), ==, "c2");
    HlRect area = hl_view_get_focus(view).area;
    click(view, 100, area.y + 5, 2);
    g_assert_cmpstr(name_selection(view), ==, "c2");
    g_assert_cmpstr(name_at(view, 100, 20), ==, "c2");
}

static void test_picking_a_path(void)
{
    g_autoptr(HlView) view = open_example();
    HlAnalysis *analysis = hl_view_get_analysis(view);
    while (hl_view_get_focus(view).subject.kind != HL_SUBJECT_NODE)
        go_down(view, 1);
    g_assert_cmpstr(hl_view_get_focus(view).detail, ==, "‹ c7\n‹ main");
    g_assert_nonnull(strstr(hl_view_get_focus(view).speech, "Call Paths: c7"));
    g_assert_null(strstr(hl_view_get_focus(view).speech, "All"));
    press(view, HL_KEY_RETURN);
    g_assert_nonnull(strstr(hl_view_get_focus(view).speech, "All Call Paths: c7"));
    g_assert_cmpuint(hl_analysis_get_selected_node(analysis), ==,
                     hl_view_get_focus(view).subject.id);
    assert_table_holds(view,
                       "total,108,,,f\nself,8,,,f\ncaller,108,,,c7\ncallee,100,,,g\nthread,108,");
    assert_table_holds(view, "stack,136,,,main\nstack,108,,,c7\nstack,108,,,f\n");

    click(view, 100, 10, 1); /* the notice */
    g_assert_cmpuint(hl_analysis_get_selected_node(analysis), ==, HL_NONE);
    assert_table_holds(view, "total,136,,,f\nself,36,,,f\n");
    press(view, HL_KEY_ESCAPE);
    g_assert_cmpstr(name_selection(view), ==, "");
}

/* The paths run together at both ends, and part at two depths. */
static void test_paths_are_told_apart(void)
{
    g_autoptr(HlAnalysis) analysis = analyze("main;a;run;x;call;f 4\nmain;b;run;x;call;f 3\n"
                                             "main;a;run;y;call;f 2\nmain;b;run;y;call;f 1\n");
    hl_analysis_select_function(analysis,
                                hl_snapshot_find_function(hl_analysis_get_snapshot(analysis), "f"));
    g_autoptr(HlView) view = open_view(analysis, "details", WIDTH, HEIGHT);
    while (hl_view_get_focus(view).subject.kind != HL_SUBJECT_NODE)
        go_down(view, 1);
    for (int i = 0; i < 4; i++, go_down(view, 1)) {
        g_autofree char *label = g_strdup_printf("… ‹ %c ‹ … ‹ %c ‹ main", "xxyy"[i], "abab"[i]);
        g_assert_nonnull(strstr(hl_view_get_focus(view).speech, label));
    }
}

static void test_buttons(void)
{
    g_autoptr(HlView) view = open_example();
    HlAnalysis *analysis = hl_view_get_analysis(view);
    press(view, HL_KEY_END);
    press(view, HL_KEY_LEFT);
    HlRect focus = hl_view_get_focus(view).area;
    click(view, focus.x + 5, focus.y + 5, 1);
    assert_table_holds(view, "self,36,,,f\ncallee,100,,,g\n");

    hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
    hl_view_settle(view);
    press(view, HL_KEY_END);
    press(view, HL_KEY_RETURN);
    const GPtrArray *filter = hl_analysis_get_query(analysis)->filter;
    g_assert_cmpstr(((const HlStep *)filter->pdata[0])->label, ==, "Fold f");
    g_assert_cmpint(hl_snapshot_get_function_total(hl_view_get_snapshot(view),
                                                   hl_analysis_get_selected_function(analysis)),
                    ==, 0);
    paint(view);
}

static void test_a_short_pane_has_no_buttons(void)
{
    g_autoptr(HlView) tall = open_example();
    g_autoptr(HlView) view = open_view(hl_view_get_analysis(tall), "details", WIDTH, 120);
    g_assert_true(hl_view_hit_test(tall, 50, HEIGHT - 24).outlined);
    g_assert_false(hl_view_hit_test(view, 50, 120 - 24).outlined);
}

static void test_a_marker(void)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlThreadId thread = hl_builder_add_thread(
        builder, hl_builder_add_process(builder, 1, HL_TIME_MIN), 1, HL_TIME_MIN);
    hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker),
                                               "GC",
                                               {0, 5 * MS},
                                               thread,
                                               HL_CATEGORY_GC,
                                               1,
                                               &(HlField){"why", "<b>"}});
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "details", WIDTH, HEIGHT);
    hl_analysis_select_marker(analysis, 0);
    hl_view_settle(view);
    assert_table_holds(view, "marker,duration,5.00 ms\nmarker,thread,Thread\nfield,why,<b>\n");
    press(view, HL_KEY_END);
    g_assert_cmpstr(hl_view_get_focus(view).detail, ==, "why: <b>");
    paint(view);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/details/a-list-opens", test_a_list_opens);
    g_test_add_func("/details/picking-a-path", test_picking_a_path);
    g_test_add_func("/details/paths-are-told-apart", test_paths_are_told_apart);
    g_test_add_func("/details/buttons", test_buttons);
    g_test_add_func("/details/a-short-pane-has-no-buttons", test_a_short_pane_has_no_buttons);
    g_test_add_func("/details/a-marker", test_a_marker);
    return g_test_run();
}
