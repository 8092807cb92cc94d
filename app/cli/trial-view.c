/* Does to a view what a user and a window would. */
#include "trial.h"

#include <glib/gi18n.h>

enum {
    WIDTH = 640,
    HEIGHT = 360,
    MOST_VALUES = 16, /* of one option */
    PRINTED_ROWS = 200,
};

static void draw(HlView *view)
{
    hl_view_settle(view);
    const HlViewport *viewport = hl_view_get_viewport(view);
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)(viewport->width * viewport->scale),
                                   (int)(viewport->height * viewport->scale));
    cairo_surface_set_device_scale(surface, viewport->scale, viewport->scale);
    cairo_t *cr = cairo_create(surface);
    hl_view_draw(view, cr);
    hl_view_draw_legend(view, cr, viewport->width, 24);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    if (hl_view_get_draw_status(view))
        trial_end("cairo-error", cairo_status_to_string(hl_view_get_draw_status(view)));
}

static void make_table(HlView *view)
{
    if (!hl_view_get_component(view)->view->make_table)
        return;
    g_autoptr(HlTable) table = hl_view_make_table(view);
    if (!table)
        trial_end("error", _("It made no table."));
    g_autofree char *misfit = hl_table_find_misfit(table, PRINTED_ROWS);
    if (misfit)
        trial_end("error", misfit);
    g_autoptr(GString) text = g_string_new(NULL);
    hl_table_print(table, HL_FORMAT_JSON, PRINTED_ROWS, text);
}

static void try_sizes(HlView *view)
{
    static const int sizes[][3] = {
        {WIDTH, HEIGHT, 1}, {1, 1, 1}, {17, 900, 1}, {1920, 20, 2}, {WIDTH, HEIGHT, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        trial_step(_("drawing at %d×%d"), sizes[i][0], sizes[i][1]);
        hl_view_set_theme(view, &(HlTheme){.dark = i % 2, .high_contrast = i == 2});
        hl_view_set_size(view, sizes[i][0], sizes[i][1], sizes[i][2]);
        draw(view);
    }
}

static GStrv list_values(const HlOption *option, HlSnapshot *snapshot)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    char smallest[G_ASCII_DTOSTR_BUF_SIZE];
    char largest[G_ASCII_DTOSTR_BUF_SIZE];
    if (option->type == HL_OPTION_SWITCH)
        g_strv_builder_add(values, "true");
    else if (option->type == HL_OPTION_NUMBER)
        g_strv_builder_add_many(values, g_ascii_dtostr(smallest, sizeof smallest, option->smallest),
                                g_ascii_dtostr(largest, sizeof largest, option->largest), NULL);
    else if (option->type == HL_OPTION_TEXT)
        g_strv_builder_add_many(values, "", "function", "(<ö>%s", NULL);
    const HlOption listers[] = {*option, {.list_choices = option->list_presets}};
    for (size_t i = 0; i < G_N_ELEMENTS(listers); i++) {
        g_autoptr(HlChoices) choices = hl_option_list_choices(&listers[i], snapshot);
        for (guint j = 0; j < MIN(choices->values->len, MOST_VALUES); j++)
            g_strv_builder_add(values, choices->values->pdata[j]);
    }
    return g_strv_builder_end(values);
}

static void try_options(HlView *view)
{
    g_autoptr(GArray) options = hl_component_list_options(hl_view_get_component(view));
    for (guint i = 0; i < options->len; i++) {
        const HlOption *option = &g_array_index(options, HlOption, i);
        trial_step(_("listing the values of --%s"), option->key);
        g_auto(GStrv) values = list_values(option, hl_view_get_snapshot(view));
        g_autofree char *first =
            g_strdup(hl_options_get_text(hl_view_get_options(view), option->key));
        for (char **value = values; *value; value++) {
            trial_step(_("with --%s=%s"), option->key, *value);
            if (hl_view_set_option(view, option->key, *value, NULL)) {
                make_table(view);
                draw(view);
            }
        }
        hl_view_set_option(view, option->key, first, NULL);
    }
}

static void try_input(HlView *view)
{
    static const double places[][2] = {
        {0, 0}, {40, 40}, {WIDTH / 2.0, HEIGHT / 2.0}, {WIDTH - 1, HEIGHT - 1}, {-30, 2 * HEIGHT}};
    hl_view_set_focused(view, true);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        double x = places[i][0];
        double y = places[i][1];
        trial_step(_("pointing, clicking, dragging and scrolling at %g, %g"), x, y);
        hl_view_hit_test(view, x, y);
        for (HlEventType type = HL_EVENT_MOTION; type <= HL_EVENT_LEAVE; type++)
            hl_view_send(view, &(HlEvent){sizeof(HlEvent), type, 0, x, y});
        for (HlEventType type = HL_EVENT_CLICK; type <= HL_EVENT_SCROLL; type++)
            hl_view_send(view, &(HlEvent){sizeof(HlEvent), type, i % 4, x, y, 25, i % 2 ? -3 : 3,
                                          1 + (int)i % 2});
        draw(view);
    }
    for (uint32_t key = HL_KEY_LEFT; key <= HL_KEY_DELETE; key++) {
        trial_step(_("pressing the key HL_KEY_LEFT + %u"), key - HL_KEY_LEFT);
        hl_view_send(view, &(HlEvent){sizeof(HlEvent), HL_EVENT_KEY, .key = key});
        hl_view_get_focus(view);
        draw(view);
    }
    g_autoptr(GArray) actions = hl_view_type_list_actions(hl_view_get_component(view)->view);
    for (guint i = 0; i < actions->len; i++) {
        trial_step(_("running the action “%s”"), g_array_index(actions, HlAction, i).id);
        hl_view_activate(view, g_array_index(actions, HlAction, i).id);
        draw(view);
    }
}

static void look(HlView *view)
{
    draw(view);
    make_table(view);
    hl_view_hit_test(view, WIDTH / 2.0, HEIGHT / 2.0);
    hl_view_get_focus(view);
}

static void try_changes(HlView *view)
{
    HlAnalysis *analysis = hl_view_get_analysis(view);
    const HlProfile *profile = hl_snapshot_get_profile(hl_view_get_snapshot(view));
    HlTimeRange half = {0, hl_profile_get_duration(profile) / 2};
    trial_step(_("selecting a time range"));
    hl_analysis_select_range(analysis, half, true);
    look(view);
    hl_analysis_select_range(analysis, half, false);
    trial_step(_("searching"));
    g_autoptr(GRegex) search = hl_search_new("function_1", false, NULL);
    hl_analysis_set_search(analysis, search);
    look(view);
    trial_step(_("changing the metric"));
    hl_analysis_set_metric(analysis, hl_profile_count_metrics(profile) - 1, false);
    look(view);
    trial_step(_("filtering"));
    hl_analysis_add_step(analysis,
                         &(HlStep){sizeof(HlStep), HL_STEP_FOLD, .pattern = "function_1"});
    look(view);
    trial_step(_("filtering out every sample"));
    hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), HL_STEP_INCLUDE, .pattern = "absent"});
    look(view);
    trial_step(_("undoing the filter and selecting nothing"));
    hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
    hl_analysis_select_function(analysis, HL_NONE);
    look(view);
}

static void check_keys(const HlComponent *view)
{
    trial_step(_("checking the keys of its options"));
    g_autoptr(GArray) options = hl_component_list_options(view);
    for (guint i = 0; i < options->len; i++) {
        const char *key = g_array_index(options, HlOption, i).key;
        if (cli_is_reserved_flag(key))
            trial_end("error",
                      g_strdup_printf(
                          _("Its option “%s” has the name of one of Hotloupe’s own flags."), key));
    }
}

void trial_run_view(const HlComponent *part, HlSnapshot *snapshot)
{
    check_keys(part);
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(snapshot);
    HlView *view = hl_view_new(part, analysis, NULL, NULL);
    trial_step(_("making the table"));
    make_table(view);
    try_sizes(view);
    trial_step(_("selecting a function"));
    hl_analysis_select_function(analysis, hl_snapshot_find_function(snapshot, "function_1"));
    look(view);
    try_options(view);
    try_input(view);
    try_changes(view);
    trial_step(_("closing"));
    hl_view_free(view);
}
