/* Records a command's allocations with heaptrack.
 *
 * heaptrack's own script writes to the command's streams, opens its viewer, and waits for ever for
 * a program that does not load its library. So this joins the same parts itself:
 *
 *     command, with the library preloaded ─ pipe ─▶ heaptrack_interpret | gzip > trace
 *
 * The library opens the pipe through /proc, so that the pipe needs no file. */
#define _GNU_SOURCE
#include "failure-comment.h"
#include "host.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* Prints the library and the interpreter. The script says where they lie, relative to itself. */
static const char find_script[] =
    "script=$(command -v heaptrack) && script=$(readlink -f \"$script\") || exit 1; "
    "find_part() { folder=$(sed -n \"s/^$1_REL_PATH=\\\"\\(.*\\)\\\"$/\\1/p\" \"$script\"); "
    "readlink -e \"${script%/*}/$folder/$2\" || exit 2; }; "
    "find_part LIB libheaptrack_preload.so; find_part LIBEXEC heaptrack_interpret";

/* The interpreter would ask debuginfod's servers without the user's consent. */
static const char write_script[] = "DEBUGINFOD_URLS= \"$0\" | gzip -1";

static const char run_script[] = "export LD_PRELOAD=\"$1${LD_PRELOAD:+:$LD_PRELOAD}\" "
                                 "DUMP_HEAPTRACK_OUTPUT=\"$2\"; shift 2; exec \"$@\"";

/* A child that the command has forked may keep the pipe open. But the interpreter also finishes its
 * file when it is told of a second program. */
static const char last_lines[] = "x 1 x\nx 1 x\n";

enum {
    LIBRARY,
    INTERPRETER,
    N_PARTS,
};

typedef struct {
    const HlRecordTarget *target;
    const char *path;
    GStrv parts;
    int pipe[2]; /* with both ends open here, no writer ever gets SIGPIPE */
    HostChild *writer;
    HostChild *command;
    bool leaves_children;
    int64_t next_census_us;
} Recorder;

static GStrv find_parts(GError **error)
{
    int status = 0;
    g_autofree char *said =
        host_run((const char *const[]){"/bin/sh", "-c", find_script, NULL}, &status, error);
    if (!said)
        return NULL;
    g_auto(GStrv) parts = g_strsplit(g_strchomp(said), "\n", -1);
    if (status == 0 && g_strv_length(parts) == N_PARTS)
        return g_steal_pointer(&parts);
    record_fail(error, "sudo apt install heaptrack",
                WEXITSTATUS(status) == 1
                    ? _("Recording memory needs heaptrack, which is not on the PATH. Install "
                        "your system’s package, as in:")
                    : _("The heaptrack on the PATH lacks its library or its interpreter. Install "
                        "your system’s package, as in:"));
    return NULL;
}

static void *create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                    GError **error)
{
    if (!target->command || target->is_system_wide) {
        record_fail(error, NULL,
                    _("Memory can be recorded only for a command that Hotloupe starts, and not "
                      "for a running process or the whole system."));
        return NULL;
    }
    g_auto(GStrv) parts = find_parts(error);
    if (!parts || !host_check_command(target, error))
        return NULL;
    Recorder self = {target, path, g_steal_pointer(&parts), {-1, -1}};
    return g_memdup2(&self, sizeof self);
}

static bool start_writer(Recorder *self, GError **error)
{
    if (!g_unix_open_pipe(self->pipe, FD_CLOEXEC, error) ||
        !g_unix_set_fd_nonblocking(self->pipe[1], TRUE, error))
        return false;
    int trace = open(self->path, O_WRONLY | O_CLOEXEC);
    if (trace < 0)
        return record_fail_to_write(error, self->path, errno);
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    self->writer = host_spawn(
        (const char *const[]){"/bin/sh", "-c", write_script, self->parts[INTERPRETER], NULL},
        self->target->working_folder, NULL, (int[]){self->pipe[0], trace, nothing}, 3, error);
    close(nothing);
    close(trace);
    return self->writer != NULL;
}

static bool begin(void *state, GError **error)
{
    Recorder *self = state;
    if (!start_writer(self, error))
        return false;
    g_autofree char *pipe = g_strdup_printf("/proc/%d/fd/0", host_child_get_pid(self->writer));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/bin/sh", "-c", run_script, "sh", self->parts[LIBRARY], pipe,
                            NULL);
    g_strv_builder_addv(builder, (const char **)self->target->command);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    self->command = host_spawn_for(self->target, (const char *const *)words, (int[3]){0}, 3, error);
    if (self->command)
        host_child_set_companion(self->command, self->writer);
    return self->command != NULL;
}

static bool has_ended(void *state)
{
    Recorder *self = state;
    if (host_child_has_ended(self->writer, NULL))
        return true;
    if (!host_child_has_ended(self->command, NULL) || g_get_monotonic_time() < self->next_census_us)
        return false;
    self->next_census_us = g_get_monotonic_time() + RECORD_CENSUS_US;
    return !self->target->waits_for_children ||
           !host_signal_descendants(self->command, self->target->adopts_orphans, 0);
}

static int64_t measure(void *state)
{
    struct stat facts;
    return stat(((const Recorder *)state)->path, &facts) == 0 ? facts.st_size : 0;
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

/* The interpreter copies a comment into the trace. Returns the status as waitpid() gives it. */
static int finish_writer(Recorder *self, const char *comment)
{
    g_autofree char *text = g_strconcat("\n", comment, "\n", last_lines, NULL);
    int status = 0;
    while (!host_child_has_ended(self->writer, &status)) {
        if (self->pipe[1] >= 0 && write(self->pipe[1], text, strlen(text)) > 0) {
            close(self->pipe[1]);
            self->pipe[1] = -1;
        }
        g_usleep(RECORD_POLL_US);
    }
    return status;
}

/* The library's first line gives its version. */
static bool has_recorded(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInputStream) packed = g_file_read(file, NULL, NULL);
    if (!packed)
        return false;
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) text =
        g_converter_input_stream_new(G_INPUT_STREAM(packed), G_CONVERTER(gzip));
    char first = 0;
    return g_input_stream_read(text, &first, 1, NULL, NULL) == 1 && first == 'v';
}

static bool save(void *state, HlRecordOutcome *outcome, GError **error)
{
    Recorder *self = state;
    int status = 0;
    if (host_child_has_ended(self->writer, NULL))
        outcome->cut_short = g_strdup(_("heaptrack’s interpreter ended before the command did."));
    outcome->has_status = host_child_has_ended(self->command, &status);
    outcome->status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    self->leaves_children = outcome->has_status && !self->target->waits_for_children;
    if (self->leaves_children) {
        g_autoptr(GArray) left = host_list_descendants(self->command, self->target->adopts_orphans);
        host_report_processes(left, outcome->left_running);
    } else {
        end_command(self);
    }

    g_autofree char *comment =
        outcome->has_status
            ? g_strdup_printf("# " FAILURE_COMMENT_PREFIX "%d", (int)outcome->status)
            : g_strdup("#");
    if (finish_writer(self, comment) != 0)
        return record_fail(error, NULL,
                           _("gzip could not write the trace. Check that it is installed, and "
                             "that the disk has room."));
    return has_recorded(self->path) ||
           record_fail(error, NULL,
                       _("“%s” did not load heaptrack’s library, so there is no trace. The "
                         "program must be linked dynamically, and must not be setuid."),
                       self->target->command[0]);
}

static void destroy(void *state)
{
    Recorder *self = state;
    if (self->command && !self->leaves_children)
        end_command(self);
    if (self->writer)
        finish_writer(self, "#");
    for (int i = 0; i < 2 && self->pipe[i] >= 0; i++)
        close(self->pipe[i]);
    g_clear_pointer(&self->command, host_child_free);
    g_clear_pointer(&self->writer, host_child_free);
    g_strfreev(self->parts);
    g_free(self);
}

static const char *describe_privacy(const HlRecordTarget *target, const HlOptions *options)
{
    return _("heaptrack’s own file holds the command line and paths.");
}

static const HlRecorder recorder = {
    .size = sizeof recorder,
    .id = "heaptrack",
    .name = "heaptrack",
    .ending = ".heaptrack.gz",
    .describe_privacy = describe_privacy,
    .create = create,
    .begin = begin,
    .has_ended = has_ended,
    .measure = measure,
    .save = save,
    .destroy = destroy,
    .takes_environment = true,
    .records_memory = true,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "heaptrack-recorder",
    .name = N_("Recording with heaptrack"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .recorders = (const HlRecorder *const[]){&recorder, NULL},
};

HL_DEFINE_PLUGIN(plugin)
