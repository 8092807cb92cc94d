/* The list under a graph in which its curves are chosen: the room that each part gets, the choice,
 * which the view keeps as its saved state, and the pointer and the keys. */
#pragma once

#include <hotloupe/hotloupe.h>

#define CURVE_LIST_PADDING 12

typedef struct CurveList CurveList;

CurveList *curve_list_new(HlView *view);
void curve_list_free(CurveList *list);

/* Takes over a key for each row, which should also hold after the trace is read again. While the
 * user has chosen none of them, the first `n_at_first` are shown. */
void curve_list_set_rows(CurveList *list, GPtrArray *keys, guint n_at_first);

/* For each update of the view. */
void curve_list_update(const CurveList *list);

guint curve_list_count(const CurveList *list);
guint curve_list_get_focus(const CurveList *list);
bool curve_list_is_chosen(const CurveList *list, guint row);
double curve_list_get_graph_bottom(const CurveList *list);
HlRect curve_list_get_row_rect(const CurveList *list, guint row);

/* The number of rows, if there is none at that height. */
guint curve_list_find_row(const CurveList *list, double y);

/* It takes clicks on rows, Up, Down, Home, End and Space. */
bool curve_list_handle_event(CurveList *list, const HlEvent *event);

enum {
    CURVE_MAX_FIGURES = 4,
};

typedef struct {
    const char *name;
    const char *place;                      /* what tells it from others of that name */
    const char *figures[CURVE_MAX_FIGURES]; /* NULL after the last */
    HlColor color;
} CurveRow;

/* The texts must last until the next call. */
typedef CurveRow (*CurveRowFunc)(void *data, const HlCanvas *canvas, guint row);

void curve_list_draw(const CurveList *list, HlCanvas *canvas, const CurveRow *titles,
                     CurveRowFunc get_row, void *data);

/* A curve's box and its name, for a legend. */
void curve_draw_name(HlCanvas *canvas, HlRect rect, const char *name, HlColor color);
