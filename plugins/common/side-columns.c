/* See side-columns.h. */
#include "side-columns.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>
#include <math.h>

enum {
    METRIC_WIDTH = 124,
    SHARE_WIDTH = 45,
    GAP = 6,
    ROOM_FOR_CODE = 400,
};

void side_columns_clear(SideColumns *self)
{
    g_free(self->words);
}

static uint32_t count_fitting(const SideColumns *self)
{
    if (!self->metrics || self->metrics->count == 0)
        return 0;
    double room = hl_view_get_viewport(self->view)->width - ROOM_FOR_CODE;
    return (uint32_t)CLAMP(room / METRIC_WIDTH, 1, self->metrics->count - 1);
}

double side_columns_get_width(const SideColumns *self)
{
    return (double)self->n_shown * METRIC_WIDTH;
}

double side_columns_lay_out(SideColumns *self)
{
    self->n_shown = count_fitting(self);
    return side_columns_get_width(self);
}

bool side_columns_are_outdated(const SideColumns *self)
{
    return self->n_shown != count_fitting(self);
}

/* --- Words and numbers. They are those of the columns of a table. --- */

static bool is_time(const SideMetric *metric)
{
    return hl_snapshot_get_unit(metric->snapshot) == HL_UNIT_NANOSECONDS;
}

static char *name_ratio(const SideMetric *chosen, const SideMetric *other)
{
    return is_time(chosen) && !is_time(other)
               ? g_strdup(_("per second"))
               : g_strdup_printf(_("per %s"), side_metric_get_name(chosen));
}

/* Time counts in seconds, so that a ratio with it is a rate. */
static double get_operand(const SideMetric *metric, uint32_t item)
{
    return (double)metric->costs[item].total / (is_time(metric) ? 1e9 : 1);
}

/* Empty if the item has no weight in the chosen metric. */
static HlLabel format_ratio(const SideMetric *chosen, const SideMetric *other, uint32_t item)
{
    HlLabel label = {""};
    if (chosen->costs[item].total == 0)
        return label;
    double ratio = get_operand(other, item) / get_operand(chosen, item);
    if (ratio >= 1000 && ratio < 1e15)
        return hl_format_count(llround(ratio));
    g_snprintf(label.text, sizeof label.text, ratio < 0.1 || ratio >= 1000 ? "%.2g" : "%.2f",
               ratio);
    return label;
}

/* Makes `words` of `start` and a line for each other metric. */
static const char *describe(SideColumns *self, const char *start, uint32_t item)
{
    const SideMetric *chosen = self->metrics->metrics;
    GString *text = g_string_new(start);
    for (const SideMetric *other = chosen + 1; other < chosen + self->metrics->count; other++) {
        g_autofree char *ratio_name = name_ratio(chosen, other);
        HlLabel ratio = format_ratio(chosen, other, item);
        g_string_append_printf(
            text, "%s%s: %s", text->len > 0 ? "\n" : "", side_metric_get_name(other),
            hl_format_weight(hl_snapshot_get_unit(other->snapshot), other->costs[item].total).text);
        if (*ratio.text)
            g_string_append_printf(text, " · %s %s", ratio.text, ratio_name);
    }
    g_free(self->words);
    self->words = g_string_free(text, FALSE);
    return self->words;
}

/* --- Drawing --- */

static void draw_cells(const SideColumns *self, HlCanvas *canvas, double x, double y, uint32_t item)
{
    const SideMetric *chosen = self->metrics->metrics;
    for (uint32_t i = 0; i < self->n_shown; i++) {
        const SideMetric *other = chosen + 1 + i;
        HlRect share = {x + (double)i * METRIC_WIDTH + GAP, y + 1, SHARE_WIDTH,
                        HL_SHEET_ROW_HEIGHT - 2};
        HlRect ratio = {share.x + SHARE_WIDTH, y, METRIC_WIDTH - SHARE_WIDTH - 2 * GAP,
                        HL_SHEET_ROW_HEIGHT};
        hl_canvas_draw_heat(canvas, share, other->costs[item].total, other->whole);
        if (other->costs[item].total > 0)
            hl_canvas_draw_text(canvas, ratio, format_ratio(chosen, other, item).text,
                                HL_TEXT_TINY | HL_TEXT_RIGHT | HL_TEXT_SQUEEZED,
                                hl_canvas_get_color(canvas, HL_COLOR_TEXT));
    }
}

static void draw_dividers(const SideColumns *self, HlCanvas *canvas, HlRect area)
{
    for (uint32_t i = 0; self->n_shown > 0 && i <= self->n_shown; i++)
        hl_canvas_fill(canvas, (HlRect){area.x + (double)i * METRIC_WIDTH, area.y, 1, area.height},
                       0, hl_canvas_get_color(canvas, HL_COLOR_DIVIDER));
}

HlRect side_columns_draw(SideColumns *self, HlCanvas *canvas, HlRect area, uint32_t first,
                         uint32_t end)
{
    /* The header ends where the first row of all would start, if nothing were scrolled. */
    double scroll_y = hl_view_get_viewport(self->view)->scroll_y;
    self->header =
        (HlRect){area.x, 0, area.width, area.y + scroll_y - (double)first * HL_SHEET_ROW_HEIGHT};
    for (uint32_t row = first; self->n_shown > 0 && row < end; row++) {
        uint32_t item = self->get_item(self->data, row);
        if (item != HL_NONE)
            draw_cells(self, canvas, area.x, area.y + (double)(row - first) * HL_SHEET_ROW_HEIGHT,
                       item);
    }
    draw_dividers(self, canvas, area);
    return (HlRect){area.x + side_columns_get_width(self), area.y,
                    area.width - side_columns_get_width(self), area.height};
}

/* The metric's name stands above the titles of its two columns. */
static void draw_titles(const SideColumns *self, HlCanvas *canvas, uint32_t index)
{
    const SideMetric *chosen = self->metrics->metrics;
    const SideMetric *other = chosen + 1 + index;
    HlColor color = hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT);
    HlRect line = {self->header.x + (double)index * METRIC_WIDTH + GAP, 0, METRIC_WIDTH - 2 * GAP,
                   floor(self->header.height / 2)};
    g_autofree char *ratio_name = name_ratio(chosen, other);
    hl_canvas_draw_text(canvas, line, side_metric_get_name(other), HL_TEXT_TINY | HL_TEXT_BOLD,
                        color);
    line.y += line.height - 1;
    hl_canvas_draw_text(canvas, (HlRect){line.x, line.y, SHARE_WIDTH, line.height}, _("Total %"),
                        HL_TEXT_TINY | HL_TEXT_RIGHT, color);
    line.x += SHARE_WIDTH;
    line.width -= SHARE_WIDTH;
    hl_canvas_draw_text(canvas, line, ratio_name, HL_TEXT_TINY | HL_TEXT_RIGHT, color);
}

void side_columns_draw_sheet(SideColumns *self, HlSheet *sheet, HlCanvas *canvas,
                             const char *margin_title)
{
    self->header = (HlRect){0};
    hl_sheet_draw(sheet, canvas);
    if (self->header.height == 0)
        return;
    for (uint32_t i = 0; i < self->n_shown; i++)
        draw_titles(self, canvas, i);
    draw_dividers(self, canvas, self->header);
    HlRect rest = self->header;
    rest.x += side_columns_get_width(self) + GAP;
    rest.width -= side_columns_get_width(self) + GAP;
    if (margin_title)
        hl_canvas_draw_text(canvas, rest, margin_title, HL_TEXT_SMALL,
                            hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
}

/* --- Tooltips and speech --- */

/* HL_NONE unless the row has weight in some metric. */
static uint32_t find_item(const SideColumns *self, uint32_t row)
{
    uint32_t item =
        self->n_shown == 0 || row == HL_NONE ? HL_NONE : self->get_item(self->data, row);
    for (uint32_t i = 0; item != HL_NONE && i < self->metrics->count; i++) {
        if (self->metrics->metrics[i].costs[item].total > 0)
            return item;
    }
    return HL_NONE;
}

bool side_columns_hit_test(SideColumns *self, HlSheet *sheet, double x, double y, HlHit *hit)
{
    if (x < self->header.x || x >= self->header.x + side_columns_get_width(self))
        return false;
    uint32_t row = hl_sheet_find_row(sheet, y);
    uint32_t item = find_item(self, row);
    if (item == HL_NONE)
        return false;
    hl_sheet_hit_test(sheet, x, y, hit);
    hit->subject = (HlSubject){HL_SUBJECT_NONE, 0};
    hit->detail = describe(self, "", item);
    return true;
}

void side_columns_get_focus(SideColumns *self, HlSheet *sheet, HlHit *hit)
{
    hl_sheet_get_focus(sheet, hit);
    uint32_t item = hit->speech ? find_item(self, hl_sheet_get_cursor(sheet)) : HL_NONE;
    if (item != HL_NONE)
        hit->speech = describe(self, hit->speech, item);
}
