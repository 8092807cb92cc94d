/* Every view on profiles that are extreme in one way each: it draws, and its far end is in reach.
 */
#include "driver.h"

#include <hotloupe-host/load.h>

enum {
    WIDTH = 800,
    HEIGHT = 300,
    MANY_THREADS = 80000,
    MANY_FRAMES = 100000,
    LONG_NAME_BYTES = 64 << 10,
};

static HlBuilder *start_profile(void)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    hl_builder_add_metric(builder, "cpu-clock", HL_UNIT_NANOSECONDS, true);
    hl_builder_add_process(builder, 1, 0);
    return builder;
}

static HlStackHandle call(HlBuilder *builder, HlStackHandle caller, const char *name)
{
    HlFrameId frame =
        hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = name});
    return hl_builder_add_stack(builder, caller, &frame, 1, HL_ROOT_FIRST);
}

static void add_thread(HlBuilder *builder, int tid, HlStackHandle stack)
{
    hl_builder_add_sample(builder, 0, tid * MS, hl_builder_add_thread(builder, 0, tid, 0),
                          HL_CPU_UNKNOWN, stack, MS);
}

static void draw_all_views(HlAnalysis *analysis, const char *selected)
{
    HlFunctionId function = hl_snapshot_find_function(hl_analysis_get_snapshot(analysis), selected);
    g_assert_cmpuint(function, !=, HL_NONE);
    const GPtrArray *parts = hl_registry_get_components(test_registry(), HL_COMPONENT_VIEW);
    for (guint i = 0; i < parts->len; i++) {
        hl_analysis_select_function(analysis, function);
        g_autoptr(HlView) view =
            open_view(analysis, ((const HlComponent *)parts->pdata[i])->id, WIDTH, HEIGHT);
        paint(view);
        hl_view_set_scroll(view, hl_view_get_scroll(view).content_height);
        hl_view_settle(view);
        paint(view);
    }
}

static HlSubject find_last_subject(HlView *view)
{
    hl_view_set_scroll(view, hl_view_get_scroll(view).content_height);
    hl_view_settle(view);
    HlSubject subject = {HL_SUBJECT_NONE};
    for (int y = HEIGHT - 1; y > 0 && subject.kind == HL_SUBJECT_NONE; y--)
        subject = hl_view_hit_test(view, 40, y).subject;
    return subject;
}

static void test_threads(void)
{
    HlBuilder *builder = start_profile();
    HlStackHandle stack = call(builder, HL_NONE, "work");
    for (int tid = 1; tid <= MANY_THREADS; tid++)
        add_thread(builder, tid, stack);
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    draw_all_views(analysis, "work");

    g_autoptr(HlView) timeline = open_view(analysis, "timeline", WIDTH, HEIGHT);
    HlSubject last = find_last_subject(timeline);
    g_assert_cmpint(last.kind, ==, HL_SUBJECT_THREAD);
    g_assert_cmpuint(last.id, ==, MANY_THREADS - 1);
}

static void test_depth(void)
{
    HlBuilder *builder = start_profile();
    HlStackHandle stack = HL_NONE;
    for (int depth = 1; depth < MANY_FRAMES; depth++)
        stack = call(builder, stack, depth % 2 ? "odd" : "even");
    add_thread(builder, 1, call(builder, stack, "leaf"));
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_assert_cmpuint(hl_snapshot_get_tree(hl_analysis_get_snapshot(analysis))->count, ==,
                     MANY_FRAMES + 1);
    draw_all_views(analysis, "odd");

    g_autoptr(HlView) flames = open_view(analysis, "flame-graph", WIDTH, HEIGHT);
    g_assert_cmpstr(name_subject(flames, find_last_subject(flames)), ==, "leaf");
}

static void test_name(void)
{
    g_autoptr(GString) name = g_string_new(NULL);
    while (name->len < LONG_NAME_BYTES)
        g_string_append(name, "Größe<int>::");
    g_string_append(name, "end");
    HlBuilder *builder = start_profile();
    add_thread(builder, 1, call(builder, call(builder, HL_NONE, "main"), name->str));
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    draw_all_views(analysis, name->str);

    g_autoptr(HlView) functions = open_view(analysis, "functions", WIDTH, HEIGHT);
    g_autofree char *csv = print_table(functions, HL_FORMAT_CSV);
    g_assert_nonnull(strstr(csv, name->str));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/extremes/threads", test_threads);
    g_test_add_func("/extremes/depth", test_depth);
    g_test_add_func("/extremes/name", test_name);
    return g_test_run();
}
