/* Drives `perf record`.
 *
 * perf starts the command, and so shares its streams. What perf has to say is therefore heard in a
 * trial run, which also finds the best settings that this user is allowed. The real run is quiet,
 * and takes orders through a pipe.
 *
 * perf ends when its command does, and as that did. To record the children for longer, its command
 * is a shell, which runs the real one, reports the status, and stays until it is ended. A shell
 * also sets variables that are not for perf itself, and gives the command its standard output back:
 * a perf that writes to a pipe sends that to standard error. */
#define _GNU_SOURCE
#include "perf.h"
#include "host.h"
#include "pace.h"
#include "perf-file.h"
#include "perf-pipe.h"
#include "perf-twins.h"
#include "runtimes.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    MAX_STACK_BYTES = 65528,
    STACK_BYTES_ON_DISK = 16 << 10,
    ANSWER_US = 10000000,
    PING_US = 100000,
    KEEPER_FD = 5,
    FEW_PROCESSORS = 8,
};

#define SWITCH_EVENT "context-switches"
#define WAKE_EVENT "sched:sched_waking"

/* Copies of stacks overrun perf's usual buffer of 512 KB. A user may lock only so much memory.
 * Each processor has a buffer, so the first size is only for waits, and on a small machine. */
static const char *const buffer_flags[] = {"--mmap-pages=64M", "--mmap-pages=16M",
                                           "--mmap-pages=8M", "--mmap-pages=2M", NULL};

typedef struct {
    const HlRecordTarget *target;
    const char *path;
    PerfSettings settings;
    bool lacks_kernel;
    bool lacks_build_ids;
    GPtrArray *wake_ups; /* the flags that record them; empty if that is not allowed */
    size_t buffer;       /* in buffer_flags */

    HostChild *perf;
    int orders[2];
    int answers[2];

    bool has_shell;
    PerfRuntimes *runtimes; /* NULL if they are left alone */

    /* For a live target. */
    PerfPipe *pipe;
    PerfSleepers *sleepers; /* or NULL */
    PerfProgress progress;  /* once perf has ended */
    PerfPace pace;
    bool is_sampling;
    int64_t next_ping_us; /* 0 while one is not answered */

    /* While it waits for children. */
    int keeper[2];
    bool has_status;
    int status;
    int64_t next_census_us;
} Recorder;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, perf_destroy)

const char *perf_describe_privacy(const HlRecordTarget *target, const HlOptions *options)
{
    return perf_read_settings(options).copies_stacks
               ? _("perf’s own file holds raw copies of the stack, and with them the environment "
                   "and perhaps passwords. To pass it on, convert it to a .hotloupe file.")
               : _("perf’s own file holds command lines, paths and this machine’s name.");
}

G_GNUC_PRINTF(2, 3) static void add(GPtrArray *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static bool limits_stacks(const Recorder *self)
{
    return self->settings.copies_stacks && !self->settings.stack_kb;
}

/* See perf-twins.h. */
static bool has_twins(const Recorder *self)
{
    return self->settings.has_waits && self->target->is_live && limits_stacks(self);
}

/* Adds an event that can come far more often than the timer does. Of two twins that are both on,
 * the kernel samples the later one first, and the importer keeps that sample. */
static void add_frequent_event(const Recorder *self, GPtrArray *words, const char *start,
                               const char *name, const char *modifiers)
{
    if (has_twins(self) && (g_str_equal(name, SWITCH_EVENT) || g_str_equal(name, WAKE_EVENT)))
        add(words,
            "--event=%speriod=1,name='%s" PERF_BRIEF_ENDING "',call-graph=dwarf,stack-size=%d/%s",
            start, name, PERF_BRIEF_BYTES, modifiers);
    add(words, "--event=%speriod=1,name='%s'%s/%s", start, name,
        limits_stacks(self) ? ",call-graph=dwarf,stack-size=16384" : "", modifiers);
}

static GPtrArray *list_words(const Recorder *self, const char *output)
{
    const HlRecordTarget *target = self->target;
    GPtrArray *words = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    add(words, "perf");
    add(words, "record");
    add(words, "--output=%s", output);
    /* A timer gives time rather than cycles, and works in virtual machines. "I" leaves out idling.
     */
    add(words, "--event=%s",
        *self->settings.events ? self->settings.events : "cpu-clock/name=cpu-clock/I");
    add(words, "--freq=%d", self->settings.rate);
    add(words, "--strict-freq");
    add(words, "--clockid=mono"); /* the clock of jitdump files */
    add(words, "--sample-cpu");
    add(words, "--no-bpf-event"); /* whose thread takes a second to end */
    int stack_bytes = self->settings.stack_kb ? self->settings.stack_kb << 10
                      : self->pipe            ? MAX_STACK_BYTES
                                              : STACK_BYTES_ON_DISK;
    if (self->settings.copies_stacks)
        add(words, "--call-graph=dwarf,%d", MIN(stack_bytes, MAX_STACK_BYTES));
    else
        add(words, "--call-graph=fp");
    if (self->settings.has_waits) {
        /* Without "k", perf would fall back to user code, where no switch ever happens. */
        add_frequent_event(self, words, "context-switches/", SWITCH_EVENT, "k");
        add(words, "--switch-events");
    }
    g_ptr_array_extend(words, self->wake_ups, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    if (self->lacks_kernel) {
        add(words, "--all-user");
        add(words, "--user-callchains");
    }
    if (self->pipe && !self->lacks_build_ids)
        add(words, "--buildid-mmap"); /* a pipe has no list of them at its end */
    if (buffer_flags[self->buffer])
        add(words, "%s", buffer_flags[self->buffer]);
    if (target->is_system_wide)
        add(words, "--all-cpus");
    else if (target->pid)
        add(words, "--pid=%d", target->pid);
    return words;
}

/* A tracepoint that is given only by its name would be sampled at the timer's rate. Without that
 * name, perf 6.1 may write a damaged description of it. */
static void add_wake_ups(const Recorder *self)
{
    GPtrArray *flags = self->wake_ups;
    static const char *const events[] = {WAKE_EVENT, "sched:sched_wakeup_new"};
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        g_autofree char *path =
            g_strdelimit(g_strdup_printf("/sys/kernel/tracing/events/%s/id", events[i]), ":", '/');
        g_autofree char *text = host_run((const char *const[]){"cat", path, NULL}, &(int){0}, NULL);
        guint64 id = 0;
        if (!text || !g_ascii_string_to_unsigned(g_strchomp(text), 10, 0, G_MAXINT, &id, NULL))
            continue;
        g_autofree char *start = g_strdup_printf("tracepoint/config=%d,", (int)id);
        add_frequent_event(self, flags, start, events[i], "");
    }
    if (flags->len > 0)
        add(flags, "--raw-samples");
}

/* perf would keep a file that is not empty as PATH.old. */
static void empty_file(const Recorder *self)
{
    if (self->pipe || truncate(self->path, 0) != 0)
        g_unlink(self->path);
}

static bool try_settings(Recorder *self, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) words = list_words(self, self->pipe ? "/dev/null" : self->path);
        add(words, "--no-buildid");
        add(words, "--no-buildid-cache");
        add(words, "--delay=-1");
        add(words, "--");
        add(words, "true");
        int status = 0;
        g_autoptr(GError) cause = NULL;
        g_autofree char *said = host_run((const char *const *)words->pdata, &status, &cause);
        int code = said && !self->pipe && !perf_file_is_finished(self->path)
                       ? perf_file_find_write_error(self->path)
                       : 0;
        empty_file(self);
        if (code)
            return record_fail_to_write(error, self->path, code);
        if (!said && !g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        /* With a process to record, perf may end before `true` does, and end that too. */
        if (said && (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM)))
            return true;
        if (said && self->pipe && !self->lacks_build_ids &&
            strstr(said, "build id in mmap")) /* before Linux 5.12 */
            self->lacks_build_ids = true;
        else if (said && strstr(said, "mmap") && buffer_flags[self->buffer])
            self->buffer++;
        else if (said && self->wake_ups->len > 0)
            g_ptr_array_set_size(self->wake_ups, 0);
        else if (said && strstr(said, "perf_event_paranoid") && !self->lacks_kernel &&
                 !self->settings.has_waits)
            self->lacks_kernel = true;
        else
            return perf_explain_refusal(self->target, &self->settings, said, error);
    }
}

void *perf_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                  GError **error)
{
    if (target->command && !host_check_command(target, error))
        return NULL;
    g_autoptr(Recorder) self = g_new(Recorder, 1);
    *self = (Recorder){target,
                       path,
                       perf_read_settings(options),
                       .wake_ups = g_ptr_array_new_with_free_func(g_free),
                       .orders = {-1, -1},
                       .answers = {-1, -1},
                       .keeper = {-1, -1}};
    if (target->command && target->waits_for_children &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, self->keeper) != 0) {
        record_fail(error, NULL, "%s", g_strerror(errno));
        return NULL;
    }
    self->buffer =
        self->settings.has_waits && sysconf(_SC_NPROCESSORS_ONLN) <= FEW_PROCESSORS ? 0 : 1;
    self->runtimes = self->settings.leaves_runtimes ? NULL : perf_runtimes_new(target, path);
    if (self->settings.has_waits)
        add_wake_ups(self);
    if (self->settings.has_waits && target->pid && target->is_live && !host_is_outside())
        self->sleepers = perf_sleepers_new(target->pid, MAX_STACK_BYTES);
    if (target->is_live &&
        !(self->pipe = perf_pipe_new(path, self->runtimes ? perf_runtimes_note_record : NULL,
                                     self->runtimes, self->sleepers, error)))
        return NULL;
    return g_unix_open_pipe(self->orders, FD_CLOEXEC, error) &&
                   g_unix_open_pipe(self->answers, FD_CLOEXEC, error) && try_settings(self, error)
               ? g_steal_pointer(&self)
               : NULL;
}

static bool has_keeper(const Recorder *self)
{
    return self->keeper[0] >= 0;
}

static bool take_answer(const Recorder *self, int timeout_ms)
{
    struct pollfd answer = {self->answers[0], POLLIN};
    char text[256];
    return poll(&answer, 1, timeout_ms) > 0 && read(answer.fd, text, sizeof text) > 0;
}

/* Both ends of the pipes stay open here, so perf's end breaks none. */
static bool send_order(const Recorder *self, const char *line)
{
    return write(self->orders[1], line, strlen(line)) >= 0;
}

/* Returns once perf has obeyed. */
static void order(Recorder *self, const char *line)
{
    int64_t deadline_us = g_get_monotonic_time() + ANSWER_US;
    if (!send_order(self, line))
        return;
    while (!host_child_has_ended(self->perf, NULL) && g_get_monotonic_time() < deadline_us &&
           !take_answer(self, RECORD_POLL_US / 1000))
        ;
}

/* By itself perf passes records on only when a buffer is half full. Any order wakes it. */
static void keep_flowing(Recorder *self)
{
    int64_t now_us = g_get_monotonic_time();
    if (self->next_ping_us == 0 && take_answer(self, 0))
        self->next_ping_us = now_us + PING_US;
    else if (self->next_ping_us > 0 && now_us >= self->next_ping_us && send_order(self, "ping\n"))
        self->next_ping_us = 0;
}

/* For a moment both twins are on, so that no wait is without a stack. perf empties its buffers
 * between any two orders. */
static void choose_twins(const Recorder *self)
{
    static const char *const events[] = {SWITCH_EVENT, WAKE_EVENT};
    const char *wanted = self->pace.is_brief ? PERF_BRIEF_ENDING : "";
    const char *other = self->pace.is_brief ? "" : PERF_BRIEF_ENDING;
    for (size_t i = 0; i < (self->wake_ups->len > 0 ? 2 : 1); i++) {
        g_autofree char *lines =
            g_strdup_printf("enable %s%s\ndisable %s%s\n", events[i], wanted, events[i], other);
        send_order(self, lines);
    }
}

/* The file, or else a copy of our own stream: GLib would close the original in the child. */
static int open_stream(const char *path, int own)
{
    return path ? open(path, O_RDWR | O_APPEND | O_CLOEXEC)
                : fcntl(own, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static bool are_one_file(int a, int b)
{
    struct stat first, second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Puts a shell before the command if it needs one, and returns the variables that the shell is to
 * find. Their values stay out of the command line, which the trace holds. `output` is the
 * descriptor that is to be standard output, or 0. */
static GStrv add_shell(Recorder *self, GPtrArray *words, int output)
{
    const char *const *wanted = self->target->environment;
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    g_autoptr(GString) script = g_string_new(NULL);
    char **of_runtimes =
        self->runtimes ? (char **)perf_runtimes_get_variables(self->runtimes) : NULL;
    if (of_runtimes)
        g_strv_builder_addv(variables, (const char **)of_runtimes);
    for (int i = 0; wanted && wanted[i]; i++) {
        g_autofree char *name = g_strndup(wanted[i], strcspn(wanted[i], "="));
        if (g_environ_getenv(of_runtimes, name)) /* which includes it */
            continue;
        g_autofree char *variable = g_strdup_printf("HOTLOUPE_SET_%d=%s", i, wanted[i]);
        g_strv_builder_add(variables, variable);
        g_string_append_printf(script, "export \"$HOTLOUPE_SET_%d\"; unset HOTLOUPE_SET_%d; ", i,
                               i);
    }
    if (output)
        g_string_append_printf(script, "exec >&%d %d>&-; ", output, output);
    self->has_shell = script->len > 0 || has_keeper(self);

    /* `exec` passes over the shell's own commands. KEEPER_FD is a socket to us. */
    g_string_append(script, has_keeper(self) ? "(exec \"$@\") 5>&-; echo $? >&5; read -r _ <&5"
                                             : "exec \"$@\"");
    if (self->has_shell) {
        add(words, "/bin/sh");
        add(words, "-c");
        add(words, "%s", script->str);
        add(words, "hotloupe"); /* by which the importer knows it */
    }
    return g_strv_builder_end(variables);
}

static bool start(Recorder *self, bool is_sampling, GError **error)
{
    const HlRecordTarget *target = self->target;
    const char *sink = target->hides_output ? "/dev/null" : target->log;
    int output = open_stream(sink, STDOUT_FILENO);
    int fds[KEEPER_FD + 2] = {open_stream(target->hides_input ? "/dev/null" : NULL, STDIN_FILENO),
                              self->pipe ? perf_pipe_take_input(self->pipe) : output,
                              open_stream(sink, STDERR_FILENO),
                              self->orders[0],
                              self->answers[1],
                              self->keeper[1]};
    int n_fds = KEEPER_FD + has_keeper(self);
    bool moves_output = self->pipe && target->command && !are_one_file(output, fds[STDERR_FILENO]);
    if (moves_output)
        fds[n_fds++] = output;

    g_autoptr(GPtrArray) words = list_words(self, self->pipe ? "-" : self->path);
    add(words, "--quiet");
    add(words, "--control=fd:3,4");
    if (!is_sampling)
        add(words, "--delay=-1");
    add(words, "--");
    g_auto(GStrv) variables =
        target->command ? add_shell(self, words, moves_output ? n_fds - 1 : 0) : NULL;
    for (const char *const *word = target->command; word && *word; word++)
        add(words, "%s", *word);

#ifdef __linux__
    if (target->adopts_orphans)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    self->perf = host_spawn((const char *const *)words->pdata, target->working_folder,
                            (const char *const *)variables, fds, n_fds, error);
    if (self->perf && self->pipe)
        perf_pipe_set_writer(self->pipe, self->perf);
    if (self->perf && self->runtimes)
        perf_runtimes_serve(self->runtimes, self->perf);
    for (int i = 0; i <= STDERR_FILENO; i++)
        close(fds[i]);
    if (self->pipe)
        close(output);
    if (self->perf)
        order(self, "ping\n");
    return self->perf != NULL;
}

bool perf_launch(void *state, GError **error)
{
    Recorder *self = state;
    return start(self, false, error);
}

/* Without a command perf starts only now, since a paused one would miss what a process maps. */
bool perf_begin(void *state, GError **error)
{
    Recorder *self = state;
    self->is_sampling = true;
    self->next_ping_us = 1;
    if (self->runtimes)
        perf_runtimes_attach(self->runtimes);
    if (self->perf)
        order(self, "enable\n");
    else if (!start(self, true, error))
        return false;
    if (has_twins(self))
        choose_twins(self);
    if (self->sleepers)
        perf_sleepers_look(self->sleepers);
    return true;
}

/* Counts perf's own child, or the other descendants. */
static guint count_descendants(const Recorder *self, bool of_perf_itself)
{
    g_autoptr(GArray) all = host_list_descendants(self->perf, self->target->adopts_orphans);
    guint count = 0;
    for (guint i = 0; i < all->len; i++)
        count += of_perf_itself ==
                 (g_array_index(all, HostProcess, i).parent == host_child_get_pid(self->perf));
    return count;
}

static bool has_keeper_reported(Recorder *self)
{
    char line[16] = "";
    if (!self->has_status && recv(self->keeper[0], line, sizeof line - 1, MSG_DONTWAIT) > 0) {
        self->has_status = true;
        self->status = (int)g_ascii_strtoll(line, NULL, 10);
    }
    return self->has_status;
}

static bool have_children_ended(Recorder *self)
{
    if (!has_keeper_reported(self) || g_get_monotonic_time() < self->next_census_us)
        return false;
    self->next_census_us = g_get_monotonic_time() + RECORD_CENSUS_US;
    return count_descendants(self, false) == 0;
}

bool perf_has_ended(void *state)
{
    Recorder *self = state;
    int pid = self->target->pid;
    if (self->pipe && self->is_sampling)
        keep_flowing(self);
    if (has_twins(self) && self->is_sampling &&
        perf_pace_update(&self->pace, g_get_monotonic_time(), perf_pipe_count_switches(self->pipe)))
        choose_twins(self);
    if (pid && !host_is_outside() && kill(pid, 0) != 0 && errno == ESRCH)
        return true;
    return self->perf && (host_child_has_ended(self->perf, NULL) ||
                          (has_keeper(self) && have_children_ended(self)));
}

int64_t perf_read(void *state, void *buffer, size_t size)
{
    return perf_pipe_read(((Recorder *)state)->pipe, buffer, size);
}

int64_t perf_measure(void *state)
{
    Recorder *self = state;
    GStatBuf file;
    return g_stat(self->path, &file) == 0 ? file.st_size : 0;
}

/* perf passes the signal on to the command, and finishes the file only once that has ended. */
static void end_all(Recorder *self)
{
    bool with_orphans = self->target->adopts_orphans;
    host_child_signal(self->perf, SIGTERM);
    for (int64_t limit_us = g_get_monotonic_time() + RECORD_GRACE_US;
         !host_child_has_ended(self->perf, NULL); g_usleep(RECORD_POLL_US)) {
        if (self->target->command && g_get_monotonic_time() > limit_us) {
            host_signal_descendants(self->perf, with_orphans, SIGKILL);
            limit_us += RECORD_GRACE_US;
        }
    }
    if (self->target->command)
        host_end_descendants(self->perf, with_orphans);
}

static void wait_for_perf(Recorder *self, int *status)
{
    while (!host_child_has_ended(self->perf, status))
        g_usleep(RECORD_POLL_US);
    if (self->pipe)
        self->progress = perf_pipe_get_progress(self->pipe);
}

/* A pipe has no mark at its end. perf ends as its command did, or by the signal that stopped it. */
static bool is_finished(const Recorder *self, int status, bool is_stopped)
{
    if (!self->pipe)
        return perf_file_is_finished(self->path);
    if (self->progress.has_exit && !is_stopped)
        return true;
    if (WIFSIGNALED(status))
        return WTERMSIG(status) == SIGTERM ? is_stopped : self->progress.has_exit;
    return self->target->command ? self->progress.has_start || is_stopped : status == 0;
}

static bool fail_to_start(const HlRecordTarget *target, GError **error)
{
    return record_fail(error, NULL,
                       _("“%s” did not start. Check that it exists, and so does the interpreter "
                         "that it names."),
                       target->command[0]);
}

/* perf is quiet, so the cause is found by trying what it could not do. */
static bool explain_unfinished(const Recorder *self, int perf_status, HlRecordOutcome *outcome,
                               GError **error)
{
    const HlRecordTarget *target = self->target;
    int code = self->pipe ? 0 : perf_file_find_write_error(self->path);
    bool is_signalled = WIFSIGNALED(perf_status);
    if (is_signalled && WTERMSIG(perf_status) == SIGXFSZ)
        code = EFBIG;
    bool has_sample = self->pipe ? self->progress.has_sample : perf_file_has_sample(self->path);
    /* Samples of the whole system need not be the command's. */
    if (!code && !is_signalled && target->command && (!has_sample || target->is_system_wide) &&
        !(self->pipe ? self->progress.has_start : perf_file_has_start(self->path)))
        return fail_to_start(target, error);
    if (!has_sample && code)
        return record_fail_to_write(error, self->path, code);
    if (!has_sample && !is_signalled && !target->command)
        return record_fail(
            error, NULL, _("The program ended before the recording began, so there is no trace."));

    const char *cause = code           ? g_strerror(code)
                        : is_signalled ? g_strsignal(WTERMSIG(perf_status))
                        : self->pipe   ? _("it gave no reason")
                                       : _("the disk may have been full");
    if (!has_sample)
        return record_fail(error, NULL, _("perf ended before its first sample: %s."), cause);
    outcome->cut_short =
        g_strdup_printf(code ? _("perf could not write any more, so the trace is cut short: %s.")
                             : _("perf ended early, so the trace is cut short: %s."),
                        cause);
    return true;
}

static void add_remark(HlRecordOutcome *outcome, const char *sentences)
{
    g_autofree char *other = outcome->remark;
    outcome->remark = g_strjoin(" ", sentences, other, NULL);
}

bool perf_save(void *state, HlRecordOutcome *outcome, GError **error)
{
    Recorder *self = state;
    const HlRecordTarget *target = self->target;
    int status = 0;
    if (self->sleepers)
        perf_sleepers_look(self->sleepers);
    if (self->runtimes)
        perf_runtimes_rescue(self->runtimes, self->perf);
    /* perf takes a while to finish, and a stop in that time must not hide how the command ended. */
    bool has_returned =
        target->command && !has_keeper(self) &&
        (host_child_has_ended(self->perf, NULL) || count_descendants(self, true) == 0);
    if (has_returned) {
        order(self, "stop\n"); /* in case the command is only hidden from us */
        wait_for_perf(self, &status);
    }
    if (has_returned && is_finished(self, status, false)) {
        outcome->has_status = true;
        outcome->status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
        g_autoptr(GArray) children = host_list_descendants(self->perf, target->adopts_orphans);
        host_report_processes(children, outcome->left_running);
    } else {
        outcome->has_status = has_keeper(self) && has_keeper_reported(self);
        outcome->status = self->status;
        end_all(self);
        wait_for_perf(self, &status);
    }
    if (self->runtimes && !self->pipe)
        perf_file_visit(self->path, perf_runtimes_note_record, self->runtimes);
    if (self->runtimes) {
        perf_runtimes_detach(self->runtimes);
        outcome->remark = perf_runtimes_finish(self->runtimes, host_child_get_pid(self->perf));
    }
    if (self->settings.has_waits && self->wake_ups->len == 0)
        add_remark(
            outcome,
            _("Waits were recorded, but not who ended them. That needs the kernel’s tracepoints, "
              "in /sys/kernel/tracing, which usually only root may use."));
    if (self->pace.was_ever_brief)
        add_remark(outcome, _("While threads switched very often, their waits kept only the "
                              "innermost part of each stack."));
    g_clear_pointer(&self->perf, host_child_free);

    /* From here on this thread starts nothing. A limit on the size of files is to fail its writes,
     * and not to end Hotloupe. */
    sigset_t size_signal;
    sigemptyset(&size_signal);
    sigaddset(&size_signal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &size_signal, NULL);

    if (!is_finished(self, status, !has_returned))
        return explain_unfinished(self, status, outcome, error);
    if (self->has_shell && outcome->has_status && outcome->status != 0 && !has_keeper(self) &&
        self->progress.n_starts == 1)
        return fail_to_start(target, error);
    if (outcome->has_status && !self->pipe &&
        !perf_file_store_exit_status(self->path, (int32_t)outcome->status))
        outcome->cut_short = g_strdup_printf(
            _("The exit status could not be stored in the trace: %s."), g_strerror(errno));
    return true;
}

void perf_destroy(void *state)
{
    Recorder *self = state;
    if (self->pipe)
        perf_pipe_abandon(self->pipe);
    if (self->perf) {
        end_all(self);
        host_child_free(self->perf);
    }
    g_clear_pointer(&self->pipe, perf_pipe_free);
    g_clear_pointer(&self->runtimes, perf_runtimes_free);
    g_clear_pointer(&self->sleepers, perf_sleepers_free);
    g_ptr_array_unref(self->wake_ups);
    const int *pairs[] = {self->orders, self->answers, self->keeper};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (pairs[i][0] >= 0) {
            close(pairs[i][0]);
            close(pairs[i][1]);
        }
    }
    g_free(self);
}
