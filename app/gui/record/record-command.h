/* The Record dialog's row for the command, with a chooser for its program and a menu of the
 * commands that were recorded lately.
 *
 * Signals:
 *   recalled (GVariant *)  one of those was picked. These are the choices that it was run with */
#pragma once

#include <adwaita.h>

#define GUI_TYPE_RECORD_COMMAND (gui_record_command_get_type())
G_DECLARE_FINAL_TYPE(GuiRecordCommand, gui_record_command, GUI, RECORD_COMMAND, AdwEntryRow)
