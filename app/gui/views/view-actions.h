/* The actions of a view, which go by the prefix "view": its own, and those that copy and export its
 * table or picture. Each of these is taken as it stands when the user asks, and is then made and
 * written on a worker. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/view.h>

/* `widget` shows the view, and owns it. */
GSimpleActionGroup *gui_view_actions_new(GtkWidget *widget, HlView *view);
void gui_view_add_shortcuts(GtkEventController *keys);

/* The view's actions that have no button, Copy and Export. */
void gui_view_append_menu(HlView *view, GMenu *menu);
