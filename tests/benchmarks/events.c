/* Times the view of events on the trace that loading-events.py gives it. */
#include "../views/driver.h"
#include "timing.h"

enum {
    FRAMES = 60,
    FRAME_TARGET_MS = 16,
};

static bool time_scrolling(HlView *view, const char *name)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(surface);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; i < FRAMES; i++) {
        double started_ms = now_ms();
        hl_view_set_scroll(view, hl_view_get_scroll(view).content_height * i / FRAMES);
        hl_view_settle(view);
        hl_view_draw(view, cr);
        add_time_since(times, started_ms);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return judge(name, times, FRAME_TARGET_MS);
}

static void time_option(HlView *view, const char *key, const char *value)
{
    double started_ms = now_ms();
    set_option(view, key, value);
    g_print("%s=%s: %s in %.0f ms\n", key, value, hl_view_get_status(view), now_ms() - started_ms);
}

int main(int argc, char **argv)
{
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_load_all(registry);
    double started_ms = now_ms();
    g_autoptr(HlProfile) profile = hl_load_profile_with(
        registry, argv[1], &(HlLoadOptions){.depth = HL_READ_EVENTS}, NULL, NULL, NULL);
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, registry, NULL, false);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(snapshot);
    g_autoptr(HlView) view = open_wide_view(registry, analysis, "events");
    hl_view_settle(view);
    g_print("%s, read and listed in %.0f ms\n", hl_view_get_status(view), now_ms() - started_ms);

    bool met = time_scrolling(view, "A new page each frame");
    time_option(view, "match", "table4321");
    time_option(view, "match", "");
    time_option(view, "kind", "Query");
    met = time_scrolling(view, "  with a column for each field") && met;
    time_option(view, "where", "Rows>990");
    return met ? 0 : 1;
}
