/* What the views with a time axis share: the ruler, the selected range, and panning and zooming.
 * All have the same margins, so that they line up one above the other. */
#pragma once

#include <hotloupe/view.h>

G_BEGIN_DECLS

typedef struct HlTimeAxis HlTimeAxis;

#define HL_AXIS_LEFT 176 /* the room for names */
#define HL_AXIS_RULER_HEIGHT 24

typedef enum {
    /* A drag below the ruler pans, and selects with Shift. Without this it is the other way round.
     */
    HL_AXIS_DRAG_PANS = 1 << 0,
} HlAxisFlags;

HL_API HlTimeAxis *hl_time_axis_new(HlView *view, HlAxisFlags flags);
HL_API void hl_time_axis_free(HlTimeAxis *axis);

/* Of the part that shows the visible time. */
HL_API double hl_time_axis_get_width(const HlTimeAxis *axis);
HL_API double hl_time_axis_get_x(const HlTimeAxis *axis, int64_t time_ns);

/* Never outside the visible time. */
HL_API int64_t hl_time_axis_get_time(const HlTimeAxis *axis, double x);

/* Pans to a range that is out of sight. */
HL_API void hl_time_axis_reveal(HlTimeAxis *axis, HlTimeRange range);

/* Clears a strip of the viewport to the grid and the selected range. */
HL_API void hl_time_axis_draw_backdrop(const HlTimeAxis *axis, HlCanvas *canvas, double y,
                                       double height);

/* The ruler, with words at the left and right of the names' room, and the edges of the selected
 * range. Call it last. */
HL_API void hl_time_axis_draw_ruler(HlTimeAxis *axis, HlCanvas *canvas, const char *title,
                                    const char *subtitle);

/* As the callbacks of HlViewType. It takes the wheel, drags, WASD, Left, Right, and while a range
 * is selected, Return and Escape. Its actions are HL_ZOOM_ACTIONS. */
HL_API bool hl_time_axis_handle_event(HlTimeAxis *axis, const HlEvent *event);
HL_API void hl_time_axis_hit_test(const HlTimeAxis *axis, double x, double y, HlHit *hit);
HL_API void hl_time_axis_activate(HlTimeAxis *axis, const char *action);

/* If the profile has samples but no times, sets the view's message and returns true. */
HL_API bool hl_view_explain_timelessness(HlView *view);

G_END_DECLS
