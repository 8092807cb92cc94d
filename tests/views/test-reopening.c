/* Opening and closing a trace again and again must not grow memory. LeakSanitizer misses what some
 * cache still points to. */
#include "driver.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    ROUNDS = 50,
    MOST_BYTES_PER_ROUND = 1000,
};

/* 0 where it cannot be told, as under a sanitizer. */
static size_t measure_heap(void)
{
#ifdef __GLIBC__
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}

/* Names differ from round to round, as they would between traces. */
static void open_and_close(int round)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 200; i++) {
        g_autofree char *stack = g_strdup_printf("main;step_%d;leaf_%d_%d", i % 7, i, round);
        append_sample(script, 1, 1 + i % 3, i, stack);
    }
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    hl_analysis_select_function(
        analysis, hl_snapshot_find_function(hl_analysis_get_snapshot(analysis), "step_1"));
    const GPtrArray *parts = hl_registry_get_components(test_registry(), HL_COMPONENT_VIEW);
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(HlView) view =
            open_view(analysis, ((HlComponent *)parts->pdata[i])->id, 300, 100);
        paint(view);
        hl_view_settle(view);
    }
}

static void test_reopening(void)
{
    if (measure_heap() == 0) {
        g_test_skip("the heap cannot be measured");
        return;
    }
    /* Pango's caches fill at first. Of several rounds the least counts, since a worker may still
     * be letting go of the last. */
    size_t early = SIZE_MAX;
    size_t late = SIZE_MAX;
    for (int round = 0; round < 10 + ROUNDS; round++) {
        open_and_close(round);
        if (round >= 5 && round < 10)
            early = MIN(early, measure_heap());
        if (round >= 5 + ROUNDS)
            late = MIN(late, measure_heap());
    }
    g_test_message("%" G_GSIZE_FORMAT " bytes, then %" G_GSIZE_FORMAT, early, late);
    g_assert_cmpuint(late, <, early + ROUNDS * MOST_BYTES_PER_ROUND);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/reopening", test_reopening);
    return g_test_run();
}
