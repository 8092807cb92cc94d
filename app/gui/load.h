/* Reads a trace off the main thread, up to its first snapshot. */
#pragma once

#include "gui.h"

typedef struct {
    char *path;
    GStrv symbol_folders;
    GArray *located;     /* HlLocatedFile; these are kept when a trace is read again */
    HlSnapshot *earlier; /* of the last read, whose metric, marks and filter are kept; or NULL */
    GPtrArray *filter;   /* to start with, or NULL */
    HlSnapshot *swapped; /* if not NULL, no file is read: this comparison's sides change places */
    HlProgress progress;
    HlSymbolizer *symbolizer;
    HlSnapshot *snapshot;
    goffset file_size; /* 0 unless it is a file that can be opened again */
} GuiLoad;

/* Takes over what `wanted` holds. The task's data is the load, and its result a boolean. */
GTask *gui_load_start(GuiLoad wanted, GAsyncReadyCallback done, void *data);

/* The busiest process, the length and the number of samples, as far as the trace has them. */
char *gui_load_summarize(const GuiLoad *load);
