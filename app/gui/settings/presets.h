/* The values of a view's option that the user has saved under a name. Members of an entry that this
 * release does not know are kept. */
#pragma once

#include <hotloupe-host/options.h>

/* The presets that the user has saved for a view's option. A NULL `value` deletes one. */
void gui_presets_append(HlChoices *presets, const char *view, const char *option);
void gui_presets_store(const char *view, const char *option, const char *name, const char *value);
