/* Processes and threads. A trace of the runtime lists neither, so each is added when an event is
 * first about it. */
#pragma once

#include "nettrace/reader.h"

typedef struct {
    HlProcessId process;
    HlThreadId thread;
} Task;

typedef struct {
    HlBuilder *builder;
    GHashTable *threads; /* by process and tid */
    GArray *recent;      /* by the number of a NettraceThread */
    bool has_reused_pids;
} Tasks;

void tasks_init(Tasks *tasks, HlBuilder *builder);
void tasks_clear(Tasks *tasks);

HlProcessId tasks_get_process(Tasks *tasks, const NettraceEvent *event);

/* Only for one reading, which follows the last tasks_start_process(). */
Task tasks_get(Tasks *tasks, const NettraceEvent *event);

/* A new process takes the event's pid. */
HlProcessId tasks_start_process(Tasks *tasks, const NettraceEvent *event);

/* Also names the process after its program. */
void tasks_set_command_line(Tasks *tasks, const NettraceEvent *event, const char *line);
