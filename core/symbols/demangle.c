/* See demangle.h. libiberty does the work, for all but the names of MSVC and Java. */
#include "symbols/demangle.h"

#include <glib.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* where Fedora has it */
#endif

/* Back-references let a short name expand exponentially. Past this length it stays mangled. */
enum {
    MAX_DEMANGLED_BYTES = 256 << 10
};

typedef int (*Demangler)(const char *name, int options, demangle_callbackref emit, void *data);

typedef struct {
    GString *text;
    jmp_buf too_long;
} Output;

static void emit(const char *piece, size_t length, void *data)
{
    Output *output = data;
    if (output->text->len + length > MAX_DEMANGLED_BYTES)
        longjmp(output->too_long, 1); /* the callback has no other way to stop the demangler */
    g_string_append_len(output->text, piece, (gssize)length);
}

static bool run(Demangler demangler, const char *name, GString *text)
{
    Output output = {.text = g_string_truncate(text, 0)};
    if (setjmp(output.too_long))
        return false;
    return demangler(name, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, emit, &output) != 0;
}

static char *demangle_itanium(const char *name)
{
    /* A suffix such as "@plt" is no part of the mangling. */
    const char *suffix = name + strcspn(name, "@");
    g_autofree char *mangled = g_strndup(name, (gsize)(suffix - name));
    g_autoptr(GString) text = g_string_new(NULL);
    /* Rust's older scheme is valid Itanium too, so it goes first. */
    if (!run(rust_demangle_callback, mangled, text) &&
        !run(cplus_demangle_v3_callback, mangled, text))
        return NULL;
    return g_strconcat(text->str, suffix, NULL);
}

/* A tool that took a name in Rust's older scheme for C++ leaves its escapes, and mostly its hash:
 * "Box$LT$T$GT$::new::h0123456789abcdef". This mangles it again, for libiberty to finish. */
static char *finish_rust(const char *name)
{
    static const char any_hash[] = "h0123456789abcdef";
    static GRegex *shape;
    if (g_once_init_enter(&shape))
        g_once_init_leave(
            &shape,
            g_regex_new("^(?=.*(?:\\$(?:LT|GT|RF|BP|LP|RP|C|SP|u[0-9a-f]{2})\\$|::h[0-9a-f]{16}"
                        "(?:$|\\.)))([\\w$.:]+?)(?:::h[0-9a-f]{16}(?:\\.llvm\\.\\w+)?)?$",
                        G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!strstr(name, "::") || (!strchr(name, '$') && !strstr(name, "::h")) ||
        !g_regex_match(shape, name, 0, &match))
        return NULL;
    g_autofree char *path = g_match_info_fetch(match, 1);
    g_auto(GStrv) parts = g_strsplit(path, "::", -1);
    g_autoptr(GString) mangled = g_string_new("_ZN");
    for (char **part = parts; *part; part++)
        g_string_append_printf(mangled, "%u%s", (unsigned)strlen(*part), *part);
    g_string_append_printf(mangled, "%u%sE", (unsigned)strlen(any_hash), any_hash);
    g_autoptr(GString) text = g_string_new(NULL);
    return run(rust_demangle_callback, mangled->str, text) ? g_strdup(text->str) : NULL;
}

char *hl_demangle(const char *name)
{
    static const char android_linker[] = "__dl_"; /* which it puts before each of its symbols */
    const char *own = name;
    if (g_str_has_prefix(own, android_linker) && own[strlen(android_linker)])
        own += strlen(android_linker);
    const char *mangled = own + (g_str_has_prefix(own, "__Z") || g_str_has_prefix(own, "__R"));
    char *readable = NULL;
    if (own[0] == '?')
        readable = hl_demangle_msvc(own);
    else if (mangled[0] == '_' && (mangled[1] == 'Z' || mangled[1] == 'R'))
        readable = demangle_itanium(mangled);
    else if (!(readable = finish_rust(own)))
        readable = hl_demangle_java(own);
    return readable || own == name ? readable : g_strdup(own);
}

GStrv hl_name_list_functions(const char *name)
{
    enum {
        MOST_INLINED = 256
    };
    const char *arrow = strstr(name, "->");
    g_autofree char *first = arrow ? g_strndup(name, (gsize)(arrow - name)) : NULL;
    g_autofree char *method = first && arrow[2] ? hl_demangle_java(first) : NULL;
    GStrv names = g_strsplit(name, "->", method ? MOST_INLINED : 1);
    guint count = 0;
    for (char **part = names; *part; part++) {
        g_autofree char *given = *part;
        char *readable = *given ? hl_demangle(given) : NULL;
        if (*given)
            names[count++] = readable ? readable : g_steal_pointer(&given);
    }
    names[count] = NULL;
    return names;
}
