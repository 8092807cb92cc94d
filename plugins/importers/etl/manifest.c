/* See manifest.h. The elements that matter are kept in their order, each with its attributes. */
#include "manifest.h"

#include "field-types.h"

enum {
    MAX_NESTING = 32
};

typedef enum {
    ELEMENT_PROVIDER,
    ELEMENT_EVENT,
    ELEMENT_TEMPLATE,
    ELEMENT_STRUCT,
    ELEMENT_DATA,
    ELEMENT_VALUE_MAP,
    ELEMENT_BIT_MAP,
    ELEMENT_MAP,
    ELEMENT_STRING,
    ELEMENT_OTHER,
} ElementKind;

static const char *const element_names[ELEMENT_OTHER] = {
    "provider", "event", "template", "struct", "data", "valueMap", "bitMap", "map", "string"};

typedef struct {
    ElementKind kind;
    GStrv names; /* of its attributes */
    GStrv values;
    guint end; /* after all that lies within it; 0 if it was never closed */
} Element;

struct EtlManifest {
    GArray *elements;
    GHashTable *named; /* "KIND NAME" -> the index of the first such element, plus 1 */
    guint open[MAX_NESTING];
    int depth;
};

static const Element *get_element(const EtlManifest *self, guint index)
{
    return &g_array_index(self->elements, Element, index);
}

/* NULL if either is missing. */
static const char *get_attribute(const Element *element, const char *name)
{
    for (size_t i = 0; element && element->names[i]; i++) {
        if (g_str_equal(element->names[i], name))
            return element->values[i];
    }
    return NULL;
}

static uint64_t get_number(const Element *element, const char *name)
{
    const char *text = get_attribute(element, name);
    return text ? g_ascii_strtoull(text, NULL, g_ascii_strncasecmp(text, "0x", 2) ? 10 : 16) : 0;
}

static const Element *find_element(const EtlManifest *self, ElementKind kind, const char *name)
{
    g_autofree char *key = g_strdup_printf("%d %s", kind, name ? name : "");
    guint number = name ? GPOINTER_TO_UINT(g_hash_table_lookup(self->named, key)) : 0;
    return number ? get_element(self, number - 1) : NULL;
}

/* --- Parsing --- */

static void name_element(EtlManifest *self, ElementKind kind, const char *name)
{
    if (name && !find_element(self, kind, name))
        g_hash_table_insert(self->named, g_strdup_printf("%d %s", kind, name),
                            GUINT_TO_POINTER(self->elements->len));
}

static void index_element(EtlManifest *self, const Element *element)
{
    if (element->kind == ELEMENT_EVENT) {
        g_autofree char *id = g_strdup_printf("%u", (unsigned)get_number(element, "value"));
        g_autofree char *versioned =
            g_strdup_printf("%s.%u", id, (unsigned)get_number(element, "version"));
        name_element(self, ELEMENT_EVENT, id);
        name_element(self, ELEMENT_EVENT, versioned);
    } else if (element->kind == ELEMENT_PROVIDER) {
        name_element(self, ELEMENT_PROVIDER, "");
    } else if (element->kind == ELEMENT_VALUE_MAP || element->kind == ELEMENT_BIT_MAP) {
        name_element(self, ELEMENT_VALUE_MAP, get_attribute(element, "name"));
    } else if (element->kind == ELEMENT_TEMPLATE || element->kind == ELEMENT_STRING) {
        name_element(self, element->kind,
                     get_attribute(element, element->kind == ELEMENT_STRING ? "id" : "tid"));
    }
}

static void open_element(GMarkupParseContext *context, const char *name, const char **names,
                         const char **values, void *data, GError **error)
{
    EtlManifest *self = data;
    if (self->depth == MAX_NESTING) {
        g_set_error_literal(error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT, "too deep");
        return;
    }
    Element element = {0};
    while (element.kind < ELEMENT_OTHER && !g_str_equal(element_names[element.kind], name))
        element.kind++;
    self->open[self->depth++] = element.kind == ELEMENT_OTHER ? G_MAXUINT : self->elements->len;
    if (element.kind == ELEMENT_OTHER)
        return;
    element.names = g_strdupv((char **)names);
    element.values = g_strdupv((char **)values);
    g_array_append_val(self->elements, element);
    index_element(self, &element);
}

static void close_element(GMarkupParseContext *context, const char *name, void *data,
                          GError **error)
{
    EtlManifest *self = data;
    guint index = self->open[--self->depth];
    if (index != G_MAXUINT)
        g_array_index(self->elements, Element, index).end = self->elements->len;
}

static void element_clear(void *data)
{
    g_strfreev(((Element *)data)->names);
    g_strfreev(((Element *)data)->values);
}

EtlManifest *etl_manifest_new(GBytes *text)
{
    static const GMarkupParser parser = {open_element, close_element};
    EtlManifest *self = g_new0(EtlManifest, 1);
    self->elements = g_array_new(FALSE, FALSE, sizeof(Element));
    g_array_set_clear_func(self->elements, element_clear);
    self->named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize size = 0;
    const char *start = g_bytes_get_data(text, &size);
    const char *first = size > 0 ? memchr(start, '<', size) : NULL; /* past a byte-order mark */
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, self, NULL);
    if (first)
        g_markup_parse_context_parse(context, first, start + size - first, NULL);
    return self;
}

void etl_manifest_free(EtlManifest *manifest)
{
    g_array_unref(manifest->elements);
    g_hash_table_unref(manifest->named);
    g_free(manifest);
}

/* --- Layouts --- */

static uint32_t find_type(const char *name)
{
    /* In the order of ETL_FIELD. */
    static const char *const names[] = {"",
                                        "UnicodeString",
                                        "AnsiString",
                                        "Int8",
                                        "UInt8",
                                        "Int16",
                                        "UInt16",
                                        "Int32",
                                        "UInt32",
                                        "Int64",
                                        "UInt64",
                                        "Float",
                                        "Double",
                                        "Boolean",
                                        "Binary",
                                        "GUID",
                                        "Pointer",
                                        "FILETIME",
                                        "SYSTEMTIME",
                                        "SID",
                                        "HexInt32",
                                        "HexInt64",
                                        "CountedUnicodeString",
                                        "CountedAnsiString",
                                        "",
                                        "CountedBinary"};
    for (uint32_t type = 0; name && g_str_has_prefix(name, "win:") && type < G_N_ELEMENTS(names);
         type++) {
        if (g_ascii_strcasecmp(name + strlen("win:"), names[type]) == 0)
            return type;
    }
    return 0;
}

static EtlLook find_look(const char *name)
{
    static const struct {
        const char *pattern;
        EtlLook look;
    } looks[] = {
        {"xs:string", ETL_LOOK_CHARACTER}, {"xs:boolean", ETL_LOOK_BOOLEAN},
        {"win:HexInt*", ETL_LOOK_HEX},     {"win:HResult", ETL_LOOK_HEX},
        {"win:NTSTATUS", ETL_LOOK_HEX},    {"win:CodePointer", ETL_LOOK_HEX},
        {"win:Port", ETL_LOOK_PORT},       {"win:IPv4", ETL_LOOK_IPV4},
        {"win:IPv6", ETL_LOOK_IPV6},       {"win:SocketAddress", ETL_LOOK_SOCKET},
    };
    for (size_t i = 0; name && i < G_N_ELEMENTS(looks); i++) {
        if (g_pattern_match_simple(looks[i].pattern, name))
            return looks[i].look;
    }
    return ETL_LOOK_PLAIN;
}

/* A number, or the name of an earlier field; or NULL. */
static char *spell_length(const Element *element, const char *attribute)
{
    const char *text = get_attribute(element, attribute);
    if (!text)
        return NULL;
    GString *length = g_string_new(g_ascii_isdigit(*text) ? "" : "$");
    hl_layout_append_name(length, text);
    return g_string_free(length, FALSE);
}

/* A message reads "$(string.ID)". */
static void append_named_value(const EtlManifest *self, const Element *map, const Element *entry,
                               GString *layout)
{
    const char *message = get_attribute(entry, "message");
    message = message ? message : "";
    g_autofree char *id =
        g_pattern_match_simple("$(string.*)", message)
            ? g_strndup(message + strlen("$(string."), strlen(message) - strlen("$(string.)"))
            : g_strdup(message);
    const char *text = get_attribute(find_element(self, ELEMENT_STRING, id), "value");
    etl_append_named_value(layout, entry == map + 1, map->kind == ELEMENT_BIT_MAP,
                           get_number(entry, "value"), text ? text : id);
}

static void append_data(const EtlManifest *self, const Element *data, GString *layout)
{
    g_autofree char *length = spell_length(data, "length");
    const Element *map = find_element(self, ELEMENT_VALUE_MAP, get_attribute(data, "map"));
    if (!etl_append_type(layout, find_type(get_attribute(data, "inType")),
                         find_look(get_attribute(data, "outType")), length) ||
        !map)
        return;
    const Element *entry = map + 1;
    for (; entry < get_element(self, 0) + map->end && layout->len < HL_MAX_LAYOUT_BYTES / 2;
         entry++)
        append_named_value(self, map, entry, layout);
    g_string_append(layout, entry > map + 1 ? ">" : "");
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING. */
static void append_fields(const EtlManifest *self, const Element *outer, GString *layout)
{
    const Element *first = get_element(self, 0);
    for (const Element *field = outer + 1;
         field < first + outer->end && layout->len <= HL_MAX_LAYOUT_BYTES;
         field = first + field->end) {
        const char *name = get_attribute(field, "name");
        etl_begin_field(layout, name ? name : "");
        if (field->kind == ELEMENT_STRUCT) {
            append_fields(self, field, g_string_append_c(layout, '{'));
            g_string_append_c(layout, '}');
        } else {
            append_data(self, field, layout);
        }
        g_autofree char *count = spell_length(field, "count");
        if (count)
            g_string_append_printf(layout, "[%s]", count);
    }
}

void etl_manifest_describe(const EtlManifest *manifest, uint16_t id, uint8_t version,
                           EtlDescription *found)
{
    if (!found->provider)
        found->provider =
            g_strdup(get_attribute(find_element(manifest, ELEMENT_PROVIDER, ""), "name"));
    g_autofree char *versioned = g_strdup_printf("%u.%u", id, version);
    g_autofree char *plain = g_strdup_printf("%u", id);
    const Element *event = find_element(manifest, ELEMENT_EVENT, versioned);
    event = event ? event : find_element(manifest, ELEMENT_EVENT, plain);
    if (!event)
        return;
    const char *task = get_attribute(event, "task");
    found->name = etl_dup_event_name(task ? task : get_attribute(event, "symbol"),
                                     get_attribute(event, "opcode"), id);
    const char *template_name = get_attribute(event, "template");
    const Element *template = find_element(manifest, ELEMENT_TEMPLATE, template_name);
    if (template_name && (!template || template->end == 0))
        return;
    GString *layout = g_string_new(NULL);
    if (template)
        append_fields(manifest, template, layout);
    found->layout = g_string_free(layout, FALSE);
}
