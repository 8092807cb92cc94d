/* Draws each finding as a paragraph beside its weight, and leads from it to its evidence:
 *
 *     5.70 s   87.0% is at logs.cpp:47, mostly under      >
 *     ━━━━━─   std::sort. Of that, 36.0% allocates.
 */
#include "view.h"

#include "findings.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    PADDING = 10,
    SPACE = 7, /* above and below a paragraph */
    LINE_HEIGHT = 18,
    WEIGHT_WIDTH = 58,
    BAR_HEIGHT = 4,
    ARROW_WIDTH = 24,
    LEAST_TEXT_WIDTH = 60,
    MOST_CHARS = 600, /* of a message, since a trace may have names of any length */
    WORD_JOINER = 0x2060,
};

#define TEXT_X (2 * PADDING + WEIGHT_WIDTH)

typedef struct {
    const HlSummaryItem *item;
    Moment moment;
    GStrv lines;
    double top; /* in the content */
    double height;
} Paragraph;

typedef struct {
    HlSnapshot *snapshot;
    GPtrArray *items; /* NULL until the job has run */
    Paragraph paragraphs[HL_MAX_SUMMARY_ITEMS];
} Page;

typedef struct {
    HlView *view;
    Page page;
    uint32_t cursor; /* each is a paragraph, or HL_NONE */
    uint32_t hovered;
    double text_width; /* for which the lines were wrapped */
} SummaryView;

HlSubject summary_get_subject(const HlSummaryItem *item)
{
    return item->function != HL_NONE ? (HlSubject){HL_SUBJECT_FUNCTION, item->function}
           : item->thread != HL_NONE ? (HlSubject){HL_SUBJECT_THREAD, item->thread}
                                     : (HlSubject){HL_SUBJECT_NONE};
}

/* --- The page --- */

static uint32_t count_paragraphs(const Page *page)
{
    return page->items ? page->items->len : 0;
}

static bool has_moment(const Paragraph *paragraph)
{
    return paragraph->moment.range.start_ns < paragraph->moment.range.end_ns;
}

static bool has_evidence(const Paragraph *paragraph)
{
    return paragraph->item->function != HL_NONE || has_moment(paragraph) ||
           paragraph->item->request;
}

static void page_clear(Page *page)
{
    for (uint32_t i = 0; i < count_paragraphs(page); i++)
        g_strfreev(page->paragraphs[i].lines);
    g_clear_pointer(&page->items, g_ptr_array_unref);
    g_clear_pointer(&page->snapshot, hl_snapshot_unref);
}

/* A word joiner keeps a file and its line together. */
static char *dup_shown_text(const char *message)
{
    GString *text = g_string_new(NULL);
    const char *at = message;
    for (int count = 0; *at && count < MOST_CHARS; count++, at = g_utf8_next_char(at)) {
        g_string_append_unichar(text, g_utf8_get_char(at));
        if (at[0] == ':' && g_ascii_isdigit(at[1]))
            g_string_append_unichar(text, WORD_JOINER);
    }
    return g_string_free(g_string_append(text, *at ? "…" : ""), FALSE);
}

static void lay_out(SummaryView *self)
{
    self->text_width =
        fmax(hl_view_get_viewport(self->view)->width - TEXT_X - ARROW_WIDTH, LEAST_TEXT_WIDTH);
    double top = 0;
    for (uint32_t i = 0; i < count_paragraphs(&self->page); i++) {
        Paragraph *paragraph = &self->page.paragraphs[i];
        g_autofree char *text = dup_shown_text(paragraph->item->message);
        g_strfreev(paragraph->lines);
        paragraph->lines = hl_view_wrap_text(self->view, text, HL_TEXT_NORMAL, self->text_width);
        paragraph->top = top;
        paragraph->height = 2 * SPACE + fmax(g_strv_length(paragraph->lines) * LINE_HEIGHT,
                                             LINE_HEIGHT + 2 * BAR_HEIGHT);
        top += paragraph->height;
    }
    hl_view_set_content_height(self->view, top, 0);
}

static void load_run(void *data, GCancellable *cancellable)
{
    Page *page = data;
    page->items = hl_snapshot_summarize(page->snapshot, cancellable);
    for (uint32_t i = 0; i < count_paragraphs(page); i++) {
        const HlSummaryItem *item = page->items->pdata[i];
        page->paragraphs[i] = (Paragraph){item, findings_find_moment(page->snapshot, item)};
    }
}

/* The finding that is about the same thing, whatever its numbers now are; or HL_NONE. */
static uint32_t find_again(const Page *page, const HlSummaryItem *before)
{
    for (uint32_t i = 0; i < count_paragraphs(page); i++) {
        const HlSummaryItem *item = page->paragraphs[i].item;
        if (g_str_equal(item->kind, before->kind) && item->function == before->function &&
            item->line == before->line && item->thread == before->thread)
            return i;
    }
    return HL_NONE;
}

static void load_done(void *state, void *data)
{
    SummaryView *self = state;
    Page *page = data;
    if (self->cursor != HL_NONE)
        self->cursor = find_again(page, self->page.paragraphs[self->cursor].item);
    Page outdated = self->page;
    self->page = *page;
    *page = outdated;
    lay_out(self);
    if (hl_snapshot_get_total(self->page.snapshot) == 0 && count_paragraphs(&self->page) == 0)
        hl_view_explain_emptiness(self->view);
    else
        hl_view_set_message(self->view,
                            count_paragraphs(&self->page) ? NULL : _("Nothing stands out"), NULL);
}

static void load_free(void *data)
{
    page_clear(data);
    g_free(data);
}

void *summary_create(HlView *view)
{
    return g_memdup2(&(SummaryView){view, .cursor = HL_NONE, .hovered = HL_NONE},
                     sizeof(SummaryView));
}

void summary_destroy(void *state)
{
    page_clear(&((SummaryView *)state)->page);
    g_free(state);
}

void summary_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, load_run, load_done, load_free};
    SummaryView *self = state;
    if (changes & HL_CHANGE_WEIGHTS) {
        Page page = {hl_snapshot_ref(hl_view_get_snapshot(self->view))};
        hl_view_start_job(self->view, &job, g_memdup2(&page, sizeof page));
    }
    /* A new font comes as a change of the viewport too. */
    if (changes & HL_CHANGE_VIEWPORT)
        lay_out(self);
}

/* --- Drawing --- */

/* Until a finding is chosen, the keyboard is on the first. */
static uint32_t get_focused(const SummaryView *self)
{
    return self->cursor == HL_NONE && count_paragraphs(&self->page) > 0 ? 0 : self->cursor;
}

static HlRect get_rect(const SummaryView *self, const Paragraph *paragraph)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    return (HlRect){0, paragraph->top - viewport->scroll_y, viewport->width, paragraph->height};
}

static bool is_evidence_selected(const SummaryView *self, const Paragraph *paragraph)
{
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    const HlSummaryItem *item = paragraph->item;
    if (has_moment(paragraph)) {
        HlTimeRange range = hl_analysis_get_selected_range(analysis);
        return range.start_ns == paragraph->moment.range.start_ns &&
               range.end_ns == paragraph->moment.range.end_ns;
    }
    return item->function != HL_NONE &&
           item->function == hl_analysis_get_selected_function(analysis);
}

static void draw_weight(const SummaryView *self, HlCanvas *canvas, const HlSummaryItem *item,
                        double y)
{
    const HlSnapshot *snapshot = self->page.snapshot;
    bool is_doubt = g_str_equal(item->kind, KIND_DOUBT);
    HlLabel weight = hl_format_weight(hl_snapshot_get_unit(snapshot), item->total);
    hl_canvas_draw_text(
        canvas, (HlRect){PADDING, y, WEIGHT_WIDTH, LINE_HEIGHT},
        is_doubt       ? _("Caution")
        : item->figure ? item->figure
                       : weight.text,
        HL_TEXT_BOLD | HL_TEXT_SQUEEZED,
        hl_canvas_get_color(canvas, is_doubt ? HL_COLOR_SECONDARY_TEXT : HL_COLOR_TEXT));
    double share = (double)item->total / fmax((double)hl_snapshot_get_total(snapshot), 1);
    HlRect bar = {PADDING, y + LINE_HEIGHT + 3, WEIGHT_WIDTH, BAR_HEIGHT};
    hl_canvas_fill(canvas, bar, BAR_HEIGHT / 2.0, hl_canvas_get_color(canvas, HL_COLOR_DIVIDER));
    bar.width = CLAMP(share * WEIGHT_WIDTH, BAR_HEIGHT, WEIGHT_WIDTH);
    hl_canvas_fill(canvas, bar, BAR_HEIGHT / 2.0,
                   hl_canvas_get_color(canvas, is_doubt ? HL_COLOR_SECONDARY_TEXT : HL_COLOR_HOT));
}

static void draw_arrow(HlCanvas *canvas, double x, double y, HlColorRole role)
{
    cairo_t *cr = hl_canvas_get_cairo(canvas);
    cairo_save(cr);
    hl_canvas_set_color(canvas, hl_canvas_get_color(canvas, role));
    cairo_set_line_width(cr, 1.5);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    cairo_move_to(cr, x - 2, y - 4);
    cairo_line_to(cr, x + 2, y);
    cairo_line_to(cr, x - 2, y + 4);
    cairo_stroke(cr);
    cairo_restore(cr);
}

static void draw_paragraph(const SummaryView *self, HlCanvas *canvas, uint32_t index)
{
    const Paragraph *paragraph = &self->page.paragraphs[index];
    HlRect rect = get_rect(self, paragraph);
    bool is_hovered = index == self->hovered && has_evidence(paragraph);
    if (index == self->cursor && is_evidence_selected(self, paragraph))
        hl_canvas_fill(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_SELECTED_ROW));
    else if (is_hovered)
        hl_canvas_fill(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_BAND));
    hl_canvas_fill(canvas, (HlRect){0, rect.y + rect.height - 1, rect.width, 1}, 0,
                   hl_canvas_get_color(canvas, HL_COLOR_GRID));
    if (index == get_focused(self) && hl_view_get_viewport(self->view)->focused)
        hl_canvas_outline(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_SELECTION));

    HlRect row = {TEXT_X, rect.y + SPACE, self->text_width, LINE_HEIGHT};
    draw_weight(self, canvas, paragraph->item, row.y);
    for (char **line = paragraph->lines; *line; line++) {
        hl_canvas_draw_text(canvas, row, *line, HL_TEXT_SQUEEZED,
                            hl_canvas_get_color(canvas, HL_COLOR_TEXT));
        row.y += LINE_HEIGHT;
    }
    if (has_evidence(paragraph))
        draw_arrow(canvas, TEXT_X + self->text_width + ARROW_WIDTH / 2.0, rect.y + rect.height / 2,
                   is_hovered ? HL_COLOR_SELECTION : HL_COLOR_SECONDARY_TEXT);
}

void summary_draw(void *state, HlCanvas *canvas)
{
    const SummaryView *self = state;
    for (uint32_t i = 0; i < count_paragraphs(&self->page); i++)
        draw_paragraph(self, canvas, i);
}

/* --- Input --- */

static uint32_t find_paragraph(const SummaryView *self, double x, double y)
{
    for (uint32_t i = 0; i < count_paragraphs(&self->page); i++) {
        if (hl_rect_contains(get_rect(self, &self->page.paragraphs[i]), x, y))
            return i;
    }
    return HL_NONE;
}

static void describe(const SummaryView *self, uint32_t index, HlHit *hit)
{
    if (index == HL_NONE)
        return;
    const Paragraph *paragraph = &self->page.paragraphs[index];
    hit->area = get_rect(self, paragraph);
    hit->cursor = has_evidence(paragraph) ? "pointer" : NULL;
    hit->speech = paragraph->item->message;
}

/* It gives no subject, whose tooltip would cover the findings below. */
void summary_hit_test(void *state, double x, double y, HlHit *hit)
{
    describe(state, find_paragraph(state, x, y), hit);
}

void summary_get_focus(void *state, HlHit *hit)
{
    const SummaryView *self = state;
    uint32_t index = get_focused(self);
    describe(self, index, hit);
    if (index != HL_NONE)
        hit->subject = summary_get_subject(self->page.paragraphs[index].item);
}

static void select_moment(HlAnalysis *analysis, Moment moment)
{
    /* If the marker is an instant, the frame's range then takes its place. */
    if (moment.frame != HL_NONE)
        hl_analysis_select_marker(analysis, moment.frame);
    hl_analysis_select_range(analysis, moment.range, false);
    HlTimeRange visible = hl_analysis_get_visible_time(analysis);
    if (moment.range.start_ns < visible.start_ns || moment.range.end_ns > visible.end_ns)
        hl_analysis_set_visible_time(analysis, moment.range);
}

static void select_paragraph(SummaryView *self, uint32_t index)
{
    const Paragraph *paragraph = &self->page.paragraphs[index];
    const HlSummaryItem *item = paragraph->item;
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    const Paragraph *left = self->cursor == HL_NONE ? NULL : &self->page.paragraphs[self->cursor];
    if (left && !has_moment(paragraph) && has_moment(left) && is_evidence_selected(self, left))
        hl_analysis_select_range(analysis, (HlTimeRange){0, 0}, false);
    self->cursor = index;
    hl_view_reveal(self->view, paragraph->top, paragraph->height);
    if (has_moment(paragraph)) {
        select_moment(analysis, paragraph->moment);
    } else if (item->function != HL_NONE) {
        hl_analysis_select_function(analysis, item->function);
        hl_analysis_select_spot(analysis,
                                item->file ? &(HlSpot){item->file, item->line, HL_NONE} : NULL);
    }
}

static void open_paragraph(SummaryView *self, uint32_t index, HlModifiers modifiers)
{
    select_paragraph(self, index);
    const Paragraph *paragraph = &self->page.paragraphs[index];
    HlRequest request = {sizeof request, .module = HL_NONE};
    if (paragraph->item->request) {
        request = *paragraph->item->request;
    } else if (paragraph->moment.frame != HL_NONE) {
        const HlProfile *profile = hl_snapshot_get_profile(self->page.snapshot);
        request.kind = HL_REQUEST_COMPARE_FRAMES;
        request.text = hl_profile_get_marker(profile, paragraph->moment.frame)->name;
    } else if (paragraph->item->function != HL_NONE) {
        request.kind =
            modifiers & HL_MODIFIER_CONTROL ? HL_REQUEST_SHOW_CODE_APART : HL_REQUEST_SHOW_CODE;
    } else {
        return;
    }
    hl_view_request(self->view, &request);
}

static bool handle_key(SummaryView *self, const HlEvent *event)
{
    uint32_t count = count_paragraphs(&self->page);
    uint32_t at = get_focused(self);
    if (count == 0)
        return false;
    if (event->key == HL_KEY_RETURN)
        open_paragraph(self, at, event->modifiers);
    else if (event->key == HL_KEY_DOWN)
        select_paragraph(self, self->cursor == HL_NONE ? 0 : MIN(at + 1, count - 1));
    else if (event->key == HL_KEY_UP)
        select_paragraph(self, MAX(at, 1) - 1);
    else if (event->key == HL_KEY_HOME || event->key == HL_KEY_END)
        select_paragraph(self, event->key == HL_KEY_HOME ? 0 : count - 1);
    else
        return false;
    return true;
}

bool summary_handle_event(void *state, const HlEvent *event)
{
    SummaryView *self = state;
    uint32_t index = find_paragraph(self, event->x, event->y);
    switch (event->type) {
    case HL_EVENT_MOTION:
    case HL_EVENT_LEAVE:
        self->hovered = event->type == HL_EVENT_MOTION ? index : HL_NONE;
        return true;
    case HL_EVENT_CLICK:
        if (index != HL_NONE &&
            event->clicks == (self->page.paragraphs[index].item->request ? 1 : 2))
            open_paragraph(self, index, event->modifiers);
        else if (index != HL_NONE)
            select_paragraph(self, index);
        return true;
    case HL_EVENT_KEY:
        return handle_key(self, event);
    default:
        return false;
    }
}
