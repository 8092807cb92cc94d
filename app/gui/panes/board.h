/* A board shows one layout: its panes side by side, and the dividers between them.
 *
 * The layout's tree is the truth. A command changes the tree and then calls gui_board_commit(),
 * which makes the widgets match it. Panes and dividers are all children of the one widget, so that
 * a change to the tree moves them without taking them off the screen. */
#pragma once

#include "layout/layout.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_BOARD (gui_board_get_type())
G_DECLARE_FINAL_TYPE(GuiBoard, gui_board, GUI, BOARD, GuiTraceBox)

/* Its fields are for this folder alone. */
struct _GuiBoard {
    GuiTraceBox parent;
    GuiLayout *layout;
    const char *id;
    int n_tracks; /* that the timeline would like room for */
    guint save_timer;
    GtkWidget *last_pane; /* the one that last had the focus, or NULL */
    GtkWidget *drop_zone;
    GuiArea drop_area;
};

/* Takes over the layout. The focus starts in the pane that has the view `first_view`. */
GtkWidget *gui_board_new(HlAnalysis *analysis, const char *id, GuiLayout *layout,
                         const char *first_view);

/* Shows and remembers a change to the tree. The focus goes to `focus`, or with NULL, stays near. */
void gui_board_commit(GuiBoard *board, const GuiTab *focus);
void gui_board_save_soon(GuiBoard *board);

/* The layout as it is now, as gui_layout_write() gives it. */
GVariant *gui_board_write_layout(GuiBoard *board);

/* Shows a change in which tabs are shown, and leaves the focus and the stored layout alone. */
void gui_board_refresh(GuiBoard *board);

/* Whether the tab, or with NULL a new one, may go there: in the limits, and with room to split. */
bool gui_board_can_put(const GuiBoard *board, const GuiTab *tab, const GuiNode *pane, GuiSide side);

/* The pane after (1) or before (-1) this one, going round. */
GuiNode *gui_board_get_neighbor(const GuiBoard *board, const GuiNode *pane, int direction);

/* Moves the focus that way; from outside the board, back to where it was. */
void gui_board_move_focus(GuiBoard *board, int direction);
