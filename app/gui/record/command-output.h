/* What a recorded command prints: the file that takes it, and a widget that shows its end. */
#pragma once

#include <adwaita.h>

typedef struct GuiOutputFile GuiOutputFile;

/* A temporary file, or NULL if none can be made. It goes when it is freed. */
GuiOutputFile *gui_output_file_new(void);
void gui_output_file_free(GuiOutputFile *self);
const char *gui_output_file_get_path(const GuiOutputFile *self);

/* The last lines so far. Reading also keeps the file from growing without limit. */
char *gui_output_file_dup_tail(GuiOutputFile *self);

#define GUI_TYPE_COMMAND_OUTPUT (gui_command_output_get_type())
G_DECLARE_FINAL_TYPE(GuiCommandOutput, gui_command_output, GUI, COMMAND_OUTPUT, AdwBin)

void gui_command_output_show(GuiCommandOutput *self, const char *text);
