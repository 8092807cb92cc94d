/* The summary as the window shows it: a paragraph for each finding. */
#include "driver.h"

static void test_pointing_and_keys(void)
{
    g_autoptr(HlAnalysis) analysis = analyze("main;parse 70\nmain;print 30\n");
    g_autoptr(HlView) view = open_view(analysis, "summary", 600, 400);
    paint(view);
    g_assert_cmpstr(name_at(view, 20, 15), ==, "parse");
    g_assert_cmpstr(name_at(view, 20, 390), ==, "");

    click(view, 20, 15, 1);
    g_assert_cmpstr(name_selection(view), ==, "parse");
    press(view, HL_KEY_DOWN);
    g_assert_cmpstr(name_selection(view), ==, "print");
    press(view, HL_KEY_DOWN);
    g_assert_cmpstr(name_selection(view), ==, "print");
    press(view, HL_KEY_UP);
    press(view, HL_KEY_UP);
    g_assert_cmpstr(name_selection(view), ==, "parse");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/summary/pointing-and-keys", test_pointing_and_keys);
    return g_test_run();
}
