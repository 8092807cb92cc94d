/* See event-info.h. Texts are given by their offsets from the start, and 0 is none. */
#include "event-info.h"

enum {
    INFO_CLASS_AT = 16,
    INFO_ID_AT = 32,
    INFO_VERSION_AT = 34,
    INFO_OPCODE_AT = 37,
    INFO_ORIGIN_AT = 48,
    INFO_PROVIDER_AT = 52,
    INFO_TASK_NAME_AT = 68,
    INFO_OPCODE_NAME_AT = 72,
    INFO_N_PROPERTIES_AT = 100,
    INFO_N_OUTERMOST_AT = 104,
    INFO_HEADER_BYTES = 112,
    ORIGIN_CLASSIC = 1,

    PROPERTY_NAME_AT = 4,
    PROPERTY_TYPE_AT = 8,  /* of a struct: its first member */
    PROPERTY_LOOK_AT = 10, /* and how many it has */
    PROPERTY_MAP_AT = 12,
    PROPERTY_COUNT_AT = 16,
    PROPERTY_LENGTH_AT = 18,
    PROPERTY_BYTES = 24,
    IS_STRUCT = 0x01,
    LENGTH_IS_INDEX = 0x02,
    COUNT_IS_INDEX = 0x04,
    COUNT_IS_FIXED = 0x20,

    MAP_IS_OF_BITS = 0x02 | 0x10,
    MAP_IS_OF_MANIFEST = 0x01 | 0x02,
    MAX_NESTING = 8,
    MAX_NAME_BYTES = 1024,
};

static char *dup_text(HlCursor whole, uint32_t offset)
{
    hl_cursor_take(&whole, offset ? offset : whole.left);
    whole.left = MIN(whole.left, MAX_NAME_BYTES);
    return win_read_text(&whole);
}

static char *dup_text_at(HlCursor info, size_t place)
{
    return dup_text(info, etl_u32_at(info.at, place));
}

bool etl_info_read_key(HlCursor info, EtlInfoKey *key)
{
    if (info.left < INFO_HEADER_BYTES)
        return false;
    bool is_classic = etl_u32_at(info.at, INFO_ORIGIN_AT) == ORIGIN_CLASSIC;
    *key = (EtlInfoKey){info.at + (is_classic ? INFO_CLASS_AT : 0),
                        is_classic ? info.at[INFO_OPCODE_AT] : etl_u16_at(info.at, INFO_ID_AT),
                        info.at[INFO_VERSION_AT]};
    return true;
}

char *etl_info_dup_provider(HlCursor info)
{
    g_autofree char *name = g_strstrip(dup_text_at(info, INFO_PROVIDER_AT));
    return *name ? g_steal_pointer(&name) : NULL;
}

char *etl_info_dup_name(HlCursor info)
{
    g_autofree char *task = dup_text_at(info, INFO_TASK_NAME_AT);
    g_autofree char *opcode = dup_text_at(info, INFO_OPCODE_NAME_AT);
    return etl_dup_event_name(task, info.at[INFO_OPCODE_AT] ? opcode : NULL,
                              etl_u16_at(info.at, INFO_ID_AT));
}

char *etl_map_dup_name(HlCursor map)
{
    HlCursor head = map;
    return dup_text(map, hl_cursor_u32(&head));
}

static void append_map(GString *layout, HlCursor map)
{
    HlCursor rows = map;
    hl_cursor_u32(&rows); /* its name */
    uint32_t flags = hl_cursor_u32(&rows);
    uint32_t count = hl_cursor_u32(&rows);
    hl_cursor_u32(&rows);
    uint32_t n_named = 0;
    while (flags & MAP_IS_OF_MANIFEST && n_named < count && rows.left >= 2 * sizeof(uint32_t) &&
           layout->len < HL_MAX_LAYOUT_BYTES / 2) {
        g_autofree char *name = dup_text(map, hl_cursor_u32(&rows));
        etl_append_named_value(layout, n_named++ == 0, flags & MAP_IS_OF_BITS, hl_cursor_u32(&rows),
                               name);
    }
    g_string_append(layout, n_named > 0 ? ">" : "");
}

typedef struct {
    HlCursor info;
    uint32_t n_properties;
    GHashTable *maps;
    GString *layout;
} Writer;

static const uint8_t *get_property(const Writer *self, uint32_t index)
{
    return self->info.at + INFO_HEADER_BYTES + (size_t)index * PROPERTY_BYTES;
}

/* A number, or the property that has it. */
static char *spell_length(const Writer *self, uint16_t length, bool is_index)
{
    if (!is_index)
        return g_strdup_printf("%u", length);
    GString *text = g_string_new("$");
    g_autofree char *name =
        length < self->n_properties
            ? dup_text(self->info, etl_u32_at(get_property(self, length), PROPERTY_NAME_AT))
            : g_strdup("");
    hl_layout_append_name(text, name);
    return g_string_free(text, FALSE);
}

static EtlLook find_look(uint16_t out_type)
{
    static const EtlLook looks[] = {
        [1] = ETL_LOOK_CHARACTER, [13] = ETL_LOOK_BOOLEAN, [16] = ETL_LOOK_HEX,
        [17] = ETL_LOOK_HEX,      [18] = ETL_LOOK_HEX,     [19] = ETL_LOOK_HEX,
        [22] = ETL_LOOK_PORT,     [23] = ETL_LOOK_IPV4,    [24] = ETL_LOOK_IPV6,
        [25] = ETL_LOOK_SOCKET,   [31] = ETL_LOOK_HEX,     [32] = ETL_LOOK_HEX,
        [37] = ETL_LOOK_HEX,
    };
    return out_type < G_N_ELEMENTS(looks) ? looks[out_type] : ETL_LOOK_PLAIN;
}

static void append_plain(const Writer *self, const uint8_t *property)
{
    uint16_t number = etl_u16_at(property, PROPERTY_LENGTH_AT);
    bool is_index = *property & LENGTH_IS_INDEX;
    g_autofree char *length = number || is_index ? spell_length(self, number, is_index) : NULL;
    g_autofree char *map_name = dup_text(self->info, etl_u32_at(property, PROPERTY_MAP_AT));
    const HlCursor *map = self->maps ? g_hash_table_lookup(self->maps, map_name) : NULL;
    if (etl_append_type(self->layout, etl_u16_at(property, PROPERTY_TYPE_AT),
                        find_look(etl_u16_at(property, PROPERTY_LOOK_AT)), length) &&
        map)
        append_map(self->layout, *map);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING. */
static void append_properties(const Writer *self, uint32_t first, uint32_t count, int depth)
{
    for (uint32_t index = first; index - first < count && index < self->n_properties &&
                                 self->layout->len <= HL_MAX_LAYOUT_BYTES;
         index++) {
        const uint8_t *property = get_property(self, index);
        g_autofree char *name = dup_text(self->info, etl_u32_at(property, PROPERTY_NAME_AT));
        etl_begin_field(self->layout, name);
        if (!(*property & IS_STRUCT)) {
            append_plain(self, property);
        } else if (depth < MAX_NESTING) {
            g_string_append_c(self->layout, '{');
            append_properties(self, etl_u16_at(property, PROPERTY_TYPE_AT),
                              etl_u16_at(property, PROPERTY_LOOK_AT), depth + 1);
            g_string_append_c(self->layout, '}');
        }
        uint16_t n_elements = etl_u16_at(property, PROPERTY_COUNT_AT);
        if (n_elements > 1 || *property & (COUNT_IS_INDEX | COUNT_IS_FIXED)) {
            g_autofree char *length = spell_length(self, n_elements, *property & COUNT_IS_INDEX);
            g_string_append_printf(self->layout, "[%s]", length);
        }
    }
}

char *etl_info_dup_layout(HlCursor info, GHashTable *maps)
{
    Writer writer = {info,
                     (uint32_t)MIN(etl_u32_at(info.at, INFO_N_PROPERTIES_AT),
                                   (info.left - INFO_HEADER_BYTES) / PROPERTY_BYTES),
                     maps, g_string_new(NULL)};
    append_properties(&writer, 0, etl_u32_at(info.at, INFO_N_OUTERMOST_AT), 0);
    return g_string_free(writer.layout, FALSE);
}
