/* Draws a view, its message and its legend, for a window or into a file. */
#include "view/view-private.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

enum {
    MESSAGE_WIDTH = 520,
    SWATCH = 10,
    SAMPLE_WIDTH = 14,
    LEGEND_GAP = 14,
    LEGEND_LABEL_GAP = 5,
};

void hl_view_explain_emptiness(HlView *view)
{
    const HlSnapshot *snapshot = hl_view_get_snapshot(view);
    const HlStep *step = hl_snapshot_find_emptying_step(snapshot);
    if (step) {
        g_autofree char *name = hl_step_describe(step, hl_snapshot_get_profile(snapshot));
        g_autofree char *advice = g_strdup_printf(
            _("The step “%s” removed the last of them. Switch it off, or undo it."), name);
        hl_view_set_message(view, _("The filter leaves no samples"), advice);
    } else if (hl_snapshot_get_samples(snapshot)->total_weight > 0) {
        hl_view_set_message(view, _("No samples here"),
                            _("Select a wider time range, or change this view’s options."));
    } else {
        hl_view_set_message(view, _("No samples"),
                            hl_profile_advise_on_no_samples(hl_snapshot_get_profile(snapshot)));
    }
}

/* Returns where they end. */
static double draw_words(HlView *view, const char *title, const char *advice)
{
    HlCanvas *canvas = view->canvas;
    double width = fmin(view->viewport.width - 24, MESSAGE_WIDTH);
    HlRect rect = {(view->viewport.width - width) / 2, fmax(view->viewport.height / 2 - 26, 4),
                   width, 0};
    rect.y += 6 + hl_canvas_draw_paragraph(canvas, rect, title, HL_TEXT_BOLD,
                                           hl_canvas_get_color(canvas, HL_COLOR_TEXT));
    if (advice)
        rect.y += hl_canvas_draw_paragraph(canvas, rect, advice, HL_TEXT_NORMAL,
                                           hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
    return rect.y;
}

static void draw_message(HlView *view)
{
    HlCanvas *canvas = view->canvas;
    double bottom = draw_words(view, view->message_title, view->message_advice);
    if (!view->button_label)
        return;
    double width = hl_canvas_measure_text(canvas, view->button_label, HL_TEXT_BOLD) + 36;
    HlRect button = view->button =
        (HlRect){round((view->viewport.width - width) / 2), round(bottom) + 14, width, 30};
    hl_canvas_fill(canvas, button, 15, hl_canvas_get_color(canvas, HL_COLOR_SELECTION));
    hl_canvas_draw_text(canvas, button, view->button_label, HL_TEXT_BOLD | HL_TEXT_CENTERED,
                        hl_canvas_get_color(canvas, HL_COLOR_SELECTION_TEXT));
    if (view->viewport.focused)
        hl_canvas_outline(canvas, (HlRect){button.x - 3, button.y - 3, width + 6, 36}, 18,
                          hl_canvas_get_color(canvas, HL_COLOR_SELECTION));
}

static void draw_content(HlView *view)
{
    HL_INSIDE(view->component->suspect);
    if (view->message_title)
        draw_message(view);
    else if (view->started)
        view->type->draw(view->state, view->canvas);
}

static void draw_failure(HlView *view)
{
    g_autofree char *cause =
        g_strdup_printf(_("The plugin “%s” made an error while drawing: %s."),
                        hl_plugin_translate(view->component->plugin, view->component->plugin->name),
                        cairo_status_to_string(view->draw_status));
    draw_words(view, _("This view could not be drawn"), cause);
}

static void paint(HlView *view, cairo_t *cr, void (*draw)(HlView *view))
{
    HlCanvas *canvas = view->canvas;
    HlRect all = {0, 0, view->viewport.width, view->viewport.height};
    hl_canvas_begin(canvas, cr, view->zoom, view->viewport.scale);
    hl_canvas_push_clip(canvas, all);
    hl_canvas_fill(canvas, all, 0, hl_canvas_get_color(canvas, HL_COLOR_VIEW));
    draw(view);
    hl_canvas_pop_clip(canvas);
    hl_canvas_end(canvas);
}

/* With a context of its own, and notes whether that or the surface is left in error. */
static void paint_onto(HlView *view, cairo_surface_t *surface)
{
    cairo_t *own = cairo_create(surface);
    paint(view, own, draw_content);
    view->draw_status = cairo_status(own);
    cairo_destroy(own);
    if (!view->draw_status) {
        /* Using the surface is the only way to learn that the view has finished it. */
        own = cairo_create(surface);
        view->draw_status = cairo_status(own);
        cairo_destroy(own);
    }
    if (view->draw_status)
        g_clear_pointer(&view->canvas->hatching, cairo_pattern_destroy);
}

/* An error sticks to a context or a surface for good, so a third party gets its own of both. */
static void paint_apart(HlView *view, cairo_t *cr)
{
    cairo_surface_t *surface =
        cairo_surface_create_similar(cairo_get_target(cr), CAIRO_CONTENT_COLOR_ALPHA,
                                     (int)ceil(view->width), (int)ceil(view->height));
    paint_onto(view, surface);
    if (view->draw_status) {
        paint(view, cr, draw_failure);
    } else {
        cairo_save(cr);
        cairo_set_source_surface(cr, surface, 0, 0);
        cairo_paint(cr);
        cairo_restore(cr);
    }
    cairo_surface_destroy(surface);
}

void hl_view_draw(HlView *view, cairo_t *cr)
{
    if (view->component->suspect && view->component->view->draw) {
        paint_apart(view, cr);
    } else {
        paint(view, cr, draw_content);
        view->draw_status = cairo_status(cr);
    }
}

cairo_status_t hl_view_get_draw_status(HlView *view)
{
    return view->draw_status;
}

HlColor hl_view_get_color(HlView *view, HlColorRole role)
{
    return hl_canvas_get_color(view->canvas, role);
}

static double measure_entry(HlCanvas *canvas, const HlLegendEntry *entry)
{
    return SAMPLE_WIDTH + LEGEND_LABEL_GAP +
           hl_canvas_measure_text(canvas, entry->label, HL_TEXT_SMALL) + LEGEND_GAP;
}

void hl_view_draw_legend(HlView *view, cairo_t *cr, double width, double height)
{
    HlCanvas *canvas = view->legend_canvas;
    const HlLegendEntry *entries = (const void *)view->legend->data;
    hl_canvas_begin(canvas, cr, view->zoom, view->viewport.scale);
    height /= view->zoom;
    double x = width / view->zoom;
    guint count = 0;
    while (!view->message_title && count < view->legend->len &&
           measure_entry(canvas, &entries[count]) <= x)
        x -= measure_entry(canvas, &entries[count++]);

    for (guint i = 0; i < count; i++) {
        const HlLegendEntry *entry = &entries[i];
        HlRect swatch = {x + SAMPLE_WIDTH - SWATCH, (height - SWATCH) / 2, SWATCH, SWATCH};
        if (entry->style & ~HL_BOX_SELECTED)
            swatch = (HlRect){x, swatch.y - 1, SAMPLE_WIDTH, SWATCH + 2};
        if (entry->style)
            hl_canvas_draw_box(canvas, swatch, entry->category, entry->style, NULL, NULL);
        else
            hl_canvas_fill(canvas, swatch, 2,
                           entry->category == HL_NONE
                               ? hl_canvas_get_color(canvas, entry->color)
                               : hl_canvas_get_solid(canvas, entry->category));
        hl_canvas_draw_text(canvas, (HlRect){x + SAMPLE_WIDTH + LEGEND_LABEL_GAP, 0, width, height},
                            entry->label, HL_TEXT_SMALL,
                            hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
        x += measure_entry(canvas, entry);
    }
    hl_canvas_end(canvas);
}

void hl_view_settle(HlView *view)
{
    while (hl_view_is_busy(view))
        g_main_context_iteration(g_main_context_get_thread_default(), TRUE);
}

/* --- Files --- */

struct HlPicture {
    cairo_surface_t *recording;
    double width;
    double height;
    double device_scale;
    cairo_status_t status;
};

HlPicture *hl_view_take_picture(HlView *view)
{
    cairo_rectangle_t extents = {0, 0, view->width, view->height};
    HlPicture picture = {cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, &extents),
                         view->width, view->height, view->device_scale};
    bool is_focused = view->viewport.focused;
    view->viewport.focused = false;
    paint_onto(view, picture.recording);
    picture.status = view->draw_status;
    view->viewport.focused = is_focused;
    return g_memdup2(&picture, sizeof picture);
}

void hl_picture_free(HlPicture *picture)
{
    /* After an SVG, cairo 1.16 keeps a reference for good. This frees all but the shell. */
    cairo_surface_finish(picture->recording);
    cairo_surface_destroy(picture->recording);
    g_free(picture);
}

typedef struct {
    GOutputStream *stream;
    GError *error;
} Sink;

static cairo_status_t write_to_sink(void *data, const unsigned char *bytes, unsigned length)
{
    Sink *sink = data;
    bool written = !sink->error &&
                   g_output_stream_write_all(sink->stream, bytes, length, NULL, NULL, &sink->error);
    return written ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

bool hl_picture_write(HlPicture *picture, const char *format, GOutputStream *stream, GError **error)
{
    Sink sink = {stream, NULL};
    bool is_png = g_str_equal(format, "png");
    double scale = is_png ? picture->device_scale : 1;
    double width = picture->width * scale;
    double height = picture->height * scale;
    cairo_surface_t *surface = NULL;
    if (is_png)
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width, (int)height);
    else if (g_str_equal(format, "svg"))
        surface = cairo_svg_surface_create_for_stream(write_to_sink, &sink, width, height);
    else
        surface = cairo_pdf_surface_create_for_stream(write_to_sink, &sink, width, height);

    cairo_t *cr = cairo_create(surface);
    cairo_scale(cr, scale, scale);
    cairo_set_source_surface(cr, picture->recording, 0, 0);
    cairo_paint(cr);
    cairo_status_t status = picture->status ? picture->status : cairo_status(cr);
    cairo_destroy(cr);
    if (status == CAIRO_STATUS_SUCCESS && is_png)
        status = cairo_surface_write_to_png_stream(surface, write_to_sink, &sink);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);

    if (sink.error)
        g_propagate_error(error, sink.error);
    else if (status != CAIRO_STATUS_SUCCESS)
        g_set_error(error, HL_ERROR, HL_ERROR_PLUGIN, _("The view could not be drawn: %s."),
                    cairo_status_to_string(status));
    return !sink.error && status == CAIRO_STATUS_SUCCESS;
}
