/* See notes.h. */
#include "saving/notes.h"

#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/saved.h>

struct _GuiNotes {
    GuiTraceBox parent;
    GtkWidget *text_view;
    GtkTextBuffer *buffer;
    char *stored;  /* the text as it was last read or saved */
    char *saved;   /* the same, or as it was discarded */
    char *pending; /* the action that waits for an answer, or for a save; or NULL */
};

G_DEFINE_FINAL_TYPE(GuiNotes, gui_notes, GUI_TYPE_TRACE_BOX)

char *gui_notes_dup_text(GuiNotes *self)
{
    char *text = NULL;
    g_object_get(self->buffer, "text", &text, NULL);
    return text;
}

const char *gui_notes_get_stored(GuiNotes *self)
{
    return self->stored;
}

void gui_notes_take_merged(GuiNotes *self, const char *typed, const char *merged)
{
    g_autofree char *text = gui_notes_dup_text(self);
    bool is_unchanged = g_str_equal(text, typed); /* if not, the next save merges again */
    g_free(self->stored);
    self->stored = g_strdup(is_unchanged ? merged : typed);
    if (!is_unchanged || g_str_equal(typed, merged))
        return;
    gtk_text_buffer_set_text(self->buffer, merged, -1);
    gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
    gui_toast(GTK_WIDGET(self), _("The file had other notes, which were kept"));
}

void gui_notes_inherit(GuiNotes *self, GuiNotes *earlier)
{
    g_autofree char *text = gui_notes_dup_text(earlier);
    if (g_str_equal(text, earlier->saved))
        return;
    gtk_text_buffer_set_text(self->buffer, text, -1);
    gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
}

void gui_notes_settle(GuiNotes *self, const char *text)
{
    g_autofree char *action = g_steal_pointer(&self->pending);
    if (!text)
        return;
    g_free(self->saved);
    self->saved = g_strdup(text);
    if (action)
        gtk_widget_activate_action(GTK_WIDGET(self), action, NULL);
}

static void on_answer(GuiNotes *self, const char *response)
{
    g_autofree char *text = gui_notes_dup_text(self);
    if (g_str_equal(response, "save"))
        gtk_widget_activate_action(GTK_WIDGET(self), "trace.save", NULL);
    else
        gui_notes_settle(self, g_str_equal(response, "discard") ? text : NULL);
}

bool gui_notes_allow(GuiNotes *self, const char *action)
{
    g_autofree char *text = gui_notes_dup_text(self);
    if (g_str_equal(text, self->saved))
        return true;
    if (self->pending)
        return false;
    self->pending = g_strdup(action);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))),
                               _("Save Your Notes?"), _("They are kept only in a saved profile.")));
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard", _("_Discard"),
                                     "save", _("_Save…"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    g_object_set(dialog, "default-response", "save", "close-response", "cancel", NULL);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), self, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
    return false;
}

static void toggle(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiNotes *self = data;
    bool shows = !gtk_widget_get_visible(GTK_WIDGET(self));
    gtk_widget_set_visible(GTK_WIDGET(self), shows);
    if (shows)
        gtk_widget_grab_focus(self->text_view);
    else
        gtk_widget_activate_action(GTK_WIDGET(self), "trace.next-pane", "i", 0);
}

static void gui_notes_finalize(GObject *object)
{
    GuiNotes *self = GUI_NOTES(object);
    g_free(self->stored);
    g_free(self->saved);
    g_free(self->pending);
    G_OBJECT_CLASS(gui_notes_parent_class)->finalize(object);
}

static void set_up(GuiTraceBox *box)
{
    GuiNotes *self = GUI_NOTES(box);
    const HlSavedWork *work =
        hl_profile_get_saved_work(hl_snapshot_get_profile(hl_analysis_get_snapshot(box->analysis)));
    self->saved = g_strdup(work ? work->notes : "");
    self->stored = g_strdup(self->saved);
    gtk_text_buffer_set_text(self->buffer, self->saved, -1);
    gtk_widget_set_visible(GTK_WIDGET(self), *self->saved != '\0');
}

static void gui_notes_class_init(GuiNotesClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_notes_finalize;
    GUI_TRACE_BOX_CLASS(class)->set_up = set_up;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "saving/notes.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiNotes, text_view);
    gtk_widget_class_bind_template_child(widget_class, GuiNotes, buffer);
}

static void gui_notes_init(GuiNotes *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void gui_notes_add_actions(GuiNotes *self, GActionMap *actions)
{
    static const GActionEntry entries[] = {{"notes", toggle}};
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
}
