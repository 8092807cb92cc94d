/* What the user has made of the named layouts. */
#pragma once

#include "layout/layout.h"

#include <adwaita.h>

GVariant *gui_layouts_dup_stored(const char *id); /* or NULL */

/* Remembers the layout under that id, or with NULL, forgets it. */
void gui_layouts_store(const char *id, const GuiLayout *layout);
