/* See script.h. */
#include "script.h"

#include <math.h>

#define WHITE_SPACE " \t\r\n"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

enum {
    MAX_DEPTH = 8,
    BLOCK_BYTES = 64,      /* about what an array or a text takes beyond its content */
    MAX_TEXT_BYTES = 1024, /* one text can be copied for each event */
};

void value_clear(void *value)
{
    g_clear_pointer(&((Value *)value)->text, g_free);
    g_clear_pointer(&((Value *)value)->items, g_array_unref);
}

const Value *value_at(const Value *value, guint index)
{
    static const Value nothing = {NAN};
    return index < value_count(value) ? &g_array_index(value->items, Value, index) : &nothing;
}

static bool take(const char **at, char wanted)
{
    *at += strspn(*at, WHITE_SPACE);
    bool is_there = **at == wanted;
    *at += is_there;
    return is_there;
}

static char *copy_text(const char *start, size_t length)
{
    if (length <= MAX_TEXT_BYTES)
        return g_strndup(start, length);
    const char *cut = g_utf8_find_prev_char(start, start + MAX_TEXT_BYTES + 1);
    return g_strdup_printf("%.*s…", cut ? (int)(cut - start) : 0, start);
}

static char *take_name(const char **at)
{
    *at += strspn(*at, WHITE_SPACE);
    size_t length = strspn(*at, NAME_CHARACTERS);
    *at += length;
    return length ? copy_text(*at - length, length) : NULL;
}

/* Nothing in a string is escaped, so only what follows a quote tells whether it is the last. */
static bool ends_string(const char *after)
{
    after += after[0] == ')' && after[1] == ';';
    if (*after == ';')
        return after[1] == '\n' || after[1] == '\r';
    if (*after != ',')
        return false;
    if (after[1] == ' ')
        return after[2] && strchr(G_CSET_DIGITS "-'\"", after[2]);
    return (after[1] && strchr("'\"]", after[1])) ||
           strncmp(after, ",null,", strlen(",null,")) == 0;
}

static bool read_string(const char **at, Value *value)
{
    const char *end = *at;
    while ((end = strchr(end + 1, **at)) && !ends_string(end + 1))
        continue;
    if (end) {
        value->text = copy_text(*at + 1, (size_t)(end - *at - 1));
        *at = end + 1;
    }
    return end != NULL;
}

/* Reads a value up to its items, if it has any, and then sets the bracket that closes those. */
static bool read_start(const char **at, Value *value, char *closer)
{
    *at += strspn(*at, WHITE_SPACE);
    if (**at == '\'' || **at == '"')
        return read_string(at, value);
    if (**at == '{') { /* statistics, of no use here */
        *at += strcspn(*at, "}");
        return take(at, '}');
    }
    if (g_ascii_isdigit(**at) || **at == '-') {
        const char *start = *at;
        value->number = g_ascii_strtod(start, (char **)at);
        return *at > start;
    }
    value->text = take_name(at);
    *closer = (char)(take(at, '[') ? ']' : value->text && take(at, '(') ? ')' : '\0');
    if (*closer) {
        value->items = g_array_new(FALSE, FALSE, sizeof(Value));
        g_array_set_clear_func(value->items, value_clear);
    } else if (g_strcmp0(value->text, "null") == 0) {
        g_clear_pointer(&value->text, g_free);
        return true;
    }
    return value->text || *closer;
}

static int64_t measure(const Value *value)
{
    return (int64_t)(sizeof *value + (value->text ? BLOCK_BYTES + strlen(value->text) : 0) +
                     (value->items ? BLOCK_BYTES : 0));
}

static bool read_value(const char **at, Value *whole, int64_t *room)
{
    GArray *open[MAX_DEPTH];
    char closers[MAX_DEPTH];
    int depth = 0;
    for (Value *value = whole;;) {
        char closer = '\0';
        if (!read_start(at, value, &closer) || (closer && depth == MAX_DEPTH))
            return false;
        if ((*room -= measure(value)) < 0)
            return false;
        if (closer) {
            open[depth] = value->items;
            closers[depth++] = closer;
        }
        bool may_go_on = closer || (depth > 0 && take(at, ','));
        while (depth > 0 && take(at, closers[depth - 1]))
            may_go_on = --depth > 0 && take(at, ',');
        if (depth == 0 || !may_go_on)
            return depth == 0;
        GArray *items = g_array_append_vals(open[depth - 1], &(Value){NAN}, 1);
        value = &g_array_index(items, Value, items->len - 1);
    }
}

char *script_read_statement(const char **at, Value *value, int64_t *room)
{
    *value = (Value){NAN};
    g_autofree char *name = take_name(at);
    if (g_strcmp0(name, "var") == 0) {
        g_free(name);
        name = take_name(at);
    } else if (take(at, '[')) {
        *at += strspn(*at, G_CSET_DIGITS);
        take(at, ']');
    }
    if (name && take(at, '=') && read_value(at, value, room) && take(at, ';'))
        return g_steal_pointer(&name);
    value_clear(value);
    return NULL;
}
