/* The inside of a canvas. A view keeps one for its whole life, for the sake of the text cache. */
#pragma once

#include <hotloupe-host/view.h>
#include <math.h>
#include <pango/pangocairo.h>

struct HlCanvas {
    cairo_t *cr;  /* between begin and end */
    double scale; /* device pixels in one unit */
    bool dark;
    bool high_contrast;
    char *font_family;

    PangoContext *text_context;
    GHashTable *layouts;     /* style and text -> its shaped line */
    GHashTable *short_names; /* a function's name -> its shortened form */
    cairo_pattern_t *hatching;
};

HlCanvas *hl_canvas_new(void);
void hl_canvas_free(HlCanvas *canvas);
void hl_canvas_set_theme(HlCanvas *canvas, const HlTheme *theme);

/* Draws on `cr` until the end. One unit is `zoom` of cr's, and `scale` device pixels. */
void hl_canvas_begin(HlCanvas *canvas, cairo_t *cr, double zoom, double scale);
void hl_canvas_end(HlCanvas *canvas);

static inline double hl_canvas_snap(const HlCanvas *canvas, double position)
{
    return floor(position * canvas->scale + 0.5) / canvas->scale;
}

void hl_canvas_prepare_text(HlCanvas *canvas);

/* hl_name_shorten(), remembered. It lasts until the canvas's next begin. */
const char *hl_canvas_shorten(HlCanvas *canvas, const char *name);

GStrv hl_canvas_wrap_text(const HlCanvas *canvas, const char *text, HlTextStyle style,
                          double width);

/* Wrapped text, centred across the rectangle, from its top down. Returns its height. */
double hl_canvas_draw_paragraph(HlCanvas *canvas, HlRect rect, const char *text, HlTextStyle style,
                                HlColor color);

/* The category whose colours code has: the program's own are for the user's code alone. */
HlCategoryId hl_category_for_owner(HlCategoryId category, bool is_of_others);

/* The category's tint, or for HL_BOX_MINE a stronger one. */
HlColor hl_canvas_get_box_tint(const HlCanvas *canvas, HlCategoryId category, HlBoxStyle style);

#define HL_BOX_COMPARED (HL_BOX_NOISE | HL_BOX_MORE | HL_BOX_LESS)

/* For a style that has one of those. */
HlColor hl_canvas_get_change_fill(const HlCanvas *canvas, HlBoxStyle style);
HlColor hl_canvas_get_change_ink(const HlCanvas *canvas, HlBoxStyle style);

void hl_canvas_hatch(HlCanvas *canvas, HlRect rect, HlColor color);
