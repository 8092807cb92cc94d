/* The callers view, and through it the trees that core makes of tables. */
#include "driver.h"

#include <hotloupe-host/table.h>

enum {
    ROW = 24,
    WIDTH = 1000,
    HEIGHT = 20 * ROW,
};

#define STACKS "main;a;hot;leaf 6\nmain;b;hot 3\nmain;b;hot;b;hot 2\nmain;c 1\n"

static HlView *open_callers(const char *name)
{
    g_autoptr(HlAnalysis) analysis = analyze(STACKS);
    HlView *view = open_view(analysis, "callers", WIDTH, HEIGHT);
    hl_analysis_select_function(analysis,
                                hl_snapshot_find_function(hl_view_get_snapshot(view), name));
    hl_view_settle(view);
    return view;
}

/* A heading is "#". */
static void assert_rows(HlView *view, const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int row = 1; row * ROW < hl_view_get_scroll(view).content_height; row++) {
        const char *name = name_at(view, 200, (row + 0.5) * ROW);
        g_string_append_printf(names, "%s%s", row > 1 ? " " : "", *name ? name : "#");
    }
    g_assert_cmpstr(names->str, ==, expected);
}

static void assert_printed(HlView *view, uint32_t depth, HlTableFormat format, uint32_t limit,
                           const char *expected)
{
    g_autoptr(HlTable) table = hl_view_make_table_to_depth(view, depth);
    g_autoptr(GString) text = g_string_new(NULL);
    hl_table_print(table, format, limit, text);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_printing(void)
{
    g_autoptr(HlView) view = open_callers("hot");
    assert_printed(view, HL_USUAL_DEPTH, HL_FORMAT_CSV, UINT32_MAX,
                   "depth,role,function,module,total\n0,caller,a,,6\n0,caller,b,,5\n0,callee,leaf,,"
                   "6\n0,callee,b,,2\n");
    assert_printed(view, 2, HL_FORMAT_JSON, 4,
                   "[\n  {\"role\": \"caller\", \"function\": \"a\", \"label\": \"a\", \"module\": "
                   "null, \"total\": 6, "
                   "\"children\": [\n"
                   "    {\"role\": \"caller\", \"function\": \"main\", \"label\": \"main\", "
                   "\"module\": null, \"total\": 6}]},\n"
                   "  {\"role\": \"caller\", \"function\": \"b\", \"label\": \"b\", \"module\": "
                   "null, \"total\": 5, "
                   "\"children\": [\n"
                   "    {\"role\": \"caller\", \"function\": \"main\", \"label\": \"main\", "
                   "\"module\": null, \"total\": 5}]}\n]");
}

static void test_opening_and_walking(void)
{
    g_autoptr(HlView) view = open_callers("hot");
    assert_rows(view, "# a b # leaf b");

    /* Selecting a row here leaves the view on its function. */
    click(view, 200, 3.5 * ROW, 1);
    g_assert_cmpstr(name_selection(view), ==, "b");
    press(view, HL_KEY_RIGHT);
    assert_rows(view, "# a b main hot # leaf b");
    press(view, HL_KEY_DOWN);
    press(view, HL_KEY_DOWN);
    press(view, '*');
    assert_rows(view, "# a b main hot b main # leaf b");

    /* What is open, and the cursor, outlast new weights and another order. */
    hl_analysis_set_metric(hl_view_get_analysis(view), 0, true);
    hl_view_settle(view);
    assert_rows(view, "# b main hot b main a # b leaf");
    g_assert_cmpfloat(hl_view_get_focus(view).area.y, ==, 4 * ROW);
    press(view, '2');
    assert_rows(view, "# a b hot b main main # b leaf");
    press(view, HL_KEY_LEFT);
    press(view, HL_KEY_LEFT);
    click(view, 200, 6.5 * ROW, 1);
    assert_rows(view, "# a b hot main #");

    press(view, HL_KEY_RETURN);
    assert_rows(view, "# hot main # hot");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/callers/printing", test_printing);
    g_test_add_func("/callers/opening-and-walking", test_opening_and_walking);
    return g_test_run();
}
