/* Drives `perf record`.
 *
 * perf starts the command, and so shares its streams. What perf has to say is therefore heard in a
 * trial run, which also finds the best settings that this user is allowed. The real run is quiet,
 * takes orders through a pipe, and writes beside the trace's place until it is whole. */
#define _GNU_SOURCE
#include "host.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/wait.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    MAX_STACK_BYTES = 65528,
    DATA_SIZE_OFFSET = 48,    /* in the file's header; it is 0 until perf has finished */
    PREAMBLE_BYTES = 4 << 20, /* more than perf writes before the command starts */
    ANSWER_US = 10000000,
};

/* Copies of stacks overrun perf's usual buffer of 512 KB. A user may lock only so much memory. */
static const char *const buffer_flags[] = {"--mmap-pages=8M", "--mmap-pages=2M", NULL};

const char recorder_ending[] = ".perf.data";

struct Recorder {
    const RecordOptions *options;
    const char *path;
    char *part;
    bool lacks_kernel;
    size_t buffer; /* in buffer_flags */

    HostChild *perf;
    int orders[2];
    int answers[2];
};

G_GNUC_PRINTF(2, 3) static void add(GPtrArray *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static GPtrArray *list_words(const Recorder *self)
{
    const RecordOptions *options = self->options;
    GPtrArray *words = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    add(words, "perf");
    add(words, "record");
    add(words, "--output=%s", self->part);
    /* A timer gives time rather than cycles, and works in virtual machines. "I" leaves out idling.
     */
    add(words, "--event=cpu-clock/name=cpu-clock/I");
    add(words, "--freq=%d", options->rate ? options->rate : RECORD_USUAL_RATE);
    add(words, "--strict-freq");
    add(words, "--clockid=mono"); /* the clock of jitdump files */
    add(words, "--sample-cpu");
    add(words, "--no-bpf-event"); /* whose thread takes a second to end */
    int stack_bytes = (options->stack_kb ? options->stack_kb : RECORD_USUAL_STACK_KB) << 10;
    if (options->stacks == RECORD_STACKS_DWARF)
        add(words, "--call-graph=dwarf,%d", MIN(stack_bytes, MAX_STACK_BYTES));
    else
        add(words, "--call-graph=fp");
    if (options->has_waits) {
        /* Without "k", perf would fall back to user code, where no switch ever happens. */
        add(words, "--event=context-switches/name=context-switches,period=1/k");
        add(words, "--switch-events");
    }
    if (self->lacks_kernel) {
        add(words, "--all-user");
        add(words, "--user-callchains");
    }
    if (buffer_flags[self->buffer])
        add(words, "%s", buffer_flags[self->buffer]);
    if (options->is_system_wide)
        add(words, "--all-cpus");
    else if (options->pid)
        add(words, "--pid=%d", options->pid);
    return words;
}

/* perf would keep a file that is not empty as PART.old. */
static void empty_part(const Recorder *self)
{
    if (truncate(self->part, 0) != 0)
        g_unlink(self->part);
}

static bool try_settings(Recorder *self, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) words = list_words(self);
        add(words, "--no-buildid");
        add(words, "--no-buildid-cache");
        add(words, "--delay=-1");
        add(words, "--");
        add(words, "true");
        int status = 0;
        g_autoptr(GError) cause = NULL;
        g_autofree char *said = host_run((const char *const *)words->pdata, &status, &cause);
        empty_part(self);
        if (!said && !g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        /* With a process to record, perf may end before `true` does, and end that too. */
        if (said && (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM)))
            return true;
        if (said && strstr(said, "mmap") && buffer_flags[self->buffer])
            self->buffer++;
        else if (said && strstr(said, "perf_event_paranoid") && !self->lacks_kernel &&
                 !self->options->has_waits)
            self->lacks_kernel = true;
        else
            return perf_explain_refusal(self->options, said, error);
    }
}

static bool check_command(const RecordOptions *options, GError **error)
{
    const char *name = options->command[0];
    if (host_is_outside()) /* where the files and the PATH are others */
        return true;
    g_autofree char *path = strchr(name, '/')
                                ? g_canonicalize_filename(name, options->working_folder)
                                : g_find_program_in_path(name);
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return record_fail_without_command(error, options);
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *remedy = g_strconcat("chmod +x ", quoted, NULL);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ||
           record_fail(error, remedy, _("“%s” is not marked as a program. Mark it:"), name);
}

Recorder *recorder_new(const RecordOptions *options, const char *path, GError **error)
{
    if (options->command && !check_command(options, error))
        return NULL;
    g_autofree char *part = g_strconcat(path, ".part-XXXXXX", NULL);
    int fd = g_mkstemp(part);
    if (fd < 0) {
        record_fail_to_write(error, path, errno);
        return NULL;
    }
    close(fd);
    g_autoptr(Recorder) self = g_new(Recorder, 1);
    *self =
        (Recorder){options, path, g_steal_pointer(&part), .orders = {-1, -1}, .answers = {-1, -1}};
    return g_unix_open_pipe(self->orders, FD_CLOEXEC, error) &&
                   g_unix_open_pipe(self->answers, FD_CLOEXEC, error) && try_settings(self, error)
               ? g_steal_pointer(&self)
               : NULL;
}

/* Returns once perf has obeyed. Both ends of the pipes stay open here, so its end breaks none. */
static void order(Recorder *self, const char *line)
{
    if (write(self->orders[1], line, strlen(line)) < 0)
        return;
    struct pollfd answer = {self->answers[0], POLLIN};
    int64_t deadline_us = g_get_monotonic_time() + ANSWER_US;
    while (!host_child_has_ended(self->perf, NULL) && g_get_monotonic_time() < deadline_us) {
        char text[16];
        if (poll(&answer, 1, RECORD_POLL_US / 1000) > 0 && read(answer.fd, text, sizeof text) > 0)
            return;
    }
}

/* The file, or else a copy of our own stream: GLib would close the original in the child. */
static int open_stream(const char *path, int own)
{
    return path ? open(path, O_RDWR | O_APPEND | O_CLOEXEC)
                : fcntl(own, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static bool start(Recorder *self, bool is_sampling, GError **error)
{
    const RecordOptions *options = self->options;
    g_autoptr(GPtrArray) words = list_words(self);
    add(words, "--quiet");
    add(words, "--control=fd:3,4");
    if (!is_sampling)
        add(words, "--delay=-1");
    add(words, "--");
    for (char **word = options->command; word && *word; word++)
        add(words, "%s", *word);

#ifdef __linux__
    if (options->adopts_orphans)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    const char *sink = options->hides_output ? "/dev/null" : options->log;
    int fds[] = {open_stream(options->hides_input ? "/dev/null" : NULL, STDIN_FILENO),
                 open_stream(sink, STDOUT_FILENO), open_stream(sink, STDERR_FILENO),
                 self->orders[0], self->answers[1]};
    self->perf = host_spawn((const char *const *)words->pdata, options->working_folder, fds,
                            G_N_ELEMENTS(fds), error);
    for (int i = 0; i <= STDERR_FILENO; i++)
        close(fds[i]);
    if (self->perf)
        order(self, "ping\n");
    return self->perf != NULL;
}

bool recorder_launch(Recorder *recorder, GError **error)
{
    return start(recorder, false, error);
}

/* Without a command perf starts only now, since a paused one would miss what a process maps. */
bool recorder_begin(Recorder *recorder, GError **error)
{
    if (!recorder->perf)
        return start(recorder, true, error);
    order(recorder, "enable\n");
    return true;
}

bool recorder_has_ended(Recorder *recorder)
{
    int pid = recorder->options->pid;
    if (pid && !host_is_outside() && kill(pid, 0) != 0 && errno == ESRCH)
        return true;
    return recorder->perf && host_child_has_ended(recorder->perf, NULL);
}

int64_t recorder_measure(Recorder *recorder)
{
    GStatBuf file;
    return g_stat(recorder->part, &file) == 0 ? file.st_size : 0;
}

/* perf passes the signal on to the command, and finishes the file only once that has ended. */
static void end_all(Recorder *self)
{
    bool with_orphans = self->options->adopts_orphans;
    host_child_signal(self->perf, SIGTERM);
    for (int64_t limit_us = g_get_monotonic_time() + RECORD_GRACE_US;
         !host_child_has_ended(self->perf, NULL); g_usleep(RECORD_POLL_US)) {
        if (self->options->command && g_get_monotonic_time() > limit_us) {
            host_signal_descendants(self->perf, with_orphans, SIGKILL);
            limit_us += RECORD_GRACE_US;
        }
    }
    /* One that runs as another user cannot be ended, so this gives up in time. */
    int64_t start_us = g_get_monotonic_time();
    for (int number = SIGTERM; self->options->command &&
                               g_get_monotonic_time() - start_us < 2 * RECORD_GRACE_US &&
                               host_signal_descendants(self->perf, with_orphans, number);) {
        g_usleep(RECORD_POLL_US);
        number = g_get_monotonic_time() - start_us > RECORD_GRACE_US ? SIGKILL : 0;
    }
}

static bool is_finished(const Recorder *self)
{
    uint64_t data_size = 0;
    int fd = open(self->part, O_RDONLY | O_CLOEXEC);
    bool has_size = fd >= 0 && pread(fd, &data_size, sizeof data_size, DATA_SIZE_OFFSET) > 0;
    if (fd >= 0)
        close(fd);
    return has_size && data_size > 0;
}

/* Only its owner may read a trace, and under sudo that should be the one who asked for it. */
static void give_to_user(const char *path)
{
    guint64 user = 0;
    if (geteuid() == 0 && g_getenv("SUDO_UID") &&
        g_ascii_string_to_unsigned(g_getenv("SUDO_UID"), 10, 0, G_MAXINT32, &user, NULL) &&
        lchown(path, (uid_t)user, (gid_t)-1) != 0)
        g_debug("The trace stays root's: %s", g_strerror(errno));
}

/* perf ends as the command did. */
static char *describe_failure(int status)
{
    if (WIFSIGNALED(status))
        return g_strdup_printf(_("The program was ended by a signal: %s."),
                               g_strsignal(WTERMSIG(status)));
    return g_strdup_printf(_("The program ended with status %d."), WEXITSTATUS(status));
}

bool recorder_save(Recorder *recorder, char **warning, GError **error)
{
    const RecordOptions *options = recorder->options;
    int status = 0;
    bool ended_by_itself = host_child_has_ended(recorder->perf, NULL);
    end_all(recorder);
    host_child_has_ended(recorder->perf, &status);
    g_clear_pointer(&recorder->perf, host_child_free);

    if (is_finished(recorder)) {
        if (ended_by_itself && options->command && status != 0)
            *warning = describe_failure(status);
    } else if (WIFSIGNALED(status) || recorder_measure(recorder) > PREAMBLE_BYTES) {
        *warning = g_strdup(_("perf ended early, so the trace is cut short. Is the disk full?"));
    } else if (options->command) {
        return record_fail(
            error, NULL,
            _("“%s” did not start. Check that it exists, and so does the interpreter "
              "that it names."),
            options->command[0]);
    } else {
        return record_fail(
            error, NULL, _("The program ended before the recording began, so there is no trace."));
    }
    g_autofree char *part = g_steal_pointer(&recorder->part);
    give_to_user(part);
    return g_rename(part, recorder->path) == 0 ||
           record_fail(error, NULL, _("The recording is kept as “%s”, unrenamed: %s"), part,
                       g_strerror(errno));
}

void recorder_free(Recorder *recorder)
{
    if (recorder->perf) {
        end_all(recorder);
        host_child_free(recorder->perf);
    }
    for (int i = 0; i < 2; i++) {
        if (recorder->orders[i] >= 0)
            close(recorder->orders[i]);
        if (recorder->answers[i] >= 0)
            close(recorder->answers[i]);
    }
    if (recorder->part)
        g_unlink(recorder->part);
    g_free(recorder->part);
    g_free(recorder);
}
