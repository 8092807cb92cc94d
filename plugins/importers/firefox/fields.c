/* See fields.h. */
#include "fields.h"

static const struct {
    const char *name;
    double scale;
    const char *unit;
} number_formats[] = {
    {"bytes", 1, " B"},         {"duration", 1, " ms"},    {"microseconds", 1, " µs"},
    {"milliseconds", 1, " ms"}, {"nanoseconds", 1, " ns"}, {"percentage", 100, "%"},
    {"seconds", 1e-3, " s"},    {"time", 1, " ms"},
};

static const char *const string_index_formats[] = {"unique-string", "flow-id",
                                                   "terminating-flow-id", NULL};

/* What says how to read a payload, or repeats the marker's own time. */
static const char *const structural_keys[] = {"type",       "interval",      "startTime", "endTime",
                                              FF_STACK_KEY, "innerWindowID", NULL};

FfFields *ff_fields_new(void)
{
    FfFields *fields = g_new(FfFields, 1);
    *fields = (FfFields){g_array_new(FALSE, FALSE, sizeof(HlField)), g_string_chunk_new(256)};
    return fields;
}

void ff_fields_free(FfFields *fields)
{
    g_array_unref(fields->list);
    g_string_chunk_free(fields->text);
    g_free(fields);
}

void ff_fields_clear(FfFields *fields)
{
    g_array_set_size(fields->list, 0);
    g_string_chunk_clear(fields->text);
}

static const char *spell_number(FfFields *fields, double number, const char *format)
{
    const char *unit = "";
    for (size_t i = 0; i < G_N_ELEMENTS(number_formats); i++) {
        if (g_str_equal(format, number_formats[i].name)) {
            number *= number_formats[i].scale;
            unit = number_formats[i].unit;
        }
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE + 8];
    int64_t whole = 0;
    if (number == floor(number) && ff_round(number, &whole))
        g_snprintf(text, sizeof text,
                   g_str_equal(format, "hexadecimal") ? "0x%" G_GINT64_MODIFIER "x"
                                                      : "%" G_GINT64_FORMAT,
                   whole);
    else
        g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.10g", number);
    g_strlcat(text, unit, sizeof text);
    return g_string_chunk_insert(fields->text, text);
}

static const char *spell(FfFields *fields, const FfContext *context, const FfThread *thread,
                         const FfField *field, const char *format)
{
    if (field->text)
        return field->text;
    if (!g_strv_contains(string_index_formats, format))
        return spell_number(fields, field->number, format);
    bool is_index = field->number >= 0 && field->number < FF_BAD_INDEX;
    return ff_get_string(context, thread, is_index ? (uint32_t)field->number : HL_NONE);
}

/* The first `n_earlier` fields came from the marker's other half. */
static void append(FfFields *fields, guint n_earlier, const char *key, const char *value)
{
    for (guint i = 0; i < n_earlier; i++)
        if (g_str_equal(g_array_index(fields->list, HlField, i).key, key))
            return;
    if (value && fields->list->len < FF_MAX_FIELDS)
        g_array_append_vals(fields->list, &(HlField){key, value}, 1);
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp(((const HlField *)left)->key, ((const HlField *)right)->key);
}

void ff_fields_add(FfFields *fields, const FfContext *context, const FfThread *thread,
                   const FfField *payload)
{
    guint n_earlier = fields->list->len;
    const char *type = ff_payload_find(payload, "type")->text;
    const GArray *schema =
        type ? g_hash_table_lookup(context->import->document->schemas, type) : NULL;
    for (guint i = 0; i < FF_LENGTH(schema); i++) {
        const FfSchemaField *rule = &g_array_index(schema, FfSchemaField, i);
        const FfField *field = ff_payload_find(payload, rule->key);
        if (field->key && !rule->is_hidden)
            append(fields, n_earlier, rule->label ? rule->label : rule->key,
                   spell(fields, context, thread, field, rule->format ? rule->format : ""));
    }
    if (schema)
        return;

    for (const FfField *field = payload; field->key; field++)
        if (!g_strv_contains(structural_keys, field->key))
            append(fields, n_earlier, field->key, spell(fields, context, thread, field, ""));
    if (fields->list->len > n_earlier)
        qsort(&g_array_index(fields->list, HlField, n_earlier), fields->list->len - n_earlier,
              sizeof(HlField), compare_keys);
}
