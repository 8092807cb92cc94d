/* See names.h. */
#include "names.h"

#define DIGITS "0123456789"
#define ANONYMOUS_NAMESPACE "(anonymous namespace)"
#define HASHED_NAMESPACE_PREFIX "?A0x"
#define NGEN_COLD_PREFIX "[COLD] "

/* --- C++ --- */

/* Where the template arguments that end a name begin, or its length if there are none. */
static size_t measure_without_arguments(const char *name)
{
    size_t length = strlen(name);
    size_t depth = 0;
    if (!g_str_has_suffix(name, ">"))
        return length;
    for (size_t at = length - 1; at > 0; at--) {
        depth += name[at] == '>';
        if (name[at] == '<' && --depth == 0) {
            bool is_whole_part = name[at - 1] == ':'; /* as <lambda_1> is */
            return is_whole_part || g_str_has_suffix(name, "operator<=>") ? length : at;
        }
    }
    return length;
}

/* The length of the anonymous namespace that `text` begins with, in any spelling; or 0. */
static size_t measure_anonymous_namespace(const char *text)
{
    if (g_str_has_prefix(text, "`anonymous namespace'") ||
        g_str_has_prefix(text, "`anonymous-namespace'"))
        return strlen("`anonymous namespace'");
    return g_str_has_prefix(text, HASHED_NAMESPACE_PREFIX) ? strcspn(text, ":") : 0;
}

static GString *unify_anonymous_namespaces(const char *name, size_t length)
{
    GString *text = g_string_sized_new(length);
    for (size_t at = 0; at < length;) {
        size_t anonymous = strchr("`?", name[at]) ? measure_anonymous_namespace(name + at) : 0;
        if (anonymous)
            g_string_append(text, ANONYMOUS_NAMESPACE);
        else
            g_string_append_c(text, name[at]);
        at += MAX(anonymous, 1);
    }
    return text;
}

/* --- C --- */

/* Calling conventions add the size of the arguments: _stdcall@8, @fastcall@8, vectorcall@@8. */
static void strip_decoration(GString *name, bool has_underscore)
{
    const char *mark = strrchr(name->str, '@');
    bool has_size = mark && mark > name->str && mark[1] && !mark[1 + strspn(mark + 1, DIGITS)];
    bool is_vectorcall = has_size && mark[-1] == '@';
    if (has_size)
        g_string_truncate(name, mark - name->str - is_vectorcall);
    if ((has_size || has_underscore) && !is_vectorcall && name->len > 1 &&
        strchr("_@", name->str[0]))
        g_string_erase(name, 0, 1);
}

static void cut_at(GString *name, const char *place)
{
    if (place && place > name->str)
        g_string_truncate(name, place - name->str);
}

/* GCC and clang call the rarely run part of a function NAME.cold or NAME.cold.1. */
static void strip_cold_suffix(GString *name)
{
    const char *suffix = g_strrstr(name->str, ".cold");
    if (suffix && strspn(suffix + strlen(".cold"), "." DIGITS) == strlen(suffix + strlen(".cold")))
        cut_at(name, suffix);
}

/* --- .NET --- */

/* NGEN writes "[COLD] Class.Method(Int32){shared}" or "Class.Method(Int32)$##6000123". */
static void strip_ngen_marks(GString *name)
{
    if (g_str_has_prefix(name->str, NGEN_COLD_PREFIX))
        g_string_erase(name, 0, strlen(NGEN_COLD_PREFIX));
    cut_at(name, strstr(name->str, "$#"));
    const char *remarks = strstr(name->str, "){");
    cut_at(name, remarks ? remarks + 1 : NULL);
}

/* --- Whole names --- */

static bool is_mangled(const char *name)
{
    return name[0] == '?' && !g_str_has_prefix(name, HASHED_NAMESPACE_PREFIX);
}

bool name_may_be_overloaded(const char *name)
{
    return is_mangled(name) && !g_str_has_prefix(name, "??$");
}

char *name_from_procedure(const char *name)
{
    if (is_mangled(name))
        return g_strdup(name);
    GString *text = unify_anonymous_namespaces(name, measure_without_arguments(name));
    strip_decoration(text, false);
    return g_string_free(text, FALSE);
}

char *name_from_scope(const char *scope, const char *name)
{
    /* MSVC does not repeat the class's name for these. */
    bool is_destructor = g_str_equal(name, "{dtor}");
    g_autofree char *bare_scope = NULL;
    if (is_destructor || g_str_equal(name, "{ctor}")) {
        bare_scope = g_strndup(scope, measure_without_arguments(scope));
        const char *colon = strrchr(bare_scope, ':');
        name = colon ? colon + 1 : bare_scope;
    }
    g_autofree char *whole =
        g_strconcat(scope, *scope ? "::" : "", is_destructor ? "~" : "", name, NULL);
    return name_from_procedure(whole);
}

char *name_from_linker(const char *name, bool has_underscore)
{
    if (is_mangled(name))
        return g_strdup(name);
    GString *text = g_string_new(name);
    strip_ngen_marks(text);
    strip_cold_suffix(text);
    strip_decoration(text, has_underscore);
    return g_string_free(text, FALSE);
}

char *spell_debug_id(HlCursor guid, uint32_t age)
{
    uint32_t first = hl_cursor_u32(&guid);
    unsigned second = hl_cursor_u16(&guid);
    unsigned third = hl_cursor_u16(&guid);
    guid.big_endian = true;
    guint64 rest = hl_cursor_u64(&guid);
    return g_strdup_printf("%08X%04X%04X%016" G_GINT64_MODIFIER "X%X", first, second, third, rest,
                           age);
}
