/* Draws a sheet. Only the rows and the columns in sight are shaped. */
#include "model/format-private.h"
#include "view/sheet-private.h"

#include <glib/gi18n-lib.h>

enum {
    EDGE = 5,
    SHARE_WIDTH = 48,
    GAP = 8,
    NOTES_FROM_COLUMN = 38,
    WIDTH_FOR_SELF = 420, /* a narrower view shows only the total */
    MOST_TICKS = 200,
    MAX_RUN = 64, /* characters that are shaped together */
};

#define CODE_STYLE (HL_TEXT_MONO | HL_TEXT_SMALL)

typedef struct {
    HlSheet *sheet;
    HlCanvas *canvas;
    double self_x; /* each is equal to the next if that column is left out */
    double total_x;
    double margin_x;
    double label_x;
    double note_x;
    double right;
} Pen;

static HlColor color(const Pen *pen, HlColorRole role)
{
    return hl_canvas_get_color(pen->canvas, role);
}

static Pen lay_out(HlSheet *sheet, HlCanvas *canvas)
{
    const HlSheetContents *contents = &sheet->contents;
    double width = sheet->view->viewport.width;
    Pen pen = {sheet, canvas, EDGE, .right = width - HL_SHEET_TICKS};
    sheet->char_width = hl_canvas_measure_text(canvas, "0000000000000000", CODE_STYLE) / 16;
    pen.total_x = pen.self_x + (contents->whole > 0 && width >= WIDTH_FOR_SELF ? SHARE_WIDTH : 0);
    pen.margin_x = pen.total_x + (contents->whole > 0 ? SHARE_WIDTH : 0);
    pen.label_x = pen.margin_x + contents->margin_width;
    sheet->text_x = round(pen.label_x + contents->label_chars * sheet->char_width + 1.5 * GAP);
    pen.note_x = sheet->text_x + CLAMP(pen.right - 200 - sheet->text_x,
                                       NOTES_FROM_COLUMN * sheet->char_width,
                                       1.5 * NOTES_FROM_COLUMN * sheet->char_width);
    sheet->text_width = fmax(pen.right - sheet->text_x, 1);
    return pen;
}

static bool is_alone(const HlSheetText *text, guint glyph)
{
    unsigned char first = text->text->str[hl_sheet_text_get_offset(text, glyph)];
    return first <= ' ' || first >= 0x80;
}

/* Words of one colour are drawn whole, since they come again. Any other character might not be as
 * wide as its columns, so it is placed by itself. */
static void draw_text(const Pen *pen, const HlSheetText *text, double y, bool is_dim)
{
    const HlSheet *sheet = pen->sheet;
    const HlGlyph *glyphs = (const void *)text->glyphs->data;
    guint first = hl_sheet_text_find_column(text, (uint32_t)(sheet->scroll_x / sheet->char_width));
    for (guint end; first < text->glyphs->len; first = end) {
        double x = sheet->text_x - sheet->scroll_x + glyphs[first].column * sheet->char_width;
        if (x >= pen->right)
            break;
        end = first + 1;
        while (end < MIN(text->glyphs->len, first + MAX_RUN) && !is_alone(text, first) &&
               !is_alone(text, end) && glyphs[end].color == glyphs[first].color)
            end++;
        g_autofree char *run =
            g_strndup(text->text->str + glyphs[first].offset,
                      hl_sheet_text_get_offset(text, end) - glyphs[first].offset);
        if (!g_ascii_isspace(*run))
            hl_canvas_draw_text(pen->canvas, (HlRect){x, y, G_MAXINT, HL_SHEET_ROW_HEIGHT}, run,
                                CODE_STYLE,
                                color(pen, is_dim ? HL_COLOR_COMMENT : glyphs[first].color));
    }
}

static bool is_touched(const HlSheet *sheet, uint32_t row)
{
    return g_array_binary_search(sheet->touched_rows, &row, hl_compare_ids, NULL);
}

static void draw_background(const Pen *pen, uint32_t index, const HlSheetRow *row, HlRect rect)
{
    const HlSheet *sheet = pen->sheet;
    HlColor selected = color(pen, HL_COLOR_SELECTED_ROW);
    bool is_marked = hl_analysis_is_spot_marked(sheet->view->analysis, &row->spot);
    if (is_touched(sheet, index))
        hl_canvas_fill(pen->canvas, rect, 0, selected);
    else if (is_marked)
        hl_canvas_fill(pen->canvas, rect, 0,
                       hl_color_mix(color(pen, HL_COLOR_VIEW),
                                    hl_canvas_get_tint(pen->canvas, HL_CATEGORY_SPOT_MARK), 0.45));
    else if (row->flags & HL_SHEET_HEADING)
        hl_canvas_fill(pen->canvas, rect, 0, color(pen, HL_COLOR_BAND));
    if (is_marked || index == sheet->cursor)
        hl_canvas_fill(pen->canvas, (HlRect){0, rect.y, 3, rect.height}, 0,
                       is_marked ? hl_canvas_get_solid(pen->canvas, HL_CATEGORY_SPOT_MARK)
                                 : color(pen, HL_COLOR_SELECTION));
    if (index == sheet->cursor && sheet->view->viewport.focused)
        hl_canvas_outline(pen->canvas, rect, 0, color(pen, HL_COLOR_SELECTION));
}

static void draw_shares(const Pen *pen, const HlSheetRow *row, double y)
{
    int64_t whole = pen->sheet->contents.whole;
    HlRect cell = {pen->total_x, y + 1, SHARE_WIDTH - 3, HL_SHEET_ROW_HEIGHT - 2};
    if (row->flags & (HL_SHEET_HEADING | HL_SHEET_DETAIL) && row->cost.total > 0 && whole > 0) {
        cell.width -= 4;
        hl_canvas_draw_text(pen->canvas, cell, hl_format_percent(row->cost.total, whole).text,
                            HL_TEXT_TINY | HL_TEXT_RIGHT | HL_TEXT_SQUEEZED |
                                (row->flags & HL_SHEET_HEADING ? HL_TEXT_BOLD : 0),
                            color(pen, HL_COLOR_SECONDARY_TEXT));
        return;
    }
    hl_canvas_draw_heat(pen->canvas, cell, row->cost.total, whole);
    cell.x = pen->self_x;
    if (pen->self_x < pen->total_x)
        hl_canvas_draw_heat(pen->canvas, cell, row->cost.self, whole);
}

static void draw_row(const Pen *pen, uint32_t index, double y)
{
    HlSheet *sheet = pen->sheet;
    HlSheetRow row = hl_sheet_get_row(sheet, index);
    const HlSheetText *text = hl_sheet_write_row(sheet, index);
    bool is_heading = row.flags & HL_SHEET_HEADING;
    draw_background(pen, index, &row, (HlRect){0, y, pen->right, HL_SHEET_ROW_HEIGHT});
    draw_shares(pen, &row, y);
    hl_canvas_draw_text(
        pen->canvas,
        (HlRect){pen->label_x, y, sheet->text_x - GAP - pen->label_x, HL_SHEET_ROW_HEIGHT},
        text->label->str, CODE_STYLE | HL_TEXT_RIGHT | (is_heading ? HL_TEXT_BOLD : 0),
        color(pen, is_heading || index == sheet->cursor ? HL_COLOR_TEXT : HL_COLOR_COMMENT));

    hl_canvas_push_clip(pen->canvas,
                        (HlRect){sheet->text_x, y, sheet->text_width, HL_SHEET_ROW_HEIGHT});
    double left = sheet->text_x - sheet->scroll_x;
    uint32_t first = 0;
    uint32_t end = MIN(hl_sheet_get_selected_columns(sheet, index, &first), text->columns + 1);
    if (first < end)
        hl_canvas_fill(
            pen->canvas,
            (HlRect){left + first * sheet->char_width, y, (end - first) * sheet->char_width,
                     HL_SHEET_ROW_HEIGHT},
            0, hl_color_mix(color(pen, HL_COLOR_VIEW), color(pen, HL_COLOR_SELECTION), 0.3));
    draw_text(pen, text, y, row.flags & HL_SHEET_DIM);
    double x = left + (text->columns + 2) * sheet->char_width;
    x = sheet->contents.note_title ? fmax(x, pen->note_x - sheet->scroll_x) : x;
    if (text->note->len > 0)
        hl_canvas_draw_text(pen->canvas, (HlRect){x, y, pen->right - x - 2, HL_SHEET_ROW_HEIGHT},
                            text->note->str, HL_TEXT_TINY, color(pen, HL_COLOR_SECONDARY_TEXT));
    hl_canvas_pop_clip(pen->canvas);
}

static void draw_header(const Pen *pen)
{
    const HlSheet *sheet = pen->sheet;
    const HlSheetContents *contents = &sheet->contents;
    double note_x =
        contents->note_title ? fmax(pen->note_x - sheet->scroll_x, sheet->text_x) : pen->right;
    const struct {
        const char *title;
        double left;
        double right;
        HlTextStyle style;
    } titles[] = {
        {_("Self %"), pen->self_x - EDGE, pen->total_x - 3, HL_TEXT_RIGHT},
        {_("Total %"), pen->total_x - 3, pen->margin_x - 3, HL_TEXT_RIGHT},
        {contents->margin_title, pen->margin_x + EDGE, pen->label_x},
        {contents->label_title, contents->margin_title ? pen->label_x : pen->margin_x,
         sheet->text_x - GAP, HL_TEXT_RIGHT},
        {contents->text_title, sheet->text_x, fmin(note_x, pen->right)},
        {contents->note_title, note_x, pen->right},
    };
    double width = sheet->view->viewport.width;
    hl_canvas_fill(pen->canvas, (HlRect){0, 0, width, HL_SHEET_HEADER}, 0,
                   color(pen, HL_COLOR_VIEW));
    hl_canvas_fill(pen->canvas, (HlRect){0, HL_SHEET_HEADER - 1, width, 1}, 0,
                   color(pen, HL_COLOR_DIVIDER));
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        if (titles[i].title)
            hl_canvas_draw_text(
                pen->canvas,
                (HlRect){titles[i].left, 0, titles[i].right - titles[i].left, HL_SHEET_HEADER},
                titles[i].title, HL_TEXT_SMALL | titles[i].style,
                color(pen, HL_COLOR_SECONDARY_TEXT));
    }
}

static void draw_tick(const Pen *pen, uint32_t row, double length, HlColor ink)
{
    double room = pen->sheet->view->viewport.height - HL_SHEET_HEADER;
    double pitch = fmin(room / (pen->sheet->contents.n_rows + 1.0), HL_SHEET_ROW_HEIGHT);
    hl_canvas_fill(pen->canvas,
                   (HlRect){pen->right + HL_SHEET_TICKS - length,
                            HL_SHEET_HEADER + (row + 0.5) * pitch - 1, length, 2},
                   0, ink);
}

static void draw_ticks(const Pen *pen)
{
    const HlSheet *sheet = pen->sheet;
    hl_canvas_fill(
        pen->canvas,
        (HlRect){pen->right, HL_SHEET_HEADER, HL_SHEET_TICKS, sheet->view->viewport.height}, 0,
        color(pen, HL_COLOR_BAND));
    for (guint i = MIN(sheet->hot_rows->len, MOST_TICKS); i-- > 0;) {
        uint32_t row = g_array_index(sheet->hot_rows, uint32_t, i);
        double share =
            (double)hl_sheet_get_row(sheet, row).cost.total / (double)sheet->contents.whole;
        double heat = fmin(sqrt(share * 5), 1);
        draw_tick(
            pen, row, 4 + heat * (HL_SHEET_TICKS - 4),
            hl_color_mix(color(pen, HL_COLOR_BAND), color(pen, HL_COLOR_HOT), 0.35 + 0.65 * heat));
    }
    if (sheet->touched_rows->len > 0)
        draw_tick(pen, g_array_index(sheet->touched_rows, uint32_t, 0), HL_SHEET_TICKS,
                  color(pen, HL_COLOR_SELECTION));
}

void hl_sheet_draw(HlSheet *sheet, HlCanvas *canvas)
{
    if (sheet->contents.n_rows == 0)
        return;
    const HlViewport *viewport = &sheet->view->viewport;
    Pen pen = lay_out(sheet, canvas);
    uint32_t first = (uint32_t)(viewport->scroll_y / HL_SHEET_ROW_HEIGHT);
    uint32_t end = MIN((uint32_t)((viewport->scroll_y + viewport->height) / HL_SHEET_ROW_HEIGHT),
                       sheet->contents.n_rows);
    double top = HL_SHEET_HEADER + (double)first * HL_SHEET_ROW_HEIGHT - viewport->scroll_y;
    for (uint32_t row = first; row < end; row++)
        draw_row(&pen, row, top + (row - first) * HL_SHEET_ROW_HEIGHT);
    if (sheet->source.draw_margin && first < end) {
        HlRect area = {pen.margin_x, top, sheet->contents.margin_width,
                       (double)(end - first) * HL_SHEET_ROW_HEIGHT};
        hl_canvas_push_clip(canvas, area);
        sheet->source.draw_margin(sheet->data, canvas, area, first, end);
        hl_canvas_pop_clip(canvas);
    }
    draw_ticks(&pen);
    draw_header(&pen);
}
