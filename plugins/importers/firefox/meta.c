/* See meta.h. */
#include "meta.h"

typedef struct {
    FfMeta *meta;
    GHashTable *schemas;
} Reading;

typedef struct {
    const char *name;
    GArray *fields;
} Schema;

static bool read_flag(FfParser *parser)
{
    return hl_json_read_number(parser->json) == 1;
}

static void read_field_member(FfParser *parser, const char *key, void *data)
{
    FfSchemaField *field = data;
    if (g_str_equal(key, "key"))
        field->key = ff_read_text(parser);
    else if (g_str_equal(key, "label"))
        field->label = ff_read_text(parser);
    else if (g_str_equal(key, "format"))
        field->format = ff_read_text(parser);
    else if (g_str_equal(key, "hidden"))
        field->is_hidden = read_flag(parser);
}

static void read_field(FfParser *parser, void *fields)
{
    FfSchemaField field = {0};
    ff_read_object(parser, read_field_member, &field);
    if (field.key && ((GArray *)fields)->len < FF_MAX_FIELDS)
        g_array_append_val(fields, field);
}

static void read_schema_member(FfParser *parser, const char *key, void *data)
{
    Schema *schema = data;
    if (g_str_equal(key, "name"))
        schema->name = ff_read_text(parser);
    else if (g_str_equal(key, "fields") || g_str_equal(key, "data"))
        ff_read_array(parser, read_field, schema->fields);
}

static void read_schema(FfParser *parser, void *schemas)
{
    Schema schema = {.fields = g_array_new(FALSE, FALSE, sizeof(FfSchemaField))};
    ff_read_object(parser, read_schema_member, &schema);
    if (schema.name && schema.fields->len > 0)
        g_hash_table_insert(schemas, (void *)schema.name, schema.fields);
    else
        g_array_unref(schema.fields);
}

static void read_category_member(FfParser *parser, const char *key, void *name)
{
    if (g_str_equal(key, "name"))
        *(const char **)name = ff_read_text(parser);
}

static void read_category(FfParser *parser, void *data)
{
    FfMeta *meta = data;
    const char *name = NULL;
    ff_read_object(parser, read_category_member, (void *)&name);
    if (!meta->categories)
        meta->categories = g_ptr_array_new();
    g_ptr_array_add(meta->categories, (void *)name);
}

static void read_unit(FfParser *parser, const char *key, void *data)
{
    FfMeta *meta = data;
    if (g_str_equal(key, "time"))
        meta->time_unit = ff_read_text(parser);
    else if (g_str_equal(key, "threadCPUDelta"))
        meta->cpu_unit = ff_read_text(parser);
}

static void read_extension_member(FfParser *parser, const char *key, void *data)
{
    FfExtension *extension = data;
    if (g_str_equal(key, "metric"))
        extension->metric = ff_read_text(parser);
    else if (g_str_equal(key, "weightType"))
        extension->weight_type = ff_read_text(parser);
    else if (g_str_equal(key, "failure"))
        extension->failure = ff_read_text(parser);
    else if (g_str_equal(key, "isCpuTime"))
        extension->is_cpu_time = read_flag(parser);
    else if (g_str_equal(key, "isTimeless"))
        extension->is_timeless = read_flag(parser);
}

static void read_member(FfParser *parser, const char *key, void *data)
{
    const Reading *reading = data;
    FfMeta *meta = reading->meta;
    if (g_str_equal(key, "preprocessedProfileVersion"))
        meta->processed_version = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "version"))
        meta->gecko_version = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "interval"))
        meta->interval = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "startTime"))
        meta->start_time = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "profilingStartTime"))
        meta->profiling_start_time = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "profilingEndTime"))
        meta->profiling_end_time = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "sampleUnits"))
        ff_read_object(parser, read_unit, meta);
    else if (g_str_equal(key, "categories"))
        ff_read_array(parser, read_category, meta);
    else if (g_str_equal(key, "markerSchema"))
        ff_read_array(parser, read_schema, reading->schemas);
    else if (g_str_equal(key, "hotloupe"))
        ff_read_object(parser, read_extension_member, &meta->extension);
}

void ff_meta_read(FfParser *parser, FfMeta *meta, GHashTable *schemas)
{
    ff_read_object(parser, read_member, &(Reading){meta, schemas});
}
