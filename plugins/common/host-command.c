/* Checks and starts the command of a recording's target. */
#define _GNU_SOURCE
#include "host.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

bool host_check_command(const HlRecordTarget *target, GError **error)
{
    const char *name = target->command[0];
    /* There the files or the PATH are others. */
    if (host_is_outside() || g_environ_getenv((char **)target->environment, "PATH"))
        return true;
    g_autofree char *path = strchr(name, '/')
                                ? g_canonicalize_filename(name, target->working_folder)
                                : g_find_program_in_path(name);
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return record_fail_without_command(error, target);
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *remedy = g_strconcat("chmod +x ", quoted, NULL);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ||
           record_fail(error, remedy, _("“%s” is not marked as a program. Mark it:"), name);
}

/* The file, or else a copy of our own stream: GLib would close the original in the child. */
static int open_stream(const char *path, int own)
{
    return path ? open(path, O_RDWR | O_APPEND | O_CLOEXEC)
                : fcntl(own, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

HostChild *host_spawn_for(const HlRecordTarget *target, const char *const *words, int *fds,
                          int n_fds, GError **error)
{
    const char *sink = target->hides_output ? "/dev/null" : target->log;
    fds[STDIN_FILENO] = open_stream(target->hides_input ? "/dev/null" : NULL, STDIN_FILENO);
    fds[STDOUT_FILENO] = open_stream(sink, STDOUT_FILENO);
    fds[STDERR_FILENO] = open_stream(sink, STDERR_FILENO);
#ifdef __linux__
    if (target->adopts_orphans)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    HostChild *child =
        host_spawn(words, target->working_folder, target->environment, fds, n_fds, error);
    for (int i = 0; i <= STDERR_FILENO; i++)
        close(fds[i]);
    return child;
}
