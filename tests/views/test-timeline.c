/* The timeline's ranges, tracks and zoom. */
#include "driver.h"

enum {
    LEFT = 176,
    WIDTH = LEFT + 1000 + 10, /* a pixel for each millisecond */
    HEIGHT = 300,
    ROUNDING_NS = 2,
};

static double track_y(int track)
{
    return 90 + 24 * track;
}

/* Thread 1 is sampled every 10 ms for a second, and thread 2 with it in the first 200 ms. */
static HlView *open_timeline(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int time = 0; time <= 1000; time += 10) {
        append_sample(script, 1, 1, time, time < 500 ? "main;early" : "main;late");
        if (time < 200)
            append_sample(script, 1, 2, time, "helper");
    }
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    return open_view(analysis, "timeline", WIDTH, HEIGHT);
}

static void drag(HlView *view, HlEventType type, double time_ms)
{
    send_event(view, (HlEvent){.type = type, .x = LEFT + time_ms, .y = track_y(0)});
}

static void assert_range(HlTimeRange range, double start_ms, double end_ms)
{
    g_assert_cmpfloat_with_epsilon((double)range.start_ns, start_ms * MS, ROUNDING_NS);
    g_assert_cmpfloat_with_epsilon((double)range.end_ns, end_ms * MS, ROUNDING_NS);
}

static int64_t get_total_ms(HlView *view)
{
    return hl_snapshot_get_total(hl_view_get_snapshot(view)) / MS;
}

static void test_drag(void)
{
    g_autoptr(HlView) view = open_timeline();
    HlAnalysis *analysis = hl_view_get_analysis(view);
    drag(view, HL_EVENT_DRAG_BEGIN, 605);
    drag(view, HL_EVENT_DRAG, 705);
    g_assert_cmpint(get_total_ms(view), ==, 10);
    drag(view, HL_EVENT_DRAG, 405);
    g_assert_cmpint(get_total_ms(view), ==, 20);
    drag(view, HL_EVENT_DRAG_END, 405);
    assert_range(hl_analysis_get_selected_range(analysis), 405, 605);
    g_assert_cmpint(get_total_ms(view), ==, 121);

    /* A drag from an edge moves that edge. */
    drag(view, HL_EVENT_DRAG_BEGIN, 607);
    drag(view, HL_EVENT_DRAG_END, 805);
    assert_range(hl_analysis_get_selected_range(analysis), 405, 805);

    g_assert_true(press(view, HL_KEY_RETURN));
    g_assert_cmpuint(hl_analysis_get_query(analysis)->filter->len, ==, 1);
    g_assert_cmpint(get_total_ms(view), ==, 40);
    assert_range(hl_analysis_get_visible_time(analysis), 405, 805);
    g_assert_false(press(view, HL_KEY_RETURN));
}

static void test_escape_ends_a_drag(void)
{
    g_autoptr(HlView) view = open_timeline();
    drag(view, HL_EVENT_DRAG_BEGIN, 605);
    drag(view, HL_EVENT_DRAG, 705);
    press(view, HL_KEY_ESCAPE);
    drag(view, HL_EVENT_DRAG, 805);
    drag(view, HL_EVENT_DRAG_END, 805);
    g_assert_cmpint(get_total_ms(view), ==, 121);
    g_assert_false(press(view, HL_KEY_RETURN));
}

/* Else the rest of the drag would select by the new axis, from an anchor on the old one. */
static void test_return_ends_a_drag(void)
{
    g_autoptr(HlView) view = open_timeline();
    drag(view, HL_EVENT_DRAG_BEGIN, 605);
    drag(view, HL_EVENT_DRAG, 705);
    press(view, HL_KEY_RETURN);
    drag(view, HL_EVENT_DRAG_END, 705);
    g_assert_cmpint(get_total_ms(view), ==, 10);
    g_assert_false(press(view, HL_KEY_RETURN));
}

static void test_filter_button(void)
{
    g_autoptr(HlView) view = open_timeline();
    drag(view, HL_EVENT_DRAG_BEGIN, 405);
    drag(view, HL_EVENT_DRAG_END, 2000);
    paint(view);
    click(view, LEFT + 990, 12, 1);
    g_assert_cmpint(get_total_ms(view), ==, 60);
}

static void test_range_by_keys(void)
{
    g_autoptr(HlView) view = open_timeline();
    for (int i = 0; i < 2; i++)
        send_event(
            view,
            (HlEvent){.type = HL_EVENT_KEY, .key = HL_KEY_RIGHT, .modifiers = HL_MODIFIER_SHIFT});
    press(view, HL_KEY_LEFT);
    press(view, HL_KEY_RIGHT);
    assert_range(hl_analysis_get_selected_range(hl_view_get_analysis(view)), 50, 150);
    press(view, 'z');
    assert_range(hl_analysis_get_visible_time(hl_view_get_analysis(view)), 50, 150);
    press(view, '-');
    assert_range(hl_analysis_get_visible_time(hl_view_get_analysis(view)), 0, 200);
    press(view, '0');
    assert_range(hl_analysis_get_visible_time(hl_view_get_analysis(view)), 0, 1000);
}

static void test_hover_and_click(void)
{
    g_autoptr(HlView) view = open_timeline();
    g_assert_true(
        g_str_has_suffix(hl_view_hit_test(view, LEFT + 700, track_y(0)).detail, "late\n← main"));
    g_assert_null(hl_view_hit_test(view, LEFT + 700, track_y(1)).detail);
    guint plain = paint(view);
    click(view, LEFT + 100, track_y(1), 1);
    g_assert_cmpstr(name_selection(view), ==, "helper");
    g_assert_cmpuint(paint(view), !=, plain);
}

static void test_isolate_and_hide(void)
{
    g_autoptr(HlView) view = open_timeline();
    click(view, 20, track_y(1), 2);
    g_assert_cmpint(get_total_ms(view), ==, 20);
    g_assert_cmpint(hl_view_hit_test(view, 20, track_y(1)).subject.kind, ==, HL_SUBJECT_NONE);
    hl_analysis_travel(hl_view_get_analysis(view), HL_HISTORY_FILTER, -1);
    hl_view_settle(view);
    press(view, HL_KEY_DELETE);
    g_assert_cmpint(get_total_ms(view), ==, 101);
    press(view, HL_KEY_DOWN);
    press(view, HL_KEY_DELETE);
    g_assert_cmpint(get_total_ms(view), ==, 0);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/timeline/drag", test_drag);
    g_test_add_func("/timeline/escape-ends-a-drag", test_escape_ends_a_drag);
    g_test_add_func("/timeline/filter-button", test_filter_button);
    g_test_add_func("/timeline/range-by-keys", test_range_by_keys);
    g_test_add_func("/timeline/hover-and-click", test_hover_and_click);
    g_test_add_func("/timeline/isolate-and-hide", test_isolate_and_hide);
    g_test_add_func("/timeline/return-ends-a-drag", test_return_ends_a_drag);
    return g_test_run();
}
