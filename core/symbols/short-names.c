/* See short-names.h. One pass copies a name and leaves out what is noise. It calls itself for the
 * types in a list, at most twice over. */
#include "symbols/short-names.h"

#include "symbols/names.h"

#include <hotloupe/format.h>

#define LAMBDA "{lambda}"
#define CLOSURE "{closure}"

enum {
    SHORT_ENOUGH = 40,
    DEEPEST_LIST = 2,
    LONGEST_SPELLING = 120,
};

/* A piece of the name that is being spelled. */
typedef struct {
    const char *name;
    const char *at;
    const char *end;
    HlNameParts parts;
    int depth;    /* of lists around it */
    size_t start; /* in `out`, of the qualified name that is being copied */
    GString *out;
    HlShortName *result;
} Cursor;

static void spell(Cursor *self);

static bool is_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

static bool is_at(const Cursor *self, const char *text)
{
    return *self->at == *text && strncmp(self->at, text, strlen(text)) == 0 &&
           self->at + strlen(text) <= self->end;
}

static bool take(Cursor *self, const char *text)
{
    bool is_there = is_at(self, text);
    self->at += is_there ? strlen(text) : 0;
    return is_there;
}

static const char *find_close(const Cursor *self, const char *open)
{
    const char *close = hl_name_find_close(self->name, open);
    return close && close < self->end ? close : NULL;
}

/* The first `text` outside brackets, or the end. */
static const char *find_outside(const Cursor *self, const char *at, const char *end,
                                const char *text)
{
    while (at < end && (*at != *text || strncmp(at, text, strlen(text)) != 0)) {
        size_t literal = hl_name_measure_literal(self->name, at);
        const char *close = !literal && hl_is_opening_bracket(*at) ? find_close(self, at) : at;
        at = literal ? at + literal : close ? close + 1 : end;
    }
    return MIN(at, end);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than DEEPEST_LIST. */
static void spell_type(const Cursor *self, const char *start, const char *end)
{
    Cursor inner = {self->name,      start,          end,       self->parts,
                    self->depth + 1, self->out->len, self->out, self->result};
    spell(&inner);
}

/* --- Lists --- */

static bool is_default_argument(const char *at)
{
    static const char *const usual[] = {
        "std::allocator<", "std::char_traits<",    "std::less<",           "std::hash<",
        "std::equal_to<",  "std::default_delete<", "alloc::alloc::Global", "std::hash::random::",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        if (strncmp(at, usual[i], strlen(usual[i])) == 0)
            return true;
    }
    return false;
}

static void spell_list(const Cursor *self, const char *close)
{
    g_string_append_c(self->out, *self->at);
    size_t first = self->out->len;
    for (const char *item = self->at + 1; item < close;) {
        const char *end = find_outside(self, item, close, ",");
        if (self->out->len == first || !is_default_argument(item)) {
            g_string_append(self->out, self->out->len > first ? ", " : "");
            const char *last = end;
            while (last > item && last[-1] == ' ')
                last--;
            spell_type(self, item, last);
        }
        item = end + 1 + (end[1] == ' ');
    }
    g_string_append_c(self->out, *close);
}

/* Parameters, or the arguments of a template. Those of a function around a lambda never show. */
static void pass_list(Cursor *self, const char *close)
{
    static const char *const qualifiers[] = {" const", " volatile", " noexcept", " &&", " &"};
    bool has_parameters = *self->at == '(';
    Cursor after = *self;
    after.at = close + 1;
    for (size_t i = 0; has_parameters && i < G_N_ELEMENTS(qualifiers); i++)
        take(&after, qualifiers[i]);
    if (self->depth > 0 && !is_at(&after, "::"))
        after.at = close + 1;
    bool is_shown = self->depth > 0  ? self->depth < DEEPEST_LIST && !has_parameters
                    : has_parameters ? (self->parts & HL_NAME_PARAMETERS) && !is_at(&after, "::")
                                     : self->parts & HL_NAME_ARGUMENTS;
    self->result->is_instance |= !has_parameters && self->depth == 0;
    if (is_shown) {
        spell_list(self, close);
        g_string_append_len(self->out, close + 1, after.at - close - 1);
    }
    self->at = after.at;
}

/* --- The start of a part of a qualified name --- */

/* "<Type as Trait>" and "<impl Trait for Type>" become the type, or the trait if the type is no
 * more than a parameter or a built-in one. */
static void pass_rust_scope(Cursor *self, const char *close)
{
    bool is_impl = is_at(self, "<impl ");
    const char *first = self->at + (is_impl ? strlen("<impl ") : 1);
    const char *joint = find_outside(self, first, close, is_impl ? " for " : " as ");
    const char *second = MIN(joint + (is_impl ? strlen(" for ") : strlen(" as ")), close);
    bool has_trait = joint < close;
    const char *type = is_impl && has_trait ? second : first;
    const char *type_end = is_impl ? close : joint;
    const char *trait = is_impl ? first : second;
    const char *trait_end = is_impl ? joint : close;
    bool has_path = find_outside(self, type, type_end, "::") < type_end;
    Cursor bare = *self;
    bare.depth = DEEPEST_LIST;
    self->at = close + 1;
    if (!has_trait && !has_path && is_impl) {
        take(self, "::"); /* as in "core::slice::<impl [T]>::sort" */
        return;
    }
    g_string_truncate(self->out, self->start);
    if (has_trait && (self->parts & HL_NAME_ARGUMENTS)) {
        g_string_append_c(self->out, '<');
        spell_type(self, type, type_end);
        g_string_append(self->out, " as ");
        spell_type(self, trait, trait_end);
        g_string_append_c(self->out, '>');
    } else if (has_path || !has_trait) {
        spell_type(self->parts & HL_NAME_ARGUMENTS ? self : &bare, type, type_end);
    } else {
        spell_type(&bare, trait, trait_end);
    }
}

/* As GCC, Clang, MSVC and rustc write them. */
static bool pass_unnamed(Cursor *self)
{
    const char *end = NULL;
    bool is_closure = is_at(self, "{{closure}}") || is_at(self, "{closure") ||
                      is_at(self, "{async_block") || is_at(self, "{async_closure");
    if (is_closure || is_at(self, "{lambda") || is_at(self, "<lambda")) {
        end = find_close(self, self->at);
    } else if (is_at(self, "'lambda")) {
        end = memchr(self->at + 1, '\'', (size_t)(self->end - self->at - 1));
        end = end && end[1] == '(' ? find_close(self, end + 1) : end;
    } else if (is_at(self, "$_") && g_ascii_isdigit(self->at[2])) {
        end = self->at + 1 + strspn(self->at + 2, "0123456789");
    }
    if (!end || end >= self->end)
        return false;
    g_string_append(self->out, is_closure ? CLOSURE : LAMBDA);
    self->at = end + 1;
    return true;
}

/* "basic_string<char, ...>" is "string", and so on for views and streams. */
static bool pass_expansion(Cursor *self)
{
    if (!is_at(self, "basic_"))
        return false;
    const char *name = self->at + strlen("basic_");
    const char *open = name + strspn(name, "abcdefghijklmnopqrstuvwxyz_");
    bool is_wide = g_str_has_prefix(open, "<wchar_t");
    bool is_narrow = strncmp(open, "<char", 5) == 0 && !is_word(open[5]);
    const char *close = is_wide || is_narrow ? find_close(self, open) : NULL;
    if (!close)
        return false;
    g_string_append_len(g_string_append(self->out, is_wide ? "w" : ""), name, open - name);
    self->at = close + 1;
    size_t length = (size_t)(open - name);
    const char *member = take(self, "::~") ? "::~" : take(self, "::") ? "::" : "";
    g_string_append(self->out, member);
    if (*member && is_at(self, "basic_") && strncmp(self->at + strlen("basic_"), name, length) == 0)
        take(self, "basic_"); /* of its constructor */
    return true;
}

static bool pass_noise(Cursor *self)
{
    static const char *const noise[] = {
        "(anonymous namespace)::",
        "`anonymous namespace'::",
        "__cxx11::",
        "__1::",
        "__ndk1::",
        "_V2::",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(noise); i++) {
        if (take(self, noise[i]))
            return true;
    }
    /* The number of one of Rust's `impl` blocks, or of a scope of MSVC's. */
    bool is_scope = *self->at == '`' && g_ascii_isdigit(self->at[1]);
    const char *close = is_at(self, "{impl#") ? find_close(self, self->at)
                        : is_scope            ? self->at + 1 + strspn(self->at + 1, "0123456789")
                                              : NULL;
    if (!close || close >= self->end || strncmp(close + 1, "::", 2) != 0)
        return false;
    self->at = MIN(close + 3, self->end);
    return true;
}

static bool pass_start_of_part(Cursor *self)
{
    if (pass_noise(self) || pass_unnamed(self) || pass_expansion(self))
        return true;
    const char *close = *self->at == '<' ? find_close(self, self->at) : NULL;
    if (!close || strncmp(close + 1, "::", 2) != 0)
        return false;
    if (self->depth == 0)
        pass_rust_scope(self, close);
    else
        self->at = close + 1; /* in a list, only the last part stays */
    return true;
}

/* --- The whole --- */

static bool pass_suffix(Cursor *self)
{
    bool is_version = *self->at == '@' && self->at > self->name &&
                      (self->at[1] == '@' || g_ascii_isupper(self->at[1]));
    bool is_tier = *self->at == '[' && self->at > self->name && self->at[-1] == ')';
    if (self->depth > 0 || !(is_version || is_tier || hl_name_is_at_suffix(self->at)))
        return false;
    self->result->is_clone = true;
    if (self->parts & HL_NAME_ARGUMENTS)
        g_string_append_len(self->out, self->at, self->end - self->at);
    self->at = self->end;
    return true;
}

static void pass_separator(Cursor *self)
{
    bool is_turbofish = is_at(self, "<") && !is_at(self, "<impl ") && !is_at(self, "<lambda");
    const char *close = is_turbofish ? find_close(self, self->at) : NULL;
    if (close)
        pass_list(self, close);
    else if (self->depth > 0 && strcmp(self->out->str + self->start, "std") != 0)
        g_string_truncate(self->out, self->start); /* in a list, only std:: stays */
    else
        g_string_append(self->out, "::");
}

static void spell(Cursor *self)
{
    const char *first = self->at;
    const char *part = first; /* of a qualified name */
    for (bool starts_part = true; self->at < self->end;) {
        part = starts_part ? self->at : part;
        if (starts_part && pass_start_of_part(self)) {
            starts_part = self->at[-1] == ':';
            continue;
        }
        if ((starts_part = take(self, "::"))) {
            pass_separator(self);
            continue;
        }
        if (pass_suffix(self))
            continue;
        size_t literal = hl_name_measure_literal(self->name, self->at);
        const char *last = self->at > self->name ? self->at - 1 : " ";
        if (*self->at == '`' && is_word(*last) && g_ascii_isdigit(self->at[1])) {
            self->at += 1 + strspn(self->at + 1, "0123456789"); /* .NET's count of arguments */
            continue;
        }
        bool opens_list =
            !literal && strchr("<([", *self->at) && self->at > first &&
            (is_word(*last) || strchr(">)]", *last) || g_str_has_prefix(part, "operator"));
        const char *close = opens_list ? find_close(self, self->at) : NULL;
        if (close && self->depth == 0 && close + 1 < self->end && !strchr(":( .@[<+", close[1]))
            close = NULL; /* so it is not the name of a function */
        if (close && is_at(self, "[abi:")) {
            self->at = close + 1;
        } else if (close && (close > self->at + 1 || *self->at != '[')) {
            pass_list(self, close);
        } else if (is_at(self, " <") && strchr("<>", *last)) {
            self->at++; /* as in "operator<< <char>" */
            close = find_close(self, self->at);
            if (close)
                pass_list(self, close);
        } else {
            size_t length = opens_list && !close ? G_MAXSIZE : MAX(literal, 1);
            length = MIN(length, (size_t)(self->end - self->at));
            g_string_append_len(self->out, self->at, (gssize)length);
            self->at += length;
            starts_part = self->depth > 0 && !literal && !is_word(self->at[-1]);
            self->start = starts_part ? self->out->len : self->start;
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

/* --- The names that libraries and C# compilers make up --- */

static GRegex *get_regex(GRegex **regex, const char *pattern)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(regex, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return *regex;
}

/* NULL unless it is one of glibc's names for a function that programs know by another. */
static char *dup_c_name(const char *name)
{
    static GRegex *variants;
    if (g_str_equal(name, "cfree"))
        return g_strdup("free");
    if (strncmp(name, "__", 2) != 0)
        return NULL;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(
        get_regex(
            &variants,
            "^(?:__GI_)?(?|__((?:w?mem|str|stp|wcs|wcp|rawmem)[a-z]+(?:_l|_chk)?)_(?:sse|ssse|avx"
            "|evex|erms|generic|a64fx|sve|simd|asimd|advsimd|aarch64|mops|neon|thunderx|power)\\w*"
            "|__(?:ieee754_)?((?:a?sin|a?cos|a?tan|exp|log|pow)[a-z0-9]*)_(?:fma4?|sse2|avx2?)"
            "|__libc_(malloc|calloc|realloc|free|memalign|read|write|open64|pread64|pwrite64"
            "|recv|send|fork|accept|connect))$|^__GI_(?:__|_(?=_))?(\\w+)$"),
        name, 0, &match);
    return g_match_info_matches(match)
               ? g_match_info_fetch(match, g_match_info_get_match_count(match) - 1)
               : NULL;
}

/* The algorithms of std::ranges are objects, each of a class such as `__sort_fn`. */
static void name_range_algorithm(GString *out)
{
    static GRegex *classes;
    const size_t start = strlen("std::ranges::");
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_str_has_prefix(out->str, "std::ranges::") ||
        !g_regex_match(get_regex(&classes, "^__?(\\w+?)(?:::_)?_fn::operator\\(\\)"),
                       out->str + start, 0, &match))
        return;
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *own = g_match_info_fetch(match, 1);
    *own = g_ascii_tolower(*own);
    g_string_insert(g_string_erase(out, start, (gssize)strlen(whole)), start, own);
}

/* Rust's library keeps its types in private modules: "core::iter::traits::iterator::Iterator". */
static void drop_rust_modules(GString *out)
{
    if (!g_str_has_prefix(out->str, "core::") && !g_str_has_prefix(out->str, "alloc::") &&
        !g_str_has_prefix(out->str, "std::"))
        return;
    const char *type = out->str + strspn(out->str, "abcdefghijklmnopqrstuvwxyz0123456789_:");
    bool has_module = strstr(out->str, "::") + 2 < type;
    if (has_module && type[-1] == ':' && g_ascii_isupper(*type) && strstr(type, "::"))
        g_string_erase(out, 0, type - out->str);
}

/* "Shop+<>c.<Main>b__0_0" is a lambda in Shop.Main, "Shop+<Load>d__3.MoveNext" is the body of the
 * asynchronous Shop.Load, and "Shop.<Main>g__Add|0_1" is its local function Add. Or NULL. */
static char *dup_managed_name(const char *name, HlNameParts parts)
{
    static GRegex *made_up;
    if (!strstr(name, "__") || !(strstr(name, ".<") || strstr(name, "+<")))
        return NULL;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(
            get_regex(&made_up,
                      "^((?:[^\\[]|(?&list))*?)(?:\\+<>c\\w*+(?:`\\d++(?&list)?)?)?"
                      "(?:[.+]|::)<+([\\w.]++)(?:>\\$)?>"
                      "(?:b__(?:\\d++_)?(\\d++)|d__\\d++(?=\\S*MoveNext)|g__(\\w++)\\|[\\d_]++)"
                      "(\\S*?MoveNext(?:\\(\\))?)?(.*)$"
                      "(?(DEFINE)(?<list>\\[(?:[^][]++|(?&list))*+\\]))"),
            name, 0, &match))
        return NULL;
    g_auto(GStrv) part = g_match_info_fetch_all(match);
    /* An asynchronous method only starts its body. Having no parameters tells the body from it. */
    bool is_numbered = *part[3] && parts != 0;
    return g_strconcat(part[1], ".", part[2], *part[4] ? "." : "", part[4],
                       *part[3] ? "::" LAMBDA "::operator()" : "", part[6], is_numbered ? " #" : "",
                       is_numbered ? part[3] : "", NULL);
}

/* Only a template's name has a return type, and the names in .NET's maps. */
static const char *skip_return_type(const char *name)
{
    const char *own = *name == '<' ? name : hl_name_skip_to_own_scope(name);
    return strstr(own, "::") || strstr(own, ">(") ? own : name;
}

/* Leaves the function around a lambda or a closure. */
static void find_host(HlShortName *result, GString *out)
{
    const char *call = g_strrstr(out->str, LAMBDA "::operator()");
    const char *rest = call ? call + strlen(LAMBDA "::operator()") : NULL;
    const char *closure = g_strrstr(out->str, CLOSURE);
    rest = rest ? rest : closure ? closure + strlen(CLOSURE) : NULL;
    if (!rest || strstr(rest, "::") || (*rest && !strchr("<( .", *rest)))
        return;
    const char *first = strstr(out->str, call ? "::" LAMBDA : "::" CLOSURE);
    size_t host_length = first ? (size_t)(first - out->str) : 0;
    result->kind = call ? "lambda" : "closure";
    g_string_erase(out, (gssize)host_length, rest - out->str - (gssize)host_length);
    if (host_length > 2 && out->str[0] == '`' && out->str[host_length - 1] == '\'')
        g_string_erase(g_string_erase(out, (gssize)host_length - 1, 1), 0, 1);
}

HlShortName hl_short_name_new(const char *name, HlNameParts parts)
{
    HlShortName result = {0};
    g_autofree char *managed = dup_managed_name(name, parts);
    name = skip_return_type(managed ? managed : name);
    const char *place = name + hl_name_find_place(name).name_length;
    GString *out = g_string_new(NULL);
    spell(&(Cursor){name, name, place, parts, .out = out, .result = &result});
    find_host(&result, out);
    name_range_algorithm(out);
    drop_rust_modules(out);
    g_autofree char *c_name = dup_c_name(out->str);
    result.is_variant = c_name != NULL;
    if (c_name && !(parts & HL_NAME_ARGUMENTS))
        g_string_assign(out, c_name);
    if (out->len == 0 && !result.kind)
        g_string_append_len(out, name, place - name);
    g_string_append(out, place);
    if (out->len > LONGEST_SPELLING) {
        const char *tail = g_utf8_find_next_char(out->str + out->len - LONGEST_SPELLING / 2, NULL);
        const char *head = g_utf8_find_next_char(out->str + LONGEST_SPELLING / 3, NULL);
        gssize at = head - out->str;
        g_string_insert(g_string_erase(out, at, tail - head), at, "…");
    }
    result.text = g_string_free(out, FALSE);
    return result;
}

void hl_short_name_clear(HlShortName *name)
{
    g_clear_pointer(&name->text, g_free);
}

char *hl_short_name_dup_phrase(const HlShortName *name)
{
    return !name->kind   ? g_strdup(name->text)
           : *name->text ? g_strconcat(name->kind, " in ", name->text, NULL)
                         : g_strdup(name->kind);
}

char *hl_name_shorten(const char *name)
{
    if (strlen(name) <= SHORT_ENOUGH)
        return g_strdup(name);
    g_auto(HlShortName) spelled = hl_short_name_new(name, 0);
    return hl_short_name_dup_phrase(&spelled);
}
