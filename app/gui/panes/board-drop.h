/* Where a dragged tab would land on a board, and putting it there. */
#pragma once

#include "panes/board.h"

void gui_board_accept_drops(GuiBoard *board);
