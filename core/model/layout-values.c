/* Reads bytes by a layout. An array reads "[1, 2]" and a struct "{x: 1, y: 2}". */
#include "model/layout.h"

enum {
    /* Names repeat in an array of structs, so the text could dwarf the bytes. */
    TEXT_PER_BYTE = 32,
    MOST_FREE_TEXT = 4096,
    COST_OF_FIELD = 16,
};

typedef struct {
    const HlLayout *layout;
    HlCursor whole;
    GString *text;
    uint64_t *integers;
    size_t spent; /* besides the text */
    size_t budget;
} Decoding;

HlEventReader *hl_event_reader_new(void)
{
    HlEventReader reader = {g_array_new(FALSE, FALSE, sizeof(HlValue)), g_string_new(NULL),
                            g_array_new(FALSE, TRUE, sizeof(uint64_t))};
    return g_memdup2(&reader, sizeof reader);
}

void hl_event_reader_free(HlEventReader *reader)
{
    g_array_unref(reader->values);
    g_string_free(reader->text, TRUE);
    g_array_unref(reader->integers);
    g_free(reader);
}

/* --- Numbers --- */

/* printf would take most of the time that a search needs. */
static void append_digits(GString *text, uint64_t number, bool is_hex, bool is_negative)
{
    char digits[24];
    char *end = digits + sizeof digits;
    char *first = end;
    do {
        *--first = "0123456789abcdef"[is_hex ? number % 16 : number % 10];
        number = is_hex ? number / 16 : number / 10;
    } while (number > 0);
    if (is_hex)
        *--first = 'x';
    if (is_hex || is_negative)
        *--first = is_hex ? '0' : '-';
    g_string_append_len(text, first, end - first);
}

static uint64_t read_integer(const HlLayoutNode *node, HlCursor *bytes)
{
    if (node->size == 0) {
        uint64_t number = hl_cursor_varint(bytes);
        return node->spelling == HL_SPELL_VARINT ? number >> 1 ^ -(number & 1) : number;
    }
    uint64_t number = node->size == 1   ? hl_cursor_u8(bytes)
                      : node->size == 2 ? hl_cursor_u16(bytes)
                      : node->size == 4 ? hl_cursor_u32(bytes)
                                        : hl_cursor_u64(bytes);
    uint64_t sign = node->spelling == HL_SPELL_SIGNED ? UINT64_C(1) << (8 * node->size - 1) : 0;
    return node->spelling == HL_SPELL_PORT ? GUINT16_SWAP_LE_BE(number) : (number ^ sign) - sign;
}

/* False if the number has no name. */
static bool append_names(Decoding *self, const HlLayoutNode *node, uint64_t number)
{
    const HlNamedValue *names = &g_array_index(self->layout->names, HlNamedValue, node->first_name);
    uint32_t low = 0;
    for (uint32_t high = node->n_names; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (names[middle].value < number)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < node->n_names && names[low].value == number) {
        g_string_append(self->text, names[low].name);
        return true;
    }
    uint64_t rest = number;
    for (uint32_t i = 0; node->names_bits && i < MIN(low, 256); i++) {
        if (names[i].value && (names[i].value & rest) == names[i].value) {
            g_string_append(self->text, rest == number ? "" : "|");
            g_string_append(self->text, names[i].name);
            rest &= ~names[i].value;
        }
    }
    if (rest != number && rest)
        append_digits(g_string_append_c(self->text, '|'), rest, true, false);
    return rest != number;
}

static double append_real(GString *text, uint64_t bits, uint32_t size)
{
    float single = 0;
    double real = 0;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&real, &bits, sizeof real);
    real = size == sizeof single ? single : real;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, g_ascii_formatd(digits, sizeof digits,
                                          size == sizeof single ? "%.7g" : "%.15g", real));
    return size == sizeof single ? g_ascii_strtod(digits, NULL) : real;
}

static double append_number(Decoding *self, uint32_t index, HlCursor *bytes)
{
    const HlLayoutNode *node = hl_layout_get_node(self->layout, index);
    uint64_t number = self->integers[index] = read_integer(node, bytes);
    bool is_signed = node->spelling == HL_SPELL_SIGNED || node->spelling == HL_SPELL_VARINT;
    bool is_negative = is_signed && number >> 63;
    if (node->spelling == HL_SPELL_REAL)
        return append_real(self->text, number, node->size);
    if (node->spelling == HL_SPELL_BOOLEAN)
        g_string_append(self->text, number ? "true" : "false");
    else if (node->n_names == 0 || !append_names(self, node, number))
        append_digits(self->text, is_negative ? -number : number,
                      node->spelling == HL_SPELL_HEX || node->names_bits, is_negative);
    return is_signed ? (double)(int64_t)number : (double)number;
}

/* --- Structs and arrays --- */

/* NOLINTBEGIN(misc-no-recursion): no deeper than a layout may nest. */

static double append_value(Decoding *self, uint32_t index, HlCursor *bytes);

static void skip_value(Decoding *self, uint32_t index, HlCursor *bytes)
{
    size_t length = self->text->len;
    append_value(self, index, bytes);
    self->spent += self->text->len - length;
    g_string_truncate(self->text, length);
}

static void append_struct(Decoding *self, const HlLayoutNode *node, HlCursor *bytes)
{
    const char *separator = "";
    g_string_append_c(self->text, '{');
    for (uint32_t index = node->inner; index != HL_NONE && !bytes->failed;) {
        const HlLayoutNode *member = hl_layout_get_node(self->layout, index);
        if (member->name) {
            g_string_append(g_string_append(self->text, separator), member->name);
            g_string_append(self->text, ": ");
            append_value(self, index, bytes);
            separator = ", ";
        } else {
            skip_value(self, index, bytes);
        }
        index = member->next;
    }
    g_string_append_c(self->text, '}');
}

/* With UINT64_MAX, they take all of the bytes. */
static void append_elements(Decoding *self, uint32_t index, uint64_t count, HlCursor *bytes)
{
    const HlLayoutNode *node = hl_layout_get_node(self->layout, index);
    bool takes_all = count == UINT64_MAX;
    if ((node->spelling >= HL_SPELL_CHARACTER && node->spelling <= HL_SPELL_BYTE) ||
        node->spelling == HL_SPELL_SOCKET) {
        uint64_t size = takes_all ? bytes->left : MIN(count, UINT32_MAX) * node->size;
        hl_append_units(self->text, node->spelling, hl_cursor_slice(bytes, size));
        return;
    }
    g_string_append_c(self->text, '[');
    for (uint64_t i = 0; i < count && !bytes->failed && !(takes_all && bytes->left == 0); i++) {
        g_string_append(self->text, i > 0 ? ", " : "");
        append_value(self, index, bytes);
    }
    g_string_append_c(self->text, ']');
}

static void append_array(Decoding *self, const HlLayoutNode *node, HlCursor *bytes)
{
    if (node->length_kind < HL_LENGTH_RELATIVE) {
        uint64_t count = node->length_kind == HL_LENGTH_FIXED      ? node->length
                         : node->length_kind == HL_LENGTH_PREFIXED ? hl_cursor_u16(bytes)
                         : node->length_kind == HL_LENGTH_REST
                             ? UINT64_MAX
                             : MIN(self->integers[node->length], UINT32_MAX);
        append_elements(self, node->inner, count, bytes);
        return;
    }
    uint16_t position = hl_cursor_u16(bytes);
    uint16_t size = hl_cursor_u16(bytes);
    HlCursor base = node->length_kind == HL_LENGTH_RELATIVE ? *bytes : self->whole;
    hl_cursor_take(&base, position);
    HlCursor elements = hl_cursor_slice(&base, size);
    append_elements(self, node->inner, UINT64_MAX, &elements);
    bytes->failed |= elements.failed;
}

/* Returns its number, if it is one. */
static double append_value(Decoding *self, uint32_t index, HlCursor *bytes)
{
    const HlLayoutNode *node = hl_layout_get_node(self->layout, index);
    bytes->failed |= self->text->len + ++self->spent > self->budget;
    if (bytes->failed)
        return 0;
    if (node->spelling <= HL_SPELL_PORT)
        return append_number(self, index, bytes);
    if (node->spelling == HL_SPELL_STRUCT)
        append_struct(self, node, bytes);
    else if (node->spelling == HL_SPELL_ARRAY)
        append_array(self, node, bytes);
    else
        hl_append_field_text(self->text, node, bytes);
    return 0;
}

/* NOLINTEND(misc-no-recursion) */

const HlValue *hl_event_reader_decode(HlEventReader *reader, const HlLayout *layout, HlCursor bytes,
                                      uint32_t *count)
{
    g_array_set_size(reader->values, 0);
    g_string_truncate(reader->text, 0);
    g_array_set_size(g_array_set_size(reader->integers, 0), layout->nodes->len);
    Decoding decoding = {layout,
                         bytes,
                         reader->text,
                         (void *)reader->integers->data,
                         0,
                         TEXT_PER_BYTE * bytes.left + MIN(4 * layout->text_size, MOST_FREE_TEXT)};
    for (uint32_t index = layout->first; index != HL_NONE && !bytes.failed;) {
        const HlLayoutNode *node = hl_layout_get_node(layout, index);
        if (node->name) {
            HlValue value = {node->name, NULL, hl_layout_node_get_type(node), node->unit};
            value.real = append_value(&decoding, index, &bytes);
            value.integer = (int64_t)decoding.integers[index];
            g_string_append_c(reader->text, '\0');
            g_array_append_vals(reader->values, &value, !bytes.failed);
            decoding.spent += COST_OF_FIELD;
        } else {
            skip_value(&decoding, index, &bytes);
        }
        index = node->next;
    }
    HlValue *values = (void *)reader->values->data;
    const char *text = reader->text->str;
    for (guint i = 0; i < reader->values->len; i++, text += strlen(text) + 1)
        values[i].text = text;
    *count = reader->values->len;
    return values;
}

const HlValue *hl_event_reader_find(const HlEventReader *reader, const char *key)
{
    for (guint i = 0; i < reader->values->len; i++) {
        const HlValue *value = &g_array_index(reader->values, HlValue, i);
        if (g_str_equal(value->key, key))
            return value;
    }
    return NULL;
}
