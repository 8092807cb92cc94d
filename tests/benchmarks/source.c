/* Times the source view, driven as the window drives it and drawn into an image surface: opening
 * an ordinary function in a file that has not been read yet, and scrolling through a function of
 * 50,000 lines. A target is held against the median. */
#include "../views/driver.h"
#include "timing.h"

enum {
    PANE_WIDTH = 800,
    N_FILES = 12,
    BLOCK_LINES = 10,
    ORDINARY_BLOCKS = 5,     /* in a function */
    ORDINARY_FUNCTIONS = 40, /* in a file */
    HUGE_BLOCKS = 5000,
    FRAMES = 300,
    OPEN_TARGET_MS = 100,
    FRAME_TARGET_MS = 16,
};

static char *write_file(const char *name, int n_functions, int n_blocks)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int function = 0; function < n_functions; function++) {
        g_string_append_printf(text, "int %s_%d(const std::vector<Cell> &cells) {\n", name,
                               function);
        for (int block = 0; block < n_blocks; block++)
            g_string_append_printf(text,
                                   "    // Pass %d sums what the cells hold.\n"
                                   "    for (size_t i = 0; i < cells.size(); i++) {\n"
                                   "        const Cell &cell_%d = cells[i];\n"
                                   "        if (cell_%d.kind == Kind::full && i %% 3 != 0) {\n"
                                   "            sum += weigh(cell.mass, 0.5f, \"full\");\n"
                                   "        } else {\n"
                                   "            sum -= cell.mass * %d;\n"
                                   "        }\n"
                                   "    }\n\n",
                                   block, block, block, block);
        g_string_append(text, "}\n");
    }
    g_autofree char *file = g_strconcat(name, ".cpp", NULL);
    return test_write_file(file, text->str, -1);
}

/* Samples lie on the first function of the file, on one line of each block. */
static void add_function(HlBuilder *builder, const char *name, int n_functions, int n_blocks)
{
    g_autofree char *path = write_file(name, n_functions, n_blocks);
    for (int block = 0; block < n_blocks; block++) {
        HlFrame frames[] = {
            {sizeof(HlFrame), HL_NONE, .name = name, .file = path, .line = 6 + block * BLOCK_LINES},
            {sizeof(HlFrame), HL_NONE, .name = "weigh"}};
        HlFrameId ids[] = {hl_builder_add_frame(builder, &frames[0]),
                           hl_builder_add_frame(builder, &frames[1])};
        HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, ids, 2, HL_ROOT_FIRST);
        hl_builder_add_sample(builder, 0, 0, 0, HL_CPU_UNKNOWN, stack, 1 + block % 7);
    }
}

static double time_drawing(HlView *view, cairo_t *cr, int64_t started_us)
{
    hl_view_settle(view);
    hl_view_draw(view, cr);
    cairo_surface_flush(cairo_get_target(cr));
    return (double)(g_get_monotonic_time() - started_us) / 1000;
}

static double time_opening(HlView *view, cairo_t *cr, const char *name)
{
    HlFunctionId function = hl_snapshot_find_function(hl_view_get_snapshot(view), name);
    int64_t started_us = g_get_monotonic_time();
    hl_analysis_select_function(hl_view_get_analysis(view), function);
    double elapsed_ms = time_drawing(view, cr, started_us);
    /* A message, or plain text with its warning, would be quick to draw. */
    g_assert_nonnull(strstr(hl_view_get_focus(view).detail, "weigh("));
    g_assert_cmpstr(hl_view_get_status(view), ==, NULL);
    return elapsed_ms;
}

static void measure(void)
{
    char names[N_FILES + 1][16];
    HlBuilder *builder = hl_builder_new("benchmark", NULL);
    hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    hl_builder_add_thread(builder, hl_builder_add_process(builder, 1, 0), 1, 0);
    for (int i = 0; i <= N_FILES; i++) {
        g_snprintf(names[i], sizeof names[i], "ordinary%d", i);
        add_function(builder, names[i], ORDINARY_FUNCTIONS, ORDINARY_BLOCKS);
    }
    add_function(builder, "huge", 1, HUGE_BLOCKS);
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "source", PANE_WIDTH, HEIGHT);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, PANE_WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(surface);

    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    g_print("The first function, with the grammar: %.0f ms\n",
            time_opening(view, cr, names[N_FILES]));
    for (int i = 0; i < N_FILES; i++)
        g_array_append_vals(times, &(double){time_opening(view, cr, names[i])}, 1);
    bool met = judge("Open a function in 2,000 new lines", times, OPEN_TARGET_MS);
    g_array_set_size(times, 0);

    g_print("A function of 50,000 lines, on a worker: %.0f ms\n", time_opening(view, cr, "huge"));
    double height = hl_view_get_scroll(view).content_height;
    for (int i = 0; i < FRAMES; i++) {
        int64_t started_us = g_get_monotonic_time();
        hl_view_set_scroll(view, height * i / FRAMES);
        g_array_append_vals(times, &(double){time_drawing(view, cr, started_us)}, 1);
    }
    if (!judge("Scroll it by whole pages", times, FRAME_TARGET_MS) || !met)
        g_test_fail();
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/source", measure);
    return g_test_run();
}
