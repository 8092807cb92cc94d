/* The Firefox importer on bad input: a note or a message that names the cause, and no crash. */
#include "firefox-support.h"

enum {
    N_MUTATIONS = 150,
    N_CUTS = 25,
};

static char *make_file(int version, const char *stacks, const char *samples)
{
    return make_json("{'meta':{'preprocessedProfileVersion':%d},'threads':[{'name':'t',"
                     "'stringArray':['a','b'],'funcTable':{'name':[0,1,9]},"
                     "'frameTable':{'func':[0,1,2,9]},'stackTable':{%s},'samples':{%s}}]}",
                     version, stacks, samples);
}

static void assert_refused(const void *data, gssize length, HlError code, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(test_load(data, length, &error));
    g_assert_error(error, HL_ERROR, (int)code);
    if (!strstr(error->message, words))
        g_error("“%s” lacks “%s”", error->message, words);
}

#define CHAIN "'prefix':[null,0],'frame':[0,1]"
#define LEAF "'stack':[1],'time':[0]"

static void test_notes(void)
{
    static const char *const cases[][4] = {
        {CHAIN, "'stack':[2],'time':[0]", "t NONE 1\n", "damaged"},
        {CHAIN, "'stack':[0.5],'time':[0]", "t NONE 1\n", "damaged"},
        {"'prefix':[null,0],'frame':[0,9]", LEAF, "t ?!a;? 1\n", "damaged"},
        {"'prefix':[null,0],'frame':[2,3]", LEAF, "t ?;? 1\n", "damaged"},
        {"'prefix':[1,0],'frame':[0,1]", LEAF, "t CUT;?!a;?!b 1\n", "damaged"},
        {"'prefix':[null,1],'frame':[0,1]", LEAF, "t CUT;?!b 1\n", "damaged"},
        {"'prefixOffset':[0,2],'frame':[0,1]", LEAF, "t CUT;?!b 1\n", "damaged"},
        {CHAIN ",'length':4e18", LEAF ",'length':4e9", "t ?!a;?!b 1\n", "damaged"},
        {CHAIN, "'stack':[1,0],'time':[0]", "t ?!a;?!b 1\n", "damaged"},
        {CHAIN, "'stack':[1,0],'time':[0,1e300]", "t ?!a;?!b 1\n", "damaged"},
        {CHAIN, "'stack':[1,0],'time':[0,1],'weight':[1,-1]", "t ?!a;?!b 1\n", "negative-weights"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int version = 30; version <= 50; version += 20) {
            g_autofree char *json = make_file(version, cases[i][0], cases[i][1]);
            g_autoptr(HlProfile) profile = load_json("%s", json);
            assert_spelled(spell_samples(profile, 0), cases[i][2]);
            assert_spelled(spell_notes(profile), cases[i][3]);
        }
    }
}

static void test_versions(void)
{
    g_autofree char *newer = make_file(71, CHAIN, LEAF);
    g_autoptr(HlProfile) profile = load_json("%s", newer);
    assert_spelled(spell_samples(profile, 0), "t ?!a;?!b 1\n");
    assert_spelled(spell_notes(profile), "newer-version");
    g_autofree char *older = make_file(11, CHAIN, LEAF);
    assert_refused(older, -1, HL_ERROR_UNSUPPORTED, "the oldest that is read is 12");
}

static void test_missing_columns(void)
{
    g_autofree char *no_callers = make_file(99, "'parent':[null,0],'frame':[0,1]", LEAF);
    assert_refused(no_callers, -1, HL_ERROR_DAMAGED, "prefix");
    g_autofree char *no_times = make_file(99, CHAIN, "'stack':[1]");
    assert_refused(no_times, -1, HL_ERROR_DAMAGED, "time");
}

static void test_other_json(void)
{
    assert_refused("{\"meta\":{\"version\":3},\"rows\":[]}", -1, HL_ERROR_UNKNOWN_FORMAT,
                   "It is JSON, but not a profile");
    assert_refused("{\"meta\":{} \"threads\":[]}", -1, HL_ERROR_DAMAGED, "at byte 11");
}

static void test_nesting(void)
{
    g_autoptr(GString) json = g_string_new("{\"meta\":{},");
    for (int i = 0; i < 20000; i++)
        g_string_append(json, "\"processes\":[{");
    assert_refused(json->str, -1, HL_ERROR_LIMIT, "64 deep");
}

static void test_slabs(void)
{
    static const struct {
        const char *slabs[4];
        HlError code;
        const char *words;
    } cases[] = {
        {{"10:{'threads':{'$s':7}}"}, HL_ERROR_DAMAGED, "missing"},
        {{"10:{'threads':{'$s':1}}", "11:00"}, HL_ERROR_DAMAGED, "unknown type"},
        {{"10:{'$s':0}"}, HL_ERROR_DAMAGED, "over and over"},
        {{"10:{'threads':{'$s':1}}", "10:{'$s':2}", "10:{'$s':1}"}, HL_ERROR_DAMAGED, "over"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) file = make_slabs(cases[i].slabs);
        assert_refused(file->data, file->len, cases[i].code, cases[i].words);
    }

    /* In a large file, a cycle must not use up the call stack first. */
    g_autofree char *ballast = g_strdup_printf("10:%*s", 1 << 20, "");
    g_autoptr(GByteArray) large = make_slabs((const char *const[]){"10:{'$s':0}", ballast, NULL});
    assert_refused(large->data, large->len, HL_ERROR_LIMIT, "nested");
}

static GByteArray *make_example(int which)
{
    if (which == 0)
        return make_slabs(slabs_example);
    char *json = make_json("%s", which == 1 ? gecko_example : ultra_example);
    return g_byte_array_new_take((guint8 *)json, strlen(json));
}

static void test_cuts(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (int which = 0; which < 3; which++) {
        g_autoptr(GByteArray) file = make_example(which);
        for (int i = 0; i < N_CUTS; i++)
            assert_refused(file->data, g_rand_int_range(rand, 20, (gint32)file->len),
                           HL_ERROR_DAMAGED, which == 0 ? "cut short" : "at byte");
    }
}

/* Swaps a digit of JSON for another value, so that the text mostly stays valid. */
static void mutate_json(GByteArray *file, GRand *rand)
{
    static const char *const values[] = {"0",  "1",  "2",    "7",     "-1",    "4294967294",
                                         "{}", "[]", "null", "1e308", "-2e12", "\"x\""};
    guint at = 0;
    do
        at = (guint)g_rand_int_range(rand, 1, (gint32)file->len - 1);
    while (!g_ascii_isdigit(file->data[at]) || !strchr("[,:", file->data[at - 1]) ||
           !strchr(",]}", file->data[at + 1]));
    g_autoptr(GString) text = g_string_new_len((const char *)file->data, file->len);
    g_string_erase(text, at, 1);
    g_string_insert(text, at, values[g_rand_int_range(rand, 0, G_N_ELEMENTS(values))]);
    g_byte_array_append(g_byte_array_set_size(file, 0), (guint8 *)text->str, (guint)text->len);
}

static void test_mutations(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    int n_opened = 0;
    for (int i = 0; i < 3 * N_MUTATIONS; i++) {
        g_autoptr(GByteArray) file = make_example(i % 3);
        if (i % 3 == 0)
            file->data[g_rand_int_range(rand, 8, (gint32)file->len)] = (guint8)g_rand_int(rand);
        for (int j = 0; i % 3 != 0 && j < 4; j++)
            mutate_json(file, rand);
        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = test_load(file->data, file->len, &error);
        g_assert_true(profile ? !error : error->domain == HL_ERROR);
        if (profile)
            g_free(spell_samples(profile, 0));
        n_opened += profile != NULL;
    }
    g_assert_cmpint(n_opened, >, N_MUTATIONS);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/firefox/damage/notes", test_notes);
    g_test_add_func("/firefox/damage/versions", test_versions);
    g_test_add_func("/firefox/damage/missing-columns", test_missing_columns);
    g_test_add_func("/firefox/damage/other-json", test_other_json);
    g_test_add_func("/firefox/damage/nesting", test_nesting);
    g_test_add_func("/firefox/damage/slabs", test_slabs);
    g_test_add_func("/firefox/damage/cuts", test_cuts);
    g_test_add_func("/firefox/damage/mutations", test_mutations);
    return g_test_run();
}
