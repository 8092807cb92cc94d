/* The JSON reader: values, faults and their offsets, and tokens that straddle its buffer's end. */
#include "support.h"

#include <math.h>

static HlJson *open_text(const char *text, gssize length)
{
    g_autofree char *path = test_write_file("text.json", text, length);
    g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
    return hl_json_new(source, 0, UINT64_MAX);
}

static void test_values(void)
{
    g_autoptr(HlJson) json = open_text(
        "{\"unread\": {\"a\": [1, {}]}, \"s\\u00e9\": \"a\\n\\ud83d\\ude00\\ud83dx\\u0000\\/\",\r\n"
        " \"wrong type\": [[]], \"any\": { \"k\" : [1.50, \"\\\"\", null] , \"l\": {} },\n"
        " \"whole\": [18446744073709551615, -9007199254740993, 1e3, 2.0, 2.5, "
        "18446744073709551616, \"1\"],\n"
        " \"indices\": [3,null,-1,0.5,\"x\", 4294967295,7]} \n",
        -1);
    g_assert_true(hl_json_enter_object(json));
    g_assert_cmpstr(hl_json_next_key(json), ==, "unread");
    g_assert_cmpuint(hl_json_get_offset(json), ==, 11);
    g_assert_cmpstr(hl_json_next_key(json), ==, "sé");
    g_assert_cmpstr(hl_json_read_string(json), ==, "a\n😀\ufffdx\ufffd/");
    hl_json_next_key(json);
    g_assert_false(hl_json_enter_object(json));
    hl_json_next_key(json);
    g_assert_cmpstr(hl_json_read_text(json), ==, "{\"k\":[1.50,\"\\\"\",null],\"l\":{}}");

    hl_json_next_key(json);
    static const int64_t whole[] = {-1, -9007199254740993, 1000, 2, 42, 42, 42};
    g_assert_true(hl_json_enter_array(json));
    for (size_t i = 0; hl_json_next_item(json); i++)
        g_assert_cmpint(hl_json_read_integer(json, 42), ==, whole[i]);

    hl_json_next_key(json);
    static const uint32_t expected[] = {3,           HL_NONE,     HL_NONE, HL_NONE - 1,
                                        HL_NONE - 1, HL_NONE - 1, 7};
    uint32_t indices[8];
    g_assert_true(hl_json_enter_array(json));
    size_t count = hl_json_read_indices(json, indices, 8);
    g_assert_cmpmem(indices, count * sizeof *indices, expected, sizeof expected);
    g_assert_null(hl_json_next_key(json));
    g_assert_true(hl_json_finish(json, NULL));
}

static void test_faults(void)
{
    static const char *const cases[][2] = {
        {"", "byte 0: the file ends"},
        {"{\"a\": [1, 2", "byte 11: the file ends"},
        {"{\"a\": \"b", "byte 8: the file ends"},
        {"[1 2]", "byte 3: a comma"},
        {"[1,]", "byte 3: a value"},
        {"[1}", "byte 2: a comma"},
        {"{\"a\":1,}", "byte 7: a key"},
        {"{\"a\" 1}", "byte 5: a colon"},
        {"[01]", "byte 1: a number"},
        {"[1.]", "byte 1: a number"},
        {"[1e]", "byte 1: a number"},
        {"[NaN]", "byte 1: a value"},
        {"[nul]", "byte 1: a value"},
        {"[\"a\nb\"]", "byte 3: a string holds"},
        {"[\"\\x\"]", "byte 3: a backslash"},
        {"[\"\\u12\"]", "byte 6: \\u needs"},
        {"{} {}", "byte 3: more follows"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(HlJson) json = open_text(cases[i][0], -1);
        g_autoptr(GError) error = NULL;
        g_assert_false(hl_json_finish(json, &error));
        g_test_message("%s", error->message);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
    g_autofree char *deep = g_strnfill(1000001, '[');
    g_autoptr(HlJson) json = open_text(deep, -1);
    g_autoptr(GError) error = NULL;
    hl_json_finish(json, &error);
    g_assert_error(error, HL_ERROR, HL_ERROR_LIMIT);
}

/* Several buffers' worth of numbers in every spelling, against the C library. */
static void test_numbers_against_strtod(void)
{
    enum {
        COUNT = 150000
    };
    static const char *const formats[] = {"%.0f", "%.3f", "%.17g", "%.25f", "%e", "%G"};
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("[");
    g_autofree double *expected = g_new(double, COUNT);
    for (int i = 0; i < COUNT; i++) {
        char spelled[80] = "null";
        double number = g_rand_double_range(dice, -1, 9) * pow(10, g_rand_int_range(dice, -8, 22));
        if (g_rand_int_range(dice, 0, 10) > 0)
            g_ascii_formatd(spelled, sizeof spelled,
                            formats[g_rand_int_range(dice, 0, G_N_ELEMENTS(formats))], number);
        expected[i] = *spelled == 'n' ? NAN : g_ascii_strtod(spelled, NULL);
        g_string_append_printf(text, "%s%s",
                               i == 0                          ? ""
                               : g_rand_int_range(dice, 0, 50) ? ","
                                                               : " ,\n",
                               spelled);
    }
    g_autoptr(HlJson) json = open_text(g_string_append_c(text, ']')->str, -1);
    g_assert_true(hl_json_enter_array(json));
    int at = 0;
    double numbers[1000];
    for (size_t capacity = 1, count = 1; count == capacity;) {
        capacity = g_rand_int_range(dice, 1, 1000);
        count = hl_json_read_numbers(json, numbers, capacity);
        for (size_t i = 0; i < count; i++, at++)
            g_assert_true(isnan(expected[at])
                              ? isnan(numbers[i])
                              : fabs(numbers[i] - expected[at]) <= fabs(expected[at]) * 1e-15);
    }
    g_assert_cmpint(at, ==, COUNT);
    g_assert_true(hl_json_finish(json, NULL));
}

/* Long runs take a path of their own, which must stop at all that is no plain index. */
static void test_runs_of_indices(void)
{
    static const struct {
        const char *text;
        uint32_t index;
    } items[] = {{"0", 0},
                 {"7", 7},
                 {"999999999", 999999999},
                 {"4000000000", 4000000000},
                 {"4294967297", HL_NONE - 1},
                 {"1.5", HL_NONE - 1},
                 {"1e2", 100},
                 {" 3", 3},
                 {"-1", HL_NONE},
                 {"null", HL_NONE}};
    uint32_t expected[3000];
    uint32_t indices[G_N_ELEMENTS(expected) + 7];
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        int which = g_rand_int_range(dice, 0, g_rand_boolean(dice) ? 3 : G_N_ELEMENTS(items));
        g_string_append_printf(text, "%c%s", i ? ',' : '[', items[which].text);
        expected[i] = items[which].index;
    }
    g_autoptr(HlJson) json = open_text(g_string_append_c(text, ']')->str, -1);
    g_assert_true(hl_json_enter_array(json));
    size_t count = 0;
    for (size_t got = 7; got == 7; count += got)
        got = hl_json_read_indices(json, indices + count, 7);
    g_assert_cmpmem(indices, count * sizeof *indices, expected, sizeof expected);
    g_assert_true(hl_json_finish(json, NULL));

    g_autoptr(HlJson) faulty = open_text(g_string_insert(text, 1, "1,2,03,")->str, -1);
    g_assert_false(hl_json_finish(faulty, NULL));
}

static void test_every_place_of_the_buffers_end(void)
{
    static const char value[] = "{\"k\\\\\":[\"a😀\",-12.5e3,true,null,123456,7]}";
    for (int padding = (256 << 10) - 60; padding < (256 << 10) + 420; padding++) {
        g_autofree char *filler = g_strnfill(padding, 'x');
        g_autofree char *text = g_strconcat("[\"", filler, "\\ud83d\\ude00\",", value, "]", NULL);
        g_autoptr(HlJson) json = open_text(text, -1);
        hl_json_enter_array(json);
        hl_json_next_item(json);
        g_assert_cmpstr(hl_json_read_string(json) + padding, ==, "😀");
        hl_json_next_item(json);
        g_assert_cmpstr(hl_json_read_text(json), ==, value);
        g_assert_true(hl_json_finish(json, NULL));
    }
}

static void test_keys_of_a_head(void)
{
    test_registry(); /* it holds on to the folder names that GLib would leak after this test */
    static const char head[] = " {\"a\": {\"inner\": 1}, \"b\": [1, 2";
    g_auto(GStrv) keys = hl_json_list_keys((const uint8_t *)head, strlen(head));
    g_assert_cmpstrv(keys, ((const char *[]){"a", "b", NULL}));
    g_assert_null(hl_json_list_keys((const uint8_t *)"[1]", 3));
}

static void test_loading_explains(void)
{
    static const char *const cases[][2] = {
        {"{\n  \"name\": \"package\",\n  \"version\": 1\n}\n",
         "not a profile in a format that Hotloupe reads."},
        {"[\n  1,\n  2\n]\n", "not a profile"},
        {"{\"name\": \"package\" \"version\": 1}", "byte 19: a comma"},
        {"[section]\nkey=value\n", "not a profile"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(test_load(cases[i][0], -1, &error));
        g_test_message("%s", error->message);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/json/values", test_values);
    g_test_add_func("/json/faults", test_faults);
    g_test_add_func("/json/numbers-against-strtod", test_numbers_against_strtod);
    g_test_add_func("/json/runs-of-indices", test_runs_of_indices);
    g_test_add_func("/json/every-place-of-the-buffers-end", test_every_place_of_the_buffers_end);
    g_test_add_func("/json/keys-of-a-head", test_keys_of_a_head);
    g_test_add_func("/json/loading-explains", test_loading_explains);
    return g_test_run();
}
