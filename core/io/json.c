/* See hotloupe/json.h. The buffer always ends in a NUL, which no token may hold, so scanning loops
 * need no other check of its end. */
#include <hotloupe/json.h>

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    PIECE = 256 << 10,
    MAX_NUMBER_BYTES = 400,
    MAX_DEPTH = 1000000,
    MAX_STRING_MB = 64,
    EXACT_DIGITS = 19, /* that fit in 64 bits */
    INDEX_DIGITS = 9,  /* that fit in 32 */
    WORD = 8,          /* bytes that are scanned at once, so as many follow the buffer's NUL */
    SHORT_BYTES = 256, /* for which `key` and `text` always have room, and a word more */
};

struct HlJson {
    HlSource *source;
    uint64_t next_offset; /* of the byte at `end` */
    uint64_t left;        /* in the source, past the buffer */
    char *buffer;
    size_t capacity;
    const char *at;
    const char *end;

    GString *closers; /* the bracket that ends each open array or object */
    bool is_due;      /* a value comes next */
    bool is_first;    /* the innermost array or object has had no member yet */
    GString *key;
    GString *text;
    GError *error;
};

HlJson *hl_json_new(HlSource *source, uint64_t offset, uint64_t length)
{
    HlJson *json = g_new(HlJson, 1);
    size_t capacity = MIN(length, PIECE) + MAX_NUMBER_BYTES;
    char *buffer = g_malloc0(capacity + 1 + WORD);
    *json = (HlJson){source ? hl_source_ref(source) : NULL,
                     offset,
                     length,
                     buffer,
                     capacity,
                     buffer,
                     buffer,
                     g_string_new(NULL),
                     true,
                     false,
                     g_string_sized_new(SHORT_BYTES + WORD),
                     g_string_sized_new(SHORT_BYTES + WORD)};
    return json;
}

void hl_json_free(HlJson *json)
{
    g_clear_pointer(&json->source, hl_source_unref);
    g_clear_error(&json->error);
    g_string_free(json->closers, TRUE);
    g_string_free(json->key, TRUE);
    g_string_free(json->text, TRUE);
    g_free(json->buffer);
    g_free(json);
}

/* --- Bytes --- */

static uint64_t get_offset(const HlJson *json)
{
    return json->next_offset - (uint64_t)(json->end - json->at);
}

static void stop(HlJson *json)
{
    json->at = json->end;
    json->left = 0;
    json->is_due = false;
    g_string_truncate(json->closers, 0);
}

static void fail_with_code(HlJson *json, HlError code, const char *cause)
{
    g_autofree char *offset = g_strdup_printf("%" G_GUINT64_FORMAT, get_offset(json));
    if (!json->error)
        /* Translators: a position, then a cause, such as "a comma is missing". */
        g_set_error(&json->error, HL_ERROR, code, _("Its JSON is not valid at byte %s: %s."),
                    offset,
                    json->at == json->end && code == HL_ERROR_DAMAGED ? _("the file ends too soon")
                                                                      : cause);
    stop(json);
}

static void fail(HlJson *json, const char *cause)
{
    fail_with_code(json, HL_ERROR_DAMAGED, cause);
}

/* Makes the longest number lie whole in the buffer. Returns whether more bytes came. */
static bool refill(HlJson *json)
{
    if (json->left == 0)
        return false;
    size_t kept = (size_t)(json->end - json->at);
    size_t wanted = MIN(json->capacity - kept, json->left);
    memmove(json->buffer, json->at, kept);
    int64_t got =
        hl_source_read(json->source, json->next_offset, json->buffer + kept, wanted, &json->error);
    size_t count = (size_t)MAX(got, 0);
    json->buffer[kept + count] = '\0';
    json->at = json->buffer;
    json->end = json->buffer + kept + count;
    json->next_offset += count;
    json->left = count < wanted ? 0 : json->left - count;
    if (got < 0)
        stop(json);
    return got > 0;
}

static inline void top_up(HlJson *json)
{
    if (G_UNLIKELY(json->end - json->at < MAX_NUMBER_BYTES))
        refill(json);
}

static inline bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline char skip_space(HlJson *json)
{
    do {
        while (is_space(*json->at))
            json->at++;
        top_up(json);
    } while (is_space(*json->at));
    return *json->at;
}

/* --- Strings --- */

static gunichar scan_hex(HlJson *json)
{
    gunichar unit = 0;
    for (int i = 0; i < 4; i++, json->at++) {
        if (!g_ascii_isxdigit(*json->at)) {
            fail(json, _("\\u needs four hex digits"));
            return 0;
        }
        unit = unit << 4 | (gunichar)g_ascii_xdigit_value(*json->at);
    }
    return unit;
}

/* After a backslash. A NUL or half a surrogate pair becomes U+FFFD. */
static gunichar scan_escape(HlJson *json)
{
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = *json->at ? strchr(letters, *json->at) : NULL;
    if (!letter && *json->at != 'u') {
        fail(json, _("a backslash starts no known escape"));
        return 0xfffd;
    }
    json->at++;
    if (letter)
        return (gunichar) "\"\\/\b\f\n\r\t"[letter - letters];
    gunichar unit = scan_hex(json);
    if (unit >> 10 == 0xd800 >> 10 && g_ascii_strncasecmp(json->at, "\\ud", 3) == 0 &&
        json->at[1] == 'u' && g_ascii_xdigit_value(json->at[3]) >= 0xc) {
        json->at += 2;
        unit = 0x10000 + ((unit & 0x3ff) << 10 | (scan_hex(json) & 0x3ff));
    }
    return unit && g_unichar_validate(unit) ? unit : 0xfffd;
}

/* At the opening quote. Appends to `out` unless it is NULL. */
static void scan_string(HlJson *json, GString *out)
{
    for (json->at++; !json->error;) {
        const char *start = json->at;
        const char *at = start;
        while ((unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
            at++;
        if (out)
            g_string_append_len(out, start, at - start);
        json->at = at;
        if (out && out->len > (size_t)MAX_STRING_MB << 20) {
            fail_with_code(json, HL_ERROR_LIMIT,
                           _("a string is longer than 64 MB, which is the limit"));
        } else if (*at == '"') {
            json->at++;
            return;
        } else if (*at == '\\') {
            json->at++;
            top_up(json);
            gunichar character = scan_escape(json);
            if (out)
                g_string_append_unichar(out, character);
        } else if (at < json->end || !refill(json)) {
            fail(json, _("a string holds a control character, or lacks its closing quote"));
        }
    }
}

/* The top bit is set in the first byte that is a quote, a backslash or a control character. */
static inline uint64_t find_special_bytes(uint64_t word)
{
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t quotes = word ^ ones * '"';
    uint64_t backslashes = word ^ ones * '\\';
    return ((word - ones * ' ') | (quotes - ones) | (backslashes - ones)) & ~word & ones * 0x80;
}

/* At the opening quote: replaces what `key` or `text` holds. Most strings are short and plain. */
static inline void take_string(HlJson *json, GString *out)
{
    const char *start = json->at + 1;
    for (size_t length = 0; length < SHORT_BYTES; length += WORD) {
        uint64_t word = 0;
        memcpy(&word, start + length, WORD);
        memcpy(out->str + length, &word, WORD);
        uint64_t special = find_special_bytes(GUINT64_FROM_LE(word));
        if (!special)
            continue;
        length += (size_t)__builtin_ctzll(special) / 8;
        if (start[length] != '"')
            break;
        out->str[out->len = length] = '\0';
        json->at = start + length + 1;
        return;
    }
    scan_string(json, g_string_truncate(out, 0));
}

/* --- Numbers --- */

static inline const char *scan_digits(const char *at, uint64_t *value)
{
    for (; (unsigned char)(*at - '0') <= 9; at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Returns the end of the number at `start`, or NULL if there is none. */
static inline const char *parse_number(const char *start, double *number)
{
    static const double powers[EXACT_DIGITS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                1e14, 1e15, 1e16, 1e17, 1e18};
    const char *digits = start + (*start == '-');
    uint64_t mantissa = 0;
    const char *point = scan_digits(digits, &mantissa);
    const char *end = *point == '.' ? scan_digits(point + 1, &mantissa) : point;
    if (point == digits || end == point + 1 || (*digits == '0' && point > digits + 1))
        return NULL;
    if (G_LIKELY((*end | 0x20) != 'e' && end - digits <= EXACT_DIGITS + (end > point))) {
        *number = end > point ? (double)mantissa / powers[end - point - 1] : (double)mantissa;
        *number = digits > start ? -*number : *number;
        return end;
    }
    char *stop_at = NULL;
    *number = g_ascii_strtod(start, &stop_at);
    return stop_at - start < MAX_NUMBER_BYTES && (*stop_at | 0x20) != 'e' ? stop_at : NULL;
}

static bool scan_word(HlJson *json, const char *word)
{
    bool is_it = strncmp(json->at, word, strlen(word)) == 0;
    json->at += is_it ? strlen(word) : 0;
    return is_it;
}

/* A number, true, false or null. */
static double scan_plain(HlJson *json)
{
    double number = NAN;
    const char *end = parse_number(json->at, &number);
    if (end)
        json->at = end;
    else if (scan_word(json, "true"))
        number = 1;
    else if (scan_word(json, "false"))
        number = 0;
    else if (!scan_word(json, "null"))
        fail(json, g_ascii_isdigit(*json->at) || *json->at == '-' ? _("a number is malformed")
                                                                  : _("a value should start here"));
    return number;
}

/* --- Structure --- */

static inline HlJsonType peek(HlJson *json)
{
    char first = json->is_due ? skip_space(json) : '\0';
    if (first == '"')
        return HL_JSON_STRING;
    if (first == '[' || first == '{')
        return first == '[' ? HL_JSON_ARRAY : HL_JSON_OBJECT;
    if (first == '-' || g_ascii_isdigit(first))
        return HL_JSON_NUMBER;
    if (first == 't' || first == 'f' || first == 'n')
        return first == 'n' ? HL_JSON_NULL : HL_JSON_BOOLEAN;
    if (json->is_due)
        fail(json, _("a value should start here"));
    return HL_JSON_NONE;
}

HlJsonType hl_json_peek(HlJson *json)
{
    return peek(json);
}

uint64_t hl_json_get_offset(HlJson *json)
{
    peek(json);
    return get_offset(json);
}

static void open_bracket(HlJson *json)
{
    g_string_append_c(json->closers, *json->at++ == '[' ? ']' : '}');
    json->is_due = false;
    json->is_first = true;
    if (json->closers->len > MAX_DEPTH)
        fail_with_code(json, HL_ERROR_LIMIT,
                       _("it is nested more than a million deep, which is the limit"));
}

/* With no value due: steps to the next member of the innermost array or object, or leaves it.
 * `key` is replaced, and has room for SHORT_BYTES; or it is NULL. */
static inline bool step(HlJson *json, GString *key)
{
    if (json->closers->len == 0)
        return false;
    char closer = json->closers->str[json->closers->len - 1];
    char next = skip_space(json);
    bool needs_comma = !json->is_first;
    json->is_first = false;
    if (json->error)
        return false;
    if (next == closer) {
        json->at++;
        json->closers->len--;
        return false;
    }
    if (needs_comma && next != ',') {
        fail(json, _("a comma or a closing bracket is missing"));
        return false;
    }
    json->at += needs_comma;
    if (closer == '}') {
        if (skip_space(json) != '"')
            fail(json, _("a key in quotes should start here"));
        else if (key)
            take_string(json, key);
        else
            scan_string(json, NULL);
        if (skip_space(json) == ':')
            json->at++;
        else
            fail(json, _("a colon is missing"));
    }
    return json->is_due = !json->error;
}

static inline bool is_past_first_item(const HlJson *json)
{
    return !json->is_first && json->closers->len > 0 &&
           json->closers->str[json->closers->len - 1] == ']';
}

/* The fast way through an array as programs write it: numbers and nulls, with bare commas between
 * them. It stops before anything else, and reads nothing from an array's first item. */
static size_t scan_run(HlJson *json, double *numbers, size_t capacity)
{
    const char *at = json->at;
    size_t count = 0;
    bool is_inside = is_past_first_item(json);
    while (is_inside && count < capacity && json->end - at > MAX_NUMBER_BYTES && *at == ',') {
        const char *end = parse_number(at + 1, &numbers[count]);
        if (!end && memcmp(at + 1, "null", 4) != 0)
            break;
        numbers[count] = end ? numbers[count] : NAN;
        at = end ? end : at + strlen(",null");
        count++;
    }
    json->at = at;
    return count;
}

/* The same for the plainest of indices, which most of a large profile is. */
static size_t scan_index_run(HlJson *json, uint32_t *indices, size_t capacity)
{
    const char *at = json->at;
    size_t count = 0;
    bool is_inside = is_past_first_item(json);
    while (is_inside && count < capacity && json->end - at > MAX_NUMBER_BYTES && *at == ',') {
        uint64_t index = 0;
        const char *end = scan_digits(at + 1, &index);
        size_t digits = (size_t)(end - at - 1);
        if (*end != ',' || digits - 1 >= INDEX_DIGITS || (at[1] == '0' && digits > 1))
            break;
        indices[count++] = (uint32_t)index;
        at = end;
    }
    json->at = at;
    return count;
}

static void copy_string(HlJson *json, GString *copy)
{
    g_autoptr(GString) plain = copy ? g_string_new(NULL) : NULL;
    scan_string(json, plain);
    g_autofree char *valid = copy ? g_utf8_make_valid(plain->str, -1) : NULL;
    if (copy)
        hl_json_append_string(copy, valid);
}

static void pass_token(HlJson *json, GString *copy)
{
    HlJsonType type = peek(json);
    const char *start = json->at;
    json->is_due = false;
    if (type == HL_JSON_STRING) {
        copy_string(json, copy);
        return;
    }
    if (type == HL_JSON_ARRAY || type == HL_JSON_OBJECT)
        open_bracket(json);
    else if (type != HL_JSON_NONE)
        scan_plain(json);
    if (copy && !json->error)
        g_string_append_len(copy, start, json->at - start);
}

/* Goes past the value that is due, if one is, and appends it to `copy` unless that is NULL. */
static void pass_value(HlJson *json, GString *copy)
{
    gsize depth = json->closers->len;
    g_autoptr(GString) key = copy ? g_string_sized_new(SHORT_BYTES + WORD) : NULL;
    while (json->is_due || json->closers->len > depth) {
        if (json->is_due) {
            pass_token(json, copy);
            continue;
        }
        char closer = json->closers->str[json->closers->len - 1];
        bool is_first = json->is_first;
        uint32_t indices[256];
        double numbers[64];
        if (!copy && closer == ']' &&
            (scan_index_run(json, indices, G_N_ELEMENTS(indices)) > 0 ||
             scan_run(json, numbers, G_N_ELEMENTS(numbers)) > 0))
            continue;
        bool goes_on = step(json, key);
        if (copy && (!goes_on || !is_first))
            g_string_append_c(copy, goes_on ? ',' : closer);
        if (copy && goes_on && closer == '}') {
            g_autofree char *valid = g_utf8_make_valid(key->str, -1);
            hl_json_append_string(copy, valid);
            g_string_append_c(copy, ':');
        }
        if (copy && copy->len > (size_t)MAX_STRING_MB << 20)
            fail_with_code(json, HL_ERROR_LIMIT,
                           _("a string is longer than 64 MB, which is the limit"));
    }
}

void hl_json_skip(HlJson *json)
{
    pass_value(json, NULL);
}

static bool enter(HlJson *json, HlJsonType type)
{
    if (peek(json) != type) {
        pass_value(json, NULL);
        return false;
    }
    open_bracket(json);
    return !json->error;
}

bool hl_json_enter_object(HlJson *json)
{
    return enter(json, HL_JSON_OBJECT);
}

bool hl_json_enter_array(HlJson *json)
{
    return enter(json, HL_JSON_ARRAY);
}

const char *hl_json_next_key(HlJson *json)
{
    if (json->is_due)
        pass_value(json, NULL);
    return step(json, json->key) ? json->key->str : NULL;
}

bool hl_json_next_item(HlJson *json)
{
    if (json->is_due)
        pass_value(json, NULL);
    return step(json, NULL);
}

bool hl_json_check(HlJson *json, GError **error)
{
    if (json->error)
        g_propagate_error(error, g_error_copy(json->error));
    return !json->error;
}

bool hl_json_finish(HlJson *json, GError **error)
{
    pass_value(json, NULL);
    while (json->closers->len > 0)
        hl_json_next_item(json);
    skip_space(json);
    if (json->at < json->end)
        fail(json, _("more follows the end of the value"));
    return hl_json_check(json, error);
}

/* --- Values --- */

const char *hl_json_read_string(HlJson *json)
{
    if (peek(json) != HL_JSON_STRING) {
        pass_value(json, NULL);
        return NULL;
    }
    json->is_due = false;
    take_string(json, json->text);
    return json->error ? NULL : json->text->str;
}

const char *hl_json_read_text(HlJson *json)
{
    HlJsonType type = peek(json);
    if (type == HL_JSON_STRING) {
        json->is_due = false;
        take_string(json, json->text);
        return json->error ? "" : json->text->str;
    }
    const char *end = type == HL_JSON_NUMBER ? parse_number(json->at, &(double){0}) : NULL;
    if (end && end - json->at < SHORT_BYTES) {
        json->text->len = (size_t)(end - json->at);
        memcpy(json->text->str, json->at, json->text->len);
        json->text->str[json->text->len] = '\0';
        json->at = end;
        json->is_due = false;
    } else {
        pass_value(json, g_string_truncate(json->text, 0));
    }
    return json->text->str;
}

double hl_json_read_number(HlJson *json)
{
    HlJsonType type = peek(json);
    if (type == HL_JSON_NONE || type >= HL_JSON_STRING) {
        pass_value(json, NULL);
        return NAN;
    }
    json->is_due = false;
    return scan_plain(json);
}

int64_t hl_json_read_integer(HlJson *json, int64_t fallback)
{
    bool is_number = peek(json) == HL_JSON_NUMBER;
    const char *start = json->at;
    double number = hl_json_read_number(json);
    if (!is_number || !(number >= -0x1p63 && number <= 0x1p64) || number != floor(number))
        return fallback;
    uint64_t magnitude = 0;
    if (scan_digits(start + (*start == '-'), &magnitude) != json->at)
        return number < 0        ? (int64_t)number
               : number < 0x1p64 ? (int64_t)(uint64_t)number
                                 : fallback;
    if (fabs((double)magnitude - fabs(number)) > 0x1p12) /* it wrapped round */
        return fallback;
    return (int64_t)(*start == '-' ? 0 - magnitude : magnitude);
}

size_t hl_json_read_numbers(HlJson *json, double *numbers, size_t capacity)
{
    size_t count = 0;
    pass_value(json, NULL);
    while ((count += scan_run(json, numbers + count, capacity - count)) < capacity &&
           step(json, NULL))
        numbers[count++] = hl_json_read_number(json);
    return count;
}

static inline uint32_t make_index(double number, bool is_null)
{
    if (number >= 0 && number < HL_NONE - 1 && number == (uint32_t)number)
        return (uint32_t)number;
    return is_null || number < 0 ? HL_NONE : HL_NONE - 1;
}

size_t hl_json_read_indices(HlJson *json, uint32_t *indices, size_t capacity)
{
    double numbers[4];
    size_t count = 0;
    pass_value(json, NULL);
    while (count < capacity) {
        count += scan_index_run(json, indices + count, capacity - count);
        size_t run = scan_run(json, numbers, MIN(capacity - count, G_N_ELEMENTS(numbers)));
        for (size_t i = 0; i < run; i++)
            indices[count++] = make_index(numbers[i], isnan(numbers[i]));
        if (run > 0 || count == capacity)
            continue;
        if (!step(json, NULL))
            break;
        bool is_null = peek(json) == HL_JSON_NULL;
        indices[count++] = make_index(hl_json_read_number(json), is_null);
    }
    return count;
}

void hl_json_append_numbers(HlJson *json, GArray *numbers)
{
    double run[256];
    for (bool goes_on = hl_json_enter_array(json); goes_on;) {
        size_t count = hl_json_read_numbers(json, run, G_N_ELEMENTS(run));
        g_array_append_vals(numbers, run, (guint)count);
        goes_on = count == G_N_ELEMENTS(run);
    }
}

GStrv hl_json_list_keys(const uint8_t *head, size_t length)
{
    g_autoptr(HlJson) json = hl_json_new(NULL, 0, 0);
    g_autofree char *text = strncpy(g_malloc0(length + 1 + WORD), (const char *)head, length);
    json->at = text;
    json->end = text + length;
    if (peek(json) != HL_JSON_OBJECT)
        return NULL;
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    hl_json_enter_object(json);
    for (const char *key; (key = hl_json_next_key(json));)
        g_strv_builder_add(keys, key);
    return g_strv_builder_end(keys);
}
