/* A command that runs below a shell, which later turns into py-spy. */
#pragma once

#include "host.h"

typedef struct Command Command;

/* Starts the target's command. `py_spy` is py-spy's command line but for the process to sample, and
 * `log` takes what it prints. */
Command *command_start(const HlRecordTarget *target, const char *const *py_spy, int log,
                       GError **error);

/* The shell, or py-spy once it has been let go. */
HostChild *command_get_leader(const Command *self);

/* Lets py-spy go if Python runs by now. Call it often. Returns whether py-spy has been let go. */
bool command_watch_for_python(Command *self);

/* `status` is the exit code, or 128 more than a signal. It may be NULL. */
bool command_has_returned(Command *self, int *status);

/* The living processes of the command, as HostProcess. */
GArray *command_list_processes(const Command *self);

/* Ends the command's processes, but not the leader. */
void command_end(Command *self);

/* What still runs of the command goes on. If py-spy was let go, it must have ended. */
void command_free(Command *self);
