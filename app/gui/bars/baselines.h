/* Baselines that need no file dialog: the traces of other windows, and the recent ones. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/analysis.h>

/* Compares with another open trace and the runs on its side. They are taken from memory, so they
 * have the names from before any rebuild. */
void gui_compare_with_open(HlAnalysis *analysis, HlAnalysis *baseline);

/* The analysis of the application's window with this id, or NULL. */
HlAnalysis *gui_dup_window_analysis(guint id);

/* Appends sections for "trace.compare-window" and "trace.compare-path", without `own`'s trace. */
void gui_append_baselines(GMenu *menu, HlAnalysis *own);
