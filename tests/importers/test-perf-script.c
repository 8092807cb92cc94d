/* The text of `perf script`. */
#include "spell.h"

#include <string.h>

static const char two_samples[] = "app    12/13    [001]  5.000001:    1000 cpu-clock: \n"
                                  "\tffffffff81000010 schedule+0x10 ([kernel.kallsyms])\n"
                                  "\t            1234 work+0x4 (/bin/app)\n"
                                  "\t            1100 main+0x20 (/bin/app)\n"
                                  "\n"
                                  "app    12/13    [000]  5.000003:    2000 cpu-clock: \n"
                                  "\t            1238 work+0x8 (/bin/app)\n"
                                  "\t            1100 main+0x20 (/bin/app)\n"
                                  "\n";
static const char two_spelled[] = "app app!main;app!work;[kernel.kallsyms]!schedule 1000\n"
                                  "app app!main;app!work 2000\n";

static HlProfile *load(const char *text)
{
    g_autoptr(GError) error = NULL;
    HlProfile *profile = test_load(text, -1, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(hl_profile_get_format(profile), ==, "perf-script");
    return profile;
}

static void check(const char *text, const char *samples, const char *notes)
{
    g_autoptr(HlProfile) profile = load(text);
    assert_spelled(spell_samples(profile, 0), samples);
    assert_spelled(spell_notes(profile), notes);
}

static void test_usual_text(void)
{
    g_autoptr(HlProfile) profile = load(two_samples);
    assert_spelled(spell_samples(profile, 0), two_spelled);
    assert_spelled(spell_threads(profile), "12 app / 13 app\n");
    const HlMetric *metric = hl_profile_get_metric(profile, 0);
    g_assert_true(metric->unit == HL_UNIT_NANOSECONDS && metric->is_cpu_time);
    g_assert_cmpint(metric->time_ns[1], ==, 2000);
    g_assert_cmpuint(metric->cpu[0], ==, 1);
}

static void test_as_editors_save_it(void)
{
    const char *const edits[][2] = {
        {"\n", "\r\n"}, {"\t", "        "}, {" \n", "\n"}, {"\n\n", "\n"}, {"\n", " \n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) text = g_string_new(two_samples);
        g_string_replace(text, edits[i][0], edits[i][1], 0);
        check(text->str, two_spelled, "");
        check(g_strchomp(text->str), two_spelled, "");
    }
}

static void test_carriage_returns_alone_are_refused(void)
{
    g_autofree char *text = g_strdelimit(g_strdup(two_samples), "\n", '\r');
    g_autoptr(GError) error = NULL;
    g_assert_null(test_load(text, -1, &error));
    g_assert_nonnull(strstr(error->message, "carriage return"));
}

/* What a crash can leave at the end of a file. */
static void test_zeros_are_a_strange_line(void)
{
    g_autoptr(GString) text = g_string_append_len(g_string_new(two_samples), "\0\0\0\n", 4);
    g_autoptr(HlProfile) profile = test_load(text->str, (gssize)text->len, NULL);
    assert_spelled(spell_samples(profile, 0), two_spelled);
    assert_spelled(spell_notes(profile), "skipped-lines");
}

static void test_headers(void)
{
    const char *const cases[][4] = {
        /* The header, its thread, its metric and its weight. */
        {"app  7  1.000001: 9 cycles:ppp: ", "-1  / 7 app", "cycles:ppp=1", "9"},
        {"a (b) 2 c  7/8  [003] 1.000000001: cycles: ", "7 a (b) 2 c / 8 a (b) 2 c", "cycles=1",
         "1"},
        {"pool 1     7 [000] K      1.000001:  9 r1c2: ", "-1  / 7 pool 1", "r1c2=1", "9"},
        {"app  7 2024-05-06 07:08:09.101112  1.000001:  9 cs: ", "-1  / 7 app", "cs=1", "9"},
        {":-1    -1/-1 [002] 1.000001:          9 ", "-1  / -1 :-1", "samples=1", "9"},
        {"kworker/0:1 7 1.000001: sched:sched_switch: prev_comm=a 2.000001: b",
         "-1  / 7 kworker/0:1", "sched:sched_switch=1", "1"},
        {"#1 7 1.000001: cpu/event=0x3c,umask=0/u: ", "-1  / 7 #1", "cpu/event=0x3c,umask=0/u=1",
         "1"},
        {"app 7 1.000001: 9 page-faults:     7f0000001000 [unknown] (//anon)", "-1  / 7 app",
         "page-faults=1", "9"},
        {"app\t7/8 [001] 1.000001: 9 cycles:", "7 app / 8 app", "cycles=1", "9"},
        {"app     7          9 cycles: ", "-1  / 7 app", "cycles=1", "9"},
        {"app          9 cycles: ", "-1  / -1 app", "cycles=1", "9"},
        {"app     7 ", "-1  / 7 app", "samples=1", "1"},
        {"my app ", "-1  / -1 my app", "samples=1", "1"},
        {"", "-1  / -1 ", "samples=1", "1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat(cases[i][0], "\n\t  10 f (/m)\n\t  20 g (/m)\n\n", NULL);
        g_autofree char *thread = g_strconcat(cases[i][1], "\n", NULL);
        g_autofree char *sample = g_strconcat(" m!g;m!f ", cases[i][3], "\n", NULL);
        g_autoptr(HlProfile) profile = load(text);
        g_autofree char *samples = spell_samples(profile, 0);
        assert_spelled(spell_threads(profile), thread);
        assert_spelled(spell_metrics(profile), cases[i][2]);
        assert_spelled(spell_notes(profile), "");
        g_assert_true(g_str_has_suffix(samples, sample));
    }
}

static void test_frames(void)
{
    const char *const cases[][2] = {
        {"10 f(int, void (*)(int)) const+0x1f (/opt/my app (2)/x)",
         "x!f(int, void (*)(int)) const"},
        {"10 std::function<void (int)>::operator()", "?!std::function<void (int)>::operator()"},
        {"10 JS:*f (/srv/a.js:1:2) (/tmp/perf-7.map)", "perf-7.map!JS:*f (/srv/a.js:1:2)"},
        {"10 operator++0x4 (/lib/a.so (deleted))", "a.so!operator+"},
        {"10 f+0x4 (/lib/a.so+0x1234)", "a.so!f"},
        {"10 f (/odd:-(/a.so)", "a.so!f"},
        {"10 f (vmlinux)", "vmlinux!f"},
        {"10 f (/lib/modules/snd-pcm.ko.zst)", "[snd_pcm]!f"},
        {"10 [unknown] (/lib/a.so)", "a.so"},
        {"10 [unknown] ([unknown])", "?"},
        {"10 (/lib/a.so)", "a.so"},
        {"10", "?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("a 7 1.000001: e:\n\t  ", cases[i][0], "\n\n", NULL);
        g_autofree char *expected = g_strconcat("a ", cases[i][1], " 1\n", NULL);
        check(text, expected, "");
    }
}

static void test_module_kinds(void)
{
    g_autoptr(HlProfile) profile =
        load("a 7 1.000001: e:\n"
             "\t1 f ([kernel.kallsyms])\n\t2 f ([ext4])\n\t3 f ([vdso])\n"
             "\t4 f (/tmp/perf-7.map)\n\t5 f (/bin/a)\n\n");
    const HlModuleKind kinds[] = {HL_MODULE_KERNEL, HL_MODULE_KERNEL, HL_MODULE_USER, HL_MODULE_JIT,
                                  HL_MODULE_USER};
    g_assert_cmpuint(hl_profile_count_modules(profile), ==, G_N_ELEMENTS(kinds));
    for (HlModuleId id = 0; id < G_N_ELEMENTS(kinds); id++) {
        g_assert_cmpint(hl_profile_get_module(profile, id)->kind, ==, kinds[id]);
        g_assert_cmpint(hl_profile_get_module(profile, id)->address_kind, ==, HL_ADDRESS_NONE);
    }
}

static void test_inlined_frames(void)
{
    check("a 7 1.000001: e:\n"
          "\t  10 inner+0x1 (inlined)\n\t  10 outer+0x1 (inlined)\n\t  10 host+0x1 (/bin/a)\n"
          "\t  20 sort (inlined)\n\t  20 sort (inlined)\n" /* real frames under an alias */
          "\t  30 helper (inlined)\n\t  30 qsort (inlined)\n"
          "\t  40 main (/bin/a)\n\n"
          "a 7 1.000002: e:\n"
          "\t  10 inner+0x1 (inlined)\n\t  10 other (/bin/b)\n\n",
          "a a!main;?!qsort;?!helper*;?!sort;?!sort;a!host;a!outer*;a!inner* 1\n"
          "a b!other;b!inner* 1\n",
          "");
}

static void test_source_lines(void)
{
    check("a 7 1.000001: e:\n"
          "\t  10 inner+0x1\n  a b.h:4 (inlined)\n"
          "\t  10 host+0x1 (/bin/a)\n  a.c:5\n"
          "\t  20 main (/bin/a)\n  ??:0\n"
          "\t  30 _start (/bin/a)\n  a[1030]\n\n"
          "|5        host();\n",
          "a a!_start;a!main;a!host@a.c:5;a!inner*@a b.h:4 1\n", "");
}

static void test_samples_on_one_line(void)
{
    g_autoptr(HlProfile) profile =
        load("             cc1     7  1.000001:         10   cpu-clock:            401136 main+0x4 "
             "(/bin/cc1)\n"
             "  a.c:3\n"
             "  fourteen chars     8  1.000002:          2 page-faults:      7f0000001000 "
             "[unknown] (//anon) ffffffff81000010 clear ([kernel.kallsyms])\n"
             "             cc1     7  1.000003:         10   cpu-clock:            401137 f "
             "(/bin/cc1) ilen: 2 insn: 0f 05\n"
             "             cc1     7  1.000004: raw_syscalls:sys_enter: NR 1 (1, ffff880012345678, "
             "0)\n");
    assert_spelled(spell_metrics(profile), "cpu-clock=2 page-faults=1 raw_syscalls:sys_enter=1");
    assert_spelled(spell_samples(profile, 0), "cc1 cc1!main@a.c:3 10\ncc1 cc1!f 10\n");
    assert_spelled(spell_samples(profile, 1), "fourteen chars [kernel.kallsyms]!clear 2\n");
    assert_spelled(spell_samples(profile, 2), "cc1 NONE 1\n");
    assert_spelled(spell_notes(profile), "");

    check("    7  1.000001:            401136 main\n", " ?!main 1\n", "");
    g_autoptr(HlProfile) timeless = load("           401136 main\n ffffffff81000010 clear\n");
    assert_spelled(spell_samples(timeless, 0), " ?!main 1\n ?!clear 1\n");
    g_assert_cmpint(hl_profile_get_duration(timeless), ==, 0);
}

static void test_threads(void)
{
    g_autoptr(HlProfile) profile = load("worker 7/8 1.000001: e:\nsh 7/7 1.000002: e:\n"
                                        "gzip 7/7 1.000003: e:\nworker 9/8 1.000004: e:\n"
                                        "worker 7/8 1.000005: e:\n");
    assert_spelled(spell_threads(profile),
                   "7 gzip / 8 worker\n7 gzip / 7 gzip\n9 worker / 8 worker\n");
}

static void test_other_records_and_a_long_preamble(void)
{
    g_autoptr(GString) text = g_string_new("# ========\n# captured on    : Mon\n");
    while (text->len < 2 * HL_PROBE_BYTES)
        g_string_append(text, "# CPU 0: Core ID 0, Die ID 0, Socket ID 0\n");
    g_string_append(text, "app 0 0.000000: PERF_RECORD_NAMESPACES 12/12 - nr_namespaces: 7\n"
                          "\t\t[0/net: 7/0xeffffff9, \n"
                          "app 12 4.000000: PERF_RECORD_COMM exec: app:12/12\n"
                          "app 12 4.000001: PERF_RECORD_LOST lost 6\n"
                          "PERF_RECORD_FINISHED_ROUND\n");
    g_autoptr(HlProfile) profile = load(g_string_append(text, two_samples)->str);
    assert_spelled(spell_samples(profile, 0), two_spelled);
    assert_spelled(spell_notes(profile), "lost-samples");
    g_assert_cmpfloat(test_find_note(profile, "lost-samples")->share, ==, 0.75);
}

static void test_strange_lines(void)
{
    g_autofree char *text = g_strconcat("\n\t  10 orphan (/bin/app)\n\n", two_samples,
                                        "Warning:\nProcessed 9 events and lost 1 chunks!\n", NULL);
    g_autoptr(HlProfile) profile = load(text);
    assert_spelled(spell_samples(profile, 0), two_spelled);
    const char *cause = test_find_note(profile, "skipped-lines")->cause;
    g_assert_true(g_str_has_prefix(cause, "3 lines") && g_str_has_suffix(cause, "line 2."));

    check("Warning:\napp \n\t  10 f (/m)\nno symbols found\n\t  20 g (/m)\n\t  30 h (/m)\n\n",
          "app m!h;m!g;m!f 1\n", "skipped-lines");
}

static void test_depth_limit(void)
{
    g_autoptr(GString) text = g_string_new(two_samples);
    g_string_append(text, "app 12/13 6.000000: 1 cpu-clock:\n");
    for (int i = 0; i < 127; i++)
        g_string_append(text, "\t  10 f (/m)\n");
    g_autoptr(HlProfile) profile = load(g_string_append(text, "\n")->str);
    g_autofree char *samples = spell_samples(profile, 0);
    g_assert_nonnull(strstr(samples, "\napp CUT;m!f;"));
    assert_spelled(spell_notes(profile), "cut-stacks");
}

static void test_every_cut_of_the_last_sample(void)
{
    size_t start = (size_t)(strstr(two_samples, "\n\n") + 2 - two_samples);
    size_t leaf_end = (size_t)(strchr(two_samples + start, ')') + 1 - two_samples);
    size_t root_end = strlen(two_samples) - 2;
    for (size_t length = start + 1; length <= strlen(two_samples); length++) {
        g_autofree char *text = g_strndup(two_samples, length);
        g_autofree char *expected =
            g_strconcat("app app!main;app!work;[kernel.kallsyms]!schedule 1000\n",
                        length < leaf_end   ? ""
                        : length < root_end ? "app CUT;app!work 2000\n"
                                            : "app app!main;app!work 2000\n",
                        NULL);
        check(text, expected, length < root_end ? "cut-short" : "");
    }
}

static void test_other_formats_are_not_claimed(void)
{
    const char *const texts[] = {
        "a;b;c 12\na;b 3\n",
        "dd 12\nface;add 3\n",
        "{\"name\": \"app 7 1.000001: cycles: \", \"frames\": []}\n",
        "{\n\t\"samples\": [\n\t\t12,\n\t\t13\n\t]\n}\n",
        "[\n 1,\n 2\n]\n",
        "Dear reader:\nthis is a letter.\n",
        "# captured on: Mon\n# Overhead  Command\n    50.00%  app  [.] main\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = test_load(texts[i], -1, &error);
        if (profile)
            g_assert_cmpstr(hl_profile_get_format(profile), !=, "perf-script");
        else
            g_assert_null(strstr(error->message, "“perf script”"));
    }
}

static void test_mutants(void)
{
    const char *const pieces[] = {" ",
                                  "\t",
                                  "\n",
                                  "(",
                                  ")",
                                  ":",
                                  "/",
                                  "[",
                                  "]",
                                  "+0x",
                                  ".",
                                  "-1",
                                  "\xff",
                                  " (inlined)",
                                  "\n  a.c:1",
                                  "99999999999999999999",
                                  " PERF_RECORD_",
                                  "                 "};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int n_mutants = g_test_thorough() ? 15000 : 1000;
    int n_opened = 0;
    for (int i = 0; i < n_mutants; i++) {
        g_autoptr(GString) text = g_string_new(two_samples);
        for (int count = g_rand_int_range(random, 1, 8); count > 0; count--) {
            int at = g_rand_int_range(random, 0, (int)text->len - 12);
            g_string_erase(text, at, g_rand_int_range(random, 0, 12));
            g_string_insert(text, at, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        }
        if (i % 10 == 0)
            text->str[g_rand_int_range(random, 0, (int)text->len)] = '\0';
        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = test_load(text->str, (gssize)text->len, &error);
        g_assert_true(profile || error->domain == HL_ERROR);
        g_autofree char *samples = profile ? spell_samples(profile, 0) : g_strdup("");
        g_assert_true(g_utf8_validate(samples, -1, NULL));
        n_opened += profile != NULL;
    }
    g_assert_cmpint(n_opened, >, n_mutants / 2);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/perf-script/usual-text", test_usual_text);
    g_test_add_func("/perf-script/as-editors-save-it", test_as_editors_save_it);
    g_test_add_func("/perf-script/carriage-returns", test_carriage_returns_alone_are_refused);
    g_test_add_func("/perf-script/zeros", test_zeros_are_a_strange_line);
    g_test_add_func("/perf-script/headers", test_headers);
    g_test_add_func("/perf-script/frames", test_frames);
    g_test_add_func("/perf-script/module-kinds", test_module_kinds);
    g_test_add_func("/perf-script/inlined-frames", test_inlined_frames);
    g_test_add_func("/perf-script/source-lines", test_source_lines);
    g_test_add_func("/perf-script/samples-on-one-line", test_samples_on_one_line);
    g_test_add_func("/perf-script/threads", test_threads);
    g_test_add_func("/perf-script/other-records", test_other_records_and_a_long_preamble);
    g_test_add_func("/perf-script/strange-lines", test_strange_lines);
    g_test_add_func("/perf-script/depth-limit", test_depth_limit);
    g_test_add_func("/perf-script/every-cut", test_every_cut_of_the_last_sample);
    g_test_add_func("/perf-script/other-formats", test_other_formats_are_not_claimed);
    g_test_add_func("/perf-script/mutants", test_mutants);
    return g_test_run();
}
