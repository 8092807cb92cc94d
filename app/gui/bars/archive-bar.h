/* A bar that says which of an archive's traces is open, and opens the others. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_ARCHIVE_BAR (gui_archive_bar_get_type())
G_DECLARE_FINAL_TYPE(GuiArchiveBar, gui_archive_bar, GUI, ARCHIVE_BAR, GuiTraceBox)
