/* The hosts' side of a recorder's list of processes. */
#pragma once

#include <hotloupe/recorder.h>

typedef struct {
    int pid;
    char *name;
    char *command_line; /* empty where the system does not tell */
    bool is_own;
} HlListedProcess;

struct HlProcessList {
    GArray *processes; /* HlListedProcess */
};

HL_API HlProcessList *hl_process_list_new(void);
HL_API void hl_process_list_free(HlProcessList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlProcessList, hl_process_list_free)
