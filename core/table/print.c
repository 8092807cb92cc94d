/* Prints a table. JSON and CSV are for programs: keys, whole names and plain integers in any
 * locale. Text, Markdown and HTML are for people: titles, units, and a share beside each weight. */
#include "table/table-private.h"

#include <hotloupe/format.h>
#include <math.h>

const char *hl_unit_get_key(HlUnit unit)
{
    static const char *const keys[] = {[HL_UNIT_COUNT] = "count",
                                       [HL_UNIT_NANOSECONDS] = "ns",
                                       [HL_UNIT_BYTES] = "bytes",
                                       [HL_UNIT_MILLIONTHS] = "millionths"};
    return keys[unit < G_N_ELEMENTS(keys) ? unit : HL_UNIT_COUNT];
}

static bool is_printed(const HlTable *table, uint32_t column)
{
    return hl_table_get_column(table, column)->type != HL_COLUMN_ACTIVITY;
}

static GArray *list_printed_rows(const HlTable *table, uint32_t limit)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; row < table->n_rows && rows->len < limit; row++) {
        if (!(hl_table_get_outline_row(table, row).flags & HL_ROW_IS_HEADING))
            g_array_append_val(rows, row);
    }
    return rows;
}

uint32_t hl_table_count_rows(const HlTable *table)
{
    uint32_t count = table->n_rows;
    for (uint32_t row = 0; table->outline && row < table->n_rows; row++)
        count -= (hl_table_get_outline_row(table, row).flags & HL_ROW_IS_HEADING) != 0;
    return count;
}

static uint32_t get_depth(const HlTable *table, const GArray *rows, guint index)
{
    return hl_table_get_outline_row(table, g_array_index(rows, uint32_t, index)).depth;
}

/* Bounded, or the text of a very deep tree would grow with the square of its depth. */
static int get_indent(uint32_t depth)
{
    return 2 * (int)MIN(depth, 200);
}

/* --- For programs --- */

static void print_text_value(const HlTable *table, HlTableFormat format, uint32_t column,
                             HlCell cell, GString *out)
{
    g_autofree char *text = hl_table_dup_text(table, column, cell);
    if (text)
        hl_append_escaped(out, format, text);
    else if (format == HL_FORMAT_JSON)
        g_string_append(out, "null");
}

/* A script gets the whole name. It also gets what people see, and the place of a namesake. */
static void print_json_function(const HlTable *table, uint32_t column, HlCell cell, GString *out)
{
    const HlFunction *function =
        hl_snapshot_get_function(table->snapshot, (HlFunctionId)cell.number);
    hl_append_escaped(out, HL_FORMAT_JSON, function->name);
    const char *key = hl_table_get_column(table, column)->key;
    bool is_first = true;
    for (uint32_t i = 0; i < column; i++)
        is_first &= hl_table_get_column(table, i)->type != HL_COLUMN_FUNCTION;
    g_autofree char *label_key = is_first ? g_strdup("label") : g_strconcat(key, "_label", NULL);
    if (hl_table_find_column(table, label_key) == HL_NONE) {
        hl_append_escaped(g_string_append(out, ", "), HL_FORMAT_JSON, label_key);
        hl_append_escaped(g_string_append(out, ": "), HL_FORMAT_JSON, function->label);
    }
    if (is_first && function->unique_name != function->name && function->file &&
        hl_table_find_column(table, "file") == HL_NONE &&
        hl_table_find_column(table, "line") == HL_NONE) {
        hl_append_escaped(g_string_append(out, ", \"file\": "), HL_FORMAT_JSON, function->file);
        g_string_append_printf(out, ", \"line\": %u", function->line);
    }
}

static void print_record(const HlTable *table, HlTableFormat format, uint32_t row, GString *out)
{
    const char *separator = "";
    for (uint32_t i = 0; i < table->columns->len; i++) {
        const HlColumn *column = hl_table_get_column(table, i);
        if (!is_printed(table, i))
            continue;
        g_string_append(out, separator);
        separator = format == HL_FORMAT_JSON ? ", " : ",";
        if (format == HL_FORMAT_JSON || row == HL_NONE)
            hl_append_escaped(out, format, column->key);
        if (row == HL_NONE)
            continue;
        g_string_append(out, format == HL_FORMAT_JSON ? ": " : "");
        HlCell cell = hl_table_get_cell(table, row, i);
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        if (cell.is_blank)
            g_string_append(out, format == HL_FORMAT_JSON ? "null" : "");
        else if (column->part == HL_DIFFERENCE_SIGNIFICANT || column->type == HL_COLUMN_BOOLEAN)
            g_string_append(out, cell.number ? "true" : "false");
        else if (column->type == HL_COLUMN_REAL)
            g_string_append(out, isfinite(cell.real)
                                     ? g_ascii_formatd(digits, sizeof digits, "%.12g", cell.real)
                                 : format == HL_FORMAT_JSON ? "null"
                                                            : "");
        else if (column->type == HL_COLUMN_UNSIGNED)
            g_string_append_printf(out, "%" G_GUINT64_FORMAT, (uint64_t)cell.number);
        else if (!hl_column_is_text(column))
            g_string_append_printf(out, "%" G_GINT64_FORMAT, cell.number);
        else if (format == HL_FORMAT_JSON && hl_column_has_fields(column))
            hl_table_print_json_fields(table, i, cell, out);
        else if (format == HL_FORMAT_JSON && column->type == HL_COLUMN_FUNCTION &&
                 cell.number != HL_NONE)
            print_json_function(table, i, cell, out);
        else
            print_text_value(table, format, i, cell, out);
    }
}

static void print_json(const HlTable *table, const GArray *rows, GString *out)
{
    g_string_append_c(out, '[');
    for (guint i = 0; i < rows->len; i++) {
        uint32_t depth = get_depth(table, rows, i);
        uint32_t next_depth = i + 1 < rows->len ? get_depth(table, rows, i + 1) : 0;
        g_string_append_printf(out, "\n  %*s{", get_indent(depth), "");
        print_record(table, HL_FORMAT_JSON, g_array_index(rows, uint32_t, i), out);
        uint32_t flags = hl_table_get_outline_row(table, g_array_index(rows, uint32_t, i)).flags;
        g_string_append(out, next_depth > depth            ? ", \"children\": ["
                             : flags & HL_ROW_HAS_CHILDREN ? ", \"expandable\": true}"
                                                           : "}");
        for (uint32_t level = depth; level > next_depth; level--)
            g_string_append(out, "]}");
        g_string_append(out, i + 1 == rows->len ? "\n" : next_depth > depth ? "" : ",");
    }
    g_string_append_c(out, ']');
}

static void print_csv(const HlTable *table, const GArray *rows, GString *out)
{
    g_string_append(out, hl_table_is_tree(table) ? "depth," : "");
    print_record(table, HL_FORMAT_CSV, HL_NONE, out);
    g_string_append_c(out, '\n');
    for (guint i = 0; i < rows->len; i++) {
        if (hl_table_is_tree(table))
            g_string_append_printf(out, "%u,", get_depth(table, rows, i));
        print_record(table, HL_FORMAT_CSV, g_array_index(rows, uint32_t, i), out);
        g_string_append_c(out, '\n');
    }
}

/* --- For people --- */

/* One column as it is printed: its title, then its cells, all escaped. */
typedef struct {
    GPtrArray *texts;
    bool flush_right;
    size_t width;
} Strip;

/* In text, a column is as wide as its widest cell. One that is wider than this is cut, unless it is
 * the last of its line. */
enum {
    MAX_PADDED_WIDTH = 300
};

static void strip_clear(void *data)
{
    g_ptr_array_unref(((Strip *)data)->texts);
}

static size_t measure_character(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return g_unichar_iswide(c) ? 2 : !g_unichar_iszerowidth(c);
}

static size_t measure(const char *text)
{
    size_t width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += measure_character(at);
    return width;
}

/* NULL if it fits. */
static char *cut_to_width(const char *text, size_t room)
{
    if (strlen(text) <= room || measure(text) <= room)
        return NULL;
    const char *end = text;
    for (size_t width = 1; (width += measure_character(end)) <= room;)
        end = g_utf8_next_char(end);
    return g_strdup_printf("%.*s…", (int)(end - text), text);
}

static void strip_add_indented(Strip *strip, HlTableFormat format, const char *text, int indent)
{
    GString *escaped = g_string_new(NULL);
    for (int i = 0; i < indent; i++)
        g_string_append(escaped, format == HL_FORMAT_TEXT ? " " : "\u00a0");
    hl_append_escaped(escaped, format, text ? text : "");
    size_t width = measure(escaped->str);
    strip->width = MAX(strip->width, MIN(width, MAX_PADDED_WIDTH + (size_t)indent));
    g_ptr_array_add(strip->texts, g_string_free(escaped, FALSE));
}

static void strip_add(Strip *strip, HlTableFormat format, const char *text)
{
    strip_add_indented(strip, format, text, 0);
}

static void add_strips(GArray *strips, const HlTable *table, uint32_t index, HlTableFormat format,
                       const GArray *rows, const int64_t *largest)
{
    const HlColumn *column = hl_table_get_column(table, index);
    Strip values = {g_ptr_array_new_with_free_func(g_free), !hl_column_is_text(column), 0};
    strip_add(&values, format, column->title);
    for (guint i = 0; i < rows->len; i++) {
        HlOutlineRow place = hl_table_get_outline_row(table, g_array_index(rows, uint32_t, i));
        HlCell cell = hl_table_get_shown_cell(table, g_array_index(rows, uint32_t, i), index);
        g_autofree char *text = NULL;
        if (!hl_column_is_text(column) && !cell.is_blank)
            text = g_strdup(hl_table_format_in_column(table, index, cell, largest).text);
        else
            text = hl_table_dup_text(table, index, cell);
        strip_add_indented(&values, format, text,
                           place.column == index ? get_indent(place.indent) : 0);
    }
    g_array_append_val(strips, values);
    if (column->type != HL_COLUMN_WEIGHT)
        return;

    Strip shares = {g_ptr_array_new_with_free_func(g_free), true, 0};
    int64_t total = hl_snapshot_get_total(hl_table_get_weigher(table, index));
    strip_add(&shares, format, "%");
    for (guint i = 0; i < rows->len; i++) {
        HlCell cell = hl_table_get_cell(table, g_array_index(rows, uint32_t, i), index);
        strip_add(&shares, format, cell.is_blank ? "" : hl_format_share(cell.number, total).text);
    }
    g_array_append_val(strips, shares);
}

static void print_text_line(const GArray *strips, uint32_t line, GString *out)
{
    for (guint i = 0; i < strips->len; i++) {
        const Strip *strip = &g_array_index(strips, Strip, i);
        const char *text = strip->texts->pdata[line];
        bool is_last = i + 1 == strips->len;
        g_autofree char *cut = is_last ? NULL : cut_to_width(text, strip->width);
        text = cut ? cut : text;
        size_t width = measure(text);
        int padding = (int)(strip->width - MIN(width, strip->width));
        g_string_append_printf(out, "%*s%s%*s", strip->flush_right ? padding : 0, "", text,
                               is_last ? 0 : 2 + (strip->flush_right ? 0 : padding), "");
    }
    g_string_append_c(out, '\n');
}

static void print_markdown_line(const GArray *strips, uint32_t line, GString *out)
{
    for (guint i = 0; i < strips->len; i++)
        g_string_append_printf(out, "| %s ",
                               (char *)g_array_index(strips, Strip, i).texts->pdata[line]);
    g_string_append(out, "|\n");
    for (guint i = 0; line == 0 && i < strips->len; i++)
        g_string_append(out, g_array_index(strips, Strip, i).flush_right ? "|--:" : "|---");
    g_string_append(out, line == 0 ? "|\n" : "");
}

static void print_html_line(const GArray *strips, uint32_t line, GString *out)
{
    const char *tag = line == 0 ? "th" : "td";
    g_string_append(out, "<tr>");
    for (guint i = 0; i < strips->len; i++) {
        const Strip *strip = &g_array_index(strips, Strip, i);
        g_string_append_printf(out, "<%s style=\"text-align:%s\">%s</%s>", tag,
                               strip->flush_right ? "right" : "left",
                               (char *)strip->texts->pdata[line], tag);
    }
    g_string_append(out, "</tr>\n");
}

static void print_for_people(const HlTable *table, HlTableFormat format, const GArray *rows,
                             GString *out)
{
    g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(Strip));
    g_array_set_clear_func(strips, strip_clear);
    g_autofree int64_t *largest = g_new0(int64_t, table->columns->len + 1);
    for (uint32_t i = 0; i < table->columns->len; i++) {
        if (is_printed(table, i) && hl_table_get_column(table, i)->type == HL_COLUMN_WEIGHT)
            largest[i] = hl_table_find_largest(table, i);
    }
    for (uint32_t i = 0; i < table->columns->len; i++) {
        if (is_printed(table, i) && !hl_table_get_column(table, i)->is_omitted)
            add_strips(strips, table, i, format, rows, largest);
    }
    g_string_append(out, format == HL_FORMAT_HTML ? "<table>\n" : "");
    for (uint32_t line = 0; line <= rows->len; line++) {
        if (format == HL_FORMAT_TEXT)
            print_text_line(strips, line, out);
        else if (format == HL_FORMAT_MARKDOWN)
            print_markdown_line(strips, line, out);
        else
            print_html_line(strips, line, out);
    }
    g_string_append(out, format == HL_FORMAT_HTML ? "</table>\n" : "");
}

void hl_table_print(const HlTable *table, HlTableFormat format, uint32_t limit, GString *out)
{
    g_autoptr(GArray) rows = list_printed_rows(table, limit);
    if (format == HL_FORMAT_JSON)
        print_json(table, rows, out);
    else if (format == HL_FORMAT_CSV)
        print_csv(table, rows, out);
    else
        print_for_people(table, format, rows, out);
}

static void print_json_totals(HlDifference total, GString *out)
{
    g_string_append_printf(out,
                           ", \"before\": %" G_GINT64_FORMAT ", \"after\": %" G_GINT64_FORMAT
                           ", \"noise\": %" G_GINT64_FORMAT ", \"significant\": %s",
                           total.before, total.after, total.noise,
                           total.is_significant ? "true" : "false");
}

void hl_table_print_view(const HlTable *table, const HlSnapshot *snapshot, HlTableFormat format,
                         uint32_t limit, GString *out)
{
    if (format == HL_FORMAT_JSON) {
        g_string_append(out, "{\"metric\": ");
        hl_append_escaped(out, format, hl_snapshot_get_metric(snapshot)->name);
        g_string_append_printf(out, ", \"unit\": \"%s\", \"total\": %" G_GINT64_FORMAT,
                               hl_unit_get_key(hl_snapshot_get_unit(snapshot)),
                               hl_snapshot_get_total(snapshot));
        if (hl_snapshot_get_baseline(snapshot))
            print_json_totals(hl_compare_node(snapshot, HL_ROOT, false), out);
        g_string_append(out, ", \"rows\": ");
    }
    hl_table_print(table, format, limit, out);
    g_string_append(out, format == HL_FORMAT_JSON ? "}\n" : "");
}
