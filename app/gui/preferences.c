/* The Preferences window. Its lists are rebuilt from the settings whenever those change. */
#include "editor-command.h"
#include "gui.h"

typedef struct {
    GtkWidget *window;
    AdwBin *folders;
    AdwBin *servers[HL_STORE_DEBUGINFOD + 1];
    AdwBin *source_map;
    guint idle;
} Preferences;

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

static void choose_folder(Preferences *self)
{
    gui_choose_path(self->window, _("Add Symbol Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                    NULL, on_folder_chosen);
}

static void show_folders(Preferences *self)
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
    guint count = 0;
    g_autoptr(GPtrArray) servers = gui_servers_list(&count);
    g_autoptr(GError) error = NULL;
    g_ptr_array_set_size(servers, (int)count);
    if (!hl_servers_add(servers, GPOINTER_TO_UINT(kind), gtk_editable_get_text(entry), &error)) {
        gui_toast(GTK_WIDGET(entry), error->message);
    } else if (servers->len > count) {
        gui_server_set_consent(((HlServer *)servers->pdata[count])->label, true);
        gui_servers_store(servers, servers->len);
    }
}

static void on_switched(GtkSwitch *toggle)
{
    gui_server_set_consent(gtk_widget_get_name(GTK_WIDGET(toggle)), gtk_switch_get_active(toggle));
}

static void show_servers(Preferences *self, HlStoreKind kind)
{
    GtkWidget *list = list_new(self->servers[kind]);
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

static void show_source_map(Preferences *self)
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

static void show_editor(AdwBin *place)
{
    g_autofree char *command = g_settings_get_string(gui_get_settings(), "editor-command");
    GtkWidget *entry = g_object_new(ADW_TYPE_ENTRY_ROW, "title", _("Command"), "text", command,
                                    "show-apply-button", TRUE, NULL);
    g_signal_connect(entry, "apply", G_CALLBACK(store_editor), NULL);
    gtk_list_box_append(GTK_LIST_BOX(list_new(place)), entry);
}

/* --- The window --- */

static gboolean show_lists(void *data)
{
    Preferences *self = data;
    self->idle = 0;
    show_folders(self);
    show_servers(self, HL_STORE_MICROSOFT);
    show_servers(self, HL_STORE_DEBUGINFOD);
    show_source_map(self);
    return G_SOURCE_REMOVE;
}

/* Not at once, since the widget that made the change is among those rebuilt. */
static void on_list_changed(GObject *window)
{
    Preferences *self = g_object_get_data(window, "preferences");
    if (!self->idle)
        self->idle = g_idle_add(show_lists, self);
}

static void on_destroyed(GtkWidget *window, Preferences *self)
{
    g_clear_handle_id(&self->idle, g_source_remove);
    g_signal_handlers_disconnect_by_data(gui_get_settings(), window);
}

static AdwBin *add_group(AdwPreferencesPage *page, const char *title, const char *description)
{
    GtkWidget *place = adw_bin_new();
    AdwPreferencesGroup *group =
        g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title, "description", description, NULL);
    adw_preferences_group_add(group, place);
    adw_preferences_page_add(page, group);
    return ADW_BIN(place);
}

void gui_preferences_show(GtkWindow *parent)
{
    Preferences *self = g_new0(Preferences, 1);
    self->window = g_object_new(ADW_TYPE_PREFERENCES_WINDOW, "transient-for", parent,
                                "search-enabled", FALSE, "default-height", 640, NULL);
    g_object_set_data_full(G_OBJECT(self->window), "preferences", self, g_free);
    AdwPreferencesPage *page = g_object_new(ADW_TYPE_PREFERENCES_PAGE, "title", _("Symbols"),
                                            "icon-name", "folder-download-symbolic", NULL);
    self->folders =
        add_group(page, _("Symbol Folders"),
                  _("Binaries, debug files and PDBs, lying flat or as in a symbol store."));
    self->servers[HL_STORE_MICROSOFT] =
        add_group(page, _("Windows Symbol Servers"),
                  _("A server learns the names and ids of the modules that it is asked for."));
    self->servers[HL_STORE_DEBUGINFOD] = add_group(
        page, _("debuginfod Servers"),
        _("For Linux programs. A server learns build ids and the paths of source files."));
    adw_preferences_window_add(ADW_PREFERENCES_WINDOW(self->window), page);

    page = g_object_new(ADW_TYPE_PREFERENCES_PAGE, "title", _("Source"), "icon-name",
                        "text-editor-symbolic", NULL);
    show_editor(add_group(page, _("Editor"),
                          _("Such as “code --goto {file}:{line}”. With no command, files open in "
                            "the desktop’s text editor.")));
    self->source_map = add_group(page, _("Moved Source Folders"),
                                 _("Locating one source file teaches where its neighbors are."));
    adw_preferences_window_add(ADW_PREFERENCES_WINDOW(self->window), page);
    adw_preferences_window_add(ADW_PREFERENCES_WINDOW(self->window), gui_plugins_page_new());
    show_lists(self);

    g_signal_connect_swapped(gui_get_settings(), "changed::source-map", G_CALLBACK(on_list_changed),
                             self->window);
    g_signal_connect_swapped(gui_get_settings(), "changed::symbol-folders",
                             G_CALLBACK(on_list_changed), self->window);
    g_signal_connect_swapped(gui_get_settings(), "changed::symbol-servers",
                             G_CALLBACK(on_list_changed), self->window);
    g_signal_connect(self->window, "destroy", G_CALLBACK(on_destroyed), self);
    gtk_window_present(GTK_WINDOW(self->window));
}
