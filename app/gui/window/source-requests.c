/* See source-requests.h. */
#include "window/source-requests.h"

#include "settings/editor-command.h"
#include "settings/servers.h"
#include "settings/settings.h"
#include "widgets/chooser.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/source-map.h>
#include <hotloupe-host/view.h>

#define WANTED "gui-wanted-source" /* the recorded path that the user is being asked about */

static void on_located(GtkWidget *widget, const char *path)
{
    const char *wanted = g_object_get_data(G_OBJECT(widget), WANTED);
    g_autoptr(GVariant) map = g_settings_get_value(gui_get_settings(), "source-map");
    g_settings_set_value(gui_get_settings(), "source-map", hl_source_map_learn(map, wanted, path));
    /* A map that stays the same tells nobody, and yet the file may be there now. */
    g_signal_emit_by_name(gui_get_settings(), "changed::source-map", "source-map");
}

static void locate(GtkWidget *widget, const char *recorded)
{
    g_object_set_data_full(G_OBJECT(widget), WANTED, g_strdup(recorded), g_free);
    const char *name = recorded + strlen(recorded);
    while (name > recorded && !strchr("/\\", name[-1]))
        name--;
    g_autofree char *shown = gui_clip_text(name, 60);
    g_autofree char *title = g_strdup_printf(_("Locate “%s”"), shown);
    gui_choose_path(widget, title, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_located);
}

/* Not the default for the file's own type, which for a script may be to run it. */
static bool open_as_text(GtkWidget *widget, const char *path, GError **error)
{
    g_autofree char *type = g_content_type_from_mime_type("text/plain");
    g_autoptr(GAppInfo) editor = g_app_info_get_default_for_type(type, FALSE);
    if (!editor) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                            _("There is none for text files. Name one in Preferences."));
        return false;
    }
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GdkAppLaunchContext) context =
        gdk_display_get_app_launch_context(gtk_widget_get_display(widget));
    return g_app_info_launch(editor, &(GList){file}, G_APP_LAUNCH_CONTEXT(context), error);
}

static bool run_editor(const char *command, const char *path, uint32_t line, GError **error)
{
    g_auto(GStrv) arguments = gui_editor_command_expand(command, path, line, error);
    return arguments &&
           g_spawn_async(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
}

static void edit(GtkWidget *widget, const char *path, uint32_t line)
{
    g_autofree char *command = g_settings_get_string(gui_get_settings(), "editor-command");
    g_autoptr(GError) error = NULL;
    if (*g_strstrip(command) ? run_editor(command, path, line, &error)
                             : open_as_text(widget, path, &error))
        return;
    g_autofree char *text = g_strdup_printf(_("Cannot start an editor: %s"), error->message);
    gui_toast(widget, text);
}

static void on_request(GtkWidget *widget, HlView *view, const HlRequest *request)
{
    if (request->kind == HL_REQUEST_LOCATE_SOURCE && request->text)
        locate(widget, request->text);
    else if (request->kind == HL_REQUEST_ALLOW_HOST && request->text)
        gui_servers_allow(HL_STORE_SOURCE, request->text, NULL);
    else if (request->kind == HL_REQUEST_EDIT && request->text)
        edit(widget, request->text, request->line);
    else if (request->kind == HL_REQUEST_EDIT)
        gui_toast(widget, _("This source is a copy inside the saved profile or a debug file"));
}

void gui_answer_source_requests(GtkWidget *widget, HlAnalysis *analysis)
{
    g_signal_connect_object(analysis, "request", G_CALLBACK(on_request), widget, G_CONNECT_SWAPPED);
}
