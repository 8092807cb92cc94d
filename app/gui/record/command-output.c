/* See command-output.h. */
#include "command-output.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

enum {
    TAIL_BYTES = 8192,
    MOST_FILE_BYTES = 4 << 20,
};

/* --- The file --- */

struct GuiOutputFile {
    GFile *file;
    goffset read_to;
    GString *tail;
};

GuiOutputFile *gui_output_file_new(void)
{
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("hotloupe-output-XXXXXX", &path, NULL);
    if (descriptor < 0)
        return NULL;
    g_close(descriptor, NULL);
    GuiOutputFile *self = g_new(GuiOutputFile, 1);
    *self = (GuiOutputFile){g_file_new_for_path(path), 0, g_string_new(NULL)};
    return self;
}

void gui_output_file_free(GuiOutputFile *self)
{
    g_file_delete(self->file, NULL, NULL);
    g_object_unref(self->file);
    g_string_free(self->tail, TRUE);
    g_free(self);
}

const char *gui_output_file_get_path(const GuiOutputFile *self)
{
    return g_file_peek_path(self->file);
}

static void read_news(GuiOutputFile *self)
{
    g_autoptr(GFileInputStream) stream = g_file_read(self->file, NULL, NULL);
    if (!stream || !g_seekable_seek(G_SEEKABLE(stream), 0, G_SEEK_END, NULL, NULL))
        return;
    goffset start = MAX(self->read_to, g_seekable_tell(G_SEEKABLE(stream)) - TAIL_BYTES);
    char news[TAIL_BYTES];
    gsize length = 0;
    g_seekable_seek(G_SEEKABLE(stream), start, G_SEEK_SET, NULL, NULL);
    g_input_stream_read_all(G_INPUT_STREAM(stream), news, sizeof news, &length, NULL, NULL);
    self->read_to = start + (goffset)length;
    for (gsize i = 0; i < length; i++) {
        if (news[i]) /* a writer that does not append leaves zeroes where the file was emptied */
            g_string_append_c(self->tail, news[i]);
    }
    if (self->tail->len > TAIL_BYTES)
        g_string_erase(self->tail, 0, (gssize)self->tail->len - TAIL_BYTES);
}

char *gui_output_file_dup_tail(GuiOutputFile *self)
{
    read_news(self);
    g_autoptr(GFileIOStream) full =
        self->read_to > MOST_FILE_BYTES ? g_file_open_readwrite(self->file, NULL, NULL) : NULL;
    if (full && g_seekable_truncate(G_SEEKABLE(full), 0, NULL, NULL))
        self->read_to = 0;
    g_autofree char *text = g_utf8_make_valid(self->tail->str, -1);
    g_autoptr(GRegex) terminal_codes = g_regex_new("\\e\\[[0-?]*[ -/]*[@-~]", 0, 0, NULL);
    return g_strchomp(g_regex_replace_literal(terminal_codes, text, -1, 0, "", 0, NULL));
}

/* --- The widget --- */

struct _GuiCommandOutput {
    AdwBin parent_instance;
    GtkLabel *text;
};

G_DEFINE_FINAL_TYPE(GuiCommandOutput, gui_command_output, ADW_TYPE_BIN)

void gui_command_output_show(GuiCommandOutput *self, const char *text)
{
    text = *text ? text : _("No output yet");
    if (!g_str_equal(text, gtk_label_get_text(self->text)))
        gtk_label_set_text(self->text, text);
}

static void scroll_to_end(void *adjustment)
{
    gtk_adjustment_set_value(adjustment, gtk_adjustment_get_upper(adjustment));
    g_object_unref(adjustment);
}

/* This is during layout, which would miss a new value. */
static void on_resized(GtkAdjustment *adjustment)
{
    g_idle_add_once(scroll_to_end, g_object_ref(adjustment));
}

static void gui_command_output_class_init(GuiCommandOutputClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/hotloupe/Hotloupe/record/command-output.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiCommandOutput, text);
    gtk_widget_class_bind_template_callback(widget_class, on_resized);
}

static void gui_command_output_init(GuiCommandOutput *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
