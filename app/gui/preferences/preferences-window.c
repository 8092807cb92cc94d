/* See preferences-window.h. */
#include "preferences/preferences-window.h"

#include "preferences/plugins-page.h"
#include "settings/editor-command.h"
#include "settings/servers.h"
#include "settings/settings.h"
#include "widgets/chooser.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

struct _GuiPreferencesWindow {
    AdwPreferencesWindow parent;
    AdwBin *folders;
    AdwBin *windows_servers;
    AdwBin *debuginfod_servers;
    AdwBin *source_hosts;
    AdwBin *source_map;
    guint idle;
    GtkWidget *editor;
};

G_DEFINE_FINAL_TYPE(GuiPreferencesWindow, gui_preferences_window, ADW_TYPE_PREFERENCES_WINDOW)

static GtkWidget *list_new(AdwBin *place)
{
    GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    gtk_widget_add_css_class(list, "boxed-list");
    adw_bin_set_child(place, list);
    return list;
}

static AdwActionRow *add_row(GtkWidget *list, const char *title, const char *subtitle)
{
    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
    g_object_set(row, "title", title, "subtitle", subtitle, NULL);
    gtk_list_box_append(GTK_LIST_BOX(list), GTK_WIDGET(row));
    return row;
}

static void add_remove_button(AdwActionRow *row, GCallback remove, guint index)
{
    GtkWidget *button = gui_add_icon_button(NULL, "user-trash-symbolic", _("Remove"), NULL);
    g_signal_connect(button, "clicked", remove, GUINT_TO_POINTER(index));
    adw_action_row_add_suffix(row, button);
}

/* --- Folders --- */

static void store_folders(guint without, const char *added)
{
    g_auto(GStrv) folders = gui_list_symbol_folders();
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (guint i = 0; folders[i]; i++) {
        if (i != without && g_strcmp0(folders[i], added) != 0)
            g_ptr_array_add(kept, folders[i]);
    }
    if (added)
        g_ptr_array_add(kept, (void *)added);
    g_settings_set_value(
        gui_get_settings(), "symbol-folders",
        g_variant_new_bytestring_array((const char *const *)kept->pdata, kept->len));
}

static void remove_folder(GtkWidget *button, void *index)
{
    store_folders(GPOINTER_TO_UINT(index), NULL);
}

static void on_folder_chosen(GtkWidget *window, const char *path)
{
    store_folders(G_MAXUINT, path);
}

static void choose_folder(GuiPreferencesWindow *self)
{
    gui_choose_path(GTK_WIDGET(self), _("Add Symbol Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                    NULL, on_folder_chosen);
}

static void show_folders(GuiPreferencesWindow *self)
{
    GtkWidget *list = list_new(self->folders);
    g_auto(GStrv) folders = gui_list_symbol_folders();
    for (guint i = 0; folders[i]; i++) {
        g_autofree char *name = g_filename_display_name(folders[i]);
        add_remove_button(add_row(list, name, ""), G_CALLBACK(remove_folder), i);
    }
    AdwActionRow *add = add_row(list, _("Add Folder…"), "");
    g_object_set(add, "activatable", TRUE, NULL);
    adw_action_row_add_prefix(add, gtk_image_new_from_icon_name("list-add-symbolic"));
    g_signal_connect_swapped(add, "activated", G_CALLBACK(choose_folder), self);
}

/* --- Servers --- */

static void remove_server(GtkWidget *button, void *index)
{
    guint count = 0;
    g_autoptr(GPtrArray) servers = gui_servers_list(&count);
    if (GPOINTER_TO_UINT(index) < count) {
        g_ptr_array_remove_index(servers, GPOINTER_TO_UINT(index));
        gui_servers_store(servers, count - 1);
    }
}

static void add_server(GtkEditable *entry, void *kind)
{
    g_autoptr(GError) error = NULL;
    if (!gui_servers_allow(GPOINTER_TO_UINT(kind), gtk_editable_get_text(entry), &error))
        gui_toast(GTK_WIDGET(entry), error->message);
}

static void on_switched(GtkSwitch *toggle)
{
    gui_server_set_consent(gtk_widget_get_name(GTK_WIDGET(toggle)), gtk_switch_get_active(toggle));
}

static void show_servers(GuiPreferencesWindow *self, HlStoreKind kind)
{
    GtkWidget *list = list_new(
        (AdwBin *[]){self->windows_servers, self->debuginfod_servers, self->source_hosts}[kind]);
    guint n_in_settings = 0;
    g_autoptr(GPtrArray) servers = gui_servers_list(&n_in_settings);
    for (guint i = 0; i < servers->len; i++) {
        const HlServer *server = servers->pdata[i];
        if (server->kind != kind)
            continue;
        GuiConsent consent = gui_server_get_consent(server->label);
        const char *origin =
            kind == HL_STORE_MICROSOFT ? _("From _NT_SYMBOL_PATH") : _("From DEBUGINFOD_URLS");
        AdwActionRow *row = add_row(list, server->label,
                                    i >= n_in_settings ? origin
                                    : consent == GUI_CONSENT_UNASKED
                                        ? _("You will be asked when it is first needed")
                                        : "");
        GtkWidget *toggle =
            g_object_new(GTK_TYPE_SWITCH, "name", server->label, "active",
                         consent == GUI_CONSENT_GIVEN, "valign", GTK_ALIGN_CENTER, NULL);
        gui_name_control(toggle, _("Download from This Server"));
        g_signal_connect(toggle, "notify::active", G_CALLBACK(on_switched), NULL);
        adw_action_row_add_suffix(row, toggle);
        adw_action_row_set_activatable_widget(row, toggle);
        if (i < n_in_settings)
            add_remove_button(row, G_CALLBACK(remove_server), i);
    }
    GtkWidget *entry =
        g_object_new(ADW_TYPE_ENTRY_ROW, "title", _("Add a server by its address"),
                     "show-apply-button", TRUE, "input-purpose", GTK_INPUT_PURPOSE_URL, NULL);
    g_signal_connect(entry, "apply", G_CALLBACK(add_server), GUINT_TO_POINTER(kind));
    gtk_list_box_append(GTK_LIST_BOX(list), entry);
    gtk_widget_set_sensitive(list, hl_servers_are_supported());
}

/* --- Source --- */

static void remove_mapping(GtkWidget *button, void *index)
{
    g_autoptr(GVariant) map = g_settings_get_value(gui_get_settings(), "source-map");
    GVariantBuilder kept;
    g_variant_builder_init(&kept, g_variant_get_type(map));
    for (gsize i = 0; i < g_variant_n_children(map); i++) {
        g_autoptr(GVariant) pair = g_variant_get_child_value(map, i);
        if (i != GPOINTER_TO_UINT(index))
            g_variant_builder_add_value(&kept, pair);
    }
    g_settings_set_value(gui_get_settings(), "source-map", g_variant_builder_end(&kept));
}

static void show_source_map(GuiPreferencesWindow *self)
{
    GtkWidget *list = list_new(self->source_map);
    g_autoptr(GVariant) map = g_settings_get_value(gui_get_settings(), "source-map");
    for (guint i = 0; i < g_variant_n_children(map); i++) {
        g_autofree char *from = NULL;
        g_autofree char *to = NULL;
        g_variant_get_child(map, i, "(s^ay)", &from, &to);
        g_autofree char *name = g_filename_display_name(to);
        g_autofree char *now = g_strdup_printf(_("Now at %s"), name);
        add_remove_button(add_row(list, from, now), G_CALLBACK(remove_mapping), i);
    }
    if (g_variant_n_children(map) == 0)
        gtk_widget_add_css_class(GTK_WIDGET(add_row(list, _("None yet"), "")), "dim-label");
}

static void store_editor(GtkEditable *entry)
{
    g_autofree char *command = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) trial = *command ? gui_editor_command_expand(command, "file", 1, &error) : NULL;
    if (trial || !*command)
        g_settings_set_string(gui_get_settings(), "editor-command", command);
    else
        gui_toast(GTK_WIDGET(entry), error->message);
}

/* --- The window --- */

static gboolean show_lists(void *data)
{
    GuiPreferencesWindow *self = data;
    self->idle = 0;
    show_folders(self);
    show_servers(self, HL_STORE_MICROSOFT);
    show_servers(self, HL_STORE_DEBUGINFOD);
    show_servers(self, HL_STORE_SOURCE);
    show_source_map(self);
    return G_SOURCE_REMOVE;
}

/* Not at once, since the widget that made the change is among those rebuilt. */
static void on_list_changed(GuiPreferencesWindow *self)
{
    if (!self->idle)
        self->idle = g_idle_add(show_lists, self);
}

static void gui_preferences_window_finalize(GObject *object)
{
    g_clear_handle_id(&GUI_PREFERENCES_WINDOW(object)->idle, g_source_remove);
    G_OBJECT_CLASS(gui_preferences_window_parent_class)->finalize(object);
}

static void gui_preferences_window_class_init(GuiPreferencesWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_preferences_window_finalize;
    g_type_ensure(GUI_TYPE_PLUGINS_PAGE);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "preferences/preferences-window.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiPreferencesWindow, folders);
    gtk_widget_class_bind_template_child(widget_class, GuiPreferencesWindow, windows_servers);
    gtk_widget_class_bind_template_child(widget_class, GuiPreferencesWindow, debuginfod_servers);
    gtk_widget_class_bind_template_child(widget_class, GuiPreferencesWindow, source_hosts);
    gtk_widget_class_bind_template_child(widget_class, GuiPreferencesWindow, editor);
    gtk_widget_class_bind_template_child(widget_class, GuiPreferencesWindow, source_map);
    gtk_widget_class_bind_template_callback(widget_class, store_editor);
}

static void gui_preferences_window_init(GuiPreferencesWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    static const char *const signals[] = {"changed::source-map", "changed::symbol-folders",
                                          "changed::symbol-servers"};
    g_settings_bind(gui_get_settings(), "editor-command", self->editor, "text",
                    G_SETTINGS_BIND_GET);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_connect_object(gui_get_settings(), signals[i], G_CALLBACK(on_list_changed), self,
                                G_CONNECT_SWAPPED);
    show_lists(self);
}
