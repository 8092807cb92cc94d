/* See values.h. */
#include "values.h"

#include "windows-values.h"

enum {
    MAX_TEXT_BYTES = 64 << 10 /* of one event's arrays; the rest is left out */
};

typedef struct {
    NettraceValues *values;
    const NettraceType *type;
    const NettraceField *fields;
    HlCursor whole;
    size_t n_bytes; /* of the text of earlier fields */
} Reading;

void nettrace_values_init(NettraceValues *values)
{
    *values = (NettraceValues){g_array_new(FALSE, FALSE, sizeof(HlField)),
                               g_array_new(FALSE, FALSE, sizeof(HlFieldNumber)),
                               g_string_chunk_new(1000), g_string_new(NULL), g_string_new(NULL)};
}

void nettrace_values_clear(NettraceValues *values)
{
    g_array_unref(values->fields);
    g_array_unref(values->numbers);
    g_string_chunk_free(values->texts);
    g_string_free(values->key, TRUE);
    g_string_free(values->text, TRUE);
}

/* printf would take most of the time that a marker needs. */
static void append_integer(GString *text, uint64_t bits, bool is_signed)
{
    bool is_negative = is_signed && bits >> 63;
    char digits[24];
    char *first = digits + sizeof digits;
    for (uint64_t rest = is_negative ? -bits : bits; first == digits + sizeof digits || rest > 0;
         rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (is_negative)
        *--first = '-';
    g_string_append_len(text, first, digits + sizeof digits - first);
}

static void append_and_free(GString *text, char *more)
{
    g_string_append(text, more);
    g_free(more);
}

/* Returns false for a type that is no number. */
static bool append_number(GString *text, HlCursor *payload, uint32_t code)
{
    if (code >= NETTRACE_INT8 && code <= NETTRACE_UINT64) {
        size_t size = (size_t)1 << (code - NETTRACE_INT8) / 2;
        bool is_signed = (code - NETTRACE_INT8) % 2 == 0;
        uint64_t sign = is_signed ? UINT64_C(1) << (8 * size - 1) : 0;
        append_integer(text, (win_read_unsigned(payload, size) ^ sign) - sign, is_signed);
    } else if (code == NETTRACE_VARUINT) {
        append_integer(text, hl_cursor_varint(payload), false);
    } else if (code == NETTRACE_VARINT) {
        uint64_t zigzag = hl_cursor_varint(payload);
        append_integer(text, zigzag >> 1 ^ -(zigzag & 1), true);
    } else if (code == NETTRACE_FLOAT || code == NETTRACE_DOUBLE) {
        win_append_real(text, payload, code == NETTRACE_DOUBLE);
    } else {
        return false;
    }
    return true;
}

static void append_units(GString *text, HlCursor units, uint32_t code)
{
    if (code == NETTRACE_UTF16_UNIT)
        append_and_free(text, win_decode_text(units));
    else if (units.left > 0)
        append_and_free(text, g_strndup((const char *)units.at, units.left));
}

static void append_other(const Reading *reading, HlCursor *payload, uint32_t code)
{
    GString *text = reading->values->text;
    if (code == NETTRACE_BOOLEAN_32 || code == NETTRACE_BOOLEAN_8) {
        uint64_t value = win_read_unsigned(payload, code == NETTRACE_BOOLEAN_8 ? 1 : 4);
        g_string_append(text, value ? "true" : "false");
    } else if (code == NETTRACE_UTF16_UNIT || code == NETTRACE_UTF8_UNIT) {
        append_units(text, hl_cursor_slice(payload, code == NETTRACE_UTF8_UNIT ? 1 : 2), code);
    } else if (code == NETTRACE_UTF16_TEXT) {
        append_and_free(text, win_read_text(payload));
    } else if (code == NETTRACE_GUID) {
        WinGuid guid = win_read_guid(payload);
        append_and_free(text, win_spell_guid(&guid));
    } else if (code == NETTRACE_DATE && reading->type->has_short_dates) {
        win_append_filetime(text, hl_cursor_u64(payload));
    } else if (code == NETTRACE_DATE) {
        win_append_systemtime(text, payload);
    } else {
        payload->failed = true;
    }
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than a type's fields may nest. */
static void append_value(const Reading *reading, HlCursor *payload, uint32_t index);

/* With `count` UINT32_MAX, it has all of `payload`. */
static void append_elements(const Reading *reading, HlCursor *payload, uint32_t index,
                            uint32_t count)
{
    GString *text = reading->values->text;
    uint32_t code = reading->fields[index].code;
    bool takes_all = count == UINT32_MAX;
    if (code == NETTRACE_UTF16_UNIT || code == NETTRACE_UTF8_UNIT) {
        size_t size = takes_all ? payload->left : (size_t)count << (code == NETTRACE_UTF16_UNIT);
        append_units(text, hl_cursor_slice(payload, size), code);
        return;
    }
    g_string_append_c(text, '[');
    for (uint32_t i = 0; i < count && !payload->failed && !(takes_all && !payload->left); i++) {
        size_t before = payload->left;
        g_string_append(text, i > 0 ? ", " : "");
        append_value(reading, payload, index);
        payload->failed |= payload->left == before || reading->n_bytes + text->len > MAX_TEXT_BYTES;
    }
    g_string_append_c(text, ']');
}

static void append_distant_array(const Reading *reading, HlCursor *payload, uint32_t index)
{
    uint16_t position = hl_cursor_u16(payload);
    uint16_t size = hl_cursor_u16(payload);
    HlCursor base =
        reading->fields[index].code == NETTRACE_RELATIVE_ARRAY ? *payload : reading->whole;
    hl_cursor_take(&base, position);
    HlCursor elements = hl_cursor_slice(&base, size);
    append_elements(reading, &elements, index + 1, UINT32_MAX);
    payload->failed |= elements.failed;
}

static void append_value(const Reading *reading, HlCursor *payload, uint32_t index)
{
    GString *text = reading->values->text;
    const NettraceField *field = &reading->fields[index];
    bool has_element = field->end > index + 1;
    if (field->code == NETTRACE_OBJECT) {
        g_string_append_c(text, '{');
        for (uint32_t i = index + 1; i < field->end && !payload->failed;
             i = reading->fields[i].end) {
            g_string_append_printf(text, "%s%s: ", i > index + 1 ? ", " : "",
                                   reading->fields[i].name);
            append_value(reading, payload, i);
        }
        g_string_append_c(text, '}');
    } else if (has_element && field->code == NETTRACE_ARRAY) {
        append_elements(reading, payload, index + 1, hl_cursor_u16(payload));
    } else if (has_element && field->code == NETTRACE_FIXED_ARRAY) {
        append_elements(reading, payload, index + 1, field->length);
    } else if (has_element) {
        append_distant_array(reading, payload, index);
    } else if (!append_number(text, payload, field->code)) {
        append_other(reading, payload, field->code);
    }
}

static void add_field(Reading *reading, HlCursor *payload, uint32_t index)
{
    NettraceValues *values = reading->values;
    GString *text = g_string_truncate(values->text, 0);
    HlFieldNumber number = {append_number(text, payload, reading->fields[index].code)};
    if (number.is_number)
        number.value = g_ascii_strtod(text->str, NULL);
    else
        append_value(reading, payload, index);
    if (payload->failed)
        return;
    HlField field = {g_string_chunk_insert(values->texts, values->key->str),
                     g_string_chunk_insert(values->texts, text->str)};
    g_array_append_val(values->fields, field);
    g_array_append_val(values->numbers, number);
    reading->n_bytes += text->len;
}

static void add_fields(Reading *reading, HlCursor *payload, uint32_t first, uint32_t end)
{
    GString *key = reading->values->key;
    size_t prefix_length = key->len;
    for (uint32_t i = first; i < end && !payload->failed; i = reading->fields[i].end) {
        const NettraceField *field = &reading->fields[i];
        g_string_truncate(key, prefix_length);
        g_string_append(key, prefix_length > 0 && *field->name ? "." : "");
        g_string_append(key, field->name);
        if (field->code == NETTRACE_OBJECT)
            add_fields(reading, payload, i + 1, field->end);
        else
            add_field(reading, payload, i);
    }
}
/* NOLINTEND(misc-no-recursion) */

void nettrace_values_read(NettraceValues *values, const NettraceType *type, HlCursor payload)
{
    g_array_set_size(values->fields, 0);
    g_array_set_size(values->numbers, 0);
    g_string_chunk_clear(values->texts);
    g_string_truncate(values->key, 0);
    Reading reading = {values, type, (const void *)type->fields->data, payload};
    add_fields(&reading, &payload, 0, type->fields->len);
}

const char *nettrace_values_get_text(const NettraceValues *values, const char *key)
{
    for (guint i = 0; i < values->fields->len; i++) {
        const HlField *field = &g_array_index(values->fields, HlField, i);
        if (g_str_equal(field->key, key))
            return field->value;
    }
    return "";
}

uint64_t nettrace_values_get_number(const NettraceValues *values, const char *key)
{
    return g_ascii_strtoull(nettrace_values_get_text(values, key), NULL, 10);
}
