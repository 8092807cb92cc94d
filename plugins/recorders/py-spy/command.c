/* py-spy can start a command, but then loses its exit status, cannot begin late, and gives up on a
 * wrapper that takes a second to reach Python. It can attach, but many systems let a user trace
 * only descendants. So a shell starts the command, and becomes py-spy when we have seen Python run.
 *
 * py-spy also ends with the last Python process, although a script may start another. So an idle
 * interpreter runs beside the command, which the importer leaves out. */
#define _GNU_SOURCE
#include "command.h"

#include "py-spy-file.h"

#include <glib-unix.h>
#include <sys/socket.h>

enum {
    EAGER_US = 2000000, /* for this long, each call looks for Python */
};

/* The shell's descriptors: 3 and 4 are sockets to us, 5 is the log, and 6 stays empty until we
 * close it. It is bash, since dash makes all that it starts in the background ignore SIGINT. */
static const char script[] =
    "{ exec 7>&2 2>&5 4>&-; trap - INT QUIT; "
    "{ IFS= read -r idle <&3; \"$idle\" -E -S - \"$0\" <&6; read -r _ <&6; "
    "read -r _ <&3 || kill 0; } >&5 7>&- & "
    "(exec \"$@\" 2>&7 3>&- 5>&- 6>&- 7>&-); echo $? >&3; exec >&5 7>&-; read -r _ <&6; "
    "} <&0 & "
    "exec </dev/null >&5 2>&5 3>&- 6>&-; read -r _ <&4 && exec ";

/* The sockets that the shell has as 3, 4 and 6. */
typedef enum {
    /* The command's status comes in. Out go the idle interpreter's path, and then a line that
     * spares the command: if we die without it, the command is ended. */
    LINE_COMMAND,
    LINE_GO,
    LINE_LIFE,
    N_LINES,
} Line;

struct Command {
    const HlRecordTarget *target;
    HostChild *leader;
    int lines[N_LINES];
    bool has_let_go;
    bool has_status;
    int status;
    int64_t start_us;
    int64_t next_census_us;
};

static GStrv list_words(const HlRecordTarget *target, const char *const *py_spy)
{
    g_autoptr(GString) text = g_string_new(script);
    for (; *py_spy; py_spy++) {
        g_autofree char *quoted = g_shell_quote(*py_spy);
        g_string_append_printf(text, "%s ", quoted);
    }
    g_string_append(text, "--pid $!");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "bash", "--norc", "--posix", "-c", text->str, PY_SPY_HELPER_WORD,
                            NULL);
    g_strv_builder_addv(words, (const char **)target->command);
    return g_strv_builder_end(words);
}

Command *command_start(const HlRecordTarget *target, const char *const *py_spy, int log,
                       GError **error)
{
    Command *self = g_new(Command, 1);
    *self = (Command){target, .lines = {-1, -1, -1}};
    int theirs[N_LINES] = {-1, -1, -1};
    bool has_lines = true;
    for (int i = 0; i < N_LINES && has_lines; i++) {
        int ends[2] = {-1, -1};
        has_lines = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ||
                    record_fail(error, NULL, "%s", g_strerror(errno));
        self->lines[i] = ends[0];
        theirs[i] = ends[1];
    }
    if (has_lines) {
        int fds[] = {-1, -1, -1, theirs[LINE_COMMAND], theirs[LINE_GO], log, theirs[LINE_LIFE]};
        g_auto(GStrv) words = list_words(target, py_spy);
        self->leader =
            host_spawn_for(target, (const char *const *)words, fds, G_N_ELEMENTS(fds), error);
    }
    for (int i = 0; i < N_LINES && theirs[i] >= 0; i++)
        close(theirs[i]);
    if (!self->leader)
        g_clear_pointer(&self, command_free);
    return self;
}

HostChild *command_get_leader(const Command *self)
{
    return self->leader;
}

static void send_line(const Command *self, Line line, const char *text)
{
    g_autofree char *whole = g_strconcat(text, "\n", NULL);
    send(self->lines[line], whole, strlen(whole), MSG_NOSIGNAL);
}

GArray *command_list_processes(const Command *self)
{
    GArray *processes = host_list_descendants(self->leader, self->target->adopts_orphans);
    for (guint i = processes->len; i-- > 0;) {
        if (strstr(g_array_index(processes, HostProcess, i).command_line, PY_SPY_HELPER_WORD))
            g_array_remove_index(processes, i);
    }
    return processes;
}

/* The interpreter that the process runs; "" if it is another program with Python built in; or else
 * NULL. A sandbox knows only the command line. */
static char *find_interpreter(const HostProcess *process)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", process->pid);
    g_autofree char *program =
        host_is_outside() ? g_strndup(process->command_line, strcspn(process->command_line, " "))
                          : g_file_read_link(link, NULL);
    if (program &&
        g_regex_match_simple("\\A(.*/)?python[\\d.]*[dmtu]*\\z", program, G_REGEX_RAW, 0))
        return g_steal_pointer(&program);
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", process->pid);
    g_autofree char *maps = NULL;
    return !host_is_outside() && g_file_get_contents(path, &maps, NULL, NULL) &&
                   (strstr(maps, "/libpython") || strstr(maps, ".cpython-"))
               ? g_strdup("")
               : NULL;
}

bool command_watch_for_python(Command *self)
{
    int64_t now_us = g_get_monotonic_time();
    self->start_us = self->start_us ? self->start_us : now_us;
    if (self->has_let_go || now_us < self->next_census_us)
        return self->has_let_go;
    self->next_census_us = now_us - self->start_us < EAGER_US ? 0 : now_us + RECORD_CENSUS_US;
    g_autoptr(GArray) processes = command_list_processes(self);
    for (guint i = 0; i < processes->len && !self->has_let_go; i++) {
        g_autofree char *interpreter = find_interpreter(&g_array_index(processes, HostProcess, i));
        if (interpreter) {
            send_line(self, LINE_COMMAND, interpreter);
            send_line(self, LINE_GO, "");
            self->has_let_go = true;
        }
    }
    return self->has_let_go;
}

bool command_has_returned(Command *self, int *status)
{
    char line[16] = "";
    if (!self->has_status &&
        recv(self->lines[LINE_COMMAND], line, sizeof line - 1, MSG_DONTWAIT) > 0) {
        self->has_status = true;
        self->status = (int)g_ascii_strtoll(line, NULL, 10);
    }
    if (status)
        *status = self->status;
    return self->has_status;
}

void command_end(Command *self)
{
    host_end_descendants(self->leader, self->target->adopts_orphans);
}

void command_free(Command *self)
{
    if (!self->has_let_go)
        send_line(self, LINE_COMMAND, "");
    send_line(self, LINE_COMMAND, "");
    for (int i = 0; i < N_LINES && self->lines[i] >= 0; i++)
        close(self->lines[i]);
    while (self->leader && !host_child_has_ended(self->leader, NULL))
        g_usleep(RECORD_POLL_US);
    g_clear_pointer(&self->leader, host_child_free);
    g_free(self);
}
