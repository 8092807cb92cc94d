/* Reading and printing tables. Any thread. */
#pragma once

#include <hotloupe-host/escape.h>
#include <hotloupe/table.h>

/* Those that would be printed. */
HL_API uint32_t hl_table_count_rows(const HlTable *table);
HL_API bool hl_table_is_partial(const HlTable *table); /* there are more, which were not made */

/* The time that a row stands for; empty if there is none. */
HL_API HlTimeRange hl_table_get_range(const HlTable *table, uint32_t row);

/* The filter steps that keep just this row's samples, or NULL. */
HL_API GPtrArray *hl_table_list_steps(const HlTable *table, uint32_t row);

/* Adds those to the end of the filter, as one change to undo. On the analysis's thread. */
HL_API void hl_analysis_add_steps(HlAnalysis *analysis, const GPtrArray *more);

/* Adds what a screen reader says of a row: its name, each cell with its title, and its place. */
HL_API void hl_table_describe_row(const HlTable *table, uint32_t row, GStrvBuilder *phrases);

/* A sentence on the first of `limit` rows with a cell that does not fit its column, or NULL. */
HL_API char *hl_table_find_misfit(const HlTable *table, uint32_t limit);

/* What its view says of its having no rows, or of what they lack. Or NULL. */
HL_API char *hl_table_dup_remark(const HlTable *table);
HL_API const char *hl_table_get_refusal(const HlTable *table); /* or NULL */

/* Appends the first `limit` rows. In JSON they are an array of objects, with those of an open row
 * under its key "children". */
HL_API void hl_table_print(const HlTable *table, HlTableFormat format, uint32_t limit,
                           GString *out);

/* As hl_table_print(), but in JSON the rows stand in an object with the metric, unit and total. */
HL_API void hl_table_print_view(const HlTable *table, const HlSnapshot *snapshot,
                                HlTableFormat format, uint32_t limit, GString *out);

/* "ns", "bytes" or "count" */
HL_API const char *hl_unit_get_key(HlUnit unit);
