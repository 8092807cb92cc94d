/* The programs and processes of the Linux machine, also from inside a Flatpak. */
#pragma once

#include "recording-common.h"

#include <hotloupe/runtimes.h>

typedef struct HostChild HostChild;

bool host_is_outside(void); /* of this process's sandbox */

/* Starts a program, with no shell, as the leader of a new session. It gets `fds[i]` as its
 * descriptor i, and is told to end if the calling thread does. `variables`, which may be NULL, are
 * added to its environment. If it is not installed, the error is G_SPAWN_ERROR_NOENT. */
HostChild *host_spawn(const char *const *words, const char *folder, const char *const *variables,
                      const int *fds, int n_fds, GError **error);
int host_child_get_pid(const HostChild *child);

/* `status` is as waitpid() gives it, and may be NULL. */
bool host_child_has_ended(HostChild *child, int *status);
void host_child_signal(HostChild *child, int number);
void host_child_free(HostChild *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostChild, host_child_free)

/* Runs a program to its end, and returns what it wrote to both streams. */
char *host_run(const char *const *words, int *status, GError **error);

/* Fails if the target's command cannot be started, as far as that can be told beforehand. */
bool host_check_command(const HlRecordTarget *target, GError **error);

/* Starts a program with the folder, variables and streams that are meant for the target's command.
 * The first three of `fds` are filled in here. */
HostChild *host_spawn_for(const HlRecordTarget *target, const char *const *words, int *fds,
                          int n_fds, GError **error);

typedef struct {
    int pid;
    int parent;
    int session;
    bool is_own; /* it runs as this user */
    char *name;
    char *command_line; /* empty where the system does not tell */
} HostProcess;

GArray *host_list_processes(GError **error); /* those that live on the machine */
void host_report_processes(const GArray *processes, HlProcessList *list);
bool host_offer_processes(HlProcessList *list, GError **error); /* HlRecorder's list_processes */

/* The runtime that the process has loaded, if it is one that can be asked: .NET or Java. A sandbox
 * cannot tell. Sets `has_dump` if the process writes a jitdump. */
HlRuntime host_find_runtime(int pid, bool *has_dump);

/* The value of this variable in the child's environment, which its descendants inherit. */
#define HOST_FAMILY_VARIABLE "HOTLOUPE_RECORDING"
const char *host_child_get_family(const HostChild *child);

/* Another child of ours, which is not to be taken for an orphan of this one. The id is 0 for none.
 */
void host_child_set_companion(HostChild *child, const HostChild *companion);
int host_child_get_companion(const HostChild *child);

/* The living processes that descend from the child, as HostProcess. */
GArray *host_list_descendants(const HostChild *child, bool with_orphans);

/* Sends them a signal, which may be 0. Returns whether there are any. */
bool host_signal_descendants(const HostChild *child, bool with_orphans, int number);

/* Asks them to end, and after a while forces them. */
void host_end_descendants(const HostChild *child, bool with_orphans);
