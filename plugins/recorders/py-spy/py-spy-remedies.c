/* Turns py-spy's failure into the one thing to do about it. py-spy speaks only English. */
#include "host.h"
#include "py-spy.h"

#include <glib/gi18n-lib.h>

/* The first group of the first match, or NULL. */
static char *find(const char *pattern, const char *said)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, said, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool explain_denial(const HlRecordTarget *target, GError **error)
{
    if (target->command)
        return record_fail(error, "docker run --cap-add SYS_PTRACE …",
                           _("A container or a security policy forbids py-spy to read the program. "
                             "It needs the capability SYS_PTRACE, as in:"));
    g_autofree char *remedy = g_strdup_printf(
        host_is_outside() ? "sudo env \"PATH=$PATH\" py-spy record --format speedscope --pid %d"
                          : "sudo env \"PATH=$PATH\" hotloupe-cli record --recorder py-spy %d",
        target->pid);
    return record_fail(error, remedy, _("py-spy may not read process %d. Record it as root:"),
                       target->pid);
}

bool py_spy_explain_failure(const HlRecordTarget *target, const HlRecordOutcome *outcome,
                            const char *said, GError **error)
{
    g_autofree char *version = find("Unsupported version of Python: ([\\w.]+)", said);
    if (version)
        return record_fail(error, "pipx upgrade py-spy",
                           _("This py-spy cannot read Python %s. Install a newer one:"), version);
    g_autofree char *denial =
        find("(?i)(permission denied|operation not permitted|check if it is running)", said);
    if (denial && !outcome->has_status)
        return explain_denial(target, error);
    g_autofree char *cause = find("^(?:Error|error): (.*)", said);
    if (cause && !strstr(cause, "No python processes"))
        return record_fail(error, NULL, _("py-spy cannot record here: %.400s"), cause);
    if (outcome->has_status)
        return record_fail(error, NULL,
                           _("py-spy saw no Python run, so there is no trace. The command ended "
                             "with status %d. Its Python must run for some tenths of a second."),
                           (int)outcome->status);
    return record_fail(error, NULL, _("py-spy saw no Python run, so there is no trace."));
}
