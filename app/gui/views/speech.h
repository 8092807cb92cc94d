/* What a screen reader says of a view's focus. To GTK a view is one widget, so these words become
 * that widget's description, which a screen reader reads out whenever it changes. */
#pragma once

#include <hotloupe-host/view.h>

char *gui_view_dup_speech(HlView *view);
