/* Asks for consent to a symbol server when that could help. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_SERVER_BAR (gui_server_bar_get_type())
G_DECLARE_FINAL_TYPE(GuiServerBar, gui_server_bar, GUI, SERVER_BAR, GuiTraceBox)
