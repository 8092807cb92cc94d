/* What perf.c and wpr.c each provide. One thread makes all calls, in the order below. */
#pragma once

#include "record.h"

enum {
    RECORD_POLL_US = 10000,
    RECORD_GRACE_US = 2000000, /* between asking a program to end and forcing it */
};

typedef struct Recorder Recorder;

extern const char recorder_ending[]; /* of the files that it writes */

/* Finds out whether this can be recorded, before any program is started. `path` is absolute. */
Recorder *recorder_new(const RecordOptions *options, const char *path, GError **error);

/* Starts the command of a recording that begins later. */
bool recorder_launch(Recorder *recorder, GError **error);

/* Starts sampling, and then the command unless that runs already. */
bool recorder_begin(Recorder *recorder, GError **error);

bool recorder_has_ended(Recorder *recorder);
int64_t recorder_measure(Recorder *recorder);

/* Puts the trace at its path. Until this call, a file that was there is untouched. */
bool recorder_save(Recorder *recorder, char **warning, GError **error);

/* Ends whatever it has started, and removes whatever was not saved. */
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

/* --- recording.c has these for both --- */

/* `remedy` is a command, or NULL. */
G_GNUC_PRINTF(3, 4) bool record_fail(GError **error, const char *remedy, const char *format, ...);
bool record_fail_to_write(GError **error, const char *path, int code);
bool record_fail_without_command(GError **error, const RecordOptions *options);
GArray *record_processes_new(void);
