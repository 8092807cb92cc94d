/* What views ask of the window about source files: to locate one, and to open one in an editor.
 */
#include "editor-command.h"
#include "gui.h"

#include <hotloupe-host/source-map.h>

typedef struct {
    GuiPart part;
    char *wanted; /* the recorded path that the user is being asked about */
} SourceRequests;

static void on_located(GtkWidget *widget, const char *path)
{
    SourceRequests *self = gui_part_get(widget);
    g_autoptr(GVariant) map = g_settings_get_value(gui_get_settings(), "source-map");
    g_settings_set_value(gui_get_settings(), "source-map",
                         hl_source_map_learn(map, self->wanted, path));
    /* A map that stays the same tells nobody, and yet the file may be there now. */
    g_signal_emit_by_name(gui_get_settings(), "changed::source-map", "source-map");
}

static void locate(SourceRequests *self, const char *recorded)
{
    g_free(self->wanted);
    self->wanted = g_strdup(recorded);
    const char *name = recorded + strlen(recorded);
    while (name > recorded && !strchr("/\\", name[-1]))
        name--;
    g_autofree char *shown = gui_clip_text(name, 60);
    g_autofree char *title = g_strdup_printf(_("Locate “%s”"), shown);
    gui_choose_path(self->part.widget, title, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_located);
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
        locate(gui_part_get(widget), request->text);
    else if (request->kind == HL_REQUEST_EDIT && request->text)
        edit(widget, request->text, request->line);
    else if (request->kind == HL_REQUEST_EDIT)
        gui_toast(widget, _("This source is a copy inside the saved profile"));
}

static void clear(void *data)
{
    SourceRequests *self = data;
    g_free(self->wanted);
}

GtkWidget *gui_source_requests_new(HlAnalysis *analysis)
{
    GtkWidget *widget = g_object_new(ADW_TYPE_BIN, "visible", FALSE, NULL);
    SourceRequests *self = gui_part_attach(widget, sizeof *self, analysis, NULL);
    self->part.clear = clear;
    g_signal_connect_object(analysis, "request", G_CALLBACK(on_request), widget, G_CONNECT_SWAPPED);
    return widget;
}
