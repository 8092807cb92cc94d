/* See tool.h. */
#include "tool.h"
#include "program.h"

#ifdef G_OS_WIN32
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

static bool explain_refusal(uint32_t code, const char *said, GError **error)
{
    if (code == WPR_NO_PRIVILEGE || code == WPR_ACCESS_DENIED)
        return record_fail(error, NULL,
                           _("Windows lets only administrators record. Start Hotloupe or its "
                             "terminal with “Run as administrator”."));
    if (code == WPR_ALREADY_RUNNING)
        return record_fail(
            error, STOP_BY_HAND,
            _("Another recording of Hotloupe’s still runs. Stop it there, or save it by hand:"));
    if (code == WPR_COLLECTOR_IN_USE)
        return record_fail(error, "logman query -ets",
                           _("Another tool is recording. Stop it; this lists what runs:"));
    return record_fail(error, NULL, _("wpr failed with 0x%08x: %.400s"), code, said);
}

char *tool_call(Tool *self, const char *const *words, GError **error)
{
    ProgramOptions options = {.output = self->log, .hides_input = true, .is_helper = true};
    g_autoptr(Program) wpr = program_start(self->path, words, &options, error);
    uint32_t code = 0;
    if (!wpr)
        return NULL;
    program_wait(wpr, -1, &code);
    self->code = code;
    g_autofree char *bytes = NULL;
    g_file_get_contents(self->log, &bytes, NULL, NULL);
    g_unlink(self->log);
    g_autofree char *said = g_strstrip(g_utf8_make_valid(bytes ? bytes : "", -1));
    g_strdelimit(said, "\r\t", ' ');
    return code == 0 || explain_refusal(code, said, error) ? g_steal_pointer(&said) : NULL;
}

bool tool_run(Tool *self, const char *const *words, GError **error)
{
    g_autofree char *said = tool_call(self, words, error);
    return said != NULL;
}
#endif
