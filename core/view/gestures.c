/* What the wheel and the zoom actions mean, the same in every view. */
#include <hotloupe/view.h>
#include <math.h>

#define BUTTON_ZOOM 2.0

HlGesture hl_event_get_gesture(const HlEvent *event)
{
    if (event->type == HL_EVENT_DRAG)
        return (HlGesture){1, -event->dx, -event->dy};
    if (event->type != HL_EVENT_SCROLL)
        return (HlGesture){1};
    if (event->modifiers & HL_MODIFIER_CONTROL)
        return (HlGesture){pow(HL_WHEEL_ZOOM, -event->dy)};
    if (event->modifiers & HL_MODIFIER_SHIFT)
        return (HlGesture){1, HL_PAN_STEP * (event->dx + event->dy), 0};
    return (HlGesture){1, HL_PAN_STEP * event->dx, HL_PAN_STEP * event->dy};
}

double hl_action_get_zoom(const char *action)
{
    return g_str_equal(action, "zoom-in")    ? BUTTON_ZOOM
           : g_str_equal(action, "zoom-out") ? 1 / BUTTON_ZOOM
                                             : 1;
}
