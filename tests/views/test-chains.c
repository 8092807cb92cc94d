/* Chains of others' frames, in the flame graph, the call tree and the stack chart. */
#include "driver.h"

enum {
    WIDTH = 1016,
    HEIGHT = 2000,
    TABLE_ROW = 24,
};

#define START "std::a;std::b;std::c"

static const struct {
    const char *id;
    double x;
    double top; /* the middle of the first row of calls */
    double pitch;
} views[] = {
    {"flame-graph", 100, 36, 20},
    {"call-tree", 200, 1.5 * TABLE_ROW, TABLE_ROW},
    {"stack-chart", HL_AXIS_LEFT + 100, HL_AXIS_RULER_HEIGHT + 12, 20},
};

static HlAnalysis *analyze_program(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 100; i++)
        append_sample(script, 1, 1, i,
                      i < 70   ? START ";main;std::sort;std::left;less"
                      : i < 99 ? START ";main;std::sort;std::right"
                               : "std::a;std::b;atexit");
    return analyze(script->str);
}

/* From the top down at the left. A chain is its frames, joined by "+". */
static void assert_rows(HlView *view, size_t kind, const char *expected)
{
    hl_view_settle(view);
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int row = 0; !g_str_has_suffix(rows->str, "less") && row < 20; row++) {
        HlHit hit =
            hl_view_hit_test(view, views[kind].x, views[kind].top + row * views[kind].pitch);
        const char *end = hit.detail ? strstr(hit.detail, "\nClick") : NULL;
        g_string_append(rows, row ? " " : "");
        if (end)
            g_string_append_len(rows, hit.detail, end - hit.detail);
        else
            g_string_append(rows, name_subject(view, hit.subject));
    }
    g_string_replace(rows, "\n› ", "+", 0);
    g_string_replace(rows, "std::", "", 0);
    g_assert_cmpstr(rows->str, ==, expected);
}

#define CLOSED "a+b+c main sort left less"
#define OPEN "a b c main sort left less"

static void test_opening(const void *data)
{
    size_t kind = GPOINTER_TO_SIZE(data);
    g_autoptr(HlAnalysis) analysis = analyze_program();
    g_autoptr(HlView) view = open_view(analysis, views[kind].id, WIDTH, HEIGHT);
    g_autofree char *printed = print_table(view, HL_FORMAT_JSON);
    assert_rows(view, kind, CLOSED);

    click(view, views[kind].x, views[kind].top, 1);
    assert_rows(view, kind, OPEN);
    press(view, '0');
    assert_rows(view, kind, CLOSED);

    hl_analysis_select_function(analysis,
                                hl_snapshot_find_function(hl_view_get_snapshot(view), "std::c"));
    assert_rows(view, kind, "a+b c main sort left less");
    hl_analysis_select_function(analysis, HL_NONE);
    assert_rows(view, kind, CLOSED);

    g_autoptr(GRegex) search = hl_search_new("std::a", false, NULL);
    hl_analysis_set_search(analysis, search);
    assert_rows(view, kind, "a b+c main sort left less");
    hl_analysis_set_search(analysis, NULL);
    assert_rows(view, kind, CLOSED);

    set_option(view, "all-frames", "true");
    assert_rows(view, kind, OPEN);
    g_autofree char *printed_whole = print_table(view, HL_FORMAT_JSON);
    g_assert_cmpstr(printed, ==, printed_whole);
}

static void test_keys(const void *data)
{
    size_t kind = GPOINTER_TO_SIZE(data);
    g_autoptr(HlAnalysis) analysis = analyze_program();
    g_autoptr(HlView) view = open_view(analysis, views[kind].id, WIDTH, HEIGHT);
    press(view, HL_KEY_DOWN);
    press(view, kind == 0 ? HL_KEY_DOWN : HL_KEY_RETURN);
    assert_rows(view, kind, OPEN);
}

static void test_what_branches_off_stays_in_sight(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_program();
    g_autoptr(HlView) view = open_view(analysis, "flame-graph", WIDTH, HEIGHT);
    g_assert_cmpstr(name_at(view, 8 + 995, views[0].top + views[0].pitch), ==, "atexit");
}

static void test_unnamed_runs(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 10; i++) {
        g_string_append_printf(script,
                               "t 1/1 1.%03d000: 1000000 cpu-clock:\n\t1 less (/absent/app)\n", i);
        for (int depth = 0; depth < (i < 6 ? 5 : 2); depth++)
            g_string_append(script, "\t2 [unknown] (/absent/app)\n");
        g_string_append_c(script, '\n');
    }
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    for (size_t kind = 0; kind < G_N_ELEMENTS(views); kind++) {
        g_autoptr(HlView) view = open_view(analysis, views[kind].id, WIDTH, HEIGHT);
        assert_rows(view, kind, "[app]+[app]+[app]+[app]+[app] less");
    }
}

/* Each open row of the table weighs as much as its self and the rows below it. Returns the number
 * of chains. */
static guint assert_rows_add_up(const HlTable *table, int64_t whole)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    hl_table_print(table, HL_FORMAT_CSV, UINT32_MAX, csv);
    g_auto(GStrv) lines = g_strsplit(csv->str, "\n", -1);
    int64_t left[64] = {whole}; /* by depth: what the rows at it must still add up to */
    int64_t depth_before = -1;
    guint n_chains = 0;
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(**line ? *line : "0,,,0,0", ",", -1);
        int64_t depth = g_ascii_strtoll(cells[0], NULL, 10);
        for (; depth_before > depth; depth_before--)
            g_assert_cmpint(left[depth_before], ==, 0);
        left[depth] -= g_ascii_strtoll(cells[3], NULL, 10);
        left[depth + 1] = g_ascii_strtoll(cells[3], NULL, 10) - g_ascii_strtoll(cells[4], NULL, 10);
        depth_before = depth;
        n_chains += strstr(cells[1], " ") != NULL;
    }
    g_assert_cmpint(left[0], ==, 0);
    return n_chains;
}

static void test_no_number_changes(void)
{
    static const char *const names[] = {"std::a", "std::b", "std::c", "std::d", "own"};
    guint n_chains = 0;
    for (guint32 seed = 0; seed < 40; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autoptr(GString) folded = g_string_new(NULL);
        g_autoptr(GString) stack = g_string_new("main");
        for (int i = 0; i < 30; i++) {
            g_string_truncate(stack, g_rand_int_range(dice, 0, 4) ? stack->len : strlen("main"));
            g_string_append_printf(stack, ";%s",
                                   names[g_rand_int_range(dice, 0, G_N_ELEMENTS(names))]);
            g_string_append_printf(folded, "%s %d\n", stack->str,
                                   g_rand_int_range(dice, 0, 5) ? 1 : 500);
        }
        g_autoptr(HlAnalysis) analysis = analyze(folded->str);
        g_autoptr(HlView) view = open_view(analysis, "call-tree", WIDTH, HEIGHT);
        for (int step = 0; step < 30; step++) {
            HlHit hit = hl_view_hit_test(view, 200, 1.5 * TABLE_ROW);
            n_chains +=
                assert_rows_add_up(hit.table, hl_snapshot_get_total(hl_view_get_snapshot(view)));
            press(view, step % 3 ? HL_KEY_DOWN : HL_KEY_RIGHT);
        }
    }
    g_assert_cmpuint(n_chains, >, 100);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    for (size_t kind = 0; kind < G_N_ELEMENTS(views); kind++) {
        g_autofree char *opening = g_strconcat("/chains/opening/", views[kind].id, NULL);
        g_autofree char *keys = g_strconcat("/chains/keys/", views[kind].id, NULL);
        g_test_add_data_func(opening, GSIZE_TO_POINTER(kind), test_opening);
        g_test_add_data_func(keys, GSIZE_TO_POINTER(kind), test_keys);
    }
    g_test_add_func("/chains/branches", test_what_branches_off_stays_in_sight);
    g_test_add_func("/chains/unnamed", test_unnamed_runs);
    g_test_add_func("/chains/numbers", test_no_number_changes);
    return g_test_run();
}
