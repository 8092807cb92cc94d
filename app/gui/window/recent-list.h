/* The traces opened lately, as a list for the start page and as a menu. */
#pragma once

#include <adwaita.h>
#include <hotloupe/snapshot.h>

/* Both are NULL when there are no recent traces. */
GtkWidget *gui_recent_list_new(void);
GMenuModel *gui_recent_menu_new(void);

/* The busiest process, the length and the number of samples, as far as the trace has them. */
char *gui_summarize_trace(const HlSnapshot *snapshot);
