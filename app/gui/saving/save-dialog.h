/* File > Save: asks what may go into a .hotloupe file, and writes it. */
#pragma once

#include "saving/notes.h"

#define GUI_TYPE_SAVE_DIALOG (gui_save_dialog_get_type())
G_DECLARE_FINAL_TYPE(GuiSaveDialog, gui_save_dialog, GUI, SAVE_DIALOG, AdwMessageDialog)

void gui_save_dialog_show(HlAnalysis *analysis, GuiNotes *notes);
