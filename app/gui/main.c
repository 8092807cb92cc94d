/* hotloupe: the application, with its actions and its command line. */
#include "help/help-window.h"
#include "preferences/preferences-window.h"
#include "settings/plugins.h"
#include "settings/settings.h"
#include "window/window.h"

#include <glib/gi18n.h>
#include <hotloupe-host/install.h>
#include <hotloupe-host/memory.h>

static gboolean is_safe_mode;

static void apply_color_scheme(void)
{
    g_autofree char *name = g_settings_get_string(gui_get_settings(), "color-scheme");
    AdwColorScheme scheme = g_str_equal(name, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                            : g_str_equal(name, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                         : ADW_COLOR_SCHEME_DEFAULT;
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(), scheme);
}

static void show_about(GSimpleAction *action, GVariant *parameter, void *application)
{
    adw_show_about_window(gtk_application_get_active_window(application), "application-name",
                          "Hotloupe", "application-icon", APP_ID, "version", HL_VERSION,
                          "developer-name", _("The Hotloupe authors"), "license-type",
                          GTK_LICENSE_MIT_X11, "translator-credits", _("translator-credits"), NULL);
}

static void show_help(GSimpleAction *action, GVariant *parameter, void *application)
{
    gui_help_show(application, NULL);
}

static void show_preferences(GSimpleAction *action, GVariant *parameter, void *application)
{
    gtk_window_present(g_object_new(GUI_TYPE_PREFERENCES_WINDOW, "transient-for",
                                    gtk_application_get_active_window(application), NULL));
}

static void quit(GSimpleAction *action, GVariant *parameter, void *application)
{
    g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
    for (GList *window = windows; window; window = window->next)
        gtk_window_close(window->data);
}

static void on_startup(GtkApplication *application)
{
    static const GActionEntry actions[] = {{"about", show_about},
                                           {"help", show_help},
                                           {"preferences", show_preferences},
                                           {"quit", quit}};
    static const char *const settings[] = {"color-scheme", "inlined-frames"};
    static const char *const keys[][2] = {
        {"app.preferences", "<Control>comma"},
        {"app.quit", "<Control>q"},
        {"win.open", "<Control>o"},
        {"win.record", "<Control>r"},
        {"win.close-trace", "<Control><Shift>w"},
    };
    gui_plugins_load(is_safe_mode);
    hl_watch_memory(_("There is not enough memory."), gui_tell_lack_of_memory, application);

    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(GAction) action = g_settings_create_action(gui_get_settings(), settings[i]);
        g_action_map_add_action(G_ACTION_MAP(application), action);
    }
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                    application);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        gtk_application_set_accels_for_action(application, keys[i][0],
                                              (const char *const[]){keys[i][1], NULL});
    g_signal_connect(gui_get_settings(), "changed::color-scheme", G_CALLBACK(apply_color_scheme),
                     NULL);
    apply_color_scheme();
    gtk_window_set_default_icon_name(APP_ID);
}

static void on_activate(GtkApplication *application)
{
    gtk_window_present(GTK_WINDOW(gui_window_new(application)));
    gui_plugins_ask_about_crash(gtk_application_get_active_window(application));
}

static void on_open(GtkApplication *application, GFile **files, int n_files)
{
    for (int i = 0; i < n_files; i++) {
        GuiWindow *window = gui_window_new(application);
        gui_window_open(window, files[i]);
        gtk_window_present(GTK_WINDOW(window));
    }
    gui_plugins_ask_about_crash(gtk_application_get_active_window(application));
}

static int on_options(GApplication *application, GVariantDict *options)
{
    is_safe_mode = g_variant_dict_contains(options, "safe-mode");
    if (!g_variant_dict_contains(options, "version"))
        return -1;
    g_print("hotloupe %s\n", HL_VERSION);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    hl_install_set_up_locale();
    g_autoptr(GError) error = NULL;
    if (!gui_settings_open(&error)) {
        g_printerr(_("Hotloupe is not installed whole: %s\n"), error->message);
        return EXIT_FAILURE;
    }

    /* Each start is a process of its own: it has the caller's environment, which says where symbols
     * and plugins are, and one trace's crash or memory is not another's. */
    g_autoptr(AdwApplication) application =
        adw_application_new(APP_ID, G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);
    g_set_application_name("Hotloupe");
    g_application_set_option_context_parameter_string(G_APPLICATION(application), _("[FILE…]"));
    g_application_add_main_option(G_APPLICATION(application), "version", 0, 0, G_OPTION_ARG_NONE,
                                  _("Print the version"), NULL);
    g_application_add_main_option(G_APPLICATION(application), "safe-mode", 0, 0, G_OPTION_ARG_NONE,
                                  _("Load only the bundled plugins"), NULL);
    g_signal_connect(application, "handle-local-options", G_CALLBACK(on_options), NULL);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
    g_signal_connect(application, "open", G_CALLBACK(on_open), NULL);
    return g_application_run(G_APPLICATION(application), argc, argv);
}
