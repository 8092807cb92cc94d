/* Drives `py-spy record`, which keeps its samples in memory and writes them when it ends. Of its
 * formats, only speedscope's has both the names of threads and a weight for each sample. */
#define _GNU_SOURCE
#include "py-spy.h"

#include "command.h"
#include "py-spy-file.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

enum {
    WRITING_US = 60000000, /* after which py-spy is taken to hang */
    LOG_BYTES = 64 << 10,  /* that are read */
};

typedef struct {
    const HlRecordTarget *target;
    const char *path;
    GStrv words; /* all but the process */
    int log;

    Command *command;    /* for a command */
    HostChild *attached; /* for a process */
    bool is_sampling;
    bool has_py_spy; /* it has been started */
    bool leaves_children;
    int64_t next_census_us;
} Recorder;

/* By its whole path, since the command may get another PATH. */
static char *find_py_spy(GError **error)
{
    int status = 0;
    g_autofree char *said =
        host_run((const char *const[]){"/bin/sh", "-c", "command -v py-spy", NULL}, &status, error);
    if (said && status != 0)
        record_fail(error, "pipx install py-spy",
                    _("This recorder needs py-spy, which is not on the PATH. Install it:"));
    return said && status == 0 ? g_strchomp(g_steal_pointer(&said)) : NULL;
}

static GStrv list_words(const char *program, const char *path, PySpySettings settings)
{
    g_autofree char *rate = g_strdup_printf("--rate=%d", settings.rate);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    /* Only its warnings say why it could not read a process. */
    g_strv_builder_add_many(words, "/usr/bin/env", "RUST_LOG=warn", program, "record",
                            "--format=speedscope", "--full-filenames", "--subprocesses", rate,
                            "--output", path, NULL);
    if (settings.has_waits)
        g_strv_builder_add(words, "--idle");
    if (settings.has_native_frames)
        g_strv_builder_add(words, "--native");
    return g_strv_builder_end(words);
}

void *py_spy_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                    GError **error)
{
    if (target->is_system_wide) {
        record_fail(error, NULL,
                    _("py-spy records only a command or a process. For the whole system, record "
                      "with perf."));
        return NULL;
    }
    g_autofree char *program = find_py_spy(error);
    if (!program || (target->command && !host_check_command(target, error)))
        return NULL;
    g_autofree char *log_path = NULL;
    int log = g_file_open_tmp(NULL, &log_path, error);
    if (log < 0)
        return NULL;
    g_unlink(log_path);
    Recorder self = {target, path, list_words(program, path, py_spy_read_settings(options)), log};
    return g_memdup2(&self, sizeof self);
}

bool py_spy_launch(void *state, GError **error)
{
    Recorder *self = state;
    self->command = command_start(self->target, (const char *const *)self->words, self->log, error);
    return self->command != NULL;
}

static bool attach(Recorder *self, GError **error)
{
    g_autofree char *pid = g_strdup_printf("--pid=%d", self->target->pid);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)self->words);
    g_strv_builder_add(builder, pid);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    self->attached = host_spawn((const char *const *)words, "/", NULL,
                                (int[]){nothing, self->log, self->log}, 3, error);
    close(nothing);
    self->has_py_spy = self->attached != NULL;
    return self->has_py_spy;
}

bool py_spy_begin(void *state, GError **error)
{
    Recorder *self = state;
    self->is_sampling = true;
    if (!self->target->command)
        return attach(self, error);
    return self->command || py_spy_launch(self, error);
}

static HostChild *get_py_spy(const Recorder *self)
{
    return self->command ? command_get_leader(self->command) : self->attached;
}

static bool have_children_ended(Recorder *self)
{
    if (g_get_monotonic_time() < self->next_census_us)
        return false;
    self->next_census_us = g_get_monotonic_time() + RECORD_CENSUS_US;
    g_autoptr(GArray) children = command_list_processes(self->command);
    return children->len == 0;
}

bool py_spy_has_ended(void *state)
{
    Recorder *self = state;
    const HlRecordTarget *target = self->target;
    if (self->attached)
        return host_child_has_ended(self->attached, NULL);
    if (!self->command)
        return target->pid && !host_is_outside() && kill(target->pid, 0) != 0 && errno == ESRCH;
    self->has_py_spy = self->is_sampling && command_watch_for_python(self->command);
    int status = 0;
    return (host_child_has_ended(get_py_spy(self), &status) && status != 0) ||
           (command_has_returned(self->command, NULL) &&
            (!target->waits_for_children || have_children_ended(self)));
}

/* Returns its status as waitpid() gives it. */
static int stop_py_spy(Recorder *self)
{
    int status = 0;
    int64_t limit_us = g_get_monotonic_time() + WRITING_US;
    while (self->has_py_spy && !host_child_has_ended(get_py_spy(self), &status)) {
        host_child_signal(get_py_spy(self), g_get_monotonic_time() < limit_us ? SIGINT : SIGKILL);
        g_usleep(RECORD_POLL_US);
    }
    return status;
}

static char *read_log(const Recorder *self)
{
    char *text = g_malloc0(LOG_BYTES + 1);
    off_t size = lseek(self->log, 0, SEEK_END);
    if (pread(self->log, text, LOG_BYTES, MAX(size - LOG_BYTES, 0)) < 0)
        *text = '\0';
    return text;
}

/* The file ends in a brace and a line feed, and the status takes their place. */
static bool store_exit_status(const char *path, int64_t status)
{
    g_autofree char *text = g_strdup_printf(",\"" PY_SPY_STATUS_KEY "\":%d}\n", (int)status);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool is_stored = fd >= 0 && lseek(fd, -2, SEEK_END) > 0 &&
                     write(fd, text, strlen(text)) == (ssize_t)strlen(text);
    return fd >= 0 && close(fd) == 0 && is_stored;
}

bool py_spy_save(void *state, HlRecordOutcome *outcome, GError **error)
{
    Recorder *self = state;
    int code = 0;
    outcome->has_status = self->command && command_has_returned(self->command, &code);
    outcome->status = code;
    int status = stop_py_spy(self);
    self->leaves_children = outcome->has_status && !self->target->waits_for_children;
    if (self->leaves_children) {
        g_autoptr(GArray) children = command_list_processes(self->command);
        host_report_processes(children, outcome->left_running);
    }

    g_autofree char *said = read_log(self);
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT)
        return record_fail(error, NULL, _("py-spy ended before it wrote the trace: %s."),
                           g_strsignal(WTERMSIG(status)));
    if (status != 0 || !strstr(said, "Samples: ") || strstr(said, "Samples: 0 "))
        return py_spy_explain_failure(self->target, outcome, said, error);
    if (strstr(said, "behind in sampling"))
        outcome->remark = g_strdup(_("py-spy could not keep up, so the times are not reliable. "
                                     "Choose a lower rate."));
    if (outcome->has_status && !store_exit_status(self->path, outcome->status))
        outcome->cut_short = g_strdup_printf(
            _("The exit status could not be stored in the trace: %s."), g_strerror(errno));
    return true;
}

void py_spy_destroy(void *state)
{
    Recorder *self = state;
    stop_py_spy(self);
    if (self->command && !self->leaves_children)
        command_end(self->command);
    g_clear_pointer(&self->command, command_free);
    g_clear_pointer(&self->attached, host_child_free);
    close(self->log);
    g_strfreev(self->words);
    g_free(self);
}
