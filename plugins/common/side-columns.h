/* Draws side metrics at the left of a sheet's margin: for each, a share and a ratio.
 *
 *     Self %  Total %  │ instructions %  per cycles │ the view's own margin │ text
 */
#pragma once

#include "side-metrics.h"

typedef struct {
    /* The view sets these. The function gives HL_NONE for a row without weights. */
    HlView *view;
    uint32_t (*get_item)(void *data, uint32_t row);
    void *data;
    const SideMetrics *metrics; /* or NULL */

    uint32_t n_shown; /* of the other metrics; a narrow view has no room for all */
    HlRect header;    /* of the whole margin, as it was last drawn */
    char *words;      /* of the last hit */
} SideColumns;

void side_columns_clear(SideColumns *self);

/* Fits the columns to the view, and returns the width that they add to the margin. */
double side_columns_lay_out(SideColumns *self);
double side_columns_get_width(const SideColumns *self);

/* Whether the view's width has changed so much that they must be laid out again. */
bool side_columns_are_outdated(const SideColumns *self);

/* For HlSheetSource's `draw_margin`. Returns the part of `area` that is left for the view. */
HlRect side_columns_draw(SideColumns *self, HlCanvas *canvas, HlRect area, uint32_t first,
                         uint32_t end);

/* In place of hl_sheet_draw(). It adds the columns' titles, and after them `margin_title`, which
 * may be NULL. So the sheet's own title of the margin must be empty. */
void side_columns_draw_sheet(SideColumns *self, HlSheet *sheet, HlCanvas *canvas,
                             const char *margin_title);

/* Over the columns, it gives a tooltip with the weights themselves, and returns true. */
bool side_columns_hit_test(SideColumns *self, HlSheet *sheet, double x, double y, HlHit *hit);

/* In place of hl_sheet_get_focus(). A screen reader gets the weights too. */
void side_columns_get_focus(SideColumns *self, HlSheet *sheet, HlHit *hit);
