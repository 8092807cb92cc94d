/* Keeps the flame graph's layout in step with the analysis and the zoom. Layouts are made on a
 * worker; until the next arrives, the last one is drawn at the new zoom. */
#include "view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define NARROWEST_WINDOW 1e-9

HlSnapshot *flame_get_widths(const Flame *self)
{
    HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    HlSnapshot *baseline = hl_snapshot_get_baseline(snapshot);
    const char *side = hl_options_get_text(hl_view_get_options(self->view), "widths");
    return baseline && g_str_equal(side, "before") ? baseline : snapshot;
}

double flame_get_window_width(const Flame *self)
{
    return self->window.right - self->window.left;
}

HlFlames flame_get_flames(const Flame *self)
{
    return (HlFlames){self->view, self->layout->boxes, self->window};
}

HlRect flame_get_rect(const Flame *self, const Box *box)
{
    return hl_flames_get_rect(flame_get_flames(self), box->base.span, box->base.row);
}

bool flame_is_current(const Flame *self)
{
    return self->layout && self->layout->is_inverted == self->is_inverted &&
           hl_snapshot_get_tree(self->layout->snapshot) ==
               hl_snapshot_get_tree(hl_view_get_snapshot(self->view));
}

HlNodeId flame_get_selected_node(const Flame *self)
{
    return hl_analysis_get_selected_node(hl_view_get_analysis(self->view));
}

bool flame_is_selected_path(const Flame *self, const Box *box)
{
    const GArray *picked = self->picked_path;
    if (!self->layout->is_inverted)
        return flame_get_selected_node(self) == HL_NONE ||
               (flame_get_selected_node(self) == box->node && flame_is_current(self));
    return !picked || picked->len == 0 ||
           g_array_index(picked, HlFunctionId, picked->len - 1) != box->function ||
           layout_is_path(self->layout, box, picked);
}

/* Of equally wide ones, the highest. */
static bool is_more_prominent(const HlFlameBox *box, const HlFlameBox *other)
{
    return box->weight != other->weight ? box->weight > other->weight
           : box->row != other->row     ? box->row < other->row
                                        : box->span.left < other->span.left;
}

guint flame_find_selected(const Flame *self)
{
    HlFunctionId function = hl_analysis_get_selected_function(hl_view_get_analysis(self->view));
    guint count = function != HL_NONE && flame_is_current(self) ? self->layout->boxes->len : 0;
    guint found = 0;
    for (guint i = 1; i < count; i++) {
        const Box *box = layout_get_box(self->layout, i);
        if (box->function == function &&
            (!found || is_more_prominent(&box->base, &layout_get_box(self->layout, found)->base)) &&
            flame_is_selected_path(self, box))
            found = i;
    }
    return found;
}

const Box *flame_find_selected_box(const Flame *self)
{
    guint index = flame_find_selected(self);
    return index ? layout_get_box(self->layout, index) : NULL;
}

void flame_reveal_selection(Flame *self)
{
    guint index = flame_find_selected(self);
    if (index)
        hl_flames_reveal(flame_get_flames(self), index);
}

/* --- Layouts --- */

typedef struct {
    HlSnapshot *snapshot;
    HlSnapshot *widths; /* which lasts as long */
    bool is_inverted;
    Span window;
    GArray *zoom_path; /* if not NULL, the window is to be that path's in the inverted graph */
    double least;      /* as a part of the window */
    HlOptions *options;
    Layout *layout;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    if (work->zoom_path)
        work->window = layout_locate_inverted(work->widths, work->zoom_path);
    g_autoptr(HlChains) chains = hl_chains_new(work->snapshot, work->options);
    work->layout = layout_new(work->snapshot, work->widths, work->is_inverted, work->window,
                              work->least * (work->window.right - work->window.left), chains);
}

static void show_zoom(Flame *self)
{
    g_autofree char *status =
        g_strdup_printf(_("Zoomed to %.3g%%"), 100 * flame_get_window_width(self));
    bool has_boxes = hl_snapshot_get_total(flame_get_widths(self)) > 0;
    hl_view_set_status(self->view, flame_get_window_width(self) < 1 && has_boxes ? status : NULL);
}

static void work_done(void *state, void *data)
{
    Flame *self = state;
    Work *work = data;
    g_clear_pointer(&self->layout, layout_free);
    self->layout = g_steal_pointer(&work->layout);
    if (work->zoom_path && work->zoom_path == self->zoom_path) {
        self->window = work->window;
        show_zoom(self);
    }
    hl_flames_fit_height(flame_get_flames(self));
    if (hl_snapshot_get_total(self->layout->snapshot) > 0)
        hl_view_set_message(self->view, NULL, NULL);
    else
        hl_view_explain_emptiness(self->view);
    flame_update_legend(self);
    if (self->reveal_selection)
        flame_reveal_selection(self);
    self->reveal_selection = false;
}

static void work_free(void *data)
{
    Work *work = data;
    g_clear_pointer(&work->layout, layout_free);
    g_clear_pointer(&work->zoom_path, g_array_unref);
    hl_snapshot_unref(work->snapshot);
    hl_options_unref(work->options);
    g_free(work);
}

static void set_window(Flame *self, double left, double width)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    width = CLAMP(width, NARROWEST_WINDOW, 1);
    left = CLAMP(left, 0, 1 - width);
    self->window = (Span){left, left + width};
    self->laid_out_width = hl_flames_get_width(self->view);

    show_zoom(self);
    Work work = {hl_snapshot_ref(hl_view_get_snapshot(self->view)),
                 flame_get_widths(self),
                 self->is_inverted,
                 self->window,
                 self->is_inverted && self->zoom_path ? g_array_ref(self->zoom_path) : NULL,
                 LEAST_WIDTH / self->laid_out_width,
                 hl_options_ref(hl_view_get_options(self->view))};
    hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
}

/* --- Zoom --- */

/* Takes over `path`, which the window then follows, and which may be NULL. */
static void zoom(Flame *self, Span span, GArray *path)
{
    g_clear_pointer(&self->zoom_path, g_array_unref);
    set_window(self, span.left, span.right - span.left);
    self->zoom_path = path;
}

static Span locate_path(const Flame *self, const GArray *path)
{
    HlSnapshot *snapshot = flame_get_widths(self);
    HlNodeId node = hl_snapshot_find_path(snapshot, path);
    return node != HL_NONE && hl_snapshot_get_node_total(snapshot, node) > 0
               ? layout_locate(snapshot, node)
               : (Span){0, 1};
}

/* The same, at the user's wish. */
static void choose_zoom(Flame *self, Span span, GArray *path)
{
    zoom(self, span, path);
    self->has_own_zoom = true;
    hl_flames_keep_zoom(self->view, &(HlFlameZoom){sizeof(HlFlameZoom), self->is_inverted,
                                                   self->window.left, self->window.right, path});
}

/* The zoom from before the trace was read again. Its path may have to wait for symbols. */
static void take_kept_zoom(Flame *self)
{
    const HlFlameZoom *kept = hl_flames_get_kept_zoom(self->view);
    if (kept->left >= kept->right || kept->is_inverted != self->is_inverted)
        return;
    g_clear_pointer(&self->zoom_path, g_array_unref);
    self->window = (Span){kept->left, kept->right};
    self->zoom_path = kept->path ? g_array_ref(kept->path) : NULL;
    self->has_own_zoom = kept->path != NULL;
}

void flame_move_window(Flame *self, double left, double width)
{
    choose_zoom(self, (Span){left, left + width}, NULL);
}

void flame_zoom_to_node(Flame *self, HlNodeId node)
{
    GArray *path = node == HL_NONE ? NULL : hl_snapshot_list_path(flame_get_widths(self), node);
    choose_zoom(self, path ? locate_path(self, path) : (Span){0, 1}, path);
}

void flame_zoom_to_box(Flame *self, const Box *box)
{
    choose_zoom(self, box->base.span, layout_list_path(self->layout, box));
}

void flame_zoom_by(Flame *self, double factor, double anchor)
{
    double width = fmax(flame_get_window_width(self) / factor, NARROWEST_WINDOW);
    flame_move_window(self, self->window.left + anchor * (flame_get_window_width(self) - width),
                      width);
}

void flame_pan_by(Flame *self, double distance)
{
    double width = flame_get_window_width(self);
    if (distance != 0 && width < 1)
        flame_move_window(
            self, self->window.left + distance * width / hl_flames_get_width(self->view), width);
}

/* --- Life --- */

void *flame_create(HlView *view)
{
    Flame *self = g_new(Flame, 1);
    *self = (Flame){.view = view, .window = {0, 1}, .reveal_selection = true};
    return self;
}

void flame_destroy(void *state)
{
    Flame *self = state;
    g_clear_pointer(&self->layout, layout_free);
    g_clear_pointer(&self->zoom_path, g_array_unref);
    g_clear_pointer(&self->picked_path, g_array_unref);
    g_free(self->detail);
    g_free(self);
}

void flame_update(void *state, HlChanges changes)
{
    Flame *self = state;
    self->by_module =
        g_str_equal(hl_options_get_text(hl_view_get_options(self->view), "colors"), "module");
    bool was_inverted = self->is_inverted;
    self->is_inverted = hl_options_get_switch(hl_view_get_options(self->view), "invert");
    if ((changes & HL_CHANGE_TREE) && !self->has_own_zoom)
        take_kept_zoom(self);
    if (self->is_inverted != was_inverted && self->laid_out_width > 0) {
        hl_view_scroll_to(self->view, 0);
        flame_move_window(self, 0, 1);
    } else if ((changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS)) && self->zoom_path &&
               !self->is_inverted) {
        zoom(self, locate_path(self, self->zoom_path), g_array_ref(self->zoom_path));
    } else if ((changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS)) ||
               self->laid_out_width != hl_flames_get_width(self->view)) {
        set_window(self, self->window.left, flame_get_window_width(self));
    }
    if ((changes & HL_CHANGE_SELECTION) && !(changes & HL_CHANGE_TREE)) {
        flame_reveal_selection(self);
        self->reveal_selection |= changes & HL_CHANGE_OPTIONS; /* a chain is about to open */
    }
}
