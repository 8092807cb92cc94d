/* What a view draws on: a cairo context, the theme's colours, and painters for boxes and text.
 *
 * Sizes are in units that already follow the screen's scale and the user's font size, so a row 24
 * high always fits its text. A canvas is valid only during `draw`. */
#pragma once

#include <cairo.h>
#include <hotloupe/compare.h>

G_BEGIN_DECLS

typedef struct HlCanvas HlCanvas;

typedef struct {
    double x;
    double y;
    double width;
    double height;
} HlRect;

static inline bool hl_rect_contains(HlRect rect, double x, double y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

/* 0xRRGGBBAA */
typedef uint32_t HlColor;

typedef enum {
    HL_COLOR_VIEW,
    HL_COLOR_BAND,
    HL_COLOR_TEXT,
    HL_COLOR_SECONDARY_TEXT,
    HL_COLOR_GRID,
    HL_COLOR_DIVIDER,
    HL_COLOR_BAR,
    HL_COLOR_SELECTION,
    HL_COLOR_SELECTION_TEXT,
    HL_COLOR_SELECTED_ROW,
    HL_COLOR_MATCH,
    HL_COLOR_MATCH_OUTLINE,
    HL_COLOR_KEYWORD, /* also jumps and calls */
    HL_COLOR_TYPE,    /* also loops and their back edges */
    HL_COLOR_FUNCTION,
    HL_COLOR_NUMBER,
    HL_COLOR_STRING,
    HL_COLOR_COMMENT,
    HL_COLOR_HOT,     /* a line or a tick that warns of cost */
    HL_COLOR_RUNNING, /* the states of a thread, unlike any category */
    HL_COLOR_READY,
    HL_COLOR_BLOCKED,
} HlColorRole;

HL_API HlColor hl_canvas_get_color(const HlCanvas *canvas, HlColorRole role);

/* A category's pale colour for boxes that carry text, and its strong one for charts. Any number is
 * valid: past the built-in categories they cycle. */
HL_API HlColor hl_canvas_get_tint(const HlCanvas *canvas, HlCategoryId category);
HL_API HlColor hl_canvas_get_solid(const HlCanvas *canvas, HlCategoryId category);

/* These give a colour that the canvas takes in place of a category. It is no category of a profile.
 * A marker's is that of its field "color", as "#rrggbb", and else the one of its name. */
HL_API HlCategoryId hl_paint_for_name(const char *name);
HL_API HlCategoryId hl_paint_for_marker(const HlMarker *marker);

/* The colour that lies `amount` of the way, 0 to 1, from one to the other. */
HL_API HlColor hl_color_mix(HlColor from, HlColor to, double amount);

HL_API cairo_t *hl_canvas_get_cairo(HlCanvas *canvas);
HL_API void hl_canvas_set_color(HlCanvas *canvas, HlColor color);

/* These snap their edges to device pixels. An outline lies inside its rectangle. */
HL_API void hl_canvas_fill(HlCanvas *canvas, HlRect rect, double radius, HlColor color);
HL_API void hl_canvas_outline(HlCanvas *canvas, HlRect rect, double radius, HlColor color);

/* Confines drawing to `rect` until the matching hl_canvas_pop_clip(). */
HL_API void hl_canvas_push_clip(HlCanvas *canvas, HlRect rect);
HL_API void hl_canvas_pop_clip(HlCanvas *canvas);

typedef enum {
    HL_TEXT_NORMAL = 0,
    HL_TEXT_SMALL = 1, /* boxes and headers */
    HL_TEXT_TINY = 2,  /* rulers and tags */
    HL_TEXT_BOLD = 1 << 2,
    HL_TEXT_RIGHT = 1 << 3,
    HL_TEXT_CENTERED = 1 << 4,
    HL_TEXT_WHOLE = 1 << 5, /* draw nothing rather than cut it, as for a number */
    HL_TEXT_MONO = 1 << 6,
    HL_TEXT_TITLE = 1 << 7,
    HL_TEXT_FIGURE = 1 << 8, /* the largest, for a key number */
    HL_TEXT_SQUEEZED =
        1 << 9, /* draw it narrower rather than cut it, as for the number in a cell */
} HlTextStyle;

HL_API double hl_canvas_measure_text(HlCanvas *canvas, const char *text, HlTextStyle style);

/* Draws one line of plain text, centred in the rectangle's height and cut with "…" to its width.
 * Returns the width drawn. */
HL_API double hl_canvas_draw_text(HlCanvas *canvas, HlRect rect, const char *text,
                                  HlTextStyle style, HlColor color);

/* The category whose colours a marked spot has. */
#define HL_CATEGORY_SPOT_MARK (HL_CATEGORY_FIRST_MARK + 2)

/* A share as a number, flush right, on the colour of its heat. It draws nothing for no part. */
HL_API void hl_canvas_draw_heat(HlCanvas *canvas, HlRect rect, int64_t part, int64_t whole);

/* The same with other text. */
HL_API void hl_canvas_draw_on_heat(HlCanvas *canvas, HlRect rect, int64_t part, int64_t whole,
                                   const char *text);

/* That colour, which under 0.5% is the view's own. */
HL_API HlColor hl_canvas_get_heat(const HlCanvas *canvas, int64_t part, int64_t whole);

typedef enum {
    HL_BOX_INLINED = 1 << 0,
    HL_BOX_UNNAMED = 1 << 1,
    HL_BOX_MATCH = 1 << 2,
    HL_BOX_SELECTED = 1 << 3,
    HL_BOX_RELATED = 1 << 4, /* another call of the selected function */

    /* In a comparison, these take the place of the category's colour. */
    HL_BOX_NOISE = 1 << 5,
    HL_BOX_MORE = 1 << 6,
    HL_BOX_LESS = 1 << 7,
    HL_BOX_BY_10_PERCENT = 1 << 8, /* with one of those two */
    HL_BOX_BY_30_PERCENT = 1 << 9,

    HL_BOX_MINE = 1 << 10, /* the user's code, in a stronger colour */
    HL_BOX_OTHERS =
        1 << 11, /* not the user's: grey, even where it was compiled into their program */
} HlBoxStyle;

HL_API HlBoxStyle hl_box_style_for_difference(const HlDifference *difference);

/* For text and bars: the colour of more or of less, or for noise that of secondary text. */
HL_API HlColor hl_canvas_get_change_color(const HlCanvas *canvas, const HlDifference *difference);

/* Draws a box of a flame graph or the like. Where room is short it drops `value`, then the name's
 * qualifier, then the name's end. `name` and `value` may be NULL. */
HL_API void hl_canvas_draw_box(HlCanvas *canvas, HlRect rect, HlCategoryId category,
                               HlBoxStyle style, const char *name, const char *value);

/* A category's colour as a small square at the rectangle's left. Text follows it this far in. */
#define HL_SWATCH_ROOM 16
HL_API void hl_canvas_draw_swatch(HlCanvas *canvas, HlRect rect, HlCategoryId category);

/* A function in a list: its swatch, its shortened name and its tags. Of `style`, only
 * HL_BOX_MATCH, HL_BOX_SELECTED and those of a comparison count. */
HL_API void hl_canvas_draw_function(HlCanvas *canvas, HlRect rect, const HlFunction *function,
                                    HlBoxStyle style);

G_END_DECLS
