/* See tasks.h. */
#include "tasks.h"

#include <hotloupe/format.h>
#include <hotloupe/keyed-table.h>

typedef struct {
    HlRowKey key;
    bool is_added;
    HlThreadId thread;
} Thread;

typedef struct {
    bool is_known;
    Task task;
} Recent;

void tasks_init(Tasks *tasks, HlBuilder *builder)
{
    *tasks = (Tasks){builder, hl_keyed_table_new(NULL), g_array_new(FALSE, TRUE, sizeof(Recent))};
}

void tasks_clear(Tasks *tasks)
{
    g_hash_table_unref(tasks->threads);
    g_array_unref(tasks->recent);
}

HlProcessId tasks_get_process(Tasks *tasks, const NettraceEvent *event)
{
    int64_t pid = event->thread->pid;
    HlProcessId process = hl_builder_find_process(tasks->builder, pid, event->time_ns);
    return process != HL_NONE ? process : hl_builder_add_process(tasks->builder, pid, HL_TIME_MIN);
}

Task tasks_get(Tasks *tasks, const NettraceEvent *event)
{
    const NettraceThread *about = event->thread;
    if (tasks->recent->len <= about->number)
        g_array_set_size(tasks->recent, about->number + 1);
    Recent *recent = &g_array_index(tasks->recent, Recent, about->number);
    if (recent->is_known && !tasks->has_reused_pids)
        return recent->task;

    HlProcessId process = tasks_get_process(tasks, event);
    Thread *row = hl_keyed_table_ensure(tasks->threads, HL_ROW_KEY(process, (uint64_t)about->tid),
                                        sizeof *row);
    if (!row->is_added)
        row->thread = hl_builder_add_thread(tasks->builder, process, about->tid, HL_TIME_MIN);
    if (about->name && !(row->is_added && recent->is_known))
        hl_builder_name_thread(tasks->builder, row->thread, about->name);
    row->is_added = true;
    *recent = (Recent){true, {process, row->thread}};
    return recent->task;
}

HlProcessId tasks_start_process(Tasks *tasks, const NettraceEvent *event)
{
    int64_t pid = event->thread->pid;
    tasks->has_reused_pids |=
        hl_builder_find_process(tasks->builder, pid, event->time_ns) != HL_NONE;
    return hl_builder_add_process(tasks->builder, pid, event->time_ns);
}

/* Returns the last part of the first word, which may be in quotes, and steps over it. */
static char *take_file_name(const char **line)
{
    const char *start = *line + strspn(*line, " ");
    bool is_quoted = *start == '"';
    start += is_quoted;
    size_t length = strcspn(start, is_quoted ? "\"" : " ");
    *line = start + length + (start[length] != '\0');
    g_autofree char *path = g_strndup(start, length);
    return g_strdup(hl_path_get_last_part(path));
}

/* Many programs run as "dotnet shop.dll". */
static char *dup_program_name(const char *line)
{
    g_autofree char *host = take_file_name(&line);
    bool is_host = g_str_equal(host, "dotnet") || g_ascii_strcasecmp(host, "dotnet.exe") == 0;
    while (is_host && *line) {
        g_autofree char *word = take_file_name(&line);
        if (g_str_has_suffix(word, ".dll"))
            return g_steal_pointer(&word);
    }
    return g_steal_pointer(&host);
}

void tasks_set_command_line(Tasks *tasks, const NettraceEvent *event, const char *line)
{
    HlProcessId process = tasks_get_process(tasks, event);
    g_autofree char *name = dup_program_name(line);
    hl_builder_name_process(tasks->builder, process, name);
    hl_builder_set_command_line(tasks->builder, process, line);
}
