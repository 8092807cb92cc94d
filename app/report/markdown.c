/* A report as Markdown, short enough for a pull request. */
#include "report-private.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

static void add_line(GString *out, const char *before, const char *text)
{
    hl_append_escaped(g_string_append(out, before), HL_FORMAT_MARKDOWN, text);
    g_string_append_c(out, '\n');
}

static void add_list(GString *out, const char *heading, const GPtrArray *items)
{
    if (items->len > 0)
        add_line(out, "\n### ", heading);
    for (guint i = 0; i < items->len; i++)
        add_line(out, i ? "- " : "\n- ", items->pdata[i]);
}

static void add_findings(GString *out, const ReportPart *part)
{
    g_autoptr(GPtrArray) messages = g_ptr_array_new();
    uint32_t column = hl_grid_find_column(part->grid, "message");
    for (uint32_t row = 0; column != HL_NONE && row < part->grid->n_rows; row++)
        g_ptr_array_add(messages, (char *)hl_grid_get_cell(part->grid, row, column)->shown);
    add_list(out, part->title, messages);
}

/* Row HL_NONE is the titles. */
static void add_row(GString *out, const HlGrid *grid, uint32_t row)
{
    for (uint32_t i = 0; i < grid->n_columns; i++) {
        const HlGridColumn *column = &grid->columns[i];
        const HlGridCell *cell = row == HL_NONE ? NULL : hl_grid_get_cell(grid, row, i);
        const char *text = cell ? cell->shown : column->title;
        if (column->is_omitted)
            continue;
        hl_append_escaped(g_string_append(out, "| "), HL_FORMAT_MARKDOWN, text ? text : "");
        if (cell && text && column->type == HL_COLUMN_WEIGHT) {
            hl_append_escaped(g_string_append(out, " ("), HL_FORMAT_MARKDOWN,
                              hl_format_share((int64_t)cell->number, column->whole).text);
            g_string_append_c(out, ')');
        }
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void add_table(GString *out, const HlGrid *grid)
{
    add_row(g_string_append_c(out, '\n'), grid, HL_NONE);
    for (uint32_t i = 0; i < grid->n_columns; i++)
        g_string_append(out, grid->columns[i].is_omitted ? ""
                             : grid->columns[i].is_text  ? "|---"
                                                         : "|--:");
    g_string_append(out, "|\n");
    for (uint32_t row = 0; row < grid->n_rows; row++)
        add_row(out, grid, row);
}

GBytes *report_make_markdown(const Report *report)
{
    GString *out = g_string_new(NULL);
    add_line(out, "## ", report->title);
    g_autofree char *opening =
        g_strjoin(" ", report->total, *report->scope ? report->scope : NULL, NULL);
    add_line(out, "\n", opening);
    g_auto(GStrv) lines = g_strsplit(report->user_notes, "\n", -1);
    for (char **line = lines; *line; line++)
        add_line(out, line == lines ? "\n> " : "> ", *line);

    const ReportPart *findings = report_find_part(report, "summary");
    const ReportPart *changes = report_find_part(report, "compare");
    const ReportPart *functions = report_find_part(report, "functions");
    if (findings)
        add_findings(out, findings);
    if (hl_snapshot_get_baseline(report->snapshot))
        add_line(out, "\n### ", _("Significant Changes"));
    if (changes)
        add_table(out, changes->grid);
    else if (hl_snapshot_get_baseline(report->snapshot))
        add_line(out, "\n", _("No function has changed significantly."));
    if (functions) {
        add_line(out, "\n### ", functions->title);
        add_table(out, functions->grid);
    }
    add_list(out, _("What Could Mislead"), report->notes);
    add_list(out, _("Left Out"), report->omissions);
    return g_string_free_to_bytes(out);
}
