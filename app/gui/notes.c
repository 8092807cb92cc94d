/* The user's own notes on a profile, and the question that keeps them from being lost. */
#include "gui.h"

#include <hotloupe-host/saved.h>

typedef struct {
    GuiPart part;
    GtkWidget *text_view;
    char *stored;  /* the text as it was last read or saved */
    char *saved;   /* the same, or as it was discarded */
    char *pending; /* the action that waits for an answer, or for a save; or NULL */
} Notes;

char *gui_notes_dup_text(GtkWidget *notes)
{
    const Notes *self = gui_part_get(notes);
    char *text = NULL;
    g_object_get(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->text_view)), "text", &text, NULL);
    return text;
}

const char *gui_notes_get_stored(GtkWidget *notes)
{
    return ((Notes *)gui_part_get(notes))->stored;
}

void gui_notes_take_merged(GtkWidget *notes, const char *typed, const char *merged)
{
    Notes *self = gui_part_get(notes);
    g_autofree char *text = gui_notes_dup_text(notes);
    bool is_unchanged = g_str_equal(text, typed); /* if not, the next save merges again */
    g_free(self->stored);
    self->stored = g_strdup(is_unchanged ? merged : typed);
    if (!is_unchanged || g_str_equal(typed, merged))
        return;
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->text_view)), merged, -1);
    gtk_widget_set_visible(notes, TRUE);
    gui_toast(notes, _("The file had other notes, which were kept"));
}

void gui_notes_settle(GtkWidget *notes, const char *text)
{
    Notes *self = gui_part_get(notes);
    g_autofree char *action = g_steal_pointer(&self->pending);
    if (!text)
        return;
    g_free(self->saved);
    self->saved = g_strdup(text);
    if (action)
        gtk_widget_activate_action(notes, action, NULL);
}

static void on_answer(GtkWidget *notes, const char *response)
{
    g_autofree char *text = gui_notes_dup_text(notes);
    if (g_str_equal(response, "save"))
        gtk_widget_activate_action(notes, "trace.save", NULL);
    else
        gui_notes_settle(notes, g_str_equal(response, "discard") ? text : NULL);
}

bool gui_notes_allow(GtkWidget *notes, const char *action)
{
    Notes *self = gui_part_get(notes);
    g_autofree char *text = gui_notes_dup_text(notes);
    if (g_str_equal(text, self->saved))
        return true;
    if (self->pending)
        return false;
    self->pending = g_strdup(action);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(notes)), _("Save Your Notes?"),
                               _("They are kept only in a saved profile.")));
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard", _("_Discard"),
                                     "save", _("_Save…"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    g_object_set(dialog, "default-response", "save", "close-response", "cancel", NULL);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), notes, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
    return false;
}

static void toggle(GSimpleAction *action, GVariant *parameter, void *data)
{
    Notes *self = data;
    bool shows = !gtk_widget_get_visible(self->part.widget);
    gtk_widget_set_visible(self->part.widget, shows);
    if (shows)
        gtk_widget_grab_focus(self->text_view);
    else
        gtk_widget_activate_action(self->part.widget, "trace.next-pane", "i", 0);
}

static void clear(void *data)
{
    Notes *self = data;
    g_free(self->stored);
    g_free(self->saved);
    g_free(self->pending);
}

GtkWidget *gui_notes_new(HlAnalysis *analysis, GActionMap *actions)
{
    static const GActionEntry entries[] = {{"notes", toggle}};
    const HlSavedWork *work =
        hl_profile_get_saved_work(hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis)));
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 6, "notes view");
    Notes *self = gui_part_attach(box, sizeof *self, analysis, NULL);
    self->part.clear = clear;
    self->saved = g_strdup(work ? work->notes : "");
    self->stored = g_strdup(self->saved);
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);

    gtk_widget_set_valign(gui_add_label(box, _("Notes"), "strong"), GTK_ALIGN_START);
    self->text_view =
        g_object_new(GTK_TYPE_TEXT_VIEW, "wrap-mode", GTK_WRAP_WORD_CHAR, "accepts-tab", FALSE,
                     "top-margin", 7, "bottom-margin", 7, "left-margin", 6, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->text_view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Notes"), -1);
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->text_view)), self->saved,
                             -1);
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->text_view, "hexpand", TRUE,
                                "min-content-height", 46, "max-content-height", 96,
                                "propagate-natural-height", TRUE, NULL));
    gtk_widget_set_valign(
        gui_add_icon_button(box, "window-close-symbolic", _("Hide the Notes"), "trace.notes"),
        GTK_ALIGN_START);
    gtk_widget_set_visible(box, *self->saved != '\0');
    return box;
}
