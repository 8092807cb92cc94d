/* Counter values with fractions, from the importers through the builder. */
#include "spell.h"

#include <math.h>

enum {
    N_VALUES = 200
};

static void append_number(GString *text, const char *before, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(g_string_append(text, before), g_ascii_dtostr(digits, sizeof digits, number));
}

static void check(const char *text, const double *levels, HlUnit unit)
{
    g_autoptr(HlProfile) profile = test_load(text, -1, NULL);
    const HlCounter *counter = hl_profile_get_counter(profile, 0);
    g_assert_cmpint(counter->unit, ==, unit);
    g_assert_cmpuint(counter->count, ==, N_VALUES);
    for (int i = 0; i < N_VALUES; i++)
        g_assert_cmpfloat_with_epsilon((double)counter->value[i],
                                       levels[i] * (unit == HL_UNIT_MILLIONTHS ? 1e6 : 1), 0.501);
}

/* The events are listed last first, so that the builder has to sort their fractions with them. */
static void check_trace_events(const double *levels, HlUnit unit)
{
    g_autoptr(GString) text = g_string_new("[");
    for (int i = N_VALUES; i-- > 0;) {
        append_number(text, "{\"ph\":\"C\",\"ts\":", i);
        append_number(text, ",\"args\":{\"value\":", levels[i]);
        g_string_append(text, i ? "}}," : "}}]");
    }
    check(text->str, levels, unit);
}

static void check_firefox(const double *levels, const char *category, HlUnit unit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "{\"meta\":{\"preprocessedProfileVersion\":62},\"threads\":[],\"counters\":[{"
                    "\"category\":\"%s\",\"display\":{\"graphType\":\"line-accumulated\"},"
                    "\"samples\":{\"time\":[0",
                    category);
    for (int i = 0; i < N_VALUES; i++)
        append_number(text, ",", i + 1);
    g_string_append(text, "],\"count\":[0");
    for (int i = 0; i < N_VALUES; i++)
        append_number(text, ",", levels[i] - (i ? levels[i - 1] : 0));
    check(g_string_append(text, "]}}]}")->str, levels, unit);
}

static void test_random_levels(void)
{
    for (guint32 seed = 0; seed < 5; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        double levels[N_VALUES];
        for (int i = 0; i < N_VALUES; i++)
            levels[i] = (i ? levels[i - 1] : 0) + g_rand_double_range(random, -0.4, 0.4);
        check_trace_events(levels, HL_UNIT_MILLIONTHS);
        check_firefox(levels, "Other", HL_UNIT_MILLIONTHS);
        check_firefox(levels, "Memory", HL_UNIT_BYTES);

        levels[0] = 1e12; /* too large for millionths */
        check_trace_events(levels, HL_UNIT_COUNT);
        for (int i = 0; i < N_VALUES; i++)
            levels[i] = i - 7;
        check_trace_events(levels, HL_UNIT_COUNT);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/real-counters/random-levels", test_random_levels);
    return g_test_run();
}
