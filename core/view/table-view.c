/* See table-view.h. */
#include "view/table-view.h"

enum {
    GRIP = 4, /* how near a column's edge a drag resizes it */
    LEAST_WIDTH = 48,
    PAN_STEP = 64,
};

/* What outlasts a profile: the cursor's path, the pan, the zoom, and the widths of columns. */
#define PLACE_TYPE "(tdata{si})"

static void save_place(const HlTableView *self)
{
    uint64_t path = self->table && self->cursor < self->table->n_rows
                        ? hl_table_get_outline_row(self->table, self->cursor).path
                        : self->cursor_path;
    GVariantBuilder widths = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{si}"));
    GHashTableIter chosen;
    g_hash_table_iter_init(&chosen, self->chosen_widths);
    for (void *key, *width; g_hash_table_iter_next(&chosen, &key, &width);)
        g_variant_builder_add(&widths, "{si}", key, GPOINTER_TO_INT(width));
    g_autoptr(GVariant) place = g_variant_ref_sink(
        g_variant_new("(td@ata{si})", path, self->scroll_x,
                      g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, self->zoom->data,
                                                self->zoom->len, sizeof(uint64_t)),
                      &widths));
    g_autofree char *text = g_variant_print(place, FALSE);
    hl_view_save_state(self->view, text);
}

static void restore_place(HlTableView *self)
{
    g_autoptr(GVariant) place = g_variant_parse(
        G_VARIANT_TYPE(PLACE_TYPE), hl_view_get_saved_state(self->view), NULL, NULL, NULL);
    if (!place)
        return;
    g_autoptr(GVariantIter) zoom = NULL;
    g_autoptr(GVariantIter) widths = NULL;
    g_variant_get(place, PLACE_TYPE, &self->cursor_path, &self->scroll_x, &zoom, &widths);
    for (uint64_t path; g_variant_iter_next(zoom, "t", &path);)
        g_array_append_val(self->zoom, path);
    char *key = NULL;
    for (int width; g_variant_iter_next(widths, "{si}", &key, &width);)
        g_hash_table_insert(self->chosen_widths, key, GINT_TO_POINTER(width));
}

static void *create(HlView *view)
{
    HlTableView *self = g_new0(HlTableView, 1);
    self->view = view;
    self->spans = g_array_new(FALSE, TRUE, sizeof(HlColumnSpan));
    self->chosen_widths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->activities = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->zoom = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    self->resizing = self->cursor = HL_NONE;
    self->reveal_cursor = true;
    if (view->is_restarting)
        restore_place(self);
    return self;
}

static void destroy(void *state)
{
    HlTableView *self = state;
    if (self->view->is_outdated)
        save_place(self);
    hl_table_view_end_progress(self);
    g_clear_pointer(&self->table, hl_table_unref);
    g_free(self->largest);
    g_clear_pointer(&self->boxes, g_array_unref);
    g_array_unref(self->zoom);
    g_free(self->detail);
    g_array_unref(self->spans);
    g_hash_table_unref(self->chosen_widths);
    g_hash_table_unref(self->activities);
    g_free(self);
}

/* --- Sparklines, summed only for the rows in sight --- */

typedef struct {
    HlSnapshot *snapshot;
    guint epoch;
    uint32_t count;
    HlFunctionId functions[HL_ACTIVITY_BATCH];
    HlActivity activities[HL_ACTIVITY_BATCH];
} ActivityWork;

static void activity_run(void *data, GCancellable *cancellable)
{
    ActivityWork *work = data;
    hl_snapshot_sum_activity(work->snapshot, work->functions, work->count, work->activities);
}

static void request_activities(HlTableView *self);

static void activity_done(void *state, void *data)
{
    HlTableView *self = state;
    ActivityWork *work = data;
    for (uint32_t i = 0; i < work->count; i++) {
        HlSparkline line = {work->activities[i], work->epoch};
        g_hash_table_insert(self->activities, GUINT_TO_POINTER(work->functions[i]),
                            g_memdup2(&line, sizeof line));
    }
    request_activities(self);
}

static void activity_free(void *data)
{
    hl_snapshot_unref(((ActivityWork *)data)->snapshot);
    g_free(data);
}

static void request_activities(HlTableView *self)
{
    static const HlJob job = {sizeof job, activity_run, activity_done, activity_free};
    g_autofree ActivityWork *work = g_new0(ActivityWork, 1);
    uint32_t first = 0;
    uint32_t end = hl_table_view_get_visible(self, &first);
    for (uint32_t column = 0; column < self->spans->len; column++) {
        if (hl_table_get_column(self->table, column)->type != HL_COLUMN_ACTIVITY ||
            g_array_index(self->spans, HlColumnSpan, column).width == 0)
            continue;
        /* Once one row in sight lacks its line, a batch takes in the rows below for free. */
        for (uint32_t row = first;
             row < (work->count ? self->table->n_rows : end) && work->count < HL_ACTIVITY_BATCH;
             row++) {
            HlFunctionId function =
                (HlFunctionId)hl_table_get_cell(self->table, row, column).number;
            const HlSparkline *line =
                g_hash_table_lookup(self->activities, GUINT_TO_POINTER(function));
            if (!line || line->epoch != self->activity_epoch)
                work->functions[work->count++] = function;
        }
    }
    if (work->count > 0) {
        work->snapshot = hl_snapshot_ref(self->table->snapshot);
        work->epoch = self->activity_epoch;
        hl_view_start_job(self->view, &job, g_steal_pointer(&work));
    }
}

/* --- The table and the selection --- */

/* A node's id means nothing once the tree has changed and the table has not yet. */
static HlSubject get_subject(const HlTableView *self, uint32_t row)
{
    HlSubject subject = hl_table_get_subject(self->table, row);
    if (subject.kind == HL_SUBJECT_NODE &&
        (!self->table->snapshot || hl_snapshot_get_tree(self->table->snapshot) !=
                                       hl_snapshot_get_tree(hl_view_get_snapshot(self->view))))
        subject.kind = HL_SUBJECT_NONE;
    return subject;
}

static bool is_shared(HlSubject subject)
{
    return subject.kind == HL_SUBJECT_FUNCTION || subject.kind == HL_SUBJECT_NODE ||
           subject.kind == HL_SUBJECT_MARKER || subject.kind == HL_SUBJECT_EVENT;
}

static bool is_selected(const HlTableView *self, uint32_t row)
{
    HlAnalysis *analysis = self->view->analysis;
    HlSubject subject = get_subject(self, row);
    if (subject.kind == HL_SUBJECT_MARKER)
        return subject.id == hl_analysis_get_selected_marker(analysis);
    if (subject.kind == HL_SUBJECT_EVENT)
        return subject.id == hl_analysis_get_selected_event(analysis);
    return is_shared(subject) && subject.id == (subject.kind == HL_SUBJECT_NODE
                                                    ? hl_analysis_get_selected_node(analysis)
                                                    : hl_analysis_get_selected_function(analysis));
}

static void reveal_cursor(HlTableView *self)
{
    if (self->cursor != HL_NONE && self->boxes)
        hl_table_flames_reveal_cursor(self);
    else if (self->cursor != HL_NONE)
        hl_view_reveal(self->view, (self->cursor + 1.0) * HL_ROW_HEIGHT, HL_ROW_HEIGHT);
}

/* Of a function's several rows, the one at the selected spot; or HL_NONE. */
static uint32_t find_selected_spot(const HlTableView *self)
{
    const HlSpot *selected = hl_analysis_get_selected_spot(self->view->analysis);
    uint32_t found = HL_NONE;
    if (!selected || !(self->table->source.get_spot || self->table->outline))
        return HL_NONE;
    for (uint32_t row = 0; row < self->table->n_rows; row++) {
        HlSpot spot;
        if (hl_table_get_spot(self->table, row, &spot) && hl_spots_touch(&spot, selected) &&
            is_selected(self, row) && (found == HL_NONE || row == self->cursor))
            found = row;
    }
    return found;
}

static void follow_selection(HlTableView *self)
{
    uint32_t n_rows = self->table->n_rows;
    uint32_t at_spot = find_selected_spot(self);
    if (at_spot != HL_NONE)
        self->cursor = at_spot;
    if (self->cursor < n_rows &&
        (is_selected(self, self->cursor) || !is_shared(get_subject(self, self->cursor))))
        return;
    self->cursor = HL_NONE;
    bool lists_events = n_rows > 0 && get_subject(self, 0).kind == HL_SUBJECT_EVENT;
    if (lists_events ? hl_analysis_get_selected_event(self->view->analysis) == HL_NONE
                     : hl_analysis_get_selected_function(self->view->analysis) == HL_NONE &&
                           hl_analysis_get_selected_marker(self->view->analysis) == HL_NONE)
        return;
    for (uint32_t row = 0; row < n_rows && self->cursor == HL_NONE; row++)
        self->cursor = is_selected(self, row) ? row : HL_NONE;
}

/* The row of the new table that the cursor was on, which in a tree may not be the only selected
 * one. */
static uint32_t find_cursor(const HlTableView *self, const HlTable *table)
{
    if (!table->outline || (self->table ? self->cursor >= self->table->n_rows : !self->cursor_path))
        return self->cursor;
    uint64_t path =
        self->table ? hl_table_get_outline_row(self->table, self->cursor).path : self->cursor_path;
    for (uint32_t row = 0; row < table->n_rows; row++) {
        if (hl_table_get_outline_row(table, row).path == path)
            return row;
    }
    return HL_NONE;
}

/* Opens the rows above the selected call path. Returns whether the tree is one of call paths. */
static bool open_to_selection(HlTableView *self)
{
    HlNodeId node = hl_analysis_get_selected_node(self->view->analysis);
    if (!(self->table->tree_flags & HL_TREE_OF_PATHS) || node == HL_NONE || self->cursor != HL_NONE)
        return false;
    g_autoptr(GArray) functions = hl_snapshot_list_path(hl_view_get_snapshot(self->view), node);
    uint64_t path = 0;
    for (guint i = 0; i + 1 < functions->len; i++) {
        path = hl_outline_extend_path(path, g_array_index(functions, HlFunctionId, i));
        hl_openings_set(self->view->openings, path, HL_OPENING_OPEN);
    }
    return true;
}

static void table_done(void *state, void *data)
{
    HlTableView *self = state;
    HlTableWork *work = data;
    if (work->progress == self->progress)
        hl_table_view_end_progress(self);
    if (!work->table)
        return;
    if (!self->table || !self->table->snapshot ||
        hl_snapshot_compare(self->table->snapshot, work->snapshot) & HL_CHANGE_SAMPLES)
        self->activity_epoch++;
    bool is_first = !self->table || self->table->tree_flags != work->table->tree_flags;
    self->cursor = find_cursor(self, work->table);
    self->cursor_path = 0;
    self->is_stale = work->snapshot != hl_view_get_snapshot(self->view) ||
                     work->options != self->view->options ||
                     work->sort_reversed != self->view->sort_reversed ||
                     g_strcmp0(work->sort_key, self->view->sort_key) != 0;
    g_clear_pointer(&self->table, hl_table_unref);
    g_free(self->largest);
    self->table = g_steal_pointer(&work->table);
    self->largest = g_steal_pointer(&work->largest);
    g_clear_pointer(&self->boxes, g_array_unref);
    self->boxes = g_steal_pointer(&work->boxes);
    self->window = work->window;

    HlView *view = self->view;
    hl_view_set_status(view, self->table->remark ? self->table->remark : self->table->status);
    if (self->boxes)
        hl_table_flames_take_layout(self, work->flames.zoom->len);
    else
        hl_view_set_content_height(view, (self->table->n_rows + 1.0) * HL_ROW_HEIGHT,
                                   HL_ROW_HEIGHT);
    if (self->table->n_rows > 0)
        hl_view_set_message(view, NULL, NULL);
    else if (self->table->empty_title)
        hl_view_set_message(view, self->table->empty_title, self->table->empty_advice);
    else
        hl_view_explain_emptiness(view);
    follow_selection(self);
    if (self->reveal_cursor)
        reveal_cursor(self);
    self->reveal_cursor = is_first && !view->is_restarting && open_to_selection(self);
    if (self->reveal_cursor)
        hl_table_view_request(self, false);
    hl_table_view_lay_out(self);
    request_activities(self);
}

void hl_table_view_request(HlTableView *self, bool is_new)
{
    static const HlJob job = {sizeof job, hl_table_work_run, table_done, hl_table_work_free};
    HlTableWork *work = hl_table_work_new(self->view);
    self->requested_width = self->view->viewport.width;
    work->flames = (HlFlameRules){g_array_copy(self->zoom), self->requested_width};
    work->has_chains = true;
    self->is_stale |= is_new;
    if (!self->is_stale && self->table->outline)
        work->previous = hl_table_ref(self->table);
    work->progress = hl_table_view_begin_progress(self);
    hl_view_start_job(self->view, &job, work);
}

static void update(void *state, HlChanges changes)
{
    HlTableView *self = state;
    if (changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS))
        hl_table_view_request(self, true);
    if (!self->table)
        return;
    if ((changes & HL_CHANGE_SELECTION) && !(changes & HL_CHANGE_TREE)) {
        follow_selection(self);
        reveal_cursor(self);
        if (open_to_selection(self)) {
            self->reveal_cursor = true;
            hl_table_view_request(self, false);
        }
    }
    if ((changes & HL_CHANGE_SPOT) && find_selected_spot(self) != HL_NONE)
        follow_selection(self);
    if (changes & HL_CHANGE_VIEWPORT) {
        if (self->boxes && self->view->viewport.width > self->requested_width)
            hl_table_view_request(self, false);
        hl_table_view_lay_out(self);
        request_activities(self);
    }
}

/* --- Input --- */

static uint32_t find_column(const HlTableView *self, double x, bool by_edge)
{
    for (uint32_t i = 0; i < self->spans->len; i++) {
        HlColumnSpan span = g_array_index(self->spans, HlColumnSpan, i);
        double right = span.x + span.width;
        if (span.width > 0 && (by_edge ? fabs(x - right) <= GRIP : x >= span.x && x < right))
            return i;
    }
    return HL_NONE;
}

static uint32_t find_row(const HlTableView *self, double y)
{
    double row = floor((y + self->view->viewport.scroll_y) / HL_ROW_HEIGHT) - 1;
    return y >= HL_ROW_HEIGHT && row < self->table->n_rows ? (uint32_t)row : HL_NONE;
}

void hl_table_view_move_cursor(HlTableView *self, int64_t row)
{
    if (self->table->n_rows == 0)
        return;
    self->cursor = (uint32_t)CLAMP(row, 0, (int64_t)self->table->n_rows - 1);
    reveal_cursor(self);
    self->view->is_selecting = true;
    hl_analysis_select_subject(self->view->analysis, get_subject(self, self->cursor));
    HlSpot spot;
    if (hl_table_get_spot(self->table, self->cursor, &spot))
        hl_analysis_select_spot(self->view->analysis, &spot);
    HlTimeRange range = hl_table_get_range(self->table, self->cursor);
    if (range.start_ns < range.end_ns)
        hl_analysis_select_range(self->view->analysis, range, false);
    self->view->is_selecting = false;
}

static void set_opening(HlTableView *self, uint32_t row, HlOpening opening)
{
    HlOutlineRow place = hl_table_get_outline_row(self->table, row);
    if (place.flags & HL_ROW_HAS_CHILDREN) {
        hl_openings_set(self->view->openings, place.path, opening);
        hl_table_view_request(self, false);
    }
}

static void toggle(HlTableView *self, uint32_t row, bool along_hottest)
{
    bool is_open = hl_table_get_outline_row(self->table, row).flags & HL_ROW_IS_OPEN;
    set_opening(self, row,
                along_hottest ? HL_OPENING_HOT
                : is_open     ? HL_OPENING_CLOSED
                              : HL_OPENING_OPEN);
}

/* The rows of its frames open, and the last one stays as the chain's row was. */
static bool open_chain(HlTableView *self, uint32_t row)
{
    HlOutlineRow place = hl_table_get_outline_row(self->table, row);
    for (guint i = 0; place.chain && i < place.chain->paths->len; i++) {
        if (i + 1 < place.chain->paths->len || (place.flags & HL_ROW_IS_OPEN))
            hl_openings_set(self->view->openings, g_array_index(place.chain->paths, uint64_t, i),
                            HL_OPENING_OPEN);
    }
    if (place.chain)
        hl_view_open_chain(self->view, place.chain->functions);
    return place.chain != NULL;
}

/* Return, or a double click. */
static void activate_cursor(HlTableView *self)
{
    HlView *view = self->view;
    if (open_chain(self, self->cursor))
        return;
    hl_table_view_move_cursor(self, self->cursor); /* another view may have moved the spot */
    if ((view->component->view->flags & HL_VIEW_FOLLOWS_SELECTION) &&
        is_selected(self, self->cursor)) {
        hl_view_take_selection(view);
        hl_table_view_request(self, true);
    } else if (get_subject(self, self->cursor).kind == HL_SUBJECT_EVENT_KIND) {
        hl_view_choose_event_kind(view, get_subject(self, self->cursor).id);
    } else if (!is_selected(self, self->cursor) || !hl_view_show_code(view, 0)) {
        toggle(self, self->cursor, false);
    }
}

static uint32_t find_parent(const HlTableView *self, uint32_t row)
{
    uint32_t depth = hl_table_get_outline_row(self->table, row).depth;
    for (uint32_t above = row; above-- > 0;) {
        HlOutlineRow place = hl_table_get_outline_row(self->table, above);
        if (place.depth < depth || (place.flags & HL_ROW_IS_HEADING))
            return above;
    }
    return row;
}

/* Closes what the user has opened, and goes back to the selection. */
static void reset(HlTableView *self)
{
    hl_view_take_selection(self->view);
    self->cursor = HL_NONE;
    self->reveal_cursor = true;
    open_to_selection(self);
    hl_table_view_request(self, true);
}

static bool handle_row_key(HlTableView *self, uint32_t key)
{
    uint32_t flags = hl_table_get_outline_row(self->table, self->cursor).flags;
    bool is_open = flags & HL_ROW_IS_OPEN;
    if (key == HL_KEY_RETURN)
        activate_cursor(self);
    else if (key == '*' || key == (is_open ? HL_KEY_LEFT : HL_KEY_RIGHT))
        toggle(self, self->cursor, key == '*');
    else if (key == HL_KEY_LEFT || key == HL_KEY_RIGHT)
        hl_table_view_move_cursor(self, key == HL_KEY_LEFT ? find_parent(self, self->cursor)
                                                           : self->cursor + 1);
    else
        return false;
    return true;
}

static bool is_sortable(const HlTableView *self, uint32_t column)
{
    return column < self->spans->len &&
           hl_table_get_column(self->table, column)->type != HL_COLUMN_ACTIVITY &&
           !hl_column_has_fields(hl_table_get_column(self->table, column));
}

static void sort_by(HlTableView *self, uint32_t column)
{
    HlView *view = self->view;
    if (!is_sortable(self, column))
        return;
    view->sort_reversed = column == self->table->sort_column && !self->table->sort_reversed;
    g_free(view->sort_key);
    view->sort_key = g_strdup(hl_table_get_column(self->table, column)->key);
    hl_view_scroll_to(view, 0);
    hl_table_view_request(self, true);
}

static bool handle_key(HlTableView *self, uint32_t key)
{
    int64_t at = self->cursor == HL_NONE ? -1 : (int64_t)self->cursor;
    int64_t page = MAX((int64_t)(self->view->viewport.height / HL_ROW_HEIGHT) - 2, 1);
    if (key == HL_KEY_UP || key == HL_KEY_DOWN)
        hl_table_view_move_cursor(self, at + (key == HL_KEY_UP ? -1 : 1));
    else if (key == HL_KEY_PAGE_UP || key == HL_KEY_PAGE_DOWN)
        hl_table_view_move_cursor(self, at + (key == HL_KEY_PAGE_UP ? -page : page));
    else if (key == HL_KEY_HOME || key == HL_KEY_END)
        hl_table_view_move_cursor(self, key == HL_KEY_HOME ? 0 : INT64_MAX);
    else if (key == '0')
        reset(self);
    else if (key >= '1' && key <= '9')
        sort_by(self, key - '1');
    else if (key == HL_KEY_ESCAPE &&
             (hl_analysis_get_selected_marker(self->view->analysis) != HL_NONE ||
              hl_analysis_get_selected_event(self->view->analysis) != HL_NONE))
        hl_analysis_select_marker(self->view->analysis, HL_NONE);
    else if (key == HL_KEY_ESCAPE &&
             hl_analysis_get_selected_function(self->view->analysis) != HL_NONE)
        hl_analysis_select_function(self->view->analysis, HL_NONE);
    else
        return self->cursor < self->table->n_rows && handle_row_key(self, key);
    return true;
}

static void click_row(HlTableView *self, uint32_t row, const HlEvent *event)
{
    HlOutlineRow place = hl_table_get_outline_row(self->table, row);
    HlRect expander = hl_table_view_get_expander_rect(self, row);
    bool on_expander =
        (place.flags & HL_ROW_IS_HEADING) ||
        ((place.flags & HL_ROW_HAS_CHILDREN) &&
         fabs(event->x - expander.x - expander.width / 2) < expander.width / 2 + GRIP);
    if (on_expander) {
        toggle(self, row, event->modifiers & HL_MODIFIER_SHIFT);
        return;
    }
    hl_table_view_move_cursor(self, row);
    if (event->clicks == 2 || place.chain)
        activate_cursor(self);
}

static bool pan(HlTableView *self, double distance)
{
    self->scroll_x += distance;
    hl_table_view_lay_out(self);
    return self->overhang > 0;
}

static bool filter_to_cursor(HlTableView *self)
{
    g_autoptr(GPtrArray) steps =
        self->cursor < self->table->n_rows ? hl_table_list_steps(self->table, self->cursor) : NULL;
    if (steps)
        hl_analysis_add_steps(self->view->analysis, steps);
    return steps != NULL;
}

static bool handle_event(void *state, const HlEvent *event)
{
    HlTableView *self = state;
    if (!self->table)
        return false;
    if (event->type == HL_EVENT_KEY && event->key == 'o' && !event->modifiers)
        return filter_to_cursor(self);
    if (self->boxes)
        return hl_table_flames_handle_event(self, event);
    switch (event->type) {
    case HL_EVENT_CLICK:
        if (event->y < HL_ROW_HEIGHT)
            sort_by(self, find_column(self, event->x, false));
        else if (find_row(self, event->y) != HL_NONE)
            click_row(self, find_row(self, event->y), event);
        return true;
    case HL_EVENT_DRAG_BEGIN:
        self->resizing = event->y < HL_ROW_HEIGHT ? find_column(self, event->x, true) : HL_NONE;
        return true;
    case HL_EVENT_DRAG:
        if (self->resizing < self->spans->len) {
            double width = event->x - g_array_index(self->spans, HlColumnSpan, self->resizing).x;
            g_hash_table_insert(self->chosen_widths,
                                g_strdup(hl_table_get_column(self->table, self->resizing)->key),
                                GINT_TO_POINTER((int)fmax(width, LEAST_WIDTH)));
            hl_table_view_lay_out(self);
        } else {
            pan(self, event->dx * (1 + self->overhang / self->view->viewport.width));
        }
        return true;
    case HL_EVENT_SCROLL:
        return pan(self, PAN_STEP * (event->dx +
                                     (event->modifiers == HL_MODIFIER_SHIFT ? event->dy : 0))) &&
               event->modifiers == HL_MODIFIER_SHIFT;
    case HL_EVENT_KEY:
        if (event->modifiers == HL_MODIFIER_SHIFT &&
            (event->key == HL_KEY_LEFT || event->key == HL_KEY_RIGHT))
            return pan(self, event->key == HL_KEY_LEFT ? -PAN_STEP : PAN_STEP);
        return !(event->modifiers & HL_MODIFIER_CONTROL) && handle_key(self, event->key);
    default:
        return false;
    }
}

void hl_table_view_describe_row(const HlTableView *self, uint32_t row, HlHit *hit)
{
    if (self->table && row < self->table->n_rows) {
        hit->subject = get_subject(self, row);
        hit->table = self->table;
        hit->row = row;
        hit->area = hl_table_view_get_row_rect(self, row);
    }
}

static void hit_test(void *state, double x, double y, HlHit *hit)
{
    HlTableView *self = state;
    if (self->boxes)
        hl_table_flames_hit_test(self, x, y, hit);
    else if (y < HL_ROW_HEIGHT && find_column(self, x, true) != HL_NONE)
        hit->cursor = "col-resize";
    else if (self->table)
        hl_table_view_describe_row(self, find_row(self, y), hit);
    const HlTable *table = hit->table;
    const HlChainRow *chain = table ? hl_table_get_outline_row(table, hit->row).chain : NULL;
    if (chain) {
        g_free(self->detail);
        hit->detail = self->detail = hl_chain_dup_detail(table->snapshot, chain->functions);
        hit->cursor = "pointer";
    }
}

static void get_focus(void *state, HlHit *hit)
{
    HlTableView *self = state;
    if (self->boxes)
        hl_table_flames_get_focus(self, hit);
    else
        hl_table_view_describe_row(self, self->cursor, hit);
}

const HlViewType hl_table_view_type = {
    .size = sizeof(HlViewType),
    .create = create,
    .destroy = destroy,
    .update = update,
    .draw = hl_table_view_draw,
    .event = handle_event,
    .hit_test = hit_test,
    .get_focus = get_focus,
};
