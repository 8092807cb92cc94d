/* What is needed of a file, as the file has it. Keys come in any order, so indices stay unchecked
 * until all is read. One set of structs holds both formats and all their versions: what a version
 * lacks is NULL or NAN. Times are in milliseconds. */
#pragma once

#include "table.h"

/* What explains a stack. Each thread has its own, until versions 56 to 60 move them to `shared`. */
typedef struct {
    GPtrArray *strings;
    FfTable *stacks;
    FfTable *frames;
    FfTable *funcs;
    FfTable *resources;
    FfTable *sources;
} FfTables;

typedef struct {
    const char *name;
    const char *path;
    const char *debug_name;
    const char *debug_path;
    const char *breakpad_id;
    const char *code_id;
    const char *architecture;
    uint64_t start; /* these three are for the addresses of Gecko */
    uint64_t end;
    uint64_t offset;
} FfLibrary;

typedef struct {
    const char *name;
    const char *tid;
    const char *pid;
    const char *process_name;
    double start_time;
    double end_time;
    double process_start_time;
    double process_end_time;
    GArray *libraries; /* FfLibrary, before version 41 */
    FfTables tables;
    FfTable *samples;
    FfTable *markers;
    FfTable *js_allocations;
    FfTable *native_allocations;
} FfThread;

typedef struct {
    const char *name;
    const char *category;
    const char *pid;
    const char *graph_type;
    const char *unit;
    FfTable *samples;
} FfCounter;

typedef struct {
    const char *key;
    const char *label;
    const char *format;
    bool is_hidden;
} FfSchemaField;

/* Of one marker. Fields are looked up by key, which takes their number squared. */
#define FF_MAX_FIELDS 256

/* `meta.hotloupe`: what an export needs, beyond the format, to read back as it was. */
typedef struct {
    const char *metric; /* NULL in the files of other programs */
    const char *weight_type;
    const char *failure; /* see failure-comment.h; or NULL */
    bool is_cpu_time;
    bool is_timeless;
} FfExtension;

typedef struct {
    double processed_version;
    double gecko_version;
    double interval;
    double start_time; /* on the wall clock, mostly */
    double profiling_start_time;
    double profiling_end_time;
    const char *time_unit;
    const char *cpu_unit;
    GPtrArray *categories; /* their names */
    FfExtension extension;
} FfMeta;

/* The file's outermost profile, or in Gecko that of a child process. */
typedef struct {
    FfMeta meta;
    GArray *libraries; /* FfLibrary */
    GArray *threads;   /* FfThread; NULL if the key is missing */
    GArray *counters;  /* FfCounter */
    FfTables shared;
} FfProfile;

typedef struct {
    GStringChunk *text;
    GPtrArray *profiles; /* FfProfile, the outermost first */
    GHashTable *schemas; /* from the type of a payload to an array of FfSchemaField */
} FfDocument;

FfDocument *ff_document_read(HlSource *source, GError **error);
void ff_document_free(FfDocument *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FfDocument, ff_document_free)

/* The length of an array that may be NULL. */
#define FF_LENGTH(array) ((array) ? (array)->len : 0)
