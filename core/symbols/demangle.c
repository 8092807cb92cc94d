/* See demangle.h. libiberty does the work, for all but MSVC's names. */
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

char *hl_demangle(const char *name)
{
    if (name[0] == '?')
        return hl_demangle_msvc(name);
    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        return NULL;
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
