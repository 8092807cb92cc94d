/* The view that core makes of any table. table-view.c keeps its state and takes its input;
 * table-paint.c lays it out and draws it, and table-flames.c stands in for both in a flame graph.
 */
#pragma once

#include "table/table-private.h"
#include "view/view-private.h"

enum {
    HL_ROW_HEIGHT = 24, /* the header's too */
    HL_CELL_PADDING = 12,
};

typedef struct {
    double x;
    double width; /* 0 when there is no room for it */
} HlColumnSpan;

typedef struct {
    HlView *view;
    HlTable *table;            /* NULL until the first is made */
    int64_t *largest;          /* for each column */
    GArray *spans;             /* HlColumnSpan, for each column */
    GHashTable *chosen_widths; /* key -> the width that the user dragged it to */
    uint32_t first_indent;     /* the indent that is drawn as none */
    double indent_width;
    double overhang; /* by how much the columns are wider than the viewport */
    double scroll_x;
    uint32_t resizing;    /* the column being dragged, or HL_NONE */
    uint32_t cursor;      /* the selected row, or HL_NONE */
    uint64_t cursor_path; /* of its row in the profile before, until the first table; or 0 */
    bool reveal_cursor;   /* once the next table arrives */
    bool is_stale;        /* a new table has been asked for */

    GHashTable *activities; /* HlFunctionId -> HlSparkline */
    guint activity_epoch;   /* rises when the samples change */

    GArray *boxes; /* NULL unless it is a flame graph */
    HlFlameSpan window;
    GArray *zoom; /* see HlFlameRules */
    double requested_width;
    char *detail; /* of the last hit */

    HlTableProgress *progress; /* of the table that was last asked for, until it arrives; or NULL */
    GSource *ticks;
} HlTableView;

typedef struct {
    HlActivity activity;
    guint epoch; /* an older one is still drawn until its successor arrives */
} HlSparkline;

void hl_table_view_lay_out(HlTableView *self);
void hl_table_view_draw(void *state, HlCanvas *canvas);

/* The rows that the viewport shows, from `first` up to the result. */
uint32_t hl_table_view_get_visible(const HlTableView *self, uint32_t *first);
HlRect hl_table_view_get_row_rect(const HlTableView *self, uint32_t row);

/* The place of a row's triangle. The row's text follows it. No width outside a tree. */
HlRect hl_table_view_get_expander_rect(const HlTableView *self, uint32_t row);

/* Unless `is_new`, only what is open has changed. */
void hl_table_view_request(HlTableView *self, bool is_new);
void hl_table_view_move_cursor(HlTableView *self, int64_t row);
void hl_table_view_describe_row(const HlTableView *self, uint32_t row, HlHit *hit);

/* --- table-progress.c --- */

/* Returns a reference, for the work. Any earlier table is then no longer wanted. */
HlTableProgress *hl_table_view_begin_progress(HlTableView *self);
void hl_table_view_end_progress(HlTableView *self);

/* --- table-flames.c. These need `boxes`. --- */

/* After new boxes arrive, which were laid out for a zoom this deep. */
void hl_table_flames_take_layout(HlTableView *self, guint zoom_depth);
void hl_table_flames_reveal_cursor(HlTableView *self);
void hl_table_flames_draw(const HlTableView *self, HlCanvas *canvas);
bool hl_table_flames_handle_event(HlTableView *self, const HlEvent *event);
void hl_table_flames_hit_test(HlTableView *self, double x, double y, HlHit *hit);
void hl_table_flames_get_focus(HlTableView *self, HlHit *hit);
