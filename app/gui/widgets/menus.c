/* See menus.h. */
#include "widgets/menus.h"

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
