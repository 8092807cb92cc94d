/* Tells a test what state a GTK program is in. GIO loads it into the program as a module.
 *
 * It listens on the socket "probe-PID" in the test's folder. Each caller is answered once all input
 * so far has been handled, with lines of tab-separated words about what is on the screen:
 *
 *   frame  WINDOW  NUMBER  the frame that a window has reached. Each call asks for one more
 *   busy   TYPE            a widget that is waiting for work to end
 *   text   TITLE   TEXT    a label or an entry that is not greyed out, and its window's title */
#include <gio/gunixsocketaddress.h>
#include <gtk/gtk.h>
#include <unistd.h>

static gboolean is_busy(GtkWidget *widget)
{
    gboolean busy = GTK_IS_PROGRESS_BAR(widget) && !gtk_widget_has_css_class(widget, "soundness");
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(widget), "busy"))
        g_object_get(widget, "busy", &busy, NULL);
    return busy;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the widgets are nested
static void describe(GtkWidget *widget, const char *title, GString *answer)
{
    if (!gtk_widget_get_mapped(widget))
        return;
    if (is_busy(widget))
        g_string_append_printf(answer, "busy\t%s\n", G_OBJECT_TYPE_NAME(widget));
    if ((GTK_IS_LABEL(widget) || GTK_IS_TEXT(widget)) && gtk_widget_is_sensitive(widget)) {
        g_autofree char *text =
            g_strdup(GTK_IS_LABEL(widget) ? gtk_label_get_text(GTK_LABEL(widget))
                                          : gtk_editable_get_text(GTK_EDITABLE(widget)));
        g_string_append_printf(answer, "text\t%s\t%s\n", title, g_strdelimit(text, "\t\n", ' '));
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        describe(child, title, answer);
}

static gboolean answer_caller(void *connection)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (GList *each = windows; each; each = each->next) {
        if (!gtk_widget_get_mapped(each->data))
            continue;
        GdkFrameClock *clock = gtk_widget_get_frame_clock(each->data);
        g_string_append_printf(answer, "frame\t%p\t%" G_GINT64_FORMAT "\n", each->data,
                               gdk_frame_clock_get_frame_counter(clock));
        gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_LAYOUT);
        const char *title = gtk_window_get_title(each->data);
        describe(each->data, title ? title : "", answer);
    }
    g_output_stream_write_all(g_io_stream_get_output_stream(connection), answer->str, answer->len,
                              NULL, NULL, NULL);
    g_io_stream_close(connection, NULL, NULL);
    return G_SOURCE_REMOVE;
}

static gboolean on_call(GSocketService *service, GSocketConnection *connection)
{
    gdk_display_sync(gdk_display_get_default()); /* which fetches the input */
    g_idle_add_full(G_PRIORITY_LOW, answer_caller, g_object_ref(connection), g_object_unref);
    return TRUE;
}

static gboolean start_listening(void *unused)
{
    if (!gtk_is_initialized())
        return G_SOURCE_REMOVE;
    g_autofree char *path = g_strdup_printf("%s/probe-%d", g_getenv("HOME"), (int)getpid());
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    GSocketService *service = g_socket_service_new();
    g_socket_listener_add_address(G_SOCKET_LISTENER(service), address, G_SOCKET_TYPE_STREAM,
                                  G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, NULL);
    g_signal_connect(service, "incoming", G_CALLBACK(on_call), NULL);
    return G_SOURCE_REMOVE;
}

G_MODULE_EXPORT void g_io_module_load(GIOModule *module)
{
    g_type_module_use(G_TYPE_MODULE(module)); /* or GIO would unload it at once */
    g_idle_add(start_listening, NULL);
}

G_MODULE_EXPORT void g_io_module_unload(GIOModule *module)
{
}
