/* Writes tables as the sheets of an .xlsx workbook. Text is always written as a string, so it is
 * never a formula. Times are in milliseconds, and a weight has its share beside it, with heat. */
#define _POSIX_C_SOURCE 200809L /* for uselocale() */
#include "report-private.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <math.h>
#include <xlsxwriter.h>

enum {
    MAX_CELL_CHARACTERS = 16000, /* the format allows 32,767 units of UTF-16 */
    NUMBER_WIDTH = 12,
    MAX_TEXT_WIDTH = 70,
    ABOUT_WIDTH = 140,
    HEAT_COLOR = 0xffa348,
};

#define LARGEST_EXACT_NUMBER 1e15 /* a spreadsheet keeps 15 digits */

typedef struct {
    lxw_workbook *book;
    lxw_format *heading;
    lxw_format *whole;
    lxw_format *decimal;
    lxw_format *share;
    lxw_format *code;
    lxw_format *prose;
    lxw_error error; /* the first */
} Workbook;

/* A column of the sheet, and the one of the grids that it is from. */
typedef struct {
    const HlGridColumn *source;
    bool is_share;
    glong width;
} Column;

static void check(Workbook *self, lxw_error error)
{
    self->error = self->error ? self->error : error;
}

static lxw_format *add_number_format(Workbook *self, const char *pattern)
{
    lxw_format *format = workbook_add_format(self->book);
    format_set_num_format(format, pattern);
    return format;
}

/* Returns its length. */
static glong write_text(Workbook *self, lxw_worksheet *sheet, lxw_row_t row, guint column,
                        const char *text, lxw_format *format)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) cell = g_string_new(valid);
    glong length = g_utf8_strlen(valid, -1);
    if (length > MAX_CELL_CHARACTERS)
        g_string_append(
            g_string_truncate(cell, g_utf8_offset_to_pointer(valid, MAX_CELL_CHARACTERS) - valid),
            "…");
    g_string_replace(cell, "\xef\xbf\xbe", "\ufffd", 0); /* two characters that XML forbids */
    g_string_replace(cell, "\xef\xbf\xbf", "\ufffd", 0);
    if (length > 0)
        check(self, worksheet_write_string(sheet, row, (lxw_col_t)column, cell->str, format));
    return length;
}

static bool has_unit(const HlGridColumn *column, HlUnit unit)
{
    if (column->type == HL_COLUMN_WEIGHT || column->type == HL_COLUMN_AMOUNT)
        return column->unit == unit;
    if (column->type == HL_COLUMN_TIME || column->type == HL_COLUMN_DURATION)
        return unit == HL_UNIT_NANOSECONDS;
    return column->type == HL_COLUMN_BYTES && unit == HL_UNIT_BYTES;
}

static char *dup_title(const Column *column)
{
    const char *unit = column->is_share                                ? "%"
                       : has_unit(column->source, HL_UNIT_NANOSECONDS) ? "ms"
                       : has_unit(column->source, HL_UNIT_BYTES)       ? "B"
                                                                       : NULL;
    return unit ? g_strdup_printf("%s (%s)", column->source->title, unit)
                : g_strdup(column->source->title);
}

static void write_cell(Workbook *self, lxw_worksheet *sheet, lxw_row_t row, guint index,
                       Column *column, const HlGridCell *cell)
{
    const HlGridColumn *source = column->source;
    bool is_id = source->type == HL_COLUMN_INTEGER || source->type == HL_COLUMN_UNSIGNED;
    bool is_scaled = has_unit(source, HL_UNIT_NANOSECONDS) || has_unit(source, HL_UNIT_MILLIONTHS);
    if (source->is_text || (is_id && fabs(cell->number) >= LARGEST_EXACT_NUMBER)) {
        const char *text = cell->text && (source->type != HL_COLUMN_FUNCTION || !cell->shown)
                               ? cell->text
                               : cell->shown;
        glong length = write_text(self, sheet, row, index, text ? text : "",
                                  g_str_equal(source->key, "text") ? self->code : NULL);
        column->width = MAX(column->width, length);
    } else if (!isfinite(cell->number) || (column->is_share && source->whole == 0)) {
        return;
    } else if (source->type == HL_COLUMN_BOOLEAN) {
        check(self, worksheet_write_boolean(sheet, row, (lxw_col_t)index, cell->number != 0, NULL));
    } else {
        double divisor = column->is_share ? (double)source->whole : is_scaled ? 1e6 : 1;
        lxw_format *format = column->is_share || g_str_equal(source->key, "relative") ? self->share
                             : is_scaled || source->type == HL_COLUMN_REAL ? self->decimal
                             : is_id                                       ? NULL
                                                                           : self->whole;
        check(self,
              worksheet_write_number(sheet, row, (lxw_col_t)index, cell->number / divisor, format));
    }
}

static GArray *list_columns(const ReportPart *part, const HlGridColumn *function,
                            const HlGridColumn *depth)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(Column));
    if (part->function)
        g_array_append_vals(columns, &(Column){function}, 1);
    if (part->grid->is_tree)
        g_array_append_vals(columns, &(Column){depth}, 1);
    for (uint32_t i = 0; i < part->grid->n_columns; i++) {
        const HlGridColumn *source = &part->grid->columns[i];
        if (!source->is_omitted)
            g_array_append_vals(columns, &(Column){source}, 1);
        if (!source->is_omitted && source->type == HL_COLUMN_WEIGHT)
            g_array_append_vals(columns, &(Column){source, true}, 1);
    }
    return columns;
}

/* A name that the format refuses gives way to its own numbering. */
static lxw_worksheet *add_sheet(Workbook *self, const char *title)
{
    bool is_allowed = workbook_validate_sheet_name(self->book, title) == LXW_NO_ERROR;
    lxw_worksheet *sheet = workbook_add_worksheet(self->book, is_allowed && *title ? title : NULL);
    check(self, sheet ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    return sheet;
}

static void finish_sheet(Workbook *self, lxw_worksheet *sheet, const GArray *columns,
                         lxw_row_t last_row)
{
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = &g_array_index(columns, Column, i);
        lxw_conditional_format heat = {.type = LXW_CONDITIONAL_2_COLOR_SCALE,
                                       .min_rule_type = LXW_CONDITIONAL_RULE_TYPE_NUMBER,
                                       .min_color = LXW_COLOR_WHITE,
                                       .max_color = HEAT_COLOR};
        worksheet_set_column(sheet, (lxw_col_t)i, (lxw_col_t)i,
                             (double)CLAMP(column->width + 4, NUMBER_WIDTH, MAX_TEXT_WIDTH), NULL);
        if (column->is_share && last_row > 0)
            check(self, worksheet_conditional_format_range(sheet, 1, (lxw_col_t)i, last_row,
                                                           (lxw_col_t)i, &heat));
    }
    worksheet_freeze_panes(sheet, 1, 0);
    if (columns->len > 0)
        check(self, worksheet_autofilter(sheet, 0, 0, last_row, (lxw_col_t)(columns->len - 1)));
}

static void write_sheet(Workbook *self, const ReportPart *const *parts, guint n_parts)
{
    const HlGridColumn function = {"", _("Function"), HL_COLUMN_TEXT, true};
    const HlGridColumn depth = {"", _("Depth"), HL_COLUMN_INTEGER};
    g_autoptr(GArray) columns = list_columns(parts[0], &function, &depth);
    lxw_worksheet *sheet = add_sheet(self, parts[0]->title);
    if (!sheet)
        return;
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        g_autofree char *title = dup_title(column);
        column->width = write_text(self, sheet, 0, i, title, self->heading);
    }
    lxw_row_t last_row = 0;
    for (const ReportPart *const *part = parts; part < parts + n_parts; part++) {
        const HlGrid *grid = (*part)->grid;
        for (uint32_t row = 0; row < grid->n_rows && !self->error; row++) {
            HlGridCell own = {.text = (*part)->function, .number = grid->rows[row].depth};
            last_row++;
            for (guint i = 0; i < columns->len; i++) {
                Column *column = &g_array_index(columns, Column, i);
                uint32_t found = hl_grid_find_column(grid, column->source->key);
                if (column->source == &function || column->source == &depth)
                    write_cell(self, sheet, last_row, i, column, &own);
                else if (found != HL_NONE)
                    write_cell(self, sheet, last_row, i, column,
                               hl_grid_get_cell(grid, row, found));
            }
        }
    }
    finish_sheet(self, sheet, columns, last_row);
}

static void write_about(Workbook *self, const GPtrArray *texts)
{
    lxw_worksheet *sheet = add_sheet(self, _("About"));
    if (sheet)
        worksheet_set_column(sheet, 0, 0, ABOUT_WIDTH, NULL);
    for (guint i = 0, row = 0; sheet && i < texts->len; i++) {
        g_auto(GStrv) lines = g_strsplit(texts->pdata[i], "\n", -1);
        for (char **line = lines; *line; line++)
            write_text(self, sheet, row++, 0, *line, i ? self->prose : self->heading);
    }
}

static lxw_error write_file(const char *path, const char *folder, const GPtrArray *about,
                            const GPtrArray *parts)
{
    Workbook self = {workbook_new_opt(path, &(lxw_workbook_options){.tmpdir = (char *)folder})};
    if (!self.book)
        return LXW_ERROR_MEMORY_MALLOC_FAILED;
    self.whole = add_number_format(&self, "#,##0");
    self.decimal = add_number_format(&self, "#,##0.000");
    self.share = add_number_format(&self, "0.0%");
    self.heading = workbook_add_format(self.book);
    format_set_bold(self.heading);
    format_set_bottom(self.heading, LXW_BORDER_THIN);
    self.code = workbook_add_format(self.book);
    format_set_font_name(self.code, "Courier New");
    self.prose = workbook_add_format(self.book);
    format_set_text_wrap(self.prose);
    format_set_align(self.prose, LXW_ALIGN_VERTICAL_TOP);
    if (about)
        write_about(&self, about);
    const ReportPart *const *all = (const ReportPart *const *)parts->pdata;
    for (guint first = 0, end = 0; first < parts->len; first = end) {
        while (end < parts->len && g_str_equal(all[end]->id, all[first]->id))
            end++;
        write_sheet(&self, all + first, end - first);
    }
    check(&self, workbook_close(self.book));
    return self.error;
}

/* libxlsxwriter prints numbers with the locale's decimal mark. */
static lxw_error write_file_with_points(const char *path, const char *folder,
                                        const GPtrArray *about, const GPtrArray *parts)
{
#ifdef G_OS_WIN32
    g_autofree char *before = g_strdup(setlocale(LC_NUMERIC, NULL));
    int mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    setlocale(LC_NUMERIC, "C");
    lxw_error result = write_file(path, folder, about, parts);
    setlocale(LC_NUMERIC, before);
    _configthreadlocale(mode);
#else
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", duplocale(LC_GLOBAL_LOCALE));
    locale_t before = uselocale(plain);
    lxw_error result = write_file(path, folder, about, parts);
    uselocale(before);
    freelocale(plain);
#endif
    return result;
}

/* The library writes only to a file, which therefore lies in a folder that nobody else may read. */
bool report_write_workbook(const GPtrArray *about, const GPtrArray *parts, GOutputStream *stream,
                           GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        if (((const ReportPart *)parts->pdata[i])->grid->n_rows >= LXW_ROW_MAX) {
            g_set_error_literal(
                error, HL_ERROR, HL_ERROR_LIMIT,
                _("The table has more rows than the 1,048,575 that fit in a sheet."));
            return false;
        }
    }
    g_autofree char *folder = g_dir_make_tmp("hotloupe-XXXXXX", error);
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "book.xlsx", NULL);
    lxw_error result = write_file_with_points(path, folder, about, parts);
    if (result != LXW_NO_ERROR)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("The workbook could not be made: %s"),
                    lxw_strerror(result));
    g_autofree char *content = NULL;
    gsize size = 0;
    bool is_made = result == LXW_NO_ERROR && g_file_get_contents(path, &content, &size, error);
    g_unlink(path);
    g_rmdir(folder);
    return is_made && g_output_stream_write_all(stream, content, size, NULL, NULL, error);
}
