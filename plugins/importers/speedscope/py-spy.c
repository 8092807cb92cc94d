/* py-spy's processes and threads. With --subprocesses, each stack starts with a frame for every
 * ancestor of its process and one for the process itself, named `process 12:"python app.py"`. A
 * profile is named `Process 12 Thread 13 "worker"`, or else without its first two words. */
#include "py-spy-file.h"
#include "speedscope.h"

#include <stdio.h>

/* Of a text that ends in a quoted part, which starts at `start`. */
static char *unquote(const char *start)
{
    return g_strndup(start, strlen(start) - g_str_has_suffix(start, "\""));
}

/* Returns the command line, or NULL if it is no such name. */
static char *read_process(const char *name, int *pid)
{
    int used = 0;
    return sscanf(name, "process %9d:\"%n", pid, &used) == 1 && used > 0 ? unquote(name + used)
                                                                         : NULL;
}

bool py_spy_is_process(const Frame *frame)
{
    int pid = 0;
    g_autofree char *command_line = frame->file ? NULL : read_process(frame->name, &pid);
    return command_line != NULL;
}

HlStackHandle py_spy_add_bare_stack(Reader *reader)
{
    HlFrame row = {.size = sizeof row, .module = HL_NONE, .name = "[interpreter]"};
    HlFrameId frame = hl_builder_add_frame(reader->builder, &row);
    return hl_builder_add_stack(reader->builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
}

static HlProcessId get_process(Reader *reader, const char *frame)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(reader->processes, frame, NULL, &known))
        return GPOINTER_TO_UINT(known);
    int pid = -1;
    g_autofree char *command_line = frame ? read_process(frame, &pid) : NULL;
    HlProcessId process = hl_builder_add_process(reader->builder, pid, HL_TIME_MIN);
    g_hash_table_insert(reader->processes, (void *)frame, GUINT_TO_POINTER(process));
    if (command_line) {
        g_autofree char *program = g_strndup(command_line, strcspn(command_line, " "));
        hl_builder_name_process(reader->builder, process, hl_path_get_last_part(program));
        hl_builder_set_command_line(reader->builder, process, command_line);
    }
    return process;
}

HlThreadId py_spy_add_thread(Reader *reader, const char *process, const char *profile)
{
    if (process && strstr(process, PY_SPY_HELPER_WORD))
        return HL_NONE;
    const char *words = profile ? strstr(profile, "Thread ") : NULL;
    int tid = 0;
    int used = 0;
    /* Where py-spy does not know the system's id, it gives an address, and the name stays whole. */
    bool has_id = words && sscanf(words, "Thread %9d \"%n", &tid, &used) == 1 && used > 0;
    g_autofree char *name = has_id ? unquote(words + used) : g_strdup(profile);
    HlThreadId thread = hl_builder_add_thread(reader->builder, get_process(reader, process),
                                              has_id && tid > 0 ? tid : -1, HL_TIME_MIN);
    if (name && *name)
        hl_builder_name_thread(reader->builder, thread, name);
    return thread;
}
