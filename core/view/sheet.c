/* See hotloupe/sheet.h. */
#include "base/base.h"
#include "view/sheet-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

enum {
    PAN_STEP = 48,
    MOST_COPIED_ROWS = 100000,
};

HlSheet *hl_sheet_new(HlView *view, const HlSheetSource *source, void *data)
{
    HlSheet *self = g_new(HlSheet, 1);
    *self = (HlSheet){
        .view = view,
        .data = data,
        .text = {g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(HlGlyph)), 0,
                 g_string_new(NULL), g_string_new(NULL)},
        .hot_rows = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .touched_rows = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .cursor = HL_NONE,
        .speech = g_string_new(NULL),
        .char_width = 1,
    };
    hl_struct_copy(&self->source, sizeof self->source, source);
    return self;
}

#define LIST_TITLES(contents)                                                                      \
    {                                                                                              \
        &(contents).margin_title, &(contents).label_title, &(contents).text_title,                 \
            &(contents).note_title                                                                 \
    }

void hl_sheet_free(HlSheet *sheet)
{
    if (sheet->view->is_outdated && sheet->contents.n_rows > 0)
        sheet->view->sheet_pan = sheet->scroll_x;
    const char **titles[] = LIST_TITLES(sheet->contents);
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        g_free((char *)*titles[i]);
    g_string_free(sheet->text.text, TRUE);
    g_string_free(sheet->text.label, TRUE);
    g_string_free(sheet->text.note, TRUE);
    g_string_free(sheet->speech, TRUE);
    g_array_unref(sheet->text.glyphs);
    g_array_unref(sheet->hot_rows);
    g_array_unref(sheet->touched_rows);
    g_free(sheet);
}

HlSheetRow hl_sheet_get_row(const HlSheet *sheet, uint32_t index)
{
    HlSheetRow row = {.size = sizeof row};
    sheet->source.get_row(sheet->data, index, &row);

    return row;
}

uint32_t hl_sheet_get_cursor(const HlSheet *sheet)
{
    return sheet->cursor;
}

/* --- The cursor and the shared spot --- */

/* A row that is out of sight comes to the upper part of the view, with what leads up to it. */
static void bring_into_view(HlSheet *self, uint32_t row)
{
    const HlViewport *viewport = &self->view->viewport;
    double y = (double)row * HL_SHEET_ROW_HEIGHT;
    if (y < viewport->scroll_y ||
        y + HL_SHEET_ROW_HEIGHT + HL_SHEET_HEADER > viewport->scroll_y + viewport->height)
        hl_view_scroll_to(self->view, y - 0.4 * viewport->height);
}

/* Returns the heaviest of the rows that the selected spot touches, or HL_NONE. */
static uint32_t find_touched_rows(HlSheet *self)
{
    const HlSpot *spot = hl_analysis_get_selected_spot(self->view->analysis);
    uint32_t heaviest = HL_NONE;
    int64_t most = -1;
    g_array_set_size(self->touched_rows, 0);
    for (uint32_t index = 0; spot && index < self->contents.n_rows; index++) {
        HlSheetRow row = hl_sheet_get_row(self, index);
        if (!hl_spots_touch(spot, &row.spot) ||
            ((row.flags & HL_SHEET_HEADING) && row.spot.start != spot->start))
            continue;
        g_array_append_val(self->touched_rows, index);
        int64_t weight = index == self->cursor          ? INT64_MAX
                         : row.flags & HL_SHEET_HEADING ? 0
                                                        : row.cost.total + 1;
        heaviest = weight > most ? index : heaviest;
        most = MAX(most, weight);
    }
    return heaviest;
}

static void set_cursor(HlSheet *self, uint32_t row)
{
    self->cursor = row;
    self->anchor = self->head = (HlTextPlace){row, 0};
}

static void select_row(HlSheet *self, uint32_t row)
{
    set_cursor(self, row);
    HlSpot spot = hl_sheet_get_row(self, row).spot;
    hl_analysis_select_spot(self->view->analysis,
                            spot.file || spot.start < spot.end ? &spot : NULL);
}

void hl_sheet_move_cursor(HlSheet *sheet, uint32_t row)
{
    g_return_if_fail(row < sheet->contents.n_rows);
    bring_into_view(sheet, row);
    select_row(sheet, row);
}

void hl_sheet_update(HlSheet *sheet, HlChanges changes)
{
    uint32_t row =
        changes & (HL_CHANGE_SPOT | HL_CHANGE_SELECTION) ? find_touched_rows(sheet) : HL_NONE;
    if (row != HL_NONE && row != sheet->cursor) {
        set_cursor(sheet, row);
        bring_into_view(sheet, row);
    }
}

static int compare_heat(const void *a, const void *b, void *totals)
{
    return HL_COMPARE(((const int64_t *)totals)[*(const uint32_t *)b],
                      ((const int64_t *)totals)[*(const uint32_t *)a]);
}

static void rank_rows(HlSheet *self)
{
    g_autofree int64_t *totals = g_new(int64_t, self->contents.n_rows + 1);
    g_array_set_size(self->hot_rows, 0);
    for (uint32_t index = 0; index < self->contents.n_rows && self->contents.whole > 0; index++) {
        HlSheetRow row = hl_sheet_get_row(self, index);
        totals[index] = row.cost.total;
        if (row.cost.total > 0 && !(row.flags & (HL_SHEET_HEADING | HL_SHEET_DETAIL)))
            g_array_append_val(self->hot_rows, index);
    }
    g_array_sort_with_data(self->hot_rows, compare_heat, totals);
}

void hl_sheet_set_contents(HlSheet *sheet, const HlSheetContents *contents)
{
    HlSheetContents old = sheet->contents;
    hl_struct_copy(&sheet->contents, sizeof sheet->contents, contents);
    const char **old_titles[] = LIST_TITLES(old);
    const char **titles[] = LIST_TITLES(sheet->contents);
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        *titles[i] = g_strdup(*titles[i] && **titles[i] ? *titles[i] : NULL);
        g_free((char *)*old_titles[i]);
    }
    uint32_t n_rows = sheet->contents.n_rows;
    hl_view_set_content_height(sheet->view, HL_SHEET_HEADER + (n_rows + 1.0) * HL_SHEET_ROW_HEIGHT,
                               HL_SHEET_HEADER);
    rank_rows(sheet);
    if (sheet->contents.is_new || sheet->cursor >= n_rows)
        set_cursor(sheet, HL_NONE);
    else if (n_rows != old.n_rows)
        set_cursor(sheet, sheet->cursor);
    uint32_t row = find_touched_rows(sheet);
    if (!sheet->contents.is_new || n_rows == 0)
        return;
    sheet->scroll_x = sheet->view->is_restarting ? sheet->view->sheet_pan : 0;
    if (row == HL_NONE)
        row = sheet->hot_rows->len > 0 ? g_array_index(sheet->hot_rows, uint32_t, 0)
                                       : MIN(sheet->contents.first_row, n_rows - 1);
    set_cursor(sheet, row);
    hl_view_scroll_to(sheet->view, 0);
    bring_into_view(sheet, row);
}

void hl_sheet_activate(HlSheet *sheet, const char *action)
{
    const GArray *hot = sheet->hot_rows;
    if (g_str_equal(action, "mark-spot") && sheet->cursor != HL_NONE) {
        HlSpot spot = hl_sheet_get_row(sheet, sheet->cursor).spot;
        hl_analysis_toggle_spot_mark(sheet->view->analysis, &spot);
    } else if (hot->len > 0 && (g_str_equal(action, "hotter") || g_str_equal(action, "cooler"))) {
        guint rank = 0;
        while (rank < hot->len && g_array_index(hot, uint32_t, rank) != sheet->cursor)
            rank++;
        guint step = g_str_equal(action, "cooler") ? 1 : hot->len - 1;
        hl_sheet_move_cursor(
            sheet, g_array_index(hot, uint32_t, rank < hot->len ? (rank + step) % hot->len : 0));
    }
}

/* --- Selected text --- */

static bool is_before(HlTextPlace a, HlTextPlace b)
{
    return a.row < b.row || (a.row == b.row && a.column < b.column);
}

uint32_t hl_sheet_get_selected_columns(const HlSheet *sheet, uint32_t row, uint32_t *first)
{
    HlTextPlace start = is_before(sheet->anchor, sheet->head) ? sheet->anchor : sheet->head;
    HlTextPlace end = is_before(sheet->anchor, sheet->head) ? sheet->head : sheet->anchor;
    *first = row == start.row ? start.column : 0;
    return row < start.row || row > end.row ? 0 : row == end.row ? end.column : UINT32_MAX;
}

static bool copy_text(HlSheet *self)
{
    if (!is_before(self->anchor, self->head) && !is_before(self->head, self->anchor))
        return false;
    g_autoptr(GString) copy = g_string_new(NULL);
    uint32_t top = MIN(self->anchor.row, self->head.row);
    for (uint32_t row = top; row < MIN(self->contents.n_rows, top + MOST_COPIED_ROWS); row++) {
        uint32_t first = 0;
        uint32_t end = hl_sheet_get_selected_columns(self, row, &first);
        if (end == 0)
            break;
        const HlSheetText *text = hl_sheet_write_row(self, row);
        size_t from = hl_sheet_text_get_offset(text, hl_sheet_text_find_column(text, first));
        size_t to = hl_sheet_text_get_offset(text, hl_sheet_text_find_column(text, end));
        g_string_append_len(copy, text->text->str + from, (gssize)(MAX(to, from) - from));
        g_string_append(copy, end == UINT32_MAX ? "\n" : "");
    }
    hl_view_request(self->view,
                    &(HlRequest){sizeof(HlRequest), HL_REQUEST_COPY, .text = copy->str});
    return true;
}

/* --- Input --- */

static double find_row(const HlSheet *self, double y)
{
    return floor((y - HL_SHEET_HEADER + self->view->viewport.scroll_y) / HL_SHEET_ROW_HEIGHT);
}

static HlTextPlace find_place(const HlSheet *self, double x, double y)
{
    double row = find_row(self, y);
    double column = round((x - self->text_x + self->scroll_x) / self->char_width);
    return (HlTextPlace){(uint32_t)CLAMP(row, 0, self->contents.n_rows),
                         row < 0 ? 0 : (uint32_t)CLAMP(column, 0, UINT16_MAX)};
}

uint32_t hl_sheet_find_row(const HlSheet *sheet, double y)
{
    double row = find_row(sheet, y);
    return y >= HL_SHEET_HEADER && row < sheet->contents.n_rows ? (uint32_t)row : HL_NONE;
}

static void pan(HlSheet *self, double distance)
{
    uint32_t widest = 0;
    uint32_t end = find_place(self, 0, self->view->viewport.height).row;
    for (uint32_t row = find_place(self, 0, HL_SHEET_HEADER).row; row < end && distance > 0; row++)
        widest = MAX(widest, hl_sheet_write_row(self, row)->columns);
    double most = fmax((widest + 1) * self->char_width - self->text_width, self->scroll_x);
    self->scroll_x = CLAMP(self->scroll_x + distance, 0, most);
}

static void activate_cursor(HlSheet *self)
{
    if (self->source.activate && self->cursor < self->contents.n_rows)
        self->source.activate(self->data, self->cursor);
}

static void step_cursor(HlSheet *self, int64_t row, bool extends)
{
    HlTextPlace anchor = self->anchor;
    row = CLAMP(row, 0, (int64_t)self->contents.n_rows - 1);
    select_row(self, (uint32_t)row);
    if (extends && anchor.row != HL_NONE)
        self->anchor = anchor;
    hl_view_reveal(self->view, HL_SHEET_HEADER + (double)row * HL_SHEET_ROW_HEIGHT,
                   HL_SHEET_ROW_HEIGHT);
}

static bool handle_key(HlSheet *self, uint32_t key, HlModifiers modifiers)
{
    int64_t at = self->cursor == HL_NONE ? -1 : (int64_t)self->cursor;
    int64_t page = MAX((int64_t)(self->view->viewport.height / HL_SHEET_ROW_HEIGHT) - 3, 1);
    bool shift = modifiers & HL_MODIFIER_SHIFT;
    if (modifiers == HL_MODIFIER_CONTROL && key == 'a') {
        self->anchor = (HlTextPlace){0, 0};
        self->head = (HlTextPlace){self->contents.n_rows, 0};
    } else if (modifiers & HL_MODIFIER_CONTROL) {
        return !shift && key == 'c' && copy_text(self);
    } else if (key == HL_KEY_UP || key == HL_KEY_DOWN) {
        step_cursor(self, at + (key == HL_KEY_UP ? -1 : 1), shift);
    } else if (key == HL_KEY_PAGE_UP || key == HL_KEY_PAGE_DOWN) {
        step_cursor(self, at + (key == HL_KEY_PAGE_UP ? -page : page), shift);
    } else if (key == HL_KEY_HOME || key == HL_KEY_END) {
        step_cursor(self, key == HL_KEY_HOME ? 0 : INT64_MAX, shift);
    } else if (key == HL_KEY_LEFT || key == HL_KEY_RIGHT) {
        pan(self, key == HL_KEY_LEFT ? -PAN_STEP : PAN_STEP);
    } else if (key == HL_KEY_RETURN) {
        activate_cursor(self);
    } else if (key == HL_KEY_ESCAPE && hl_analysis_get_selected_spot(self->view->analysis)) {
        set_cursor(self, self->cursor);
        hl_analysis_select_spot(self->view->analysis, NULL);
    } else {
        return false;
    }
    return true;
}

bool hl_sheet_handle_event(HlSheet *sheet, const HlEvent *event)
{
    if (sheet->contents.n_rows == 0)
        return false;
    HlTextPlace place = find_place(sheet, event->x, event->y);
    bool shift = event->modifiers & HL_MODIFIER_SHIFT;
    switch (event->type) {
    case HL_EVENT_CLICK:
        if (event->y < HL_SHEET_HEADER || place.row == sheet->contents.n_rows)
            return true;
        if (shift && sheet->cursor != HL_NONE)
            sheet->head = place;
        else
            select_row(sheet, place.row);
        if (event->clicks == 2)
            activate_cursor(sheet);
        return true;
    case HL_EVENT_DRAG_BEGIN:
        sheet->anchor = sheet->head = place;
        return true;
    case HL_EVENT_DRAG:
        sheet->head = place;
        hl_view_reveal(sheet->view, HL_SHEET_HEADER + (double)place.row * HL_SHEET_ROW_HEIGHT,
                       HL_SHEET_ROW_HEIGHT);
        return true;
    case HL_EVENT_SCROLL:
        pan(sheet, PAN_STEP * (event->dx + (shift ? event->dy : 0)));
        return shift;
    case HL_EVENT_KEY:
        return handle_key(sheet, event->key, event->modifiers);
    default:
        return false;
    }
}

static void describe_row(HlSheet *self, uint32_t index, HlHit *hit)
{
    if (index >= self->contents.n_rows)
        return;
    hit->subject = hl_sheet_get_row(self, index).subject;
    hit->area = (HlRect){self->text_x,
                         HL_SHEET_HEADER + (double)index * HL_SHEET_ROW_HEIGHT -
                             self->view->viewport.scroll_y,
                         self->text_width, HL_SHEET_ROW_HEIGHT};
}

/* Over the shares, the tooltip gives the weights themselves. */
void hl_sheet_hit_test(HlSheet *sheet, double x, double y, HlHit *hit)
{
    uint32_t index = hl_sheet_find_row(sheet, y);
    describe_row(sheet, index, hit);
    hit->cursor = x >= sheet->text_x && index != HL_NONE ? "text" : NULL;
    HlCost cost =
        index < sheet->contents.n_rows ? hl_sheet_get_row(sheet, index).cost : (HlCost){0};
    if (x < sheet->text_x && cost.total > 0 && sheet->contents.whole > 0) {
        HlUnit unit = hl_snapshot_get_unit(hl_view_get_snapshot(sheet->view));
        g_snprintf(sheet->detail, sizeof sheet->detail, _("Total %s · Self %s"),
                   hl_format_weight(unit, cost.total).text, hl_format_weight(unit, cost.self).text);
        hit->subject = (HlSubject){HL_SUBJECT_NONE, 0};
        hit->detail = sheet->detail;
    }
}

void hl_sheet_get_focus(HlSheet *sheet, HlHit *hit)
{
    describe_row(sheet, sheet->cursor, hit);
    if (sheet->cursor >= sheet->contents.n_rows)
        return;
    HlCost cost = hl_sheet_get_row(sheet, sheet->cursor).cost;
    const HlSheetText *text = hl_sheet_write_row(sheet, sheet->cursor);
    const char *title = text->label->len ? sheet->contents.label_title : NULL;
    g_string_printf(sheet->speech, "%s %s\n%s\n", title ? title : "", text->label->str,
                    text->text->str);
    if (cost.total > 0 && sheet->contents.whole > 0)
        g_string_append_printf(sheet->speech, _("Total %s · Self %s"),
                               hl_format_share(cost.total, sheet->contents.whole).text,
                               hl_format_share(cost.self, sheet->contents.whole).text);
    title = text->note->len ? sheet->contents.note_title : NULL;
    g_string_append_printf(sheet->speech, "\n%s %s", title ? title : "", text->note->str);
    hit->detail = text->text->str;
    hit->speech = g_strdelimit(sheet->speech->str, "\t", ' ');
}
