/* Where a dragged tab would land on a board. */
#pragma once

#include "layout/layout.h"

#include <gtk/gtk.h>

typedef struct {
    GuiTab *tab;
    bool is_foreign; /* from another window, so this one gets a copy */
    GuiNode *pane;
    GuiSide side;
    GuiTab *before;
    GuiArea zone;
} GuiDrop;

/* Whether the tab that `value` carries may be dropped at this point of the board. */
bool gui_drop_aim(GuiDrop *drop, GtkWidget *board, const GuiLayout *layout, const GValue *value,
                  double x, double y);
