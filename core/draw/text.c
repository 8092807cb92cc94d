/* Draws text. Shaping is what costs, so each string is shaped once and kept. To cut one short, its
 * first glyphs are drawn and then an ellipsis, which needs no new shaping while boxes resize. */
#include "draw/canvas-private.h"

#include <hotloupe/format.h>
#include <string.h>

enum {
    MAX_CACHED = 8192,
    MAX_SHAPED_BYTES = 600, /* more than fits across any screen */
    LEAST_GLYPHS = 2,       /* before an ellipsis; fewer say nothing */
    FONT_STYLES =
        HL_TEXT_MONO | HL_TEXT_SMALL | HL_TEXT_TINY | HL_TEXT_BOLD | HL_TEXT_TITLE | HL_TEXT_FIGURE,
};

/* Of a width, what wrapping fills. Hinting may widen a line on another scale. */
#define WRAP_SHARE 0.97

typedef struct {
    PangoLayout *layout;
    double width;
    double baseline; /* below the middle of a line of this font */
} Shaped;

static void shaped_free(void *data)
{
    g_object_unref(((Shaped *)data)->layout);
    g_free(data);
}

void hl_canvas_prepare_text(HlCanvas *canvas)
{
    if (!canvas->text_context) {
        canvas->text_context = pango_font_map_create_context(pango_cairo_font_map_get_default());
        canvas->layouts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, shaped_free);
        canvas->short_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        cairo_font_options_t *options = cairo_font_options_create();
        cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
        cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
        pango_cairo_context_set_font_options(canvas->text_context, options);
        cairo_font_options_destroy(options);
    }
    guint serial = pango_context_get_serial(canvas->text_context);
    pango_cairo_update_context(canvas->cr, canvas->text_context);
    if (serial != pango_context_get_serial(canvas->text_context) ||
        g_hash_table_size(canvas->layouts) > MAX_CACHED) {
        g_hash_table_remove_all(canvas->layouts);
        g_hash_table_remove_all(canvas->short_names);
    }
}

const char *hl_canvas_shorten(HlCanvas *canvas, const char *name)
{
    char *shortened = g_hash_table_lookup(canvas->short_names, name);
    if (!shortened) {
        shortened = hl_name_shorten(name);
        g_hash_table_insert(canvas->short_names, g_strdup(name), shortened);
    }
    return shortened;
}

static double get_font_size(HlTextStyle style)
{
    if (style & (HL_TEXT_TITLE | HL_TEXT_FIGURE))
        return style & HL_TEXT_FIGURE ? 20 : 15;
    return style & HL_TEXT_TINY ? 11 : style & HL_TEXT_SMALL ? 12 : 13;
}

static PangoLayout *layout_new(const HlCanvas *canvas, PangoContext *context, const char *text,
                               HlTextStyle style)
{
    PangoLayout *layout = pango_layout_new(context);
    g_autoptr(PangoFontDescription) font = pango_font_description_new();
    pango_font_description_set_family(font,
                                      style & HL_TEXT_MONO ? "Monospace" : canvas->font_family);
    pango_font_description_set_absolute_size(font, get_font_size(style) * PANGO_SCALE);
    pango_font_description_set_weight(font, style & HL_TEXT_BOLD ? PANGO_WEIGHT_BOLD
                                                                 : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(layout, font);

    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(
        attributes, pango_attr_font_features_new(style & HL_TEXT_MONO ? "liga 0, calt 0" : "tnum"));
    pango_layout_set_attributes(layout, attributes);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    pango_layout_set_text(layout, valid, -1);
    return layout;
}

static const Shaped *shape(HlCanvas *canvas, const char *text, HlTextStyle style)
{
    char key[MAX_SHAPED_BYTES];
    key[0] = (char)('0' + (style & FONT_STYLES) % 64);
    key[1] = (char)('0' + (style & FONT_STYLES) / 64);
    g_strlcpy(key + 2, text, sizeof key - 2);
    Shaped *shaped = g_hash_table_lookup(canvas->layouts, key);
    if (shaped)
        return shaped;

    shaped = g_new(Shaped, 1);
    g_hash_table_insert(canvas->layouts, g_strdup(key), shaped);
    shaped->layout = layout_new(canvas, canvas->text_context, key + 2, style);
    pango_layout_set_single_paragraph_mode(shaped->layout, TRUE);
    pango_layout_set_auto_dir(shaped->layout, FALSE);
    int width = 0;
    pango_layout_get_size(shaped->layout, &width, NULL);
    shaped->width = pango_units_to_double(width);
    /* Half a capital's height, so that fallback fonts do not move the line. */
    shaped->baseline = get_font_size(style) * 0.36;
    return shaped;
}

double hl_canvas_measure_text(HlCanvas *canvas, const char *text, HlTextStyle style)
{
    return shape(canvas, text, style)->width;
}

/* Goes through the glyphs that fit in `room`, and draws them unless `cr` is NULL. */
static double walk_glyphs(const Shaped *shaped, double room, cairo_t *cr, double x, double y,
                          int *count)
{
    double used = 0;
    *count = 0;
    for (GSList *run = pango_layout_get_line_readonly(shaped->layout, 0)->runs; run;
         run = run->next) {
        const PangoGlyphItem *item = run->data;
        PangoGlyphString part = *item->glyphs;
        double start = used;
        for (part.num_glyphs = 0; part.num_glyphs < item->glyphs->num_glyphs; part.num_glyphs++) {
            double advance = pango_units_to_double(part.glyphs[part.num_glyphs].geometry.width);
            if (used + advance > room)
                break;
            used += advance;
        }
        if (cr && part.num_glyphs > 0) {
            cairo_move_to(cr, x + start, y);
            pango_cairo_show_glyph_string(cr, item->item->analysis.font, &part);
        }
        *count += part.num_glyphs;
        if (part.num_glyphs < item->glyphs->num_glyphs)
            break;
    }
    return used;
}

double hl_canvas_draw_text(HlCanvas *canvas, HlRect rect, const char *text, HlTextStyle style,
                           HlColor color)
{
    const Shaped *shaped = shape(canvas, text, style);
    if ((style & HL_TEXT_SQUEEZED) && shaped->width > rect.width && rect.width >= 1) {
        cairo_save(canvas->cr);
        cairo_translate(canvas->cr, rect.x,
                        hl_canvas_snap(canvas, rect.y + rect.height / 2 + shaped->baseline));
        cairo_scale(canvas->cr, rect.width / shaped->width, 1);
        hl_canvas_set_color(canvas, color);
        walk_glyphs(shaped, G_MAXDOUBLE, canvas->cr, 0, 0, &(int){0});
        cairo_new_path(canvas->cr);
        cairo_restore(canvas->cr);
        return rect.width;
    }
    const Shaped *ellipsis = shaped->width > rect.width + 0.01 ? shape(canvas, "…", style) : NULL;
    double room = ellipsis ? rect.width - ellipsis->width : G_MAXDOUBLE;
    int count = 0;
    double width =
        ellipsis ? walk_glyphs(shaped, room, NULL, 0, 0, &count) + ellipsis->width : shaped->width;
    if (ellipsis && (count < LEAST_GLYPHS || (style & HL_TEXT_WHOLE)))
        return 0;

    double slack = style & HL_TEXT_RIGHT      ? rect.width - width
                   : style & HL_TEXT_CENTERED ? (rect.width - width) / 2
                                              : 0;
    double x = hl_canvas_snap(canvas, rect.x + slack);
    double y = hl_canvas_snap(canvas, rect.y + rect.height / 2 + shaped->baseline);
    hl_canvas_set_color(canvas, color);
    x += walk_glyphs(shaped, room, canvas->cr, x, y, &count);
    if (ellipsis)
        walk_glyphs(ellipsis, G_MAXDOUBLE, canvas->cr, x, y, &count);
    cairo_new_path(canvas->cr);
    return width;
}

/* In a context of its own, so that the breaks do not depend on where the text was last drawn. */
GStrv hl_canvas_wrap_text(const HlCanvas *canvas, const char *text, HlTextStyle style, double width)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    g_autoptr(PangoLayout) layout = layout_new(canvas, context, text, style);
    g_object_unref(context);
    pango_layout_set_width(layout, pango_units_from_double(fmax(width * WRAP_SHARE, 1)));
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (GSList *at = pango_layout_get_lines_readonly(layout); at; at = at->next) {
        const PangoLayoutLine *line = at->data;
        g_autofree char *part =
            g_strndup(pango_layout_get_text(layout) + line->start_index, (size_t)line->length);
        g_strv_builder_add(lines, g_strchomp(part));
    }
    return g_strv_builder_end(lines);
}

double hl_canvas_draw_paragraph(HlCanvas *canvas, HlRect rect, const char *text, HlTextStyle style,
                                HlColor color)
{
    g_auto(GStrv) lines = hl_canvas_wrap_text(canvas, text, style, rect.width);
    HlRect row = {rect.x, rect.y, rect.width, ceil(get_font_size(style) * 1.35)};
    for (char **line = lines; *line; line++) {
        hl_canvas_draw_text(canvas, row, *line, style | HL_TEXT_CENTERED | HL_TEXT_SQUEEZED, color);
        row.y += row.height;
    }
    return row.y - rect.y;
}
