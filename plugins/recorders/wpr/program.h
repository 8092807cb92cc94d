/* Programs on Windows. Each is in a job, so that neither it nor its children outlive Hotloupe
 * unless they are let go. */
#pragma once

#include "recording-common.h"

typedef struct Program Program;

typedef struct {
    const char *folder;
    const char *output; /* a file or "NUL"; by default, ours */
    bool hides_input;
    bool is_helper; /* it has no window, and the console's Ctrl+C does not reach it */
    const char *const *environment; /* all of it; or NULL for ours */
} ProgramOptions;

/* `path` is the file to run, and words[0] the name that it is given. */
Program *program_start(const char *path, const char *const *words, const ProgramOptions *options,
                       GError **error);

/* Watches a process that is not ours to end. NULL if Windows does not allow that. */
Program *program_watch(int pid);
bool program_wait(Program *program, int64_t limit_us, uint32_t *status);

bool program_list_all(HlProcessList *list, GError **error); /* HlRecorder's list_processes */

/* Of one that was started: counts the processes in its job, and adds them to `list` if there is
 * one. */
guint program_list_members(Program *program, HlProcessList *list);

/* Leaves those running for good. */
void program_let_go(Program *program);

/* Asks the windows of one that was started to close, and then ends it with all its children. */
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)
