/* Reading and printing tables. Any thread. */
#pragma once

#include <hotloupe/table.h>

typedef enum {
    HL_FORMAT_TEXT,
    HL_FORMAT_JSON,
    HL_FORMAT_CSV,
    HL_FORMAT_MARKDOWN,
    HL_FORMAT_HTML,
} HlTableFormat;

/* Those that would be printed. */
HL_API uint32_t hl_table_count_rows(const HlTable *table);

/* The filter steps that keep just this row's samples, or NULL. */
HL_API GPtrArray *hl_table_list_steps(const HlTable *table, uint32_t row);

/* Adds those to the end of the filter, as one change to undo. On the analysis's thread. */
HL_API void hl_analysis_add_steps(HlAnalysis *analysis, const GPtrArray *more);

/* Adds what a screen reader says of a row: its name, each cell with its title, and its place. */
HL_API void hl_table_describe_row(const HlTable *table, uint32_t row, GStrvBuilder *phrases);

/* What its view says of its having no rows, or NULL. */
HL_API char *hl_table_explain_emptiness(const HlTable *table);

/* Appends the first `limit` rows. In JSON they are an array of objects, with those of an open row
 * under its key "children". */
HL_API void hl_table_print(const HlTable *table, HlTableFormat format, uint32_t limit,
                           GString *out);

/* As hl_table_print(), but in JSON the rows stand in an object with the metric, unit and total. */
HL_API void hl_table_print_view(const HlTable *table, const HlSnapshot *snapshot,
                                HlTableFormat format, uint32_t limit, GString *out);

/* Appends any text so that it stays text in that format: quoted in JSON and where CSV needs it,
 * escaped in Markdown and HTML, and with no control characters for a terminal. */
HL_API void hl_append_escaped(GString *out, HlTableFormat format, const char *text);

/* "ns", "bytes" or "count" */
HL_API const char *hl_unit_get_key(HlUnit unit);
