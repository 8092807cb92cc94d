/* Draws a time axis: its grid, its ruler and the selected range. */
#include "view/time-axis-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>
#include <math.h>

enum {
    PADDING = 12,
    LEAST_TICK_GAP = 96,
};

typedef struct {
    const HlTimeAxis *self;
    HlCanvas *canvas;
    const HlViewport *viewport;
} Pen;

static HlColor color(const Pen *pen, HlColorRole role)
{
    return hl_canvas_get_color(pen->canvas, role);
}

static void fill(const Pen *pen, HlRect rect, HlColorRole role)
{
    hl_canvas_fill(pen->canvas, rect, 0, color(pen, role));
}

/* The selected range's place, cut to the axis; no width if it is out of sight. */
static HlRect get_range_rect(const Pen *pen, double y, double height)
{
    HlTimeRange range = hl_analysis_get_selected_range(pen->self->analysis);
    double left = fmax(hl_time_axis_get_x(pen->self, range.start_ns), HL_AXIS_LEFT);
    double right = fmin(hl_time_axis_get_x(pen->self, range.end_ns),
                        HL_AXIS_LEFT + hl_time_axis_get_width(pen->self));
    return (HlRect){left, y, right > left ? fmax(right - left, 1) : 0, height};
}

/* The smallest of 1, 2, 5, 10, 20, ... nanoseconds that keeps the ticks apart. */
static int64_t choose_tick_step(const Pen *pen)
{
    HlTimeRange visible = hl_analysis_get_visible_time(pen->self->analysis);
    double least = (double)(visible.end_ns - visible.start_ns) * LEAST_TICK_GAP /
                   hl_time_axis_get_width(pen->self);
    double power = pow(10, floor(log10(CLAMP(least, 1, 1e17))));
    return (int64_t)(power * (least <= power       ? 1
                              : least <= 2 * power ? 2
                              : least <= 5 * power ? 5
                                                   : 10));
}

/* Draws a line at each tick from `y` down, and if `labelled`, its time. */
static void draw_ticks(const Pen *pen, double y, double height, bool labelled)
{
    HlTimeRange visible = hl_analysis_get_visible_time(pen->self->analysis);
    int64_t step = choose_tick_step(pen);
    for (int64_t tick = visible.start_ns / step; tick <= visible.end_ns / step; tick++) {
        double x = hl_time_axis_get_x(pen->self, tick * step);
        if (x < HL_AXIS_LEFT)
            continue;
        fill(pen, (HlRect){x, y, 1, height}, labelled ? HL_COLOR_BAR : HL_COLOR_GRID);
        if (labelled)
            hl_canvas_draw_text(
                pen->canvas, (HlRect){x + 5, 0, pen->viewport->width - x - 5, HL_AXIS_RULER_HEIGHT},
                hl_format_time(tick * step, step).text, HL_TEXT_TINY | HL_TEXT_WHOLE,
                color(pen, HL_COLOR_SECONDARY_TEXT));
    }
}

/* The range's edges, and its tab in the ruler, which grows past a narrow range to fit its words.
 * Returns the place of its button. */
static HlRect draw_range(const Pen *pen)
{
    HlCanvas *canvas = pen->canvas;
    HlTimeRange range = hl_analysis_get_selected_range(pen->self->analysis);
    HlRect rect = get_range_rect(pen, 0, pen->viewport->height);
    if (rect.width == 0)
        return (HlRect){0};
    fill(pen, (HlRect){rect.x, 0, 1, rect.height}, HL_COLOR_SELECTION);
    fill(pen, (HlRect){rect.x + rect.width - 1, 0, 1, rect.height}, HL_COLOR_SELECTION);

    g_autofree char *length =
        g_strdup_printf(_("%s selected"),
                        hl_format_weight(HL_UNIT_NANOSECONDS, range.end_ns - range.start_ns).text);
    double button_width =
        hl_canvas_measure_text(canvas, _("Filter"), HL_TEXT_SMALL | HL_TEXT_BOLD) + 18;
    HlRect tab = {
        rect.x, 0,
        fmax(rect.width, hl_canvas_measure_text(canvas, length, HL_TEXT_SMALL) + 16 + button_width),
        HL_AXIS_RULER_HEIGHT};
    tab.x = fmin(tab.x, HL_AXIS_LEFT + hl_time_axis_get_width(pen->self) - tab.width);
    HlRect button =
        (HlRect){tab.x + tab.width - button_width, 0, button_width, HL_AXIS_RULER_HEIGHT};
    HlColor ink = color(pen, HL_COLOR_SELECTION_TEXT);
    fill(pen, tab, HL_COLOR_SELECTION);
    hl_canvas_draw_text(canvas, (HlRect){tab.x + 8, 0, tab.width, HL_AXIS_RULER_HEIGHT}, length,
                        HL_TEXT_SMALL, ink);
    hl_canvas_fill(canvas, (HlRect){button.x, 5, 1, HL_AXIS_RULER_HEIGHT - 10}, 0,
                   hl_color_mix(ink, color(pen, HL_COLOR_SELECTION), 0.4));
    hl_canvas_draw_text(canvas, button, _("Filter"),
                        HL_TEXT_SMALL | HL_TEXT_BOLD | HL_TEXT_CENTERED, ink);
    return button;
}

void hl_time_axis_draw_backdrop(const HlTimeAxis *axis, HlCanvas *canvas, double y, double height)
{
    Pen pen = {axis, canvas, hl_view_get_viewport(axis->view)};
    fill(&pen, (HlRect){0, y, pen.viewport->width, height}, HL_COLOR_VIEW);
    fill(&pen, get_range_rect(&pen, y, height), HL_COLOR_SELECTED_ROW);
    draw_ticks(&pen, y, height, false);
}

void hl_time_axis_draw_ruler(HlTimeAxis *axis, HlCanvas *canvas, const char *title,
                             const char *subtitle)
{
    Pen pen = {axis, canvas, hl_view_get_viewport(axis->view)};
    HlRect titles = {PADDING, 0, HL_AXIS_LEFT - PADDING - 8, HL_AXIS_RULER_HEIGHT};
    HlColor ink = color(&pen, HL_COLOR_SECONDARY_TEXT);
    fill(&pen, (HlRect){0, 0, pen.viewport->width, titles.height}, HL_COLOR_VIEW);
    double used = hl_canvas_draw_text(canvas, titles, title, HL_TEXT_SMALL, ink) + 8;
    hl_canvas_draw_text(canvas, (HlRect){titles.x + used, 0, titles.width - used, titles.height},
                        subtitle, HL_TEXT_SMALL | HL_TEXT_RIGHT, ink);
    draw_ticks(&pen, titles.height - 8, 8, true);
    fill(&pen, (HlRect){0, titles.height - 1, pen.viewport->width, 1}, HL_COLOR_DIVIDER);
    fill(&pen, (HlRect){HL_AXIS_LEFT - 1, 0, 1, pen.viewport->height}, HL_COLOR_DIVIDER);
    axis->filter_button = draw_range(&pen);
}
