/* Draws the findings as paragraphs, each with a bar for its weight. */
#include "view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    PADDING = 10,
    BAR_HEIGHT = 4,
    BAR_GAP = 6,
};

typedef struct {
    HlSnapshot *snapshot;
    GPtrArray *items;
} Prepared;

typedef struct {
    HlView *view;
    double ends[HL_MAX_SUMMARY_ITEMS]; /* of each finding in the content, as last drawn */
    guint cursor;                      /* or G_MAXUINT */
} Page;

static void *prepare(HlSnapshot *snapshot, const HlOptions *options, const HlViewport *viewport,
                     GCancellable *cancellable)
{
    Prepared prepared = {hl_snapshot_ref(snapshot), hl_snapshot_summarize(snapshot, cancellable)};
    return g_memdup2(&prepared, sizeof prepared);
}

static void prepared_free(void *data)
{
    hl_snapshot_unref(((Prepared *)data)->snapshot);
    g_ptr_array_unref(((Prepared *)data)->items);
    g_free(data);
}

/* NULL past the last. */
static const HlSummaryItem *get_item(const Page *self, guint index)
{
    const Prepared *prepared = hl_view_get_prepared(self->view);
    return prepared && index < prepared->items->len ? prepared->items->pdata[index] : NULL;
}

static HlRect get_rect(const Page *self, guint index)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    double top = index > 0 ? self->ends[index - 1] : 0;
    return (HlRect){0, top - viewport->scroll_y, viewport->width, self->ends[index] - top};
}

HlSubject summary_get_subject(const HlSummaryItem *item)
{
    return item->function != HL_NONE ? (HlSubject){HL_SUBJECT_FUNCTION, item->function}
           : item->thread != HL_NONE ? (HlSubject){HL_SUBJECT_THREAD, item->thread}
                                     : (HlSubject){HL_SUBJECT_NONE};
}

void *summary_create(HlView *view)
{
    return g_memdup2(&(Page){view, .cursor = G_MAXUINT}, sizeof(Page));
}

void summary_update(void *state, HlChanges changes)
{
    Page *self = state;
    if (!(changes & HL_CHANGE_WEIGHTS))
        return;
    self->cursor = G_MAXUINT;
    hl_view_prepare(self->view, prepare, prepared_free);
    if (hl_snapshot_get_total(hl_view_get_snapshot(self->view)) == 0)
        hl_view_explain_emptiness(self->view);
    else
        hl_view_set_message(self->view, NULL, NULL);
}

void summary_draw(void *state, HlCanvas *canvas)
{
    Page *self = state;
    const Prepared *prepared = hl_view_get_prepared(self->view);
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    HlRect text = {PADDING, PADDING - viewport->scroll_y, fmax(viewport->width - 2 * PADDING, 1)};
    if (prepared && prepared->items->len == 0)
        hl_canvas_draw_paragraph(canvas, text, _("Nothing stands out."), HL_TEXT_LEFT,
                                 hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
    const HlSummaryItem *item = NULL;
    for (guint i = 0; (item = get_item(self, i)); i++) {
        if (i == self->cursor)
            hl_canvas_fill(canvas, get_rect(self, i), 0,
                           hl_canvas_get_color(canvas, HL_COLOR_SELECTED_ROW));
        bool is_doubt = g_str_equal(item->kind, "doubt");
        text.y +=
            hl_canvas_draw_paragraph(
                canvas, text, item->message, HL_TEXT_LEFT,
                hl_canvas_get_color(canvas, is_doubt ? HL_COLOR_SECONDARY_TEXT : HL_COLOR_TEXT)) +
            BAR_GAP;
        double share =
            (double)item->total / (double)MAX(hl_snapshot_get_total(prepared->snapshot), 1);
        HlRect bar = {text.x, text.y, text.width, BAR_HEIGHT};
        hl_canvas_fill(canvas, bar, 2, hl_canvas_get_color(canvas, HL_COLOR_GRID));
        bar.width *= CLAMP(share, 0, 1);
        hl_canvas_fill(canvas, bar, 2,
                       is_doubt ? hl_canvas_get_color(canvas, HL_COLOR_BAR)
                                : hl_canvas_get_solid(canvas, HL_CATEGORY_APPLICATION));
        text.y += BAR_HEIGHT + 2 * PADDING;
        self->ends[i] = text.y - PADDING + viewport->scroll_y;
    }
    hl_view_set_content_height(self->view, text.y - PADDING + viewport->scroll_y, 0);
}

static guint find_item(const Page *self, double x, double y)
{
    guint index = 0;
    while (get_item(self, index) && !hl_rect_contains(get_rect(self, index), x, y))
        index++;
    return index;
}

static void describe(const Page *self, guint index, HlHit *hit)
{
    const HlSummaryItem *item = get_item(self, index);
    if (item)
        *hit = (HlHit){hit->size, summary_get_subject(item), get_rect(self, index),
                       .speech = item->message};
}

void summary_hit_test(void *state, double x, double y, HlHit *hit)
{
    describe(state, find_item(state, x, y), hit);
}

void summary_get_focus(void *state, HlHit *hit)
{
    describe(state, ((Page *)state)->cursor, hit);
}

static bool select_item(Page *self, guint index)
{
    const HlSummaryItem *item = get_item(self, index);
    if (!item)
        return false;
    HlAnalysis *analysis = hl_view_get_analysis(self->view);
    HlRect rect = get_rect(self, index);
    self->cursor = index;
    hl_view_reveal(self->view, self->ends[index] - rect.height, rect.height);
    hl_analysis_select_function(analysis, item->function);
    if (item->file)
        hl_analysis_select_spot(analysis, &(HlSpot){item->file, item->line, HL_NONE});
    return true;
}

bool summary_handle_event(void *state, const HlEvent *event)
{
    Page *self = state;
    if (event->type == HL_EVENT_KEY && (event->key == HL_KEY_DOWN || event->key == HL_KEY_UP)) {
        select_item(self, self->cursor == G_MAXUINT   ? 0
                          : event->key == HL_KEY_DOWN ? self->cursor + 1
                                                      : self->cursor - 1);
        return true;
    }
    if (event->type != HL_EVENT_CLICK || !select_item(self, find_item(self, event->x, event->y)))
        return false;
    if (event->clicks == 2 && get_item(self, self->cursor)->function != HL_NONE)
        hl_view_request(self->view, &(HlRequest){sizeof(HlRequest), HL_REQUEST_SHOW_CODE});
    return true;
}
