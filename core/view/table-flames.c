/* Shows a tree table as a flame graph. Its outline has every row open that is wide enough to show
 * anything below it, and each box is one of those rows. */
#include "view/table-view.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/flames.h>
#include <math.h>

enum {
    LEAST_WITH_NAME = 20,
};

#define LEAST_BOX_WIDTH 0.5

typedef struct {
    HlFlameBox base;
    uint32_t row; /* of the table; HL_NONE for the box above all */
} Box;

static const Box *get_box(const HlTableView *self, guint index)
{
    return &g_array_index(self->boxes, Box, index);
}

/* --- Layout, on a worker --- */

typedef struct {
    guint box;   /* HL_NONE if it is out of sight */
    double next; /* where its next child starts */
} Parent;

GArray *hl_table_flames_lay_out(const HlTable *table, const HlFlameRules *rules,
                                HlFlameSpan *window)
{
    uint32_t column = hl_table_find_column(table, table->flame_column);
    GArray *boxes = g_array_new(FALSE, FALSE, sizeof(Box));
    Box all = {{ *window = (HlFlameSpan){0, 1}, hl_table_sum_top_rows(table, column)}, HL_NONE};
    g_array_append_val(boxes, all);
    g_autoptr(GArray) parents = g_array_new(FALSE, TRUE, sizeof(Parent));
    for (uint32_t row = 0; row < table->n_rows; row++) {
        HlOutlineRow place = hl_table_get_outline_row(table, row);
        Parent *parent =
            &g_array_index(g_array_set_size(parents, place.depth + 2), Parent, place.depth);
        Box box = {
            {.weight = hl_table_get_cell(table, row, column).number, parent->box, place.depth + 1},
            row};
        HlFlameSpan *span = &box.base.span;
        bool is_shown = parent->box != HL_NONE &&
                        hl_flames_place(&box.base, all.base.weight, *window, &parent->next);
        if (is_shown) /* rows may overlap, as a sample's markers do */
            span->right = fmin(span->right, hl_flames_get_box(boxes, parent->box)->span.right);
        if (place.depth >= rules->zoom->len)
            is_shown &= (span->right - span->left) * rules->width >=
                        LEAST_BOX_WIDTH * (window->right - window->left);
        else if ((is_shown &= span->right > span->left &&
                              place.path == g_array_index(rules->zoom, uint64_t, place.depth)))
            *window = *span;
        parent[1] = (Parent){is_shown ? boxes->len : HL_NONE, span->left};
        if (is_shown)
            g_array_append_val(boxes, box);
    }
    return boxes;
}

/* --- Following the table --- */

static HlFlames get_flames(const HlTableView *self)
{
    return (HlFlames){self->view, self->boxes, self->window};
}

static guint find_cursor(const HlTableView *self)
{
    guint index = self->boxes->len - 1;
    while (index > 0 && get_box(self, index)->row != self->cursor)
        index--;
    return index;
}

void hl_table_flames_reveal_cursor(HlTableView *self)
{
    hl_flames_reveal(get_flames(self), find_cursor(self));
}

void hl_table_flames_take_layout(HlTableView *self, guint zoom_depth)
{
    hl_flames_fit_height(get_flames(self));
    /* The filter or the keys have taken away the row that was zoomed to. */
    guint depth = get_box(self, self->boxes->len - 1)->base.row;
    if (self->boxes->len <= zoom_depth && depth < self->zoom->len) {
        g_array_set_size(self->zoom, depth);
        hl_table_view_request(self, false);
    }
}

/* --- Drawing --- */

static HlCategoryId get_category(const HlSnapshot *snapshot, HlSubject subject)
{
    const HlProfile *profile = snapshot ? hl_snapshot_get_profile(snapshot) : NULL;
    switch (subject.kind) {
    case HL_SUBJECT_MODULE:
        return hl_profile_get_module(profile, subject.id)->category;
    case HL_SUBJECT_MARKER:
        return hl_profile_get_marker(profile, subject.id)->category;
    case HL_SUBJECT_CATEGORY:
        return subject.id;
    default:
        return HL_CATEGORY_SYSTEM;
    }
}

/* Its own cell, and any ids that follow it. */
static char *dup_name(const HlTable *table, uint32_t row)
{
    if (row == HL_NONE)
        return g_strdup(_("All"));
    uint32_t column = hl_table_get_outline_row(table, row).column;
    const HlColumn *own = hl_table_get_column(table, column);
    HlCell cell = hl_table_get_cell(table, row, column);
    if (!hl_column_is_text(own))
        return g_strjoin(" ", own->title,
                         cell.is_blank ? HL_NO_VALUE
                                       : hl_table_format_number(table, column, cell, 0).text,
                         NULL);
    GString *name = g_string_new(cell.label ? cell.label : cell.text ? cell.text : HL_NO_VALUE);
    while (++column < table->columns->len &&
           hl_table_get_column(table, column)->type == HL_COLUMN_INTEGER &&
           !(cell = hl_table_get_cell(table, row, column)).is_blank && cell.number >= 0)
        g_string_append_printf(name, " %" G_GINT64_FORMAT, cell.number);
    return g_string_free(name, FALSE);
}

static void draw_box(const void *data, HlCanvas *canvas, guint index, HlRect rect)
{
    const HlTableView *self = data;
    const Box *box = get_box(self, index);
    const HlSnapshot *snapshot = self->table->snapshot;
    HlSubject subject =
        box->row == HL_NONE ? (HlSubject){0} : hl_table_get_subject(self->table, box->row);
    HlFunctionId id = subject.kind == HL_SUBJECT_NODE
                          ? hl_snapshot_get_tree(snapshot)->function[subject.id]
                      : subject.kind == HL_SUBJECT_FUNCTION ? subject.id
                                                            : HL_NONE;
    HlCategoryId category = get_category(snapshot, subject);
    HlBoxStyle style = box->row != HL_NONE && box->row == self->cursor ? HL_BOX_SELECTED : 0;
    if (id != HL_NONE) {
        category = hl_snapshot_get_function(snapshot, id)->category;
        style |= hl_flames_style_function(self->view, snapshot, id,
                                          subject.kind == HL_SUBJECT_NODE ? subject.id : HL_NONE) &
                 ~(style ? HL_BOX_RELATED : 0);
    }
    g_autofree char *name = rect.width > LEAST_WITH_NAME ? dup_name(self->table, box->row) : NULL;
    hl_canvas_draw_box(canvas, rect, category, style, name,
                       name ? hl_format_share(box->base.weight, get_box(self, 0)->base.weight).text
                            : NULL);
}

void hl_table_flames_draw(const HlTableView *self, HlCanvas *canvas)
{
    hl_flames_draw(get_flames(self), canvas, draw_box, self);
}

/* --- Input --- */

static void describe_box(HlTableView *self, guint index, HlHit *hit)
{
    if (index == HL_NONE)
        return;
    const Box *box = get_box(self, index);
    hl_table_view_describe_row(self, box->row, hit);
    hit->area = hl_flames_get_rect(get_flames(self), box->base.span, box->base.row);
    hit->outlined = true;
    g_autofree char *name =
        hit->subject.kind == HL_SUBJECT_NONE || hit->subject.kind == HL_SUBJECT_MARKER
            ? dup_name(self->table, box->row)
            : g_strdup(_("This box"));
    uint32_t column = hl_table_find_column(self->table, self->table->flame_column);
    HlLabel weight =
        hl_table_get_column(self->table, column)->type == HL_COLUMN_WEIGHT
            ? hl_format_weight(hl_snapshot_get_unit(self->table->snapshot), box->base.weight)
            : hl_table_format_number(self->table, column, (HlCell){.number = box->base.weight},
                                     box->base.weight);
    g_free(self->detail);
    hit->detail = self->detail =
        g_strdup_printf("%s: %s · %s", name, weight.text,
                        hl_format_share(box->base.weight, get_box(self, 0)->base.weight).text);
}

void hl_table_flames_hit_test(HlTableView *self, double x, double y, HlHit *hit)
{
    describe_box(self, hl_flames_find_box(get_flames(self), x, y), hit);
}

void hl_table_flames_get_focus(HlTableView *self, HlHit *hit)
{
    describe_box(self, find_cursor(self), hit);
}

static void select_box(HlTableView *self, guint index)
{
    if (index == 0)
        self->cursor = HL_NONE;
    else if (index < self->boxes->len)
        hl_table_view_move_cursor(self, get_box(self, index)->row);
}

static void zoom_to(HlTableView *self, guint index)
{
    g_array_set_size(self->zoom, get_box(self, index)->base.row);
    for (const Box *box = get_box(self, index); box->base.row > 0;
         box = get_box(self, box->base.parent))
        g_array_index(self->zoom, uint64_t, box->base.row - 1) =
            hl_table_get_outline_row(self->table, box->row).path;
    hl_table_view_request(self, false);
}

bool hl_table_flames_handle_event(HlTableView *self, const HlEvent *event)
{
    if (event->type == HL_EVENT_CLICK) {
        guint index = hl_flames_find_box(get_flames(self), event->x, event->y);
        select_box(self, index);
        if (index != HL_NONE && event->clicks == 2)
            zoom_to(self, index);
        return true;
    }
    if (event->type != HL_EVENT_KEY || (event->modifiers & HL_MODIFIER_CONTROL))
        return false;
    if (event->key >= HL_KEY_LEFT && event->key <= HL_KEY_DOWN)
        select_box(self, hl_flames_find_neighbor(get_flames(self), find_cursor(self), event->key));
    else if (event->key == HL_KEY_RETURN)
        zoom_to(self, find_cursor(self));
    else if (event->key == '0' || (event->key == HL_KEY_ESCAPE && self->zoom->len > 0))
        zoom_to(self, 0);
    else
        return false;
    return true;
}
