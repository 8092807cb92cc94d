/* See curve-list.h. */
#include "curve-list.h"

#include <math.h>

enum {
    ROW_HEIGHT = 24,
    BOX_SIZE = 10,
    FIGURE_WIDTH = 92,
};

struct CurveList {
    HlView *view;
    GHashTable *chosen; /* the keys that the user chose, also of rows that are now filtered out */
    GPtrArray *keys;
    bool *is_shown; /* for each row */
    guint focus;
};

CurveList *curve_list_new(HlView *view)
{
    CurveList self = {view, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      g_ptr_array_new()};
    g_auto(GStrv) keys = g_strsplit(hl_view_get_saved_state(view), "\n", -1);
    for (char **key = keys; *key; key++)
        g_hash_table_add(self.chosen, g_strdup(*key));
    return g_memdup2(&self, sizeof self);
}

void curve_list_free(CurveList *list)
{
    g_hash_table_unref(list->chosen);
    g_ptr_array_unref(list->keys);
    g_free(list->is_shown);
    g_free(list);
}

/* --- The choice --- */

void curve_list_set_rows(CurveList *list, GPtrArray *keys, guint n_at_first)
{
    g_ptr_array_unref(list->keys);
    g_free(list->is_shown);
    list->keys = keys;
    list->is_shown = g_new0(bool, keys->len + 1);
    list->focus = MIN(list->focus, MAX(keys->len, 1) - 1);
    bool has_any = false;
    for (guint row = 0; row < keys->len; row++) {
        list->is_shown[row] =
            g_hash_table_contains(list->chosen, g_strdelimit(keys->pdata[row], "\n", ' '));
        has_any |= list->is_shown[row];
    }
    for (guint row = 0; !has_any && row < MIN(keys->len, n_at_first); row++)
        list->is_shown[row] = true;
    curve_list_update(list);
}

guint curve_list_count(const CurveList *list)
{
    return list->keys->len;
}

guint curve_list_get_focus(const CurveList *list)
{
    return list->focus;
}

bool curve_list_is_chosen(const CurveList *list, guint row)
{
    return list->is_shown[row];
}

static void toggle(CurveList *self)
{
    self->is_shown[self->focus] = !self->is_shown[self->focus];
    g_autoptr(GString) state = g_string_new(NULL);
    for (guint row = 0; row < self->keys->len; row++) {
        const char *key = self->keys->pdata[row];
        if (self->is_shown[row]) {
            g_hash_table_add(self->chosen, g_strdup(key));
            g_string_append_printf(state, "%s\n", key);
        } else {
            g_hash_table_remove(self->chosen, key);
        }
    }
    hl_view_save_state(self->view, state->str);
}

/* --- Layout --- */

/* The list takes the room that it needs, up to half. */
double curve_list_get_graph_bottom(const CurveList *list)
{
    double height = hl_view_get_viewport(list->view)->height;
    double room = fmin((list->keys->len + 1.0) * ROW_HEIGHT, fmax(height / 2, 2 * ROW_HEIGHT));
    return floor(fmax(height - room, HL_AXIS_RULER_HEIGHT));
}

static double get_top(const CurveList *self)
{
    return curve_list_get_graph_bottom(self) + ROW_HEIGHT;
}

HlRect curve_list_get_row_rect(const CurveList *list, guint row)
{
    const HlViewport *viewport = hl_view_get_viewport(list->view);
    return (HlRect){0, get_top(list) + (double)row * ROW_HEIGHT - viewport->scroll_y,
                    viewport->width, ROW_HEIGHT};
}

guint curve_list_find_row(const CurveList *list, double y)
{
    double row = (y - curve_list_get_row_rect(list, 0).y) / ROW_HEIGHT;
    return y < get_top(list) ? list->keys->len : (guint)CLAMP(row, 0, list->keys->len);
}

void curve_list_update(const CurveList *list)
{
    double top = get_top(list);
    hl_view_set_content_height(list->view, top + (double)list->keys->len * ROW_HEIGHT, top);
}

/* --- Drawing --- */

/* Without a colour, the box is empty. */
static void draw_name(HlCanvas *canvas, HlRect rect, const char *name, HlColor color,
                      HlTextStyle style)
{
    HlRect box = {rect.x, rect.y + (rect.height - BOX_SIZE) / 2, BOX_SIZE, BOX_SIZE};
    if (color)
        hl_canvas_fill(canvas, box, 2, color);
    else
        hl_canvas_outline(canvas, box, 2, hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
    rect.x += HL_SWATCH_ROOM;
    rect.width -= HL_SWATCH_ROOM;
    hl_canvas_draw_text(canvas, rect, name, style, hl_canvas_get_color(canvas, HL_COLOR_TEXT));
}

void curve_draw_name(HlCanvas *canvas, HlRect rect, const char *name, HlColor color)
{
    draw_name(canvas, rect, name, color, HL_TEXT_SMALL);
}

/* Draws the cells after the name. Returns the name's room. */
static HlRect draw_cells(HlCanvas *canvas, HlRect rect, const CurveRow *row, bool is_title)
{
    HlTextStyle style = is_title ? HL_TEXT_SMALL : HL_TEXT_NORMAL;
    HlColor ink = hl_canvas_get_color(canvas, is_title ? HL_COLOR_SECONDARY_TEXT : HL_COLOR_TEXT);
    int count = 0;
    while (count < CURVE_MAX_FIGURES && row->figures[count])
        count++;
    double width = fmin(FIGURE_WIDTH, rect.width / 7);
    double names = rect.width - 2 * CURVE_LIST_PADDING - count * width;
    for (int i = 0; i < count; i++)
        hl_canvas_draw_text(
            canvas, (HlRect){CURVE_LIST_PADDING + names + i * width, rect.y, width, rect.height},
            row->figures[i], style | HL_TEXT_RIGHT, ink);
    hl_canvas_draw_text(
        canvas, (HlRect){CURVE_LIST_PADDING + 0.6 * names, rect.y, 0.4 * names, rect.height},
        row->place, style, ink);
    return (HlRect){CURVE_LIST_PADDING, rect.y, 0.6 * names - CURVE_LIST_PADDING, rect.height};
}

void curve_list_draw(const CurveList *list, HlCanvas *canvas, const CurveRow *titles,
                     CurveRowFunc get_row, void *data)
{
    const HlViewport *viewport = hl_view_get_viewport(list->view);
    double top = get_top(list);
    HlRect head = {0, top - ROW_HEIGHT, viewport->width, ROW_HEIGHT};
    hl_canvas_fill(canvas, (HlRect){0, head.y, head.width, viewport->height - head.y}, 0,
                   hl_canvas_get_color(canvas, HL_COLOR_VIEW));
    hl_canvas_fill(canvas, (HlRect){0, head.y, head.width, 1}, 0,
                   hl_canvas_get_color(canvas, HL_COLOR_DIVIDER));
    hl_canvas_draw_text(canvas, draw_cells(canvas, head, titles, true), titles->name, HL_TEXT_SMALL,
                        hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
    hl_canvas_push_clip(canvas, (HlRect){0, top, viewport->width, fmax(viewport->height - top, 0)});
    for (guint row = curve_list_find_row(list, top);
         row < list->keys->len && curve_list_get_row_rect(list, row).y < viewport->height; row++) {
        HlRect rect = curve_list_get_row_rect(list, row);
        CurveRow cells = get_row(data, canvas, row);
        if (row == list->focus && viewport->focused)
            hl_canvas_fill(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_SELECTED_ROW));
        draw_name(canvas, draw_cells(canvas, rect, &cells, false), cells.name,
                  list->is_shown[row] ? cells.color : 0, HL_TEXT_NORMAL);
    }
    hl_canvas_pop_clip(canvas);
}

/* --- Input --- */

static bool handle_key(CurveList *self, uint32_t key)
{
    guint last = self->keys->len - 1;
    if (key == ' ')
        toggle(self);
    else if (key == HL_KEY_UP || key == HL_KEY_HOME)
        self->focus = key == HL_KEY_HOME ? 0 : MAX(self->focus, 1) - 1;
    else if (key == HL_KEY_DOWN || key == HL_KEY_END)
        self->focus = key == HL_KEY_END ? last : MIN(self->focus + 1, last);
    else
        return false;
    hl_view_reveal(self->view, get_top(self) + (double)self->focus * ROW_HEIGHT, ROW_HEIGHT);
    return true;
}

bool curve_list_handle_event(CurveList *list, const HlEvent *event)
{
    if (event->type == HL_EVENT_KEY && list->keys->len > 0)
        return handle_key(list, event->key);
    if (event->type != HL_EVENT_CLICK || curve_list_find_row(list, event->y) == list->keys->len)
        return false;
    list->focus = curve_list_find_row(list, event->y);
    toggle(list);
    return true;
}
