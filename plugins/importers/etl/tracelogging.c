/* See tracelogging.h. An event's schema lists its fields, each struct before its members, and the
 * payload holds their values in that order. An array reads "[1, 2]" and a struct "{x: 1, y: 2}". */
#include "tracelogging.h"

#include "tasks.h"
#include "values.h"

enum {
    MAX_NESTING = 16,
    /* Arrays of structs repeat their schema, so the text could dwarf the record. */
    MAX_TEXT_PER_BYTE = 32,
};

typedef struct {
    const char *name;
    uint8_t type;
    uint8_t shape;
    uint8_t format; /* of a struct: how many members it has */
    uint16_t count; /* of a fixed array */
} Field;

/* A struct or an array of them, whose members are being read. */
typedef struct {
    HlCursor members; /* the schema, at the first */
    uint8_t n_members;
    uint8_t next_member;
    uint16_t n_elements_left;
    bool is_array;
    bool is_empty; /* an array with no elements: its members are in the schema alone */
} Level;

typedef struct {
    HlCursor schema;
    HlCursor payload;
    size_t budget; /* of text */
    GString *text;
    Level levels[MAX_NESTING];
    int depth;
} Reader;

static void skip_tags(HlCursor *schema)
{
    while (hl_cursor_u8(schema) & ETL_FIELD_CONTINUES)
        continue;
}

static Field read_field(HlCursor *schema)
{
    Field field = {hl_cursor_string(schema)};
    uint8_t type = hl_cursor_u8(schema);
    uint8_t format = type & ETL_FIELD_CONTINUES ? hl_cursor_u8(schema) : 0;
    if (format & ETL_FIELD_CONTINUES)
        skip_tags(schema);
    field.type = type & ETL_FIELD_TYPE_MASK;
    field.shape = type & ETL_FIELD_SHAPE_MASK;
    field.format = format & ~ETL_FIELD_CONTINUES;
    if (field.shape == ETL_FIELD_FIXED_ARRAY) {
        field.count = hl_cursor_u16(schema);
    } else if (field.shape == ETL_FIELD_CUSTOM) {
        hl_cursor_take(schema, hl_cursor_u16(schema));
        field = (Field){field.name, ETL_FIELD_BINARY};
    }
    return field;
}

static void write_text(Reader *reader, const char *text)
{
    if (reader->depth == 0 || !reader->levels[reader->depth - 1].is_empty)
        g_string_append(reader->text, text);
}

/* Reads a plain field whole, or enters a struct. */
static void begin_field(Reader *reader, const Field *field)
{
    bool has_value = reader->depth == 0 || !reader->levels[reader->depth - 1].is_empty;
    bool is_array = field->shape != 0;
    uint16_t count = has_value;
    if (has_value && is_array)
        count =
            field->shape == ETL_FIELD_FIXED_ARRAY ? field->count : hl_cursor_u16(&reader->payload);

    write_text(reader, is_array ? "[" : "");
    if (field->type != ETL_FIELD_STRUCT) {
        for (uint16_t i = 0; i < count && !reader->payload.failed; i++) {
            write_text(reader, i > 0 ? ", " : "");
            etl_append_value(reader->text, &reader->payload, field->type, field->format);
        }
        write_text(reader, is_array ? "]" : "");
    } else if (reader->depth == MAX_NESTING) {
        reader->schema.failed = true;
    } else {
        reader->levels[reader->depth++] =
            (Level){reader->schema, field->format, 0, count, is_array, count == 0};
        write_text(reader, "{");
    }
}

/* Reads the next member of the innermost struct, or goes on to its next element, or leaves it. */
static void continue_struct(Reader *reader)
{
    Level *level = &reader->levels[reader->depth - 1];
    if (level->next_member < level->n_members) {
        Field member = read_field(&reader->schema);
        write_text(reader, level->next_member++ > 0 ? ", " : "");
        write_text(reader, member.name);
        write_text(reader, ": ");
        begin_field(reader, &member);
    } else if (level->n_elements_left > 1) {
        level->n_elements_left--;
        level->next_member = 0;
        reader->schema = level->members;
        write_text(reader, "}, {");
    } else {
        write_text(reader, "}");
        reader->depth--;
        write_text(reader, level->is_array ? "]" : "");
    }
}

/* Reads one of the event's own fields into `text`. Returns its name, or NULL if it makes no sense.
 */
static const char *read_value(Reader *reader)
{
    Field field = read_field(&reader->schema);
    g_string_truncate(reader->text, 0);
    begin_field(reader, &field);
    while (!reader->schema.failed && !reader->payload.failed) {
        if (reader->depth == 0)
            return field.name;
        size_t length = reader->text->len;
        size_t schema_left = reader->schema.left;
        continue_struct(reader);
        size_t cost =
            1 + reader->text->len - length + schema_left - MIN(schema_left, reader->schema.left);
        if (cost > reader->budget)
            break;
        reader->budget -= cost;
    }
    return NULL;
}

/* An event keeps the fields before one that cannot be read. */
static void apply_event(void *data, EtlRecord *record, int64_t time_ns)
{
    HlBuilder *builder = data;
    g_autoptr(GString) text = g_string_new(NULL);
    Reader reader = {
        .schema = etl_record_find_item(record, ETL_ITEM_SCHEMA),
        .payload = record->payload,
        .budget = MAX_TEXT_PER_BYTE * (record->items.left + record->payload.left),
        .text = text,
    };
    hl_cursor_u16(&reader.schema); /* its size */
    skip_tags(&reader.schema);
    const char *name = hl_cursor_string(&reader.schema);
    record->payload.failed = reader.schema.failed;
    if (reader.schema.failed)
        return;

    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(HlField));
    g_autoptr(GStringChunk) values = g_string_chunk_new(256);
    for (const char *key; reader.schema.left > 0 && (key = read_value(&reader));) {
        HlField field = {key, g_string_chunk_insert(values, text->str)};
        g_array_append_val(fields, field);
    }

    HlCursor traits = etl_record_find_item(record, ETL_ITEM_PROVIDER_NAME);
    hl_cursor_u16(&traits); /* their size */
    const char *provider = hl_cursor_string(&traits);
    hl_builder_add_marker(builder, &(HlMarker){
                                       .size = sizeof(HlMarker),
                                       .name = name,
                                       .time = {time_ns, time_ns},
                                       .thread = etl_ensure_writer(builder, record, time_ns),
                                       .category = hl_builder_add_category(
                                           builder, *provider ? provider : "TraceLogging"),
                                       .n_fields = fields->len,
                                       .fields = (const void *)fields->data,
                                   });
}

void etl_add_tracelogging_markers(EtlJournal *journal, HlBuilder *builder)
{
    static const EtlApply handlers[ETL_N_TYPES] = {[ETL_TRACELOGGING] = apply_event};
    etl_journal_replay(journal, handlers, builder);
}
