/* See recent-list.h. */
#include "window/recent-list.h"

#include "settings/recent.h"
#include "settings/settings.h"
#include "widgets/menus.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/query.h>
#include <hotloupe/format.h>

static guint32 get_day_number(GDateTime *time)
{
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, g_date_time_get_day_of_month(time), g_date_time_get_month(time),
                   g_date_time_get_year(time));
    return g_date_get_julian(&date);
}

static char *describe_day(int64_t unix_seconds)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) then = g_date_time_new_from_unix_local(unix_seconds);
    if (!then)
        return g_strdup("");
    guint32 days = get_day_number(now) - get_day_number(then);
    if (days < 2)
        return g_strdup(days == 0 ? _("Today") : _("Yesterday"));
    /* Translators: a day of the month and the month, for g_date_time_format(). */
    return g_date_time_format(then, days < 7 ? "%A" : _("%-e %b"));
}

static GtkWidget *row_new(const GuiRecent *recent)
{
    g_autofree char *name = g_filename_display_basename(recent->path);
    g_autofree char *whole = g_filename_display_name(recent->path);
    g_autofree char *day = describe_day(recent->opened);
    g_autofree char *title = g_markup_escape_text(name, -1);
    g_autofree char *subtitle = g_markup_escape_text(recent->summary ? recent->summary : "", -1);
    GtkWidget *row =
        g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, "title-lines", 1,
                     "subtitle-lines", 1, "activatable", TRUE, "tooltip-text", whole, NULL);
    gtk_actionable_set_action_target_value(GTK_ACTIONABLE(row),
                                           g_variant_new_bytestring(recent->path));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-path");
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), gui_add_label(NULL, day, "secondary"));
    adw_action_row_add_suffix(ADW_ACTION_ROW(row),
                              gtk_image_new_from_icon_name("go-next-symbolic"));
    return row;
}

static void clear_recent(void)
{
    g_settings_reset(gui_get_settings(), "recent-files");
    g_settings_reset(gui_get_settings(), "recordings");
}

GtkWidget *gui_recent_list_new(void)
{
    g_autoptr(GArray) list = gui_recent_list();
    if (list->len == 0)
        return NULL;
    GtkWidget *clear = g_object_new(GTK_TYPE_BUTTON, "label", _("C_lear"), "use-underline", TRUE,
                                    "has-frame", FALSE, NULL);
    g_signal_connect(clear, "clicked", G_CALLBACK(clear_recent), NULL);
    GtkWidget *group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _("Recent"),
                                    "header-suffix", clear, NULL);
    for (guint i = 0; i < list->len; i++)
        adw_preferences_group_add(ADW_PREFERENCES_GROUP(group),
                                  row_new(&g_array_index(list, GuiRecent, i)));
    return group;
}

GMenuModel *gui_recent_menu_new(void)
{
    g_autoptr(GArray) list = gui_recent_list();
    GMenu *menu = list->len > 0 ? g_menu_new() : NULL;
    for (guint i = 0; i < list->len; i++) {
        const char *path = g_array_index(list, GuiRecent, i).path;
        g_autofree char *label = gui_recent_name(path);
        gui_menu_append(menu, label, "win.open-path", g_variant_new_bytestring(path));
    }
    return G_MENU_MODEL(menu);
}

char *gui_summarize_trace(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autoptr(GArray) ranked = hl_snapshot_rank_tasks(snapshot, HL_STEP_PROCESSES);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    const char *busiest =
        ranked->len
            ? hl_profile_get_process(profile, g_array_index(ranked, HlRankedTask, 0).id)->name
            : "";
    g_autofree char *name = gui_clip_text(busiest, 40);
    if (*name)
        g_strv_builder_add(parts, name);

    bool has_times = hl_profile_get_duration(profile) > 0;
    if (has_times)
        g_strv_builder_add(
            parts, hl_format_weight(HL_UNIT_NANOSECONDS, hl_profile_get_duration(profile)).text);
    uint32_t count = hl_snapshot_get_metric(snapshot)->count;
    bool has_only_markers = count == 0 && hl_profile_count_markers(profile) > 0;
    count = has_only_markers ? hl_profile_count_markers(profile) : count;
    g_autofree char *samples = g_strdup_printf(
        has_only_markers                 ? ngettext("%s marker", "%s markers", count)
        : hl_profile_is_program(profile) ? ngettext("%s function", "%s functions", count)
        : has_times                      ? ngettext("%s sample", "%s samples", count)
                                         : ngettext("%s stack", "%s stacks", count),
        hl_format_count(count).text);
    g_strv_builder_add(parts, samples);
    g_auto(GStrv) list = g_strv_builder_end(parts);
    return g_strjoinv(" · ", list);
}
