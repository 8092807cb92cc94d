/* See search-bar.h. */
#include "bars/search-bar.h"

#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

struct _GuiSearchBar {
    GuiTraceBox parent;
    GtkSearchBar *bar;
    GtkWidget *entry;
    GtkWidget *regex;
    GtkWidget *result;
    bool is_wrong; /* the entry holds no valid pattern, and `result` says why */
};

G_DEFINE_FINAL_TYPE(GuiSearchBar, gui_search_bar, GUI_TYPE_TRACE_BOX)

static void show_result(GuiSearchBar *self, const char *text, bool is_fault)
{
    gtk_label_set_text(GTK_LABEL(self->result), text);
    gtk_widget_set_tooltip_text(self->result, is_fault ? text : NULL);
    gui_set_css_class(self->entry, "error", is_fault);
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiSearchBar *self = GUI_SEARCH_BAR(box);
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    const HlMatches *matches = hl_snapshot_get_matches(snapshot);
    guint count = matches->functions->len;
    if (self->is_wrong)
        return;
    g_autofree char *found = g_strdup_printf(
        ngettext("%s function · %s", "%s functions · %s", count), hl_format_count(count).text,
        hl_format_share(matches->weight, hl_snapshot_get_total(snapshot)).text);
    if (matches->gave_up)
        show_result(self, _("The pattern takes too long. Make it simpler."), true);
    else
        show_result(self,
                    !hl_snapshot_get_query(snapshot)->search ? ""
                    : count > 0                              ? found
                                                             : _("No matches"),
                    false);
}

static void search(GuiSearchBar *self)
{
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->entry));
    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) pattern =
        *text ? hl_search_new(text, gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->regex)),
                              &error)
              : NULL;
    self->is_wrong = error != NULL;
    if (error)
        show_result(self, error->message, true);
    hl_analysis_set_search(self->parent.analysis, pattern);
    gui_trace_box_queue_refresh(self, 0);
}

static void select_next(GuiSearchBar *self)
{
    hl_analysis_select_match(self->parent.analysis, 1);
}

static void on_stopped(GtkWidget *entry)
{
    gtk_widget_activate_action(entry, "trace.next-pane", "i", -1);
}

static void start(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiSearchBar *self = data;
    const char *text = g_variant_get_string(parameter, NULL);
    gtk_search_bar_set_search_mode(self->bar, TRUE);
    if (*text) {
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->regex), FALSE);
        gtk_editable_set_text(GTK_EDITABLE(self->entry), text);
    }
    gtk_widget_grab_focus(self->entry);
    gtk_editable_select_region(GTK_EDITABLE(self->entry), 0, -1);
}

static void select_match(GSimpleAction *action, GVariant *direction, void *data)
{
    hl_analysis_select_match(GUI_TRACE_BOX(data)->analysis, g_variant_get_int32(direction));
}

static void gui_search_bar_class_init(GuiSearchBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "bars/search-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiSearchBar, bar);
    gtk_widget_class_bind_template_child(widget_class, GuiSearchBar, entry);
    gtk_widget_class_bind_template_child(widget_class, GuiSearchBar, regex);
    gtk_widget_class_bind_template_child(widget_class, GuiSearchBar, result);
    gtk_widget_class_bind_template_callback(widget_class, search);
    gtk_widget_class_bind_template_callback(widget_class, select_next);
    gtk_widget_class_bind_template_callback(widget_class, on_stopped);
}

static void gui_search_bar_init(GuiSearchBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_search_bar_connect_entry(self->bar, GTK_EDITABLE(self->entry));
}

void gui_search_bar_add_actions(GuiSearchBar *self, GActionMap *actions)
{
    static const GActionEntry entries[] = {{"search", start, "s"},
                                           {"select-match", select_match, "i"}};
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
}

void gui_search_bar_connect_toggle(GuiSearchBar *self, GtkToggleButton *toggle)
{
    g_object_bind_property(toggle, "active", self->bar, "search-mode-enabled",
                           G_BINDING_BIDIRECTIONAL);
}
