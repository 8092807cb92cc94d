/* Takes C++, Rust, .NET and Java function names apart. */
#include "symbols/names.h"

#include <hotloupe/format.h>
#include <string.h>

/* Of one that has a bracket in it; else 0. */
static size_t measure_operator(const char *at)
{
    static const char *const longest_first[] = {"<=>", "<<=", ">>=", "->*", "()", "[]", "<<",
                                                ">>",  "<=",  ">=",  "->",  "<",  ">"};
    for (size_t i = 0; i < G_N_ELEMENTS(longest_first); i++) {
        if (g_str_has_prefix(at, longest_first[i]))
            return strlen(longest_first[i]);
    }
    return 0;
}

size_t hl_name_measure_literal(const char *name, const char *at)
{
    if ((*at != 'o' || at[1] != 'p') && (*at != '(' || at[1] != 'a') && *at != '-')
        return 0;
    static const char word[] = "operator";
    static const char anonymous[] = "(anonymous namespace)";
    if (strncmp(at, word, sizeof word - 1) == 0 && (at == name || !g_ascii_isalnum(at[-1]))) {
        const char *symbol = at + sizeof word - 1;
        return sizeof word - 1 + measure_operator(symbol);
    }
    if (strncmp(at, anonymous, sizeof anonymous - 1) == 0)
        return sizeof anonymous - 1;
    return strncmp(at, "->", 2) == 0 ? 2 : 0;
}

const char *hl_name_find_close(const char *name, const char *open)
{
    enum {
        OPENS = 1,
        CLOSES = 2,
        MAY_BE_LITERAL = 4,
        ENDS = 8,
    };
    static const uint8_t roles[256] = {
        [0] = ENDS,
        ['<'] = OPENS,
        ['['] = OPENS,
        ['{'] = OPENS,
        ['('] = OPENS | MAY_BE_LITERAL,
        ['>'] = CLOSES,
        [']'] = CLOSES,
        ['}'] = CLOSES,
        [')'] = CLOSES,
        ['-'] = MAY_BE_LITERAL,
        ['p'] = MAY_BE_LITERAL, /* the second letter of "operator", which is rarer than its first */
    };
    size_t depth = 0;
    for (const char *at = open;; at++) {
        while (!roles[(uint8_t)*at])
            at++;
        uint8_t role = roles[(uint8_t)*at];
        const char *start = at - (*at == 'p' && at > open && at[-1] == 'o');
        size_t literal = role & MAY_BE_LITERAL ? hl_name_measure_literal(name, start) : 0;
        if (literal)
            at = start + literal - 1;
        else if (role & ENDS)
            return NULL;
        else if (role & OPENS)
            depth++;
        else if ((role & CLOSES) && --depth == 0)
            return at;
    }
}

size_t hl_name_measure_qualifier(const char *name)
{
    size_t length = 0;
    bool has_space = false;
    for (const char *at = name; *at;) {
        size_t literal = hl_name_measure_literal(name, at);
        if (literal) {
            at += literal;
        } else if (hl_is_opening_bracket(*at)) {
            const char *close = hl_name_find_close(name, at);
            if (!close)
                break;
            at = close + 1;
        } else if (at[0] == ':' && at[1] == ':') {
            at += 2;
            if (*at && *at != '<') /* Rust's `name::<T>` is still the name */
                length = (size_t)(at - name);
        } else {
            /* .NET's `Class.Method` and Java's `package/Class`, but not C's `parse.cold`, nor the
             * path in a script's `parse /src/App.js`. */
            has_space |= *at == ' ';
            bool is_separator = *at == '.' || (*at == '/' && !has_space);
            at++;
            if (is_separator && g_ascii_isupper(*at))
                length = (size_t)(at - name);
        }
    }
    return length;
}

/* Where the digits that end at `end` start, if a colon stands before them. Else NULL. */
static const char *find_number(const char *start, const char *end)
{
    const char *at = end;
    while (at > start && g_ascii_isdigit(at[-1]))
        at--;
    return at < end && at > start && at[-1] == ':' ? at : NULL;
}

HlNamePlace hl_name_find_place(const char *name)
{
    static const char anonymous[] = "(anonymous:";
    HlNamePlace none = {strlen(name), ""};
    const char *open = g_str_has_suffix(name, ")") ? strrchr(name, '(') : NULL;
    const char *close = name + none.name_length - (open != NULL);
    const char *last = open ? find_number(open, close) : NULL;
    if (open == name && last == name + strlen(anonymous) && g_str_has_prefix(name, anonymous))
        return (HlNamePlace){strlen(anonymous) - 1, "", 0, g_ascii_strtoull(last, NULL, 10)};
    if (!open || open == name || open[-1] != ' ')
        return none;
    HlNamePlace place = {(size_t)(open - 1 - name), open + 1};
    if (g_str_has_prefix(open, "(0x")) {
        place.line = g_ascii_strtoull(open + 1, NULL, 16);
        return place;
    }
    if (!last)
        return none;
    const char *first = find_number(open, last - 1);
    place.file_length = (size_t)((first ? first : last) - 1 - place.file);
    place.line = g_ascii_strtoull(first ? first : last, NULL, 10);
    place.column = first ? (uint32_t)g_ascii_strtoull(last, NULL, 10) : 0;
    return place;
}

bool hl_name_is_at_suffix(const char *at)
{
    static const char *const suffixes[] = {" [clone ", ".constprop", ".isra",  ".part.",
                                           ".cold",    ".lto_priv",  ".llvm.", ".__uniq."};
    for (size_t i = 0; (*at == ' ' || *at == '.') && i < G_N_ELEMENTS(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (strncmp(at, suffixes[i], length) == 0 &&
            (!g_ascii_isalpha(at[length - 1]) || !g_ascii_isalpha(at[length])))
            return true;
    }
    return false;
}

/* "<Type as Trait>::method". A type such as `&T` or `u8` has no namespace, and then the trait's
 * counts. */
static const char *skip_to_rust_scope(const char *name)
{
    static const char *const fillers[] = {"<",    "&",      "*",    "[",    "(",
                                          "mut ", "const ", "dyn ", "impl "};
    for (size_t i = 0; i < G_N_ELEMENTS(fillers);) {
        bool is_there = g_str_has_prefix(name, fillers[i]);
        name += is_there ? strlen(fillers[i]) : 0;
        i = is_there ? 0 : i + 1;
    }
    const char *trait = strstr(name, " as ");
    return trait && name[strcspn(name, ":< ")] != ':' ? trait + strlen(" as ") : name;
}

const char *hl_name_skip_to_own_scope(const char *name)
{
    if (*name == '<')
        return skip_to_rust_scope(name);
    const char *start = name;
    for (const char *at = name; *at;) {
        size_t literal = hl_name_measure_literal(name, at);
        if (literal && *at == 'o')
            break;
        if (!literal && *at == '(' && at > name && at[-1] != ' ')
            return start;
        const char *close =
            !literal && hl_is_opening_bracket(*at) ? hl_name_find_close(name, at) : at;
        if (!close)
            break;
        at = literal ? at + literal : close + 1;
        start = at[-1] == ' ' ? at : start;
        if (*at == '\0')
            return name; /* without parameters there is no return type */
    }
    return start;
}

char *hl_name_dup_without_lists(const char *name)
{
    GString *text = g_string_new(NULL);
    for (const char *at = *name == '<' ? name : hl_name_skip_to_own_scope(name); *at;) {
        size_t literal = hl_name_measure_literal(name, at);
        bool is_list = !literal && strchr("<([", *at) && text->len > 0 &&
                       (at[-1] != ' ' || *at == '<') && !g_str_has_prefix(at, "<impl ");
        const char *close = is_list ? hl_name_find_close(name, at) : NULL;
        if (is_list && !close)
            literal = strlen(at);
        if (!close)
            g_string_append_len(text, at, (gssize)MAX(literal, 1));
        at = close ? close + 1 : at + MAX(literal, 1);
    }
    return g_string_free(text, FALSE);
}
