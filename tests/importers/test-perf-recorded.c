/* Real recordings, held against what perf itself reads from them. Skipped where perf cannot
 * record. */
#include "spell.h"

#include <string.h>

typedef struct {
    const char *label;
    const char *options;
    bool is_pipe;
    bool is_killed;
} Case;

/* The output of "perf ARGUMENTS" in the test's folder, or NULL if it fails. */
static char *run_perf(const char *arguments)
{
    /* The shell finds the workload in its environment, whatever its path holds. */
    g_autofree char *command = g_strconcat("exec perf ", arguments, NULL);
    g_autofree char *workload = g_test_build_filename(G_TEST_BUILT, "perf-workload", NULL);
    g_autofree char *absolute = g_canonicalize_filename(workload, NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "WORKLOAD", absolute, TRUE);
    environment = g_environ_setenv(environment, "HOME", g_get_user_cache_dir(), TRUE);
    const char *words[] = {"/bin/sh", "-c", command, NULL};
    g_autofree char *output = NULL;
    int status = 0;
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    bool has_run =
        g_spawn_sync(g_get_user_cache_dir(), (char **)words, environment,
                     G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, &status, NULL);
    return has_run && status == 0 ? g_steal_pointer(&output) : NULL;
}

static int compare_keys(const void *a, const void *b, void *unused)
{
    return strcmp(a, b);
}

static void add(GTree *counts, int64_t tid, const char *module, unsigned count)
{
    /* What perf can place in the kernel depends on its rights, so only files are told apart. */
    char *key = g_strdup_printf("%" G_GINT64_FORMAT " %s", tid, module[0] == '[' ? "-" : module);
    count += GPOINTER_TO_UINT(g_tree_lookup(counts, key));
    g_tree_replace(counts, key, GUINT_TO_POINTER(count));
}

static gboolean print_count(void *key, void *count, void *text)
{
    g_string_append_printf(text, "%s %u\n", (char *)key, GPOINTER_TO_UINT(count));
    return FALSE;
}

static char *spell_counts(GTree *counts)
{
    GString *text = g_string_new(NULL);
    g_tree_foreach(counts, print_count, text);
    return g_string_free(text, FALSE);
}

static char *count_by_perf(void)
{
    g_autofree char *report = run_perf("report -i perf.data --stdio -q --no-children -g none "
                                       "-F sample,pid,dso -t '|'");
    g_assert_nonnull(report);
    g_autoptr(GTree) counts = g_tree_new_full(compare_keys, NULL, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(report, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "|", 0);
        if (g_strv_length(cells) == 3)
            add(counts, g_ascii_strtoll(cells[1], NULL, 10), g_strstrip(cells[2]),
                (unsigned)g_ascii_strtoull(cells[0], NULL, 10));
    }
    return spell_counts(counts);
}

static char *count_by_profile(const HlProfile *profile)
{
    g_autoptr(GTree) counts = g_tree_new_full(compare_keys, NULL, g_free, NULL);
    const HlMetric *metric = hl_profile_get_metric(profile, 0);
    for (uint32_t i = 0; i < metric->count; i++) {
        HlFrameId leaf = hl_profile_get_stacks(profile)[metric->stack[i]].frame;
        HlModuleId module = hl_profile_get_frame(profile, leaf)->module;
        add(counts, hl_profile_get_thread(profile, metric->thread[i])->tid,
            module == HL_NONE ? "[unknown]" : hl_profile_get_module(profile, module)->name, 1);
    }
    return spell_counts(counts);
}

static HlProfile *load(const char *name)
{
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), name, NULL);
    g_autoptr(GError) error = NULL;
    HlProfile *profile = hl_load_profile(test_registry(), path, NULL, NULL, &error);
    g_assert_no_error(error);
    return profile;
}

/* perf refuses what a killed perf left, until the header has a data size and lists no features. */
static void finish_header(void)
{
    enum {
        DATA_OFFSET_WORD = 5,
        DATA_SIZE_WORD = 6,
        FEATURES_WORD = 9
    };
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "perf.data", NULL);
    g_autofree uint64_t *words = NULL;
    gsize length = 0;
    g_assert_true(g_file_get_contents(path, (char **)&words, &length, NULL));
    g_assert_cmpuint(words[DATA_SIZE_WORD], ==, 0);
    words[DATA_SIZE_WORD] = length - words[DATA_OFFSET_WORD];
    memset(words + FEATURES_WORD, 0, 4 * sizeof *words);
    g_free(test_write_file("perf.data", words, (gssize)length));
}

static void test_recording(const void *data)
{
    const Case *test = data;
    const char *start = "record -q -N --no-bpf-event -e cpu-clock -F 4000 -g";
    g_autofree char *trial = g_strdup_printf("%s %s -o - true > /dev/null", start, test->options);
    g_autofree char *trial_output = run_perf(trial);
    if (!trial_output) {
        g_test_skip("perf is missing, lacks this option, or may not record here");
        return;
    }
    g_autofree char *record = g_strdup_printf(
        "%s %s -o %s -- \"$WORKLOAD\" %s", start, test->options,
        test->is_pipe ? "- > perf.data" : "perf.data", test->is_killed ? "kill-recorder" : "go");
    g_autofree char *output = run_perf(record);
    g_assert_true((output == NULL) == test->is_killed);

    g_autoptr(HlProfile) profile = load("perf.data");
    g_assert_true((test_find_note(profile, "cut-short") != NULL) == test->is_killed);
    g_assert_null(test_find_note(profile, "damaged"));
    if (test->is_killed)
        finish_header();
    else
        g_assert_true(g_str_has_suffix(hl_profile_get_process(profile, 0)->command_line, " go"));

    g_autofree char *expected = count_by_perf();
    g_assert_nonnull(strstr(expected, " perf-workload "));
    assert_spelled(count_by_profile(profile), expected);
    g_autofree char *threads = spell_threads(profile);
    g_assert_nonnull(strstr(threads, " sorter b\n"));

    g_autofree char *script = run_perf("script -i perf.data --no-inline > perf.txt");
    g_assert_nonnull(script);
    g_autoptr(HlProfile) text = load("perf.txt");
    assert_spelled(count_by_profile(text), expected);
    g_assert_cmpint(hl_profile_get_metric(text, 0)->total_weight, ==,
                    hl_profile_get_metric(profile, 0)->total_weight);
}

int main(int argc, char **argv)
{
    static const Case cases[] = {
        {"/perf/recorded/file", ""},
        {"/perf/recorded/pipe", "", .is_pipe = true},
        {"/perf/recorded/zstd", "-z"},
        {"/perf/recorded/killed", "--no-buffering", .is_killed = true},
    };
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].label, &cases[i], test_recording);
    return g_test_run();
}
