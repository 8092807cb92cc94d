/* See processes.h. */
#include <hotloupe-host/processes.h>

static void process_clear(void *data)
{
    HlListedProcess *process = data;
    g_free(process->name);
    g_free(process->command_line);
}

HlProcessList *hl_process_list_new(void)
{
    HlProcessList *list = g_new(HlProcessList, 1);
    list->processes = g_array_new(FALSE, FALSE, sizeof(HlListedProcess));
    g_array_set_clear_func(list->processes, process_clear);
    return list;
}

void hl_process_list_free(HlProcessList *list)
{
    g_array_unref(list->processes);
    g_free(list);
}

void hl_process_list_add(HlProcessList *list, int pid, const char *name, const char *command_line,
                         bool is_own)
{
    HlListedProcess process = {pid, g_utf8_make_valid(name, -1),
                               g_utf8_make_valid(command_line ? command_line : "", -1), is_own};
    g_array_append_val(list->processes, process);
}
