/* The Preferences window. Its lists are rebuilt from the settings whenever those change. */
#pragma once

#include <adwaita.h>

#define GUI_TYPE_PREFERENCES_WINDOW (gui_preferences_window_get_type())
G_DECLARE_FINAL_TYPE(GuiPreferencesWindow, gui_preferences_window, GUI, PREFERENCES_WINDOW,
                     AdwPreferencesWindow)
