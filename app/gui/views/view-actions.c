/* See view-actions.h. */
#include "views/view-actions.h"

#include "saving/export.h"
#include "widgets/menus.h"
#include "widgets/messages.h"

#include <glib/gi18n.h>
#include <hotloupe-host/table.h>
#include <hotloupe/format.h>

enum {
    MOST_COPIED_ROWS = 20000
};

typedef struct {
    GtkWidget *widget;
    HlView *view;
} Shown;

typedef struct {
    const char *id;
    const char *name;
    const char *ending;
    const char *mime_type; /* for the clipboard; NULL if it is for files alone */
    bool is_picture;
    HlTableFormat table_format;
} Format;

static const Format formats[] = {
    {"text", N_("Text"), ".txt", "text/plain;charset=utf-8", false, HL_FORMAT_TEXT},
    {"csv", N_("CSV"), ".csv", "text/csv", false, HL_FORMAT_CSV},
    {"markdown", N_("Markdown"), ".md", "text/markdown", false, HL_FORMAT_MARKDOWN},
    {"html", N_("HTML"), ".html", "text/html", false, HL_FORMAT_HTML},
    {"json", N_("JSON"), ".json", NULL, false, HL_FORMAT_JSON},
    {"png", N_("PNG"), ".png", "image/png", true},
    {"svg", N_("SVG"), ".svg", NULL, true},
    {"pdf", N_("PDF"), ".pdf", NULL, true},
};

#define EACH_FORMAT(format)                                                                        \
    const Format *format = formats;                                                                \
    (format) < formats + G_N_ELEMENTS(formats);                                                    \
    (format)++

typedef struct {
    const Format *format;
    char *title;
    HlTableOrder *order; /* one of these two */
    HlPicture *picture;
    uint32_t n_rows;
} Capture;

static Capture *capture_new(HlView *view, GVariant *format_id)
{
    const HlComponent *part = hl_view_get_component(view);
    Capture *capture = g_new0(Capture, 1);
    capture->format = formats;
    for (EACH_FORMAT(format)) {
        if (g_str_equal(format->id, g_variant_get_string(format_id, NULL)))
            capture->format = format;
    }
    capture->title = g_strdup(hl_plugin_translate(part->plugin, part->view->name));
    if (capture->format->is_picture)
        capture->picture = hl_view_take_picture(view);
    else
        capture->order = hl_view_order_table(view);
    return capture;
}

static void capture_free(void *data)
{
    Capture *capture = data;
    g_clear_pointer(&capture->order, hl_table_order_free);
    g_clear_pointer(&capture->picture, hl_picture_free);
    g_free(capture->title);
    g_free(capture);
}

/* --- On the worker --- */

static GString *print_table(Capture *capture, uint32_t limit, GCancellable *cancellable,
                            GError **error)
{
    const HlSnapshot *snapshot = NULL;
    const HlTable *table = hl_table_order_make(capture->order, &snapshot, cancellable);
    if (!table) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("The view has no table."));
        return NULL;
    }
    GString *text = g_string_new(NULL);
    capture->n_rows = hl_table_count_rows(table);
    hl_table_print_view(table, snapshot, capture->format->table_format, limit, text);
    return text;
}

static void make_page(GString *table, const char *title)
{
    g_autofree char *head = g_markup_printf_escaped(
        "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n<title>%s</title>\n"
        "<style>\n"
        "table { border-collapse: collapse; font: 13px system-ui, sans-serif; "
        "font-variant-numeric: tabular-nums }\n"
        "th, td { padding: 3px 10px; border-bottom: 1px solid #8884 }\n"
        "</style>\n</head>\n<body>\n",
        title);
    g_string_append(g_string_prepend(table, head), "</body>\n</html>\n");
}

static bool write_capture(GOutputStream *stream, void *data, GError **error)
{
    Capture *capture = data;
    if (capture->picture)
        return hl_picture_write(capture->picture, capture->format->id, stream, error);
    g_autoptr(GString) text = print_table(capture, UINT32_MAX, NULL, error);
    if (text && capture->format->table_format == HL_FORMAT_HTML)
        make_page(text, capture->title);
    return text && g_output_stream_write_all(stream, text->str, text->len, NULL, NULL, error);
}

/* The same content as a GValue, which GDK offers in the system's usual types, and in its own. */
static GdkContentProvider *offer(const Format *format, GBytes *bytes, GType type, void *value)
{
    GdkContentProvider *providers[] = {gdk_content_provider_new_for_bytes(format->mime_type, bytes),
                                       gdk_content_provider_new_typed(type, value)};
    if (type == G_TYPE_STRING && format->table_format == HL_FORMAT_TEXT) {
        g_object_unref(providers[0]); /* GDK gives plain text the system's line ends */
        return providers[1];
    }
    return gdk_content_provider_new_union(providers, G_N_ELEMENTS(providers));
}

static GdkContentProvider *offer_table(Capture *capture, GCancellable *cancellable, GError **error)
{
    g_autoptr(GString) text = print_table(capture, MOST_COPIED_ROWS, cancellable, error);
    if (!text)
        return NULL;
    GString *typed = g_string_new(text->str);
    if (capture->format->table_format == HL_FORMAT_HTML)
        g_string_prepend(typed, "<meta charset=\"utf-8\">\n");
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(typed);
    return offer(capture->format, bytes, G_TYPE_STRING, text->str);
}

static GdkContentProvider *offer_picture(Capture *capture, GError **error)
{
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    if (!write_capture(stream, capture, error) || !g_output_stream_close(stream, NULL, error))
        return NULL;
    g_autoptr(GBytes) png = g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream));
    g_autoptr(GdkTexture) texture = gdk_texture_new_from_bytes(png, error);
    return texture ? offer(capture->format, png, GDK_TYPE_TEXTURE, texture) : NULL;
}

static void copy_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    Capture *capture = data;
    GError *error = NULL;
    GdkContentProvider *content = capture->picture ? offer_picture(capture, &error)
                                                   : offer_table(capture, cancellable, &error);
    if (content)
        g_task_return_pointer(task, content, g_object_unref);
    else
        g_task_return_error(task, error);
}

/* --- Copying --- */

static char *describe_copy(const Capture *capture)
{
    uint32_t count = capture->n_rows;
    if (capture->picture)
        return g_strdup(_("Copied the picture"));
    if (count > MOST_COPIED_ROWS)
        return g_strdup_printf(_("Copied the first %s rows of %s. An export has them all."),
                               hl_format_count(MOST_COPIED_ROWS).text, hl_format_count(count).text);
    return g_strdup_printf(ngettext("Copied %s row", "Copied %s rows", count),
                           hl_format_count(count).text);
}

static void on_copied(GObject *source, GAsyncResult *result, void *data)
{
    g_autoptr(GtkWidget) window = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GdkContentProvider) content = g_task_propagate_pointer(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    g_autofree char *message = describe_copy(g_task_get_task_data(G_TASK(result)));
    if (content)
        gdk_clipboard_set_content(gtk_widget_get_clipboard(window), content);
    if (gtk_widget_get_mapped(window))
        gui_toast(window, error ? error->message : message);
}

static void copy(const Shown *shown, GVariant *format)
{
    /* A slow copy must not land on top of a later one. */
    static GCancellable *latest;
    g_cancellable_cancel(latest);
    g_clear_object(&latest);
    latest = g_cancellable_new();
    g_autoptr(GTask) task =
        g_task_new(NULL, latest, on_copied, g_object_ref(gtk_widget_get_root(shown->widget)));
    g_task_set_task_data(task, capture_new(shown->view, format), capture_free);
    g_task_run_in_thread(task, copy_in_thread);
}

static void copy_as(GSimpleAction *action, GVariant *format, void *shown)
{
    copy(shown, format);
}

static void copy_table(GSimpleAction *action, GVariant *parameter, void *shown)
{
    g_autoptr(GVariant) format = g_variant_ref_sink(g_variant_new_string("text"));
    copy(shown, format);
}

/* --- Exporting --- */

/* A name that ends as another format's does gets that format. */
static void follow_ending(void *data, const char *path)
{
    Capture *capture = data;
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ".gz"))
        lower[strlen(lower) - strlen(".gz")] = '\0';
    for (EACH_FORMAT(format)) {
        if (format->is_picture == capture->format->is_picture &&
            g_str_has_suffix(lower, format->ending))
            capture->format = format;
    }
}

static void export_as(GSimpleAction *action, GVariant *format, void *data)
{
    const Shown *shown = data;
    HlView *view = shown->view;
    Capture *capture = capture_new(view, format);
    g_autofree char *ending =
        g_strconcat("-", hl_view_get_component(view)->id, capture->format->ending, NULL);
    gui_export(shown->widget, hl_view_get_snapshot(view),
               &(GuiExport){capture->picture ? _("Export Picture") : _("Export Table"), ending,
                            write_capture, capture, capture_free, follow_ending});
}

/* --- Actions, keys and menus --- */

static const char export_table_key[] = "<Control>e";
static const char export_picture_key[] = "<Control><Shift>e";

static void run_action(GSimpleAction *action, GVariant *id, void *shown)
{
    hl_view_activate(((Shown *)shown)->view, g_variant_get_string(id, NULL));
}

GSimpleActionGroup *gui_view_actions_new(GtkWidget *widget, HlView *view)
{
    GSimpleActionGroup *group = g_simple_action_group_new();
    GActionMap *actions = G_ACTION_MAP(group);
    Shown *shown = g_memdup2(&(Shown){widget, view}, sizeof *shown);
    g_object_set_data_full(G_OBJECT(group), "shown", shown, g_free);
    static const GActionEntry common[] = {{"run", run_action, "s"},
                                          {"copy-picture", copy_as, "s"},
                                          {"export-picture", export_as, "s"}};
    static const GActionEntry table[] = {{"copy-table", copy_table},
                                         {"copy-table-as", copy_as, "s"},
                                         {"export-table", export_as, "s"}};
    g_action_map_add_action_entries(actions, common, G_N_ELEMENTS(common), shown);
    if (hl_view_get_component(view)->view->make_table)
        g_action_map_add_action_entries(actions, table, G_N_ELEMENTS(table), shown);
    return group;
}

void gui_view_add_shortcuts(GtkEventController *keys)
{
    gui_add_shortcut(keys, export_table_key, "view.export-table", g_variant_new_string("csv"));
    gui_add_shortcut(keys, export_picture_key, "view.export-picture", g_variant_new_string("png"));
}

static void append_export_menu(HlView *view, GMenu *menu)
{
    g_autoptr(GMenu) copies = g_menu_new();
    g_autoptr(GMenu) tables = g_menu_new();
    g_autoptr(GMenu) pictures = g_menu_new();
    for (EACH_FORMAT(format)) {
        g_autofree char *label = g_strconcat(_(format->name), "…", NULL);
        const char *key = g_str_equal(format->id, "csv")   ? export_table_key
                          : g_str_equal(format->id, "png") ? export_picture_key
                                                           : NULL;
        gui_menu_append_with_key(format->is_picture ? pictures : tables, label,
                                 format->is_picture ? "view.export-picture" : "view.export-table",
                                 g_variant_new_string(format->id), key);
        if (format->mime_type && !format->is_picture)
            gui_menu_append(copies, _(format->name), "view.copy-table-as",
                            g_variant_new_string(format->id));
    }
    GMenu *section = gui_menu_add_section(menu);
    if (hl_view_get_component(view)->view->make_table) {
        gui_menu_append_with_key(section, _("Copy Table"), "view.copy-table", NULL, "<Control>c");
        g_menu_append_submenu(section, _("Copy Table _As"), G_MENU_MODEL(copies));
        g_menu_append_submenu(section, _("Export _Table"), G_MENU_MODEL(tables));
    }
    g_menu_append(section, _("Copy _Picture"), "view.copy-picture::png");
    g_menu_append_submenu(section, _("Export Pictur_e"), G_MENU_MODEL(pictures));
}

void gui_view_append_menu(HlView *view, GMenu *menu)
{
    const HlComponent *part = hl_view_get_component(view);
    GMenu *section = gui_menu_add_section(menu);
    g_autoptr(GArray) actions = hl_view_type_list_actions(part->view);
    for (guint i = 0; i < actions->len; i++) {
        const HlAction *action = &g_array_index(actions, HlAction, i);
        if (!action->icon)
            gui_menu_append(section, hl_plugin_translate(part->plugin, action->label), "view.run",
                            g_variant_new_string(action->id));
    }
    append_export_menu(view, menu);
}
