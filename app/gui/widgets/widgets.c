/* See widgets.h. */
#include "widgets/widgets.h"

#include <hotloupe-host/table.h>

void gui_keep_until_idle(void *widget)
{
    g_idle_add_once(g_object_unref, g_object_ref(widget));
}

static GtkWidget *add(GtkWidget *box, GtkWidget *widget, const char *classes)
{
    g_auto(GStrv) names = g_strsplit(classes ? classes : "", " ", -1);
    for (char **name = names; *name; name++)
        gtk_widget_add_css_class(widget, *name);
    if (box)
        gtk_box_append(GTK_BOX(box), widget);
    return widget;
}

GtkWidget *gui_add_box(GtkWidget *box, GtkOrientation orientation, int spacing, const char *classes)
{
    return add(box, gtk_box_new(orientation, spacing), classes);
}

GtkWidget *gui_add_label(GtkWidget *box, const char *text, const char *classes)
{
    return add(box, g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, NULL), classes);
}

GtkWidget *gui_add_paragraph(GtkWidget *box, const char *text, const char *classes, int width_chars)
{
    GtkWidget *label = gui_add_label(box, text, classes);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars",
                 width_chars, NULL);
    return label;
}

gboolean gui_hide_tooltip_when_open(GtkMenuButton *button, int x, int y, gboolean by_keyboard,
                                    GtkTooltip *tooltip)
{
    GtkPopover *popover = gtk_menu_button_get_popover(button);
    if (popover && gtk_widget_get_visible(GTK_WIDGET(popover)))
        g_signal_stop_emission_by_name(button, "query-tooltip");
    return FALSE;
}

void gui_name_control(GtkWidget *widget, const char *name)
{
    if (GTK_IS_MENU_BUTTON(widget))
        g_signal_connect(widget, "query-tooltip", G_CALLBACK(gui_hide_tooltip_when_open), NULL);
    gtk_widget_set_tooltip_text(widget, name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

GtkWidget *gui_add_button(GtkWidget *box, const char *label, GCallback clicked, void *data)
{
    GtkWidget *button = gtk_button_new_with_mnemonic(label);
    g_signal_connect_swapped(button, "clicked", clicked, data);
    gtk_box_append(GTK_BOX(box), button);
    return button;
}

GListModel *gui_searched_model_new(GListModel *model, GtkWidget *entry)
{
    GtkStringFilter *filter =
        gtk_string_filter_new(gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string"));
    g_object_bind_property(entry, "text", filter, "search", G_BINDING_DEFAULT);
    return G_LIST_MODEL(gtk_filter_list_model_new(model, GTK_FILTER(filter)));
}

GtkWidget *gui_add_icon_button(GtkWidget *box, const char *icon, const char *name,
                               const char *action)
{
    GtkWidget *button = gtk_button_new_from_icon_name(icon);
    gui_name_control(button, name);
    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    gtk_widget_set_focus_on_click(button, FALSE);
    if (action)
        gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
    return add(box, button, "flat");
}

char *gui_clip_text(const char *text, glong length)
{
    GString *line = g_string_new(NULL);
    hl_append_escaped(line, HL_FORMAT_TEXT, text);
    if (g_utf8_strlen(line->str, -1) > length)
        g_string_append(
            g_string_truncate(line,
                              (gsize)(g_utf8_offset_to_pointer(line->str, length - 1) - line->str)),
            "…");
    return g_string_free(line, FALSE);
}

void gui_set_css_class(GtkWidget *widget, const char *name, bool is_set)
{
    (is_set ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, name);
}

void gui_empty_box(GtkWidget *box)
{
    for (GtkWidget *child; (child = gtk_widget_get_first_child(box));)
        gtk_box_remove(GTK_BOX(box), child);
}

void gui_allocate(GtkWidget *widget, GuiArea area)
{
    int width = 0;
    int height = 0;
    gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
    width = MAX(width, area.width);
    gtk_widget_measure(widget, GTK_ORIENTATION_VERTICAL, width, &height, NULL, NULL, NULL);
    gtk_widget_size_allocate(widget,
                             &(GtkAllocation){area.x, area.y, width, MAX(height, area.height)}, -1);
}
