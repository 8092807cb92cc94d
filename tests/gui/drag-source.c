/* Stands in for a file manager: a small window from which its one argument can be dragged. */
#include <gtk/gtk.h>

int main(int argc, char **argv)
{
    gtk_init();
    g_autoptr(GFile) file = g_file_new_for_path(argv[argc - 1]);
    g_autoptr(GdkContentProvider) content = gdk_content_provider_new_typed(G_TYPE_FILE, file);
    GtkWidget *window = g_object_new(GTK_TYPE_WINDOW, "title", "Files", "decorated", FALSE,
                                     "default-width", 80, "default-height", 80, NULL);
    gtk_widget_add_controller(window, g_object_new(GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
    gtk_window_present(GTK_WINDOW(window));
    for (;;)
        g_main_context_iteration(NULL, TRUE);
}
