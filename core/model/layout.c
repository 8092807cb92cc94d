/* Parses the text of a layout. */
#include "model/layout.h"

enum {
    OF_POINTER = UINT8_MAX,
    MAX_NODES = 4096,
};

static const struct {
    const char *name;
    HlSpelling spelling;
    uint8_t size;
} types[] = {
    {"u8", HL_SPELL_UNSIGNED, 1},
    {"u16", HL_SPELL_UNSIGNED, 2},
    {"u32", HL_SPELL_UNSIGNED, 4},
    {"u64", HL_SPELL_UNSIGNED, 8},
    {"size", HL_SPELL_UNSIGNED, OF_POINTER},
    {"i8", HL_SPELL_SIGNED, 1},
    {"i16", HL_SPELL_SIGNED, 2},
    {"i32", HL_SPELL_SIGNED, 4},
    {"i64", HL_SPELL_SIGNED, 8},
    {"x8", HL_SPELL_HEX, 1},
    {"x16", HL_SPELL_HEX, 2},
    {"x32", HL_SPELL_HEX, 4},
    {"x64", HL_SPELL_HEX, 8},
    {"ptr", HL_SPELL_HEX, OF_POINTER},
    {"f32", HL_SPELL_REAL, 4},
    {"f64", HL_SPELL_REAL, 8},
    {"bool8", HL_SPELL_BOOLEAN, 1},
    {"bool16", HL_SPELL_BOOLEAN, 2},
    {"bool32", HL_SPELL_BOOLEAN, 4},
    {"bool64", HL_SPELL_BOOLEAN, 8},
    {"varuint", HL_SPELL_VARUINT},
    {"varint", HL_SPELL_VARINT},
    {"port", HL_SPELL_PORT, 2},
    {"char", HL_SPELL_CHARACTER, 1},
    {"wchar", HL_SPELL_WIDE_CHARACTER, 2},
    {"byte", HL_SPELL_BYTE, 1},
    {"str", HL_SPELL_STRING},
    {"wstr", HL_SPELL_WIDE_STRING},
    {"cwstr", HL_SPELL_COUNTED_WIDE_STRING},
    {"guid", HL_SPELL_GUID, 16},
    {"filetime", HL_SPELL_FILETIME, 8},
    {"systemtime", HL_SPELL_SYSTEMTIME, 16},
    {"sid", HL_SPELL_SID},
    {"usersid", HL_SPELL_USER_SID, OF_POINTER},
    {"ipv4", HL_SPELL_ADDRESS, 4},
    {"ipv6", HL_SPELL_ADDRESS, 16},
    {"sockaddr", HL_SPELL_SOCKET, 1},
};

typedef struct {
    HlLayout *layout;
    const char *at;
    uint32_t pointer_size;
    GHashTable *named; /* a field's name -> its last node, plus 1 */
} Parser;

static HlLayoutNode *get_node(const Parser *self, uint32_t index)
{
    return &g_array_index(self->layout->nodes, HlLayoutNode, index);
}

static uint32_t add_node(Parser *self, HlSpelling spelling, uint32_t size, uint32_t inner)
{
    HlLayoutNode node = {NULL, spelling, size, HL_UNIT_COUNT, inner, HL_NONE};
    return g_array_append_val(self->layout->nodes, node)->len - 1;
}

static bool accept_sign(Parser *self, char sign)
{
    bool is_there = *self->at == sign;
    self->at += is_there;
    return is_there;
}

static const char *take_word(Parser *self)
{
    const char *start = self->at;
    self->at += strcspn(start, " :{}[]<>/=,");
    g_autofree char *word = g_uri_unescape_segment(start, self->at, NULL);
    g_autofree char *valid = g_utf8_make_valid(word ? word : "", -1);
    return g_string_chunk_insert_const(self->layout->texts, valid);
}

static bool take_number(Parser *self, uint64_t *number)
{
    const char *start = self->at;
    bool is_hex = g_str_has_prefix(start, "0x");
    *number = g_ascii_strtoull(start, (char **)&self->at, is_hex ? 16 : 10);
    return self->at != start;
}

static bool take_length(Parser *self, HlLayoutNode *array)
{
    uint64_t length = 0;
    if (accept_sign(self, '#')) {
        array->length_kind = HL_LENGTH_PREFIXED;
    } else if (accept_sign(self, '*')) {
        array->length_kind = HL_LENGTH_REST;
    } else if (accept_sign(self, '@')) {
        array->length_kind = accept_sign(self, '@') ? HL_LENGTH_ABSOLUTE : HL_LENGTH_RELATIVE;
    } else if (accept_sign(self, '$')) {
        array->length_kind = HL_LENGTH_OF_FIELD;
        length = (uint64_t)GPOINTER_TO_UINT(g_hash_table_lookup(self->named, take_word(self))) - 1;
    } else if (!take_number(self, &length)) {
        return false;
    }
    array->length = (uint32_t)length;
    return length < UINT32_MAX && accept_sign(self, ']');
}

static int compare_values(const void *a, const void *b)
{
    return HL_COMPARE(((const HlNamedValue *)a)->value, ((const HlNamedValue *)b)->value);
}

static bool take_names(Parser *self, HlLayoutNode *node)
{
    GArray *names = self->layout->names;
    node->names_bits = accept_sign(self, '|');
    node->first_name = names->len;
    do {
        HlNamedValue named;
        if (!take_number(self, &named.value) || !accept_sign(self, '='))
            return false;
        named.name = take_word(self);
        g_array_append_val(names, named);
    } while (accept_sign(self, ','));
    node->n_names = names->len - node->first_name;
    qsort(&g_array_index(names, HlNamedValue, node->first_name), node->n_names,
          sizeof(HlNamedValue), compare_values);
    return accept_sign(self, '>');
}

/* These return a node, or HL_NONE if the text is wrong. */

static uint32_t take_plain_type(Parser *self)
{
    const char *name = take_word(self);
    size_t i = 0;
    while (i < G_N_ELEMENTS(types) && !g_str_equal(types[i].name, name))
        i++;
    if (i == G_N_ELEMENTS(types))
        return HL_NONE;
    uint32_t index =
        add_node(self, types[i].spelling,
                 types[i].size == OF_POINTER ? self->pointer_size : types[i].size, HL_NONE);
    if (accept_sign(self, '/')) {
        const char *unit = take_word(self);
        get_node(self, index)->unit = g_str_equal(unit, "ns") ? HL_UNIT_NANOSECONDS : HL_UNIT_BYTES;
        if (!g_str_equal(unit, "ns") && !g_str_equal(unit, "bytes"))
            return HL_NONE;
    }
    return !accept_sign(self, '<') || take_names(self, get_node(self, index)) ? index : HL_NONE;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than HL_MAX_LAYOUT_DEPTH. */

static bool take_fields(Parser *self, int depth, uint32_t *first);

static uint32_t take_field(Parser *self, int depth)
{
    bool is_skipped = g_str_has_prefix(self->at, "_:");
    const char *name = take_word(self);
    if (!accept_sign(self, ':') || self->layout->nodes->len >= MAX_NODES)
        return HL_NONE;
    uint32_t index = HL_NONE;
    if (!accept_sign(self, '{'))
        index = take_plain_type(self);
    else if (depth < HL_MAX_LAYOUT_DEPTH && take_fields(self, depth + 1, &index) &&
             accept_sign(self, '}'))
        index = add_node(self, HL_SPELL_STRUCT, 0, index);
    else
        return HL_NONE;
    for (int n_lengths = 0; index != HL_NONE && accept_sign(self, '['); n_lengths++) {
        index = add_node(self, HL_SPELL_ARRAY, 0, index);
        if (n_lengths == HL_MAX_LAYOUT_DEPTH || !take_length(self, get_node(self, index)))
            return HL_NONE;
    }
    if (index != HL_NONE) {
        get_node(self, index)->name = is_skipped ? NULL : name;
        g_hash_table_insert(self->named, (void *)name, GUINT_TO_POINTER(index + 1));
    }
    return index;
}

/* `first` gets those before a wrong one too. */
static bool take_fields(Parser *self, int depth, uint32_t *first)
{
    *first = HL_NONE;
    for (uint32_t last = HL_NONE;;) {
        self->at += strspn(self->at, " ");
        if (!*self->at || *self->at == '}')
            return true;
        uint32_t index = take_field(self, depth);
        if (index == HL_NONE)
            return false;
        *(last == HL_NONE ? first : &get_node(self, last)->next) = index;
        last = index;
    }
}

/* NOLINTEND(misc-no-recursion) */

HlLayout *hl_layout_new(const char *text, uint32_t pointer_size)
{
    HlLayout *layout = g_new(HlLayout, 1);
    *layout = (HlLayout){g_array_new(FALSE, FALSE, sizeof(HlLayoutNode)), HL_NONE,
                         g_array_new(FALSE, FALSE, sizeof(HlNamedValue)), g_string_chunk_new(200),
                         strlen(text)};
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    Parser parser = {layout, text, pointer_size == 4 ? 4 : 8, named};
    layout->is_whole = layout->text_size <= HL_MAX_LAYOUT_BYTES &&
                       take_fields(&parser, 0, &layout->first) && !*parser.at;
    return layout;
}

void hl_layout_free(HlLayout *layout)
{
    g_array_unref(layout->nodes);
    g_array_unref(layout->names);
    g_string_chunk_free(layout->texts);
    g_free(layout);
}

bool hl_layout_is_whole(const HlLayout *layout)
{
    return layout->is_whole;
}

void hl_layout_append_name(GString *layout, const char *name)
{
    if (g_str_equal(name, "_"))
        g_string_append(layout, "%5F");
    else
        g_string_append_uri_escaped(layout, name, NULL, TRUE);
}

HlValueType hl_layout_node_get_type(const HlLayoutNode *node)
{
    static const HlValueType of_spellings[HL_SPELL_ARRAY + 1] = {
        [HL_SPELL_UNSIGNED] = HL_VALUE_UNSIGNED, [HL_SPELL_SIGNED] = HL_VALUE_SIGNED,
        [HL_SPELL_REAL] = HL_VALUE_REAL,         [HL_SPELL_BOOLEAN] = HL_VALUE_BOOLEAN,
        [HL_SPELL_VARUINT] = HL_VALUE_UNSIGNED,  [HL_SPELL_VARINT] = HL_VALUE_SIGNED,
        [HL_SPELL_PORT] = HL_VALUE_UNSIGNED,
    };
    return node->n_names > 0 ? HL_VALUE_TEXT : of_spellings[node->spelling];
}
