/* See tasks.h. */
#include "tasks.h"

#include "format.h"
#include <hotloupe/keyed-table.h>

enum {
    N_RECENT = 256,
};

/* The last thread of a process to have a tid. */
typedef struct {
    HlRowKey process_and_tid;
    HlThreadId thread;
} Member;

typedef struct {
    bool is_set;
    int32_t pid;
    int32_t tid;
    PerfTask task;
} Recent;

struct PerfTasks {
    const PerfRecording *recording;
    HlBuilder *builder;
    GHashTable *members;
    bool has_launched;

    /* Until a fork reuses an id, an answer holds at any time and can be kept. */
    bool reuses_ids;
    Recent recent[N_RECENT];
};

PerfTasks *perf_tasks_new(const PerfRecording *recording, HlBuilder *builder)
{
    PerfTasks *tasks = g_new0(PerfTasks, 1);
    tasks->recording = recording;
    tasks->builder = builder;
    tasks->members = hl_keyed_table_new(NULL);
    return tasks;
}

void perf_tasks_free(PerfTasks *tasks)
{
    g_hash_table_unref(tasks->members);
    g_free(tasks);
}

/* No record names the idle task. */
static const char *get_first_name(int32_t id)
{
    return id == 0 ? "swapper" : "";
}

HlProcessId perf_tasks_find_process(PerfTasks *tasks, int32_t pid, int64_t time_ns)
{
    HlProcessId process = hl_builder_find_process(tasks->builder, pid, time_ns);
    if (process == HL_NONE) {
        process = hl_builder_add_process(tasks->builder, pid, HL_TIME_MIN);
        hl_builder_name_process(tasks->builder, process, get_first_name(pid));
    }
    return process;
}

static HlThreadId add_thread(PerfTasks *tasks, HlProcessId process, int32_t tid, int64_t start_ns,
                             const char *name)
{
    Member *member =
        hl_keyed_table_ensure(tasks->members, HL_ROW_KEY(process, (uint32_t)tid), sizeof *member);
    member->thread = hl_builder_add_thread(tasks->builder, process, tid, start_ns);
    hl_builder_name_thread(tasks->builder, member->thread, name);
    return member->thread;
}

static HlThreadId find_thread(PerfTasks *tasks, HlProcessId process, int32_t tid, int64_t time_ns)
{
    HlThreadId thread = hl_builder_find_thread(tasks->builder, tid, time_ns);
    const HlThread *row = hl_builder_get_thread(tasks->builder, thread);
    if (row && row->process == process)
        return thread;
    /* Several processes can show one tid at once: a task's last samples have -1. */
    const Member *member = hl_keyed_table_find(tasks->members, HL_ROW_KEY(process, (uint32_t)tid));
    return member ? member->thread
                  : add_thread(tasks, process, tid, HL_TIME_MIN, get_first_name(tid));
}

PerfTask perf_tasks_find(PerfTasks *tasks, int32_t pid, int32_t tid, int64_t time_ns)
{
    Recent *recent = &tasks->recent[(uint32_t)tid % N_RECENT];
    if (tasks->reuses_ids || !recent->is_set || recent->pid != pid || recent->tid != tid) {
        HlProcessId process = perf_tasks_find_process(tasks, pid, time_ns);
        *recent = (Recent){true, pid, tid, {process, find_thread(tasks, process, tid, time_ns)}};
    }
    return recent->task;
}

static void apply_fork(PerfTasks *tasks, const PerfChange *fork)
{
    HlBuilder *builder = tasks->builder;
    int64_t time_ns = fork->time_ns;
    if (fork->is_made_up) {
        /* Its own name and mappings follow. */
        perf_tasks_find(tasks, fork->pid, fork->tid, time_ns);
        return;
    }
    const HlThread *parent_thread =
        hl_builder_get_thread(builder, hl_builder_find_thread(builder, fork->parent_tid, time_ns));
    g_autofree char *name = g_strdup(parent_thread ? parent_thread->name : "");
    tasks->reuses_ids |= hl_builder_find_thread(builder, fork->tid, time_ns) != HL_NONE;

    HlProcessId process = HL_NONE;
    if (fork->pid == fork->parent_pid) {
        process = perf_tasks_find_process(tasks, fork->pid, time_ns);
    } else {
        HlProcessId parent = hl_builder_find_process(builder, fork->parent_pid, time_ns);
        tasks->reuses_ids |= hl_builder_find_process(builder, fork->pid, time_ns) != HL_NONE;
        process = hl_builder_add_process(builder, fork->pid, time_ns);
        hl_builder_name_process(builder, process, name);
        hl_builder_set_parent(builder, process, fork->parent_pid);
        if (parent != HL_NONE)
            hl_builder_inherit_space(builder, process, parent, time_ns);
    }
    add_thread(tasks, process, fork->tid, time_ns, name);
}

/* Whether running `argument` gives a thread this name: the start of its last part. */
static bool runs_as(const char *argument, const char *name)
{
    const char *slash = strrchr(argument, '/');
    return strncmp(slash ? slash + 1 : argument, name, PERF_MAX_NAME_BYTES) == 0;
}

/* Where the program starts among perf's arguments, or 0. Since its name is known, only the options
 * whose value might have the same name matter. */
static guint find_program(const GPtrArray *arguments, const char *name)
{
    static const char *const options[] = {"-o", "--output", "-G", "--cgroup", "-u", "--uid", NULL};
    for (guint i = 2; i < arguments->len; i++) {
        if (runs_as(arguments->pdata[i], name) &&
            !g_strv_contains(options, arguments->pdata[i - 1]))
            return i;
    }
    return 0;
}

static void set_command_line(PerfTasks *tasks, HlProcessId process, const char *name)
{
    const GPtrArray *arguments = tasks->recording->arguments;
    guint first = find_program(arguments, name);
    /* Our recorder may start the command through a shell: sh -c SCRIPT hotloupe COMMAND… */
    if (first > 0 && first + 4 < arguments->len && g_str_equal(name, "sh") &&
        g_str_equal(arguments->pdata[first + 3], "hotloupe"))
        first += 4;
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = first; first > 0 && i < arguments->len; i++) {
        const char *word = arguments->pdata[i];
        bool is_plain = *word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!");
        g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
        g_string_append_printf(line, "%s%s", i > first ? " " : "", quoted);
    }
    if (first > 0)
        hl_builder_set_command_line(tasks->builder, process, line->str);
}

/* The launched program exists before the recording starts, under perf's name until its exec. */
static bool awaits_launch(const HlProcess *process)
{
    return process->lifetime.start_ns == HL_TIME_MIN &&
           (g_str_equal(process->name, "perf") || g_str_equal(process->name, "perf-exec") ||
            g_str_has_prefix(process->name, "perf_"));
}

static void apply_name(PerfTasks *tasks, const PerfChange *comm)
{
    HlBuilder *builder = tasks->builder;
    PerfTask task = perf_tasks_find(tasks, comm->pid, comm->tid, comm->time_ns);
    const HlProcess *process = hl_builder_get_process(builder, task.process);
    if (!process)
        return;
    if (comm->misc & PERF_MISC_COMM_EXEC) {
        if (!tasks->has_launched && awaits_launch(process)) {
            tasks->has_launched = true;
            set_command_line(tasks, task.process, comm->name);
        }
        hl_builder_clear_space(builder, task.process, comm->time_ns);
        /* When another thread execs, the first one exits and that thread takes over its id. */
        hl_builder_end_process(builder, task.process, HL_TIME_MAX);
        hl_builder_end_thread(builder, task.thread, HL_TIME_MAX);
    }
    hl_builder_name_thread(builder, task.thread, comm->name);
    if (comm->tid == comm->pid || !*process->name)
        hl_builder_name_process(builder, task.process, comm->name);
}

static void apply_exit(PerfTasks *tasks, const PerfChange *exit)
{
    HlBuilder *builder = tasks->builder;
    PerfTask task = perf_tasks_find(tasks, exit->pid, exit->tid, exit->time_ns);
    const HlProcess *process = hl_builder_get_process(builder, task.process);
    hl_builder_end_thread(builder, task.thread, exit->time_ns);
    /* Other threads can outlive the first. */
    if (process && (exit->tid == exit->pid || process->lifetime.end_ns != HL_TIME_MAX))
        hl_builder_end_process(builder, task.process, exit->time_ns);
}

void perf_tasks_apply(PerfTasks *tasks, const PerfChange *change)
{
    if (change->type == PERF_RECORD_FORK)
        apply_fork(tasks, change);
    else if (change->type == PERF_RECORD_COMM)
        apply_name(tasks, change);
    else
        apply_exit(tasks, change);
}
