/* See board-drop.h. */
#include "panes/board-drop.h"

#include "layout/layout.h"
#include "panes/pane.h"
#include "panes/tab-label.h"
#include "views/view-widget.h"

#include <math.h>

enum {
    CARET_WIDTH = 3
};

/* How much of a pane, from each edge, splits it. */
#define EDGE_SHARE 0.25

typedef struct {
    GuiTab *tab;
    bool is_foreign; /* from another window, so this one gets a copy */
    GuiNode *pane;
    GuiSide side;
    GuiTab *before;
    GuiArea zone;
} Drop;

static void aim_at_strip(GuiBoard *board, Drop *drop, double x)
{
    GuiArea pane = drop->pane->area;
    for (guint i = 0; i < drop->pane->tabs->len && !drop->before; i++) {
        GuiTab *tab = drop->pane->tabs->pdata[i];
        graphene_rect_t label;
        if (!tab->is_shown ||
            !gtk_widget_compute_bounds(gui_tab_get_label(tab), GTK_WIDGET(board), &label))
            continue;
        bool is_left = x < label.origin.x + label.size.width / 2;
        bool is_reversed = gtk_widget_get_direction(GTK_WIDGET(board)) == GTK_TEXT_DIR_RTL;
        drop->before = is_left != is_reversed ? tab : NULL;
        int edge = (int)(label.origin.x + (is_left ? -CARET_WIDTH : label.size.width));
        drop->zone = (GuiArea){CLAMP(edge, pane.x, pane.x + pane.width - CARET_WIDTH),
                               (int)label.origin.y, CARET_WIDTH, (int)label.size.height};
    }
}

/* `across` and `down` run from 0 to 1. */
static void aim_at_body(GuiBoard *board, Drop *drop, double across, double down)
{
    GuiSide side = fabs(across - 0.5) > fabs(down - 0.5)
                       ? (across < 0.5 ? GUI_SIDE_LEFT : GUI_SIDE_RIGHT)
                       : (down < 0.5 ? GUI_SIDE_TOP : GUI_SIDE_BOTTOM);
    bool is_home = drop->tab->pane == drop->pane;
    if (fmax(fabs(across - 0.5), fabs(down - 0.5)) < 0.5 - EDGE_SHARE ||
        gui_node_count_shown(drop->pane) <= is_home ||
        !gui_board_can_put(board, drop->tab, drop->pane, side)) {
        drop->before = is_home ? drop->tab : NULL;
        return;
    }
    drop->side = side;
    GuiArea *zone = &drop->zone;
    *(side == GUI_SIDE_LEFT || side == GUI_SIDE_RIGHT ? &zone->width : &zone->height) /= 2;
    zone->x += side == GUI_SIDE_RIGHT ? zone->width : 0;
    zone->y += side == GUI_SIDE_BOTTOM ? zone->height : 0;
}

static bool aim(GuiBoard *board, const GValue *value, double x, double y, Drop *drop)
{
    GuiBoard *source = NULL;
    *drop = (Drop){.tab = value ? gui_tab_from_widget(g_value_get_object(value), &source) : NULL};
    g_autoptr(GPtrArray) panes = gui_layout_list_panes(board->layout);
    drop->is_foreign = source != board;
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
        aim_at_body(board, drop, (x - area.x) / MAX(area.width, 1),
                    (y - area.y - header) / MAX(area.height - header, 1));
    return gui_board_can_put(board, drop->is_foreign ? NULL : drop->tab, drop->pane, drop->side);
}

static GdkDragAction on_motion(GuiBoard *board, double x, double y, GtkDropTarget *target)
{
    Drop drop;
    bool fits = aim(board, gtk_drop_target_get_value(target), x, y, &drop);
    board->drop_area = drop.zone;
    gtk_widget_set_visible(board->drop_zone, fits);
    gtk_widget_queue_allocate(GTK_WIDGET(board));
    return GDK_ACTION_MOVE;
}

static gboolean on_drop(GuiBoard *board, const GValue *value, double x, double y)
{
    Drop drop;
    gtk_widget_hide(board->drop_zone);
    if (!aim(board, value, x, y, &drop))
        return FALSE;
    GuiTab *tab = drop.is_foreign ? gui_tab_copy(drop.tab) : drop.tab;
    gui_layout_put(board->layout, tab, drop.pane, drop.side, drop.before);
    gui_board_commit(board, tab);
    return TRUE;
}

void gui_board_accept_drops(GuiBoard *board)
{

    GtkDropTarget *target = gtk_drop_target_new(GUI_TYPE_VIEW_WIDGET, GDK_ACTION_MOVE);
    gtk_drop_target_set_preload(target, TRUE);
    g_signal_connect_swapped(target, "motion", G_CALLBACK(on_motion), board);
    g_signal_connect_swapped(target, "leave", G_CALLBACK(gtk_widget_hide), board->drop_zone);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), board);
    gtk_widget_add_controller(GTK_WIDGET(board), GTK_EVENT_CONTROLLER(target));
}
