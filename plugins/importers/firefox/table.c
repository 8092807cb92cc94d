/* See table.h. */
#include "table.h"

#include "payload.h"

#include <glib/gi18n-lib.h>

static const char *const keys[FF_N_COLUMNS] = {
    [FF_CATEGORY] = "category",
    [FF_DATA] = "data",
    [FF_FILE_NAME] = "fileName",
    [FF_FRAME] = "frame",
    [FF_FUNC] = "func",
    [FF_FUNC_COLUMN] = "columnNumber",
    [FF_FUNC_LINE] = "lineNumber",
    [FF_INLINE_DEPTH] = "inlineDepth",
    [FF_IS_JS] = "isJS",
    [FF_LIB] = "lib",
    [FF_LINE] = "line",
    [FF_LOCATION] = "location",
    [FF_NAME] = "name",
    [FF_PHASE] = "phase",
    [FF_PREFIX] = "prefix",
    [FF_PREFIX_OFFSET] = "prefixOffset",
    [FF_RESOURCE] = "resource",
    [FF_SOURCE] = "source",
    [FF_SOURCE_NAME] = "filename",
    [FF_STACK] = "stack",
    [FF_ADDRESS] = "address",
    [FF_COUNT] = "count",
    [FF_CPU_DELTA] = "threadCPUDelta",
    [FF_DURATION] = "duration",
    [FF_END_TIME] = "endTime",
    [FF_MEMORY_ADDRESS] = "memoryAddress",
    [FF_START_TIME] = "startTime",
    [FF_TIME] = "time",
    [FF_TIME_DELTAS] = "timeDeltas",
    [FF_WEIGHT] = "weight",
};

enum {
    MAX_ROW_CELLS = 32,
    FIRST_CAPACITY = 4,
};

typedef struct {
    FfTable *table;
    FfColumnId unwanted;
    FfColumnId column; /* that is being read */

    /* For rows. */
    bool has_schema;
    FfColumnId schema[MAX_ROW_CELLS]; /* by position; FF_N_COLUMNS where none is wanted */
    uint32_t n_positions;
    FfPassage early_data; /* that came before the schema, if one is to come */
} Reading;

static FfColumnId find_column(const Reading *reading, const char *key)
{
    FfColumnId id = 0;
    while (id < FF_N_COLUMNS && !g_str_equal(keys[id], key))
        id++;
    return id == reading->unwanted ? FF_N_COLUMNS : id;
}

/* --- Cells --- */

/* Makes room for at least one more cell. */
static bool make_room(FfParser *parser, FfTable *table, FfColumnId id)
{
    FfColumn *column = &table->columns[id];
    if (column->count < column->capacity)
        return true;
    size_t capacity = MAX((size_t)column->capacity * 2, FIRST_CAPACITY);
    size_t cell_size = id < FF_FIRST_NUMBERS ? sizeof(uint32_t) : sizeof(double);
    void *cells = capacity < FF_BAD_INDEX ? g_try_realloc_n(column->cells, capacity, cell_size) : 0;
    if (!cells) {
        ff_parser_fail(parser, HL_ERROR_LIMIT, _("One of its tables does not fit into memory."));
        return false;
    }
    column->cells = cells;
    column->capacity = (uint32_t)capacity;
    return true;
}

static uint32_t make_index(double number)
{
    if (!(number >= 0))
        return HL_NONE;
    return number < FF_BAD_INDEX && number == (uint32_t)number ? (uint32_t)number : FF_BAD_INDEX;
}

static void append_cell(FfParser *parser, FfTable *table, FfColumnId id, double number)
{
    FfColumn *column = &table->columns[id];
    if (!make_room(parser, table, id))
        return;
    if (id < FF_FIRST_NUMBERS)
        ((uint32_t *)column->cells)[column->count++] = make_index(number);
    else
        ((double *)column->cells)[column->count++] = number;
}

static void read_cell(FfParser *parser, FfTable *table, FfColumnId id)
{
    append_cell(parser, table, id,
                id == FF_DATA ? ff_payload_read(parser, table) : hl_json_read_number(parser->json));
}

/* --- Columns --- */

static void read_slab(FfParser *parser, const Reading *reading, const FfSlab *slab)
{
    double numbers[FF_SLAB_PIECE];
    for (size_t first = 0, count = 1; count > 0 && !parser->error; first += count) {
        count = ff_slabs_read_numbers(parser->slabs, slab, first, numbers, &parser->error);
        for (size_t i = 0; i < count; i++)
            append_cell(parser, reading->table, reading->column, numbers[i]);
    }
}

static void read_column(FfParser *parser, void *data)
{
    Reading *reading = data;
    if (hl_json_peek(parser->json) == HL_JSON_OBJECT) {
        const FfSlab *slab = ff_follow_reference(parser, read_column, reading);
        if (slab)
            read_slab(parser, reading, slab);
        return;
    }
    FfColumn *column = &reading->table->columns[reading->column];
    bool goes_on = hl_json_enter_array(parser->json);
    while (goes_on && make_room(parser, reading->table, reading->column)) {
        size_t room = column->capacity - column->count;
        column->count +=
            reading->column < FF_FIRST_NUMBERS
                ? hl_json_read_indices(parser->json, (uint32_t *)column->cells + column->count,
                                       room)
                : hl_json_read_numbers(parser->json, (double *)column->cells + column->count, room);
        goes_on = column->count == column->capacity;
    }
}

static void read_payload(FfParser *parser, void *data)
{
    const Reading *reading = data;
    read_cell(parser, reading->table, FF_DATA);
}

/* --- Rows --- */

static void read_position(FfParser *parser, const char *key, void *data)
{
    Reading *reading = data;
    FfColumnId id = find_column(reading, key);
    int64_t position = hl_json_read_integer(parser->json, -1);
    if (id == FF_N_COLUMNS || position < 0 || position >= MAX_ROW_CELLS)
        return;
    while (reading->n_positions <= position)
        reading->schema[reading->n_positions++] = FF_N_COLUMNS;
    reading->schema[position] = id;
}

/* A row may end early, and then its other cells are null. */
static void read_row(FfParser *parser, void *data)
{
    const Reading *reading = data;
    bool goes_on = hl_json_enter_array(parser->json);
    for (uint32_t position = 0; position < reading->n_positions; position++) {
        FfColumnId id = reading->schema[position];
        goes_on = goes_on && hl_json_next_item(parser->json);
        if (id != FF_N_COLUMNS && goes_on)
            read_cell(parser, reading->table, id);
        else if (id != FF_N_COLUMNS)
            append_cell(parser, reading->table, id, NAN);
    }
    while (goes_on)
        goes_on = hl_json_next_item(parser->json);
}

/* `data` holds the rows of a table that has a schema, and else the payloads of markers. */
static void read_data(FfParser *parser, void *data)
{
    const Reading *reading = data;
    ff_read_array(parser, reading->has_schema ? read_row : read_payload, data);
}

/* --- Tables --- */

static void read_member(FfParser *parser, const char *key, void *data)
{
    Reading *reading = data;
    reading->column = find_column(reading, key);
    if (reading->column == FF_DATA && reading->has_schema) {
        read_data(parser, reading);
    } else if (reading->column == FF_DATA) {
        reading->early_data = ff_skip_passage(parser);
    } else if (reading->column != FF_N_COLUMNS) {
        read_column(parser, reading);
    } else if (g_str_equal(key, "schema")) {
        reading->has_schema = true;
        ff_read_object(parser, read_position, reading);
    } else if (g_str_equal(key, "length")) {
        reading->table->claimed_length = hl_json_read_number(parser->json);
    } else if (g_str_equal(key, "weightType")) {
        reading->table->weight_type = ff_read_text(parser);
    }
}

/* Whole nanoseconds add up without the drift that fractions of milliseconds would have. */
static void add_up_times(FfTable *table)
{
    FfColumn *deltas = &table->columns[FF_TIME_DELTAS];
    if (deltas->count == 0 || table->columns[FF_TIME].cells)
        return;
    double *times = deltas->cells;
    double sum_ns = 0;
    for (uint32_t row = 0; row < deltas->count; row++) {
        sum_ns += isfinite(times[row]) ? rint(times[row] * 1e6) : 0;
        times[row] = sum_ns / 1e6;
    }
    table->columns[FF_TIME] = *deltas;
    *deltas = (FfColumn){0};
}

void ff_table_read(FfParser *parser, FfTable **table, FfColumnId unwanted)
{
    ff_table_free(*table);
    *table = g_new0(FfTable, 1);
    (*table)->claimed_length = NAN;
    Reading reading = {.table = *table, .unwanted = unwanted};
    ff_read_object(parser, read_member, &reading);
    if (reading.early_data.length > 0)
        ff_read_passage(parser, reading.early_data, read_data, &reading);
    add_up_times(*table);
}

void ff_table_free(FfTable *table)
{
    if (!table)
        return;
    for (FfColumnId id = 0; id < FF_N_COLUMNS; id++)
        g_free(table->columns[id].cells);
    g_clear_pointer(&table->fields, g_array_unref);
    g_free(table);
}
