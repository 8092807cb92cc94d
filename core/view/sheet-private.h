/* The inside of a sheet. sheet.c keeps its state and takes its input, sheet-paint.c draws it, and
 * sheet-text.c lays a row's text out in columns. */
#pragma once

#include "view/view-private.h"

#include <hotloupe/sheet.h>

enum {
    HL_SHEET_HEADER = 24,
    HL_SHEET_TICKS = 14, /* the width of the strip under the scrollbar */
};

/* One character as it is drawn. A tab is as wide as the columns that it fills. */
typedef struct {
    uint32_t offset; /* in `text` */
    uint32_t column;
    HlColorRole color;
} HlGlyph;

struct HlSheetText {
    GString *text; /* valid, and without control characters other than tabs */
    GArray *glyphs;
    uint32_t columns;
    GString *label;
    GString *note;
};

typedef struct {
    uint32_t row;
    uint32_t column;
} HlTextPlace;

struct HlSheet {
    HlView *view;
    HlSheetSource source;
    void *data;
    HlSheetContents contents; /* its titles are owned */
    HlSheetText text;         /* of the row last written */
    GArray *hot_rows;         /* uint32_t, heaviest first */
    GArray *touched_rows;     /* by the selected spot, ascending */
    uint32_t cursor;
    HlTextPlace anchor; /* the selected text lies between these */
    HlTextPlace head;
    char detail[256]; /* of the last hit */
    GString *speech;
    double scroll_x;

    /* From the last drawing. */
    double char_width;
    double text_x;
    double text_width;
};

HlSheetRow hl_sheet_get_row(const HlSheet *sheet, uint32_t index);

/* It lasts until the next call. */
const HlSheetText *hl_sheet_write_row(HlSheet *sheet, uint32_t index);

/* The first glyph that starts at or after a column; their number if there is none. */
guint hl_sheet_text_find_column(const HlSheetText *text, uint32_t column);

/* Where a glyph's bytes start; past the last, the text's length. */
size_t hl_sheet_text_get_offset(const HlSheetText *text, guint glyph);

/* The selected columns of a row, from `first` up to the result. */
uint32_t hl_sheet_get_selected_columns(const HlSheet *sheet, uint32_t row, uint32_t *first);
