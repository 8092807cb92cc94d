/* See live-bar.h. */
#include "live-bar.h"
#include "command-output.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

#define SECOND_NS G_GINT64_CONSTANT(1000000000)

/* In the order of the template's list. */
static const int shown_seconds[] = {0, 5, 10, 30, 60, 300};

struct _GuiLiveBar {
    GtkBox parent_instance;

    GtkLabel *phase;
    GtkLabel *figures;
    GtkWidget *behind;
    GtkWidget *controls;
    GtkToggleButton *pause;
    GtkDropDown *span;
    GtkButton *keep;
    GtkWidget *output_button;
    GuiCommandOutput *output;

    HlDocument *document; /* NULL once the bar has left its window */
    HlLiveTrace *live;
};

G_DEFINE_FINAL_TYPE(GuiLiveBar, gui_live_bar, GTK_TYPE_BOX)

static int64_t get_shown_ns(const GuiLiveBar *self)
{
    guint index = gtk_drop_down_get_selected(self->span);
    return index < G_N_ELEMENTS(shown_seconds) ? shown_seconds[index] * SECOND_NS : 0;
}

static char *spell_seconds(int64_t time_ns)
{
    return g_strdup_printf("%g s", (double)time_ns / SECOND_NS);
}

/* --- Keeping --- */

/* Whether the button would throw away more than is thrown away now. If not, it ends that. */
static bool would_discard(const GuiLiveBar *self)
{
    int64_t keep_ns = hl_live_trace_get_status(self->live).keep_ns;
    return keep_ns == 0 || (get_shown_ns(self) > 0 && get_shown_ns(self) < keep_ns);
}

static void show_keep_button(GuiLiveBar *self)
{
    bool discards = would_discard(self);
    gtk_button_set_label(self->keep, discards ? _("_Keep Only These…") : _("_Keep All from Now"));
    gtk_widget_set_sensitive(GTK_WIDGET(self->keep), !discards || get_shown_ns(self) > 0);
}

static void discard(GuiLiveBar *self)
{
    if (!gtk_widget_is_sensitive(self->controls)) /* it has ended meanwhile */
        return;
    hl_live_trace_set_keep(self->live, get_shown_ns(self));
    show_keep_button(self);
}

static void on_keep_clicked(GuiLiveBar *self)
{
    if (!would_discard(self)) {
        hl_live_trace_set_keep(self->live, 0);
        show_keep_button(self);
        return;
    }
    g_autofree char *span = spell_seconds(get_shown_ns(self));
    g_autofree char *heading = g_strdup_printf(_("Keep Only the Last %s?"), span);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), heading,
        _("Older samples are thrown away, now and as the recording goes on, so its memory stays "
          "bounded. They will not be in the saved trace.")));
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard", _("_Discard"),
                                     NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    g_object_set(dialog, "title", heading, "default-response", "cancel", "close-response", "cancel",
                 NULL);
    g_signal_connect_object(dialog, "response::discard", G_CALLBACK(discard), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self, "unrealize", G_CALLBACK(gtk_window_close), dialog,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

/* --- The display --- */

static void on_display_changed(GuiLiveBar *self)
{
    if (!self->document)
        return;
    hl_document_pause(self->document, gtk_toggle_button_get_active(self->pause));
    hl_document_watch(self->document, get_shown_ns(self));
    show_keep_button(self);
}

/* The document pauses when an update fails. */
static void on_failed(GuiLiveBar *self)
{
    gtk_toggle_button_set_active(self->pause, TRUE);
}

static void on_stop_clicked(GuiLiveBar *self)
{
    g_signal_emit_by_name(self, "stop");
}

void gui_live_bar_follow(GuiLiveBar *self, HlDocument *document, HlLiveTrace *live)
{
    self->document = g_object_ref(document);
    self->live = hl_live_trace_ref(live);
    g_signal_connect_object(document, "failed", G_CALLBACK(on_failed), self, G_CONNECT_SWAPPED);
    hl_document_follow(document, live);
    show_keep_button(self);
}

static void release_focus(GuiLiveBar *self)
{
    if (gtk_widget_get_focus_child(GTK_WIDGET(self)))
        gtk_widget_activate_action(GTK_WIDGET(self), "trace.next-pane", "i", 0);
}

void gui_live_bar_show_status(GuiLiveBar *self, RecordStatus status, const char *output)
{
    bool is_running = status.phase == RECORD_RUNNING;
    int64_t keep_ns = hl_live_trace_get_status(self->live).keep_ns;
    g_autofree char *clock = record_spell_clock(status);
    g_autofree char *span = spell_seconds(keep_ns);
    g_autoptr(GString) figures = g_string_new(clock);
    g_string_append_printf(figures, " · %s", hl_format_weight(HL_UNIT_BYTES, status.size).text);
    if (keep_ns > 0)
        g_string_append_printf(g_string_append(figures, " · "), _("only the last %s are kept"),
                               span);
    gtk_label_set_label(self->figures, figures->str);
    gtk_label_set_label(self->phase, is_running ? _("Recording") : _("Saving…"));
    gtk_widget_set_visible(self->behind, status.is_behind);
    if (!is_running)
        release_focus(self);
    gtk_widget_set_sensitive(self->controls, is_running);
    gtk_widget_set_visible(self->output_button, output != NULL);
    if (output)
        gui_command_output_show(self->output, output);
}

bool gui_live_bar_finish(GuiLiveBar *self, const char *path)
{
    g_autoptr(HlDocument) document = g_steal_pointer(&self->document);
    if (!document)
        return false;
    bool is_followed = hl_document_get_live(document) == self->live;
    release_focus(self);
    adw_bin_set_child(ADW_BIN(gtk_widget_get_parent(GTK_WIDGET(self))), NULL);
    hl_document_stop_following(document, path);
    return is_followed;
}

/* --- The class --- */

static void gui_live_bar_unrealize(GtkWidget *widget)
{
    g_autoptr(HlDocument) document = g_steal_pointer(&GUI_LIVE_BAR(widget)->document);
    GTK_WIDGET_CLASS(gui_live_bar_parent_class)->unrealize(widget);
    if (!document)
        return;
    hl_document_pause(document, true);
    g_signal_emit_by_name(widget, "abandoned");
}

static void gui_live_bar_finalize(GObject *object)
{
    g_clear_object(&GUI_LIVE_BAR(object)->document);
    g_clear_pointer(&GUI_LIVE_BAR(object)->live, hl_live_trace_unref);
    G_OBJECT_CLASS(gui_live_bar_parent_class)->finalize(object);
}

static void gui_live_bar_class_init(GuiLiveBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_live_bar_finalize;
    widget_class->unrealize = gui_live_bar_unrealize;
    g_signal_new("stop", GUI_TYPE_LIVE_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("abandoned", GUI_TYPE_LIVE_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);

    g_type_ensure(GUI_TYPE_COMMAND_OUTPUT);
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "record/live-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, phase);
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, figures);
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, behind);
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, controls);
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, pause);
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, span);
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, keep);
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, output_button);
    gtk_widget_class_bind_template_child(widget_class, GuiLiveBar, output);
    gtk_widget_class_bind_template_callback(widget_class, on_display_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_keep_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_stop_clicked);
}

static void gui_live_bar_init(GuiLiveBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
