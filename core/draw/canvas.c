/* A canvas's life, and its painters of shapes. */
#include "draw/canvas-private.h"
#include "query/chains.h"

#include <hotloupe/format.h>

enum {
    HATCH_PITCH = 5,
    BOX_RADIUS = 3,
    CHAIN_HEIGHT = 15,
    BOX_INSET = 5,
    BOX_LEAST_LABELLED = 29,
    BOX_VALUE_GAP = 10,
};

HlCanvas *hl_canvas_new(void)
{
    HlCanvas *canvas = g_new0(HlCanvas, 1);
    canvas->scale = 1;
    canvas->font_family = g_strdup("Cantarell, Sans");
    return canvas;
}

void hl_canvas_free(HlCanvas *canvas)
{
    g_clear_pointer(&canvas->layouts, g_hash_table_unref);
    g_clear_pointer(&canvas->short_names, g_hash_table_unref);
    g_clear_pointer(&canvas->hatching, cairo_pattern_destroy);
    g_clear_object(&canvas->text_context);
    g_free(canvas->font_family);
    g_free(canvas);
}

void hl_canvas_set_theme(HlCanvas *canvas, const HlTheme *theme)
{
    canvas->dark = theme->dark;
    canvas->high_contrast = theme->high_contrast;
    if (theme->font_family && !g_str_equal(theme->font_family, canvas->font_family)) {
        g_free(canvas->font_family);
        canvas->font_family = g_strdup(theme->font_family);
        if (canvas->layouts)
            g_hash_table_remove_all(canvas->layouts);
    }
}

void hl_canvas_begin(HlCanvas *canvas, cairo_t *cr, double zoom, double scale)
{
    if (scale != canvas->scale)
        g_clear_pointer(&canvas->hatching, cairo_pattern_destroy);
    canvas->cr = cr;
    canvas->scale = scale;
    cairo_save(cr);
    cairo_scale(cr, zoom, zoom);
    hl_canvas_prepare_text(canvas);
}

void hl_canvas_end(HlCanvas *canvas)
{
    cairo_restore(canvas->cr);
    canvas->cr = NULL;
}

cairo_t *hl_canvas_get_cairo(HlCanvas *canvas)
{
    return canvas->cr;
}

void hl_canvas_set_color(HlCanvas *canvas, HlColor color)
{
    cairo_set_source_rgba(canvas->cr, (color >> 24) / 255.0, (color >> 16 & 0xff) / 255.0,
                          (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0);
}

/* Whatever has a size keeps at least one device pixel. */
static HlRect snap(const HlCanvas *canvas, HlRect rect)
{
    double x = hl_canvas_snap(canvas, rect.x);
    double y = hl_canvas_snap(canvas, rect.y);
    double width = hl_canvas_snap(canvas, rect.x + rect.width) - x;
    double height = hl_canvas_snap(canvas, rect.y + rect.height) - y;
    return (HlRect){x, y, rect.width > 0 ? fmax(width, 1 / canvas->scale) : 0,
                    rect.height > 0 ? fmax(height, 1 / canvas->scale) : 0};
}

static void trace(cairo_t *cr, HlRect rect, double radius)
{
    /* Curves cost ten times what a plain rectangle does, and on a sliver they do not show. */
    if (radius <= 0 || rect.width < 2 * radius || rect.height < 2 * radius) {
        cairo_rectangle(cr, rect.x, rect.y, rect.width, rect.height);
        return;
    }
    /* cairo_arc() would work out these same quarter circles with trigonometry. */
    double control = radius * (1 - 4 * (G_SQRT2 - 1) / 3);
    double left = rect.x;
    double right = rect.x + rect.width;
    double top = rect.y;
    double bottom = rect.y + rect.height;
    cairo_move_to(cr, right - radius, top);
    cairo_curve_to(cr, right - control, top, right, top + control, right, top + radius);
    cairo_line_to(cr, right, bottom - radius);
    cairo_curve_to(cr, right, bottom - control, right - control, bottom, right - radius, bottom);
    cairo_line_to(cr, left + radius, bottom);
    cairo_curve_to(cr, left + control, bottom, left, bottom - control, left, bottom - radius);
    cairo_line_to(cr, left, top + radius);
    cairo_curve_to(cr, left, top + control, left + control, top, left + radius, top);
    cairo_close_path(cr);
}

void hl_canvas_fill(HlCanvas *canvas, HlRect rect, double radius, HlColor color)
{
    hl_canvas_set_color(canvas, color);
    trace(canvas->cr, snap(canvas, rect), radius);
    cairo_fill(canvas->cr);
}

void hl_canvas_outline(HlCanvas *canvas, HlRect rect, double radius, HlColor color)
{
    double line = fmax(hl_canvas_snap(canvas, 1), 1 / canvas->scale);
    rect = snap(canvas, rect);
    if (rect.width <= 2 * line || rect.height <= 2 * line) {
        hl_canvas_fill(canvas, rect, 0, color);
        return;
    }
    hl_canvas_set_color(canvas, color);
    trace(canvas->cr,
          (HlRect){rect.x + line / 2, rect.y + line / 2, rect.width - line, rect.height - line},
          radius - line / 2);
    cairo_set_line_width(canvas->cr, line);
    cairo_stroke(canvas->cr);
}

static cairo_pattern_t *make_hatching(double scale)
{
    int size = (int)lround(HATCH_PITCH * scale);
    cairo_surface_t *tile = cairo_image_surface_create(CAIRO_FORMAT_A8, size, size);
    cairo_t *cr = cairo_create(tile);
    for (int i = 0; i <= 2; i++) {
        cairo_move_to(cr, i * size + size, -size);
        cairo_rel_line_to(cr, -3 * size, 3 * size);
    }
    cairo_set_line_width(cr, scale);
    cairo_stroke(cr);
    cairo_destroy(cr);

    cairo_pattern_t *pattern = cairo_pattern_create_for_surface(tile);
    cairo_surface_destroy(tile);
    cairo_matrix_t matrix;
    cairo_matrix_init_scale(&matrix, scale, scale);
    cairo_pattern_set_matrix(pattern, &matrix);
    cairo_pattern_set_extend(pattern, CAIRO_EXTEND_REPEAT);
    return pattern;
}

void hl_canvas_hatch(HlCanvas *canvas, HlRect rect, HlColor color)
{
    if (!canvas->hatching)
        canvas->hatching = make_hatching(canvas->scale);
    hl_canvas_push_clip(canvas, rect);
    hl_canvas_set_color(canvas, color);
    cairo_mask(canvas->cr, canvas->hatching);
    hl_canvas_pop_clip(canvas);
}

void hl_canvas_push_clip(HlCanvas *canvas, HlRect rect)
{
    cairo_save(canvas->cr);
    trace(canvas->cr, snap(canvas, rect), 0);
    cairo_clip(canvas->cr);
}

void hl_canvas_pop_clip(HlCanvas *canvas)
{
    cairo_restore(canvas->cr);
}

static void label_box(HlCanvas *canvas, HlRect rect, HlBoxStyle style, const char *name,
                      const char *value)
{
    bool selected = style & HL_BOX_SELECTED;
    HlTextStyle font = HL_TEXT_SMALL | (selected ? HL_TEXT_BOLD : 0);
    bool is_grey = (style & HL_BOX_NOISE) && !(style & (HL_BOX_SELECTED | HL_BOX_MATCH));
    HlColor ink =
        hl_canvas_get_color(canvas, selected && !(style & HL_BOX_COMPARED) ? HL_COLOR_SELECTION_TEXT
                                    : is_grey                              ? HL_COLOR_SECONDARY_TEXT
                                                                           : HL_COLOR_TEXT);
    rect.x += BOX_INSET;
    rect.width -= 2 * BOX_INSET;
    if (hl_canvas_measure_text(canvas, name, font) > rect.width)
        name = hl_canvas_shorten(canvas, name);
    double name_width = hl_canvas_measure_text(canvas, name, font);
    if (name_width > rect.width)
        name += hl_name_measure_qualifier(name);
    hl_canvas_draw_text(canvas, rect, name, font, ink);

    rect.x += name_width + BOX_VALUE_GAP;
    rect.width -= name_width + BOX_VALUE_GAP;
    if (value && rect.width > 0)
        hl_canvas_draw_text(canvas, rect, value, HL_TEXT_SMALL | HL_TEXT_RIGHT | HL_TEXT_WHOLE,
                            style & (HL_BOX_SELECTED | HL_BOX_MATCH | HL_BOX_COMPARED)
                                ? ink
                                : hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
}

/* The fill tells the change, so the selection is an outline. */
static void draw_compared_box(HlCanvas *canvas, HlRect rect, HlBoxStyle style)
{
    HlColor text = hl_canvas_get_color(canvas, HL_COLOR_TEXT);
    bool is_match = style & HL_BOX_MATCH;
    hl_canvas_fill(canvas, rect, BOX_RADIUS,
                   is_match ? hl_canvas_get_color(canvas, HL_COLOR_MATCH)
                            : hl_canvas_get_change_fill(canvas, style));
    if (style & (HL_BOX_SELECTED | HL_BOX_RELATED))
        hl_canvas_outline(canvas, rect, BOX_RADIUS, text);
    else if (is_match || canvas->high_contrast)
        hl_canvas_outline(canvas, rect, BOX_RADIUS, hl_canvas_get_change_ink(canvas, style));
    if ((style & HL_BOX_SELECTED) && rect.width > 2)
        hl_canvas_outline(canvas, (HlRect){rect.x + 1, rect.y + 1, rect.width - 2, rect.height - 2},
                          BOX_RADIUS - 1, text);
}

static void draw_plain_box(HlCanvas *canvas, HlRect rect, HlCategoryId category, HlBoxStyle style)
{
    category = hl_category_for_owner(category, style & HL_BOX_OTHERS);
    HlColor view = hl_canvas_get_color(canvas, HL_COLOR_VIEW);
    HlColor fill = hl_canvas_get_box_tint(canvas, category, style);
    HlColor outline = canvas->high_contrast ? hl_canvas_get_solid(canvas, category) : 0;
    bool is_sliver = rect.width < 2 * BOX_RADIUS;
    if (style & HL_BOX_SELECTED) {
        fill = hl_canvas_get_color(canvas, HL_COLOR_SELECTION);
        outline = 0;
    } else if (style & HL_BOX_MATCH) {
        fill = hl_canvas_get_color(canvas, HL_COLOR_MATCH);
        outline = hl_canvas_get_color(canvas, HL_COLOR_MATCH_OUTLINE);
    } else if (style & HL_BOX_RELATED) {
        fill = hl_canvas_get_color(canvas, HL_COLOR_SELECTED_ROW);
        outline = hl_canvas_get_color(canvas, HL_COLOR_SELECTION);
    } else if ((style & HL_BOX_INLINED) && !is_sliver) {
        fill = hl_color_mix(view, fill, style & HL_BOX_MINE ? 0.75 : 0.3);
        outline = hl_canvas_get_solid(canvas, category);
    }
    hl_canvas_fill(canvas, rect, BOX_RADIUS, fill);
    if ((style & HL_BOX_UNNAMED) && !(style & HL_BOX_SELECTED) && !is_sliver)
        hl_canvas_hatch(canvas, (HlRect){rect.x + 1, rect.y + 1, rect.width - 2, rect.height - 2},
                        hl_color_mix(fill, hl_canvas_get_solid(canvas, category), 0.5));
    if (outline)
        hl_canvas_outline(canvas, rect, BOX_RADIUS, outline);
}

void hl_canvas_draw_box(HlCanvas *canvas, HlRect rect, HlCategoryId category, HlBoxStyle style,
                        const char *name, const char *value)
{
    if (style & HL_BOX_COMPARED)
        draw_compared_box(canvas, rect, style);
    else
        draw_plain_box(canvas, rect, category, style);
    if (name && rect.width >= BOX_LEAST_LABELLED)
        label_box(canvas, rect, style, name, value);
}

void hl_canvas_draw_chain(HlCanvas *canvas, HlRect rect, const HlSnapshot *snapshot,
                          const GArray *functions, HlBoxStyle style, const char *value)
{
    HlColor dim = hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT);
    HlRect strip = {rect.x, rect.y + (rect.height - CHAIN_HEIGHT) / 2, rect.width, CHAIN_HEIGHT};
    hl_canvas_fill(canvas, strip, CHAIN_HEIGHT / 2.0,
                   style & (HL_BOX_MORE | HL_BOX_LESS)
                       ? hl_canvas_get_change_fill(canvas, style)
                       : hl_canvas_get_color(canvas, HL_COLOR_GRID));
    if (canvas->high_contrast)
        hl_canvas_outline(canvas, strip, CHAIN_HEIGHT / 2.0, dim);
    if (rect.width < BOX_LEAST_LABELLED)
        return;
    strip.x += BOX_INSET + 1;
    strip.width -= 2 * (BOX_INSET + 1);
    g_autofree char *whole = hl_chain_dup_title(snapshot, functions, true);
    double width = hl_canvas_measure_text(canvas, whole, HL_TEXT_TINY);
    g_autofree char *title = width > strip.width ? hl_chain_dup_title(snapshot, functions, false)
                                                 : g_steal_pointer(&whole);
    HlColor ink =
        style & (HL_BOX_MORE | HL_BOX_LESS) ? hl_canvas_get_color(canvas, HL_COLOR_TEXT) : dim;
    hl_canvas_draw_text(canvas, strip, title, HL_TEXT_TINY, ink);
    strip.x += width + BOX_VALUE_GAP;
    strip.width -= width + BOX_VALUE_GAP;
    if (value && strip.width > 0)
        hl_canvas_draw_text(canvas, strip, value, HL_TEXT_TINY | HL_TEXT_RIGHT | HL_TEXT_WHOLE,
                            ink);
}
