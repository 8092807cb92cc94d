/* The flow graph's cursor and input, and how it follows the analysis. */
#include "flow-graph.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* The function, the cursor's address, the zoom, the pan, `is_fitted` and `start_width`. */
#define PLACE_TYPE "(utddbd)"

static void save_place(const FlowGraph *self)
{
    const Page *page = &self->page;
    if (!page->layout && !self->place)
        return;
    g_autoptr(GVariant) place = g_variant_ref_sink(
        self->place ? self->place
                    : g_variant_new(PLACE_TYPE, hl_code_get_function(page->code),
                                    (guint64)page_get_spot(page, self->cursor).start, self->zoom,
                                    self->scroll_x, self->is_fitted, self->start_width));
    g_autofree char *text = g_variant_print(place, FALSE);
    hl_view_save_state(self->view, text);
}

/* False if there is no place to go back to in this code. */
static bool restore_place(FlowGraph *self)
{
    g_autoptr(GVariant) place = g_steal_pointer(&self->place);
    const Page *page = &self->page;
    HlFunctionId function = HL_NONE;
    guint64 address = 0;
    double zoom = 0;
    double scroll_x = 0;
    gboolean is_fitted = FALSE;
    if (place)
        g_variant_get(place, PLACE_TYPE, &function, &address, &zoom, &scroll_x, &is_fitted,
                      &self->start_width);
    uint32_t at = hl_code_find_instruction(page->code, address);
    if (function != hl_code_get_function(page->code) || at == HL_NONE || !isnormal(zoom) ||
        zoom < 0 || !isfinite(scroll_x))
        return false;
    uint32_t node = page->layout->node_of_block[hl_code_get_instruction(page->code, at)->block];
    self->cursor = node != HL_NONE ? node : self->cursor;
    self->zoom = zoom;
    self->scroll_x = scroll_x;
    self->is_fitted = is_fitted;
    return true;
}

void *flow_graph_create(HlView *view)
{
    FlowGraph *self = g_new(FlowGraph, 1);
    *self = (FlowGraph){view, .origin = HL_NONE, .zoom = 1};
    self->place = g_variant_parse(G_VARIANT_TYPE(PLACE_TYPE), hl_view_get_saved_state(view), NULL,
                                  NULL, NULL);
    return self;
}

void flow_graph_destroy(void *state)
{
    FlowGraph *self = state;
    save_place(self);
    g_clear_pointer(&self->place, g_variant_unref);
    page_clear(&self->page);
    g_free(self->states);
    g_free(self->detail);
    g_free(self);
}

/* --- Spots --- */

/* Finds the selected and the marked nodes. Returns whether that moved the cursor. */
static bool follow_spots(FlowGraph *self)
{
    const Page *page = &self->page;
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    const HlSpot *selected = hl_analysis_get_selected_spot(analysis);
    uint32_t heaviest = HL_NONE;
    int64_t most = -1;
    g_free(self->states);
    self->states = g_new0(uint8_t, page->layout->nodes->len);
    for (uint32_t i = 0; i < hl_code_count_instructions(page->code); i++) {
        uint32_t node = page->layout->node_of_block[hl_code_get_instruction(page->code, i)->block];
        if (node == HL_NONE)
            continue;
        HlSpot spot = hl_code_get_spot(page->code, i, i + 1);
        if (hl_analysis_is_spot_marked(analysis, &spot))
            self->states[node] |= STATE_MARKED;
        if (!selected || !hl_spots_touch(selected, &spot))
            continue;
        self->states[node] |= STATE_SELECTED;
        int64_t weight = hl_code_get_instruction_cost(page->code, i).total;
        heaviest = weight > most ? node : heaviest;
        most = MAX(most, weight);
    }
    if (heaviest == HL_NONE || (self->states[self->cursor] & STATE_SELECTED))
        return false;
    self->cursor = heaviest;
    self->origin = HL_NONE;
    return true;
}

static void select_node(FlowGraph *self, uint32_t node)
{
    self->cursor = node;
    self->origin = HL_NONE;
    HlSpot spot = page_get_spot(&self->page, node);
    hl_analysis_select_spot(hl_view_get_analysis(self->view), &spot);
}

static void go_to(FlowGraph *self, uint32_t node)
{
    select_node(self, node);
    camera_reveal(self);
}

/* --- New pages --- */

typedef struct {
    HlSnapshot *snapshot;
    HlOptions *options;
    Page before; /* only its code and its layout */
    Page page;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    page_init(&work->page, hl_code_new(work->snapshot, work->options, 0, cancellable),
              &work->before, cancellable);
}

static void work_free(void *data)
{
    Work *work = data;
    hl_snapshot_unref(work->snapshot);
    hl_options_unref(work->options);
    page_clear(&work->before);
    page_clear(&work->page);
    g_free(work);
}

static uint32_t find_entry(const Layout *layout)
{
    for (uint32_t i = 0; i < layout->nodes->len; i++) {
        if (NODE(layout, i)->flags & HL_BLOCK_ENTRY)
            return i;
    }
    return 0;
}

/* The node of the new page that holds the old cursor, or HL_NONE if it is of other code. */
static uint32_t carry_cursor(const FlowGraph *self, const Page *old)
{
    const Page *page = &self->page;
    if (!old->layout || hl_code_get_function(old->code) != hl_code_get_function(page->code))
        return HL_NONE;
    uint32_t at = hl_code_find_instruction(page->code, page_get_spot(old, self->cursor).start);
    return at == HL_NONE
               ? HL_NONE
               : page->layout->node_of_block[hl_code_get_instruction(page->code, at)->block];
}

static void show_status(FlowGraph *self)
{
    const Layout *layout = self->page.layout;
    uint32_t merged = 0;
    for (uint32_t i = 0; layout && i < layout->nodes->len; i++)
        merged += NODE(layout, i)->n_blocks > 1 ? NODE(layout, i)->n_blocks : 0;
    g_autofree char *status = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s cold block merged", "%s cold blocks merged", merged),
        hl_format_count(merged).text);
    hl_view_set_status(self->view, merged > 0 ? status : NULL);
}

static void work_done(void *state, void *data)
{
    FlowGraph *self = state;
    Work *work = data;
    if (!work->page.code)
        return;
    Page old = self->page;
    self->page = work->page;
    work->page = old;
    const Page *page = &self->page;
    show_status(self);
    if (!hl_view_explain_code(self->view, page->code) && !page->layout)
        hl_view_set_message(self->view, _("The graph could not be laid out"),
                            _("Check that graphviz is installed with its “dot” layout."));
    if (!page->layout) {
        hl_view_set_content_height(self->view, 0, 0);
        return;
    }
    uint32_t carried = carry_cursor(self, &old);
    self->cursor = carried != HL_NONE         ? carried
                   : page->hot_nodes->len > 0 ? g_array_index(page->hot_nodes, uint32_t, 0)
                                              : find_entry(page->layout);
    if (page->layout != old.layout)
        self->origin = HL_NONE;
    bool is_restored = restore_place(self);
    follow_spots(self);
    if (carried == HL_NONE && !is_restored)
        camera_start(self);
    else if (!is_restored && page->layout != old.layout && !self->is_fitted)
        camera_center(self, self->zoom);
    camera_update(self);
}

void flow_graph_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    FlowGraph *self = state;
    const Page *page = &self->page;
    if (changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS)) {
        Work work = {hl_snapshot_ref(hl_view_get_snapshot(self->view)),
                     hl_options_ref(hl_view_get_options(self->view))};
        if (page->layout)
            work.before = (Page){hl_code_ref(page->code), layout_ref(page->layout)};
        hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
    }
    if (!page->layout)
        return;
    if (changes & HL_CHANGE_VIEWPORT)
        camera_update(self);
    if ((changes & (HL_CHANGE_SPOT | HL_CHANGE_SELECTION)) && follow_spots(self))
        camera_reveal(self);
}

/* --- Walking the edges --- */

static int compare_places(const void *left, const void *right, void *layout)
{
    const Stop *a = STOP((const Layout *)layout, *(const uint32_t *)left);
    const Stop *b = STOP((const Layout *)layout, *(const uint32_t *)right);
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->row > b->row) - (a->row < b->row);
}

/* A node's successors or predecessors, from the left. */
static GArray *list_neighbours(const Layout *layout, uint32_t node, bool down)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof node);
    for (uint32_t i = 0; i < layout->edges->len; i++) {
        const Edge *edge = EDGE(layout, i);
        if (edge->from != edge->to && (down ? edge->from : edge->to) == node)
            g_array_append_vals(nodes, down ? &edge->to : &edge->from, 1);
    }
    g_array_sort_with_data(nodes, compare_places, (void *)layout);
    return nodes;
}

/* The way back if there is one, and else the heaviest, of those that lie that way if any do. */
static uint32_t pick_neighbour(const FlowGraph *self, bool down)
{
    const Layout *layout = self->page.layout;
    if (self->origin != HL_NONE && self->went_down != down)
        return self->origin;
    g_autoptr(GArray) nodes = list_neighbours(layout, self->cursor, down);
    uint32_t best = HL_NONE;
    bool best_is_ahead = false;
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        bool is_ahead = (STOP(layout, node)->row > STOP(layout, self->cursor)->row) == down;
        if (best == HL_NONE || is_ahead > best_is_ahead ||
            (is_ahead == best_is_ahead &&
             self->page.heats[node].cost.total > self->page.heats[best].cost.total)) {
            best = node;
            best_is_ahead = is_ahead;
        }
    }
    return best;
}

static void walk(FlowGraph *self, bool down)
{
    uint32_t origin = self->cursor;
    uint32_t next = pick_neighbour(self, down);
    if (next == HL_NONE)
        return;
    go_to(self, next);
    self->origin = origin;
    self->went_down = down;
}

static void sidestep(FlowGraph *self, bool right)
{
    self->went_down |= self->origin == HL_NONE;
    uint32_t origin = self->origin != HL_NONE ? self->origin : pick_neighbour(self, false);
    g_autoptr(GArray) nodes = list_neighbours(self->page.layout, origin, self->went_down);
    for (guint i = 0; i < nodes->len; i++) {
        if (g_array_index(nodes, uint32_t, i) == self->cursor) {
            go_to(self,
                  g_array_index(nodes, uint32_t, (i + (right ? 1 : nodes->len - 1)) % nodes->len));
            self->origin = origin;
            return;
        }
    }
}

/* --- What is done with a block --- */

/* Goes to the heaviest of the functions that the cursor's block calls or jumps to. */
static void follow_call(FlowGraph *self)
{
    const HlCode *code = self->page.code;
    const HlBlock *block = page_get_block(&self->page, self->cursor);
    uint32_t heaviest = HL_NONE;
    int64_t most = -1;
    for (uint32_t i = block->first; i < block->end; i++) {
        const HlInstruction *instruction = hl_code_get_instruction(code, i);
        HlCost cost = hl_code_get_instruction_cost(code, i);
        if ((instruction->kind == HL_INSTRUCTION_CALL ||
             (instruction->kind != HL_INSTRUCTION_PLAIN && instruction->target_name)) &&
            cost.total - cost.self > most) {
            heaviest = i;
            most = cost.total - cost.self;
        }
    }
    HlFunctionId target = heaviest == HL_NONE ? HL_NONE : hl_code_find_target(code, heaviest);
    if (target != HL_NONE)
        hl_analysis_select_function(hl_view_get_analysis(self->view), target);
    else if (heaviest != HL_NONE)
        hl_view_set_status(self->view, _("The target has no samples"));
}

static void copy_instructions(FlowGraph *self)
{
    const HlCode *code = self->page.code;
    g_autoptr(GString) copy = g_string_new(NULL);
    for (uint32_t i = 0; i < hl_code_count_instructions(code); i++) {
        const HlInstruction *instruction = hl_code_get_instruction(code, i);
        if (self->page.layout->node_of_block[instruction->block] != self->cursor)
            continue;
        g_autofree char *text = hl_code_dup_instruction_text(code, i);
        g_string_append_printf(copy, "0x%" G_GINT64_MODIFIER "x  %s\n", instruction->address, text);
    }
    hl_view_request(self->view,
                    &(HlRequest){sizeof(HlRequest), HL_REQUEST_COPY, .text = copy->str});
}

static void step_by_heat(FlowGraph *self, bool cooler)
{
    const GArray *hot = self->page.hot_nodes;
    guint rank = 0;
    while (rank < hot->len && g_array_index(hot, uint32_t, rank) != self->cursor)
        rank++;
    if (hot->len > 0)
        go_to(self,
              g_array_index(hot, uint32_t,
                            rank < hot->len ? (rank + (cooler ? 1 : hot->len - 1)) % hot->len : 0));
}

/* About the cursor if it is in sight, which then stays so. */
static void zoom_by(FlowGraph *self, double factor)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    HlRect box = camera_place_rect(self, camera_get_drawing(self)->boxes[self->cursor]);
    Point at = {box.x + box.width / 2, box.y};
    bool is_seen = hl_rect_contains((HlRect){0, 0, viewport->width, viewport->height}, at.x, at.y);
    camera_zoom(self, self->zoom * factor, is_seen ? at.x : viewport->width / 2,
                is_seen ? at.y : viewport->height / 2);
    if (is_seen)
        camera_reveal(self);
}

void flow_graph_activate(void *state, const char *action)
{
    FlowGraph *self = state;
    if (!self->page.layout)
        return;
    if (g_str_equal(action, "zoom-in") || g_str_equal(action, "zoom-out")) {
        zoom_by(self, g_str_equal(action, "zoom-in") ? ZOOM_STEP : 1 / ZOOM_STEP);
    } else if (g_str_equal(action, "zoom-fit")) {
        camera_fit(self);
    } else if (g_str_equal(action, "zoom-to-selection")) {
        camera_center(self, ZOOM_STEP);
    } else if (g_str_equal(action, "mark-spot")) {
        HlSpot spot = page_get_spot(&self->page, self->cursor);
        hl_analysis_toggle_spot_mark(hl_view_get_analysis(self->view), &spot);
    } else {
        step_by_heat(self, g_str_equal(action, "cooler"));
    }
}

/* --- Input --- */

static uint32_t find_node(const FlowGraph *self, double x, double y)
{
    Point point = camera_find_point(self, x, y);
    for (uint32_t i = 0; i < self->page.layout->nodes->len; i++) {
        if (hl_rect_contains(camera_get_drawing(self)->boxes[i], point.x, point.y))
            return i;
    }
    return HL_NONE;
}

static bool handle_key(FlowGraph *self, uint32_t key, HlModifiers modifiers)
{
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    int dx = (key == HL_KEY_RIGHT) - (key == HL_KEY_LEFT);
    int dy = (key == HL_KEY_DOWN) - (key == HL_KEY_UP);
    if (modifiers == HL_MODIFIER_CONTROL && key == 'c')
        copy_instructions(self);
    else if (modifiers == HL_MODIFIER_SHIFT && (dx || dy))
        camera_pan(self, dx * HL_PAN_STEP, dy * HL_PAN_STEP);
    else if (!modifiers && dy)
        walk(self, dy > 0);
    else if (!modifiers && dx)
        sidestep(self, dx > 0);
    else if (!modifiers && key == HL_KEY_HOME)
        go_to(self, find_entry(self->page.layout));
    else if (!modifiers && key == HL_KEY_RETURN)
        follow_call(self);
    else if (key == HL_KEY_ESCAPE && hl_analysis_get_selected_spot(analysis))
        hl_analysis_select_spot(analysis, NULL);
    else
        return false;
    return true;
}

bool flow_graph_handle_event(void *state, const HlEvent *event)
{
    FlowGraph *self = state;
    if (!self->page.layout)
        return false;
    uint32_t node = find_node(self, event->x, event->y);
    switch (event->type) {
    case HL_EVENT_CLICK:
        if (node != HL_NONE)
            select_node(self, node);
        if (node != HL_NONE && event->clicks == 2)
            follow_call(self);
        return true;
    case HL_EVENT_DRAG:
    case HL_EVENT_SCROLL: {
        HlGesture gesture = hl_event_get_gesture(event);
        if (gesture.zoom != 1)
            camera_zoom(self, self->zoom * pow(ZOOM_STEP, -event->dy), event->x, event->y);
        else
            camera_pan(self, gesture.dx, gesture.dy);
        return true;
    }
    case HL_EVENT_KEY:
        return handle_key(self, event->key, event->modifiers);
    default:
        return true;
    }
}

static void describe(FlowGraph *self, uint32_t node, HlHit *hit)
{
    const Page *page = &self->page;
    g_autofree char *name = page_dup_name(page, node);
    g_autofree char *tags = page_dup_tags(page, node);
    uint32_t count = NODE(page->layout, node)->n_instructions;
    HlCost cost = page->heats[node].cost;
    HlUnit unit = hl_snapshot_get_unit(hl_code_get_snapshot(page->code));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s%s%s\n", name, *tags ? " · " : "", tags);
    g_string_append_printf(text,
                           g_dngettext(GETTEXT_PACKAGE, "%s instruction", "%s instructions", count),
                           hl_format_count(count).text);
    if (cost.total > 0) {
        g_string_append_c(text, '\n');
        g_string_append_printf(text, _("Total %s · Self %s"),
                               hl_format_weight(unit, cost.total).text,
                               hl_format_weight(unit, cost.self).text);
    }
    g_free(self->detail);
    hit->detail = self->detail = g_string_free(text, FALSE);
    hit->area = camera_place_rect(self, camera_get_drawing(self)->boxes[node]);
}

void flow_graph_hit_test(void *state, double x, double y, HlHit *hit)
{
    FlowGraph *self = state;
    uint32_t node = self->page.layout ? find_node(self, x, y) : HL_NONE;
    if (node != HL_NONE)
        describe(self, node, hit);
}

void flow_graph_get_focus(void *state, HlHit *hit)
{
    FlowGraph *self = state;
    if (self->page.layout)
        describe(self, self->cursor, hit);
}
