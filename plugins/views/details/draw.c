/* See details.h. */
#include "details.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    SHARE_WIDTH = 58,
    GAP = 8,
    CARD_INSET = 10,
};

typedef struct {
    const Details *self;
    const Figures *figures;
    const HlProfile *profile;
    HlCanvas *canvas;
} Pen;

static HlColor color(const Pen *pen, HlColorRole role)
{
    return hl_canvas_get_color(pen->canvas, role);
}

/* Draws at the rectangle's left or right, and takes that room from it. */
static void put(const Pen *pen, HlRect *rect, const char *text, HlTextStyle style, HlColorRole role)
{
    double width = hl_canvas_draw_text(pen->canvas, *rect, text, style, color(pen, role)) + GAP;
    rect->x += style & HL_TEXT_RIGHT ? 0 : width;
    rect->width -= width;
}

static void put_swatch(const Pen *pen, HlRect *rect, HlCategoryId category)
{
    hl_canvas_draw_swatch(pen->canvas, *rect, category);
    rect->x += HL_SWATCH_ROOM;
    rect->width -= HL_SWATCH_ROOM;
}

static HlRect strip(HlRect rect, double top, double height)
{
    return (HlRect){rect.x, rect.y + top, rect.width, height};
}

/* --- The top --- */

static char *describe_place(const Pen *pen, const HlFunction *function)
{
    const char *module =
        hl_snapshot_get_module_name(pen->figures->snapshot, pen->figures->function);
    GString *text = g_string_new(
        module ? module : hl_profile_get_category_name(pen->profile, function->category));
    if (function->file) {
        g_autofree char *path = g_strdelimit(g_strdup(function->file), "\\", '/');
        g_autofree char *name = g_path_get_basename(path);
        g_string_append_printf(text, " · %s", name);
        if (function->line)
            g_string_append_printf(text, ":%u", function->line);
    }
    return g_string_free(text, FALSE);
}

static void draw_title(const Pen *pen, HlRect rect)
{
    const Figures *figures = pen->figures;
    HlRect above = strip(rect, 10, 24);
    HlRect below = strip(rect, 34, 18);
    HlTextStyle style = HL_TEXT_TITLE | HL_TEXT_BOLD;
    if (figures->event) {
        const HlEventLog *log = hl_profile_get_events(pen->profile);
        put(pen, &above, figures->event->name, style, HL_COLOR_TEXT);
        put(pen, &below, log->kinds[log->kind[figures->moment.id]]->provider, HL_TEXT_SMALL,
            HL_COLOR_SECONDARY_TEXT);
    } else if (figures->marker) {
        put(pen, &above, figures->marker->name, style, HL_COLOR_TEXT);
        put_swatch(pen, &below, figures->marker->category);
        put(pen, &below, _("Marker"), HL_TEXT_SMALL, HL_COLOR_SECONDARY_TEXT);
    } else if (figures->function != HL_NONE) {
        const HlFunction *function = hl_snapshot_get_function(figures->snapshot, figures->function);
        const char *name = function->label;
        g_autofree char *place = describe_place(pen, function);
        bool fits = hl_canvas_measure_text(pen->canvas, name, style) <= rect.width;
        put(pen, &above, name + (fits ? 0 : hl_name_measure_qualifier(name)), style, HL_COLOR_TEXT);
        put_swatch(pen, &below, function->category);
        put(pen, &below, place, HL_TEXT_SMALL, HL_COLOR_SECONDARY_TEXT);
    } else {
        put(pen, &above, _("All samples"), style, HL_COLOR_TEXT);
        put(pen, &below, _("Select a function to see its details"), HL_TEXT_SMALL,
            HL_COLOR_SECONDARY_TEXT);
    }
}

static void draw_card(const Pen *pen, HlRect rect, const char *title, int64_t weight,
                      uint32_t n_samples)
{
    const HlSnapshot *snapshot = pen->figures->snapshot;
    hl_canvas_fill(pen->canvas, rect, 8, color(pen, HL_COLOR_BAND));
    rect.x += CARD_INSET;
    rect.width -= 2 * CARD_INSET;
    HlRect line = strip(rect, 6, 18);
    if (pen->figures->function != HL_NONE)
        put(pen, &line, hl_format_share(weight, hl_snapshot_get_total(snapshot)).text,
            HL_TEXT_SMALL | HL_TEXT_RIGHT | HL_TEXT_WHOLE, HL_COLOR_TEXT);
    put(pen, &line, title, HL_TEXT_SMALL, HL_COLOR_SECONDARY_TEXT);

    HlLabel figure = hl_format_weight(hl_snapshot_get_unit(snapshot), weight);
    bool fits = hl_canvas_measure_text(pen->canvas, figure.text, HL_TEXT_FIGURE | HL_TEXT_BOLD) <=
                rect.width;
    line = strip(rect, 23, 26);
    put(pen, &line, figure.text,
        (fits ? HL_TEXT_FIGURE : HL_TEXT_SMALL) | HL_TEXT_BOLD | HL_TEXT_SQUEEZED, HL_COLOR_TEXT);

    /* Without a time axis, a row of the trace stands for any number of samples. */
    if (hl_profile_get_duration(pen->profile) == 0)
        return;
    g_autofree char *samples =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s sample", "%s samples", n_samples),
                        hl_format_count(n_samples).text);
    line = strip(rect, 48, 18);
    put(pen, &line, samples, HL_TEXT_SMALL | HL_TEXT_WHOLE, HL_COLOR_SECONDARY_TEXT);
}

static void draw_compared_card(const Pen *pen, HlRect rect, const char *title,
                               const HlDifference *difference)
{
    HlUnit unit = hl_snapshot_get_unit(pen->figures->snapshot);
    HlColor ink = hl_canvas_get_change_color(pen->canvas, difference);
    hl_canvas_fill(pen->canvas, rect, 8, color(pen, HL_COLOR_BAND));
    rect.x += CARD_INSET;
    rect.width -= 2 * CARD_INSET;
    HlRect line = strip(rect, 6, 18);
    line.width -= hl_canvas_draw_text(pen->canvas, line,
                                      hl_format_growth(difference->before, difference->after).text,
                                      HL_TEXT_SMALL | HL_TEXT_RIGHT | HL_TEXT_SQUEEZED, ink);
    put(pen, &line, title, HL_TEXT_SMALL, HL_COLOR_SECONDARY_TEXT);

    HlLabel figure = hl_format_change(unit, difference->after - difference->before, 0);
    bool fits = hl_canvas_measure_text(pen->canvas, figure.text, HL_TEXT_FIGURE | HL_TEXT_BOLD) <=
                rect.width;
    hl_canvas_draw_text(pen->canvas, strip(rect, 23, 26), figure.text,
                        (fits ? HL_TEXT_FIGURE : HL_TEXT_SMALL) | HL_TEXT_BOLD | HL_TEXT_SQUEEZED,
                        ink);
    g_autofree char *both =
        /* Translators: a weight before, and after. */
        g_strdup_printf(_("%s to %s"), hl_format_weight(unit, difference->before).text,
                        hl_format_weight(unit, difference->after).text);
    line = strip(rect, 48, 18);
    put(pen, &line, both, HL_TEXT_SMALL | HL_TEXT_WHOLE, HL_COLOR_SECONDARY_TEXT);
}

static void draw_verdict(const Pen *pen, HlRect rect)
{
    g_autofree char *verdict = details_dup_verdict(pen->figures);
    rect = strip(rect, 6, rect.height - 6);
    put(pen, &rect, verdict, HL_TEXT_SMALL, HL_COLOR_SECONDARY_TEXT);
}

static void draw_cards(const Pen *pen, HlRect rect)
{
    const Figures *figures = pen->figures;
    bool has_self = figures->function != HL_NONE;
    rect.width = has_self ? (rect.width - GAP) / 2 : rect.width;
    HlRect right = {rect.x + rect.width + GAP, rect.y, rect.width, rect.height};
    if (figures->is_compared) {
        draw_compared_card(pen, rect, _("Total"), &figures->total_difference);
        if (has_self)
            draw_compared_card(pen, right, _("Self"), &figures->self_difference);
        return;
    }
    draw_card(pen, rect, _("Total"), figures->total, figures->total_samples);
    if (has_self)
        draw_card(pen, right, _("Self"), figures->self, figures->self_samples);
}

/* --- Lists --- */

static void draw_heading(const Pen *pen, HlRect rect, ListId list)
{
    static const char *const hints[RECORDING + 1] = {
        [CALLERS] = N_("Share of total"),
        [PATHS] = N_("Nearest caller first"),
        [STACK] = N_("Root first"),
        [MODULES] = N_("Of the running code"),
        [CATEGORIES] = N_("Of the running code"),
    };
    hl_canvas_fill(pen->canvas, (HlRect){0, rect.y, rect.width + 2 * PADDING, 1}, 0,
                   color(pen, HL_COLOR_GRID));
    rect = strip(rect, 8, rect.height - 10);
    put(pen, &rect, details_get_heading(pen->figures, list), HL_TEXT_BOLD, HL_COLOR_TEXT);
    const char *hint = pen->figures->is_compared && list != PATHS && list != RECORDING
                           ? N_("Upper bar before, lower after")
                       : pen->figures->marker && list == STACK ? N_("Innermost first")
                                                               : hints[list];
    if (hint)
        put(pen, &rect, _(hint), HL_TEXT_SMALL | HL_TEXT_RIGHT | HL_TEXT_WHOLE,
            HL_COLOR_SECONDARY_TEXT);
}

static void draw_thread(const Pen *pen, HlRect rect, HlThreadId id)
{
    const HlThread *thread = hl_profile_get_thread(pen->profile, id);
    g_autofree char *tid =
        thread->tid < 0 ? g_strdup("") : g_strdup_printf("%" G_GINT64_FORMAT, thread->tid);
    double room = hl_canvas_measure_text(pen->canvas, tid, HL_TEXT_SMALL) + GAP;
    rect.width -= room;
    put(pen, &rect, hl_profile_get_thread_title(pen->profile, id), HL_TEXT_NORMAL, HL_COLOR_TEXT);
    rect.width += room;
    put(pen, &rect, tid, HL_TEXT_SMALL | HL_TEXT_WHOLE, HL_COLOR_SECONDARY_TEXT);
}

static void draw_name(const Pen *pen, HlRect rect, ListId list, HlSubject subject)
{
    const Figures *figures = pen->figures;
    HlFunctionId function = figures_get_function(figures, subject);
    g_autofree char *name = details_dup_entry_name(figures, list, subject);
    if (list == PATHS) {
        put(pen, &rect, name, HL_TEXT_NORMAL, HL_COLOR_TEXT);
    } else if (function != HL_NONE) {
        bool is_match = hl_snapshot_is_match(hl_view_get_snapshot(pen->self->view), function);
        hl_canvas_draw_function(
            pen->canvas, rect, hl_snapshot_get_function(figures->snapshot, function),
            (is_match ? HL_BOX_MATCH : 0) |
                (list == STACK && function == figures->function ? HL_BOX_SELECTED : 0));
    } else if (list == THREADS) {
        draw_thread(pen, rect, subject.id);
    } else if (list == CALLEES) {
        put_swatch(pen, &rect,
                   hl_snapshot_get_function(figures->snapshot, figures->function)->category);
        put(pen, &rect, name, HL_TEXT_NORMAL, HL_COLOR_TEXT);
    } else if (subject.kind == HL_SUBJECT_NONE) {
        put(pen, &rect, name, HL_TEXT_NORMAL, HL_COLOR_SECONDARY_TEXT);
    } else {
        put_swatch(pen, &rect,
                   list == MODULES ? hl_profile_get_module(pen->profile, subject.id)->category
                                   : subject.id);
        put(pen, &rect, name, HL_TEXT_NORMAL, HL_COLOR_TEXT);
    }
}

static void draw_compared_entry(const Pen *pen, HlRect rect, ListId list, const Entry *entry)
{
    const HlDifference *own = &entry->difference;
    const HlDifference *total = &pen->figures->total_difference;
    int64_t whole = MAX(MAX(total->before, total->after), MAX(own->before, own->after));
    HlColor ink = hl_canvas_get_change_color(pen->canvas, own);
    HlColor grey = color(pen, HL_COLOR_BAR);
    HlRect bar = strip(rect, rect.height - 13, 4);
    bar.width = ceil(rect.width * (double)own->before / (double)whole);
    hl_canvas_fill(pen->canvas, bar, 1.5, grey);
    bar.y += 5;
    bar.width = ceil(rect.width * (double)own->after / (double)whole);
    hl_canvas_fill(pen->canvas, bar, 1.5, own->is_significant ? ink : hl_color_mix(grey, ink, 0.5));
    rect.height -= 13;
    HlLabel change =
        hl_format_change(hl_snapshot_get_unit(pen->figures->snapshot), own->after - own->before,
                         MAX(hl_snapshot_get_total(pen->figures->snapshot), 1));
    rect.width -= GAP + hl_canvas_draw_text(pen->canvas, rect, change.text,
                                            HL_TEXT_RIGHT | HL_TEXT_SQUEEZED, ink);
    draw_name(pen, rect, list, entry->subject);
}

static void draw_entry(const Pen *pen, HlRect rect, const Line *line)
{
    const Figures *figures = pen->figures;
    Entry entry = figures_get_entry(figures, line->list, line->index);
    int64_t whole = details_get_whole(figures, line->list);
    bool is_picked = line->list == PATHS && entry.subject.kind == HL_SUBJECT_NODE &&
                     entry.subject.id == figures->node;
    if (is_picked)
        hl_canvas_fill(pen->canvas, (HlRect){0, rect.y, rect.width + 2 * PADDING, rect.height}, 0,
                       color(pen, HL_COLOR_SELECTED_ROW));
    if (figures->marker) {
        g_autofree char *place =
            entry.file && entry.line
                ? g_strdup_printf("%s:%u", hl_path_get_last_part(entry.file), entry.line)
                : NULL;
        HlRect half = {rect.x + rect.width * 0.6, rect.y, rect.width * 0.4, rect.height};
        if (place)
            rect.width -=
                GAP + hl_canvas_draw_text(pen->canvas, half, place, HL_TEXT_SMALL | HL_TEXT_RIGHT,
                                          color(pen, HL_COLOR_SECONDARY_TEXT));
        draw_name(pen, rect, line->list, entry.subject);
        return;
    }
    if (entry.is_compared) {
        draw_compared_entry(pen, rect, line->list, &entry);
        return;
    }
    if (line->list != STACK) {
        HlRect bar = strip(rect, rect.height - 4, 2);
        hl_canvas_fill(pen->canvas, bar, 0, color(pen, HL_COLOR_GRID));
        bar.width = ceil(bar.width * (double)entry.weight / (double)whole);
        hl_canvas_fill(pen->canvas, bar, 0,
                       color(pen, is_picked ? HL_COLOR_SELECTION : HL_COLOR_BAR));
        rect.height -= 4;
    }
    HlTextStyle number = HL_TEXT_RIGHT | HL_TEXT_SQUEEZED;
    hl_canvas_draw_text(pen->canvas, rect, hl_format_share(entry.weight, whole).text, number,
                        color(pen, HL_COLOR_SECONDARY_TEXT));
    rect.width -= SHARE_WIDTH;
    if (line->list != STACK)
        put(pen, &rect,
            hl_format_weight_in_column(hl_snapshot_get_unit(figures->snapshot), entry.weight, whole)
                .text,
            number, HL_COLOR_TEXT);
    draw_name(pen, rect, line->list, entry.subject);
}

static void draw_more(const Pen *pen, HlRect rect, guint hidden)
{
    g_autofree char *text = details_dup_more(hidden);
    put(pen, &rect, text, HL_TEXT_SMALL, HL_COLOR_SELECTION);
}

static void draw_fact(const Pen *pen, HlRect rect, const Line *line)
{
    HlLabel room;
    HlField fact = details_get_fact(pen->figures, line, &room);
    double split = rect.width * (line->kind == LINE_RECORDING ? 0.3 : 0.45);
    HlRect key = {rect.x, rect.y, split - GAP, rect.height};
    HlRect value = {rect.x + split, rect.y, rect.width - split, rect.height};
    put(pen, &key, fact.key, HL_TEXT_NORMAL, HL_COLOR_SECONDARY_TEXT);
    if (line->kind == LINE_FACT && line->index == FACT_THREAD)
        draw_thread(pen, value, pen->figures->marker->thread);
    else
        put(pen, &value, fact.value, HL_TEXT_NORMAL, HL_COLOR_TEXT);
}

/* --- The whole --- */

static void draw_button(const Pen *pen, HlRect rect, guint index)
{
    const HlViewport *viewport = hl_view_get_viewport(pen->self->view);
    if (index == 0) {
        HlRect footer = {0, viewport->height - FOOTER_HEIGHT, viewport->width, FOOTER_HEIGHT};
        hl_canvas_fill(pen->canvas, footer, 0, color(pen, HL_COLOR_VIEW));
        hl_canvas_fill(pen->canvas, strip(footer, 0, 1), 0, color(pen, HL_COLOR_GRID));
    }
    hl_canvas_fill(pen->canvas, rect, 6, color(pen, HL_COLOR_BAND));
    hl_canvas_outline(pen->canvas, rect, 6, color(pen, HL_COLOR_GRID));
    put(pen, &rect, _(details_actions[index]->label), HL_TEXT_BOLD | HL_TEXT_CENTERED,
        HL_COLOR_TEXT);
}

static void draw_line(const Pen *pen, guint index)
{
    const Line *line = &g_array_index(pen->self->lines, Line, index);
    const HlViewport *viewport = hl_view_get_viewport(pen->self->view);
    HlRect outer = details_get_rect(pen->self, line);
    HlRect rect = {PADDING, outer.y, outer.width - 2 * PADDING, outer.height};
    if (rect.y + rect.height <= 0 || rect.y >= viewport->height)
        return;
    switch (line->kind) {
    case LINE_TITLE:
        draw_title(pen, rect);
        break;
    case LINE_NOTICE:
        hl_canvas_fill(pen->canvas, outer, 0, color(pen, HL_COLOR_SELECTED_ROW));
        put(pen, &rect, _("Show All Paths"), HL_TEXT_SMALL | HL_TEXT_BOLD | HL_TEXT_RIGHT,
            HL_COLOR_TEXT);
        put(pen, &rect, _("One call path only"), HL_TEXT_SMALL, HL_COLOR_TEXT);
        break;
    case LINE_CARDS:
        draw_cards(pen, rect);
        break;
    case LINE_VERDICT:
        draw_verdict(pen, rect);
        break;
    case LINE_HEADING:
        draw_heading(pen, rect, line->list);
        break;
    case LINE_ENTRY:
        draw_entry(pen, rect, line);
        break;
    case LINE_MORE:
        draw_more(pen, rect, line->index);
        break;
    case LINE_FACT:
    case LINE_RECORDING:
        draw_fact(pen, rect, line);
        break;
    case LINE_BUTTON:
        draw_button(pen, outer, line->index);
        break;
    }
    if (index == pen->self->cursor && viewport->focused)
        hl_canvas_outline(pen->canvas, outer, line->kind == LINE_BUTTON ? 6 : 0,
                          color(pen, HL_COLOR_SELECTION));
}

void details_draw(void *state, HlCanvas *canvas)
{
    const Details *self = state;
    if (!self->figures)
        return;
    Pen pen = {self, self->figures, hl_snapshot_get_profile(self->figures->snapshot), canvas};
    /* The first line comes last, since a notice lies over what scrolls. */
    bool has_notice = self->figures->node != HL_NONE;
    for (guint i = has_notice; i < self->lines->len; i++)
        draw_line(&pen, i);
    if (has_notice)
        draw_line(&pen, 0);
}
