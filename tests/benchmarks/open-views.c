/* The window's side of sweep.py. It drives views as the window does, and draws them into an image.
 *
 * Usage: open-views                 lists each component: its kind, its id, and its switches
 *        open-views TRACE FUNCTION  reads lines such as "pivot by=stack", and answers each with an
 *                                   empty line once that view is drawn
 *
 * The keys "from" and "baseline-from" are times, as on the command line, but always in "ns". */
#include "timing.h"

#include <stdio.h>

static void list_components(const HlRegistry *registry)
{
    for (HlComponentKind kind = 0; kind < HL_N_COMPONENT_KINDS; kind++) {
        const GPtrArray *components = hl_registry_get_components(registry, kind);
        for (guint i = 0; i < components->len; i++) {
            const HlComponent *component = components->pdata[i];
            printf("%s %s", hl_component_kind_get_key(kind), component->id);
            g_autoptr(GArray) options = hl_component_list_options(component);
            for (guint j = 0; j < options->len; j++) {
                const HlOption *option = &g_array_index(options, HlOption, j);
                if (option->type == HL_OPTION_SWITCH)
                    printf(" %s", option->key);
            }
            printf("\n");
        }
    }
}

static HlTimeRange read_range(const char *start_ns)
{
    return (HlTimeRange){g_ascii_strtoll(start_ns, NULL, 10), HL_TIME_MAX};
}

static void apply(HlAnalysis *analysis, HlView *view, const char *key, const char *value)
{
    if (g_str_equal(key, "from")) {
        g_autoptr(GPtrArray) none = hl_filter_new();
        g_autoptr(GPtrArray) filter = hl_filter_replace(
            none, 0, &(HlStep){sizeof(HlStep), HL_STEP_TIME, .range = read_range(value)});
        hl_analysis_set_filter(analysis, filter);
    } else if (g_str_equal(key, "baseline-from")) {
        hl_analysis_compare(analysis,
                            &(HlComparison){HL_BASELINE_RANGE, .range = read_range(value)});
    } else {
        g_autoptr(GError) error = NULL;
        hl_view_set_option(view, key, value, &error);
        g_assert_no_error(error);
    }
}

static void show(const HlRegistry *registry, HlAnalysis *analysis, char **words, cairo_t *cr)
{
    hl_analysis_compare(analysis, NULL);
    g_autoptr(HlView) view = open_wide_view(registry, analysis, words[0]);
    for (char **word = words + 1; *word; word++) {
        g_auto(GStrv) option = g_strsplit(*word, "=", 2);
        apply(analysis, view, option[0], option[1]);
    }
    hl_view_settle(view);
    hl_view_draw(view, cr);
    g_assert_false(hl_analysis_is_busy(analysis));
    g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
}

int main(int argc, char **argv)
{
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_load_all(registry);
    if (argc != 3) {
        list_components(registry);
        return 0;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(HlSnapshot) snapshot = read_trace(registry, argv[1], NULL, &error);
    g_assert_no_error(error);
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(snapshot);
    hl_analysis_select_function(analysis, hl_snapshot_find_function(snapshot, argv[2]));

    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(surface);
    for (char line[1024]; fgets(line, sizeof line, stdin);) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(line), " ", -1);
        show(registry, analysis, words, cr);
        printf("\n");
        (void)fflush(stdout);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return 0;
}
