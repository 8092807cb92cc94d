/* A board shows one layout: its panes side by side, and the dividers between them.
 *
 * The layout's tree is the truth. A pane, a tab's label or a drop changes the tree, and the board
 * then makes the widgets match it. Panes and dividers are all children of the one widget, so that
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

/* Takes over the layout. The focus starts in the pane with the first of `first_views` that is
 * shown. That list ends in NULL. */
GtkWidget *gui_board_new(HlAnalysis *analysis, const char *id, GuiLayout *layout,
                         const char *const *first_views);

/* The layout as it is now, as gui_layout_write() gives it. */
GVariant *gui_board_write_layout(GuiBoard *board);

/* Shows a change in which tabs are shown, and leaves the focus and the stored layout alone. */
void gui_board_refresh(GuiBoard *board);

/* Brings a view's tab to the front. A new one goes into the pane that has the most tabs. */
void gui_board_show_view(GuiBoard *board, const char *view);

/* Moves the focus that way; from outside the board, back to where it was. */
void gui_board_move_focus(GuiBoard *board, int direction);

/* Makes room in the timeline for the threads that are busy now. It never takes room away. */
void gui_board_fit_tracks(GuiBoard *self);
