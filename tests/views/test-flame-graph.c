/* The flame graph's boxes, found by hit tests, and its pointer and keys. */
#include "driver.h"

enum {
    LEFT = 8,
    SPAN = 1000,
    WIDTH = SPAN + 2 * LEFT,
    HEIGHT = 200,
};

/* They sum to SPAN, so a weight is also a width. */
static const char stacks[] = "idle 200\nmain 100\nmain;draw 50\nmain;draw;copy 150\n"
                             "main;load 100\nmain;load;copy 100\nmain;load;read 300\n";

static double row_y(int row)
{
    return 16 + 20 * row;
}

static void assert_box(HlView *view, const char *name, int row, double left, double right)
{
    g_assert_cmpstr(name_at(view, LEFT + left + 0.5, row_y(row)), ==, name);
    g_assert_cmpstr(name_at(view, LEFT + right - 0.5, row_y(row)), ==, name);
    HlRect area = hl_view_hit_test(view, LEFT + left + 0.5, row_y(row)).area;
    g_assert_cmpfloat_with_epsilon(area.x, LEFT + left, 0.01);
    g_assert_cmpfloat_with_epsilon(area.width, right - left - 1, 0.01);
}

static void test_boxes(void)
{
    g_autoptr(HlAnalysis) analysis = analyze(stacks);
    g_autoptr(HlView) view = open_view(analysis, "flame-graph", WIDTH, HEIGHT);
    assert_box(view, "all", 0, 0, 1000);
    assert_box(view, "main", 1, 0, 800);
    assert_box(view, "idle", 1, 800, 1000);
    assert_box(view, "load", 2, 0, 500);
    assert_box(view, "draw", 2, 500, 700);
    assert_box(view, "read", 3, 0, 300);
    assert_box(view, "copy", 3, 300, 400);
    assert_box(view, "copy", 3, 500, 650);
    g_assert_cmpstr(name_at(view, LEFT + 450, row_y(3)), ==, "");
    g_assert_cmpstr(name_at(view, LEFT + 10, row_y(4)), ==, "");
    g_assert_cmpstr(name_at(view, LEFT - 1, row_y(1)), ==, "");

    hl_view_set_theme(view, &(HlTheme){.font_scale = 2});
    hl_view_set_size(view, 2 * WIDTH, 2 * HEIGHT, 1);
    hl_view_settle(view);
    HlHit hit = hl_view_hit_test(view, 2 * (LEFT + 600), 2 * row_y(2));
    g_assert_cmpstr(name_subject(view, hit.subject), ==, "draw");
    g_assert_cmpfloat_with_epsilon(hit.area.x, 2 * (LEFT + 500), 0.01);
}

static void test_click(void)
{
    g_autoptr(HlAnalysis) analysis = analyze(stacks);
    g_autoptr(HlView) view = open_view(analysis, "flame-graph", WIDTH, HEIGHT);
    guint plain = paint(view);
    click(view, LEFT + 350, row_y(3), 1);
    g_assert_cmpstr(name_selection(view), ==, "copy");
    g_assert_cmpint(hl_snapshot_get_node_total(hl_view_get_snapshot(view),
                                               hl_analysis_get_selected_node(analysis)),
                    ==, 100);
    g_assert_cmpuint(paint(view), !=, plain);
    g_assert_true(press(view, HL_KEY_ESCAPE));
    g_assert_cmpstr(name_selection(view), ==, "");
    g_assert_cmpuint(paint(view), ==, plain);
    g_assert_false(press(view, HL_KEY_ESCAPE));
}

static void test_zoom(void)
{
    g_autoptr(HlAnalysis) analysis = analyze(stacks);
    g_autoptr(HlView) view = open_view(analysis, "flame-graph", WIDTH, HEIGHT);
    click(view, LEFT + 600, row_y(2), 2);
    assert_box(view, "main", 1, 0, 1000);
    assert_box(view, "draw", 2, 0, 1000);
    assert_box(view, "copy", 3, 0, 750);
    g_assert_cmpstr(hl_view_get_status(view), ==, "Zoomed to 20%");
    send_event(view, (HlEvent){.type = HL_EVENT_DRAG, .dx = 250});
    assert_box(view, "load", 2, 0, 250);
    press(view, '0');
    assert_box(view, "draw", 2, 500, 700);
    g_assert_null(hl_view_get_status(view));

    /* What lies under the pointer stays there. */
    HlEvent wheel = {
        .type = HL_EVENT_SCROLL, .modifiers = HL_MODIFIER_CONTROL, .x = LEFT + 500, .dy = -1};
    send_event(view, wheel);
    assert_box(view, "draw", 2, 500, 760);
}

static void test_keys(void)
{
    static const struct {
        HlKey key;
        const char *name;
    } walk[] = {
        {HL_KEY_DOWN, "main"},  {HL_KEY_UP, "main"},   {HL_KEY_DOWN, "load"},
        {HL_KEY_LEFT, "load"},  {HL_KEY_DOWN, "read"}, {HL_KEY_DOWN, "read"},
        {HL_KEY_RIGHT, "copy"}, {HL_KEY_UP, "load"},   {HL_KEY_RIGHT, "draw"},
        {HL_KEY_RIGHT, "draw"}, {HL_KEY_UP, "main"},   {HL_KEY_RIGHT, "idle"},
    };
    g_autoptr(HlAnalysis) analysis = analyze(stacks);
    g_autoptr(HlView) view = open_view(analysis, "flame-graph", WIDTH, 50);
    for (size_t i = 0; i < G_N_ELEMENTS(walk); i++) {
        press(view, walk[i].key);
        HlHit focus = hl_view_get_focus(view);
        g_assert_cmpstr(name_selection(view), ==, walk[i].name);
        g_assert_cmpstr(name_subject(view, focus.subject), ==, walk[i].name);
        g_assert_true(focus.area.y >= 0 && focus.area.y + focus.area.height <= 50);
    }
}

static void test_slivers(void)
{
    g_autoptr(HlAnalysis) analysis = analyze("big 994\na 2\nb 2\nc 2\n");
    g_autoptr(HlView) view = open_view(analysis, "flame-graph", WIDTH, HEIGHT);
    assert_box(view, "", 1, 994, 1000);
    g_assert_nonnull(hl_view_hit_test(view, LEFT + 997, row_y(1)).detail);
    press(view, HL_KEY_DOWN);
    press(view, HL_KEY_RIGHT);
    HlRect area = hl_view_get_focus(view).area;
    g_assert_cmpstr(name_at(view, area.x + 1, area.y + 1), ==, "a");
}

static void test_zoom_follows_a_filter(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int time = 0; time < 10; time++)
        append_sample(script, 1, 1, time, time < 6 ? "main;early" : "main;late");
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    g_autoptr(HlView) view = open_view(analysis, "flame-graph", WIDTH, HEIGHT);
    click(view, LEFT + 800, row_y(2), 2);
    keep_time(view, 5 * MS, 10 * MS);
    assert_box(view, "late", 2, 0, 1000);
    g_assert_cmpstr(hl_view_get_status(view), ==, "Zoomed to 80%");
    keep_time(view, 5 * MS, 6 * MS);
    assert_box(view, "early", 2, 0, 1000);
    press(view, '+');
    keep_time(view, 0, MS);
    g_assert_null(hl_view_get_status(view));
}

static double find_box_above(HlView *view, double x, double y)
{
    press(view, HL_KEY_ESCAPE);
    click(view, x, y, 1);
    press(view, HL_KEY_UP);
    return hl_view_get_focus(view).area.x;
}

/* The two are laid out by different code. The weights are too varied for siblings to tie. */
static void test_inverting_is_reversing(void)
{
    enum {
        N_STACKS = 40,
        MOST_FRAMES = 6
    };
    for (guint32 seed = 0; seed < 5; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) forwards = g_string_new(NULL);
        g_autoptr(GString) backwards = g_string_new(NULL);
        for (int stack = 0; stack < N_STACKS; stack++) {
            char names[MOST_FRAMES] = {0};
            int depth = g_rand_int_range(random, 1, MOST_FRAMES + 1);
            for (int i = 0; i < depth; i++)
                names[i] = (char)g_rand_int_range(random, 'a', 'e');
            for (int i = 0; i < depth; i++) {
                g_string_append_printf(forwards, "%s%c", i ? ";" : "", names[i]);
                g_string_append_printf(backwards, "%s%c", i ? ";" : "", names[depth - 1 - i]);
            }
            int weight = g_rand_int_range(random, 1, 1 << g_rand_int_range(random, 20, 30));
            g_string_append_printf(forwards, " %d\n", weight);
            g_string_append_printf(backwards, " %d\n", weight);
        }
        g_autoptr(HlAnalysis) analysis = analyze(forwards->str);
        g_autoptr(HlAnalysis) reversed = analyze(backwards->str);
        g_autoptr(HlView) inverted = open_view(analysis, "flame-graph", 800, 200);
        g_autoptr(HlView) expected = open_view(reversed, "flame-graph", 800, 200);
        set_option(inverted, "invert", "true");
        g_assert_cmpstr(name_at(expected, 20, 35), !=, "");
        for (int y = 15; y < 200; y += 10) {
            for (int x = 0; x < 800; x += 3)
                g_assert_cmpstr(name_at(inverted, x, y), ==, name_at(expected, x, y));
        }
        for (int x = 20; x < 800; x += 40)
            g_assert_cmpfloat(find_box_above(inverted, x, 55), ==, find_box_above(expected, x, 55));
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/flame-graph/boxes", test_boxes);
    g_test_add_func("/flame-graph/click", test_click);
    g_test_add_func("/flame-graph/zoom", test_zoom);
    g_test_add_func("/flame-graph/keys", test_keys);
    g_test_add_func("/flame-graph/slivers", test_slivers);
    g_test_add_func("/flame-graph/zoom-follows-a-filter", test_zoom_follows_a_filter);
    g_test_add_func("/flame-graph/inverting-is-reversing", test_inverting_is_reversing);
    return g_test_run();
}
