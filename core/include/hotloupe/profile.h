/* A trace after import: tables of processes, threads, modules, frames, stacks, samples, markers
 * and counters. A profile never changes, so any thread may read it without a lock.
 *
 * Equal strings have equal pointers. Times count from the start of the trace. Getters take an id
 * below the table's count. */
#pragma once

#include <hotloupe/types.h>

G_BEGIN_DECLS

typedef struct HlProfile HlProfile;

/* The row is the identity of a process or thread: systems reuse their ids. */
typedef struct {
    size_t size;
    int64_t pid;              /* -1 where the trace has none */
    const char *name;         /* the last that it had; "" if unknown */
    const char *command_line; /* or NULL */
    HlTimeRange lifetime;
    int64_t parent_pid; /* or -1 */
} HlProcess;

typedef struct {
    size_t size;
    int64_t tid;      /* -1 where the trace has none */
    const char *name; /* the last that it had; "" if unknown */
    HlProcessId process;
    HlTimeRange lifetime;
} HlThread;

typedef enum {
    HL_MODULE_USER,
    HL_MODULE_KERNEL, /* the kernel or one of its drivers */
    HL_MODULE_JIT,    /* code made at run time */
} HlModuleKind;

/* What the addresses of a module's frames count from. */
typedef enum {
    HL_ADDRESS_NONE,        /* the trace names the module, but no binary can explain its frames */
    HL_ADDRESS_FILE_OFFSET, /* the start of the binary's file */
    HL_ADDRESS_RELATIVE,    /* the symbol `anchor`, or without one the base of the loaded image */
    HL_ADDRESS_ABSOLUTE,    /* zero, in the process's own address space */

    /* The same, for code that was compiled from this module's bytecode at run time. Readers are
     * asked about places in the bytecode. See HlBody's `method`. */
    HL_ADDRESS_BYTECODE,
} HlAddressKind;

typedef struct {
    size_t size;
    const char *path; /* as recorded, in the recording system's syntax */
    const char *name; /* for the builder, NULL means the last part of `path` */
    HlModuleKind kind;
    HlAddressKind address_kind;
    HlCategoryId category;
    const char *architecture; /* "x86_64", "x86", "arm64", "arm" or another; NULL if unknown */
    const char *build_id;     /* lower-case hex: a GNU build id, or a PE's time stamp and size */
    const char *debug_path;   /* the PDB that the binary names, or NULL */
    const char *debug_id;     /* the PDB's GUID and age as symbol servers spell them, or NULL */
    const char *anchor;       /* see HL_ADDRESS_RELATIVE; or NULL */
    uint64_t inode;           /* of the file when it was recorded, or 0 */
    int64_t recorded_at;      /* Unix seconds by which the file was in use, or 0 if unknown */
} HlModule;

typedef enum {
    HL_FRAME_HAS_ADDRESS = 1 << 0,
    HL_FRAME_RETURN_ADDRESS = 1 << 1, /* the address follows a call: look up the byte before it */
    HL_FRAME_INLINED = 1 << 2,        /* the trace says that it was inlined into its caller */
    HL_FRAME_CUT = 1 << 3,            /* stands for the lost root of a stack */
    HL_FRAME_NO_STACK = 1 << 4,       /* stands for the stack of a sample that has none */
    HL_FRAME_WHOLE_FUNCTION = 1 << 5, /* stands for the function there, and no place in it */

    /* It ran while a collector paused the program, so without a symbol it is the function "[GC]".
     * To the builder, a leaf that has only this flag gives the flag to its caller, and is dropped.
     */
    HL_FRAME_IN_PAUSE = 1 << 6,
} HlFrameFlags;

typedef struct {
    size_t size;
    HlModuleId module; /* or HL_NONE */
    HlFrameFlags flags;
    uint64_t address;
    const char *name; /* mangled or not; NULL leaves it to the symbol readers */
    const char *file; /* or NULL */
    uint32_t line;    /* or 0 */
    HlCategoryId category;

    /* Where the named function is defined, as far as the trace says. Frames that differ in this are
     * different functions, whatever their names. `file` and `line` are the place that was running.
     */
    const char *definition_file;
    uint32_t definition_line;
    uint32_t definition_column;

    /* Where the named function starts, or 0. It tells namesakes apart that have no definition. */
    uint64_t entry;

    uint32_t body; /* hl_builder_resolve() numbers here the HlBody that it lies in; or 0 */
} HlFrame;

#define HL_CPU_UNKNOWN UINT16_MAX

/* Samples that can be added up, in order of time. Each column has `count` values. */
typedef struct {
    size_t size;
    const char *name; /* unique within the profile */
    HlUnit unit;
    bool is_cpu_time;
    int64_t total_weight;
    uint32_t count;
    const int64_t *time_ns;
    const HlThreadId *thread;
    const HlStackId *stack; /* never HL_NONE */
    const int64_t *weight;  /* never negative */
    const uint16_t *cpu;

    /* Each sample is a stretch of time as long as its weight, whose last nanosecond is its time. A
     * filter on time keeps just the part that lies within it. */
    bool has_spans;

    const HlLabelsId *labels; /* NULL if no sample has any */

    /* NULL, or when each sample ceases to count, which may be HL_TIME_MAX. A snapshot has only
     * those that count at the end of its time, and `total_weight` those that always do. */
    const int64_t *freed_ns;

    /* Its columns are those of HL_METRIC_WALL. A snapshot has only their parts on the critical
     * path, which `total_weight` estimates. */
    bool is_path;
} HlMetric;

/* The names of the metrics that the builder derives. See builder.h. */
#define HL_METRIC_WAIT "wait"
#define HL_METRIC_WALL "wall"
#define HL_METRIC_SCOPES "scopes"
#define HL_METRIC_ALLOCATED "allocated"
#define HL_METRIC_LIVE "live"
#define HL_METRIC_PEAK "peak"
#define HL_METRIC_TEMPORARY "temporary"
#define HL_METRIC_HELD "held"
#define HL_METRIC_CRITICAL_PATH "critical-path"

typedef enum {
    HL_THREAD_UNKNOWN,
    HL_THREAD_RUNNING,
    HL_THREAD_READY, /* and waiting for a processor */
    HL_THREAD_BLOCKED,
} HlThreadState;

/* A thread's states. Each lasts until the next. The last, like the time before the first, is
 * HL_THREAD_UNKNOWN. */
typedef struct {
    size_t size;
    uint32_t count;
    const int64_t *time_ns;       /* ascending */
    const uint8_t *state;         /* HlThreadState */
    const HlThreadId *waker;      /* which made it ready, or HL_NONE */
    const HlStackId *waker_stack; /* in which it did, or HL_NONE */
} HlSchedule;

typedef struct {
    const char *key;
    const char *value;
} HlField;

/* The number behind a field's text. */
typedef struct {
    bool is_number;
    HlUnit unit;
    double value;
} HlFieldNumber;

/* Something that happened at an instant or over a range. Markers are in order of their start, and
 * then longest first. */
typedef struct {
    size_t size;
    const char *name;
    HlTimeRange time; /* an instant ends where it starts */
    HlThreadId thread;
    HlCategoryId category;
    uint32_t n_fields;
    const HlField *fields;
    const HlFieldNumber *numbers; /* one for each field, or NULL if none is a number */
    bool has_stack;
    HlStackId stack; /* on which it happened; for the builder, an HlStackHandle */
} HlMarker;

/* A level that changes over time, such as the size of a heap. */
typedef struct {
    size_t size;
    const char *name;
    HlUnit unit;
    HlProcessId process; /* HL_NONE for the whole system */
    uint32_t count;
    const int64_t *time_ns; /* ascending */
    const int64_t *value;
} HlCounter;

/* Something lost, skipped or doubtful that could mislead the reader of a profile. */
typedef struct {
    size_t size;
    const char *kind;   /* for scripts, never translated: "cut-short", "lost-samples", ... */
    const char *title;  /* a few words, no full stop */
    const char *cause;  /* whole sentences */
    const char *remedy; /* whole sentences, or NULL */
    double share;       /* the part of the samples affected, up to 1; 0 if unknown */
} HlNote;

/* The same in every language, for a file that programs read: "lost-samples (12%)". */
HL_API char *hl_note_dup_code(const HlNote *note);

/* Where and when the trace was recorded. What is not known is NULL or 0. */
typedef struct {
    size_t size;
    const char *name;
    const char *system;
    const char *processor;
    uint32_t n_processors;
    int64_t origin_ns;     /* some moment of the trace, */
    int64_t unix_ns;       /* the wall clock then, */
    const char *origin_of; /* and a program that counts time from it, such as "PerfView" */
} HlMachine;

HL_API const HlMachine *hl_profile_get_machine(const HlProfile *profile);

/* The wall clock at a profile's time 0, in ISO 8601 and UTC; or NULL. */
HL_API char *hl_machine_dup_start(const HlMachine *machine);

/* What is known of a profile's machine, for people: a title, its text, the next title, and so on.
 */
HL_API GStrv hl_machine_list_facts(const HlMachine *machine);

/* Every time in the profile is below this. It is 0 if the profile has no time axis. */
HL_API int64_t hl_profile_get_duration(const HlProfile *profile);

HL_API uint32_t hl_profile_count_processes(const HlProfile *profile);
HL_API const HlProcess *hl_profile_get_process(const HlProfile *profile, HlProcessId id);

HL_API uint32_t hl_profile_count_threads(const HlProfile *profile);
HL_API const HlThread *hl_profile_get_thread(const HlProfile *profile, HlThreadId id);

/* NULL if the trace has no context switches. */
HL_API const HlSchedule *hl_profile_get_schedule(const HlProfile *profile, HlThreadId thread);

HL_API uint32_t hl_profile_count_modules(const HlProfile *profile);
HL_API const HlModule *hl_profile_get_module(const HlProfile *profile, HlModuleId id);

HL_API uint32_t hl_profile_count_frames(const HlProfile *profile);
HL_API const HlFrame *hl_profile_get_frame(const HlProfile *profile, HlFrameId id);

/* A frame and the stack that called it. A parent's row comes before its children's. */
typedef struct {
    HlStackId parent; /* HL_NONE at a root */
    HlFrameId frame;
} HlStack;

HL_API uint32_t hl_profile_count_stacks(const HlProfile *profile);

/* All rows, by HlStackId. */
HL_API const HlStack *hl_profile_get_stacks(const HlProfile *profile);

/* There is always at least one metric, though it may have no samples. */
HL_API uint32_t hl_profile_count_metrics(const HlProfile *profile);
HL_API const HlMetric *hl_profile_get_metric(const HlProfile *profile, HlMetricId id);

/* The metric of that name that has spans, or HL_NONE. If the name was taken, it has a number. */
HL_API HlMetricId hl_profile_find_span_metric(const HlProfile *profile, const char *name);

/* CPU time if it has samples, else the first metric that has some. */
HL_API HlMetricId hl_profile_get_default_metric(const HlProfile *profile);

/* Whether the trace says how the recorded command ended. See hl_builder_set_exit_status(). */
HL_API bool hl_profile_get_exit_status(const HlProfile *profile, int64_t *status);

/* A sample may carry a set of labels, such as the request that it served. The set HL_NO_LABELS is
 * empty. Within a set, the labels are in order of their keys, and no key comes twice. */
#define HL_NO_LABELS 0
HL_API uint32_t hl_profile_count_label_sets(const HlProfile *profile);
HL_API const HlField *hl_profile_get_labels(const HlProfile *profile, HlLabelsId id,
                                            uint32_t *count);

/* The value that a set has for a key, or NULL. */
HL_API const char *hl_profile_find_label(const HlProfile *profile, HlLabelsId id, const char *key);

/* The key of the label that says why a thread waited, in HL_METRIC_WAIT and HL_METRIC_WALL. */
#define HL_LABEL_WAIT_REASON "wait-reason"

HL_API uint32_t hl_profile_count_markers(const HlProfile *profile);
HL_API const HlMarker *hl_profile_get_marker(const HlProfile *profile, HlMarkerId id);

/* One thing that happened, which several markers may tell of. */
typedef struct {
    HlMarkerId first;
    HlTimeRange time;
} HlMarkerEvent;

/* Joins markers of different names that overlap on one thread, such as a scope and those inside it,
 * so that a sum or a count has each event once. A collection and its pauses are joined throughout
 * their process. `markers` ascend. The result is an array of HlMarkerEvent. */
HL_API GArray *hl_profile_join_markers(const HlProfile *profile, const HlMarkerId *markers,
                                       uint32_t count);

/* The name of the marker that looks most like one that each drawn frame has, or NULL. */
HL_API const char *hl_profile_find_frame_marker(const HlProfile *profile);

HL_API uint32_t hl_profile_count_counters(const HlProfile *profile);
HL_API const HlCounter *hl_profile_get_counter(const HlProfile *profile, HlCounterId id);

HL_API uint32_t hl_profile_count_categories(const HlProfile *profile);

/* The name to show: translated for the built-in categories. */
HL_API const char *hl_profile_get_category_name(const HlProfile *profile, HlCategoryId id);

/* The same, never translated. */
HL_API const char *hl_profile_get_category_key(const HlProfile *profile, HlCategoryId id);

/* The first index of an ascending column of times whose value is at least `time_ns`. */
HL_API uint32_t hl_times_bisect(const int64_t *times, uint32_t count, int64_t time_ns);

G_END_DECLS
