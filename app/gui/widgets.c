/* Small tools for building the window's parts. */
#include "gui.h"

#include <hotloupe-host/table.h>

static gboolean run_refresh(void *data)
{
    GuiPart *part = data;
    HlChanges changes = part->changes;
    part->idle = 0;
    part->changes = 0;
    part->refresh(part, changes);
    return G_SOURCE_REMOVE;
}

void gui_part_queue_refresh(GuiPart *part, guint changes)
{
    part->changes |= changes;
    if (!part->idle)
        part->idle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, run_refresh, part, NULL);
}

static void stop_refreshing(GuiPart *part)
{
    g_signal_handlers_disconnect_by_data(part->analysis, part);
    g_clear_handle_id(&part->idle, g_source_remove);
}

static void part_free(void *data)
{
    GuiPart *part = data;
    if (part->clear)
        part->clear(part);
    g_object_unref(part->analysis);
    g_free(part);
}

void *gui_part_attach(GtkWidget *widget, size_t size, HlAnalysis *analysis,
                      void (*refresh)(void *part, HlChanges changes))
{
    GuiPart *part = g_malloc0(size);
    *part = (GuiPart){.widget = widget, .analysis = g_object_ref(analysis), .refresh = refresh};
    g_object_set_data_full(G_OBJECT(widget), "gui-part", part, part_free);
    g_signal_connect_swapped(widget, "destroy", G_CALLBACK(stop_refreshing), part);
    if (refresh) {
        g_signal_connect_swapped(analysis, "changed", G_CALLBACK(gui_part_queue_refresh), part);
        gui_part_queue_refresh(part, ~0U);
    }
    return part;
}

void *gui_part_get(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "gui-part");
}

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

/* A popover is its button's child, and would inherit the tooltip. */
static gboolean hide_tooltip_when_open(GtkMenuButton *button, int x, int y, gboolean by_keyboard,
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
        g_signal_connect(widget, "query-tooltip", G_CALLBACK(hide_tooltip_when_open), NULL);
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

void gui_menu_append(GMenu *menu, const char *label, const char *action, GVariant *target)
{
    gui_menu_append_with_key(menu, label, action, target, NULL);
}

void gui_menu_append_with_key(GMenu *menu, const char *label, const char *action, GVariant *target,
                              const char *key)
{
    g_autoptr(GString) literal = g_string_new(label);
    g_string_replace(literal, "_", "__", 0); /* one would mark a mnemonic */
    g_autoptr(GMenuItem) item = g_menu_item_new(literal->str, NULL);
    g_menu_item_set_action_and_target_value(item, action, target);
    if (key)
        g_menu_item_set_attribute(item, "accel", "s", key);
    g_menu_append_item(menu, item);
}

void gui_add_shortcut(GtkEventController *keys, const char *key, const char *action,
                      GVariant *target)
{
    GtkShortcut *shortcut =
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string(key), gtk_named_action_new(action));
    g_autoptr(GVariant) held = target ? g_variant_ref_sink(target) : NULL;
    gtk_shortcut_set_arguments(shortcut, held);
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys), shortcut);
}

typedef struct {
    void (*focus)(GtkWidget *);
    GtkWidget *widget; /* holds the menu's button */
} Refocus;

/* Later versions of GTK focus the button after "closed". The chosen item may move the focus on. */
static gboolean take_focus_from_button(void *popover)
{
    const Refocus *refocus = g_object_get_data(popover, "gui-refocus");
    GtkWidget *button = gtk_widget_get_parent(popover);
    if (button && gtk_widget_get_mapped(button) && gtk_widget_get_focus_child(button) &&
        !gtk_widget_get_visible(popover))
        refocus->focus(refocus->widget);
    return G_SOURCE_REMOVE;
}

static void on_menu_closed(GtkWidget *popover)
{
    const Refocus *refocus = g_object_get_data(G_OBJECT(popover), "gui-refocus");
    refocus->focus(refocus->widget);
    g_idle_add_full(G_PRIORITY_HIGH, take_focus_from_button, g_object_ref(popover), g_object_unref);
}

void gui_focus_after_menu(GtkMenuButton *button, void (*focus)(GtkWidget *), GtkWidget *widget)
{
    GtkPopover *popover = gtk_menu_button_get_popover(button);
    Refocus *refocus = g_memdup2(&(Refocus){focus, widget}, sizeof *refocus);
    g_object_set_data_full(G_OBJECT(popover), "gui-refocus", refocus, g_free);
    g_signal_connect_object(popover, "closed", G_CALLBACK(on_menu_closed), widget, 0);
}

GMenu *gui_menu_add_section(GMenu *menu)
{
    g_autoptr(GMenu) section = g_menu_new();
    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    return section;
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
