/* The source view as a user drives it, with what the window does for it: learning where files have
 * moved, and the editor's command. tests/cli/test-source.py checks its weights. */
#include "../../app/gui/settings/editor-command.h"
#include "driver.h"

#include <hotloupe-host/source-map.h>

#define WORK "def work():\n    quick()\n    slow()\n"

typedef struct {
    HlRequestKind kind;
    char *text;
    uint32_t line;
} Asked;

static void on_request(HlAnalysis *analysis, HlView *view, const HlRequest *request, Asked *asked)
{
    g_free(asked->text);
    *asked = (Asked){request->kind, g_strdup(request->text), request->line};
}

/* work() spends 1 on its line 2, and on its line 3, 2 in quick() and 5 in slow(). */
static HlAnalysis *analyze_script(HlSymbolizer **symbolizer)
{
    g_autoptr(HlProfile) profile = test_load(
        "{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\","
        " \"shared\": {\"frames\": ["
        "  {\"name\": \"work\", \"file\": \"C:\\\\Build\\\\App\\\\Work.py\", \"line\": 2},"
        "  {\"name\": \"work\", \"file\": \"C:\\\\Build\\\\App\\\\Work.py\", \"line\": 3},"
        "  {\"name\": \"quick\"},"
        "  {\"name\": \"slow\", \"file\": \"C:\\\\Build\\\\Lib\\\\Slow.py\", \"line\": 1}]},"
        " \"profiles\": [{\"type\": \"sampled\", \"name\": \"main\", \"unit\": \"none\","
        "  \"samples\": [[0], [1, 2], [1, 3]], \"weights\": [1, 2, 5]}]}",
        -1, NULL);
    *symbolizer = hl_symbolizer_new(profile, test_registry(), NULL, true);
    hl_symbolizer_set_source_map(*symbolizer, g_variant_new(HL_SOURCE_MAP_TYPE, NULL));
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(*symbolizer);
    g_autoptr(HlSnapshot) snapshot =
        hl_snapshot_new(&(HlQuery){.symbols = symbols}, NULL, NULL, NULL);
    HlAnalysis *analysis = hl_analysis_new(snapshot);
    hl_analysis_select_function(analysis, hl_snapshot_find_function(snapshot, "work"));
    return analysis;
}

static void assert_same_path(const char *got, const char *expected)
{
#ifdef G_OS_WIN32
    g_autofree char *plain = g_canonicalize_filename(expected, NULL);
    g_assert_cmpint(g_ascii_strcasecmp(got, plain), ==, 0);
#else
    g_assert_cmpstr(got, ==, expected);
#endif
}

static void test_locating_one_file_finds_its_neighbor(void)
{
    g_autofree char *work = test_write_file("mine/app/work.py", WORK, -1);
    g_autofree char *slow = test_write_file("mine/lib/slow.py", "def slow(): pass\n", -1);
    g_autoptr(HlSymbolizer) symbolizer = NULL;
    g_autoptr(HlAnalysis) analysis = analyze_script(&symbolizer);
    Asked asked = {0};
    g_signal_connect(analysis, "request", G_CALLBACK(on_request), &asked);
    g_autoptr(HlView) view = open_view(analysis, "source", 800, 400);
    paint(view);
    press(view, HL_KEY_RETURN);
    g_assert_cmpint(asked.kind, ==, HL_REQUEST_LOCATE_SOURCE);
    g_assert_cmpstr(asked.text, ==, "C:\\Build\\App\\Work.py");

    g_autoptr(GVariant) empty = g_variant_ref_sink(g_variant_new(HL_SOURCE_MAP_TYPE, NULL));
    hl_symbolizer_set_source_map(symbolizer, hl_source_map_learn(empty, asked.text, work));
    hl_analysis_load_symbols(analysis, symbolizer);
    while (!hl_view_get_focus(view).detail)
        g_main_context_iteration(NULL, TRUE);
    hl_view_settle(view);
    g_assert_cmpstr(hl_view_get_focus(view).detail, ==, "    slow()");
    hl_view_activate(view, "edit");
    g_assert_cmpint(asked.kind, ==, HL_REQUEST_EDIT);
    assert_same_path(asked.text, work);
    g_assert_cmpuint(asked.line, ==, 3);

    press(view, HL_KEY_RETURN);
    g_assert_cmpstr(name_selection(view), ==, "slow");
    hl_view_activate(view, "edit");
    assert_same_path(asked.text, slow);
    g_free(asked.text);
}

static void assert_speaks(HlView *view, const char *text, const char *weights)
{
    hl_view_settle(view);
    HlHit focus = hl_view_get_focus(view);
    g_assert_cmpstr(focus.detail, ==, text);
    g_assert_true(weights ? strstr(focus.speech, weights) != NULL : !strstr(focus.speech, "Total"));
}

static void test_other_metrics_follow_the_scope(void)
{
    g_autofree char *path = test_write_file("both.py", "one()\ntwo()\n", -1);
    g_autoptr(GString) script = g_string_new(NULL);
    static const struct {
        const char *event;
        int tid;
        int weight;
        const char *function;
        int line;
    } samples[] = {{"cycles", 1, 10, "work", 1},       {"cycles", 2, 30, "work", 1},
                   {"cycles", 1, 8, "other", 2},       {"instructions", 1, 5, "work", 1},
                   {"instructions", 2, 75, "work", 1}, {"instructions", 1, 2, "other", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        g_string_append_printf(script, "t 1/%d 1.000001: %d %s:\n\t%x %s (/absent/t)\n  %s:%d\n\n",
                               samples[i].tid, samples[i].weight, samples[i].event, samples[i].line,
                               samples[i].function, path, samples[i].line);
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    hl_analysis_select_function(
        analysis, hl_snapshot_find_function(hl_analysis_get_snapshot(analysis), "work"));
    g_autoptr(HlView) view = open_view(analysis, "source", 800, 400);
    guint plain = paint(view);
    set_option(view, "with", "instructions");
    g_assert_cmpuint(paint(view), !=, plain);
    assert_speaks(view, "one()", "instructions: 80 · 2.00 per cycles");
    g_assert_cmpstr(hl_view_hit_test(view, 150, 30).detail, ==,
                    "instructions: 80 · 2.00 per cycles");
    press(view, HL_KEY_DOWN);
    assert_speaks(view, "two()", "instructions: 2 · 0.25 per cycles");

    hl_analysis_set_code_scope(analysis, (HlCodeScope){.thread = 0});
    hl_view_settle(view);
    press(view, HL_KEY_HOME);
    assert_speaks(view, "one()", "instructions: 5 · 0.50 per cycles");
}

static void test_the_whole_file_has_heat(void)
{
    g_autofree char *path = test_write_file("two.py", "cool()\nwarm()\nhot()\n", -1);
    g_autoptr(GString) script = g_string_new(NULL);
    static const struct {
        int tid;
        int weight;
        const char *function;
        int line;
    } samples[] = {{1, 10, "work", 1}, {1, 5, "work", 2}, {2, 15, "work", 2}, {1, 70, "other", 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        g_string_append_printf(
            script, "t 1/%d 1.000001: %d cycles:\n\t%x %s (/absent/t)\n  %s:%d\n\n", samples[i].tid,
            samples[i].weight, samples[i].line, samples[i].function, path, samples[i].line);
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    HlFunctionId work = hl_snapshot_find_function(hl_analysis_get_snapshot(analysis), "work");
    hl_analysis_select_function(analysis, work);
    g_autoptr(HlView) view = open_view(analysis, "source", 800, 400);
    assert_speaks(view, "warm()", "Total 20.0% · Self 20.0%");
    press(view, HL_KEY_DOWN);
    assert_speaks(view, "hot()", "Total 70.0% · Self 70.0%");
    press(view, HL_KEY_RETURN);
    g_assert_cmpstr(name_selection(view), ==, "other");
    assert_speaks(view, "hot()", "Total 70.0% · Self 70.0%");

    hl_analysis_select_function(analysis, work);
    hl_analysis_set_code_scope(analysis, (HlCodeScope){.thread = 0});
    hl_view_settle(view);
    press(view, HL_KEY_HOME);
    press(view, HL_KEY_DOWN);
    assert_speaks(view, "warm()", "Total 5.0% · Self 5.0%");
    press(view, HL_KEY_DOWN);
    assert_speaks(view, "hot()", NULL);
}

static char *dup_all_speech(HlView *view, int n_lines)
{
    GString *all = g_string_new(NULL);
    hl_view_settle(view);
    for (int i = 0; i < n_lines; i++) {
        press(view, i == 0 ? HL_KEY_HOME : HL_KEY_DOWN);
        g_string_append(all, hl_view_get_focus(view).speech);
    }
    return g_string_free(all, FALSE);
}

/* The view keeps the heat of the files that it has shown. */
static void test_heat_is_like_a_fresh_views(void)
{
    enum {
        N_FUNCTIONS = 6,
        N_LINES = 3
    };
    g_autofree char *even = test_write_file("even.py", "a\nb\nc\n", -1);
    g_autofree char *odd = test_write_file("odd.py", "a\nb\nc\n", -1);
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    HlBuilder *builder = hl_builder_new("test", NULL);
    hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    HlProcessId process = hl_builder_add_process(builder, 1, 0);
    hl_builder_add_thread(builder, process, 1, 0);
    hl_builder_add_thread(builder, process, 2, 0);
    for (int ms = 0; ms < 200; ms++) {
        HlFrameId frames[3];
        for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
            int function = g_rand_int_range(dice, 0, N_FUNCTIONS);
            const char *file = function % 2 ? odd : even;
            frames[i] = hl_builder_add_frame(
                builder,
                &(HlFrame){sizeof(HlFrame), HL_NONE, .name = (char[]){(char)('a' + function), 0},
                           .file = file, .line = g_rand_int_range(dice, 1, N_LINES + 1),
                           .definition_file = file, .definition_line = 1});
        }
        hl_builder_add_sample(builder, 0, ms * MS, ms % 2, 0,
                              hl_builder_add_stack(builder, HL_NONE, frames, 3, HL_ROOT_FIRST), 1);
    }
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "source", 800, 400);
    for (int round = 0; round < 40; round++) {
        if (round % 10 == 9)
            keep_time(view, round * MS, 200 * MS);
        const char name[] = {(char)('a' + g_rand_int_range(dice, 0, N_FUNCTIONS)), 0};
        hl_analysis_select_function(analysis,
                                    hl_snapshot_find_function(hl_view_get_snapshot(view), name));
        hl_analysis_set_code_scope(analysis, (HlCodeScope){.thread = round % 4 ? HL_NONE : 1});
        g_autoptr(HlView) fresh = open_view(analysis, "source", 800, 400);
        g_autofree char *expected = dup_all_speech(fresh, N_LINES);
        g_autofree char *got = dup_all_speech(view, N_LINES);
        g_assert_nonnull(strstr(expected, "Total"));
        g_assert_cmpstr(got, ==, expected);
    }
}

#ifndef G_OS_WIN32
/* A program with one sample at its entry point, which is the start of work(). */
static HlAnalysis *analyze_program(void)
{
    g_autofree char *source = test_write_file("work.c", "int work(int n)\n{\n\treturn n;\n}\n", -1);
    g_autofree char *program = g_strconcat(source, ".out", NULL);
    const char *command[] = {"cc", "-g",    "-nostdlib", "-pie", "-ework",
                             "-o", program, source,      NULL};
    g_assert_true(g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, NULL, NULL));
    g_autofree char *bytes = NULL;
    g_assert_true(g_file_get_contents(program, &bytes, NULL, NULL));
    enum {
        ELF64_ENTRY = 24
    };
    HlFrame frame = {sizeof frame, .flags = HL_FRAME_HAS_ADDRESS};
    memcpy(&frame.address, bytes + ELF64_ENTRY, sizeof frame.address);

    HlBuilder *builder = hl_builder_new("test", NULL);
    frame.module = hl_builder_add_module(
        builder, &(HlModule){sizeof(HlModule), program, .address_kind = HL_ADDRESS_FILE_OFFSET});
    HlFrameId id = hl_builder_add_frame(builder, &frame);
    hl_builder_add_sample(
        builder, hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false), 0,
        hl_builder_add_thread(builder, hl_builder_add_process(builder, 1, 0), 1, 0), 0,
        hl_builder_add_stack(builder, HL_NONE, &id, 1, HL_ROOT_FIRST), 1);
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    hl_builder_free(builder);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, true);
    g_autoptr(HlSnapshot) snapshot =
        hl_snapshot_new(&(HlQuery){.symbols = symbols}, NULL, NULL, NULL);
    HlAnalysis *analysis = hl_analysis_new(snapshot);
    hl_analysis_select_function(analysis, hl_snapshot_find_function(snapshot, "work"));
    return analysis;
}

static void test_a_line_unfolds_to_its_instructions(void)
{
    if (!hl_registry_find(test_registry(), HL_COMPONENT_SYMBOL_READER, "elf")) {
        g_test_skip("needs the ELF reader");
        return;
    }
    g_autoptr(HlAnalysis) analysis = analyze_program();
    g_autoptr(HlView) view = open_view(analysis, "source", 800, 400);
    guint folded = paint(view);
    g_assert_cmpstr(hl_view_get_focus(view).detail, ==, "{");
    press(view, HL_KEY_DOWN);
    press(view, HL_KEY_DOWN);
    press(view, HL_KEY_RIGHT);
    press(view, HL_KEY_END);
    g_assert_nonnull(strstr(hl_view_get_focus(view).detail, "ret"));
    const HlSpot *spot = hl_analysis_get_selected_spot(analysis);
    g_assert_true(spot->line == 4 && spot->start < spot->end);
    g_assert_cmpuint(paint(view), !=, folded);

    press(view, HL_KEY_LEFT);
    press(view, HL_KEY_END);
    HlHit focus = hl_view_get_focus(view);
    g_assert_cmpstr(focus.detail, ==, "}");
    double x = 0;
    while (x < focus.area.x &&
           g_strcmp0(hl_view_hit_test(view, x, focus.area.y + 5).cursor, "pointer") != 0)
        x++;
    click(view, x, focus.area.y + 5, 1);
    press(view, HL_KEY_END);
    g_assert_nonnull(strstr(hl_view_get_focus(view).detail, "ret"));
}

static void test_what_an_answer_teaches(void)
{
    static const char *const cases[][4] = {
        {"/ci/job/src/a.c", "/home/p/src/a.c", "/ci/job", "/home/p"},
        {"D:\\ci\\SRC\\A.c", "/home/p/src/a.c", "D:\\ci", "/home/p"},
        {"/src/a.c", "/home/p/src/a.c", "/src", "/home/p/src"},
        {"/ci/src/a.c", "/src/a.c", "/ci/src", "/src"},
        {"src/a.c", "/home/p/src/a.c", ".", "/home/p"},
        {"/ci/out/../src/a.c", "/home/p/src/a.c", "/ci/out/..", "/home/p"},
        {"/ci/a.c", "/home/p/b.c", "/ci/a.c", "/home/p/b.c"},
        {"webpack://app/js/a.js?v=2", "/home/p/js/a.js", "webpack://app", "/home/p"},
    };
    test_registry(); /* which keeps GLib's folder names from counting as leaks */
    g_autoptr(GVariant) empty = g_variant_ref_sink(g_variant_new(HL_SOURCE_MAP_TYPE, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GVariant) once = hl_source_map_learn(empty, cases[i][0], cases[i][1]);
        g_autoptr(GVariant) twice = hl_source_map_learn(once, cases[i][0], cases[i][1]);
        const char *from = NULL;
        const char *to = NULL;
        g_assert_cmpuint(g_variant_n_children(twice), ==, 1);
        g_variant_get_child(twice, 0, "(&s^&ay)", &from, &to);
        g_assert_cmpstr(from, ==, cases[i][2]);
        g_assert_cmpstr(to, ==, cases[i][3]);
    }
}

static void test_a_path_stays_one_argument_of_the_editor(void)
{
    static const char *const cases[][3] = {
        {"ed --goto {file}:{line}", "/a b/$(x);'{line}.c", "ed|--goto|/a b/$(x);'{line}.c:7"},
        {"'my ed' +{line}", "/{file}", "my ed|+7|/{file}"},
        {"{file}", "/bin/true", NULL},
        {"sh -c 'ed {file}'", "/a", NULL},
        {"ed 'open", "/a", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) words = gui_editor_command_expand(cases[i][0], cases[i][1], 7, NULL);
        g_autofree char *joined = words ? g_strjoinv("|", words) : NULL;
        g_assert_cmpstr(joined, ==, cases[i][2]);
    }
    g_auto(GStrv) words = gui_editor_command_expand("ed {file}", "-x", 1, NULL);
    g_assert_true(g_path_is_absolute(words[1]));
}
#endif

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/source/locating", test_locating_one_file_finds_its_neighbor);
    g_test_add_func("/source/whole-file", test_the_whole_file_has_heat);
    g_test_add_func("/source/kept-heat", test_heat_is_like_a_fresh_views);
    g_test_add_func("/source/other-metrics", test_other_metrics_follow_the_scope);
#ifndef G_OS_WIN32
    g_test_add_func("/source/unfolding", test_a_line_unfolds_to_its_instructions);
    g_test_add_func("/source/learning", test_what_an_answer_teaches);
    g_test_add_func("/source/editor", test_a_path_stays_one_argument_of_the_editor);
#endif
    return g_test_run();
}
