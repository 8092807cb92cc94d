/* The bar of a window that shows a recording while it runs. It has the window's document follow
 * the recording.
 *
 * Signals:
 *   stop       the user wants the recording to end
 *   abandoned  the window or its trace has been closed */
#pragma once

#include "record.h"

#include <adwaita.h>
#include <hotloupe-host/document.h>

#define GUI_TYPE_LIVE_BAR (gui_live_bar_get_type())
G_DECLARE_FINAL_TYPE(GuiLiveBar, gui_live_bar, GUI, LIVE_BAR, GtkBox)

/* Call it once, when the bar is in the window of that document. */
void gui_live_bar_follow(GuiLiveBar *self, HlDocument *document, HlLiveTrace *live);

/* `output` is the command's, or NULL without one. */
void gui_live_bar_show_status(GuiLiveBar *self, RecordStatus status, const char *output);

/* Leaves the window, which goes over to the trace at `path`, or with NULL keeps what was recorded.
 * Returns whether the window was still showing the recording. */
bool gui_live_bar_finish(GuiLiveBar *self, const char *path);
