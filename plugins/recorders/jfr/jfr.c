/* Each JVM of a command starts a Flight Recording because JAVA_TOOL_OPTIONS says so, and one that
 * runs already is asked with jcmd. All write into one folder, when they exit or are told to stop.
 */
#define _GNU_SOURCE
#include "jfr.h"

#include "host.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

typedef struct {
    const HlRecordTarget *target;
    const char *path;
    char *folder;
    char *name; /* of the recording, as "name=…" */

    HostChild *command;
    bool is_attached;
    bool leaves_children;
    int64_t next_census_us;
} Recorder;

/* --- Asking a JVM --- */

/* jcmd sends a signal that would end any other program. */
static bool is_java(int pid)
{
    return host_find_runtime(pid, &(bool){false}) == HL_RUNTIME_JAVA;
}

/* `order` is JFR.start or JFR.stop. Returns the JVM's answer. */
static char *ask(const Recorder *self, int pid, const char *order, const char *more, GError **error)
{
    g_autofree char *id = g_strdup_printf("%d", pid);
    return host_run((const char *const[]){"env", "-u", "JAVA_TOOL_OPTIONS", "jcmd", id, order,
                                          self->name, more, NULL},
                    &(int){0}, error);
}

static void stop_recording(const Recorder *self, int pid)
{
    g_autofree char *file =
        g_strdup_printf("filename=\"%s/" JFR_FILE_PREFIX "%d-stopped.jfr\"", self->folder, pid);
    if (is_java(pid))
        g_free(ask(self, pid, "JFR.stop", file, NULL));
}

static bool attach(Recorder *self, GError **error)
{
    g_autofree char *more =
        g_strdup_printf("settings=profile maxsize=0 dumponexit=true filename=\"%s\"", self->folder);
    g_autofree char *said = ask(self, self->target->pid, "JFR.start", more, error);
    self->is_attached = said && strstr(said, "Started recording");
    if (said && !self->is_attached)
        record_fail(error, NULL, _("The JDK’s jcmd could not start a recording: %.400s"),
                    g_strstrip(said));
    return self->is_attached;
}

/* --- Starting a command --- */

/* Without DebugNonSafepoints, a sample of compiled code gets the line of the nearest safepoint.
 * -Xlog keeps a greeting out of the program's output. The JVM reads quotes in this variable as a
 * shell does. The user's own flags come last, and so win. */
static char *spell_flags(const Recorder *self)
{
    const char *own = g_environ_getenv((char **)self->target->environment, "JAVA_TOOL_OPTIONS");
    g_auto(GStrv) parts = g_strsplit(self->folder, "'", -1);
    g_autofree char *folder = g_strjoinv("'\"'\"'", parts);
    g_autofree char *flags =
        g_strdup_printf("-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -Xlog:jfr*=error "
                        "'-XX:FlightRecorderOptions=stackdepth=1024,repository=\"%s\"' "
                        "'-XX:StartFlightRecording=%s,settings=profile,maxsize=0,dumponexit=true,"
                        "filename=\"%s\"'",
                        folder, self->name, folder);
    return g_strjoin(" ", flags, own ? own : g_getenv("JAVA_TOOL_OPTIONS"), NULL);
}

static bool start_command(Recorder *self, GError **error)
{
    g_autofree char *flags = spell_flags(self);
    g_auto(GStrv) variables = g_environ_setenv(g_strdupv((char **)self->target->environment),
                                               "JAVA_TOOL_OPTIONS", flags, TRUE);
    HlRecordTarget target = *self->target;
    target.environment = (const char *const *)variables;
    self->command = host_spawn_for(&target, target.command, (int[3]){0}, 3, error);
    return self->command != NULL;
}

/* --- The recorder --- */

static bool check_target(const HlRecordTarget *target, GError **error)
{
    if (target->is_system_wide)
        return record_fail(error, NULL,
                           _("Flight Recorder records only a command or a process. For the whole "
                             "system, record with perf."));
    if (target->command)
        return host_check_command(target, error);
    return is_java(target->pid) ||
           record_fail(error, NULL, _("Process %d is not Java, or Hotloupe may not look into it."),
                       target->pid);
}

void *jfr_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                 GError **error)
{
    g_autofree char *folder = g_strconcat(path, ".chunks", NULL);
    if (!check_target(target, error))
        return NULL;
    if (strpbrk(folder, "\"%")) {
        record_fail(error, NULL,
                    _("Java cannot record into a path with a double quote or a percent sign. "
                      "Choose another output."));
        return NULL;
    }
    if (g_mkdir(folder, 0700) != 0) {
        record_fail_to_write(error, folder, errno);
        return NULL;
    }
    Recorder self = {target, path, g_strdup(folder),
                     g_strdup_printf("name=hotloupe-%08x", g_random_int())};
    return g_memdup2(&self, sizeof self);
}

bool jfr_begin(void *state, GError **error)
{
    Recorder *self = state;
    return self->target->command ? start_command(self, error) : attach(self, error);
}

bool jfr_has_ended(void *state)
{
    Recorder *self = state;
    const HlRecordTarget *target = self->target;
    if (self->command && !host_child_has_ended(self->command, NULL))
        return false;
    if (self->command && !target->waits_for_children)
        return true;
    if (g_get_monotonic_time() < self->next_census_us)
        return false;
    self->next_census_us = g_get_monotonic_time() + RECORD_CENSUS_US;
    return self->command ? !host_signal_descendants(self->command, target->adopts_orphans, 0)
                         : !is_java(target->pid);
}

static void stop_recordings(Recorder *self, HlRecordOutcome *outcome)
{
    if (!self->command) {
        stop_recording(self, self->target->pid);
        self->is_attached = false;
        return;
    }
    int status = 0;
    outcome->has_status = host_child_has_ended(self->command, &status);
    outcome->status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    if (!outcome->has_status)
        stop_recording(self, host_child_get_pid(self->command));
    g_autoptr(GArray) children = host_list_descendants(self->command, self->target->adopts_orphans);
    for (guint i = 0; i < children->len; i++)
        stop_recording(self, g_array_index(children, HostProcess, i).pid);
    self->leaves_children = outcome->has_status && !self->target->waits_for_children;
    if (self->leaves_children)
        host_report_processes(children, outcome->left_running);
}

bool jfr_save(void *state, HlRecordOutcome *outcome, GError **error)
{
    Recorder *self = state;
    stop_recordings(self, outcome);
    int64_t size = jfr_join_chunks(self->folder, self->path, error);
    if (size == 0 && outcome->has_status)
        return record_fail(error, NULL,
                           _("No Java wrote a recording, so there is no trace. The command ended "
                             "with status %d. It must run Java 11 or later."),
                           (int)outcome->status);
    if (size == 0)
        return record_fail(error, NULL, _("No Java wrote a recording, so there is no trace."));
    return size > 0;
}

static void end_command(const Recorder *self)
{
    int64_t limit_us = g_get_monotonic_time() + RECORD_GRACE_US;
    host_child_signal(self->command, SIGTERM);
    host_end_descendants(self->command, self->target->adopts_orphans);
    while (!host_child_has_ended(self->command, NULL)) {
        if (g_get_monotonic_time() > limit_us)
            host_child_signal(self->command, SIGKILL);
        g_usleep(RECORD_POLL_US);
    }
}

void jfr_destroy(void *state)
{
    Recorder *self = state;
    if (self->is_attached)
        stop_recording(self, self->target->pid);
    if (self->command && !self->leaves_children)
        end_command(self);
    g_clear_pointer(&self->command, host_child_free);
    g_free(host_run((const char *const[]){"rm", "-rf", self->folder, NULL}, &(int){0}, NULL));
    g_free(self->folder);
    g_free(self->name);
    g_free(self);
}
