/* See pattern.h. Each pattern becomes a regular expression, which is matched once for each function
 * against "folder/module!function". */
#include "query/pattern.h"

#include "base/base.h"
#include "symbols/names.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/query.h>

#define CATEGORY_PREFIX "category:"
#define FILE_PREFIX "file:"
#define OWNER_MINE "owner:mine"
#define OWNER_OTHERS "owner:others"

enum {
    PATIENCE_S = 10 /* for a pattern that stays just under HL_MATCH_LIMIT on every name */
};

typedef struct {
    char *text;
    GRegex *regex;
    const char *category; /* within `text`, or NULL */
    char *name;           /* of a rule's group */
    bool keeps_entry;
    bool is_of_mine;
    bool is_of_others;
    bool is_of_file;  /* its subject is the path of the source file */
    bool names_place; /* it may be meant for "helper (parse.c:12)" or "lambda at logs.cpp:47" */
    bool names_scope; /* such as "std::", which is not looked for among parameters */
} Pattern;

struct HlPatterns {
    GArray *list;
    GPtrArray *prefixes; /* by module, made when first needed */
    GString *subject;
    int64_t deadline;
    const Pattern *runaway;
    char *scope; /* the last name without its lists, which captures may point into */
};

static void pattern_clear(void *data)
{
    Pattern *pattern = data;
    g_clear_pointer(&pattern->regex, g_regex_unref);
    g_free(pattern->text);
    g_free(pattern->name);
}

void hl_patterns_free(HlPatterns *patterns)
{
    g_array_unref(patterns->list);
    g_ptr_array_unref(patterns->prefixes);
    g_string_free(patterns->subject, TRUE);
    g_free(patterns->scope);
    g_free(patterns);
}

guint hl_patterns_count(const HlPatterns *patterns)
{
    return patterns->list->len;
}

/* --- Parsing. A piece is a part of the whole text, so that a message can say where it is. --- */

typedef struct {
    const char *whole;
    const char *start;
    const char *end;
} Piece;

static bool fail_at(Piece piece, const char *at, const char *cause, GError **error)
{
    /* Translators: a position, a pattern, and a cause such as "this } closes nothing". */
    g_set_error(error, HL_ERROR, HL_ERROR_USAGE, _("At character %d of “%s”: %s."),
                (int)g_utf8_strlen(piece.whole, at - piece.whole) + 1, piece.whole, cause);
    return false;
}

static Piece trim(Piece piece)
{
    while (piece.start < piece.end && g_ascii_isspace(*piece.start))
        piece.start++;
    while (piece.end > piece.start && g_ascii_isspace(piece.end[-1]))
        piece.end--;
    return piece;
}

static char *dup_piece(Piece piece)
{
    return g_strndup(piece.start, (gsize)(piece.end - piece.start));
}

static bool translate(Piece piece, GString *regex, GError **error)
{
    const char *outermost = NULL;
    int depth = 0;
    for (const char *at = piece.start; at < piece.end; at++) {
        if (*at == '}' && depth-- == 0)
            return fail_at(piece, at, _("this } closes nothing"), error);
        if (*at == '{' && depth++ == 0)
            outermost = at;
        if (*at == '*')
            g_string_append(regex, at > piece.start && at[-1] == '*' ? "" : ".*");
        else if (*at == '%')
            g_string_append(regex, "[\\w.?+-]*");
        else if (*at == '\\' || *at == '/')
            g_string_append(regex, "[\\\\/]");
        else if (*at == '{' || *at == '}')
            g_string_append_c(regex, *at == '{' ? '(' : ')');
        else if (g_ascii_ispunct(*at) && *at != '^' && *at != '|')
            g_string_append_c(g_string_append_c(regex, '\\'), *at);
        else
            g_string_append_c(regex, *at);
    }
    return depth == 0 || fail_at(piece, outermost, _("this { is never closed"), error);
}

/* "file::open" is a function of a namespace, and "file:///" starts a script's address. */
static bool has_prefix(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0 && text[strlen(prefix)] != ':' &&
           !g_str_has_prefix(text + strlen(prefix), "//");
}

static bool compile(Piece piece, Pattern *pattern, GError **error)
{
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GError) cause = NULL;
    pattern->text = dup_piece(piece);
    if (has_prefix(pattern->text, CATEGORY_PREFIX))
        pattern->category = pattern->text + strlen(CATEGORY_PREFIX);
    pattern->is_of_mine = g_ascii_strcasecmp(pattern->text, OWNER_MINE) == 0;
    pattern->is_of_others = g_ascii_strcasecmp(pattern->text, OWNER_OTHERS) == 0;
    pattern->is_of_file = has_prefix(pattern->text, FILE_PREFIX);
    piece.start += pattern->is_of_file ? strlen(FILE_PREFIX) : 0;
    if (piece.start < piece.end && *piece.start == '@')
        g_string_append_len(source, piece.start + 1, piece.end - piece.start - 1);
    else if (!translate(piece, source, error))
        return false;
    pattern->names_place = strchr(source->str, ' ');
    pattern->names_scope = !strpbrk(pattern->text, "@<>([ ") &&
                           (strstr(pattern->text, "::") || g_str_has_suffix(pattern->text, ".") ||
                            g_str_has_suffix(pattern->text, ".*"));
    pattern->regex = hl_search_new(source->str, true, &cause);
    return pattern->regex || fail_at(piece, piece.start, cause->message, error);
}

static bool parse_rule(Piece piece, Pattern *rule, GError **error)
{
    const char *comment_end =
        *piece.start == '[' ? memchr(piece.start, ']', (size_t)(piece.end - piece.start)) : NULL;
    const char *start = comment_end ? comment_end + 1 : piece.start;
    const char *arrow = start;
    while (arrow + 1 < piece.end && !((*arrow == '-' || *arrow == '=') && arrow[1] == '>'))
        arrow++;
    if (arrow + 1 >= piece.end)
        return fail_at(piece, piece.start,
                       _("a rule needs -> or => between its pattern and its group’s name"), error);
    rule->keeps_entry = *arrow == '=';
    rule->name = dup_piece(trim((Piece){piece.whole, arrow + 2, piece.end}));
    if (!compile(trim((Piece){piece.whole, start, arrow}), rule, error))
        return false;
    for (const char *at = arrow; at + 1 < piece.end; at++) {
        if (*at == '$' && g_ascii_digit_value(at[1]) > g_regex_get_capture_count(rule->regex))
            return fail_at(piece, at, _("the pattern has no such capture"), error);
    }
    return true;
}

HlPatterns *hl_patterns_new(const char *text, bool are_rules, GError **error)
{
    g_autoptr(HlPatterns) patterns = g_new(HlPatterns, 1);
    *patterns = (HlPatterns){g_array_new(FALSE, TRUE, sizeof(Pattern)),
                             g_ptr_array_new_with_free_func(g_free), g_string_new(NULL),
                             g_get_monotonic_time() + PATIENCE_S * G_TIME_SPAN_SECOND};
    GArray *list = patterns->list;
    g_array_set_clear_func(list, pattern_clear);
    for (const char *start = text; *start;) {
        const char *end = start + strcspn(start, ";");
        Piece piece = trim((Piece){text, start, end});
        start = *end ? end + 1 : end;
        if (piece.start == piece.end)
            continue;
        g_array_set_size(list, list->len + 1);
        if (!(are_rules ? parse_rule : compile)(piece, &g_array_index(list, Pattern, list->len - 1),
                                                error))
            return NULL;
    }
    if (list->len == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_USAGE, _("The pattern is empty."));
        return NULL;
    }
    return g_steal_pointer(&patterns);
}

/* --- Subjects --- */

/* "libc" for "libc.so.6", "app" for "app.dll [JIT]", "vdso" for "[vdso]". */
static char *dup_stem(const char *module_name)
{
    static GRegex *endings;
    if (g_once_init_enter(&endings))
        g_once_init_leave(
            &endings, g_regex_new("^\\[|\\.(dll|exe|sys|dylib|ko|so(\\.\\d+)*)( \\[JIT\\])?$|\\]$",
                                  G_REGEX_CASELESS, 0, NULL));
    return g_regex_replace_literal(endings, module_name, -1, 0, "", 0, NULL);
}

static char *dup_prefix(const HlModule *module)
{
    g_autofree char *folder =
        g_strndup(module->path, (gsize)(hl_path_get_last_part(module->path) - module->path));
    g_autofree char *stem = dup_stem(module->name);
    return g_strconcat(folder, stem, "!", NULL);
}

/* PerfView calls a function that has no name "?". */
static const char *get_question_mark(const HlFunction *function)
{
    return function->flags & HL_FUNCTION_UNNAMED ? "?" : "";
}

/* `module` is the function's or a copy of it, and `name` is its name or its label. */
static const char *make_subject(HlPatterns *patterns, const HlProfile *profile,
                                const HlFunction *function, HlModuleId module, const char *name)
{
    if (!function->module_name)
        return name;
    if (module == HL_NONE) {
        g_autofree char *stem = dup_stem(function->module_name);
        g_string_printf(patterns->subject, "%s!%s%s", stem, get_question_mark(function), name);
        return patterns->subject->str;
    }
    GPtrArray *prefixes = patterns->prefixes;
    g_ptr_array_set_size(prefixes, (int)MAX(prefixes->len, module + 1));
    if (!prefixes->pdata[module])
        prefixes->pdata[module] = dup_prefix(hl_profile_get_module(profile, module));
    g_string_assign(patterns->subject, prefixes->pdata[module]);
    g_string_append(patterns->subject, get_question_mark(function));
    return g_string_append(patterns->subject, name)->str;
}

static void append_literal(GString *regex, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == ';' || g_ascii_iscntrl(*at) || (*at == '>' && at > text && strchr("-=", at[-1])))
            g_string_append_printf(regex, "\\x%02x", *at);
        else
            g_string_append_c(
                strchr("\\^$.|?*+()[]{}", *at) ? g_string_append_c(regex, '\\') : regex, *at);
    }
}

static char *spell_module(const char *name)
{
    g_autofree char *stem = dup_stem(name);
    GString *pattern = g_string_new("@(^|[\\\\/])");
    append_literal(pattern, stem);
    return g_string_free(g_string_append_c(pattern, '!'), FALSE);
}

char *hl_pattern_for_module(const HlProfile *profile, HlModuleId module)
{
    return spell_module(hl_profile_get_module(profile, module)->name);
}

char *hl_pattern_for_function(const HlSnapshot *snapshot, HlFunctionId id)
{
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    g_autofree char *module = function->module_name ? spell_module(function->module_name) : NULL;
    GString *pattern = g_string_append(g_string_new(module ? module : "@^"), "(?-i)");
    append_literal(pattern, module ? get_question_mark(function) : "");
    append_literal(pattern, function->unique_name);
    return g_string_free(g_string_append_c(pattern, '$'), FALSE);
}

char *hl_pattern_for_path(const HlSnapshot *snapshot, HlNodeId node)
{
    g_autoptr(GArray) path = hl_snapshot_list_path(snapshot, node);
    GString *patterns = g_string_new(NULL);
    for (guint i = 0; i < path->len; i++) {
        g_autofree char *pattern =
            hl_pattern_for_function(snapshot, g_array_index(path, HlFunctionId, i));
        g_string_append_printf(patterns, "%s%s", i ? ";" : "", pattern);
    }
    return g_string_free(patterns, FALSE);
}

char *hl_pattern_for_file(const char *path)
{
    GString *pattern = g_string_new(FILE_PREFIX "@^(?-i)");
    append_literal(pattern, path);
    return g_string_free(g_string_append_c(pattern, '$'), FALSE);
}

char *hl_pattern_for_category(const HlProfile *profile, HlCategoryId category)
{
    return g_strconcat(CATEGORY_PREFIX, hl_profile_get_category_key(profile, category), NULL);
}

/* --- Matching --- */

static bool is_of_category(const HlSymbols *symbols, const HlFunction *function, const char *key)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    HlCategoryId of_module = function->module == HL_NONE
                                 ? function->category
                                 : hl_profile_get_module(profile, function->module)->category;
    return g_ascii_strcasecmp(key, hl_profile_get_category_key(profile, function->category)) == 0 ||
           g_ascii_strcasecmp(key, hl_profile_get_category_key(profile, of_module)) == 0;
}

static bool match_text(HlPatterns *patterns, const Pattern *pattern, const char *subject,
                       GMatchInfo **captures)
{
    g_autoptr(GError) error = NULL;
    if (captures)
        g_clear_pointer(captures, g_match_info_unref);
    bool is_match = !patterns->runaway &&
                    g_regex_match_full(pattern->regex, subject, -1, 0, 0, captures, &error);
    if (error || (!patterns->runaway && g_get_monotonic_time() > patterns->deadline))
        patterns->runaway = pattern;
    return is_match;
}

static bool match_in_module(HlPatterns *patterns, const Pattern *pattern, const HlProfile *profile,
                            const HlFunction *function, HlModuleId module, GMatchInfo **captures)
{
    const char *names[] = {function->name, pattern->names_place ? function->unique_name : NULL,
                           pattern->names_place || pattern->names_scope ? function->label : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!names[i] || (i > 0 && names[i] == names[0]))
            continue;
        const char *name = names[i];
        if (pattern->names_scope && strpbrk(name, "<([")) {
            g_free(patterns->scope);
            name = patterns->scope = hl_name_dup_without_lists(name);
        }
        if (match_text(patterns, pattern, make_subject(patterns, profile, function, module, name),
                       captures))
            return true;
    }
    return false;
}

/* `group` is the name that an earlier rule has given the function, or NULL. */
static bool match(HlPatterns *patterns, const Pattern *pattern, const HlSymbols *symbols,
                  const HlFunction *function, const char *group, GMatchInfo **captures)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    if (pattern->category)
        return !group && is_of_category(symbols, function, pattern->category);
    if (pattern->is_of_mine)
        return !group && (function->flags & HL_FUNCTION_MINE);
    if (pattern->is_of_others)
        return !group && !(function->flags & (HL_FUNCTION_MINE | HL_FUNCTION_GROUP |
                                              HL_FUNCTION_CUT | HL_FUNCTION_NO_STACK));
    if (pattern->is_of_file)
        return match_text(patterns, pattern, function->file ? function->file : "", captures);
    if (group)
        return match_text(patterns, pattern, group, captures);
    if (!(function->flags & HL_FUNCTION_IN_COPIES))
        return match_in_module(patterns, pattern, profile, function, function->module, captures);
    HlModuleId first = hl_profile_get_first_copy(profile, function->module);
    for (HlModuleId id = first; id < hl_profile_count_modules(profile); id++) {
        if (hl_profile_get_first_copy(profile, id) == first &&
            match_in_module(patterns, pattern, profile, function, id, captures))
            return true;
    }
    return false;
}

bool hl_patterns_match_one(HlPatterns *patterns, guint index, const HlSymbols *symbols,
                           HlFunctionId function)
{
    const HlFunction *row = hl_symbols_get_function(symbols, function);
    for (guint i = index == G_MAXUINT ? 0 : index; i < patterns->list->len && i <= index; i++) {
        const Pattern *pattern = &g_array_index(patterns->list, Pattern, i);
        if (match(patterns, pattern, symbols, row, NULL, NULL))
            return true;
    }
    return false;
}

uint8_t *hl_patterns_match_all(HlPatterns *patterns, guint index, const HlSymbols *symbols,
                               GError **error)
{
    g_autofree uint8_t *flags = g_new0(uint8_t, hl_symbols_count_functions(symbols) + 1);
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(symbols); id++)
        flags[id] = hl_patterns_match_one(patterns, index, symbols, id);
    return hl_patterns_check(patterns, error) ? g_steal_pointer(&flags) : NULL;
}

static char *expand_name(const char *name, const GMatchInfo *captures)
{
    GString *text = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (*at == '$' && g_ascii_isdigit(at[1])) {
            int number = g_ascii_digit_value(*++at);
            g_autofree char *capture = captures ? g_match_info_fetch(captures, number) : NULL;
            g_string_append(text, capture ? capture : "");
        } else {
            g_string_append_c(text, *at);
        }
    }
    return g_string_free(text, FALSE);
}

static char *dup_entry(const HlFunction *function)
{
    g_autofree char *stem = function->module_name ? dup_stem(function->module_name) : NULL;
    return stem ? g_strconcat(stem, "!",
                              function->flags & HL_FUNCTION_UNNAMED ? "?" : function->unique_name,
                              NULL)
                : g_strdup(function->unique_name);
}

char *hl_patterns_find_group(HlPatterns *rules, const HlSymbols *symbols, HlFunctionId function,
                             char **entry)
{
    const HlFunction *row = hl_symbols_get_function(symbols, function);
    char *group = NULL;
    *entry = NULL;
    for (guint i = 0; i < rules->list->len && !*entry; i++) {
        const Pattern *rule = &g_array_index(rules->list, Pattern, i);
        g_autoptr(GMatchInfo) captures = NULL;
        if (!match(rules, rule, symbols, row, group, &captures))
            continue;
        if (!*rule->name)
            break;
        char *name = expand_name(rule->name, captures);
        g_free(group); /* which the captures point into */
        group = name;
        *entry = rule->keeps_entry ? dup_entry(row) : NULL;
    }
    return group;
}

bool hl_patterns_check(HlPatterns *patterns, GError **error)
{
    if (patterns->runaway)
        g_set_error(error, HL_ERROR, HL_ERROR_USAGE,
                    _("The pattern “%s” was stopped, because it backtracks without end."),
                    patterns->runaway->text);
    return !patterns->runaway;
}
