/* Paints the flame graph, and lists its colours in the legend. */
#include "view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    LEAST_WITH_VALUE = 70, /* a narrower box cannot fit its share */
    MAX_LEGEND_COLORS = 6,
};

/* Modules borrow the colours that follow the built-in categories. */
static HlCategoryId get_color_key(const Flame *self, const HlFunction *function)
{
    bool is_marked =
        function->category >= HL_CATEGORY_FIRST_MARK && function->category < HL_CATEGORY_FIRST_OWN;
    if (!self->by_module || is_marked)
        return function->category;
    return function->module == HL_NONE ? HL_CATEGORY_DEFAULT
                                       : HL_CATEGORY_FIRST_OWN + function->module;
}

static void add_change_legend(HlView *view)
{
    hl_view_add_legend(view, _("−30%"), 0, HL_BOX_LESS | HL_BOX_BY_30_PERCENT);
    hl_view_add_legend(view, _("−10%"), 0, HL_BOX_LESS | HL_BOX_BY_10_PERCENT);
    hl_view_add_legend(view, _("Noise"), 0, HL_BOX_NOISE);
    hl_view_add_legend(view, _("+10%"), 0, HL_BOX_MORE | HL_BOX_BY_10_PERCENT);
    hl_view_add_legend(view, _("+30%"), 0, HL_BOX_MORE | HL_BOX_BY_30_PERCENT);
}

void flame_update_legend(Flame *self)
{
    const HlSnapshot *snapshot = self->layout->snapshot;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    HlBoxStyle marks = 0;
    HlCategoryId own_category = HL_CATEGORY_APPLICATION;
    hl_view_clear_legend(self->view);
    if (self->layout->compared) {
        add_change_legend(self->view);
        return;
    }
    for (guint i = 1; i < self->layout->boxes->len; i++) {
        const Box *box = &g_array_index(self->layout->boxes, Box, i);
        if (box->base.is_slivers || box->is_in_chain || box->next_in_chain)
            continue;
        HlFunctionId id = box->function;
        HlCategoryId key = get_color_key(self, hl_snapshot_get_function(snapshot, id));
        HlBoxStyle style = hl_flames_style_function(self->view, snapshot, id, box->node);
        own_category = style & ~marks & HL_BOX_MINE ? key : own_category;
        marks |= style;
        if (self->by_module && key != HL_CATEGORY_DEFAULT &&
            g_hash_table_size(listed) < MAX_LEGEND_COLORS &&
            g_hash_table_add(listed, GUINT_TO_POINTER(key)))
            hl_view_add_legend(self->view, hl_snapshot_get_module_name(snapshot, id), key, 0);
    }
    if ((marks & HL_BOX_MINE) && (marks & HL_BOX_OTHERS) && !self->by_module)
        hl_view_add_legend(self->view, _("Your code"), own_category, HL_BOX_MINE);
    if (marks & HL_BOX_INLINED)
        hl_view_add_legend(self->view, _("Inlined"), HL_CATEGORY_SYSTEM, HL_BOX_INLINED);
    if (marks & HL_BOX_UNNAMED)
        hl_view_add_legend(self->view, _("No symbols"), HL_CATEGORY_DEFAULT, HL_BOX_UNNAMED);
}

static void draw_call(const void *data, HlCanvas *canvas, guint index, HlRect rect)
{
    const Flame *self = data;
    const Box *box = layout_get_box(self->layout, index);
    const HlSnapshot *snapshot = self->layout->snapshot;
    HlFunctionId id = box->function;
    const HlDifference *difference = self->layout->compared ? &box->difference : NULL;
    HlBoxStyle change = difference ? hl_box_style_for_difference(difference) : 0;
    HlLabel share = {""};
    if (difference &&
        (id == HL_NONE || (difference->is_significant && rect.width >= LEAST_WITH_VALUE)))
        share = hl_format_growth(difference->before, difference->after);
    else if (id == HL_NONE)
        share = hl_format_weight(hl_snapshot_get_unit(snapshot), box->base.weight);
    else if (!difference && rect.width >= LEAST_WITH_VALUE)
        share = hl_format_share(box->base.weight, hl_snapshot_get_total(snapshot));
    if (id == HL_NONE) {
        hl_canvas_draw_box(canvas, rect, HL_CATEGORY_SYSTEM, change, _("All samples"), share.text);
        return;
    }
    g_autoptr(GArray) chain = layout_list_chain(self->layout, box);
    if (chain) {
        hl_canvas_draw_chain(canvas, rect, snapshot, chain, change,
                             *share.text ? share.text : NULL);
        return;
    }
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    HlBoxStyle style = hl_flames_style_function(self->view, snapshot, id, box->node) | change;
    if ((style & HL_BOX_RELATED) && flame_is_selected_path(self, box))
        style ^= HL_BOX_RELATED | HL_BOX_SELECTED;
    hl_canvas_draw_box(canvas, rect, get_color_key(self, function), style, function->label,
                       *share.text ? share.text : NULL);
}

void flame_draw(void *state, HlCanvas *canvas)
{
    const Flame *self = state;
    if (self->layout)
        hl_flames_draw(flame_get_flames(self), canvas, draw_call, self);
}
