/* The Plugins page of Preferences. Its lists are rebuilt whenever the plugins change. */
#pragma once

#include <adwaita.h>

#define GUI_TYPE_PLUGINS_PAGE (gui_plugins_page_get_type())
G_DECLARE_FINAL_TYPE(GuiPluginsPage, gui_plugins_page, GUI, PLUGINS_PAGE, AdwPreferencesPage)
