/* See layout.h. */
#include "layout.h"

enum {
    MOST_KEPT_BLOCKS = 250
};

static void drawing_clear(Drawing *drawing)
{
    g_free(drawing->boxes);
    g_free(drawing->frames);
    g_free(drawing->labels);
    g_free(drawing->levels);
    g_clear_pointer(&drawing->lines, g_ptr_array_unref);
}

static void layout_clear(void *data)
{
    Layout *self = data;
    GArray *arrays[] = {self->nodes, self->edges, self->frames, self->stops, self->paths};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(self->node_of_block);
    drawing_clear(&self->brief);
    drawing_clear(&self->detailed);
}

Layout *layout_ref(Layout *layout)
{
    return g_atomic_rc_box_acquire(layout);
}

void layout_unref(Layout *layout)
{
    g_atomic_rc_box_release_full(layout, layout_clear);
}

static Layout *layout_new_empty(uint32_t n_blocks)
{
    Layout *self = g_atomic_rc_box_new(Layout);
    *self = (Layout){
        .n_blocks = n_blocks,
        .node_of_block = g_new(uint32_t, n_blocks),
        .nodes = g_array_new(FALSE, FALSE, sizeof(Node)),
        .edges = g_array_new(FALSE, FALSE, sizeof(Edge)),
        .frames = g_array_new(FALSE, FALSE, sizeof(Frame)),
        .stops = g_array_new(FALSE, FALSE, sizeof(Stop)),
        .paths = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    return self;
}

static bool is_merged_alike(const Layout *a, const Layout *b)
{
    return a->n_blocks == b->n_blocks && a->frames->len == b->frames->len &&
           memcmp(a->node_of_block, b->node_of_block, a->n_blocks * sizeof(uint32_t)) == 0;
}

Layout *layout_new(const HlCode *code, Layout *known, GCancellable *cancellable)
{
    g_autoptr(GArray) ranked = rank_blocks(code);
    for (uint32_t n_kept = MIN(ranked->len, MOST_KEPT_BLOCKS); n_kept > 0;
         n_kept = n_kept * 3 / 4) {
        g_autoptr(Layout) self = layout_new_empty(hl_code_count_blocks(code));
        merge_blocks(self, code, ranked, n_kept);
        if (known && is_merged_alike(self, known))
            return layout_ref(known);
        if (!make_layers(self))
            continue;
        if (!run_dot(self, cancellable))
            return NULL;
        route(self);
        return g_steal_pointer(&self);
    }
    return NULL;
}
