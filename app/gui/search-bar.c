/* The search bar: text or a regular expression, and the share that it matches. */
#include "gui.h"

typedef struct {
    GuiPart part;
    GtkWidget *entry;
    GtkWidget *regex;
    GtkWidget *result;
    bool is_wrong; /* the entry holds no valid pattern, and `result` says why */
} SearchBar;

static void show_result(SearchBar *self, const char *text, bool is_fault)
{
    gtk_label_set_text(GTK_LABEL(self->result), text);
    gtk_widget_set_tooltip_text(self->result, is_fault ? text : NULL);
    (is_fault ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->entry, "error");
}

static void refresh(void *data, HlChanges changes)
{
    SearchBar *self = data;
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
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

static void search(SearchBar *self)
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
    hl_analysis_set_search(self->part.analysis, pattern);
    gui_part_queue_refresh(&self->part, 0);
}

static void select_next(SearchBar *self)
{
    hl_analysis_select_match(self->part.analysis, 1);
}

static void on_stopped(GtkWidget *entry)
{
    gtk_widget_activate_action(entry, "trace.next-pane", "i", -1);
}

GtkWidget *gui_search_bar_new(HlAnalysis *analysis)
{
    GtkWidget *row = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    GtkWidget *bar = g_object_new(GTK_TYPE_SEARCH_BAR, "child", row, NULL);
    SearchBar *self = gui_part_attach(bar, sizeof *self, analysis, refresh);
    self->entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _("Search functions"),
                               "width-request", 320, "search-delay", 60, NULL);
    self->regex = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", ".*", "has-frame", FALSE,
                               "focus-on-click", FALSE, NULL);
    gui_name_control(self->regex, _("Regular Expression"));
    gtk_box_append(GTK_BOX(row), self->entry);
    gtk_box_append(GTK_BOX(row), self->regex);
    gui_add_icon_button(row, "go-up-symbolic", _("Previous Match"), "trace.select-match(-1)");
    gui_add_icon_button(row, "go-down-symbolic", _("Next Match"), "trace.select-match(1)");
    self->result = gui_add_label(row, "", "secondary numeric");
    g_object_set(self->result, "width-chars", 24, "max-width-chars", 24, "ellipsize",
                 PANGO_ELLIPSIZE_START, NULL);

    gtk_search_bar_connect_entry(GTK_SEARCH_BAR(bar), GTK_EDITABLE(self->entry));
    g_signal_connect_swapped(self->entry, "search-changed", G_CALLBACK(search), self);
    g_signal_connect_swapped(self->regex, "toggled", G_CALLBACK(search), self);
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(select_next), self);
    g_signal_connect(self->entry, "stop-search", G_CALLBACK(on_stopped), NULL);
    return bar;
}

void gui_search_bar_start(GtkWidget *bar, const char *text)
{
    SearchBar *self = gui_part_get(bar);
    gtk_search_bar_set_search_mode(GTK_SEARCH_BAR(bar), TRUE);
    if (*text) {
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->regex), FALSE);
        gtk_editable_set_text(GTK_EDITABLE(self->entry), text);
    }
    gtk_widget_grab_focus(self->entry);
    gtk_editable_select_region(GTK_EDITABLE(self->entry), 0, -1);
}
