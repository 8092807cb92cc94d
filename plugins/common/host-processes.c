/* Lists and signals the machine's processes. A Flatpak's /proc has only its own, so it asks ps. */
#define _GNU_SOURCE
#include "host.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static void clear_process(void *process)
{
    g_free(((HostProcess *)process)->name);
    g_free(((HostProcess *)process)->command_line);
}

static GArray *processes_new(void)
{
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(HostProcess));
    g_array_set_clear_func(processes, clear_process);
    return processes;
}

static char *read_command_line(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "cmdline", NULL);
    g_autofree char *words = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &words, &length, NULL))
        return g_strdup("");
    for (gsize i = 0; i < length; i++)
        words[i] = words[i] ? words[i] : ' ';
    return g_utf8_make_valid(g_strchomp(words), -1);
}

static void add_from_proc(GArray *processes, const char *id)
{
    g_autofree char *folder = g_build_filename("/proc", id, NULL);
    g_autofree char *path = g_build_filename(folder, "stat", NULL);
    g_autofree char *line = NULL;
    GStatBuf owner;
    if (g_stat(folder, &owner) != 0 || !g_file_get_contents(path, &line, NULL, NULL))
        return;
    /* "PID (NAME) STATE PARENT GROUP SESSION …", where the name may hold anything. */
    const char *name = strchr(line, '(');
    const char *rest = strrchr(line, ')');
    HostProcess process = {atoi(id), .is_own = owner.st_uid == geteuid()};
    char state = 0;
    if (!name || !rest ||
        sscanf(rest, ") %c %d %*d %d", &state, &process.parent, &process.session) != 3 ||
        state == 'Z')
        return;
    process.name = g_utf8_make_valid(name + 1, rest - name - 1);
    process.command_line = read_command_line(folder);
    g_array_append_val(processes, process);
}

static bool add_from_ps(GArray *processes, GError **error)
{
    enum {
        NAME_COLUMNS = 16
    };
    int status = 0;
    g_autofree char *text = host_run(
        (const char *const[]){"ps", "-eww", "-o", "pid=,ppid=,sid=,euid=,s=,comm:16=,args=", NULL},
        &status, error);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        HostProcess process = {0};
        unsigned user = 0;
        char state = 0;
        int used = 0;
        if (sscanf(*line, "%d %d %d %u %c %n", &process.pid, &process.parent, &process.session,
                   &user, &state, &used) != 5 ||
            state == 'Z' || g_utf8_strlen(*line + used, -1) <= NAME_COLUMNS)
            continue;
        const char *rest = g_utf8_offset_to_pointer(*line + used, NAME_COLUMNS);
        process.is_own = user == geteuid();
        process.name = g_strchomp(g_strndup(*line + used, (gsize)(rest - *line - used)));
        process.command_line = g_strchug(g_strdup(rest));
        g_array_append_val(processes, process);
    }
    return text != NULL;
}

GArray *host_list_processes(GError **error)
{
    g_autoptr(GArray) processes = processes_new();
    if (host_is_outside())
        return add_from_ps(processes, error) ? g_steal_pointer(&processes) : NULL;
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, error);
    for (const char *id; folder && (id = g_dir_read_name(folder));) {
        if (g_ascii_isdigit(*id))
            add_from_proc(processes, id);
    }
    return folder ? g_steal_pointer(&processes) : NULL;
}

void host_report_processes(const GArray *processes, HlProcessList *list)
{
    for (guint i = 0; i < processes->len; i++) {
        const HostProcess *process = &g_array_index(processes, HostProcess, i);
        hl_process_list_add(list, process->pid, process->name, process->command_line,
                            process->is_own);
    }
}

bool host_offer_processes(HlProcessList *list, GError **error)
{
    g_autoptr(GArray) processes = host_list_processes(error);
    if (processes)
        host_report_processes(processes, list);
    return processes != NULL;
}

HlRuntime host_find_runtime(int pid, bool *has_dump)
{
    if (host_is_outside())
        return HL_RUNTIME_NONE;
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    HlRuntime found = HL_RUNTIME_NONE;
    for (char **line = lines; *line; line++) {
        const char *file = strchr(*line, '/');
        HlRuntime runtime = file ? hl_runtime_find(file) : HL_RUNTIME_NONE;
        *has_dump |= file && g_pattern_match_simple("*/jit-*.dump*", file);
        if (runtime == HL_RUNTIME_DOTNET || runtime == HL_RUNTIME_JAVA)
            found = runtime;
    }
    return found;
}

static void send_signal(int pid, int number)
{
    if (!host_is_outside()) {
        kill(pid, number);
        return;
    }
    g_autofree char *flag = g_strdup_printf("-%d", number);
    g_autofree char *id = g_strdup_printf("%d", pid);
    g_free(host_run((const char *const[]){"kill", flag, id, NULL}, NULL, NULL));
}

/* A daemon has left both its parent and its session, but it keeps its environment. */
static bool has_inherited(const HostProcess *process, const char *entry)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", process->pid);
    g_autofree char *entries = NULL;
    gsize length = 0;
    return process->is_own && g_file_get_contents(path, &entries, &length, NULL) &&
           memmem(entries, length, entry, strlen(entry) + 1);
}

GArray *host_list_descendants(const HostChild *child, bool with_orphans)
{
    int leader = host_child_get_pid(child);
    GArray *processes = host_list_processes(NULL);
    if (!processes)
        return processes_new();
    g_autofree char *entry =
        g_strconcat(HOST_FAMILY_VARIABLE "=", host_child_get_family(child), NULL);
    g_autoptr(GHashTable) family = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < processes->len; i++) {
        const HostProcess *process = &g_array_index(processes, HostProcess, i);
        bool is_daemon =
            !host_is_outside() && process->session != getsid(0) &&
            (with_orphans ? process->parent == getpid() : has_inherited(process, entry));
        if (process->pid != leader && process->pid != host_child_get_companion(child) &&
            (process->session == leader || process->parent == leader || is_daemon))
            g_hash_table_add(family, GINT_TO_POINTER(process->pid));
    }
    /* Ids wrap around, so a child can come before its parent. */
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (guint i = 0; i < processes->len; i++) {
            const HostProcess *process = &g_array_index(processes, HostProcess, i);
            if (g_hash_table_contains(family, GINT_TO_POINTER(process->parent)))
                has_grown |= g_hash_table_add(family, GINT_TO_POINTER(process->pid));
        }
    }
    for (guint i = processes->len; i-- > 0;) {
        int pid = g_array_index(processes, HostProcess, i).pid;
        if (!g_hash_table_contains(family, GINT_TO_POINTER(pid)))
            g_array_remove_index(processes, i);
    }
    return processes;
}

bool host_signal_descendants(const HostChild *child, bool with_orphans, int number)
{
    g_autoptr(GArray) descendants = host_list_descendants(child, with_orphans);
    for (guint i = 0; number && i < descendants->len; i++)
        send_signal(g_array_index(descendants, HostProcess, i).pid, number);
    return descendants->len > 0;
}

/* One that runs as another user cannot be ended, so this gives up in time. */
void host_end_descendants(const HostChild *child, bool with_orphans)
{
    int64_t start_us = g_get_monotonic_time();
    for (int number = SIGTERM; g_get_monotonic_time() - start_us < 2 * RECORD_GRACE_US &&
                               host_signal_descendants(child, with_orphans, number);) {
        g_usleep(RECORD_POLL_US);
        number = g_get_monotonic_time() - start_us > RECORD_GRACE_US ? SIGKILL : 0;
    }
}
