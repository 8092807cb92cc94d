/* A bar that says which of an archive's traces is open, and opens the others. */
#include "gui.h"

static void hide_bar(GtkWidget *bar)
{
    gtk_widget_set_visible(bar, FALSE);
}

GtkWidget *gui_archive_bar_new(const HlProfile *profile)
{
    const GPtrArray *others = hl_profile_get_other_members(profile);
    const char *archive = hl_profile_get_path(profile);
    GtkWidget *bar = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 6, "server-bar");
    gtk_widget_set_visible(bar, archive && others->len > 0);
    if (!gtk_widget_get_visible(bar))
        return bar;

    g_autofree char *name = gui_clip_text(hl_profile_get_member(profile), 80);
    g_autofree char *text =
        g_strdup_printf(_("This is “%s”, one of %u traces in the archive."), name, others->len + 1);
    g_object_set(gui_add_label(bar, text, NULL), "hexpand", TRUE, "wrap", TRUE, "wrap-mode",
                 PANGO_WRAP_WORD_CHAR, NULL);
    g_autoptr(GMenu) menu = g_menu_new();
    for (guint i = 0; i < others->len; i++) {
        g_autofree char *label = gui_clip_text(others->pdata[i], 80);
        g_autofree char *location = g_strjoin("/", archive, others->pdata[i], NULL);
        gui_menu_append(menu, label, "win.open-path", g_variant_new_bytestring(location));
    }
    gtk_box_append(GTK_BOX(bar), g_object_new(GTK_TYPE_MENU_BUTTON, "label", _("Open _Another"),
                                              "use-underline", TRUE, "menu-model", menu, NULL));
    g_signal_connect_swapped(
        gui_add_icon_button(bar, "window-close-symbolic", _("Hide This Bar"), NULL), "clicked",
        G_CALLBACK(hide_bar), bar);
    return bar;
}
