/* See driver.h. */
#include "driver.h"

#include <math.h>

static HlAnalysis *analyze_profile(HlProfile *profile)
{
    g_autoptr(GError) error = NULL;
    g_assert_nonnull(profile);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    HlQuery query = {.symbols = symbols, .metric = hl_profile_get_default_metric(profile)};
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&query, NULL, NULL, &error);
    g_assert_no_error(error);
    return hl_analysis_new(snapshot);
}

HlAnalysis *analyze(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HlProfile) profile = test_load(text, -1, &error);
    g_assert_no_error(error);
    return analyze_profile(profile);
}

HlAnalysis *analyze_built(HlBuilder *builder)
{
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    hl_builder_free(builder);
    return analyze_profile(profile);
}

void append_sample(GString *script, int pid, int tid, int time_ms, const char *stack)
{
    g_auto(GStrv) names = g_strsplit(stack, ";", -1);
    g_string_append_printf(script, "t%d %d/%d %d.%03d000: 1000000 cpu-clock:\n", tid, pid, tid,
                           time_ms / 1000, time_ms % 1000);
    for (guint i = g_strv_length(names); i-- > 0;)
        g_string_append_printf(script, "\t%x %s (/absent/%c)\n", g_str_hash(names[i]), names[i],
                               names[i][0]);
    g_string_append_c(script, '\n');
}

HlView *open_view(HlAnalysis *analysis, const char *id, double width, double height)
{
    const HlComponent *part = hl_registry_find(test_registry(), HL_COMPONENT_VIEW, id);
    g_assert_nonnull(part);
    HlView *view = hl_view_new(part, analysis, NULL, NULL);
    hl_view_set_theme(view, &(HlTheme){.font_scale = 1});
    hl_view_set_size(view, width, height, 1);
    hl_view_settle(view);
    return view;
}

bool send_event(HlView *view, HlEvent event)
{
    event.size = sizeof event;
    bool used = hl_view_send(view, &event);
    hl_view_settle(view);
    return used;
}

bool press(HlView *view, uint32_t key)
{
    return send_event(view, (HlEvent){.type = HL_EVENT_KEY, .key = key});
}

void click(HlView *view, double x, double y, int clicks)
{
    for (int i = 1; i <= clicks; i++)
        send_event(view, (HlEvent){.type = HL_EVENT_CLICK, .x = x, .y = y, .clicks = i});
}

void keep_time(HlView *view, int64_t start_ns, int64_t end_ns)
{
    HlStep step = {.size = sizeof step, .kind = HL_STEP_TIME, .range = {start_ns, end_ns}};
    hl_analysis_add_step(hl_view_get_analysis(view), &step);
    hl_view_settle(view);
}

guint paint(HlView *view)
{
    const HlViewport *viewport = hl_view_get_viewport(view);
    int height = (int)ceil(viewport->height);
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)ceil(viewport->width), height);
    cairo_t *cr = cairo_create(surface);
    hl_view_draw(view, cr);
    hl_view_draw_legend(view, cr, viewport->width, 24);
    g_assert_cmpstr(cairo_status_to_string(cairo_status(cr)), ==,
                    cairo_status_to_string(CAIRO_STATUS_SUCCESS));
    cairo_destroy(cr);
    cairo_surface_flush(surface);
    const guint32 *pixels = (const void *)cairo_image_surface_get_data(surface);
    guint sum = 0;
    for (int i = cairo_image_surface_get_stride(surface) / 4 * height; i-- > 0;)
        sum = sum * 31 + pixels[i];
    cairo_surface_destroy(surface);
    return sum;
}

const char *name_subject(HlView *view, HlSubject subject)
{
    const HlSnapshot *snapshot = hl_view_get_snapshot(view);
    HlFunctionId function = subject.kind == HL_SUBJECT_FUNCTION ? subject.id : HL_NONE;
    if (subject.kind == HL_SUBJECT_NODE) {
        g_assert_cmpuint(subject.id, <, hl_snapshot_get_tree(snapshot)->count);
        if (subject.id == HL_ROOT)
            return "all";
        function = hl_snapshot_get_tree(snapshot)->function[subject.id];
    }
    return function == HL_NONE ? "" : hl_snapshot_get_function(snapshot, function)->name;
}

const char *name_at(HlView *view, double x, double y)
{
    return name_subject(view, hl_view_hit_test(view, x, y).subject);
}

const char *name_selection(HlView *view)
{
    HlFunctionId function = hl_analysis_get_selected_function(hl_view_get_analysis(view));
    return name_subject(view, (HlSubject){HL_SUBJECT_FUNCTION, function});
}

char *print_table(HlView *view, HlTableFormat format)
{
    g_autoptr(HlTable) table = hl_view_make_table(view);
    GString *text = g_string_new(NULL);
    hl_table_print(table, format, UINT32_MAX, text);
    return g_string_free(text, FALSE);
}

void set_option(HlView *view, const char *key, const char *value)
{
    g_assert_true(hl_view_set_option(view, key, value, NULL));
    hl_view_settle(view);
}
