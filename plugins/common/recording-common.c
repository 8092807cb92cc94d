/* See recording-common.h. */
#include "recording-common.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

bool record_fail(GError **error, const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A line feed in a name must not make the rest of that name look like the remedy. */
    g_autofree char *line = g_utf8_make_valid(g_strdelimit(text, "\n", ' '), -1);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "%s%s%s", line, remedy ? "\n" : "",
                remedy ? remedy : "");
    return false;
}

bool record_fail_to_write(GError **error, const char *path, int code)
{
    if (code == EROFS && g_getenv("FLATPAK_ID"))
        return record_fail(error, "flatpak run --filesystem=\"$PWD\" …",
                           _("The sandbox may not write “%s”. Let it write to the folder:"), path);
    return record_fail(error, NULL, _("Cannot write “%s”: %s"), path, g_strerror(code));
}

bool record_fail_without_command(GError **error, const HlRecordTarget *target)
{
    const char *name = target->command[0];
    g_autofree char *here = g_canonicalize_filename(name, target->working_folder);
    bool is_bare = !strpbrk(name, "/" G_DIR_SEPARATOR_S);
    if (is_bare && g_file_test(here, G_FILE_TEST_IS_REGULAR))
        return record_fail(error, NULL,
                           _("There is no command “%s”. For the file in the working folder, write "
                             "“.%c%s”."),
                           name, G_DIR_SEPARATOR, name);
    if (strchr(name, ' ') && !target->command[1])
        return record_fail(error, NULL,
                           _("There is no command “%s”. No shell splits it, so give each argument "
                             "as a word of its own."),
                           name);
    if (is_bare)
        return record_fail(
            error, NULL, _("There is no command “%s” on the PATH. Give the program’s path."), name);
    return record_fail(error, NULL, _("There is no program at “%s”. Check the path."), here);
}

void record_list_stack_kinds(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "dwarf", "DWARF");
    hl_choices_add(choices, "frame-pointers", _("Frame Pointers"));
}
