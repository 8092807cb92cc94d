/* See view-widget.h. */
#include "views/view-widget.h"

#include "layout/layout.h"
#include "views/speech.h"
#include "views/step-menu.h"
#include "views/subject.h"
#include "views/view-actions.h"
#include "widgets/menus.h"
#include "widgets/trace-box.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/table.h>
#include <math.h>

enum {
    DRAG_THRESHOLD = 3,
    PIXELS_IN_WHEEL_STEP = 32,
};

/* 11 points, the interface font that views are designed for. */
#define BASE_FONT_PIXELS (11 * 96 / 72.0)

struct _GuiViewWidget {
    GtkWidget parent;
    HlView *view;
    GdkTexture *picture; /* NULL when out of date */
    double scale;        /* the screen's pixels to one of the widget's */
    GtkWidget *scrollbar;
    GtkWidget *sideways_scrollbar;
    GtkAdjustment *adjustment;
    GtkAdjustment *sideways_adjustment;
    bool is_adjusting;
    bool was_busy;
    GtkWidget *menu;
    GPtrArray *row_steps; /* of the row that the menu is for, or NULL */

    bool has_pointer;
    graphene_point_t pointer;
    HlRect outline;
    GtkWidget *tooltip;
    char *tooltip_key; /* what `tooltip` describes */
    char *speech;      /* the last that a screen reader was given */

    int clicks;
    bool is_pressed;
    bool is_dragging;
    graphene_point_t dragged_to;
    double pinched_to;
};

G_DEFINE_FINAL_TYPE(GuiViewWidget, gui_view_widget, GTK_TYPE_WIDGET)

static guint changed_signal;

HlView *gui_view_widget_get_view(GuiViewWidget *self)
{
    return self->view;
}

/* --- Following the view --- */

static void update_hover(GuiViewWidget *self)
{
    if (hl_view_is_restarting(self->view))
        return;
    HlHit hit = {0};
    if (self->has_pointer && !self->is_dragging)
        hit = hl_view_hit_test(self->view, self->pointer.x, self->pointer.y);
    HlRect outline = hit.outlined ? hit.area : (HlRect){0};
    if (outline.x != self->outline.x || outline.y != self->outline.y ||
        outline.width != self->outline.width)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->outline = outline;
    GdkCursor *cursor = gtk_widget_get_cursor(GTK_WIDGET(self));
    if (!self->is_dragging &&
        g_strcmp0(cursor ? gdk_cursor_get_name(cursor) : NULL, hit.cursor) != 0)
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), hit.cursor);
}

/* The bar is there only while the content is longer than the page. Returns its thickness. */
static int update_scrollbar(GtkWidget *bar, GtkOrientation across, double position, double length,
                            double page)
{
    page = fmax(page, 1);
    gtk_adjustment_configure(gtk_scrollbar_get_adjustment(GTK_SCROLLBAR(bar)), position, 0,
                             fmax(length, page), page / 10, page * 0.9, page);
    gtk_widget_set_child_visible(bar, length > page);
    int thickness = 0;
    gtk_widget_measure(bar, across, -1, NULL, &thickness, NULL, NULL);
    return length > page ? thickness : 0;
}

static void allocate_scrollbars(GuiViewWidget *self, int width, int height)
{
    HlScroll scroll = hl_view_get_scroll(self->view);
    int top = (int)scroll.header_height;
    self->is_adjusting = true;
    int right = update_scrollbar(self->scrollbar, GTK_ORIENTATION_HORIZONTAL, scroll.position,
                                 scroll.content_height - scroll.header_height,
                                 height - scroll.header_height);
    int bottom = update_scrollbar(self->sideways_scrollbar, GTK_ORIENTATION_VERTICAL,
                                  scroll.sideways_position, scroll.content_width, width);
    self->is_adjusting = false;
    gui_allocate(self->scrollbar, (GuiArea){width - right, top, right, height - top - bottom});
    gui_allocate(self->sideways_scrollbar, (GuiArea){0, height - bottom, width - right, bottom});
}

static void on_view_changed(void *data)
{
    GuiViewWidget *self = data;
    g_clear_pointer(&self->tooltip_key, g_free);
    if (self->view && self->picture && hl_view_is_restarting(self->view))
        return;
    g_clear_object(&self->picture);
    gtk_widget_queue_allocate(GTK_WIDGET(self));
    gtk_widget_queue_draw(GTK_WIDGET(self));
    if (self->view && self->was_busy != hl_view_is_busy(self->view)) {
        self->was_busy = !self->was_busy;
        gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_BUSY, self->was_busy,
                                    -1);
        g_object_notify(G_OBJECT(self), "busy");
    }
    g_signal_emit(self, changed_signal, 0);
}

static void on_scrollbar_moved(GuiViewWidget *self)
{
    if (!self->is_adjusting)
        hl_view_set_scroll(self->view, gtk_adjustment_get_value(self->adjustment));
}

static void on_sideways_scrollbar_moved(GuiViewWidget *self)
{
    if (!self->is_adjusting)
        hl_view_set_sideways_scroll(self->view,
                                    gtk_adjustment_get_value(self->sideways_adjustment));
}

static void update_theme(GuiViewWidget *self)
{
    g_autofree char *font_name = NULL;
    int dpi = 0; /* in 1024ths */
    g_object_get(gtk_settings_get_default(), "gtk-font-name", &font_name, "gtk-xft-dpi", &dpi,
                 NULL);
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string(font_name);
    double pixels = pango_units_to_double(pango_font_description_get_size(font));
    if (!pango_font_description_get_size_is_absolute(font))
        pixels *= (dpi > 0 ? dpi / 1024.0 : 96) / 72;
    AdwStyleManager *style = adw_style_manager_get_default();
    hl_view_set_theme(self->view, &(HlTheme){
                                      .dark = adw_style_manager_get_dark(style),
                                      .high_contrast = adw_style_manager_get_high_contrast(style),
                                      .font_family = pango_font_description_get_family(font),
                                      .font_scale = fmax(pixels / BASE_FONT_PIXELS,
                                                         1), /* a view's text is small already */
                                  });
}

/* --- Drawing --- */

/* A busy view would be read out twice: as it was, and as it turns out. */
static void update_speech(GuiViewWidget *self)
{
    if (!gtk_widget_is_focus(GTK_WIDGET(self)) || hl_view_is_busy(self->view))
        return;
    g_autofree char *speech = gui_view_dup_speech(self->view);
    if (g_strcmp0(speech, self->speech) == 0)
        return;
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   speech, -1);
    g_free(self->speech);
    self->speech = g_steal_pointer(&speech);
}

/* GTK 4.12 and later give a surface a scale that need not be whole. */
static double get_scale(GtkWidget *widget)
{
    GtkNative *native = gtk_widget_get_native(widget);
    GdkSurface *surface = native ? gtk_native_get_surface(native) : NULL;
    double scale = gtk_widget_get_scale_factor(widget);
    if (surface && g_object_class_find_property(G_OBJECT_GET_CLASS(surface), "scale"))
        g_object_get(surface, "scale", &scale, NULL);
    return scale;
}

static void watch_scale(GtkWidget *widget)
{
    GdkSurface *surface = gtk_native_get_surface(gtk_widget_get_native(widget));
    g_signal_handlers_disconnect_by_func(surface, gtk_widget_queue_allocate, widget);
    g_signal_connect_object(surface, "notify::scale", G_CALLBACK(gtk_widget_queue_allocate), widget,
                            G_CONNECT_SWAPPED);
}

static void gui_view_widget_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    GuiViewWidget *self = GUI_VIEW_WIDGET(widget);
    double scale = get_scale(widget);
    if (scale != self->scale)
        g_clear_object(&self->picture);
    self->scale = scale;
    hl_view_set_size(self->view, width, height, scale);
    if (!self->picture || !hl_view_is_restarting(self->view))
        allocate_scrollbars(self, width, height);
    gtk_popover_present(GTK_POPOVER(self->menu));
    update_hover(self);
    update_speech(self);
}

static GdkTexture *draw_picture(GuiViewWidget *self, int width, int height)
{
    width = (int)ceil(width * self->scale);
    height = (int)ceil(height * self->scale);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    cairo_surface_set_device_scale(surface, self->scale, self->scale);
    cairo_t *cr = cairo_create(surface);
    hl_view_draw(self->view, cr);
    cairo_destroy(cr);
    cairo_surface_flush(surface);
    gsize stride = (gsize)cairo_image_surface_get_stride(surface);
    g_autoptr(GBytes) pixels =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    return stride > 0 ? gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, pixels, stride)
                      : NULL;
}

/* Where each pixel of the picture falls on one of the screen. Anywhere else it would blur. */
static graphene_rect_t place_picture(GuiViewWidget *self)
{
    GtkNative *native = gtk_widget_get_native(GTK_WIDGET(self));
    double x = 0;
    double y = 0;
    double margin_x = 0;
    double margin_y = 0;
    gtk_widget_translate_coordinates(GTK_WIDGET(self), GTK_WIDGET(native), 0, 0, &x, &y);
    gtk_native_get_surface_transform(native, &margin_x, &margin_y);
    return GRAPHENE_RECT_INIT(-remainder(x + margin_x, 1 / self->scale),
                              -remainder(y + margin_y, 1 / self->scale),
                              gdk_texture_get_width(self->picture) / self->scale,
                              gdk_texture_get_height(self->picture) / self->scale);
}

static void gui_view_widget_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    GuiViewWidget *self = GUI_VIEW_WIDGET(widget);
    int width = gtk_widget_get_width(widget);
    int height = gtk_widget_get_height(widget);
    if (!self->picture && width > 0 && height > 0)
        self->picture = draw_picture(self, width, height);
    if (self->picture) {
        graphene_rect_t place = place_picture(self);
        gtk_snapshot_append_texture(snapshot, self->picture, &place);
    }

    HlRect area = self->outline;
    if (area.width > 0) {
        HlColor ink = hl_view_get_color(self->view, HL_COLOR_TEXT);
        GdkRGBA color = {(ink >> 24) / 255.0F, (ink >> 16 & 0xff) / 255.0F,
                         (ink >> 8 & 0xff) / 255.0F, 1};
        GskRoundedRect shape;
        gsk_rounded_rect_init_from_rect(
            &shape,
            &GRAPHENE_RECT_INIT(round(area.x), round(area.y),
                                round(area.x + area.width) - round(area.x), round(area.height)),
            3);
        gtk_snapshot_append_border(snapshot, &shape, (const float[]){1, 1, 1, 1},
                                   (const GdkRGBA[]){color, color, color, color});
    }
    gtk_widget_snapshot_child(widget, self->scrollbar, snapshot);
    gtk_widget_snapshot_child(widget, self->sideways_scrollbar, snapshot);
}

static gboolean gui_view_widget_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                              GtkTooltip *tooltip)
{
    GuiViewWidget *self = GUI_VIEW_WIDGET(widget);
    if (self->is_dragging || gtk_widget_get_visible(self->menu))
        return FALSE;
    if (hl_view_is_restarting(self->view)) { /* the last one stays, as the picture does */
        gtk_tooltip_set_custom(tooltip, self->tooltip);
        return self->tooltip != NULL;
    }
    HlHit hit = by_keyboard ? hl_view_get_focus(self->view) : hl_view_hit_test(self->view, x, y);
    g_autofree char *key = g_strdup_printf("%d %u %u %s", hit.subject.kind, hit.subject.id, hit.row,
                                           hit.detail ? hit.detail : "");
    if (g_strcmp0(key, self->tooltip_key) != 0) {
        GtkWidget *content = gui_subject_tooltip_new(hl_view_get_analysis(self->view), &hit);
        g_clear_object(&self->tooltip);
        self->tooltip = content ? g_object_ref_sink(content) : NULL;
        g_free(self->tooltip_key);
        self->tooltip_key = g_steal_pointer(&key);
    }
    gtk_tooltip_set_custom(tooltip, self->tooltip);
    return self->tooltip != NULL;
}

/* --- Input --- */

static bool send_event(GuiViewWidget *self, void *controller, HlEvent event)
{
    GdkModifierType state = gtk_event_controller_get_current_event_state(controller);
    event.modifiers = (state & GDK_SHIFT_MASK ? HL_MODIFIER_SHIFT : 0) |
                      (state & GDK_CONTROL_MASK ? HL_MODIFIER_CONTROL : 0);
    return hl_view_send(self->view, &event);
}

static void filter_to_row(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiViewWidget *self = GUI_VIEW_WIDGET(widget);
    if (self->row_steps)
        hl_analysis_add_steps(hl_view_get_analysis(self->view), self->row_steps);
}

static void show_menu(GuiViewWidget *self, HlHit hit, HlRect at)
{
    HlSubject subject = hit.subject;
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    g_autoptr(GMenu) menu = g_menu_new();
    g_clear_pointer(&self->row_steps, g_ptr_array_unref);
    self->row_steps = hit.table ? hl_table_list_steps(hit.table, hit.row) : NULL;
    if (self->row_steps)
        gui_menu_append_with_key(menu, _("Filter to This Row"), "menu.filter-to-row", NULL, "o");
    hl_analysis_select_subject(analysis, subject);
    gui_subject_append_menu(analysis, subject, menu);
    gui_view_append_menu(self->view, menu);
    gui_menu_append(menu, _("Copy as Command"), "trace.copy-command", NULL);
    gtk_popover_menu_set_menu_model(GTK_POPOVER_MENU(self->menu), G_MENU_MODEL(menu));
    gtk_popover_set_pointing_to(GTK_POPOVER(self->menu),
                                &(GdkRectangle){(int)at.x, (int)at.y, 1, (int)at.height + 1});
    gtk_popover_popup(GTK_POPOVER(self->menu));
}

static void show_focus_menu(GtkWidget *widget, const char *action, GVariant *parameter)
{
    HlHit focus = hl_view_get_focus(GUI_VIEW_WIDGET(widget)->view);
    focus.area.y =
        fmax(fmin(focus.area.y, gtk_widget_get_height(widget) - focus.area.height - 1), 0);
    show_menu(GUI_VIEW_WIDGET(widget), focus, focus.area);
}

static bool is_over_scrollbar(GuiViewWidget *self, double x, double y)
{
    return gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT) != GTK_WIDGET(self);
}

static void on_pressed(GuiViewWidget *self, int clicks, double x, double y,
                       GtkGestureSingle *gesture)
{
    enum {
        BUTTON_BACK = 8,
        BUTTON_FORWARD = 9
    };
    guint button = gtk_gesture_single_get_current_button(gesture);
    self->clicks = clicks;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (button == GDK_BUTTON_SECONDARY)
        show_menu(self, hl_view_hit_test(self->view, x, y), (HlRect){x, y, 0, 0});
    else if (button == BUTTON_BACK || button == BUTTON_FORWARD)
        hl_analysis_travel(hl_view_get_analysis(self->view), HL_HISTORY_SELECTION,
                           button == BUTTON_BACK ? -1 : 1);
}

static void on_drag_begun(GuiViewWidget *self, double x, double y, GtkGesture *gesture)
{
    self->dragged_to = GRAPHENE_POINT_INIT(x, y);
    if (is_over_scrollbar(self, x, y))
        gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_DENIED);
    else
        self->is_pressed = true;
}

static void send_drag(GuiViewWidget *self, GtkGestureDrag *gesture, HlEventType type,
                      double offset_x, double offset_y)
{
    double x = 0;
    double y = 0;
    gtk_gesture_drag_get_start_point(gesture, &x, &y);
    HlEvent event = {.type = type, .x = x + offset_x, .y = y + offset_y, .clicks = self->clicks};
    event.dx = event.x - self->dragged_to.x;
    event.dy = event.y - self->dragged_to.y;
    self->dragged_to = GRAPHENE_POINT_INIT(event.x, event.y);
    send_event(self, gesture, event);
}

static void on_dragged(GuiViewWidget *self, double offset_x, double offset_y,
                       GtkGestureDrag *gesture)
{
    if (self->is_pressed && !self->is_dragging && hypot(offset_x, offset_y) > DRAG_THRESHOLD) {
        self->is_dragging = true;
        send_drag(self, gesture, HL_EVENT_DRAG_BEGIN, 0, 0);
    }
    if (self->is_dragging)
        send_drag(self, gesture, HL_EVENT_DRAG, offset_x, offset_y);
}

static void on_drag_ended(GuiViewWidget *self, double offset_x, double offset_y,
                          GtkGestureDrag *gesture)
{
    if (self->is_dragging)
        send_drag(self, gesture, HL_EVENT_DRAG_END, offset_x, offset_y);
    else if (self->is_pressed)
        send_drag(self, gesture, HL_EVENT_CLICK, 0, 0);
    self->is_pressed = self->is_dragging = false;
}

static void on_pointer_left(GuiViewWidget *self, GtkEventController *controller)
{
    if (!self->view) /* it is being destroyed */
        return;
    if (self->has_pointer && gtk_widget_get_mapped(GTK_WIDGET(self)))
        send_event(self, controller,
                   (HlEvent){.type = HL_EVENT_LEAVE, .x = self->pointer.x, .y = self->pointer.y});
    self->has_pointer = false;
    update_hover(self);
}

static void on_motion(GuiViewWidget *self, double x, double y, GtkEventController *controller)
{
    graphene_point_t at = GRAPHENE_POINT_INIT(x, y);
    /* GTK repeats the last motion after each frame, and a view is drawn again after each motion. */
    bool has_moved = !self->has_pointer || !graphene_point_equal(&at, &self->pointer);
    self->pointer = at;
    if (is_over_scrollbar(self, x, y)) {
        on_pointer_left(self, controller);
        return;
    }
    self->has_pointer = true;
    if (has_moved && !self->is_pressed)
        send_event(self, controller, (HlEvent){.type = HL_EVENT_MOTION, .x = x, .y = y});
    update_hover(self);
}

static gboolean on_scroll(GuiViewWidget *self, double dx, double dy,
                          GtkEventControllerScroll *controller)
{
    double step = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL
                      ? 1
                      : PIXELS_IN_WHEEL_STEP;
    return send_event(self, controller,
                      (HlEvent){.type = HL_EVENT_SCROLL,
                                .x = self->pointer.x,
                                .y = self->pointer.y,
                                .dx = dx / step,
                                .dy = dy / step});
}

static void on_pinch_begun(GuiViewWidget *self)
{
    self->pinched_to = 1;
}

static void on_pinched(GuiViewWidget *self, double scale, GtkGesture *gesture)
{
    HlEvent event = {.type = HL_EVENT_SCROLL,
                     .modifiers = HL_MODIFIER_CONTROL,
                     .dy = log(self->pinched_to / scale) / log(HL_WHEEL_ZOOM)};
    self->pinched_to = scale;
    if (isfinite(event.dy) && gtk_gesture_get_bounding_box_center(gesture, &event.x, &event.y))
        hl_view_send(self->view, &event);
}

static uint32_t translate_key(guint keyval)
{
    static const uint32_t keys[][3] = {
        {HL_KEY_LEFT, GDK_KEY_Left, GDK_KEY_KP_Left},
        {HL_KEY_RIGHT, GDK_KEY_Right, GDK_KEY_KP_Right},
        {HL_KEY_UP, GDK_KEY_Up, GDK_KEY_KP_Up},
        {HL_KEY_DOWN, GDK_KEY_Down, GDK_KEY_KP_Down},
        {HL_KEY_PAGE_UP, GDK_KEY_Page_Up, GDK_KEY_KP_Page_Up},
        {HL_KEY_PAGE_DOWN, GDK_KEY_Page_Down, GDK_KEY_KP_Page_Down},
        {HL_KEY_HOME, GDK_KEY_Home, GDK_KEY_KP_Home},
        {HL_KEY_END, GDK_KEY_End, GDK_KEY_KP_End},
        {HL_KEY_RETURN, GDK_KEY_Return, GDK_KEY_KP_Enter},
        {HL_KEY_ESCAPE, GDK_KEY_Escape, GDK_KEY_Escape},
        {HL_KEY_BACKSPACE, GDK_KEY_BackSpace, GDK_KEY_BackSpace},
        {HL_KEY_DELETE, GDK_KEY_Delete, GDK_KEY_KP_Delete},
        {'+', GDK_KEY_equal, GDK_KEY_KP_Add},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keyval == keys[i][1] || keyval == keys[i][2])
            return keys[i][0];
    }
    gunichar character = gdk_keyval_to_unicode(keyval);
    return g_unichar_iscntrl(character) ? 0 : character;
}

static gboolean on_key(GuiViewWidget *self, guint keyval, guint keycode, GdkModifierType state,
                       void *controller)
{
    uint32_t key = translate_key(keyval);
    graphene_point_t at = self->has_pointer ? self->pointer : GRAPHENE_POINT_INIT(0, 0);
    return key && !(state & GDK_ALT_MASK) && !gtk_widget_get_visible(self->menu) &&
           send_event(self, controller,
                      (HlEvent){.type = HL_EVENT_KEY, .x = at.x, .y = at.y, .key = key});
}

static void on_focus_changed(GuiViewWidget *self, GParamSpec *property,
                             GtkEventControllerFocus *controller)
{
    if (!self->view)
        return;
    hl_view_set_focused(self->view, gtk_event_controller_focus_is_focus(controller));
    update_speech(self);
}

/* --- Life --- */

static void gui_view_widget_get_property(GObject *object, guint id, GValue *value,
                                         GParamSpec *property)
{
    g_value_set_boolean(value, hl_view_is_busy(GUI_VIEW_WIDGET(object)->view));
}

static void gui_view_widget_dispose(GObject *object)
{
    GuiViewWidget *self = GUI_VIEW_WIDGET(object);
    gtk_widget_dispose_template(GTK_WIDGET(self), GUI_TYPE_VIEW_WIDGET);
    g_clear_pointer(&self->row_steps, g_ptr_array_unref);
    g_clear_pointer(&self->view, hl_view_free);
    g_clear_pointer(&self->tooltip_key, g_free);
    g_clear_pointer(&self->speech, g_free);
    g_clear_object(&self->tooltip);
    g_clear_object(&self->picture);
    G_OBJECT_CLASS(gui_view_widget_parent_class)->dispose(object);
}

static void gui_view_widget_class_init(GuiViewWidgetClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = gui_view_widget_dispose;
    G_OBJECT_CLASS(class)->get_property = gui_view_widget_get_property;
    g_object_class_install_property(
        G_OBJECT_CLASS(class), 1,
        g_param_spec_boolean("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
    widget_class->size_allocate = gui_view_widget_size_allocate;
    widget_class->snapshot = gui_view_widget_snapshot;
    widget_class->query_tooltip = gui_view_widget_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "profileview");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
    gtk_widget_class_install_action(widget_class, "menu.popup", NULL, show_focus_menu);
    gtk_widget_class_install_action(widget_class, "menu.filter-to-row", NULL, filter_to_row);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Menu, 0, "menu.popup", NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F10, GDK_SHIFT_MASK, "menu.popup",
                                        NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK,
                                        "view.copy-table", NULL);
    gui_bind_step_keys(widget_class);
    changed_signal = g_signal_new("changed", GUI_TYPE_VIEW_WIDGET, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "views/view-widget.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiViewWidget, scrollbar);
    gtk_widget_class_bind_template_child(widget_class, GuiViewWidget, adjustment);
    gtk_widget_class_bind_template_child(widget_class, GuiViewWidget, sideways_scrollbar);
    gtk_widget_class_bind_template_child(widget_class, GuiViewWidget, sideways_adjustment);
    gtk_widget_class_bind_template_child(widget_class, GuiViewWidget, menu);
    gtk_widget_class_bind_template_callback(widget_class, watch_scale);
    gtk_widget_class_bind_template_callback(widget_class, gtk_widget_queue_allocate);
    gtk_widget_class_bind_template_callback(widget_class, on_scrollbar_moved);
    gtk_widget_class_bind_template_callback(widget_class, on_sideways_scrollbar_moved);
    gtk_widget_class_bind_template_callback(widget_class, gtk_widget_grab_focus);
    gtk_widget_class_bind_template_callback(widget_class, on_drag_begun);
    gtk_widget_class_bind_template_callback(widget_class, on_dragged);
    gtk_widget_class_bind_template_callback(widget_class, on_drag_ended);
    gtk_widget_class_bind_template_callback(widget_class, on_pressed);
    gtk_widget_class_bind_template_callback(widget_class, on_motion);
    gtk_widget_class_bind_template_callback(widget_class, on_pointer_left);
    gtk_widget_class_bind_template_callback(widget_class, on_scroll);
    gtk_widget_class_bind_template_callback(widget_class, on_pinch_begun);
    gtk_widget_class_bind_template_callback(widget_class, on_pinched);
    gtk_widget_class_bind_template_callback(widget_class, on_key);
    gtk_widget_class_bind_template_callback(widget_class, on_focus_changed);
}

static void gui_view_widget_init(GuiViewWidget *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->scale = 1;
    /* Views run from left to right in every language. */
    gtk_widget_set_direction(gtk_widget_get_first_child(self->sideways_scrollbar),
                             GTK_TEXT_DIR_LTR);
    g_signal_connect_object(adw_style_manager_get_default(), "notify", G_CALLBACK(update_theme),
                            self, G_CONNECT_SWAPPED);
    g_signal_connect_object(gtk_settings_get_default(), "notify::gtk-font-name",
                            G_CALLBACK(update_theme), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(gtk_settings_get_default(), "notify::gtk-xft-dpi",
                            G_CALLBACK(update_theme), self, G_CONNECT_SWAPPED);
}

GtkWidget *gui_view_widget_new(const HlComponent *part, HlAnalysis *analysis)
{
    GuiViewWidget *self = g_object_new(GUI_TYPE_VIEW_WIDGET, NULL);
    self->view = hl_view_new(part, analysis, on_view_changed, self);
    gui_hold_while_shown(self->menu, analysis); /* its items hold ids */
    update_theme(self);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   hl_plugin_translate(part->plugin, part->view->name), -1);
    return GTK_WIDGET(self);
}
