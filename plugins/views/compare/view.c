/* Draws both sources side by side, each line with its weight, and takes the pointer and the keys.
 */
#include "compare.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    ROW_HEIGHT = HL_SHEET_ROW_HEIGHT,
    HEADER_HEIGHT = 24,
    PADDING = 6,
    WEIGHT_WIDTH = 68,
    NUMBER_WIDTH = 44,
    CHANGE_WIDTH = 84,
    CHARACTER_WIDTH = 8, /* at most */
    LONGEST_LINE = 400,
};

typedef struct {
    HlView *view;
    Document *document; /* NULL until the first arrives */
    guint cursor;
    double text_width; /* of the longest line */
    char *detail;      /* of the last hit */
} Sources;

static const DiffRow *get_row(const Sources *self, guint index)
{
    return self->document && index < self->document->rows->len
               ? &g_array_index(self->document->rows, DiffRow, index)
               : NULL;
}

static HlRect get_row_rect(const Sources *self, guint index)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    return (HlRect){0, HEADER_HEIGHT + (double)index * ROW_HEIGHT - viewport->scroll_y,
                    viewport->width, ROW_HEIGHT};
}

static guint find_row(const Sources *self, double y)
{
    return y < HEADER_HEIGHT
               ? HL_NONE
               : (guint)((y - HEADER_HEIGHT + hl_view_get_viewport(self->view)->scroll_y) /
                         ROW_HEIGHT);
}

/* The column of changes lies between the sides. */
static HlRect get_side_rect(HlRect row, int side)
{
    double width = floor((row.width - CHANGE_WIDTH) / 2);
    return (HlRect){side ? width + CHANGE_WIDTH : 0, row.y, width, row.height};
}

static HlRect get_change_rect(HlRect row)
{
    return (HlRect){get_side_rect(row, 0).width, row.y, CHANGE_WIDTH - PADDING, row.height};
}

/* --- Following the analysis --- */

static void follow_spot(Sources *self)
{
    const HlSpot *spot = hl_analysis_get_selected_spot(hl_view_get_analysis(self->view));
    const DiffRow *row = NULL;
    for (guint i = 0; spot && spot->line && (row = get_row(self, i)); i++) {
        if (row->lines[1] == spot->line && g_strcmp0(row->file->path, spot->file) == 0) {
            self->cursor = i;
            hl_view_reveal(self->view, HEADER_HEIGHT + (double)i * ROW_HEIGHT, ROW_HEIGHT);
        }
    }
}

static void set_width(const Sources *self)
{
    HlRect side = get_side_rect(get_row_rect(self, 0), 0);
    hl_view_set_content_width(self->view, hl_view_get_viewport(self->view)->width +
                                              self->text_width -
                                              (side.width - WEIGHT_WIDTH - NUMBER_WIDTH));
}

static void explain(const Sources *self)
{
    const HlLineChanges *changes = self->document->changes;
    const char *advice = NULL;
    const char *title = NULL;
    if (!changes) {
        title = compare_explain_no_baseline(&advice);
    } else if (self->document->rows->len == 0) {
        title = _("No source to compare");
        advice =
            changes->remark
                ? changes->remark
                : _("Neither side has samples in a line of your own code whose source was found.");
    }
    hl_view_set_message(self->view, title, advice);
    hl_view_set_status(self->view, changes && !title ? changes->remark : NULL);
}

typedef struct {
    HlSnapshot *snapshot;
    Document *document;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    work->document = document_new(work->snapshot, cancellable);
}

static void work_done(void *state, void *data)
{
    Sources *self = state;
    g_clear_pointer(&self->document, document_free);
    self->document = g_steal_pointer(&((Work *)data)->document);
    self->text_width = 0;
    const DiffRow *row = NULL;
    for (guint i = 0; (row = get_row(self, i / 2)); i++) {
        const char *text = diff_row_get_text(row, (int)i % 2);
        self->text_width = fmax(
            self->text_width, text ? (double)MIN(strlen(text), LONGEST_LINE) * CHARACTER_WIDTH : 0);
    }
    self->cursor = self->document->largest;
    hl_view_set_content_height(self->view,
                               get_row_rect(self, self->document->rows->len).y +
                                   hl_view_get_viewport(self->view)->scroll_y,
                               HEADER_HEIGHT);
    hl_view_scroll_to(self->view, (double)self->cursor * ROW_HEIGHT -
                                      hl_view_get_viewport(self->view)->height / 2);
    set_width(self);
    follow_spot(self);
    explain(self);
}

static void work_free(void *data)
{
    Work *work = data;
    g_clear_pointer(&work->document, document_free);
    hl_snapshot_unref(work->snapshot);
    g_free(work);
}

void *sources_create(HlView *view)
{
    return g_memdup2(&(Sources){view}, sizeof(Sources));
}

void sources_destroy(void *state)
{
    Sources *self = state;
    g_clear_pointer(&self->document, document_free);
    g_free(self->detail);
    g_free(self);
}

void sources_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    Sources *self = state;
    if (changes & HL_CHANGE_WEIGHTS)
        hl_view_start_job(
            self->view, &job,
            g_memdup2(&(Work){hl_snapshot_ref(hl_view_get_snapshot(self->view))}, sizeof(Work)));
    if (changes & HL_CHANGE_VIEWPORT)
        set_width(self);
    if (changes & HL_CHANGE_SPOT)
        follow_spot(self);
}

/* --- Drawing --- */

/* Both sides have one scale, so that equal weights look equal. */
static int64_t get_whole(const Sources *self)
{
    const HlSnapshot *snapshot = self->document->snapshot;
    return MAX(hl_snapshot_get_total(snapshot),
               hl_snapshot_get_total(hl_snapshot_get_baseline(snapshot)));
}

static void draw_side(const Sources *self, HlCanvas *canvas, const DiffRow *row, int side,
                      HlRect rect)
{
    HlColor dim = hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT);
    const char *text = diff_row_get_text(row, side);
    HlRect code = {rect.x + WEIGHT_WIDTH, rect.y, rect.width - WEIGHT_WIDTH, rect.height};
    if (row->is_edited)
        hl_canvas_fill(canvas, code, 0,
                       text
                           ? hl_canvas_get_tint(canvas, side ? HL_CATEGORY_LIBRARY : HL_CATEGORY_GC)
                           : hl_canvas_get_color(canvas, HL_COLOR_BAND));
    if (!text)
        return;
    const HlLineChange *change = row->changes[side];
    int64_t weight = !change ? 0 : side ? change->difference.after : change->difference.before;
    hl_canvas_draw_on_heat(
        canvas, (HlRect){rect.x + 2, rect.y + 1, WEIGHT_WIDTH - 4, rect.height - 2}, weight,
        get_whole(self),
        hl_format_weight(hl_snapshot_get_unit(self->document->snapshot), weight).text);
    g_autofree char *number = g_strdup_printf("%s%u",
                                              !row->is_edited ? ""
                                              : side          ? "+"
                                                              : "−",
                                              row->lines[side]);
    hl_canvas_draw_text(canvas, (HlRect){code.x, code.y, NUMBER_WIDTH - PADDING, code.height},
                        number, HL_TEXT_SMALL | HL_TEXT_RIGHT | HL_TEXT_SQUEEZED, dim);
    g_autoptr(GString) spaced = g_string_new_len(text, (gssize)MIN(strlen(text), LONGEST_LINE));
    g_string_replace(spaced, "\t", "    ", 0);
    code = (HlRect){code.x + NUMBER_WIDTH, code.y, code.width - NUMBER_WIDTH, code.height};
    double scroll_x = hl_view_get_viewport(self->view)->scroll_x;
    hl_canvas_push_clip(canvas, code);
    hl_canvas_draw_text(
        canvas, (HlRect){code.x - scroll_x, code.y, code.width + scroll_x, code.height},
        spaced->str, HL_TEXT_SMALL | HL_TEXT_MONO,
        change || row->is_edited ? hl_canvas_get_color(canvas, HL_COLOR_TEXT) : dim);
    hl_canvas_pop_clip(canvas);
}

static void draw_row(const Sources *self, HlCanvas *canvas, guint index)
{
    const DiffRow *row = get_row(self, index);
    HlRect rect = get_row_rect(self, index);
    if (row->kind != ROW_CODE) {
        hl_canvas_fill(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_BAND));
        hl_canvas_draw_text(
            canvas, (HlRect){2 * PADDING, rect.y, rect.width - 4 * PADDING, rect.height},
            row->kind == ROW_FILE ? row->file->path : "⋯", HL_TEXT_SMALL | HL_TEXT_BOLD,
            hl_canvas_get_color(canvas,
                                row->kind == ROW_FILE ? HL_COLOR_TEXT : HL_COLOR_SECONDARY_TEXT));
    }
    for (int side = 0; row->kind == ROW_CODE && side < 2; side++)
        draw_side(self, canvas, row, side, get_side_rect(rect, side));
    const HlLineChange *change = diff_row_get_change(row);
    if (change)
        hl_canvas_draw_text(canvas, get_change_rect(rect),
                            hl_format_change(hl_snapshot_get_unit(self->document->snapshot),
                                             get_change(&change->difference), 0)
                                .text,
                            HL_TEXT_SMALL | HL_TEXT_RIGHT | HL_TEXT_SQUEEZED |
                                (change->difference.is_significant ? HL_TEXT_BOLD : 0),
                            hl_canvas_get_change_color(canvas, &change->difference));
    if (index == self->cursor)
        hl_canvas_outline(canvas, rect, 0,
                          hl_canvas_get_color(canvas, hl_view_get_viewport(self->view)->focused
                                                          ? HL_COLOR_SELECTION
                                                          : HL_COLOR_BAR));
}

void sources_draw(void *state, HlCanvas *canvas)
{
    const Sources *self = state;
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    for (guint i = find_row(self, HEADER_HEIGHT);
         get_row(self, i) && get_row_rect(self, i).y < viewport->height; i++)
        draw_row(self, canvas, i);
    HlRect header = {0, 0, viewport->width, HEADER_HEIGHT};
    HlColor dim = hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT);
    hl_canvas_fill(canvas, header, 0, hl_canvas_get_color(canvas, HL_COLOR_VIEW));
    hl_canvas_fill(canvas, (HlRect){0, HEADER_HEIGHT - 1, header.width, 1}, 0,
                   hl_canvas_get_color(canvas, HL_COLOR_DIVIDER));
    hl_canvas_draw_text(canvas, get_change_rect(header), _("Change"), HL_TEXT_SMALL | HL_TEXT_RIGHT,
                        dim);
    for (int side = 0; side < 2; side++) {
        HlRect rect = get_side_rect(header, side);
        rect.width = WEIGHT_WIDTH - PADDING;
        hl_canvas_draw_text(canvas, rect, side ? _("After") : _("Before"),
                            HL_TEXT_SMALL | HL_TEXT_RIGHT, dim);
    }
}

/* --- Input --- */

static void move_cursor(Sources *self, int64_t index)
{
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    self->cursor = (guint)CLAMP(index, 0, (int64_t)self->document->rows->len - 1);
    hl_view_reveal(self->view, HEADER_HEIGHT + (double)self->cursor * ROW_HEIGHT, ROW_HEIGHT);
    const DiffRow *row = get_row(self, self->cursor);
    const HlLineChange *change = row->changes[1] ? row->changes[1] : row->changes[0];
    if (!change)
        return;
    hl_analysis_select_function(analysis, change->function);
    hl_analysis_select_spot(
        analysis, row->lines[1] ? &(HlSpot){row->file->path, row->lines[1], HL_NONE} : NULL);
}

void sources_activate(void *state, const char *action)
{
    Sources *self = state;
    int step = g_str_equal(action, "next-change") ? 1 : -1;
    const DiffRow *row = NULL;
    for (guint i = self->cursor + (guint)step; (row = get_row(self, i)); i += (guint)step) {
        if (diff_row_get_change(row) && diff_row_get_change(row)->difference.is_significant) {
            move_cursor(self, i);
            return;
        }
    }
}

bool sources_handle_event(void *state, const HlEvent *event)
{
    Sources *self = state;
    if (!get_row(self, 0))
        return false;
    if (event->type == HL_EVENT_CLICK && get_row(self, find_row(self, event->y))) {
        move_cursor(self, find_row(self, event->y));
        if (event->clicks == 2 && get_row(self, self->cursor)->changes[1])
            hl_view_request(self->view, &(HlRequest){sizeof(HlRequest), HL_REQUEST_SHOW_CODE});
    } else if (event->type == HL_EVENT_KEY &&
               (event->key == HL_KEY_UP || event->key == HL_KEY_DOWN)) {
        move_cursor(self, (int64_t)self->cursor + (event->key == HL_KEY_UP ? -1 : 1));
    } else if (event->type == HL_EVENT_KEY &&
               (event->key == HL_KEY_HOME || event->key == HL_KEY_END)) {
        move_cursor(self, event->key == HL_KEY_HOME ? 0 : INT64_MAX);
    } else if (event->type == HL_EVENT_KEY &&
               (event->key == HL_KEY_LEFT || event->key == HL_KEY_RIGHT)) {
        hl_view_scroll_sideways_to(self->view,
                                   hl_view_get_viewport(self->view)->scroll_x +
                                       (event->key == HL_KEY_LEFT ? -HL_PAN_STEP : HL_PAN_STEP));
    } else {
        return event->type == HL_EVENT_CLICK;
    }
    return true;
}

static void describe_row(Sources *self, guint index, HlHit *hit)
{
    const DiffRow *row = get_row(self, index);
    if (!row)
        return;
    HlUnit unit = hl_snapshot_get_unit(self->document->snapshot);
    const HlLineChange *change = row->changes[1] ? row->changes[1] : row->changes[0];
    GString *text = g_string_new(row->kind == ROW_FILE ? row->file->path : "");
    for (int side = 0; side < 2; side++) {
        const char *code = diff_row_get_text(row, side);
        if (code && (side || row->is_edited))
            g_string_append_printf(g_string_append(text, text->len ? "\n" : ""),
                                   side ? _("Line %u: %s") : _("Line %u before: %s"),
                                   row->lines[side], code + strspn(code, " \t"));
    }
    if (change)
        g_string_append_printf(g_string_append_c(text, '\n'),
                               change->difference.is_significant
                                   ? _("%s before, %s after")
                                   : _("%s before, %s after: within noise or under 1%%"),
                               hl_format_weight(unit, change->difference.before).text,
                               hl_format_weight(unit, change->difference.after).text);
    g_free(self->detail);
    hit->speech = self->detail = g_string_free(text, FALSE);
    hit->detail = change || row->is_edited ? self->detail : NULL;
    hit->area = get_row_rect(self, index);
    hit->subject = change ? (HlSubject){HL_SUBJECT_FUNCTION, change->function} : hit->subject;
}

void sources_hit_test(void *state, double x, double y, HlHit *hit)
{
    describe_row(state, find_row(state, y), hit);
}

void sources_get_focus(void *state, HlHit *hit)
{
    describe_row(state, ((Sources *)state)->cursor, hit);
}
