/* See archive-bar.h. */
#include "bars/archive-bar.h"

#include "widgets/menus.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

struct _GuiArchiveBar {
    GuiTraceBox parent;
    GMenu *others;
    GtkWidget *label;
};

G_DEFINE_FINAL_TYPE(GuiArchiveBar, gui_archive_bar, GUI_TYPE_TRACE_BOX)

static void set_up(GuiTraceBox *box)
{
    GuiArchiveBar *self = GUI_ARCHIVE_BAR(box);
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(box->analysis));
    const GPtrArray *others = hl_profile_get_other_members(profile);
    const char *archive = hl_profile_get_path(profile);
    if (!archive || others->len == 0)
        return;
    g_autofree char *name = gui_clip_text(hl_profile_get_member(profile), 80);
    g_autofree char *text =
        g_strdup_printf(_("This is “%s”, one of %u traces in the archive."), name, others->len + 1);
    gtk_label_set_text(GTK_LABEL(self->label), text);
    for (guint i = 0; i < others->len; i++) {
        g_autofree char *label = gui_clip_text(others->pdata[i], 80);
        g_autofree char *location = g_strjoin("/", archive, others->pdata[i], NULL);
        gui_menu_append(self->others, label, "win.open-path", g_variant_new_bytestring(location));
    }
    gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
}

static void gui_archive_bar_class_init(GuiArchiveBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    GUI_TRACE_BOX_CLASS(class)->set_up = set_up;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "bars/archive-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiArchiveBar, label);
    gtk_widget_class_bind_template_child(widget_class, GuiArchiveBar, others);
    gtk_widget_class_bind_template_callback(widget_class, gtk_widget_hide);
}

static void gui_archive_bar_init(GuiArchiveBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
