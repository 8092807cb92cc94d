/* A painter for lines of code. It draws the weights beside them and ticks the hot ones at the edge,
 * keeps the cursor and the selected text, steps through rows by heat, and shares the selected and
 * the marked spots with other views. A view makes one and passes its own callbacks on to it. */
#pragma once

#include <hotloupe/code.h>

G_BEGIN_DECLS

typedef struct HlSheet HlSheet;

#define HL_SHEET_ROW_HEIGHT 18

typedef enum {
    HL_SHEET_HEADING = 1 << 0, /* on a band */
    HL_SHEET_DIM = 1 << 1,     /* outside the function */
    HL_SHEET_DETAIL = 1 << 2,  /* its weight is a part of another row's, so it is no hot spot */
} HlSheetRowFlags;

typedef struct {
    size_t size;
    HlSheetRowFlags flags;
    HlCost cost;
    HlSpot spot;       /* what selecting it selects */
    HlSubject subject; /* for its tooltip and its menu */
} HlSheetRow;

/* A row's text, while a view writes it. */
typedef struct HlSheetText HlSheetText;

/* An HlAppendFunc. Tabs, control characters and bytes that are not UTF-8 are taken care of. */
HL_API void hl_sheet_text_append(void *sheet_text, const char *text, size_t length,
                                 HlColorRole color);

/* What stands before the text, such as a line's number, and in small type after it. */
HL_API void hl_sheet_text_set_label(HlSheetText *text, const char *label);
HL_API void hl_sheet_text_set_note(HlSheetText *text, const char *note);

typedef struct {
    size_t size;

    /* Called for every row when the rows or the selection change, so it must be quick. */
    void (*get_row)(void *data, uint32_t index, HlSheetRow *row);

    /* Called for the rows in sight, and for those that are copied. */
    void (*write_row)(void *data, uint32_t index, HlSheetText *text);

    /* Optional. Draws beside the rows from `first` up to `end`; `area` starts at the top of
     * `first`.
     */
    void (*draw_margin)(void *data, HlCanvas *canvas, HlRect area, uint32_t first, uint32_t end);

    /* Optional. Return or a double click. */
    void (*activate)(void *data, uint32_t index);
} HlSheetSource;

typedef struct {
    size_t size;
    uint32_t n_rows;
    int64_t whole; /* weights are shown as shares of this; 0 shows none */
    bool is_new;   /* of another function: start at the selected spot, or else the hottest row */
    uint32_t first_row; /* or if there is neither, here */
    uint32_t label_chars;
    double margin_width;
    const char *margin_title; /* each of these is copied, and may be NULL */
    const char *label_title;
    const char *text_title;
    const char *note_title; /* with one, notes stand in a column of their own */
} HlSheetContents;

/* `source` must outlive it. */
HL_API HlSheet *hl_sheet_new(HlView *view, const HlSheetSource *source, void *data);
HL_API void hl_sheet_free(HlSheet *sheet);

/* Call it whenever the rows have changed. */
HL_API void hl_sheet_set_contents(HlSheet *sheet, const HlSheetContents *contents);

/* HL_NONE if there is none. */
HL_API uint32_t hl_sheet_get_cursor(const HlSheet *sheet);

/* The row at a height in the viewport, or HL_NONE. */
HL_API uint32_t hl_sheet_find_row(const HlSheet *sheet, double y);

/* Also shows that row and selects its spot. */
HL_API void hl_sheet_move_cursor(HlSheet *sheet, uint32_t row);

/* As the callbacks of HlViewType. */
HL_API void hl_sheet_update(HlSheet *sheet, HlChanges changes);
HL_API void hl_sheet_draw(HlSheet *sheet, HlCanvas *canvas);
HL_API bool hl_sheet_handle_event(HlSheet *sheet, const HlEvent *event);
HL_API void hl_sheet_hit_test(HlSheet *sheet, double x, double y, HlHit *hit);
HL_API void hl_sheet_get_focus(HlSheet *sheet, HlHit *hit);
HL_API void hl_sheet_activate(HlSheet *sheet, const char *action);

/* The actions that hl_sheet_activate() knows, for a view's list. The host translates their labels.
 */
#define HL_HOT_SPOT_ACTIONS                                                                        \
    &(const HlAction){sizeof(HlAction), "hotter", N_("Previous Hot Spot"), "go-up-symbolic", '['}, \
        &(const HlAction){sizeof(HlAction), "cooler", N_("Next Hot Spot"), "go-down-symbolic",     \
                          ']'},                                                                    \
        &(const HlAction)                                                                          \
    {                                                                                              \
        sizeof(HlAction), "mark-spot", N_("Mark or Unmark This Place"), NULL, 'b'                  \
    }

G_END_DECLS
