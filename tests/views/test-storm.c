/* Seeded random input, sizes and filters on all views at once, mostly without waiting for their
 * workers. Nothing may crash or hang, and no hit may name what does not exist. At the end, each
 * view must answer as a fresh one does. `-m slow` tries many more seeds. */
#include "driver.h"

#include <hotloupe-host/source-map.h>

#ifdef HAVE_PLANTED
#include "planted.h"
#endif

enum {
    STEPS = 300,
    WIDTH = 700,
    HEIGHT = 240,
};

static GRand *dice;

static int roll(int count)
{
    return g_rand_int_range(dice, 0, count);
}

/* Also a little outside, as a drag can be. */
static double pick_place(double extent)
{
    return g_rand_double_range(dice, -20, extent + 20);
}

static HlEvent pick_event(const HlViewport *viewport)
{
    static const char characters[] = "z+-0123459[]bwasd";
    return (HlEvent){
        .size = sizeof(HlEvent),
        .type = MIN(roll(HL_EVENT_KEY + 3), HL_EVENT_KEY),
        .modifiers = roll(2) ? 0 : roll(4),
        .x = pick_place(viewport->width),
        .y = pick_place(viewport->height),
        .dx = roll(101) - 50,
        .dy = roll(2) ? roll(5) - 2 : roll(401) - 200,
        .clicks = 1 + roll(2),
        .key = roll(3) ? HL_KEY_LEFT + roll(HL_KEY_DELETE - HL_KEY_LEFT + 1)
                       : characters[roll(sizeof characters - 1)],
    };
}

static void change_looks(HlView *view)
{
    static const double sides[] = {0, 1, 17, 180, 333.5, WIDTH};
    if (roll(4) == 0)
        hl_view_set_theme(view, &(HlTheme){roll(2), roll(2), NULL, 0.75 + roll(4) * 0.25});
    hl_view_set_size(view, sides[roll(G_N_ELEMENTS(sides))], sides[roll(G_N_ELEMENTS(sides))],
                     1 + roll(2));
    hl_view_set_scroll(view, pick_place(hl_view_get_scroll(view).content_height));
    hl_view_set_focused(view, roll(2));
    if (roll(2))
        hl_view_set_size(view, WIDTH, HEIGHT, 1);
}

static void change_option(HlView *view)
{
    g_autoptr(GArray) options = hl_component_list_options(hl_view_get_component(view));
    for (guint i = 0; i < options->len; i++) {
        const HlOption *option = &g_array_index(options, HlOption, i);
        g_autoptr(HlChoices) choices = hl_option_list_choices(option, hl_view_get_snapshot(view));
        if (option->type == HL_OPTION_SWITCH)
            g_assert_true(hl_view_set_option(view, option->key, roll(2) ? "true" : "false", NULL));
        if (choices->values->len > 0)
            g_assert_true(hl_view_set_option(
                view, option->key, choices->values->pdata[roll((int)choices->values->len)], NULL));
    }
}

/* Another file has functions and a module that this one lacks. Its unit may not fit. */
static void change_baseline(HlAnalysis *analysis, HlTimeRange range)
{
    g_autoptr(GPtrArray) runs = hl_runs_new();
    HlComparison wanted = {roll(3), roll(3), range};
    if (wanted.kind == HL_BASELINE_FILES) {
        g_autoptr(HlProfile) other =
            test_load(roll(2) ? "a;other 5\nfar;f 3\n"
                              : "t 1/100 1.0: 9 cpu-clock:\n\t10 far (/absent/other)\n\n"
                                "t 1/100 9.0: 7 cpu-clock:\n\t10 another (/absent/a)\n\n",
                      -1, NULL);
        g_ptr_array_add(runs, test_symbolize(other, false));
        wanted.before = runs;
        wanted.after = roll(3) ? NULL : runs;
    }
    g_autoptr(HlComparison) comparison = roll(3) ? hl_comparison_new(&wanted) : NULL;
    hl_analysis_set_comparison(analysis, comparison);
}

static void change_analysis(HlAnalysis *analysis)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    int64_t tenth = hl_profile_get_duration(profile) / 10;
    int64_t start = roll(10) * tenth;
    uint32_t thread = roll((int)MAX(hl_profile_count_threads(profile), 1));
    HlStep step = {.size = sizeof step,
                   .kind = roll(2)   ? HL_STEP_TIME
                           : roll(3) ? HL_STEP_THREADS
                                     : HL_STEP_DURING + roll(2),
                   .pattern = "Frame",
                   .hides = roll(2),
                   .n_ids = MIN(hl_profile_count_threads(profile), 1),
                   .ids = &thread,
                   .range = {start, start + 1 + roll(2) * tenth}};
    g_autoptr(GRegex) search = hl_search_new(roll(2) ? "a" : "f", false, NULL);
    g_autoptr(GPtrArray) no_steps = hl_filter_new();
    HlHistoryKind history = roll(2);
    int direction = roll(3) ? -1 : 1;
    int choice = roll(6);
    if (choice == 0) {
        hl_analysis_add_step(analysis, &step);
    } else if (choice == 1) {
        hl_analysis_set_metric(analysis, roll((int)hl_profile_count_metrics(profile)), roll(2));
    } else if (choice == 2) {
        hl_analysis_set_search(analysis, search);
        hl_analysis_select_match(analysis, direction);
    } else if (choice == 3 && hl_analysis_can_travel(analysis, history, direction)) {
        hl_analysis_travel(analysis, history, direction);
    } else if (choice == 4) {
        change_baseline(analysis, step.range);
    } else {
        hl_analysis_set_filter(analysis, no_steps);
    }
}

/* A view that was out of sight hears of several changes at once. */
static void change_while_paused(HlView *view)
{
    hl_view_set_paused(view, true);
    for (int count = roll(4); count > 0; count--) {
        change_analysis(hl_view_get_analysis(view));
        if (roll(2))
            hl_view_settle(view);
    }
    hl_view_set_paused(view, false);
}

static void check_hit(HlView *view, HlHit hit)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_view_get_snapshot(view));
    g_assert_nonnull(name_subject(view, hit.subject));
    if (hit.subject.kind == HL_SUBJECT_THREAD)
        g_assert_cmpuint(hit.subject.id, <, hl_profile_count_threads(profile));
    g_assert_true(!hit.detail || g_utf8_validate(hit.detail, -1, NULL));
}

static void disturb(HlView *view)
{
    HlEvent event = pick_event(hl_view_get_viewport(view));
    int choice = roll(24);
    if (choice == 0)
        change_looks(view);
    else if (choice == 1)
        change_option(view);
    else if (choice < 4)
        change_analysis(hl_view_get_analysis(view));
    else if (choice < 7)
        hl_view_settle(view);
    else if (choice < 9)
        g_main_context_iteration(NULL, FALSE);
    else if (choice < 12)
        paint(view);
    else if (choice == 12)
        change_while_paused(view);
    else
        hl_view_send(view, &event);
    check_hit(view, hl_view_hit_test(view, event.x, event.y));
    check_hit(view, hl_view_get_focus(view));
}

static void assert_like_fresh(HlView *view)
{
    g_autoptr(HlView) fresh =
        open_view(hl_view_get_analysis(view), hl_view_get_component(view)->id, WIDTH, HEIGHT);
    g_autoptr(GArray) options = hl_component_list_options(hl_view_get_component(view));
    for (guint i = 0; i < options->len; i++) {
        const char *key = g_array_index(options, HlOption, i).key;
        g_assert_true(hl_view_set_option(
            view, key, hl_options_get_text(hl_view_get_options(fresh), key), NULL));
    }
    hl_view_set_theme(view, &(HlTheme){.font_scale = 1});
    hl_view_set_size(view, WIDTH, HEIGHT, 1);
    hl_view_settle(view);
    press(view, '0');
    hl_view_settle(fresh);
    press(fresh, '0');
    g_test_message("comparing %s", hl_view_get_component(view)->id);
    g_assert_cmpstr(hl_view_get_status(view), ==, hl_view_get_status(fresh));
    g_assert_cmpfloat(hl_view_get_scroll(view).content_height, ==,
                      hl_view_get_scroll(fresh).content_height);
}

/* Markers, scopes, switches that rarely pair up, and counters of extreme values. */
static HlAnalysis *analyze_events(void)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    hl_builder_add_metric(builder, "none", HL_UNIT_COUNT, false);
    for (int i = 0; i < 3; i++) {
        HlProcessId process = hl_builder_add_process(builder, i, HL_TIME_MIN);
        HlThreadId thread = hl_builder_add_thread(builder, process, i, HL_TIME_MIN);
        HlCounterId counter = hl_builder_add_counter(builder, i ? process : HL_NONE, "level", i);
        for (int64_t at = 0; at < 200 * i; at++) {
            hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), at * at % 5, at * 150,
                                                       thread, 0, HL_NONE, 0});
            (at % 2 ? hl_builder_add_marker
                    : hl_builder_add_scope)(builder, &(HlMarker){sizeof(HlMarker),
                                                                 at % 3 ? "Frame" : "",
                                                                 {at * at, at * at + at % 7 * 900},
                                                                 thread,
                                                                 at % 4,
                                                                 at % 2,
                                                                 &(HlField){"key", "<b>\n"}});
            hl_builder_add_counter_value(builder, counter, at * 99,
                                         at == 5     ? INT64_MIN
                                         : at == 150 ? INT64_MAX
                                                     : at);
        }
    }
    return analyze_built(builder);
}

/* New symbols give the nodes new ids. They must come from the same symbolizer, whose function ids
 * the selection holds. A second source map counts as new findings. */
static void renew_symbols(HlAnalysis *analysis)
{
    HlSymbolizer *symbolizer = hl_symbols_get_symbolizer(hl_analysis_get_query(analysis)->symbols);
    for (int i = 0; i < 2; i++) {
        hl_symbolizer_set_source_map(symbolizer, g_variant_new(HL_SOURCE_MAP_TYPE, NULL));
        hl_analysis_load_symbols(analysis, symbolizer);
    }
}

static void storm(HlAnalysis *analysis, guint32 seed)
{
    const GPtrArray *parts = hl_registry_get_components(test_registry(), HL_COMPONENT_VIEW);
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)hl_view_free);
    dice = g_rand_new_with_seed(seed);
    g_test_message("seed %u", seed);
    for (guint i = 0; i < parts->len; i++)
        g_ptr_array_add(views,
                        open_view(analysis, ((HlComponent *)parts->pdata[i])->id, WIDTH, HEIGHT));
    for (guint step = 0; step < STEPS * parts->len; step++) {
        guint index = roll((int)views->len);
        disturb(views->pdata[index]);
        if (step == STEPS)
            renew_symbols(analysis);
        if (roll(100) == 0) {
            const HlComponent *part = hl_view_get_component(views->pdata[index]);
            g_ptr_array_remove_index(views, index);
            g_ptr_array_add(views, hl_view_new(part, analysis, NULL, NULL));
            change_looks(views->pdata[views->len - 1]);
        }
    }
    for (guint i = 0; i < views->len; i++)
        assert_like_fresh(views->pdata[i]);
    g_clear_pointer(&dice, g_rand_free);
}

static void test_storm(const void *text)
{
    for (guint32 seed = 1; seed <= (g_test_slow() ? 30 : 3); seed++) {
        g_autoptr(HlAnalysis) analysis = text ? analyze(text) : analyze_events();
        storm(analysis, seed);
    }
}

#ifdef HAVE_PLANTED
/* With a binary, so that the code views have something to show. */
static void test_code_storm(void)
{
    static const Plant plants[] = {{"a_3", 5},   {"f_7", 2}, {"a_11", 9},
                                   {"f_290", 4}, {"a_0", 1}, {NULL}};
    for (guint32 seed = 1; seed <= (g_test_slow() ? 30 : 2); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) assembly = g_string_new(NULL);
        append_random_function(assembly, "a", 12, 0, random);
        append_random_function(assembly, "f", 300, 0.05, random);
        g_autoptr(HlAnalysis) analysis = analyze_planted(assembly->str, plants);
        if (!analysis)
            return;
        select_named(analysis, "a");
        storm(analysis, seed);
    }
}
#endif

static char *make_deep(void)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < 20000; i++)
        g_string_append_printf(text, "f%d;", i % 7);
    g_string_append(text, "leaf 1\nf0;a 1\n");
    return g_string_free(text, FALSE);
}

static char *make_busy(void)
{
    static const char *const stacks[] = {"main;a;b", "main;a;a;a", "main;f<T>(int)", "work", ""};
    GString *text = g_string_new(NULL);
    for (int i = 0; i < 600; i++)
        append_sample(text, 1 + i % 60 / 7, 100 + i % 60, i * i, stacks[i % 11 % 5]);
    g_string_append(text,
                    "t 1/100 400.0: 5 page-faults:\n\t10 a (inlined)\n\t10 f (/absent/f)\n\n");
    return g_string_free(text, FALSE);
}

int main(int argc, char **argv)
{
#ifdef HAVE_PLANTED
    binaries_init(&argc, &argv);
    g_test_add_func("/storm/code", test_code_storm);
#else
    test_init(&argc, &argv);
#endif
    g_test_add_data_func("/storm/empty", "a;b 0\n", test_storm);
    g_test_add_data_func("/storm/events", NULL, test_storm);
    g_test_add_data_func("/storm/tiny", "t 1/1 1.0: 1 cpu-clock:\n\t10 a (/absent/a)\n\n",
                         test_storm);
    g_test_add_data_func("/storm/timeless", "a;b 4000000000000000000\na;f 1\n[unknown] 9\n",
                         test_storm);
    g_test_add_data_func("/storm/long",
                         "t 1/1 0.0: 4000000000000000000 cpu-clock:\n\t10 a (/absent/a)\n\n"
                         "t 1/2 4000000000.0: 1 cpu-clock:\n\t20 f (/absent/a)\n\n",
                         test_storm);
    g_test_add_data_func_full("/storm/deep", make_deep(), test_storm, g_free);
    g_test_add_data_func_full("/storm/busy", make_busy(), test_storm, g_free);
    return g_test_run();
}
