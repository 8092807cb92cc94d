/* See table-view.h. Only the rows in sight are asked for, so a table's length costs nothing. */
#include "view/table-view.h"

#include <glib/gi18n-lib.h>

enum {
    DIGIT_WIDTH = 8,
    BOLD_DIGIT_WIDTH = 10,
    DURATION_CHARS = 7, /* "99.9 ms", which may be longer than the largest */
    SHARE_WIDTH = 56,
    BAR_HEIGHT = 8,
    BAR_ROOM = 140,
    CHANGE_BAR_ROOM = 110,
    EXPANDER_WIDTH = 16,
    INDENT_WIDTH = 12,
    GROUP_WIDTH = 96,
    SPARK_HEIGHT = 15,
    SPARK_PITCH = 3,
};

/* --- Layout --- */

/* A column gets `least`, then its share of what is left, by `stretch`, up to `most`. */
typedef struct {
    double least;
    double most;
    double stretch;
} Need;

static double get_number_width(const HlTableView *self, uint32_t column)
{
    int64_t largest = self->largest[column];
    double real = hl_table_get_column(self->table, column)->part ? 9.999 : 999999;
    HlLabel widest = hl_table_format_in_column(
        self->table, column, (HlCell){.number = largest, .real = real}, self->largest);
    double title = (double)g_utf8_strlen(hl_table_get_column(self->table, column)->title, -1) + 2;
    HlColumnType type = hl_table_get_column(self->table, column)->type;
    bool has_unit =
        type == HL_COLUMN_DURATION || type == HL_COLUMN_AMOUNT || type == HL_COLUMN_BYTES;
    bool is_bold = hl_table_get_column(self->table, column)->part == HL_DIFFERENCE_CHANGE;
    return fmax((double)g_utf8_strlen(widest.text, -1) * (is_bold ? BOLD_DIGIT_WIDTH : DIGIT_WIDTH),
                fmax(has_unit ? DURATION_CHARS : 0, title) * DIGIT_WIDTH);
}

static bool has_bar(const HlColumn *column)
{
    return column->type == HL_COLUMN_WEIGHT || column->type == HL_COLUMN_DURATION;
}

/* A group's name runs on over the columns of the groups below it, so only the last needs room. */
static Need get_group_need(const HlTable *table, uint32_t column)
{
    do
        column++;
    while (column < table->columns->len && hl_table_get_column(table, column)->is_hidden);
    bool is_last = column == table->columns->len || has_bar(hl_table_get_column(table, column));
    return is_last ? (Need){180, G_MAXDOUBLE, 3} : (Need){GROUP_WIDTH, 2 * GROUP_WIDTH, 0.3};
}

static Need get_need(const HlTableView *self, uint32_t index)
{
    const HlColumn *column = hl_table_get_column(self->table, index);
    double chosen = GPOINTER_TO_INT(g_hash_table_lookup(self->chosen_widths, column->key));
    double width = 2 * HL_CELL_PADDING;
    if (column->is_hidden)
        return (Need){0, 0, 0};
    if (chosen > 0 && !hl_column_is_text(column) && column->type != HL_COLUMN_ACTIVITY)
        chosen = fmax(chosen, width + get_number_width(self, index) +
                                  (column->type == HL_COLUMN_WEIGHT ? SHARE_WIDTH : 0));
    if (chosen > 0)
        return (Need){chosen, chosen, 0};
    if ((self->table->tree_flags & HL_TREE_OF_GROUPS) && column->type == HL_COLUMN_TEXT)
        return get_group_need(self->table, index);
    if ((self->table->tree_flags & HL_TREE_OF_GROUPS) && column->type == HL_COLUMN_INTEGER)
        width += EXPANDER_WIDTH;
    if (column->part == HL_DIFFERENCE_SIGNIFICANT)
        return (Need){CHANGE_BAR_ROOM, 3 * CHANGE_BAR_ROOM, 1.5};
    if (column->room == HL_ROOM_WIDE)
        return (Need){220, G_MAXDOUBLE, 6};
    switch (column->type) {
    case HL_COLUMN_FUNCTION:
        return (Need){200, G_MAXDOUBLE, 2};
    case HL_COLUMN_FIELDS:
    case HL_COLUMN_EVENT_FIELDS:
        return (Need){160, G_MAXDOUBLE, 4};
    case HL_COLUMN_MARKER:
        return (Need){150, 340, 1};
    case HL_COLUMN_DURATION:
        width += get_number_width(self, index);
        return (Need){width, width + BAR_ROOM, 0.8};
    case HL_COLUMN_TEXT:
        return (Need){120, 260, 0.6};
    case HL_COLUMN_WEIGHT:
        width += get_number_width(self, index) + SHARE_WIDTH;
        return (Need){width, width + BAR_ROOM, 1.2};
    case HL_COLUMN_ACTIVITY:
        width += HL_ACTIVITY_BINS * SPARK_PITCH;
        return (Need){width, width, 0};
    default:
        width += get_number_width(self, index);
        return (Need){width, width, 0};
    }
}

/* The order in which columns go when room is short. The tooltip of a function names its module. */
typedef enum {
    RANK_SPARKLINE,
    RANK_MODULE,
    RANK_SPARE,
    RANK_CHANGE_BAR,
    RANK_NEEDED,
} Rank;

static Rank get_rank(const HlTable *table, uint32_t index)
{
    const HlColumn *column = hl_table_get_column(table, index);
    if (column->type == HL_COLUMN_ACTIVITY)
        return RANK_SPARKLINE;
    if (hl_table_get_column(table, 0)->type == HL_COLUMN_FUNCTION &&
        !(table->tree_flags & HL_TREE_OF_GROUPS) && g_str_equal(column->key, "module"))
        return RANK_MODULE;
    if (column->room == HL_ROOM_SPARE)
        return RANK_SPARE;
    return column->part == HL_DIFFERENCE_SIGNIFICANT ? RANK_CHANGE_BAR : RANK_NEEDED;
}

/* Deep rows would leave their column. So the rows in sight lose the indent that they share, and if
 * that is not enough, their steps shrink. */
static void lay_out_indents(HlTableView *self)
{
    uint32_t first = 0;
    uint32_t end = hl_table_view_get_visible(self, &first);
    uint32_t least = UINT32_MAX;
    HlOutlineRow deepest = {0};
    for (uint32_t row = first; row < end; row++) {
        HlOutlineRow place = hl_table_get_outline_row(self->table, row);
        least = MIN(least, place.indent);
        deepest = place.indent > deepest.indent ? place : deepest;
    }
    double room =
        deepest.indent > 0 ? g_array_index(self->spans, HlColumnSpan, deepest.column).width / 2 : 0;
    self->first_indent = MIN(least, (uint32_t)fmax(deepest.indent - room / INDENT_WIDTH, 0));
    self->indent_width = fmin(INDENT_WIDTH, room / MAX(deepest.indent - self->first_indent, 1));
}

void hl_table_view_lay_out(HlTableView *self)
{
    const HlTable *table = self->table;
    uint32_t count = table->columns->len;
    g_autofree Need *needs = g_new0(Need, count + 1);
    double spare = self->view->viewport.width;
    double stretch = 0;
    for (uint32_t i = 0; i < count; i++) {
        needs[i] = get_need(self, i);
        spare -= needs[i].least;
        stretch += needs[i].stretch;
    }
    bool has_times = hl_profile_get_duration(hl_snapshot_get_profile(table->snapshot)) > 0;
    for (Rank rank = RANK_SPARKLINE; rank < RANK_NEEDED; rank++) {
        for (uint32_t i = 0; i < count; i++) {
            if (get_rank(table, i) == rank &&
                (spare < 0 || (rank == RANK_SPARKLINE && !has_times))) {
                spare += needs[i].least;
                stretch -= needs[i].stretch;
                needs[i] = (Need){0, 0, 0};
            }
        }
    }

    /* What bounded columns cannot use goes to the others. */
    g_array_set_size(self->spans, count);
    HlColumnSpan *spans = (void *)self->spans->data;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            if ((needs[i].most == G_MAXDOUBLE) != (pass == 1))
                continue;
            double extra = needs[i].stretch > 0 ? fmax(spare, 0) * needs[i].stretch / stretch : 0;
            spans[i].width = floor(fmin(needs[i].least + extra, needs[i].most));
            spare -= spans[i].width - needs[i].least;
            stretch -= needs[i].stretch;
        }
    }
    self->overhang = fmax(-spare, 0);
    self->scroll_x = CLAMP(self->scroll_x, 0, self->overhang);
    for (uint32_t i = 0; i < count; i++)
        spans[i].x = i > 0 ? spans[i - 1].x + spans[i - 1].width : -round(self->scroll_x);
    lay_out_indents(self);
}

uint32_t hl_table_view_get_visible(const HlTableView *self, uint32_t *first)
{
    const HlViewport *viewport = &self->view->viewport;
    *first = (uint32_t)(viewport->scroll_y / HL_ROW_HEIGHT);
    return MIN((uint32_t)((viewport->scroll_y + viewport->height) / HL_ROW_HEIGHT),
               self->table->n_rows);
}

HlRect hl_table_view_get_row_rect(const HlTableView *self, uint32_t row)
{
    const HlViewport *viewport = &self->view->viewport;
    return (HlRect){0, (row + 1.0) * HL_ROW_HEIGHT - viewport->scroll_y, viewport->width,
                    HL_ROW_HEIGHT};
}

HlRect hl_table_view_get_expander_rect(const HlTableView *self, uint32_t row)
{
    HlOutlineRow place = hl_table_get_outline_row(self->table, row);
    HlRect rect = hl_table_view_get_row_rect(self, row);
    bool has_room = hl_table_is_tree(self->table) || (place.flags & HL_ROW_IS_HEADING);
    rect.width = has_room ? EXPANDER_WIDTH : 0;
    if (place.column < self->spans->len && !(place.flags & HL_ROW_IS_HEADING))
        rect.x = g_array_index(self->spans, HlColumnSpan, place.column).x +
                 round((place.indent - MIN(self->first_indent, place.indent)) * self->indent_width);
    rect.x += HL_CELL_PADDING - (has_room ? 4 : 0);
    return rect;
}

/* --- Cells --- */

typedef struct {
    const HlTableView *self;
    HlCanvas *canvas;
    HlRect rect; /* inside the padding */
    uint32_t column;
    bool selected;
    bool is_main; /* the column names the row */
    bool is_compared;
    HlDifference difference;
} Pen;

static HlColor color(const Pen *pen, HlColorRole role)
{
    return hl_canvas_get_color(pen->canvas, role);
}

static void advance(HlRect *rect, double distance)
{
    rect->x += distance;
    rect->width -= distance;
}

static HlRect centered(HlRect rect, double width, double height)
{
    return (HlRect){rect.x, rect.y + (rect.height - height) / 2, width, height};
}

static void draw_function(const Pen *pen, HlFunctionId id)
{
    bool is_match = hl_snapshot_is_match(hl_view_get_snapshot(pen->self->view), id);
    hl_canvas_draw_function(
        pen->canvas, pen->rect, hl_snapshot_get_function(pen->self->table->snapshot, id),
        (is_match ? HL_BOX_MATCH : 0) | (pen->selected ? HL_BOX_SELECTED : 0) |
            (pen->is_compared ? hl_box_style_for_difference(&pen->difference) : 0));
}

static void draw_marker(const Pen *pen, const HlMarker *marker)
{
    HlRect rect = pen->rect;
    hl_canvas_draw_swatch(pen->canvas, rect, marker->category);
    advance(&rect, HL_SWATCH_ROOM);
    hl_canvas_draw_text(pen->canvas, rect, marker->name,
                        pen->selected ? HL_TEXT_BOLD : HL_TEXT_NORMAL, color(pen, HL_COLOR_TEXT));
}

static void draw_number(const Pen *pen, HlCell cell)
{
    int64_t number = cell.number;
    const HlTable *table = pen->self->table;
    int64_t largest = pen->self->largest[pen->column];
    const HlColumn *column = hl_table_get_column(table, pen->column);
    HlTextStyle style = HL_TEXT_RIGHT | HL_TEXT_SQUEEZED;
    HlRect rest = pen->rect;
    HlRect part = rest;
    if (has_bar(column))
        part.width = fmin(rest.width, get_number_width(pen->self, pen->column));
    hl_canvas_draw_text(
        pen->canvas, part,
        hl_table_format_in_column(table, pen->column, cell, pen->self->largest).text, style,
        color(pen, number == 0 && cell.real == 0 ? HL_COLOR_SECONDARY_TEXT : HL_COLOR_TEXT));
    advance(&rest, part.width);
    if (column->type == HL_COLUMN_WEIGHT) {
        part = (HlRect){rest.x, rest.y, fmin(rest.width, SHARE_WIDTH), rest.height};
        hl_canvas_draw_text(
            pen->canvas, part,
            hl_format_share(number, hl_snapshot_get_total(hl_table_get_weigher(table, pen->column)))
                .text,
            style, color(pen, HL_COLOR_SECONDARY_TEXT));
        advance(&rest, SHARE_WIDTH);
    }
    advance(&rest, 10);
    if (number > 0 && rest.width > 10)
        hl_canvas_fill(pen->canvas,
                       centered(rest, rest.width * (double)number / (double)largest, BAR_HEIGHT), 2,
                       color(pen, pen->selected ? HL_COLOR_SELECTION : HL_COLOR_BAR));
}

/* From the middle to either side, over a band as wide as the noise. */
static void draw_change_bar(const Pen *pen)
{
    const HlDifference *difference = &pen->difference;
    double half = pen->rect.width / 2;
    uint32_t changes = pen->column - (HL_DIFFERENCE_SIGNIFICANT - HL_DIFFERENCE_CHANGE);
    double scale = half / (double)MAX(pen->self->largest[changes], 1);
    double noise = fmin((double)difference->noise * scale, half);
    double length = (double)(difference->after - difference->before) * scale;
    HlRect middle = {pen->rect.x + half, pen->rect.y, 1, pen->rect.height};
    HlRect band = centered(middle, 2 * noise, 2 * BAR_HEIGHT);
    HlRect bar = centered(middle, fabs(length), BAR_HEIGHT);
    band.x -= noise;
    bar.x += fmin(length, 0);
    hl_canvas_fill(pen->canvas, band, 2,
                   hl_color_mix(color(pen, HL_COLOR_GRID), color(pen, HL_COLOR_BAR), 0.12));
    hl_canvas_fill(pen->canvas, middle, 0, color(pen, HL_COLOR_BAR));
    hl_canvas_fill(pen->canvas, bar, 2,
                   difference->is_significant ? hl_canvas_get_change_color(pen->canvas, difference)
                                              : color(pen, HL_COLOR_BAR));
}

static void draw_difference(const Pen *pen, HlDifferencePart part, HlCell cell)
{
    bool is_real = pen->difference.is_significant;
    bool is_change = part == HL_DIFFERENCE_CHANGE || part == HL_DIFFERENCE_RELATIVE;
    if (part == HL_DIFFERENCE_SIGNIFICANT) {
        draw_change_bar(pen);
        return;
    }
    hl_canvas_draw_text(
        pen->canvas, pen->rect, hl_table_format_difference(pen->self->table, part, cell).text,
        HL_TEXT_RIGHT | HL_TEXT_SQUEEZED |
            (is_real && part == HL_DIFFERENCE_CHANGE ? HL_TEXT_BOLD : 0),
        is_change ? hl_canvas_get_change_color(pen->canvas, &pen->difference)
                  : color(pen, is_real && part != HL_DIFFERENCE_NOISE ? HL_COLOR_TEXT
                                                                      : HL_COLOR_SECONDARY_TEXT));
}

static void draw_sparkline(const Pen *pen, HlFunctionId function)
{
    const HlSparkline *line =
        g_hash_table_lookup(pen->self->activities, GUINT_TO_POINTER(function));
    if (!line)
        return;
    int64_t highest = 1;
    for (int i = 0; i < HL_ACTIVITY_BINS; i++)
        highest = MAX(highest, line->activity.bins[i]);
    double pitch = fmin(pen->rect.width / HL_ACTIVITY_BINS, 2 * SPARK_PITCH);
    double bottom = pen->rect.y + floor((pen->rect.height + SPARK_HEIGHT) / 2);
    HlColor ink = pen->selected
                      ? color(pen, HL_COLOR_SELECTION)
                      : hl_color_mix(color(pen, HL_COLOR_BAR), color(pen, HL_COLOR_TEXT), 0.15);
    for (int i = 0; i < HL_ACTIVITY_BINS; i++) {
        double height = ceil(SPARK_HEIGHT * (double)line->activity.bins[i] / (double)highest);
        hl_canvas_fill(pen->canvas,
                       (HlRect){pen->rect.x + i * pitch, bottom - height, pitch * 2 / 3, height}, 0,
                       ink);
    }
}

/* A path that is too long loses its first folders, so that its name shows. */
static char *fit_path(const Pen *pen, const char *text)
{
    enum {
        MOST_PARTS = 6
    };
    bool is_path = *text == '/' || *text == '\\' || g_pattern_match_simple("?:\\*", text);
    char *fitted = g_strdup(text);
    for (int count = MOST_PARTS;
         is_path && count > 0 &&
         hl_canvas_measure_text(pen->canvas, fitted, HL_TEXT_NORMAL) > pen->rect.width;
         count--) {
        const char *end = hl_path_get_last_parts(text, count);
        g_free(fitted);
        fitted = end > text + 1 ? g_strconcat("…", end - 1, NULL) : g_strdup(text);
    }
    return fitted;
}

static void draw_cell(const Pen *pen, HlCell cell)
{
    HlDifferencePart part = hl_table_get_column(pen->self->table, pen->column)->part;
    if (part && !cell.is_blank) {
        draw_difference(pen, part, cell);
        return;
    }
    switch (cell.is_blank ? HL_COLUMN_TEXT
                          : hl_table_get_column(pen->self->table, pen->column)->type) {
    case HL_COLUMN_TEXT:
    case HL_COLUMN_FIELDS:
    case HL_COLUMN_EVENT_FIELDS: {
        g_autofree char *text = hl_table_dup_text(pen->self->table, pen->column, cell);
        g_autofree char *fitted = fit_path(pen, text ? text : "");
        hl_canvas_draw_text(pen->canvas, pen->rect, fitted, HL_TEXT_NORMAL,
                            color(pen, pen->is_main ? HL_COLOR_TEXT : HL_COLOR_SECONDARY_TEXT));
        break;
    }
    case HL_COLUMN_MARKER:
        draw_marker(pen, hl_table_get_marker(pen->self->table, cell));
        break;
    case HL_COLUMN_FUNCTION:
        if (cell.number != HL_NONE && (!cell.text || *cell.text))
            draw_function(pen, (HlFunctionId)cell.number);
        else if (cell.text)
            hl_canvas_draw_text(pen->canvas, pen->rect, cell.text, HL_TEXT_NORMAL,
                                color(pen, HL_COLOR_SECONDARY_TEXT));
        break;
    case HL_COLUMN_ACTIVITY:
        draw_sparkline(pen, (HlFunctionId)cell.number);
        break;
    default:
        draw_number(pen, cell);
        break;
    }
}

/* --- Rows and the header --- */

static bool place_pen(Pen *pen, HlRect row, uint32_t column)
{
    HlColumnSpan span = g_array_index(pen->self->spans, HlColumnSpan, column);
    pen->column = column;
    pen->rect =
        (HlRect){span.x + HL_CELL_PADDING, row.y, span.width - 2 * HL_CELL_PADDING, row.height};
    return pen->rect.width > 0;
}

static void draw_expander(const Pen *pen, HlRect rect, bool is_open)
{
    cairo_t *cr = hl_canvas_get_cairo(pen->canvas);
    double x = rect.x + rect.width / 2;
    double y = rect.y + rect.height / 2;
    cairo_move_to(cr, x - (is_open ? 4 : 2), y - (is_open ? 2 : 4));
    cairo_line_to(cr, x + (is_open ? 0 : 2), y + (is_open ? 2 : 0));
    cairo_line_to(cr, x + (is_open ? 4 : -2), y + (is_open ? -2 : 4));
    hl_canvas_set_color(pen->canvas, color(pen, HL_COLOR_SECONDARY_TEXT));
    cairo_set_line_width(cr, 1.5);
    cairo_stroke(cr);
}

/* The name takes the room of the blank cells after it, and hidden ids follow it. */
static void draw_group(Pen *pen, uint32_t row, HlCell cell)
{
    const HlTable *table = pen->self->table;
    g_autoptr(GString) ids = g_string_new(NULL);
    for (uint32_t column = pen->column + 1; column < table->columns->len; column++) {
        HlCell next = hl_table_get_cell(table, row, column);
        if (!next.is_blank && !hl_table_get_column(table, column)->is_hidden)
            break;
        if (!next.is_blank && next.number >= 0)
            g_string_append_printf(ids, "  %" G_GINT64_FORMAT, next.number);
        pen->rect.width += g_array_index(pen->self->spans, HlColumnSpan, column).width;
    }
    if (ids->len == 0 || !cell.text) {
        draw_cell(pen, cell);
        return;
    }
    HlRect rect = pen->rect;
    rect.width -= hl_canvas_measure_text(pen->canvas, ids->str, HL_TEXT_SMALL);
    advance(&pen->rect, hl_canvas_draw_text(pen->canvas, rect, cell.text, HL_TEXT_NORMAL,
                                            color(pen, HL_COLOR_TEXT)));
    hl_canvas_draw_text(pen->canvas, pen->rect, ids->str, HL_TEXT_SMALL | HL_TEXT_WHOLE,
                        color(pen, HL_COLOR_SECONDARY_TEXT));
}

static void draw_row(Pen *pen, uint32_t row)
{
    const HlTableView *self = pen->self;
    HlOutlineRow place = hl_table_get_outline_row(self->table, row);
    HlRect expander = hl_table_view_get_expander_rect(self, row);
    HlRect rect = hl_table_view_get_row_rect(self, row);
    pen->selected = row == self->cursor;
    pen->is_compared = hl_table_get_difference(self->table, row, &pen->difference);
    if (pen->selected)
        hl_canvas_fill(pen->canvas, rect, 0, color(pen, HL_COLOR_SELECTED_ROW));
    else if (place.flags & HL_ROW_IS_HEADING)
        hl_canvas_fill(pen->canvas, rect, 0, color(pen, HL_COLOR_BAND));
    else
        hl_canvas_fill(pen->canvas, (HlRect){0, rect.y + rect.height - 1, rect.width, 1}, 0,
                       color(pen, HL_COLOR_GRID));
    if (pen->selected && self->view->viewport.focused)
        hl_canvas_outline(pen->canvas, rect, 0, color(pen, HL_COLOR_SELECTION));
    if (place.flags & HL_ROW_HAS_CHILDREN)
        draw_expander(pen, expander, place.flags & HL_ROW_IS_OPEN);
    if (place.flags & HL_ROW_IS_HEADING) {
        advance(&rect, expander.x + expander.width);
        hl_canvas_draw_text(pen->canvas, rect, hl_table_get_section_title(place.table, place.row),
                            HL_TEXT_SMALL | HL_TEXT_BOLD, color(pen, HL_COLOR_TEXT));
        return;
    }
    for (uint32_t column = 0; column < self->spans->len; column++) {
        if (!place_pen(pen, rect, column))
            continue;
        pen->is_main = column == place.column;
        if (pen->is_main)
            advance(&pen->rect, expander.x + expander.width - pen->rect.x);
        HlCell cell = hl_table_get_shown_cell(self->table, row, column);
        if (pen->is_main && place.chain)
            hl_canvas_draw_chain(pen->canvas, pen->rect, self->table->snapshot,
                                 place.chain->functions, 0, NULL);
        else if (pen->is_main && (self->table->tree_flags & HL_TREE_OF_GROUPS) &&
                 hl_column_is_text(hl_table_get_column(self->table, column)))
            draw_group(pen, row, cell);
        else
            draw_cell(pen, cell);
    }
}

static void draw_title(const Pen *pen)
{
    const HlTable *table = pen->self->table;
    const HlColumn *column = hl_table_get_column(table, pen->column);
    bool is_sorted = table->sort_column == pen->column;
    bool is_number = !hl_column_is_text(column) && column->type != HL_COLUMN_ACTIVITY;
    HlTextStyle style =
        HL_TEXT_SMALL | (is_sorted ? HL_TEXT_BOLD : 0) | (is_number ? HL_TEXT_RIGHT : 0);
    HlRect rect = pen->rect;
    if (column->part == HL_DIFFERENCE_SIGNIFICANT && !is_sorted) {
        hl_canvas_draw_text(pen->canvas, rect, _("Less · More"), HL_TEXT_SMALL | HL_TEXT_CENTERED,
                            color(pen, HL_COLOR_SECONDARY_TEXT));
        return;
    }
    if (column->type == HL_COLUMN_FUNCTION || column->type == HL_COLUMN_MARKER)
        advance(&rect, HL_SWATCH_ROOM);
    if (has_bar(column))
        rect.width = fmin(rect.width, get_number_width(pen->self, pen->column));
    double width =
        hl_canvas_draw_text(pen->canvas, rect, column->title, style,
                            color(pen, is_sorted ? HL_COLOR_TEXT : HL_COLOR_SECONDARY_TEXT));
    if (!is_sorted)
        return;
    cairo_t *cr = hl_canvas_get_cairo(pen->canvas);
    double tip = hl_column_sorts_ascending(column) == table->sort_reversed ? 3.5 : -3.5;
    cairo_move_to(cr, rect.x + (is_number ? rect.width : width) + 5,
                  rect.y + (rect.height - tip) / 2 + 0.5);
    cairo_rel_line_to(cr, 3.5, tip);
    cairo_rel_line_to(cr, 3.5, -tip);
    cairo_set_line_width(cr, 1.5);
    cairo_stroke(cr);
}

void hl_table_view_draw(void *state, HlCanvas *canvas)
{
    const HlTableView *self = state;
    if (!self->table)
        return;
    if (self->boxes) {
        hl_table_flames_draw(self, canvas);
        return;
    }
    Pen pen = {.self = self, .canvas = canvas};
    uint32_t first = 0;
    uint32_t end = hl_table_view_get_visible(self, &first);
    for (uint32_t row = first; row < end; row++)
        draw_row(&pen, row);

    HlRect header = {0, 0, self->view->viewport.width, HL_ROW_HEIGHT};
    hl_canvas_fill(canvas, header, 0, color(&pen, HL_COLOR_VIEW));
    hl_canvas_fill(canvas, (HlRect){0, HL_ROW_HEIGHT - 1, header.width, 1}, 0,
                   color(&pen, HL_COLOR_DIVIDER));
    for (uint32_t column = 0; column < self->spans->len; column++) {
        if (place_pen(&pen, header, column))
            draw_title(&pen);
    }
    if (self->overhang > 0) {
        double scale = header.width / (header.width + self->overhang);
        hl_canvas_fill(canvas,
                       (HlRect){self->scroll_x * scale, self->view->viewport.height - 7,
                                header.width * scale, 5},
                       2.5, color(&pen, HL_COLOR_BAR));
    }
}
