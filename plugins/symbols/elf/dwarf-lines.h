/* One unit's line table (DWARF 2 to 5).
 *
 * libdw would store and sort every row, and mix in the rows of functions that the linker dropped.
 * This runs the table's program once, past the wanted addresses, and stores nothing. */
#pragma once

#include "dwarf-file.h"

typedef struct LineTable LineTable;

typedef struct {
    const char *file; /* or NULL */
    uint32_t line;    /* or 0 */
} SourcePlace;

/* Reads the header. A unit with no table, or a damaged one, gives an empty table. */
LineTable *line_table_new(Dwarf_Die *unit);
void line_table_free(LineTable *table);

/* The path of a file by its number, or NULL. It lasts as long as the table. */
const char *line_table_get_file(LineTable *table, uint64_t number);

/* Fills in the place of each of the ascending addresses that the table covers. Sequences that
 * start below `code_start` are those of dropped functions. */
void line_table_locate(LineTable *table, uint64_t code_start, const uint64_t *addresses,
                       uint32_t count, SourcePlace *places);
