/* Markdown, as a plugin's help may hold it. GTK warns of markup that is not well formed. */
#include "help/markdown.h"
#include "fuzz.h"

static gboolean follow_link(void)
{
    return TRUE;
}

bool fuzz_markdown(const char *name, const uint8_t *data, size_t size)
{
    gtk_init();
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GtkWidget) page =
        g_object_ref_sink(gui_markdown_new(text, G_CALLBACK(follow_link), NULL));
    return gtk_widget_get_first_child(page) != NULL;
}
