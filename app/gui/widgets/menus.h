/* Menus and keys that are made at run time. */
#pragma once

#include <adwaita.h>

/* Appends an item whose label is plain text. `target` may be NULL. */
void gui_menu_append(GMenu *menu, const char *label, const char *action, GVariant *target);

/* The same, showing a key such as "<Control>w", which may be NULL. */
void gui_menu_append_with_key(GMenu *menu, const char *label, const char *action, GVariant *target,
                              const char *key);

/* Appends a new section, which the menu owns. */
GMenu *gui_menu_add_section(GMenu *menu);

/* Has a shortcut controller run an action on a key. `target` may be NULL. */
void gui_add_shortcut(GtkEventController *keys, const char *key, const char *action,
                      GVariant *target);

/* Has `focus` place the focus whenever the button's present menu closes. `widget` holds
 * the button, and is its argument. */
void gui_focus_after_menu(GtkMenuButton *button, void (*focus)(GtkWidget *), GtkWidget *widget);
