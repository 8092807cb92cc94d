/* See details.h. */
#include "details.h"

#include <glib/gi18n-lib.h>

enum {
    TITLE_HEIGHT = 58,
    NOTICE_HEIGHT = 32,
    CARDS_HEIGHT = 72,
    GAP = 10, /* above a heading, and between buttons */
    HEADING_HEIGHT = 36,
    ENTRY_HEIGHT = 28,
    COMPARED_HEIGHT = 36,
    VERDICT_HEIGHT = 26,
    PLAIN_HEIGHT = 24,
    BUTTON_HEIGHT = 28,
    LEAST_HEIGHT_WITH_FOOTER = 180, /* in less, it would hide the figures */
    FEW_ENTRIES = 5,
    FEW_FRAMES = 30,
    TOOLTIP_CALLERS = 16,
};

const HlAction *const details_actions[] = {
    &(const HlAction){sizeof(HlAction), "code", N_("Open Code")},
    &(const HlAction){sizeof(HlAction), "focus", N_("Focus")},
    &(const HlAction){sizeof(HlAction), "fold", N_("Fold")},
    NULL,
};

enum {
    N_BUTTONS = G_N_ELEMENTS(details_actions) - 1
};

void *details_create(HlView *view)
{
    Details self = {view, .lines = g_array_new(FALSE, FALSE, sizeof(Line)), .cursor = HL_NONE};
    return g_memdup2(&self, sizeof self);
}

void details_destroy(void *state)
{
    Details *self = state;
    g_clear_pointer(&self->figures, figures_free);
    g_array_unref(self->lines);
    g_free(self->detail);
    g_free(self->speech);
    g_free(self);
}

/* --- Lines --- */

static const Line *get_line(const Details *self, guint index)
{
    return &g_array_index(self->lines, Line, index);
}

static double get_bottom(const Details *self)
{
    const Line *last = self->lines->len ? get_line(self, self->lines->len - 1) : &(Line){0};
    return last->y + last->height;
}

static void add_line(Details *self, LineKind kind, ListId list, guint index, double height)
{
    Line line = {kind, list, index, get_bottom(self) + (kind == LINE_HEADING ? GAP : 0), height};
    g_array_append_val(self->lines, line);
}

static void add_list(Details *self, ListId list)
{
    guint count = self->figures->lists[list]->len;
    guint few = list == STACK ? FEW_FRAMES : FEW_ENTRIES;
    bool is_long = count > few + 1; /* "1 more" would take the room of that one */
    guint shown = is_long && !self->is_open[list] ? few : count;
    if (count > 0)
        add_line(self, LINE_HEADING, list, 0, HEADING_HEIGHT);
    for (guint i = 0; i < shown; i++)
        add_line(self, LINE_ENTRY, list, i,
                 list == STACK                ? PLAIN_HEIGHT
                 : self->figures->is_compared ? COMPARED_HEIGHT
                                              : ENTRY_HEIGHT);
    if (is_long)
        add_line(self, LINE_MORE, list, count - shown, PLAIN_HEIGHT);
}

static void add_marker_facts(Details *self, const HlMarker *marker)
{
    bool is_instant = marker->time.end_ns == marker->time.start_ns && self->figures->event;
    for (guint i = 0; i < FACT_FIRST_FIELD + marker->n_fields; i++) {
        if (i == FACT_FIRST_FIELD)
            add_line(self, LINE_HEADING, FIELDS, 0, HEADING_HEIGHT);
        if (i == FACT_THREAD ? marker->thread != HL_NONE
                             : !is_instant || (i != FACT_END && i != FACT_DURATION))
            add_line(self, LINE_FACT, 0, i, PLAIN_HEIGHT);
    }
}

/* A trace without samples still says where it is from. */
static bool has_only_recording(const Figures *figures)
{
    return *figures->recording && hl_snapshot_get_metric(figures->snapshot)->count == 0;
}

static bool wants_footer(const Details *self)
{
    return self->figures && self->figures->function != HL_NONE &&
           hl_view_get_viewport(self->view)->height >= LEAST_HEIGHT_WITH_FOOTER;
}

static void arrange(Details *self)
{
    const Figures *figures = self->figures;
    g_array_set_size(self->lines, 0);
    if (!has_only_recording(figures))
        add_line(self, LINE_TITLE, 0, 0, TITLE_HEIGHT);
    if (figures->marker) {
        add_marker_facts(self, figures->marker);
    } else if (!has_only_recording(figures)) {
        add_line(self, LINE_CARDS, 0, 0, CARDS_HEIGHT);
        if (figures->is_compared)
            add_line(self, LINE_VERDICT, 0, 0, VERDICT_HEIGHT);
    }
    for (ListId list = 0; list < N_LISTS; list++)
        add_list(self, list);
    for (guint i = 0; i < g_strv_length(figures->recording) / 2; i++) {
        if (i == 0)
            add_line(self, LINE_HEADING, RECORDING, 0, HEADING_HEIGHT);
        add_line(self, LINE_RECORDING, 0, i, PLAIN_HEIGHT);
    }
    self->has_footer = wants_footer(self);
    double notice_height = figures->node == HL_NONE ? 0 : NOTICE_HEIGHT;
    for (guint i = 0; i < self->lines->len; i++)
        g_array_index(self->lines, Line, i).y += notice_height;
    hl_view_set_content_height(
        self->view, get_bottom(self) + GAP + (self->has_footer ? FOOTER_HEIGHT : 0), notice_height);
    if (notice_height > 0)
        g_array_prepend_vals(self->lines, &(Line){LINE_NOTICE, .height = notice_height}, 1);
    for (guint i = 0; self->has_footer && i < N_BUTTONS; i++)
        add_line(self, LINE_BUTTON, 0, i, 0);
}

HlRect details_get_rect(const Details *self, const Line *line)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    if (line->kind != LINE_BUTTON)
        return (HlRect){0, line->kind == LINE_NOTICE ? 0 : line->y - viewport->scroll_y,
                        viewport->width, line->height};
    double pitch = (viewport->width - 2 * PADDING + GAP) / N_BUTTONS;
    return (HlRect){PADDING + line->index * pitch,
                    viewport->height - (FOOTER_HEIGHT + BUTTON_HEIGHT) / 2.0, pitch - GAP,
                    BUTTON_HEIGHT};
}

/* Rearranges the lines, and keeps the cursor on what it was on. With `keeps_place`, a line that was
 * in sight stays in its place, so that the pointer is still over it. */
static void rearrange(Details *self, bool keeps_place)
{
    bool has_cursor = self->cursor < self->lines->len;
    Line old = has_cursor ? *get_line(self, self->cursor) : (Line){0};
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    double offset = old.y - viewport->scroll_y;
    arrange(self);
    self->cursor = HL_NONE;
    for (guint i = 0; has_cursor && i < self->lines->len; i++) {
        const Line *line = get_line(self, i);
        if (line->kind != old.kind || line->list != old.list ||
            (line->index != old.index && line->kind != LINE_MORE))
            continue;
        self->cursor = i;
        if (keeps_place && line->kind == LINE_ENTRY && offset >= 0 && offset < viewport->height)
            hl_view_scroll_to(self->view, line->y - offset);
    }
}

/* --- Following the analysis --- */

static void work_run(void *data, GCancellable *cancellable)
{
    figures_compute(*(Figures **)data);
}

static void work_done(void *state, void *data)
{
    Details *self = state;
    g_autoptr(Figures) old = self->figures;
    const Figures *figures = self->figures = g_steal_pointer((Figures **)data);
    if (!old || old->function != figures->function ||
        memcmp(&old->moment, &figures->moment, sizeof old->moment) != 0) {
        memset(self->is_open, 0, sizeof self->is_open);
        self->cursor = HL_NONE;
        hl_view_scroll_to(self->view, 0);
    }
    rearrange(self, old && old->node != figures->node);
    hl_view_set_status(self->view, figures->function != HL_NONE && figures_are_empty(figures)
                                       ? _("No samples here")
                                       : NULL);
    if (figures->function == HL_NONE && !figures->marker && figures_are_empty(figures) &&
        !has_only_recording(figures))
        hl_view_explain_emptiness(self->view);
    else
        hl_view_set_message(self->view, NULL, NULL);
}

static void work_free(void *data)
{
    g_clear_pointer((Figures **)data, figures_free);
    g_free(data);
}

void details_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    Details *self = state;
    if (changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS)) {
        Figures **work = g_new(Figures *, 1);
        *work = figures_new(hl_view_get_snapshot(self->view), hl_view_get_options(self->view));
        hl_view_start_job(self->view, &job, (void *)work);
    }
    if (self->has_footer != wants_footer(self))
        rearrange(self, false);
}

/* --- What is where --- */

/* A node's id means nothing once the tree has changed and the figures have not yet. */
static HlSubject get_subject(const Details *self, const Line *line)
{
    const Figures *figures = self->figures;
    HlSubject subject = {HL_SUBJECT_NONE};
    if (line->kind == LINE_ENTRY)
        subject = figures_get_entry(figures, line->list, line->index).subject;
    else if (line->kind == LINE_FACT && line->index == FACT_THREAD)
        subject = (HlSubject){HL_SUBJECT_THREAD, figures->marker->thread};
    else if (line->kind == LINE_TITLE && figures->marker)
        subject = figures->moment;
    else if (line->kind == LINE_TITLE && figures->node != HL_NONE)
        subject = (HlSubject){HL_SUBJECT_NODE, figures->node};
    else if (line->kind == LINE_TITLE && figures->function != HL_NONE)
        subject = (HlSubject){HL_SUBJECT_FUNCTION, figures->function};
    if (subject.kind == HL_SUBJECT_NODE &&
        hl_snapshot_get_tree(figures->snapshot) !=
            hl_snapshot_get_tree(hl_view_get_snapshot(self->view)))
        subject.kind = HL_SUBJECT_NONE;
    return subject;
}

static guint find_line(const Details *self, double x, double y)
{
    bool in_footer =
        self->has_footer && y >= hl_view_get_viewport(self->view)->height - FOOTER_HEIGHT;
    for (guint i = 0; i < self->lines->len; i++) {
        const Line *line = get_line(self, i);
        if ((line->kind == LINE_BUTTON) == in_footer &&
            hl_rect_contains(details_get_rect(self, line), x, y))
            return i;
    }
    return HL_NONE;
}

static char *list_callers(const Figures *figures, HlNodeId node)
{
    const HlNodeId *parent = hl_snapshot_get_tree(figures->snapshot)->parent;
    GString *text = g_string_new(NULL);
    for (int i = 0; i <= TOOLTIP_CALLERS && (node = parent[node]) != HL_ROOT; i++) {
        g_autofree char *name =
            g_strdup(figures_get_name(figures, (HlSubject){HL_SUBJECT_NODE, node}));
        g_string_append_printf(text, "%s‹ %s", i ? "\n" : "",
                               i < TOOLTIP_CALLERS ? g_strdelimit(name, "\n", ' ') : "…");
    }
    return g_string_free(text, text->len == 0);
}

static char *dup_detail(const Details *self, const Line *line, HlSubject subject)
{
    if (line->kind == LINE_RECORDING ||
        (line->kind == LINE_FACT && line->index >= FACT_FIRST_FIELD)) {
        HlField field = details_get_fact(self->figures, line, &(HlLabel){""});
        return g_strconcat(field.key, ": ", field.value, NULL);
    }
    bool is_path =
        line->kind == LINE_ENTRY && line->list == PATHS && subject.kind == HL_SUBJECT_NODE;
    return is_path ? list_callers(self->figures, subject.id) : NULL;
}

static void describe_line(Details *self, guint index, HlHit *hit)
{
    if (index >= self->lines->len)
        return;
    const Line *line = get_line(self, index);
    hit->subject = get_subject(self, line);
    hit->area = details_get_rect(self, line);
    hit->outlined = line->kind == LINE_BUTTON;
    if (line->kind == LINE_MORE || line->kind == LINE_NOTICE ||
        (line->kind == LINE_ENTRY && figures_get_function(self->figures, hit->subject) != HL_NONE))
        hit->cursor = "pointer";
    g_free(self->detail);
    hit->detail = self->detail = dup_detail(self, line, hit->subject);
}

void details_hit_test(void *state, double x, double y, HlHit *hit)
{
    describe_line(state, find_line(state, x, y), hit);
}

void details_get_focus(void *state, HlHit *hit)
{
    Details *self = state;
    guint index = self->cursor;
    if (index >= self->lines->len) /* the title, which follows any notice */
        index = self->lines->len > 0 && get_line(self, 0)->kind == LINE_NOTICE;
    describe_line(self, index, hit);
    g_free(self->speech);
    hit->speech = self->speech =
        index < self->lines->len ? details_dup_speech(self->figures, get_line(self, index)) : NULL;
}

/* --- Input --- */

void details_activate(void *state, const char *action)
{
    const Details *self = state;
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    const HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    HlFunctionId function = hl_analysis_get_selected_function(analysis);
    HlNodeId node = hl_analysis_get_selected_node(analysis);
    if (function == HL_NONE)
        return;
    if (g_str_equal(action, "code")) {
        hl_view_request(self->view, &(HlRequest){sizeof(HlRequest), HL_REQUEST_SHOW_CODE});
        return;
    }
    HlStepKind kind = g_str_equal(action, "fold") ? HL_STEP_FOLD
                      : node == HL_NONE           ? HL_STEP_FOCUS
                                                  : HL_STEP_FOCUS_PATH;
    g_autofree char *pattern = kind == HL_STEP_FOCUS_PATH
                                   ? hl_pattern_for_path(snapshot, node)
                                   : hl_pattern_for_function(snapshot, function);
    const char *name = hl_snapshot_get_function(snapshot, function)->label;
    g_autofree char *label = g_strdup_printf(kind == HL_STEP_FOLD    ? _("Fold %s")
                                             : kind == HL_STEP_FOCUS ? _("Focus %s")
                                                                     : _("Focus Path %s"),
                                             name);
    hl_analysis_add_step(analysis,
                         &(HlStep){sizeof(HlStep), kind, .pattern = pattern, .label = label});
}

static void reveal_cursor(const Details *self)
{
    const Line *line = get_line(self, self->cursor);
    if (line->kind != LINE_BUTTON)
        hl_view_reveal(self->view, line->y - HEADING_HEIGHT,
                       HEADING_HEIGHT + line->height + (self->has_footer ? FOOTER_HEIGHT : 0));
}

static void activate_cursor(Details *self)
{
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    Line line = *get_line(self, self->cursor);
    HlSubject subject = get_subject(self, &line);
    bool unpicks = line.kind == LINE_ENTRY && line.list == PATHS &&
                   subject.kind == HL_SUBJECT_NODE && subject.id == self->figures->node;
    if (line.kind == LINE_MORE) {
        self->is_open[line.list] = !self->is_open[line.list];
        rearrange(self, false);
        if (self->is_open[line.list])
            self->cursor -= line.index; /* to the first that was left out */
        reveal_cursor(self);
    } else if (line.kind == LINE_BUTTON) {
        details_activate(self, details_actions[line.index]->id);
    } else if (line.kind == LINE_NOTICE || unpicks) {
        hl_analysis_select_function(analysis, hl_analysis_get_selected_function(analysis));
    } else if (subject.kind == HL_SUBJECT_NODE) {
        hl_analysis_select_node(analysis, subject.id);
    } else if (subject.kind == HL_SUBJECT_FUNCTION) {
        Entry entry = line.kind == LINE_ENTRY
                          ? figures_get_entry(self->figures, line.list, line.index)
                          : (Entry){0};
        hl_analysis_select_function(analysis, subject.id);
        if (entry.file && entry.line)
            hl_analysis_select_spot(analysis, &(HlSpot){entry.file, entry.line, HL_NONE});
    }
}

static bool takes_cursor(const Line *line)
{
    return line->kind != LINE_CARDS && line->kind != LINE_HEADING;
}

static void move_cursor(Details *self, int64_t from, int direction)
{
    for (int64_t i = from + direction; i >= 0 && i < self->lines->len; i += direction) {
        if (takes_cursor(get_line(self, (guint)i))) {
            self->cursor = (guint)i;
            reveal_cursor(self);
            return;
        }
    }
}

/* One step back: from a call path to its function, and from there to nothing. */
static bool widen_selection(const Details *self)
{
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    HlFunctionId function = hl_analysis_get_selected_function(analysis);
    if (self->figures->marker) {
        hl_analysis_select_marker(analysis, HL_NONE);
        return true;
    }
    hl_analysis_select_function(
        analysis, hl_analysis_get_selected_node(analysis) == HL_NONE ? HL_NONE : function);
    return function != HL_NONE;
}

static bool handle_key(Details *self, uint32_t key)
{
    int64_t at = self->cursor == HL_NONE ? -1 : (int64_t)self->cursor;
    bool on_button = at >= 0 && get_line(self, self->cursor)->kind == LINE_BUTTON;
    if (key == HL_KEY_DOWN || (on_button && key == HL_KEY_RIGHT)) {
        move_cursor(self, at, 1);
    } else if (key == HL_KEY_UP || (on_button && key == HL_KEY_LEFT)) {
        move_cursor(self, at, -1);
    } else if (key == HL_KEY_HOME || key == HL_KEY_END) {
        move_cursor(self, key == HL_KEY_HOME ? -1 : (int64_t)self->lines->len,
                    key == HL_KEY_HOME ? 1 : -1);
    } else if ((key == HL_KEY_RETURN || key == ' ') && at >= 0) {
        activate_cursor(self);
    } else if (key == '0') {
        memset(self->is_open, 0, sizeof self->is_open);
        rearrange(self, false);
    } else {
        return key == HL_KEY_ESCAPE && widen_selection(self);
    }
    return true;
}

bool details_handle_event(void *state, const HlEvent *event)
{
    Details *self = state;
    if (!self->figures)
        return false;
    if (event->type == HL_EVENT_KEY)
        return !(event->modifiers & HL_MODIFIER_CONTROL) && handle_key(self, event->key);
    if (event->type != HL_EVENT_CLICK)
        return false;
    /* The first click of two has put something else under the pointer. */
    guint index = event->clicks > 1 ? HL_NONE : find_line(self, event->x, event->y);
    if (index != HL_NONE && takes_cursor(get_line(self, index))) {
        self->cursor = index;
        activate_cursor(self);
    }
    return true;
}
