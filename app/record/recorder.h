/* What perf.c and wpr.c each provide. One thread makes all calls, in the order below. */
#pragma once

#include "record.h"

enum {
    RECORD_POLL_US = 10000,
    RECORD_CENSUS_US = 200000, /* between looks at which children still run */
    RECORD_GRACE_US = 2000000, /* between asking a program to end and forcing it */
};

typedef struct Recorder Recorder;

extern const char recorder_ending[]; /* of the files that it writes */

/* A sentence on the private data in such a file. */
const char *recorder_get_privacy_warning(const RecordOptions *options);

/* Finds out whether this can be recorded, before any program is started. The trace goes to
 * `path`, which is absolute and names an empty, private file. */
Recorder *recorder_new(const RecordOptions *options, const char *path, GError **error);

/* Starts the command of a recording that begins later. */
bool recorder_launch(Recorder *recorder, GError **error);

/* Starts sampling, and then the command unless that runs already. */
bool recorder_begin(Recorder *recorder, GError **error);

bool recorder_has_ended(Recorder *recorder);
int64_t recorder_measure(Recorder *recorder);

/* How a recording ended. The caller frees its parts, also after an error. */
typedef struct {
    bool has_status;      /* the command ended by itself */
    int64_t status;       /* its exit code, or minus a signal */
    GArray *left_running; /* RecordProcess, or NULL */
    char *cut_short;      /* why the recorder ended early, or NULL */
} RecorderOutcome;

/* Finishes the trace, and stores the exit status in it. */
bool recorder_save(Recorder *recorder, RecorderOutcome *outcome, GError **error);

/* Ends whatever it has started, but for what recorder_save() has left running. */
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

/* --- recording.c has these for both --- */

/* `remedy` is a command, or NULL. */
G_GNUC_PRINTF(3, 4) bool record_fail(GError **error, const char *remedy, const char *format, ...);
bool record_fail_to_write(GError **error, const char *path, int code);
bool record_fail_without_command(GError **error, const RecordOptions *options);
GArray *record_processes_new(void);
