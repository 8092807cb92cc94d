/* The actions of a view, which go by the prefix "view": its own, and those that copy and export its
 * table or picture. Each of these is taken as it stands when the user asks, and is then made and
 * written on a worker. */
#pragma once

#include "views/view-widget.h"

#include <adwaita.h>
#include <hotloupe-host/view.h>

GSimpleActionGroup *gui_view_actions_new(GuiViewWidget *widget);
void gui_view_add_shortcuts(GtkEventController *keys);

/* The view's actions that have no button, Copy and Export. */
void gui_view_append_menu(HlView *view, GMenu *menu);
