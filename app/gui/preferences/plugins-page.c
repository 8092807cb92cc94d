/* See plugins-page.h. */
#include "preferences/plugins-page.h"

#include "settings/plugins.h"
#include "widgets/chooser.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

struct _GuiPluginsPage {
    AdwPreferencesPage parent;
    GtkListBox *added; /* its first row installs, and stays */
    GtkListBox *bundled;
};

G_DEFINE_FINAL_TYPE(GuiPluginsPage, gui_plugins_page, ADW_TYPE_PREFERENCES_PAGE)

static AdwMessageDialog *question_new(GtkWidget *widget, const char *heading, const char *body,
                                      const char *consent, AdwResponseAppearance appearance)
{
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), heading, body));
    gtk_window_set_title(GTK_WINDOW(dialog), heading);
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "consent", consent, NULL);
    adw_message_dialog_set_response_appearance(dialog, "consent", appearance);
    return dialog;
}

/* --- Installing --- */

static void prepare_chooser(GtkWidget *owner, GtkFileChooser *chooser)
{
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, _("Plugins"));
    gtk_file_filter_add_suffix(filter, G_MODULE_SUFFIX);
    gtk_file_chooser_add_filter(chooser, filter);
}

static void choose_file(GtkWidget *installer)
{
    gui_choose_path(installer, _("Install Plugin"), GTK_FILE_CHOOSER_ACTION_OPEN, prepare_chooser,
                    gui_plugins_install);
}

static void ask_to_install(GtkWidget *installer)
{
    AdwMessageDialog *dialog = question_new(
        installer, _("Install a Plugin?"),
        _("A plugin is a program that runs with your rights: it can read, change and send any of "
          "your files. Install one only if you trust its source."),
        _("Choose _File…"), ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "consent");
    g_signal_connect_object(dialog, "response::consent", G_CALLBACK(choose_file), installer,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

/* --- Rows --- */

static void remove_plugin(GtkWidget *dialog, const char *response, void *plugin)
{
    gui_plugins_remove(dialog, plugin);
}

static void ask_to_remove(GtkWidget *button, void *data)
{
    const HlPluginRow *plugin = data;
    g_autofree char *name = gui_clip_text(plugin->name, 60);
    g_autofree char *heading = g_strdup_printf(_("Remove “%s”?"), name);
    g_autofree char *body = g_strdup_printf(_("This deletes %s."), plugin->path);
    AdwMessageDialog *dialog =
        question_new(button, heading, body, _("_Remove"), ADW_RESPONSE_DESTRUCTIVE);
    g_signal_connect(dialog, "response::consent", G_CALLBACK(remove_plugin), data);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void on_switched(GtkSwitch *toggle, GParamSpec *property, void *plugin)
{
    gui_keep_until_idle(gtk_widget_get_ancestor(GTK_WIDGET(toggle), GTK_TYPE_LIST_BOX_ROW));
    gui_plugins_switch(GTK_WIDGET(toggle), plugin, gtk_switch_get_active(toggle));
}

static char *describe(const HlPluginRow *plugin)
{
    const char *const origins[] = {"HOTLOUPE_PLUGIN_PATH", _("Installed by you"), _("Extension"),
                                   _("Bundled")};
    const char *const states[] = {_("Loaded"), _("Failed"), _("Switched off"), _("Skipped"),
                                  _("Crashed")};
    g_autofree char *version = plugin->version ? gui_clip_text(plugin->version, 30) : NULL;
    return g_strdup_printf("%s%s%s · %s%s%s", version ? version : "", version ? " · " : "",
                           origins[plugin->origin], states[plugin->state],
                           plugin->reason ? "\n" : "", plugin->reason ? plugin->reason : "");
}

static GtkWidget *row_new(const HlPluginRow *plugin)
{
    g_autofree char *name = gui_clip_text(plugin->name, 80);
    g_autofree char *subtitle = describe(plugin);
    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
    g_object_set(row, "title", name, "subtitle", subtitle, "name", plugin->path, "tooltip-text",
                 plugin->path, NULL);
    if (plugin->state == HL_PLUGIN_FAILED || plugin->state == HL_PLUGIN_CRASHED)
        adw_action_row_add_prefix(row, g_object_new(GTK_TYPE_IMAGE, "icon-name",
                                                    "dialog-warning-symbolic", "css-classes",
                                                    (const char *[]){"warning", NULL}, NULL));
    if (plugin->origin == HL_ORIGIN_USER) {
        GtkWidget *button = gui_add_icon_button(NULL, "user-trash-symbolic", _("Remove"), NULL);
        g_signal_connect(button, "clicked", G_CALLBACK(ask_to_remove), (void *)plugin);
        adw_action_row_add_suffix(row, button);
    }
    bool is_on = plugin->state != HL_PLUGIN_OFF && plugin->state != HL_PLUGIN_CRASHED;
    GtkWidget *toggle =
        g_object_new(GTK_TYPE_SWITCH, "active", is_on, "valign", GTK_ALIGN_CENTER, NULL);
    gui_name_control(toggle, _("Use This Plugin"));
    g_signal_connect(toggle, "notify::active", G_CALLBACK(on_switched), (void *)plugin);
    adw_action_row_add_suffix(row, toggle);
    adw_action_row_set_activatable_widget(row, toggle);
    return GTK_WIDGET(row);
}

static void clear_from(GtkListBox *list, int first)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, first));)
        gtk_list_box_remove(list, GTK_WIDGET(row));
}

static void show_rows(GtkWidget *page)
{
    GuiPluginsPage *self = GUI_PLUGINS_PAGE(page);
    GtkRoot *root = gtk_widget_get_root(page);
    GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;
    focus = focus ? gtk_widget_get_ancestor(focus, GTK_TYPE_LIST_BOX_ROW) : NULL;
    g_autofree char *focused = focus ? g_strdup(gtk_widget_get_name(focus)) : NULL;
    clear_from(self->added, 1);
    clear_from(self->bundled, 0);
    const GPtrArray *plugins = hl_registry_get_rows(gui_get_registry());
    for (guint i = 0; i < plugins->len; i++) {
        const HlPluginRow *plugin = plugins->pdata[i];
        GtkWidget *row = row_new(plugin);
        gtk_list_box_append(plugin->origin == HL_ORIGIN_BUNDLED ? self->bundled : self->added, row);
        if (g_strcmp0(focused, plugin->path) == 0)
            gtk_widget_grab_focus(row);
    }
}

static void gui_plugins_page_class_init(GuiPluginsPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "preferences/plugins-page.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiPluginsPage, added);
    gtk_widget_class_bind_template_child(widget_class, GuiPluginsPage, bundled);
    gtk_widget_class_bind_template_callback(widget_class, ask_to_install);
}

static void gui_plugins_page_init(GuiPluginsPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    show_rows(GTK_WIDGET(self));
    gui_plugins_watch(GTK_WIDGET(self), show_rows);
}
