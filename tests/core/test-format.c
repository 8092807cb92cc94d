/* Numbers and names as a person reads them. */
#include <hotloupe/format.h>

#define MS G_GINT64_CONSTANT(1000000)

static void assert_label(HlLabel label, const char *expected)
{
    g_assert_cmpstr(label.text, ==, expected);
}

static void test_little_is_not_nothing(void)
{
    assert_label(hl_format_share(0, 10000), "0.0%");
    assert_label(hl_format_share(4, 10000), "<0.1%");
    assert_label(hl_format_share(6, 10000), "0.1%");
    assert_label(hl_format_share(1, 0), "0.0%");
    assert_label(hl_format_weight_in_column(HL_UNIT_NANOSECONDS, 0, 1540 * MS), "0 ms");
    assert_label(hl_format_weight_in_column(HL_UNIT_NANOSECONDS, MS / 2, 1540 * MS), "<1 ms");
    assert_label(hl_format_weight_in_column(HL_UNIT_NANOSECONDS, MS / 2, 316 * MS), "0.5 ms");
    assert_label(hl_format_weight_in_column(HL_UNIT_NANOSECONDS, 1, 316 * MS), "<0.1 ms");
    assert_label(hl_format_weight_in_column(HL_UNIT_BYTES, 1, 2), "1 B");
    assert_label(hl_format_change(HL_UNIT_NANOSECONDS, -1, 316 * MS), "−0.0 ms");
}

static void test_qualifiers(void)
{
    static const char *const names[][2] = {
        {"std::vector<a::b>::push_back", "push_back"},
        {"Space.Class.Method(System.String)", "Method(System.String)"},
        {"org/shop/Cart.add", "Cart.add"},
        {"Lorg/shop/Cart;::add", "add"},
        {"parse.cold", "parse.cold"},
        {"parse /src/App.js:3", "parse /src/App.js:3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(names[i][0] + hl_name_measure_qualifier(names[i][0]), ==, names[i][1]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/format/little-is-not-nothing", test_little_is_not_nothing);
    g_test_add_func("/format/qualifiers", test_qualifiers);
    return g_test_run();
}
