/* See board-drop.h. */
#include "panes/board-drop.h"

#include "panes/pane.h"
#include "panes/tab-label.h"

#include <math.h>

enum {
    CARET_WIDTH = 3
};

/* How much of a pane, from each edge, splits it. */
#define EDGE_SHARE 0.25

static void aim_at_strip(GtkWidget *board, GuiDrop *drop, double x)
{
    GuiArea pane = drop->pane->area;
    for (guint i = 0; i < drop->pane->tabs->len && !drop->before; i++) {
        GuiTab *tab = drop->pane->tabs->pdata[i];
        graphene_rect_t label;
        if (!tab->is_shown || !gtk_widget_compute_bounds(gui_tab_get_label(tab), board, &label))
            continue;
        bool is_left = x < label.origin.x + label.size.width / 2;
        bool is_reversed = gtk_widget_get_direction(board) == GTK_TEXT_DIR_RTL;
        drop->before = is_left != is_reversed ? tab : NULL;
        int edge = (int)(label.origin.x + (is_left ? -CARET_WIDTH : label.size.width));
        drop->zone = (GuiArea){CLAMP(edge, pane.x, pane.x + pane.width - CARET_WIDTH),
                               (int)label.origin.y, CARET_WIDTH, (int)label.size.height};
    }
}

/* `across` and `down` run from 0 to 1. */
static void aim_at_body(const GuiLayout *layout, GuiDrop *drop, double across, double down)
{
    GuiSide side = fabs(across - 0.5) > fabs(down - 0.5)
                       ? (across < 0.5 ? GUI_SIDE_LEFT : GUI_SIDE_RIGHT)
                       : (down < 0.5 ? GUI_SIDE_TOP : GUI_SIDE_BOTTOM);
    bool is_home = drop->tab->pane == drop->pane;
    if (fmax(fabs(across - 0.5), fabs(down - 0.5)) < 0.5 - EDGE_SHARE ||
        gui_node_count_shown(drop->pane) <= is_home ||
        !gui_layout_has_room(layout, drop->tab, drop->pane, side)) {
        drop->before = is_home ? drop->tab : NULL;
        return;
    }
    drop->side = side;
    GuiArea *zone = &drop->zone;
    *(side == GUI_SIDE_LEFT || side == GUI_SIDE_RIGHT ? &zone->width : &zone->height) /= 2;
    zone->x += side == GUI_SIDE_RIGHT ? zone->width : 0;
    zone->y += side == GUI_SIDE_BOTTOM ? zone->height : 0;
}

bool gui_drop_aim(GuiDrop *drop, GtkWidget *board, const GuiLayout *layout, const GValue *value,
                  double x, double y)
{
    *drop = (GuiDrop){.tab = value ? gui_tab_from_widget(g_value_get_object(value)) : NULL};
    g_autoptr(GPtrArray) panes = gui_layout_list_panes(layout);
    drop->is_foreign = drop->tab && !g_ptr_array_find(panes, drop->tab->pane, NULL);
    for (guint i = 0; i < panes->len; i++) {
        GuiArea area = ((GuiNode *)panes->pdata[i])->area;
        if (x >= area.x && x < area.x + area.width + GUI_DIVIDER && y >= area.y &&
            y < area.y + area.height + GUI_DIVIDER)
            drop->pane = panes->pdata[i];
    }
    if (!drop->tab || !drop->pane)
        return false;
    GuiArea area = drop->zone = drop->pane->area;
    int header = gui_pane_get_header_height(drop->pane->widget);
    if (y < area.y + header)
        aim_at_strip(board, drop, x);
    else
        aim_at_body(layout, drop, (x - area.x) / MAX(area.width, 1),
                    (y - area.y - header) / MAX(area.height - header, 1));
    return gui_layout_has_room(layout, drop->is_foreign ? NULL : drop->tab, drop->pane, drop->side);
}
