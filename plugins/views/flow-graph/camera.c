/* Zooms and pans. One step in from 1 is the detailed drawing at its own size. */
#include "flow-graph.h"

#include <math.h>

#define MOST_ZOOM 2.5
#define READABLE_ZOOM 0.8
#define LEAST_ZOOM 0.001

enum {
    REVEAL_MARGIN = 12
};

static bool is_detailed(const FlowGraph *self)
{
    return self->zoom > 1.01;
}

const Drawing *camera_get_drawing(const FlowGraph *self)
{
    return is_detailed(self) ? &self->page.layout->detailed : &self->page.layout->brief;
}

double camera_get_scale(const FlowGraph *self)
{
    return is_detailed(self) ? self->zoom / ZOOM_STEP : self->zoom;
}

Point camera_find_point(const FlowGraph *self, double x, double y)
{
    double scale = camera_get_scale(self);
    return (Point){(x + self->scroll_x) / scale,
                   (y + hl_view_get_viewport(self->view)->scroll_y) / scale};
}

HlRect camera_place_rect(const FlowGraph *self, HlRect rect)
{
    double scale = camera_get_scale(self);
    return (HlRect){rect.x * scale - self->scroll_x,
                    rect.y * scale - hl_view_get_viewport(self->view)->scroll_y, rect.width * scale,
                    rect.height * scale};
}

/* Shows a point of the drawing at a place in the viewport, as nearly as its edges allow. A narrow
 * drawing stands in the middle. */
static void pin(FlowGraph *self, Point point, double x, double y)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    const Drawing *drawing = camera_get_drawing(self);
    double scale = camera_get_scale(self);
    double overhang = drawing->width * scale - viewport->width;
    self->scroll_x = overhang < 0 ? overhang / 2 : CLAMP(point.x * scale - x, 0, overhang);
    self->scroll_x = round(self->scroll_x * viewport->scale) / viewport->scale;
    /* A graph that just fits comes to the height of the viewport, give or take rounding. */
    hl_view_set_content_height(self->view, floor(drawing->height * scale + 1e-6), 0);
    hl_view_scroll_to(self->view, point.y * scale - y);
}

void camera_pan(FlowGraph *self, double dx, double dy)
{
    pin(self, camera_find_point(self, dx, dy), 0, 0);
}

/* The same place in the other drawing, whose rows have other heights. */
static Point translate(const Layout *layout, const Drawing *from, const Drawing *to, Point point)
{
    uint32_t i = 0;
    while (i < 2 * layout->n_rows && from->levels[i + 1] <= point.y)
        i++;
    double share = (point.y - from->levels[i]) / fmax(from->levels[i + 1] - from->levels[i], 1);
    return (Point){point.x * to->width / from->width,
                   to->levels[i] + share * (to->levels[i + 1] - to->levels[i])};
}

static double get_fitting_zoom(const FlowGraph *self)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    const Drawing *drawing = &self->page.layout->brief;
    double zoom = fmin(viewport->width / drawing->width, viewport->height / drawing->height);
    return CLAMP(zoom, LEAST_ZOOM, 1);
}

void camera_zoom(FlowGraph *self, double zoom, double x, double y)
{
    const Drawing *before = camera_get_drawing(self);
    Point point = camera_find_point(self, x, y);
    /* Steps stop at 1, where text is sharp. */
    if ((self->zoom < 1 && zoom > 1) || (self->zoom > 1 && zoom < 1) || fabs(zoom - 1) < 1e-6)
        zoom = 1;
    self->zoom = fmin(fmax(zoom, get_fitting_zoom(self)), MOST_ZOOM);
    self->is_fitted = false;
    if (before != camera_get_drawing(self))
        point = translate(self->page.layout, before, camera_get_drawing(self), point);
    pin(self, point, x, y);
}

void camera_fit(FlowGraph *self)
{
    self->is_fitted = true;
    camera_update(self);
}

static double get_starting_zoom(const FlowGraph *self)
{
    double zoom = self->start_width / self->page.layout->brief.width;
    return zoom < READABLE_ZOOM ? 1 : fmin(zoom, 1);
}

/* A zoom that the user has not chosen follows the width. */
void camera_update(FlowGraph *self)
{
    if (self->is_fitted)
        self->zoom = get_fitting_zoom(self);
    else if (self->start_width != hl_view_get_viewport(self->view)->width &&
             self->zoom == get_starting_zoom(self))
        camera_start(self);
    camera_pan(self, 0, 0);
}

/* The cursor's box, or if that is too tall to show, the line of its hottest instruction. */
static HlRect get_target(const FlowGraph *self)
{
    HlRect box = camera_get_drawing(self)->boxes[self->cursor];
    if (box.height > BOX_HEIGHT &&
        box.height * camera_get_scale(self) > hl_view_get_viewport(self->view)->height) {
        uint32_t line = self->page.heats[self->cursor].hottest -
                        page_get_block(&self->page, self->cursor)->first;
        box.y += (double)line * LINE_HEIGHT;
        box.height = BOX_HEIGHT;
    }
    return box;
}

void camera_center(FlowGraph *self, double zoom)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    self->zoom = zoom;
    self->is_fitted = false;
    HlRect box = get_target(self);
    double half = fmin(box.width, viewport->width / camera_get_scale(self) - REVEAL_MARGIN) / 2;
    pin(self, (Point){box.x + half, box.y + box.height / 2}, viewport->width / 2,
        viewport->height / 2);
}

void camera_start(FlowGraph *self)
{
    self->start_width = hl_view_get_viewport(self->view)->width;
    camera_center(self, get_starting_zoom(self));
}

static double get_overshoot(double start, double length, double room)
{
    return fmin(start - REVEAL_MARGIN, fmax(start + length + REVEAL_MARGIN - room, 0));
}

void camera_reveal(FlowGraph *self)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    HlRect box = camera_place_rect(self, get_target(self));
    double dx = get_overshoot(box.x, box.width, viewport->width);
    double dy = get_overshoot(box.y, box.height, viewport->height);
    if (fabs(dx) > viewport->width / 2 || fabs(dy) > viewport->height / 2)
        camera_center(self, self->zoom);
    else
        camera_pan(self, dx, dy);
}
