/* See srcsrv.h. A file's line has fields, which the variables know as %var1%, %var2% and so on:
 *
 *     SRCSRV: variables ---
 *     SRCSRVTRG=https://example.org/%var3%/%var2%
 *     SRCSRV: source files ---
 *     c:\game\main.c*main.c*v1.2
 */
#include "srcsrv.h"

#include <hotloupe/hotloupe.h>

enum {
    MOST_STEPS = 1000, /* of one expansion, in which variables may name each other without end */
    MOST_DEPTH = 16,
    LONGEST_TARGET = 8192,
};

struct Srcsrv {
    GStrv lines;
    GHashTable *variables; /* by name in lower case */
    GHashTable *files;     /* a path in lower case -> its line */
};

Srcsrv *srcsrv_new(HlCursor text)
{
    if (text.left == 0)
        return NULL;
    g_autofree char *all = g_strndup((const char *)text.at, text.left);
    Srcsrv *self = g_new(Srcsrv, 1);
    *self = (Srcsrv){g_strsplit_set(all, "\r\n", -1),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    bool are_files = false;
    for (char **line = self->lines; *line; line++) {
        char *end = strchr(*line, are_files ? '*' : '=');
        if (g_str_has_prefix(*line, "SRCSRV:"))
            are_files = g_str_has_prefix(*line, "SRCSRV: source files");
        else if (end)
            g_hash_table_insert(are_files ? self->files : self->variables,
                                g_ascii_strdown(*line, end - *line), are_files ? *line : end + 1);
    }
    return self;
}

void srcsrv_free(Srcsrv *self)
{
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->variables);
    g_strfreev(self->lines);
    g_free(self);
}

typedef struct {
    const Srcsrv *srcsrv;
    GStrv fields;
    int steps_left; /* below 0 once it has failed */
} Expansion;

// NOLINTBEGIN(misc-no-recursion): at most MOST_DEPTH deep
static const char *expand(Expansion *self, const char *text, char stop, int depth, GString *out);

static void append_variable(Expansion *self, const char *name, int depth, GString *out)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    guint64 field = 0;
    const char *value = g_hash_table_lookup(self->srcsrv->variables, key);
    if (g_str_has_prefix(key, "var") &&
        g_ascii_string_to_unsigned(key + 3, 10, 1, g_strv_length(self->fields), &field, NULL))
        g_string_append(out, self->fields[field - 1]);
    else if (value)
        expand(self, value, '\0', depth + 1, out);
    else /* such as %targ%, a folder for a command's output */
        self->steps_left = -1;
}

/* `text` follows the function's opening bracket. Returns what follows its closing one. */
static const char *append_call(Expansion *self, const char *name, const char *text, int depth,
                               GString *out)
{
    g_autoptr(GString) argument = g_string_new(NULL);
    text = expand(self, text, ')', depth + 1, argument);
    if (g_ascii_strcasecmp(name, "fnvar") == 0)
        append_variable(self, argument->str, depth, out);
    else if (g_ascii_strcasecmp(name, "fnfile") == 0)
        g_string_append(out, hl_path_get_last_part(argument->str));
    else if (g_ascii_strcasecmp(name, "fnbksl") == 0)
        g_string_append(out, g_strdelimit(argument->str, "/", '\\'));
    else
        self->steps_left = -1;
    return text + (*text != '\0');
}

static const char *expand(Expansion *self, const char *text, char stop, int depth, GString *out)
{
    while (*text && *text != stop && self->steps_left >= 0) {
        const char *end = *text == '%' ? strchr(text + 1, '%') : NULL;
        g_autofree char *name = end ? g_strndup(text + 1, (gsize)(end - text - 1)) : NULL;
        self->steps_left -= end != NULL;
        if (depth > MOST_DEPTH || out->len > LONGEST_TARGET)
            self->steps_left = -1;
        else if (!end || !*name)
            g_string_append_c(out, *text);
        else if (end[1] == '(' && g_ascii_strncasecmp(name, "fn", 2) == 0)
            end = append_call(self, name, end + 2, depth, out) - 1;
        else
            append_variable(self, name, depth, out);
        text = (end ? end : text) + 1;
    }
    return text;
}
// NOLINTEND(misc-no-recursion)

char *srcsrv_dup_target(const Srcsrv *self, const char *path)
{
    g_autofree char *key = g_ascii_strdown(path, -1);
    const char *line = g_hash_table_lookup(self->files, key);
    if (!line)
        return NULL;
    g_auto(GStrv) fields = g_strsplit(line, "*", -1);
    Expansion expansion = {self, fields, MOST_STEPS};
    g_autoptr(GString) command = g_string_new(NULL);
    g_autoptr(GString) target = g_string_new(NULL);
    if (g_hash_table_contains(self->variables, "srcsrvcmd"))
        append_variable(&expansion, "srcsrvcmd", 0, command);
    append_variable(&expansion, "srcsrvtrg", 0, target);
    if (expansion.steps_left < 0 || command->len > 0)
        return NULL;
    return g_uri_escape_string(g_strdelimit(target->str, "\\", '/'), ":/?#[]@!$&'()*+,;=%", FALSE);
}
