/* A recorder makes a trace of a running program, usually by driving a tool of the system. The hosts
 * give it the Record dialog and the command `record`. They name the file, keep the time, and
 * convert the trace, which some importer must be able to read.
 *
 * One thread makes the calls for one recording, from `create` to `destroy` in order. An error's
 * first line says what is wrong and what to do. A second line, if there is one, is a command that
 * does it. */
#pragma once

#include <hotloupe/options.h>

G_BEGIN_DECLS

/* What to record: a command, a process or the whole system. The first two end the recording when
 * they end, also one of the whole system. It lasts until `destroy`. */
typedef struct {
    size_t size;
    const char *const *command; /* or NULL */
    int pid;                    /* or 0 */
    bool is_system_wide;

    /* For a command. */
    const char *working_folder; /* or NULL */
    const char *log; /* an existing file that takes its output in place of the host's; or NULL */
    bool hides_input;
    bool hides_output;
    bool waits_for_children; /* or else those that outlive it are left running */
    bool starts_early;       /* a pause or a delay comes first, as it may for any target */
    bool adopts_orphans; /* the host starts no other process, so every orphan is the command's */

    /* The host takes the trace from `read`, and `path` is only for the recorder's own use. */
    bool is_live;
    const char *const *environment; /* NAME=VALUE, to add to the command's; or NULL */
} HlRecordTarget;

/* A list of running processes. */
typedef struct HlProcessList HlProcessList;

/* `command_line` may be NULL. `is_own` says that it runs as this user. The text is copied. */
HL_API void hl_process_list_add(HlProcessList *list, int pid, const char *name,
                                const char *command_line, bool is_own);

/* How a recording ended. The host zeroes it, and frees what it holds, also after an error. */
typedef struct {
    size_t size;
    bool has_status;             /* the command ended by itself */
    int64_t status;              /* its exit code, or minus a signal */
    char *cut_short;             /* sentences on why the recorder ended early, or NULL */
    HlProcessList *left_running; /* add the children that outlived the command to it */
    char *remark; /* sentences on what it changed in the program, such as variables; or NULL */
} HlRecordOutcome;

typedef struct {
    size_t size;
    const char *id;
    const char *name;
    const char *ending;             /* of the files that it writes, such as ".etl" */
    const HlOption *const *options; /* ends in NULL, or is NULL */

    /* Lists the processes that could be recorded. Any thread. May be NULL. */
    bool (*list_processes)(HlProcessList *list, GError **error);

    /* Translated sentences on the private data in its files. May be NULL. */
    const char *(*describe_privacy)(const HlRecordTarget *target, const HlOptions *options);

    /* Finds out whether the target can be recorded, and starts nothing. The trace goes to `path`,
     * which is absolute and names an empty, private file. Returns the `state` of the calls below.
     */
    void *(*create)(const HlRecordTarget *target, const HlOptions *options, const char *path,
                    GError **error);

    /* Starts the command of a target that `starts_early`. NULL if the recorder cannot do that. */
    bool (*launch)(void *state, GError **error);

    /* Starts sampling, and then the command unless that runs already. */
    bool (*begin)(void *state, GError **error);

    /* Both are called about every 10 ms. `measure` gives the bytes so far, and may be NULL. */
    bool (*has_ended)(void *state);
    int64_t (*measure)(void *state);

    /* Stops sampling and finishes the trace. */
    bool (*save)(void *state, HlRecordOutcome *outcome, GError **error);

    /* Ends whatever it has started, but for what `save` has left running. */
    void (*destroy)(void *state);

    bool is_always_system_wide; /* it records all processes, whatever the target */

    /* Whether an option has an effect, given the values of the others. The window dims it if not.
     * Any thread. May be NULL. */
    bool (*uses_option)(const HlOptions *options, const char *key);

    /* For a recorder that can hand over its trace as it goes: the id of an importer that
     * `can_be_live`, and the function that gives its bytes. Else NULL. Another thread calls `read`,
     * from `create` until after `save`, and never after `destroy` has begun. It waits a tenth of a
     * second or so, and returns how many bytes came, or -1 at the end of the trace. */
    const char *live_format;
    int64_t (*read)(void *state, void *buffer, size_t size);

    bool takes_environment; /* it obeys the target's `environment` */
    bool records_memory;    /* and no time; the hosts pick it when the user asks for memory */
} HlRecorder;

G_END_DECLS
