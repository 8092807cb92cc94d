/* See record-command.h. */
#include "record-command.h"
#include "record.h"
#include "settings/recordings.h"
#include "widgets/chooser.h"
#include "widgets/menus.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

enum {
    MOST_RECENT = 10,
    RECENT_CHARS = 60,
};

struct _GuiRecordCommand {
    AdwEntryRow parent_instance;
    GtkMenuButton *recent_button;
    GPtrArray *recent; /* GVariant, in the menu's order */
};

G_DEFINE_FINAL_TYPE(GuiRecordCommand, gui_record_command, ADW_TYPE_ENTRY_ROW)

static void focus_end(GtkWidget *row)
{
    gtk_widget_grab_focus(row);
    gtk_editable_set_position(GTK_EDITABLE(row), -1);
}

static void on_program_chosen(GtkWidget *row, const char *path)
{
    g_autofree char *name = g_filename_display_name(path);
    g_autofree char *command =
        record_replace_program(gtk_editable_get_text(GTK_EDITABLE(row)), name);
    gtk_editable_set_text(GTK_EDITABLE(row), command);
    focus_end(row);
}

static void choose_program(GtkWidget *row)
{
    gui_choose_path(row, _("Choose a Program"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                    on_program_chosen);
}

static void recall(GtkWidget *row, const char *action, GVariant *index)
{
    const GPtrArray *recent = GUI_RECORD_COMMAND(row)->recent;
    if (g_variant_get_uint32(index) < recent->len)
        g_signal_emit_by_name(row, "recalled", recent->pdata[g_variant_get_uint32(index)]);
}

static void list_recent(GuiRecordCommand *self)
{
    g_autoptr(GMenu) menu = g_menu_new();
    self->recent = gui_recordings_list_commands(MOST_RECENT);
    for (guint i = 0; i < self->recent->len; i++) {
        const char *command = "";
        g_variant_lookup(self->recent->pdata[i], "command", "&s", &command);
        g_autofree char *label = gui_clip_text(command, RECENT_CHARS);
        gui_menu_append(menu, label, "command.recall", g_variant_new_uint32(i));
    }
    gtk_menu_button_set_menu_model(self->recent_button, G_MENU_MODEL(menu));
    gtk_widget_set_visible(GTK_WIDGET(self->recent_button), self->recent->len > 0);
    gui_focus_after_menu(self->recent_button, focus_end, GTK_WIDGET(self));
}

static void gui_record_command_finalize(GObject *object)
{
    g_ptr_array_unref(GUI_RECORD_COMMAND(object)->recent);
    G_OBJECT_CLASS(gui_record_command_parent_class)->finalize(object);
}

static void gui_record_command_class_init(GuiRecordCommandClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_record_command_finalize;
    g_signal_new("recalled", GUI_TYPE_RECORD_COMMAND, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_VARIANT);
    gtk_widget_class_install_action(widget_class, "command.recall", "u", recall);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "record/record-command.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiRecordCommand, recent_button);
    gtk_widget_class_bind_template_callback(widget_class, choose_program);
}

static void gui_record_command_init(GuiRecordCommand *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    list_recent(self);
}
