/* The stored settings. */
#pragma once

#include <adwaita.h>
#include <stdbool.h>

bool gui_settings_open(GError **error);
GSettings *gui_get_settings(void);
GStrv gui_list_symbol_folders(void);
