/* A board shows one layout: its panes side by side, and the dividers between them.
 *
 * The layout's tree is the truth. A command changes the tree and then calls gui_board_commit(),
 * which makes the widgets match it. */
#pragma once

#include "gui.h"
#include "layout.h"

typedef struct {
    GuiPart part;
    GuiLayout *layout;
    const char *id;
    int n_tracks; /* that the timeline would like room for */
    guint save_timer;
    GtkWidget *last_pane; /* the one that last had the focus, or NULL */
    GtkWidget *drop_zone;
    GuiArea drop_area;
} GuiBoard;

/* --- layouts.c --- */

/* Remembers the layout under that id, or with NULL, forgets it. */
void gui_layouts_store(const char *id, const GuiLayout *layout);

/* --- board.c --- */

/* Takes over the layout. The focus starts in the pane that has the view `first_view`. */
GtkWidget *gui_board_new(HlAnalysis *analysis, const char *id, GuiLayout *layout,
                         const char *first_view);

/* Shows and remembers a change to the tree. The focus goes to `focus`, or with NULL, stays near. */
void gui_board_commit(GuiBoard *board, const GuiTab *focus);
void gui_board_save_soon(GuiBoard *board);

/* Shows a change in which tabs are shown, and leaves the focus and the stored layout alone. */
void gui_board_refresh(GuiBoard *board);

/* Whether the tab, or with NULL a new one, may go there: in the limits, and with room to split. */
bool gui_board_can_put(const GuiBoard *board, const GuiTab *tab, const GuiNode *pane, GuiSide side);

/* The pane after (1) or before (-1) this one, going round. */
GuiNode *gui_board_get_neighbor(const GuiBoard *board, const GuiNode *pane, int direction);

/* Moves the focus that way; from outside the board, back to where it was. */
void gui_board_move_focus(GuiBoard *board, int direction);

/* Gives a child exactly this area, or its least size if that is more. */
void gui_allocate(GtkWidget *widget, GuiArea area);

/* --- board-drop.c --- */

void gui_board_accept_drops(GuiBoard *board);

/* --- pane.c --- */

GtkWidget *gui_pane_new(GuiBoard *board, GuiNode *node);
void gui_pane_update(GtkWidget *pane);
void gui_pane_focus(GtkWidget *pane);
int gui_pane_get_header_height(GtkWidget *pane);

/* --- tab.c --- */

/* Makes the tab's view, as its `widget`, and its label for the strip. */
void gui_tab_start(GuiTab *tab, GuiBoard *board);
GtkWidget *gui_tab_get_label(const GuiTab *tab);

/* Undoes gui_tab_start(). The tab keeps its place and its options. */
void gui_tab_stop(GuiTab *tab);
void gui_tab_close(GuiTab *tab, GuiBoard *board);

/* The tab of a view's widget, which is what a drag carries; NULL if it has been closed. */
GuiTab *gui_tab_from_widget(void *widget, GuiBoard **board);
