/* Turns perf's refusal into the one thing to do about it. perf speaks only English. */
#include "host.h"
#include "perf.h"

#include <glib/gi18n-lib.h>

static bool explain_absence(GError **error)
{
    static const char *const commands[][2] = {
        {"ubuntu", "sudo apt install linux-tools-$(uname -r)"},
        {"debian", "sudo apt install linux-perf"},
        {"fedora", "sudo dnf install perf"},
        {"suse", "sudo zypper install perf"},
        {"arch", "sudo pacman -S perf"},
        {"alpine", "sudo apk add perf"},
    };
    g_autofree char *release = NULL;
    g_file_get_contents(host_is_outside() ? "/run/host/os-release" : "/etc/os-release", &release,
                        NULL, NULL);
    for (size_t i = 0; release && i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *pattern = g_strdup_printf("^ID(_LIKE)?=.*\\b%s\\b", commands[i][0]);
        if (g_regex_match_simple(pattern, release, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
            return record_fail(error, commands[i][1],
                               _("Recording needs perf, which is not installed. Install it:"));
    }
    return record_fail(error, NULL,
                       _("Recording needs perf. Install your system’s package of it."));
}

static int read_setting(const char *name)
{
    g_autofree char *path = g_build_filename("/proc/sys/kernel", name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? (int)g_ascii_strtoll(text, NULL, 10) : 0;
}

static bool is_foreign(int pid)
{
    g_autoptr(GArray) processes = host_list_processes(NULL);
    for (guint i = 0; processes && i < processes->len; i++) {
        if (g_array_index(processes, HostProcess, i).pid == pid)
            return !g_array_index(processes, HostProcess, i).is_own;
    }
    return false;
}

/* The levels are those of the kernel's admin-guide/perf-security. */
static bool explain_denial(const HlRecordTarget *target, const PerfSettings *settings,
                           GError **error)
{
    if (target->pid && !target->is_system_wide && is_foreign(target->pid)) {
        g_autofree char *remedy =
            g_strdup_printf(host_is_outside() ? "sudo perf record --call-graph dwarf -p %d"
                                              : "sudo hotloupe-cli record %d",
                            target->pid);
        return record_fail(error, remedy,
                           _("Process %d belongs to another user. Record it as root:"),
                           target->pid);
    }
    int needed = target->is_system_wide ? 0 : settings->has_waits ? 1 : 2;
    if (read_setting("perf_event_paranoid") <= needed)
        return record_fail(error, "docker run --cap-add PERFMON …",
                           _("A container or a security policy forbids perf. It needs the "
                             "capability PERFMON, as in:"));
    g_autofree char *remedy = g_strdup_printf("sudo sysctl kernel.perf_event_paranoid=%d", needed);
    return record_fail(error, remedy, "%s %s",
                       needed == 0   ? _("You may not record the whole system.")
                       : needed == 1 ? _("You may not record waits, which begin in the kernel.")
                                     : _("You may not record programs."),
                       _("This allows it for all users, until the next boot:"));
}

bool perf_explain_refusal(const HlRecordTarget *target, const PerfSettings *settings,
                          const char *said, GError **error)
{
    /* Ubuntu's perf is a script that looks for the one of the running kernel. */
    if (!said || strstr(said, "perf not found for kernel"))
        return explain_absence(error);
    if (strstr(said, "perf_event_paranoid") || strstr(said, "No permission"))
        return explain_denial(target, settings, error);
    if (strstr(said, "perf_event_max_sample_rate")) {
        g_autofree char *remedy =
            g_strdup_printf("sudo sysctl kernel.perf_event_max_sample_rate=%d", settings->rate);
        return record_fail(error, remedy,
                           _("The kernel allows %d samples a second. Choose a lower rate, or raise "
                             "the limit:"),
                           read_setting("perf_event_max_sample_rate"));
    }
    if (*settings->events && (strstr(said, "event syntax error") || strstr(said, "not supported")))
        return record_fail(
            error, "perf list",
            _("perf cannot sample “%s” on this machine. This lists the events that it "
              "knows:"),
            settings->events);
    if (strstr(said, "unknown option"))
        return record_fail(error, NULL, _("This perf is too old. Install version 5.12 or later."));
    g_autofree char *words = g_strstrip(g_strdup(said));
    return record_fail(error, NULL, _("perf cannot record here: %.400s"), words);
}
