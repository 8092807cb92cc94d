/* The page that `serve` sends and that a report in HTML is. Any thread. */
#pragma once

#include <hotloupe-host/grid.h>

typedef enum {
    PAGE_OF_TRACE,
    PAGE_OF_FOLDER,
    PAGE_OF_RECORDING,
    PAGE_OF_REPORT,
} PageKind;

/* `report` is the JSON that a report's page shows in place of a server's answers, or NULL.
 * `policy`, unless it is NULL, gets the Content-Security-Policy that lets just this page run. */
GBytes *page_make(PageKind kind, const char *title, const char *report, char **policy);

/* Appends the JSON that grids.js describes. A terse one has no words for its numbers. */
void page_print_grid(const HlGrid *grid, bool is_terse, GString *out);
