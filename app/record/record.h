/* Records a trace with a recorder plugin, on a thread of its own.
 *
 * An error's first line says what is wrong and what to do. A second line, if there is one, is the
 * command that does it. */
#pragma once

#include <hotloupe-host/live.h>
#include <hotloupe-host/options.h>

/* The bundled recorder, or else any other. */
const HlComponent *record_find_default_recorder(const HlRegistry *registry, GError **error);
const HlComponent *record_find_memory_recorder(const HlRegistry *registry, GError **error);

/* The key of a recorder's switch that has it record waits too. */
#define RECORD_WAITS_KEY "waits"

/* It needs a recorder with its values, and a command, a process or the whole system. Other members
 * may be zero. HlRecordTarget explains those that it has too. */
typedef struct {
    const HlComponent *recorder;
    HlOptions *values; /* of the recorder's options */

    GStrv command;
    int pid;
    bool is_system_wide;

    char *working_folder;
    GStrv environment;
    char *log;
    bool hides_input;
    bool hides_output;
    bool waits_for_children;
    bool adopts_orphans;

    char *output; /* by default a saved profile, named after the program and the time */
    char *output_folder;
    GStrv symbol_folders; /* for an output that is converted */

    bool is_paused;   /* until recording_resume() */
    int64_t delay_ns; /* after that */
    int64_t duration_ns;
    int64_t keep_ns; /* keep only the end of the recording, which needs a live trace */
} RecordOptions;

void record_options_clear(RecordOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordOptions, record_options_clear)

typedef enum {
    RECORD_STARTING,
    RECORD_PAUSED,
    RECORD_DELAYED,
    RECORD_RUNNING,
    RECORD_SAVING,
    RECORD_CONVERTING,
    RECORD_DONE,
} RecordPhase;

typedef struct {
    RecordPhase phase;
    int64_t time_ns; /* what has been recorded, or what is left of the delay */
    int64_t size;    /* bytes so far */
    bool is_behind;  /* much of what was recorded has not been read yet */
} RecordStatus;

typedef struct Recording Recording;

/* Takes what `options` holds, and leaves it zeroed. */
Recording *recording_start(const HlRegistry *registry, RecordOptions *options);
RecordStatus recording_get_status(Recording *recording);

/* The trace so far, from just before the recording begins. NULL until then, and always if the
 * recorder cannot hand it over as it goes, or the output is the recorder's own file. */
HlLiveTrace *recording_dup_live(Recording *recording);

void recording_resume(Recording *recording);

/* Ends the recording and keeps it. */
void recording_stop(Recording *recording);

/* While it is being converted: keeps the recorder's own file instead. */
void recording_cancel_conversion(Recording *recording);

/* Each member but `path` is a sentence for the user, or NULL. */
typedef struct {
    char *path;
    char *older;        /* where the trace went that was at the path */
    char *privacy;      /* what a file holds that was not converted */
    char *left_running; /* the children that outlived the command */
    char *cut_short;    /* why the recorder ended early */
    char *failure;      /* how the command failed */
    char *remark;       /* what the recorder changed in the program */
} RecordResult;

void record_result_clear(RecordResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordResult, record_result_clear)

/* Waits for the end, and frees the recording. After an error the result has no path, but may have
 * sentences. */
bool recording_finish(Recording *recording, RecordResult *result, GError **error);

/* Adds ".hotloupe", unless the name's ending asks for another format. */
char *record_complete_name(const HlRegistry *registry, const HlRecorder *recorder,
                           const char *name);

/* The exporter with the longest pattern that fits the name, or NULL. */
const HlComponent *record_find_exporter(const HlRegistry *registry, const char *path);

/* Its time, as in "1:05". */
char *record_spell_clock(RecordStatus status);

/* Splits a typed command into words by the system's rules for quotes, and expands nothing. */
GStrv record_split_command(const char *text, GError **error);

/* The typed command with another program, which is quoted if need be, and the same arguments. */
char *record_replace_program(const char *text, const char *program);

/* Whether each is NAME=VALUE. `variables` may be NULL. */
bool record_check_environment(GStrv variables, GError **error);
