/* The view that core makes of a table, tried on the function list. */
#include "driver.h"

#include <glib/gstdio.h>

enum {
    ROW = 24,
    WIDTH = 1000,
    HEIGHT = 10 * ROW,
};

static double row_y(int row)
{
    return (row + 1.5) * ROW;
}

static void assert_rows(HlView *view, const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int row = 0; *name_at(view, 50, row_y(row)); row++)
        g_string_append_printf(names, "%s%s", row ? " " : "", name_at(view, 50, row_y(row)));
    g_assert_cmpstr(names->str, ==, expected);
}

static void assert_focus(HlView *view, const char *name)
{
    HlHit focus = hl_view_get_focus(view);
    g_assert_cmpstr(name_selection(view), ==, name);
    g_assert_cmpstr(name_subject(view, focus.subject), ==, name);
    g_assert_true(!*name || (focus.area.y >= ROW && focus.area.y + ROW <= HEIGHT));
}

/* "a" runs for 3 ms, then "c" for 4, then "b" for 2. */
static HlView *open_short_list(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int time = 0; time < 9; time++)
        append_sample(script, 1, 1, time, time < 3 ? "main;a" : time < 7 ? "main;c" : "main;b");
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    return open_view(analysis, "functions", WIDTH, HEIGHT);
}

static void test_sorting(void)
{
    g_autoptr(HlView) view = open_short_list();
    assert_rows(view, "c a b main");
    click(view, 50, row_y(2), 1);
    click(view, 50, ROW / 2.0, 1);
    assert_rows(view, "a b c main");
    click(view, 50, ROW / 2.0, 1);
    assert_rows(view, "main c b a");
    press(view, '4');
    assert_rows(view, "main c a b");
    press(view, '4');
    assert_rows(view, "b a c main");
    assert_focus(view, "b");
}

/* With no room for the module, the heading after the function's is Self, which is sorted by. */
static void test_narrow(void)
{
    g_autoptr(HlView) wide = open_short_list();
    g_autoptr(HlView) view = open_view(hl_view_get_analysis(wide), "functions", 520, HEIGHT);
    click(view, 280, ROW / 2.0, 1);
    assert_rows(view, "main b a c");
}

static int count_columns_of_lines(const char *script)
{
    g_autoptr(HlAnalysis) analysis = analyze(script);
    g_autoptr(HlView) view = open_view(analysis, "lines", 2 * WIDTH, HEIGHT);
    int count = 0;
    bool was_on_edge = false;
    for (int x = 0; x < 2 * WIDTH; x++) {
        bool is_on_edge = g_strcmp0(hl_view_hit_test(view, x, ROW / 2.0).cursor, "col-resize") == 0;
        count += is_on_edge && !was_on_edge;
        was_on_edge = is_on_edge;
    }
    return count;
}

static void test_lines_has_no_blank_columns(void)
{
    const char *sample = "t 1/1 1.000000: 1 cycles:\n\t10 parse (/absent/t)\n";
    g_autofree char *with_line = g_strconcat(sample, "  /absent/a.c:1\n", NULL);
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("XXXXXX.c", &path, NULL), NULL);
    g_assert_true(g_file_set_contents(path, "parse();\n", -1, NULL));
    g_autofree char *with_text = g_strconcat(sample, "  ", path, ":1\n", NULL);
    int fewest = count_columns_of_lines(sample);
    g_assert_cmpint(count_columns_of_lines(with_line), ==, fewest + 1);
    g_assert_cmpint(count_columns_of_lines(with_text), ==, fewest + 2);
    g_remove(path);
}

/* Alone, a column whose largest is under 100 ms would be in microseconds. */
static void test_shared_scale(void)
{
    static const struct {
        int n_functions;
        int each_ms;
        const char *first_row;
    } cases[] = {{2, 60, "60.0 ms +50.0% +60.0 ms"}, {24, 5, "5000 µs +4.2% +5.0 ms"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) script = g_string_new(NULL);
        for (int time = 0; time < cases[i].n_functions * cases[i].each_ms; time++) {
            g_autofree char *stack = g_strdup_printf("main;f%d", time / cases[i].each_ms);
            append_sample(script, 1, 1, time, stack);
        }
        g_autoptr(HlAnalysis) analysis = analyze(script->str);
        g_autoptr(HlView) view = open_view(analysis, "functions", WIDTH, HEIGHT);
        g_autofree char *text = print_table(view, HL_FORMAT_TEXT);
        g_assert_true(g_regex_match_simple(cases[i].first_row, text, 0, 0));
    }
}

static void test_keys(void)
{
    static const struct {
        HlKey key;
        const char *name;
    } walk[] = {
        {HL_KEY_DOWN, "f0"},      {HL_KEY_UP, "f0"},   {HL_KEY_DOWN, "f1"},
        {HL_KEY_PAGE_DOWN, "f9"}, {HL_KEY_END, "f99"}, {HL_KEY_DOWN, "f99"},
        {HL_KEY_PAGE_UP, "f91"},  {HL_KEY_HOME, "f0"}, {HL_KEY_ESCAPE, ""},
    };
    g_autoptr(GString) stacks = g_string_new(NULL);
    for (int i = 0; i < 100; i++)
        g_string_append_printf(stacks, "f%d %d\n", i, 100 - i);
    g_autoptr(HlAnalysis) analysis = analyze(stacks->str);
    g_autoptr(HlView) view = open_view(analysis, "functions", WIDTH, HEIGHT);
    for (size_t i = 0; i < G_N_ELEMENTS(walk); i++) {
        g_assert_true(press(view, walk[i].key));
        assert_focus(view, walk[i].name);
    }
    send_event(view, (HlEvent){.type = HL_EVENT_SCROLL, .dy = 2});
    g_assert_cmpstr(name_at(view, 50, row_y(0)), ==, "f4");

    /* Another view's selection is scrolled into sight. */
    hl_analysis_select_function(analysis,
                                hl_snapshot_find_function(hl_view_get_snapshot(view), "f60"));
    assert_focus(view, "f60");
}

static void test_selection_survives_a_filter(void)
{
    g_autoptr(HlView) view = open_short_list();
    press(view, '1');
    click(view, 50, row_y(1), 1);
    keep_time(view, 3 * MS, 9 * MS);
    assert_rows(view, "b c main");
    assert_focus(view, "b");

    keep_time(view, 3 * MS, 5 * MS);
    assert_rows(view, "c main");
    g_assert_cmpint(hl_view_get_focus(view).subject.kind, ==, HL_SUBJECT_NONE);
    hl_analysis_travel(hl_view_get_analysis(view), HL_HISTORY_FILTER, -1);
    hl_view_settle(view);
    assert_focus(view, "b");
}

static void test_escape_clears_a_hidden_selection(void)
{
    static const char *const views[] = {"functions", "flame-graph"};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        g_autoptr(HlView) list = open_short_list();
        g_autoptr(HlView) view = open_view(hl_view_get_analysis(list), views[i], WIDTH, HEIGHT);
        click(list, 50, row_y(1), 1);
        keep_time(view, 3 * MS, 9 * MS);
        g_assert_cmpstr(name_selection(view), ==, "a");
        g_assert_true(press(view, HL_KEY_ESCAPE));
        g_assert_cmpstr(name_selection(view), ==, "");
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/table-view/sorting", test_sorting);
    g_test_add_func("/table-view/narrow", test_narrow);
    g_test_add_func("/table-view/blank-columns", test_lines_has_no_blank_columns);
    g_test_add_func("/table-view/shared-scale", test_shared_scale);
    g_test_add_func("/table-view/keys", test_keys);
    g_test_add_func("/table-view/selection-survives-a-filter", test_selection_survives_a_filter);
    g_test_add_func("/table-view/escape", test_escape_clears_a_hidden_selection);
    return g_test_run();
}
