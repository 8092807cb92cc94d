/* See payload.h. */
#include "payload.h"

static const FfField end_of_payload = {.number = NAN};

/* A Gecko marker's stack is a thread in miniature, whose one sample has the index. */
static void read_stack_member(FfParser *parser, const char *key, void *data)
{
    FfField *field = data;
    if (!g_str_equal(key, "samples"))
        return;
    FfTable *samples = NULL;
    ff_table_read(parser, &samples, FF_N_COLUMNS);
    field->number = ff_get_index(samples, FF_STACK, 0);
    ff_table_free(samples);
}

static void read_member(FfParser *parser, const char *key, void *data)
{
    FfField field = {g_string_chunk_insert_const(parser->text, key), NULL, NAN};
    HlJsonType type = hl_json_peek(parser->json);
    if (type == HL_JSON_NUMBER)
        field.number = hl_json_read_number(parser->json);
    else if (type == HL_JSON_OBJECT && g_str_equal(key, FF_STACK_KEY))
        ff_read_object(parser, read_stack_member, &field);
    else if (type != HL_JSON_OBJECT && type != HL_JSON_NULL)
        field.text = g_string_chunk_insert_const(parser->text, hl_json_read_text(parser->json));
    if (field.text || !isnan(field.number))
        g_array_append_val(data, field);
}

double ff_payload_read(FfParser *parser, FfTable *markers)
{
    if (hl_json_peek(parser->json) != HL_JSON_OBJECT)
        return NAN;
    if (!markers->fields)
        markers->fields = g_array_new(FALSE, FALSE, sizeof(FfField));
    guint first = markers->fields->len;
    ff_read_object(parser, read_member, markers->fields);
    g_array_append_vals(markers->fields, &end_of_payload, 1);
    return first;
}

const FfField *ff_payload_get(const FfTable *markers, uint32_t row)
{
    uint32_t first = ff_get_index(markers, FF_DATA, row);
    return first < FF_BAD_INDEX ? &g_array_index(markers->fields, FfField, first) : &end_of_payload;
}

const FfField *ff_payload_find(const FfField *payload, const char *key)
{
    while (payload->key && !g_str_equal(payload->key, key))
        payload++;
    return payload;
}

bool ff_payload_has_type(const FfField *payload, const char *type)
{
    return g_strcmp0(ff_payload_find(payload, "type")->text, type) == 0;
}
