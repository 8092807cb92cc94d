/* See events.h. */
#include "events.h"

#include <glib/gi18n-lib.h>

typedef struct {
    char *key;
    char sign[3];
    char *folded; /* the value */
    bool is_number;
    long double number; /* which on most machines holds any integer exactly */
} Term;

struct Condition {
    GArray *terms;
};

static void term_clear(void *data)
{
    g_free(((Term *)data)->key);
    g_free(((Term *)data)->folded);
}

static bool parse_number(const char *text, long double *number)
{
    guint64 whole = 0;
    bool is_hex = g_str_has_prefix(text, "0x");
    char *end = NULL;
    if (g_ascii_string_to_unsigned(text + 2 * is_hex, is_hex ? 16 : 10, 0, UINT64_MAX, &whole,
                                   NULL)) {
        *number = (long double)whole;
        return true;
    }
    *number = g_ascii_strtod(text, &end);
    return (g_ascii_isdigit(*text) || *text == '-') && end != text && !*end;
}

static bool add_term(Condition *self, const char *word)
{
    static const char *const signs[] = {"<=", ">=", "!=", "!~", "<", ">", "=", "~"};
    size_t length = strcspn(word, "<>=!~");
    for (size_t i = 0; length > 0 && i < G_N_ELEMENTS(signs); i++) {
        if (!g_str_has_prefix(word + length, signs[i]))
            continue;
        Term term = {g_strndup(word, length),
                     .folded = g_utf8_casefold(word + length + strlen(signs[i]), -1)};
        g_strlcpy(term.sign, signs[i], sizeof term.sign);
        term.is_number = parse_number(term.folded, &term.number);
        g_array_append_val(self->terms, term);
        return true;
    }
    return false;
}

Condition *condition_new(const char *text, char **complaint)
{
    g_autoptr(Condition) self = g_new(Condition, 1);
    self->terms = g_array_new(FALSE, FALSE, sizeof(Term));
    g_array_set_clear_func(self->terms, term_clear);
    /* A backslash belongs to a path, so this is not a shell's quoting. */
    g_autoptr(GString) word = g_string_new(NULL);
    bool is_quoted = false;
    for (const char *at = text; *at || word->len > 0; at += *at != '\0') {
        is_quoted ^= *at == '"';
        if (*at && (*at != ' ' || is_quoted)) {
            g_string_append_len(word, at, *at != '"');
        } else if (word->len == 0 || add_term(self, word->str)) {
            g_string_truncate(word, 0);
        } else {
            *complaint = g_strdup_printf(
                _("“%s” is no condition. Write a field, one of = != < <= > >= ~ !~, and a value, "
                  "with no space between them."),
                word->str);
            return NULL;
        }
    }
    return g_steal_pointer(&self);
}

void condition_free(Condition *condition)
{
    g_array_unref(condition->terms);
    g_free(condition);
}

bool condition_is_empty(const Condition *condition)
{
    return condition->terms->len == 0;
}

char *condition_find_mistake(const Condition *condition, const HlEventLog *log, HlEventKindId kind)
{
    for (guint i = 0; i < condition->terms->len; i++) {
        const Term *term = &g_array_index(condition->terms, Term, i);
        bool is_known = g_str_equal(term->key, "duration") &&
                        (kind == HL_NONE || log->kinds[kind]->has_durations);
        bool is_text = false;
        for (HlEventKindId id = 0; id < log->n_kinds; id++) {
            const HlEventField *fields = log->kinds[id]->fields;
            for (uint32_t j = 0; (kind == HL_NONE || id == kind) && j < log->kinds[id]->n_fields;
                 j++) {
                bool is_this = g_str_equal(fields[j].key, term->key);
                is_known |= is_this;
                is_text |= is_this && !hl_value_type_is_number(fields[j].type);
            }
        }
        if (!is_known)
            return g_strdup_printf(_("None of these events has a field “%s”."), term->key);
        if (!is_text && !term->is_number && !strchr(term->sign, '~'))
            return g_strdup_printf(_("“%s” is a number, so write its value in digits alone. Times "
                                     "are in nanoseconds, and sizes in bytes."),
                                   term->key);
    }
    return NULL;
}

static bool term_holds(const Term *term, const HlValue *value)
{
    if (strchr(term->sign, '~'))
        return events_text_holds(value->text, term->folded) == (*term->sign == '~');
    long double number = value->type == HL_VALUE_UNSIGNED ? (long double)(uint64_t)value->integer
                         : value->type == HL_VALUE_SIGNED ? (long double)value->integer
                                                          : value->real;
    int order = 0;
    if (term->is_number &&
        (hl_value_type_is_number(value->type) || parse_number(value->text, &number))) {
        order = (number > term->number) - (number < term->number);
    } else {
        g_autofree char *folded = g_utf8_casefold(value->text, -1);
        order = strcmp(folded, term->folded);
    }
    return *term->sign == '!' ? order != 0
                              : strchr(term->sign, order < 0   ? '<'
                                                   : order > 0 ? '>'
                                                               : '=') != NULL;
}

bool condition_holds(const Condition *condition, const HlEventReader *reader, int64_t duration_ns)
{
    HlValue duration = {"duration", "", HL_VALUE_SIGNED, .integer = duration_ns};
    for (guint i = 0; i < condition->terms->len; i++) {
        const Term *term = &g_array_index(condition->terms, Term, i);
        const HlValue *value = hl_event_reader_find(reader, term->key);
        if (!value && duration_ns >= 0 && g_str_equal(term->key, duration.key))
            value = &duration;
        if (!value || !term_holds(term, value))
            return false;
    }
    return true;
}
