/* See editor-command.h. */
#include "editor-command.h"

#include <glib/gi18n.h>
#include <stdbool.h>

#define FILE_PLACE "{file}"

static GStrv refuse(GError **error, const char *reason)
{
    g_set_error_literal(error, G_SHELL_ERROR, G_SHELL_ERROR_FAILED, reason);
    return NULL;
}

GStrv gui_editor_command_expand(const char *command, const char *file, guint32 line, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, error))
        return NULL;
#ifdef G_OS_WIN32
    /* Editors often start through a batch file, whose arguments cmd.exe reads as commands. */
    if (strpbrk(file, "&|<>^%!\""))
        return refuse(error, _("The file’s name is not safe to pass to a command."));
#endif
    /* Being absolute, it cannot start like an option. */
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    g_autofree char *number = g_strdup_printf("%u", MAX(line, 1));
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    bool has_file = false;
    for (char **word = words; *word; word++) {
        bool is_file = strstr(*word, FILE_PLACE) != NULL;
        /* A word with spaces is a script for some other program to split and run. */
        if (is_file && (word == words || strpbrk(*word, " \t\n")))
            return refuse(error, _("{file} must be in an argument of its own, with no spaces."));
        has_file |= is_file;
        g_autoptr(GString) argument = g_string_new(*word);
        g_string_replace(argument, "{line}", number, 0);
        g_string_replace(argument, FILE_PLACE, path, 0);
        g_strv_builder_add(arguments, argument->str);
    }
    if (!has_file)
        g_strv_builder_add(arguments, path);
    return g_strv_builder_end(arguments);
}
